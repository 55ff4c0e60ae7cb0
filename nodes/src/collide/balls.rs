//! Bounce Apart: the part of Collide Particles that takes pairs one after another.

use floe_graph_core::ir::Elements;

use super::solver::{Balls, Bounce, PADDING, SOLID, YIELDS};
use super::{SWEEPS, rebound};
use crate::prelude::*;
use crate::simulate::forces;

/// How hard the others press the particle on its supports, as a change of velocity.
const LOAD: &str = ".load";

pub fn node() -> NodeType {
    let about = "Bounces particles off one another as balls, by their mass. It takes the pairs in \
        turn, so momentum is kept and energy never rises, however many touch at once.";
    let node = NodeType::new("bounce_apart", "Bounce Apart", about);
    let node = &mut node.aliases(&["Contact Solver", "Impulse"]);
    let about = "The only neighbours in this cloud to consider. Left alone, it finds all that may \
        touch within the step, which is quicker.";
    let over = Port::neighbours("over", about).input(node);
    let about = "With Over, read for each neighbour: which to consider.";
    let which = Port::bool("where", about).default(true).deferred().input(node);
    let about = "Whether the others can hit this particle.";
    let among = Port::bool("among", about).default(true).input(node);
    let about = "The particle's full width.";
    let size = Port::scalar("size", about).or_attribute("size").least(0).input(node);
    let about = "The share of their closing speed that they part with.";
    let bounce = Port::scalar("bounce", about).default(0.5).range(0, 1).least(0).input(node);
    let friction = Port::scalar("friction", "How much they grip.").range(0, 1).least(0).input(node);
    let about = "Those at exactly the same point part at right angles to this.";
    let up = Port::vector("up", about).default([0, 0, 1]).input(node);
    node.runs(move |cx| {
        let (near, elements) = (over.read_if_given(cx)?, elements::current(cx));
        if !matches!(elements, Elements::Cloud(_)) {
            return Err(cx.fail("it runs only in a cloud's steps"));
        }
        let pairs = match near {
            Some(near) if near.are_of(elements) => Some(Each(near.pairs(which.read(cx)?))),
            Some(_) => return Err(over.fail(cx, "it takes neighbours in its own cloud")),
            None if which.is_given(cx) => {
                return Err(which.fail(cx, "it needs neighbours wired to `over`"));
            }
            None => None,
        };
        time::prevents_loop(cx, "particles that react to one another need not repeat");
        let (yields, is_solid) = (flow::live(cx), among.read(cx)?);
        let role = |has: Bool, bit: i32| has.select(Int::from(bit), Int::from(0));
        let (radius, gained) = (size.read(cx)?.abs() * 0.5, forces::gained(cx)?.length());
        let mass = cx.get::<Scalar>("mass")?.clamp(1e-12, 1e30);
        // A slow ball looks no further than its own edge. The overlap that it may come to is less
        // than half its radius, and is undone in the next step.
        let step = cx.settings().step_length();
        let flight = cx.get::<Vector>("velocity")?.length() * step;
        let reach = radius + gained * (PADDING * step) + (flight - radius * 0.5).max(0.0);
        let takes_part = (yields | is_solid) & !attributes::dead(cx) & (reach + mass).is_finite();
        let balls = Balls {
            pairs,
            role: Each(role(yields, YIELDS) + role(is_solid, SOLID)),
            radius: Each(radius),
            reach: Each(takes_part.select(reach, Scalar::from(-1.0))),
            bounce: Each(bounce.read(cx)?),
            friction: Each(friction.read(cx)?),
            mass: Each(mass),
            gained: Each(gained),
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
