//! A Gaussian blur, one axis after another.

use floe_graph_core::base::simd::vectorised;
use floe_graph_core::base::{math, threads};
use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::field::{Edge, Lattice};

use super::{PerVoxel, own_value};
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "A value averaged over the voxels around, on a bell curve. Its sum stays the same, \
        but for what goes past an open edge.";
    let aliases = ["Smooth", "Gaussian", "Volume Blur", "Soften"];
    let node = &mut NodeType::new("blur", "Blur", about).aliases(&aliases);
    let value = Port::number("value", "Read for each voxel.").deferred().input(node);
    let about = "The curve's standard deviation, as a length.";
    let radius = Port::scalar("radius", about).default(0.1).range(0, 1).least(0).per_step(node);
    let result = Port::number("result", "A scalar, vector or colour.").output(node);
    node.gives(result, move |cx| {
        let field = fields::own(cx)?;
        let value = field.read(cx, |cx| value.read(cx))?;
        let value = value.convert(Type::Scalar).unwrap_or(value);
        let parts = Vec::from_iter(value.vars().iter().map(|&part| Each(Scalar(part))));
        let arguments = (field.lattice, radius.read(cx)?, parts);
        let blurred = cx.make("Blur", arguments, |(lattice, radius, parts)| {
            let whole =
                parts.iter().map(|part| (0..lattice.len()).map(|row| part.at(row)).collect());
            Ok(PerVoxel(whole.map(|values| blur(&lattice, radius, values)).collect()))
        })?;
        let parts = Vec::from_iter((0..value.vars().len()).map(|at| own_value(cx, blurred, at).0));
        Ok(Value::new(value.ty, parts))
    })
}

fn blur(lattice: &Lattice, radius: f32, mut values: Vec<f32>) -> Vec<f32> {
    let [columns, lines, _] = lattice.size;
    let mut blurred = vec![0.0; values.len()];
    for axis in 0..lattice.axes() {
        let (count, edges) = (lattice.size[axis], lattice.edges[axis]);
        let weights = &weights(radius / lattice.voxel, count);
        let reach = (weights.len() / 2) as isize;
        let sources =
            Vec::from_iter((-reach..count as isize + reach).map(|at| source(at, count, edges)));
        let (workers, at_once) = (
            threads::worth_waking(threads::allowed(), values.len(), weights.len()),
            4096usize.div_ceil(columns),
        );
        let tasks = blurred.chunks_mut(at_once * columns).enumerate();
        threads::share_out(&mut vec![Vec::new(); workers], tasks, |extended, (task, block)| {
            for (line, to) in (task * at_once..).zip(block.chunks_exact_mut(columns)) {
                let place = [0, line % lines, line / lines];
                if axis == 0 {
                    extended.clear();
                    let from = &values[line * columns..];
                    extended.extend(sources.iter().map(|at| at.map_or(0.0, |at| from[at])));
                }
                to.fill(0.0);
                vectorised!(_ => for (tap, &weight) in weights.iter().enumerate() {
                    let from = match (axis, sources[place[axis] + tap]) {
                        (0, _) => &extended[tap..],
                        (_, None) => continue,
                        (1, Some(y)) => &values[lattice.row([0, y, place[2]])..],
                        (_, Some(z)) => &values[lattice.row([0, place[1], z])..],
                    };
                    let from = &from[..to.len()];
                    for at in 0..to.len() {
                        to[at] += weight * from[at];
                    }
                });
            }
        });
        std::mem::swap(&mut values, &mut blurred);
    }
    values
}

/// The bell curve at whole steps either way. Past twice the field's width, a wider one looks the same.
fn weights(deviation: f32, count: usize) -> Vec<f32> {
    let deviation = 0f32.max(deviation).min(2.0 * count as f32);
    // Sampled, so narrow a curve would spread too little. Three weights spread just enough.
    if deviation < 0.7 {
        let side = deviation * deviation / 2.0;
        return vec![side, 1.0 - 2.0 * side, side];
    }
    let reach = (4.0 * deviation).ceil() as i32;
    let height =
        |step: i32| math::exp(-0.5 * (step as f32 / deviation) * (step as f32 / deviation));
    let sum = (-reach..=reach).map(|step| f64::from(height(step))).sum::<f64>() as f32;
    (-reach..=reach).map(|step| height(step) / sum).collect()
}

/// The voxel that stands for an index: a closed edge is a mirror, and past an open one is nothing.
pub(super) fn source(mut index: isize, count: usize, edges: [Edge; 2]) -> Option<usize> {
    let count = count as isize;
    while !(0..count).contains(&index) {
        index = match (edges[usize::from(index > 0)], index > 0) {
            (Edge::Open, _) => return None,
            (Edge::Wrapped, _) => index.rem_euclid(count),
            (Edge::Closed, false) => -1 - index,
            (Edge::Closed, true) => 2 * count - 1 - index,
        };
    }
    Some(index as usize)
}
