//! For each leaf, the leaves around it: a short cut past the tree for a point that moved little.
//!
//! Each list has a region that no leaf outside the list reaches into. If the ball round a point,
//! out to the nearest triangle found, lies within the region, then the list held the answer.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::{f32x4, f32x8, prelude::*, u8x16, u32x4};
use glam::Vec3;

use super::Bounds;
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
}

/// The region is cut into 256 cells a side. Cells 0 and 255 also take in everything beyond them.
///
/// Boxes and queries go through the same monotonic function to find their cells, so rounding can
/// never part two that overlap.
#[repr(C, align(64))]
pub struct Nearby {
    corner: [f32; 4],
    cells_per_unit: [f32; 4],
    min: [[u8; LISTED]; 3],
    max: [[u8; LISTED]; 3],
    pub leaves: [u32; LISTED],
}

impl Nearby {
    /// The cell that a point is in.
    #[inline(always)]
    pub fn cell<S: Simd>(&self, simd: S, point: f32x4<S>) -> [u32; 4] {
        let offset = point - f32x4::load_array(simd, self.corner);
        let cell = offset * f32x4::load_array(simd, self.cells_per_unit);
        let cell: fearless_simd::i32x4<S> = lower(higher(cell, 0.0), 255.0).to_int();
        cell.bitcast::<u32x4<S>>().to_array()
    }

    /// One bit for each listed leaf whose box reaches into the cells from `low` to `high`.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, low: [u32; 4], high: [u32; 4]) -> u32 {
        let mut all = fearless_simd::mask8x16::splat(simd, true);
        for axis in 0..3 {
            all &= u8x16::load_array(simd, self.min[axis]).simd_le(high[axis] as u8);
            all &= u8x16::load_array(simd, self.max[axis]).simd_ge(low[axis] as u8);
        }
        all.to_bitmask() as u32
    }

    /// Whether the cells from `low` to `high` are out of reach of every leaf that is not listed.
    #[inline(always)]
    pub fn covers(low: [u32; 4], high: [u32; 4]) -> bool {
        (0..3).fold(true, |all, axis| all & (low[axis] > 0) & (high[axis] < 255))
    }
}

#[inline(always)]
pub fn padded<S: Simd>(simd: S, point: Vec3) -> f32x4<S> {
    f32x4::load_array(simd, [point.x, point.y, point.z, 0.0])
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
            min: [[255; LISTED]; 3],
            max: [[0; LISTED]; 3],
            leaves: [leaf as u32; LISTED],
        };
        let others = search.found[..LISTED - 1].iter().map(|found| found.1 as usize);
        for (slot, other) in [leaf].into_iter().chain(others.filter(|&l| l != leaf)).enumerate() {
            let Bounds { min, max } = tree.leaf_bounds[other];
            let (low, high) =
                (list.cell(simd, padded(simd, min)), list.cell(simd, padded(simd, max)));
            for axis in 0..3 {
                (list.min[axis][slot], list.max[axis][slot]) = (low[axis] as u8, high[axis] as u8);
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
