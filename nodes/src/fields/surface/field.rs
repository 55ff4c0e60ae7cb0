//! Field to Surface.

use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::field::Lattice;
use floe_graph_core::geometry::{Mesh, MeshError};
use floe_graph_core::ir::Elements;
use glam::{IVec3, Vec3};

use super::contour::{Blocks, CELLS, Contour, Crossing, NODES, Values};
use super::skin::{Carried, Skin, Vertex};
use super::{Paint, Painted, attributes_of};
use crate::fields::distance;
use crate::geometry::drawn::{self, Later};
use crate::prelude::*;

/// Values are kept within this, so that their differences are numbers.
const HUGE: f32 = 1e15;

pub fn node() -> NodeType {
    let about = "The mesh on which a field's values pass a level. It is closed, also where it \
        meets the field's box.";
    let aliases = ["Isosurface", "Marching Cubes", "Volume to Mesh", "Convert VDB", "Extrude"];
    let node = &mut NodeType::new("field_to_surface", "Field to Surface", about).aliases(&aliases);
    let cloud = Port::cloud("cloud", "The field; empty for this one.").label("Field").input(node);
    let about = "Read for each voxel. Left alone, its `distance`.";
    let value = Port::scalar("value", about).or_attribute("distance").deferred().input(node);
    let level = Port::scalar("level", "The value on the surface.").range(-1, 1).per_step(node);
    let about = "Which values lie within: below the level for a distance, above it for a density.";
    let inside = Port::choice("inside", &["below", "above"], about).input(node);
    let about = "How thick a 2D field's shapes are made, along Z; 0 for one voxel.";
    let depth = Port::scalar("depth", about).range(0, 5).least(0).per_step(node);
    let velocity =
        Port::vector("velocity", "Read for each: how it moves.").or_attribute("velocity");
    let (velocity, paint) = (velocity.deferred().input(node), Paint::new(node));
    let mesh = Port::geometry("mesh", "The surface, as the field now stands.").output(node);
    node.gives(mesh, move |cx| {
        let field = cloud.read(cx).and_then(|cloud| fields::of(cx, cloud))?;
        let (level, depth, is_below) =
            (level.read(cx)?, depth.read(cx)?, inside.read(cx)? == "below");
        let rise = distance::read(cx, field, value)? - level;
        let velocity = field.read(cx, |cx| velocity.read(cx))?;
        let painted = elements::among(cx, Elements::Cloud(field.cloud), |cx| paint.read(cx))?;
        let values = Each(if is_below { -rise } else { rise });
        let later =
            cx.build(TakeVoxels, (field.lattice, values, Each(velocity), painted, depth))?;
        drawn::when_needed(cx, later, field.cloud)
    })
}

#[derive(Hash)]
struct TakeVoxels;

impl Builder for TakeVoxels {
    /// The values are above 0 inside. The last is the depth.
    type Takes = (Shared<Lattice>, Each<Scalar>, Each<Vector>, Painted, Scalar);
    type Makes = Later;

    fn build(
        &self,
        (lattice, values, velocity, painted, depth): Given<Self::Takes>,
    ) -> Built<Self> {
        let sound = |value: f32| if value > -HUGE { value.min(HUGE) } else { -HUGE };
        let values = (0..lattice.len()).map(|row| sound(values.at(row))).collect();
        let (carried, attributes) = attributes_of(0..lattice.len(), &velocity, &painted);
        let depth = if depth > 0.0 { depth } else { lattice.voxel };
        let solid = Solid { lattice: *lattice, depth, values, carried, attributes };
        let extent = lattice.corner.abs().max(lattice.bounds().max.abs()).max_element() + depth;
        // A cube has five triangles at most.
        let most = if extent < 1e11 {
            5 * (solid.counts() + 1).as_i64vec3().element_product() as usize
        } else {
            usize::MAX
        };
        Ok(Later::new(most, move || solid.mesh())?.into())
    }
}

/// A field's values on nodes that count from 1, with a layer that is outside all round them. A flat
/// field's are there twice, for its back and its front.
struct Solid {
    lattice: Lattice,
    depth: f32,
    values: Vec<f32>,
    carried: Carried,
    attributes: Vec<Vec<f32>>,
}

impl Solid {
    fn counts(&self) -> IVec3 {
        let counts = IVec3::from(self.lattice.size.map(|count| count as i32));
        if self.lattice.flat { counts.with_z(2) } else { counts }
    }

    /// That of the nearest voxel.
    fn row(&self, node: IVec3) -> usize {
        let size = self.lattice.size;
        self.lattice.row([0, 1, 2].map(|axis| (node[axis].max(1) as usize).min(size[axis]) - 1))
    }

    fn mesh(&self) -> Result<Mesh, MeshError> {
        let (mut blocks, last) = (Blocks::default(), (self.counts() + 1) / CELLS);
        for z in 0..=last.z {
            for y in 0..=last.y {
                (0..=last.x).for_each(|x| _ = blocks.add(IVec3::new(x, y, z)));
            }
        }
        let contour = Contour::of(&blocks, |block| self.at_nodes(blocks.origins[block]))?;
        let vertices = contour.crossings.iter().map(|&crossing| self.vertex(crossing)).collect();
        let Lattice { corner, voxel, .. } = self.lattice;
        let origin = corner.as_dvec3() - f64::from(voxel) / 2.0;
        Skin { vertices, triangles: contour.triangles }.into_mesh(origin, voxel, self.carried)
    }

    fn at_nodes(&self, origin: IVec3) -> Values {
        let (mut values, counts) = (Values::default(), self.counts());
        let is_within = |axis: usize, index: i32| (1..=counts[axis]).contains(&index);
        for (index, line) in values.as_flattened_mut().iter_mut().enumerate() {
            let (y, z) = (origin.y + (index % NODES) as i32, origin.z + (index / NODES) as i32);
            let from = &self.values[self.row(IVec3::new(1, y, z))..];
            for (value, x) in line.iter_mut().zip(origin.x..) {
                let own = from[x.clamp(1, counts.x) as usize - 1];
                // As far out as the last voxel is in, which puts the surface on the box's side.
                *value = if is_within(0, x) & is_within(1, y) & is_within(2, z) {
                    own
                } else {
                    -own.abs()
                };
            }
        }
        values
    }

    fn fall(&self, node: IVec3) -> Vec3 {
        Vec3::from(IVec3::AXES.map(|step| {
            let [behind, ahead] = [node - step, node + step].map(|node| self.row(node));
            let is_one_sided = behind == self.row(node) || ahead == self.row(node);
            (self.values[behind] - self.values[ahead]) * if is_one_sided { 2.0 } else { 1.0 }
        }))
    }

    fn vertex(&self, crossing: Crossing) -> Vertex {
        let (axis, share) = (usize::from(crossing.axis), crossing.share);
        let ends = [crossing.node, crossing.node + IVec3::AXES[axis]];
        let [low, high] = ends.map(|node| self.row(node));
        let out = Vec3::AXES[axis] * if crossing.leaves { 1.0 } else { -1.0 };
        let normal = match low == high {
            true => out,
            false => self.fall(ends[0]).lerp(self.fall(ends[1]), share).normalize_or(out),
        };
        let mut place = crossing.place();
        if self.lattice.flat {
            let half = f64::from(self.depth) / f64::from(self.lattice.voxel) / 2.0;
            place.z = 1.0 + half.copysign(place.z - 1.5);
        }
        let mut attributes = [0.0; Vertex::MOST_ATTRIBUTES];
        for (attribute, all) in attributes.iter_mut().zip(&self.attributes) {
            *attribute = all[low] + (all[high] - all[low]) * share;
        }
        Vertex { place, normal, attributes }
    }
}
