//! Encodes the few AVX2 and AVX-512 instructions that native loops use. Assembler crates would
//! cost more to build than all of this module, and more to run than an edit can spare.
//!
//! A loop follows the System V convention on every system, so its arguments are in rdi, rsi, rdx, rcx
//! and r8. rcx counts the bytes done, and rax is scratch.
//!
//! Every load keeps the processor from starting on the next round sooner. So the addresses of
//! columns, and the values that all lanes share, are put into spare registers before the loop.

use std::cmp::Reverse;

pub use super::mapped::Executable;
use super::target::{Opcode, Operand, SPREAD, Target};

use crate::base::simd::{is_held_to, level};

pub type Loop = super::Loop!("sysv64");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Width {
    Avx2,
    Avx512,
}

/// An instruction's mandatory prefix, opcode map and opcode, and any immediate byte.
struct Code(u8, u8, u8, Option<u8>);

/// How many bytes ahead a column's memory is asked for.
const AHEAD: u32 = 1536;

/// The registers for addresses: r9 to r11, and then those that the caller wants back.
const SPARE: [usize; 9] = [9, 10, 11, 3, 5, 12, 13, 14, 15];
const FREE_TO_USE: usize = 3;
const RAX: usize = 0;
const BREAKPOINT: u8 = 0xcc;

const MASK_TO_VECTOR: Code = Code(2, 2, 0x38, None);

fn code(opcode: Opcode) -> Code {
    use Opcode::*;
    match opcode {
        Load => Code(0, 1, 0x10, None),
        Store => Code(0, 1, 0x11, None),
        Sqrt => Code(0, 1, 0x51, None),
        And => Code(0, 1, 0x54, None),
        Unless => Code(0, 1, 0x55, None),
        Or => Code(0, 1, 0x56, None),
        Xor => Code(0, 1, 0x57, None),
        Add => Code(0, 1, 0x58, None),
        Mul => Code(0, 1, 0x59, None),
        IntToFloat => Code(0, 1, 0x5b, None),
        Sub => Code(0, 1, 0x5c, None),
        Min => Code(0, 1, 0x5d, None),
        Div => Code(0, 1, 0x5e, None),
        Max => Code(0, 1, 0x5f, None),
        Equal => Code(0, 1, 0xc2, Some(0x00)),
        Less => Code(0, 1, 0xc2, Some(0x11)),
        LessOrEqual => Code(0, 1, 0xc2, Some(0x12)),
        Floor => Code(1, 3, 0x08, Some(0x09)),
        IntGreater => Code(1, 1, 0x66, None),
        IntEqual => Code(1, 1, 0x76, None),
        IntSub => Code(1, 1, 0xfa, None),
        IntAdd => Code(1, 1, 0xfe, None),
        IntMul => Code(1, 2, 0x40, None),
        ShiftRight => Code(1, 2, 0x45, None),
    }
}

pub struct Encoder {
    width: Width,
    bytes: Vec<u8>,
    streams: bool,
    /// The loop so far, which is encoded when it ends.
    body: Vec<(Opcode, usize, usize, Operand)>,
    /// Its columns whose addresses are in the `SPARE` registers, and those whose next lanes it has asked for.
    held: Vec<Operand>,
    fetched: Vec<Operand>,
}

impl Encoder {
    /// One for each width that this processor has and `FLOE_SIMD` allows, widest first.
    pub fn available() -> impl Iterator<Item = Self> {
        use std::arch::is_x86_feature_detected as detected;
        // The level counts AVX-512 only from Ice Lake on, and these loops need less of it.
        let avx2 = level().as_avx2().is_some();
        let avx512 = avx2 && detected!("avx512f") && detected!("avx512dq") && detected!("avx512vl");
        let avx512 = avx512 && !is_held_to("avx2");
        let widths = [avx512.then_some(Width::Avx512), avx2.then_some(Width::Avx2)];
        widths.into_iter().flatten().map(|width| {
            let (bytes, streams, body, held, fetched) = Default::default();
            Self { width, bytes, streams, body, held, fetched }
        })
    }

    pub fn finish(self) -> Option<Executable> {
        Executable::new(&self.bytes)
    }

    /// mov register, [rdi + pointer]
    fn load_address(&mut self, register: usize, column: Operand) {
        let Operand::Column(pointer) = column else { unreachable!("only a column has an address") };
        let (high, low) = (register as u8 >> 3, register as u8 & 7);
        self.bytes.extend([0x48 | high << 2, 0x8b, 0x87 | low << 3]);
        self.bytes.extend(pointer.to_le_bytes());
    }

    /// Gives the register that then holds a column's address.
    fn reach(&mut self, column: Operand) -> usize {
        let base = self.held.iter().position(|&held| held == column).map_or(RAX, |at| SPARE[at]);
        if base == RAX {
            self.load_address(RAX, column);
        }
        if self.streams && !self.fetched.contains(&column) {
            self.fetched.push(column);
            // prefetcht0 [base + rcx + AHEAD]
            self.bytes.extend([0x40 | base as u8 >> 3, 0x0f, 0x18, 0x8c, 0x08 | base as u8 & 7]);
            self.bytes.extend(AHEAD.to_le_bytes());
        }
        base
    }

    /// Up to `count` of the loop's operands of one kind, those that it reads most first.
    fn most_used(&self, count: usize, is_of_kind: fn(&Operand) -> bool) -> Vec<Operand> {
        let mut uses: Vec<(Operand, usize)> = Vec::new();
        for operand in self.body.iter().map(|step| step.3).filter(is_of_kind) {
            match uses.iter_mut().find(|known| known.0 == operand) {
                Some(known) => known.1 += 1,
                None => uses.push((operand, 1)),
            }
        }
        uses.sort_by_key(|&(_, uses)| Reverse(uses));
        uses.into_iter().take(count).map(|(operand, _)| operand).collect()
    }

    fn encode(
        &mut self,
        Code(prefix, map, code, immediate): Code,
        to: usize,
        first: usize,
        second: Operand,
    ) {
        let other = match second {
            Operand::Register(register) => register,
            Operand::Column(_) => self.reach(second),
            _ => 0,
        };
        // The prefixes hold the high bits of register numbers inverted.
        let clear = |register: usize, bit: u32| u8::from(register >> bit & 1 == 0);
        let extension = clear(to, 3) << 7 | clear(other, 4) << 6 | clear(other, 3) << 5 | map;
        let source = (!first as u8 & 15) << 3 | 4 | prefix;
        match self.width {
            Width::Avx2 => self.bytes.extend([0xc4, extension, source]),
            Width::Avx512 => {
                self.bytes.extend([
                    0x62,
                    extension | clear(to, 4) << 4,
                    source,
                    0x40 | clear(first, 4) << 3,
                ]);
            }
        }
        let to = (to as u8 & 7) << 3;
        self.bytes.push(code);
        match second {
            Operand::Register(register) => self.bytes.push(0xc0 | to | register as u8 & 7),
            // [other + rcx + 0], since rbp and r13 cannot do without the 0
            Operand::Column(_) => self.bytes.extend([0x44 | to, 0x08 | other as u8 & 7, 0]),
            // [rsi + rcx + at], [rsi + at] and [rdx + at]
            Operand::Lanes(at) => {
                self.bytes.extend([0x84 | to, 0x0e].into_iter().chain(at.to_le_bytes()))
            }
            Operand::Value(at) => {
                self.bytes.extend([0x86 | to].into_iter().chain(at.to_le_bytes()))
            }
            Operand::Constant(index) => {
                let at = (index * SPREAD) as u32;
                self.bytes.extend([0x82 | to].into_iter().chain(at.to_le_bytes()))
            }
        }
        self.bytes.extend(immediate);
    }
}

impl Target for Encoder {
    fn registers(&self) -> usize {
        if self.width == Width::Avx512 { 32 } else { 16 }
    }

    fn stream(&mut self) {
        self.streams = true;
    }

    fn emit(&mut self, opcode: Opcode, to: usize, first: usize, second: Operand) {
        self.body.push((opcode, to, first, second));
    }

    fn begin_loop(&mut self) -> usize {
        self.bytes.len()
    }

    fn end_loop(&mut self, _: usize) {
        use Opcode::*;
        use Operand::{Column, Constant, Register, Value};
        const PUSH: u8 = 0x50;
        const POP: u8 = 0x58;
        let stack = |code: u8, register: usize| [0x40 | register as u8 >> 3, code | register as u8 & 7];
        let first_free = self.body.iter().map(|step| step.1 + 1).max().unwrap_or(0);
        let is_shared = |operand: &Operand| matches!(operand, Value(_) | Constant(_));
        let shared = self.most_used(self.registers() - first_free, is_shared);
        self.held = self.most_used(SPARE.len(), |operand| matches!(operand, Column(_)));
        self.fetched.clear();

        let saved = SPARE[..self.held.len()].iter().copied().skip(FREE_TO_USE);
        self.bytes.extend(saved.clone().flat_map(|register| stack(PUSH, register)));
        for (register, column) in SPARE.into_iter().zip(self.held.clone()) {
            self.load_address(register, column);
        }
        for (register, &value) in (first_free..).zip(&shared) {
            self.encode(code(Load), register, 0, value);
        }
        // A short jump, to the start of a cache line.
        let start = (self.bytes.len() + 2).next_multiple_of(64);
        self.bytes.extend([0xeb, (start - self.bytes.len() - 2) as u8]);
        self.bytes.resize(start, BREAKPOINT);

        for (opcode, to, first, second) in std::mem::take(&mut self.body) {
            let place = shared.iter().position(|&value| value == second);
            let second = place.map_or(second, |place| Register(first_free + place));
            let compares = matches!(opcode, Equal | Less | LessOrEqual | IntGreater | IntEqual);
            if compares && self.width == Width::Avx512 {
                self.encode(code(opcode), 1, first, second);
                self.encode(MASK_TO_VECTOR, to, 0, Register(1));
            } else {
                self.encode(code(opcode), to, first, second);
            }
        }
        let step = if self.width == Width::Avx512 { 64 } else { 32 };
        // add rcx, step; cmp rcx, r8; jb start
        self.bytes.extend([0x48, 0x83, 0xc1, step, 0x4c, 0x39, 0xc1, 0x0f, 0x82]);
        let back = start as i32 - (self.bytes.len() + 4) as i32;
        self.bytes.extend(back.to_le_bytes());
        self.bytes.extend(saved.rev().flat_map(|register| stack(POP, register)));
        // vzeroupper; ret
        self.bytes.extend([0xc5, 0xf8, 0x77, 0xc3]);
    }
}
