//! The per-neighbour part of a computation, cut out of the IR so that an action can run it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Alu, Op, Origin, Var, with};
use crate::base::types::Context;

/// Operations in running order, and the values from outside that they read.
#[derive(Clone, Debug, Default)]
pub struct Fragment {
    /// Per-step and per-particle values. Pass them to the action as arguments.
    pub captured: Vec<Var>,
    pub operations: Vec<(Operation, Vec<Operand>, Origin)>,
    /// One for each value asked for.
    pub results: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Constant(u32),
    Captured(usize),
    Operation(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Alu(Alu),
    /// Supplied by the action, which chose the tag.
    Foreign(u32),
}

impl Fragment {
    /// Cuts out what `results` need of per-neighbour values, and of the arithmetic in `taken`. `None`
    /// if that is more than arithmetic and foreign values.
    pub fn of(results: &[Var], taken: &BTreeSet<Var>) -> Option<Self> {
        with(|ir| {
            let is_inside =
                |var: Var| ir[var].context >= Context::Neighbour || taken.contains(&var);
            let operands = |var: Var| match ir[var].op {
                Op::Foreign(_) => &ir[var].operands[1..],
                _ if is_inside(var) => &ir[var].operands[..],
                _ => &[],
            };
            let mut reached = BTreeSet::new();
            let mut pending = results.to_vec();
            while let Some(var) = pending.pop() {
                if reached.insert(var) {
                    pending.extend(operands(var));
                }
            }
            let mut fragment = Self::default();
            let mut places = FxHashMap::default();
            for var in reached {
                let operation = match ir[var].op {
                    Op::Constant(word) => {
                        places.insert(var, Operand::Constant(word));
                        continue;
                    }
                    _ if !is_inside(var) => {
                        places.insert(var, Operand::Captured(fragment.captured.len()));
                        fragment.captured.push(var);
                        continue;
                    }
                    Op::Alu(alu) => Operation::Alu(alu),
                    Op::Foreign(tag) => Operation::Foreign(tag),
                    _ => return None,
                };
                let operands = operands(var).iter().map(|operand| places[operand]).collect();
                places.insert(var, Operand::Operation(fragment.operations.len()));
                fragment.operations.push((operation, operands, ir[var].origin));
            }
            fragment.results = results.iter().map(|result| places[result]).collect();
            Some(fragment)
        })
    }
}
