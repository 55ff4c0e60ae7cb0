//! The `.floe` file: text in, document out, and back.
//!
//! Reading is lenient about how a file is spelt and strict about what it says. Writing has one
//! spelling, so that loading and saving changes no byte. Both follow the keys in `records`.

mod comments;
mod error;
mod fields;
mod form;
mod json;
mod lines;
mod migrate;
mod read;
mod record;
mod records;
mod spelling;
mod write;

use std::collections::BTreeMap;
use std::path::Path;

pub use error::{Error, Fault};
pub use lines::Lines;
pub use read::{holds_compound, parse, parse_compound};
pub use records::schema;
pub use write::{compound_to_string, to_string};

use super::{Compound, Document};
use crate::base::disk::{read_limited, write_atomically};
use crate::base::limits;

/// The version of the format that this release writes, and the newest that it reads.
pub const VERSION: u32 = 2;

/// A file that holds one compound: a built-in one, or one from a user's library.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompoundFile {
    pub compound: Compound,
    /// What its nodes of the type `compound:NAME` use, at any depth.
    pub nested: BTreeMap<String, Compound>,
}

impl CompoundFile {
    /// One of a document's compounds, with all those that it needs.
    pub fn extract(document: &Document, name: &str) -> Option<Self> {
        let compound = document.compounds.get(name)?.clone();
        let used = document.used_by(compound.graph.nodes.values());
        let mut nested = document.compounds.clone();
        nested.retain(|name, _| used.contains(name));
        Some(Self { compound, nested })
    }
}

/// The bytes of a graph or compound file.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_limited(path, limits::GRAPH_BYTES).map_err(|cause| Error::unreadable(path, cause))
}

pub fn load(path: &Path) -> Result<Document, Error> {
    parse(&read(path)?).map_err(|error| error.in_file(path))
}

pub fn load_compound(path: &Path) -> Result<CompoundFile, Error> {
    parse_compound(&read(path)?).map_err(|error| error.in_file(path))
}

/// Replaces the file whole or not at all. For another folder, call `edit::rebase_assets` first.
pub fn save(document: &Document, path: &Path) -> Result<(), Error> {
    save_text(&to_string(document), path)
}

pub fn save_compound(file: &CompoundFile, path: &Path) -> Result<(), Error> {
    save_text(&compound_to_string(file), path)
}

fn save_text(text: &str, path: &Path) -> Result<(), Error> {
    write_atomically(path, text.as_bytes())
        .map_err(|error| Error::new(format!("cannot be saved: {error}")).in_file(path))
}
