//! Particles that take turns, each seeing what those before it have done: Gauss-Seidel.
//!
//! The steps are lowered as usual, and then split. What depends on a column that they write becomes
//! one tape, which reads and writes in place. All else is computed first, and is kept for as long
//! as what it comes from stays the same, as it does from round to round of a solver.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::assemble::{Plan, Scatter};
use super::attributes::add;
use super::lower::Compiler;
use super::schedule::{behind, dependencies};
use super::{Input, Inputs, Lowered, NodeContext, flow};
use crate::ir::{self, Alu, Bool, Elements, Int, Op, Var};
use crate::program::{Argument, Follows, Stage, Turns, Watched};

/// What an Add to Particle does to one column.
#[derive(Clone, Copy)]
pub(super) struct Addition {
    pub cloud: usize,
    pub column: usize,
    pub how: Alu,
    pub row: Int,
    pub live: Bool,
    pub value: Var,
}

/// Has the current cloud's particles take turns at what `lower` does, where `chosen` holds before
/// the first. This is a barrier.
pub fn take(
    cx: &mut NodeContext,
    chosen: Input<Bool>,
    lower: impl FnOnce(&mut NodeContext),
) -> Lowered {
    cx.check_barrier()?;
    let Elements::Cloud(cloud) = cx.compiler.scope().elements else {
        return Err(cx.fail("newborns cannot take turns; wire it to a cloud's steps"));
    };
    cx.compiler.barrier(&[]);
    let chosen = chosen.read(cx)?;
    super::attributes::check_own(cx, chosen.into())?;
    cx.compiler.additions = Some(Vec::new());
    let alive = !super::attributes::dead(cx);
    flow::when(cx, alive, lower);
    let additions = cx.compiler.additions.take().unwrap_or_default();
    let planned =
        cx.compiler.unconditionally(|compiler| compiler.plan_turns(cloud, chosen, &additions));
    cx.compiler.epoch += 1;
    cx.compiler.restore_conditions();
    planned.ok_or_else(|| {
        cx.fail("which particles a turn reads or adds to must not depend on what the turns change")
    })
}

/// Rewrites values so that they read the written columns only by gathering from them.
struct Splitter {
    /// The table of each written column.
    written: BTreeMap<(usize, usize), usize>,
    own_row: Var,
    changing: FxHashMap<Var, bool>,
    rewritten: FxHashMap<(Var, Option<Var>), Var>,
    /// The tape's instructions, and the table of each that gathers.
    computed: BTreeSet<Var>,
    tables: FxHashMap<Var, usize>,
    ends: BTreeSet<(usize, Var)>,
}

impl Splitter {
    fn place(var: Var) -> Option<(usize, usize)> {
        let Op::Load { domain, column } = ir::with(|ir| ir[var].op) else { return None };
        Some((domain.elements.cloud()?, column))
    }

    /// Reductions and searches see the particles as they were before the first turn.
    fn changes(&mut self, var: Var) -> bool {
        if let Some(&known) = self.changing.get(&var) {
            return known;
        }
        let of = ir::with(|ir| ir[var].clone());
        let changes = match of.op {
            Op::Load { .. } => Self::place(var).is_some_and(|at| self.written.contains_key(&at)),
            Op::Alu(_) | Op::Call { .. } | Op::Result(_) | Op::Gather(_) => {
                of.domain.is_some() && of.operands.iter().any(|&operand| self.changes(operand))
            }
            _ => false,
        };
        self.changing.insert(var, changes);
        changes
    }

    /// `var` for the particle in `row`, or else for the one whose turn it is.
    fn rewrite(&mut self, var: Var, row: Option<Var>) -> Option<Var> {
        if let Some(&known) = self.rewritten.get(&(var, row)) {
            return Some(known);
        }
        let of = ir::with(|ir| ir[var].clone());
        let new = match (of.op, of.domain.zip(row)) {
            (_, None) if !self.changes(var) => return Some(var),
            (_, Some((domain, row))) if !self.changes(var) => add(Op::Gather(domain), &[var, row]),
            (Op::Load { domain, .. }, _) => {
                let (place, row) = (Self::place(var)?, row.unwrap_or(self.own_row));
                let gather = add(Op::Gather(domain), &[var, row]);
                self.tables.insert(gather, self.written[&place]);
                self.ends.insert((place.0, row));
                self.computed.insert(gather);
                gather
            }
            (Op::Gather(_), _) if self.changes(of.operands[1]) => return None,
            (Op::Gather(_), _) => {
                let next = Int(self.rewrite(of.operands[1], row)?);
                let next = row.map_or(next, |row| Int(row).less(0).select((-1).into(), next));
                let found = self.rewrite(of.operands[0], Some(next.0))?;
                // Where there is no such row a gather gives 0, and arithmetic on that need not.
                match self.tables.contains_key(&found) {
                    true => found,
                    false => {
                        self.compute(Op::Alu(Alu::Select), &[next.less(0).0, Var::ZERO, found])
                    }
                }
            }
            (op, _) => {
                let operands = of.operands.iter().map(|&operand| self.rewrite(operand, row));
                let operands = operands.collect::<Option<Vec<_>>>()?;
                self.compute(op, &operands)
            }
        };
        self.rewritten.insert((var, row), new);
        Some(new)
    }

    fn compute(&mut self, op: Op, operands: &[Var]) -> Var {
        let var = add(op, operands);
        if !operands.contains(&var) && operands.iter().any(|of| self.computed.contains(of)) {
            self.computed.insert(var);
        }
        var
    }
}

impl Compiler<'_> {
    fn plan_turns(&mut self, cloud: usize, chosen: Bool, additions: &[Addition]) -> Option<()> {
        self.bind_hints();
        let (stores, own_row) = (self.take_stores(), add(Op::Row(self.domain()), &[]));
        let (how, row, live) = (Alu::Copy, Int(own_row), true.into());
        let stores =
            stores.iter().map(|&(column, value)| Addition { cloud, column, how, row, live, value });
        let writes: Vec<Addition> = stores.chain(additions.iter().copied()).collect();
        let tables = BTreeSet::from_iter(writes.iter().map(|write| (write.cloud, write.column)));
        let (changing, rewritten, computed, ends) = Default::default();
        let written = tables.iter().copied().zip(0..).collect();
        let mut splitter = Splitter {
            written,
            own_row,
            changing,
            rewritten,
            computed,
            tables: FxHashMap::default(),
            ends,
        };

        let mut scatters = Vec::new();
        for Addition { cloud, column, how, row, live, value } in writes {
            if splitter.changes(row.0) {
                return None;
            }
            splitter.ends.insert((cloud, row.0));
            let row = splitter.rewrite(live.select(row, (-1).into()).0, None)?;
            let operands = [row, splitter.rewrite(value, None)?];
            scatters.push(Scatter { how, table: splitter.written[&(cloud, column)], operands });
        }
        let mut once = std::mem::take(&mut self.pending.per_step);
        let mut early = Vec::new();
        for tap in std::mem::take(&mut self.probing.taps) {
            let is_own = ir::with(|ir| ir[tap].domain) == Some(self.domain());
            match is_own && splitter.changes(tap) {
                true => drop(splitter.rewrite(tap, None)?),
                false => early.push(tap),
            }
        }
        self.observe(&early);

        // A particle's own row is no other's, unless others reach into its cloud.
        let Splitter { computed, tables: gathers, mut ends, .. } = splitter;
        if ends.iter().all(|&(of, row)| of != cloud || row == own_row) {
            ends.remove(&(cloud, own_row));
        }
        let read = ir::with(|ir| {
            let operands = computed.iter().flat_map(|&var| {
                dependencies(ir, var).skip(usize::from(gathers.contains_key(&var)))
            });
            let all = operands.chain(scatters.iter().flat_map(|scatter| scatter.operands));
            BTreeSet::from_iter(all.filter(|var| !computed.contains(var)))
        });
        let (inputs, shared): (Vec<Var>, Vec<Var>) =
            read.into_iter().partition(|&var| ir::with(|ir| ir[var].domain.is_some()));
        let arguments = inputs.iter().copied().chain(ends.iter().map(|end| end.1));
        let arguments = Vec::from_iter(arguments.chain([chosen.0]));
        let sources = Sources::of(cloud, &arguments);
        once.extend(shared.into_iter().chain(sources.watched.iter().filter_map(|it| it.err())));
        self.compute_once(&once);
        let watched = sources.watched.iter().map(|watched| {
            watched.unwrap_or_else(|var| match self.scheduler.resources.get(&var) {
                Some(&slot) => Watched::Resource(slot),
                None => Watched::Value(var.index()),
            })
        });
        let watched = watched.collect();

        let (turns, label) = (self.program.turns.len(), self.looping.label());
        self.push_stage(Stage::Reuse { turns, label });
        let places = self.compute_where(chosen, &arguments);
        self.push_stage(Stage::Label(label));
        self.push_stage(Stage::Turns(turns));
        if !self.is_settled() {
            return Some(());
        }
        let tape = ir::with(|ir| {
            let plan = Plan {
                ir,
                kernels: &self.scheduler.kernels,
                computed: &Vec::from_iter(computed),
                loads: &inputs.iter().copied().zip(0..).collect(),
                tables: &gathers,
                stores: &[],
                columns: inputs.len(),
                resources: &self.scheduler.resources,
            };
            plan.assemble_with(&scatters)
        });
        let follows = |var: &Var| sources.follows[var] | 1;
        let order_follows = arguments[inputs.len()..].iter().fold(0, |all, var| all | follows(var));
        let (places, rows) = places.split_at(inputs.len());
        let temporary = |place: &Argument| match *place {
            Argument::Column(temporary) => temporary,
            _ => unreachable!("it varies by element"),
        };
        self.program.turns.push(Turns {
            cloud,
            inputs: places.iter().map(temporary).zip(inputs.iter().map(follows)).collect(),
            ends: ends.iter().map(|end| end.0).zip(rows.iter().copied()).collect(),
            chosen: rows[ends.len()],
            tables: Vec::from_iter(tables),
            tape,
            watched,
            order_follows,
        });
        Some(())
    }
}

/// What some values are computed from.
struct Sources {
    /// Clouds and columns, or else per-step values. The first is the cloud that takes the turns.
    watched: Vec<Result<Watched, Var>>,
    follows: FxHashMap<Var, Follows>,
}

impl Sources {
    fn of(cloud: usize, vars: &[Var]) -> Self {
        let mut all = Self { watched: vec![Ok(Watched::Rows(cloud))], follows: Default::default() };
        for var in ir::with(|ir| behind(ir, vars)) {
            let (domain, on) =
                ir::with(|ir| (ir[var].domain, Vec::from_iter(dependencies(ir, var))));
            let follows = match domain {
                None => all.watch(Err(var)),
                Some(domain) => {
                    let column = |(cloud, column)| Watched::Column { cloud, column };
                    let rows = domain.elements.cloud().map(Watched::Rows);
                    let own = rows.into_iter().chain(Splitter::place(var).map(column));
                    let own = own.fold(0, |bits, watched| bits | all.watch(Ok(watched)));
                    on.iter().fold(own, |bits, on| bits | all.follows.get(on).unwrap_or(&!0))
                }
            };
            all.follows.insert(var, follows);
        }
        all
    }

    fn watch(&mut self, it: Result<Watched, Var>) -> Follows {
        // Each per-step value comes only once.
        let known = it.ok().and_then(|_| self.watched.iter().position(|&known| known == it));
        self.watched.extend(known.is_none().then_some(it));
        1 << (known.unwrap_or(self.watched.len() - 1) % 64)
    }
}
