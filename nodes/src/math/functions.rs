//! Functions of one number. Angles are in degrees, as on every node.

use super::operator;
use crate::prelude::*;

type Function<T> = fn([T; 1]) -> T;

fn value() -> [PortOf<Value>; 1] {
    [Port::number("value", "An integer, scalar, vector or colour.")]
}

/// One that widens integers.
fn real(id: &str, title: &str, about: &str, function: Function<Scalar>) -> NodeType {
    operator(NodeType::new(id, title, about), value(), function, None)
}

fn of_angle(id: &str, title: &str, function: Function<Scalar>) -> NodeType {
    let about = format!("The {id} of an angle in degrees.");
    let angle = Port::number("angle", "In degrees.").unit("°");
    operator(NodeType::new(id, title, &about), [angle], function, None)
}

pub fn nodes() -> Vec<NodeType> {
    let node = NodeType::new;
    let same: Option<Function<Int>> = Some(|[x]| x);
    let point = [
        Port::number("y", "The side opposite the angle."),
        Port::number("x", "The side beside it.").default(1),
    ];
    let negate = node("negate", "Negate", "The value with the other sign.");
    let absolute = node("absolute", "Absolute", "The value without its sign.");
    let sign = node("sign", "Sign", "−1, 0 or 1.");
    let round = node("round", "Round", "Rounds to the nearest whole number; halves go up.");
    let logarithm = node("logarithm", "Logarithm", "The natural logarithm.");
    let arcsine = "The angle with this sine, in degrees.";
    let arccosine = "The angle with this cosine, in degrees.";
    let arctangent = "The angle of the point (X, Y), from −180 to 180 degrees.";
    let arctangent = node("arctangent", "Arctangent", arctangent);
    vec![
        operator(negate, value(), |[x]| -x, Some(|[x]| Int::from(0) - x)),
        operator(absolute, value(), |[x]| x.abs(), Some(|[x]| x.max(Int::from(0) - x)))
            .aliases(&["Absolute Value", "abs"]),
        operator(sign, value(), |[x]| x.sign(), Some(|[x]| x.max(-1).min(1))),
        operator(node("floor", "Floor", "Rounds down."), value(), |[x]| x.floor(), same),
        operator(node("ceiling", "Ceiling", "Rounds up."), value(), |[x]| x.ceil(), same),
        operator(round, value(), |[x]| x.round(), same),
        real("fraction", "Fraction", "What is left above the whole number below.", |[x]| x.fract())
            .aliases(&["frac"]),
        real("square_root", "Square Root", "The square root; NaN below 0.", |[x]| x.sqrt())
            .aliases(&["sqrt"]),
        real("exponential", "Exponential", "e to the power of the value.", |[x]| x.exp())
            .aliases(&["exp"]),
        operator(logarithm, value().map(|port| port.default(1)), |[x]| x.ln(), None)
            .aliases(&["log", "ln"]),
        of_angle("sine", "Sine", |[x]| x.to_radians().sin()).aliases(&["sin"]),
        of_angle("cosine", "Cosine", |[x]| x.to_radians().cos()).aliases(&["cos"]),
        of_angle("tangent", "Tangent", |[x]| x.to_radians().tan()).aliases(&["tan"]),
        real("arcsine", "Arcsine", arcsine, |[x]| x.asin().to_degrees()).aliases(&["asin"]),
        real("arccosine", "Arccosine", arccosine, |[x]| x.acos().to_degrees()).aliases(&["acos"]),
        operator(arctangent, point, |[y, x]| y.atan2(x).to_degrees(), None)
            .aliases(&["atan", "atan2"]),
    ]
}
