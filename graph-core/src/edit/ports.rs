//! A compound's name and exposed ports.

use super::draft::{Draft, local_type};
use super::nodes::check_finite;
use super::wiring::rewire;
use super::{Input, Outcome, Side, free_name, identifier};
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::document::{Anchor, Compound, Document, Graph, Literal, Node, Port, Source, title_case};

/// Adds a port to a compound's `others`, described as the port `like` inside it is.
pub(super) fn expose<'a>(like: &Port, others: &'a mut Vec<Port>) -> &'a mut Port {
    let id = free_name(&like.id, |id| others.iter().any(|other| other.id == id));
    let keeps_label = id == like.id && like.label != title_case(&id);
    let zero = Literal::zero(like.ty);
    let label = if keeps_label { like.label.clone() } else { String::new() };
    let default = like.default.clone().filter(|default| Some(default) != zero.as_ref());
    others.push_mut(Port { id, label, default, deferred: false, ..like.clone() })
}

fn ids_of_type(graph: &Graph, ty: &str) -> Vec<String> {
    graph.nodes.iter().filter(|(_, node)| node.ty == ty).map(|(id, _)| id.clone()).collect()
}

impl Draft<'_> {
    fn name(&self) -> Outcome<String> {
        self.owner.clone().ok_or_else(|| Problem::new("enter a compound first"))
    }

    fn compound_mut(&mut self) -> Outcome<&mut Compound> {
        let name = self.name()?;
        Ok(self.document.compounds.entry(name).or_default())
    }

    /// The compound's name in the file follows its title.
    pub fn describe(&mut self, title: String, description: String) -> Outcome<()> {
        let (name, wanted) = (self.name()?, identifier(&title));
        let compound = self.compound_mut()?;
        let renamed = compound.title != title && !wanted.is_empty() && wanted != name;
        (compound.title, compound.description) = (title, description);
        if renamed && let Some(compound) = self.document.compounds.remove(&name) {
            let new = self.free_compound_name(&wanted);
            self.document.compounds.insert(new.clone(), compound);
            retype(self.document, &name, &new);
        }
        Ok(())
    }

    pub fn expose_input(&mut self, input: &Input) -> Outcome<()> {
        let missing = || Problem::new(format!("there is no input `{}` to expose", input.port));
        let mut like = self.scope().input(&input.node, &input.port).ok_or_else(missing)?;
        let node = self.node_mut(&input.node)?;
        let parameter = node.parameters.remove(&input.port);
        if let Some(value) = node.values.remove(&input.port) {
            (like.default, like.attribute) = (Some(value), None);
        }
        let id = expose(&like, self.ports_mut(Side::Input)?).id.clone();
        if let Some(parameter) = parameter {
            let ty = local_type(&self.name()?);
            for user in self.document.nodes_mut().filter(|node| node.ty == ty) {
                user.parameters.insert(id.clone(), parameter.clone());
            }
        }
        let node = self.boundary(Node::INPUTS, &input.node, -240)?;
        self.connect(&Source { node, port: id }, input)
    }

    pub fn expose_output(&mut self, source: &Source) -> Outcome<()> {
        let missing = || Problem::new(format!("there is no output `{source}` to expose"));
        let like = self.scope().output(source).ok_or_else(missing)?;
        let port = expose(&like, self.ports_mut(Side::Output)?);
        (port.default, port.attribute, port.handle) = (None, None, None);
        let id = port.id.clone();
        let node = self.boundary(Node::OUTPUTS, &source.node, 300)?;
        self.connect(source, &Input::new(&node, &id, 0))
    }

    /// The id of the Inputs or Outputs node, which is put `dx` from `near` if there is none yet.
    fn boundary(&mut self, ty: &str, near: &str, dx: i32) -> Outcome<String> {
        let [x, y] = self.position(near);
        match ids_of_type(self.graph(), ty).into_iter().next() {
            Some(id) => Ok(id),
            None => self.add(Node::new(ty), [x + dx, y]),
        }
    }

    pub fn set_port(&mut self, side: Side, port: Port) -> Outcome<()> {
        port.default.iter().try_for_each(check_finite)?;
        if let Some(old) = self.ports_mut(side)?.iter_mut().find(|old| old.id == port.id) {
            *old = port;
        }
        Ok(())
    }

    pub fn remove_port(&mut self, side: Side, id: &str) -> Outcome<()> {
        let ports = self.ports_mut(side)?;
        let Some(at) = ports.iter().position(|port| port.id == id) else { return Ok(()) };
        let port = ports.remove(at);
        let section = if side == Side::Input { "inputs" } else { "outputs" };
        self.graph_mut().layout.comments.remove(&Anchor::Item(section, id.into()));
        let user = local_type(&self.name()?);
        let (giver, taker) = match side {
            Side::Input => (Node::INPUTS, user.as_str()),
            Side::Output => (user.as_str(), Node::OUTPUTS),
        };
        let cut_wires = |graph: &mut Graph| {
            let givers = ids_of_type(graph, giver);
            let from_port = |source: &Source| source.port == id && givers.contains(&source.node);
            for node in graph.nodes.values_mut() {
                if let Some(default) = port.default.as_ref().filter(|_| port.ty != Type::Execute) {
                    let fed = node.wires.iter().filter(|(_, wires)| wires.iter().any(from_port));
                    node.values.extend(fed.map(|(input, _)| (input.clone(), default.clone())));
                }
                rewire(node, |source| (!from_port(&source)).then_some(source));
            }
        };
        let clear_inputs = |graph: &mut Graph| {
            let takers = graph.nodes.values_mut().filter(|node| node.ty == taker);
            takers.for_each(|node| node.forget(id));
        };
        if side == Side::Input {
            cut_wires(self.graph_mut());
            self.document.graphs_mut().for_each(clear_inputs);
        } else {
            clear_inputs(self.graph_mut());
            self.document.graphs_mut().for_each(cut_wires);
        }
        Ok(())
    }

    /// Wires that mean "the first port" are spelt out first, since another may become the first.
    pub fn ports_mut(&mut self, side: Side) -> Outcome<&mut Vec<Port>> {
        let name = self.name()?;
        let compound = self.compound_mut()?;
        if side == Side::Input {
            spell_out(&mut compound.graph, Node::INPUTS, &compound.inputs);
            return Ok(&mut self.compound_mut()?.inputs);
        }
        let outputs = compound.outputs.clone();
        self.document.graphs_mut().for_each(|graph| spell_out(graph, &local_type(&name), &outputs));
        Ok(&mut self.compound_mut()?.outputs)
    }
}

/// Names the port in the wires that leave nodes of the type `ty` by their first output.
pub(super) fn spell_out(graph: &mut Graph, ty: &str, outputs: &[Port]) {
    let (ids, Some(first)) = (ids_of_type(graph, ty), outputs.first()) else { return };
    let sources = graph.nodes.values_mut().flat_map(|node| node.wires.values_mut().flatten());
    for source in sources.filter(|source| source.port.is_empty() && ids.contains(&source.node)) {
        source.port.clone_from(&first.id);
    }
}

/// Makes the nodes that use the compound `old` use `new`.
pub(super) fn retype(document: &mut Document, old: &str, new: &str) {
    let old = local_type(old);
    document.nodes_mut().filter(|node| node.ty == old).for_each(|node| node.ty = local_type(new));
}
