//! Rope and cloth: the solver, and the steps that it is made of. All are graphs.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("rope_and_cloth"),
        compound!("wind_on_faces"),
        compound!("hold_forces"),
        compound!("pace_links"),
        compound!("keep_layers_apart"),
        compound!("find_wall"),
        compound!("advance_links"),
        compound!("pull_links"),
        compound!("lean_on_wall"),
        compound!("tear_links"),
    ]
}
