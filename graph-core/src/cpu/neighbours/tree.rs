//! A k-d tree, for the searches that no one size of cell suits: for the nearest few where points
//! are crowded or far apart, and for the few particles that are found from much further than the rest.
//!
//! It measures distances exactly as the grid's test does, so both find the same neighbours.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, PoisonError, RwLock, RwLockReadGuard};

use super::survey::FARTHEST;

/// The most points in a node that is not split.
const LEAF: usize = 12;
/// Putting one point into a tree takes about as long as testing this many.
const BREAK_EVEN: usize = 24;

/// The bits of a squared distance above a row, so that one comparison orders both.
pub(super) type Key = i64;

#[inline(always)]
pub(super) fn key([x, y, z]: [f32; 3], row: u32) -> Key {
    i64::from((x * x + y * y + z * z).to_bits()) << 32 | i64::from(row)
}

#[inline(always)]
pub(super) fn squared_distance(key: Key) -> f32 {
    f32::from_bits((key >> 32) as u32)
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    /// Along the grid's axes.
    pub at: [f32; 3],
    pub radius: f32,
    pub row: u32,
    pub slot: u32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    low: [f32; 3],
    high: [f32; 3],
    widest: f32,
    first_row: u32,
}

/// Node `n` has the children `2n + 1` and `2n + 2`, which halve its points.
#[derive(Default)]
pub(super) struct Tree {
    points: Vec<Point>,
    nodes: Vec<Node>,
}

/// Where a search looks from, how far, and the row that is not a neighbour.
#[derive(Clone, Copy)]
pub(super) struct Query {
    pub centre: [f32; 3],
    pub radius: f32,
    pub own_row: u32,
}

impl Query {
    #[inline(always)]
    fn reaches(&self, key: Key, theirs: f32) -> bool {
        let both = (theirs + self.radius).min(FARTHEST);
        squared_distance(key) <= both * both
    }
}

impl Tree {
    /// False if there is no memory for it.
    pub fn fill(&mut self, most: usize, points: impl Iterator<Item = Point>) -> bool {
        let nodes = 2 * most.div_ceil(LEAF).next_power_of_two();
        self.points.clear();
        self.nodes.clear();
        if self.points.try_reserve(most).and(self.nodes.try_reserve(nodes)).is_err() {
            return false;
        }
        self.points.extend(points);
        self.nodes
            .resize(2 * self.points.len().div_ceil(LEAF).next_power_of_two(), Node::default());
        split(&mut self.nodes, 0, &mut self.points);
        true
    }

    /// Visits the points within reach, nearer nodes first. `visit` gives the greatest key that is
    /// still of interest.
    #[inline]
    pub fn search(&self, query: &Query, mut visit: impl FnMut(Key, &Point) -> Key) {
        let bound = |index: usize| {
            let Node { low, high, widest, first_row } = self.nodes[index];
            let gap = |axis: usize| {
                (low[axis] - query.centre[axis]).max(query.centre[axis] - high[axis]).max(0.0)
            };
            let least = key([gap(0), gap(1), gap(2)], first_row);
            if query.reaches(least, widest) { least } else { Key::MAX }
        };
        // A node's least key, its index, and its points. Rows are counted in 32 bits.
        let (mut waiting, mut height) = ([(0, 0, 0, 0); 32], 0);
        let (mut next, mut worst) = ((bound(0), 0, 0, self.points.len() as u32), Key::MAX - 1);
        loop {
            let (least, index, start, end): (Key, u32, u32, u32) = next;
            if least <= worst && (end - start) as usize > LEAF {
                let (left, middle) = (2 * index + 1, start + (end - start) / 2);
                let first = (bound(left as usize), left, start, middle);
                let second = (bound(left as usize + 1), left + 1, middle, end);
                (next, waiting[height]) =
                    if first.0 <= second.0 { (first, second) } else { (second, first) };
                height += 1;
                continue;
            }
            for point in
                &self.points[start as usize..if least <= worst { end } else { start } as usize]
            {
                let along = |axis: usize| point.at[axis] - query.centre[axis];
                let key = key([along(0), along(1), along(2)], point.row);
                if key <= worst && query.reaches(key, point.radius) && point.row != query.own_row {
                    worst = visit(key, point).min(worst);
                }
            }
            let Some(top) = height.checked_sub(1) else { return };
            (next, height) = (waiting[top], top);
        }
    }
}

/// Points at one place are split by row, so that a search can pass over the later ones.
fn split(nodes: &mut [Node], index: usize, points: &mut [Point]) {
    let mut node =
        Node { low: [f32::MAX; 3], high: [f32::MIN; 3], widest: 0.0, first_row: u32::MAX };
    for point in &*points {
        for (axis, &at) in point.at.iter().enumerate() {
            node.low[axis] = if at < node.low[axis] { at } else { node.low[axis] };
            node.high[axis] = if at > node.high[axis] { at } else { node.high[axis] };
        }
        node.widest = if point.radius > node.widest { point.radius } else { node.widest };
        node.first_row = node.first_row.min(point.row);
    }
    nodes[index] = node;
    if points.len() <= LEAF {
        return;
    }
    let side = |axis: usize| node.high[axis] - node.low[axis];
    let axis =
        (1..3).fold(0, |longest, axis| if side(axis) > side(longest) { axis } else { longest });
    let middle = points.len() / 2;
    points.select_nth_unstable_by_key(middle, |point| {
        let bits = point.at[axis].to_bits() as i32;
        i64::from(bits ^ (bits >> 31 & i32::MAX)) << 32 | i64::from(point.row)
    });
    let (first, second) = points.split_at_mut(middle);
    split(nodes, 2 * index + 1, first);
    split(nodes, 2 * index + 2, second);
}

/// A tree of all the points, which is made once a search has wasted as much work as that takes.
pub(super) struct LazyTree<'a> {
    tree: &'a RwLock<Tree>,
    wasted: AtomicUsize,
    made: Once,
}

impl<'a> LazyTree<'a> {
    pub fn new(tree: &'a RwLock<Tree>) -> Self {
        Self { tree, wasted: AtomicUsize::new(0), made: Once::new() }
    }

    /// For a query that would otherwise test `surplus` points too many. Either way it finds the same.
    pub fn get(
        &self,
        surplus: usize,
        points: impl ExactSizeIterator<Item = Point>,
    ) -> Option<RwLockReadGuard<'a, Tree>> {
        if !self.made.is_completed() {
            let wasted = self.wasted.fetch_add(surplus, Ordering::Relaxed).saturating_add(surplus);
            if wasted / BREAK_EVEN <= points.len() {
                return None;
            }
            let tree = || self.tree.write().unwrap_or_else(PoisonError::into_inner);
            self.made.call_once(|| _ = tree().fill(points.len(), points));
        }
        self.tree.read().ok().filter(|tree| !tree.points.is_empty())
    }
}
