//! The bounding volume hierarchy of one pose, and the one way to search it.

use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

use super::Bounds;
use super::facets::Facets;
use super::partition::{DEPTH, LEAF, Partition, VACANT};
use crate::base::simd::{Lanes, WIDTH, higher, load3};

/// Bounds the rounding error of a distance, as a share of the lengths that went into it.
pub const SLACK: f32 = 4e-6;

pub struct Tree {
    nodes: Vec<Node>,
    pub leaves: Vec<Facets>,
    /// Padded by `SLACK`, so that no triangle can seem nearer than its box.
    pub leaf_bounds: Vec<Bounds>,
}

/// Eight children and their boxes. A vacant child's box is empty.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Node {
    pub min: [Lanes; 3],
    pub max: [Lanes; 3],
    children: [u32; WIDTH],
}

/// A search for the leaves that score lowest by some measure.
pub trait Search<S: Simd> {
    /// For each child, a score that nothing inside its box can beat.
    fn scores(&self, simd: S, node: &Node) -> f32x8<S>;
    /// The highest score that is still of interest. It must be finite.
    fn limit(&self) -> f32;
    fn visit(&mut self, simd: S, leaf: usize, score: f32);
}

/// The children that a search has yet to look at. It is large, so a batch of searches shares one.
pub struct Stack([(f32, u32); DEPTH * (WIDTH - 1) + 1]);

impl Stack {
    pub fn new() -> Self {
        Self([(0.0, 0); _])
    }
}

impl Tree {
    pub fn fit(partition: &Partition, corners_of: impl Fn(usize) -> [Vec3; 3]) -> Self {
        let mut leaves = Vec::with_capacity(partition.leaves.len());
        let mut leaf_bounds = Vec::with_capacity(partition.leaves.len());
        for triangles in &partition.leaves {
            let (mut facets, mut bounds) = (Facets::default(), Bounds::EMPTY);
            for (lane, &triangle) in triangles.iter().enumerate() {
                let corners = corners_of(triangle as usize);
                facets.set(lane, triangle, corners);
                bounds = bounds.union(Bounds::of(corners));
            }
            let pad = bounds.diagonal() * SLACK;
            let (min, max) = (bounds.min - pad, bounds.max + pad);
            leaves.push(facets);
            leaf_bounds.push(Bounds { min: min.map(f32::next_down), max: max.map(f32::next_up) });
        }
        let blank = |&children| Node { min: Default::default(), max: Default::default(), children };
        let mut nodes: Vec<Node> = partition.nodes.iter().map(blank).collect();
        let mut node_bounds = vec![Bounds::EMPTY; nodes.len()];
        for (index, node) in nodes.iter_mut().enumerate().rev() {
            for (lane, child) in node.children.into_iter().enumerate() {
                let bounds = match child {
                    VACANT => Bounds::EMPTY,
                    LEAF.. => leaf_bounds[(child - LEAF) as usize],
                    _ => node_bounds[child as usize],
                };
                for axis in 0..3 {
                    node.min[axis][lane] = bounds.min[axis];
                    node.max[axis][lane] = bounds.max[axis];
                }
                node_bounds[index] = node_bounds[index].union(bounds);
            }
        }
        Self { nodes, leaves, leaf_bounds }
    }

    /// Visits every leaf whose score is within the search's limit, the likeliest ones first.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, stack: &mut Stack, search: &mut impl Search<S>) {
        let (stack, mut height) = (&mut stack.0, 0);
        let (mut score, mut child) = (0.0, 0);
        loop {
            if child >= LEAF {
                search.visit(simd, (child - LEAF) as usize, score);
            } else {
                let node = &self.nodes[child as usize];
                let scores = search.scores(simd, node);
                let mut wanted = scores.simd_le(search.limit()).to_bitmask();
                if wanted != 0 {
                    score = scores.reduce_min();
                    let best = scores.simd_eq(score).to_bitmask().trailing_zeros() as usize % WIDTH;
                    child = node.children[best];
                    wanted &= !(1 << best);
                    let scores = scores.to_array();
                    while wanted != 0 {
                        let lane = wanted.trailing_zeros() as usize % WIDTH;
                        stack[height] = (scores[lane], node.children[lane]);
                        height += 1;
                        wanted &= wanted - 1;
                    }
                    continue;
                }
            }
            loop {
                let Some(top) = height.checked_sub(1) else { return };
                (height, (score, child)) = (top, stack[top]);
                if score <= search.limit() {
                    break;
                }
            }
        }
    }
}

impl Node {
    /// How far each box lies beyond `min..=max` along each axis; negative where they overlap.
    #[inline(always)]
    pub fn gaps<S: Simd>(&self, simd: S, min: Vec3, max: Vec3) -> [f32x8<S>; 3] {
        let (low, high) = (load3(simd, &self.min), load3(simd, &self.max));
        [
            higher(low[0] - max.x, f32x8::splat(simd, min.x) - high[0]),
            higher(low[1] - max.y, f32x8::splat(simd, min.y) - high[1]),
            higher(low[2] - max.z, f32x8::splat(simd, min.z) - high[2]),
        ]
    }
}
