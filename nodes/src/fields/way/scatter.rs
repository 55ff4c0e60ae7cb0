//! Point in Field: where to be born.

use floe_graph_core::base::{hash, memory};
use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::Lottery;
use floe_graph_core::geometry::field::Lattice;
use glam::Vec3;

use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "A random point of a field, in each voxel as often as its weight says. Wire it to \
        an emitter's Position.";
    let aliases = ["Emit from Volume", "Scatter in Volume", "Distribute Points in Grid"];
    let node = &mut NodeType::new("point_in_field", "Point in Field", about).aliases(&aliases);
    let cloud = Port::cloud("cloud", "The field.").label("Field").input(node);
    let about = "Read for the voxels. One with 0 or less is never chosen.";
    let weight = Port::scalar("weight", about).default(1).deferred().input(node);
    let about = "The point while no voxel has any weight. Left alone, that is an error.";
    let otherwise = Port::vector("otherwise", about).input(node);
    let point = Port::vector("point", "In a 2D field, on its plane.").output(node);
    node.gives(point, move |cx| {
        let field = cloud.read(cx).and_then(|cloud| fields::of(cx, cloud))?;
        let weight = field.read(cx, |cx| weight.read(cx))?;
        let otherwise = otherwise.read_if_given(cx)?;
        let weigh = Weigh { may_be_empty: otherwise.is_some() };
        let arguments =
            (cx.build(weigh, (field.lattice, Each(weight)))?, random::bits(cx, false).0);
        let (point, found): (Vector, Bool) =
            cx.query("ChooseVoxel", arguments, |(voxels, bits)| {
                voxels.choose(bits).map_or((Vec3::ZERO, false), |point| (point, true))
            });
        Ok(otherwise.map_or(point, |otherwise| found.select(point, otherwise)))
    })
}

/// Those that have some weight.
struct Voxels {
    lattice: Lattice,
    rows: Vec<u32>,
    weights: Lottery,
}

impl Voxels {
    fn choose(&self, bits: u32) -> Option<Vec3> {
        self.rows.first()?;
        let (lattice, row) = (&self.lattice, self.rows[self.weights.pick(bits)]);
        // Clear of the voxel's sides, so that rounding leaves the point inside it.
        let within = [0, 1, 2].map(|axis| match axis < lattice.axes() {
            true => 0.96 * ((hash::pair(bits, axis as u32) >> 8) as f32 / 16_777_216.0 - 0.5),
            false => 0.0,
        });
        Some(lattice.centre(lattice.place(row as usize)) + Vec3::from(within) * lattice.voxel)
    }
}

#[derive(Hash)]
struct Weigh {
    may_be_empty: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("no voxel has any weight, so there is no point to choose")]
struct NoVoxel;

impl Builder for Weigh {
    type Takes = (Shared<Lattice>, Each<Scalar>);
    type Makes = Voxels;

    fn build(&self, (lattice, weight): Given<Self::Takes>) -> Built<Self> {
        memory::ask(lattice.len(), size_of::<(u32, f64)>())?;
        let all = (0..lattice.len()).map(|row| (row as u32, weight.at(row)));
        let (rows, weights): (Vec<_>, _) = all
            .filter(|&(_, it)| it > 0.0)
            .map(|(row, it)| (row, f64::from(it.min(f32::MAX))))
            .unzip();
        if rows.is_empty() && !self.may_be_empty {
            return Err(NoVoxel.into());
        }
        Ok(Voxels { lattice: *lattice, rows, weights: Lottery::new(weights) }.into())
    }
}
