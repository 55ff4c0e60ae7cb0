//! From one type to another. Integers widen to scalars, and scalars to vectors, by themselves.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![to_integer(), to_scalar()]
}

fn to_integer() -> NodeType {
    let about = "Rounds a scalar to an integer. NaN gives 0.";
    let node = &mut NodeType::new("to_integer", "To Integer", about)
        .aliases(&["Scalar to Integer", "Float to Integer"]);
    let value = Port::scalar("value", "The number to round.").input(node);
    let rounding =
        Port::choice("rounding", &["nearest", "down", "up"], "Which way it goes.").input(node);
    let result = Port::integer("result", "It stops at ±2147483647.").output(node);
    node.gives(result, move |cx| {
        let value = value.read(cx)?;
        let whole = match &*rounding.read(cx)? {
            "down" => value,
            "up" => value.ceil(),
            _ => value.round(),
        };
        Ok(whole.floor_to_int())
    })
}

fn to_scalar() -> NodeType {
    let about = "An integer as a scalar, or a bool as 1 or 0.";
    let node = &mut NodeType::new("to_scalar", "To Scalar", about)
        .aliases(&["Integer to Scalar", "Boolean to Scalar"]);
    let value = Port::any("value", "A bool, integer or scalar.").input(node);
    let result = Port::scalar("result", "The same number.").output(node);
    node.gives(result, move |cx| match Bool::from_value(value.read(cx)?) {
        Ok(flag) => Ok(flag.to_scalar()),
        Err(_) => value.read_as(cx),
    })
}
