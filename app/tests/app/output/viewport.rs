//! The wgpu painter, held to the CPU renderer.

use eframe::egui::{self, Rect, vec2};
use eframe::egui_wgpu::{RenderState, RendererOptions, WgpuSetup};
use eframe::wgpu::{DeviceDescriptor, Limits};
use egui_kittest::Harness;
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state, default_wgpu_setup};
use floe::editor::painter::Painter;
use floe::render::{Picture, render};
use floe_nodes::scene::{Profile, Scene};

use super::drawn::{self, case, dense_spheres, overlaps};
use super::scenes::every_shape;
use super::{blur, film, instances, lights, strands, textures, volumes};

const SIZE: [u32; 2] = [320, 240];

fn card(limits: Limits) -> RenderState {
    let WgpuSetup::CreateNew(mut setup) = default_wgpu_setup() else { unreachable!() };
    setup.device_descriptor = std::sync::Arc::new(move |_| DeviceDescriptor {
        required_limits: limits.clone(),
        ..Default::default()
    });
    create_render_state(WgpuSetup::CreateNew(setup), RendererOptions::PREDICTABLE)
}

/// Shows the lists one after another in one viewport, and compares each with the CPU's picture.
fn assert_the_viewport_agrees(
    lists: impl IntoIterator<Item = (String, Scene)>,
    limits: Limits,
    most_mean: f64,
    most_outliers: f64,
) {
    let state = card(limits);
    assert_it_agrees(Painter::with_wgpu(&state), state, lists, most_mean, most_outliers);
}

fn assert_it_agrees(
    mut painter: Painter,
    state: RenderState,
    lists: impl IntoIterator<Item = (String, Scene)>,
    most_mean: f64,
    most_outliers: f64,
) {
    let is_busy = &std::cell::Cell::new(false);
    let size = vec2(SIZE[0] as f32, SIZE[1] as f32);
    let show = move |ui: &mut egui::Ui, list: &mut Scene| {
        let rect = Rect::from_min_size(egui::Pos2::ZERO, size);
        let layer = egui::LayerId::new(egui::Order::Foreground, "viewport".into());
        painter.paint(&ui.ctx().layer_painter(layer), rect, list, &list.view_camera());
        assert_eq!(painter.fault(), None);
        is_busy.set(painter.is_busy());
    };
    let builder =
        Harness::builder().with_size(size).renderer(WgpuTestRenderer::from_render_state(state));
    let mut harness = builder.build_ui_state(show, Scene::default());
    for (name, list) in lists {
        let cpu = render(&list, &list.view_camera(), SIZE);
        *harness.state_mut() = list;
        harness.step();
        while is_busy.get() {
            std::thread::sleep(std::time::Duration::from_millis(5));
            harness.step();
        }
        let gpu =
            Picture { size: SIZE, rgba: harness.render().unwrap().pixels().map(|p| p.0).collect() };
        let far_apart = |(a, b): (&[u8; 4], &[u8; 4])| (0..3).any(|c| a[c].abs_diff(b[c]) > 48);
        let outliers = cpu.rgba.iter().zip(&gpu.rgba).filter(|&pair| far_apart(pair)).count();
        let (mean, outliers) = (cpu.difference(&gpu), outliers as f64 / cpu.rgba.len() as f64);
        println!("{name}: mean difference {mean:.3}, {:.2}% of pixels far apart", 100.0 * outliers);
        assert!(mean < most_mean && outliers < most_outliers, "{name}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_viewport_draws_every_shape_as_the_cpu_does() {
    let scenes = |flat, kind| {
        every_shape(flat).into_iter().map(move |(name, list)| (format!("{name} in {kind}"), list))
    };
    let all = || scenes(false, "3D").chain(scenes(true, "2D"));
    assert_the_viewport_agrees(all(), Limits::default(), 0.6, 0.005);
    // So small that every mesh and every layer of particles goes in parts.
    let parted = all().filter(|(name, _)| !name.starts_with("sprites"));
    assert_the_viewport_agrees(parted, small(1024), 0.6, 0.005);
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_viewport_draws_every_example_as_the_cpu_does() {
    let list = |name: &str| (name.to_string(), super::examples::list_at(name, 30));
    // Crowds of things three pixels long show that the viewport takes half the samples, and does
    // not sort solid particles.
    assert_the_viewport_agrees(
        floe_examples::gallery().map(|example| list(example.name)),
        Limits::default(),
        1.2,
        0.005,
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_viewport_joins_strands_as_the_cpu_does() {
    let scenes = strands::awkward().into_iter().enumerate().map(|(index, points)| {
        let layer = strands::layer(Profile::Flat, &points, points.len(), glam::Vec4::splat(0.5));
        (format!("path {index}"), Scene { layers: vec![layer], ..Scene::default() })
    });
    assert_the_viewport_agrees(scenes, Limits::default(), 0.3, 0.0001);
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_viewport_draws_volumes_and_slices_as_the_cpu_does() {
    assert_the_viewport_agrees(volumes::every_way(), Limits::default(), 0.4, 0.003);
    assert_the_viewport_agrees(volumes::every_way(), small(1 << 24), 0.4, 0.003);
}

#[test]
#[ignore = "needs a graphics driver"]
fn without_a_card_the_viewport_comes_to_the_cpus_own_picture_of_a_volume() {
    let (painter, state) = (Painter::new(None), card(Limits::default()));
    assert_it_agrees(painter, state, volumes::every_way(), 0.01, 0.0001);
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_viewport_lights_textures_blurs_and_develops_as_the_cpu_does() {
    let all = [
        lights::every_way,
        textures::every_way,
        instances::every_way,
        blur::every_way,
        film::every_way,
    ];
    assert_the_viewport_agrees(
        all.into_iter().flat_map(|ways| ways()),
        Limits::default(),
        0.6,
        0.005,
    );
    assert_the_viewport_agrees(textures::every_way(), small(2048), 0.6, 0.005);
}

#[test]
#[ignore = "needs a graphics driver"]
fn without_a_card_the_viewport_comes_to_the_cpus_own_blurred_picture() {
    let (painter, state) = (Painter::new(None), card(Limits::default()));
    assert_it_agrees(painter, state, blur::every_way().into_iter().take(3), 0.01, 0.0001);
}

fn small(bytes: u64) -> Limits {
    let limits = Limits::downlevel_defaults();
    Limits { max_storage_buffer_binding_size: bytes, max_texture_dimension_2d: 2048, ..limits }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_viewport_sorts_turns_and_clips_as_the_cpu_does() {
    let cases = ["flipbook_last_frame", "flipbook_uneven", "sort_between_clouds"];
    let cases = cases.into_iter().chain(["sprite_from_behind", "sprite_upside_down"]);
    let cases = cases.flat_map(|name| drawn::scenes(&case(name, |_| {}), 8));
    let all = cases.chain(dense_spheres()).chain(overlaps().into_iter().map(|(scene, _)| scene));
    let named = all.enumerate().map(|(index, scene)| (format!("scene {index}"), scene));
    assert_the_viewport_agrees(named, Limits::default(), 0.3, 0.002);
}

#[test]
#[ignore = "needs a graphics driver"]
fn what_the_card_refuses_is_drawn_on_the_cpu_and_the_viewport_says_why() {
    let scene = drawn::scenes(&case("sprite_from_behind", |_| {}), 1).remove(0);
    let mut painter = Painter::with_wgpu(&card(small(1024)));
    assert_eq!(painter.fault(), None);
    let mut harness = Harness::new_ui(|ui| {
        painter.paint(ui.painter(), ui.max_rect(), &scene, &scene.view_camera());
    });
    harness.step();
    drop(harness);
    assert!(painter.fault().unwrap().contains("1024"), "{:?}", painter.fault());
}
