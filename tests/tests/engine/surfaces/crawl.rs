//! Crawl on Surface, and the example that shows it.

use floe_graph_core::cpu::Simulation;
use floe_graph_core::geometry::{Mesh, shapes};
use floe_tests::{Graph, Running};
use glam::{Quat, Vec3};

use super::closest::brute_force_distance;
use super::{example_on, mean, saved, with_step};

const GRAVITY: &str = r#""gravity": {"type": "add_force", "values": {"force": [0, -9.8, 0]}}"#;

#[track_caller]
fn assert_on(mesh: &Mesh, simulation: &Simulation) {
    for position in simulation.vectors("position") {
        let gap = brute_force_distance(mesh, position) as f32;
        assert!(gap <= 1e-5 * mesh.bounds().diagonal(), "{position} is {gap} off");
    }
}

#[test]
fn crawlers_stay_on_the_mesh_with_one_hash_on_any_number_of_threads() {
    let graph = Graph::example("crawl").parameter("count", 9000);
    let hashes = [1, 2, 5].map(|threads| {
        let mut simulation = graph.start();
        simulation.set_threads(threads);
        simulation.run(12);
        simulation.state().hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
    let torus = shapes::torus(1.0, 0.3, 24).unwrap();
    assert_on(&torus, &example_on("crawl", saved(&torus).path()).parameter("count", 100).run(200));
}

#[test]
fn gravity_draws_crawlers_downhill_and_leaves_them_on_the_mesh() {
    let sphere = shapes::sphere(1.0, 24).unwrap();
    let file = saved(&sphere);
    let level = example_on("crawl", &file).parameter("count", 100);
    let mut pulled = with_step(level.clone(), "align", "gravity", GRAVITY).start();
    for _ in 0..6 {
        pulled.run(10);
        assert_on(&sphere, &pulled);
    }
    let height = |simulation: &Simulation| mean(simulation.vectors("position").iter().map(|p| p.y));
    assert!(height(&pulled) < height(&level.run(60)) - 0.3, "{}", height(&pulled));
}

#[test]
fn a_force_on_a_crawler_counts_exactly_once() {
    let file = saved(&shapes::plane(8.0, 8.0, 1).unwrap());
    let graph = example_on("crawl", &file).parameter("count", 20).parameter("speed", 0);
    let graph = with_step(graph, "align", "gravity", GRAVITY).value("gravity", "force", [2, -9, 0]);
    let simulation = graph.run(30);
    for (p, v) in simulation.vectors("position").iter().zip(simulation.vectors("velocity")) {
        let is_at_border = p.x > 3.999;
        assert!(is_at_border || v.distance(Vec3::X) < 0.002, "{v}");
    }
}

#[test]
fn crawlers_born_by_rate_stay_on_the_mesh_and_start_at_their_speed() {
    let sphere = shapes::sphere(1.0, 24).unwrap();
    let file = saved(&sphere);
    // Some of these births fall on the very end of a step.
    let rate = r#""stream": {"type": "emit_rate", "values": {"rate": 180},
        "wires": {"position": "spot", "velocity": "launch"}}"#;
    let graph =
        with_step(example_on("crawl", &file).parameter("count", 0), "align", "stream", rate);
    let mut simulation = with_step(graph.clone(), "align", "gravity", GRAVITY).start();
    for _ in 0..20 {
        simulation.run(1);
        assert_on(&sphere, &simulation);
    }
    let speeds: Vec<f32> = graph.run(10).vectors("velocity").iter().map(|v| v.length()).collect();
    assert_eq!(speeds.len(), 30);
    assert!(speeds.iter().all(|speed| (speed - 0.5).abs() < 0.05), "{speeds:?}");
}

#[test]
fn a_crawler_points_along_its_velocity_with_the_normal_up() {
    let file = saved(&shapes::sphere(1.0, 96).unwrap());
    let simulation = example_on("crawl", &file).parameter("count", 50).run(20);
    let orientation = simulation.first().floats::<4>("orientation").unwrap();
    let (positions, velocities) = (simulation.vectors("position"), simulation.vectors("velocity"));
    for row in 0..50 {
        let turn = Quat::from_array(orientation.map(|column| column[row]));
        assert!((turn * Vec3::X).dot(velocities[row].normalize()) > 0.99);
        assert!((turn * Vec3::Y).dot(positions[row]) > 0.99);
    }
}

#[test]
fn the_crawl_stalls_at_a_right_angled_edge_and_slows_on_a_sphere() {
    let cube = saved(&shapes::cuboid(Vec3::splat(2.0), 1).unwrap());
    let mut simulation = example_on("crawl", &cube).parameter("count", 200).run(1);
    let start = simulation.vectors("position");
    simulation.run(600);
    for (start, end) in start.iter().zip(simulation.vectors("position")) {
        // One that had rounded an edge would be well away by now; rounding only lets them creep.
        let side = start.abs().max_position();
        assert!((start[side] - end[side]).abs() < 0.05, "{start} went to {end}");
    }
    let sphere = saved(&shapes::sphere(1.0, 128).unwrap());
    let graph = example_on("crawl", &sphere).parameter("count", 50).parameter("speed", 1).fps(24.0);
    let left = mean(graph.run(240).vectors("velocity").iter().map(|v| v.length()));
    assert!((0.6..0.85).contains(&left), "{left}");
}
