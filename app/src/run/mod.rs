//! Running a graph with no window: what the commands that simulate have in common.
//!
//! [`Options`] from the command line open a [`Job`], which starts a [`Run`].

mod failure;
mod job;
mod options;
mod running;
mod summary;
mod terminal;
mod value;
mod warnings;

use std::path::{Path, PathBuf};

pub use failure::Failure;
pub use job::Job;
pub use options::{Options, Resources, start_threads};
pub use running::Run;
pub use summary::Summary;
pub use terminal::{catch_interrupt, interrupted, interruption, print, progress, report, warn};
pub use value::parse_value;

/// The pattern with the last `####` in its file name replaced by a frame's number, padded to as
/// many digits as there are marks. `None` if the name has none.
pub fn frame_path(pattern: &Path, frame: u32) -> Option<PathBuf> {
    let name = pattern.file_name()?.to_string_lossy();
    let end = name.rfind("####")? + 4;
    let (before, after) = (name[..end].trim_end_matches('#'), &name[end..]);
    Some(
        pattern
            .with_file_name(format!("{before}{frame:0width$}{after}", width = end - before.len())),
    )
}
