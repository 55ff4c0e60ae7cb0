//! Repeats. A short one is written out, so that its rounds fuse into one pass. Any other is a loop
//! of stages, with a barrier at each end. Both give the same bits.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::kind::Execute;
use super::lower::Compiler;
use super::time::input;
use super::{Input, Inputs, Lowered, NodeContext, Value, attributes, flow};
use crate::base::types::Context;
use crate::base::{hash, limits};
use crate::document::Datum;
use crate::ir::{self, Bool, Int, Reduction, Scalar, Var};
use crate::program::{Argument, Stage, TooManyRounds, Transfer};

/// The most rounds that are written out for speed's sake.
const SHORT: i32 = 16;
/// A note: each round of this Repeat has emitters or attributes of its own.
const WRITTEN_OUT: &str = "written out";

/// The Repeats around the node that is being lowered.
#[derive(Default)]
pub(super) struct Looping {
    /// Tells the rounds apart, taking each loop to be in its first.
    pub first_salt: u32,
    /// Inside a loop, the same as it runs.
    salt: Option<Int>,
    /// Whether one of the loops could not have been written out.
    is_open: bool,
    /// Inside a loop, the product of the loops' counts.
    rounds: Option<Scalar>,
    streams: Cell<u32>,
    pub labels: usize,
    assigned: u32,
    /// Under Substeps.
    pub slice: Option<Slice>,
}

/// The part of the step that is running, in steps.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub length: Scalar,
    /// What is left of the step after it.
    pub rest: Scalar,
}

impl Looping {
    /// Whether it is inside a loop of stages.
    pub fn is_inside(&self) -> bool {
        self.salt.is_some()
    }

    pub fn salt(&self) -> Int {
        self.salt.unwrap_or_else(|| Int::from(self.first_salt as i32))
    }

    pub fn fixed_salt(&self) -> u32 {
        self.streams.set(self.streams.get() + 1);
        self.first_salt
    }

    pub fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels - 1
    }
}

/// The round of the innermost Repeat.
struct Round(Int);

pub fn index(cx: &NodeContext) -> Option<Int> {
    flow::local::<Round>(cx).map(|round| round.0)
}

/// The inputs of a Repeat.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub count: Input<Int>,
    /// Without it, every round runs, for an equal slice of the step.
    pub goes_on: Option<Input<Bool>>,
    pub steps: Input<Execute>,
}

impl Repeat {
    pub fn run(self, cx: &mut NodeContext) -> Lowered {
        let read = |cx: &mut NodeContext| self.count.read(cx);
        let count = cx.through(|compiler, read| compiler.for_whole_step(read), read)?;
        if self.goes_on.is_none() && count.0.context() > Context::Step {
            return Err(self
                .count
                .fail(cx, "it takes one value for the whole cloud; wire a Maximum"));
        }
        let Some(rounds) = cx.fix::<i32>(count.0) else {
            cx.check_barrier()?;
            return self.as_loop(cx, true);
        };
        let note = (cx.compiler.cloud(), WRITTEN_OUT, cx.site);
        let loops = cx.compiler.allows_barrier() && !cx.compiler.schema.recall(note);
        let limit = if cx.compiler.allows_barrier() { limits::ROUNDS } else { limits::REPEATS };
        if rounds > limit {
            return Err(self.count.fail(cx, format!("it is {rounds}, and the limit is {limit}")));
        }
        if rounds > limits::REPEATS {
            return self.as_loop(cx, true);
        }
        if rounds <= SHORT || !loops {
            return written_out(cx, rounds, |cx, index| {
                let goes_on = self.goes_on(cx)?;
                self.in_slice(cx, index.into(), rounds.into(), |cx| {
                    flow::run_where(cx, &[(goes_on, self.steps)])
                })
            });
        }
        let streams = cx.compiler.looping.streams.get();
        let result = self.as_loop(cx, false);
        if cx.compiler.looping.streams.get() != streams {
            cx.compiler.schema.note(note);
        }
        result
    }

    fn goes_on(self, cx: &mut NodeContext) -> Lowered<Bool> {
        self.goes_on.map_or(Ok(true.into()), |goes_on| goes_on.read(cx))
    }

    fn in_slice<R>(
        self,
        cx: &mut NodeContext,
        index: Int,
        count: Int,
        lower: impl FnOnce(&mut NodeContext) -> R,
    ) -> R {
        let outer = cx.compiler.looping.slice;
        if self.goes_on.is_none() {
            let whole = outer.unwrap_or(Slice { length: 1.0.into(), rest: 0.0.into() });
            let length = whole.length / count.to_scalar();
            let rest = whole.rest + (count - index - 1).to_scalar() * length;
            cx.compiler.looping.slice = Some(Slice { length, rest });
        }
        let result = lower(cx);
        cx.compiler.looping.slice = outer;
        result
    }

    fn as_loop(self, cx: &mut NodeContext, is_open: bool) -> Lowered {
        let (count, live) = (self.count.read(cx)?, flow::live(cx));
        // Each particle may have a count of its own, which it keeps while the loop runs.
        let own = format!(".rounds {}", cx.compiler.looping.assigned);
        let is_own = count.0.context() > Context::Step;
        let rounds = match is_own || live.0.context() > Context::Step {
            true => greatest(cx, count, live)?,
            false => live.select(count, 0.into()),
        };
        if is_own {
            cx.set(&own, count)?;
        }
        let outer = cx.compiler.looping.rounds;
        let in_all = rounds.max(0).to_scalar() * outer.unwrap_or(1.0.into());
        if let Some(all) = in_all.0.known::<f32>().filter(|&all| all > limits::ROUNDS as f32) {
            return Err(self.count.fail(cx, TooManyRounds(all)));
        }
        let open = cx.compiler.enter_loop(rounds, in_all);
        cx.compiler.looping.rounds = Some(in_all);
        let was_open = cx.compiler.looping.is_open;
        cx.compiler.looping.is_open |= is_open;
        let result = in_round(cx, open.round, |cx| {
            let goes_on = self.goes_on(cx)?;
            // Once nobody goes on, nothing changes any more: unless the round itself decides.
            let can_end = goes_on.0 != Var::TRUE
                && ir::with(|ir| ir.sources(goes_on.0, |var| var != open.round.0).is_some());
            let any = match goes_on.0.context() > Context::Step {
                true => Int::from(0).less(greatest(cx, goes_on.to_int(), flow::live(cx))?),
                false => goes_on,
            };
            let due = if is_own { open.round.less(cx.get::<Int>(&own)?) } else { true.into() };
            flow::when(cx, goes_on & due, |cx| {
                if can_end {
                    cx.compiler.leave_unless(any, open.end);
                }
                self.in_slice(cx, open.round, count, |cx| self.steps.run(cx));
            });
            cx.compiler.barrier(&[]);
            Ok(())
        });
        (cx.compiler.looping.is_open, cx.compiler.looping.rounds) = (was_open, outer);
        cx.compiler.close_loop(open);
        result
    }
}

/// Runs `lower` in the steps in which `is_due`. In the others, all its stages are jumped over.
pub(super) fn only_if<R>(
    cx: &mut NodeContext,
    is_due: Bool,
    lower: impl FnOnce(&mut NodeContext) -> R,
) -> R {
    let salt = cx.compiler.looping.salt;
    let open = cx.compiler.enter_loop(is_due.to_int(), 1.0.into());
    cx.compiler.looping.salt = Some(cx.compiler.looping.salt());
    let result = lower(cx);
    cx.compiler.barrier(&[]);
    cx.compiler.looping.salt = salt;
    cx.compiler.close_loop(open);
    result
}

/// The greatest of some integers. Deleted particles count, since they still take their steps.
fn greatest(cx: &mut NodeContext, value: Int, mask: Bool) -> Lowered<Int> {
    attributes::check_own(cx, value.into())?;
    let op = ir::Op::Reduce(Reduction::IntMax, cx.compiler.domain());
    Ok(Int(attributes::add(op, &[value.0, mask.0])))
}

/// Runs `lower` for each of some rounds, with random numbers and memories of its own.
pub fn written_out(
    cx: &mut NodeContext,
    rounds: i32,
    lower: impl Fn(&mut NodeContext, i32) -> Lowered,
) -> Lowered {
    for index in 0..rounds {
        if index > 0 && !wants_later_rounds(cx) {
            break;
        }
        cx.compiler.spend()?;
        in_round(cx, index.into(), |cx| lower(cx, index))?;
    }
    Ok(())
}

/// Not while the compiler only looks for attributes: later rounds seldom set what the first does not.
pub fn wants_later_rounds(cx: &mut NodeContext) -> bool {
    cx.compiler.is_past_scouting()
}

/// Runs `lower` as one round, with random numbers of its own.
fn in_round(
    cx: &mut NodeContext,
    index: Int,
    lower: impl FnOnce(&mut NodeContext) -> Lowered,
) -> Lowered {
    let looping = &mut cx.compiler.looping;
    let outer = (looping.first_salt, looping.salt);
    looping.salt = Some(index.hash(looping.salt())).filter(|salt| salt.0.known::<u32>().is_none());
    looping.first_salt = hash::pair(index.0.known().unwrap_or(0), outer.0);
    cx.compiler.forget();
    let result = flow::with_local(cx, Round(index), lower);
    (cx.compiler.looping.first_salt, cx.compiler.looping.salt) = outer;
    cx.compiler.forget();
    result
}

/// A loop whose steps are being lowered.
struct Open {
    round: Int,
    rounds: Int,
    /// Labels.
    start: usize,
    end: usize,
    first_stage: usize,
    first_record: usize,
    /// Each variable before the loop, and as a round finds it.
    variables: Vec<(String, Option<Value>, Value)>,
}

impl Compiler<'_> {
    /// Whether a loop sets this attribute of one step, which then cannot be carried as a constant.
    pub fn is_looped(&mut self, name: &str, is_set: bool) -> bool {
        if !self.looping.is_inside() && self.schema.looped().is_empty() {
            return false;
        }
        let key = (self.cloud(), name.to_string());
        if is_set && self.looping.is_inside() {
            self.schema.declare_looped(key.clone());
        }
        self.schema.looped().contains(&key)
    }

    /// Gives the emitter that has just acted a memory and random keys for each round.
    pub fn tell_rounds_apart(&mut self) {
        let Some(salt) = self.looping.salt.filter(|_| self.looping.is_open) else { return };
        let Some((Stage::Act(mut act), origin)) = self.scheduler.stages.pop() else { return };
        act.round = Some(salt.0.index());
        self.compute_once(&[salt.0]);
        self.scheduler.stages.push((Stage::Act(act), origin));
    }

    /// A new value that stages may write, starting as `from`.
    fn assigned(&mut self, from: Var) -> Var {
        self.looping.assigned += 1;
        let to = input(ir::Input::Assigned(self.looping.assigned));
        self.assign(to, from);
        to
    }

    fn assign(&mut self, to: Var, from: Var) {
        self.compute_once(&[from]);
        self.push_stage(Stage::Assign { to: to.index(), from: from.index() });
    }

    fn leave_unless(&mut self, holds: Bool, label: usize) {
        self.barrier(&[holds.0]);
        self.push_stage(Stage::Jump { unless: holds.0.index(), label });
    }

    fn enter_loop(&mut self, rounds: Int, in_all: Scalar) -> Open {
        let cloud = self.cloud();
        for (_, name) in self.looped.clone().into_iter().filter(|(of, _)| *of == cloud) {
            let initial = self.stored(&name).map(|of| Value::constant(Datum::initial(of.ty)));
            if let Some(value) = self.attribute(&name).or(initial) {
                self.bind(&name, value);
            }
        }
        self.barrier(&[rounds.0, in_all.0]);
        self.push_stage(Stage::Rounds(in_all.0.index()));
        let mut variables = Vec::new();
        for name in self.program.variables.clone().attributes().iter().map(|kept| &kept.name) {
            let before = self.variables.get(name).copied();
            let Some(value) = before.or_else(|| self.kept(name)) else { continue };
            let carried = value.map(|var| self.assigned(var));
            self.variables.insert(name.clone(), carried);
            variables.push((name.clone(), before, carried));
        }
        let round = Int(self.assigned(Var::ZERO));
        let (start, end) = (self.looping.label(), self.looping.label());
        let first_stage = self.scheduler.stages.len();
        self.push_stage(Stage::Label(start));
        let is_due = round.less(rounds).0;
        self.compute_once(&[is_due]);
        self.push_stage(Stage::Jump { unless: is_due.index(), label: end });
        let first_record = self.pending.records.len();
        Open { round, rounds, start, end, first_stage, first_record, variables }
    }

    fn close_loop(&mut self, open: Open) {
        // In two moves, since one variable may be set from another.
        let (mut moves, mut changed) = (vec![(open.round.0, (open.round + 1).0)], Vec::new());
        for (name, before, carried) in open.variables {
            let Some(last) = self.variables.remove(&name).filter(|&last| last != carried) else {
                self.variables.extend(before.map(|before| (name, before)));
                continue;
            };
            let last = last.map(|var| self.assigned(var));
            moves.extend(carried.vars().iter().copied().zip(last.vars().iter().copied()));
            changed.push((name, carried));
        }
        moves.into_iter().for_each(|(to, from)| self.assign(to, from));
        self.push_stage(Stage::Jump { unless: Var::ZERO.index(), label: open.start });
        self.push_stage(Stage::Label(open.end));
        self.hoist(open.first_stage, open.round.0, &changed);

        // What was computed of a carried variable is of the last round's start, so it gets a new name.
        for (name, carried) in changed {
            let value = carried.map(|var| self.assigned(var));
            self.variables.insert(name, value);
        }
        let ran = Int::from(0).less(open.rounds);
        for (record, _) in &mut self.pending.records[open.first_record..] {
            let shown = (Bool(Var(record.shown as u32)) & ran).0;
            record.shown = shown.index();
            self.pending.per_step.push(shown);
        }
        self.forget();
    }

    /// Moves what every round would compute alike to before the loop. Nodes below the loop may
    /// share those values, and it may have no rounds.
    fn hoist(&mut self, first: usize, round: Var, variables: &[(String, Value)]) {
        let carried = variables.iter().flat_map(|(_, value)| value.vars()).chain([&round]);
        let mut values: FxHashSet<usize> = carried.map(|var| var.index()).collect();
        let mut resources = FxHashSet::default();
        let stages = self.scheduler.stages.split_off(first);
        let (inside, before): (Vec<_>, Vec<_>) = stages.into_iter().partition(|(stage, _)| {
            let any = |set: &FxHashSet<usize>, of: &[usize]| of.iter().any(|at| set.contains(at));
            let varies = match stage {
                Stage::Input { input, .. } => matches!(input, ir::Input::Count(_)),
                Stage::Alu { operands, .. } => any(&values, operands),
                Stage::Call { call, from, .. } => {
                    any(&values, from) || any(&resources, &call.resources)
                }
                Stage::Build(build) => build.arguments.iter().any(|argument| match argument {
                    Argument::Value(value) => values.contains(value),
                    Argument::Resource(slot) => resources.contains(slot),
                    Argument::Column(_) => true,
                }),
                _ => true,
            };
            match *stage {
                _ if !varies => {}
                Stage::Input { to, .. } | Stage::Alu { to, .. } | Stage::Assign { to, .. } => {
                    values.insert(to);
                }
                Stage::Reduce { to, .. } | Stage::Pick { to, .. } => drop(values.insert(to)),
                Stage::Call { ref to, .. } => values.extend(to.iter().flatten()),
                Stage::Build(ref build) => drop(resources.insert(build.slot)),
                Stage::Directory { slot, .. }
                | Stage::Pad { slot, .. }
                | Stage::LoadArrays(Transfer { slot, .. }) => {
                    resources.insert(slot);
                }
                _ => {}
            }
            varies
        });
        self.scheduler.stages.extend(before.into_iter().chain(inside));
    }
}
