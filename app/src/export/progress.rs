//! How far an export has come, and the means to stop it from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::ProgressBar;

use super::run::{self, Failure, Result};

/// Clones share one state: give one to the work, and watch another.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    cancelled: Arc<AtomicBool>,
}

impl Default for Progress {
    fn default() -> Self {
        Self { bar: ProgressBar::hidden(), cancelled: Arc::default() }
    }
}

impl Progress {
    /// Shows itself on standard error, if that is a terminal.
    pub fn on_terminal() -> Self {
        Self { bar: run::progress(0), ..Self::default() }
    }

    /// What is being done now, such as "drawing".
    pub fn task(&self) -> String {
        self.bar.message()
    }

    /// How much of the present task is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        (self.bar.position() as f32 / self.bar.length().unwrap_or(0).max(1) as f32).min(1.0)
    }

    /// The work fails within a frame. Files that it has finished stay; no others appear.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || run::interrupted()
    }

    pub(super) fn begin(&self, task: &'static str, length: impl Into<u64>) {
        self.bar.reset();
        self.bar.set_length(length.into());
        self.bar.set_message(task);
    }

    /// Counts one unit of work, or fails if the work should stop.
    pub(super) fn advance(&self) -> Result {
        self.bar.inc(1);
        self.check()
    }

    /// The same for work that need not have begun at 0.
    pub(super) fn reach(&self, done: u32) -> Result {
        if u64::from(done) > self.bar.position() + 1 {
            self.bar.set_position(u64::from(done) - 1);
            self.bar.reset_eta();
        }
        self.advance()
    }

    pub(super) fn check(&self) -> Result {
        let why = "interrupted; every file that was written is whole";
        if self.is_cancelled() { Err(Failure::new(why)) } else { Ok(()) }
    }
}
