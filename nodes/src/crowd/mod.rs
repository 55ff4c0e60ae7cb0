//! Agents: their motives, their routes, and how they treat one another.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("alignment"),
        compound!("approach_neighbours"),
        compound!("cohesion"),
        compound!("minimum_distance"),
        compound!("separation"),
    ]
}
