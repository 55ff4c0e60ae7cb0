//! Births all at once.

use std::ops::Range;

use floe_graph_core::base::math::as_typed;
use floe_graph_core::document::attributes::SHARE;

use super::emitter::{Emitter, WHERE, count_port};
use super::newborns::{LEAST_SHARE, Tally, christen, whole, write};
use crate::prelude::*;

pub fn node() -> NodeType {
    let node = NodeType::new("emit_burst", "Emit Burst", "Many births at one moment.");
    let node = &mut node.aliases(&["Blast", "Add Points", "Impulse", "Scatter"]);
    let (count, timing) = (count_port("How many.", 1000, 100_000).per_step(node), delay(node));
    let repeats =
        Port::bool("every_loop", "With a loop period, burst again in each one.").fixed(node);
    let emitter = Emitter::new(node, WHERE);
    node.runs(move |cx| {
        let (timing, count, repeats) = (timing(cx)?, count.read(cx)?, repeats.read(cx)?);
        if !repeats {
            time::prevents_loop(cx, "it bursts only once");
        }
        emitter.emit(cx, Burst { stream: random::stream(cx), repeats }, (timing, count))
    })
}

/// Whether the emitter runs, and the seconds after the simulation's start at which it is due.
pub type Timing = (Bool, Scalar);

/// Adds the input, and gives the function that reads it.
pub fn delay(node: &mut NodeType) -> impl Fn(&mut NodeContext) -> Lowered<Timing> + use<> {
    let delay = Port::scalar("delay", "From the start of the simulation, pre-roll included.");
    let delay = delay.unit("s").range(0, 10).least(0).per_step(node);
    move |cx| {
        let (runs, delay) = (flow::once_per_step(cx)?, delay.read(cx)?);
        if delay.0.known() != Some(0f32) {
            attributes::columns(cx, SHARE, Type::Scalar)?;
        }
        Ok((runs, delay))
    }
}

pub struct Burst {
    pub stream: u32,
    /// Whether it comes again in every loop period.
    pub repeats: bool,
}

impl Burst {
    /// Gives birth if it is due in this step. The newborns get the part of it that follows.
    pub fn fire(
        &self,
        step: &mut Step,
        (runs, delay): (bool, f32),
        count: u64,
    ) -> Result<Range<usize>, Fault> {
        let (clock, tally) = (step.clock, step.memory.get::<Tally>());
        let moment = as_typed(delay) * clock.settings.steps_per_second();
        let at = whole(moment);
        let due = match clock.settings.loop_steps().filter(|_| self.repeats) {
            Some(period) => (clock.step() - 1).rem_euclid(period as i64) as u64 == at % period,
            None => tally.ticks == 0 && clock.elapsed >= at,
        };
        tally.ticks += u64::from(due && runs);
        let rows = step.cloud.grow(if due && runs { count } else { 0 }, step.particle_limit)?;
        christen(step.cloud, rows.clone(), self.stream, 0);
        let share = (1.0 - (moment - at as f64)).clamp(LEAST_SHARE, 1.0);
        write(step.cloud, SHARE, rows.clone(), |_| share as f32);
        Ok(rows)
    }
}

impl Action for Burst {
    type Takes = (Timing, Int);

    fn run(&self, step: &mut Step, (timing, count): Given<Self::Takes>) -> Result<(), Fault> {
        self.fire(step, timing, count.max(0) as u64).map(drop)
    }
}
