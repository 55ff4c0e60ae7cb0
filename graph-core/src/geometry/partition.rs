//! Sorts triangles into the shape of a tree: eight children to a node, eight triangles to a leaf.
//!
//! The shape is found once, on the rest pose, by the surface area heuristic. Each pose then only
//! fits its own boxes to it.

use glam::Vec3;

use super::Bounds;
use crate::base::simd::WIDTH;
use crate::base::threads;

/// Set in a child that is a leaf's index rather than a node's.
pub const LEAF: u32 = 1 << 31;
/// An unused child.
pub const VACANT: u32 = u32::MAX;
/// No path from the root is longer: see `UNEVEN_DEPTH`.
pub const DEPTH: usize = UNEVEN_DEPTH + 24;

/// Below this depth splits are even, which ends within 24 more levels for the largest mesh.
const UNEVEN_DEPTH: usize = 32;
const BINS: usize = 16;
/// Fewer triangles than this are not worth a thread.
const THREAD_WORTHY: usize = 20_000;

pub struct Partition {
    /// Each node's children. The root is first, and a parent comes before its children.
    pub nodes: Vec<[u32; WIDTH]>,
    /// Each leaf's triangles in rising order, the last one repeated to fill it.
    pub leaves: Vec<[u32; WIDTH]>,
}

impl Partition {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let item = |(corners, triangle): (&[u32; 3], u32)| {
            let Bounds { min, max } = Bounds::of(corners.map(|i| positions[i as usize]));
            Item { extent: Extent([min.extend(0.0).into(), max.extend(0.0).into()]), triangle }
        };
        let mut items: Vec<Item> = triangles.iter().zip(0..).map(item).collect();
        let root = Binary::new(&mut items, 0, threads::allowed());
        let mut partition = Self { nodes: Vec::new(), leaves: Vec::new() };
        partition.add_node(&root);
        partition
    }

    /// Opens the largest of a binary tree's branches until there are eight.
    fn add_node(&mut self, tree: &Binary) -> u32 {
        let mut open = Vec::with_capacity(WIDTH);
        open.push(tree);
        while open.len() < WIDTH {
            let forks = open.iter().enumerate().filter_map(|(i, branch)| match branch {
                Binary::Fork { area, halves } => Some((i, area, halves)),
                Binary::Leaf(_) => None,
            });
            let Some((i, _, halves)) = forks.max_by(|a, b| a.1.total_cmp(b.1)) else { break };
            open.splice(i..=i, halves.iter());
        }
        let node = self.nodes.len();
        self.nodes.push([VACANT; WIDTH]);
        for (slot, branch) in open.into_iter().enumerate() {
            self.nodes[node][slot] = match branch {
                Binary::Fork { .. } => self.add_node(branch),
                Binary::Leaf(triangles) => {
                    self.leaves.push(*triangles);
                    LEAF | (self.leaves.len() as u32 - 1)
                }
            };
        }
        node as u32
    }
}

enum Binary {
    Leaf([u32; WIDTH]),
    Fork { area: f32, halves: Box<[Binary; 2]> },
}

impl Binary {
    fn new(items: &mut [Item], depth: usize, threads: usize) -> Self {
        if items.len() <= WIDTH {
            items.sort_unstable_by_key(|item| item.triangle);
            return Self::Leaf(std::array::from_fn(|i| items[i.min(items.len() - 1)].triangle));
        }
        let (mut whole, mut centres) = (Extent::EMPTY, Extent::EMPTY);
        for item in &*items {
            whole.grow(&item.extent);
            centres.grow(&Extent([item.extent.centre(); 2]));
        }
        let uneven = if depth < UNEVEN_DEPTH { split_by_area(items, &centres) } else { None };
        let middle = uneven.unwrap_or_else(|| split_evenly(items, &centres));
        let in_parallel = threads > 1 && items.len() > THREAD_WORTHY;
        let (left, right) = items.split_at_mut(middle);
        let half = |items: &mut [Item], threads| Self::new(items, depth + 1, threads);
        let halves = if in_parallel {
            // Not rayon: the pool's other threads may all be waiting for this tree, and this one
            // could take up a task that waits for it too. These stand in for those that wait.
            std::thread::scope(|scope| {
                let left = scope.spawn(|| half(left, threads / 2));
                let right = half(right, threads.div_ceil(2));
                [left.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), right]
            })
        } else {
            [half(left, 1), half(right, 1)]
        };
        Self::Fork { area: whole.area(), halves: Box::new(halves) }
    }
}

/// Orders the items about the cheapest of some evenly spaced planes, and returns where it cuts.
fn split_by_area(items: &mut [Item], centres: &Extent) -> Option<usize> {
    let (low, size) = (centres.0[0], centres.size());
    let scale = size.map(|size| if size > 1e-30 { BINS as f32 / size } else { 0.0 });
    let bin = |centre: [f32; 4], axis: usize| {
        (((centre[axis] - low[axis]) * scale[axis]) as i32 as usize).min(BINS - 1)
    };
    let mut extents = [[Extent::EMPTY; BINS]; 3];
    let mut counts = [[0; BINS]; 3];
    // A sample places the first few planes as well as all the items would.
    let stride = 1 + items.len() / 4096;
    for item in items.iter().step_by(stride) {
        let centre = item.extent.centre();
        for axis in 0..3 {
            let bin = bin(centre, axis);
            extents[axis][bin].grow(&item.extent);
            counts[axis][bin] += stride;
        }
    }
    let (mut least, mut plane) = (f32::INFINITY, None);
    for axis in 0..3 {
        // A leaf costs the same to search however few triangles it holds.
        let add = |side: &mut (Extent, usize), bin: usize| {
            side.0.grow(&extents[axis][bin]);
            side.1 += counts[axis][bin];
            if side.1 == 0 { f32::INFINITY } else { side.0.area() * side.1.div_ceil(WIDTH) as f32 }
        };
        let (mut below, mut above) = ((Extent::EMPTY, 0), (Extent::EMPTY, 0));
        let costs_below: [f32; BINS] = std::array::from_fn(|bin| add(&mut below, bin));
        for bin in (1..BINS).rev() {
            let cost = costs_below[bin - 1] + add(&mut above, bin);
            if cost < least {
                (least, plane) = (cost, Some((axis, bin)));
            }
        }
    }
    let (axis, first_above) = plane?;
    let mut middle = 0;
    for i in 0..items.len() {
        let is_below = bin(items[i].extent.centre(), axis) < first_above;
        items.swap(i, middle);
        middle += usize::from(is_below);
    }
    Some(middle)
}

fn split_evenly(items: &mut [Item], centres: &Extent) -> usize {
    let axis = Vec3::from_slice(&centres.size()).max_position();
    let middle = (items.len() / 2).next_multiple_of(WIDTH);
    let along = |item: &Item| item.extent.centre()[axis];
    items.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b)));
    middle
}

struct Item {
    extent: Extent,
    triangle: u32,
}

/// A box's two corners, padded to four floats so that each is one vector register.
#[derive(Clone, Copy)]
struct Extent([[f32; 4]; 2]);

impl Extent {
    const EMPTY: Self = Self([[f32::INFINITY; 4], [f32::NEG_INFINITY; 4]]);

    #[inline(always)]
    fn grow(&mut self, other: &Self) {
        let ([low, high], [a, b]) = (self.0, other.0);
        self.0[0] = std::array::from_fn(|i| if low[i] < a[i] { low[i] } else { a[i] });
        self.0[1] = std::array::from_fn(|i| if high[i] > b[i] { high[i] } else { b[i] });
    }

    /// Twice the centre, which orders boxes just as well.
    #[inline(always)]
    fn centre(&self) -> [f32; 4] {
        std::array::from_fn(|i| self.0[0][i] + self.0[1][i])
    }

    #[inline(always)]
    fn size(&self) -> [f32; 4] {
        std::array::from_fn(|i| self.0[1][i] - self.0[0][i])
    }

    #[inline(always)]
    fn area(&self) -> f32 {
        let [x, y, z, _] = self.size();
        x * y + y * z + z * x
    }
}
