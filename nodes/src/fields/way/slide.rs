//! Keep out of Voxels: the walls of Travel Time, exactly as it sees them.
//!
//! A distance field rounds their corners and cannot hold one that is a voxel thick. This moves a
//! point along one axis at a time, by less than a voxel, so it only ever crosses a face.

use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::field::{Beyond, Edge, Padded};
use glam::Vec3;

use crate::prelude::*;
use crate::simulate::{flight, forces};

/// How far short of a wall a particle stops, in voxels.
const SKIN: f32 = 1.0 / 64.0;
/// The most pieces that one move is cut into. Each is half a voxel, unless there would be more.
const PIECES: f32 = 4096.0;

pub fn node() -> NodeType {
    let about = "Stops a particle's centre at a field's walls and closed edges, and lets it slide \
        along them. One that is in a wall already is free to leave. Put it just above Simulate \
        Particles.";
    let aliases = ["Collide with Voxels", "Tile Map", "Move and Slide"];
    let node =
        &mut NodeType::new("keep_out_of_voxels", "Keep out of Voxels", about).aliases(&aliases);
    let cloud = Port::cloud("cloud", "The field.").label("Field").input(node);
    let wall = Port::bool("wall", "Read for the voxels: which are solid.").deferred().input(node);
    node.runs(move |cx| {
        let field = cloud.read(cx).and_then(|cloud| fields::of(cx, cloud))?;
        let wall = field.read(cx, |cx| wall.read(cx))?;
        let walls = field.padded(cx, wall.0, Beyond::Edges);
        let (velocity, steps) = (forces::apply(cx)?, flight::left(cx)?);
        let (from, way) =
            (cx.get::<Vector>("position")?, velocity * (steps * cx.settings().step_length()));
        let (to, free): (Vector, Vector) =
            cx.query("Slide", (walls, from, way), |(walls, from, way)| slide(&walls, from, way));
        let velocity = cx.get::<Vector>("velocity")? * free;
        cx.set("position", to)?;
        cx.set("velocity", velocity)?;
        flight::spend(cx, steps)
    })
}

/// Where a move ends, and for each axis 0 if it was stopped along that, or else 1.
fn slide(walls: &Padded, from: Vec3, way: Vec3) -> (Vec3, Vec3) {
    let (lattice, mut at, mut free) = (&walls.lattice, from, Vec3::ONE);
    if !(from + way).is_finite() {
        return (from + way, free);
    }
    let place = |point: Vec3| ((point - lattice.corner) / lattice.voxel).floor();
    let is_wall = |place: Vec3| {
        let mut word = 0;
        for axis in 0..lattice.axes() {
            let index = place[axis] as isize;
            if !(0..lattice.size[axis] as isize).contains(&index) {
                match lattice.edges[axis][usize::from(index > 0)] {
                    Edge::Closed => return true,
                    Edge::Open => return false,
                    Edge::Wrapped => {}
                }
            }
            word += walls.offset(axis, index);
        }
        walls.words[word] != 0
    };
    let skin = (SKIN * lattice.voxel).max(from.abs().max_element() * 2.0 * f32::EPSILON);
    let pieces = (way.abs().max_element() * 2.0 / lattice.voxel).ceil().clamp(1.0, PIECES);
    for piece in 1..=pieces as u32 {
        let wanted = from + way * (piece as f32 / pieces);
        for axis in 0..3 {
            if free[axis] == 0.0 || way[axis] == 0.0 {
                continue;
            }
            let (sign, own, mut ahead) = (way[axis].signum(), place(at), at);
            ahead[axis] = wanted[axis] + sign * skin;
            let ahead = place(ahead);
            if ahead == own || !is_wall(ahead) || is_wall(own) {
                at[axis] = wanted[axis];
                continue;
            }
            let face = lattice.corner[axis] + (own[axis] + sign.max(0.0)) * lattice.voxel;
            if (face - at[axis]) * sign > skin {
                at[axis] = face - sign * skin;
            }
            free[axis] = 0.0;
        }
    }
    (at, free)
}
