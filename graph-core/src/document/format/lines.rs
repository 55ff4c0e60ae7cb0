//! Finds the line of a file that a compiler's problem is about.

use std::collections::HashMap;

use jsonc_parser::ast::{Object, ObjectProp};

use super::json::Text;
use crate::base::problem::Problem;
use crate::document::Node;

/// Where each node and port stands in one file.
#[derive(Default)]
pub struct Lines {
    nodes: Nodes,
    compounds: HashMap<String, Nodes>,
}

type Nodes = HashMap<String, NodeLines>;

struct NodeLines {
    line: usize,
    ty: String,
    ports: HashMap<String, usize>,
}

impl Lines {
    /// Knows no lines if the bytes are not JSON.
    pub fn new(bytes: &[u8]) -> Self {
        let Ok(text) = Text::new(bytes) else { return Self::default() };
        let Ok(root) = text.root() else { return Self::default() };
        let compounds = entries(&root, "compounds")
            .filter_map(|entry| Some((name(entry), nodes(&text, entry.value.as_object()?))));
        Self { nodes: nodes(&text, &root), compounds: compounds.collect() }
    }

    /// The line of the problem's port, or else of its node. For a node within a built-in compound,
    /// that of the node which uses the compound.
    pub fn of(&self, problem: &Problem) -> Option<usize> {
        let (outermost, inner) = problem.node.0.split_first()?;
        let mut node = self.nodes.get(outermost)?;
        for id in inner {
            let compound = node.ty.strip_prefix(Node::LOCAL);
            match compound.and_then(|name| self.compounds.get(name)?.get(id)) {
                Some(within) => node = within,
                None => return Some(node.line),
            }
        }
        Some(*problem.port.as_ref().and_then(|port| node.ports.get(port)).unwrap_or(&node.line))
    }
}

fn nodes(text: &Text, graph: &Object) -> Nodes {
    let line = |entry: &ObjectProp| text.line(entry.range.start);
    let lines = |entry: &ObjectProp| {
        let node = entry.value.as_object()?;
        // Later ones win here, as they do on the port.
        let ports =
            ["values", "parameters", "wires"].into_iter().flat_map(|key| entries(node, key));
        let ports = ports.map(|port| (name(port), line(port))).collect();
        let ty = node.get_string("type")?.value.to_string();
        Some((name(entry), NodeLines { line: line(entry), ty, ports }))
    };
    entries(graph, "nodes").filter_map(lines).collect()
}

fn entries<'a>(object: &'a Object<'a>, key: &str) -> std::slice::Iter<'a, ObjectProp<'a>> {
    object.get_object(key).map(|inner| inner.properties.iter()).unwrap_or_default()
}

fn name(entry: &ObjectProp) -> String {
    entry.name.as_str().into()
}
