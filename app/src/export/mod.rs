//! A graph file in, files out: pictures, seamless loops, caches for other programs, and sweeps.
//! [`run`] steps the graph with no window, and the rest writes what each frame holds.
//!
//! The command line and the editor both call [`export`]. Every file appears whole or not at all,
//! and none replaces a file that the run reads.

mod cache;
pub mod collect;
mod exr;
mod frame;
mod gif;
mod looping;
mod maps;
mod obj;
mod pictures;
mod png;
mod progress;
mod reel;
mod request;
pub mod run;
mod sheet;
mod shooter;
mod sources;
mod spool;
mod sweep;
mod target;
mod usd;
mod vat;
mod vdb;
mod video;
mod writing;

use std::io;
use std::path::Path;

use floe_graph_core::base::disk::WriteError;
pub use looping::{Loop, Method};
pub use png::encode as encode_png;
pub use progress::Progress;
pub use request::{Export, OtherFrames};
pub use sheet::Sheet;
pub(crate) use sweep::{Plan, Sweep, launch_with, shell_word};
pub use vat::{Texels, Vat};
pub use writing::{Report, export, export_cache, export_pictures, export_vat};

use run::{Failure, Result};

/// Whether a picture is within the limit, and there is memory for the few that a loop holds.
fn check_size(size: [u32; 2]) -> Result {
    check_room(size, 4 * size_of::<[u8; 4]>())
}

/// The same, where each pixel takes so many bytes.
fn check_room(size: [u32; 2], bytes: usize) -> Result {
    crate::render::check_room(size, bytes).map_err(Failure::new)
}

/// Says that a file could not be written, and what to do about it.
fn unwritten(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |cause| WriteError { path: path.into(), cause }.into()
}
