//! Reads and writes particles as CSV and PLY. What is written reads back with the same names,
//! types and bits.

mod headings;
mod numbers;
pub mod ply;
mod read_csv;
mod read_ply;
#[cfg(test)]
mod tests;
mod write;

use std::fmt;
use std::path::Path;

pub use read_csv::parse_csv;
pub use read_ply::parse_ply;
pub use write::{write_csv, write_ply};

use crate::types::Type;
use crate::{format, limits};

/// The particles of a file, in row order. It always has a `position`, and never an `id`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub rows: usize,
    pub attributes: Vec<Attribute>,
}

/// One column for each of the type's components: the bits of an `f32` or an `i32`, or a bool as 0
/// or all ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub ty: Type,
    pub columns: Vec<Vec<u32>>,
}

/// An [`Attribute`] whose columns lie elsewhere.
#[derive(Clone, Debug)]
pub struct AttributeRef<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub columns: Vec<&'a [u32]>,
}

/// Why a file gave no particles, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Reads CSV or PLY, whichever the file holds. The error names the file.
pub fn read(path: &Path) -> Result<Table, Error> {
    let bytes = format::read_limited(path, limits::ASSET_BYTES);
    let bytes = bytes.map_err(|cause| Error(format!("cannot read {}: {cause}", path.display())))?;
    let named_ply = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ply"));
    let is_ply = named_ply || bytes.starts_with(b"ply\n") || bytes.starts_with(b"ply\r");
    let table = if is_ply { parse_ply(&bytes) } else { parse_csv(&bytes) };
    table.map_err(|cause| Error(format!("{}: {cause}", path.display())))
}
