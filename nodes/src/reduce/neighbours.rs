//! Finding neighbours, and reading their values.

use floe_graph_core::base::types::Context;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![neighbours(), neighbour_value()]
}

fn neighbours() -> NodeType {
    let about = "Finds the particles near each particle. What follows from it has a value for each \
        neighbour, until a reduction brings that back.";
    let aliases = [
        "Get Neighboring Particles",
        "Get Closest Points",
        "nearpoints",
        "pcopen",
        "Index of Nearest",
    ];
    let node = &mut NodeType::new("neighbours", "Neighbours", about).aliases(&aliases);
    let about = "How far to look. With Nearest, 0 means any distance.";
    let radius = Port::scalar("radius", about).least(0).default(1).range(0, 10).input(node);
    let about = "Keep only this many, the nearest; 0 keeps all.";
    let nearest = Port::integer("nearest", about).least(0).range(0, 32).input(node);
    let centre = Port::vector("centre", "Where to look from.").or_attribute("position").input(node);
    let about = "Whose particles to find; empty for this cloud. A particle never finds itself.";
    let cloud = Port::cloud("cloud", about).input(node);
    let about = "Read for that cloud's particles: which can be found.";
    let filter = Port::bool("filter", about).default(true).deferred().input(node);
    let about = "Read for that cloud's particles: how much further away each is still found. One \
        whose radius is negative is never found.";
    let their_radius = Port::scalar("their_radius", about).range(0, 10).deferred().input(node);
    let about = "For speed in a loop. Above 0, the pairs are listed this much further, and the \
        list serves the rest of the step, or until particles have moved half as far. The same \
        neighbours are found whatever it is.";
    let margin = Port::scalar("margin", about).least(0).range(0, 1).input(node);
    let about = "With a Margin, for a solver: the list also serves however far particles move, for \
        as long as this number stays the same and is not 0. Pairs that come from further are missed.";
    let trust = Port::integer("trust", about).input(node);
    let about = "Read for that cloud's particles: where each is found.";
    let theirs =
        Port::vector("their_position", about).or_attribute("position").deferred().input(node);
    let about = "Wire it to a reduction's Over, and to Neighbour Value.";
    let neighbours = Port::neighbours("neighbours", about).output(node);
    let offset = Port::vector("offset", "From the centre to the neighbour.").output(node);
    let distance = Port::scalar("distance", "The length of that.").output(node);
    node.lowers(move |cx| {
        let (centre, radius, nearest) = (centre, radius, nearest).read(cx)?;
        let radius =
            (radius.equals(0.0) & Int::from(0).less(nearest)).select(f32::MAX.into(), radius);
        let cloud = cloud.read(cx)?;
        let mut found = elements::search(cx, cloud, (centre, radius, nearest), |cx| {
            (theirs, their_radius, filter).read(cx)
        })?;
        let (kept_for, trusted) = (margin, trust).read(cx)?;
        if kept_for.0.context().max(trusted.0.context()) > Context::Step {
            return Err(
                cx.fail("Margin and Trust take one value for the whole cloud; wire a Maximum")
            );
        }
        if kept_for.0.known() != Some(0f32) {
            found = found.kept(kept_for, trusted);
        }
        neighbours.give(cx, found)?;
        offset.give(cx, found.offset())?;
        distance.give(cx, found.offset().length())
    })
}

fn neighbour_value() -> NodeType {
    let about = "What a wire carries for each neighbour.";
    let aliases = ["Get Data at Location", "Evaluate at Index", "Sample Index", "pcimport"];
    let node = &mut NodeType::new("neighbour_value", "Neighbour Value", about).aliases(&aliases);
    let neighbours = Port::neighbours("neighbours", "From a Neighbours node.").input(node);
    let about = "Read for the neighbour: wire a Get, or any math on Gets.";
    let value = Port::any("value", about).deferred().input(node);
    let result = Port::any("result", "One for each neighbour.").output(node);
    node.gives(result, move |cx| {
        let neighbours = neighbours.read(cx)?;
        elements::at_neighbour(cx, neighbours, |cx| value.read(cx))
    })
}
