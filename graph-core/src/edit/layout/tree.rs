//! Arranges blocks as a tidy tree. Each block hangs from one of those that it feeds, and lies to
//! the left of them all. The branches of a block are stacked in the order of its ports, each as
//! close under the last as their outlines allow, so no two wires of the tree cross.

use super::Area;
use super::outline::Outline;

/// The least room for a wire between two blocks.
const WIRE_GAP: i32 = 40;
/// More for each further wire into a block, so that they can fan out.
const FAN_GAP: i32 = 8;
/// The least room between blocks of different branches: beside, and below, one another.
const SIDE_GAP: i32 = 30;
const BRANCH_GAP: i32 = 20;
/// A block that would lie this near the top of its first branch lines up with it instead.
const LINE_UP: i32 = 48;

/// One end of a wire: a block, and a point measured from its top left corner.
#[derive(Clone, Copy)]
pub struct End {
    pub block: usize,
    pub at: [i32; 2],
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: End,
    pub to: End,
    pub executes: bool,
    /// Its wire is not drawn, so it only places a block that nothing else does.
    pub is_named: bool,
}

impl Link {
    pub fn map(self, change: impl Fn(End) -> End) -> Self {
        Self { from: change(self.from), to: change(self.to), ..self }
    }
}

/// Where blocks of the given sizes go. Separate trees are stacked in the order of their roots.
pub fn arrange(sizes: &[[i32; 2]], links: &[Link], tree_gap: i32) -> Vec<Area> {
    let count = sizes.len();
    let (mut incoming, mut outgoing) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    let mut is_wired = vec![false; count];
    links.iter().for_each(|link| is_wired[link.from.block] |= !link.is_named);
    for link in links.iter().filter(|link| !(link.is_named && is_wired[link.from.block])) {
        incoming[link.to.block].push(link);
        outgoing[link.from.block].push(link);
    }
    let order = sources_first(&incoming);
    let drawn = |links: &Vec<&Link>| links.iter().filter(|link| !link.is_named).count();
    let fans: Vec<usize> = incoming.iter().map(drawn).collect();
    let gap = |block: usize| WIRE_GAP + FAN_GAP * fans[block].saturating_sub(1).min(10) as i32;

    // From right to left. A link to a block that is not yet placed closes a cycle, and is ignored.
    let mut lefts: Vec<Option<i32>> = vec![None; count];
    let mut branches: Vec<Vec<&Link>> = vec![Vec::new(); count];
    let mut roots = Vec::new();
    for &block in order.iter().rev() {
        let placed = outgoing[block].iter().filter_map(|link| Some((lefts[link.to.block]?, *link)));
        let placed: Vec<(i32, &Link)> = placed.collect();
        let parent =
            placed.iter().min_by_key(|(left, link)| (!link.executes, left + link.to.at[0]));
        let mut left = -sizes[block][0];
        match parent {
            Some(&(parent_left, link)) => {
                left += parent_left - gap(link.to.block);
                branches[link.to.block].push(link);
            }
            None => roots.push(block),
        }
        for (other_left, link) in &placed {
            left = left.min(other_left + link.to.at[0] - WIRE_GAP - link.from.at[0]);
        }
        lefts[block] = Some(left);
    }
    let left = |block: usize| lefts[block].unwrap_or(0);

    // From left to right. Each top is first measured from the top of the block's parent.
    let mut tops = vec![0; count];
    let mut outlines = vec![Outline::default(); count];
    for &block in &order {
        branches[block].sort_by_key(|link| link.to.at[1]);
        let fan = [left(block) - gap(block), left(block)];
        let mut stack = Outline::default();
        for link in &branches[block] {
            let (child, y) = (link.from.block, link.from.at[1]);
            let mut outline = std::mem::take(&mut outlines[child]);
            outline.cover([left(child) + sizes[child][0], fan[0]], [y, y]);
            tops[child] = stack.put_below(outline, BRANCH_GAP);
        }
        // Where the block would make a wire level; it takes the middle of the outermost two.
        let level = |link: &&Link| tops[link.from.block] + link.from.at[1] - link.to.at[1];
        let ends = branches[block].first().zip(branches[block].last());
        let top = ends.map_or(0, |(first, last)| level(first).midpoint(level(last)));
        let first = ends.map(|(first, _)| tops[first.from.block]);
        let top = first.filter(|first| (top - first).abs() < LINE_UP).unwrap_or(top);
        stack.shift(-top);
        for link in &branches[block] {
            tops[link.from.block] -= top;
            let ys = [tops[link.from.block] + link.from.at[1], link.to.at[1]];
            stack.cover(fan, [ys[0].min(ys[1]), ys[0].max(ys[1])]);
        }
        stack.cover([left(block) - SIDE_GAP, left(block) + sizes[block][0]], [0, sizes[block][1]]);
        outlines[block] = stack;
    }

    roots.sort_unstable();
    let mut stack = Outline::default();
    for root in roots {
        tops[root] = stack.put_below(std::mem::take(&mut outlines[root]), tree_gap);
    }
    for &block in order.iter().rev() {
        for link in &branches[block] {
            tops[link.from.block] += tops[block];
        }
    }
    (0..count).map(|block| Area::new([left(block), tops[block]], sizes[block])).collect()
}

/// Every block after those that feed it, as far as cycles allow.
fn sources_first(incoming: &[Vec<&Link>]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut met = vec![false; incoming.len()];
    for root in 0..incoming.len() {
        if std::mem::replace(&mut met[root], true) {
            continue;
        }
        let mut way = vec![(root, incoming[root].iter())];
        while let Some((block, links)) = way.last_mut() {
            match links.map(|link| link.from.block).find(|&source| !met[source]) {
                Some(source) => {
                    met[source] = true;
                    way.push((source, incoming[source].iter()));
                }
                None => {
                    order.push(*block);
                    way.pop();
                }
            }
        }
    }
    order
}
