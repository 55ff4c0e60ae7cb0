//! Bounce Apart: the part of Collide Particles that takes pairs one after another.

use super::solver::Bounce;
use floe_graph_core::ir::Elements;

use super::{SWEEPS, rebound};
use crate::prelude::*;
use crate::simulate::forces;

/// How hard the others press the particle on its supports, as a change of velocity.
const LOAD: &str = ".load";

pub fn node() -> NodeType {
    let about = "Bounces neighbours off one another as balls, by their mass. It takes the pairs in \
        turn, so momentum is kept and energy never rises, however many touch at once.";
    let up = "Those at exactly the same point part at right angles to this.";
    NodeType::new("bounce_apart", "Bounce Apart", about)
        .aliases(&["Contact Solver", "Impulse"])
        .input(Port::neighbours("over", "Neighbours in this cloud that may touch within the step."))
        .input(
            Port::bool("where", "Read for each neighbour: which to consider.")
                .default(true)
                .deferred(),
        )
        .input(Port::scalar("size", "The particle's full width.").or_attribute("size").least(0))
        .input(
            Port::scalar("bounce", "The share of their closing speed that they part with.")
                .default(0.5)
                .range(0, 1)
                .least(0),
        )
        .input(Port::scalar("friction", "How much they grip.").range(0, 1).least(0))
        .input(Port::vector("up", up).default([0, 0, 1]))
        .executes()
        .lower(lower)
}

fn lower(cx: &mut NodeContext) -> Lowered {
    let (near, elements) = (cx.neighbours("over")?, cx.elements());
    if !matches!(elements, Elements::Cloud(_)) || !near.are_of(elements) {
        return Err(
            cx.fail_at("over", "it takes neighbours in its own cloud, from the cloud's steps")
        );
    }
    let mut arguments = vec![near.pairs(cx.bool("where")?), (cx.live() & !cx.dead()).0];
    for port in ["size", "bounce", "friction"] {
        arguments.push(cx.scalar(port)?.0);
    }
    arguments.extend([cx.get::<Scalar>("mass")?.0, forces::gained(cx)?.length().0]);
    arguments.extend(cx.vector("up")?.vars());
    let supports = rebound::supports(cx)?;
    let load = (!supports.is_empty()).then(|| cx.columns(LOAD, Type::Vector)).transpose()?;
    let bounce = Bounce {
        position: cx.columns("position", Type::Vector)?.start,
        velocity: cx.columns("velocity", Type::Vector)?.start,
        load: load.as_ref().map(|columns| columns.start),
        // A leap to where they meet could cross a thin wall unseen.
        leaps: !cx.is_noted(SWEEPS),
    };
    cx.act(bounce, &[arguments, supports].concat())?;
    if load.is_some() {
        let load = cx.get(LOAD)?;
        forces::gain(cx, load)?;
    }
    Ok(())
}
