//! Distance to Mesh.

use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::{Bounds, Mesh};
use glam::Vec3;

use super::blocks::{self, Target};
use super::facing::Facing;
use super::{Measuring, PerVoxel, winding};
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "How far each voxel is from a mesh, exactly. The mesh may have holes, parts that \
        overlap and faces that are turned over. It is measured again only when the mesh moves.";
    let aliases = ["SDF", "Mesh to Volume", "VDB from Polygons", "Voxelise", "Signed Distance"];
    let node = &mut NodeType::new("distance_to_mesh", "Distance to Mesh", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "The solid's surface.").per_step(node);
    let ports = Measuring::new(node);
    node.lowers(move |cx| {
        let (field, mesh) = (fields::own(cx)?, mesh.read(cx)?);
        let arguments = (field.lattice, mesh, cx.build(TurnFaces, mesh)?, ports.read(cx)?);
        let made =
            cx.make("DistanceToMesh", arguments, |(lattice, mesh, facing, (reach, moves))| {
                let moves = moves && mesh.velocities().is_some();
                let mut parts = blocks::measure(&lattice, &*mesh, reach, moves);
                winding::negate_inside(&lattice, &mesh, &facing, &mut parts[0]);
                Ok(PerVoxel(parts))
            })?;
        ports.give(cx, made)
    })
}

#[derive(Hash)]
struct TurnFaces;

impl Builder for TurnFaces {
    type Takes = Shared<Mesh>;
    type Makes = Facing;
    const REMEMBERS: Remembers<Self::Makes> = Remembers::AS_STATE;

    fn build(&self, mesh: Given<Self::Takes>) -> Built<Self> {
        Ok(Facing::of(&mesh).into())
    }

    fn rebuild(&self, mesh: Given<Self::Takes>, previous: Held<Facing>) -> Built<Self> {
        if previous.fits(&mesh) { Ok(previous.keep()) } else { self.build(mesh) }
    }
}

impl Target for Mesh {
    type Hint = u32;

    fn bounds(&self) -> Bounds {
        Mesh::bounds(self)
    }

    fn measure(
        &self,
        hints: &mut [u32],
        points: &[Vec3],
        reach: f32,
        mut found: impl FnMut(usize, f32, Vec3),
    ) {
        let query = |index: usize| Some((points[index], reach));
        self.closest_each(hints, query, |index, nearest| {
            found(index, nearest.distance, self.velocity_at(nearest.location));
        });
    }
}
