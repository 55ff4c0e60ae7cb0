//! What the nodes turn out to do to each cloud, for advice about a graph that compiles and yet
//! cannot do what it means.

use rustc_hash::FxHashSet;

use super::lower::Compiler;
use crate::base::NodePath;
use crate::document::attributes::DEAD;
use crate::ir::Elements;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Act {
    Runs,
    /// Gives birth in the cloud.
    Bears,
    Reads(String),
    /// To anything but a constant 0.
    Sets(String),
    /// Sets it to a constant 0.
    Clears(String),
    ReadsVariable(String),
    SetsVariable(String),
    /// Makes a [`Note`](super::Note).
    Notes(&'static str),
}

/// One thing that one node does.
#[derive(Clone, Debug)]
pub struct Deed {
    pub node: NodePath,
    /// The type of each node along that path.
    pub types: Vec<String>,
    /// The cloud that it is done to, and the one in whose steps that happens.
    pub cloud: String,
    pub during: String,
    pub at_birth: bool,
    pub act: Act,
}

/// A site, the two clouds, whether at a birth, and the act.
type Entry = (usize, [usize; 2], bool, Act);

#[derive(Default)]
pub(super) struct Survey {
    in_order: Vec<Entry>,
    seen: FxHashSet<Entry>,
}

impl Compiler<'_> {
    /// Notes an act on `cloud`, or else on the current one. It changes nothing of the program.
    pub fn survey(&mut self, site: usize, cloud: Option<usize>, act: impl FnOnce() -> Act) {
        if !self.given.options.survey {
            return;
        }
        let act = act();
        if matches!(&act, Act::Reads(name) | Act::Sets(name) if name.starts_with('.') && name != DEAD)
        {
            return;
        }
        let elements = || self.scopes.iter().map(|scope| scope.elements);
        let own = cloud.or_else(|| self.scopes.last()?.elements.cloud());
        let (Some(own), Some(during)) = (own, elements().find_map(|it| it.cloud())) else { return };
        let at_birth = elements().any(|elements| matches!(elements, Elements::Newborn(_)));
        let entry = (site, [own, during], at_birth, act);
        if self.surveyed.seen.insert(entry.clone()) {
            self.surveyed.in_order.push(entry);
        }
    }

    pub fn take_deeds(&mut self) -> Vec<Deed> {
        let entries = std::mem::take(&mut self.surveyed).in_order;
        let deed = |(site, clouds, at_birth, act): Entry| {
            let outwards = std::iter::successors(Some(site), |&site| self.site(site).parent);
            let mut types = Vec::from_iter(outwards.map(|site| self.site(site).node.ty.clone()));
            types.reverse();
            let [cloud, during] = clouds.map(|cloud| self.program.clouds[cloud].name.clone());
            Deed { node: self.site(site).path.clone(), types, cloud, during, at_birth, act }
        };
        entries.into_iter().map(deed).collect()
    }
}
