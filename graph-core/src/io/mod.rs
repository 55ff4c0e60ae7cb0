//! Bytes from an [`AssetSource`] go in; meshes, curves, pictures, volumes and tables of points
//! come out, or an error with its file and line. Points and volumes also go back to bytes.

pub mod assets;
pub mod cache;
mod error;
mod file;
pub mod font;
pub mod import;
mod parts;
pub mod picture;
pub mod points;
mod sequence;
mod source;
mod usd;
pub mod vdb;

pub use error::{AssetError, ReadError};
pub use file::AssetFile;
pub use sequence::ROUNDING;
pub use source::{AssetSource, MemoryFiles};
