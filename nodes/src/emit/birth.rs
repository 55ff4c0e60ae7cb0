//! What a newborn can ask about its own birth.

use floe_graph_core::emit::origin;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![birth(), parent_value()]
}

/// The kind of birth whose ports are being lowered.
#[derive(Clone, Copy)]
pub enum Birth {
    Plain,
    Event,
    Spawned { parents: usize },
}

impl Birth {
    /// The position and velocity that a newborn has before its emitter's inputs are added.
    pub fn inherited(self, cx: &mut NodeContext) -> Lowered<[Option<Vector>; 2]> {
        Ok(match self {
            Self::Plain => [None, None],
            Self::Event => [Some(cx.get("position")?), None],
            Self::Spawned { parents } => {
                let mut of_parent = |name| {
                    let value = from_parent(cx, parents, |cx| Ok(cx.get_value(name, None)))?;
                    Ok(Vector::from_vars(value.vars()))
                };
                let (position, velocity) = (of_parent("position")?, of_parent("velocity")?);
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
        let Some(&Birth::Spawned { parents }) = cx.local::<Birth>().as_deref() else {
            return Err(
                cx.fail("only a spawned particle has a parent; wire what it feeds into a Spawn")
            );
        };
        let value = from_parent(cx, parents, |cx| cx.value("value"))?;
        cx.result(value)
    })
}
