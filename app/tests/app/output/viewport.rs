//! The wgpu painter, held to the CPU renderer.

use eframe::egui::{self, Rect, vec2};
use egui_kittest::Harness;
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state, default_wgpu_setup};
use floe::draw::{Painter, Picture, render};
use floe_nodes::scene::Scene;

use super::scenes::every_shape;

const SIZE: [u32; 2] = [320, 240];

/// Shows the lists one after another in one viewport, and compares each with the CPU's picture.
fn assert_the_viewport_agrees(
    lists: impl IntoIterator<Item = (String, Scene)>,
    most_mean: f64,
    most_outliers: f64,
) {
    let options = eframe::egui_wgpu::RendererOptions::PREDICTABLE;
    let state = create_render_state(default_wgpu_setup(), options);
    let mut painter = Painter::with_wgpu(&state);
    let size = vec2(SIZE[0] as f32, SIZE[1] as f32);
    let show = move |ui: &mut egui::Ui, list: &mut Scene| {
        let rect = Rect::from_min_size(egui::Pos2::ZERO, size);
        let layer = egui::LayerId::new(egui::Order::Foreground, "viewport".into());
        painter.paint(&ui.ctx().layer_painter(layer), rect, list, &list.view_camera());
    };
    let builder =
        Harness::builder().with_size(size).renderer(WgpuTestRenderer::from_render_state(state));
    let mut harness = builder.build_ui_state(show, Scene::default());
    for (name, list) in lists {
        let cpu = render(&list, &list.view_camera(), SIZE);
        *harness.state_mut() = list;
        harness.step();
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
    assert_the_viewport_agrees(scenes(false, "3D").chain(scenes(true, "2D")), 0.6, 0.005);
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_viewport_draws_every_example_as_the_cpu_does() {
    let list = |name: &str| (name.to_string(), super::examples::list_at(name, 30));
    // Crowds of things three pixels long show that the viewport takes half the samples, and does
    // not sort solid particles.
    assert_the_viewport_agrees(
        floe_examples::gallery().map(|example| list(example.name)),
        1.2,
        0.005,
    );
}
