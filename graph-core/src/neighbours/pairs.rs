//! One thread's part of a search: lists pairs as columns, runs the tape on them, and reduces.

use std::ops::Range;
use std::sync::atomic::Ordering;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::grid::{FARTHEST, Grid};
use super::{Job, PairColumn, PairReduction, Search};
use crate::exec::{Bound, Machine, Pointers, Words};
use crate::ir::Reduction;
use crate::runtime::{Column, OutOfMemory};

/// Particles that a thread takes at a time.
pub(super) const QUERIES: usize = 256;
/// Pairs to collect before the tape runs; their columns stay in L1.
const BATCH: usize = 768;
/// Candidates tested at once. It also fixes the order of sums, so it is the same for every
/// vector width.
const WIDTH: usize = 16;
const LANES: [u32; WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[derive(Default)]
pub(super) struct Pairs {
    list: List,
    /// The row of each query in the list, and where its pairs end.
    queries: Vec<(u32, u32)>,
    /// The tape's columns, but for the offsets.
    columns: Vec<Column>,
    machine: Machine,
    pointers: [Pointers; 2],
    pub failure: Option<OutOfMemory>,
}

/// Pairs. Its columns are as long as their memory; `len` says how much is used.
#[derive(Default)]
struct List {
    len: usize,
    offsets: [Column; 3],
    slots: Column,
    /// Squared distance and row as one key, then the offset and the slot.
    nearest: Vec<(u64, [u32; 4])>,
}

#[derive(Clone, Copy)]
struct Query {
    centre: [f32; 3],
    radius: f32,
    /// The row that is not a neighbour.
    own_row: u32,
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u32], at: usize) -> u32x16<S> {
    u32x16::from_slice(simd, &words[at..at + WIDTH])
}

impl List {
    #[cold]
    fn grow(&mut self, len: usize) -> Result<(), OutOfMemory> {
        let mut columns = self.offsets.iter_mut().chain([&mut self.slots]);
        columns.try_for_each(|column| column.set_len(len + 2 * BATCH))
    }

    /// Adds the neighbours that lie in a box of cells.
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, grid: &Grid, query: Query, cells: [[i32; 2]; 3]) {
        let [x, y, z] =
            [&grid.positions[0], &grid.positions[1], &grid.positions[2]].map(Column::padded);
        let (rows, tags) = (grid.rows.padded(), grid.tags.padded());
        let [to_x, to_y, to_z] = self.offsets.each_mut().map(Column::padded_mut);
        let to_slots = self.slots.padded_mut();
        let lanes = u32x16::from_slice(simd, &LANES);
        let mut len = self.len;
        grid.runs(
            cells,
            #[inline(always)]
            |run, tag| {
                let mut at = run.start;
                while at < run.end {
                    let dx = load(simd, x, at).bitcast::<f32x16<S>>() - query.centre[0];
                    let dy = load(simd, y, at).bitcast::<f32x16<S>>() - query.centre[1];
                    let dz = load(simd, z, at).bitcast::<f32x16<S>>() - query.centre[2];
                    let slots = lanes + at as u32;
                    let mut near = (dx * dx + dy * dy + dz * dz)
                        .simd_le(query.radius * query.radius)
                        & slots.simd_lt(run.end as u32)
                        & !load(simd, rows, at).simd_eq(query.own_row);
                    if let Some(tag) = tag {
                        near &= load(simd, tags, at).simd_eq(tag);
                    }
                    // A list that is too short is only counted, and the caller tries again.
                    if len + WIDTH <= to_slots.len() {
                        let to = len..len + WIDTH;
                        dx.compress(near).bitcast::<u32x16<S>>().store_slice(&mut to_x[to.clone()]);
                        dy.compress(near).bitcast::<u32x16<S>>().store_slice(&mut to_y[to.clone()]);
                        dz.compress(near).bitcast::<u32x16<S>>().store_slice(&mut to_z[to.clone()]);
                        slots.compress(near).store_slice(&mut to_slots[to]);
                    }
                    len += near.to_bitmask().count_ones() as usize;
                    at += WIDTH;
                }
            },
        );
        self.len = len;
    }

    /// Adds a query's neighbours: all of them, or the `nearest` if that is not 0.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        grid: &Grid,
        query: Query,
        (mut cells, nearest): ([[i32; 2]; 3], usize),
    ) -> Result<(), OutOfMemory> {
        let start = self.len;
        let mut radius =
            if nearest > 0 { query.radius.min(grid.side * 0.998) } else { query.radius };
        loop {
            if nearest > 0 {
                cells = [0, 1, 2].map(|axis| grid.reach(axis, query.centre[axis], radius));
            }
            self.collect(simd, grid, Query { radius, ..query }, cells);
            let found = self.len - start;
            let all = found + usize::from(query.own_row != u32::MAX) > grid.count;
            if self.len > self.slots.len() {
                self.grow(self.len)?;
            } else if found < nearest && radius < query.radius && !all {
                radius = query.radius.min(radius * 2.0);
            } else {
                break;
            }
            self.len = start;
        }
        if nearest > 0 {
            self.keep_nearest(grid, start, nearest);
        }
        Ok(())
    }

    /// Keeps the nearest of the pairs from `start` on, in order of distance and then of row.
    fn keep_nearest(&mut self, grid: &Grid, start: usize, count: usize) {
        let ([x, y, z], slots) = (&mut self.offsets, &mut self.slots);
        self.nearest.clear();
        self.nearest.extend((start..self.len).map(|at| {
            let [dx, dy, dz] = [x[at], y[at], z[at]].map(f32::from_bits);
            let squared = (dx * dx + dy * dy + dz * dz).to_bits();
            let key = u64::from(squared) << 32 | u64::from(grid.rows[slots[at] as usize]);
            (key, [x[at], y[at], z[at], slots[at]])
        }));
        if self.nearest.len() > count {
            self.nearest.select_nth_unstable_by_key(count, |&(key, _)| key);
            self.nearest.truncate(count);
        }
        self.nearest.sort_unstable_by_key(|&(key, _)| key);
        for (at, &(_, pair)) in (start..).zip(&self.nearest) {
            [x[at], y[at], z[at], slots[at]] = pair;
        }
        self.len = start + self.nearest.len();
    }
}

impl Pairs {
    /// Answers some queries. In a search of its own cloud they go by slot, so that each reads
    /// much the same cells as the one before.
    pub fn run(&mut self, job: &Job, queries: Range<usize>) {
        let result =
            fearless_simd::dispatch!(crate::simd::level(), simd => self.answer(simd, job, queries));
        self.failure = self.failure.or(result.err());
    }

    #[inline(always)]
    fn answer<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        queries: Range<usize>,
    ) -> Result<(), OutOfMemory> {
        let Job { search, grid, .. } = *job;
        let (count, own_cloud) = (queries.len(), search.own == search.other);
        let mut rows = [0; QUERIES];
        match own_cloud {
            true => rows[..count].copy_from_slice(&grid.rows[queries.clone()]),
            false => rows.iter_mut().zip(queries.clone()).for_each(|(row, at)| *row = at as u32),
        }
        let mut own = [[0; QUERIES]; Search::OTHER + 1];
        for (index, (own, words)) in
            own.iter_mut().zip(job.own.into_iter().chain([job.live])).enumerate()
        {
            let is_position =
                index < 3 && search.operands[index] == search.operands[Search::OTHER + index];
            match words {
                Words::One(word) => own.fill(word),
                _ if own_cloud && is_position => {
                    own[..count].copy_from_slice(&grid.positions[index][queries.clone()])
                }
                Words::Each(words) => {
                    own.iter_mut()
                        .zip(&rows[..count])
                        .for_each(|(to, &row)| *to = words[row as usize]);
                }
            }
        }
        let [x, y, z, radii, nearest, live] = &mut own;
        let mut cells = [[[0; QUERIES]; 2]; 3];
        for (axis, (centres, [first, last])) in [&*x, y, z].into_iter().zip(&mut cells).enumerate()
        {
            for i in 0..QUERIES {
                let (centre, radius) = (f32::from_bits(centres[i]), f32::from_bits(radii[i]));
                [first[i], last[i]] = grid.reach(axis, centre, radius);
                live[i] &= u32::from(centre.is_finite() & (radius >= 0.0) & (grid.count > 0));
            }
        }

        self.list.len = 0;
        self.queries.clear();
        for i in 0..count {
            if live[i] != 0 {
                let query = Query {
                    centre: [x[i], y[i], z[i]].map(f32::from_bits),
                    radius: f32::from_bits(radii[i]).min(FARTHEST),
                    own_row: if own_cloud { rows[i] } else { u32::MAX },
                };
                let [xs, ys, zs] = &cells;
                let cells = [[xs[0][i], xs[1][i]], [ys[0][i], ys[1][i]], [zs[0][i], zs[1][i]]];
                self.list.add(simd, grid, query, (cells, (nearest[i] as i32).max(0) as usize))?;
            }
            self.queries.push((rows[i], self.list.len as u32));
            if self.list.len >= BATCH || i + 1 == count {
                self.compute(simd, job)?;
                self.reduce(simd, job, queries.start + i + 1 - self.queries.len());
                self.list.len = 0;
                self.queries.clear();
            }
        }
        Ok(())
    }

    /// Fills the tape's inputs and runs it.
    #[inline(always)]
    fn compute<S: Simd>(&mut self, simd: S, job: &Job) -> Result<(), OutOfMemory> {
        let (search, len) = (job.search, self.list.len);
        self.columns.resize_with(self.columns.len().max(search.tape.columns), Column::default);
        let columns = &mut self.columns[..search.tape.columns];
        columns.iter_mut().try_for_each(|column| column.set_len(len))?;
        if len == 0 {
            return Ok(());
        }
        for ((column, input), sorted) in columns.iter_mut().zip(&search.inputs).zip(job.sorted) {
            match *input {
                PairColumn::Offset(_) => {}
                PairColumn::Other(_) => {
                    let (slots, sorted) = (self.list.slots.iter(), &**sorted);
                    column
                        .iter_mut()
                        .zip(slots)
                        .for_each(|(to, &slot)| *to = sorted[slot as usize]);
                }
                PairColumn::Own(source) => {
                    let (words, column) =
                        (job.readable.words(source, search.own), column.padded_mut());
                    let mut start = 0;
                    for &(row, end) in &self.queries {
                        let spread = u32x16::splat(simd, words.at(row as usize));
                        for at in (start..end as usize).step_by(WIDTH) {
                            spread.store_slice(&mut column[at..at + WIDTH]);
                        }
                        start = end as usize;
                    }
                }
            }
        }
        let state = job.readable.state;
        let mut bound = Bound::new(len, &mut self.pointers, &state.values, &state.resources);
        let mut offsets = self.list.offsets.each_mut().map(Some);
        for (index, column) in columns.iter_mut().enumerate() {
            let offset = match search.inputs.get(index) {
                Some(&PairColumn::Offset(axis)) => offsets[axis].take(),
                _ => None,
            };
            bound.column(index, offset.unwrap_or(column), 0);
        }
        bound.run(&search.tape, std::slice::from_mut(&mut self.machine));
        Ok(())
    }

    #[inline(always)]
    fn reduce<S: Simd>(&self, simd: S, job: &Job, first_query: usize) {
        let search = job.search;
        let column = |index: usize| match search.inputs.get(index) {
            Some(&PairColumn::Offset(axis)) => self.list.offsets[axis].padded(),
            _ => self.columns[index].padded(),
        };
        let width = search.reductions.len();
        for (index, &PairReduction { how, values, mask, .. }) in
            search.reductions.iter().enumerate()
        {
            let (values, mask) = (column(values), mask.map(column));
            let results = job.results[first_query * width + index..].iter().step_by(width);
            let mut start = 0;
            for (&(_, end), result) in self.queries.iter().zip(results) {
                let pairs = std::mem::replace(&mut start, end as usize)..end as usize;
                let word = match how {
                    Reduction::Sum => sum(simd, values, mask, pairs).to_bits(),
                    _ => self.reduce_plainly(job.grid, how, values, mask, pairs),
                };
                result.store(word, Ordering::Relaxed);
            }
        }
    }

    fn reduce_plainly(
        &self,
        grid: &Grid,
        how: Reduction,
        values: &[u32],
        mask: Option<&[u32]>,
        pairs: Range<usize>,
    ) -> u32 {
        let live = |i: usize| mask.is_none_or(|mask| mask[pairs.start + i] != 0);
        let word = how.over(pairs.len(), |i| values[pairs.start + i], live);
        match how {
            Reduction::Lowest if word != u32::MAX => {
                grid.rows[self.list.slots[pairs.start + word as usize] as usize]
            }
            _ => word,
        }
    }
}

/// Sixteen running sums, folded by halves.
#[inline(always)]
fn sum<S: Simd>(simd: S, values: &[u32], mask: Option<&[u32]>, pairs: Range<usize>) -> f32 {
    let (lanes, zero) = (u32x16::from_slice(simd, &LANES), u32x16::splat(simd, 0));
    let mut sums = f32x16::splat(simd, 0.0);
    let mut at = pairs.start;
    while at < pairs.end {
        let mut terms = lanes.simd_lt((pairs.end - at) as u32).select(load(simd, values, at), zero);
        if let Some(mask) = mask {
            terms &= load(simd, mask, at);
        }
        sums += terms.bitcast::<f32x16<S>>();
        at += WIDTH;
    }
    let (low, high) = sums.split();
    let (low, high) = (low + high).split();
    let [a, b, c, d]: [f32; 4] = (low + high).into();
    (a + c) + (b + d)
}
