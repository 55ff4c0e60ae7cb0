//! Moving particles, and ending them.

pub(crate) mod flight;
pub(crate) mod forces;

use floe_graph_core::document::attributes::{AGE, SHARE};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    [forces::nodes(), vec![simulate(), compound!("align"), age_limit(), life(), delete()]].concat()
}

/// The attribute in which Age Limit keeps its limit.
pub(crate) const LIFETIME: &str = "lifetime";

fn simulate() -> NodeType {
    let about = "Adds force / mass × substep to the velocity, less what drags take, moves the \
        particle by velocity × substep, and clears the force.";
    let aliases = ["Move", "Integrate", "POP Solver"];
    let node = &mut NodeType::new("simulate", "Simulate Particles", about).aliases(&aliases);
    node.runs(move |cx| {
        let moved = forces::apply(cx)? * (flight::left(cx)? * cx.settings().step_length());
        let position = cx.get::<Vector>("position")? + moved;
        cx.set("position", position)?;
        if flow::live(cx).0.known() == Some(true) {
            flight::MOVES_ALL.make(cx);
        }
        flight::arrive(cx)
    })
}

fn age_limit() -> NodeType {
    let about =
        "Deletes a particle that is older than a limit, and keeps the limit in its `lifetime`.";
    let aliases = [
        "Set Particle Age Limit",
        "Delete Particle at Age Limit",
        "Lifetime",
        "Life Expectancy",
        "Age",
    ];
    let node = &mut NodeType::new("age_limit", "Age Limit", about).aliases(&aliases);
    let about = "The limit. Wire a Random for lives of different lengths.";
    let seconds =
        Port::scalar("seconds", about).default(2).unit("s").range(0, 20).least(0).input(node);
    node.runs(move |cx| {
        let (limit, age) = (seconds.read(cx)?, cx.get::<Scalar>(AGE)?);
        cx.set(LIFETIME, limit)?;
        // Rounding must not cost a particle its last frame.
        let step = cx.settings().step_length();
        let is_over = age.greater(limit * (1.0 + 4e-7) + step / 1024.0);
        let moment = ((age - limit) / step).min(cx.get::<Scalar>(SHARE)?);
        flight::delete(cx, is_over, moment)
    })
}

fn life() -> NodeType {
    let node = &mut NodeType::new("life", "Life", "How far the particle is through its life.")
        .aliases(&["Age Percentage", "Normalized Age", "nage", "Energy", "On Death", "Just Born"]);
    let about = "Age / `lifetime`, from 0 to 1. Read it below an Age Limit; without one it is 0.";
    let fraction = Port::scalar("fraction", about).output(node);
    let about = "True once in its life: the first time that it comes past here.";
    let newborn = Port::bool("newborn", about).output(node);
    let about = "Whether a node above has deleted it. It goes at the end of the cloud's steps.";
    let dying_out = Port::bool("dying", about).output(node);
    node.lowers(move |cx| {
        if fraction.is_read(cx) {
            let (age, lifetime) = (cx.get::<Scalar>(AGE)?, cx.get::<Scalar>(LIFETIME)?);
            fraction.give(cx, age.over(lifetime).clamp(0.0, 1.0))?;
        }
        if newborn.is_read(cx) {
            let is_newborn = time::is_newborn(cx);
            newborn.give(cx, is_newborn)?;
        }
        let dying = attributes::dead(cx);
        dying_out.give(cx, dying)
    })
}

fn delete() -> NodeType {
    let about = "Deletes the particle at the end of the cloud's steps. From here on, reductions \
        and neighbours leave it out.";
    let aliases = ["Delete Point", "Kill", "POP Kill"];
    let node = &mut NodeType::new("delete", "Delete", about).aliases(&aliases);
    let condition = Port::bool("condition", "Which particles.").default(true).input(node);
    node.runs(move |cx| {
        let (condition, moment) = (condition.read(cx)?, flight::now(cx)?);
        flight::delete(cx, condition, moment)
    })
}
