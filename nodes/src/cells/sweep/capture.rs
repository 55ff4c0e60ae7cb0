//! Decides what a rule takes from outside, and in which form.
//!
//! The table asks only what matters for each grain, so the less is computed beforehand for all of
//! them, the less a sweep costs. And a rule that takes a coin toss, rather than the offset that
//! follows from it, can be seen to leave a grain at rest either way.

use std::collections::BTreeSet;
use std::ops::Range;

use floe_graph_core::base::types::Context;
use floe_graph_core::ir::{Alu, Fragment};

use super::rule::{Instruction, Own};
use crate::cells::grains::POSITION;
use crate::prelude::*;

/// The most instructions that are moved into the sweep for one value.
const MOST_INSTRUCTIONS: usize = 24;
/// The most bools that a value may follow from, for the table to work it out.
const MOST_BOOLS: usize = 3;

#[derive(Default)]
pub(super) struct Captured {
    pub arguments: Vec<Each<Var>>,
    pub tests: Vec<Vec<Instruction>>,
    pub bools: Vec<Own>,
}

/// Of the values that a fragment captures, the arithmetic that only turns a few bools into constants.
pub(super) fn choices_among(captured: &[Var]) -> BTreeSet<Var> {
    let choice = |&var: &Var| {
        let mut choice = Choice::default();
        (choice.follow(var, &mut (0..8 * MOST_INSTRUCTIONS)) && choice.bools.len() <= MOST_BOOLS)
            .then_some(choice.inside)
    };
    captured.iter().filter_map(choice).flatten().collect()
}

#[derive(Default)]
struct Choice {
    inside: Vec<Var>,
    bools: Vec<Var>,
}

impl Choice {
    /// Goes back as far as it can, so that two bools are not mere consequences of one.
    fn follow(&mut self, var: Var, steps: &mut Range<usize>) -> bool {
        if var.known::<u32>().is_some() || self.inside.contains(&var) || self.bools.contains(&var) {
            return true;
        }
        let before = (self.inside.len(), self.bools.len());
        let operands =
            var.as_alu().filter(|_| var.context() == Context::Particle && steps.next().is_some());
        if operands.is_some_and(|(_, of)| of.iter().all(|&var| self.follow(var, steps))) {
            self.inside.push(var);
            return true;
        }
        self.inside.truncate(before.0);
        self.bools.truncate(before.1);
        self.bools.extend(is_bool(var, 0).then_some(var));
        self.bools.len() > before.1
    }
}

/// The per-particle arithmetic that leads to a value, unless there is much, and what it starts from.
fn cut(var: Var) -> Option<(BTreeSet<Var>, BTreeSet<Var>)> {
    let (mut inside, mut starts, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![var]);
    while let Some(var) = pending.pop() {
        match var.as_alu().filter(|_| var.context() == Context::Particle) {
            Some(_) if inside.len() == MOST_INSTRUCTIONS => return None,
            Some((_, operands)) if inside.insert(var) => pending.extend(operands),
            None if var.known::<u32>().is_none() => drop(starts.insert(var)),
            _ => {}
        }
    }
    Some((inside, starts))
}

/// Whether it is sure to be true or false.
fn is_bool(var: Var, depth: u32) -> bool {
    use Alu::*;
    match var.as_alu() {
        Some((Less | LessOrEqual | Equal | IntLess | IntEqual, _)) => true,
        Some((And | Or | Xor, of)) => depth < 4 && of.iter().all(|&var| is_bool(var, depth + 1)),
        _ => matches!(var.known::<u32>(), Some(0 | u32::MAX)),
    }
}

impl Captured {
    pub fn own(&mut self, cx: &NodeContext, var: Var) -> Own {
        let is_bool = is_bool(var, 0);
        let test = is_bool.then(|| self.test(cx, var)).flatten();
        let own = test.unwrap_or_else(|| self.plain(cx, var));
        self.bools.extend(is_bool.then_some(own));
        own
    }

    fn plain(&mut self, cx: &NodeContext, var: Var) -> Own {
        column(cx, var).map(Own::Column).unwrap_or_else(|| {
            let known = self.arguments.iter().position(|known| known.0 == var);
            Own::Argument(known.unwrap_or_else(|| {
                self.arguments.push(Each(var));
                self.arguments.len() - 1
            }))
        })
    }

    /// If it takes little arithmetic, on columns and on values that all grains share.
    fn test(&mut self, cx: &NodeContext, var: Var) -> Option<Own> {
        let (inside, starts) = cut(var)?;
        let is_at_hand = |&var: &Var| var.context() == Context::Step || column(cx, var).is_some();
        (!inside.is_empty() && starts.iter().all(is_at_hand)).then_some(())?;
        let fragment = Fragment::of(&[var], &inside)?;
        let owns = fragment.captured.iter().map(|&var| self.plain(cx, var)).collect();
        self.tests.push(super::lower::translate(&fragment, owns).0);
        Some(Own::Test(self.tests.len() - 1))
    }
}

/// A rule sees positions as they were when the sweep began, and their columns do not stay so.
fn column(cx: &NodeContext, var: Var) -> Option<usize> {
    attributes::column_of(cx, var).filter(|column| !POSITION.contains(column))
}
