//! The code of one pass: instructions on registers, each a chunk of lanes.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::Kernel;
use crate::ir::{Alu, Origin};

#[derive(Debug)]
pub(crate) enum Code<S> {
    Alu {
        alu: Alu,
        to: S,
        operands: [S; 4],
    },
    Row {
        to: S,
    },
    Id {
        to: S,
    },
    /// Reads one of the tables that the tape is run with.
    Gather {
        to: S,
        table: usize,
        row: S,
    },
    Call(Box<Call<S>>),
    /// Goes on after the `Join` at `join` if no lane of the chunk has `mask`.
    Skip {
        mask: S,
        join: usize,
    },
    Join,
}

impl Code<u32> {
    /// The slots that it writes, and those that it reads.
    pub fn slots(&self) -> (&[u32], impl Iterator<Item = u32>) {
        use std::slice::from_ref;
        let (written, read, live): (_, &[u32], _) = match self {
            Self::Alu { to, operands, .. } => (from_ref(to), operands, None),
            Self::Row { to } | Self::Id { to } => (from_ref(to), &[], None),
            Self::Gather { to, row, .. } => (from_ref(to), from_ref(row), None),
            Self::Skip { mask, .. } => (&[], from_ref(mask), None),
            Self::Join => (&[], &[], None),
            Self::Call(call) => (&call.results[..], &call.arguments, call.live),
        };
        (written, read.iter().copied().chain(live))
    }
}

#[derive(Debug)]
pub(crate) struct Call<S> {
    pub kernel: Arc<dyn Kernel>,
    /// No slot here or in `live` is a `Value`.
    pub arguments: Vec<S>,
    pub live: Option<S>,
    pub resources: Vec<usize>,
    /// Registers, distinct from each other and from the arguments.
    pub results: Vec<S>,
}

/// Straight-line code over chunks of lanes. Slots are numbered registers first, then values,
/// then columns.
#[derive(Debug, Default)]
pub(crate) struct Tape {
    pub code: Vec<Code<u32>>,
    pub origins: Vec<Origin>,
    pub registers: usize,
    /// The per-step values that it reads.
    pub values: Vec<usize>,
    pub columns: usize,
    /// Roughly, in simple instructions.
    pub cost: usize,
    /// What the back end makes of it, once it runs over enough rows to repay that.
    pub prepared: OnceLock<Option<Box<dyn Any + Send + Sync>>>,
}
