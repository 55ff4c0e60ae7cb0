//! Freeing a compound of its document's parameters, with no change to any result.

use std::collections::BTreeMap;

use super::draft::{Draft, local_type};
use super::ports::expose;
use super::{Scope, free_name};
use crate::compiler::library::Port;
use crate::document::{Compound, Node, Source};

/// Parameters, by the ids of the inputs that stand for them.
type Lifted = BTreeMap<String, String>;

impl Draft<'_> {
    /// Makes an input of each parameter that is used inside a compound, at any depth, and binds
    /// every use of the compound to it.
    pub fn lift_all_parameters(&mut self, name: &str) -> Lifted {
        let within = |name: &str| {
            let compound = self.document.compounds.get(name);
            self.document.used_by(compound.into_iter().flat_map(|it| it.graph.nodes.values()))
        };
        // Innermost first, since each hands its parameters to those that use it.
        let mut inner = Vec::from_iter(within(name));
        inner.sort_by_cached_key(|name| within(name).len());
        inner.iter().for_each(|name| drop(self.lift(name)));
        self.lift(name)
    }

    fn lift(&mut self, name: &str) -> Lifted {
        let Some(old) = self.document.compounds.get(name) else { return Lifted::new() };
        let (nodes, mut compound) = (&old.graph.nodes, old.clone());
        let inputs = nodes.keys().find(|id| nodes[*id].ty == Node::INPUTS).cloned();
        let inputs = inputs.unwrap_or_else(|| free_name(Node::INPUTS, |id| nodes.contains_key(id)));
        let scope = Scope { compound: Some(old), ..self.scope() };
        let lifted = lift_parameters(scope, &mut compound, &inputs);
        if !lifted.is_empty() {
            compound.graph.nodes.entry(inputs).or_insert_with(|| Node::new(Node::INPUTS));
            self.document.compounds.insert(name.into(), compound);
            let users = self.document.nodes_mut().filter(|node| node.ty == local_type(name));
            users.for_each(|user| user.parameters.extend(lifted.clone()));
        }
        lifted
    }
}

/// Makes an input of each parameter that the compound's own nodes use. `inputs` is its Inputs node.
pub(super) fn lift_parameters(scope: Scope, compound: &mut Compound, inputs: &str) -> Lifted {
    let mut lifted = Lifted::new();
    for (id, node) in &mut compound.graph.nodes {
        for (port, name) in node.parameters.clone() {
            let known = scope.document.parameters.get(&name).zip(scope.input(id, &port));
            let Some((parameter, input)) = known.filter(|_| !node.wires.contains_key(&port)) else {
                continue;
            };
            let outer = lifted.iter().find(|(_, bound)| **bound == name);
            let outer = outer.map(|(port, _)| port.clone()).unwrap_or_else(|| {
                let mut like = Port::new(&name, parameter.ty, &parameter.description);
                (like.range, like.default) = (parameter.range, Some(parameter.value.clone()));
                (like.choices, like.unit) = (input.choices, input.unit);
                let new = expose(&like, &mut compound.inputs).id.clone();
                lifted.insert(new.clone(), name);
                new
            });
            node.parameters.remove(&port);
            node.wires.insert(port, vec![Source { node: inputs.into(), port: outer }]);
        }
    }
    lifted
}
