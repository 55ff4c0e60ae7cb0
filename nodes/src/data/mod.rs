//! Constants, attributes and variables.

mod attributes;
mod variables;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let constants = [
        constant(Type::Bool, "True or false."),
        constant(Type::Integer, "A whole number."),
        constant(Type::Scalar, "A number."),
        constant(Type::Vector, "A position, direction or velocity."),
        constant(Type::Rotation, "A rotation, in degrees about X, then Y, then Z."),
        constant(Type::Colour, "A colour in linear light, with alpha."),
    ];
    [constants.into(), attributes::nodes(), variables::nodes()].concat()
}
