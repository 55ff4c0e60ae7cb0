//! Curves, neighbours, forces, zones, states and the crowds that are built from them.

mod collisions;
mod curves;
mod forces;
mod neighbours;
mod routes;
mod states;
mod touching;
mod zones;

use floe_tests::Graph;
use glam::Vec3;
use serde_json::{Value, json};

/// One cloud that runs `steps`. Beside `nodes` it has `move`, a Simulate Particles.
fn graph(steps: &[&str], mut nodes: Value) -> Graph {
    nodes["move"] = json!({ "type": "simulate" });
    let text = nodes.to_string();
    Graph::of(steps, &text[1..text.len() - 1])
}

/// A node with typed-in values.
fn node(ty: &str, values: Value) -> Value {
    wired(ty, values, json!({}))
}

fn wired(ty: &str, values: Value, wires: Value) -> Value {
    json!({ "type": ty, "values": values, "wires": wires })
}

/// Stores what a wire carries in an attribute.
fn keep(name: &str, wire: &str) -> Value {
    wired("set", json!({ "name": name }), json!({ "value": wire }))
}

/// Emits one particle.
fn one(position: [f32; 3], velocity: [f32; 3]) -> Value {
    node("emit_burst", json!({ "count": 1, "position": position, "velocity": velocity }))
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected}");
}
