//! A search for neighbours, as the compiler plans it.

use super::{Checked, Source};
use crate::ir::{Elements, Op, Reduction};

/// One search, and all that is reduced over its pairs.
///
/// The tape's columns are the offset's x, y and z, the neighbour's slot, `of_others`, `of_own`, and
/// then those that it writes.
pub(crate) struct Search {
    pub own: Elements,
    pub other: Elements,
    /// The centre's x, y and z, the radius, and how many nearest to keep (0 for all); then the
    /// others' x, y and z, their own radius, and whether each can be found.
    pub operands: [Source; 10],
    /// Which particles search.
    pub live: Source,
    /// How much further a list that is kept for later searches should reach, and a number that
    /// says to trust the list while it stays the same, unless it is 0.
    pub kept: Option<[Source; 2]>,
    pub of_others: Vec<Source>,
    pub of_own: Vec<Source>,
    pub tape: Checked,
    pub reductions: Vec<PairReduction>,
}

impl Search {
    pub const RADIUS: usize = 3;
    pub const NEAREST: usize = 4;
    /// The first operand that belongs to the other particles.
    pub const OTHER: usize = Op::FIRST_OF_OTHERS;
    pub const THEIR_RADIUS: usize = 8;
    pub const FINDABLE: usize = 9;

    pub const SLOT_COLUMN: usize = 3;
    /// The first of the tape's columns that holds one of `of_others`.
    pub const VALUE_COLUMNS: usize = 4;
}

pub(crate) struct PairReduction {
    pub how: Reduction,
    /// Columns of the tape.
    pub values: usize,
    pub mask: Option<usize>,
    /// A temporary column.
    pub to: usize,
}
