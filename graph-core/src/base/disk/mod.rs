//! What reading and writing any kind of file has in common.

mod files;
mod numbered;
mod paths;
mod stamp;
mod text;
#[cfg(not(target_arch = "wasm32"))]
mod write;

pub use files::read_limited;
pub(crate) use files::{is_lfs_pointer, list};
pub use numbered::Numbered;
pub use paths::{extension, folder_of, path_from_text, path_to_text, real_path, resolve_path};
pub use stamp::{Stamp, digest_files};
pub use text::{NotUtf8, decode_exactly, decode_text};
#[cfg(not(target_arch = "wasm32"))]
pub use write::{Batch, WriteError, prepare_to_write, write_atomically, write_atomically_with};

/// A browser has no disk.
#[cfg(target_arch = "wasm32")]
pub fn write_atomically(_: &std::path::Path, _: &[u8]) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
