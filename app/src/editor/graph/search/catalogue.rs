//! Everything that can be added to a graph.

use std::path::Path;

use floe_graph_core::compiler::library::NodeType;
use floe_graph_core::document::Node;
use floe_graph_core::document::format::Error;
use floe_graph_core::edit::{Edit, Fragment, Scope, UserLibrary};

pub struct Entry {
    pub ty: NodeType,
    recipe: Recipe,
}

enum Recipe {
    Node(Node),
    /// A compound from the user's library, which comes with its definition.
    Fragment(Fragment),
}

impl Entry {
    pub fn edit(&self, at: [i32; 2]) -> Edit {
        match &self.recipe {
            Recipe::Node(node) => Edit::Add { node: node.clone(), at },
            Recipe::Fragment(fragment) => Edit::Paste { fragment: fragment.clone(), at },
        }
    }
}

/// The entries by menu and title, and the files of the user's library that could not be read.
pub fn entries(scope: Scope, shelf: &UserLibrary, folder: &Path) -> (Vec<Entry>, Vec<Error>) {
    let Scope { document, library, compound } = scope;
    let built_in = library.types().filter(|ty| compound.is_none() || !Node::new(&ty.id).is_cloud());
    let built_in = built_in.map(|ty| Node::new(&ty.id));
    let local = document.compounds.keys().map(|name| Node::new(format!("{}{name}", Node::LOCAL)));
    let entry = |node: Node| {
        let ty = library.type_of(&node, None, document)?.into_owned();
        Some(Entry { ty, recipe: Recipe::Node(node) })
    };
    let mut entries: Vec<Entry> = built_in.chain(local).filter_map(entry).collect();
    let mut unreadable = Vec::new();
    for file in shelf.compounds() {
        match file {
            Ok(file) => {
                let mut ty = NodeType::compound("", file.compound.clone());
                ty.category = "My Library".into();
                let recipe = Recipe::Fragment(Fragment::from(file).arriving(folder, library));
                entries.push(Entry { ty, recipe });
            }
            Err(error) => unreadable.push(error),
        }
    }
    entries.sort_by(|a, b| (&a.ty.category, &a.ty.title).cmp(&(&b.ty.category, &b.ty.title)));
    (entries, unreadable)
}
