//! A neighbouring voxel's value, and the slopes that follow from those.

use std::ops::Range;

use floe_graph_core::base::simd::vectorised;
use floe_graph_core::compiler::fields::{self, Field};
use floe_graph_core::geometry::field::{Beyond, Lattice, Padded};

use floe_graph_core::program::CHUNK;

use super::{prefetch_from, run_of};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![neighbour(), gradient(), divergence(), curl()]
}

fn neighbour() -> NodeType {
    let about = "What a wire carries for the voxel at an offset from this one.";
    let aliases = ["Stencil", "Volume Index", "Shift", "Adjacent Voxel"];
    let node = &mut NodeType::new("neighbour_voxel", "Neighbour Voxel", about).aliases(&aliases);
    let value = Port::any("value", "Read for that voxel.").deferred().input(node);
    let offset = ["x", "y", "z"].map(|id| {
        let about = "In voxels. For an offset that varies, use Sample Field.";
        Port::integer(id, about).range(-3, 3).fixed(node)
    });
    let about = "Past a closed edge, the last voxel's. Past an open one, 0.";
    let result = Port::any("result", about).output(node);
    node.gives(result, move |cx| {
        let (field, offset) = (fields::own(cx)?, offset.read(cx)?);
        let value = field.read(cx, |cx| value.read(cx))?;
        Ok(value.map(|var| shifted(cx, field, (var, Beyond::Edges), offset)))
    })
}

fn shifted(cx: &mut NodeContext, field: Field, of: (Var, Beyond), offset: [i32; 3]) -> Var {
    cx.call(Shift(offset), (field.padded(cx, of.0, of.1), elements::row(cx)))
}

/// The change of `value` for each unit along an axis: central, and at an edge one-sided.
fn slope(cx: &mut NodeContext, field: Field, value: Scalar, axis: usize) -> Scalar {
    if field.flat && axis == 2 || value.0 == Var::ZERO {
        return 0.0.into();
    }
    let [ahead, behind] = [1, -1].map(|step| {
        let offset = std::array::from_fn(|along| if along == axis { step } else { 0 });
        Scalar(shifted(cx, field, (value.0, Beyond::Slope), offset))
    });
    (ahead - behind) * (0.5 / field.voxel)
}

fn gradient() -> NodeType {
    let about = "The way in which a value rises from voxel to voxel, and how steeply.";
    let aliases = ["Volume Gradient", "Slope", "Derivative"];
    let node = &mut NodeType::new("field_gradient", "Field Gradient", about).aliases(&aliases);
    let value = Port::scalar("value", "Read for each voxel.").deferred().input(node);
    let result = Port::vector("gradient", "Its rise for each unit of length.").output(node);
    node.gives(result, move |cx| {
        let field = fields::own(cx)?;
        let value = field.read(cx, |cx| value.read(cx))?;
        Ok(Vector([0, 1, 2].map(|axis| slope(cx, field, value, axis))))
    })
}

fn flow(node: &mut NodeType) -> Input<Vector> {
    Port::vector("value", "Read for each voxel.").or_attribute("velocity").deferred().input(node)
}

fn divergence() -> NodeType {
    let about = "How fast a flow spreads out from the voxel.";
    let node = &mut NodeType::new("divergence", "Divergence", about);
    let value = flow(node);
    let about = "Of a velocity, the share by which a volume grows in a second.";
    let result = Port::scalar("divergence", about).output(node);
    node.gives(result, move |cx| {
        let field = fields::own(cx)?;
        let value = field.read(cx, |cx| value.read(cx))?;
        let [x, y, z] = [0, 1, 2].map(|axis| slope(cx, field, value.0[axis], axis));
        Ok(x + y + z)
    })
}

fn curl() -> NodeType {
    let about = "The axis round which a flow turns at the voxel, and how fast.";
    let node = &mut NodeType::new("curl", "Curl", about).aliases(&["Vorticity", "Rotor"]);
    let value = flow(node);
    let about = "Of a velocity, twice the radians that it turns in a second.";
    let result = Port::vector("curl", about).output(node);
    node.gives(result, move |cx| {
        let field = fields::own(cx)?;
        let Vector(parts) = field.read(cx, |cx| value.read(cx))?;
        let planes = [[1, 2], [2, 0], [0, 1]];
        Ok(Vector(
            planes.map(|[a, b]| slope(cx, field, parts[b], a) - slope(cx, field, parts[a], b)),
        ))
    })
}

/// Reads the voxel at an offset: in a pass over the field, by copying stretches of lines.
#[derive(Hash)]
struct Shift([i32; 3]);

impl Kernel for Shift {
    type Takes = (Shared<Padded>, Int);
    type Gives = Var;

    fn run(&self, lanes: Lanes<Self>) {
        let ((padded, [rows]), [found]) = lanes.columns();
        let (lattice, offset) = (&padded.lattice, self.0.map(|step| step as isize));
        let along = |axis: usize, index: usize| padded.offset(axis, index as isize + offset[axis]);
        let Some(run) = vectorised!(_ => run_of(rows)) else {
            for (found, &row) in found.iter_mut().zip(rows) {
                let [x, y, z] = lattice.place(row as usize);
                *found = padded.words[along(0, x) + along(1, y) + along(2, z)];
            }
            return;
        };
        for ([x, y, z], lanes) in stretches(lattice, run) {
            let (line, stretch) = (&padded.words[along(1, y) + along(2, z)..], &mut found[lanes]);
            if offset[0].abs() > 1 {
                (x..).zip(stretch).for_each(|(x, found)| *found = line[along(0, x)]);
                continue;
            }
            stretch.copy_from_slice(&line[along(0, x)..][..stretch.len()]);
            if offset[2] != 0 || offset[1] > 0 {
                prefetch_from(line, x + CHUNK, stretch.len());
            }
        }
    }
}

/// Cuts some rows where lines end. Gives the place at which each stretch starts, and its lanes.
#[inline(always)]
pub(super) fn stretches(
    lattice: &Lattice,
    rows: Range<usize>,
) -> impl Iterator<Item = ([usize; 3], Range<usize>)> {
    let (mut next, mut lane, [columns, lines, _]) = (lattice.place(rows.start), 0, lattice.size);
    std::iter::from_fn(move || {
        let place @ [x, y, z] = next;
        let lanes = lane..rows.len().min(lane + columns - x);
        (next, lane) = (if y + 1 < lines { [0, y + 1, z] } else { [0, 0, z + 1] }, lanes.end);
        (!lanes.is_empty()).then_some((place, lanes))
    })
}
