//! A compound's name and exposed ports.

use super::draft::{Draft, graphs_mut, local_type, nodes_mut};
use super::nodes::{check_finite, forget_input};
use super::wiring::retain_wires;
use super::{Input, Side, free_name, identifier};
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::compiler::library::{Port, title_case};
use crate::document::{Anchor, Compound, CompoundPort, Document, Graph, Literal, Node, Source};

/// A new port for a compound that has `others`, described as the port `like` inside it is.
pub(super) fn exposed(like: &Port, others: &[CompoundPort]) -> CompoundPort {
    let id = free_name(&like.id, |id| others.iter().any(|other| other.id == id));
    let keeps_label = id == like.id && like.label != title_case(&id);
    CompoundPort {
        label: if keeps_label { like.label.clone() } else { String::new() },
        id,
        ty: like.ty,
        description: like.description.clone(),
        default: like
            .default
            .clone()
            .filter(|default| Some(default) != Literal::zero(like.ty).as_ref()),
        attribute: like.attribute.clone(),
        range: like.range,
        least: like.least,
        unit: like.unit.clone(),
        choices: like.choices.clone(),
        handle: like.handle,
    }
}

fn ids_of_type(graph: &Graph, ty: &str) -> Vec<String> {
    graph.nodes.iter().filter(|(_, node)| node.ty == ty).map(|(id, _)| id.clone()).collect()
}

impl Draft<'_> {
    fn name(&self) -> Result<String, Problem> {
        self.owner.clone().ok_or_else(|| Problem::new("enter a compound first"))
    }

    fn compound_mut(&mut self) -> Result<&mut Compound, Problem> {
        let name = self.name()?;
        Ok(self.document.compounds.entry(name).or_default())
    }

    /// The compound's name in the file follows its title.
    pub fn describe(&mut self, title: String, description: String) -> Result<(), Problem> {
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

    pub fn expose_input(&mut self, input: &Input) -> Result<(), Problem> {
        let missing = || Problem::new(format!("there is no input `{}` to expose", input.port));
        let mut like = self.scope().input(&input.node, &input.port).ok_or_else(missing)?;
        let node = self.node_mut(&input.node)?;
        let parameter = node.parameters.remove(&input.port);
        if let Some(value) = node.values.remove(&input.port) {
            (like.default, like.attribute) = (Some(value), None);
        }
        let ports = self.ports_mut(Side::Input)?;
        let port = exposed(&like, ports);
        let id = port.id.clone();
        ports.push(port);
        if let Some(parameter) = parameter {
            let ty = local_type(&self.name()?);
            for user in nodes_mut(self.document).filter(|node| node.ty == ty) {
                user.parameters.insert(id.clone(), parameter.clone());
            }
        }
        let node = self.boundary(Node::INPUTS, &input.node, -240)?;
        self.connect(&Source { node, port: id }, input)
    }

    pub fn expose_output(&mut self, source: &Source) -> Result<(), Problem> {
        let missing = || Problem::new(format!("there is no output `{source}` to expose"));
        let like = self.scope().output(source).ok_or_else(missing)?;
        let ports = self.ports_mut(Side::Output)?;
        let port =
            CompoundPort { default: None, attribute: None, handle: None, ..exposed(&like, ports) };
        let id = port.id.clone();
        ports.push(port);
        let node = self.boundary(Node::OUTPUTS, &source.node, 300)?;
        self.connect(source, &Input::new(&node, &id, 0))
    }

    /// The id of the Inputs or Outputs node, which is put `dx` from `near` if there is none yet.
    fn boundary(&mut self, ty: &str, near: &str, dx: i32) -> Result<String, Problem> {
        let [x, y] = self.position(near);
        match ids_of_type(self.graph(), ty).into_iter().next() {
            Some(id) => Ok(id),
            None => self.add(Node::new(ty), [x + dx, y]),
        }
    }

    pub fn set_port(&mut self, side: Side, port: CompoundPort) -> Result<(), Problem> {
        port.default.iter().try_for_each(check_finite)?;
        if let Some(old) = self.ports_mut(side)?.iter_mut().find(|old| old.id == port.id) {
            *old = port;
        }
        Ok(())
    }

    /// What the port fed keeps the port's default.
    pub fn remove_port(&mut self, side: Side, id: &str) -> Result<(), Problem> {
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
                retain_wires(node, |source| !from_port(source));
            }
        };
        let clear_inputs = |graph: &mut Graph| {
            let takers = graph.nodes.values_mut().filter(|node| node.ty == taker);
            takers.for_each(|node| forget_input(node, id));
        };
        if side == Side::Input {
            cut_wires(self.graph_mut());
            graphs_mut(self.document).for_each(clear_inputs);
        } else {
            clear_inputs(self.graph_mut());
            graphs_mut(self.document).for_each(cut_wires);
        }
        Ok(())
    }

    /// Wires that mean "the first port" are spelt out first, since another may become the first.
    pub fn ports_mut(&mut self, side: Side) -> Result<&mut Vec<CompoundPort>, Problem> {
        let name = self.name()?;
        let compound = self.compound_mut()?;
        if side == Side::Input {
            spell_out(&mut compound.graph, Node::INPUTS, &compound.inputs);
            return Ok(&mut self.compound_mut()?.inputs);
        }
        let outputs = compound.outputs.clone();
        graphs_mut(self.document).for_each(|graph| spell_out(graph, &local_type(&name), &outputs));
        Ok(&mut self.compound_mut()?.outputs)
    }
}

/// Names the port in the wires that leave nodes of the type `ty` by their first output.
pub(super) fn spell_out(graph: &mut Graph, ty: &str, outputs: &[CompoundPort]) {
    let (ids, Some(first)) = (ids_of_type(graph, ty), outputs.first()) else { return };
    let sources = graph.nodes.values_mut().flat_map(|node| node.wires.values_mut().flatten());
    for source in sources.filter(|source| source.port.is_empty() && ids.contains(&source.node)) {
        source.port.clone_from(&first.id);
    }
}

/// Makes the nodes that use the compound `old` use `new`.
pub(super) fn retype(document: &mut Document, old: &str, new: &str) {
    let old = local_type(old);
    nodes_mut(document).filter(|node| node.ty == old).for_each(|node| node.ty = local_type(new));
}
