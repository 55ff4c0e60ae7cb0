//! Moving particles, and ending them.

pub(crate) mod flight;
pub(crate) mod forces;

use floe_graph_core::document::attributes::{AGE, SHARE};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    [forces::nodes(), vec![simulate(), compound!("align"), age_limit(), life(), delete()]].concat()
}

/// The attribute in which Age Limit keeps its limit.
const LIFETIME: &str = "lifetime";

fn simulate() -> NodeType {
    let about = "Adds force / mass × substep to the velocity, less what drags take, moves the \
        particle by velocity × substep, and clears the force.";
    NodeType::new("simulate", "Simulate Particles", about)
        .aliases(&["Move", "Integrate", "POP Solver"])
        .executes()
        .lower(|cx| {
            let moved = forces::apply(cx)? * (flight::left(cx)? * cx.settings().step_length());
            let position = cx.get::<Vector>("position")? + moved;
            cx.set("position", position)?;
            if cx.live().0.known() == Some(true) {
                cx.note(flight::MOVES_ALL);
            }
            flight::arrive(cx)
        })
}

fn age_limit() -> NodeType {
    NodeType::new(
        "age_limit",
        "Age Limit",
        "Deletes a particle that is older than a limit, and keeps the limit in its `lifetime`.",
    )
    .aliases(&[
        "Set Particle Age Limit",
        "Delete Particle at Age Limit",
        "Lifetime",
        "Life Expectancy",
        "Age",
    ])
    .input(
        Port::scalar("seconds", "The limit. Wire a Random for lives of different lengths.")
            .default(2)
            .unit("s")
            .range(0, 20)
            .least(0),
    )
    .executes()
    .lower(|cx| {
        let (limit, age) = (cx.scalar("seconds")?, cx.get::<Scalar>(AGE)?);
        cx.set(LIFETIME, limit)?;
        // Rounding must not cost a particle its last frame.
        let step = cx.settings().step_length();
        let is_over = age.greater(limit * (1.0 + 4e-7) + step / 1024.0);
        let moment = ((age - limit) / step).min(cx.get::<Scalar>(SHARE)?);
        flight::delete(cx, is_over, moment)
    })
}

fn life() -> NodeType {
    NodeType::new("life", "Life", "How far the particle is through its life.")
        .aliases(&["Age Percentage", "Normalized Age", "nage", "Energy", "On Death", "Just Born"])
        .output(Port::scalar(
            "fraction",
            "Age / `lifetime`, from 0 to 1. Read it below an Age Limit; without one it is 0.",
        ))
        .output(Port::bool(
            "newborn",
            "True once in its life: the first time that it comes past here.",
        ))
        .output(Port::bool(
            "dying",
            "Whether a node above has deleted it. It goes at the end of the cloud's steps.",
        ))
        .lower(|cx| {
            if cx.is_read("fraction") {
                let (age, lifetime) = (cx.get::<Scalar>(AGE)?, cx.get::<Scalar>(LIFETIME)?);
                cx.output("fraction", age.over(lifetime).clamp(0.0, 1.0))?;
            }
            if cx.is_read("newborn") {
                let is_newborn = cx.is_newborn();
                cx.output("newborn", is_newborn)?;
            }
            let dying = cx.dead();
            cx.output("dying", dying)
        })
}

fn delete() -> NodeType {
    NodeType::new("delete", "Delete", "Deletes the particle at the end of the cloud's steps. From here on, reductions and neighbours leave it out.")
        .aliases(&["Delete Point", "Kill", "POP Kill"])
        .input(Port::bool("condition", "Which particles.").default(true))
        .executes()
        .lower(|cx| {
            let (condition, moment) = (cx.bool("condition")?, flight::now(cx)?);
            flight::delete(cx, condition, moment)
        })
}
