//! Conditions and barriers: the order in which things happen.

use std::any::Any;
use std::rc::Rc;

use super::kind::Execute;
use super::lower::Compiler;
use super::schedule::{Demand, behind};
use super::{Input, Lowered, NodeContext, Value, attributes, loops};
use crate::base::types::{Context, Type};
use crate::document::attributes::{DEAD, OF_STEP};
use crate::ir::{self, Bool, Branch, Elements, Op, Var};
use crate::program::{Argument, Place, Source, Stage};

/// A condition that nodes run under, or will.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    holds: Var,
    /// Set while they do.
    branch: Option<Branch>,
}

impl Compiler<'_> {
    fn enter(&mut self, index: usize) {
        let Condition { holds, branch } = &mut self.conditions[index];
        ir::with(|ir| ir.branch = *branch.insert(ir.branch_off(*holds)));
    }

    fn resume(&self) {
        let branch = self.conditions.iter().rev().find_map(|condition| condition.branch);
        ir::with(|ir| ir.branch = branch.unwrap_or_default());
    }

    /// Runs `lower` under no condition.
    pub fn unconditionally<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::take(&mut self.conditions);
        self.resume();
        let result = lower(self);
        self.conditions = outer;
        self.resume();
        result
    }

    /// The hidden attribute that carries a per-particle condition across barriers.
    fn carrier(&self, condition: usize) -> Option<String> {
        let varies = self.conditions[condition].holds.context() > Context::Step;
        varies.then(|| format!(".condition {} {condition}", self.scopes.len()))
    }

    pub fn allows_barrier(&self) -> bool {
        let scope = self.scope();
        let whole_cloud = matches!(scope.elements, Elements::Cloud(_) | Elements::Newborn(_));
        whole_cloud && scope.visit.is_none() && self.additions.is_none()
    }

    /// Ends the pass: stores what was set, and computes `arguments` for the stage that follows.
    pub fn barrier(&mut self, arguments: &[Var]) -> Vec<Argument> {
        let mut others = std::mem::take(&mut self.pending.per_step);
        for index in 0..self.conditions.len() {
            let holds = self.conditions[index].holds;
            match self.carrier(index) {
                Some(name) => {
                    // It is only right where the conditions around it hold, and only matters there.
                    self.declare(&name, Type::Bool);
                    self.scope_mut().bindings.insert(name, Bool(holds).into());
                }
                None => others.push(holds),
            }
        }
        self.bind_hints();
        let arrays = self.take_arrays();
        others.extend(arrays.iter().map(|&(_, made)| made));
        let (domain, stores) = (self.domain(), self.take_stores());
        others.extend(self.variables.values().flat_map(Value::vars));
        others.append(&mut self.probing.taps);
        let places = self.meet(&Demand { domain, stores: &stores, arguments, others: &others });
        self.store_arrays(&arrays);
        self.epoch += 1;
        self.restore_conditions();
        places
    }

    /// Computes some values without storing anything or ending the epoch, and says where they lie.
    pub fn compute_once(&mut self, arguments: &[Var]) -> Vec<Argument> {
        let demand = Demand { domain: self.domain(), stores: &[], arguments, others: &[] };
        self.meet(&demand)
    }

    /// The same for the last values of an epoch, which need only be right where `mask` holds.
    pub fn compute_where(&mut self, mask: Bool, arguments: &[Var]) -> Vec<Argument> {
        let domain = self.domain();
        ir::with(|ir| {
            arguments.iter().for_each(|&var| ir.need(var, Branch::ALWAYS));
            let (all, spared) = (behind(ir, arguments), behind(ir, &[mask.0]));
            let is_plain = |&var: &Var| match ir[var].op {
                Op::Gather(from) if from == domain => false,
                Op::Neighbours { .. } => false,
                _ => ir[var].domain != Some(domain) || ir.needed(var) == Branch::ALWAYS,
            };
            if ir[mask.0].domain.is_some() && all.iter().all(is_plain) {
                let own = all.difference(&spared).filter(|&&var| ir[var].domain == Some(domain));
                ir.narrow(mask.0, &Vec::from_iter(own.copied()));
            }
        });
        self.plan(&Demand { domain, stores: &[], arguments, others: &[] })
    }

    /// Runs some calls that only observe, without ending the epoch.
    pub fn observe(&mut self, others: &[Var]) {
        self.meet(&Demand { domain: self.domain(), stores: &[], arguments: &[], others });
    }

    fn meet(&mut self, demand: &Demand) -> Vec<Argument> {
        ir::with(|ir| demand.arguments.iter().for_each(|&var| ir.need(var, Branch::ALWAYS)));
        self.plan(demand)
    }

    fn plan(&mut self, demand: &Demand) -> Vec<Argument> {
        match self.is_settled() {
            true => ir::with(|ir| self.scheduler.flush(ir, demand)),
            false => vec![Argument::Value(0); demand.arguments.len()],
        }
    }

    /// Reads the conditions back after barriers.
    pub fn restore_conditions(&mut self) {
        self.forget();
        ir::with(|ir| ir.branch = Branch::ALWAYS);
        for index in 0..self.conditions.len() {
            if let Some(name) = self.carrier(index) {
                let carried = self.loaded(&name);
                self.conditions[index].holds = carried.map_or(Var::ZERO, |value| value.vars()[0]);
            }
            if self.conditions[index].branch.is_some() {
                self.enter(index);
            }
        }
    }

    pub fn push_stage(&mut self, stage: Stage) {
        self.scheduler.stages.push((stage, ir::with(|ir| ir.origin)));
    }

    /// Ends a cloud's steps, or a birth: nothing more reads what was set for this step alone.
    pub fn end_steps(&mut self) {
        self.scope_mut().bindings.retain(|name, _| !name.starts_with(OF_STEP));
        self.end_pass();
    }

    /// A barrier, after which the particles that were deleted are gone.
    pub fn end_pass(&mut self) {
        let dead: Bool = self.standard(DEAD);
        self.bind(DEAD, Bool::from(false).into());
        let dead = match self.barrier(&[dead.0])[0] {
            _ if dead.0 == Var::ZERO => return,
            Argument::Column(column) => Source::Column(Place::Temporary(column)),
            _ => Source::Value(dead.0.index()),
        };
        self.push_stage(Stage::Remove { elements: self.scope().elements, dead });
    }
}

/// Runs `lower` for the elements where `condition` holds. Sets reach only those, and work
/// may skip the others, so values read inside are only right there: join them with
/// [`Value::choose`].
pub fn when<R>(
    cx: &mut NodeContext,
    condition: Bool,
    lower: impl FnOnce(&mut NodeContext) -> R,
) -> R {
    let at = cx.compiler.conditions.len();
    cx.compiler.conditions.push(Condition { holds: condition.0, branch: None });
    cx.compiler.enter(at);
    let result = lower(cx);
    cx.compiler.conditions.truncate(at);
    cx.compiler.resume();
    result
}

/// Runs each execute input where its condition holds. The conditions are all judged first.
pub fn run_where(cx: &mut NodeContext, cases: &[(Bool, Input<Execute>)]) -> Lowered {
    cases.iter().try_for_each(|&(holds, _)| attributes::check_own(cx, holds.into()))?;
    let first = cx.compiler.conditions.len();
    let waiting = cases.iter().rev().map(|(holds, _)| Condition { holds: holds.0, branch: None });
    cx.compiler.conditions.extend(waiting);
    for (at, (_, port)) in (first..first + cases.len()).rev().zip(cases) {
        cx.compiler.enter(at);
        // Kernels that no lane needs are skipped anyway, but a field's builders and copies are not.
        let (taken, compiler) = (live(cx), &cx.compiler);
        let in_field = compiler.program.clouds[compiler.cloud()].is_field;
        if in_field && taken.0.context() == Context::Step && compiler.allows_barrier() {
            loops::only_if(cx, taken, |cx| port.run(cx));
        } else {
            port.run(cx);
        }
        cx.compiler.conditions.truncate(at);
        cx.compiler.resume();
    }
    Ok(())
}

/// Where the node runs: true outside any If.
pub fn live(cx: &NodeContext) -> Bool {
    cx.compiler.look();
    Bool(ir::with(|ir| ir.mask(ir.branch)))
}

/// The same, for a node that happens once in a step or not at all.
pub fn once_per_step(cx: &mut NodeContext) -> Lowered<Bool> {
    if !is_once_per_step(cx) {
        return Err(cx.fail(
            "it happens once in a step, so it cannot run under a condition that differs \
             between particles, or inside a cell sweep or an In Turn",
        ));
    }
    Ok(live(cx))
}

pub(super) fn is_once_per_step(cx: &NodeContext) -> bool {
    let is_for_each = cx.compiler.scope().visit.is_some() || cx.compiler.additions.is_some();
    live(cx).0.context() <= Context::Step && !is_for_each
}

/// Has a per-step value computed from the particles as they now stand, for use after a barrier.
pub fn keep(cx: &mut NodeContext, var: Var) {
    cx.compiler.pending.per_step.push(var);
}

/// Runs `lower` as a question: whatever it sets is undone. It gives `None` if that is anything but
/// `expected`, or if there was a barrier.
pub fn aside<R>(
    cx: &mut NodeContext,
    expected: &str,
    lower: impl FnOnce(&mut NodeContext) -> R,
) -> Option<R> {
    let (epoch, before) = (cx.compiler.epoch, cx.compiler.scope().bindings.clone());
    let (variables, question) =
        (cx.compiler.variables.clone(), Question(cx.compiler.conditions.len()));
    let result = cx.through(
        |compiler, lower| compiler.in_passing(lower),
        |cx| with_local(cx, question, lower),
    );
    if cx.compiler.epoch != epoch {
        return None;
    }
    let after = std::mem::replace(&mut cx.compiler.scope_mut().bindings, before.clone());
    let is_kept = |(name, value)| name == expected || before.get(name) == Some(value);
    // What a node remembers for the next step stays, since it is the same whoever asks.
    let stays =
        |(name, value): (&String, _)| name.starts_with('.') || variables.get(name) == Some(value);
    let are_kept = cx.compiler.variables.iter().all(stays);
    (are_kept && after.iter().all(is_kept)).then_some(result)
}

/// How many conditions stand round an [`aside`].
struct Question(usize);

/// Where the node runs, by the Ifs inside the [`aside`] alone. So the answer suits any asker.
pub fn live_in_question(cx: &NodeContext) -> Bool {
    let inner = &cx.compiler.conditions[local::<Question>(cx).map_or(0, |question| question.0)..];
    let entered = inner.iter().filter(|condition| condition.branch.is_some());
    entered.fold(true.into(), |all: Bool, condition| all & Bool(condition.holds))
}

/// Runs `lower` with something that the nodes under it can find with [`local`].
pub fn with_local<T: Any, R>(
    cx: &mut NodeContext,
    local: T,
    lower: impl FnOnce(&mut NodeContext) -> R,
) -> R {
    cx.compiler.locals.push(Rc::new(local));
    let result = cx.through(|compiler, lower| compiler.apart(lower), |cx| lower(cx));
    cx.compiler.locals.pop();
    result
}

/// The innermost local of this type.
pub fn local<T: Any>(cx: &NodeContext) -> Option<Rc<T>> {
    cx.compiler.look();
    asked(cx)
}

/// [`with_local`] for a question that is seldom put, and which the nodes under it find with [`asked`].
/// They are all lowered anew for it, and so it costs them nothing at other times.
pub fn asking<T: Any, R>(
    cx: &mut NodeContext,
    question: T,
    lower: impl FnOnce(&mut NodeContext) -> R,
) -> R {
    cx.through(|compiler, lower| compiler.afresh(lower), |cx| with_local(cx, question, lower))
}

pub fn asked<T: Any>(cx: &NodeContext) -> Option<Rc<T>> {
    cx.compiler.locals.iter().rev().find_map(|local| local.clone().downcast().ok())
}

/// Has every node lowered anew when it is next read: call it after changing a local.
pub fn forget(cx: &mut NodeContext) {
    cx.compiler.forget();
}
