//! Exposure, tone and bloom.

use floe::render::{expose, render};
use floe_graph_core::geometry::image::srgb_to_linear;
use floe_nodes::scene::{Camera, Column, Film, Layer, Scene, Shape, Tone};
use glam::{Vec2, Vec3, Vec4, vec3};
use serde_json::json;

use super::bench::{Bench, add_step};
use super::blur::moments;
use super::scenes::every_shape;

fn lamp(light: Vec3, width: f32, film: Film) -> (Scene, Camera) {
    let disc = Layer::new(Shape::Point, 1, Column::same(Vec3::ZERO));
    let disc = Layer { size: Column::Same(width), tint: light.extend(1.0), ..disc };
    (Scene { layers: vec![disc], film, ..Scene::default() }, Camera::flat(Vec2::ZERO, Vec2::ONE))
}

fn shown(light: Vec3, film: Film) -> Vec3 {
    let (scene, camera) = lamp(light, 2.0, film);
    let [r, g, b, _] = render(&scene, &camera, [2, 2]).pixel(0, 0);
    Vec3::from([r, g, b].map(|byte| srgb_to_linear(f32::from(byte) / 255.0)))
}

#[test]
fn a_stop_doubles_the_light() {
    for exposure in [-2.0, 1.0, 2.5] {
        let light = shown(Vec3::splat(0.1), Film { exposure, ..Film::default() }).x;
        assert!((light / (0.1 * exposure.exp2()) - 1.0).abs() < 0.02);
    }
}

#[test]
fn a_tone_curve_keeps_greys_never_darkens_and_ends_in_white() {
    for tone in [Tone::Filmic, Tone::Neutral] {
        for grey in [0.002, 0.05, 0.18, 0.5] {
            assert!((tone.map(Vec3::splat(grey)).x / grey - 1.0).abs() < 0.05);
        }
        for colour in [Vec3::ONE, Vec3::Z, vec3(1.0, 0.3, 0.05)] {
            let steps =
                Vec::from_iter((0..150).map(|at| tone.map(colour * 0.001 * 1.1_f32.powi(at))));
            assert!(steps.windows(2).all(|two| two[1].cmpge(two[0] - 1e-6).all()), "{tone:?}");
            assert!(steps[149].min_element() > 0.99 && steps[149].max_element() <= 1.0);
        }
        let film = Film { tone, ..Film::default() };
        assert!(shown(Vec3::splat(1.5), film).x + 0.05 < shown(Vec3::splat(3.0), film).x);
    }
    let hue = Tone::Neutral.map(vec3(0.9, 0.3, 0.1));
    assert!((hue.x / hue.y - 3.0).abs() < 1e-4 && (hue.y / hue.z - 3.0).abs() < 1e-4);
}

#[test]
fn bloom_moves_its_share_of_the_light_and_reaches_as_far_at_any_size() {
    let spreads = [[256, 256], [513, 511], [1200, 800]].map(|size: [u32; 2]| {
        let [plain, glowing] = [0.0, 0.3].map(|bloom| {
            let (scene, camera) = lamp(Vec3::splat(50.0), 0.02, Film { bloom, ..Film::default() });
            expose(&scene, &camera, size).light
        });
        let of = |light: &[Vec4]| moments(size[0] as usize, light.iter().map(|it| it.x));
        assert!((of(&glowing).0 / of(&plain).0 - 1.0).abs() < 0.01);
        assert!(of(&glowing).1.distance(of(&plain).1) < 0.5);
        assert!(plain.iter().zip(&glowing).all(|(a, b)| a.w == b.w && b.x >= 0.699 * a.x));
        (of(&glowing).2 - of(&plain).2).element_sum().sqrt() / size[1] as f32
    });
    assert!(spreads.iter().all(|spread| (spread / spreads[0] - 1.0).abs() < 0.25), "{spreads:?}");
    assert!((0.02..0.1).contains(&spreads[0]), "{spreads:?}");
}

#[test]
fn the_film_node_leaves_the_background_and_the_hash_alone() {
    let bench = Bench::fountain();
    let draw =
        || bench.floe("render g.floe --size 400x90 --background #336699 --out a.png --json").json();
    let (before, plain) = (draw(), bench.picture("a.png"));
    bench.change(|graph| {
        add_step(graph, "film", json!({ "type": "film", "values": { "exposure": 3 } }))
    });
    assert_eq!(draw()["hash"], before["hash"]);
    assert!(bench.picture("a.png") != plain);
    assert_eq!(bench.picture("a.png").pixel(0, 0), [0x33, 0x66, 0x99, 255]);
}

pub fn every_way() -> Vec<(String, Scene)> {
    let scenes = every_shape(false).into_iter().take(4).map(|(name, it)| (name.to_string(), it));
    let films = [(Tone::Filmic, 0.3, 2.0), (Tone::Neutral, 0.0, 3.0), (Tone::Clip, 0.6, 0.0)];
    let developed = |((name, scene), (tone, bloom, exposure))| {
        (
            format!("{name} on film"),
            Scene { film: Film { tone, bloom, exposure, ..Film::default() }, ..scene },
        )
    };
    let all = scenes.chain(super::volumes::every_way().into_iter().take(2));
    all.zip(films.into_iter().cycle()).map(developed).collect()
}
