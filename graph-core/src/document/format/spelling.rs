//! `color` for `colour` in the ids of built-in nodes and their ports.

use std::collections::{BTreeMap, BTreeSet};

use crate::document::Node;

/// Nodes whose ports users name keep those as they are.
pub(super) fn respell(nodes: &mut BTreeMap<String, Node>) {
    let has_own_names = |node: &Node| {
        [Node::INPUTS, Node::OUTPUTS, "expression"].contains(&&*node.ty)
            || node.ty.starts_with(Node::LOCAL)
    };
    let own = nodes.iter().filter(|(_, node)| has_own_names(node));
    let own: BTreeSet<String> = own.map(|(id, _)| id.clone()).collect();
    for node in nodes.values_mut() {
        let sources = node.wires.values_mut().flatten();
        for source in sources.filter(|source| !own.contains(&source.node)) {
            source.port = british(&source.port);
        }
        if !has_own_names(node) {
            node.ty = british(&node.ty);
            respell_ports(&mut node.values);
            respell_ports(&mut node.parameters);
            respell_ports(&mut node.wires);
        }
    }
}

fn british(id: &str) -> String {
    id.replace("color", "colour")
}

/// Where both spellings stand, both stay, and the compiler reports the one that is no port.
fn respell_ports<T>(ports: &mut BTreeMap<String, T>) {
    let american =
        ports.keys().filter(|id| id.contains("color") && !ports.contains_key(&british(id)));
    for id in Vec::from_iter(american.cloned()) {
        let given = ports.remove(&id).map(|given| (british(&id), given));
        ports.extend(given);
    }
}
