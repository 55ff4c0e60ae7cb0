//! What changes as a particle ages, and at its end.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("colour_over_life"),
        compound!("death_by_speed"),
        compound!("fade_over_life"),
        compound!("on_death"),
        compound!("size_over_life"),
        compound!("tween"),
    ]
}
