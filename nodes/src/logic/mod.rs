//! Comparisons and logic.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let node = NodeType::new;
    vec![
        order(
            node("less", "Less Than", "Whether A < B.").aliases(&["<", "Compare"]),
            |a, b| a.less(b),
            |a, b| a.less(b),
        ),
        order(
            node("greater", "Greater Than", "Whether A > B.").aliases(&[">", "Compare"]),
            |a, b| a.greater(b),
            |a, b| b.less(a),
        ),
        order(
            node("at_most", "At Most", "Whether A ≤ B.").aliases(&["<=", "Less Than or Equal"]),
            |a, b| a.at_most(b),
            |a, b| !b.less(a),
        ),
        order(
            node("at_least", "At Least", "Whether A ≥ B.")
                .aliases(&[">=", "Greater Than or Equal"]),
            |a, b| a.at_least(b),
            |a, b| !a.less(b),
        ),
        equality(
            node("equal", "Equal", "Whether A and B are the same, in every component.")
                .aliases(&["=="]),
            true,
        ),
        equality(
            node("not_equal", "Not Equal", "Whether A and B differ, in any component.")
                .aliases(&["!="]),
            false,
        ),
        gate(node("and", "And", "Whether A and B both hold."), true, |a, b| a & b),
        gate(node("or", "Or", "Whether A holds, or B, or both."), false, |a, b| a | b),
        gate(
            node("exclusive_or", "Exclusive Or", "Whether just one of A and B holds.")
                .aliases(&["xor"]),
            false,
            |a, b| a ^ b,
        ),
        not(),
        is_finite(),
    ]
}

fn order(
    node: NodeType,
    scalars: fn(Scalar, Scalar) -> Bool,
    integers: fn(Int, Int) -> Bool,
) -> NodeType {
    node.input(Port::number("a", "An integer or a scalar."))
        .input(Port::number("b", "An integer or a scalar."))
        .output(Port::bool("result", "False if either is NaN."))
        .lower(move |cx| {
            let result = match cx.unified(["a", "b"])?.map(Int::from_value) {
                [Ok(a), Ok(b)] => integers(a, b),
                _ => scalars(cx.scalar("a")?, cx.scalar("b")?),
            };
            cx.result(result)
        })
}

fn equality(node: NodeType, when_equal: bool) -> NodeType {
    node.input(Port::any("a", "A value of any type."))
        .input(Port::any("b", "One of the same type."))
        .input(
            Port::scalar("tolerance", "Scalars no further apart than this count as the same.")
                .least(0),
        )
        .output(Port::bool("result", "The answer."))
        .lower(move |cx| {
            let same = are_equal(cx.unified(["a", "b"])?, cx.scalar("tolerance")?);
            cx.result(same ^ !when_equal)
        })
}

/// Of two values that have one type, in every component.
pub(crate) fn are_equal([a, b]: [Value; 2], tolerance: Scalar) -> Bool {
    let parts = a.vars().iter().zip(b.vars()).enumerate();
    parts.fold(true.into(), |same: Bool, (index, (&x, &y))| {
        same & match (a.ty.is_float(index), tolerance.0.known()) {
            (false, _) => Int(x).equals(Int(y)),
            (true, Some(0f32)) => Scalar(x).equals(Scalar(y)),
            (true, _) => (Scalar(x) - Scalar(y)).abs().at_most(tolerance),
        }
    })
}

fn gate(node: NodeType, default: bool, function: fn(Bool, Bool) -> Bool) -> NodeType {
    node.input(Port::bool("a", "The first condition.").default(default))
        .input(Port::bool("b", "The second.").default(default))
        .output(Port::bool("result", "The answer."))
        .lower(move |cx| {
            let (a, b) = (cx.bool("a")?, cx.bool("b")?);
            cx.result(function(a, b))
        })
}

fn not() -> NodeType {
    NodeType::new("not", "Not", "The opposite of a condition.")
        .input(Port::bool("value", "The condition."))
        .output(Port::bool("result", "True where it is false."))
        .lower(|cx| {
            let value = cx.bool("value")?;
            cx.result(!value)
        })
}

fn is_finite() -> NodeType {
    NodeType::new("is_finite", "Is Finite", "Whether a value holds neither a NaN nor an infinity.")
        .aliases(&["NaN"])
        .input(Port::any("value", "A value of any type."))
        .output(Port::bool("result", "The answer."))
        .lower(|cx| {
            let value = cx.value("value")?;
            let floats =
                value.vars().iter().enumerate().filter(|&(index, _)| value.ty.is_float(index));
            cx.result(
                floats.fold(Bool::from(true), |all, (_, &part)| all & Scalar(part).is_finite()),
            )
        })
}
