//! A document to text, in its one spelling.
//!
//! Each node, parameter, port, event, position and frame has a line to itself, however long. So
//! setting, changing or clearing a value changes that line alone, and edits of different nodes
//! merge. Maps are sorted and defaults left out. Comments stand on the lines above their entries.

use super::CompoundFile;
use super::form::comment;
use super::records::{COMPOUND_FILE, EFFECT_FILE};
use crate::document::{Anchor, Document, Graph};

pub fn to_string(document: &Document) -> String {
    file(&document.graph, EFFECT_FILE.write(document))
}

pub fn compound_to_string(compound: &CompoundFile) -> String {
    file(&compound.compound.graph, COMPOUND_FILE.write(compound))
}

fn file(graph: &Graph, json: String) -> String {
    let [start, end] = [Anchor::Start, Anchor::End].map(|at| comment(&graph.layout.comments, &at));
    format!("{start}{json}\n{end}")
}
