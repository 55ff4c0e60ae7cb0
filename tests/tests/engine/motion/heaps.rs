//! Particles against one another.

use floe_graph_core::cpu::Simulation;
use floe_tests::{Graph, Running};
use glam::Vec3;
use serde_json::{Value, json};

use super::{RATES, assert_near, graph, n, one, run_for};

fn heap(steps: &str, count: u32) -> Graph {
    let inside =
        json!({ "distance": "<zone.distance", "normal": "<zone.normal", "side": "inside" });
    let nodes = json!({
        "place": n("box_zone", json!({ "size": [2.5, 5, 0] })), "size": n("set_size", json!({ "size": 0.25 })),
        "emit": n("emit_burst", json!({ "count": count, "position": "<place", "on_birth": "<size" })),
        "balls": n("collide_particles", json!({})),
        "box": n("bounding_box", json!({ "min": [-1.5, -3, 0], "max": [1.5, 3, 0], "bounce": 0.5 })),
        "zone": n("box_zone", json!({ "size": [3, 6, 1] })), "walls": n("collide_zone", inside)
    });
    graph(steps, nodes)
}

#[test]
fn a_heap_comes_to_rest_in_its_box_and_keeps_its_height() {
    for steps in ["emit fall balls move box", "emit fall balls walls move"] {
        for fps in RATES {
            let simulation = run_for(&heap(steps, 150), fps, 10.0);
            let speed =
                simulation.vectors("velocity").iter().map(|v| v.length()).sum::<f32>() / 150.0;
            let positions = simulation.vectors("position");
            assert!(
                positions.iter().all(|p| p.x.abs() < 1.376 && p.y > -2.876),
                "{steps} at {fps}"
            );
            // Discs cover 0.8 to 0.91 of a plane.
            let depth = 2.0 * (positions.iter().map(|p| p.y).sum::<f32>() / 150.0 + 3.0);
            let cover = 150.0 * std::f32::consts::PI * 0.125 * 0.125 / (3.0 * depth);
            assert!(
                speed < 0.02 && (0.75..0.93).contains(&cover),
                "{steps} at {fps}: speed {speed}, cover {cover}"
            );
        }
    }
}

#[test]
fn a_heap_is_the_same_on_any_number_of_threads_and_after_a_restore() {
    let graph = heap("emit fall balls move box", 6000).value("size", "size", 0.04);
    let hashes = [1, 3].map(|threads| {
        let mut simulation = graph.start();
        simulation.set_threads(threads);
        simulation.run(20);
        if threads > 1 {
            simulation.restore(simulation.state().clone());
        }
        simulation.run(20);
        simulation.state().hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn those_born_at_one_point_part_without_gaining_speed() {
    for mass in [1, 0] {
        let nodes = json!({
            "emit": n("emit_burst", json!({ "count": 200 })), "weigh": n("set_mass", json!({ "mass": mass })),
            "balls": n("collide_particles", json!({ "bounce": 1 }))
        });
        let simulation = graph("emit weigh balls move", nodes).run(400);
        assert!(simulation.vectors("velocity").iter().all(|&velocity| velocity == Vec3::ZERO));
        let places = simulation.vectors("position");
        let nearest = (1..200)
            .flat_map(|a| places[..a].iter().map(move |b| (a, b)))
            .map(|(a, b)| places[a].distance(*b));
        let nearest = nearest.fold(9.0, f32::min);
        assert!(nearest > 0.9, "{nearest}");
    }
}

#[test]
fn a_blow_runs_down_a_row_of_balls_and_a_bullet_hits_where_it_should() {
    let nodes = json!({
        "cue": one([-3.0, 0.0, 0.0], [700.0, 0.0, 0.0]), "birth": n("birth", json!({})),
        "place": n("expression", json!({ "formula": "[i * 0.999, 0, 0]", "i": "<birth.index" })),
        "row": n("emit_burst", json!({ "count": 1, "position": "<place" })),
        "balls": n("collide_particles", json!({ "bounce": 1 }))
    });
    let bullet = graph("cue row balls move", nodes.clone()).run(60);
    assert_near(bullet.vectors("position")[0], [-1.0, 0.0, 0.0], 1e-3);
    assert_near(bullet.vectors("position")[1], [698.0, 0.0, 0.0], 1e-2);

    let cradle = graph("cue row balls move", nodes).value("row", "count", 4).value(
        "cue",
        "velocity",
        [5, 0, 0],
    );
    for (velocity, expected) in
        cradle.run(60).vectors("velocity").into_iter().zip([0.0, 0.0, 0.0, 0.0, 5.0])
    {
        assert_near(velocity, Vec3::X * expected, 1e-3);
    }
}

#[test]
fn a_crowd_of_many_batches_keeps_its_momentum_and_parts_alike_on_any_number_of_threads() {
    for (depth, size) in [(0.0, 0.1), (10.0, 0.4)] {
        let nodes = json!({
            "place": n("box_zone", json!({ "size": [10, 10, depth] })),
            "aim": n("random_direction", json!({ "length": 1, "flat": depth == 0.0 })),
            "size": n("set_size", json!({ "size": size })),
            "emit": n("emit_burst", json!({ "count": 5000, "position": "<place", "velocity": "<aim" })),
            "balls": n("collide_particles", json!({ "bounce": 0, "friction": 0.2 }))
        });
        let momentum = |of: &Simulation| of.vectors("velocity").into_iter().sum::<Vec3>();
        let [one, three] = [1, 3].map(|threads| {
            let mut simulation = graph("emit size balls move", nodes.clone()).start();
            simulation.set_threads(threads);
            simulation.run(60);
            simulation
        });
        assert_eq!(one.state().hash(), three.state().hash());
        assert_near(momentum(&one), momentum(&graph("emit move", nodes).run(1)), 0.01);
        let mut places = one.vectors("position");
        places.sort_by(|a, b| a.x.total_cmp(&b.x));
        for (row, place) in places.iter().enumerate() {
            let mut near = places[row + 1..].iter().take_while(|other| other.x < place.x + size);
            assert!(near.all(|other| other.distance(*place) > 0.6 * size), "at {place}");
        }
    }
}

#[test]
fn a_boulder_pushes_every_grain_that_it_meets() {
    let nodes = json!({
        "boulder": one([-6.0, 0.0, 0.0], [3.0, 0.0, 0.0]),
        "place": n("box_zone", json!({ "size": [1, 6, 6] })),
        "grains": n("emit_burst", json!({ "count": 3000, "position": "<place" })),
        "width": n("expression", json!({ "formula": "id == 0 ? 10 : 0.02" })),
        "weight": n("expression", json!({ "formula": "id == 0 ? 1e6 : 1" })),
        "size": n("set_size", json!({ "size": "<width" })), "weigh": n("set_mass", json!({ "mass": "<weight" })),
        "balls": n("collide_particles", json!({ "bounce": 0 }))
    });
    let mut simulation = graph("boulder grains size weigh balls move", nodes).start();
    for _ in 0..60 {
        simulation.run(1);
        let places = simulation.vectors("position");
        assert!(places[1..].iter().all(|grain| grain.distance(places[0]) > 4.85));
    }
}

#[test]
fn a_ball_yields_only_to_those_that_it_is_told_of() {
    let pair = |steps: &str, mut nodes: Value| {
        nodes["left"] = one([-2.0, 0.0, 0.0], [4.0, 0.0, 0.0]);
        nodes["right"] = one([2.0, 0.0, 0.0], [-2.0, 0.0, 0.0]);
        nodes["is_left"] = n("expression", json!({ "formula": "id == 0" }));
        nodes["near"] = n("neighbours", json!({ "radius": 1.5 }));
        nodes["sees_left"] =
            n("neighbour_value", json!({ "neighbours": "<near", "value": "<is_left" }));
        nodes["some"] = n("if", json!({ "condition": "<is_left", "then": "<balls" }));
        let velocities =
            graph(&format!("left right {steps} move"), nodes).run(60).vectors("velocity");
        velocities.iter().map(|velocity| (velocity.x * 1e3).round() / 1e3).collect::<Vec<_>>()
    };
    let with = |ty: &str, mut inputs: Value| {
        inputs["bounce"] = json!(1);
        json!({ "balls": n(ty, inputs) })
    };
    let (both, only_left, only_right) = ([-2.0, 4.0], [-8.0, -2.0], [4.0, 10.0]);
    assert_eq!(pair("balls", with("collide_particles", json!({}))), both);
    assert_eq!(pair("some", with("collide_particles", json!({}))), only_left);
    assert_eq!(
        pair("balls", with("collide_particles", json!({ "among": "<is_left" }))),
        only_right
    );
    assert_eq!(
        pair("some", with("collide_particles", json!({ "among": "<is_left" }))),
        [4.0, -2.0]
    );
    assert_eq!(pair("balls", with("bounce_apart", json!({ "over": "<near" }))), both);
    assert_eq!(pair("some", with("bounce_apart", json!({ "over": "<near" }))), only_left);
    let filtered = json!({ "over": "<near", "where": "<sees_left" });
    assert_eq!(pair("balls", with("bounce_apart", filtered)), only_right);
}
