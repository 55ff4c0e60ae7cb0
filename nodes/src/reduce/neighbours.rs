//! Finding neighbours, and reading their values.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![neighbours(), neighbour_value()]
}

fn neighbours() -> NodeType {
    NodeType::new("neighbours", "Neighbours", "Finds the particles near each particle. What follows from it has a value for each neighbour, until a reduction brings that back.")
        .aliases(&["Get Neighboring Particles", "Get Closest Points", "nearpoints", "pcopen", "Index of Nearest"])
        .input(Port::scalar("radius", "How far to look. With Nearest, 0 means any distance.").least(0).default(1).range(0, 10))
        .input(Port::integer("nearest", "Keep only this many, the nearest; 0 keeps all.").least(0).range(0, 32))
        .input(Port::vector("centre", "Where to look from.").or_attribute("position"))
        .input(Port::text("cloud", "Whose particles to find; empty for this cloud. A particle never finds itself."))
        .input(Port::bool("filter", "Read for that cloud's particles: which can be found.").default(true).deferred())
        .input(Port::scalar("their_radius", "Read for that cloud's particles: how much further away each is still found. One whose radius is negative is never found.").range(0, 10).deferred())
        .output(Port::neighbours("neighbours", "Wire it to a reduction's Over, and to Neighbour Value."))
        .output(Port::vector("offset", "From the centre to the neighbour."))
        .output(Port::scalar("distance", "The length of that."))
        .lower(|cx| {
            let (centre, radius, nearest) = (cx.vector("centre")?, cx.scalar("radius")?, cx.integer("nearest")?);
            let radius = (radius.equals(0.0) & Int::from(0).less(nearest)).select(f32::MAX.into(), radius);
            let cloud = cx.cloud("cloud")?;
            let found = cx.search(cloud, (centre, radius, nearest), |cx| Ok((cx.scalar("their_radius")?, cx.bool("filter")?)))?;
            cx.output("neighbours", found)?;
            cx.output("offset", found.offset())?;
            cx.output("distance", found.offset().length())
        })
}

fn neighbour_value() -> NodeType {
    NodeType::new("neighbour_value", "Neighbour Value", "What a wire carries for each neighbour.")
        .aliases(&["Get Data at Location", "Evaluate at Index", "Sample Index", "pcimport"])
        .input(Port::neighbours("neighbours", "From a Neighbours node."))
        .input(
            Port::any("value", "Read for the neighbour: wire a Get, or any math on Gets.")
                .deferred(),
        )
        .output(Port::any("result", "One for each neighbour."))
        .lower(|cx| {
            let neighbours = cx.neighbours("neighbours")?;
            let value = cx.at_neighbour(neighbours, |cx| cx.value("value"))?;
            cx.result(value)
        })
}
