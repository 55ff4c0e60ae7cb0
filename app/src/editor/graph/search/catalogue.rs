//! Everything that can be added to a graph, and how well each matches what was typed.

use std::path::Path;

use floe_graph_core::base::problem::nearest;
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

    /// Lower is better. With it, the other program's name that matched, if it was one of those.
    pub fn rank(&self, query: &str) -> Option<(u32, Option<&str>)> {
        let ty = &self.ty;
        let own = [&ty.title, &ty.id].map(|name| Some((rank(query, name)? * 2, None)));
        let aliases = ty.aliases.iter();
        let aliases =
            aliases.map(|alias| Some((rank(query, alias)? * 2 + 1, Some(alias.as_str()))));
        own.into_iter().chain(aliases).flatten().min().or_else(|| {
            let text = format!("{} {}", ty.category, ty.description).to_lowercase();
            let begins = |wanted| words(&text).any(|word| word.starts_with(wanted));
            words(query).all(begins).then_some((DESCRIBED * 2, None))
        })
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

/// The rank of a match in the description alone.
const DESCRIBED: u32 = 6;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '_', ',', '.', ':', '-']).filter(|word| !word.is_empty())
}

/// How well a lower-case query matches a name: 0 is best.
fn rank(query: &str, name: &str) -> Option<u32> {
    let name = name.to_lowercase().replace("color", "colour").replace("neighbor", "neighbour");
    let query = query.replace("color", "colour").replace("neighbor", "neighbour");
    let begins_a_word = |wanted| words(&name).any(|word| word.starts_with(wanted));
    let letters = || query.chars().filter(|letter| *letter != ' ');
    let initials = words(&name).filter_map(|word| word.chars().next());
    let is_misspelt = || query.len() > 3 && nearest(&query, words(&name).chain([&*name])).is_some();
    let mut rest = name.chars();
    let mut is_abridged = || letters().all(|letter| rest.any(|other| other == letter));
    Some(match () {
        () if name == query => 0,
        () if name.starts_with(&query) => 1,
        () if words(&query).next().is_some() && words(&query).all(begins_a_word) => 2,
        () if initials.eq(letters()) || name.contains(&query) => 3,
        () if is_misspelt() => 4,
        () if name.chars().next() == letters().next() && is_abridged() => 5,
        () => return None,
    })
}
