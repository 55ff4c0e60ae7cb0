//! Particles that live on a mesh.
//!
//! The compounds here share a few attributes: `stuck` (it is on the mesh), `location` (where),
//! `behind` (on the back of the faces), `fell` (it has come off at some time) and `walked` (how
//! far). A stuck particle's `velocity` is relative to the surface.

mod moves;
mod obstacle;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("crawl_on_surface"),
        compound!("walk_on_surface"),
        compound!("align_to_surface"),
        compound!("stick_to_surface"),
        compound!("fall_off_surface"),
        compound!("flow_along_curve"),
        compound!("avoid_each_other"),
        compound!("walk_round"),
        compound!("walk_round_sphere"),
        compound!("walk_round_mesh"),
        moves::step(),
        moves::push(),
        obstacle::node(),
    ]
}
