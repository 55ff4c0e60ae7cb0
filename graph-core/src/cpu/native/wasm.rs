//! Writes loops as a WebAssembly module. A module cannot load another, so its host does that.

use std::sync::OnceLock;

use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    InstructionSink, MemArg, MemArgTarget, MemoryType, Module, TypeSection, ValType,
};

use super::body::CONSTANTS;
use super::target::{Opcode, Operand, SPREAD, Target};

pub type Loop = super::Loop!("C");

/// How the host loads modules. Each imports this one's memory as `floe.memory`, and exports functions
/// that are named by their numbers from 0.
pub struct Linker {
    /// Puts the functions into this module's table, and gives their places there.
    pub link: fn(module: &[u8]) -> Option<Vec<u32>>,
    /// Those places are free again.
    pub unlink: fn(places: &[u32]),
}

/// Until this is set, tapes run instead.
pub static LINKER: OnceLock<Linker> = OnceLock::new();

#[derive(Debug)]
pub struct Executable(Vec<u32>);

impl Executable {
    /// A function's address is its place in the table.
    #[inline(always)]
    pub fn address(&self, number: usize) -> *const u8 {
        std::ptr::without_provenance(self.0[number] as usize)
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        LINKER.get().into_iter().for_each(|linker| (linker.unlink)(&self.0));
    }
}

// The locals: the arguments, the machine's memory plus the bytes done, and then the vectors.
const POINTERS: u32 = 0;
const MEMORY: u32 = 1;
const CONSTANTS_AT: u32 = 2;
const DONE: u32 = 3;
const BYTES: u32 = 4;
const LANES: u32 = 5;
const VECTORS: u32 = 6;
/// The engine gives them its own registers, and spills the rest.
const REGISTERS: usize = 32;

#[derive(Default)]
pub struct Encoder(Vec<Function>);

fn at(offset: u32, align: u32) -> MemArg {
    MemArg { offset: offset.into(), align, target: MemArgTarget::Memory(0), ordering: None }
}

/// Leaves an address on the stack, and gives what is to be added to it.
fn address(code: &mut InstructionSink, place: Operand) -> MemArg {
    let (base, offset) = match place {
        Operand::Lanes(offset) => (LANES, offset),
        Operand::Value(offset) => (MEMORY, offset),
        Operand::Constant(index) => (CONSTANTS_AT, (index * SPREAD) as u32),
        Operand::Column(offset) => {
            code.local_get(POINTERS).i32_load(at(offset, 2)).local_get(DONE).i32_add();
            return at(0, 2);
        }
        Operand::Register(_) => unreachable!("it is not in memory"),
    };
    code.local_get(base);
    at(offset, 2)
}

fn push(code: &mut InstructionSink, operand: Operand) {
    if let Operand::Register(register) = operand {
        code.local_get(VECTORS + register as u32);
    } else {
        let offset = address(code, operand);
        code.v128_load(offset);
    }
}

impl Encoder {
    pub fn available() -> impl Iterator<Item = Self> {
        LINKER.get().map(|_| Self::default()).into_iter()
    }

    pub fn finish(self) -> Option<Executable> {
        let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
        types.ty().function([ValType::I32; 5], []);
        let (minimum, maximum, page_size_log2) = (0, None, None);
        let memory = MemoryType { minimum, maximum, memory64: false, shared: false, page_size_log2 };
        imports.import("floe", "memory", memory);
        let (mut functions, mut exports) = (FunctionSection::new(), ExportSection::new());
        let mut bodies = CodeSection::new();
        for (number, body) in (0..).zip(&self.0) {
            functions.function(0);
            exports.export(&number.to_string(), ExportKind::Func, number);
            bodies.function(body);
        }
        let mut module = Module::new();
        module.section(&types).section(&imports).section(&functions);
        module.section(&exports).section(&bodies);
        (LINKER.get()?.link)(module.as_slice()).map(Executable)
    }

    fn code(&mut self) -> InstructionSink<'_> {
        self.0.last_mut().expect("a loop has been begun").instructions()
    }
}

impl Target for Encoder {
    fn registers(&self) -> usize {
        REGISTERS
    }

    fn begin_loop(&mut self) -> usize {
        self.0.push(Function::new([(1, ValType::I32), (REGISTERS as u32, ValType::V128)]));
        let mut code = self.code();
        code.loop_(BlockType::Empty).local_get(MEMORY).local_get(DONE).i32_add().local_set(LANES);
        self.0.len() - 1
    }

    fn emit(&mut self, opcode: Opcode, to: usize, first: usize, second: Operand) {
        use Opcode::*;
        let (code, first) = (&mut self.code(), Operand::Register(first));
        match (opcode, second) {
            (Store, _) => {
                let offset = address(code, second);
                push(code, Operand::Register(to));
                code.v128_store(offset);
                return;
            }
            (ShiftRight, Operand::Constant(index)) => {
                push(code, first);
                code.i32_const(CONSTANTS[index] as i32);
            }
            (Load | Sqrt | Floor | IntToFloat, _) => push(code, second),
            (Unless | Min | Max, _) => [second, first].into_iter().for_each(|it| push(code, it)),
            _ => [first, second].into_iter().for_each(|it| push(code, it)),
        }
        let code = match opcode {
            Load | Store => code,
            Sqrt => code.f32x4_sqrt(),
            Floor => code.f32x4_floor(),
            IntToFloat => code.f32x4_convert_i32x4_s(),
            And => code.v128_and(),
            Unless => code.v128_andnot(),
            Or => code.v128_or(),
            Xor => code.v128_xor(),
            Add => code.f32x4_add(),
            Sub => code.f32x4_sub(),
            Mul => code.f32x4_mul(),
            Div => code.f32x4_div(),
            Min => code.f32x4_pmin(),
            Max => code.f32x4_pmax(),
            Equal => code.f32x4_eq(),
            Less => code.f32x4_lt(),
            LessOrEqual => code.f32x4_le(),
            IntGreater => code.i32x4_gt_s(),
            IntEqual => code.i32x4_eq(),
            IntAdd => code.i32x4_add(),
            IntSub => code.i32x4_sub(),
            IntMul => code.i32x4_mul(),
            ShiftRight => code.i32x4_shr_u(),
        };
        code.local_set(VECTORS + to as u32);
    }

    fn end_loop(&mut self, _: usize) {
        let mut code = self.code();
        code.local_get(DONE).i32_const(16).i32_add().local_tee(DONE).local_get(BYTES).i32_lt_u();
        code.br_if(0).end().end();
    }
}
