//! The geometry nodes, wired into small graphs.

use std::path::Path;

use floe_tests::{Graph, Running};
use glam::Vec3;

use super::mean;

/// Emits 2,000 particles at `point`, and then stores `value` in their velocity.
fn probe(point: &str, value: &str, nodes: &str) -> Graph {
    let nodes = format!(
        r#"{nodes}, "emit": {{"type": "emit_burst", "values": {{"count": 2000}},
            "wires": {{"position": "{point}", "on_birth": ["locate"]}}}},
        "near": {{"type": "closest_point_on_mesh", "wires": {{"mesh": "mesh"}}}},
        "locate": {{"type": "set", "values": {{"name": "location"}}, "wires": {{"value": "near"}}}},
        "here": {{"type": "read_location", "wires": {{"mesh": "mesh"}}}},
        "spot": {{"type": "random_point_on_mesh", "wires": {{"mesh": "mesh"}}}},
        "store": {{"type": "set_velocity", "wires": {{"velocity": "{value}"}}}}"#
    );
    Graph::of(&["emit", "store"], &nodes)
}

fn results(graph: &Graph, frames: u32) -> Vec<(Vec3, Vec3)> {
    let simulation = graph.run(frames);
    simulation.vectors("position").into_iter().zip(simulation.vectors("velocity")).collect()
}

fn from_file(path: &Path, value: &str) -> Graph {
    let graph = probe("spot", value, r#""mesh": {"type": "mesh_from_file"}"#);
    graph.value("mesh", "path", path.to_str().unwrap())
}

const CUBE_IN_DUST: &str = r#""mesh": {"type": "box_mesh"},
    "dust": {"type": "random", "values": {"min": [-2, -2, -2], "max": [2, 2, 2]}}"#;

#[test]
fn closest_point_on_a_cube_is_a_clamp_within_the_cutoff() {
    let graph = probe("dust", "near.position", CUBE_IN_DUST).value("near", "cutoff", 0.5);
    for (point, found) in
        results(&graph, 3).into_iter().filter(|(p, _)| p.abs().max_element() > 1.0)
    {
        let clamped = point.clamp(Vec3::NEG_ONE, Vec3::ONE);
        let expected = if point.distance(clamped) <= 0.5 { clamped } else { point };
        assert!(found.distance(expected) < 1e-5, "{point}: {found}");
    }
}

#[test]
fn raycast_and_inside_see_a_cube() {
    let nodes = format!(
        r#"{CUBE_IN_DUST}, "inside": {{"type": "inside_mesh", "wires": {{"mesh": "mesh"}}}},
        "ray": {{"type": "raycast", "values": {{"direction": [0, -3, 0]}}, "wires": {{"mesh": "mesh"}}}},
        "all": {{"type": "expression", "values": {{"formula": "[i ? 1 : 0, d, b ? 1 : 0]"}},
            "wires": {{"i": "inside", "d": "ray.distance", "b": "ray.behind"}}}}"#
    );
    for (p, found) in results(&probe("dust", "all", &nodes), 1) {
        let expected = match p.y {
            _ if p.x.abs().max(p.z.abs()) > 1.0 => Vec3::ZERO,
            1.0.. => Vec3::Y * (p.y - 1.0),
            -1.0.. => Vec3::new(1.0, p.y + 1.0, 1.0),
            _ => Vec3::ZERO,
        };
        assert!(found.distance(expected) < 1e-5, "{p}: {found}");
    }
}

#[test]
fn emission_fills_a_volume() {
    let nodes = r#""mesh": {"type": "sphere_mesh"}, "in": {"type": "random_point_in_mesh", "wires": {"mesh": "mesh"}}"#;
    let radii = results(&probe("in", "in", nodes), 1).into_iter().map(|(p, _)| p.length());
    assert!((mean(radii) - 0.75).abs() < 0.02);
}

#[test]
fn a_deformation_moves_locations_and_gives_them_its_velocity() {
    let nodes = r#""plane": {"type": "plane_mesh", "values": {"divisions": 3}}, "time": {"type": "time"},
        "lift": {"type": "expression", "values": {"formula": "@normal * position.x * t"}, "wires": {"t": "time"}},
        "mesh": {"type": "deform_mesh", "wires": {"mesh": "plane", "offset": "lift"}}"#;
    for (start, now) in results(&probe("spot", "here.position", nodes), 30) {
        assert!(now.distance(start.with_y(start.x * 0.5)) < 1e-5, "{start}: {now}");
    }
    for (start, velocity) in results(&probe("spot", "here.velocity", nodes), 30) {
        assert!(velocity.distance(Vec3::Y * start.x) < 1e-4, "{start}: {velocity}");
    }
}

#[test]
fn a_mirrored_mesh_still_faces_outward() {
    let nodes = r#""ball": {"type": "sphere_mesh"},
        "mesh": {"type": "transform_mesh", "values": {"scale": [-1, 1, 1]}, "wires": {"mesh": "ball"}}"#;
    assert!(results(&probe("spot", "here.normal", nodes), 1).iter().all(|(p, n)| p.dot(*n) > 0.99));
}

#[test]
fn a_sequence_shows_one_file_in_each_frame_scaled_and_turned_upright() {
    let folder = tempfile::tempdir().unwrap();
    for z in 1..=3 {
        let text = format!("v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf 1 2 3\n");
        std::fs::write(folder.path().join(format!("wave{z:04}.obj")), text).unwrap();
    }
    let graph = from_file(&folder.path().join("wave####.obj"), "here.position");
    let graph = graph.value("mesh", "up", "z").value("mesh", "scale", 2);
    let heights = |graph: Graph| [1, 2, 3, 4, 5].map(|frame| results(&graph, frame)[0].1.y);
    for (graph, expected) in [
        (graph.clone(), [2.0, 4.0, 6.0, 2.0, 4.0]),
        (graph.clone().value("mesh", "play", "once"), [2.0, 4.0, 6.0, 6.0, 6.0]),
        (graph.clone().value("mesh", "play", "still"), [2.0; 5]),
        (graph.value("mesh", "speed", 0.5), [2.0, 3.0, 4.0, 5.0, 6.0]),
    ] {
        let found = heights(graph);
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
    }
}

#[test]
fn emission_follows_vertex_colour() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("painted.obj");
    std::fs::write(&path, "v 0 0 0 0 0 0\nv 1 0 0 1 1 1\nv 0 1 0 0 0 0\nf 1 2 3\n").unwrap();
    let graph = from_file(&path, "spot").value("spot", "weight", "vertex_colour");
    // The mean of x is a third by area, and a half when weighted by x.
    assert!((mean(results(&graph, 1).iter().map(|(p, _)| p.x)) - 0.5).abs() < 0.02);
}

#[test]
fn an_image_at_the_uvs_drives_emission_and_can_be_read_back() {
    let file = tempfile::NamedTempFile::with_suffix(".png").unwrap();
    let mut encoder = png::Encoder::new(file.as_file(), 2, 2);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header().unwrap().write_image_data(&[0, 255, 0, 0]).unwrap();
    let nodes = r#""mesh": {"type": "plane_mesh"}, "map": {"type": "image_from_file"},
        "lit": {"type": "random_point_on_mesh", "values": {"weight": "image"}, "wires": {"mesh": "mesh", "image": "map"}},
        "sample": {"type": "sample_image", "values": {"smooth": false}, "wires": {"image": "map", "uv": "here.uv"}}"#;
    let graph = |from| {
        probe(from, "sample.brightness", nodes).value("map", "path", file.path().to_str().unwrap())
    };
    let is_top_right = |p: &Vec3| p.x >= 0.0 && p.z <= 0.0;
    assert!(results(&graph("lit"), 1).iter().all(|(p, _)| is_top_right(p)));
    assert!(
        results(&graph("spot"), 1).iter().all(|(p, seen)| seen.x == f32::from(is_top_right(p)))
    );
}

#[test]
fn a_fault_with_a_mesh_names_the_node_and_the_cause() {
    let hound = Path::new("assets/hound.glb");
    for (graph, expected) in [
        (from_file(hound, "spot").value("mesh", "clip", "Runn"), ["`clip`", "`Run`, `Walk`"]),
        (from_file(Path::new("gone.obj"), "spot"), ["`path`", "gone.obj"]),
        (from_file(Path::new(""), "spot"), ["`path`", "choose a file"]),
    ] {
        let problems = graph.problems();
        assert!(expected.iter().all(|part| problems.contains(part)), "{problems}");
    }
    for (graph, expected) in [
        (
            from_file(hound, "spot").value("spot", "weight", "vertex_colour"),
            ["`spot`", "no vertex colours"],
        ),
        (from_file(hound, "spot").value("mesh", "scale", 0), ["`mesh`", "above 0"]),
        (
            probe("spot", "spot", CUBE_IN_DUST).value("mesh", "divisions", i32::MAX),
            ["`mesh`", "limit"],
        ),
    ] {
        let problem = graph.start().step().unwrap_err().to_string();
        assert!(expected.iter().all(|part| problem.contains(part)), "{problem}");
    }
}
