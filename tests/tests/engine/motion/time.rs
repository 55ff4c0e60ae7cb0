//! Clocks that neither drift nor jump.

use floe_graph_core::document::Datum;
use floe_tests::Running;
use serde_json::json;

use super::{RATES, graph, keyed, n, one, plain, run_for, with_parameters};

#[test]
fn a_long_life_ends_in_its_own_frame_and_time_in_a_state_is_exact() {
    let nodes = json!({
        "emit": one([0.0; 3], [0.0; 3]), "end": n("age_limit", json!({ "seconds": 500 })), "states": plain("state_machine")
    });
    let mut simulation = run_for(&graph("emit states end", nodes), 240, 500.0);
    assert!((simulation.scalars("state_time")[0] - 500.0).abs() < 1e-4);
    assert!((simulation.scalars("age")[0] - 500.0).abs() < 1e-4);
    simulation.run(1);
    assert!(simulation.first().is_empty());
}

#[test]
fn a_cycle_turns_by_the_integral_of_its_rate() {
    for rate in ["$rate", "<own"] {
        for fps in RATES {
            let nodes = json!({
                "emit": one([0.0; 3], [0.0; 3]), "cycle": n("cycle", json!({ "rate": rate })),
                "own": n("expression", json!({ "formula": "rate + id", "rate": "$rate" })),
                "keep": n("set", json!({ "name": "phase", "value": "<cycle.phase" }))
            });
            let parameters =
                json!({ "rate": keyed("scalar", json!(1), 3 * fps, json!(2.5), "linear") });
            let phase = run_for(&with_parameters("emit keep", nodes, parameters), fps, 4.0)
                .scalars("phase")[0];
            assert!((phase - 0.75).abs() < 1e-3, "{phase} at {fps} by {rate}");
        }
    }
}

#[test]
fn noise_does_not_jump_when_a_host_changes_its_speed() {
    let nodes = json!({
        "emit": n("emit_burst", json!({ "count": 50, "position": "<place" })), "place": plain("box_zone"),
        "noise": n("noise", json!({ "speed": "$speed" })), "keep": n("set", json!({ "name": "noise", "value": "<noise" }))
    });
    let mut simulation =
        with_parameters("emit keep", nodes, json!({ "speed": { "type": "scalar", "value": 1 } }))
            .run(600);
    let before = simulation.scalars("noise");
    assert!(simulation.set_parameter("speed", Datum::Scalar(0.37)));
    simulation.run(1);
    let change = simulation
        .scalars("noise")
        .iter()
        .zip(before)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max);
    assert!(change > 0.0 && change < 0.03, "{change}");
}

#[test]
fn what_a_host_moves_takes_the_whole_frame_however_many_substeps_that_has() {
    let nodes = json!({
        "ahead": n("rotate_vector", json!({ "vector": [1, 0, 0], "rotation": "$turn" })),
        "emit": n("emit_rate", json!({ "rate": 1200, "position": "$place", "velocity": "<ahead" })),
    });
    let parameters = json!({
        "place": { "type": "vector", "value": [0, 0, 0] }, "turn": { "type": "rotation", "value": [0, 0, 0] }
    });
    for substeps in [1, 3, 4] {
        let mut graph = with_parameters("emit", nodes.clone(), parameters.clone()).fps(60.0);
        graph.document.settings.substeps = substeps;
        let mut simulation = graph.run(1);
        for frame in [1.0, 2.0] {
            assert!(simulation.set_parameter("place", Datum::Vector([frame, 0.0, 0.0])));
            assert!(
                simulation.set_parameter("turn", Datum::from_degrees([0.0, 0.0, 80.0 * frame]))
            );
            simulation.run(1);
        }
        let (places, ways) = (simulation.vectors("position"), simulation.vectors("velocity"));
        assert_eq!(places.len(), 60);
        for birth in 20..60 {
            let frames = (birth - 19) as f32 / 20.0;
            let degrees = ways[birth].y.atan2(ways[birth].x).to_degrees();
            let off = [places[birth].x - frames, degrees / 80.0 - frames];
            // A birth on the very end of a step is put back by up to half a spacing.
            assert!(off.iter().all(|off| off.abs() < 0.026), "{off:?} for {birth} of {substeps}");
        }
    }
}
