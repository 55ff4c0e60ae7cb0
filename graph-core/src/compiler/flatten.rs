//! Document in, sites out: one site for each node in each use of a compound, with its wires
//! resolved. Everything that can be checked without running a node's own code is checked here,
//! whether or not the node is wired to a cloud.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::check::cycles;
use super::library::{Body, Library, NodeType, Port};
use crate::base::problem::{Problem, did_you_mean, hint};
use crate::base::types::Type;
use crate::base::{NodePath, limits};
use crate::document::{Compound, Document, Graph, Literal, Node, Source, check_literal};

pub(super) struct Site<'d> {
    pub path: NodePath,
    pub node: &'d Node,
    /// `None` if the type is unknown.
    pub ty: Option<Described<'d>>,
    /// One for each input.
    pub feeds: Vec<Feed<'d>>,
    /// The compound node that this one lies in.
    pub parent: Option<usize>,
    /// For a compound node, the Outputs node inside it.
    pub outputs: Option<usize>,
    pub stream: u32,
    /// A bit for each of the first 64 outputs that has a wire.
    pub wired: u64,
    /// A problem has been reported that keeps the whole node from running.
    pub broken: bool,
}

/// A type of the library's, or one that was made for the site. A `Cow` would double a site's size.
pub(super) enum Described<'d> {
    Known(&'d NodeType),
    Made(Box<NodeType>),
}

impl std::ops::Deref for Described<'_> {
    type Target = NodeType;

    fn deref(&self) -> &NodeType {
        match self {
            Self::Known(ty) => ty,
            Self::Made(ty) => ty,
        }
    }
}

/// A site, and the index of one of its outputs.
type Output = (usize, usize);

/// The sites of one graph, by their nodes' ids.
type Ids<'d> = FxHashMap<&'d str, usize>;

/// Where an input's value comes from.
#[derive(Clone)]
pub(super) enum Feed<'d> {
    Wires(Vec<Output>),
    Parameter(&'d str),
    Literal(&'d Literal),
    Default,
    /// A problem has been reported.
    Broken,
}

impl Feed<'_> {
    pub fn wires(&self) -> &[Output] {
        match self {
            Self::Wires(wires) => wires,
            _ => &[],
        }
    }
}

pub(super) struct Flattened<'d> {
    pub sites: Vec<Site<'d>>,
    /// The sites of the document's own graph.
    pub top: Ids<'d>,
    pub problems: BTreeSet<Problem>,
    document: &'d Document,
    library: &'d Library,
    open: Vec<&'d Compound>,
    used: BTreeSet<&'d str>,
}

pub(super) fn flatten<'d>(document: &'d Document, library: &'d Library) -> Flattened<'d> {
    let (sites, top, problems, open, used) = Default::default();
    let mut flat = Flattened { sites, top, problems, document, library, open, used };
    flat.top = flat.add_graph(&document.graph, &NodePath::default(), None);
    for (name, compound) in &document.compounds {
        let ty = format!("{}{name}", Node::LOCAL);
        if !flat.used.contains(&*ty) {
            flat.add_compound(compound, &NodePath(vec![ty]), None);
        }
    }
    flat
}

impl<'d> Flattened<'d> {
    fn report(&mut self, site: usize, port: Option<&str>, message: String) {
        let (node, port) = (self.sites[site].path.clone(), port.map(String::from));
        self.sites[site].broken |= port.is_none();
        self.problems.insert(Problem { node, port, message });
    }

    fn add_compound(&mut self, compound: &'d Compound, at: &NodePath, parent: Option<usize>) {
        self.open.push(compound);
        let inside = self.add_graph(&compound.graph, at, parent);
        self.open.pop();
        let outputs =
            inside.into_values().filter(|&site| self.sites[site].node.ty == Node::OUTPUTS);
        let mut outputs: Vec<usize> = outputs.collect();
        outputs.sort_unstable();
        for &extra in outputs.iter().skip(1) {
            let message = "a compound has only one Outputs node; delete this one";
            self.report(extra, None, message.into());
        }
        if let Some(parent) = parent {
            self.sites[parent].outputs = outputs.first().copied();
        }
    }

    fn add_graph(&mut self, graph: &'d Graph, at: &NodePath, parent: Option<usize>) -> Ids<'d> {
        let first = self.sites.len();
        let outer_stream = parent.map_or(0, |parent| self.sites[parent].stream);
        let known = parent.and_then(|at| self.library.types_in(self.sites[at].node, self.document));
        for (index, (id, node)) in graph.nodes.iter().enumerate() {
            let ty = match known {
                Some(types) => types[index].as_ref().map(Described::Known),
                None => {
                    match self.library.type_of(node, self.open.last().copied(), self.document) {
                        Some(Cow::Borrowed(ty)) => Some(Described::Known(ty)),
                        made => made.map(|ty| Described::Made(Box::new(ty.into_owned()))),
                    }
                }
            };
            self.sites.push(Site {
                path: at.join(id),
                node,
                ty,
                feeds: Vec::new(),
                parent,
                outputs: None,
                stream: outer_stream.wrapping_add(node.stream_or_default(id)),
                wired: 0,
                broken: false,
            });
        }
        let sites = first..self.sites.len();
        let ids: Ids = graph.nodes.keys().map(|id| &**id).zip(sites.clone()).collect();
        for site in sites.clone() {
            self.resolve(site, &ids);
        }
        for cycle in cycles(&self.sites[first..], first) {
            let name = |&site: &usize| format!("`{}`", self.sites[site].path);
            let names: Vec<String> = cycle.iter().chain(&cycle[..1]).map(name).collect();
            let message = format!(
                "the wires form a cycle: {}; remove one of them, and use Set and Get to carry a \
                 value to the next step",
                names.join(" → ")
            );
            self.report(cycle[0], None, message);
        }
        sites.for_each(|site| self.open_compound(site));
        ids
    }

    fn open_compound(&mut self, site: usize) {
        let Site { node, ref ty, .. } = self.sites[site];
        if ty.as_ref().is_some_and(|ty| matches!(ty.body, Body::Native(_))) {
            return;
        }
        let Some(compound) = self.library.compound_of(node, self.document) else { return };
        self.used.insert(&node.ty);
        let refusal = if self.open.iter().any(|&open| std::ptr::eq(open, compound)) {
            format!("`{}` contains itself; a compound cannot be used inside itself", node.ty)
        } else if self.open.len() >= limits::NESTING {
            format!("compounds are nested more than {} deep, which is the limit", limits::NESTING)
        } else if self.sites.len() + compound.graph.nodes.len() > limits::EXPANDED_NODES {
            self.sites[site].broken = true;
            let limit = limits::EXPANDED_NODES;
            let message = format!("the compounds expand to more than {limit} nodes, the limit");
            self.problems.insert(Problem::new(message));
            return;
        } else {
            return self.add_compound(compound, &self.sites[site].path.clone(), Some(site));
        };
        self.report(site, None, refusal);
    }

    fn resolve(&mut self, site: usize, ids: &Ids<'d>) {
        let Site { node, ref ty, .. } = self.sites[site];
        let Some(ty) = ty else { return self.report(site, None, self.unknown_type(node)) };
        let mut faults = Vec::new();
        let feeds = ty.inputs.iter().map(|port| {
            let mut fault = |message| faults.push((port.id.clone(), message));
            self.feed(node, port, ids, &mut fault).unwrap_or(Feed::Broken)
        });
        let feeds: Vec<Feed> = feeds.collect();
        // A node whose ports follow from a formula keeps the values of names that come and go.
        let is_shaped =
            || matches!(self.library.get(&node.ty), Some(NodeType { body: Body::Shaped(_), .. }));
        let is_unknown = |id: &&String| ty.find_input(id).is_none();
        let values = node.values.keys().filter(|id| is_unknown(id) && !is_shaped());
        for id in node.wires.keys().chain(node.parameters.keys()).filter(is_unknown).chain(values) {
            let hint = hint(id, "its inputs are", ty.inputs.iter().map(|port| &*port.id));
            faults.push((id.clone(), format!("{} has no such input{hint}", ty.title)));
        }
        for &(source, output) in feeds.iter().flat_map(Feed::wires) {
            self.sites[source].wired |= 1u64.unbounded_shl(output as u32);
        }
        self.sites[site].feeds = feeds;
        faults.into_iter().for_each(|(port, message)| self.report(site, Some(&port), message));
    }

    fn unknown_type(&self, node: &Node) -> String {
        let ty = &*node.ty;
        if let Some(name) = ty.strip_prefix(Node::LOCAL) {
            let hint = did_you_mean(name, self.document.compounds.keys().map(|name| &**name));
            format!("this file has no compound `{name}`{hint}")
        } else if ty == Node::INPUTS || ty == Node::OUTPUTS {
            format!("an `{ty}` node belongs inside a compound")
        } else {
            let hint = did_you_mean(ty, self.library.types().map(|known| &*known.id));
            let newer = "; it may come from a newer Floe (`floe nodes` lists this one's)";
            format!("unknown node type `{ty}`{}", if hint.is_empty() { newer } else { &hint })
        }
    }

    fn feed(
        &self,
        node: &'d Node,
        port: &Port,
        ids: &Ids<'d>,
        fault: &mut dyn FnMut(String),
    ) -> Option<Feed<'d>> {
        if let Some(wires) = node.wires.get(&port.id).filter(|wires| !wires.is_empty()) {
            if wires.len() > 1 && port.ty != Type::Execute {
                let count = wires.len();
                fault(format!("only an execute port takes several wires, and it has {count}"));
                return None;
            }
            let sources = wires.iter().filter_map(|wire| {
                self.source(wire, port, ids).map_err(|message| message.map(&mut *fault)).ok()
            });
            let sources: Vec<_> = sources.collect();
            return (!sources.is_empty()).then_some(Feed::Wires(sources));
        }
        if let Some(name) = node.parameters.get(&port.id) {
            let parameters = &self.document.parameters;
            fault(match parameters.get(name).map(|parameter| parameter.ty) {
                Some(ty) if ty.fits(port.ty) => return Some(Feed::Parameter(name)),
                Some(ty) => {
                    format!("this port takes {}, but the parameter `{name}` is {ty}", port.ty)
                }
                None => {
                    let hint = hint(name, "the parameters are", parameters.keys().map(|k| &**k));
                    format!("there is no parameter `{name}`{hint}")
                }
            });
            return None;
        }
        let Some(literal) = node.values.get(&port.id) else { return Some(Feed::Default) };
        let checked = check_literal(literal, port.ty, &port.choices);
        checked.map(|()| Feed::Literal(literal)).map_err(|error| fault(error.to_string())).ok()
    }

    /// The error is `None` if the fault is the other node's.
    fn source(&self, wire: &Source, port: &Port, ids: &Ids<'d>) -> Result<Output, Option<String>> {
        let Source { node: id, port: output } = wire;
        let &site = ids.get(&**id).ok_or_else(|| {
            let hint = (ids.len() < 1000).then(|| did_you_mean(id, ids.keys().copied()));
            let hint = hint.unwrap_or_default();
            format!("the wire comes from `{id}`, and there is no such node{hint}")
        })?;
        let ty = self.sites[site].ty.as_ref().ok_or(None)?;
        let index = ty.output_index(output).ok_or_else(|| {
            let hint = hint(output, "its outputs are", ty.outputs.iter().map(|port| &*port.id));
            format!("the wire comes from `{wire}`, and {} has no such output{hint}", ty.title)
        })?;
        match ty.outputs[index].ty {
            from if from.fits(port.ty) => Ok((site, index)),
            from => Err(Some(from.misfit(port.ty))),
        }
    }
}
