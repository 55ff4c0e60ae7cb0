//! Constants, attributes and variables.

mod attributes;
mod variables;

use floe_graph_core::compiler::library::title_case;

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

/// A node that gives back what is typed into it.
fn constant(ty: Type, description: &str) -> NodeType {
    let node = &mut NodeType::new(ty.name(), &title_case(ty.name()), description)
        .aliases(&["Constant", "Parameter"]);
    let value = Port::of("value", ty, "Type it in, or expose it as a parameter.").input(node);
    let same = Port::of("value", ty, "The same value.").output(node);
    node.gives(same, move |cx| value.read(cx))
}
