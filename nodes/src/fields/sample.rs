//! A field's value at any point.
//!
//! Finding the point among the voxels is ordinary arithmetic, so all that is sampled at one point
//! shares it. Only fetching and blending the corners is a kernel.

use floe_graph_core::compiler::fields::{self, Field};
use floe_graph_core::geometry::field::Beyond;

use super::blend::Blend;
use super::extent;
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "What a wire carries for a field's voxels, at any point: blended between the \
        nearest centres.";
    let aliases = ["Volume Sample", "Sample Grid", "Interpolate", "Read Field"];
    let node = &mut NodeType::new("sample_field", "Sample Field", about).aliases(&aliases);
    let cloud = Port::cloud("cloud", "The field; empty for this one.").label("Field").input(node);
    let about = "Read for the voxels: wire a Get, or any math on Gets. Left alone, the velocity.";
    let value = Port::any("value", about).or_attribute("velocity").deferred().input(node);
    let position = Port::vector("position", "Where.").or_attribute("position").input(node);
    let about = "Off, it gives the value of the voxel that the point lies in, as it always does \
        for bools and integers.";
    let smooth = Port::bool("smooth", about).default(true).fixed(node);
    let about = "Past a closed edge, the nearest voxel's. Past an open one, it fades to 0.";
    let result = Port::any("result", about).output(node);
    let least = Port::any("least", "Of the voxels that were blended.").output(node);
    let most = Port::any("most", "Likewise.").output(node);
    let about = "The way in which a scalar rises at the point, and how steeply.";
    let gradient = Port::vector("gradient", about).output(node);
    let inside = Port::bool("inside", "Whether the point lies in the field's box.").output(node);
    node.lowers(move |cx| {
        let field = cloud.read(cx).and_then(|cloud| fields::of(cx, cloud))?;
        let (value, position) = (field.read(cx, |cx| value.read(cx))?, position.read(cx)?);
        let blends =
            smooth.read(cx)? && matches!(value.ty, Type::Scalar | Type::Vector | Type::Colour);
        let spot =
            Spot::new(cx, field, position, if blends { Reach::Border } else { Reach::Voxel });
        let found = Vec::from_iter(value.vars().iter().map(|&var| {
            if var == Var::ZERO {
                return [var; 3];
            }
            let padded = field.padded(cx, var, Beyond::Edges);
            if blends {
                let arguments = (padded, spot.first, spot.shares);
                let (blended, least, most) = match least.is_read(cx) || most.is_read(cx) {
                    true => cx.call(Blend::<true>, arguments),
                    false => cx.call(Blend::<false>, arguments),
                };
                return [blended.0, least.0, most.0];
            }
            [cx.query("Fetch", (padded, spot.first), |(padded, at)| {
                padded.words.get(at as usize).copied().unwrap_or(0)
            }); 3]
        }));
        for (which, output) in [result, least, most].into_iter().enumerate() {
            output.give(cx, Value::new(value.ty, found.iter().map(|found| found[which])))?;
        }
        if gradient.is_read(cx) {
            let scalar = Scalar::from_value(value).map_err(|_| {
                cx.fail(format!("only a scalar has a gradient, and its value is {}", value.ty))
            })?;
            let slope = slope(cx, field, scalar.0, position);
            gradient.give(cx, slope)?;
        }
        inside.give(cx, spot.is_inside)
    })
}

/// The value of `var` at a point. Its slope goes on to the box's side, and no further.
pub(crate) fn blend(cx: &mut NodeContext, field: Field, var: Var, point: Vector) -> Scalar {
    let spot = Spot::new(cx, field, point, Reach::Box);
    cx.call(Blend::<false>, (field.padded(cx, var, Beyond::Slope), spot.first, spot.shares)).0
}

/// The gradient of `var` at a point: the differences between voxels, blended. So it has no steps.
pub(crate) fn slope(cx: &mut NodeContext, field: Field, var: Var, point: Vector) -> Vector {
    let (corner, counts) = extent(cx, field);
    Vector([0, 1, 2].map(|axis| {
        if field.flat && axis == 2 {
            return 0.0.into();
        }
        let (half, mut middle) = (field.voxel * 0.5, point.0[axis]);
        if !field.wraps[axis] {
            let low = corner.0[axis] + half;
            middle = middle.clamp(low, low + (counts.0[axis] - 1.0) * field.voxel);
        }
        let [ahead, behind] = [middle + half, middle - half].map(|along| {
            let mut point = point;
            point.0[axis] = along;
            blend(cx, field, var, point)
        });
        (ahead - behind) / field.voxel
    }))
}

const WHOLE: f32 = 8_388_608.0;

/// How far a point is followed.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// To the centres of the border round the field.
    Border,
    /// To the sides of its box.
    Box,
    /// As `Border`, but only as far as to tell which voxel it lies in.
    Voxel,
}

/// Where a point lies among the words of a padded copy.
struct Spot {
    /// The lowest of the corners round it.
    first: Int,
    /// How far it is from that towards the highest.
    shares: Vector,
    is_inside: Bool,
}

impl Spot {
    fn new(cx: &mut NodeContext, field: Field, point: Vector, reach: Reach) -> Self {
        let (corner, counts) = extent(cx, field);
        let (line, layer, is_flat): (Int, Int, Bool) =
            cx.query("Strides", field.lattice, |lattice| {
                let [x, y, _] = lattice.size.map(|count| count as i32 + 2);
                (x, if lattice.flat { 0 } else { x * y }, lattice.flat)
            });
        let mut spot = Self { first: 0.into(), shares: [0.0; 3].into(), is_inside: true.into() };
        let strides = [1.into(), line, layer].into_iter().take(if field.flat { 2 } else { 3 });
        for (axis, stride) in strides.enumerate() {
            let count = counts.0[axis];
            let mut along = (point.0[axis] - corner.0[axis]) * (1.0 / field.voxel);
            if field.wraps[axis] {
                along = along.modulo(count);
            } else {
                let is_within = along.at_least(0.0) & along.at_most(count);
                spot.is_inside =
                    spot.is_inside & if axis == 2 { is_within | is_flat } else { is_within };
            }
            // From here on the border's centre is at 0. With the bound first, NaN comes to that.
            let (along, low, high, last): (_, Scalar, _, _) = match reach {
                Reach::Border => (along + 0.5, 0.0.into(), count + 1.0, count),
                Reach::Box => (along + 0.5, 0.5.into(), count + 0.5, count),
                Reach::Voxel => (along + 1.0, 0.0.into(), count + 1.0, count + 1.0),
            };
            let along = low.max(along).min(high);
            let index = along.floor().min(last);
            // A float from 2^23 on counts in its low bits. Unlike a conversion, this is native code.
            let whole = Int((index + WHOLE).0) - WHOLE.to_bits() as i32;
            spot.first = spot.first + whole * stride;
            spot.shares.0[axis] = along - index;
        }
        spot
    }
}
