//! Motives: the named parts of what an agent wants to do.

use crate::prelude::*;
use crate::simulate::forces;

pub fn nodes() -> Vec<NodeType> {
    vec![motive(), get_motive()]
}

/// The attribute that holds the motive named by the input `name`.
fn attribute(cx: &mut NodeContext) -> Lowered<String> {
    Ok(format!("motive_{}", cx.name("name")?))
}

fn motive() -> NodeType {
    NodeType::new("motive", "Motive", "Adds a weighted urge to the agent's acceleration, and keeps it in the attribute `motive_NAME`, to be shown or reasoned about.")
        .aliases(&["Incentive", "Steering Behaviour", "POP Steer"])
        .input(Port::text("name", "Such as order, fear, hatred, laziness or inertia.").default("order"))
        .input(Port::vector("vector", "The acceleration that the agent wants.").unit("/s²").handle(Handle::Direction))
        .input(Port::scalar("weight", "How much it heeds it. Wire a Random or an attribute for a varied crowd.").default(1).range(0, 4))
        .executes()
        .lower(|cx| {
            let (name, weighted) = (attribute(cx)?, cx.vector("vector")? * cx.scalar("weight")?);
            cx.set(&name, weighted)?;
            forces::accelerate(cx, weighted)
        })
}

fn get_motive() -> NodeType {
    NodeType::new(
        "get_motive",
        "Get Motive",
        "Reads a motive back, as it was when its Motive node last ran for the agent.",
    )
    .input(Port::text("name", "The motive.").default("order"))
    .output(Port::vector("vector", "Times its weight.").unit("/s²"))
    .output(Port::scalar("strength", "The length of that.").unit("/s²"))
    .lower(|cx| {
        let name = attribute(cx)?;
        cx.get_value(&name, Some("name"));
        let vector: Vector = cx.get(&name)?;
        cx.output("vector", vector)?;
        cx.output("strength", vector.length())
    })
}
