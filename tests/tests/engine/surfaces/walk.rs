//! Walk on Surface, and the example that shows it.

use std::f32::consts::TAU;
use std::path::Path;

use floe_graph_core::geometry::shapes;
use floe_tests::{Graph, Running};
use glam::{Quat, Vec3};

use super::meshes::{faces, loose};
use super::samples::sample;
use super::{example_on, mean, saved, with_step};

fn assert_keeps_speed(mesh: &Path) {
    for fps in [24, 60, 240] {
        let simulation =
            example_on("walk", mesh).parameter("count", 60).fps(fps.into()).run(10 * fps);
        for (velocity, walked) in
            simulation.vectors("velocity").iter().zip(simulation.scalars("walked"))
        {
            assert!((velocity.length() / 0.5 - 1.0).abs() < 1e-3, "{velocity} at {fps} fps");
            assert!((walked / 5.0 - 1.0).abs() < 1e-3, "{walked} at {fps} fps");
        }
    }
}

#[test]
fn walkers_keep_their_speed_on_a_cube_and_a_sphere_at_any_frame_rate() {
    for mesh in [shapes::cuboid(Vec3::ONE, 1), shapes::sphere(1.0, 48)] {
        assert_keeps_speed(saved(&mesh.unwrap()).path());
    }
}

#[test]
#[ignore = "needs the sample meshes in ../shared/meshes"]
fn walkers_keep_their_speed_on_a_modelled_cow() {
    assert_keeps_speed(&sample("spot_triangulated.obj"));
}

#[test]
fn every_walker_on_a_cube_passes_an_edge_without_its_orientation_popping() {
    let mut simulation = Graph::example("walk").parameter("count", 300).run(1);
    let side = |p: &Vec3| p.abs().max_position();
    let ups = |simulation: &floe_graph_core::cpu::Simulation| {
        let columns = simulation.first().floats::<4>("orientation").unwrap();
        (0..300).map(|row| Quat::from_array(columns.map(|c| c[row]))).collect::<Vec<_>>()
    };
    let mut unmoved: Vec<_> =
        simulation.vectors("position").iter().map(|p| Some(side(p))).collect();
    for _ in 0..400 {
        let before = ups(&simulation);
        simulation.run(1);
        for (before, after) in before.iter().zip(ups(&simulation)) {
            let turned = (*before * Vec3::Y).angle_between(after * Vec3::Y).to_degrees();
            assert!(turned < 8.0, "{turned}");
        }
        for (first, now) in unmoved.iter_mut().zip(simulation.vectors("position")) {
            first.take_if(|first| *first != side(&now));
        }
    }
    assert_eq!(unmoved.iter().flatten().count(), 0);
}

#[test]
fn a_walker_comes_back_after_one_circumference_of_a_fine_sphere() {
    let file = saved(&shapes::sphere(1.0, 192).unwrap());
    let graph = example_on("walk", &file).parameter("count", 200).parameter("speed", TAU / 4.0);
    let mut simulation = graph.run(1);
    let start = simulation.vectors("position");
    simulation.run(240);
    for (start, end) in start.iter().zip(simulation.vectors("position")) {
        assert!(start.distance(end) < 0.01 * TAU, "{start} went to {end}");
    }
}

#[test]
fn no_walker_changes_between_sheets_that_are_closer_than_a_step() {
    let sheet = shapes::plane(2.0, 2.0, 5).unwrap();
    let wavy = |lift: f32| faces(&sheet).map(move |face| face.map(|p| p.with_y(p.x.abs() + lift)));
    let file = saved(&loose(wavy(0.0).chain(wavy(0.002))));
    let mut simulation =
        example_on("walk", &file).parameter("count", 300).parameter("speed", 3).run(1);
    let is_upper = |p: &Vec3| p.y - p.x.abs().max(0.2) > 0.001;
    let start: Vec<bool> = simulation.vectors("position").iter().map(is_upper).collect();
    assert!(start.contains(&true) && start.contains(&false));
    for _ in 0..200 {
        simulation.run(1);
        assert_eq!(simulation.vectors("position").iter().map(is_upper).collect::<Vec<_>>(), start);
    }
}

#[test]
fn a_force_turns_walkers_and_speeds_them_up_only_if_they_let_it() {
    let file = saved(&shapes::plane(1000.0, 1000.0, 1).unwrap());
    let wind = r#""wind": {"type": "add_force", "values": {"force": [2, -50, 0]}}"#;
    let graph = with_step(example_on("walk", &file).parameter("count", 40), "walk", "wind", wind);
    for velocity in graph.run(180).vectors("velocity") {
        assert!(velocity.distance(Vec3::X * 0.5) < 0.01, "{velocity}");
    }
    let velocities = graph.value("walk", "keep_speed", false).run(180).vectors("velocity");
    assert!(velocities.iter().all(|v| (v.distance(Vec3::X * 6.0) - 0.5).abs() < 1e-3));
}

#[test]
fn walkers_that_fall_at_a_border_fly_on_and_are_not_put_back() {
    let file = saved(&shapes::plane(1.0, 1.0, 3).unwrap());
    let graph = example_on("walk", &file).parameter("count", 50).value("walk", "border", "fall");
    let positions = graph.run(600).vectors("position");
    assert!((mean(positions.iter().map(|p| p.length())) - 5.0).abs() < 0.2);
}

#[test]
fn flow_along_curve_brings_walkers_onto_the_curve_and_along_it() {
    let file = saved(&shapes::plane(4.0, 4.0, 2).unwrap());
    let flow = r#""flow": {"type": "flow_along_curve", "values": {"pull": 1}, "wires": {"mesh": "mesh", "curve": "ring"}},
        "ring": {"type": "curve_through_points",
            "values": {"points": [[1, 0.1, 0], [0, 0.1, 1], [-1, 0.1, 0], [0, 0.1, -1]], "closed": true}}"#;
    let graph = with_step(example_on("walk", &file).parameter("count", 50), "walk", "flow", flow);
    let simulation = graph.run(900);
    for (p, v) in simulation.vectors("position").iter().zip(simulation.vectors("velocity")) {
        assert!((p.length() - 1.0).abs() < 0.15 && p.cross(v).y < -0.4, "{p} at {v}");
    }
}

#[test]
fn alignment_makes_walkers_flock() {
    let file = saved(&shapes::torus(1.0, 0.4, 32).unwrap());
    let alone = example_on("walk", &file).parameter("count", 400);
    let flock = r#""flock": {"type": "alignment", "values": {"radius": 0.3, "strength": 5}}"#;
    let agreement = |graph: &Graph| {
        let simulation = graph.run(240);
        let (p, v) = (simulation.vectors("position"), simulation.vectors("velocity"));
        let pairs = (0..400).flat_map(|a| (0..a).map(move |b| (a, b)));
        mean(pairs.filter(|&(a, b)| p[a].distance(p[b]) < 0.2).map(|(a, b)| v[a].dot(v[b]) * 4.0))
    };
    assert!(agreement(&alone).abs() < 0.2);
    assert!(agreement(&with_step(alone, "walk", "flock", flock)) > 0.7);
}
