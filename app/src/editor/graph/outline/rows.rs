//! The lines of the outline: the parts of the open graph, or whatever a name finds.

use std::collections::{BTreeMap, BTreeSet};

use eframe::egui::Color32;
use floe_graph_core::base::NodePath;
use floe_graph_core::compiler::{Access, Use};
use floe_graph_core::document::Node;
use floe_graph_core::edit::Scope;

use super::super::clouds::Belonging;
use super::super::scene::Scene;
use crate::editor::theme;
use crate::editor::widgets::{counted, telling_title};

pub struct Row {
    pub depth: u8,
    pub text: String,
    /// At the right, and weaker.
    pub note: String,
    pub mark: Option<Color32>,
    /// `None` for a heading.
    pub target: Option<Target>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Cloud(String),
    /// The compound that it is in, and its index there.
    Comment(NodePath, usize),
    Node(NodePath),
    /// Finds this name.
    Name(String),
}

impl Row {
    fn heading(text: impl Into<String>, note: impl Into<String>) -> Self {
        Self { depth: 0, text: text.into(), note: note.into(), mark: None, target: None }
    }

    fn new(depth: u8, text: &str, note: impl Into<String>, target: Target) -> Self {
        Self { depth, target: Some(target), ..Self::heading(text, note) }
    }

    /// For the node `id` of `scope`, which lies at `place`.
    fn node(scope: Scope, place: &NodePath, id: &str, note: impl Into<String>) -> Self {
        let mark =
            scope.type_of(id).map_or(theme::ERROR, |ty| theme::category_colour(&ty.category));
        let target = Target::Node(place.join(id));
        Self { mark: Some(mark), ..Self::new(1, &telling_title(scope, id), note, target) }
    }
}

/// Adds rows under a heading, if there are any.
fn section(rows: &mut Vec<Row>, heading: Row, more: impl IntoIterator<Item = Row>) {
    let mut more = more.into_iter().peekable();
    rows.extend(more.peek().map(|_| heading));
    rows.extend(more);
}

/// Each cloud with its comments and compounds from the top down, and then the names to look for.
pub fn outline(scene: &Scene, scope: Scope, place: &NodePath, uses: &[Use]) -> Vec<Row> {
    let mut comment_of = vec![None; scene.cards.len()];
    for comment in scene.comments.iter().rev() {
        comment.cards.iter().for_each(|&card| comment_of[card] = Some(comment));
    }
    let mut order: Vec<usize> = (0..scene.cards.len()).collect();
    order.sort_by_key(|&card| (scene.cards[card].home.y as i32, scene.cards[card].home.x as i32));
    let mut listed = vec![false; scene.cards.len()];
    let mut parts = |is_own: &dyn Fn(usize) -> bool| {
        let compound = |depth, card: usize| {
            let row = || Row { depth, ..Row::node(scope, place, &scene.cards[card].id, "") };
            scene.cards[card].is_compound.then(row)
        };
        let mut rows = Vec::new();
        for &card in &order {
            if !is_own(card) || std::mem::replace(&mut listed[card], true) {
                continue;
            }
            let Some(comment) = comment_of[card] else {
                rows.extend(compound(1, card));
                continue;
            };
            let target = Target::Comment(place.clone(), comment.index);
            rows.push(Row::new(1, &comment.frame.title, comment.cards.len().to_string(), target));
            let mut cards = comment.cards.clone();
            cards.sort_by_key(|&card| scene.cards[card].home.y as i32);
            cards.iter().for_each(|&card| listed[card] = true);
            rows.extend(cards.into_iter().filter_map(|card| compound(2, card)));
        }
        rows
    };
    let (mut rows, belonging) = (Vec::new(), Belonging::new(scene));
    for &cloud in &scene.clouds {
        let (id, own) = (&scene.cards[cloud].id, belonging.own(cloud));
        let size = counted(own.iter().filter(|&&own| own).count(), "node");
        rows.push(Row::new(0, id, size, Target::Cloud(id.clone())));
        rows.extend(parts(&|card| own[card]));
    }
    let rest = if scene.clouds.is_empty() { "In this compound" } else { "In no cloud" };
    section(&mut rows, Row::heading(rest, ""), parts(&|_| true));

    let name = |name: &String| Row::new(1, name, "", Target::Name(name.clone()));
    let used = uses.iter().filter(|it| it.node.lies_in(place));
    let attributes: BTreeSet<&String> = used.map(|it| &it.name).collect();
    section(&mut rows, Row::heading("Attributes", ""), attributes.into_iter().map(name));
    section(&mut rows, Row::heading("Parameters", ""), scope.document.parameters.keys().map(name));
    rows
}

/// The document's graph and each of its own compounds, at the first place where that is used.
fn graphs(top: Scope) -> Vec<(NodePath, Scope)> {
    let (mut all, mut met, mut next) = (vec![(NodePath::default(), top)], BTreeSet::new(), 0);
    while let Some((place, scope)) = all.get(next).cloned() {
        for (id, node) in &scope.graph().nodes {
            if node.ty.starts_with(Node::LOCAL) && met.insert(&node.ty) {
                all.extend(scope.enter(id).map(|inside| (place.join(id), inside)));
            }
        }
        next += 1;
    }
    all
}

/// The node that answers for a use: what happens inside a built-in compound is put down to it.
fn user<'a>(top: Scope<'a>, path: &'a NodePath) -> Option<(Scope<'a>, NodePath, &'a str)> {
    let mut scope = top;
    for (depth, id) in path.0.iter().enumerate() {
        if depth + 1 == path.0.len() || !scope.node(id)?.ty.starts_with(Node::LOCAL) {
            return scope.node(id).map(|_| (scope, NodePath(path.0[..depth].into()), &**id));
        }
        scope = scope.enter(id)?;
    }
    None
}

/// Where a node is: in which comment, or else in which compound.
fn whereabouts<'a>(scope: Scope<'a>, id: &str) -> &'a str {
    let frame = scope.graph().layout.frames.iter().find(|it| it.nodes.iter().any(|it| it == id));
    frame.map(|it| &*it.title).or(scope.compound.map(|it| &*it.title)).unwrap_or_default()
}

/// Those that set one attribute, and then those that read it. A node of a compound that is used
/// twice is listed once.
fn users(top: Scope, uses: &[Use]) -> Vec<Row> {
    let mut rows = Vec::new();
    for uses in uses.chunk_by(|a, b| a.access == b.access) {
        let mut met = BTreeSet::new();
        let users = uses.iter().filter_map(|it| user(top, &it.node));
        let users =
            users.filter(|(scope, _, id)| met.insert((std::ptr::from_ref(scope.graph()), *id)));
        let users =
            users.map(|(scope, place, id)| Row::node(scope, &place, id, whereabouts(scope, id)));
        let does = if uses[0].access == Access::Sets { "Set by" } else { "Read by" };
        section(&mut rows, Row { depth: 1, ..Row::heading(does, "") }, users);
    }
    rows
}

/// The attributes, parameters, comments and nodes whose names hold each word of `query`.
pub fn found(top: Scope, query: &str, uses: &[Use]) -> Vec<Row> {
    let plain = |text: &str| text.to_lowercase().replace('_', " ").replace("color", "colour");
    let query = plain(query.trim());
    let matches = |text: &str| {
        let text = plain(text);
        query.split_whitespace().all(|word| text.contains(word))
    };
    // Each with whether its name is more than was typed.
    let mut groups: Vec<(bool, Row, Vec<Row>)> = Vec::new();

    let of_one = |a: &Use, b: &Use| (&a.name, &a.cloud) == (&b.name, &b.cloud);
    let mut attributes = Vec::from_iter(uses.chunk_by(of_one).filter(|it| matches(&it[0].name)));
    let turn = |of: &Use| top.document.clouds.iter().position(|it| Some(it) == of.cloud.as_ref());
    attributes.sort_by_key(|uses| (&uses[0].name, turn(&uses[0])));
    for uses in attributes {
        let whose = uses[0].cloud.as_ref().map_or("variable".into(), |cloud| format!("of {cloud}"));
        let name = &uses[0].name;
        groups.push((plain(name) != query, Row::heading(name, whose), users(top, uses)));
    }

    let mut bound: BTreeMap<&String, Vec<Row>> = BTreeMap::new();
    let (mut comments, mut nodes) = (Vec::new(), Vec::new());
    for (place, scope) in graphs(top) {
        let graph = scope.graph();
        let inside = scope.compound.map_or("", |compound| &compound.title);
        for (index, frame) in graph.layout.frames.iter().enumerate() {
            if matches(&frame.title) {
                let target = Target::Comment(place.clone(), index);
                comments.push(Row::new(1, &frame.title, inside, target));
            }
        }
        let links = graph.layout.wires.iter().filter(|course| matches(&course.name));
        let linked: BTreeSet<&String> = links.flat_map(|it| [&it.from, &it.to]).collect();
        for (id, node) in &graph.nodes {
            for (port, name) in node.parameters.iter().filter(|(_, name)| matches(name)) {
                let port = scope.input(id, port).map_or(port.clone(), |port| port.label);
                bound.entry(name).or_default().push(Row::node(scope, &place, id, port));
            }
            let names = format!("{} {id} {}", telling_title(scope, id), node.ty);
            if matches(&names) || linked.contains(id) {
                nodes.push(Row::node(scope, &place, id, whereabouts(scope, id)));
            }
        }
    }
    for name in top.document.parameters.keys().filter(|name| matches(name)) {
        let users = bound.remove(name).unwrap_or_default();
        let note = if users.is_empty() { "parameter, not used" } else { "parameter" };
        groups.push((plain(name) != query, Row::heading(name, note), users));
    }
    groups.sort_by_key(|group| group.0);
    let mut rows = Vec::from_iter(groups.into_iter().flat_map(|it| [it.1].into_iter().chain(it.2)));
    section(&mut rows, Row::heading("Comments", ""), comments);
    let listed = BTreeSet::from_iter(rows.iter().filter_map(|row| row.target.clone()));
    nodes.retain(|row| row.target.as_ref().is_none_or(|target| !listed.contains(target)));
    nodes.sort_by_key(|row| !matches(&row.text));
    section(&mut rows, Row::heading("Nodes", ""), nodes);
    rows
}
