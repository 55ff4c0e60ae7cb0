//! Each birth has its own moment, and sees the world as it was then.

use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::Datum;
use floe_graph_core::program::Cloud;
use floe_tests::{Running, vectors};
use glam::Vec3;
use serde_json::json;

use super::{RATES, assert_near, graph, keyed, n, one, plain, run_for, with_parameters};

/// Each particle of the last cloud: its position, its velocity and its age.
fn born(simulation: &Simulation) -> Vec<(Vec3, Vec3, f32)> {
    let cloud: &Cloud = simulation.state().clouds().last().unwrap();
    let ([ages], velocities) = (cloud.floats("age").unwrap(), vectors(cloud, "velocity"));
    assert!(!cloud.is_empty());
    let positions = vectors(cloud, "position").into_iter().enumerate();
    positions.map(|(row, position)| (position, velocities[row], ages[row])).collect()
}

#[test]
fn whatever_moves_an_emitter_is_read_at_each_births_moment() {
    for source in [
        "$at",
        "<on_moved.position",
        "<on_deformed.position",
        "<in_moved",
        "<on_curve.position",
        "<recalled",
    ] {
        let nodes = json!({
            "emit": n("emit_rate", json!({ "rate": 1000, "position": source })), "life": n("age_limit", json!({})),
            "tiny": n("box_mesh", json!({ "size": [0.001, 0.001, 0.001] })),
            "moved": n("transform_mesh", json!({ "mesh": "<tiny", "position": "$at" })),
            "deformed": n("deform_mesh", json!({ "mesh": "<tiny", "offset": "$at" })),
            "on_moved": n("random_point_on_mesh", json!({ "mesh": "<moved" })),
            "on_deformed": n("random_point_on_mesh", json!({ "mesh": "<deformed" })),
            "in_moved": n("random_point_in_mesh", json!({ "mesh": "<moved" })),
            "curve": n("curve_through_points", json!({ "points": [[0, 0, 0], [0, 1, 0]] })),
            "shifted": n("transform_curve", json!({ "curve": "<curve", "position": "$at" })),
            "on_curve": n("point_on_curve", json!({ "curve": "<shifted" })),
            "remember": n("set_variable", json!({ "name": "at", "value": "$at" })),
            "recalled": n("get_variable", json!({ "name": "at" }))
        });
        let moving =
            |ease| json!({ "at": keyed("vector", json!([0, 0, 0]), 12, json!([20, 0, 0]), ease) });
        let even = with_parameters("remember emit life", nodes.clone(), moving("linear")).run(12);
        // A variable is known to move only once it has changed twice.
        let since = if source == "<recalled" { 2.0 / 60.0 } else { 0.0 };
        for (position, _, age) in born(&even).into_iter().filter(|(.., age)| 0.2 - age > since) {
            assert!(
                (position.x - 100.0 * (0.2 - age)).abs() < 0.01,
                "{source}: {position} at {age}"
            );
        }
        let held = with_parameters("remember emit life", nodes, moving("hold")).run(15);
        assert!(born(&held).iter().all(|(at, ..)| at.x < 0.01 || at.x > 19.99), "{source}");
    }
}

#[test]
fn a_turning_emitter_gives_a_spiral_however_fast_and_whoever_turns_it() {
    let nodes = json!({
        "emit": n("emit_rate", json!({ "rate": 2000, "velocity": "<aim" })), "life": plain("age_limit"),
        "aim": n("rotate_vector", json!({ "rotation": "$turn", "vector": [1, 0, 0] }))
    });
    let check = |simulation: &Simulation, degrees_a_second: f32, since: f32| {
        for (_, velocity, age) in born(simulation).into_iter().filter(|(.., age)| 0.1 - age > since)
        {
            let angle = (degrees_a_second * (0.1 - age)).to_radians();
            assert_near(velocity, [angle.cos(), angle.sin(), 0.0], 2e-3);
        }
    };
    let turn = keyed("rotation", json!([0, 0, 0]), 6, json!([0, 0, 2400]), "linear");
    check(
        &with_parameters("emit life", nodes.clone(), json!({ "turn": turn })).run(6),
        24_000.0,
        0.0,
    );

    let mut by_host =
        with_parameters("emit life", nodes, json!({ "turn": { "type": "rotation" } })).start();
    for frame in 1..=6 {
        assert!(
            by_host.set_parameter("turn", Datum::from_degrees([0.0, 0.0, 100.0 * frame as f32]))
        );
        by_host.run(1);
    }
    check(&by_host, 6000.0, 1.0 / 60.0);
}

#[test]
fn a_trail_of_children_is_even_wherever_spawn_stands_and_whatever_moves_the_parent() {
    for steps in ["parent move spawn", "parent spawn move", "parent place spawn"] {
        let nodes = json!({
            "parent": one([0.0; 3], [60.0, 0.0, 0.0]), "spawn": n("spawn", json!({ "cloud": "q", "count": 5 })),
            "at": n("expression", json!({ "formula": "[60 * t, 0, 0]", "t": "<time" })),
            "place": n("set_position", json!({ "position": "<at" })),
            "life": plain("age_limit"), "q": n("cloud", json!({ "steps": "<life" }))
        });
        let children = born(&graph(steps, nodes).run(12));
        for (position, _, age) in &children[5..] {
            assert!((position.x - 60.0 * (0.2 - age)).abs() < 0.02, "{steps}: {position} at {age}");
        }
        assert!(
            children[5..].windows(2).all(|pair| (pair[1].0.x - pair[0].0.x - 0.2).abs() < 1e-3),
            "{steps}"
        );
    }
}

#[test]
fn children_of_a_death_or_a_hit_start_where_and_when_it_happened() {
    let orders = [
        "parent move end death",
        "parent end death move",
        "parent end move death",
        "parent hit move",
        "parent fatal move death",
    ];
    for (steps, cloud) in orders.into_iter().flat_map(|steps| [(steps, "q"), (steps, "")]) {
        let wall = |on_hit| {
            n(
                "collide_zone",
                json!({ "distance": "<wall.distance", "normal": "<wall.normal", "on_hit": on_hit }),
            )
        };
        let mut nodes = json!({
            "parent": one([0.0; 3], [20.0, 0.0, 0.0]), "death": n("on_death", json!({ "steps": "<spawn" })),
            "spawn": n("spawn", json!({ "cloud": cloud, "count": 3, "velocity": [-1, 7, 0] })),
            "id": n("expression", json!({ "formula": "id == 0 ? 0.51 : 9" })), "end": n("age_limit", json!({ "seconds": "<id" })),
            "wall": n("box_zone", json!({ "centre": [11.2, 0, 0] })), "hit": wall("<spawn"), "fatal": wall("<die"), "die": plain("delete"),
            "life": plain("age_limit")
        });
        if cloud == "q" {
            nodes["q"] = n("cloud", json!({ "steps": "<move life" }));
        }
        for fps in RATES {
            let children =
                born(&run_for(&graph(&format!("{steps} life"), nodes.clone()), fps, 1.0));
            let (position, _, age) = children[children.len() - 1];
            let is_right = position.distance(Vec3::new(10.2 - 0.49, 7.0 * 0.49, 0.0)) < 0.005
                && (age - 0.49).abs() < 1e-3;
            assert!(is_right, "{steps} into `{cloud}` at {fps}: {position} at {age}");
        }
    }
}

#[test]
fn newborn_holds_exactly_once_wherever_it_is_asked() {
    let emitters = [
        n("emit_rate", json!({ "rate": 170 })),
        plain("emit_now"),
        n("emit_burst", json!({ "count": 3 })),
    ];
    for (emitter, steps) in emitters.iter().flat_map(|it| {
        ["it greet", "greet it", "it greet other", "other greet it"].map(|steps| (it, steps))
    }) {
        let nodes = json!({
            "it": emitter, "other": plain("emit_now"), "life": plain("life"),
            "more": n("expression", json!({ "formula": "@greeted + int(new)", "new": "<life.newborn" })),
            "greet": n("set", json!({ "name": "greeted", "value": "<more" }))
        });
        let mut simulation = graph(steps, nodes).run(9);
        let earlier = simulation.first().len();
        simulation.run(1);
        assert_eq!(
            simulation.integers("greeted")[..earlier],
            vec![1; earlier],
            "{steps} with {emitter}"
        );
    }
}

#[test]
fn spawners_that_share_a_random_stream_keep_their_own_rates() {
    let spawner = |rate: u32, x: u32| {
        let mut node =
            n("spawn_rate", json!({ "cloud": "q", "rate": rate, "velocity": [x, 0, 0] }));
        node["stream"] = json!(7);
        node
    };
    let nodes = json!({
        "emit": one([0.0; 3], [0.0; 3]), "q": plain("cloud"), "a": spawner(20, 1), "b": spawner(40, 2)
    });
    let simulation = run_for(&graph("emit move a b", nodes), 60, 1.0);
    let ways = vectors(&simulation.state().clouds()[1], "velocity");
    let count = |x: f32| ways.iter().filter(|way| way.x == x).count();
    assert_eq!([count(1.0), count(2.0)], [20, 40]);
}

#[test]
fn children_of_a_turning_parent_in_flight_make_a_spiral_and_no_spokes() {
    let nodes = json!({
        "emit": one([0.0; 3], [0.0, 0.0, 2.0]), "q": plain("cloud"),
        "angle": n("multiply", json!({ "a": "<time", "b": 1440 })),
        "turn": n("axis_angle", json!({ "axis": [0, 0, 1], "angle": "<angle" })),
        "spin": n("set_orientation", json!({ "orientation": "<turn" })),
        "rim": n("expression", json!({ "formula": "orientation * [1, 0, 0] + [0, 0, position.z]" })),
        "way": n("parent_value", json!({ "value": "<rim" })),
        "spawn": n("spawn_rate", json!({ "cloud": "q", "rate": 500, "velocity": "<way" })),
    });
    for fps in RATES {
        let simulation = run_for(&graph("emit spin move spawn", nodes.clone()), fps, 0.5);
        let children = &simulation.state().clouds()[1];
        let ways = vectors(children, "velocity");
        assert_eq!(ways.len(), 250);
        // In its first step, the parent has no earlier turn.
        for (way, birth) in ways.into_iter().zip(1..).skip(21) {
            let seconds = birth as f32 / 500.0;
            let (y, x) = (seconds * 1440.0).to_radians().sin_cos();
            assert!(
                way.distance(Vec3::new(x, y, 2.0 * seconds)) < 2e-3,
                "{way} for {birth} at {fps}"
            );
        }
    }
}
