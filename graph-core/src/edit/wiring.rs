//! Making, breaking and splicing wires.

use super::draft::Draft;
use super::{Input, Outcome, refuse};
use crate::base::types::Type;
use crate::document::{Course, Node, Source};

impl Draft<'_> {
    pub fn connect(&mut self, from: &Source, to: &Input) -> Outcome<()> {
        let scope = self.scope();
        scope.check_wire(from, to)?;
        let port = scope.input(&to.node, &to.port).or_else(|| scope.output(from));
        let is_list = port.is_some_and(|port| port.ty == Type::Execute);
        let from = self.as_saved(from);
        // Another output of the same node does not inherit the wire's name.
        if !is_list && scope.source(to) != Some(&from) {
            self.graph_mut().layout.set_course(Course::plain(&from.node, &to.node, &to.port));
        }
        let sources = self.node_mut(&to.node)?.wires.entry(to.port.clone()).or_default();
        if !is_list {
            sources.clear();
        }
        sources.insert(to.slot.min(sources.len()), from);
        Ok(())
    }

    /// Leaves out the port of a node that has only one output and will never have another.
    fn as_saved(&self, source: &Source) -> Source {
        let scope = self.scope();
        let ty = scope.type_of(&source.node).filter(|ty| self.library.get(&ty.id).is_some());
        let port = match ty {
            Some(ty) if ty.outputs.len() == 1 => String::new(),
            _ => scope.output(source).map_or_else(|| source.port.clone(), |port| port.id),
        };
        Source { node: source.node.clone(), port }
    }

    /// Gives the output end of the wire that was removed.
    pub fn disconnect(&mut self, wire: &Input) -> Outcome<Source> {
        let wires = &mut self.node_mut(&wire.node)?.wires;
        let sources = wires.get_mut(&wire.port).filter(|sources| wire.slot < sources.len());
        let Some(sources) = sources else { refuse!("there is no such wire") };
        let source = sources.remove(wire.slot);
        wires.retain(|_, sources| !sources.is_empty());
        Ok(source)
    }

    /// A node that does something but runs no others takes the step after the wire's instead.
    pub fn splice(&mut self, id: &str, wire: &Input) -> Outcome<()> {
        let Some((input, output)) = self.scope().splice_ports(id, wire) else {
            refuse!("{} has no free ports that fit this wire", self.scope().title(id));
        };
        let from = Source { node: id.into(), port: output };
        let Some(input) = input else {
            return self.connect(&from, &Input { slot: wire.slot + 1, ..wire.clone() });
        };
        let name = self.scope().course(wire).map(|course| course.name.clone());
        let (source, input) = (self.disconnect(wire)?, Input::new(id, &input, 0));
        self.connect(&source, &input)?;
        self.name_wire(&input, &name.unwrap_or_default())?;
        self.connect(&from, wire)
    }
}

/// Replaces each wire into `node` by any number of others.
pub(super) fn rewire<I: IntoIterator<Item = Source>>(node: &mut Node, to: impl Fn(Source) -> I) {
    node.wires.retain(|_, sources| {
        *sources = sources.drain(..).flat_map(&to).collect();
        !sources.is_empty()
    });
}
