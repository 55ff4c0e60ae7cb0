//! The IR that this thread is building.
//!
//! It is ambient so that a node can write `a + b * c` on plain `Copy` handles. Only the compiler
//! records.

use std::cell::{Cell, RefCell};

use super::Ir;

/// The most instructions whose memory stays with a thread.
const MOST_KEPT: usize = 1 << 15;

thread_local! {
    static CURRENT: RefCell<Ir> = RefCell::default();
    /// The last one's memory. Fresh pages cost as much as lowering a small graph.
    static SPARE: Cell<Ir> = Cell::default();
}

/// Runs `compile` with an IR of its own.
pub fn apart<R>(compile: impl FnOnce() -> R) -> R {
    let outer = CURRENT.replace(SPARE.take());
    let result = compile();
    let own = CURRENT.replace(outer);
    if own.instructions.capacity() <= MOST_KEPT {
        SPARE.set(own);
    }
    result
}

/// Empties the IR, and keeps its memory.
pub fn start() {
    CURRENT.with_borrow_mut(Ir::clear);
}

#[inline]
pub fn with<R>(access: impl FnOnce(&mut Ir) -> R) -> R {
    CURRENT.with_borrow_mut(access)
}
