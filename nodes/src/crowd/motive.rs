//! Motives: the named parts of what an agent wants to do.

use crate::prelude::*;
use crate::simulate::forces;

pub fn nodes() -> Vec<NodeType> {
    vec![motive(), get_motive()]
}

/// The attribute that holds the motive named by an input.
fn attribute(cx: &mut NodeContext, name: Input<kind::Name>) -> Lowered<String> {
    Ok(format!("motive_{}", name.read(cx)?))
}

fn motive() -> NodeType {
    let about = "Adds a weighted urge to the agent's acceleration, and keeps it in the attribute \
        `motive_NAME`, to be shown or reasoned about.";
    let aliases = ["Incentive", "Steering Behaviour", "POP Steer"];
    let node = &mut NodeType::new("motive", "Motive", about).aliases(&aliases);
    let about = "Such as order, fear, hatred, laziness or inertia.";
    let name = Port::name("name", about).default("order").input(node);
    let about = "The acceleration that the agent wants.";
    let vector = Port::vector("vector", about).unit("/s²").handle(Handle::Direction).input(node);
    let about = "How much it heeds it. Wire a Random or an attribute for a varied crowd.";
    let weight = Port::scalar("weight", about).default(1).range(0, 4).input(node);
    node.runs(move |cx| {
        let (name, weighted) = (attribute(cx, name)?, vector.read(cx)? * weight.read(cx)?);
        cx.set(&name, weighted)?;
        forces::accelerate(cx, weighted)
    })
}

fn get_motive() -> NodeType {
    let about = "Reads a motive back, as it was when its Motive node last ran for the agent.";
    let node = &mut NodeType::new("get_motive", "Get Motive", about);
    let name = Port::name("name", "The motive.").default("order").input(node);
    let vector_out = Port::vector("vector", "Times its weight.").unit("/s²").output(node);
    let strength = Port::scalar("strength", "The length of that.").unit("/s²").output(node);
    node.lowers(move |cx| {
        let attribute = attribute(cx, name)?;
        name.attribute(cx, &attribute);
        let vector: Vector = cx.get(&attribute)?;
        vector_out.give(cx, vector)?;
        strength.give(cx, vector.length())
    })
}
