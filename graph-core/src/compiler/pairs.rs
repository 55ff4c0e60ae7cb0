//! Plans a neighbour search: one walk over the pairs serves all its reductions in a phase.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::assemble::Plan;
use super::schedule::{Segment, dependencies};
use crate::base::types::Context;
use crate::ir::{Op, Var};
use crate::program::{PairReduction, Search};

impl Segment<'_> {
    /// Everything that the pairs read from outside is computed by the passes of `phase`.
    pub(super) fn search(&mut self, search: Var, reductions: &[Var], phase: usize) -> Search {
        let ir = self.ir;
        let Op::Neighbours { own, other } = ir[search].op else { unreachable!("it is a search") };
        let reduced = || reductions.iter().flat_map(|&var| ir[var].operands[1..].iter().copied());
        let is_computed = |var: Var| {
            ir[var].context == Context::Neighbour
                && !matches!(ir[var].op, Op::Offset(_) | Op::Other)
        };

        let mut reached = BTreeSet::new();
        let mut pending: Vec<Var> = reduced().collect();
        while let Some(var) = pending.pop() {
            if ir[var].domain.is_some() && reached.insert(var) && is_computed(var) {
                pending.extend(dependencies(ir, var));
            }
        }
        let (computed, read): (Vec<Var>, Vec<Var>) = reached.iter().partition(|&&v| is_computed(v));
        let mut columns: FxHashMap<Var, usize> = FxHashMap::default();
        let (mut of_others, mut of_own) = (Vec::new(), Vec::new());
        for &var in &read {
            match ir[var].op {
                Op::Offset(axis) => drop(columns.insert(var, axis)),
                Op::Other => of_others.push(var),
                _ => of_own.push(var),
            }
        }
        columns.extend(of_others.iter().chain(&of_own).copied().zip(Search::VALUE_COLUMNS..));
        let (loads, inputs) =
            (columns.clone(), Search::VALUE_COLUMNS + of_others.len() + of_own.len());
        let of_others =
            of_others.iter().map(|&var| self.source(ir[var].operands[1], phase)).collect();
        let of_own = of_own.iter().map(|&var| self.source(var, phase)).collect();

        let mut stores = Vec::new();
        let mut column_of = |var: Var| {
            let next = inputs + stores.len();
            *columns.entry(var).or_insert_with(|| {
                stores.push((next, var));
                next
            })
        };
        let mut planned = Vec::new();
        for &var in reductions {
            let Op::ReduceNeighbours(how) = ir[var].op else { unreachable!("it is a reduction") };
            let (values, mask) = (column_of(ir[var].operands[1]), ir[var].operands[2]);
            let mask = (mask != Var::TRUE).then(|| column_of(mask));
            planned.push(PairReduction { how, values, mask, to: self.temporary(var) });
        }

        let operands: [_; 10] = std::array::from_fn(|i| self.source(ir[search].operands[i], phase));
        let kept = ir[search].operands[operands.len()..].first_chunk();
        let kept = kept.map(|kept| kept.map(|var| self.source(var, phase)));
        let live = self.source(ir.live_mask(search), phase);
        let plan = Plan {
            ir,
            kernels: &self.scheduler.kernels,
            computed: &computed,
            loads: &loads,
            tables: &FxHashMap::default(),
            stores: &stores,
            columns: inputs + stores.len(),
            resources: &self.scheduler.resources,
        };
        let (own, other, tape) = (own.elements, other.elements, plan.assemble());
        Search { own, other, operands, live, kept, of_others, of_own, tape, reductions: planned }
    }
}
