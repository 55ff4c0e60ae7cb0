//! Every force, steering and emitter node at 24, 60 and 240 frames a second.

use floe_tests::{Graph, Running};
use glam::Vec3;
use serde_json::json;

use super::{RATES, assert_near, graph, n, one, plain, run_for};

/// A few particles that start at random, and `it` among their steps.
fn swarm(ty: &str, seed: u32) -> Graph {
    let it = match ty {
        "avoid_zone" => n(ty, json!({ "distance": "<zone.distance", "normal": "<zone.normal" })),
        "follow_waylines" => n(ty, json!({ "route": "<route", "delete_at_end": false })),
        "motive" => n(ty, json!({ "vector": "<target.acceleration", "weight": 2 })),
        "damp" => n(ty, json!({ "linear": 1, "quadratic": 0.3, "friction": 0.4 })),
        "add_force" => n(ty, json!({ "force": [1, 2, 3] })),
        "gravity_well" | "anti_gravity" | "mutual_gravity" => n(ty, json!({ "softening": 1 })),
        "speed_limit" => n(ty, json!({ "max": 0.5 })),
        "scatter_by_explosions" => n(ty, json!({ "cloud": "q" })),
        "follow_field" => n(ty, json!({ "cloud": "floor", "direction": "<inwards" })),
        _ => plain(ty),
    };
    let nodes = json!({
        "it": it,
        "place": n("random", json!({ "min": [-1.5, -1.5, 0], "max": [1.5, 1.5, 0] })),
        "aim": n("random_direction", json!({ "flat": true })),
        "emit": n("emit_burst", json!({ "count": 12, "position": "<place", "velocity": "<aim" })),
        "small": n("set_size", json!({ "size": 0.1 })),
        "wind": n("accelerate", json!({ "acceleration": [0.5, 0, 0] })),
        "zone": n("disc_zone", json!({ "radius": 0.5 })),
        "floor": n("field", json!({ "size": [6, 6, 0], "flat": true })),
        "inwards": n("expression", json!({ "formula": "-normalise(position)" })),
        "route": plain("curve_through_points"),
        "target": plain("target_velocity"),
        "bomb": one([0.0; 3], [0.0; 3]),
        "blast": n("explosion", json!({ "impulse": 1 })),
        "q": n("cloud", json!({ "steps": "<bomb blast" }))
    });
    let mut graph = graph("emit small wind it move", nodes);
    graph.document.settings.seed = seed;
    graph.document.clouds = ["p", "q", "floor"].map(String::from).into();
    graph
}

#[test]
fn every_force_and_steering_node_converges_as_the_frame_rate_rises() {
    // These move nothing by themselves, or do so at random and have a test of their own.
    let others = ["get_motive", "crowd_speed", "start_on_route", "explosion", "random_drift"];
    // These work on a floor plan's field, and the last steers with Follow Field.
    let others = [&others[..], &["floor_plan", "find_exits", "leave_by_exits"]].concat();
    let library = floe_nodes::library().types();
    let types = library.filter(|ty| ["Forces", "Crowd"].contains(&&*ty.category));
    let types = types.map(|ty| &*ty.id).filter(|ty| !others.contains(ty));
    let mut failures = Vec::new();
    for ty in types.chain(["add_force", "damp"]) {
        let mut errors = [0.0; 3];
        for seed in 0..4 {
            let graph = swarm(ty, seed);
            let fine = run_for(&graph, 1920, 0.5).vectors("position");
            for (error, fps) in errors.iter_mut().zip(RATES) {
                let coarse = run_for(&graph, fps, 0.5).vectors("position");
                *error += coarse.iter().zip(&fine).map(|(a, b)| a.distance(*b)).sum::<f32>() / 48.0;
            }
        }
        // To first order the errors fall as the step does, tenfold from 24 to 240.
        if !(errors[0] < 0.2 && errors[1] < errors[0] * 0.7 && errors[2] < errors[0] * 0.25) {
            failures.push(format!("{ty}: {errors:?}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn every_emitter_gives_the_same_particles_at_any_frame_rate() {
    let library = floe_nodes::library().types();
    for ty in library.filter(|ty| ty.find_input("on_birth").is_some() && ty.category == "Emit") {
        let mut it = match &*ty.id {
            "emit_rate" => n("emit_rate", json!({ "rate": 37 })),
            "emit_timer" => n("emit_timer", json!({ "interval": 0.13, "count": 3 })),
            "emit_burst" => n("emit_burst", json!({ "delay": 0.31, "count": 5 })),
            "emit_file" => n("emit_file", json!({ "delay": 0.31, "path": "assets/forces.csv" })),
            "emit_lattice" => n("emit_lattice", json!({ "delay": 0.31, "spacing": 0.5 })),
            "emit_event" => n("emit_event", json!({})),
            "emit_now" => n("emit_now", json!({ "count": "<counter" })),
            "spawn" => n("spawn", json!({ "cloud": "q", "count": 4 })),
            "spawn_rate" => n("spawn_rate", json!({ "cloud": "q", "rate": 37 })),
            "emit_shape" => n("emit_shape", json!({ "rate": 37, "lifetime": 0, "speed": 3 })),
            "emit_mesh" => {
                n("emit_mesh", json!({ "rate": 37, "lifetime": 0, "speed": 3, "mesh": "<moved" }))
            }
            other => panic!("`{other}` needs a case here"),
        };
        let place = if ty.id == "emit_lattice" { "centre" } else { "position" };
        if ty.find_input(place).is_some() {
            it["wires"][place] = json!("nozzle");
        }
        if ty.find_input("velocity").is_some() {
            it["values"]["velocity"] = json!([0, 3, 0]);
        }
        let (parents, children) = match &*ty.id {
            "spawn" => ("parent move end death", "<move"),
            "spawn_rate" => ("parent move it", "<move"),
            _ => ("parent", "<it move"),
        };
        let nodes = json!({
            "it": it, "parent": one([0.0; 3], [5.0, 0.0, 0.0]),
            "end": n("age_limit", json!({ "seconds": 0.43 })),
            "death": n("on_death", json!({ "steps": "<it" })),
            "counter": n("time_period_counter", json!({ "total": 6, "duration": 0.5 })),
            "nozzle": n("expression", json!({ "formula": "[0, 0, 2 * t]", "t": "<time" })),
            "ball": plain("sphere_mesh"),
            "moved": n("transform_mesh", json!({ "mesh": "<ball", "position": "<nozzle" })),
            "q": n("cloud", json!({ "steps": children }))
        });
        let results = RATES.map(|fps| {
            let mut graph = graph(parents, nodes.clone());
            let (frame, name) = (fps / 4 + 1, "click".into());
            let click =
                floe_graph_core::document::Event { frame, name, position: [0.0; 3], value: 0.0 };
            graph.document.events.push(click);
            floe_tests::vectors(&run_for(&graph, fps, 1.0).state().clouds()[1], "position")
        });
        // A count for each step is known only to the step; the rest to a sixteenth of one.
        let steps = if ty.id == "emit_now" { 1.1 } else { 0.07 };
        for (coarse, fps) in results.iter().zip(RATES) {
            assert!(!coarse.is_empty() && coarse.len() == results[2].len(), "{} at {fps}", ty.id);
            let worst =
                coarse.iter().zip(&results[2]).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
            assert!(worst < 4.0 * steps / fps as f32, "{} at {fps}: {worst}", ty.id);
        }
    }
}

#[test]
fn forces_and_drags_settle_where_they_cancel_in_any_order() {
    let g = 9.81_f32;
    let cases = [
        ("linear", [0.0, -g / 8.0]),
        ("linear gale", [6.0 * 4.0 / 12.0, -g / 12.0]),
        ("stiff", [0.0, -g / 5000.0]),
        ("square", [0.0, -(g / 2.0).sqrt()]),
        ("feather", [0.0, -(g / 4000.0).sqrt()]),
        ("linear rub", [0.0, -(g - 3.0) / 8.0]),
        ("grip", [0.0, 0.0]),
        ("target", [1.0, -g / 5.0]),
        ("motive", [1.0, -g / 100.0]),
        ("laziness", [0.0, -g / 200.0]),
    ];
    let nodes = json!({
        "emit": one([0.0; 3], [0.0; 3]),
        "linear": n("linear_drag", json!({ "drag": 8 })),
        "gale": n("linear_drag", json!({ "drag": 4, "wind": [6, 0, 0] })),
        "stiff": n("linear_drag", json!({ "drag": 5000 })),
        "square": n("quadratic_drag", json!({ "drag": 2 })),
        "feather": n("quadratic_drag", json!({ "drag": 4000 })),
        "rub": n("friction", json!({ "friction": 3 })),
        "grip": n("friction", json!({ "friction": 12 })),
        "target": n("target_velocity", json!({ "rate": 5 })),
        "motive": n("motive", json!({ "vector": "<target.acceleration", "weight": 20 })),
        "back": n("expression", json!({ "formula": "-velocity" })),
        "laziness": n("motive", json!({ "vector": "<back", "weight": 200 }))
    });
    for (drags, [x, y]) in cases {
        for order in ["emit fall # move", "emit # fall move", "emit fall move #"] {
            for fps in RATES {
                let steps = order.replace('#', drags);
                let mut simulation = run_for(&graph(&steps, nodes.clone()), fps, 3.0);
                let (expected, before) = (Vec3::new(x, y, 0.0), simulation.vectors("position")[0]);
                let velocity = simulation.vectors("velocity")[0];
                assert!(
                    velocity.distance(expected) <= 1e-3 * expected.length(),
                    "{steps} at {fps}: {velocity}"
                );
                simulation.run(fps);
                assert_near(
                    simulation.vectors("position")[0] - before,
                    expected,
                    2e-3 * expected.length(),
                );
            }
        }
    }
}

#[test]
fn a_drag_still_slows_particles_that_the_graph_moves_itself() {
    let nodes = json!({ "emit": one([0.0; 3], [10.0, 0.0, 0.0]), "drag": plain("linear_drag") });
    let velocity = graph("emit drag", nodes).run(60).vectors("velocity")[0];
    assert_near(velocity, [10.0 * (-1_f32).exp(), 0.0, 0.0], 1e-4);
}

#[test]
fn jostling_against_a_drag_has_the_spread_of_the_formula() {
    let nodes = json!({
        "emit": n("emit_burst", json!({ "count": 4000 })),
        "drift": n("random_drift", json!({ "amount": [4, 4, 4] })),
        "drag": n("linear_drag", json!({ "drag": 8 }))
    });
    for fps in RATES {
        let velocities =
            run_for(&graph("emit drift drag move", nodes.clone()), fps, 1.0).vectors("velocity");
        let variance = velocities.iter().map(|v| v.length_squared()).sum::<f32>() / 12_000.0;
        assert!((variance - 16.0 / (2.0 * 8.0)).abs() < 0.05, "{variance} at {fps}");
    }
}

#[test]
fn a_particle_with_no_mass_falls_blows_away_and_stays_finite() {
    let nodes = |it| json!({ "it": it, "emit": one([0.0; 3], [0.0; 3]), "light": n("set_mass", json!({ "mass": 0 })) });
    let wind = json!({ "wind": [3, 0, 0] });
    for (it, expected) in [
        (n("accelerate", json!({})), [0.0, -8.81, 0.0]),
        (n("motive", json!({ "vector": [2, 0, 0] })), [2.0, -9.81, 0.0]),
        (n("add_force", json!({ "force": [2, 0, 0] })), [2.0, -9.81, 0.0]),
        (n("linear_drag", wind.clone()), [3.0, 0.0, 0.0]),
        (n("quadratic_drag", wind), [3.0, 0.0, 0.0]),
        (plain("friction"), [0.0; 3]),
    ] {
        assert_near(
            graph("emit light fall it move", nodes(it)).run(60).vectors("velocity")[0],
            expected,
            1e-3,
        );
    }
}
