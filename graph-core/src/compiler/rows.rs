//! Runs the wires of an execute port. Nodes that act together, as colliders do, are run as one
//! where they stand next to one another.

use super::NodeContext;
use super::library::Body;
use super::lower::Compiler;
use crate::document::Node;

/// How many compounds are looked through for such nodes.
const DEPTH: u32 = 16;

type Wire = (usize, usize);

impl Compiler<'_> {
    /// A node that fails is left out.
    pub fn run_port(&mut self, site: usize, input: usize) {
        let Some(feed) = self.site(site).feeds.get(input) else { return };
        let mut wires = feed.wires();
        while let Some(&first) = wires.first() {
            let leader = if self.in_row { None } else { self.leader(first, DEPTH) };
            let joins =
                |&&wire: &&Wire| self.site(wire.0).node.muted || self.leader(wire, DEPTH).is_some();
            let count = leader.map_or(1, |_| wires.iter().take_while(joins).count());
            let (row, rest) = wires.split_at(count);
            match leader {
                Some(leader) => self.run_together(leader, row),
                None => self.run_each(row),
            }
            wires = rest;
        }
    }

    fn run_each(&mut self, wires: &[Wire]) {
        for &(source, output) in wires {
            let _ = self.at_site(source, |this| this.run(source, output));
        }
    }

    fn run_together(&mut self, site: usize, row: &[Wire]) {
        let Some(together) = self.type_of(site).together else { return };
        self.in_row = true;
        let _ = self.at_site(site, |compiler| {
            let cx = &mut NodeContext { compiler, site, outputs: &mut [] };
            together(cx, &|cx| cx.compiler.run_each(row))
        });
        self.in_row = false;
    }

    /// The first node that a wire runs, if all that it runs act together.
    fn leader(&self, (site, output): Wire, depth: u32) -> Option<usize> {
        let of = self.site(site);
        if of.broken || of.node.muted {
            return None;
        }
        if let Body::Native(_) = self.type_of(site).body {
            return self.type_of(site).together.map(|_| site);
        }
        let through = if of.node.ty == Node::INPUTS { of.parent } else { of.outputs };
        let wires = self.site(through?).feeds.get(output)?.wires();
        let depth = depth.checked_sub(1)?;
        let mut leaders = wires.iter().map(|&wire| self.leader(wire, depth));
        leaders.next()?.filter(|_| leaders.all(|leader| leader.is_some()))
    }
}
