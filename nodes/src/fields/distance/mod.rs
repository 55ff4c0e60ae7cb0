//! Signed distances on voxels: below 0 inside, and elsewhere how far it is to the surface.

mod blocks;
mod facing;
mod halves;
mod mesh;
mod particles;
mod voxels;
mod winding;
mod zone;

use floe_graph_core::compiler::fields::Field;

use super::{PerVoxel, own_value};
use crate::prelude::*;

/// The distance to nothing, as zones give it.
const FAR: f32 = 1e9;

pub fn nodes() -> Vec<NodeType> {
    let sources = [mesh::node(), particles::node(), voxels::node()];
    let users = [compound!("combine_distances"), compound!("repair_distance"), zone::node()];
    [sources, users].concat()
}

/// Reads, for a field's voxels, an input that is their `distance` if it is left alone. With no such
/// attribute, the port's own 0 would make a solid of the whole box or of none of it, and not say
/// so.
pub(super) fn read(cx: &mut NodeContext, field: Field, input: Input<Scalar>) -> Lowered<Scalar> {
    field.read(cx, |cx| {
        if !input.is_given(cx) {
            attributes::value(cx, "distance");
        }
        input.read(cx)
    })
}

/// The ports of a node that measures to something that may move.
#[derive(Clone, Copy)]
struct Measuring {
    reach: Input<kind::PerStep<Scalar>>,
    distance: Output<Scalar>,
    velocity: Output<Vector>,
}

impl Measuring {
    fn new(node: &mut NodeType) -> Self {
        let about = "Distances stop growing here; 0 for nowhere. For what moves, a few voxels' \
            width is far quicker.";
        let velocity = "That of the nearest part of the surface; 0 beyond the reach.";
        Self {
            reach: Port::scalar("reach", about).least(0).range(0, 2).per_step(node),
            distance: Port::scalar("distance", "To the surface; negative inside.").output(node),
            velocity: Port::vector("velocity", velocity).unit("/s").output(node),
        }
    }

    /// The reach, and whether the velocity is wanted.
    fn read(self, cx: &mut NodeContext) -> Lowered<(Scalar, Bool)> {
        let reach = self.reach.read(cx)?;
        let reach = reach.greater(0.0).select(reach.min(FAR), FAR.into());
        Ok((reach, self.velocity.is_read(cx).into()))
    }

    /// `made` has the distances, and then the velocities unless all are 0.
    fn give(self, cx: &mut NodeContext, made: Shared<PerVoxel>) -> Lowered {
        let distance = own_value(cx, made, 0);
        let velocity = Vector([1, 2, 3].map(|part| own_value(cx, made, part)));
        self.distance.give(cx, distance)?;
        self.velocity.give(cx, velocity)
    }
}
