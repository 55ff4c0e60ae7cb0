//! Bounce Apart: the part of Collide Particles that takes pairs one after another.

use floe_graph_core::ir::Elements;

use super::solver::{Balls, Bounce};
use super::{SWEEPS, rebound};
use crate::prelude::*;
use crate::simulate::forces;

/// How hard the others press the particle on its supports, as a change of velocity.
const LOAD: &str = ".load";

pub fn node() -> NodeType {
    let about = "Bounces neighbours off one another as balls, by their mass. It takes the pairs in \
        turn, so momentum is kept and energy never rises, however many touch at once.";
    let node = NodeType::new("bounce_apart", "Bounce Apart", about);
    let node = &mut node.aliases(&["Contact Solver", "Impulse"]);
    let about = "Neighbours in this cloud that may touch within the step.";
    let over = Port::neighbours("over", about).input(node);
    let about = "Read for each neighbour: which to consider.";
    let which = Port::bool("where", about).default(true).deferred().input(node);
    let about = "The particle's full width.";
    let size = Port::scalar("size", about).or_attribute("size").least(0).input(node);
    let about = "The share of their closing speed that they part with.";
    let bounce = Port::scalar("bounce", about).default(0.5).range(0, 1).least(0).input(node);
    let friction = Port::scalar("friction", "How much they grip.").range(0, 1).least(0).input(node);
    let about = "Those at exactly the same point part at right angles to this.";
    let up = Port::vector("up", about).default([0, 0, 1]).input(node);
    node.runs(move |cx| {
        let (near, elements) = (over.read(cx)?, elements::current(cx));
        if !matches!(elements, Elements::Cloud(_)) || !near.are_of(elements) {
            let message = "it takes neighbours in its own cloud, from the cloud's steps";
            return Err(over.fail(cx, message));
        }
        let balls = Balls {
            pairs: Each(near.pairs(which.read(cx)?)),
            live: Each(flow::live(cx) & !attributes::dead(cx)),
            size: Each(size.read(cx)?),
            bounce: Each(bounce.read(cx)?),
            friction: Each(friction.read(cx)?),
            mass: Each(cx.get("mass")?),
            gained: Each(forces::gained(cx)?.length()),
            up: Each(up.read(cx)?),
            supports: rebound::supports(cx)?,
        };
        let is_loaded = !balls.supports.is_empty();
        let solver = Bounce {
            load: is_loaded
                .then(|| attributes::columns(cx, LOAD, Type::Vector))
                .transpose()?
                .map(|at| at.start),
            position: attributes::columns(cx, "position", Type::Vector)?.start,
            velocity: attributes::columns(cx, "velocity", Type::Vector)?.start,
            // A leap to where they meet could cross a thin wall unseen.
            leaps: !SWEEPS.is_made(cx),
        };
        cx.act(solver, balls)?;
        if is_loaded {
            let load = cx.get(LOAD)?;
            forces::gain(cx, load)?;
        }
        Ok(())
    })
}
