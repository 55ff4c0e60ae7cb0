//! A graph file in, its frames out one by one, with no window.
//!
//! [`Options`] from the command line open a [`Job`], from which a [`Run`] starts.

mod failure;
mod job;
mod keeping;
mod options;
mod resuming;
mod running;
mod summary;
mod terminal;
mod value;
mod warnings;

pub use failure::{Failure, Result};
pub use job::Job;
pub use keeping::Keeping;
pub use options::{Options, Overrides, Resources, any_text, count, start_threads};
pub use resuming::{FRAMING, States, Writes};
pub use running::Run;
pub use summary::Summary;
pub use terminal::{catch_interrupt, interrupted, interruption, print, progress, report, warn};
pub use value::{parse_size, parse_value};
