//! Births from particles, each where its parent was at that moment.

use super::actions;
use floe_graph_core::document::attributes::SHARE;

use super::birth::Birth;
use super::{emitter, give_birth};
use crate::prelude::*;
use crate::simulate::flight;

pub fn nodes() -> Vec<NodeType> {
    vec![spawn(), by_rate()]
}

/// How far the parent moves in a step.
pub(super) const DRIFT: &str = ".step drift";

/// One parent's births in a step. Moments are in steps, back from the end.
struct Litter {
    count: Int,
    first: Scalar,
    spacing: Scalar,
}

fn spawner<K>(
    node: NodeType,
    amount: PortOf<K>,
    litter: fn(&mut NodeContext) -> Lowered<Litter>,
) -> NodeType {
    let inherit = "The share of the parent's velocity that is added to each newborn's.";
    let node = node
        .input(Port::text("cloud", "Where the newborns go; empty for this cloud."))
        .input(amount.least(0))
        .input(Port::scalar("inherit", inherit).range(0, 1).deferred());
    emitter(node, "Added to the parent's position.").lower(move |cx| {
        cx.note(flight::TRACED);
        let (cloud, Litter { count, first, spacing }) = (cx.cloud("cloud")?, litter(cx)?);
        let is_simulated = cx.is_noted(flight::MOVES) || !cx.knows_all_notes();
        if !is_simulated {
            track(cx)?;
        }
        let count = cx.live().select(count, 0.into());
        let arguments = [count.0, cx.random_bits(true).0, first.0, spacing.0];
        let birth = Birth::Spawned { parents: cx.own_cloud(), is_simulated };
        give_birth(cx, cloud, actions::Spawn, &arguments, birth)
    })
}

/// Whether the node ran for the particle in the step before, too, with `holds` true then.
fn goes_on(cx: &mut NodeContext, part: &str, holds: Bool) -> Lowered<Bool> {
    let (name, step) = (format!(".spawn {:x} {part}", cx.stream()), cx.plain_step());
    // Odd, so that it never equals the 0 that a particle starts with.
    let (last, stamp) = (cx.get::<Int>(&name)?, step * 2 + 1);
    cx.set(&name, holds.select(stamp, 0.into()))?;
    Ok(last.equals(stamp - 2))
}

/// Finds the [`DRIFT`] of a parent that the graph places in some way of its own.
fn track(cx: &mut NodeContext) -> Lowered {
    let (name, position) =
        (format!(".spawn {:x} place", cx.stream()), cx.get::<Vector>("position")?);
    let drift = position - cx.get::<Vector>(&name)?;
    let drift = goes_on(cx, "placed", true.into())?.select(drift, 0.0.into());
    cx.set(&name, position)?;
    cx.set(DRIFT, drift)
}

fn spawn() -> NodeType {
    let about = "Each particle that it runs for gives birth, in this cloud or another. Put it under \
        an If, On Death or On Hit. Where it runs in step after step, the births are spread evenly.";
    let node = NodeType::new("spawn", "Spawn", about).aliases(&[
        "Spawn on Trigger",
        "Spawn on Collision",
        "Clone Point",
        "POP Replicate",
        "Sub-emitter",
    ]);
    let count = Port::integer("count", "Births for each parent, in this step.");
    spawner(node, count.default(1).range(0, 100), |cx| {
        let (count, latest) = (cx.integer("count")?, flight::latest(cx)?);
        if count.0.known() == Some(1) {
            return Ok(Litter { count, first: latest, spacing: 0.0.into() });
        }
        let is_steady = cx.live().0.known() == Some(true) && !cx.varies_in_time(count.0);
        let is_stream = match is_steady {
            true => true.into(),
            false => goes_on(cx, "stream", Int::from(0).less(count))?,
        };
        let share = cx.get::<Scalar>(SHARE)?;
        let spacing = share.over(count.to_scalar());
        let has_moved =
            if cx.is_noted(flight::MOVES) { flight::has_moved(cx)? } else { true.into() };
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
    spawner(node, rate.default(30).unit("1/s").range(0, 1000), |cx| {
        let name = format!(".spawn {:x} owed", cx.stream());
        let each_step = cx.scalar("rate")?.max(0.0) * cx.settings().step_length();
        let (owed, share) = (cx.get::<Scalar>(&name)?, cx.get::<Scalar>(SHARE)?);
        let dead = cx.dead();
        let lived = share - dead.select(flight::latest(cx)?, 0.0.into());
        let due = owed + each_step * lived;
        // Rounding must not put a birth off to the next step.
        let count = (due + 1e-4).floor();
        cx.set(&name, due - count)?;
        let spacing = Scalar::from(1.0).over(each_step);
        Ok(Litter { count: count.floor_to_int(), first: share - (1.0 - owed) * spacing, spacing })
    })
}
