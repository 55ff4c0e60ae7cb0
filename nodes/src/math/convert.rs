//! From one type to another. Integers widen to scalars, and scalars to vectors, by themselves.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![to_integer(), to_scalar()]
}

fn to_integer() -> NodeType {
    NodeType::new("to_integer", "To Integer", "Rounds a scalar to an integer. NaN gives 0.")
        .aliases(&["Scalar to Integer", "Float to Integer"])
        .input(Port::scalar("value", "The number to round."))
        .input(Port::choice("rounding", &["nearest", "down", "up"], "Which way it goes."))
        .output(Port::integer("result", "It stops at ±2147483647."))
        .lower(|cx| {
            let value = cx.scalar("value")?;
            let whole = match &*cx.text("rounding")? {
                "down" => value,
                "up" => value.ceil(),
                _ => value.round(),
            };
            cx.result(whole.floor_to_int())
        })
}

fn to_scalar() -> NodeType {
    NodeType::new("to_scalar", "To Scalar", "An integer as a scalar, or a bool as 1 or 0.")
        .aliases(&["Integer to Scalar", "Boolean to Scalar"])
        .input(Port::any("value", "A bool, integer or scalar."))
        .output(Port::scalar("result", "The same number."))
        .lower(|cx| {
            let scalar = match Bool::from_value(cx.value("value")?) {
                Ok(flag) => flag.to_scalar(),
                Err(_) => cx.scalar("value")?,
            };
            cx.result(scalar)
        })
}
