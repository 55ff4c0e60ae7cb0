//! Keeping particles out of things, and of one another.

mod balls;
mod bounding_box;
mod contact;
mod rebound;
mod size;
mod solver;
mod sweep;
mod zone;

use crate::collide::sweep::SweepBall;
use contact::{Contact, collider};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        zone::node(),
        with_mesh(),
        contact::together(),
        compound!("collide_particles"),
        balls::node(),
        bounding_box::node(),
        size::node(),
        compound!("wrap_around"),
    ]
}

/// Notes: the cloud has a collider that takes note of its whole path; it has a Bounding Box.
const SWEEPS: &str = "sweeps";
const BOXED: &str = "boxed";

/// Whether a particle of the cloud may hit something as it moves.
pub(crate) fn has_walls(cx: &NodeContext) -> bool {
    cx.is_noted(SWEEPS) || cx.is_noted(BOXED)
}

fn with_mesh() -> NodeType {
    let about = "Bounces particles off either side of a mesh, still or moving. However fast, none \
        passes through a still one. Put it just above Simulate Particles.";
    let aliases = ["Bounce Off Surface", "Obstacle", "POP Collision"];
    let node = &mut NodeType::new("collide_mesh", "Collide with Mesh", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "It need not be closed.").input(node);
    collider(node, move |cx, path, radius| {
        let (from, velocity) = (path.position.vars(), path.velocity.vars());
        let arguments = [&[mesh.read(cx)?][..], &from, &velocity, &[path.duration.0, radius.0]];
        let found: [Var; 11] = cx.call(SweepBall, &arguments.concat());
        Ok(Contact {
            found: Bool(found[0]),
            share: Scalar(found[1]),
            position: Vector::from_vars(&found[2..]),
            normal: Vector::from_vars(&found[5..]),
            surface_velocity: Vector::from_vars(&found[8..]),
        })
    })
}
