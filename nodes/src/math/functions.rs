//! Functions of one number. Angles are in degrees, as on every node.

use super::operator;
use crate::prelude::*;

fn value() -> [PortOf<Value>; 1] {
    [Port::number("value", "An integer, scalar, vector or colour.")]
}

fn angle() -> [PortOf<Value>; 1] {
    [Port::number("angle", "In degrees.").unit("°")]
}

pub fn nodes() -> Vec<NodeType> {
    let node = NodeType::new;
    let same: Option<fn([Int; 1]) -> Int> = Some(|[x]| x);
    let point = [
        Port::number("y", "The side opposite the angle."),
        Port::number("x", "The side beside it.").default(1),
    ];
    vec![
        operator(
            node("negate", "Negate", "The value with the other sign."),
            value(),
            |[x]| -x,
            Some(|[x]| Int::from(0) - x),
        ),
        operator(
            node("absolute", "Absolute", "The value without its sign.")
                .aliases(&["Absolute Value", "abs"]),
            value(),
            |[x]| x.abs(),
            Some(|[x]| x.max(Int::from(0) - x)),
        ),
        operator(
            node("sign", "Sign", "−1, 0 or 1."),
            value(),
            |[x]| x.sign(),
            Some(|[x]| x.max(-1).min(1)),
        ),
        operator(node("floor", "Floor", "Rounds down."), value(), |[x]| x.floor(), same),
        operator(node("ceiling", "Ceiling", "Rounds up."), value(), |[x]| x.ceil(), same),
        operator(
            node("round", "Round", "Rounds to the nearest whole number; halves go up."),
            value(),
            |[x]| x.round(),
            same,
        ),
        operator(
            node("fraction", "Fraction", "What is left above the whole number below.")
                .aliases(&["frac"]),
            value(),
            |[x]| x.fract(),
            None,
        ),
        operator(
            node("square_root", "Square Root", "The square root; NaN below 0.").aliases(&["sqrt"]),
            value(),
            |[x]| x.sqrt(),
            None,
        ),
        operator(
            node("exponential", "Exponential", "e to the power of the value.").aliases(&["exp"]),
            value(),
            |[x]| x.exp(),
            None,
        ),
        operator(
            node("logarithm", "Logarithm", "The natural logarithm.").aliases(&["log", "ln"]),
            value().map(|port| port.default(1)),
            |[x]| x.ln(),
            None,
        ),
        operator(
            node("sine", "Sine", "The sine of an angle in degrees.").aliases(&["sin"]),
            angle(),
            |[x]| x.to_radians().sin(),
            None,
        ),
        operator(
            node("cosine", "Cosine", "The cosine of an angle in degrees.").aliases(&["cos"]),
            angle(),
            |[x]| x.to_radians().cos(),
            None,
        ),
        operator(
            node("tangent", "Tangent", "The tangent of an angle in degrees.").aliases(&["tan"]),
            angle(),
            |[x]| x.to_radians().tan(),
            None,
        ),
        operator(
            node("arcsine", "Arcsine", "The angle with this sine, in degrees.").aliases(&["asin"]),
            value(),
            |[x]| x.asin().to_degrees(),
            None,
        ),
        operator(
            node("arccosine", "Arccosine", "The angle with this cosine, in degrees.")
                .aliases(&["acos"]),
            value(),
            |[x]| x.acos().to_degrees(),
            None,
        ),
        operator(
            node(
                "arctangent",
                "Arctangent",
                "The angle of the point (X, Y), from −180 to 180 degrees.",
            )
            .aliases(&["atan", "atan2"]),
            point,
            |[y, x]| y.atan2(x).to_degrees(),
            None,
        ),
    ]
}
