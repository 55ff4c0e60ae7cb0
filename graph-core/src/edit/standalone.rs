//! Freeing a compound of its document's parameters, with no change to any result.

use std::collections::BTreeMap;

use super::draft::{local_type, nodes_mut};
use super::group::lift_parameters;
use super::scope::compounds_used;
use super::{Scope, free_name};
use crate::compiler::library::Library;
use crate::document::{Document, Node};

/// Makes an input of each parameter that is used inside a compound, at any depth, and binds every
/// use of the compound to it. Gives the parameters by the ids of the new inputs.
pub(super) fn lift_all_parameters(
    document: &mut Document,
    library: &Library,
    name: &str,
) -> BTreeMap<String, String> {
    let within = |name: &String| {
        let nodes = document.compounds.get(name).into_iter().flat_map(|it| it.graph.nodes.values());
        compounds_used(&document.compounds, nodes)
    };
    // Innermost first, since each hands its parameters to those that use it.
    let mut inner = Vec::from_iter(within(&name.to_owned()));
    inner.sort_by_cached_key(|name| within(name).len());
    for name in inner {
        lift(document, library, &name);
    }
    lift(document, library, name)
}

fn lift(document: &mut Document, library: &Library, name: &str) -> BTreeMap<String, String> {
    let Some(old) = document.compounds.get(name) else { return BTreeMap::new() };
    let nodes = &old.graph.nodes;
    let inputs = nodes.iter().find(|(_, node)| node.ty == Node::INPUTS).map(|(id, _)| id.clone());
    let inputs = inputs.unwrap_or_else(|| free_name(Node::INPUTS, |id| nodes.contains_key(id)));
    let (mut compound, mut user) = (old.clone(), Node::default());
    let scope = Scope { document, library, compound: Some(old) };
    lift_parameters(scope, &mut compound, &inputs, &mut user);
    if !user.parameters.is_empty() {
        compound.graph.nodes.entry(inputs).or_insert_with(|| Node::new(Node::INPUTS));
        document.compounds.insert(name.into(), compound);
        for node in nodes_mut(document).filter(|node| node.ty == local_type(name)) {
            node.parameters.extend(user.parameters.clone());
        }
    }
    user.parameters
}
