//! Motion blur and depth of field, against what a shutter and a thin lens give.

use std::sync::Arc;

use floe::render::{Plate, expose};
use floe_graph_core::geometry::shapes;
use floe_nodes::Effect;
use floe_nodes::scene::{Camera, Column, Film, Layer, Motion, Scene, Shape};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use serde_json::{Value, json};

use super::bench::Bench;
use super::layers::read_exr;
use super::scenes::{checks, every_shape};

/// The sum of some light, where its middle is, and its variance along each axis.
pub fn moments(width: usize, light: impl IntoIterator<Item = f32>) -> (f32, Vec2, Vec2) {
    let (mut sum, mut first, mut second) = (0.0, glam::DVec2::ZERO, glam::DVec2::ZERO);
    for (index, light) in light.into_iter().enumerate() {
        let (at, light) =
            (glam::dvec2((index % width) as f64, (index / width) as f64) + 0.5, f64::from(light));
        (sum, first, second) = (sum + light, first + at * light, second + at * at * light);
    }
    (sum as f32, (first / sum).as_vec2(), (second / sum - first * first / sum / sum).as_vec2())
}

fn of_plate(plate: &Plate) -> (f32, Vec2, Vec2) {
    moments(plate.size[0] as usize, plate.light.iter().map(|light| light.x))
}

fn moving(layer: Layer, way: [Column; 3]) -> Layer {
    let phase = Column::Same(0.0);
    let motion = Motion { ids: Arc::default(), way, turned_from: None, phase, vertices: None };
    Layer { motion: Some(Arc::new(motion)), ..layer }
}

fn one(shape: Shape, width: f32, at: Vec3) -> Layer {
    Layer { size: Column::Same(width), ..Layer::new(shape, 1, Column::same(at)) }
}

fn shapes() -> Vec<Shape> {
    let cube = Shape::Mesh(vec![Arc::new(shapes::cuboid(Vec3::ONE, 1).unwrap())]);
    let sprite = Shape::Sprite(checks());
    vec![Shape::Point, Shape::Soft, Shape::Square, Shape::Ring, Shape::Sphere, sprite, cube]
}

/// Light that is spread evenly along a way has that way's square over 12 added to its variance.
#[test]
fn every_shape_blurs_to_the_length_of_its_way_and_keeps_its_light() {
    let camera = Camera::flat(Vec2::ZERO, Vec2::splat(160.0));
    for (shape, width) in
        shapes().into_iter().flat_map(|it| [5.0, 24.0].map(|width| (it.clone(), width)))
    {
        for way in [vec2(60.0, 0.0), vec2(-30.0, 44.0), vec2(0.0, 7.0)] {
            let layer = moving(
                one(shape.clone(), width, vec3(0.3, 0.2, 0.0)),
                Column::same(way.extend(0.0) * 2.0),
            );
            let [sharp, blurred] = [0.0, 0.5].map(|shutter| {
                let film = Film { shutter, ..Film::default() };
                of_plate(&expose(
                    &Scene { layers: vec![layer.clone()], film, ..Scene::default() },
                    &camera,
                    [160; 2],
                ))
            });
            let length = (12.0 * (blurred.2 - sharp.2).element_sum()).sqrt();
            let case = format!("{shape:?} of {width} along {way}: {sharp:?} and {blurred:?}");
            assert!((blurred.0 / sharp.0 - 1.0).abs() < 0.04, "{case}");
            assert!((length - way.length()).abs() < 1.5, "{length}, {case}");
            assert!((blurred.1 - sharp.1).distance(vec2(-way.x, way.y) / 2.0) < 1.0, "{case}");
        }
    }
}

/// A dot that moves at 400 pixels a second, by whatever `steps` do.
fn dot(steps: &[&str], more: Value) -> Bench {
    let mut nodes = json!({
        "emit": { "type": "emit_burst", "values": { "count": 1, "position": [-5, 0, 0], "velocity": [40, 0, 0] } },
        "rest": { "type": "emit_burst", "values": { "count": 1 } },
        "move": { "type": "simulate" },
        "draw": { "type": "draw_particles", "values": { "colour": [9, 9, 9, 1] } },
        "view": { "type": "camera_2d", "values": { "width": 20, "height": 4 } },
        "time": { "type": "time" },
        "black": { "type": "background", "values": { "colour": [0, 0, 0, 0] } },
    });
    nodes.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Bench::of(&[steps, &["draw", "view", "black"]].concat(), nodes)
}

fn streak(bench: &Bench, options: &str) -> (f32, f32, Vec<f32>) {
    bench.floe(format!("render g.floe --size 200x40 --out a.exr {options}").trim()).ok();
    let red = read_exr(&bench.path("a.exr")).remove("R").unwrap();
    let (sum, _, variance) = moments(200, red.iter().copied());
    (sum, (12.0 * (variance.x - variance.y).max(0.0)).sqrt(), red)
}

#[test]
fn a_point_blurs_as_far_as_the_shutter_gives_whatever_moves_it() {
    let place = json!({ "type": "expression", "values": { "formula": "[t * 40 - 5, 0, 0]" }, "wires": { "t": "time" } });
    let put = json!({ "type": "set_position", "wires": { "position": "place" } });
    let pan = json!({ "type": "camera_2d", "values": { "width": 20, "height": 4 }, "wires": { "centre": "place" } });
    for bench in [
        dot(&["emit", "move"], json!({})),
        dot(&["rest", "put"], json!({ "place": place, "put": put })),
        dot(&["rest"], json!({ "place": place, "view": pan })),
    ] {
        let (sharp, length, _) = streak(&bench, "");
        assert!(length < 0.5 && sharp > 9.0);
        for shutter in [0.5, 1.0, 2.0] {
            let (sum, length, red) = streak(&bench, &format!("--shutter {shutter}"));
            println!(
                "shutter {shutter}: {length} pixels of {}, {sum} of {sharp} light",
                20.0 * shutter
            );
            assert!((length - 20.0 * shutter).abs() < 0.1 && (sum / sharp - 1.0).abs() < 0.02);
            // Even along its length, and no row of dots.
            let lit = Vec::from_iter(red[19 * 200..20 * 200].iter().filter(|&&light| light > 0.0));
            assert!(
                lit[4..lit.len() - 4].iter().all(|&&light| (light / lit[4] - 1.0).abs() < 0.01)
            );
        }
    }
}

#[test]
fn the_graphs_own_shutter_counts_until_the_command_line_gives_one() {
    let bench = dot(&["emit", "move", "blur"], json!({ "blur": { "type": "motion_blur" } }));
    assert!((streak(&bench, "").1 - 10.0).abs() < 0.1 && streak(&bench, "--shutter 0").1 < 0.5);
    for bad in ["-1", "nan", "180", "half"] {
        let outcome = bench.floe(&format!("render g.floe --shutter {bad} --out a.png"));
        assert!(outcome.status == 2 && outcome.err.contains("from 0 to 4"), "{}", outcome.err);
    }
}

#[test]
fn a_frame_by_itself_is_blurred_as_it_is_in_a_sequence() {
    let bench =
        Bench::changed(|graph| super::bench::add_step(graph, "view", json!({ "type": "camera" })));
    bench.floe("render g.floe --size 120x90 --shutter 1 --out all/#.png --threads 1").ok();
    bench.floe("render g.floe --size 120x90 --shutter 1 --out one.png --threads 3").ok();
    bench.floe("render g.floe --size 120x90 --out sharp.png").ok();
    assert!(bench.picture("all/12.png") == bench.picture("one.png"));
    assert!(bench.picture("sharp.png") != bench.picture("one.png"));
}

#[test]
fn a_jump_and_a_cut_leave_no_streak() {
    let wrap = |formula| json!({ "type": "expression", "values": { "formula": formula }, "wires": { "t": "time" } });
    let put = json!({ "type": "set_position", "wires": { "position": "place" } });
    let slow = json!({ "type": "emit_burst", "values": { "count": 1, "position": [8, 0, 0], "velocity": [4, 0, 0] } });
    let nodes =
        json!({ "emit": slow, "put": put, "place": wrap("t > 0.17 ? [-8, 0, 0] : position") });
    assert!((streak(&dot(&["emit", "move", "put"], nodes), "--shutter 1").1 - 2.0).abs() < 0.2);
    let view = json!({ "type": "camera", "wires": { "position": "place" } });
    let nodes = json!({ "view": view, "place": wrap("t > 0.17 ? [0, 0, 5] : [5, 0, 0]"),
        "rest": { "type": "emit_burst", "values": { "count": 1, "position": [1, 0, 0] } } });
    let cut = dot(&["rest"], nodes);
    assert_eq!(streak(&cut, "--shutter 1"), streak(&cut, "--shutter 0"));
}

/// A thin lens of width A, focused at F, spreads a point at D over a disc of A |D − F| / D at F.
#[test]
fn what_is_out_of_focus_spreads_over_the_disc_of_a_thin_lens_and_keeps_its_light() {
    let mut camera = Camera::looking(Vec3::Z * 10.0, Vec3::ZERO, 30.0);
    for (shape, width) in
        [(Shape::Point, 0.08), (Shape::Point, 0.9), (shapes().pop().unwrap(), 0.3)]
    {
        for (focus, distance) in [(0.0, 5.0), (0.0, 20.0), (4.0, 10.0), (7.0, 7.0)] {
            // A cube shows its front.
            let behind = if shape == Shape::Point { 0.0 } else { width / 2.0 };
            let layer = Layer {
                unlit: true,
                ..one(shape.clone(), width, Vec3::Z * (10.0 - distance - behind))
            };
            let scene = Scene { layers: vec![layer], ..Scene::default() };
            let [sharp, blurred] = [0.0, 0.4].map(|aperture| {
                (camera.aperture, camera.focus) = (aperture, focus);
                of_plate(&expose(&scene, &camera, [200; 2]))
            });
            let focus = if focus > 0.0 { focus } else { 10.0 };
            let pixels = 100.0 / (focus * 15.0_f32.to_radians().tan());
            let wanted = 0.2 * (distance - focus).abs() / distance * pixels;
            let radius = (2.0 * (blurred.2 - sharp.2).element_sum().max(0.0)).sqrt();
            let case = format!(
                "{shape:?} of {width} at {distance}: {radius} for {wanted}, {sharp:?}, {blurred:?}"
            );
            assert!(
                (radius * radius - wanted * wanted).abs() < 0.1 * wanted * wanted + 1.5,
                "{case}"
            );
            assert!(
                (blurred.0 / sharp.0 - 1.0).abs() < 0.04 && blurred.1.distance(sharp.1) < 0.6,
                "{case}"
            );
        }
    }
}

#[test]
fn a_camera_goes_where_its_file_takes_it() {
    let numbers = [0.0_f32, 0.2, 0.0, 0.0, 5.0, 2.0, 0.0, 5.0];
    let gltf = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "camera": 0, "name": "crane" }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.1 } }],
        "buffers": [{ "uri": "keys.bin", "byteLength": 32 }], "bufferViews": [{ "buffer": 0, "byteLength": 32 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [0.2] },
            { "bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3" }],
        "animations": [{ "samplers": [{ "input": 0, "output": 1 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }] }],
    });
    let bench = dot(
        &["rest"],
        json!({ "view": { "type": "camera_from_file", "values": { "path": "c.gltf" } } }),
    );
    std::fs::write(bench.path("c.gltf"), gltf.to_string()).unwrap();
    std::fs::write(bench.path("keys.bin"), numbers.map(f32::to_le_bytes).concat()).unwrap();
    let mut effect = Effect::open(bench.path("g.floe")).unwrap();
    for x in [0.5, 1.0, 1.5, 2.0, 2.0] {
        effect.step().unwrap();
        assert!(effect.scene().camera.unwrap().sight().eye.distance(vec3(x, 0.0, 5.0)) < 1e-4);
    }
    let own = streak(&bench, "--shutter 1");
    assert!((own.1 - 0.5 / 5.0 * 20.0 / 0.5_f32.tan()).abs() < 0.2, "{}", own.1);
    bench.change(|graph| graph["nodes"]["view"] = json!({ "type": "camera" }));
    assert_eq!(streak(&bench, "--shutter 1 --camera c.gltf"), own);
}

pub fn every_way() -> Vec<(String, Scene)> {
    let scenes = every_shape(false).into_iter().chain(every_shape(true).into_iter().take(2));
    let blurred = |(index, (name, mut scene)): (usize, (&str, Scene))| {
        for layer in scene.layers.iter_mut().filter(|layer| layer.count > 1) {
            *layer = moving(layer.clone(), layer.velocity.clone());
        }
        scene.film = Film { shutter: 0.2, samples: 5, ..Film::default() };
        scene.camera.as_mut().unwrap().aperture = 0.3 * (index % 2) as f32;
        scene.background = Vec4::new(0.02, 0.02, 0.03, 1.0);
        (format!("blurred {name}"), scene)
    };
    scenes.enumerate().map(blurred).collect()
}
