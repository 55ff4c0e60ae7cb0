//! How far through its step a particle has got. Everything is counted in steps, back from the end.

use floe_graph_core::document::attributes::SHARE;

use crate::prelude::*;

/// Notes: something moves the particles by their velocity; it moves all of them; something asks
/// where they were during the step.
pub const MOVES: Note = Note("moves");
pub const MOVES_ALL: Note = Note("moves all");
pub const TRACED: Note = Note("traced");

/// What hits have used up of the particle's next move. Below 0, it is owed more.
const SPENT: &str = ".pending spent";
const MOVED: &str = ".step moved";
/// For how long it has been going straight, once it has moved.
const FLOWN: &str = ".step flown";
/// 1 more than the moment at which it was deleted.
const DIED: &str = ".step died";

/// The length of its next move.
pub fn left(cx: &mut NodeContext) -> Lowered<Scalar> {
    let share = cx.get(SHARE)?;
    Ok(time::sliced(cx, share) - cx.get::<Scalar>(SPENT)?)
}

pub fn spend(cx: &mut NodeContext, steps: Scalar) -> Lowered {
    let spent = cx.get::<Scalar>(SPENT)? + steps;
    cx.set(SPENT, spent)
}

/// Ends a move.
pub fn arrive(cx: &mut NodeContext) -> Lowered {
    MOVES.make(cx);
    let flown = left(cx)?;
    cx.set(SPENT, Scalar::from(0.0))?;
    if TRACED.is_made(cx) {
        cx.set(MOVED, Bool::from(true))?;
        cx.set(FLOWN, flown)?;
    }
    Ok(())
}

/// Says that the particle last turned only so long ago, after it has moved.
pub fn turn(cx: &mut NodeContext, ago: Scalar) -> Lowered {
    if !TRACED.is_made(cx) {
        return Ok(());
    }
    let flown = cx.get::<Scalar>(FLOWN)?.min(ago);
    cx.set(FLOWN, flown)
}

pub fn has_moved(cx: &mut NodeContext) -> Lowered<Bool> {
    cx.get(MOVED)
}

/// The moment at which it is where its `position` says.
pub fn now(cx: &mut NodeContext) -> Lowered<Scalar> {
    Ok(has_moved(cx)?.select(0.0.into(), left(cx)?))
}

/// For how long its velocity has held, up to [`now`].
pub fn flown(cx: &mut NodeContext) -> Lowered<Scalar> {
    cx.get(FLOWN)
}

/// Deletes the particles where `condition` holds, as of a moment.
pub fn delete(cx: &mut NodeContext, condition: Bool, moment: Scalar) -> Lowered {
    if TRACED.is_made(cx) {
        let died = cx.get::<Scalar>(DIED)?;
        cx.set(DIED, condition.select(died.max(moment + 1.0), died))?;
    }
    attributes::delete(cx, condition)
}

/// The moment of its death, or else [`now`].
pub fn latest(cx: &mut NodeContext) -> Lowered<Scalar> {
    let died = cx.get::<Scalar>(DIED)?;
    Ok(died.greater(0.0).select(died - 1.0, now(cx)?))
}
