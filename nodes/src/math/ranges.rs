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
    operator(
        node,
        ports,
        |[x, min, max]| x.clamp(min, max),
        Some(|[x, min, max]| x.max(min).min(max)),
    )
}

fn rescale() -> NodeType {
    NodeType::new("rescale", "Rescale", "Maps a value from one range to another.")
        .aliases(&["Map Range", "Fit Range", "Remap", "Smoothstep"])
        .input(Port::number("value", "An integer, scalar, vector or colour."))
        .input(Port::number("from_min", "The value that gives To Min."))
        .input(Port::number("from_max", "The value that gives To Max.").default(1))
        .input(Port::number("to_min", "One end of the result."))
        .input(Port::number("to_max", "The other end.").default(1))
        .input(Port::choice(
            "mode",
            &["clamp", "extend", "smooth"],
            "Stop at the ends, go on past them, or ease into them.",
        ))
        .output(Port::number("result", "Of the widest input's type."))
        .lower(|cx| {
            let mode = cx.text("mode")?;
            let rescale = |[x, from_min, from_max, to_min, to_max]: [Scalar; 5]| {
                let share = share_of(x, from_min, from_max);
                let share = match &*mode {
                    "extend" => share,
                    "smooth" => share.clamp(0.0, 1.0).smooth(),
                    _ => share.clamp(0.0, 1.0),
                };
                to_min.blend(to_max, share)
            };
            let values = cx.unified(["value", "from_min", "from_max", "to_min", "to_max"])?;
            cx.result(by_component(values, rescale, None))
        })
}

/// How far `x` is from `start` to `end`. If those are equal, it steps from 0 to 1 there.
pub(super) fn share_of(x: Scalar, start: Scalar, end: Scalar) -> Scalar {
    start.equals(end).select(x.at_least(end).to_scalar(), (x - start) / (end - start))
}

fn blend() -> NodeType {
    NodeType::new("blend", "Blend", "Goes from A to B. Rotations turn the short way round.")
        .aliases(&["Mix", "Lerp", "Linear Interpolate", "Slerp"])
        .input(Port::any("a", "The result at 0."))
        .input(Port::any("b", "The result at 1.").default(1))
        .input(
            Port::scalar("amount", "Outside 0 to 1, it goes on past them.")
                .default(0.5)
                .range(0, 1),
        )
        .output(Port::any("result", "Of the wider input's type."))
        .lower(|cx| {
            let ([a, b], amount) = (cx.unified(["a", "b"])?, cx.scalar("amount")?);
            match (Rotation::from_value(a), Rotation::from_value(b)) {
                _ if a.ty == Type::Any => cx.result(a),
                (Ok(a), Ok(b)) => cx.result(a.blend(b, amount)),
                _ if a.ty.fits(Type::Number) => {
                    cx.result(by_component([a, b], |[a, b]| a.blend(b, amount), None))
                }
                _ => {
                    Err(cx.fail(format!("a {} cannot be blended; choose one with If Value", a.ty)))
                }
            }
        })
}

fn ramp() -> NodeType {
    NodeType::new("ramp", "Curve Ramp", "Looks a value up on a curve that you draw.")
        .aliases(&["FCurve", "Float Curve", "Ramp Parameter", "Curve"])
        .input(
            Port::scalar("value", "The place along the curve. Past its ends, it is level.")
                .range(0, 1),
        )
        .input(Port::ramp("ramp", "The curve's points."))
        .input(interpolation_port())
        .output(Port::scalar("result", "The curve's height there."))
        .lower(|cx| {
            let [height] = interpolate::<2, 1>(cx, "ramp")?;
            cx.result(height)
        })
}

pub fn interpolation_port() -> PortOf<kind::Text> {
    Port::choice(
        "interpolation",
        &["linear", "smooth", "hold"],
        "How it goes from one point to the next.",
    )
}

/// Looks the input `value` up in rows that each hold a place and `M` numbers.
pub fn interpolate<const N: usize, const M: usize>(
    cx: &mut NodeContext,
    port: &str,
) -> Lowered<[Scalar; M]> {
    let (x, mut rows, how) = (cx.scalar("value")?, cx.rows::<N>(port)?, cx.text("interpolation")?);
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
        for (i, next) in
            numbers(to).into_iter().enumerate().filter(|&(i, _)| from[i + 1] != to[i + 1])
        {
            result[i] = result[i].blend(next, share);
        }
    }
    Ok(result)
}
