//! SSA in, stages out.
//!
//! Between two barriers the IR is pure dataflow. It is cut into passes only where a value needs
//! other elements' values: a reduction, a neighbour search, a gather. A value is computed in the
//! first pass that needs it and kept in a temporary column if a later one does too, unless it is
//! cheaper to compute again. Stores all wait for the last pass, so every load sees the state as it
//! was at the barrier.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assemble::Plan;
use crate::base::types::Context;
use crate::ir::{Alu, Domain, Elements, Input, Ir, Op, Origin, Var, VarMap};
use crate::program::{
    AnyBuilder, AnyKernel, Argument, Build, Call, Pass, Place, Source, Stage, Transfer, Use,
};

#[derive(Default)]
pub(super) struct Scheduler {
    pub stages: Vec<(Stage, Origin)>,
    pub kernels: Vec<Arc<dyn AnyKernel>>,
    /// With the identity and the name of each.
    pub builders: Vec<(Arc<dyn AnyBuilder>, u64, u64)>,
    pub resources: FxHashMap<Var, usize>,
    pub temporaries: usize,
    /// For each value up to the last barrier, whether it is a per-step one that has been computed.
    done: Vec<bool>,
}

/// What must have been computed by a barrier.
pub(super) struct Demand<'a> {
    pub domain: Domain,
    /// Column and value.
    pub stores: &'a [(usize, Var)],
    /// For the stage that follows.
    pub arguments: &'a [Var],
    /// Per-step values that later stages may read, and calls that only observe.
    pub others: &'a [Var],
}

/// A pass that is being planned.
pub(super) struct Draft {
    phase: usize,
    domain: Domain,
    computed: Vec<Var>,
    /// Those that an earlier pass has computed too.
    again: Vec<Var>,
    loads: BTreeMap<Var, Place>,
    stores: Vec<(Place, Var)>,
}

/// The planning of the stages up to one barrier.
pub(super) struct Segment<'a> {
    pub ir: &'a Ir,
    pub scheduler: &'a mut Scheduler,
    drafts: Vec<Draft>,
    /// The draft that computes each value.
    homes: VarMap<usize>,
    temporaries: FxHashMap<Var, usize>,
    tables: FxHashMap<Var, Place>,
}

/// All that `var` cannot be computed without.
pub(super) fn dependencies(ir: &Ir, var: Var) -> impl Iterator<Item = Var> {
    let extra = match ir[var].op {
        Op::Call { .. } | Op::Neighbours { .. } => Some(ir.live_mask(var)),
        Op::Row(domain) | Op::Reduce(_, domain) | Op::Gather(domain) => match domain.elements {
            Elements::Counted(count) => Some(count),
            _ => None,
        },
        _ => None,
    };
    ir[var].operands.iter().copied().chain(extra)
}

/// `vars`, the values by element that they come from, and the per-step values that those read.
pub(super) fn behind(ir: &Ir, vars: &[Var]) -> BTreeSet<Var> {
    let (mut all, mut pending) = (BTreeSet::new(), vars.to_vec());
    while let Some(var) = pending.pop() {
        if all.insert(var) && ir[var].domain.is_some() {
            pending.extend(dependencies(ir, var));
        }
    }
    all
}

impl Scheduler {
    /// Adds the stages that meet `demand`, and says where its arguments will then lie.
    pub fn flush(&mut self, ir: &Ir, demand: &Demand) -> Vec<Argument> {
        let stored = demand.stores.iter().map(|&(_, var)| var);
        let roots = stored.chain(demand.arguments.iter().chain(demand.others).copied());
        let since_barrier = self.done.len()..ir.len();
        self.done.resize(ir.len(), false);
        let phases = self.phases(ir, roots.collect(), VarMap::over(since_barrier.clone()));
        let mut segment = Segment {
            ir,
            scheduler: self,
            drafts: Vec::new(),
            homes: VarMap::over(since_barrier),
            temporaries: FxHashMap::default(),
            tables: FxHashMap::default(),
        };
        let between: Vec<_> =
            (0..phases.len()).map(|at| segment.between(at, &phases[at])).collect();

        let last = phases.len() - 1;
        for &var in demand.others.iter().filter(|&&var| ir[var].domain.is_some()) {
            segment.compute(var, last);
        }
        let arguments = demand.arguments.iter().map(|&var| segment.argument(var, last)).collect();
        for &(column, var) in demand.stores {
            let cloud = demand.domain.elements.cloud().expect("only clouds have columns");
            let draft = segment.draft(last, demand.domain);
            segment.compute_in(var, draft);
            segment.drafts[draft].stores.push((Place::Stored { cloud, column }, var));
        }

        let mut drafts = std::mem::take(&mut segment.drafts);
        drafts.sort_by_key(|draft| (draft.phase, draft.domain == demand.domain));
        let mut drafts = drafts.into_iter().peekable();
        for (phase, stages) in between.into_iter().enumerate() {
            segment.scheduler.stages.extend(stages);
            while let Some(draft) = drafts.next_if(|draft| draft.phase == phase) {
                let pass = segment.assemble(draft);
                let origin = pass.tape.origins.first().copied().unwrap_or_default();
                segment.scheduler.stages.push((Stage::Pass(pass), origin));
            }
        }
        let used = segment.temporaries.len();
        self.temporaries = self.temporaries.max(used);
        arguments
    }

    /// Sorts what `roots` need by how many passes must come before it.
    fn phases(
        &mut self,
        ir: &Ir,
        mut roots: Vec<Var>,
        mut phase_of: VarMap<usize>,
    ) -> Vec<Vec<Var>> {
        let mut reached = Vec::new();
        while let Some(var) = roots.pop() {
            if !self.done[var.index()] && phase_of.entry(var).replace(0).is_none() {
                reached.push(var);
                roots.extend(dependencies(ir, var));
            }
        }
        reached.sort_unstable();
        let mut phases = vec![Vec::new()];
        for var in reached {
            let ready = dependencies(ir, var).filter_map(|on| phase_of.get(on)).max();
            let reads_others = match ir[var].op {
                Op::Reduce(..) | Op::ReduceNeighbours(_) | Op::Gather(_) | Op::Padded(..) => true,
                Op::Build(_) => ir[var].operands.iter().any(|&on| ir[on].domain.is_some()),
                _ => false,
            };
            let phase = ready.unwrap_or(0) + usize::from(reads_others);
            phase_of.insert(var, phase);
            phases.resize(phases.len().max(phase + 1), Vec::new());
            phases[phase].push(var);
            self.done[var.index()] = ir[var].domain.is_none();
        }
        phases
    }
}

impl Segment<'_> {
    /// The stages that run before the passes of a phase.
    fn between(&mut self, phase: usize, vars: &[Var]) -> Vec<(Stage, Origin)> {
        let ir = self.ir;
        let before = phase.saturating_sub(1);
        let mut stages: Vec<(Stage, Origin)> = Vec::new();
        let mut calls = FxHashMap::default();
        let mut searches: BTreeMap<Var, Vec<Var>> = BTreeMap::new();
        for &var in vars {
            let (to, operands) = (var.index(), &ir[var].operands);
            let stage = match (ir[var].op, ir[var].context) {
                (Op::ReduceNeighbours(_), _) => {
                    searches.entry(operands[0]).or_default().push(var);
                    continue;
                }
                (Op::Gather(_), Context::Particle) => {
                    let table = self.table(var, before);
                    self.tables.insert(var, table);
                    continue;
                }
                (_, Context::Constant | Context::Particle | Context::Neighbour) => continue,
                (Op::Input(Input::Assigned(_)), _) => continue,
                (Op::Arrays(domain, array), _) => {
                    let cloud = domain.elements.cloud().expect("only clouds have attributes");
                    Stage::LoadArrays(Transfer { cloud, array, slot: self.slot_for(var) })
                }
                (Op::Directory(Domain { elements, .. }), _) => {
                    Stage::Directory { slot: self.slot_for(var), elements }
                }
                (Op::Padded(domain, beyond), _) => {
                    let cloud = domain.elements.cloud().expect("a field is a cloud");
                    let values = self.source(operands[0], before);
                    Stage::Pad { slot: self.slot_for(var), cloud, values, beyond }
                }
                (Op::Input(input), _) => Stage::Input { to, input },
                (Op::Alu(alu), _) => {
                    let operand = |i: usize| operands.get(i).map_or(0, |var| var.index());
                    Stage::Alu { to, alu, operands: std::array::from_fn(operand) }
                }
                (Op::Call { kernel, results }, _) => {
                    calls.insert(var, stages.len());
                    self.call_once(kernel, operands, results)
                }
                (Op::Result(index), _) => {
                    self.deliver(&mut stages, calls.get(&operands[0]), var, index);
                    continue;
                }
                (Op::Build(builder), _) => self.build(var, builder, before),
                (Op::Reduce(how, Domain { elements, .. }), _) => {
                    let [values, mask] = [0, 1].map(|i| self.source(operands[i], before));
                    Stage::Reduce { to, how, elements, values, mask }
                }
                (Op::Gather(Domain { elements, .. }), _) => {
                    let values = self.source(operands[0], before);
                    Stage::Pick { to, elements, values, row: operands[1].index() }
                }
                (op, _) => unreachable!("{op:?} varies by element"),
            };
            stages.push((stage, ir[var].origin));
        }
        for (search, reductions) in searches {
            let stage = Stage::Neighbours(Box::new(self.search(search, &reductions, before)));
            stages.push((stage, ir[reductions[0]].origin));
        }
        stages
    }

    fn call_once(&self, kernel: usize, operands: &[Var], results: usize) -> Stage {
        let slot = |var: &Var| self.scheduler.resources.get(var).copied();
        let values = operands.iter().filter(|var| slot(var).is_none());
        let from: Vec<usize> = values.map(|var| var.index()).collect();
        let count = from.len() as u32;
        let call = Call {
            kernel: self.scheduler.kernels[kernel].clone(),
            arguments: (0..count).collect(),
            live: None,
            resources: operands.iter().filter_map(slot).collect(),
            results: (count..).take(results).collect(),
        };
        Stage::Call { call, from, to: vec![None; results] }
    }

    /// Has a per-step call give one of its results, calling again if it ran before a barrier.
    fn deliver(
        &self,
        stages: &mut Vec<(Stage, Origin)>,
        at: Option<&usize>,
        var: Var,
        index: usize,
    ) {
        let call = &self.ir[self.ir[var].operands[0]];
        if let (None, Op::Call { kernel, results }) = (at, call.op) {
            stages.push((self.call_once(kernel, &call.operands, results), call.origin));
        }
        let at = at.copied().unwrap_or(stages.len() - 1);
        if let (Stage::Call { to, .. }, _) = &mut stages[at] {
            to[index] = Some(var.index());
        }
    }

    fn slot_for(&mut self, resource: Var) -> usize {
        let slot = self.scheduler.resources.len();
        self.scheduler.resources.insert(resource, slot);
        slot
    }

    fn build(&mut self, var: Var, builder: usize, phase: usize) -> Stage {
        let ir = self.ir;
        let arguments = ir[var].operands.iter().map(|&on| self.argument(on, phase)).collect();
        let slot = self.slot_for(var);
        let (builder, identity, name) = self.scheduler.builders[builder].clone();
        Stage::Build(Build { slot, builder, identity, name, arguments })
    }

    fn argument(&mut self, var: Var, phase: usize) -> Argument {
        match self.scheduler.resources.get(&var) {
            Some(&slot) => Argument::Resource(slot),
            None if self.ir[var].domain.is_none() => Argument::Value(var.index()),
            None => Argument::Column(self.copied(var, phase)),
        }
    }

    /// The column of a load.
    fn stored(&self, var: Var) -> Option<Place> {
        let Op::Load { domain, column } = self.ir[var].op else { return None };
        Some(Place::Stored { cloud: domain.elements.cloud()?, column })
    }

    /// Where `var` can be read once the passes of `phase` have run.
    pub fn source(&mut self, var: Var, phase: usize) -> Source {
        match self.stored(var) {
            Some(place) => Source::Column(place),
            None if self.ir[var].domain.is_none() => Source::Value(var.index()),
            None => Source::Column(Place::Temporary(self.copied(var, phase))),
        }
    }

    /// What a gather reads: a column that the gathering pass cannot be writing.
    fn table(&mut self, gather: Var, phase: usize) -> Place {
        let values = self.ir[gather].operands[0];
        let [from, into] = [values, gather].map(|var| self.ir[var].domain.map(|d| d.elements));
        let apart = match (from, into) {
            (Some(Elements::Elders(_)), Some(Elements::Newborn(_))) => true,
            (Some(Elements::Cloud(cloud)), Some(into)) => into.cloud() != Some(cloud),
            _ => false,
        };
        let stored = self.stored(values).filter(|_| apart);
        stored.unwrap_or_else(|| Place::Temporary(self.copied(values, phase)))
    }

    /// The temporary column that holds `var` once the passes of `phase` have run.
    fn copied(&mut self, var: Var, phase: usize) -> usize {
        if !self.temporaries.contains_key(&var) {
            let draft = self.compute(var, phase);
            self.homes.entry(var).get_or_insert(draft);
        }
        self.temporary(var)
    }

    /// Has whatever computes `var` keep it.
    pub fn temporary(&mut self, var: Var) -> usize {
        let next = self.temporaries.len();
        *self.temporaries.entry(var).or_insert_with(|| {
            if let Some(home) = self.homes.get(var) {
                self.drafts[home].stores.push((Place::Temporary(next), var));
            }
            next
        })
    }

    fn draft(&mut self, phase: usize, domain: Domain) -> usize {
        let known = self.drafts.iter().rposition(|d| d.phase == phase && d.domain == domain);
        known.unwrap_or_else(|| {
            let (computed, again, loads, stores) = Default::default();
            self.drafts.push(Draft { phase, domain, computed, again, loads, stores });
            self.drafts.len() - 1
        })
    }

    fn compute(&mut self, var: Var, phase: usize) -> usize {
        let draft = self.draft(phase, self.ir[var].domain.expect("it varies by element"));
        self.compute_in(var, draft);
        draft
    }

    /// Makes `var` available in a pass.
    fn compute_in(&mut self, var: Var, draft: usize) {
        let ir = self.ir;
        let mut pending = vec![var];
        while let Some(var) = pending.pop() {
            if ir[var].domain.is_none() {
                continue;
            }
            if let Some(place) = self.stored(var) {
                self.drafts[draft].loads.insert(var, place);
                continue;
            }
            if self.homes.get(var).is_none() && !self.temporaries.contains_key(&var) {
                // A result is computed where its call is.
                let call = matches!(ir[var].op, Op::Result(_)).then(|| ir[var].operands[0]);
                let home = call.and_then(|call| self.homes.get(call)).unwrap_or(draft);
                self.homes.insert(var, home);
                self.drafts[home].computed.push(var);
                match ir[var].op {
                    _ if home != draft => {}
                    Op::Gather(_) => pending.push(ir[var].operands[1]),
                    _ => pending.extend(dependencies(ir, var)),
                }
            }
            if self.homes.get(var) == Some(draft) {
                continue;
            }
            if self.is_cheap(var) {
                if !self.drafts[draft].again.contains(&var) {
                    self.drafts[draft].again.push(var);
                    pending.extend(&ir[var].operands);
                }
            } else {
                let place = Place::Temporary(self.temporary(var));
                self.drafts[draft].loads.insert(var, place);
            }
        }
    }

    /// Whether computing it again reads no more memory than keeping it would, and writes none.
    fn is_cheap(&self, var: Var) -> bool {
        let mut columns = self.ir[var].operands.iter().filter(|&&of| self.ir[of].domain.is_some());
        matches!(self.ir[var].op, Op::Row(_) | Op::Alu(Alu::Add | Alu::Sub | Alu::Mul))
            && columns.next().is_none_or(|&only| self.stored(only).is_some())
            && columns.next().is_none()
    }

    fn assemble(&self, mut draft: Draft) -> Pass {
        draft.computed.append(&mut draft.again);
        draft.computed.sort_unstable();
        let mut uses: BTreeMap<Place, Use> = BTreeMap::new();
        let (mut columns, mut table_count) = (0, 0);
        let number = |slot: &mut Option<usize>, count: &mut usize| {
            *slot.get_or_insert_with(|| std::mem::replace(count, *count + 1))
        };
        let mut loads = FxHashMap::default();
        for (var, place) in draft.loads {
            loads.insert(var, number(&mut uses.entry(place).or_default().column, &mut columns));
        }
        let mut stores = Vec::new();
        for (place, var) in draft.stores {
            let used = uses.entry(place).or_default();
            used.written = true;
            stores.push((number(&mut used.column, &mut columns), var));
        }
        let mut tables = FxHashMap::default();
        for (&var, &place) in draft.computed.iter().filter_map(|v| self.tables.get_key_value(v)) {
            tables.insert(var, number(&mut uses.entry(place).or_default().table, &mut table_count));
        }
        let plan = Plan {
            ir: self.ir,
            kernels: &self.scheduler.kernels,
            computed: &draft.computed,
            loads: &loads,
            tables: &tables,
            stores: &stores,
            columns,
            resources: &self.scheduler.resources,
        };
        let uses = uses.into_iter().collect();
        Pass { elements: draft.domain.elements, tape: plan.assemble(), uses }
    }
}
