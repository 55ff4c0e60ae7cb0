//! One run of tape instructions in, one loop body out.
//!
//! Vector registers act as a cache of the tape's slots. A value goes to its slot only if that is
//! a column, if later code reads it, or if its register is needed for something sooner.

use rustc_hash::FxHashMap;

use super::target::{Opcode, Operand, Target};
use crate::base::hash;
use crate::ir::Alu;

/// What [`Place::Constant`] can be.
pub const CONSTANTS: [u32; 10] = [
    1 << 31,
    !(1 << 31),
    8,
    15,
    16,
    (1.0f32 / 16_777_216.0).to_bits(),
    hash::PAIR[0],
    hash::PAIR[1],
    hash::SCRAMBLE[0],
    hash::SCRAMBLE[1],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Slot(u32),
    Constant(u32),
    /// Within one tape instruction. It is always read soon, and so never leaves its register.
    Scratch(u8),
}

/// One machine instruction.
#[derive(Clone, Copy)]
pub struct Step {
    opcode: Opcode,
    to: Place,
    first: Option<Place>,
    second: Place,
}

/// The machine instructions that round exactly as `alu` does; `None` if it is no simple matter.
pub fn steps(alu: Alu, to: u32, operands: [u32; 4]) -> Option<Vec<Step>> {
    use Opcode::*;
    use Place::{Constant, Scratch};
    let ([a, b, c, d], to) = (operands.map(Place::Slot), Place::Slot(to));
    let (s, t) = (Scratch(0), Scratch(1));
    let two = |opcode, to, first, second| Step { opcode, to, first: Some(first), second };
    let one = |opcode, to, second| Step { opcode, to, first: None, second };
    let binary = |opcode, first, second| vec![two(opcode, to, first, second)];
    let fold = |bits, to| [two(ShiftRight, t, s, Constant(bits)), two(Xor, to, s, t)];
    let times = |factor| [two(IntMul, s, s, Constant(factor))];
    Some(match alu {
        Alu::Copy => vec![one(Load, to, a)],
        Alu::Sqrt => vec![one(Sqrt, to, a)],
        Alu::Floor => vec![one(Floor, to, a)],
        Alu::IntToScalar => vec![one(IntToFloat, to, a)],
        Alu::Select => vec![two(Xor, s, b, c), two(And, s, s, a), two(Xor, to, s, c)],
        Alu::And => binary(And, a, b),
        Alu::Unless => binary(Unless, a, b),
        Alu::Or => binary(Or, a, b),
        Alu::Xor => binary(Xor, a, b),
        Alu::Add => binary(Add, a, b),
        Alu::Sub => binary(Sub, a, b),
        Alu::Mul => binary(Mul, a, b),
        Alu::Div => binary(Div, a, b),
        Alu::Min => binary(Min, b, a),
        Alu::Max => binary(Max, b, a),
        Alu::Neg => binary(Xor, a, Constant(1 << 31)),
        Alu::Abs => binary(And, a, Constant(!(1 << 31))),
        Alu::Less => binary(Less, a, b),
        Alu::LessOrEqual => binary(LessOrEqual, a, b),
        Alu::Equal => binary(Equal, a, b),
        Alu::IntAdd => binary(IntAdd, a, b),
        Alu::IntSub => binary(IntSub, a, b),
        Alu::IntMul => binary(IntMul, a, b),
        Alu::IntLess => binary(IntGreater, b, a),
        Alu::IntEqual => binary(IntEqual, a, b),
        Alu::MulAdd => vec![two(Mul, s, a, b), two(Add, to, s, c)],
        Alu::MulSub => vec![two(Mul, s, a, b), two(Sub, to, s, c)],
        Alu::SubMul => vec![two(Mul, s, a, b), two(Sub, to, c, s)],
        Alu::MulAddMul => vec![two(Mul, s, a, b), two(Mul, t, c, d), two(Add, to, s, t)],
        Alu::MulSubMul => vec![two(Mul, s, a, b), two(Mul, t, c, d), two(Sub, to, s, t)],
        Alu::Unit => vec![
            two(ShiftRight, s, a, Constant(8)),
            one(IntToFloat, s, s),
            two(Mul, to, s, Constant((1.0f32 / 16_777_216.0).to_bits())),
        ],
        Alu::Hash => {
            let [factor, mask] = hash::PAIR.map(Constant);
            let mixed = [two(IntMul, s, a, factor), two(IntAdd, s, s, b), two(Xor, s, s, mask)];
            let [first, second] = hash::SCRAMBLE;
            [&mixed[..], &fold(16, s), &times(first), &fold(15, s), &times(second), &fold(16, to)]
                .concat()
        }
        _ => return None,
    })
}

pub struct Body<'a> {
    encoder: &'a mut dyn Target,
    steps: &'a [Step],
    futures: &'a [Future],
    /// Where a slot lies in memory.
    address: &'a dyn Fn(u32) -> Operand,
    /// By register.
    held: Vec<Option<Held>>,
}

#[derive(Clone, Copy)]
struct Held {
    place: Place,
    /// Whether its slot lacks it.
    is_unsaved: bool,
    /// The step that reads it next.
    needed: Option<usize>,
}

/// What the steps after one do with its places.
#[derive(Clone, Copy, Default)]
struct Future {
    /// The next that reads the same value as this one's `first`, and as its `second`.
    operands: [Option<usize>; 2],
    /// The first that reads its result.
    result: Option<usize>,
    is_overwritten: bool,
}

fn futures(steps: &[Step]) -> Vec<Future> {
    let mut futures = vec![Future::default(); steps.len()];
    // By place: the next step that reads it, and whether any writes it.
    let mut later: FxHashMap<Place, (Option<usize>, bool)> = FxHashMap::default();
    for (at, (step, future)) in steps.iter().zip(&mut futures).enumerate().rev() {
        (future.result, future.is_overwritten) =
            later.insert(step.to, (None, true)).unwrap_or_default();
        let operands = [step.first, Some(step.second)];
        future.operands = operands.map(|place| later.get(&place?)?.0);
        operands
            .into_iter()
            .flatten()
            .for_each(|place| later.entry(place).or_default().0 = Some(at));
    }
    futures
}

impl Body<'_> {
    /// `kept` says which slots must hold their last value afterwards.
    pub fn write(
        encoder: &mut dyn Target,
        steps: &[Step],
        address: &dyn Fn(u32) -> Operand,
        kept: &dyn Fn(u32) -> bool,
    ) {
        let (held, futures) = (vec![None; encoder.registers()], &futures(steps));
        let mut body = Body { encoder, steps, futures, address, held };
        for (at, (step, future)) in steps.iter().zip(futures).enumerate() {
            let register = body.compute(at);
            let stored =
                matches!(step.to, Place::Slot(slot) if kept(slot) && !future.is_overwritten);
            if stored {
                body.encoder.emit(Opcode::Store, register, 0, body.in_memory(step.to));
            }
            body.held[register] =
                Some(Held { place: step.to, is_unsaved: !stored, needed: future.result });
        }
    }

    fn in_memory(&self, place: Place) -> Operand {
        match place {
            Place::Slot(slot) => (self.address)(slot),
            Place::Constant(word) => {
                let index = CONSTANTS.iter().position(|&known| known == word);
                Operand::Constant(index.expect("it is among the constants"))
            }
            Place::Scratch(_) => unreachable!("scratch values stay in registers"),
        }
    }

    fn register_of(&self, place: Place) -> Option<usize> {
        self.held.iter().position(|held| held.is_some_and(|held| held.place == place))
    }

    /// Frees the register whose value is needed last.
    fn free(&mut self) -> usize {
        let needed = |register: usize| self.held[register]?.needed;
        let registers = 0..self.held.len();
        let unused = registers.clone().find(|&register| needed(register).is_none());
        let register =
            unused.or_else(|| registers.max_by_key(|&register| needed(register))).unwrap_or(0);
        if let (Some(Held { place, is_unsaved: true, .. }), None) =
            (self.held[register].take(), unused)
        {
            self.encoder.emit(Opcode::Store, register, 0, self.in_memory(place));
        }
        register
    }

    fn load(&mut self, place: Place, at: usize) -> usize {
        self.register_of(place).unwrap_or_else(|| {
            let register = self.free();
            self.encoder.emit(Opcode::Load, register, 0, self.in_memory(place));
            self.held[register] = Some(Held { place, is_unsaved: false, needed: Some(at) });
            register
        })
    }

    /// Emits a step, and gives the register of its result.
    fn compute(&mut self, at: usize) -> usize {
        let Step { opcode, to, mut first, mut second } = self.steps[at];
        let mut next_reads = self.futures[at].operands;
        if let Some(first) =
            first.as_mut().filter(|first| opcode.commutes() && self.register_of(**first).is_none())
        {
            std::mem::swap(first, &mut second);
            next_reads.reverse();
        }
        let operands = [first, Some(second)];
        let first = first.map_or(0, |first| self.load(first, at));
        let second = match self.register_of(second) {
            Some(register) => Operand::Register(register),
            None => match self.in_memory(second) {
                Operand::Column(_) if next_reads[1].is_some() => {
                    Operand::Register(self.load(second, at))
                }
                memory => memory,
            },
        };
        for (place, needed) in operands.into_iter().zip(next_reads) {
            let register = place.and_then(|place| self.register_of(place));
            if let Some(Some(held)) = register.map(|register| &mut self.held[register]) {
                held.needed = needed;
            }
        }
        // The old value of `to` ends here. Freeing a register leaves its bits for this step to read.
        self.register_of(to).into_iter().for_each(|old| self.held[old] = None);
        let register = self.free();
        self.encoder.emit(opcode, register, first, second);
        register
    }
}
