//! Births on a steady beat.

use floe_graph_core::base::math::as_typed;
use floe_graph_core::document::attributes::SHARE;

use super::emitter::{Emitter, WHERE, count_port};
use super::newborns::{LEAST_SHARE, Tally, christen, origin, whole, write};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![by_rate(), on_timer()]
}

fn by_rate() -> NodeType {
    let about = "A steady stream of births, spread evenly through each step.";
    let aliases = ["Emit", "Steady", "POP Source", "POP Location", "Emit from Geometry"];
    let node = &mut NodeType::new("emit_rate", "Emit by Rate", about).aliases(&aliases);
    let about =
        "Births in each second. With a loop period, it is rounded to a whole number in that.";
    let rate = Port::scalar("rate", about).default(100).unit("1/s").range(0, 10_000).least(0);
    let (rate, emitter) = (rate.per_step(node), Emitter::new(node, WHERE));
    node.runs(move |cx| {
        let arguments = (flow::once_per_step(cx)?, rate.read(cx)?, 1.into());
        beat(cx, emitter, arguments, false)
    })
}

fn on_timer() -> NodeType {
    let about = "A batch of births on each tick of a timer.";
    let node = &mut NodeType::new("emit_timer", "Emit on Timer", about).aliases(&["Pulse", "Tick"]);
    let about = "From one tick to the next, and from the start to the first. 0 stops it.";
    let interval =
        Port::scalar("interval", about).default(0.5).unit("s").range(0, 5).least(0).per_step(node);
    let count = count_port("Births on each tick.", 10, 1000).per_step(node);
    let emitter = Emitter::new(node, WHERE);
    node.runs(move |cx| {
        let arguments = (flow::once_per_step(cx)?, interval.read(cx)?, count.read(cx)?);
        beat(cx, emitter, arguments, true)
    })
}

/// Whether it runs; ticks in a second, or seconds between them; births on each tick.
type Pace = (Bool, Scalar, Int);

fn beat(cx: &mut NodeContext, emitter: Emitter, pace: Pace, by_interval: bool) -> Lowered {
    if [pace.0.0, pace.1.0, pace.2.0].into_iter().any(time::varies) {
        time::prevents_loop(cx, "its rate changes, so its births need not repeat");
    }
    attributes::columns(cx, SHARE, Type::Scalar)?;
    emitter.emit(cx, Beat { stream: random::stream(cx), by_interval }, pace)
}

struct Beat {
    stream: u32,
    by_interval: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("the rate is {0}")]
struct NoRate(f64);

impl Action for Beat {
    type Takes = Pace;

    fn run(&self, step: &mut Step, (runs, pace, batch): Given<Pace>) -> Result<(), Fault> {
        let given = as_typed(pace);
        let rate = if self.by_interval && given > 0.0 { 1.0 / given } else { given };
        if rate.is_nan() || rate == f64::INFINITY {
            return Err(NoRate(rate).into());
        }
        let rate = if runs { rate.max(0.0) } else { 0.0 };
        let (batch, clock) = (batch.max(0) as u64, step.clock);
        let per_second = clock.settings.steps_per_second();
        let tally = step.memory.get::<Tally>();

        let (first, from, to) = if let Some(period) = clock.settings.loop_steps() {
            // A whole number of ticks in each period, counted afresh, so that all are alike.
            let ticks = (rate * period as f64 / per_second).round().max(rate.min(1.0).ceil());
            let at = (clock.step() - 1).rem_euclid(period as i64) as f64;
            let [from, to] = [at, at + 1.0].map(|at| ticks * at / period as f64);
            tally.serial = whole(from).saturating_mul(batch);
            (whole(from), from, to)
        } else {
            let due = |tally: &Tally, elapsed: u64| {
                tally.due_then + tally.rate * (elapsed - tally.since) as f64 / per_second
            };
            // An emitter that an edit has just added, or muted for a while, owes nothing.
            let from = due(tally, clock.elapsed.max(tally.since));
            if rate != tally.rate || whole(from) != tally.ticks {
                let from = if whole(from) == tally.ticks { from } else { tally.ticks as f64 };
                (tally.rate, tally.since, tally.due_then) = (rate, clock.elapsed, from);
            }
            (tally.ticks, due(tally, clock.elapsed), due(tally, clock.elapsed + 1))
        };
        let ticks = whole(to).saturating_sub(first);
        let rows = step.cloud.grow(ticks.saturating_mul(batch), step.particle_limit)?;
        let serial = tally.serial;
        (tally.ticks, tally.serial) = (first.saturating_add(ticks), serial + rows.len() as u64);
        if rows.is_empty() {
            return Ok(());
        }

        christen(step.cloud, rows.clone(), self.stream, serial);
        if self.by_interval {
            write(step.cloud, origin::INDEX, rows.clone(), |index| (index as u64 % batch) as u32);
            write(step.cloud, origin::BATCH, rows.clone(), |_| batch as u32);
        }
        let least = (0.5 / (to - from)).min(LEAST_SHARE);
        write(step.cloud, SHARE, rows, |index| {
            let tick = first + 1 + index as u64 / batch;
            ((to - tick as f64) / (to - from)).clamp(least, 1.0) as f32
        });
        Ok(())
    }
}
