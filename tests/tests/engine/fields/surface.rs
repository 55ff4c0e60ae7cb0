//! Surfaces round points and through fields: closed, of the right volume, and steady.

use std::collections::{HashMap, HashSet};
use std::f64::consts::PI;
use std::io::Write;
use std::sync::Arc;

use fastrand::Rng;
use floe_graph_core::base::threads::allowing;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::geometry::Mesh;
use floe_nodes::scene::{Lister, Shape};
use floe_tests::{Graph, Running, vectors};
use glam::{DVec3, IVec3, Vec3};
use serde_json::{Value, json};

use super::distance::{formula, graph, set};
use crate::motion::{n, plain};

/// The last mesh that is drawn.
fn drawn(run: &Simulation) -> Option<Arc<Mesh>> {
    Lister::default().list(run).layers.into_iter().rev().find_map(|layer| match layer.shape {
        Shape::Mesh(poses) => Some(poses[0].clone()),
        _ => None,
    })
}

/// Welds by position as a reader would, checks that each edge is run once each way, and gives the
/// volume of each shell.
#[track_caller]
fn shells(mesh: &Mesh) -> Vec<f64> {
    let mut across = HashMap::new();
    let edges = |face: usize| {
        let [a, b, c] = mesh.corners(face).map(|at| (at + 0.0).to_array().map(f32::to_bits));
        [(a, b), (b, c), (c, a)]
    };
    let faces = 0..mesh.triangles().len();
    for (face, edge) in faces.clone().flat_map(|face| edges(face).map(|edge| (face, edge))) {
        assert!(edge.0 != edge.1 && across.insert(edge, face).is_none(), "an edge is run twice");
    }
    let (mut seen, mut volumes) = (HashSet::new(), Vec::new());
    for seed in faces {
        let (origin, mut waiting, mut volume) =
            (mesh.corners(seed)[0].as_dvec3(), vec![seed], None);
        while let Some(face) = waiting.pop() {
            if seen.insert(face) {
                let [a, b, c] = mesh.corners(face).map(|at| at.as_dvec3() - origin);
                *volume.get_or_insert(0.0) += a.dot(b.cross(c)) / 6.0;
                waiting.extend(
                    edges(face).map(|(from, to)| *across.get(&(to, from)).expect("a hole")),
                );
            }
        }
        volumes.extend(volume);
    }
    volumes
}

fn block(x: i32, y: i32, z: i32) -> Vec<DVec3> {
    (0..x * y * z).map(|at| IVec3::new(at % x, at / x % y, at / x / y).as_dvec3()).collect()
}

fn in_cube(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64())
}

fn jittered(points: Vec<DVec3>, by: f64) -> Vec<DVec3> {
    let rng = &mut Rng::with_seed(5);
    points.into_iter().map(|at| at + (in_cube(rng) - 0.5) * by).collect()
}

fn round(points: &[DVec3], spacing: f64) -> Arc<Mesh> {
    let mut file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    let rows =
        points.iter().map(|at| at.as_vec3()).map(|at| format!("{},{},{}\n", at.x, at.y, at.z));
    write!(file, "x,y,z\n{}", String::from_iter(rows)).unwrap();
    let graph = Graph::example("benchmarks/surface").parameter("spacing", spacing);
    let run = graph.parameter("points", file.path().to_str().unwrap()).run(1);
    assert_eq!(Lister::default().list(&run).layers.len(), 1);
    drawn(&run).unwrap()
}

#[test]
fn a_surface_round_points_is_watertight_and_holds_their_volume_at_any_scale_and_place() {
    let rng = &mut Rng::with_seed(2);
    let ball = block(13, 13, 13).into_iter().filter(|at| (at - 6.0).length() < 6.2).collect();
    let cases = [
        ("one", block(1, 1, 1)),
        ("two", block(2, 1, 1)),
        ("drop", block(2, 2, 2)),
        ("jet", block(1, 20, 1)),
        ("sheet", block(15, 1, 15)),
        ("rough sheet", jittered(block(15, 15, 1), 0.6)),
        ("block", block(9, 12, 7)),
        ("rough block", jittered(block(10, 10, 10), 1.0)),
        ("ball", ball),
        ("scattered", (0..1728).map(|_| in_cube(rng) * 12.0).collect()),
        ("spray", (0..150).map(|_| in_cube(rng) * 15.0).collect()),
    ];
    for (name, points) in cases {
        for (spacing, origin) in [(1.0, 0.0), (0.000_3, 0.001), (70.0, -3e4), (0.05, 900.0)] {
            let points = Vec::from_iter(points.iter().map(|&at| at * spacing + origin));
            let mesh = round(&points, spacing);
            let (volumes, case) = (shells(&mesh), format!("{name}, {spacing} apart"));
            let share = volumes.iter().sum::<f64>() / (points.len() as f64 * spacing.powi(3));
            assert!((share - 1.0).abs() < 0.05, "{case}: {share}");
            assert!(volumes.iter().all(|&volume| volume > 0.0), "{case} has bubbles");
            assert!(points.iter().all(|at| mesh.contains(at.as_vec3())), "{case}");
        }
    }
}

#[test]
fn it_stays_watertight_where_floats_are_as_coarse_as_its_triangles() {
    let points = Vec::from_iter(jittered(block(6, 6, 6), 0.7).into_iter().map(|at| at + 3e6));
    let share = shells(&round(&points, 1.0)).iter().sum::<f64>() / 216.0;
    assert!((share - 1.0).abs() < 0.1, "{share}");
}

#[test]
fn a_gap_is_filled_but_a_real_hollow_stays() {
    for (radius, count) in [(1.8, 1), (4.5, 2)] {
        let points =
            Vec::from_iter(block(15, 15, 15).into_iter().filter(|at| (at - 7.0).length() > radius));
        let volumes = shells(&round(&points, 1.0));
        assert_eq!(volumes.len(), count);
        assert!((volumes.iter().sum::<f64>() / points.len() as f64 - 1.0).abs() < 0.05);
    }
}

#[test]
fn strays_and_splashes_leave_the_rest_of_the_surface_exactly_as_it_was() {
    let pool = jittered(block(30, 12, 14), 0.4);
    let far_end = |more: &[DVec3]| {
        let mesh = round(&[more, &pool].concat(), 1.0);
        let kept = mesh.positions().iter().filter(|at| (0.0..12.0).contains(&at.x));
        (
            HashSet::<_>::from_iter(kept.map(|at| at.to_array().map(f32::to_bits))),
            shells(&mesh).len(),
        )
    };
    let (calm, _) = far_end(&[]);
    let (stirred, count) =
        far_end(&[DVec3::splat(-2e5), DVec3::new(4e6, 9.0, 0.0), DVec3::new(27.0, 12.2, 7.0)]);
    assert!(calm.len() > 2000 && calm == stirred && count == 3);
}

#[test]
fn a_flat_side_is_flat_and_moves_with_its_points_however_they_lie_on_the_lattice() {
    for shift in [0.0, 0.07, 0.19, 0.33, 0.46] {
        let mesh = round(&Vec::from_iter(block(16, 16, 16).into_iter().map(|at| at + shift)), 1.0);
        let on_top =
            |(at, _): &(&Vec3, _)| at.y > 12.0 && (at.x - 8.0).abs().max((at.z - 8.0).abs()) < 3.0;
        let top =
            Vec::from_iter(mesh.positions().iter().zip(mesh.normals().unwrap()).filter(on_top));
        assert!(top.len() > 100);
        for (at, normal) in top {
            assert!(
                (at.y - 15.5 - shift as f32).abs() < 0.02 && normal.y > 0.999,
                "{at}, {normal}"
            );
        }
    }
}

/// A block of particles 0.1 apart, the node `surface` round them, and `draw` to show that.
fn particles(steps: &str, mut surface: Value, mut nodes: Value) -> Graph {
    nodes["emit"] = n("emit_lattice", json!({ "size": [1.6, 1, 1] }));
    surface["cloud"] = "p".into();
    (nodes["surface"], nodes["draw"]) =
        (n("points_to_surface", surface), n("draw_mesh", json!({ "mesh": "<surface" })));
    nodes["p"] = n("cloud", json!({ "steps": format!("<emit {steps}") }));
    let clouds = &["p", "q"][..1 + usize::from(nodes.get("q").is_some())];
    Graph::parse(&json!({ "floe": 2, "clouds": clouds, "nodes": nodes }).to_string())
}

#[test]
fn it_carries_velocity_colour_and_two_more_numbers_with_the_same_bits_on_any_threads() {
    let nodes = json!({
        "spin": formula("cross([0, 2, 0], position)"), "a": set("velocity", "spin"),
        "tint": formula("position.x < 0 ? [1, 0, 0, 1] : [0, 0, 1, 1]"), "b": set("colour", "tint"),
        "heat": formula("[position.y, 7, 0]"),
    });
    let graph = particles("a b draw", json!({ "uv": "<heat" }), nodes);
    let [mesh, other] = [1, 5].map(|threads| allowing(threads, || drawn(&graph.run(1)).unwrap()));
    assert!(mesh.positions() == other.positions() && mesh.triangles() == other.triangles());
    assert!(mesh.velocities() == other.velocities() && mesh.normals() == other.normals());
    for (vertex, &at) in mesh.positions().iter().enumerate() {
        let (colour, uv) = (mesh.colours().unwrap()[vertex], mesh.uvs().unwrap()[vertex]);
        assert!(
            mesh.velocities().unwrap()[vertex].distance((Vec3::Y * 2.0).cross(at)) < 0.25,
            "{at}"
        );
        assert!(at.x.abs() < 0.15 || (colour.x - f32::from(at.x < 0.0)).abs() < 0.01, "{at}");
        assert!((uv.x - at.y).abs() < 0.1 && (uv.y - 7.0).abs() < 1e-4, "{uv} at {at}");
    }
}

#[test]
fn it_is_geometry_to_emit_from_and_crawl_on_as_it_changes() {
    let nodes = json!({
        "drift": n("set_velocity", json!({ "velocity": [0.3, 0, 0] })), "move": plain("simulate"),
        "spot": n("random_point_on_mesh", json!({ "mesh": "<surface" })),
        "ants": n("emit_burst", json!({ "count": 200, "position": "<spot.position", "velocity": [0.5, 0.7, 0.2] })),
        "crawl": n("crawl_on_surface", json!({ "mesh": "<surface" })), "aim": n("set_velocity", json!({ "velocity": "<crawl" })),
        "q": n("cloud", json!({ "steps": "<ants aim move" })),
    });
    let run = crate::on_any_threads(&particles("drift move draw", json!({}), nodes), 10);
    let (mesh, ants) = (drawn(&run).unwrap(), vectors(run.state().cloud("q").unwrap(), "position"));
    assert!(ants.len() == 200 && ants.iter().all(|&ant| mesh.closest(ant, 1e-4).is_some()));
}

#[test]
fn odd_particles_are_left_out_and_a_voxel_that_is_too_fine_is_refused() {
    let with = |port: &str, text: &str| {
        drawn(&particles("draw", json!({ port: "<odd" }), json!({ "odd": formula(text) })).run(1))
    };
    assert!(with("where", "id < 0").is_none() && with("size", "id * 0").is_none());
    for (port, text) in [
        ("position", "id < 800 ? position : position / (id - id)"),
        ("position", "id < 800 ? position : position * 1e10 + 1e9"),
        ("size", "id < 800 ? size : sqrt(800 - id) - 1"),
    ] {
        let volume: f64 = shells(&with(port, text).unwrap()).iter().sum();
        assert!((volume / 0.8 - 1.0).abs() < 0.05, "{text}: {volume}");
    }
    assert_eq!(shells(&with("position", "position * 0").unwrap()).len(), 1);
    assert_eq!(shells(&with("size", "id == 0 ? 9 : size").unwrap()).len(), 1);
    let problem =
        particles("draw", json!({ "voxel": 1e-5 }), json!({})).start().step().unwrap_err();
    assert!(problem.to_string().contains("raise Voxel"), "{problem}");
}

#[test]
fn the_dam_break_is_watertight_and_keeps_its_volume_as_it_splashes_and_settles() {
    let mut run = Graph::example("dam_break").start();
    for frames in [1, 29, 18, 22, 50, 300] {
        run.run(frames);
        let volume: f64 = shells(&drawn(&run).unwrap()).iter().sum();
        assert!((volume / (0.3 * 0.6 * 0.3) - 1.0).abs() < 0.05, "{volume}");
    }
}

fn through(field: Value, value: &str, mut surface: Value) -> Option<Arc<Mesh>> {
    surface["cloud"] = "f".into();
    let nodes = json!({
        "d": formula(value), "flow": formula("position.yzx"),
        "surface": n("field_to_surface", surface), "draw": n("draw_mesh", json!({ "mesh": "<surface" })),
    });
    drawn(&graph(field, "draw", nodes).run(1))
}

#[test]
fn a_fields_surface_lies_on_its_level_and_carries_its_velocity() {
    let above = json!({ "level": -0.7, "inside": "above", "velocity": "<flow" });
    for (value, surface) in
        [("length(position) - 0.7", json!({ "velocity": "<flow" })), ("-length(position)", above)]
    {
        let mesh = through(json!({}), value, surface).unwrap();
        assert!((shells(&mesh)[0] / (4.0 / 3.0 * PI * 0.343) - 1.0).abs() < 0.01);
        for ((at, normal), velocity) in
            mesh.positions().iter().zip(mesh.normals().unwrap()).zip(mesh.velocities().unwrap())
        {
            assert!(
                (at.length() - 0.7).abs() < 0.001 && normal.distance(at.normalize()) < 0.01,
                "{at}"
            );
            assert!(velocity.distance(Vec3::new(at.y, at.z, at.x)) < 1e-5, "{at}");
        }
    }
}

#[test]
fn it_is_closed_at_the_box_and_whatever_the_values() {
    let field = || json!({ "size": [2.1, 2, 1.3], "voxel": 0.1 });
    let half = through(field(), "position.y", json!({})).unwrap();
    assert!(half.bounds().min.distance(Vec3::new(-1.05, -1.0, -0.65)) < 1e-5);
    assert!((shells(&half)[0] / (2.1 * 1.3) - 1.0).abs() < 0.02);
    assert!(through(field(), "1 + position.x * 0", json!({})).is_none());
    // Noise has every kind of cube; rounded, it has many values on the level; divided, no numbers.
    let noise = "(fract(sin(id * 731.3) * 437.5) - 0.5)";
    for value in [noise.into(), format!("round({noise} * 3)"), format!("round({noise} * 3) / 0")] {
        for flat in [false, true] {
            let mesh = through(json!({ "voxel": 0.09, "flat": flat }), &value, json!({})).unwrap();
            assert!(shells(&mesh).len() > 10, "{value}");
        }
    }
}

#[test]
fn a_2d_fields_shapes_are_made_as_deep_as_asked() {
    let field = json!({ "flat": true, "centre": [0, 0, 2] });
    let mesh = through(field, "length(position - [0, 0, 2]) - 0.7", json!({ "depth": 3 })).unwrap();
    assert!((shells(&mesh)[0] / (PI * 0.49 * 3.0) - 1.0).abs() < 0.01);
    assert!(mesh.positions().iter().all(|at| ((at.z - 2.0).abs() - 1.5).abs() < 1e-5));
}

#[test]
fn a_distance_is_repaired_to_a_small_part_of_a_voxel() {
    for flat in [false, true] {
        let nodes = json!({
            "bent": formula("(dot(position, position) - 0.36) * (3 + position.x)"),
            "d": n("repair_distance", json!({ "distance": "<bent" })),
        });
        let run = graph(json!({ "voxel": 0.0625, "flat": flat }), "", nodes).run(1);
        for (at, found) in run.vectors("position").into_iter().zip(run.scalars("distance")) {
            assert!((found - (at.length() - 0.6)).abs() < 0.005, "{found} at {at}");
        }
    }
}

#[test]
fn a_field_with_no_distance_is_reported_by_whatever_would_read_that() {
    for (user, output) in [("field_zone", "d.distance"), ("field_to_surface", "size")] {
        let mut nodes = json!({ "d": plain(user), "heat": set("heat", output) });
        if output == "size" {
            nodes["size"] = n("measure_mesh", json!({ "mesh": "<d" }));
        }
        let problems = graph(json!({ "steps": "<heat" }), "", nodes).problems();
        assert!(problems.contains("nothing sets the attribute `distance`"), "{user}: {problems}");
    }
}

#[test]
fn a_surface_is_made_in_the_step_only_if_more_than_draw_mesh_reads_it() {
    let builds = |steps: &str| {
        let nodes = json!({ "size": n("measure_mesh", json!({ "mesh": "<surface" })), "keep": set("span", "size") });
        let run = particles(steps, json!({}), nodes).run(1);
        assert!(drawn(&run).is_some());
        run.state().program().explain().any(|stage| stage.what == "MakeMesh")
    };
    assert!(!builds("draw") && builds("keep draw"));
}
