//! Lists the pairs of the usual search, in which a cloud in a dense grid asks for all of its own
//! within a radius. They are those of `pairs`, in the same order, and with AVX-512 in half the time.
// Iterator adaptors are not all inlined in every profile, and one call here spills every vector.
#![expect(clippy::needless_range_loop)]

use fearless_simd::prelude::*;

use super::Job;
use super::lanes::{merge, merges, pack};
use super::pairs::{BATCH, OVERRUN, Pairs, WIDEST, columns};
use super::task::{QUERIES, Queries};

/// With a usual run of more slots, three too seldom fit a vector each.
const SHORT_RUN: usize = 12;

/// One query, and the others' coordinates by slot.
struct Ball<'a, S: Simd, const AXES: usize> {
    simd: S,
    positions: [&'a [u32]; AXES],
    centre: [f32; AXES],
    squared_radius: S::f32s,
    own_slot: i32,
}

/// A vector of candidates.
#[derive(Clone, Copy)]
struct Tested<S: Simd, const AXES: usize> {
    offsets: [S::u32s; AXES],
    slots: S::u32s,
    /// A bit for each neighbour.
    near: u32,
}

impl<'a, S: Simd, const AXES: usize> Ball<'a, S, AXES> {
    #[inline(always)]
    fn of(simd: S, positions: [&'a [u32]; AXES], queries: &Queries, query: usize) -> Self {
        let mut centre = [0.0; AXES];
        for axis in 0..AXES {
            centre[axis] = f32::from_bits(queries.centres[axis][query]);
        }
        let radius = S::f32s::splat(simd, f32::from_bits(queries.furthest[query]));
        let own_slot = (queries.first + query) as i32;
        Self { simd, positions, centre, squared_radius: radius * radius, own_slot }
    }

    /// The slots from `at` on, of a run that stops at `end`.
    #[inline(always)]
    fn test(&self, at: u32, end: u32) -> Tested<S, AXES> {
        let slots = S::i32s::from_fn(self.simd, |lane| lane as i32) + at as i32;
        let (mut offsets, mut squared) = ([slots.bitcast(); AXES], S::f32s::splat(self.simd, 0.0));
        for axis in 0..AXES {
            let words = &self.positions[axis][at as usize..at as usize + S::u32s::LEN];
            let along =
                S::u32s::from_slice(self.simd, words).bitcast::<S::f32s>() - self.centre[axis];
            squared = if axis == 0 { along * along } else { squared + along * along };
            offsets[axis] = along.bitcast();
        }
        let near = slots.simd_lt(end as i32) & !slots.simd_eq(self.own_slot);
        let near = (near & squared.simd_le(self.squared_radius)).to_bitmask() as u32;
        Tested { offsets, slots: slots.bitcast(), near }
    }
}

/// The columns that pairs go to, all of one length. Pairs that do not fit are only counted.
struct List<'a, const AXES: usize> {
    offsets: [&'a mut [u32]; AXES],
    slots: &'a mut [u32],
    has_slots: bool,
    len: usize,
}

impl<const AXES: usize> List<'_, AXES> {
    #[inline(always)]
    fn has_room(&self, lanes: usize) -> bool {
        self.len + lanes <= self.slots.len()
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, tested: Tested<S, AXES>, first: u32) {
        if self.has_room(S::u32s::LEN) {
            let (packing, to) = (pack(simd, tested.near), self.len..self.len + S::u32s::LEN);
            for axis in 0..AXES {
                packing.store(tested.offsets[axis], &mut self.offsets[axis][to.clone()]);
            }
            if self.has_slots {
                packing.store_numbers((tested.slots, first), &mut self.slots[to]);
            }
        }
        self.len += tested.near.count_ones() as usize;
    }

    /// Adds the pairs of three rows of three cells, if each row fits a vector, and so do the pairs.
    /// `starts` are the grid's from each of the rows on.
    #[inline(always)]
    fn add_square<S: Simd>(
        &mut self,
        ball: &Ball<S, AXES>,
        starts: [&[u32]; 3],
        corner: usize,
    ) -> Option<()> {
        let (width, cells) = (S::u32s::LEN, corner..corner.checked_add(4)?);
        let [a, b, c] =
            [starts[0].get(cells.clone())?, &starts[1][cells.clone()], &starts[2][cells]];
        let longest = (a[3] - a[0]).max(b[3] - b[0]).max(c[3] - c[0]);
        (longest as usize <= width).then_some(())?;
        let [a, b, c] = [ball.test(a[0], a[3]), ball.test(b[0], b[3]), ball.test(c[0], c[3])];
        let near =
            u64::from(a.near) | u64::from(b.near) << width | u64::from(c.near) << (2 * width);
        let (count, to) = (near.count_ones() as usize, self.len..self.len + width);
        (count <= width).then_some(())?;
        let slots = self.slots.get_mut(to.clone())?;
        for axis in 0..AXES {
            let offsets = [a.offsets[axis], b.offsets[axis], c.offsets[axis]];
            merge(ball.simd, near, offsets, &mut self.offsets[axis][to.clone()]);
        }
        if self.has_slots {
            merge(ball.simd, near, [a.slots, b.slots, c.slots], slots);
        }
        self.len += count;
        Some(())
    }
}

impl Pairs {
    /// As [`Self::fill`], given the grid's strides.
    #[inline(always)]
    pub(super) fn fill_plain<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        job: &Job,
        queries: &Queries,
        asking: &[u32],
        [row, layer]: [u32; 2],
    ) -> (usize, Option<usize>) {
        let (starts, width, row) = (&*job.grid.order.starts, S::u32s::LEN, row as usize);
        let mut positions = [starts; AXES];
        for axis in 0..AXES {
            positions[axis] = &job.positions[axis][..job.grid.count + OVERRUN];
        }
        let (mut list, mut groups) = {
            let (offsets, slots) = columns(&mut self.columns, job, self.room + width);
            (List { offsets, slots, has_slots: job.reads_slots, len: self.len }, self.groups.len)
        };
        let at_least = if width < WIDEST { job.grid.usual_run.min(2 * WIDEST) as u32 } else { 0 };
        let by_cubes = merges(simd) && job.grid.usual_run <= SHORT_RUN && 2 * row < starts.len();
        let (mut rest, mut lacking) = (asking, None);
        while list.len < BATCH {
            if by_cubes {
                let len = starts.len() - 2 * row;
                let rows = [&starts[..len], &starts[row..][..len], &starts[2 * row..][..len]];
                'cubes: while let ([query, after @ ..], true) = (rest, list.len < BATCH) {
                    let (query, before) = (*query as usize % QUERIES, list.len);
                    let ball = Ball::of(simd, positions, queries, query);
                    for z in 0..if AXES == 3 { 3 } else { 1 } {
                        let corner = queries.cubes[query] as usize + z * layer as usize;
                        if list.add_square(&ball, rows, corner).is_none() {
                            list.len = before;
                            break 'cubes;
                        }
                    }
                    self.groups.add_at(&mut groups, query, before as u32..list.len as u32);
                    rest = after;
                }
            }
            let [query, after @ ..] = rest else { break };
            let (query, before, mut spans) = (*query as usize % QUERIES, list.len, [1; 3]);
            for axis in 0..AXES {
                let [first, last] = &queries.cells[axis];
                spans[axis] += last[query].wrapping_sub(first[query]) as usize;
            }
            let ball = Ball::of(simd, positions, queries, query);
            for z in 0..spans[2] {
                for y in 0..spans[1] {
                    let first = queries.buckets[query] as usize + z * layer as usize + y * row;
                    let (end, mut at) = (starts[first + spans[0]], starts[first]);
                    let stop = end.max(at + at_least);
                    loop {
                        list.add(simd, ball.test(at, end), at);
                        at += width as u32;
                        if at >= stop {
                            break;
                        }
                    }
                }
            }
            if !list.has_room(width) {
                (lacking, list.len) = (Some(list.len), before);
                break;
            }
            self.groups.add_at(&mut groups, query, before as u32..list.len as u32);
            rest = after;
        }
        (self.len, self.groups.len) = (list.len, groups);
        (asking.len() - rest.len(), lacking)
    }
}
