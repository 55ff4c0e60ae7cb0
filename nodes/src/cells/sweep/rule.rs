//! What a sweep does for one grain: the part of the user's rule that depends on the grid.

use floe_graph_core::ir::Alu;
use floe_graph_core::program::probes::Tap;

/// The index of an earlier instruction, standing for its value.
pub(super) type Value = usize;

/// Instructions run in order, each against the grid as those before it left it. The stores and
/// the deletion come last.
#[derive(Debug, Default)]
pub(super) struct Rule {
    pub instructions: Vec<Instruction>,
    /// Columns of the grain, and their new values.
    pub stores: Vec<(usize, Value)>,
    pub delete: Value,
    /// Whether the grain passes on pressure, if any may.
    pub press: Option<Value>,
    /// Where to record values, whether the grain reaches them, and the values.
    pub probes: Vec<(Tap, Value, Vec<Value>)>,
    /// Arithmetic on arguments and columns. The last instruction of each gives a bool.
    pub tests: Vec<Vec<Instruction>>,
    /// The grain's own values that are sure to be true or false.
    pub bools: Vec<Own>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Constant(u32),
    Own(Own),
    /// Operands that the operation does not take repeat the first.
    Alu(Alu, [Value; 3]),
    /// The `Content` of the cell at an integer offset from the grain's.
    Look([Value; 3]),
    /// The value in a column of the grain that a look found, or 0 if it found none.
    Read(Target, usize),
    /// Gives whether the grain moved.
    Move {
        to: Target,
        when: Value,
        swap: Value,
    },
}

/// A look, with no move since, and its offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub look: Value,
    pub offset: [Value; 3],
}

/// A value that no other grain's visit can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Own {
    /// Computed before the sweep, for all grains at once.
    Argument(usize),
    /// As the visit began.
    Column(usize),
    /// Computed only for the grains for which it matters.
    Test(usize),
}

impl Own {
    /// A small number that no other has.
    #[inline(always)]
    pub fn number(self) -> usize {
        match self {
            Self::Argument(index) => 4 * index,
            Self::Column(column) => 4 * column + 1,
            Self::Test(index) => 4 * index + 2,
        }
    }
}

impl Instruction {
    pub fn operands(self) -> Vec<Value> {
        match self {
            Self::Constant(_) | Self::Own(_) => Vec::new(),
            Self::Alu(_, operands) | Self::Look(operands) => operands.into(),
            Self::Read(Target { look, offset }, _) => [&offset[..], &[look]].concat(),
            Self::Move { to, when, swap } => [&to.offset[..], &[to.look, when, swap]].concat(),
        }
    }
}
