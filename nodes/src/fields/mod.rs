//! Values on voxels. The Field root itself is the compiler's.

mod blend;
mod blur;
mod diffuse;
mod distance;
mod files;
mod pressure;
mod ripples;
pub(crate) mod sample;
mod solve;
mod splat;
mod stencil;
mod surface;
mod way;

use floe_graph_core::compiler::fields::{self, Field};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let general = vec![voxel(), sample::node(), splat::node(), blur::node(), ripples::node()];
    let flows = vec![
        diffuse::node(),
        pressure::node(),
        compound!("advected"),
        compound!("advect"),
        compound!("carried_air"),
        compound!("move_air"),
        compound!("stir_eddies"),
        compound!("feed_field"),
        compound!("smoke"),
        compound!("fire_and_smoke"),
        compound!("ride_field"),
    ];
    [
        general,
        stencil::nodes(),
        flows,
        distance::nodes(),
        surface::nodes(),
        way::nodes(),
        files::nodes(),
    ]
    .concat()
}

/// What a builder has worked out for a field: some parts, each with a value for every voxel.
pub(crate) struct PerVoxel(pub Vec<Vec<f32>>);

/// One part's value for the voxel that the node is read for: 0 if the part is left out.
pub(crate) fn own_value(cx: &mut NodeContext, made: Shared<PerVoxel>, part: usize) -> Scalar {
    cx.call(OwnValue(part), (made, elements::row(cx)))
}

#[derive(Hash)]
struct OwnValue(usize);

impl Kernel for OwnValue {
    type Takes = (Shared<PerVoxel>, Int);
    type Gives = Scalar;

    fn run(&self, lanes: Lanes<Self>) {
        let ((made, [rows]), [found]) = lanes.columns();
        let values: &[u32] = made.0.get(self.0).map_or(&[], |part| bytemuck::cast_slice(part));
        match run_of(rows).and_then(|run| values.get(run)) {
            Some(run) => found.copy_from_slice(run),
            None if values.is_empty() => found.fill(0),
            None => found.iter_mut().zip(rows).for_each(|(found, &row)| {
                *found = values.get(row as usize).copied().unwrap_or(0);
            }),
        }
    }
}

/// The rows as a range, if each follows the one before. In a pass over a field, they do.
#[inline(always)]
fn run_of(rows: &[u32]) -> Option<std::ops::Range<usize>> {
    let mut strays = 0;
    for (lane, &row) in rows.iter().enumerate() {
        strays |= row.wrapping_sub(lane as u32) ^ rows[0];
    }
    (strays == 0).then(|| rows[0] as usize..rows[0] as usize + rows.len())
}

/// Asks for the values that the next chunk or line is likely to read. A pass over a field follows
/// more streams of memory than the processor can by itself.
#[inline(always)]
fn prefetch_from<T>(values: &[T], start: usize, count: usize) {
    let ahead = values.get(start..).unwrap_or_default();
    for at in (0..count.min(ahead.len())).step_by(16) {
        floe_graph_core::geometry::prefetch(&ahead[at]);
    }
}

/// A field's lowest corner, and its voxels along each axis.
pub(crate) fn extent(cx: &mut NodeContext, field: Field) -> (Vector, Vector) {
    cx.query("Extent", field.lattice, |lattice| {
        (lattice.corner, lattice.size.map(|count| count as f32).into())
    })
}

fn voxel() -> NodeType {
    let about = "The voxel's width and place in its field. Its centre is its `position`.";
    let node = &mut NodeType::new("voxel", "Voxel", about).aliases(&["Field Size", "Resolution"]);
    let width = Port::scalar("width", "The same for all.").output(node);
    let place = Port::vector("place", "Its column, row and layer, from 0.").output(node);
    let about = "How far through the box its centre lies, from 0 to 1: where to sample an image.";
    let share = Port::vector("share", about).output(node);
    let counts = Port::vector("counts", "How many voxels the field has along each axis.");
    let counts = counts.output(node);
    let flat = Port::bool("flat", "Whether the field has 2D on.").label("2D").output(node);
    node.lowers(move |cx| {
        let field = fields::own(cx)?;
        let (corner, size) = extent(cx, field);
        let at = ((cx.get::<Vector>("position")? - corner) / field.voxel).map(Scalar::floor);
        width.give(cx, field.voxel)?;
        place.give(cx, at)?;
        share.give(cx, at.zip(size, |index, count| (index + 0.5) / count))?;
        flat.give(cx, field.flat.into())?;
        counts.give(cx, size)
    })
}
