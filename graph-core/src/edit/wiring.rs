//! Making, breaking and splicing wires.

use super::Input;
use super::draft::Draft;
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::document::{Node, Source};

impl Draft<'_> {
    pub fn connect(&mut self, from: &Source, to: &Input) -> Result<(), Problem> {
        let scope = self.scope();
        scope.check_wire(from, to)?;
        let port = scope.input(&to.node, &to.port).or_else(|| scope.output(from));
        let is_list = port.is_some_and(|port| port.ty == Type::Execute);
        let from = self.as_saved(from);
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
        let port = match (scope.type_of(&source.node), scope.output(source)) {
            (Some(ty), _) if ty.outputs.len() == 1 && self.library.get(&ty.id).is_some() => {
                String::new()
            }
            (_, Some(port)) => port.id,
            (_, None) => source.port.clone(),
        };
        Source { node: source.node.clone(), port }
    }

    /// Gives the output end of the wire that was removed.
    pub fn disconnect(&mut self, wire: &Input) -> Result<Source, Problem> {
        let wires = &mut self.node_mut(&wire.node)?.wires;
        let sources = wires.get_mut(&wire.port).filter(|sources| wire.slot < sources.len());
        let source =
            sources.ok_or_else(|| Problem::new("there is no such wire"))?.remove(wire.slot);
        wires.retain(|_, sources| !sources.is_empty());
        Ok(source)
    }

    /// A node that does something but runs no others takes the step after the wire's instead.
    pub fn splice(&mut self, id: &str, wire: &Input) -> Result<(), Problem> {
        let Some((input, output)) = self.scope().splice_ports(id, wire) else {
            let title = self.scope().title(id);
            return Err(Problem::new(format!("{title} has no free ports that fit this wire")));
        };
        let from = Source { node: id.into(), port: output };
        let Some(input) = input else {
            return self.connect(&from, &Input { slot: wire.slot + 1, ..wire.clone() });
        };
        let source = self.disconnect(wire)?;
        self.connect(&source, &Input::new(id, &input, 0))?;
        self.connect(&from, wire)
    }
}

/// Removes the wires into `node` whose source is not to be kept.
pub(super) fn retain_wires(node: &mut Node, mut keep: impl FnMut(&Source) -> bool) {
    node.wires.retain(|_, sources| {
        sources.retain(&mut keep);
        !sources.is_empty()
    });
}
