//! What speeds particles up, slows them down and turns them.

use crate::prelude::*;
use crate::simulate::forces;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("turbulence"),
        compound!("vortex"),
        compound!("wind"),
        accelerate(),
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

fn accelerate() -> NodeType {
    let about = "Speeds every particle up by the same amount, whatever its mass.";
    let acceleration = Port::vector("acceleration", "The change of velocity in each second.");
    let node = &mut NodeType::new("accelerate", "Accelerate", about)
        .aliases(&["Acceleration", "POP Force"]);
    let acceleration = acceleration.default([0, 1, 0]).unit("/s²").input(node);
    node.runs(move |cx| {
        let acceleration = acceleration.read(cx)?;
        forces::accelerate(cx, acceleration)
    })
}
