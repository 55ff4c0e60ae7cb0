//! Single values that are kept from step to step.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![get_variable(), set_variable()]
}

fn get_variable() -> NodeType {
    let about = "Reads a single value that is kept from step to step, and that every cloud shares.";
    let node = &mut NodeType::new("get_variable", "Get Variable", about)
        .aliases(&["Detail Attribute", "Global"]);
    let name = Port::name("name", "The variable.").input(node);
    let value = Port::any("value", "0, false or white until it is first set.").output(node);
    node.gives(value, move |cx| {
        let variable = name.read(cx)?;
        moments::glide(cx, |cx| Ok(name.variable(cx, &variable)))
    })
}

fn set_variable() -> NodeType {
    let about = "Keeps a single value from step to step: a score, a cool-down.";
    let node = &mut NodeType::new("set_variable", "Set Variable", about)
        .aliases(&["Detail Attribute", "Global"]);
    let name = Port::name("name", "The variable.").input(node);
    let value = Port::any("value", "One value, not one for each particle.").per_step(node);
    node.runs(move |cx| {
        let (name, value) = (name, value).read(cx)?;
        attributes::set_variable(cx, &name, value)
    })
}
