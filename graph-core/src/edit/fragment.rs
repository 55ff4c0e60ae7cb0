//! Copy and paste. What is copied is itself a small document, so its text is a `.floe` file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::draft::{Draft, Ids, local_type};
use super::layout::{add, corner, subtract};
use super::nodes::is_boundary;
use super::paths::make_paths_absolute;
use super::ports::retype;
use super::wiring::rewire;
use super::{Outcome, Scope, free_name, identifier, parameters, positions, refuse};
use crate::base::problem::Problem;
use crate::compiler::library::Library;
use crate::document::format::{self, CompoundFile};
use crate::document::{Document, Frame, Node, Source};

/// How far a duplicate lies from its original.
const DUPLICATE_OFFSET: [i32; 2] = [30, 30];

/// Some nodes with the wires between them, and the compounds and parameters that they use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fragment(Box<Document>);

impl Fragment {
    pub fn copy(scope: Scope, ids: &[String]) -> Self {
        let mut part = Document::default();
        let copies = ids.iter().filter_map(|id| Some((id.clone(), scope.node(id)?.clone())));
        part.graph.nodes = copies.filter(|(_, node)| !is_boundary(node)).collect();
        let kept: BTreeSet<String> = part.graph.nodes.keys().cloned().collect();
        for node in part.graph.nodes.values_mut() {
            rewire(node, |source| kept.contains(&source.node).then_some(source));
        }
        part.graph.layout.positions = positions(scope);
        part.graph.layout.positions.retain(|id, _| kept.contains(id));
        let frames = scope.graph().layout.frames.iter();
        part.graph.layout.frames = frames.filter(|frame| lies_in(frame, &kept)).cloned().collect();
        part.graph.layout.wires.clone_from(&scope.graph().layout.wires);
        part.graph.forget_lost_courses();

        let whole = scope.document;
        part.clouds = whole.clouds.iter().filter(|id| kept.contains(*id)).cloned().collect();
        part.clouds.retain(|id| part.graph.nodes[id].is_cloud());
        let used = whole.used_by(part.graph.nodes.values());
        part.compounds = whole.compounds.clone();
        part.compounds.retain(|name, _| used.contains(name));
        let bindings = part.nodes_mut().flat_map(|node| node.parameters.values().cloned());
        let bound: BTreeSet<String> = bindings.collect();
        part.parameters = whole.parameters.clone();
        part.parameters.retain(|name, _| bound.contains(name));
        Self(Box::new(part))
    }

    /// Takes copied nodes, a whole graph file or a compound's file.
    pub fn from_text(text: &str) -> Result<Self, format::Error> {
        match format::holds_compound(text.as_bytes()) {
            true => format::parse_compound(text.as_bytes()).map(Self::from),
            false => format::parse(text.as_bytes()).map(|document| Self(Box::new(document))),
        }
    }

    pub fn to_text(&self) -> String {
        format::to_string(&self.0)
    }

    /// Makes asset paths absolute, so that they hold wherever the fragment is pasted.
    pub fn leaving(mut self, folder: &Path, library: &Library) -> Self {
        make_paths_absolute(&mut self.0, library, folder);
        self
    }

    /// Makes asset paths relative to the folder of the document that the fragment will join.
    pub fn arriving(mut self, folder: &Path, library: &Library) -> Self {
        super::rebase_assets(&mut self.0, library, folder, folder);
        self
    }
}

impl From<CompoundFile> for Fragment {
    /// One node that uses the file's compound.
    fn from(file: CompoundFile) -> Self {
        let wanted = Some(identifier(&file.compound.title)).filter(|name| !name.is_empty());
        let taken = |name: &str| file.nested.contains_key(name);
        let name = free_name(wanted.as_deref().unwrap_or("compound"), taken);
        let mut part = Document { compounds: file.nested, ..Document::default() };
        part.graph.nodes.insert(name.clone(), Node::new(local_type(&name)));
        part.compounds.insert(name, file.compound);
        Self(Box::new(part))
    }
}

/// Whether all the frame's nodes are among `ids`.
pub(super) fn lies_in(frame: &Frame, ids: &BTreeSet<String>) -> bool {
    !frame.nodes.is_empty() && frame.nodes.iter().all(|id| ids.contains(id))
}

impl Draft<'_> {
    pub fn duplicate(&mut self, ids: &[String]) -> Outcome {
        let fragment = Fragment::copy(self.scope(), ids);
        let at = add(corner(&fragment.0.graph.layout.positions), DUPLICATE_OFFSET);
        let copies = self.paste(fragment, at)?;
        for (original, copy) in &copies {
            let mut wires = self.node_mut(original)?.wires.clone();
            for source in wires.values_mut().flatten() {
                source.node = copies.get(&source.node).unwrap_or(&source.node).clone();
            }
            self.node_mut(copy)?.wires = wires;
        }
        self.adopt_courses(self.graph().layout.wires.clone(), &copies, DUPLICATE_OFFSET);
        Ok(copies.into_values().collect())
    }

    pub fn replace_compound(&mut self, id: &str, with: Fragment) -> Outcome<()> {
        let name = |node: &Node| node.ty.strip_prefix(Node::LOCAL).map(str::to_owned);
        let old = name(self.node_mut(id)?);
        let part = self.import(*with.0);
        let new = part.graph.nodes.values().find_map(name);
        let (old, new) = old.zip(new).ok_or_else(|| Problem::new("this is not a compound"))?;
        let uses = self.document.used_by(part.graph.nodes.values());
        if old != new && uses.contains(&old) {
            refuse!("the compound `{old}` cannot contain itself");
        }
        // The library's has inputs where this one used parameters, and they go on feeding it.
        let lifted = self.lift_all_parameters(&old);
        let inputs = self.document.compounds.get(&new).map_or(Vec::new(), |it| it.inputs.clone());
        for user in self.document.nodes_mut().filter(|node| node.ty == local_type(&old)) {
            let has = |port: &String| inputs.iter().any(|input| input.id == *port);
            user.parameters.retain(|port, _| has(port) || !lifted.contains_key(port));
        }
        retype(self.document, &old, &new);
        Ok(())
    }

    /// Gives the new id of each node by its id in the fragment.
    pub fn paste(&mut self, fragment: Fragment, at: [i32; 2]) -> Outcome<BTreeMap<String, String>> {
        let places =
            positions(Scope { document: &fragment.0, library: self.library, compound: None });
        let shift = subtract(at, corner(&places));
        let mut ids = Ids::of(self.document);
        let streams_are_free = (fragment.0.graphs())
            .flat_map(|graph| graph.nodes.iter().map(|(id, node)| node.stream_or_default(id)))
            .all(|stream| stream == 0 || ids.stream_is_free(stream));
        let mut part = self.import(*fragment.0);
        part.graph.nodes.retain(|_, node| !is_boundary(node));
        self.check_not_recursive(part.graph.nodes.values())?;

        let renamed: BTreeMap<String, String> =
            part.graph.nodes.keys().map(|id| (id.clone(), ids.take(id))).collect();
        let mut nodes: Vec<_> = part.graph.nodes.into_iter().collect();
        nodes.sort_by_key(|(id, _)| part.clouds.iter().position(|cloud| cloud == id));
        for (id, mut node) in nodes {
            // Nodes that were cut keep their random numbers; a copy gets its own.
            node.stream = node.stream.filter(|_| streams_are_free);
            rewire(&mut node, |from| {
                Some(Source { node: renamed.get(&from.node)?.clone(), ..from })
            });
            self.insert(&renamed[&id], node, add(places[&id], shift))?;
        }
        self.adopt_courses(part.graph.layout.wires, &renamed, shift);
        for mut frame in part.graph.layout.frames {
            frame.nodes = frame.nodes.iter().filter_map(|id| renamed.get(id).cloned()).collect();
            self.graph_mut().layout.frames.push(frame);
        }
        Ok(renamed)
    }

    /// Moves the parameters and compounds of `part` into the document, and makes its nodes use
    /// them by the names that they have there. Those that the document has already are shared.
    fn import(&mut self, mut part: Document) -> Document {
        let mut names = BTreeMap::new();
        for (name, parameter) in std::mem::take(&mut part.parameters) {
            let known = self.document.parameters.get(&name).map(|known| known.ty);
            // A node's own keys are copied with it, as its values are.
            let mut bound = part.graph.nodes.values().flat_map(|node| node.parameters.values());
            let is_own = parameter.is_private && bound.any(|bound| *bound == name);
            if is_own || known != Some(parameter.ty) {
                let new = free_name(&name, |name| parameters::is_taken(self.document, name));
                self.document.parameters.insert(new.clone(), parameter);
                names.insert(name, new);
            }
        }
        for bound in part.nodes_mut().flat_map(|node| node.parameters.values_mut()) {
            *bound = names.get(bound).unwrap_or(bound).clone();
        }

        // Innermost first, since two compounds are the same only if those within them are.
        let mut order: Vec<String> = part.compounds.keys().cloned().collect();
        let inner = |name: &String| part.compounds[name].graph.nodes.values();
        order.sort_by_cached_key(|name| part.used_by(inner(name)).len());
        let mut types: BTreeMap<String, String> = BTreeMap::new();
        let translate = |node: &mut Node, types: &BTreeMap<String, String>| {
            node.ty = types.get(&node.ty).unwrap_or(&node.ty).clone();
        };
        for name in order {
            let mut compound = part.compounds.remove(&name).unwrap_or_default();
            compound.graph.nodes.values_mut().for_each(|node| translate(node, &types));
            let same = self.document.compounds.iter().find(|(_, known)| **known == compound);
            let new = same.map_or_else(|| self.free_compound_name(&name), |(name, _)| name.clone());
            types.insert(local_type(&name), local_type(&new));
            self.document.compounds.insert(new, compound);
        }
        part.graph.nodes.values_mut().for_each(|node| translate(node, &types));
        part
    }
}
