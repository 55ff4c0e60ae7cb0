//! Sticking to a mesh and falling off it.

use std::collections::BTreeMap;

use floe_graph_core::cpu::Simulation;
use floe_graph_core::geometry::shapes;
use floe_tests::{Graph, Running};
use glam::Vec3;

use super::{example_on, saved};

fn flags(simulation: &Simulation, name: &str) -> Vec<bool> {
    simulation.first().words::<1>(name).unwrap()[0].iter().map(|&word| word != 0).collect()
}

#[test]
fn drops_are_free_then_stuck_then_free_and_never_inside() {
    for fps in [12, 60] {
        let mut simulation = Graph::example("drip").parameter("rate", 100).fps(fps.into()).start();
        let mut histories: BTreeMap<u64, Vec<bool>> = BTreeMap::new();
        for _ in 0..5 * fps {
            simulation.run(1);
            let states = simulation.first().ids().iter().zip(flags(&simulation, "stuck"));
            for ((&id, is_stuck), position) in states.zip(simulation.vectors("position")) {
                // The faces of the unit sphere sag by up to this much.
                assert!(position.length() > 0.9975, "{position}");
                assert!(!is_stuck || position.length() < 1.0001, "{position}");
                histories.entry(id).or_default().push(is_stuck);
            }
        }
        histories.values_mut().for_each(Vec::dedup);
        let whole = histories.values().take(100).filter(|&states| *states == [false, true, false]);
        assert!(whole.count() > 80, "{histories:?}");
    }
}

#[test]
fn no_fast_drop_passes_through_a_sheet_whichever_way_it_faces() {
    let sheet = shapes::plane(2.0, 2.0, 4).unwrap();
    let upside_down = sheet.transformed(glam::Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0)));
    for sheet in [&sheet, &upside_down.unwrap()] {
        let file = saved(sheet);
        let graph = example_on("drip", &file).value("launch", "vector", [0, -200, 0]);
        let simulation = graph.run(30);
        assert_eq!(simulation.first().len(), 350);
        assert!(simulation.vectors("position").iter().all(|p| p.y >= 0.0));
    }
}

/// A ball that moves along X at 3 a second, and the nodes given.
fn on_moving_ball(steps: &[&str], nodes: &str) -> Graph {
    let ball = r#""time": {"type": "time"}, "sphere": {"type": "sphere_mesh"},
        "place": {"type": "scale_vector", "values": {"vector": [3, 0, 0]}, "wires": {"factor": "time"}},
        "ball": {"type": "transform_mesh", "wires": {"mesh": "sphere", "position": "place"}}"#;
    Graph::of(steps, &format!("{ball}, {nodes}"))
}

#[test]
fn a_moving_mesh_sweeps_up_particles_that_stand_still() {
    let nodes = r#""dust": {"type": "random", "values": {"min": [2, -0.6, -0.6], "max": [4, 0.6, 0.6]}},
        "emit": {"type": "emit_burst", "values": {"count": 200}, "wires": {"position": "dust"}},
        "stick": {"type": "stick_to_surface", "values": {"friction": 1}, "wires": {"mesh": "ball"}},
        "walk": {"type": "walk_on_surface", "values": {"attach": false}, "wires": {"mesh": "ball"}}"#;
    for position in on_moving_ball(&["emit", "stick", "walk"], nodes).run(120).vectors("position") {
        assert!(
            (position.distance(Vec3::X * 6.0) - 1.0).abs() < 0.003 && position.x > 6.0,
            "{position}"
        );
    }
}

#[test]
fn walkers_fall_by_slope_force_or_condition_with_the_velocity_of_the_surface() {
    let nodes = r#""spot": {"type": "random_point_on_mesh", "wires": {"mesh": "ball"}},
        "emit": {"type": "emit_burst", "values": {"count": 200, "delay": 0.1}, "wires": {"position": "spot"}},
        "pull": {"type": "add_force"},
        "fall": {"type": "fall_off_surface", "values": {"slope": 180}, "wires": {"mesh": "ball"}},
        "walk": {"type": "walk_on_surface", "values": {"keep_speed": false}, "wires": {"mesh": "ball"}}"#;
    let graph = on_moving_ball(&["emit", "pull", "fall", "walk"], nodes);
    let by_force =
        graph.clone().value("pull", "force", [0.0, -0.002, 0.0]).value("fall", "grip", 0.001);
    let by_slope = graph.clone().value("fall", "slope", 120);
    for (graph, below) in
        [(by_slope, -0.5), (by_force, -0.5), (graph.value("fall", "condition", true), 2.0)]
    {
        let simulation = graph.run(12);
        let particles =
            simulation.vectors("position").into_iter().zip(simulation.vectors("velocity"));
        for ((position, velocity), is_stuck) in particles.zip(flags(&simulation, "stuck")) {
            assert!(
                is_stuck == (position.y > below) || (position.y - below).abs() < 0.01,
                "{position}"
            );
            assert!(is_stuck || velocity.distance(Vec3::X * 3.0) < 0.01, "{velocity}");
        }
    }
}
