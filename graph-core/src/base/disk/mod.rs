//! What reading and writing any kind of file has in common.

mod files;
mod numbered;
mod paths;
mod stamp;
mod text;
mod write;

pub use files::read_limited;
pub(crate) use files::{is_lfs_pointer, list};
pub use numbered::Numbered;
pub use paths::{extension, folder_of, path_from_text, path_to_text, real_path, resolve_path};
pub use stamp::{Stamp, digest_files};
pub use text::{NotUtf8, decode_exactly, decode_text};
pub use write::{Batch, WriteError, prepare_to_write, write_atomically, write_atomically_with};
