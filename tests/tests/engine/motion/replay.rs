//! What a host sets during play is saved, and replays to the same bits.

use floe_graph_core::document::format;
use floe_nodes::Effect;
use serde_json::json;

use super::{keyed, n, with_parameters};

#[test]
fn a_saved_effect_replays_every_kind_of_set_through_restores_and_rewinds() {
    let nodes = json!({
        "emit": n("emit_rate", json!({ "rate": "$rate", "position": "$at", "velocity": "<aim" })),
        "aim": n("rotate_vector", json!({ "rotation": "$turn", "vector": "<way" })),
        "curve": n("curve_through_points", json!({ "points": "$points" })), "way": n("point_on_curve", json!({ "curve": "<curve" })),
        "again": n("repeat", json!({ "count": "$rounds", "steps": "<fall" }))
    });
    let parameters = json!({
        "rate": { "type": "scalar", "value": 200 }, "turn": { "type": "rotation" }, "rounds": { "type": "integer", "value": 1 },
        "at": keyed("vector", json!([0, 0, 0]), 30, json!([9, 0, 0]), "smooth"),
        "points": { "type": "points", "value": [[1, 0, 0], [2, 0, 0]] }
    });
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..12 {
        let (mut random, mut graph) = (
            fastrand::Rng::with_seed(seed),
            with_parameters("emit again move", nodes.clone(), parameters.clone()),
        );
        (graph.document.settings.substeps, graph.document.settings.pre_roll) =
            (random.u32(1..4), random.u32(..3));
        let mut effect =
            Effect::from_bytes(format::to_string(&graph.document).as_bytes(), folder.path())
                .unwrap();
        let mut snapshot = effect.snapshot();
        for _ in 0..60 {
            let number = random.f32() * 300.0;
            match random.u8(..24) {
                0..3 => effect.set("rate", number).unwrap(),
                3 => effect.set("at", [number, 1.0, 0.0]).unwrap(),
                4..7 => effect.set("turn", [0.0, 0.0, number]).unwrap(),
                7 => effect.set("rounds", random.i32(0..4)).unwrap(),
                8 => effect.set("points", &[[number, 0.0, 0.0], [0.0, 1.0, 0.0]][..]).unwrap(),
                9 | 10 => snapshot = effect.snapshot(),
                11 => effect.restore(&snapshot),
                12 if seed % 3 == 0 => effect.rewind(),
                _ => effect.step().unwrap(),
            }
        }
        effect.run(2).unwrap();
        effect.save(folder.path().join("played.floe")).unwrap();
        let mut again = Effect::open(folder.path().join("played.floe")).unwrap();
        again.run(effect.frame()).unwrap();
        assert_eq!(again.hash(), effect.hash(), "seed {seed}");
    }
}
