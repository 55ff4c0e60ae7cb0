//! Where a node is.

use std::fmt;

/// A node's id, after the ids of the compound nodes that it lies in, outermost first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodePath(pub Vec<String>);

impl NodePath {
    /// Whether it is `outer`, or inside that at any depth.
    pub fn lies_in(&self, outer: &Self) -> bool {
        self.0.starts_with(&outer.0)
    }

    pub fn join(&self, id: &str) -> Self {
        Self(self.0.iter().cloned().chain([id.into()]).collect())
    }
}

impl fmt::Display for NodePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join("/"))
    }
}
