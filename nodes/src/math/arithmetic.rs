//! Operators with two inputs.

use super::operator;
use crate::prelude::*;

fn a_and_b(b: i32) -> [PortOf<Value>; 2] {
    let any = "An integer, scalar, vector or colour.";
    [Port::number("a", any), Port::number("b", any).default(b)]
}

pub fn nodes() -> Vec<NodeType> {
    let node = NodeType::new;
    let add = node("add", "Add", "A + B.").aliases(&["Plus", "+"]);
    let subtract = node("subtract", "Subtract", "A − B.").aliases(&["Minus", "-"]);
    let multiply =
        node("multiply", "Multiply", "A × B, component by component.").aliases(&["Times", "*"]);
    let about = "A / B. Integers give a scalar, and dividing by 0 an infinity or a NaN.";
    let divide = node("divide", "Divide", about).aliases(&["Divide by Scalar", "/"]);
    let modulo = node("modulo", "Modulo", "The remainder of A / B, with the sign of B; 0 if B is.")
        .aliases(&["Remainder", "Wrap", "%"]);
    let power = node("power", "Power", "A to the power of B.").aliases(&["Exponent", "pow"]);
    let smaller =
        node("smaller", "Smaller", "The smaller of A and B.").aliases(&["Min", "Minimum"]);
    let larger = node("larger", "Larger", "The larger of A and B.").aliases(&["Max", "Maximum"]);
    vec![
        operator(add, a_and_b(0), |[a, b]| a + b, Some(|[a, b]| a + b)),
        operator(subtract, a_and_b(0), |[a, b]| a - b, Some(|[a, b]| a - b)),
        operator(multiply, a_and_b(1), |[a, b]| a * b, Some(|[a, b]| a * b)),
        operator(divide, a_and_b(1), |[a, b]| a / b, None),
        operator(modulo, a_and_b(1), |[a, b]| a.modulo(b), Some(|[a, b]| a.modulo(b))),
        operator(power, a_and_b(2), |[a, b]| a.pow(b), None),
        operator(smaller, a_and_b(0), |[a, b]| a.min(b), Some(|[a, b]| a.min(b))),
        operator(larger, a_and_b(0), |[a, b]| a.max(b), Some(|[a, b]| a.max(b))),
    ]
}
