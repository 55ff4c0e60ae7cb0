//! Keeping particles out of things, and of one another.

mod balls;
mod bounding_box;
mod contact;
mod mesh;
mod path;
mod queries;
mod rebound;
mod size;
mod solver;
mod zone;

use floe_graph_core::compiler::library::figures::cornered_box;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        zone::node(),
        mesh::node(),
        contact::together(),
        compound!("collide_particles"),
        balls::node(),
        bounding_box::node().figure(cornered_box),
        size::node(),
        queries::nearest_surface(),
        queries::keep_out(),
        compound!("wrap_around").figure(cornered_box),
    ]
}

/// Notes: the cloud has a collider that takes note of its whole path; it has a Bounding Box.
const SWEEPS: Note = Note("sweeps");
const BOXED: Note = Note("boxed");

/// Whether a particle of the cloud may hit something as it moves.
pub(crate) fn has_walls(cx: &NodeContext) -> bool {
    SWEEPS.is_made(cx) || BOXED.is_made(cx)
}
