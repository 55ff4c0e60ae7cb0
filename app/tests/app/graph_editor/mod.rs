//! Editing the graph by pointer and keyboard alone.

mod canvas;
mod compounds;
mod effects;
mod formula;
pub mod hands;
mod library;
mod properties;
mod reading;
mod routes;
mod search;

/// Particles that a force pushes, and a node that is not wired to anything.
const PUSHED: &str = r#"{ "floe": 1, "clouds": ["dust"],
  "nodes": {
    "dust": { "type": "cloud", "wires": { "steps": ["emit", "force", "simulate"] } },
    "emit": { "type": "emit_burst", "values": { "count": 20 } },
    "random": { "type": "random_direction" },
    "scale": { "type": "scale_vector", "values": { "factor": 3 }, "wires": { "vector": "random" } },
    "force": { "type": "add_force", "wires": { "force": "scale" } },
    "simulate": { "type": "simulate" },
    "negate": { "type": "negate" } },
  "layout": { "positions": { "dust": [760, 150], "emit": [540, -40], "random": [0, 140],
    "scale": [230, 170], "force": [560, 190], "simulate": [520, 290], "negate": [240, 330] } } }"#;
