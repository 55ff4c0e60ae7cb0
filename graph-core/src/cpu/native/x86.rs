//! Encodes the few AVX2 and AVX-512 instructions that native loops use. Assembler crates would
//! cost more to build than all of this module, and more to run than an edit can spare.
//!
//! A loop follows the System V convention on every system, so its arguments are in rdi, rsi, rdx, rcx
//! and r8. rcx counts the bytes done, and rax is scratch.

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
    /// The columns whose next lanes this loop has asked for, if it asks at all.
    fetched: Option<Vec<u32>>,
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
        widths.into_iter().flatten().map(|width| Self { width, bytes: Vec::new(), fetched: None })
    }

    pub fn finish(self) -> Option<Executable> {
        Executable::new(&self.bytes)
    }

    fn encode(
        &mut self,
        Code(prefix, map, code, immediate): Code,
        to: usize,
        first: usize,
        second: Operand,
    ) {
        if let Operand::Column(pointer) = second {
            // mov rax, [rdi + pointer]
            self.bytes.extend([0x48, 0x8b, 0x87].into_iter().chain(pointer.to_le_bytes()));
            if let Some(fetched) = self.fetched.as_mut().filter(|it| !it.contains(&pointer)) {
                fetched.push(pointer);
                // prefetcht0 [rax + rcx + AHEAD]
                self.bytes.extend([0x0f, 0x18, 0x8c, 0x08].into_iter().chain(AHEAD.to_le_bytes()));
            }
        }
        let other = if let Operand::Register(register) = second { register } else { 0 };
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
            // [rax + rcx]
            Operand::Column(_) => self.bytes.extend([to | 4, 0x08]),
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
        self.fetched = Some(Vec::new());
    }

    fn emit(&mut self, opcode: Opcode, to: usize, first: usize, second: Operand) {
        use Opcode::*;
        let compares = matches!(opcode, Equal | Less | LessOrEqual | IntGreater | IntEqual);
        if compares && self.width == Width::Avx512 {
            self.encode(code(opcode), 1, first, second);
            self.encode(MASK_TO_VECTOR, to, 0, Operand::Register(1));
        } else {
            self.encode(code(opcode), to, first, second);
        }
    }

    /// On a cache line.
    fn begin_loop(&mut self) -> usize {
        const BREAKPOINT: u8 = 0xcc;
        self.fetched.iter_mut().for_each(Vec::clear);
        self.bytes.resize(self.bytes.len().next_multiple_of(64), BREAKPOINT);
        self.bytes.len()
    }

    fn end_loop(&mut self, start: usize) {
        let step = if self.width == Width::Avx512 { 64 } else { 32 };
        // add rcx, step; cmp rcx, r8; jb start
        self.bytes.extend([0x48, 0x83, 0xc1, step, 0x4c, 0x39, 0xc1, 0x0f, 0x82]);
        let back = start as i32 - (self.bytes.len() + 4) as i32;
        // vzeroupper; ret
        self.bytes.extend(back.to_le_bytes().into_iter().chain([0xc5, 0xf8, 0x77, 0xc3]));
    }
}
