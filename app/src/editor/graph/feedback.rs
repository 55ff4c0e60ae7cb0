//! What the compiler and the running simulation have to say about the graph.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use floe_graph_core::compile::OutputPath;
use floe_graph_core::document::NodePath;
use floe_graph_core::problem::Problem;
use floe_graph_core::types::{Context, Type};

/// What both panels are given besides the document. It may lag behind the document.
#[derive(Clone, Copy)]
pub struct Feedback<'a> {
    pub problems: &'a [Problem],
    /// What each output carries.
    pub ports: &'a BTreeMap<OutputPath, (Type, Context)>,
    pub overlay: &'a Overlay,
    /// The frame on show, at which keys are read and set.
    pub frame: u32,
    /// The folder of the document's file, if it has one.
    pub folder: Option<&'a Path>,
}

/// What inspection has found, to be drawn over the graph.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// For the outputs that have Show Values on.
    pub summaries: BTreeMap<OutputPath, Summary>,
    /// The picked particle's value at each output.
    pub values: BTreeMap<OutputPath, String>,
    /// While a particle is picked, the execute nodes that ran for it.
    pub taken: Option<BTreeSet<NodePath>>,
    /// Milliseconds per frame of the branch that an execute node heads.
    pub costs: BTreeMap<NodePath, f32>,
    /// The first node that made a NaN or an infinity, and for which particle.
    pub nan: Option<(NodePath, String)>,
}

/// The values on one wire, over all particles.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Their range.
    pub text: String,
    /// Counts, from the lowest values to the highest. May be empty.
    pub histogram: Vec<u32>,
}

impl<'a> Feedback<'a> {
    /// The problems with a node, and with those inside it.
    pub(super) fn problems_of(self, node: &NodePath) -> impl Iterator<Item = &'a Problem> {
        self.problems.iter().filter(|problem| problem.node.0.starts_with(&node.0))
    }
}
