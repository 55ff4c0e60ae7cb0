//! What speeds particles up, slows them down and turns them.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("accelerate"),
        compound!("anti_gravity"),
        compound!("friction"),
        compound!("gravity"),
        compound!("gravity_well"),
        compound!("jet"),
        compound!("linear_drag"),
        compound!("mutual_gravity"),
        compound!("quadratic_drag"),
        compound!("random_drift"),
        compound!("speed_limit"),
        compound!("spin"),
        compound!("target_velocity"),
        compound!("turn_towards_point"),
    ]
}
