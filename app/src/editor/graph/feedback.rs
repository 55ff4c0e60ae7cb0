//! What the compiler and the running simulation have to say about the graph.

use std::path::Path;

use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::{Carried, Use};

use crate::editor::player::Overlay;

/// What both panels are given besides the document. It may lag behind the document.
#[derive(Clone, Copy)]
pub struct Feedback<'a> {
    pub problems: &'a [Problem],
    /// What each output carries.
    pub ports: &'a Carried,
    /// Where each attribute is set and read.
    pub uses: &'a [Use],
    /// Changes whenever `ports` and `uses` may have.
    pub compilation: u64,
    pub overlay: &'a Overlay,
    /// The frame on show, at which keys are read and set.
    pub frame: u32,
    /// The folder of the document's file, if it has one.
    pub folder: Option<&'a Path>,
}

impl<'a> Feedback<'a> {
    /// The problems with a node, and with those inside it.
    pub(super) fn problems_of(self, node: &NodePath) -> impl Iterator<Item = &'a Problem> {
        self.problems.iter().filter(|problem| problem.node.lies_in(node))
    }

    pub(super) fn has_problem(self, node: &NodePath, port: &str) -> bool {
        self.problems.iter().any(|it| it.node == *node && it.port.as_deref() == Some(port))
    }
}
