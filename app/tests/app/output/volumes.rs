//! Fields in pictures, held to the formulas for light in a medium.

use std::sync::Arc;

use floe::render::{Picture, render};
use floe_graph_core::base::threads;
use floe_graph_core::compiler::compile;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::format;
use floe_graph_core::geometry::image::srgb_to_linear;
use floe_graph_core::geometry::shapes;
use floe_nodes::Effect;
use floe_nodes::scene::{Camera, Column, Edge, Lattice, Layer, Medium, Scene, Shape, Volume};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec3, vec4};
use serde_json::{Value, json};

use super::bench::Bench;
use super::drawn::scenes;
use super::scenes::scatter;

/// From -1 to 1 along each axis.
fn lattice(side: usize) -> Lattice {
    Lattice::new(Vec3::ZERO, Vec3::splat(2.0), 2.0 / side as f32, Default::default()).unwrap()
}

fn column(lattice: &Lattice, value: impl Fn(Vec3) -> f32) -> Column {
    Column::Each((0..lattice.len()).map(|row| value(lattice.centre(lattice.place(row)))).collect())
}

fn slab(extinction: f32) -> Medium {
    Medium { extinction, ..Medium::new(lattice(16), Column::Same(1.0)) }
}

fn layer(medium: Medium) -> Layer {
    Layer::volume(Volume::new("air", medium))
}

fn block(centre: Vec3, size: Vec3, colour: Vec4) -> Layer {
    let mesh = shapes::cuboid(size, 1).unwrap().transformed(Affine3A::from_translation(centre));
    Layer::mesh(Arc::new(mesh.unwrap()), colour)
}

fn front() -> Camera {
    Camera::orthographic(Vec3::ZERO, Quat::IDENTITY, Vec2::splat(2.0))
}

const SIDE: u32 = 41;

fn draw(layers: Vec<Layer>, camera: Camera) -> Picture {
    render(&Scene { layers, background: Vec4::ZERO, ..Scene::default() }, &camera, [SIDE; 2])
}

/// Premultiplied linear light.
fn light(picture: &Picture, x: u32, y: u32) -> Vec4 {
    let [r, g, b, a] = picture.pixel(x, y).map(|byte| f32::from(byte) / 255.0);
    vec3(r, g, b).map(srgb_to_linear).extend(1.0) * a
}

fn middle(layers: Vec<Layer>, camera: Camera) -> Vec4 {
    light(&draw(layers, camera), SIDE / 2, SIDE / 2)
}

#[track_caller]
fn assert_near(found: f32, expected: f32, within: f32) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}

#[test]
fn uniform_smoke_hides_what_beers_law_says_from_any_camera() {
    let diagonal = 12.0_f32.sqrt();
    for (camera, length) in [
        (front(), 2.0),
        (Camera::flat(Vec2::ZERO, Vec2::splat(2.0)), 2.0),
        (Camera::looking(Vec3::X * 9.0, Vec3::ZERO, 20.0), 2.0),
        (Camera::looking(Vec3::splat(4.0), Vec3::ZERO, 20.0), diagonal),
        // From inside, with most of the smoke behind the eye.
        (Camera::looking(Vec3::Z * -0.4, Vec3::NEG_Z, 60.0), 0.6),
    ] {
        for extinction in [0.05, 0.4, 1.5, 30.0] {
            let alpha = middle(vec![layer(slab(extinction))], camera).w;
            assert_near(alpha, 1.0 - (-extinction * length).exp(), 0.004);
        }
    }
}

#[test]
fn skipping_empty_space_misses_nothing() {
    // Every ray along a column of voxels, against the sum of that column.
    let (lattice, mut random) = (lattice(SIDE as usize), fastrand::Rng::with_seed(3));
    let mut density = vec![0.0; lattice.len()];
    for _ in 0..40 {
        let [x, y, z] = [(); 3].map(|()| random.usize(1..SIDE as usize - 3));
        (z..z + 3).for_each(|z| density[lattice.row([x, y, z])] = 6.0);
    }
    let picture =
        draw(vec![layer(Medium::new(lattice, Column::Each(density[..].into())))], front());
    for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
        let along = (0..SIDE).map(|z| density[lattice.row([x, y, z].map(|at| at as usize))]);
        let hidden = 1.0 - (-along.sum::<f32>() * lattice.voxel).exp();
        assert_near(light(&picture, x, SIDE - 1 - y).w, hidden, 0.025);
    }
}

#[test]
fn flame_gives_its_colour_as_far_as_it_is_thick_and_bright_flame_never_clips() {
    let flame = |colour: Vec3, flame_extinction| {
        let glow = Arc::new([colour.extend(1.0); Medium::HEATS]);
        middle(vec![layer(Medium { glow, flame_extinction, ..slab(0.0) })], front())
    };
    let colour = vec3(0.45, 0.2, 0.05);
    for extinction in [0.2, 1.0, 8.0] {
        let expected = colour.extend(1.0) * (1.0 - f32::exp(-2.0 * extinction));
        assert!(flame(colour, extinction).abs_diff_eq(expected, 0.006));
    }
    let brighter = [1.0, 3.0, 9.0, 27.0].map(|times| flame(colour * times, 8.0));
    assert!(brighter.windows(2).all(|pair| (pair[1] - pair[0]).truncate().min_element() > 0.0));
    assert!(brighter[3].x < 1.0 && brighter[3].y / brighter[3].x > 0.9, "{brighter:?}");
}

#[test]
fn flame_thins_the_smoke_in_it() {
    let glow = Arc::new([Vec4::W / 2.0; Medium::HEATS]);
    let medium = Medium { glow, flame_extinction: 0.0, clearing: 6.0, ..slab(2.0) };
    assert_near(middle(vec![layer(medium)], front()).w, 1.0 - f32::exp(-1.0), 0.004);
}

#[test]
fn smoke_shades_itself_by_its_depth_towards_the_lamp() {
    let lit = Medium {
        lattice: lattice(64),
        colour: Column::same(Vec3::splat(0.5)),
        light_colour: Vec3::ONE,
        shadow: 0.5,
        ..slab(1.5)
    };
    let picture = draw(vec![layer(lit)], front());
    for y in [2, 10, 20, 38] {
        let depth = 0.5 * 1.5 * 2.0 * (y as f32 + 0.5) / SIDE as f32;
        // Some light goes further, as what scatters many times does.
        let lamp = 0.85 * (-depth).exp() + 0.15 * (-0.175 * depth).exp();
        assert_near(light(&picture, 20, y).x, 0.5 * lamp * (1.0 - f32::exp(-3.0)), 0.006);
    }
}

#[test]
fn whatever_is_in_smoke_is_dimmed_only_by_the_smoke_before_it() {
    let red = vec4(1.0, 0.0, 0.0, 1.0);
    type Thing = fn(Vec3, Vec4) -> Layer;
    let things: [(Thing, f32); 4] = [
        (|at, colour| Layer { unlit: true, ..block(at, vec3(1.0, 1.0, 1e-3), colour) }, 0.006),
        (|at, colour| Layer::marks(Shape::Square, &[at], colour, 20.0), 0.06),
        (|at, red| Layer { additive: true, ..Layer::marks(Shape::Square, &[at], red, 20.0) }, 0.1),
        (|at, red| Layer { unlit: true, ..block(at, vec3(1.0, 1.0, 1e-3), red.with_w(0.99)) }, 0.1),
    ];
    for (thing, within) in things {
        for z in [1.5_f32, 0.7, 0.0, -0.7, -1.5] {
            let layers = vec![thing(Vec3::Z * z, red), layer(slab(1.0))];
            let shown = middle(layers, Camera::looking(Vec3::Z * 6.0, Vec3::ZERO, 8.0)).x;
            assert_near(shown, (z.clamp(-1.0, 1.0) - 1.0).exp(), within);
        }
    }
}

#[test]
fn smoke_shades_the_floor_and_fire_lights_it() {
    let ball = column(&lattice(16), |at| f32::from(at.distance(Vec3::Y * 0.5) < 0.4));
    let floor = block(Vec3::NEG_Y, vec3(9.0, 0.01, 9.0), Vec4::splat(0.3).with_w(1.0));
    let camera = Camera::looking(vec3(0.0, 1.0, 6.0), Vec3::NEG_Y, 5.0);
    let under = |medium| middle(vec![floor.clone(), layer(medium)], camera);
    let clear = under(slab(0.0));
    let smoke = Medium { density: ball.clone(), ..slab(20.0) };
    assert!(under(smoke.clone()).x < 0.6 * clear.x);
    assert_eq!(under(Medium { light: Vec3::X, ..smoke }), clear);

    // A black body fills this much of the floor's sky, and thin flame gives a share of that.
    let mut glow = [vec4(40.0, 0.0, 0.0, 1.0); Medium::HEATS];
    (0..Medium::HEATS).for_each(|at| glow[at].w = at as f32 / (Medium::HEATS - 1) as f32);
    let fire = Medium { heat: ball, glow: Arc::new(glow), flame_extinction: 0.2, ..slab(0.0) };
    let (sky, thickness) = ((0.4_f32 / 1.5).powi(2), 0.2 * 4.0 / 3.0 * 0.4);
    let (added, expected) = (under(fire) - clear, 0.3 * 40.0 * sky * thickness);
    assert_near(added.x, expected, 0.25 * expected);
    assert_near(added.y, 0.0, 0.002);
}

#[test]
fn smoke_fades_towards_open_edges_but_not_the_floor() {
    let lattice = Lattice {
        edges: [[Edge::Closed, Edge::Open], [Edge::Open; 2], [Edge::Closed; 2]],
        ..lattice(32)
    };
    let picture = draw(vec![layer(Medium { lattice, fade: 0.5, ..slab(1.0) })], front());
    let [left, right, top, floor] =
        [(0, 20), (40, 20), (20, 0), (20, 40)].map(|(x, y)| light(&picture, x, y).w);
    assert!(right < 0.04 && top < 0.04 && left == floor, "{left} {right} {top} {floor}");
    assert_near(left, 1.0 - f32::exp(-2.0), 0.004);
}

/// A field with a ball of smoke that is hot below, and these steps after that.
fn graph(flat: bool, draws: &[Value]) -> Bench {
    let formula = |text: &str| json!({ "type": "expression", "values": { "formula": text } });
    let set = |name, from| json!({ "type": "set", "values": { "name": name }, "wires": { "value": from } });
    let mut steps = Vec::from(["set_smoke", "set_heat", "set_flow"].map(String::from));
    let mut nodes = json!({
        "ball": formula("max(0, 2 - 2.4 * length(position) + 0.5 * sin(700 * position.x) * sin(600 * position.y))"),
        "hot": formula("@density * (0.2 - position.y)"),
        "whirl": formula("[-position.y, position.x, 0]"),
        "set_smoke": set("density", "ball"),
        "set_heat": set("heat", "hot"),
        "set_flow": set("velocity", "whirl"),
        "ramp": formula("position.x + 2 * position.y + 4 * position.z"),
    });
    for (index, draw) in draws.iter().enumerate() {
        steps.push(format!("draw{index}"));
        nodes[format!("draw{index}")] = draw.clone();
    }
    let values = json!({ "size": [2, 2, 2], "voxel": 0.1, "flat": flat });
    nodes["air"] = json!({ "type": "field", "values": values, "wires": { "steps": steps } });
    let settings = json!({ "last_frame": 2 });
    let whole = json!({ "floe": 2, "settings": settings, "clouds": ["air"], "nodes": nodes });
    Bench::changed(|graph| *graph = whole)
}

fn scene(flat: bool, draws: &[Value]) -> Scene {
    scenes(&graph(flat, draws), 1).remove(0)
}

fn node(ty: &str) -> Value {
    json!({ "type": ty })
}

/// Scenes which between them use every way of drawing a field.
pub fn every_way() -> Vec<(String, Scene)> {
    let (smoke, arrows) = (node("draw_field"), node("draw_field_arrows"));
    let slice = |values| json!({ "type": "draw_field_slice", "values": values });
    let clear = slice(json!({ "across": "x", "gradient": [[0, 0, 0, 1, 0.1], [1, 1, 0, 0, 0.9]] }));
    let coloured = json!({ "type": "draw_field", "wires": { "colour": "tint" } });
    let tinted = graph(false, &[coloured]);
    let tint = json!({ "type": "hsv_colour", "wires": { "hue": "ramp" } });
    tinted.change(|graph| graph["nodes"]["tint"] = tint);

    let fire = scene(false, std::slice::from_ref(&smoke));
    let seen = |camera| Scene { camera: Some(camera), ..fire.clone() };
    let mut crowded = Scene { ground: true, ground_height: -1.3, ..seen(fire.view_camera()) };
    let scattered = |shape, seed| scatter(shape, 60, Vec3::ZERO, Vec3::ONE, seed);
    crowded.layers.extend([
        block(vec3(0.0, -1.1, 0.0), vec3(4.0, 0.1, 3.0), Vec4::splat(0.4).with_w(1.0)),
        block(vec3(0.5, 0.2, 0.4), Vec3::splat(0.6), vec4(0.2, 0.3, 0.6, 1.0)),
        block(vec3(-0.6, 0.2, -0.4), Vec3::splat(0.7), vec4(0.2, 0.8, 0.3, 0.5)),
        scattered(Shape::Sphere, 1),
        Layer { additive: true, ..scattered(Shape::Streak(0.2), 2) },
        Layer { tint: Vec4::splat(0.7), ..scattered(Shape::Soft, 3) },
    ]);
    let mut three = fire.clone();
    for corner in [vec3(0.2, -1.0, 1.0), vec3(-2.4, -0.5, -3.0)] {
        let Shape::Volume(first) = &fire.layers[0].shape else { panic!("it is no volume") };
        let lattice = Lattice { corner, ..first.medium().lattice };
        let copy = layer(Medium { lattice, ..first.medium().clone() });
        three.layers.push(Layer { tint: vec4(0.4, 0.7, 1.0, 0.2), ..copy });
    }
    let all = [
        ("fire", fire.clone()),
        ("from inside", seen(Camera::looking(vec3(0.5, 0.4, 0.6), Vec3::NEG_Y, 80.0))),
        ("against the lamp", seen(Camera::looking(vec3(3.0, -3.0, -1.0), Vec3::ZERO, 30.0))),
        ("orthographic", seen(front())),
        ("by a 2D camera", seen(Camera::flat(Vec2::ZERO, Vec2::splat(2.0)))),
        ("among other things", crowded),
        ("three volumes", three),
        ("coloured smoke", scenes(&tinted, 1).remove(0)),
        ("flat fire", scene(true, &[slice(json!({})), smoke.clone(), arrows.clone()])),
        ("crisp slice", scene(true, &[slice(json!({ "smooth": false }))])),
        ("slices in smoke", scene(false, &[slice(json!({ "across": "y" })), clear, smoke])),
        ("arrows", scene(false, &[arrows])),
    ];
    all.map(|(name, scene)| (name.into(), scene)).into()
}

#[test]
fn a_field_gives_the_same_bytes_on_any_number_of_threads() {
    let pictures = |count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        let draw = |(_, scene): (_, Scene)| render(&scene, &scene.view_camera(), [64, 100]);
        pool.install(|| {
            threads::allowing(count, || Vec::from_iter(every_way().into_iter().map(draw)))
        })
    };
    let one = pictures(1);
    assert!(one == pictures(3));
    assert!(one.iter().all(|picture| picture.rgba.iter().any(|pixel| *pixel != picture.rgba[0])));
}

#[test]
fn numbers_that_are_not_finite_leave_a_volume_drawable() {
    let awkward = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e30, 1e-40, 0.0, 1.0];
    let (lattice, mut random) = (lattice(7), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        let mut any = || awkward.get(random.usize(..24)).copied().unwrap_or(random.f32());
        let mut each = || Column::Each((0..lattice.len()).map(|_| any()).collect());
        let [density, heat, red] = [(); 3].map(|()| each());
        let medium = Medium {
            heat,
            colour: [red, Column::Same(any()), Column::Same(1.0)],
            glow: Arc::new([(); Medium::HEATS].map(|()| vec4(any(), any(), any(), any()))),
            light: vec3(any(), any(), any()),
            light_colour: Vec3::splat(any()),
            sky_colour: Vec3::splat(any()),
            extinction: any(),
            heat_scale: any(),
            flame_extinction: any(),
            fade: any(),
            clearing: any(),
            firelight: any(),
            shadow: any(),
            ..Medium::new(lattice, density)
        };
        let wall = block(Vec3::NEG_Z * 2.0, Vec3::ONE, Vec4::ONE);
        let scene = Scene { layers: vec![layer(medium), wall], ..Scene::default() };
        let picture = render(&scene, &front(), [8, 8]);
        assert!(picture.rgba.iter().all(|pixel| pixel[3] == 255));
    }
}

#[test]
fn a_slice_shows_each_voxel_where_it_is_through_the_gradient() {
    for (across, turn, normal) in [
        ("z", Quat::IDENTITY, Vec3::Z),
        ("x", Quat::from_rotation_y(1.2), Vec3::X),
        ("y", Quat::from_rotation_x(-1.0), Vec3::Y),
    ] {
        let values = json!({
            "across": across, "place": 0.77, "low": -7, "high": 7, "smooth": false,
            "gradient": [[0, 0, 0, 0, 1], [1, 1, 0.5, 0, 1]],
        });
        let slice =
            json!({ "type": "draw_field_slice", "values": values, "wires": { "value": "ramp" } });
        let camera = Camera::looking(turn * Vec3::Z * 5.0, Vec3::ZERO, 40.0);
        let picture = render(&scene(false, &[slice]), &camera, [300, 300]);
        let (view, lattice) = (camera.view(Vec2::splat(300.0)), lattice(20));
        let centres = (0..lattice.len()).map(|row| lattice.centre(lattice.place(row)));
        let centres = Vec::from_iter(centres.filter(|at| (at.dot(normal) - 0.55).abs() < 0.01));
        assert_eq!(centres.len(), 400);
        for at in centres {
            let pixel = view.project(at).unwrap().as_uvec2();
            let share = (at.dot(vec3(1.0, 2.0, 4.0)) + 7.0) / 14.0;
            assert_near(light(&picture, pixel.x, pixel.y).x, share, 0.005);
        }
    }
}

#[test]
fn arrows_are_few_and_point_along_their_voxels_vectors() {
    for (flat, count, at_least) in [(true, 120, 80), (false, 400, 200), (false, 1, 0)] {
        let arrows = json!({ "type": "draw_field_arrows", "values": { "count": count } });
        let scene = scene(flat, &[arrows]);
        let shafts = &scene.layers[0];
        assert!((at_least..=count).contains(&shafts.count), "{}", shafts.count);
        for row in 0..shafts.count {
            let way = shafts.velocity(row);
            // The shaft is the first four fifths of an arrow whose middle is the voxel's.
            let middle = shafts.position(row) + way * (0.5 / 0.8);
            assert!(way.normalize().dot(vec3(-middle.y, middle.x, 0.0).normalize()) > 0.999);
        }
        assert_eq!(scene.is_flat(), flat);
    }
}

#[test]
fn a_scene_has_a_fields_bounds_flatness_and_changes_but_never_its_voxels_as_points() {
    for flat in [false, true] {
        for draws in [vec![], vec![node("draw_field")], vec![node("draw_field_slice")]] {
            let scene = scene(flat, &draws);
            assert!(scene.layers.iter().all(|layer| layer.count <= 12));
            assert_eq!(scene.is_flat(), flat);
            assert!(scene.bounds().size().truncate().abs_diff_eq(Vec2::splat(2.0), 1e-5));
        }
        let digest = |scale| {
            let draw = json!({ "type": "draw_field", "values": { "density_scale": scale } });
            let mut digest = floe_graph_core::base::hash::Digest::default();
            scene(flat, &[draw]).digest(&mut digest);
            digest.finish()
        };
        assert!(digest(1) == digest(1) && digest(1) != digest(2));
    }
}

#[test]
fn drawing_a_fields_attributes_copies_none_of_them() {
    let bytes = |draws: &[Value]| {
        let document = format::load(&graph(false, draws).path("g.floe")).unwrap();
        let compiled =
            compile(&document, floe_nodes::library(), &Default::default(), &Default::default());
        let mut simulation = Simulation::new(compiled.program);
        simulation.step().unwrap();
        simulation.state().clouds()[0].bytes()
    };
    let all = ["draw_field", "draw_field_slice", "draw_field_arrows"].map(node);
    assert_eq!(bytes(&all), bytes(&[]));
    assert!(bytes(&[json!({ "type": "draw_field", "wires": { "heat": "ramp" } })]) > bytes(&[]));
}

#[test]
fn draw_field_is_refused_among_particles() {
    let bench = Bench::changed(|graph| super::bench::add_step(graph, "draw", node("draw_field")));
    let error = Effect::open(bench.path("g.floe")).unwrap_err().to_string();
    assert!(error.contains("steps of a Field"), "{error}");
}

#[test]
fn usd_says_that_it_leaves_voxels_out() {
    let bench = graph(false, &["draw_field", "draw_field_slice", "draw_field_arrows"].map(node));
    let outcome = bench.floe("run g.floe --out g.usda");
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    assert!(outcome.err.contains("leaves out the voxels of the field `air`"), "{}", outcome.err);
    let text = bench.text("g.usda");
    assert!(text.contains("def BasisCurves") && !text.contains("primvars:smoke"));
}
