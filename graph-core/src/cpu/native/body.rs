//! One run of tape instructions in, one loop body out.
//!
//! Vector registers act as a cache of the tape's slots. A value goes to its slot only if that is
//! a column, if later code reads it, or if its register is needed for something sooner.

use super::x86::{self, Encoder, Opcode, Operand};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    use Place::{Constant, Scratch};
    use x86::*;
    let ([a, b, c, d], to) = (operands.map(Place::Slot), Place::Slot(to));
    let (s, t) = (Scratch(0), Scratch(1));
    let two = |opcode, to, first, second| Step { opcode, to, first: Some(first), second };
    let one = |opcode, to, second| Step { opcode, to, first: None, second };
    let binary = |opcode, first, second| vec![two(opcode, to, first, second)];
    let fold = |bits, to| [two(SHIFT_RIGHT, t, s, Constant(bits)), two(XOR, to, s, t)];
    let times = |factor| [two(INT_MUL, s, s, Constant(factor))];
    Some(match alu {
        Alu::Copy => vec![one(LOAD, to, a)],
        Alu::Sqrt => vec![one(SQRT, to, a)],
        Alu::Floor => vec![one(FLOOR, to, a)],
        Alu::IntToScalar => vec![one(INT_TO_FLOAT, to, a)],
        Alu::Select => vec![two(XOR, s, b, c), two(AND, s, s, a), two(XOR, to, s, c)],
        Alu::And => binary(AND, a, b),
        Alu::Unless => binary(UNLESS, a, b),
        Alu::Or => binary(OR, a, b),
        Alu::Xor => binary(XOR, a, b),
        Alu::Add => binary(ADD, a, b),
        Alu::Sub => binary(SUB, a, b),
        Alu::Mul => binary(MUL, a, b),
        Alu::Div => binary(DIV, a, b),
        Alu::Min => binary(MIN, b, a),
        Alu::Max => binary(MAX, b, a),
        Alu::Neg => binary(XOR, a, Constant(1 << 31)),
        Alu::Abs => binary(AND, a, Constant(!(1 << 31))),
        Alu::Less => binary(LESS, a, b),
        Alu::LessOrEqual => binary(LESS_OR_EQUAL, a, b),
        Alu::Equal => binary(EQUAL, a, b),
        Alu::IntAdd => binary(INT_ADD, a, b),
        Alu::IntSub => binary(INT_SUB, a, b),
        Alu::IntMul => binary(INT_MUL, a, b),
        Alu::IntLess => binary(INT_GREATER, b, a),
        Alu::IntEqual => binary(INT_EQUAL, a, b),
        Alu::MulAdd => vec![two(MUL, s, a, b), two(ADD, to, s, c)],
        Alu::MulSub => vec![two(MUL, s, a, b), two(SUB, to, s, c)],
        Alu::SubMul => vec![two(MUL, s, a, b), two(SUB, to, c, s)],
        Alu::MulAddMul => vec![two(MUL, s, a, b), two(MUL, t, c, d), two(ADD, to, s, t)],
        Alu::MulSubMul => vec![two(MUL, s, a, b), two(MUL, t, c, d), two(SUB, to, s, t)],
        Alu::Unit => vec![
            two(SHIFT_RIGHT, s, a, Constant(8)),
            one(INT_TO_FLOAT, s, s),
            two(MUL, to, s, Constant((1.0f32 / 16_777_216.0).to_bits())),
        ],
        Alu::Hash => {
            let [factor, mask] = hash::PAIR.map(Constant);
            let mixed = [two(INT_MUL, s, a, factor), two(INT_ADD, s, s, b), two(XOR, s, s, mask)];
            let [first, second] = hash::SCRAMBLE;
            [&mixed[..], &fold(16, s), &times(first), &fold(15, s), &times(second), &fold(16, to)]
                .concat()
        }
        _ => return None,
    })
}

pub struct Body<'a> {
    encoder: &'a mut Encoder,
    steps: &'a [Step],
    /// Where a slot lies in memory.
    address: &'a dyn Fn(u32) -> Operand,
    /// What each register holds, and whether its slot lacks that.
    held: Vec<Option<(Place, bool)>>,
}

impl Body<'_> {
    /// `kept` says which slots must hold their last value afterwards.
    pub fn write(
        encoder: &mut Encoder,
        steps: &[Step],
        address: &dyn Fn(u32) -> Operand,
        kept: &dyn Fn(u32) -> bool,
    ) {
        let held = vec![None; encoder.width.registers()];
        let mut body = Body { encoder, steps, address, held };
        for (at, step) in steps.iter().enumerate() {
            let register = body.compute(at);
            let last = steps[at + 1..].iter().all(|later| later.to != step.to);
            let stored = matches!(step.to, Place::Slot(slot) if last && kept(slot));
            if stored {
                body.encoder.emit(x86::STORE, register, 0, body.in_memory(step.to));
            }
            body.held[register] = Some((step.to, !stored));
        }
    }

    fn in_memory(&self, place: Place) -> Operand {
        match place {
            Place::Slot(slot) => (self.address)(slot),
            Place::Constant(word) => {
                let index = CONSTANTS.iter().position(|&known| known == word);
                Operand::Constant(64 * index.expect("it is among the constants") as u32)
            }
            Place::Scratch(_) => unreachable!("scratch values stay in registers"),
        }
    }

    fn register_of(&self, place: Place) -> Option<usize> {
        self.held.iter().position(|held| held.is_some_and(|(held, _)| held == place))
    }

    /// The first step from `from` on that reads what `place` holds now.
    fn next_read(&self, place: Place, from: usize) -> Option<usize> {
        let reads = |step: &Step| step.first == Some(place) || step.second == place;
        let next = (from..self.steps.len())
            .find(|&at| reads(&self.steps[at]) || self.steps[at].to == place)?;
        reads(&self.steps[next]).then_some(next)
    }

    /// Frees the register whose value is needed last from step `from` on.
    fn free(&mut self, from: usize) -> usize {
        let needed = |register: usize| {
            self.held[register].and_then(|(place, _)| self.next_read(place, from))
        };
        let registers = 0..self.held.len();
        let unused = registers.clone().find(|&register| needed(register).is_none());
        let register =
            unused.or_else(|| registers.max_by_key(|&register| needed(register))).unwrap_or(0);
        if let (Some((place, true)), None) = (self.held[register].take(), unused) {
            self.encoder.emit(x86::STORE, register, 0, self.in_memory(place));
        }
        register
    }

    fn load(&mut self, place: Place, at: usize) -> usize {
        self.register_of(place).unwrap_or_else(|| {
            let register = self.free(at);
            self.encoder.emit(x86::LOAD, register, 0, self.in_memory(place));
            self.held[register] = Some((place, false));
            register
        })
    }

    /// Emits a step, and gives the register of its result.
    fn compute(&mut self, at: usize) -> usize {
        let Step { opcode, to, mut first, mut second } = self.steps[at];
        if let Some(first) =
            first.as_mut().filter(|first| opcode.commutes() && self.register_of(**first).is_none())
        {
            std::mem::swap(first, &mut second);
        }
        let first = first.map_or(0, |first| self.load(first, at));
        let second = match self.register_of(second) {
            Some(register) => Operand::Register(register),
            None => match self.in_memory(second) {
                Operand::Column(_) if self.next_read(second, at + 1).is_some() => {
                    Operand::Register(self.load(second, at))
                }
                memory => memory,
            },
        };
        // The old value of `to` ends here. Freeing a register leaves its bits for this step to read.
        self.register_of(to).into_iter().for_each(|old| self.held[old] = None);
        let register = self.free(at + 1);
        self.encoder.emit(opcode, register, first, second);
        register
    }
}
