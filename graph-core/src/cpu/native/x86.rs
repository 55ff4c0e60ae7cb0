//! Encodes the few AVX2 and AVX-512 instructions that native loops use. Assembler crates would
//! cost more to build than all of this module, and more to run than an edit can spare.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Avx2,
    Avx512,
}

impl Width {
    pub fn registers(self) -> usize {
        if self == Self::Avx512 { 32 } else { 16 }
    }
}

/// A vector instruction: its mandatory prefix, opcode map and opcode, and any immediate byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode(u8, u8, u8, Option<u8>);

pub const LOAD: Opcode = Opcode(0, 1, 0x10, None);
pub const STORE: Opcode = Opcode(0, 1, 0x11, None);
pub const SQRT: Opcode = Opcode(0, 1, 0x51, None);
pub const AND: Opcode = Opcode(0, 1, 0x54, None);
/// The second operand, where the first is not set.
pub const UNLESS: Opcode = Opcode(0, 1, 0x55, None);
pub const OR: Opcode = Opcode(0, 1, 0x56, None);
pub const XOR: Opcode = Opcode(0, 1, 0x57, None);
pub const ADD: Opcode = Opcode(0, 1, 0x58, None);
pub const MUL: Opcode = Opcode(0, 1, 0x59, None);
pub const INT_TO_FLOAT: Opcode = Opcode(0, 1, 0x5b, None);
pub const SUB: Opcode = Opcode(0, 1, 0x5c, None);
/// The first operand if it is less than the second, and otherwise the second. `MAX` likewise.
pub const MIN: Opcode = Opcode(0, 1, 0x5d, None);
pub const DIV: Opcode = Opcode(0, 1, 0x5e, None);
pub const MAX: Opcode = Opcode(0, 1, 0x5f, None);
pub const EQUAL: Opcode = Opcode(0, 1, 0xc2, Some(0x00));
pub const LESS: Opcode = Opcode(0, 1, 0xc2, Some(0x11));
pub const LESS_OR_EQUAL: Opcode = Opcode(0, 1, 0xc2, Some(0x12));
pub const FLOOR: Opcode = Opcode(1, 3, 0x08, Some(0x09));
pub const INT_GREATER: Opcode = Opcode(1, 1, 0x66, None);
pub const INT_EQUAL: Opcode = Opcode(1, 1, 0x76, None);
pub const INT_SUB: Opcode = Opcode(1, 1, 0xfa, None);
pub const INT_ADD: Opcode = Opcode(1, 1, 0xfe, None);
pub const INT_MUL: Opcode = Opcode(1, 2, 0x40, None);
pub const SHIFT_RIGHT: Opcode = Opcode(1, 2, 0x45, None);
const MASK_TO_VECTOR: Opcode = Opcode(2, 2, 0x38, None);

impl Opcode {
    pub fn commutes(self) -> bool {
        matches!(self, AND | OR | XOR | ADD | MUL | EQUAL | INT_EQUAL | INT_ADD | INT_MUL)
    }
}

/// A loop is called as `fn(pointers, memory, constants, 0, bytes)` in the System V convention, so
/// those are in rdi, rsi, rdx, rcx and r8. rcx counts the bytes done, and rax is scratch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(usize),
    /// The current lanes of what starts this many bytes into the machine's memory.
    Lanes(u32),
    /// A vector this many bytes into the machine's memory.
    Value(u32),
    /// A vector this many bytes into the constants.
    Constant(u32),
    /// The current lanes of a column, whose address lies this many bytes into the pointers.
    Column(u32),
}

pub struct Encoder {
    pub width: Width,
    pub bytes: Vec<u8>,
}

impl Encoder {
    /// `to = first op second`. One that has a single operand takes it as `second`, with `first` 0.
    pub fn emit(&mut self, opcode: Opcode, to: usize, first: usize, second: Operand) {
        let compares = matches!(opcode, EQUAL | LESS | LESS_OR_EQUAL | INT_GREATER | INT_EQUAL);
        if compares && self.width == Width::Avx512 {
            self.encode(opcode, 1, first, second);
            self.encode(MASK_TO_VECTOR, to, 0, Operand::Register(1));
        } else {
            self.encode(opcode, to, first, second);
        }
    }

    fn encode(
        &mut self,
        Opcode(prefix, map, code, immediate): Opcode,
        to: usize,
        first: usize,
        second: Operand,
    ) {
        if let Operand::Column(pointer) = second {
            // mov rax, [rdi + pointer]
            self.bytes.extend([0x48, 0x8b, 0x87].into_iter().chain(pointer.to_le_bytes()));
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
            Operand::Constant(at) => {
                self.bytes.extend([0x82 | to].into_iter().chain(at.to_le_bytes()))
            }
        }
        self.bytes.extend(immediate);
    }

    /// Starts a loop on a cache line, and gives its place.
    pub fn begin_loop(&mut self) -> usize {
        const BREAKPOINT: u8 = 0xcc;
        self.bytes.resize(self.bytes.len().next_multiple_of(64), BREAKPOINT);
        self.bytes.len()
    }

    pub fn end_loop(&mut self, start: usize) {
        let step = if self.width == Width::Avx512 { 64 } else { 32 };
        // add rcx, step; cmp rcx, r8; jb start
        self.bytes.extend([0x48, 0x83, 0xc1, step, 0x4c, 0x39, 0xc1, 0x0f, 0x82]);
        let back = start as i32 - (self.bytes.len() + 4) as i32;
        // vzeroupper; ret
        self.bytes.extend(back.to_le_bytes().into_iter().chain([0xc5, 0xf8, 0x77, 0xc3]));
    }
}
