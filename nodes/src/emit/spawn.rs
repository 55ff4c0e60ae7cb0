//! Births from particles, each where its parent was at that moment.

use floe_graph_core::document::attributes::SHARE;

use super::birth::{Birth, DRIFT, TURN_BEFORE, TURN_IS_READ};
use super::emitter::Emitter;
use super::newborns::{LEAST_SHARE, christen, origin, write};
use crate::prelude::*;
use crate::simulate::flight;

pub fn nodes() -> Vec<NodeType> {
    vec![spawn(), by_rate()]
}

signature! {
    /// One parent's births in a step. Moments are in steps, back from the end.
    struct Litter { count: Int, first: Scalar, spacing: Scalar }
}

fn spawner<K: 'static>(
    mut node: NodeType,
    amount: PortOf<K>,
    litter: fn(&mut NodeContext, Input<K>) -> Lowered<Litter>,
) -> NodeType {
    let node = &mut node;
    let cloud = Port::cloud("cloud", "Where the newborns go; empty for this cloud.").input(node);
    let amount = amount.least(0).input(node);
    let about = "The share of the parent's velocity that is added to each newborn's.";
    let inherit = Port::scalar("inherit", about).range(0, 1).deferred().input(node);
    let emitter = Emitter::new(node, "Added to the parent's position.");
    node.runs(move |cx| {
        flight::TRACED.make(cx);
        let (cloud, mut litter) = (cloud.read(cx)?, litter(cx, amount)?);
        let is_simulated = flight::MOVES.is_made(cx) || !Note::all_are_in(cx);
        if !is_simulated {
            let position: Vector = cx.get("position")?;
            let drift = position - a_step_ago(cx, ["place", "placed"], position)?;
            cx.set(DRIFT, drift)?;
        }
        if TURN_IS_READ.is_made(cx) {
            let turn: Rotation = cx.get("orientation")?;
            let before = a_step_ago(cx, ["turn", "turned"], turn)?;
            cx.set(TURN_BEFORE, before)?;
        }
        litter.count = flow::live(cx).select(litter.count, 0.into());
        let arguments = Each((litter, random::bits(cx, true).0));
        let birth = Birth::Spawned { parents: elements::own_cloud(cx), is_simulated, inherit };
        elements::emit(cx, cloud, Spawn, arguments, |cx| emitter.at_birth(cx, birth))
    })
}

struct Spawn;

impl Action for Spawn {
    /// With the parent's random bits for this step.
    type Takes = Each<(Litter, Var)>;

    fn run(&self, step: &mut Step, litters: Given<Self::Takes>) -> Result<(), Fault> {
        let [counts] = litters.0.0.count;
        let count = |parent: usize| counts.at::<i32>(parent).max(0) as usize;
        let parents = counts.rows_set(step.rows);
        let total = parents.clone().map(|parent| count(parent) as u64).sum();
        let mut start = step.cloud.grow(total, step.particle_limit)?.start;
        for parent in parents {
            let (Litter { first, spacing, .. }, bits) = litters.at(parent);
            let rows = start..start + count(parent);
            start = rows.end;
            christen(step.cloud, rows.clone(), bits, 0);
            let lag = |index: usize| (first - spacing * index as f32).clamp(0.0, 1.0);
            let least = LEAST_SHARE as f32 * if spacing > 0.0 { spacing.min(1.0) } else { 1.0 };
            write(step.cloud, origin::LAG, rows.clone(), lag);
            write(step.cloud, SHARE, rows.clone(), |index| lag(index).max(least));
            write(step.cloud, origin::PARENT, rows, |_| parent as u32);
        }
        Ok(())
    }
}

/// Whether the node ran for the particle in the step before, too, with `holds` true then.
fn goes_on(cx: &mut NodeContext, part: &str, holds: Bool) -> Lowered<Bool> {
    let (name, step) = (attributes::private(cx, part), time::plain_step());
    attributes::declare(cx, &name, Type::Integer);
    // Odd, so that it never equals the 0 that a particle starts with.
    let (last, stamp) = (cx.get::<Int>(&name)?, step * 2 + 1);
    cx.set(&name, holds.select(stamp, 0.into()))?;
    Ok(last.equals(stamp - 2))
}

/// What a value was when the node ran in the step before; `now`, if it did not. `parts` name the
/// two things that it keeps.
fn a_step_ago<T: Typed + Copy>(cx: &mut NodeContext, parts: [&str; 2], now: T) -> Lowered<T> {
    let name = attributes::private(cx, parts[0]);
    // Before it is read, or the graph would have to be lowered once more.
    attributes::declare(cx, &name, T::TYPE);
    let (before, goes_on) = (cx.get::<T>(&name)?.into(), goes_on(cx, parts[1], true.into())?);
    cx.set(&name, now)?;
    let before = before.zip(now.into(), |before, now| goes_on.select(before, now));
    T::from_value(before).map_err(|misfit| cx.fail(misfit))
}

fn spawn() -> NodeType {
    let about = "Each particle that it runs for gives birth, in this cloud or another. Put it \
        under an If, On Death or On Hit. Where it runs in step after step, the births are spread \
        evenly.";
    let aliases =
        ["Spawn on Trigger", "Spawn on Collision", "Clone Point", "POP Replicate", "Sub-emitter"];
    let node = NodeType::new("spawn", "Spawn", about).aliases(&aliases);
    let count = Port::integer("count", "Births for each parent, in this step.");
    spawner(node, count.default(1).range(0, 100), |cx, count| {
        let (count, latest) = (count.read(cx)?, flight::latest(cx)?);
        if count.0.known() == Some(1) {
            return Ok(Litter { count, first: latest, spacing: 0.0.into() });
        }
        let is_steady = flow::live(cx).0.known() == Some(true) && !time::varies(count.0);
        let is_stream = match is_steady {
            true => true.into(),
            false => goes_on(cx, "stream", Int::from(0).less(count))?,
        };
        let share = cx.get::<Scalar>(SHARE)?;
        let spacing = share.over(count.to_scalar());
        let has_moved =
            if flight::MOVES.is_made(cx) { flight::has_moved(cx)? } else { true.into() };
        let first = has_moved.select(share - spacing, share);
        let [first, spacing] = is_stream.select([first, spacing], [latest, 0.0.into()]);
        Ok(Litter { count, first, spacing })
    })
}

fn by_rate() -> NodeType {
    let about = "Each particle that it runs for leaves a steady stream of births along its way, in \
        this cloud or another. The trail is the same at any frame rate.";
    let node =
        NodeType::new("spawn_rate", "Spawn by Rate", about).aliases(&["Spawn Trails", "Trail"]);
    let rate = Port::scalar("rate", "Births for each parent, in each second.");
    spawner(node, rate.default(30).unit("1/s").range(0, 1000), |cx, rate| {
        let name = attributes::private(cx, "owed");
        let each_step = rate.read(cx)?.max(0.0) * cx.settings().step_length();
        let (owed, share) = (cx.get::<Scalar>(&name)?, cx.get::<Scalar>(SHARE)?);
        let dead = attributes::dead(cx);
        let lived = share - dead.select(flight::latest(cx)?, 0.0.into());
        let due = owed + each_step * lived;
        // Rounding must not put a birth off to the next step.
        let count = (due + 1e-4).floor();
        cx.set(&name, due - count)?;
        let spacing = Scalar::from(1.0).over(each_step);
        Ok(Litter { count: count.floor_to_int(), first: share - (1.0 - owed) * spacing, spacing })
    })
}
