//! The actions that give birth. Each says how many particles are born, gives each a random key
//! from the emitter's stream and the particle's serial number, and leaves the rest to birth ports.

use std::ops::Range;
use std::sync::Arc;

use floe_graph_core::base::math::as_typed;
use floe_graph_core::base::types::Type;
use floe_graph_core::base::{Word, hash};
use floe_graph_core::document::attributes::{KEY, SHARE};
use floe_graph_core::io::points::Table;
use floe_graph_core::program::{Action, Cloud, Remembered, Step};

/// Hidden attributes that tell a newborn where it came from. Each is written only if the graph
/// gives it columns.
pub mod origin {
    /// Its place among those born with it, from 0.
    pub const INDEX: &str = ".birth index";
    /// How many were born with it.
    pub const BATCH: &str = ".birth batch";
    /// Its parent's row.
    pub const PARENT: &str = ".birth parent";
    /// The steps from the moment at which it was spawned to the end of this one.
    pub const LAG: &str = ".birth lag";
    /// The value of the event that it was born of.
    pub const EVENT_VALUE: &str = ".birth value";
}

/// Nodes divide by the substep, so a birth at the very end of a step still gets this much of it.
const LEAST_SHARE: f64 = 1.0 / 16.0;

/// What an emitter has done so far.
#[derive(Clone, Default)]
struct Tally {
    /// Ticks, or for a burst, whether it has happened.
    ticks: u64,
    serial: u64,
    /// The rate in force, the step from which it has been, and the ticks due by then.
    rate: f64,
    since: u64,
    due_then: f64,
}

impl Remembered for Tally {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(self.clone())
    }
}

fn write<T: Word>(cloud: &mut Cloud, name: &str, rows: Range<usize>, value: impl Fn(usize) -> T) {
    write_component(cloud, name, 0, rows, value);
}

/// `value` is given each newborn's place among `rows`.
fn write_component<T: Word>(
    cloud: &mut Cloud,
    name: &str,
    component: usize,
    rows: Range<usize>,
    value: impl Fn(usize) -> T,
) {
    if let Some(column) = cloud.attribute(name).and_then(|found| found.columns().nth(component)) {
        let words = cloud.columns_mut([])[column][rows].iter_mut();
        words.enumerate().for_each(|(index, word)| *word = value(index).word());
    }
}

/// Gives keys and places to one batch of newborns.
fn christen(cloud: &mut Cloud, rows: Range<usize>, stream: u32, first_serial: u64) {
    let key = |index: usize| hash::pair((first_serial + index as u64) as u32, stream);
    write(cloud, KEY, rows.clone(), key);
    write(cloud, origin::INDEX, rows.clone(), |index| index as u32);
    write(cloud, origin::BATCH, rows.clone(), |_| rows.len() as u32);
}

/// Rounds down what may lie a rounding error below a whole number.
fn whole(due: f64) -> u64 {
    (due * (1.0 + 1e-14)).floor() as u64
}

fn count_argument(step: &Step, index: usize) -> u64 {
    step.arguments.value::<i32>(index).max(0) as u64
}

/// Births on a steady beat. Arguments: live; ticks in a second, or seconds between them; births
/// on each tick.
pub struct Beat {
    pub stream: u32,
    pub by_interval: bool,
}

impl Action for Beat {
    fn run(&self, step: &mut Step) -> Result<(), String> {
        let given = as_typed(step.arguments.value(1));
        let rate = if self.by_interval && given > 0.0 { 1.0 / given } else { given };
        if rate.is_nan() || rate == f64::INFINITY {
            return Err(format!("the rate is {rate}"));
        }
        let rate = if step.arguments.value(0) { rate.max(0.0) } else { 0.0 };
        let (batch, clock) = (count_argument(step, 2), step.clock);
        let per_second = clock.settings.steps_per_second();
        let tally = step.memory.get::<Tally>();

        let (first, from, to) = if let Some(period) = clock.settings.loop_steps() {
            // A whole number of ticks in each period, counted afresh, so that every period is alike.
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

/// Whether a burst is due in this step. Arguments: live; seconds after the simulation's start.
/// In a loop it comes in every period.
fn bursts(step: &mut Step, repeats: bool) -> bool {
    let clock = step.clock;
    let at = whole(as_typed(step.arguments.value(1)) * clock.settings.steps_per_second());
    let tally = step.memory.get::<Tally>();
    let due = match clock.settings.loop_steps().filter(|_| repeats) {
        Some(period) => (clock.step() - 1).rem_euclid(period as i64) as u64 == at % period,
        None => tally.ticks == 0 && clock.elapsed >= at,
    };
    let now = due && step.arguments.value(0);
    tally.ticks += u64::from(now);
    now
}

/// Gives a burst the part of the step that follows its moment.
fn time_burst(step: &mut Step, rows: Range<usize>) {
    let at = as_typed(step.arguments.value(1)) * step.clock.settings.steps_per_second();
    let share = (1.0 - (at - whole(at) as f64)).clamp(LEAST_SHARE, 1.0);
    write(step.cloud, SHARE, rows, |_| share as f32);
}

/// Births all at once. Arguments: as for [`bursts`], then the count.
pub struct Burst {
    pub stream: u32,
    /// Whether it comes again in every loop period.
    pub repeats: bool,
}

impl Action for Burst {
    fn run(&self, step: &mut Step) -> Result<(), String> {
        let count = if bursts(step, self.repeats) { count_argument(step, 2) } else { 0 };
        let rows = step.cloud.grow(count, step.particle_limit)?;
        christen(step.cloud, rows.clone(), self.stream, 0);
        time_burst(step, rows);
        Ok(())
    }
}

/// A birth for each row of a table. Arguments: as for [`bursts`].
pub struct FromTable {
    pub stream: u32,
    pub table: Arc<Table>,
    /// Names of the attributes to leave out.
    pub skipped: Vec<String>,
}

impl Action for FromTable {
    fn run(&self, step: &mut Step) -> Result<(), String> {
        if !bursts(step, false) {
            return Ok(step.cloud.grow(0, 0).map(drop)?);
        }
        let rows = step.cloud.grow(self.table.rows as u64, step.particle_limit)?;
        christen(step.cloud, rows.clone(), self.stream, 0);
        time_burst(step, rows.clone());
        for attribute in self.table.attributes.iter().filter(|a| !self.skipped.contains(&a.name)) {
            let Some(ty) = step.cloud.attribute(&attribute.name).map(|stored| stored.ty) else {
                continue;
            };
            let widen = attribute.ty == Type::Integer && ty != Type::Integer;
            for component in 0..ty.components().len() {
                let words = &attribute.columns[component.min(attribute.columns.len() - 1)];
                let word =
                    |row: usize| if widen { (words[row] as i32 as f32).word() } else { words[row] };
                write_component(step.cloud, &attribute.name, component, rows.clone(), word);
            }
        }
        Ok(())
    }
}

/// Births in every step in which it is live. Arguments: live; the count.
pub struct Now {
    pub stream: u32,
}

impl Action for Now {
    fn run(&self, step: &mut Step) -> Result<(), String> {
        let count = if step.arguments.value(0) { count_argument(step, 1) } else { 0 };
        let rows = step.cloud.grow(count, step.particle_limit)?;
        let stream = hash::pair(step.clock.wrapped_step() as u32, self.stream);
        christen(step.cloud, rows, stream, 0);
        Ok(())
    }
}

/// Births at the position of each event with a name. Arguments: live; the count for each.
pub struct OnEvent {
    pub stream: u32,
    pub name: String,
}

impl Action for OnEvent {
    fn run(&self, step: &mut Step) -> Result<(), String> {
        let batch = if step.arguments.value(0) { count_argument(step, 1) } else { 0 };
        let events = step.events.iter().filter(|event| event.name == self.name);
        let rows = step.cloud.grow(events.clone().count() as u64 * batch, step.particle_limit)?;
        let tally = step.memory.get::<Tally>();
        for (event, start) in events.zip(rows.step_by(batch.max(1) as usize)) {
            let rows = start..start + batch as usize;
            christen(step.cloud, rows.clone(), self.stream, tally.serial);
            tally.serial += batch;
            write(step.cloud, origin::EVENT_VALUE, rows.clone(), |_| event.value);
            for (axis, coordinate) in event.position.into_iter().enumerate() {
                write_component(step.cloud, "position", axis, rows.clone(), |_| coordinate);
            }
        }
        Ok(())
    }
}

/// Births from particles. Arguments, for each parent: how many; its random bits for this step;
/// the steps from the first birth to the end of this one; and those from one birth to the next.
pub struct Spawn;

impl Action for Spawn {
    fn run(&self, step: &mut Step) -> Result<(), String> {
        let (counts, bits) = (step.arguments.words(0), step.arguments.words(1));
        let count = |parent: usize| counts.at::<i32>(parent).max(0) as usize;
        let parents = counts.rows_set(step.rows);
        let total = parents.clone().map(|parent| count(parent) as u64).sum();
        let mut start = step.cloud.grow(total, step.particle_limit)?.start;
        for parent in parents {
            let rows = start..start + count(parent);
            start = rows.end;
            christen(step.cloud, rows.clone(), bits.at(parent), 0);
            let [first, spacing] = [2, 3].map(|at| step.arguments.words(at).at::<f32>(parent));
            let lag = |index: usize| (first - spacing * index as f32).clamp(0.0, 1.0);
            let least = LEAST_SHARE as f32 * if spacing > 0.0 { spacing.min(1.0) } else { 1.0 };
            write(step.cloud, origin::LAG, rows.clone(), lag);
            write(step.cloud, SHARE, rows.clone(), |index| lag(index).max(least));
            write(step.cloud, origin::PARENT, rows, |_| parent as u32);
        }
        Ok(())
    }
}
