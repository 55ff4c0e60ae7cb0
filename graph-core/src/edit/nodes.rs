//! Adding, removing and renaming nodes, and the comment frames round them.

use std::collections::BTreeSet;

use super::draft::{Draft, Ids};
use super::wiring::rewire;
use super::{Outcome, identifier, refuse};
use crate::base::limits;
use crate::compiler::library::Port;
use crate::document::{Course, Frame, Literal, Node};

/// Whether the node is a compound's Inputs or Outputs.
pub(super) fn is_boundary(node: &Node) -> bool {
    node.ty == Node::INPUTS || node.ty == Node::OUTPUTS
}

impl Draft<'_> {
    pub fn add(&mut self, node: Node, at: [i32; 2]) -> Outcome<String> {
        self.check_not_recursive(std::iter::once(&node))?;
        let wanted = identifier(node.ty.strip_prefix(Node::LOCAL).unwrap_or(&node.ty));
        let id = Ids::of(self.document).take(if wanted.is_empty() { "node" } else { &wanted });
        self.insert(&id, node, at)?;
        Ok(id)
    }

    /// Adds a node under an id that the graph does not have yet.
    pub fn insert(&mut self, id: &str, node: Node, at: [i32; 2]) -> Outcome<()> {
        if self.graph().nodes.len() >= limits::NODES {
            refuse!("a graph holds at most {} nodes", limits::NODES);
        }
        if node.is_cloud() {
            if self.owner.is_some() {
                refuse!("a cloud cannot lie inside a compound");
            }
            self.document.clouds.push(id.into());
        }
        self.graph_mut().nodes.insert(id.into(), node);
        self.place(id, at);
        Ok(())
    }

    pub fn delete(&mut self, ids: &[String]) {
        let inside = self.owner.is_some();
        let stays = |id: &&String| inside && self.scope().node(id).is_some_and(is_boundary);
        let gone: BTreeSet<&String> = ids.iter().filter(|id| !stays(id)).collect();
        self.reframe(&gone.iter().map(|&id| id.clone()).collect::<Vec<_>>(), None);
        if !inside {
            self.document.clouds.retain(|id| !gone.contains(id));
        }
        let graph = self.graph_mut();
        graph.nodes.retain(|id, _| !gone.contains(id));
        graph.layout.positions.retain(|id, _| !gone.contains(id));
        for node in graph.nodes.values_mut() {
            rewire(node, |source| (!gone.contains(&source.node)).then_some(source));
        }
    }

    /// Gives the node's id afterwards, which changes only for a cloud.
    pub fn rename(&mut self, id: &str, to: &str) -> Outcome<String> {
        let node = self.node_mut(id)?;
        if let Some(owner) = node.ty.strip_prefix(Node::LOCAL).map(str::to_owned) {
            node.label.clear();
            let known = self.document.compounds.get(&owner).filter(|_| !to.trim().is_empty());
            if let Some(description) = known.map(|compound| compound.description.clone()) {
                let (document, library) = (&mut *self.document, self.library);
                let mut inside = Draft { document, library, owner: Some(owner) };
                inside.describe(to.trim().into(), description)?;
            }
            return Ok(id.into());
        } else if !node.is_cloud() {
            node.label = to.trim().into();
            return Ok(id.into());
        }
        let mut cloud = node.clone();
        let name = identifier(to);
        if name == id {
            return Ok(name);
        } else if name.is_empty() {
            refuse!("a cloud's name needs a letter or a digit");
        } else if self.graph().nodes.contains_key(&name) {
            refuse!("`{name}` is taken; choose another name");
        }
        cloud.label.clear();
        let at = self.position(id);
        self.place(&name, at);
        let graph = self.graph_mut();
        graph.nodes.remove(id);
        graph.layout.positions.remove(id);
        graph.nodes.insert(name.clone(), cloud);
        let (into, others) = graph.layout.wires.drain(..).partition(|course| course.to == id);
        graph.layout.wires = others;
        for course in into {
            graph.layout.set_course(Course { to: name.clone(), ..course });
        }
        let framed =
            self.document.graph.layout.frames.iter_mut().flat_map(|frame| &mut frame.nodes);
        for mention in framed.chain(&mut self.document.clouds).filter(|other| *other == id) {
            mention.clone_from(&name);
        }
        let readers = self.document.nodes_mut().filter_map(|node| node.values.get_mut(Port::CLOUD));
        for value in readers.filter(|value| value.as_text() == Some(id)) {
            *value = name.as_str().into();
        }
        Ok(name)
    }

    pub fn set_value(&mut self, id: &str, port: &str, value: Option<Literal>) -> Outcome<()> {
        value.iter().try_for_each(check_finite)?;
        let before = self.scope().type_of(id).map(|ty| ty.inputs.clone()).unwrap_or_default();
        // A setting's default is left out of the file. A number's is not: some nodes act on
        // whether they were given one.
        let default = before.iter().find(|input| input.id == port && input.ty.is_setting());
        let default = default.and_then(|input| input.default.as_ref());
        let values = &mut self.node_mut(id)?.values;
        match value.filter(|value| Some(value) != default) {
            Some(value) => values.insert(port.into(), value),
            None => values.remove(port),
        };
        // A formula's ports come and go with its text.
        for input in before {
            if self.scope().input(id, &input.id).is_none() {
                self.node_mut(id)?.forget(&input.id);
            }
        }
        Ok(())
    }

    pub fn add_frame(&mut self, ids: &[String]) -> Outcome<()> {
        if !ids.iter().any(|id| self.graph().nodes.contains_key(id)) {
            refuse!("select the nodes that the comment is about");
        }
        let frames = &mut self.graph_mut().layout.frames;
        frames.push(Frame { title: "Comment".into(), ..Frame::default() });
        let last = frames.len() - 1;
        self.reframe(ids, Some(last));
        Ok(())
    }

    /// A frame goes with its last node.
    pub fn reframe(&mut self, ids: &[String], into: Option<usize>) {
        let graph = self.graph_mut();
        let ids: BTreeSet<&String> = ids.iter().collect();
        let mut indices = 0..;
        graph.layout.frames.retain_mut(|frame| {
            let was_empty = frame.nodes.is_empty();
            frame.nodes.retain(|id| !ids.contains(id));
            if indices.next() == into {
                let present = ids.iter().filter(|&&id| graph.nodes.contains_key(id));
                frame.nodes.extend(present.map(|&id| id.clone()));
            }
            was_empty || !frame.nodes.is_empty()
        });
    }

    /// The index of the first frame that holds the node.
    pub fn frame_of(&self, id: &str) -> Option<usize> {
        let holds = |frame: &Frame| frame.nodes.iter().any(|member| member == id);
        self.graph().layout.frames.iter().position(holds)
    }
}

/// A file cannot hold a NaN or an infinity.
pub(super) fn check_finite(value: &Literal) -> Outcome<()> {
    match value {
        Literal::Number(n) if !n.is_finite() => refuse!("{n} is not a number that can be saved"),
        Literal::List(items) => items.iter().try_for_each(check_finite),
        _ => Ok(()),
    }
}
