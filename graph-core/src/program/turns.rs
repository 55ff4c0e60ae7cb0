//! Particles that take turns at changing others, as the compiler plans it.

use super::{Argument, Checked};

/// A tape that runs for one cloud's particles, and reads and writes some columns in place.
pub(crate) struct Turns {
    pub cloud: usize,
    /// The tape's columns: all that stays the same while the turns are taken.
    pub inputs: Vec<(usize, Follows)>,
    /// The cloud and the row of each particle that a turn touches.
    pub ends: Vec<(usize, Argument)>,
    /// Which particles take a turn.
    pub chosen: Argument,
    /// The cloud and the column of each of the tape's tables, in rising order.
    pub tables: Vec<(usize, usize)>,
    pub tape: Checked,
    /// All that the inputs and the ends come from.
    pub watched: Vec<Watched>,
    /// Those of them that decide who takes a turn, and whom that touches.
    pub order_follows: Follows,
}

/// Some of what is watched: for each, the bit of its place modulo 64.
pub(crate) type Follows = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watched {
    Value(usize),
    Resource(usize),
    /// Which particles a cloud has.
    Rows(usize),
    Column {
        cloud: usize,
        column: usize,
    },
}
