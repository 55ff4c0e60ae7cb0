//! Encodes the few NEON instructions that native loops use, for the reasons that `x86.rs` gives.
//!
//! A loop's arguments are in x0 to x4, and x3 counts the bytes done. x5 is the machine's memory plus
//! x3, and x6 is scratch.

use super::body::CONSTANTS;
pub use super::mapped::Executable;
use super::target::{Opcode, Operand, SPREAD, Target};

pub type Loop = super::Loop!("C");

/// Holds an operand that is in memory, and the next a mask.
const SPARE: u32 = 31;
const MASK: u32 = 30;

pub struct Encoder(Vec<u32>);

/// A function must keep v8 to v15 for its caller, so they are left alone.
fn vector(register: usize) -> u32 {
    register as u32 + if register < 8 { 0 } else { 8 }
}

impl Encoder {
    pub fn available() -> impl Iterator<Item = Self> {
        (!crate::base::simd::is_held_to("baseline")).then(|| Self(Vec::new())).into_iter()
    }

    pub fn finish(self) -> Option<Executable> {
        Executable::new(bytemuck::cast_slice(&self.0))
    }

    /// Sets x6 to a number.
    fn scratch(&mut self, number: u32) {
        self.0.push(0x5280_0006 | (number & 0xffff) << 5); // movz w6, low half
        if number > 0xffff {
            self.0.push(0x72a0_0006 | (number >> 16) << 5); // movk w6, high half, lsl 16
        }
    }

    /// Loads or stores a vector register.
    fn transfer(&mut self, is_load: bool, register: u32, place: Operand) {
        let (base, at) = match place {
            Operand::Lanes(at) => (5, at),
            Operand::Value(at) => (1, at),
            Operand::Constant(index) => (2, (index * SPREAD) as u32),
            Operand::Column(at) => {
                if at / 8 < 4096 {
                    self.0.push(0xf940_0006 | (at / 8) << 10); // ldr x6, [x0, at]
                } else {
                    self.scratch(at);
                    self.0.push(0xf866_6806); // ldr x6, [x0, x6]
                }
                // str or ldr q, [x6, x3]
                return self.0.push(0x3ca3_68c0 | u32::from(is_load) << 22 | register);
            }
            Operand::Register(_) => unreachable!("it is not in memory"),
        };
        let code = if at / 16 < 4096 {
            0x3d80_0000 | (at / 16) << 10 // [base, at]
        } else {
            self.scratch(at);
            0x3ca6_6800 // [base, x6]
        };
        self.0.push(code | u32::from(is_load) << 22 | base << 5 | register);
    }

    fn three(&mut self, code: u32, to: u32, first: u32, second: u32) {
        self.0.push(code | second << 16 | first << 5 | to);
    }
}

impl Target for Encoder {
    fn registers(&self) -> usize {
        22
    }

    fn begin_loop(&mut self) -> usize {
        let place = size_of_val(&*self.0);
        // isb, since another core may have written this code; add x5, x1, x3
        self.0.extend([0xd503_3fdf, 0x8b03_0025]);
        place
    }

    fn emit(&mut self, opcode: Opcode, to: usize, first: usize, second: Operand) {
        use Opcode::*;
        const GREATER: u32 = 0x6ea0_e400;
        const OR: u32 = 0x4ea0_1c00;
        let (to, a) = (vector(to), vector(first));
        let b = match (opcode, second) {
            (Store, _) => return self.transfer(false, to, second),
            (ShiftRight, Operand::Constant(index)) => {
                return self.three(0x6f00_0400, to, a, 64 - CONSTANTS[index]);
            }
            (_, Operand::Register(register)) => vector(register),
            (Load, _) => return self.transfer(true, to, second),
            _ => {
                self.transfer(true, SPARE, second);
                SPARE
            }
        };
        let (code, first, second) = match opcode {
            Load => (OR, b, b),
            Sqrt => (0x6ea1_f800, b, 0),
            Floor => (0x4e21_9800, b, 0),
            IntToFloat => (0x4e21_d800, b, 0),
            And => (0x4e20_1c00, a, b),
            Unless => (0x4e60_1c00, b, a),
            Or => (OR, a, b),
            Xor => (0x6e20_1c00, a, b),
            Add => (0x4e20_d400, a, b),
            Sub => (0x4ea0_d400, a, b),
            Mul => (0x6e20_dc00, a, b),
            Div => (0x6e20_fc00, a, b),
            // Arm's own minimum treats NaN and -0 otherwise, so this compares and selects.
            Min | Max => {
                let (larger, smaller) = if opcode == Min { (b, a) } else { (a, b) };
                self.three(GREATER, MASK, larger, smaller);
                self.three(0x6e60_1c00, MASK, a, b);
                (OR, MASK, MASK)
            }
            Equal => (0x4e20_e400, a, b),
            Less => (GREATER, b, a),
            LessOrEqual => (0x6e20_e400, b, a),
            IntGreater => (0x4ea0_3400, a, b),
            IntEqual => (0x6ea0_8c00, a, b),
            IntAdd => (0x4ea0_8400, a, b),
            IntSub => (0x6ea0_8400, a, b),
            IntMul => (0x4ea0_9c00, a, b),
            Store | ShiftRight => unreachable!("they have been written"),
        };
        self.three(code, to, first, second);
    }

    fn end_loop(&mut self, start: usize) {
        // add x3, x3, 16; cmp x3, x4
        self.0.extend([0x9100_4063, 0xeb04_007f]);
        let back = (start / 4 + 1).wrapping_sub(self.0.len()) as u32;
        // b.lo to after the isb; ret
        self.0.extend([0x5400_0003 | (back & 0x7ffff) << 5, 0xd65f_03c0]);
    }
}
