//! What the word at the cursor of a formula could become.

use std::collections::BTreeSet;
use std::ops::Range;

use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::Port;
use floe_graph_core::document::attributes::STANDARD;
use floe_graph_core::document::expression::{Role, roles};
use floe_graph_core::document::{Graph, Literal};
use floe_graph_core::edit::Scope;

const MOST: usize = 8;

pub struct Offer {
    /// What replaces the word.
    pub text: String,
    pub shown: String,
    pub role: Role,
}

/// The bytes of the word that ends at `cursor`, and what it could become, the likeliest first.
pub fn offers(
    text: &str,
    cursor: usize,
    calls: &[&str],
    scope: Scope,
) -> (Range<usize>, Vec<Offer>) {
    let is_of_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let before = text[..cursor].trim_end_matches(is_of_word);
    let start = before.strip_suffix('@').unwrap_or(before).len();
    let (word, roles) = (&text[start..cursor], roles(text));
    let is_comment = roles.iter().any(|(at, role)| *role == Role::Comment && at.contains(&start));
    let is_whole = !text[cursor..].starts_with(is_of_word) && !before.ends_with('.');
    if word.is_empty() || is_comment || !is_whole {
        return (start..cursor, Vec::new());
    }
    let plain = |text: String, role| Offer { shown: text.clone(), text, role };
    let own = roles.iter().filter(|(at, role)| match role {
        Role::Defined => at.end < start,
        role => *role == Role::Input && at.start != start,
    });
    let own = own.map(|(at, role)| plain(text[at.clone()].into(), *role));
    let standard = || STANDARD.iter().map(|known| known.name).chain(["id"]);
    let bare = standard().map(|name| plain(name.into(), Role::Attribute));
    let functions = calls.iter().map(|call| Offer {
        text: call.split_inclusive('(').next().unwrap_or(call).into(),
        shown: (*call).into(),
        role: Role::Function,
    });
    let set =
        attributes_set(scope).into_iter().map(|name| plain(format!("@{name}"), Role::Attribute));
    let marked = standard().filter(|_| word.starts_with('@'));
    let marked = marked.map(|name| plain(format!("@{name}"), Role::Attribute));
    let constants = ["pi", "tau", "true", "false"].map(|name| plain(name.into(), Role::Number));
    let mut seen = BTreeSet::from([word.to_owned()]);
    let all = own.chain(bare).chain(functions).chain(set).chain(marked).chain(constants);
    let fits = |offer: &Offer| {
        [&*offer.text, offer.text.trim_start_matches('@')].iter().any(|it| it.starts_with(word))
    };
    (start..cursor, all.filter(|it| fits(it) && seen.insert(it.text.clone())).take(MOST).collect())
}

/// The call that the cursor is inside the brackets of.
pub fn call_around<'a>(text: &str, cursor: usize, calls: &[&'a str]) -> Option<&'a str> {
    let (mut open, mut last) = (Vec::new(), None);
    for (at, role) in roles(text).into_iter().filter(|(at, _)| at.end <= cursor) {
        match &text[at.clone()] {
            "(" => open.push(last),
            ")" => drop(open.pop()),
            _ => {}
        }
        last = (role == Role::Function).then(|| &text[at]);
    }
    let name = open.into_iter().flatten().next_back()?;
    calls.iter().copied().find(|call| call.split('(').next() == Some(name))
}

/// The names that the document's steps are given to set, and then those of the compounds in it.
fn attributes_set(scope: Scope) -> Vec<String> {
    let mut pending = Vec::<&Graph>::from_iter(scope.document.graphs());
    let (mut names, mut entered, mut next) = (Vec::new(), BTreeSet::new(), 0);
    while let Some(&graph) = pending.get(next) {
        for node in graph.nodes.values() {
            let ty = scope.library.get(&node.ty);
            let sets = ty.is_some_and(|ty| ty.is_step() && ty.input_of(Type::Any).is_some());
            let name = node.values.get(Port::NAME).and_then(Literal::as_text).filter(|_| sets);
            names.extend(name.filter(|name| !name.starts_with('.')).map(String::from));
            let inner = scope.library.compound_of(node, scope.document);
            pending.extend(inner.filter(|_| entered.insert(&node.ty)).map(|inner| &inner.graph));
        }
        next += 1;
    }
    names
}
