//! The exact closest point on a mesh.
//!
//! The answer is the triangle with the least (squared distance, index). Boxes are passed over only
//! when they are further away than rounding can explain, so the order of the search, and with it
//! any hint, changes nothing but the time taken.
//!
//! Queries run in blocks, one stage at a time. Each stage is a loop with hardly a branch, which
//! fetches the memory for its later rounds, so particles need not be stored in spatial order.

use fearless_simd::{f32x4, f32x8, prelude::*};
use glam::Vec3;

use super::facets::Facets;
use super::nearby::{LISTED, LazyNearby, Nearby};
use super::prefetch::prefetch;
use super::tree::{Node, SLACK, Search, Stack, Tree};
use super::{Location, Mesh};
use crate::base::simd::{Lanes, WIDTH, dot, higher, least_bits, splat3, vectorised};

/// The hint of a query that has not been asked before.
pub const NO_HINT: u32 = 0;

const BLOCK: usize = 64;
/// Leaves being fetched while one is searched.
const AHEAD: usize = 6;
/// The squared distance from further out than this could overflow.
const REACH: f32 = 1e18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closest {
    pub location: Location,
    pub position: Vec3,
    pub distance: f32,
}

impl Mesh {
    /// The closest point, unless it is further than `cutoff` or `point` is not finite.
    pub fn closest(&self, point: Vec3, cutoff: f32) -> Option<Closest> {
        let (mut answer, query) = (None, |_| Some((point, cutoff)));
        self.closest_each(&mut [NO_HINT], query, |_, found| answer = Some(found));
        answer
    }

    /// Answers one query for each hint, far faster than [`Self::closest`] does one by one.
    ///
    /// `query` gives a point and its cutoff, or `None` to skip that index, and `answer` hears of
    /// those that find something. Keep each hint for the same particle's next query. Any value is
    /// safe, and none changes an answer.
    #[inline]
    pub fn closest_each(
        &self,
        hints: &mut [u32],
        query: impl Fn(usize) -> Option<(Vec3, f32)>,
        mut answer: impl FnMut(usize, Closest),
    ) {
        let (mut block, mut room) = (Block::new(), Room::new());
        let (mut indices, mut next) = ([0; BLOCK], 0);
        let fetch = self.derived.nearby.fetcher();
        while next < hints.len() {
            block.len = 0;
            while block.len < BLOCK && next < hints.len() {
                if let Some((point, cutoff)) = query(next)
                    && cutoff >= 0.0
                    && is_in_reach(point)
                {
                    indices[block.len] = next;
                    fetch(hints[next].wrapping_sub(1));
                    block.push(point, cutoff, hints[next]);
                }
                next += 1;
            }
            if block.len > 0 {
                block.run(self.tree(), &self.derived.nearby, &mut room);
            }
            for (i, &index) in indices[..block.len].iter().enumerate() {
                hints[index] = block.best[i].hint();
                if let Some(found) = block.answer(i) {
                    answer(index, found);
                }
            }
        }
    }
}

#[inline(always)]
fn is_in_reach(point: Vec3) -> bool {
    (point.x.abs() < REACH) & (point.y.abs() < REACH) & (point.z.abs() < REACH)
}

/// The nearest triangle so far.
#[derive(Clone, Copy)]
struct Best {
    /// The squared distance's bits above the triangle's tag, so that one comparison orders both.
    key: u64,
    /// Leaf times eight, plus lane.
    slot: u32,
}

impl Best {
    const NONE: u32 = u32::MAX;

    /// Nothing yet. It is a little generous: the exact cutoff is applied to the answer.
    #[inline(always)]
    fn within(cutoff: f32) -> Self {
        let squared = cutoff * cutoff * (1.0 + SLACK);
        let squared = if squared < 1e38 { squared } else { 1e38 };
        Self { key: u64::from(squared.to_bits()) << 32 | u64::from(u32::MAX), slot: Self::NONE }
    }

    /// No triangle in a box at a greater squared distance can win or tie.
    #[inline(always)]
    fn limit(self) -> f32 {
        f32::from_bits((self.key >> 32) as u32) * (1.0 + 4.0 * SLACK) + 1e-36
    }

    #[inline(always)]
    fn hint(self) -> u32 {
        if self.slot == Self::NONE { NO_HINT } else { self.slot / WIDTH as u32 + 1 }
    }

    #[inline(always)]
    fn try_leaf<S: Simd>(&mut self, simd: S, tree: &Tree, leaf: usize, point: Vec3) {
        self.consider(
            tree,
            leaf,
            tree.leaves[leaf].feet(simd, splat3(simd, point)).squared_distance,
        );
    }

    #[inline(always)]
    fn consider<S: Simd>(&mut self, tree: &Tree, leaf: usize, squared_distances: f32x8<S>) {
        // Lanes are in triangle order, so the first of equals has the lowest index.
        let (least, lane) = least_bits(squared_distances);
        let key = u64::from(least) << 32 | u64::from(tree.leaves[leaf].tags[lane]);
        let slot = (leaf * WIDTH + lane) as u32;
        self.slot = std::hint::select_unpredictable(key < self.key, slot, self.slot);
        self.key = self.key.min(key);
    }
}

/// The search of the whole tree, for one point.
struct Descent<'a> {
    tree: &'a Tree,
    point: Vec3,
    best: Best,
}

impl<S: Simd> Search<S> for Descent<'_> {
    #[inline(always)]
    fn scores(&self, simd: S, node: &Node) -> f32x8<S> {
        let [x, y, z] = node.gaps(simd, self.point, self.point);
        let outside = [higher(x, 0.0), higher(y, 0.0), higher(z, 0.0)];
        dot(outside, outside)
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.best.limit()
    }

    #[inline(always)]
    fn visit(&mut self, simd: S, leaf: usize, _: f32) {
        self.best.try_leaf(simd, self.tree, leaf, self.point);
    }
}

/// Up to `BLOCK` queries, and their answers.
struct Block {
    len: usize,
    /// With a 0 after each, to make it a vector.
    points: [[f32; 4]; BLOCK],
    cutoffs: [f32; BLOCK],
    /// The leaf of each query's last answer; past the last leaf if there is none.
    starts: [u32; BLOCK],
    best: [Best; BLOCK],
    answers: [Answers; BLOCK / WIDTH],
}

#[derive(Clone, Copy, Default)]
struct Answers {
    tags: [u32; WIDTH],
    weights: [Lanes; 2],
    position: [Lanes; 3],
    distance: Lanes,
}

impl Block {
    #[inline]
    fn new() -> Self {
        Self {
            len: 0,
            points: [[0.0; 4]; _],
            cutoffs: [0.0; _],
            starts: [0; _],
            best: [Best { key: 0, slot: 0 }; _],
            answers: Default::default(),
        }
    }

    #[inline(always)]
    fn push(&mut self, point: Vec3, cutoff: f32, hint: u32) {
        let i = self.len;
        (self.points[i], self.cutoffs[i]) = (point.extend(0.0).into(), cutoff);
        (self.starts[i], self.best[i]) = (hint.wrapping_sub(1), Best::within(cutoff));
        self.len += 1;
    }

    #[inline(always)]
    fn point(&self, i: usize) -> Vec3 {
        Vec3::from_slice(&self.points[i % BLOCK])
    }

    #[inline(always)]
    fn answer(&self, i: usize) -> Option<Closest> {
        let (Answers { tags, weights: [u, v], position: [x, y, z], distance }, lane) =
            (&self.answers[i / WIDTH], i % WIDTH);
        (self.best[i].slot != Best::NONE && distance[lane] <= self.cutoffs[i]).then(|| Closest {
            location: Location { triangle: tags[lane] >> 2, u: u[lane], v: v[lane] },
            position: Vec3::new(x[lane], y[lane], z[lane]),
            distance: distance[lane],
        })
    }

    fn run(&mut self, tree: &Tree, nearby: &LazyNearby, room: &mut Room) {
        let is_hinted = |start: &&u32| (**start as usize) < tree.leaves.len();
        let hinted = self.starts[..self.len].iter().filter(is_hinted).count();
        let lists = if hinted > 0 { nearby.get(tree, hinted) } else { None };
        vectorised!(simd => {
            let settled = match lists {
                Some(lists) => self.search_nearby(simd, tree, lists, &mut room.jobs),
                None => 0,
            };
            if settled != u64::MAX >> (64 - self.len) {
                self.search_tree(simd, tree, settled, &mut room.stack);
            }
            self.finish(simd, tree);
        });
    }

    /// Searches round each hint. Returns a bit for each query for which that provably sufficed.
    #[inline(always)]
    fn search_nearby<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        lists: &[Nearby],
        jobs: &mut Jobs,
    ) -> u64 {
        let len = self.len.min(BLOCK);
        // A leaf whose box holds the point must be tried anyway, and most likely has the answer.
        let mut wanted = [0; BLOCK];
        for (i, wanted) in wanted[..len].iter_mut().enumerate() {
            let Some(list) = lists.get(self.starts[i] as usize) else { continue };
            let point = f32x4::load_array_ref(simd, &self.points[i]);
            let holding = list.overlapping(simd, list.reach(simd, point, point));
            *wanted = holding | u32::from(holding == 0);
        }
        for (i, &wanted) in wanted[..len].iter().enumerate() {
            let Some(list) = lists.get(self.starts[i] as usize) else { continue };
            jobs.add(i, list, wanted);
        }
        jobs.run(simd, tree, self);

        // Then any others that reach as near as the best so far. Few queries have any.
        let (mut settled, mut unfinished, mut radii) = (0, 0u64, [0.0; BLOCK]);
        for (radius, best) in radii.iter_mut().zip(&self.best[..len]) {
            *radius = best.limit().sqrt();
        }
        for (i, wanted) in wanted[..len].iter_mut().enumerate() {
            let Some(list) = lists.get(self.starts[i] as usize) else { continue };
            let point = f32x4::load_array_ref(simd, &self.points[i]);
            let reach = list.reach(simd, point - radii[i], point + radii[i]);
            *wanted = list.overlapping(simd, reach) & !*wanted;
            settled |= u64::from(reach.is_covered()) << i;
            unfinished |= u64::from(*wanted != 0) << i;
        }
        unfinished &= settled;
        while unfinished != 0 {
            let i = unfinished.trailing_zeros() as usize;
            jobs.add(i, &lists[self.starts[i] as usize], wanted[i]);
            unfinished &= unfinished - 1;
        }
        jobs.run(simd, tree, self);
        settled
    }

    #[inline(always)]
    fn search_tree<S: Simd>(&mut self, simd: S, tree: &Tree, settled: u64, stack: &mut Stack) {
        for i in (0..self.len).filter(|i| settled >> i & 1 == 0) {
            let mut descent = Descent { tree, point: self.point(i), best: self.best[i] };
            let start = self.starts[i] as usize;
            if descent.best.slot == Best::NONE && start < tree.leaves.len() {
                descent.visit(simd, start, 0.0);
            }
            tree.search(simd, stack, &mut descent);
            self.best[i] = descent.best;
        }
    }

    /// Lines the winning triangles up, one query to a lane, and works out the answers.
    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S, tree: &Tree) {
        let groups =
            self.best.as_chunks::<WIDTH>().0.iter().zip(self.points.as_chunks::<WIDTH>().0);
        for ((best, points), answers) in groups.zip(&mut self.answers[..self.len.div_ceil(WIDTH)]) {
            let mut picks = [(&tree.leaves[0], 0); WIDTH];
            for lane in 0..WIDTH {
                let slot = best[lane].slot as usize;
                picks[lane] = (tree.leaves.get(slot / WIDTH).unwrap_or(picks[0].0), slot % WIDTH);
            }
            let (winners, mut point) = (Facets::picked(simd, picks), [f32x8::splat(simd, 0.0); 3]);
            for axis in 0..3 {
                point[axis] = f32x8::from_fn(simd, |lane| points[lane][axis]);
            }
            let feet = winners.feet(simd, point);
            *answers = Answers {
                tags: winners.tags,
                weights: winners.weights(simd, &feet),
                position: winners.positions(simd, &feet),
                distance: feet.squared_distance.sqrt().to_array(),
            };
        }
    }
}

/// What every block of some queries works in.
struct Room {
    jobs: Jobs,
    stack: Stack,
}

impl Room {
    #[inline(always)]
    fn new() -> Self {
        Self { jobs: Jobs::new(), stack: Stack::new() }
    }
}

/// Leaves to try, and for which queries.
struct Jobs {
    len: usize,
    queries: [u8; Self::ROOM],
    leaves: [u32; Self::ROOM],
}

impl Jobs {
    /// So many are written whether or not they are wanted, which spares a branch.
    const EAGER: usize = 3;
    const ROOM: usize = BLOCK * LISTED + Self::EAGER;

    #[inline(always)]
    fn new() -> Self {
        Self { len: 0, queries: [0; _], leaves: [0; _] }
    }

    #[inline(always)]
    fn add(&mut self, query: usize, list: &Nearby, mut wanted: u32) {
        let end = self.len + wanted.count_ones() as usize;
        while {
            let queries = &mut self.queries[self.len..][..Self::EAGER];
            for (job, leaf) in queries.iter_mut().zip(&mut self.leaves[self.len..][..Self::EAGER]) {
                (*job, *leaf) =
                    (query as u8, list.leaves[wanted.trailing_zeros() as usize % LISTED]);
                wanted &= wanted.wrapping_sub(1);
            }
            wanted != 0
        } {
            self.len += Self::EAGER;
        }
        self.len = end;
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, tree: &Tree, block: &mut Block) {
        /// Their distances are all found before any is compared, which keeps both loops short.
        const AT_ONCE: usize = 16;
        let leaves = &self.leaves[..self.len];
        let fetch = |job: usize| {
            if let Some(&leaf) = leaves.get(job) {
                prefetch(&tree.leaves[leaf as usize]);
            }
        };
        (0..AHEAD).for_each(fetch);
        let mut distances = [f32x8::splat(simd, 0.0); AT_ONCE];
        for first in (0..self.len).step_by(AT_ONCE) {
            let count = AT_ONCE.min(self.len - first);
            let leaf = |at: usize| &tree.leaves[leaves[first + at] as usize];
            let point = |at: usize| block.point(self.queries[first + at].into());
            let mut at = 0;
            while S::f32s::LEN == 2 * WIDTH && at + 1 < count {
                fetch(first + at + AHEAD);
                fetch(first + at + AHEAD + 1);
                let both = Facets::both(simd, [leaf(at), leaf(at + 1)], [point(at), point(at + 1)]);
                (distances[at], distances[at + 1]) = both.split();
                at += 2;
            }
            while at < count {
                fetch(first + at + AHEAD);
                distances[at] = leaf(at).feet(simd, splat3(simd, point(at))).squared_distance;
                at += 1;
            }
            for (job, &distances) in (first..).zip(&distances[..count]) {
                let best = &mut block.best[self.queries[job] as usize % BLOCK];
                best.consider(tree, leaves[job] as usize, distances);
            }
        }
        self.len = 0;
    }
}
