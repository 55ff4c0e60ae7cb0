//! The editor, used by pointer and keyboard.

mod changed_on_disk;
mod export;
mod fields;
mod files;
mod first_minute;
mod gizmos;
mod handing_on;
pub mod harness;
mod inspection;
mod keys;
mod playback;
mod real_window;
mod shot;
mod sparks;
mod viewport;

/// Sixty particles a second, thrown up and falling. The parameter `rate` sets how many.
const FOUNTAIN: &str = r#"{
    "floe": 1,
    "settings": { "last_frame": 200 },
    "parameters": { "rate": { "type": "scalar", "value": 60 } },
    "clouds": ["drops"],
    "nodes": {
        "drops": { "type": "cloud", "wires": { "steps": ["emit", "fall", "move", "die"] } },
        "emit": { "type": "emit_rate", "parameters": { "rate": "rate" }, "wires": { "velocity": "aim" } },
        "aim": { "type": "random_direction", "values": { "direction": [0, 1, 0], "spread": 40, "length": 5 } },
        "fall": { "type": "add_force", "values": { "force": [0, -9.8, 0] } },
        "move": { "type": "simulate" },
        "die": { "type": "age_limit", "values": { "seconds": 1.5 } }
    }
}"#;
