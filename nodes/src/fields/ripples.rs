//! The part of a value that goes up and down from one voxel to the next: its fourth differences.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x16, prelude::*};
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::field::{Beyond, Padded};
use floe_graph_core::program::CHUNK;

use super::stencil::stretches;
use super::{prefetch_from, run_of};
use crate::prelude::*;

const GROUP: usize = 16;
const STEPS: [isize; 4] = [-2, -1, 1, 2];

pub fn node() -> NodeType {
    let about = "The part of a value that goes up and down from one voxel to the next. Subtracting \
        it takes away grain, and unlike Blur leaves larger shapes as they are.";
    let aliases = ["Hyperviscosity", "High Pass", "Fourth Difference"];
    let node = &mut NodeType::new("ripples", "Ripples", about).aliases(&aliases);
    let value = Port::number("value", "Read for each voxel.").deferred().input(node);
    let about = "How much of those along each axis counts. To subtract, keep their sum below 1.";
    let amounts = Port::vector("amounts", about).default([0.3, 0.3, 0.3]).input(node);
    let result = Port::number("result", "A scalar, vector or colour.").output(node);
    node.gives(result, move |cx| {
        let field = fields::own(cx)?;
        let (value, amounts) = (field.read(cx, |cx| value.read(cx))?, amounts.read(cx)?);
        Ok(value.convert(Type::Scalar).unwrap_or(value).map(|var| {
            if var == Var::ZERO {
                return var;
            }
            let padded = field.padded(cx, var, Beyond::Nearest);
            cx.call(Ripples, (padded, elements::row(cx), amounts)).0
        }))
    })
}

#[derive(Hash)]
struct Ripples;

impl Kernel for Ripples {
    type Takes = (Shared<Padded>, Int, Vector);
    type Gives = Scalar;

    fn run(&self, lanes: Lanes<Self>) {
        let ((padded, [rows], amounts), [found]) = lanes.columns();
        let (amounts, found) = (amounts.map(bytemuck::cast_slice), bytemuck::cast_slice_mut(found));
        match padded.lattice.flat {
            true => vectorised!(simd => fill::<_, 2>(simd, &padded, rows, amounts, found)),
            false => vectorised!(simd => fill::<_, 3>(simd, &padded, rows, amounts, found)),
        }
    }
}

#[inline(always)]
fn fill<S: Simd, const AXES: usize>(
    simd: S,
    padded: &Padded,
    rows: &[u32],
    amounts: [&[f32]; 3],
    found: &mut [f32],
) {
    let (values, columns) = (padded.floats(), padded.lattice.size[0]);
    let alone = |place: [usize; 3], lane: usize| {
        let (own, around) = words_round::<AXES>(padded, place);
        let amounts = std::array::from_fn(|axis| amounts[axis][lane]);
        ripples(values[own], around.map(|four| four.map(|at| values[at])), amounts)
    };
    let Some(run) = run_of(rows) else {
        let places = rows.iter().map(|&row| padded.lattice.place(row as usize));
        return places.enumerate().for_each(|(lane, place)| found[lane] = alone(place, lane));
    };
    for ([x, y, z], lanes) in stretches(&padded.lattice, run) {
        let count = lanes.len();
        if count < GROUP {
            (x..).zip(lanes).for_each(|(x, lane)| found[lane] = alone([x, y, z], lane));
            continue;
        }
        let (own, mut around) = words_round::<AXES>(padded, [x, y, z]);
        around[0] = [own - 2, own - 1, own + 1, own + 2];
        for start in (0..count).step_by(GROUP) {
            let (at, lane) = (start.min(count - GROUP), lanes.start + start.min(count - GROUP));
            for step in if AXES == 3 { 0..4 } else { 3..4 } {
                prefetch_from(values, around[AXES - 1][step] + at + CHUNK, 1);
            }
            let own = f32x16::from_slice(simd, &values[own + at..][..GROUP]);
            let (mut next, mut weights) = ([[own; 4]; AXES], [own; AXES]);
            for axis in 0..AXES {
                weights[axis] = f32x16::from_slice(simd, &amounts[axis][lane..][..GROUP]);
                for step in 0..4 {
                    next[axis][step] =
                        f32x16::from_slice(simd, &values[around[axis][step] + at..][..GROUP]);
                }
            }
            ripples(own, next, weights).store_slice(&mut found[lane..][..GROUP]);
        }
        // The border is one voxel wide, so a line's two ends have read past it.
        for (at, step, index) in [(0, 0, -2), (count - 1, 3, columns as isize + 1)] {
            if (x + at) as isize + STEPS[step] != index {
                continue;
            }
            let (mut next, mut weights) = ([[0.0; 4]; AXES], [0.0; AXES]);
            for axis in 0..AXES {
                weights[axis] = amounts[axis][lanes.start + at];
                for step in 0..4 {
                    next[axis][step] = values[around[axis][step] + at];
                }
            }
            next[0][step] = values[own - (x + 1) + padded.offset(0, index)];
            found[lanes.start + at] = ripples(values[own + at], next, weights);
        }
    }
}

/// Where a voxel lies among the words, and those at each of the [`STEPS`] along each axis.
#[expect(clippy::needless_range_loop)]
#[inline(always)]
fn words_round<const AXES: usize>(
    padded: &Padded,
    place: [usize; 3],
) -> (usize, [[usize; 4]; AXES]) {
    let along = |axis: usize, step: isize| padded.offset(axis, place[axis] as isize + step);
    let own = along(0, 0) + along(1, 0) + along(2, 0);
    let mut around = [[0; 4]; AXES];
    for axis in 0..AXES {
        for step in 0..4 {
            around[axis][step] = own - along(axis, 0) + along(axis, STEPS[step]);
        }
    }
    (own, around)
}

/// For one voxel or a vector of them, with the same bits.
#[inline(always)]
fn ripples<T, const AXES: usize>(own: T, around: [[T; 4]; AXES], amounts: [T; AXES]) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Mul<f32, Output = T>,
{
    let (twice, mut sum) = (own + own, own * 0.0);
    for axis in 0..AXES {
        let [a, b, c, d] = around[axis];
        sum = sum + amounts[axis] * ((a + d - twice) - (b + c - twice) * 4.0);
    }
    sum * (1.0 / 16.0)
}
