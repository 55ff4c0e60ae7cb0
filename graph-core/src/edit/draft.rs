//! One graph of a document, open for an edit. The edits themselves are in the files beside this.

use std::collections::BTreeSet;

use super::{Outcome, Scope, free_name, layout, refuse};
use crate::base::problem::Problem;
use crate::base::{NodePath, hash};
use crate::compiler::library::Library;
use crate::document::{Document, Graph, Node};

/// No node lies further than this from the origin, so sums of coordinates cannot overflow.
pub(super) const REACH: i32 = 1 << 24;

pub(super) struct Draft<'a> {
    pub document: &'a mut Document,
    pub library: &'a Library,
    /// The name of the document's compound whose graph this is.
    pub owner: Option<String>,
}

impl<'a> Draft<'a> {
    /// Enters the compound nodes on the way to `at`, making a local copy of each that is built in.
    pub fn open(document: &'a mut Document, library: &'a Library, at: &NodePath) -> Outcome<Self> {
        let mut draft = Self { document, library, owner: None };
        for id in &at.0 {
            let ty = draft.node_mut(id)?.ty.clone();
            let inner = draft.scope().enter(id).and_then(|scope| scope.compound);
            let inner = inner.ok_or_else(|| Problem::new(format!("`{id}` is not a compound")))?;
            draft.owner = Some(match ty.strip_prefix(Node::LOCAL) {
                Some(name) => name.into(),
                None => {
                    let copy = inner.clone();
                    let name = draft.free_compound_name(&ty);
                    draft.document.compounds.insert(name.clone(), copy);
                    draft.node_mut(id)?.ty = local_type(&name);
                    name
                }
            });
        }
        Ok(draft)
    }

    pub fn scope(&self) -> Scope<'_> {
        let compound = self.owner.as_ref().and_then(|name| self.document.compounds.get(name));
        Scope { document: self.document, library: self.library, compound }
    }

    pub fn graph(&self) -> &Graph {
        self.scope().graph()
    }

    pub fn graph_mut(&mut self) -> &mut Graph {
        match self.owner.as_ref().and_then(|name| self.document.compounds.get_mut(name)) {
            Some(compound) => &mut compound.graph,
            None => &mut self.document.graph,
        }
    }

    pub fn node_mut(&mut self, id: &str) -> Outcome<&mut Node> {
        let missing = || Problem::new(format!("there is no node `{id}`"));
        self.graph_mut().nodes.get_mut(id).ok_or_else(missing)
    }

    pub fn position(&self, id: &str) -> [i32; 2] {
        self.graph().layout.positions.get(id).map_or([0, 0], |&at| within_reach(at))
    }

    pub fn place(&mut self, id: &str, at: [i32; 2]) {
        self.graph_mut().layout.positions.insert(id.into(), within_reach(at));
    }

    /// Writes down where the editor shows the nodes that have no position, so that they stay there.
    pub fn pin_positions(&mut self) {
        self.graph_mut().layout.positions = layout::positions(self.scope());
    }

    pub fn free_compound_name(&self, wanted: &str) -> String {
        free_name(wanted, |name| self.document.compounds.contains_key(name))
    }

    /// Refuses nodes that would make the open compound contain itself.
    pub fn check_not_recursive<'n>(&'n self, nodes: impl Iterator<Item = &'n Node>) -> Outcome<()> {
        let used = self.document.used_by(nodes);
        match &self.owner {
            Some(name) if used.contains(name) => {
                refuse!("the compound `{name}` cannot contain itself")
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn within_reach(at: [i32; 2]) -> [i32; 2] {
    at.map(|coordinate| coordinate.clamp(-REACH, REACH))
}

/// The type of a node that uses one of the document's compounds.
pub(super) fn local_type(name: &str) -> String {
    format!("{}{name}", Node::LOCAL)
}

/// Hands out node ids. An id decides its node's random stream, and grouping keeps streams, so an
/// id is free only if no node anywhere in the document has it or its stream.
pub(super) struct Ids(BTreeSet<u32>);

impl Ids {
    pub fn of(document: &Document) -> Self {
        let nodes = document.graphs().flat_map(|graph| &graph.nodes);
        let streams = nodes.flat_map(|(id, node)| [hash::text(id), node.stream_or_default(id)]);
        Self(streams.collect())
    }

    pub fn stream_is_free(&self, stream: u32) -> bool {
        !self.0.contains(&stream)
    }

    pub fn take(&mut self, wanted: &str) -> String {
        let id = free_name(wanted, |id| !self.stream_is_free(hash::text(id)));
        self.reserve(&id)
    }

    /// Takes exactly this id, for a node whose stream is settled already.
    pub fn reserve(&mut self, id: &str) -> String {
        self.0.insert(hash::text(id));
        id.into()
    }
}
