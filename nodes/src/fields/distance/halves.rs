//! A tree of items in space, made by cutting them in half again and again.

use std::ops::Range;

use floe_graph_core::geometry::Bounds;
use glam::Vec3;

/// The most items in a leaf.
const LEAF: usize = 8;

/// Nodes are listed depth first: a node's first half comes next.
#[derive(serde::Deserialize, serde::Serialize)]
pub struct Half {
    /// Its stretch of the sorted items.
    pub items: Range<usize>,
    /// The first node that is no part of this one.
    pub past: usize,
}

impl Half {
    pub fn is_leaf(&self) -> bool {
        self.items.len() <= LEAF
    }
}

/// Sorts the items so that each node has a stretch of them. Their places must be finite.
pub fn halve<T>(items: &mut [T], place: impl Fn(&T) -> Vec3 + Copy) -> Vec<Half> {
    let mut nodes = Vec::with_capacity(items.len() / 2);
    add(&mut nodes, 0, items, place);
    nodes
}

fn add<T>(nodes: &mut Vec<Half>, first: usize, items: &mut [T], place: impl Fn(&T) -> Vec3 + Copy) {
    let node = nodes.len();
    nodes.push(Half { items: first..first + items.len(), past: 0 });
    if items.len() > LEAF {
        let axis = Bounds::of(items.iter().map(place)).size().max_position();
        let middle = (items.len() / 2).next_multiple_of(LEAF);
        items.select_nth_unstable_by(middle, |a, b| place(a)[axis].total_cmp(&place(b)[axis]));
        let (low, high) = items.split_at_mut(middle);
        add(nodes, first, low, place);
        add(nodes, first + middle, high, place);
    }
    nodes[node].past = nodes.len();
}
