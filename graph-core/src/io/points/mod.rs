//! Reads and writes particles as CSV and PLY. What is written reads back with the same names and
//! values. So do the types, except that in CSV a column of whole numbers is one of integers.

mod arrays;
mod assemble;
pub(crate) mod colour;
mod column;
mod csv;
mod foreign;
mod headings;
mod ids;
pub(crate) mod ply;
mod read_ply;
mod table;
#[cfg(test)]
mod tests;
mod write;

pub use arrays::ArrayAttribute;
pub use assemble::{
    DETAIL, Far, PointFile, REMAINDER, Unreadable, is_single, is_skipped, remainder,
};
pub(crate) use column::Stored;
pub(super) use ids::id_of;
pub use table::{Attribute, AttributeRef, Table};
pub use write::{write_csv, write_ply};

use super::{AssetError, AssetFile};
use crate::base::disk::extension;
use crate::io::error::Result;

/// What a file is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Its rows get new ids.
    Births,
    /// It is one frame of a cache, and keeps its ids.
    Frame,
}

/// Reads CSV or PLY, whichever the file holds.
pub fn read(file: impl Into<AssetFile>) -> Result<PointFile, AssetError> {
    read_for(&file.into(), Purpose::Births)
}

pub(super) fn read_for(file: &AssetFile, purpose: Purpose) -> Result<PointFile, AssetError> {
    file.read(|bytes| match is_ply(file, bytes) {
        true => read_ply::points(ply::parse(bytes)?, purpose),
        false => csv::parse(bytes, purpose),
    })
}

/// What the first bytes of a cache's frame show: a PLY file's header, or a CSV file's first rows.
pub(super) fn read_start(file: &AssetFile, start: &[u8]) -> Result<PointFile> {
    if is_ply(file, start) {
        return read_ply::points(ply::parse_header(start)?, Purpose::Frame);
    }
    let lines = start.iter().rposition(|byte| b"\r\n".contains(byte)).unwrap_or(0);
    csv::parse(&start[..lines], Purpose::Frame)
}

pub(super) fn is_ply(file: &AssetFile, start: &[u8]) -> bool {
    start.starts_with(b"ply\n") || start.starts_with(b"ply\r") || extension(&file.path) == "ply"
}

/// Every column of a CSV file.
pub fn parse_csv(bytes: &[u8]) -> Result<Table> {
    csv::parse(bytes, Purpose::Births)?.whole()
}

/// Every property of a PLY file's vertices.
pub fn parse_ply(bytes: &[u8]) -> Result<Table> {
    read_ply::points(ply::parse(bytes)?, Purpose::Births)?.whole()
}
