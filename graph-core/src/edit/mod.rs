//! A document and a [`Command`] go in; the changed document comes out, and a [`History`] can undo
//! it. Nothing here draws: the editor reads a [`Scope`] and sends commands.

mod assist;
mod command;
mod courses;
mod draft;
mod fragment;
mod group;
mod history;
mod layout;
mod nodes;
mod parameters;
mod patch;
mod paths;
mod ports;
mod scope;
pub mod shape;
mod standalone;
mod ungroup;
#[cfg(not(target_arch = "wasm32"))]
mod user_library;
mod wiring;

pub use assist::Assist;
pub use command::{Command, Edit, Input, Side};
pub use fragment::Fragment;
pub use history::History;
pub use layout::{Area, frame_area, positions, tidy_compound, tidy_document};
pub use parameters::{concrete_type, range_round};
pub use paths::{change_paths, rebase_assets, rebase_path};
pub use scope::Scope;
#[cfg(not(target_arch = "wasm32"))]
pub use user_library::{Prepared, Replaced, UserLibrary};

use crate::base::problem::Problem;
use crate::document::{Document, Node};

/// What an edit gives, which for a command is the ids of the nodes that it made; or its refusal.
type Outcome<T = Vec<String>> = Result<T, Problem>;

/// Returns a refusal, given as for `format!`.
macro_rules! refuse {
    ($($words:tt)*) => {
        return Err($crate::base::problem::Problem::new(format!($($words)*)))
    };
}
use refuse;

/// What File > New gives: one cloud that does nothing yet.
pub fn new_document() -> Document {
    let mut document = Document { clouds: vec!["particles".into()], ..Document::default() };
    document.graph.nodes.insert("particles".into(), Node::new(Node::CLOUD));
    document.graph.layout.positions.insert("particles".into(), [0, 0]);
    document
}

/// Makes a name out of what a user typed: `Wind Speed!` becomes `wind_speed`.
fn identifier(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
}

/// `wanted` if it is free, else the first free one of `wanted_2`, `wanted_3` and so on.
fn free_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    if !taken(wanted) {
        return wanted.into();
    }
    let numbered = wanted.rsplit_once('_').filter(|(_, tail)| tail.parse::<u32>().is_ok());
    let stem = numbered.map_or(wanted, |(stem, _)| stem);
    let mut names = (2u64..).map(|number| format!("{stem}_{number}"));
    names.find(|name| !taken(name)).expect("only finitely many names are taken")
}

/// Takes the item at `from` out of a list and puts it back so that it is at `to`.
fn reorder<T>(items: &mut Vec<T>, from: usize, to: usize) {
    if from < items.len() {
        let item = items.remove(from);
        items.insert(to.min(items.len()), item);
    }
}
