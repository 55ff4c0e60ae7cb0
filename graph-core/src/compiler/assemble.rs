//! SSA in, register tape out: fuses multiplications into their sums and assigns registers.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::ir::{Alu, Ir, Op, Operands, Var, VarMap};
use crate::program::{AnyKernel, Call, Checked, Code, Tape};

/// Where an operand's lanes lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Register(u32),
    /// An index into [`Tape::values`].
    Value(u32),
    /// An index into the columns that the tape is run with.
    Column(u32),
}

/// What a tape is to compute.
pub(crate) struct Plan<'a> {
    pub ir: &'a Ir,
    pub kernels: &'a [Arc<dyn AnyKernel>],
    /// In rising order.
    pub computed: &'a [Var],
    /// The column of each per-element operand that is not computed.
    pub loads: &'a FxHashMap<Var, usize>,
    /// The table that each Gather reads.
    pub tables: &'a FxHashMap<Var, usize>,
    /// Column and value. All loads see the columns as they were before any store.
    pub stores: &'a [(usize, Var)],
    pub columns: usize,
    /// The resource slot of each Build.
    pub resources: &'a FxHashMap<Var, usize>,
}

/// See [`Code::Scatter`].
#[derive(Clone, Copy)]
pub(crate) struct Scatter {
    pub how: Alu,
    pub table: usize,
    pub operands: [Var; 2],
}

/// Roughly, in simple instructions.
fn cost(op: Op) -> usize {
    match op {
        Op::Call { .. } => 100,
        Op::Gather(_) => 6,
        Op::Alu(Alu::Pow | Alu::Atan2 | Alu::IntModulo) => 40,
        Op::Alu(Alu::Sin | Alu::Cos | Alu::Exp | Alu::Ln) => 20,
        _ => 1,
    }
}

/// The cost from which a branch is worth a test of its mask, and a break in a native loop.
const WORTH_SKIPPING: usize = 16;

/// An instruction, with the multiplications that only it uses folded in.
struct Fused {
    var: Var,
    op: Op,
    operands: Operands,
}

impl Plan<'_> {
    fn operands(&self, var: Var) -> Operands {
        let operands = &self.ir[var].operands;
        match self.ir[var].op {
            Op::Call { .. } => operands.iter().copied().chain([self.ir.live_mask(var)]).collect(),
            Op::Gather(_) => operands[1..].into(),
            _ => Operands::from_slice(operands),
        }
    }

    /// The indices that the computed values lie among.
    fn stretch(&self) -> Range<usize> {
        let ends = self.computed.first().zip(self.computed.last());
        ends.map_or(0..0, |(first, last)| first.index()..last.index() + 1)
    }

    fn fuse(&self, kept: impl Iterator<Item = Var>) -> Vec<Fused> {
        // Of the products that are computed here.
        let mut uses = VarMap::<u32>::over(self.stretch());
        let is_product = |var: &Var| self.ir[*var].op == Op::Alu(Alu::Mul);
        self.computed.iter().copied().filter(is_product).for_each(|var| uses.insert(var, 0));
        let mut fused: Vec<Fused> = (self.computed.iter())
            .map(|&var| Fused { var, op: self.ir[var].op, operands: self.operands(var) })
            .collect();
        let used = fused.iter().flat_map(|instruction| instruction.operands.iter().copied());
        for var in used.chain(kept) {
            if let Some(count) = uses.get(var) {
                uses.insert(var, count + 1);
            }
        }
        let factors = |var: Var| {
            let lone = uses.get(var) == Some(1);
            lone.then(|| [self.ir[var].operands[0], self.ir[var].operands[1]])
        };
        let mut absorbed = VarMap::over(self.stretch());
        for Fused { op, operands, .. } in &mut fused {
            // A select is three machine instructions, but only one if a side is zero.
            match (*op, &**operands) {
                (Op::Alu(Alu::Select), &[mask, yes, Var::ZERO]) => {
                    (*op, *operands) = (Op::Alu(Alu::And), smallvec![mask, yes]);
                }
                (Op::Alu(Alu::Select), &[mask, Var::ZERO, no]) => {
                    (*op, *operands) = (Op::Alu(Alu::Unless), smallvec![mask, no]);
                }
                _ => {}
            }
            let (Op::Alu(alu @ (Alu::Add | Alu::Sub)), &[left, right]) = (*op, &**operands) else {
                continue;
            };
            let either = |sum, difference| Op::Alu(if alu == Alu::Add { sum } else { difference });
            let products = [left, right].map(factors);
            (*op, *operands) = match products {
                [Some([a, b]), Some([c, d])] => {
                    (either(Alu::MulAddMul, Alu::MulSubMul), smallvec![a, b, c, d])
                }
                [Some([a, b]), None] => (either(Alu::MulAdd, Alu::MulSub), smallvec![a, b, right]),
                [None, Some([a, b])] => (either(Alu::MulAdd, Alu::SubMul), smallvec![a, b, left]),
                [None, None] => continue,
            };
            for product in [products[0].and(Some(left)), products[1].and(Some(right))] {
                product.into_iter().for_each(|var| absorbed.insert(var, ()));
            }
        }
        fused.retain(|instruction| absorbed.get(instruction.var).is_none());
        fused
    }

    pub fn assemble(&self) -> Checked {
        self.assemble_with(&[])
    }

    /// Ends the tape with some writes to its tables.
    pub fn assemble_with(&self, scatters: &[Scatter]) -> Checked {
        let stored = self.stores.iter().map(|&(_, var)| var);
        let kept = stored.chain(scatters.iter().flat_map(|scatter| scatter.operands));
        let fused = self.fuse(kept.clone());
        let mut slots = VarMap::over(self.stretch());
        self.loads
            .iter()
            .for_each(|(&var, &column)| slots.insert(var, Slot::Column(column as u32)));
        let mut assembler = Assembler {
            plan: self,
            slots,
            last_use: VarMap::over(self.stretch()),
            results: FxHashMap::default(),
            homes: Vec::from_iter(self.stores.iter().map(|&(column, var)| (var, column))),
            read_until: vec![0; self.columns],
            free: Vec::new(),
            code: Vec::with_capacity(fused.len() + self.stores.len()),
            tape: Tape {
                columns: self.columns,
                origins: Vec::with_capacity(fused.len() + self.stores.len()),
                ..Tape::default()
            },
        };
        for (at, instruction) in fused.iter().enumerate() {
            instruction.operands.iter().for_each(|&var| assembler.last_use.insert(var, at));
            if let Op::Result(index) = instruction.op {
                assembler.results.insert((instruction.operands[0], index), instruction.var);
            }
        }
        kept.for_each(|var| assembler.last_use.insert(var, usize::MAX));
        assembler.homes.sort_by_key(|&(var, _)| var);
        for (&load, &column) in self.loads {
            let until = &mut assembler.read_until[column];
            *until = assembler.last_use.get(load).unwrap_or(0).max(*until);
        }
        let guards: Vec<_> =
            (0..).zip(&fused).map(|(at, code)| (at, code, assembler.guard(at, code.var))).collect();
        for branch in guards.chunk_by(|a, b| a.2 == b.2) {
            let (_, first, guard) = branch[0];
            let cost: usize = branch.iter().map(|(_, instruction, _)| cost(instruction.op)).sum();
            let skip = guard.filter(|_| cost >= WORTH_SKIPPING).map(|mask| {
                let mask = assembler.slot(mask);
                assembler.push(Code::Skip { mask, join: 0 }, first.var);
                assembler.code.len() - 1
            });
            branch.iter().for_each(|&(at, instruction, _)| assembler.emit(at, instruction));
            let end = assembler.code.len();
            if let Some(Code::Skip { join, .. }) = skip.map(|skip| &mut assembler.code[skip]) {
                *join = end;
                assembler.push(Code::Join, first.var);
            }
            assembler.tape.cost += cost;
        }
        for &Scatter { how, table, operands } in scatters {
            let code =
                Code::Scatter { how, table, operands: operands.map(|of| assembler.slot(of)) };
            assembler.push(code, operands[1]);
        }
        assembler.store();
        assembler.finish().checked().unwrap_or_else(|flaw| panic!("{flaw}"))
    }
}

struct Assembler<'a> {
    plan: &'a Plan<'a>,
    slots: VarMap<Slot>,
    last_use: VarMap<usize>,
    results: FxHashMap<(Var, usize), Var>,
    /// The values that are stored, in order, with their columns.
    homes: Vec<(Var, usize)>,
    /// For each column, the last instruction that reads its old values.
    read_until: Vec<usize>,
    free: Vec<Slot>,
    code: Vec<Code<Slot>>,
    tape: Tape,
}

impl Assembler<'_> {
    /// A mask outside which an instruction is not needed, and that is at hand when it runs.
    fn guard(&self, at: usize, var: Var) -> Option<Var> {
        let read_later = |mask: Var| self.last_use.get(mask).is_some_and(|last| last >= at);
        self.plan.ir.masks(var).find(|&mask| mask != Var::TRUE && mask < var && read_later(mask))
    }

    fn register(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            self.tape.registers += 1;
            Slot::Register(self.tape.registers as u32 - 1)
        })
    }

    fn slot(&mut self, var: Var) -> Slot {
        *self.slots.entry(var).get_or_insert_with(|| {
            debug_assert!(self.plan.ir[var].domain.is_none(), "{:?}", self.plan.ir[var]);
            self.tape.values.push(var.index());
            Slot::Value(self.tape.values.len() as u32 - 1)
        })
    }

    fn push(&mut self, code: Code<Slot>, var: Var) {
        self.code.push(code);
        self.tape.origins.push(self.plan.ir[var].origin);
    }

    fn copy(&mut self, to: Slot, from: Slot, var: Var) {
        self.push(Code::Alu { alu: Alu::Copy, to, operands: [from; 4] }, var);
    }

    fn release(&mut self, at: usize, operands: &[Var]) {
        for (index, &operand) in operands.iter().enumerate() {
            if self.last_use.get(operand) == Some(at)
                && let Some(register @ Slot::Register(_)) = self.slots.get(operand)
                && !operands[..index].contains(&operand)
            {
                self.free.push(register);
            }
        }
    }

    /// Straight into the column that `var` is stored in, if nothing later reads the old values.
    fn destination(&mut self, at: usize, var: Var) -> Slot {
        let homes = &self.homes[self.homes.partition_point(|home| home.0 < var)..];
        let mut homes = homes.iter().take_while(|home| home.0 == var);
        let slot = match homes.find(|&&(_, column)| self.read_until[column] <= at) {
            Some(&(_, column)) => Slot::Column(column as u32),
            None => self.register(),
        };
        self.slots.insert(var, slot);
        slot
    }

    fn emit(&mut self, at: usize, &Fused { var, op, ref operands }: &Fused) {
        match op {
            Op::Result(_) => return,
            Op::Call { kernel, results } => return self.call(at, var, kernel, results, operands),
            _ => {}
        }
        let from: SmallVec<[Slot; 4]> =
            operands.iter().map(|&operand| self.slot(operand)).collect();
        self.release(at, operands);
        let to = self.destination(at, var);
        let code = match op {
            Op::Alu(alu) => {
                let operands = std::array::from_fn(|i| from[i.min(from.len() - 1)]);
                Code::Alu { alu, to, operands }
            }
            Op::Row(_) => Code::Row { to },
            Op::Id(_) => Code::Id { to },
            Op::Gather(_) => Code::Gather { to, table: self.plan.tables[&var], row: from[0] },
            _ => unreachable!("the scheduler put {op:?} in a tape"),
        };
        self.push(code, var);
    }

    fn call(&mut self, at: usize, var: Var, kernel: usize, results: usize, operands: &[Var]) {
        let (mut arguments, mut resources, mut borrowed) = (Vec::new(), Vec::new(), Vec::new());
        let masked = operands.last() != Some(&Var::TRUE);
        for &operand in &operands[..operands.len() - usize::from(!masked)] {
            if let Some(&resource) = self.plan.resources.get(&operand) {
                resources.push(resource);
                continue;
            }
            let mut slot = self.slot(operand);
            if let Slot::Value(_) = slot {
                let spread = self.register();
                self.copy(spread, slot, var);
                borrowed.push(spread);
                slot = spread;
            }
            arguments.push(slot);
        }
        let live = if masked { arguments.pop() } else { None };
        let results: Vec<Slot> = (0..results).map(|_| self.register()).collect();
        for (index, &register) in results.iter().enumerate() {
            match self.results.get(&(var, index)) {
                Some(&result) => self.slots.insert(result, register),
                None => borrowed.push(register),
            }
        }
        self.release(at, operands);
        self.free.extend(borrowed);
        let kernel = self.plan.kernels[kernel].clone();
        self.push(Code::Call(Box::new(Call { kernel, arguments, live, resources, results })), var);
    }

    fn store(&mut self) {
        let stores = self.plan.stores;
        let (mut copies, mut stored) = (Vec::new(), vec![None; self.plan.columns]);
        stores.iter().for_each(|&(column, var)| stored[column] = Some(var));
        for &(column, var) in stores {
            let (to, mut from) = (Slot::Column(column as u32), self.slot(var));
            if to == from {
                continue;
            }
            // In a swap, each column must be read before the other is written.
            if matches!(from, Slot::Column(other) if stored[other as usize].is_some_and(|with| with != var))
            {
                let kept = self.register();
                self.copy(kept, from, var);
                from = kept;
            }
            copies.push((to, from, var));
        }
        copies.into_iter().for_each(|(to, from, var)| self.copy(to, from, var));
    }

    fn finish(self) -> Tape {
        let (registers, values) = (self.tape.registers as u32, self.tape.values.len() as u32);
        let number = |slot: Slot| match slot {
            Slot::Register(index) => index,
            Slot::Value(index) => registers + index,
            Slot::Column(index) => registers + values + index,
        };
        let numbers = |slots: Vec<Slot>| slots.into_iter().map(number).collect();
        let code = self.code.into_iter().map(|code| match code {
            Code::Alu { alu, to, operands } => {
                Code::Alu { alu, to: number(to), operands: operands.map(number) }
            }
            Code::Row { to } => Code::Row { to: number(to) },
            Code::Id { to } => Code::Id { to: number(to) },
            Code::Gather { to, table, row } => {
                Code::Gather { to: number(to), table, row: number(row) }
            }
            Code::Scatter { how, table, operands } => {
                Code::Scatter { how, table, operands: operands.map(number) }
            }
            Code::Skip { mask, join } => Code::Skip { mask: number(mask), join },
            Code::Join => Code::Join,
            Code::Call(call) => Code::Call(Box::new(Call {
                kernel: call.kernel,
                arguments: numbers(call.arguments),
                live: call.live.map(number),
                resources: call.resources,
                results: numbers(call.results),
            })),
        });
        Tape { code: code.collect(), ..self.tape }
    }
}
