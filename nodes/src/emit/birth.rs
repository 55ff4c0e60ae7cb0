//! What a newborn can ask about its own birth.

use floe_graph_core::document::attributes::SHARE;

use super::newborns::origin;
use crate::logic::are_equal;
use crate::prelude::*;
use crate::simulate::flight;

pub fn nodes() -> Vec<NodeType> {
    vec![birth(), parent_value()]
}

/// How far the parent moves in a step.
pub const DRIFT: &str = ".step drift";
/// The parent's orientation a step ago, if a child [asks](TURN_IS_READ) for it.
pub const TURN_BEFORE: &str = ".step turn before";
pub const TURN_IS_READ: Note = Note("children read the turn");

/// The kind of birth whose ports are being lowered.
#[derive(Clone, Copy)]
pub enum Birth {
    /// With nothing to inherit.
    Plain,
    /// Where an event happened.
    Event,
    /// From the cloud `parents`, which `is_simulated` if their velocity is what moves them.
    Spawned { parents: usize, is_simulated: bool, inherit: Input<Scalar> },
}

impl Birth {
    /// The position and velocity that a newborn has before its emitter's inputs are added.
    pub fn inherited(self, cx: &mut NodeContext) -> Lowered<[Option<Vector>; 2]> {
        Ok(match self {
            Self::Plain => [None, None],
            Self::Event => [Some(cx.get("position")?), None],
            Self::Spawned { parents, is_simulated, inherit } => {
                attributes::columns(cx, SHARE, Type::Scalar)?;
                let position = parent_position(cx, parents, is_simulated)?;
                let velocity: Vector = of_parent(cx, parents, |cx| cx.get("velocity"))?;
                [Some(position), inherit.read_if_given(cx)?.map(|share| velocity * share)]
            }
        })
    }
}

type Read<T> = fn(&mut NodeContext) -> Lowered<T>;

/// A hidden attribute that the emitter fills in.
fn told<T: Typed>(cx: &mut NodeContext, name: &str) -> Lowered<T> {
    attributes::columns(cx, name, T::TYPE)?;
    cx.get(name)
}

/// What `read` gives for a newborn's parent, in the cloud `parents`.
fn of_parent<T: Typed>(cx: &mut NodeContext, parents: usize, read: Read<T>) -> Lowered<T> {
    let row = told(cx, origin::PARENT)?;
    let value = elements::among(cx, elements::particles_of(cx, parents), read)?;
    let value = elements::gather(cx, value.into(), row)?;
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

/// Likewise how it was turned.
fn parent_orientation(cx: &mut NodeContext, parents: usize) -> Lowered<Rotation> {
    elements::among(cx, elements::particles_of(cx, parents), |cx| TURN_IS_READ.make(cx));
    let now: Rotation = of_parent(cx, parents, |cx| cx.get("orientation"))?;
    let before: Rotation = of_parent(cx, parents, |cx| cx.get(TURN_BEFORE))?;
    let lag: Scalar = told(cx, origin::LAG)?;
    let is_still = are_equal([now.into(), before.into()], 0.0.into());
    Ok((lag.less(1.0) & !is_still).select(now.blend(before, lag), now))
}

fn birth() -> NodeType {
    let about = "Tells the newborns of one batch apart. It only has values in an emitter's ports.";
    let node = &mut NodeType::new("birth", "Birth", about).aliases(&["Emit Index"]);
    let about = "The newborn's place in its burst, tick or litter, from 0.";
    let index = Port::integer("index", about).output(node);
    let count = Port::integer("count", "How many that holds.").output(node);
    let about = "(Index + 0.5) / Count: evenly spread between 0 and 1.";
    let fraction = Port::scalar("fraction", about).output(node);
    let about = "The number that came with the event, under Emit on Event.";
    let value = Port::scalar("event_value", about).output(node);
    node.lowers(move |cx| {
        if flow::local::<Birth>(cx).is_none() {
            let message = "it only has values at a birth; wire what it feeds into an emitter";
            return Err(cx.fail(message));
        }
        let (place, batch): (Int, Int) = (told(cx, origin::INDEX)?, told(cx, origin::BATCH)?);
        let number = if value.is_read(cx) { told(cx, origin::EVENT_VALUE)? } else { 0.0.into() };
        index.give(cx, place)?;
        count.give(cx, batch)?;
        fraction.give(cx, (place.to_scalar() + 0.5) / batch.to_scalar())?;
        value.give(cx, number)
    })
}

fn parent_value() -> NodeType {
    let about = "What a wire carries for the newborn's parent. It only has a value in a Spawn's \
        ports.";
    let node = &mut NodeType::new("parent_value", "Parent Value", about).aliases(&["Inherit"]);
    let value = Port::any("value", "Read for the parent: wire a Get to it.").deferred().input(node);
    let result = Port::any("result", "The parent's value.").output(node);
    node.gives(result, move |cx| {
        let birth = flow::local::<Birth>(cx);
        let Some(&Birth::Spawned { parents, is_simulated, .. }) = birth.as_deref() else {
            let message = "only a spawned particle has a parent; wire what it feeds into a Spawn";
            return Err(cx.fail(message));
        };
        let row = told(cx, origin::PARENT)?;
        let [value, position, turn] =
            elements::among(cx, elements::particles_of(cx, parents), |cx| {
                Ok([
                    value.read(cx)?,
                    attributes::value(cx, "position"),
                    attributes::value(cx, "orientation"),
                ])
            })?;
        let mut then = Vec::new();
        if elements::follows(value, position) {
            then.push([position, parent_position(cx, parents, is_simulated)?.into()]);
        }
        if elements::follows(value, turn) {
            then.push([turn, parent_orientation(cx, parents)?.into()]);
        }
        elements::gather_as_if(cx, value, row, &then)
    })
}
