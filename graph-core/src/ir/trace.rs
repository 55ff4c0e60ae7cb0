//! The IR that this thread is building.
//!
//! It is ambient so that a node can write `a + b * c` on plain `Copy` handles. Only the compiler
//! records.

use std::cell::RefCell;

use super::Ir;

thread_local! {
    static CURRENT: RefCell<Ir> = RefCell::default();
}

/// Empties the IR, and keeps its memory.
pub fn start() {
    CURRENT.with_borrow_mut(Ir::clear);
}

pub fn with<R>(access: impl FnOnce(&mut Ir) -> R) -> R {
    CURRENT.with_borrow_mut(access)
}
