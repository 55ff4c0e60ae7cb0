//! From one range of values to another.

use super::{by_component, operator};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![clamp(), rescale(), blend(), ramp()]
}

fn clamp() -> NodeType {
    let node =
        NodeType::new("clamp", "Clamp", "Keeps a value between two others.").aliases(&["Limit"]);
    let ports = [
        Port::number("value", "An integer, scalar, vector or colour."),
        Port::number("min", "The least result."),
        Port::number("max", "The greatest result.").default(1),
    ];
    let scalars = |[x, min, max]: [Scalar; 3]| x.clamp(min, max);
    operator(node, ports, scalars, Some(|[x, min, max]| x.max(min).min(max)))
}

fn rescale() -> NodeType {
    let node = &mut NodeType::new("rescale", "Rescale", "Maps a value from one range to another.")
        .aliases(&["Map Range", "Fit Range", "Remap", "Smoothstep"]);
    let value = Port::number("value", "An integer, scalar, vector or colour.").input(node);
    let from_min = Port::number("from_min", "The value that gives To Min.").input(node);
    let from_max = Port::number("from_max", "The value that gives To Max.").default(1).input(node);
    let to_min = Port::number("to_min", "One end of the result.").input(node);
    let to_max = Port::number("to_max", "The other end.").default(1).input(node);
    let about = "Stop at the ends, go on past them, or ease into them.";
    let mode = Port::choice("mode", &["clamp", "extend", "smooth"], about).input(node);
    let result = Port::number("result", "Of the widest input's type.").output(node);
    node.gives(result, move |cx| {
        let mode = mode.read(cx)?;
        let rescale = |[x, from_min, from_max, to_min, to_max]: [Scalar; 5]| {
            let share = share_of(x, from_min, from_max);
            let share = match &*mode {
                "extend" => share,
                "smooth" => share.clamp(0.0, 1.0).smooth(),
                _ => share.clamp(0.0, 1.0),
            };
            to_min.blend(to_max, share)
        };
        let values = Unified([value, from_min, from_max, to_min, to_max]).read(cx)?;
        Ok(by_component(values, rescale, None))
    })
}

/// How far `x` is from `start` to `end`. If those are equal, it steps from 0 to 1 there.
pub(super) fn share_of(x: Scalar, start: Scalar, end: Scalar) -> Scalar {
    start.equals(end).select(x.at_least(end).to_scalar(), (x - start) / (end - start))
}

fn blend() -> NodeType {
    let about = "Goes from A to B. Rotations turn the short way round.";
    let aliases = ["Mix", "Lerp", "Linear Interpolate", "Slerp"];
    let node = &mut NodeType::new("blend", "Blend", about).aliases(&aliases);
    let a = Port::any("a", "The result at 0.").input(node);
    let b = Port::any("b", "The result at 1.").default(1).input(node);
    let about = "Outside 0 to 1, it goes on past them.";
    let amount = Port::scalar("amount", about).default(0.5).range(0, 1).input(node);
    let result = Port::any("result", "Of the wider input's type.").output(node);
    node.gives(result, move |cx| {
        let ([a, b], amount) = (Unified([a, b]), amount).read(cx)?;
        match (Rotation::from_value(a), Rotation::from_value(b)) {
            _ if a.ty == Type::Any => Ok(a),
            (Ok(a), Ok(b)) => Ok(a.blend(b, amount).into()),
            _ if a.ty.fits(Type::Number) => {
                Ok(by_component([a, b], |[a, b]| a.blend(b, amount), None))
            }
            _ => Err(cx.fail(format!("a {} cannot be blended; choose one with If Value", a.ty))),
        }
    })
}

fn ramp() -> NodeType {
    let node =
        &mut NodeType::new("ramp", "Curve Ramp", "Looks a value up on a curve that you draw.")
            .aliases(&["FCurve", "Float Curve", "Ramp Parameter", "Curve"]);
    let about = "The place along the curve. Past its ends, it is level.";
    let value = Port::scalar("value", about).range(0, 1).input(node);
    let ramp = Port::ramp("ramp", "The curve's points.").input(node);
    let interpolation = interpolation_port().input(node);
    let result = Port::scalar("result", "The curve's height there.").output(node);
    node.gives(result, move |cx| {
        let [height] = interpolate((value, ramp, interpolation).read(cx)?);
        Ok(height)
    })
}

pub fn interpolation_port() -> PortOf<kind::Text> {
    let about = "How it goes from one point to the next.";
    Port::choice("interpolation", &["linear", "smooth", "hold"], about)
}

/// Looks `x` up in rows that each hold a place and `M` numbers.
pub fn interpolate<const N: usize, const M: usize>(
    (x, mut rows, how): (Scalar, Vec<[f32; N]>, String),
) -> [Scalar; M] {
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let numbers = |row: &[f32; N]| std::array::from_fn(|i| Scalar::from(row[i + 1]));
    let mut result: [Scalar; M] = numbers(&rows[0]);
    for (from, to) in rows.iter().zip(&rows[1..]) {
        let share = || share_of(x, from[0].into(), to[0].into()).clamp(0.0, 1.0);
        let share = match &*how {
            "hold" => x.at_least(to[0]).to_scalar(),
            "smooth" => share().smooth(),
            _ => share(),
        };
        let ends = numbers(to).into_iter().enumerate();
        for (i, next) in ends.filter(|&(i, _)| from[i + 1] != to[i + 1]) {
            result[i] = result[i].blend(next, share);
        }
    }
    result
}
