//! Comparisons and logic.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let node = NodeType::new;
    let less = node("less", "Less Than", "Whether A < B.").aliases(&["<", "Compare"]);
    let greater = node("greater", "Greater Than", "Whether A > B.").aliases(&[">", "Compare"]);
    let at_most =
        node("at_most", "At Most", "Whether A ≤ B.").aliases(&["<=", "Less Than or Equal"]);
    let at_least =
        node("at_least", "At Least", "Whether A ≥ B.").aliases(&[">=", "Greater Than or Equal"]);
    let equal = node("equal", "Equal", "Whether A and B are the same, in every component.")
        .aliases(&["=="]);
    let not_equal = node("not_equal", "Not Equal", "Whether A and B differ, in any component.")
        .aliases(&["!="]);
    let exclusive_or = node("exclusive_or", "Exclusive Or", "Whether just one of A and B holds.")
        .aliases(&["xor"]);
    vec![
        order(less, |a, b| a.less(b), |a, b| a.less(b)),
        order(greater, |a, b| a.greater(b), |a, b| b.less(a)),
        order(at_most, |a, b| a.at_most(b), |a, b| !b.less(a)),
        order(at_least, |a, b| a.at_least(b), |a, b| !a.less(b)),
        equality(equal, true),
        equality(not_equal, false),
        gate(node("and", "And", "Whether A and B both hold."), true, |a, b| a & b),
        gate(node("or", "Or", "Whether A holds, or B, or both."), false, |a, b| a | b),
        gate(exclusive_or, false, |a, b| a ^ b),
        not(),
        is_finite(),
        is_option(),
    ]
}

fn is_option() -> NodeType {
    let about = "Whether a choice is a certain option, so that a compound can have a menu.";
    let node = &mut NodeType::new("is_option", "Is Option", about).aliases(&["Menu Switch"]);
    let choice = Port::text("choice", "Wire the compound's input.").input(node);
    let option = Port::text("option", "As files spell it.").input(node);
    let result = Port::bool("result", "The answer.").output(node);
    node.gives(result, move |cx| Ok((choice.read(cx)? == option.read(cx)?).into()))
}

pub(crate) type Test<T> = fn(T, T) -> Bool;

fn order(mut node: NodeType, scalars: Test<Scalar>, integers: Test<Int>) -> NodeType {
    let [a, b] = ["a", "b"].map(|id| Port::number(id, "An integer or a scalar.").input(&mut node));
    let result = Port::bool("result", "False if either is NaN.").output(&mut node);
    node.gives(result, move |cx| match Unified([a, b]).read(cx)?.map(Int::from_value) {
        [Ok(a), Ok(b)] => Ok(integers(a, b)),
        _ => Ok(scalars(a.read_as(cx)?, b.read_as(cx)?)),
    })
}

fn equality(mut node: NodeType, when_equal: bool) -> NodeType {
    let a = Port::any("a", "A value of any type.").input(&mut node);
    let b = Port::any("b", "One of the same type.").input(&mut node);
    let about = "Scalars no further apart than this count as the same.";
    let tolerance = Port::scalar("tolerance", about).least(0).input(&mut node);
    let result = Port::bool("result", "The answer.").output(&mut node);
    node.gives(result, move |cx| {
        Ok(are_equal(Unified([a, b]).read(cx)?, tolerance.read(cx)?) ^ !when_equal)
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

fn gate(mut node: NodeType, default: bool, function: Test<Bool>) -> NodeType {
    let a = Port::bool("a", "The first condition.").default(default).input(&mut node);
    let b = Port::bool("b", "The second.").default(default).input(&mut node);
    let result = Port::bool("result", "The answer.").output(&mut node);
    node.gives(result, move |cx| Ok(function(a.read(cx)?, b.read(cx)?)))
}

fn not() -> NodeType {
    let node = &mut NodeType::new("not", "Not", "The opposite of a condition.");
    let value = Port::bool("value", "The condition.").input(node);
    let result = Port::bool("result", "True where it is false.").output(node);
    node.gives(result, move |cx| Ok(!value.read(cx)?))
}

fn is_finite() -> NodeType {
    let about = "Whether a value holds neither a NaN nor an infinity.";
    let node = &mut NodeType::new("is_finite", "Is Finite", about).aliases(&["NaN"]);
    let value = Port::any("value", "A value of any type.").input(node);
    let result = Port::bool("result", "The answer.").output(node);
    node.gives(result, move |cx| {
        let value = value.read(cx)?;
        let floats = value.vars().iter().enumerate().filter(|&(index, _)| value.ty.is_float(index));
        Ok(floats.fold(Bool::from(true), |all, (_, &part)| all & Scalar(part).is_finite()))
    })
}
