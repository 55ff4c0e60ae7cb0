//! Single values that are kept from step to step.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![get_variable(), set_variable()]
}

fn get_variable() -> NodeType {
    NodeType::new(
        "get_variable",
        "Get Variable",
        "Reads a single value that is kept from step to step, and that every cloud shares.",
    )
    .aliases(&["Detail Attribute", "Global"])
    .input(Port::text("name", "The variable."))
    .output(Port::any("value", "0, false or white until it is first set."))
    .lower(|cx| {
        let name = cx.name("name")?;
        let value = cx.glide(|cx| Ok(cx.get_variable(&name, "name")))?;
        cx.result(value)
    })
}

fn set_variable() -> NodeType {
    NodeType::new(
        "set_variable",
        "Set Variable",
        "Keeps a single value from step to step: a score, a cool-down.",
    )
    .aliases(&["Detail Attribute", "Global"])
    .input(Port::text("name", "The variable."))
    .input(Port::any("value", "One value, not one for each particle."))
    .executes()
    .lower(|cx| {
        let (name, value) = (cx.name("name")?, cx.per_step("value")?);
        cx.set_variable(&name, value)
    })
}
