//! Flipbooks, upright sprites, the order of clear things, spheres' depth, and a camera's planes.

use std::fs;
use std::sync::Arc;

use floe::render::{Picture, render};
use floe_graph_core::geometry::image::srgb_to_linear;
use floe_graph_core::geometry::{MeshData, shapes};
use floe_graph_core::io::import::{self, Lens};
use floe_nodes::Effect;
use floe_nodes::scene::{Camera, Column, Layer, Mesh, Scene, Shape};
use glam::{Quat, Vec2, Vec3, Vec4, vec3, vec4};
use serde_json::{Value, json};

use super::bench::{Bench, root};

const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
const BLUE: Vec4 = vec4(0.0, 0.0, 1.0, 1.0);

/// A bench whose `g.floe` is one of `cases`, changed.
pub fn case(name: &str, change: impl FnOnce(&mut Value)) -> Bench {
    let (bench, cases) = (Bench::fountain(), root("app/tests/app/output/cases"));
    fs::copy(cases.join(format!("{name}.floe")), bench.path("g.floe")).unwrap();
    for picture in ["cells.png", "three_cells.png", "fish.png"] {
        fs::copy(cases.join(picture), bench.path(picture)).unwrap();
    }
    bench.change(change);
    bench
}

pub fn scenes(bench: &Bench, frames: usize) -> Vec<Scene> {
    let mut effect = Effect::open(bench.path("g.floe")).unwrap();
    (0..frames).map(|_| effect.step().map(|()| effect.scene()).unwrap()).collect()
}

fn draw(scene: &Scene) -> Picture {
    render(scene, &scene.view_camera(), [160, 120])
}

fn letter([r, g, b, _]: [u8; 4]) -> char {
    match [r, g, b].map(|channel| channel > 127) {
        [true, false, false] => 'R',
        [false, true, false] => 'G',
        [false, false, true] => 'B',
        [true, true, false] => 'Y',
        _ => '.',
    }
}

fn played(bench: &Bench, frames: usize) -> String {
    scenes(bench, frames).iter().map(|scene| letter(draw(scene).pixel(80, 60))).collect()
}

#[test]
fn a_flipbook_over_a_life_shows_each_cell_for_as_long_as_any_other() {
    for (fps, substeps) in [(4, 1), (8, 1), (8, 3), (24, 1), (60, 2)] {
        let bench = case("flipbook_last_frame", |graph| {
            graph["settings"] = json!({ "fps": fps, "substeps": substeps });
        });
        let wanted = ["R", "G", "B", "Y"].map(|cell| cell.repeat(fps / 4)).concat() + ".";
        assert_eq!(played(&bench, fps + 1), wanted, "{fps} fps, {substeps} substeps");
    }
}

#[test]
fn a_flipbook_that_goes_round_neither_skips_nor_repeats() {
    let cells = played(&case("flipbook_uneven", |_| {}), 600);
    assert_eq!(cells, "GBR".repeat(200));
}

#[test]
fn a_phase_picks_the_cell_that_starts_there_and_one_holds_the_last() {
    for (phase, cell) in [(0.0, "R"), (0.25, "G"), (0.5, "B"), (0.75, "Y"), (1.0, "Y"), (1.1, "R")]
    {
        let bench = case("flipbook_last_frame", |graph| {
            graph["nodes"]["draw"]["wires"] = json!({ "image": "image" });
            graph["nodes"]["draw"]["values"]["phase"] = phase.into();
        });
        assert_eq!(played(&bench, 1), cell, "{phase}");
    }
}

#[test]
fn drawing_a_flipbook_changes_no_particle() {
    let hash = |shape: &str| {
        let bench = case("flipbook_last_frame", |graph| {
            graph["nodes"]["draw"]["values"]["shape"] = shape.into();
        });
        let mut effect = Effect::open(bench.path("g.floe")).unwrap();
        effect.run(5).map(|()| effect.hash()).unwrap()
    };
    assert_eq!(hash("sprite"), hash("point"));
}

/// The middle of the pixels of one colour.
fn centre(picture: &Picture, wanted: char) -> Vec2 {
    let all = (0..160 * 120).map(|index| (index % 160, index / 160));
    let found: Vec<_> = all.filter(|&(x, y)| letter(picture.pixel(x, y)) == wanted).collect();
    found.iter().map(|&(x, y)| Vec2::new(x as f32, y as f32)).sum::<Vec2>() / found.len() as f32
}

#[test]
fn a_sprite_that_nothing_turns_is_the_same_from_every_side() {
    let from = |eye: [f32; 3]| {
        let bench = case("sprite_from_behind", |graph| {
            graph["nodes"]["camera"]["values"]["position"] = json!(eye);
        });
        draw(&scenes(&bench, 1)[0])
    };
    let front = from([0.0, 0.0, 3.0]);
    assert!(centre(&front, 'R').y < centre(&front, 'B').y);
    for eye in [[0.0, 0.0, -3.0], [3.0, 0.0, 0.0], [-2.0, 2.0, 1.0], [0.0, 3.0, 0.0]] {
        assert!(from(eye).difference(&front) < 0.01, "{eye:?}");
    }
}

#[test]
fn an_aligned_sprite_has_its_nose_ahead_and_its_back_on_top() {
    for [x, y] in [[-1.0, 0.0], [1.0, 0.0], [-1.0, 0.7], [-1.0, -0.7], [1.0, 0.7]] {
        let bench = case("sprite_upside_down", |graph| {
            graph["nodes"]["emit"]["values"]["velocity"] = json!([x, y, 0]);
        });
        let picture = draw(&scenes(&bench, 1)[0]);
        let nose = (centre(&picture, 'G') - Vec2::new(79.5, 59.5)).normalize();
        assert!(nose.dot(Vec2::new(x, -y).normalize()) > 0.99, "{x}, {y}");
        assert!(centre(&picture, 'R').y < centre(&picture, 'B').y, "{x}, {y}");
    }
}

#[test]
fn clear_particles_of_two_clouds_are_sorted_together() {
    for shape in ["point", "soft", "sphere", "square", "cube"] {
        let bench = case("sort_between_clouds", |graph| {
            graph["nodes"]["draw_red"]["values"]["shape"] = shape.into();
        });
        let picture = draw(&scenes(&bench, 1)[0]);
        let ([red, _, blue, _], right) = (picture.pixel(32, 60), picture.pixel(128, 60));
        assert!(red > blue && blue > 60, "{shape}: {red}, {blue}");
        assert!(right[2] > right[0] && right[0] > 60, "{shape}: {right:?}");
    }
}

fn one(shape: Shape, z: f32, colour: Vec4) -> Layer {
    let layer = Layer::marks(shape, &[Vec3::Z * z], colour, 0.0);
    Layer { size: Column::Same(1.0), unlit: true, ..layer }
}

fn cube() -> Shape {
    Shape::Mesh(vec![Arc::new(shapes::cuboid(Vec3::ONE, 1).unwrap())])
}

/// Panes that face +Z, each with a colour at its vertices.
fn panes(panes: &[(f32, Vec4)]) -> Layer {
    let mut data = MeshData::default();
    for (first, &(z, colour)) in (0..).step_by(3).zip(panes) {
        data.positions.extend([vec3(-1.0, -1.0, z), vec3(1.0, -1.0, z), vec3(0.0, 1.0, z)]);
        data.colours.extend([colour; 3]);
        data.triangles.push([first, first + 1, first + 2]);
    }
    Layer { unlit: true, ..Layer::mesh(Arc::new(Mesh::new(data).unwrap()), Vec4::ONE) }
}

fn from_the_front(layers: Vec<Layer>) -> Scene {
    let camera = Some(Camera::looking(Vec3::Z * 10.0, Vec3::ZERO, 30.0));
    Scene { layers, camera, background: Vec4::W, ..Scene::default() }
}

/// Scenes, each with the light that its middle must have.
pub fn overlaps() -> Vec<(Scene, Vec3)> {
    let kinds: [fn(f32, Vec4) -> Layer; 3] = [
        |z, colour| one(Shape::Square, z, colour),
        |z, colour| one(cube(), z, colour),
        |z, colour| panes(&[(z, colour)]),
    ];
    let (red, blue, mut all) = (RED.with_w(0.5), BLUE.with_w(0.5), Vec::new());
    for (near, far) in kinds.iter().flat_map(|near| kinds.iter().map(move |far| (near, far))) {
        for pair in [[near(2.0, red), far(-1.0, blue)], [far(-1.0, blue), near(2.0, red)]] {
            all.push((pair.to_vec(), vec3(0.5, 0.0, 0.25)));
        }
    }
    // Smoke dims a flame behind it, and not one in front.
    for (z, light) in [(-2.0, 0.25), (2.0, 0.5)] {
        let flame = Layer { additive: true, ..one(Shape::Square, z, red) };
        all.push((vec![one(Shape::Square, 0.0, Vec4::W / 2.0), flame], Vec3::X * light));
    }
    // One mesh with a window, a hole, and a wall behind them.
    let house = panes(&[(2.0, Vec4::ONE.with_w(0.0)), (1.0, red), (0.0, BLUE)]);
    all.push((vec![house], vec3(0.5, 0.0, 0.5)));
    let mut all: Vec<_> = all.into_iter().map(|it| (from_the_front(it.0), it.1)).collect();

    // A file's camera sees from 4 to 12 ahead: from z = 6 to z = -2.
    for lens in [Lens::Perspective { vertical_fov: 0.5 }, Lens::Orthographic { height: 4.0 }] {
        let (position, rotation) = (Vec3::Z * 10.0, Quat::IDENTITY);
        let camera = import::Camera { position, rotation, lens, near: 4.0, far: 12.0 };
        for (z, shown) in [(7.0, 0.0), (5.0, 1.0), (-1.0, 1.0), (-3.0, 0.0)] {
            for kind in kinds {
                let scene = from_the_front(vec![kind(z, RED)]);
                all.push((Scene { camera: Some(camera.into()), ..scene }, Vec3::X * shown));
            }
        }
    }
    all
}

#[test]
fn whatever_overlaps_in_view_is_laid_from_back_to_front() {
    for (index, (scene, wanted)) in overlaps().into_iter().enumerate() {
        let [r, g, b, _] = draw(&scene).pixel(80, 60).map(|c| srgb_to_linear(c as f32 / 255.0));
        assert!(vec3(r, g, b).distance(wanted) < 0.01, "{index}: {r}, {g}, {b} for {wanted}");
    }
}

/// In 3D, in 2D, and with one sphere that is clear.
pub fn dense_spheres() -> [Scene; 3] {
    let solid = scenes(&case("dense_spheres", |_| {}), 1).remove(0);
    let camera = solid.camera.map(|camera| Camera::flat(Vec2::ZERO, camera.extent));
    let mut fading = solid.clone();
    fading.layers[0].colour[3] = Column::Each((0..145).map(|row| f32::from(row > 0)).collect());
    [Scene { camera, ..solid.clone() }, fading, solid]
}

#[test]
fn only_the_caps_of_a_dense_pack_of_spheres_show() {
    for scene in dense_spheres() {
        let (picture, view) = (draw(&scene), scene.view_camera().view(Vec2::new(160.0, 120.0)));
        let at = |x, y| {
            let pixel = view.project(vec3(x, y, 0.0)).unwrap().as_uvec2();
            f32::from(picture.pixel(pixel.x, pixel.y)[1])
        };
        let wall = (0..100).map(|i| at(0.7 + 0.1 * (i % 10) as f32, 0.1 * (i / 10) as f32 - 0.5));
        let (wall, lone) = (wall.sum::<f32>() / 100.0, at(-1.5, 0.0));
        assert!((wall / lone - 1.0).abs() < 0.03, "{wall} for {lone}");
    }
}

#[test]
fn a_host_finds_each_layers_particles_in_their_cloud() {
    let bench = case("usd_two_instances", |_| {});
    let mut effect = Effect::open(bench.path("g.floe")).unwrap();
    effect.step().unwrap();
    let scene = effect.scene();
    let found = scene.layers.iter().map(|layer| {
        let members = layer.particles.as_ref().unwrap();
        let ids = effect.cloud(&members.cloud).unwrap().ids();
        let shown = (0..layer.count).map(|row| (ids[members.rows.at(row)], layer.position(row).x));
        (&*layer.name, shown.collect::<Vec<_>>())
    });
    let wanted =
        [("draw_cubes", vec![(0, 0.0), (1, 1.0)]), ("draw_posts", vec![(2, 2.0), (3, 3.0)])];
    assert_eq!(found.collect::<Vec<_>>(), wanted);
}
