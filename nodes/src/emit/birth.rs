//! What a newborn can ask about its own birth.

use super::actions::origin;
use floe_graph_core::document::attributes::SHARE;

use super::spawn::DRIFT;
use crate::prelude::*;
use crate::simulate::flight;

pub fn nodes() -> Vec<NodeType> {
    vec![birth(), parent_value()]
}

/// The kind of birth whose ports are being lowered.
#[derive(Clone, Copy)]
pub enum Birth {
    Plain,
    Event,
    Spawned {
        parents: usize,
        /// Whether their velocity is what moves them.
        is_simulated: bool,
    },
}

impl Birth {
    /// The position and velocity that a newborn has before its emitter's inputs are added.
    pub fn inherited(self, cx: &mut NodeContext) -> Lowered<[Option<Vector>; 2]> {
        Ok(match self {
            Self::Plain => [None, None],
            Self::Event => [Some(cx.get("position")?), None],
            Self::Spawned { parents, is_simulated } => {
                cx.columns(SHARE, Type::Scalar)?;
                let position = parent_position(cx, parents, is_simulated)?;
                let velocity: Vector = of_parent(cx, parents, |cx| cx.get("velocity"))?;
                let share = cx.is_given("inherit").then(|| cx.scalar("inherit")).transpose()?;
                [Some(position), share.map(|share| velocity * share)]
            }
        })
    }
}

/// A hidden attribute that the emitter fills in.
fn told<T: Typed>(cx: &mut NodeContext, name: &str) -> Lowered<T> {
    cx.columns(name, T::TYPE)?;
    cx.get(name)
}

fn from_parent(
    cx: &mut NodeContext,
    parents: usize,
    read: impl FnOnce(&mut NodeContext) -> Lowered<Value>,
) -> Lowered<Value> {
    let row = told(cx, origin::PARENT)?;
    let value = cx.among(cx.particles_of(parents), read)?;
    cx.gather(value, row)
}

fn of_parent<T: Typed>(
    cx: &mut NodeContext,
    parents: usize,
    read: impl FnOnce(&mut NodeContext) -> Lowered<T>,
) -> Lowered<T> {
    let value = from_parent(cx, parents, |cx| read(cx).map(Into::into))?;
    T::from_value(value).map_err(|message| cx.fail(message))
}

/// Where the parent was at the moment of the birth.
fn parent_position(cx: &mut NodeContext, parents: usize, is_simulated: bool) -> Lowered<Vector> {
    let (position, lag): (Vector, Scalar) =
        (of_parent(cx, parents, |cx| cx.get("position"))?, told(cx, origin::LAG)?);
    if !is_simulated {
        // A birth that gets the whole step finds it where the graph has just put it.
        let drift: Vector = of_parent(cx, parents, |cx| cx.get(DRIFT))?;
        return Ok(position - drift * lag.less(1.0).select(lag, 0.0.into()));
    }
    let velocity: Vector = of_parent(cx, parents, |cx| cx.get("velocity"))?;
    let (now, flown) =
        (of_parent(cx, parents, flight::now)?, of_parent(cx, parents, flight::flown)?);
    Ok(position + velocity * ((now - lag).max(-flown) * cx.settings().step_length()))
}

fn birth() -> NodeType {
    NodeType::new(
        "birth",
        "Birth",
        "Tells the newborns of one batch apart. It only has values in an emitter's ports.",
    )
    .aliases(&["Emit Index"])
    .output(Port::integer("index", "The newborn's place in its burst, tick or litter, from 0."))
    .output(Port::integer("count", "How many that holds."))
    .output(Port::scalar("fraction", "(Index + 0.5) / Count: evenly spread between 0 and 1."))
    .output(Port::scalar(
        "event_value",
        "The number that came with the event, under Emit on Event.",
    ))
    .lower(|cx| {
        if cx.local::<Birth>().is_none() {
            return Err(
                cx.fail("it only has values at a birth; wire what it feeds into an emitter")
            );
        }
        let (index, count): (Int, Int) = (told(cx, origin::INDEX)?, told(cx, origin::BATCH)?);
        let value = if cx.is_read("event_value") {
            told(cx, origin::EVENT_VALUE)?
        } else {
            Scalar::from(0.0)
        };
        cx.output("index", index)?;
        cx.output("count", count)?;
        cx.output("fraction", (index.to_scalar() + 0.5) / count.to_scalar())?;
        cx.output("event_value", value)
    })
}

fn parent_value() -> NodeType {
    NodeType::new(
        "parent_value",
        "Parent Value",
        "What a wire carries for the newborn's parent. It only has a value in a Spawn's ports.",
    )
    .aliases(&["Inherit"])
    .input(Port::any("value", "Read for the parent: wire a Get to it.").deferred())
    .output(Port::any("result", "The parent's value."))
    .lower(|cx| {
        let Some(&Birth::Spawned { parents, is_simulated }) = cx.local::<Birth>().as_deref() else {
            return Err(
                cx.fail("only a spawned particle has a parent; wire what it feeds into a Spawn")
            );
        };
        let value = from_parent(cx, parents, |cx| cx.value("value"))?;
        if value == from_parent(cx, parents, |cx| Ok(cx.get_value("position", None)))? {
            let position = parent_position(cx, parents, is_simulated)?;
            return cx.result(position);
        }
        cx.result(value)
    })
}
