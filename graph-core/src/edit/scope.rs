//! One graph of a document as the editor sees it, and the questions that it asks before an edit.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

use super::{Input, Outcome, refuse};
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::compiler::library::{Library, NodeType, Port};
use crate::document::{Compound, Document, Graph, Node, Source};

/// A graph, with what is needed to know its nodes' ports.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub document: &'a Document,
    pub library: &'a Library,
    /// The compound whose graph this is, or `None` for the document's own graph.
    pub compound: Option<&'a Compound>,
}

impl<'a> Scope<'a> {
    /// Enters the compound nodes of `place` in turn.
    pub fn at(document: &'a Document, library: &'a Library, place: &[String]) -> Option<Self> {
        let top = Self { document, library, compound: None };
        place.iter().try_fold(top, |scope, id| scope.enter(id))
    }

    /// `None` unless `id` is a compound node.
    pub fn enter(self, id: &str) -> Option<Self> {
        let compound = self.library.compound_of(self.node(id)?, self.document)?;
        Some(Self { compound: Some(compound), ..self })
    }

    pub fn graph(self) -> &'a Graph {
        self.compound.map_or(&self.document.graph, |compound| &compound.graph)
    }

    pub fn node(self, id: &str) -> Option<&'a Node> {
        self.graph().nodes.get(id)
    }

    /// `None` if there is no such node, or if this release does not know its type.
    pub fn type_of(self, id: &str) -> Option<Cow<'a, NodeType>> {
        self.library.type_of(self.node(id)?, self.compound, self.document)
    }

    pub fn input(self, node: &str, port: &str) -> Option<Port> {
        self.type_of(node)?.find_input(port).cloned()
    }

    pub fn output(self, source: &Source) -> Option<Port> {
        let ty = self.type_of(&source.node)?;
        Some(ty.outputs[ty.output_index(&source.port)?].clone())
    }

    /// The output end of the wire that ends at `input`.
    pub fn source(self, input: &Input) -> Option<&'a Source> {
        self.node(&input.node)?.wires.get(&input.port)?.get(input.slot)
    }

    /// What the node is called on screen.
    pub fn title(self, id: &str) -> String {
        match (self.node(id), self.type_of(id)) {
            (Some(node), _) if !node.label.is_empty() => node.label.clone(),
            (Some(node), _) if node.is_cloud() => id.into(),
            (_, Some(ty)) => ty.title.clone(),
            (node, None) => node.map_or(id, |node| &node.ty).into(),
        }
    }

    /// Every node that feeds `id`, however indirectly, with the next on its shortest way there.
    pub fn upstream(self, id: &str) -> BTreeMap<&'a str, &'a str> {
        let nodes = &self.graph().nodes;
        let mut found = BTreeMap::new();
        let mut queue = VecDeque::from_iter(nodes.get_key_value(id));
        while let Some((consumer, node)) = queue.pop_front() {
            for source in node.wires.values().flatten() {
                if !found.contains_key(source.node.as_str()) {
                    found.insert(source.node.as_str(), consumer.as_str());
                    queue.extend(nodes.get_key_value(&source.node));
                }
            }
        }
        found
    }

    /// The cycle that a wire between two nodes would close, as `A → B → A`.
    pub fn cycle(self, from: &str, to: &str) -> Option<String> {
        let upstream = self.upstream(from);
        let mut way = vec![from, to];
        while let Some(&last) = way.last().filter(|&&last| last != from) {
            way.push(upstream.get(last)?);
        }
        Some(way.iter().map(|id| self.title(id)).collect::<Vec<_>>().join(" → "))
    }

    /// Why there may be no wire between two ports, going by the types that they declare. A port
    /// of an unknown node takes anything.
    pub(super) fn check_wire(self, from: &Source, to: &Input) -> Outcome<()> {
        let (output, input) = (self.output(from), self.input(&to.node, &to.port));
        for (node, port, found) in [(&from.node, &from.port, &output), (&to.node, &to.port, &input)]
        {
            if self.node(node).is_none() {
                refuse!("there is no node `{node}`");
            } else if found.is_none() && self.type_of(node).is_some() {
                refuse!("{} has no port `{port}`", self.title(node));
            }
        }
        if let Some(cycle) = self.cycle(&from.node, &to.node) {
            refuse!("this wire would make a cycle: {cycle}");
        }
        let misfit = output.zip(input).filter(|(output, input)| !output.ty.fits(input.ty));
        misfit.map_or(Ok(()), |(output, input)| Err(Problem::new(output.ty.misfit(input.ty))))
    }

    /// The input and output through which `node` would pass `wire` on, if it can. To join an
    /// execute wire's list it needs no input.
    pub fn splice_ports(self, node: &str, wire: &Input) -> Option<(Option<String>, String)> {
        let source = self.source(wire)?;
        let closes_cycle = |from, to| self.cycle(from, to).is_some();
        if closes_cycle(&source.node, node) || closes_cycle(node, &wire.node) {
            return None;
        }
        let (carried, wanted) = (self.output(source)?.ty, self.input(&wire.node, &wire.port)?.ty);
        let (ty, wired) = (self.type_of(node)?, &self.node(node)?.wires);
        let free = ty.inputs.iter().filter(|port| !wired.contains_key(&port.id));
        let input = free.filter_map(|port| Some((carried.closeness(port.ty)?, port)));
        let output = ty.outputs.iter().filter_map(|port| Some((port.ty.closeness(wanted)?, port)));
        let input = input.min_by_key(|&(closeness, _)| closeness).map(|(_, port)| port.id.clone());
        let (_, output) = output.min_by_key(|&(closeness, _)| closeness)?;
        (input.is_some() || carried == Type::Execute).then(|| (input, output.id.clone()))
    }
}

impl Type {
    /// How naturally a wire of this type ends at `port`: 0 is best, and `None` is not at all.
    pub fn closeness(self, port: Self) -> Option<u8> {
        let generic = |ty| matches!(ty, Self::Number | Self::Any);
        self.fits(port).then_some(match () {
            () if self == port => 0,
            () if generic(self) || generic(port) => 1,
            () => 2,
        })
    }
}
