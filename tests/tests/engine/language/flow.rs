//! The order in which things happen, and which particles they reach.

use floe_tests::{Graph, Running};
use glam::Vec3;

/// Ten particles, with `n` from 0 to 9.
const TEN: &str = r#"
    "emit": {"type": "emit_burst", "values": {"count": 10}, "wires": {"on_birth": "number"}},
    "id": {"type": "get_id"},
    "number": {"type": "set", "values": {"name": "n"}, "wires": {"value": "id"}},
    "n": {"type": "get", "values": {"name": "n"}},
    "low": {"type": "less", "values": {"b": 3}, "wires": {"a": "n"}},"#;

fn ten(steps: &[&str], nodes: &str) -> Graph {
    Graph::of(&[&["emit"], steps].concat(), &format!("{TEN}{nodes}"))
}

#[test]
fn one_get_sees_the_old_value_above_a_set_and_the_new_one_below() {
    let graph = ten(
        &["before", "grow", "after"],
        r#""before": {"type": "set", "values": {"name": "before"}, "wires": {"value": "n"}},
        "more": {"type": "add", "values": {"b": 100}, "wires": {"a": "n"}},
        "grow": {"type": "set", "values": {"name": "n"}, "wires": {"value": "more"}},
        "after": {"type": "set", "values": {"name": "after"}, "wires": {"value": "n"}}"#,
    );
    let run = graph.run(2);
    assert_eq!(run.integers("before"), Vec::from_iter(100..110));
    assert_eq!(run.integers("after"), Vec::from_iter(200..210));
}

#[test]
fn simulate_follows_the_formula_and_takes_one_pass() {
    let graph = Graph::of(
        &["emit", "push", "move"],
        r#""emit": {"type": "emit_burst", "values": {"count": 5000}},
        "push": {"type": "add_force", "values": {"force": [0, -10, 0]}},
        "move": {"type": "simulate"}"#,
    );
    let run = graph.run(60);
    let fallen = Vec3::new(0.0, -10.0 * 60.0 * 61.0 / 2.0 / 3600.0, 0.0);
    assert!(run.vectors("position").iter().all(|at| at.abs_diff_eq(fallen, 1e-4)));
    assert_eq!(run.program().size().0, 1);
    assert!(run.first().attribute("force").is_none());
}

#[test]
fn a_condition_holds_across_a_spawn_and_newborns_take_neither_side() {
    let graph = ten(
        &["if"],
        r#""if": {"type": "if", "wires": {"condition": "low", "then": ["spawn", "one"], "else": "two"}},
        "spawn": {"type": "spawn", "values": {"count": 2}, "wires": {"on_birth": "inherit"}},
        "parent": {"type": "parent_value", "wires": {"value": "n"}},
        "inherit": {"type": "set", "values": {"name": "n"}, "wires": {"value": "parent"}},
        "one": {"type": "set", "values": {"name": "side", "value": 1}},
        "two": {"type": "set", "values": {"name": "side", "value": 2}}"#,
    );
    let run = graph.run(1);
    assert_eq!(run.integers("n")[10..], [0, 0, 1, 1, 2, 2]);
    assert_eq!(run.scalars("side"), [[1.0; 3].as_slice(), &[2.0; 7], &[0.0; 6]].concat());
}

#[test]
fn deleted_particles_leave_reductions_at_once_and_the_cloud_at_the_end() {
    let graph = ten(
        &["delete", "keep"],
        r#""delete": {"type": "delete", "wires": {"condition": "low"}},
        "sum": {"type": "sum", "wires": {"value": "n"}},
        "keep": {"type": "set", "values": {"name": "sum"}, "wires": {"value": "sum"}}"#,
    );
    let run = graph.run(1);
    assert_eq!(run.first().ids(), Vec::from_iter(3..10));
    assert_eq!(run.integers("sum"), [42; 7]);
}

#[test]
fn neighbours_see_what_was_set_above_and_not_what_is_set_below() {
    let graph = ten(
        &["place", "keep"],
        r#""place": {"type": "set_position", "wires": {"position": "along"}},
        "along": {"type": "make_vector", "wires": {"x": "n"}},
        "near": {"type": "neighbours", "values": {"radius": 1.5}},
        "theirs": {"type": "neighbour_value", "wires": {"neighbours": "near", "value": "n"}},
        "sum": {"type": "sum", "wires": {"value": "theirs", "over": "near"}},
        "keep": {"type": "set", "values": {"name": "n"}, "wires": {"value": "sum"}}"#,
    );
    assert_eq!(graph.run(1).integers("n"), [1, 2, 4, 6, 8, 10, 12, 14, 16, 8]);
}
