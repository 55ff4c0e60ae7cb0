//! For each leaf, the leaves around it: a short cut past the tree for a point that moved little.
//!
//! Each list has a region that no leaf outside the list reaches into. If the ball round a point,
//! out to the nearest triangle found, lies within the region, then the list held the answer.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::{f32x4, f32x8, i32x8, mask8x32, prelude::*, u8x32, u32x8};

use super::Bounds;
use super::prefetch::prefetch;
use super::tree::{Node, Search, Stack, Tree};
use crate::base::simd::{higher, lower, vectorised};

pub const LISTED: usize = 16;
/// Making a list takes about as long as it saves on this many queries.
const BREAK_EVEN: usize = 4;

/// The lists, made once a pose has had enough queries to pay for them.
#[derive(Default)]
pub struct LazyNearby {
    queries: AtomicUsize,
    lists: OnceLock<Vec<Nearby>>,
}

impl LazyNearby {
    /// One caller makes the lists, while the others carry on without them.
    pub fn get(&self, tree: &Tree, queries: usize) -> Option<&[Nearby]> {
        if self.lists.get().is_none() {
            let before = self.queries.fetch_add(queries, Ordering::Relaxed);
            if (before..before + queries).contains(&(tree.leaves.len() * BREAK_EVEN)) {
                self.lists.get_or_init(|| vectorised!(simd => lists(simd, tree)));
            }
        }
        self.lists.get().map(Vec::as_slice)
    }

    /// Asks for the memory of a leaf's list, if there is one yet.
    #[inline(always)]
    pub fn fetcher(&self) -> impl Fn(u32) {
        let lists = self.lists.get().map_or(&[][..], Vec::as_slice);
        #[inline(always)]
        |leaf| lists.get(leaf as usize).into_iter().for_each(prefetch)
    }
}

/// The region is cut into 256 cells a side. Cells 0 and 255 also take in everything beyond them.
///
/// Boxes and queries go through the same monotonic function to find their cells, so rounding can
/// never part two that overlap.
#[repr(C, align(64))]
pub struct Nearby {
    corner: [f32; 4],
    cells_per_unit: [f32; 4],
    /// Along each axis: the first cell of each listed box, and then 255 less the last of each.
    sides: [[u8; 2 * LISTED]; 3],
    pub leaves: [u32; LISTED],
}

/// The cells of a box: in one half the last along each axis, and in the other 255 less the first.
/// So one comparison tries both sides.
#[derive(Clone, Copy)]
pub struct Reach<S: Simd>(u32x8<S>);

impl<S: Simd> Reach<S> {
    /// Whether it meets no leaf but those that are listed.
    #[inline(always)]
    pub fn is_covered(self) -> bool {
        self.0.simd_eq(255).to_bitmask() == 0
    }
}

impl Nearby {
    /// The cells of the box from `low` to `high`.
    #[inline(always)]
    pub fn reach<S: Simd>(&self, simd: S, low: f32x4<S>, high: f32x4<S>) -> Reach<S> {
        let corner = f32x8::block_splat(f32x4::load_array(simd, self.corner));
        let scale = f32x8::block_splat(f32x4::load_array(simd, self.cells_per_unit));
        let cells = (high.combine(low) - corner) * scale;
        let cells: i32x8<S> = lower(higher(cells, 0.0), 255.0).to_int();
        Reach(cells.bitcast::<u32x8<S>>() ^ u32x8::load_array(simd, [0, 0, 0, 0, 255, 255, 255, 0]))
    }

    /// One bit for each listed leaf whose box has one of those cells.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, Reach(cells): Reach<S>) -> u32 {
        let (cells, mut all) = (cells.bitcast::<u8x32<S>>(), mask8x32::splat(simd, true));
        for axis in 0..3 {
            let spread = cells.swizzle_dyn_within_blocks(u8x32::splat(simd, 4 * axis as u8));
            all &= u8x32::load_array(simd, self.sides[axis]).simd_le(spread);
        }
        let both = all.to_bitmask() as u32;
        both & both >> LISTED
    }
}

#[inline(always)]
fn lists<S: Simd>(simd: S, tree: &Tree) -> Vec<Nearby> {
    let mut stack = Stack::new();
    let mut lists = Vec::with_capacity(tree.leaves.len());
    for (leaf, &bounds) in tree.leaf_bounds.iter().enumerate() {
        // A wider region would make its cells too coarse to tell the leaves apart.
        let widest = bounds.size().max_element();
        let mut search = Around { leaf, bounds, found: [(widest, leaf as u32); LISTED] };
        tree.search(simd, &mut stack, &mut search);

        // Stay clear of the first leaf left out, by more than these sums can be rounded.
        let rounding = (bounds.min.abs().max(bounds.max.abs()) + widest) * (16.0 * f32::EPSILON);
        let gap = search.found[LISTED - 1].0;
        let margin = gap - rounding;
        let (corner, size) = (bounds.min - margin, bounds.size() + 2.0 * margin);
        // With no region, every point is in cell 0, which is never covered.
        let cells_per_unit =
            size.map(|size| if gap > 0.0 && size > 1e-18 { 255.0 / size } else { 0.0 });
        let mut list = Nearby {
            corner: corner.extend(0.0).into(),
            cells_per_unit: cells_per_unit.extend(0.0).into(),
            sides: [[255; 2 * LISTED]; 3],
            leaves: [leaf as u32; LISTED],
        };
        let others = search.found[..LISTED - 1].iter().map(|found| found.1 as usize);
        for (slot, other) in [leaf].into_iter().chain(others.filter(|&l| l != leaf)).enumerate() {
            let Bounds { min, max } = tree.leaf_bounds[other];
            let [min, max] = [min, max].map(|at| f32x4::load_array(simd, at.extend(0.0).into()));
            let Reach(cells) = list.reach(simd, min, max);
            for (axis, sides) in list.sides.iter_mut().enumerate() {
                (sides[slot], sides[LISTED + slot]) = (!cells[4 + axis] as u8, !cells[axis] as u8);
            }
            list.leaves[slot] = other as u32;
        }
        lists.push(list);
    }
    lists
}

/// Finds the other leaves that a leaf's box would meet first, if it grew alike on all sides.
struct Around {
    leaf: usize,
    bounds: Bounds,
    /// Gaps and leaves, nearest first.
    found: [(f32, u32); LISTED],
}

impl<S: Simd> Search<S> for Around {
    #[inline(always)]
    fn scores(&self, simd: S, node: &Node) -> f32x8<S> {
        let [x, y, z] = node.gaps(simd, self.bounds.min, self.bounds.max);
        higher(higher(x, y), z)
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        // Once the list is full of leaves that touch this one, there is no region worth having,
        // and a heap of triangles in one place must not take quadratic time.
        let gap = self.found[LISTED - 1].0;
        if gap > 0.0 { gap } else { f32::MIN }
    }

    #[inline(always)]
    fn visit(&mut self, _: S, leaf: usize, gap: f32) {
        if leaf == self.leaf {
            return;
        }
        let mut slot = LISTED - 1;
        while slot > 0 && self.found[slot - 1].0 > gap {
            self.found[slot] = self.found[slot - 1];
            slot -= 1;
        }
        self.found[slot] = (gap, leaf as u32);
    }
}
