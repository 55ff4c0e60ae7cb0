//! Link Neighbours.

use floe_graph_core::base::limits::CONTACTS;
use floe_graph_core::compiler::references::directory;
use floe_graph_core::program::{Directory, Words};
use rustc_hash::FxHashSet;

use super::born::{Maker, connect};
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "Links each particle that it runs for to its neighbours, unless the two have a link \
        in that cloud already. Each link has `a`, `b` and its `length`.";
    let node = &mut NodeType::new("link_neighbours", "Link Neighbours", about).aliases(&[
        "Connect Adjacent Pieces",
        "Plexus",
        "Glue",
    ]);
    let over = Port::neighbours("over", "From a Neighbours node.").input(node);
    let about = "Read for each neighbour: which to link to.";
    let which = Port::bool("where", about).default(true).deferred().input(node);
    let maker = Maker::new(node, "links");
    node.runs(move |cx| {
        let near = over.read(cx)?;
        let sets = [elements::current(cx), near.other()];
        let ends = sets.map(|set| set.cloud().unwrap_or_default());
        let pairs = near.pairs(which.read(cx)? & flow::live(cx) & !attributes::dead(cx));
        let [own, other] = sets.map(|set| directory(cx, set));
        let action = Link { stream: random::stream(cx), is_mutual: ends[0] == ends[1] };
        maker.emit(cx, &ends, (action, (Each(pairs), own, other)), |_| Ok(()))
    })
}

struct Link {
    stream: u32,
    /// Whether both ends are of one cloud, so that it does not matter which is `a`.
    is_mutual: bool,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "particle {0} has {CONTACTS} or more neighbours to link to, and the limit is {most}; use a \
     smaller Radius, or Nearest",
    most = CONTACTS - 1
)]
struct Crowded(i32);

impl Action for Link {
    type Takes = (Each<Var>, Shared<Directory>, Shared<Directory>);

    fn run(&self, step: &mut Step, (pairs, own, other): Given<Self::Takes>) -> Result<(), Fault> {
        let [Words::Each(pairs)] = pairs.0 else { return connect::<2>(step, self.stream, &[]) };
        let pairs = pairs.as_chunks::<2>().0;
        let full = pairs.chunk_by(|a, b| a[0] == b[0]).filter(|list| list.len() >= CONTACTS);
        if let Some(row) = full.map(|list| list[0][0]).min() {
            return Err(Crowded(own.id(row)).into());
        }
        let key = |[a, b]: [i32; 2]| if self.is_mutual && b < a { [b, a] } else { [a, b] };
        let mut new = Vec::from_iter(pairs.iter().map(|&[a, b]| key([own.id(a), other.id(b)])));
        new.sort_unstable();
        new.dedup();
        if let (Some(a), Some(b), false) =
            (step.cloud.integers("a"), step.cloud.integers("b"), new.is_empty())
        {
            let known = FxHashSet::from_iter(a.iter().zip(b).map(|(&a, &b)| key([a, b])));
            new.retain(|pair| !known.contains(pair));
        }
        connect(step, self.stream, &new)
    }
}
