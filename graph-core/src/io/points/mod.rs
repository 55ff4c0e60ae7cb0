//! Reads and writes particles as CSV and PLY. What is written reads back with the same names and
//! values. So do the types, except that in CSV a column of whole numbers is one of integers.

mod arrays;
mod assemble;
pub(crate) mod colour;
mod column;
mod csv;
mod foreign;
mod headings;
pub(crate) mod ply;
mod read_ply;
mod table;
#[cfg(test)]
mod tests;
mod write;

pub use arrays::ArrayAttribute;
pub use assemble::{DETAIL, Far, PointFile, REMAINDER, Unreadable, is_single, remainder};
pub(crate) use column::Stored;
pub use table::{Attribute, AttributeRef, Table};
pub use write::{write_csv, write_ply};

use super::{AssetError, AssetFile};
use crate::base::disk::extension;
use crate::io::error::Result;

/// Reads CSV or PLY, whichever the file holds.
pub fn read(file: impl Into<AssetFile>) -> Result<PointFile, AssetError> {
    let file = file.into();
    file.read(|bytes| {
        let starts_as_ply = bytes.starts_with(b"ply\n") || bytes.starts_with(b"ply\r");
        if starts_as_ply || extension(&file.path) == "ply" {
            read_ply::parse(bytes)
        } else {
            csv::parse(bytes)
        }
    })
}

/// Every column of a CSV file.
pub fn parse_csv(bytes: &[u8]) -> Result<Table> {
    csv::parse(bytes)?.whole()
}

/// Every property of a PLY file's vertices.
pub fn parse_ply(bytes: &[u8]) -> Result<Table> {
    read_ply::parse(bytes)?.whole()
}
