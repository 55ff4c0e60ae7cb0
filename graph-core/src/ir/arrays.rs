//! An array is a formula for its element at a symbolic [`Op::Index`], tagged with its length by
//! [`Op::Element`]. Math on arrays is therefore ordinary math, and needs no memory.
//!
//! No such instruction is ever run. To read one element, or all of them as a table of their own,
//! the formula is written out again with a real index.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Alu, Instruction, Ir, Op, Operands, Var};
use crate::base::types::Context;

pub(crate) const TAKES_NO_ARRAY: &str = "it takes one value for each particle, but gets an array; take one \
    element with Select in Array, or wire the array to the Over of a Sum, Average, Minimum or \
    Maximum";

impl Instruction {
    pub(crate) fn is_of_array(&self) -> bool {
        self.context == Context::Element
    }

    /// The operands that are read for the same element as itself.
    fn own_operands(&self) -> &[Var] {
        &self.operands[usize::from(matches!(self.op, Op::Gather(_) | Op::Element))..]
    }
}

impl Ir {
    /// The operands, with zeros and a clash in place of any array that `op` cannot work through.
    pub(super) fn admitted(&mut self, op: Op, operands: &[Var]) -> Operands {
        let refused = match op {
            Op::Alu(_) | Op::Call { .. } | Op::Result(_) => 0,
            Op::Gather(_) | Op::Element => 1,
            _ => operands.len(),
        };
        let mut operands = Operands::from_slice(operands);
        for operand in &mut operands[..refused] {
            if self[*operand].is_of_array() {
                (*operand, self.clash) = (Var::ZERO, Some(TAKES_NO_ARRAY));
            }
        }
        if matches!(op, Op::Gather(_)) && self[operands[1]].inner.is_some() {
            let why = "it cannot look up other particles for each neighbour; do that on the way \
                into the Neighbour Value";
            (operands[1], self.clash) = (Var::ZERO, Some(why));
        }
        operands
    }

    /// What `vars` are computed through, as far as `goes_through` allows, in running order.
    fn formula(&self, vars: &[Var], goes_through: impl Fn(&Instruction) -> bool) -> BTreeSet<Var> {
        let (mut formula, mut pending) = (BTreeSet::new(), vars.to_vec());
        while let Some(var) = pending.pop() {
            if goes_through(&self[var]) && formula.insert(var) {
                pending.extend(self[var].own_operands());
            }
        }
        formula
    }

    /// Roughly what an element costs, in simple instructions.
    pub(crate) fn cost_of_element(&self, vars: &[Var]) -> usize {
        let cost = |var: &Var| match self[*var].op {
            Op::Call { .. } => 16,
            _ => 1,
        };
        self.formula(vars, Instruction::is_of_array).iter().map(cost).sum()
    }

    /// The length of each of `vars` that is an array. Arrays that meet end with the shorter, but a
    /// choice between whole arrays has the length of the one that is chosen.
    pub(crate) fn lengths(&mut self, vars: &[Var]) -> Vec<Option<Var>> {
        let mut known = FxHashMap::default();
        let of = |ir: &Self, known: &FxHashMap<Var, Var>, var: Var| match ir[var].op {
            Op::Element => Some(ir[var].operands[0]),
            _ => known.get(&var).copied(),
        };
        for var in self.formula(vars, |it| it.is_of_array() && it.op != Op::Element) {
            let Instruction { op, operands, .. } = self[var].clone();
            let lengths: Vec<_> = operands.iter().map(|&var| of(self, &known, var)).collect();
            let length = match (op, &lengths[..]) {
                (Op::Alu(Alu::Select), &[_, Some(yes), Some(no)])
                    if !self[operands[0]].is_of_array() =>
                {
                    Some(self.add(op, &[operands[0], yes, no]))
                }
                _ => self.shortest(lengths),
            };
            known.extend(length.map(|length| (var, length)));
        }
        vars.iter().map(|&var| of(self, &known, var)).collect()
    }

    pub(crate) fn shortest(&mut self, lengths: Vec<Option<Var>>) -> Option<Var> {
        BTreeSet::from_iter(lengths.into_iter().flatten()).into_iter().reduce(|a, b| {
            let is_shorter = self.add(Op::Alu(Alu::IntLess), &[b, a]);
            self.add(Op::Alu(Alu::Select), &[is_shorter, b, a])
        })
    }

    /// Writes out again the instructions that `goes_through` picks, with what `replace` makes of
    /// the values that they start from, and without their tags of length.
    pub(crate) fn rewrite(
        &mut self,
        vars: &[Var],
        goes_through: impl Fn(&Instruction) -> bool,
        mut replace: impl FnMut(&mut Self, Var) -> Var,
    ) -> Vec<Var> {
        let mut new = FxHashMap::default();
        let mut renew = |ir: &mut Self, new: &mut FxHashMap<Var, Var>, var: Var| {
            *new.entry(var).or_insert_with(|| replace(ir, var))
        };
        for var in self.formula(vars, goes_through) {
            let (op, mut operands) = (self[var].op, self[var].operands.clone());
            let first = operands.len() - self[var].own_operands().len();
            for operand in &mut operands[first..] {
                *operand = renew(self, &mut new, *operand);
            }
            let written = if op == Op::Element { operands[1] } else { self.add(op, &operands) };
            new.insert(var, written);
        }
        vars.iter().map(|&var| renew(self, &mut new, var)).collect()
    }

    /// The element at `index`, with what `carry` makes of each value that belongs to a particle.
    pub(crate) fn element(
        &mut self,
        vars: &[Var],
        index: Var,
        mut carry: impl FnMut(&mut Self, Var) -> Var,
    ) -> Vec<Var> {
        let goes_through = |it: &Instruction| it.is_of_array() && it.op != Op::Index;
        self.rewrite(vars, goes_through, |ir, var| match &ir[var] {
            Instruction { op: Op::Index, .. } => index,
            Instruction { domain: Some(_), .. } => carry(ir, var),
            _ => var,
        })
    }
}
