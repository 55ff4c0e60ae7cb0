//! Which node reads, and which sets, each attribute. It comes from the survey, and so holds for
//! what a node does unseen and for the insides of compounds.

use super::Compiled;
use super::survey::{Act, Deed};
use crate::base::NodePath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Sets,
    Reads,
}

/// One node's use of an attribute or a variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub name: String,
    /// Whose attribute it is. `None` for a variable.
    pub cloud: Option<String>,
    pub access: Access,
    pub node: NodePath,
}

impl Compiled {
    /// By name. There are none unless a survey was asked for.
    pub fn uses(&self) -> Vec<Use> {
        let of = |Deed { node, cloud, act, .. }: &Deed| {
            let (name, cloud, access) = match act {
                Act::Reads(name) => (name, Some(cloud), Access::Reads),
                Act::Sets(name) | Act::Clears(name) => (name, Some(cloud), Access::Sets),
                Act::ReadsVariable(name) => (name, None, Access::Reads),
                Act::SetsVariable(name) => (name, None, Access::Sets),
                Act::Runs | Act::Bears | Act::Notes(_) => return None,
            };
            let found =
                || Use { name: name.clone(), cloud: cloud.cloned(), access, node: node.clone() };
            (!name.starts_with('.')).then(found)
        };
        let mut uses: Vec<Use> = self.deeds.iter().filter_map(of).collect();
        uses.sort_unstable();
        uses.dedup();
        uses
    }
}
