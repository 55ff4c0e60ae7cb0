//! What a loop asks of a processor: a few vector instructions, and where their operands lie.

/// A vector instruction. The first four have one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    Load,
    Sqrt,
    Floor,
    IntToFloat,
    /// Writes a register to its operand.
    Store,
    And,
    /// The second operand, where the first is not set.
    Unless,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    Div,
    /// The first operand if it is less than the second, and otherwise the second. `Max` likewise.
    Min,
    Max,
    Equal,
    Less,
    LessOrEqual,
    IntGreater,
    IntEqual,
    IntAdd,
    IntSub,
    IntMul,
    /// With zeros coming in. Its second operand is a constant.
    ShiftRight,
}

impl Opcode {
    pub fn commutes(self) -> bool {
        use Opcode::*;
        matches!(self, And | Or | Xor | Add | Mul | Equal | IntEqual | IntAdd | IntMul)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(usize),
    /// The current lanes of what starts this many bytes into the machine's memory.
    Lanes(u32),
    /// A vector this many bytes into the machine's memory.
    Value(u32),
    /// This one of the constants, each of which fills [`SPREAD`] bytes.
    Constant(usize),
    /// The current lanes of a column, whose address lies this many bytes into the pointers.
    Column(u32),
}

/// Bytes in the widest vector.
pub const SPREAD: usize = 64;

/// Writes loops for one kind of processor. Each is a function of the slots' pointers, the machine's
/// memory, the constants, 0 and how many bytes of each column to do. It does at least one vector.
pub trait Target {
    fn registers(&self) -> usize;
    /// Says that the columns are too long to be in the first cache.
    fn stream(&mut self) {}
    /// Gives the number by which the finished code knows the loop.
    fn begin_loop(&mut self) -> usize;
    /// `to = first op second`. One that has a single operand takes it as `second`.
    fn emit(&mut self, opcode: Opcode, to: usize, first: usize, second: Operand);
    fn end_loop(&mut self, start: usize);
}
