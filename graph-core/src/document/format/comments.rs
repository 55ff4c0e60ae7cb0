//! Finds what each `//` and `/* */` comment of a file is about, so that saving can put it there.
//!
//! A comment belongs to the entry that it stands in, else to the one whose line it ends, else to
//! the next. An entry is whatever has a line to itself when saved: a node, a parameter, a port, or
//! one of the [`SECTIONS`].

use std::collections::BTreeMap;
use std::ops::Range;

use jsonc_parser::ast::{Comment, Object, ObjectProp, Value};
use jsonc_parser::common::{self, Ranged};

use super::json::Text;
use crate::document::{Anchor, Compound, Graph};

/// The keys that are written, even if empty, for the sake of a comment.
const SECTIONS: [&str; 9] = [
    "settings",
    "parameters",
    "clouds",
    "inputs",
    "outputs",
    "nodes",
    "compounds",
    "events",
    "layout",
];

/// A stretch of the text that can have comments. No two overlap.
struct Entry<'a> {
    range: Range<usize>,
    /// `None` for the file's own graph.
    compound: Option<&'a str>,
    owner: Owner<'a>,
    /// What comments may stand in.
    value: Option<&'a Value<'a>>,
}

#[derive(Clone)]
enum Owner<'a> {
    Node(&'a str),
    Graph(Anchor),
}

/// A file's own graph and its compounds.
pub(super) type Commented<'a> = (&'a mut Graph, &'a mut BTreeMap<String, Compound>);

/// Gives each comment to the graph or the compounds that were read from `root`. A compound may join
/// a document, so it takes no comments on what it would then lack.
pub(super) fn attach(
    text: &Text,
    root: &Object,
    comments: &[Comment],
    (graph, compounds): Commented,
    is_compound: bool,
) {
    if comments.is_empty() {
        return;
    }
    let mut entries = entries_in(root, root.range.start, None);
    let end = Owner::Graph(Anchor::End);
    entries.push(Entry { range: usize::MAX..usize::MAX, compound: None, owner: end, value: None });
    for comment in comments {
        let (entry, key) = entry_of(text, &entries, comment);
        let graph = match entry.compound.and_then(|name| compounds.get_mut(name)) {
            Some(compound) => &mut compound.graph,
            None => &mut *graph,
        };
        let kept = match entry.owner.clone() {
            Owner::Node(id) => graph.nodes.get_mut(id).map(|node| &mut node.comment),
            Owner::Graph(Anchor::End | Anchor::Section("compounds")) if is_compound => {
                Some(graph.layout.comments.entry(Anchor::Start).or_default())
            }
            Owner::Graph(anchor) => Some(graph.layout.comments.entry(anchor).or_default()),
        };
        kept.into_iter().for_each(|kept| append(kept, key, comment));
    }
    for graph in compounds.values_mut().map(|compound| &mut compound.graph).chain([graph]) {
        let of_nodes = graph.nodes.values_mut().map(|node| &mut node.comment);
        for comment in of_nodes.chain(graph.layout.comments.values_mut()) {
            *comment = comment.trim_matches('\n').into();
        }
        graph.layout.comments.retain(|_, comment| !comment.is_empty());
    }
}

/// In the order of the text. `start` is that of the graph's key, if it has one.
fn entries_in<'a>(graph: &'a Object, start: usize, compound: Option<&'a str>) -> Vec<Entry<'a>> {
    let entry = |range, owner, value| Entry { range, compound, owner, value };
    let opening = |start, value: usize, anchor| entry(start..value + 1, Owner::Graph(anchor), None);
    let whole =
        |range: common::Range, value, owner| entry(range.start..range.end, owner, Some(value));
    let mut entries = vec![opening(start, graph.range.start, Anchor::Start)];
    for ObjectProp { range, name, value } in &graph.properties {
        let section = SECTIONS.into_iter().find(|section| *section == name.as_str());
        let anchor = section.map_or(Anchor::Start, Anchor::Section);
        match (section, value) {
            (Some(section @ ("nodes" | "parameters" | "compounds")), Value::Object(map)) => {
                entries.push(opening(range.start, value.start(), anchor));
                for ObjectProp { range, name, value } in &map.properties {
                    let name = name.as_str();
                    match (section, value) {
                        ("compounds", Value::Object(inner)) => {
                            entries.extend(entries_in(inner, range.start, Some(name)));
                        }
                        ("nodes", _) => entries.push(whole(*range, value, Owner::Node(name))),
                        _ => {
                            let anchor = Anchor::Item(section, name.into());
                            entries.push(whole(*range, value, Owner::Graph(anchor)));
                        }
                    }
                }
            }
            (Some(section @ ("inputs" | "outputs")), Value::Array(ports)) => {
                entries.push(opening(range.start, value.start(), anchor));
                for port in &ports.elements {
                    let id = port.as_object().and_then(|port| port.get_string("id"));
                    let anchor = Anchor::Item(section, id.map_or("", |id| &id.value).into());
                    entries.push(whole(port.range(), port, Owner::Graph(anchor)));
                }
            }
            _ => entries.push(whole(*range, value, Owner::Graph(anchor))),
        }
    }
    entries
}

/// With the key inside it whose line the comment ends, since saving joins that line to others.
fn entry_of<'e, 'a>(
    text: &Text,
    entries: &'e [Entry<'a>],
    comment: &Comment,
) -> (&'e Entry<'a>, Option<&'a str>) {
    let (start, line) = (comment.start(), text.line(comment.start()));
    let index = entries.partition_point(|entry| entry.range.end <= start);
    let (before, next) = (entries[..index].last(), &entries[index]);
    if next.range.start < start {
        let key = key_before(next.value, start);
        let key = key.filter(|key| text.line(key.range.start) == line);
        return (next, key.map(|key| key.name.as_str()));
    }
    let leads =
        next.range.start != usize::MAX && text.line(next.range.start) == text.line(comment.end());
    let ended = before.filter(|before| !leads && text.line(before.range.end - 1) == line);
    (ended.unwrap_or(next), None)
}

/// The innermost of the last keys that begin before an offset.
fn key_before<'a>(value: Option<&'a Value<'a>>, offset: usize) -> Option<&'a ObjectProp<'a>> {
    let keys = &value?.as_object()?.properties;
    let key = keys[..keys.partition_point(|key| key.range.start < offset)].last()?;
    key_before(Some(&key.value).filter(|_| offset < key.range.end), offset).or(Some(key))
}

fn append(kept: &mut String, key: Option<&str>, comment: &Comment) {
    let is_block = matches!(comment, Comment::Block(_));
    let lines = comment.text().split('\n').map(|line| match is_block {
        true => line.trim().strip_prefix("* ").unwrap_or(line.trim()),
        false => line.strip_prefix(' ').unwrap_or(line).trim_end(),
    });
    let text = Vec::from_iter(lines).join("\n");
    let text = text.trim_matches('\n');
    if let Some(key) = key.filter(|_| !text.is_empty()) {
        *kept += &format!("{}: ", key.escape_debug());
    }
    *kept += text;
    kept.push('\n');
}

/// A comment as the lines that go above its entry. Whatever it holds, it stays a comment.
pub(super) fn spell(comment: &str) -> String {
    let line = |line: &str| {
        let gap = if line.is_empty() || line.starts_with('/') { "" } else { " " };
        format!("//{gap}{line}\n")
    };
    let lines = comment.lines().flat_map(|line| line.split('\r'));
    lines.map(str::trim_end).map(line).collect()
}
