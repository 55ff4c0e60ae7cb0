//! Getting an effect out of Floe: pictures, seamless loops, caches for other programs, and sweeps.
//!
//! The command line and the editor both call [`export`]. Every file appears whole or not at all.

mod cache;
mod command;
mod export;
mod gif;
mod looping;
mod pictures;
mod png;
mod progress;
mod reel;
mod sheet;
mod spool;
mod sweep;
mod usd;

use std::io;
use std::path::Path;

pub use cache::Cache;
pub use command::{RenderOptions, render};
pub use export::{Export, Report, export, export_cache};
pub use looping::{Loop, Method};
pub use progress::Progress;
pub use sweep::{SweepOptions, sweep};

use crate::run::Failure;

/// In lower case; empty if there is none.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Says that a file could not be written, and what to do about it.
fn unwritten(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| {
        let advice = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "; free some space",
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "; choose another folder"
            }
            io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => {
                "; a file is in the way of its folder"
            }
            _ => "",
        };
        Failure::at(path, format_args!("not written: {error}{advice}"))
    }
}
