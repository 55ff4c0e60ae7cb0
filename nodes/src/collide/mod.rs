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

use floe_graph_core::compiler::library::figures::{self, cornered_box};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("ground_plane").figure(ground),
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

/// A patch of the plane, round its position.
fn ground(input: figures::Inputs) -> Option<figures::Lines> {
    let (middle, normal) = (figures::vector(input, "position")?, figures::vector(input, "normal")?);
    let (x, z) = normal.normalize_or(glam::Vec3::Y).any_orthonormal_pair();
    let line = |along, across| vec![middle + across - along * 2.0, middle + across + along * 2.0];
    Some((-2..=2).flat_map(|at| [line(x, z * at as f32), line(z, x * at as f32)]).collect())
}

/// Notes: the cloud has a collider that takes note of its whole path; it has a Bounding Box.
const SWEEPS: Note = Note("sweeps");
const BOXED: Note = Note("boxed");

/// Whether a particle of the cloud may hit something as it moves.
pub(crate) fn has_walls(cx: &NodeContext) -> bool {
    SWEEPS.is_made(cx) || BOXED.is_made(cx)
}
