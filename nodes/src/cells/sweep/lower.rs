//! From the nodes wired into a sweep to a [`Rule`].

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::Sweep;
use super::capture::{Captured, choices_among};
use super::rule::{Instruction, Own, Rule, Target};
use crate::cells::board::Content;
use crate::prelude::*;
use floe_graph_core::base::types::Context;
use floe_graph_core::document::attributes::DEAD;
use floe_graph_core::geometry::grid::Grid;
use floe_graph_core::ir::{Fragment, Operand, Operation};

/// Operands: the last move, so that no look is carried past one; the offset.
const LOOK: u32 = 0;
/// Operands: a look and its offset; when; whether to swap.
const MOVE: u32 = 1;
/// Plus the column. Operands: a look and its offset.
const READ: u32 = 2;

const OUTSIDE: &str = "it only works inside a Cell Sweep; wire what it feeds into a sweep's Rule";

/// What the rule that is being lowered has done so far.
struct SoFar {
    /// It depends on all the moves before it.
    last_move: Cell<Var>,
    presses: Cell<Bool>,
}

fn so_far(cx: &mut NodeContext) -> Lowered<Rc<SoFar>> {
    let so_far = flow::local::<Rc<SoFar>>(cx).filter(|_| elements::is_visiting(cx));
    so_far.map(|so_far| Rc::clone(&*so_far)).ok_or_else(|| cx.fail(OUTSIDE))
}

/// Lets the grain pass on pressure wherever the node runs.
pub fn press(cx: &mut NodeContext) -> Lowered {
    let so_far = so_far(cx)?;
    so_far.presses.set(so_far.presses.get() | flow::live(cx));
    Ok(())
}

/// A cell near the grain that a sweep is visiting.
#[derive(Clone, Copy)]
pub struct Neighbour {
    look: Var,
    offset: [Var; 3],
}

impl Neighbour {
    /// The cell at an offset, which is rounded, as the grid stands at this point of the rule.
    pub fn at(cx: &mut NodeContext, offset: Input<Vector>) -> Lowered<Self> {
        let offset = offset.read(cx)?.0.map(|part| part.round().floor_to_int().0);
        let last = so_far(cx)?.last_move.get();
        Ok(Self { look: foreign(cx, LOOK, &[&[last], &offset[..]].concat())?, offset })
    }

    pub fn holds(self, content: Content) -> Bool {
        Int(self.look).equals(content as i32)
    }

    /// An attribute of the grain there, or zeros.
    pub fn read(self, cx: &mut NodeContext, input: Input<kind::Name>) -> Lowered<Value> {
        let name = &*input.read(cx)?;
        if matches!(name, "position" | "id") {
            let message = format!("a check cannot read `{name}`; Set it under another name first");
            return Err(input.fail(cx, message));
        }
        let own = input.attribute(cx, name);
        if own.ty == Type::Any {
            return Ok(own);
        }
        let ty = attributes::declare(cx, name, own.ty);
        let parts = attributes::columns(cx, name, ty)?
            .map(|column| self.ask(cx, READ + column as u32, &[]));
        Ok(Value::new(ty, parts.collect::<Lowered<Vec<_>>>()?))
    }

    /// Moves the grain there wherever the node runs, and says whether it went.
    pub fn enter(self, cx: &mut NodeContext, swap: Bool) -> Lowered<Bool> {
        let when = flow::live(cx);
        let moved = self.ask(cx, MOVE, &[when.0, swap.0])?;
        so_far(cx)?.last_move.set(moved);
        flow::forget(cx);
        Ok(Bool(moved))
    }

    fn ask(self, cx: &mut NodeContext, tag: u32, more: &[Var]) -> Lowered<Var> {
        foreign(cx, tag, &[&[self.look], &self.offset[..], more].concat())
    }
}

fn foreign(cx: &mut NodeContext, tag: u32, operands: &[Var]) -> Lowered<Var> {
    elements::foreign(cx, tag, operands).ok_or_else(|| cx.fail(OUTSIDE))
}

/// Makes the node a sweep. `scan` gives the grid and the direction. `rule` lowers what a visit
/// does, and must do it only where its second argument holds.
pub fn lower_sweep(
    cx: &mut NodeContext,
    scan: impl FnOnce(&mut NodeContext) -> Lowered<(Shared<Grid>, Vector)>,
    rule: impl FnOnce(&mut NodeContext, Bool) -> Lowered,
) -> Lowered {
    elements::remove_dead(cx)?;
    time::prevents_loop(cx, "grains that stand in one another's way need not repeat");
    let ((grid, direction), live) = (scan(cx)?, flow::live(cx));
    let always = Bool::from(true);
    let (runs, visits) =
        if live.0.context() > Context::Step { (always, live) } else { (live, always) };
    let so_far = Rc::new(SoFar { last_move: Var::ZERO.into(), presses: Bool::from(false).into() });
    let visited =
        elements::visit(cx, |cx| flow::with_local(cx, so_far.clone(), |cx| rule(cx, visits)))?;
    visited.result?;

    // Each column that is set, with its value before and after.
    let (mut delete, mut stores) = (Var::ZERO, Vec::new());
    for (name, value) in visited.changes {
        match name.as_str() {
            DEAD => delete = value.vars()[0],
            "position" => return Err(cx.fail("its rule sets `position`; use Move Grain for that")),
            _ => {
                let (ty, old) =
                    (attributes::declare(cx, &name, value.ty), attributes::find(cx, &name));
                let old = |part: usize| old.and_then(|old| old.vars().get(part).copied());
                let parts = attributes::columns(cx, &name, ty)?.zip(value.vars()).enumerate();
                stores.extend(parts.map(|(part, (column, &new))| (column, old(part), new)));
            }
        }
    }
    let presses = so_far.presses.get().0;
    let mut results = vec![so_far.last_move.get(), delete, presses];
    results.extend(stores.iter().map(|&(.., new)| new));
    results.extend(
        visited.probes.iter().flat_map(|probe| [&[probe.live], &probe.values[..]].concat()),
    );
    let stored = |var: Var| stores.iter().find(|store| store.1 == Some(var)).map(|store| store.0);
    let fragment = Fragment::of(&results, &BTreeSet::new()).and_then(|mut plain| {
        plain.captured.retain(|&var| stored(var).is_none());
        Fragment::of(&results, &choices_among(&plain.captured))
    });
    let Some(fragment) = fragment else {
        let message = "its rule feeds what a check found to a node that is more than arithmetic, \
            such as Noise or a mesh query; Set the value in the rule, and use that node after the \
            sweep";
        return Err(cx.fail(message));
    };

    let mut captured = Captured::default();
    let own = |&var: &Var| stored(var).map_or_else(|| captured.own(cx, var), Own::Column);
    let own = fragment.captured.iter().map(own);
    let (instructions, results) = translate(&fragment, own.collect());
    let (stored, mut probed) = (&results[3..], results[3 + stores.len()..].iter().copied());
    let probes = visited.probes.into_iter().map(|probe| {
        let live = probed.next().unwrap_or_default();
        (probe.tap, live, probed.by_ref().take(probe.values.len()).collect())
    });
    let stores = stores.iter().zip(stored).map(|(&(column, ..), &value)| (column, value)).collect();
    let (delete, press) = (results[1], (presses != Var::ZERO).then_some(results[2]));
    let Captured { arguments, tests, bools } = captured;
    let rule = Rule { instructions, stores, delete, press, probes: probes.collect(), tests, bools };
    cx.act(Sweep(Arc::new(rule)), (grid, runs, direction, arguments))
}

/// The fragment's instructions, and which of them are its results.
pub(super) fn translate(fragment: &Fragment, captured: Vec<Own>) -> (Vec<Instruction>, Vec<usize>) {
    let operands = fragment.operations.iter().flat_map(|(_, operands, _)| operands);
    let constants = operands.chain(&fragment.results).filter_map(|operand| match operand {
        Operand::Constant(word) => Some(*word),
        _ => None,
    });
    let constants = Vec::from_iter(constants.collect::<BTreeSet<u32>>());
    let place = |operand: &Operand| match *operand {
        Operand::Constant(word) => constants.partition_point(|&other| other < word),
        Operand::Captured(index) => constants.len() + index,
        Operand::Operation(index) => constants.len() + captured.len() + index,
    };
    let operations = fragment.operations.iter().map(|(operation, operands, _)| {
        let at = |index: usize| place(operands.get(index).unwrap_or(&operands[0]));
        let target = Target { look: at(0), offset: [1, 2, 3].map(at) };
        match *operation {
            Operation::Alu(alu) => Instruction::Alu(alu, [0, 1, 2].map(at)),
            Operation::Foreign(LOOK) => Instruction::Look(target.offset),
            Operation::Foreign(MOVE) => Instruction::Move { to: target, when: at(4), swap: at(5) },
            Operation::Foreign(tag) => Instruction::Read(target, (tag - READ) as usize),
        }
    });
    let inputs = constants.iter().copied().map(Instruction::Constant);
    let inputs = inputs.chain(captured.iter().copied().map(Instruction::Own));
    (inputs.chain(operations).collect(), fragment.results.iter().map(place).collect())
}
