//! Signed distances on voxels, against brute force and formulas, and as zones.

use fastrand::Rng;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::geometry::{Mesh, MeshData, shapes};
use floe_graph_core::io::import::Model;
use floe_tests::{Graph, Running, root, vectors};
use glam::{DVec3, Vec3, Vec3Swizzles};
use serde_json::{Value, json};

use crate::motion::{n, plain};
use crate::on_any_threads;
use crate::surfaces::saved;

pub(super) fn formula(text: &str) -> Value {
    n("expression", json!({ "formula": text }))
}

pub(super) fn set(name: &str, source: &str) -> Value {
    n("set", json!({ "name": name, "value": format!("<{source}") }))
}

/// The field `f` stores the node `d` as its `distance`, and the cloud `p` then runs any `steps`.
pub(super) fn graph(mut field: Value, steps: &str, mut nodes: Value) -> Graph {
    if field["steps"].is_null() {
        field["steps"] = "<keep".into();
    }
    (nodes["f"], nodes["keep"], nodes["time"]) =
        (n("field", field), set("distance", "d"), plain("time"));
    nodes["p"] = if steps.is_empty() {
        plain("cloud")
    } else {
        n("cloud", json!({ "steps": format!("<{steps}") }))
    };
    Graph::parse(&json!({ "floe": 2, "clouds": ["f", "p"], "nodes": nodes }).to_string())
}

fn voxels(run: &Simulation) -> impl Iterator<Item = (Vec3, f32)> + use<> {
    run.vectors("position").into_iter().zip(run.scalars("distance"))
}

fn particles(run: &Simulation, attribute: &str) -> Vec<Vec3> {
    vectors(run.state().cloud("p").unwrap(), attribute)
}

fn measured(mesh: &Mesh, field: Value, reach: f32) -> Simulation {
    let file = saved(mesh);
    let nodes = json!({
        "mesh": n("mesh_from_file", json!({ "path": file.path() })),
        "d": n("distance_to_mesh", json!({ "mesh": "<mesh", "reach": reach })),
    });
    on_any_threads(&graph(field, "", nodes), 1)
}

/// The distance to the nearest triangle, and the winding number, from every triangle in turn.
fn brute_force(mesh: &Mesh, point: Vec3) -> (f32, f64) {
    let (mut least, mut angle) = (f64::MAX, 0.0);
    for triangle in 0..mesh.triangles().len() {
        let [a, b, c] = mesh.corners(triangle).map(|at| at.as_dvec3() - point.as_dvec3());
        let (normal, edges) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
        for (from, to) in edges {
            let share = (-from.dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            least = least.min(from.lerp(to, share).length());
        }
        if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
            least = least.min(a.dot(normal).abs() / normal.length());
        }
        let [a, b, c] = [a, b, c].map(DVec3::normalize_or_zero);
        angle += a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a));
    }
    (least as f32, angle / std::f64::consts::TAU)
}

fn from_faces(faces: impl IntoIterator<Item = [Vec3; 3]>) -> Mesh {
    let positions = Vec::from_iter(faces.into_iter().flatten());
    let triangles = (0..positions.len() as u32 / 3).map(|face| [0, 1, 2].map(|at| 3 * face + at));
    Mesh::new(MeshData { triangles: triangles.collect(), positions, ..MeshData::default() })
        .unwrap()
}

fn ball(centre: Vec3, radius: f32) -> Vec<[Vec3; 3]> {
    let mesh = shapes::sphere(radius, 14).unwrap();
    (0..mesh.triangles().len()).map(|face| mesh.corners(face).map(|at| at + centre)).collect()
}

fn turned(faces: Vec<[Vec3; 3]>) -> Vec<[Vec3; 3]> {
    faces.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

#[test]
fn a_damaged_mesh_has_the_inside_of_the_whole_one_and_exact_distances() {
    let (rng, aside) = (&mut Rng::with_seed(1), Vec3::new(0.5, 0.1, 0.0));
    let (whole, other) = (ball(Vec3::ZERO, 0.7), ball(aside, 0.4));
    let both = [whole.clone(), other.clone()].concat();
    let hollow = [whole.clone(), turned(ball(Vec3::ZERO, 0.4))].concat();
    let shrunk = |face: &[Vec3; 3]| face.map(|at| at.lerp(face.iter().sum::<Vec3>() / 3.0, 0.03));
    let cases = [
        ("holes", whole.iter().copied().filter(|_| rng.f32() > 0.06).collect(), &whole),
        ("no lid", whole.iter().copied().filter(|face| face[0].y < 0.62).collect(), &whole),
        ("cracks", whole.iter().map(shrunk).collect(), &whole),
        (
            "flips",
            whole.iter().map(|&[a, b, c]| if rng.bool() { [a, b, c] } else { [a, c, b] }).collect(),
            &whole,
        ),
        ("inside out", turned(whole.clone()), &whole),
        ("twice", whole.repeat(2), &whole),
        ("overlap", both.clone(), &both),
        ("one part inside out", [whole.clone(), turned(other)].concat(), &both),
        ("hollow", hollow.clone(), &hollow),
        ("hollow inside out", turned(hollow.clone()), &hollow),
    ];
    for (name, damaged, sound) in cases {
        let (damaged, sound) = (from_faces(damaged), from_faces(sound.clone()));
        let run = measured(&damaged, json!({ "size": [1.9, 1.5, 1.1], "voxel": 0.1 }), 0.0);
        for (at, found) in voxels(&run).step_by(13) {
            let (exact, (to_sound, winding)) =
                (brute_force(&damaged, at).0, brute_force(&sound, at));
            assert!((found.abs() - exact).abs() < 1e-5, "{name}: {found} and {exact} at {at}");
            assert!(to_sound < 0.1 || (found < 0.0) == (winding > 0.5), "{name}: {found} at {at}");
        }
    }
}

fn to_box(point: Vec3, half: Vec3) -> f32 {
    let beyond = point.abs() - half;
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
}

#[test]
fn a_box_through_voxels_centres_is_measured_in_2d_and_3d_up_to_the_reach() {
    let (mesh, half) =
        (shapes::cuboid(Vec3::new(1.0, 0.5, 3.0), 1).unwrap(), Vec3::new(0.5, 0.25, 1.5));
    for (flat, reach) in [(false, 0.0), (false, 0.2), (true, 0.0), (true, 0.2)] {
        let field = json!({ "size": [2.125, 2.125, 2.125], "voxel": 0.125, "flat": flat });
        let most = if reach > 0.0 { reach } else { f32::MAX };
        for (at, found) in voxels(&measured(&mesh, field, reach)) {
            assert!((found - to_box(at, half).clamp(-most, most)).abs() < 1e-5, "{found} at {at}");
        }
    }
}

#[test]
fn a_moving_mesh_gives_its_velocity_within_the_reach() {
    let nodes = json!({
        "still": n("box_mesh", json!({ "size": [1, 1, 1] })),
        "way": n("expression", json!({ "formula": "[3 * time, 0, 0]", "time": "<time" })),
        "mesh": n("transform_mesh", json!({ "mesh": "<still", "position": "<way" })),
        "d": n("distance_to_mesh", json!({ "mesh": "<mesh", "reach": 0.23 })),
        "push": set("velocity", "d.velocity"),
    });
    let run = graph(json!({ "voxel": 0.1, "steps": "<keep push" }), "", nodes).fps(60.0).run(6);
    for ((at, found), velocity) in voxels(&run).zip(run.vectors("velocity")) {
        let exact = to_box(at - Vec3::X * 0.3, Vec3::splat(0.5));
        assert!((found - exact.clamp(-0.23, 0.23)).abs() < 1e-5, "{found} at {at}");
        assert!(velocity.distance(Vec3::X * 3.0 * f32::from(exact.abs() < 0.23)) < 1e-3, "{at}");
    }
}

#[test]
#[ignore = "needs the sample meshes in ../shared/meshes"]
fn distances_agree_with_brute_force_on_every_sample_mesh() {
    let table = std::fs::read_to_string(root("../shared/meshes/expected.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t')));
    for name in rows.filter(|row| row[1] != "0").map(|row| row[0]) {
        let model = Model::open(&root("../shared/meshes").join(name)).unwrap();
        let (mesh, bounds) = (model.mesh(), model.mesh().bounds());
        let voxel = bounds.diagonal() / 64.0;
        let [centre, size] = [bounds.centre(), bounds.size() + 8.0 * voxel].map(<[f32; 3]>::from);
        let run = measured(mesh, json!({ "centre": centre, "size": size, "voxel": voxel }), 0.0);
        let (mut worst, mut inside, mut chosen) = (0f32, 0, Vec::from_iter(voxels(&run)));
        Rng::with_seed(3).shuffle(&mut chosen);
        chosen.truncate(1_000_000 / mesh.triangles().len());
        for &(at, found) in &chosen {
            let (exact, winding) = brute_force(mesh, at);
            let is_inside = match name {
                // Its faces turn both ways, so only the number of crossings tells.
                "multibody.stl" => mesh.contains(at),
                // In the very mouth of a hole, either sign is right.
                _ if (winding - 0.5).abs() < 0.01 => found < 0.0,
                _ => winding > 0.5,
            };
            worst = worst.max((found - if is_inside { -exact } else { exact }).abs() / voxel);
            inside += usize::from(is_inside);
        }
        println!("{name}: {inside} of {} voxels inside, {worst} voxels off", chosen.len());
        assert!(worst < 0.05, "{name}");
    }
}

#[test]
fn the_distance_to_particles_is_that_to_the_nearest_ball() {
    for (flat, reach) in [(false, 0.0), (true, 0.0), (false, 0.15)] {
        let nodes = json!({
            "zone": n("sphere_zone", json!({ "centre": [0.5, 0, 0] })),
            "width": formula("0.02 + 0.5 * fract(id * 0.618) ^ 4"), "size": set("size", "width"),
            "aim": formula("position.yzx"), "some": formula("id > 20"),
            "emit": n("emit_burst", json!({ "count": 300, "position": "<zone.point", "on_birth": "<size" })),
            "d": n("distance_to_particles", json!({ "cloud": "p", "where": "<some", "velocity": "<aim", "reach": reach })),
            "push": set("velocity", "d.velocity"),
        });
        let graph =
            graph(json!({ "voxel": 0.1, "flat": flat, "steps": "<keep push" }), "emit", nodes);
        let most = if reach > 0.0 { reach } else { 1e9 };
        assert!(voxels(&graph.run(1)).all(|(_, to_nothing)| to_nothing == most));
        let run = on_any_threads(&graph, 2);
        let [sizes] = run.state().cloud("p").unwrap().floats("size").unwrap();
        let balls = Vec::from_iter(particles(&run, "position").into_iter().zip(sizes).skip(21));
        for ((at, found), velocity) in voxels(&run).zip(run.vectors("velocity")) {
            let each =
                balls.iter().map(|&(centre, size)| (at.distance(centre) - size / 2.0, centre));
            let (exact, nearest) = each.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            assert_eq!(found, exact.clamp(-most, most), "at {at}");
            assert_eq!(velocity, nearest.yzx() * f32::from(exact <= most));
        }
    }
}

#[test]
fn the_distance_to_voxels_is_that_to_the_nearest_cube_of_the_other_kind() {
    for (flat, left, share) in [
        (false, "closed", 0.01),
        (false, "wrapped", 0.97),
        (true, "open", 0.3),
        (true, "wrapped", 0.02),
    ] {
        let nodes = json!({
            "solid": formula(&format!("fract(sin(id * 731.3) * 437.5) < {share}")),
            "d": n("distance_to_voxels", json!({ "inside": "<solid" })), "mark": set("solid", "solid"),
        });
        let field = json!({ "size": [1.9, 1.1, 0.7], "voxel": 0.1, "flat": flat, "left": left, "steps": "<keep mark" });
        let run = on_any_threads(&graph(field, "", nodes), 1);
        let all = Vec::from_iter(voxels(&run));
        let inside = all.iter().filter(|(_, found)| *found < 0.0).count() as f32 / all.len() as f32;
        assert!((inside - share).abs() < 0.1 && inside > 0.0 && inside < 1.0, "{inside}");
        let shifts: &[f32] = if left == "wrapped" { &[-1.9, 0.0, 1.9] } else { &[0.0] };
        for &(at, found) in &all {
            let others = all.iter().filter(|other| (other.1 < 0.0) != (found < 0.0));
            let offsets =
                others.flat_map(|other| shifts.iter().map(move |&x| other.0 + Vec3::X * x - at));
            let exact =
                offsets.map(|offset| to_box(offset, Vec3::splat(0.05))).fold(f32::MAX, f32::min);
            assert!((found.abs() - exact).abs() < 1e-5, "{found} and {exact} at {at}");
        }
    }
    for (inside, expected) in [(false, 1e9), (true, -1e9)] {
        let nodes = json!({ "d": n("distance_to_voxels", json!({ "inside": inside })) });
        assert!(
            voxels(&graph(json!({ "voxel": 0.5 }), "", nodes).run(1)).all(|it| it.1 == expected)
        );
    }
}

#[test]
fn distances_combine_sharply_or_with_a_fillet_and_an_offset() {
    let combined = |output: &str, smooth: f32| {
        let nodes = json!({
            "a": formula("position.x"), "b": formula("position.y"),
            "both": n("combine_distances", json!({ "a": "<a", "b": "<b", "smooth": smooth, "offset": 0.1 })),
            "d": n("expression", json!({ "formula": "it", "it": format!("<both.{output}") })),
        });
        voxels(&graph(json!({ "flat": true, "voxel": 0.1 }), "", nodes).run(1))
    };
    for (output, a, b, result) in [
        ("union", 1.0, 1.0, 1.0),
        ("difference", -1.0, 1.0, -1.0),
        ("intersection", -1.0, -1.0, -1.0),
    ] {
        for ((at, sharp), (_, smooth)) in combined(output, 0.0).zip(combined(output, 0.4)) {
            let (a, b) = (at.x * a, at.y * b);
            assert!((sharp - (a.min(b) * result - 0.1)).abs() < 1e-6, "{output} at {at}");
            let (fillet, apart) = ((sharp - smooth) * result, (a - b).abs());
            assert!(fillet > -1e-6 && (apart < 0.39 || fillet < 1e-6), "{output} at {at}");
            assert!(apart > 0.01 || (fillet - 0.1).abs() < 1e-6, "{output} at {at}");
        }
    }
}

#[test]
fn a_field_zone_is_like_the_zone_that_it_was_filled_from_even_outside_its_box() {
    let nodes = json!({
        "ball": n("sphere_zone", json!({ "radius": 0.7 })), "d": n("expression", json!({ "formula": "it", "it": "<ball.distance" })),
        "around": n("box_zone", json!({ "size": [4, 4, 4] })), "zone": n("field_zone", json!({ "cloud": "f" })),
        "emit": n("emit_burst", json!({ "count": 4000, "position": "<around.point", "on_birth": "<a b c" })),
        "a": set("gap", "zone.distance"), "b": set("way", "zone.normal"), "c": set("drawn", "zone.point"),
    });
    let run = on_any_threads(&graph(json!({ "voxel": 0.05 }), "emit", nodes), 1);
    let [gaps] = run.state().cloud("p").unwrap().floats("gap").unwrap();
    for ((at, way), &gap) in
        particles(&run, "position").into_iter().zip(particles(&run, "way")).zip(gaps)
    {
        let (exact, is_in_box) = (at.length() - 0.7, at.abs().max_element() < 1.0);
        let least = if is_in_box { exact - 0.005 } else { exact * 0.69 };
        assert!(at.length() < 0.2 || (least..exact + 0.005).contains(&gap), "{gap} at {at}");
        let astray = if is_in_box { 0.03 } else { 0.3 };
        assert!(at.length() < 0.2 || way.distance(at.normalize()) < astray, "{way} at {at}");
    }
    let drawn = particles(&run, "drawn");
    let inner = drawn.iter().filter(|at| at.length() < 0.7 * 0.5f32.cbrt()).count();
    assert!(drawn.iter().all(|at| at.length() < 0.701) && inner.abs_diff(2000) < 120, "{inner}");
}

#[test]
fn nothing_passes_through_the_thin_walls_of_a_field_zone_however_fast() {
    // An L-shaped room, whose walls are one voxel thick.
    let room = "(max(abs(position.x), abs(position.y)) < WALL && min(position.x, position.y) < WALL - 0.8)";
    let [inner, outer] = ["0.8", "0.85"].map(|wall| room.replace("WALL", wall));
    for (side, solid) in [("outside", format!("{outer} && !{inner}")), ("inside", inner)] {
        let nodes = json!({
            "solid": formula(&solid), "d": n("distance_to_voxels", json!({ "inside": "<solid" })),
            "zone": n("field_zone", json!({ "cloud": "f" })), "small": n("set_size", json!({ "size": 0.02 })),
            "aim": formula("[cos(id * 7.3), sin(id * 7.3), 0] * id / 4"), "move": plain("simulate"), "fall": plain("gravity"),
            "emit": n("emit_burst", json!({ "count": 400, "position": [-0.4, -0.4, 0], "velocity": "<aim", "on_birth": "<small" })),
            "walls": n("collide_zone", json!({ "distance": "<zone.distance", "normal": "<zone.normal", "side": side, "bounce": 0.9 })),
        });
        let mut run = graph(json!({ "flat": true }), "emit fall walls move", nodes).start();
        for frame in 0..120 {
            run.run(1);
            for at in particles(&run, "position") {
                assert!(
                    at.abs().max_element() < 0.801 && at.x.min(at.y) < 0.01,
                    "{side}: {at} in {frame}"
                );
            }
        }
        let moving = particles(&run, "velocity").into_iter().filter(|it| it.length() > 0.5).count();
        assert!(moving > 300, "{side}: {moving}");
    }
}

#[test]
fn a_field_zone_with_a_velocity_throws_what_it_hits() {
    let nodes = json!({
        "still": n("box_mesh", json!({ "size": [0.4, 1, 1] })), "move": plain("simulate"),
        "way": n("expression", json!({ "formula": "[2 * time - 0.6, 0, 0]", "time": "<time" })),
        "mesh": n("transform_mesh", json!({ "mesh": "<still", "position": "<way" })),
        "d": n("distance_to_mesh", json!({ "mesh": "<mesh", "reach": 0.3 })),
        "zone": n("field_zone", json!({ "cloud": "f", "velocity": "<d.velocity" })),
        "emit": n("emit_burst", json!({ "count": 1 })),
        "walls": n("collide_zone", json!({ "distance": "<zone.distance", "normal": "<zone.normal", "bounce": 0.5 })),
    });
    let run = graph(json!({ "voxel": 0.1 }), "emit walls move", nodes).fps(60.0).run(24);
    let thrown = particles(&run, "velocity")[0];
    assert!(thrown.distance(Vec3::X * 3.0) < 0.05, "{thrown}");
}

#[test]
fn a_liquid_settles_in_a_bowl_that_is_a_field_zone() {
    let nodes = json!({
        "d": formula("length(position) - 0.5"), "zone": n("field_zone", json!({ "cloud": "f" })),
        "emit": n("emit_lattice", json!({ "size": [0.4, 0.4, 0.4], "spacing": 0.05 })),
        "fall": plain("gravity"), "calm": n("damp", json!({ "linear": 4 })),
        "walls": n("collide_zone", json!({ "distance": "<zone.distance", "normal": "<zone.normal", "side": "inside" })),
        "solve": n("liquid", json!({ "colliders": "<walls" })),
    });
    let run = graph(json!({ "size": [1.2, 1.2, 1.2] }), "emit fall calm solve", nodes).run(150);
    let places = particles(&run, "position");
    // The cap of a ball that holds 0.064 m³ is 0.218 deep, and its middle is 0.076 below its top.
    let middle = places.iter().sum::<Vec3>() / places.len() as f32;
    assert!(
        places.iter().all(|at| at.length() < 0.5) && (middle.y + 0.358).abs() < 0.02,
        "{middle}"
    );
}
