//! Runs a search's tape over a kept list, and reduces the results.
//!
//! A lane belongs to one searcher through all the rounds of its block. So its own values are one
//! vector, and its sums are added in the list's order whatever the processor's vectors are.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x4, u32x8};

use super::super::lanes::{WIDTH, floats};
use super::super::survey::{FARTHEST, Points};
use super::first_columns;
use super::list::{List, PIECE, Round};
use crate::base::simd::vectorised;
use crate::base::{Column, OutOfMemory};
use crate::cpu::{Bound, Machine, Pointers, Readable};
use crate::ir::Reduction;
use crate::program::{PairReduction, Search, Words};

/// Bytes of columns to fill before the tape runs, so that they stay in the first cache.
const BATCH: usize = 24 << 10;
/// The tape never reads the slots, so their column says which pairs are near enough.
const NEAR_COLUMN: usize = Search::SLOT_COLUMN;

/// What every thread of a search reads.
pub(super) struct Walk<'a> {
    pub search: &'a Search,
    pub readable: Readable<'a>,
    pub list: &'a List,
    pub askers: &'a Points<'a>,
    pub of_own: &'a [Words<'a>],
    /// `None` if it varies, and is the value after the position in the tables.
    pub their_radius: Option<f32>,
    pub tables: &'a [Column],
    /// For each reduction, by place.
    pub results: &'a [&'a [AtomicU32]],
}

/// Some blocks of one piece.
#[derive(Clone, Copy)]
struct Batch<'a> {
    /// The place of the first searcher.
    first: usize,
    rounds: &'a [Round],
    /// Where the blocks end, and the first one starts, among the piece's rounds.
    ends: &'a [u32],
    start: usize,
}

impl Batch<'_> {
    /// The place of a block's first searcher, and the block's part of the rounds.
    #[inline(always)]
    fn block(&self, index: usize) -> (usize, Range<usize>) {
        let start = if index == 0 { self.start } else { self.ends[index - 1] as usize };
        (self.first + index * WIDTH, start - self.start..self.ends[index] as usize - self.start)
    }
}

#[derive(Default)]
pub(super) struct Walker {
    columns: Vec<Column>,
    machine: Machine,
    pointers: [Pointers; 2],
    pub failure: Option<OutOfMemory>,
}

impl Walker {
    pub fn run(&mut self, walk: &Walk, index: usize) {
        let piece = &walk.list.pieces()[index];
        let enough = (BATCH / size_of::<Round>() / walk.search.tape.columns).max(32);
        let (mut block, mut start) = (0, 0);
        while block < piece.ends.len() {
            let ends = &piece.ends[block..];
            let short = ends.iter().take_while(|&&end| (end as usize) < start + enough).count();
            let ends = &ends[..ends.len().min(short + 1)];
            let rounds = &piece.rounds[start..ends[ends.len() - 1] as usize];
            let batch = Batch { first: index * PIECE + block * WIDTH, rounds, ends, start };
            self.failure = self.failure.or(self.answer(walk, batch).err());
            (block, start) = (block + ends.len(), start + rounds.len());
        }
    }

    fn answer(&mut self, walk: &Walk, batch: Batch) -> Result<(), OutOfMemory> {
        let (tape, len) = (&walk.search.tape, batch.rounds.len() * WIDTH);
        let columns = first_columns(&mut self.columns, tape.columns, len)?;
        if len > 0 {
            fill(walk, batch, columns);
            let state = walk.readable.state;
            let mut bound = Bound::new(len, &mut self.pointers, &state.values, &state.resources);
            for (index, column) in columns.iter_mut().enumerate() {
                bound.column(index, column, 0);
            }
            bound.run(tape, std::slice::from_mut(&mut self.machine));
        }
        reduce(walk, batch, columns);
        Ok(())
    }
}

fn rounds_mut(column: &mut Column) -> &mut [Round] {
    column.as_chunks_mut().0
}

/// Fills the tape's inputs.
fn fill(walk: &Walk, batch: Batch, columns: &mut [Column]) {
    let count = walk.search.of_others.len();
    let (pairs, values) = columns.split_at_mut(Search::VALUE_COLUMNS);
    let (others, own) = values.split_at_mut(count);
    let pairs: &mut [Column; 4] = pairs.try_into().expect("the offset, and which are near");
    let pairs = pairs.each_mut().map(rounds_mut);
    let (beside, others) = others.split_at_mut(count.min(walk.their_radius.iter().len()));
    match (walk.their_radius, beside.first_mut().map(rounds_mut)) {
        (None, _) => vectorised!(simd => measure::<_, true, 0>(simd, walk, batch, pairs, [])),
        (_, None) => vectorised!(simd => measure::<_, false, 0>(simd, walk, batch, pairs, [])),
        (_, Some(to)) => {
            vectorised!(simd => measure::<_, false, 1>(simd, walk, batch, pairs, [to]))
        }
    }
    for (columns, table) in others.chunks_mut(4).zip(&walk.tables[1..]) {
        match columns.len() {
            1 => vectorised!(simd => fetch::<_, 1>(simd, table, batch.rounds, columns)),
            2 => vectorised!(simd => fetch::<_, 2>(simd, table, batch.rounds, columns)),
            3 => vectorised!(simd => fetch::<_, 3>(simd, table, batch.rounds, columns)),
            _ => vectorised!(simd => fetch::<_, 4>(simd, table, batch.rounds, columns)),
        }
    }
    for (columns, values) in own.chunks_mut(4).zip(walk.of_own.chunks(4)) {
        match values.len() {
            1 => vectorised!(simd => spread::<_, 1>(simd, walk, batch, values, columns)),
            2 => vectorised!(simd => spread::<_, 2>(simd, walk, batch, values, columns)),
            3 => vectorised!(simd => spread::<_, 3>(simd, walk, batch, values, columns)),
            _ => vectorised!(simd => spread::<_, 4>(simd, walk, batch, values, columns)),
        }
    }
}

/// A value of the searchers of the block that starts at `place`.
#[inline(always)]
fn of_block<S: Simd>(simd: S, walk: &Walk, place: usize, values: Words) -> u32x8<S> {
    let rows = &walk.list.askers[place..place + WIDTH];
    match values {
        Words::One(word) => u32x8::splat(simd, word),
        Words::Each(values) => u32x8::from_fn(simd, |lane| values[rows[lane] as usize]),
    }
}

/// The four values of a round's slots, each value in a vector of its own.
#[inline(always)]
fn look_up<S: Simd>(simd: S, table: &[[u32; 4]], slots: &Round) -> [u32x8<S>; 4] {
    let row = |lane: usize| u32x4::from_slice(simd, &table[slots[lane] as usize]);
    let [a, b] = [row(0).combine(row(1)), row(2).combine(row(3))];
    let [c, d] = [row(4).combine(row(5)), row(6).combine(row(7))];
    let [e, f, g, h] = [a.unzip_low(b), a.unzip_high(b), c.unzip_low(d), c.unzip_high(d)];
    [e.unzip_low(g), f.unzip_low(h), e.unzip_high(g), f.unzip_high(h)]
}

/// The first `N` columns, as slices of one length, which share one check of their bounds.
#[inline(always)]
fn first_rounds<const N: usize>(columns: &mut [Column], len: usize) -> [&mut [Round]; N] {
    let columns: &mut [Column; N] = columns.first_chunk_mut().expect("the tape has them");
    columns.each_mut().map(|column| &mut rounds_mut(column)[..len])
}

/// Writes each pair's offset, whether it is near enough, and any value that lies beside the position.
// Iterator adaptors are not all inlined in every profile, and one call here spills every vector.
#[expect(clippy::needless_range_loop)]
#[inline(always)]
fn measure<S: Simd, const THEIRS: bool, const BESIDE: usize>(
    simd: S,
    walk: &Walk,
    batch: Batch,
    [x, y, z, near]: [&mut [Round]; 4],
    beside: [&mut [Round]; BESIDE],
) {
    let (table, askers, len) = (walk.tables[0].as_chunks().0, walk.askers, batch.rounds.len());
    let (offsets, near) = ([&mut x[..len], &mut y[..len], &mut z[..len]], &mut near[..len]);
    for block in 0..batch.ends.len() {
        let (place, rounds) = batch.block(block);
        if rounds.is_empty() {
            continue;
        }
        let mut own = [f32x8::splat(simd, 0.0); 4];
        for axis in 0..3 {
            own[axis] = floats(of_block(simd, walk, place, askers.positions[axis]));
        }
        let radius = floats(of_block(simd, walk, place, askers.radius));
        let asks = radius.simd_ge(0.0) & !of_block(simd, walk, place, askers.chosen).simd_eq(0);
        own[0] = asks.select(own[0], f32x8::splat(simd, f32::NAN));
        own[3] = (radius + walk.their_radius.unwrap_or(0.0)).min(FARTHEST);
        if !THEIRS {
            own[3] = own[3] * own[3];
        }
        for round in rounds {
            let (theirs, mut along) = (look_up(simd, table, &batch.rounds[round]), own);
            for axis in 0..3 {
                along[axis] = floats(theirs[axis]) - own[axis];
                along[axis].bitcast::<u32x8<S>>().store_slice(&mut offsets[axis][round]);
            }
            let squared = along[0] * along[0] + along[1] * along[1] + along[2] * along[2];
            let mut limit = own[3];
            if THEIRS {
                let both = (floats(theirs[3]) + limit).min(FARTHEST);
                limit = both * both;
            }
            squared.simd_le(limit).to_vector().bitcast::<u32x8<S>>().store_slice(&mut near[round]);
            for index in 0..BESIDE {
                theirs[3].store_slice(&mut beside[index][round]);
            }
        }
    }
}

/// Fills `N` columns with the others' values from one table.
#[inline(always)]
fn fetch<S: Simd, const N: usize>(simd: S, table: &[u32], rounds: &[Round], to: &mut [Column]) {
    let (table, to) = (table.as_chunks().0, first_rounds::<N>(to, rounds.len()));
    for round in 0..rounds.len() {
        let values = look_up(simd, table, &rounds[round]);
        for index in 0..N {
            values[index].store_slice(&mut to[index][round]);
        }
    }
}

/// Fills `N` columns with the searchers' own values.
#[inline(always)]
fn spread<S: Simd, const N: usize>(
    simd: S,
    walk: &Walk,
    batch: Batch,
    values: &[Words],
    to: &mut [Column],
) {
    let to = first_rounds::<N>(to, batch.rounds.len());
    for block in 0..batch.ends.len() {
        let (place, rounds) = batch.block(block);
        if rounds.is_empty() {
            continue;
        }
        let mut own = [u32x8::splat(simd, 0); N];
        for index in 0..N {
            own[index] = of_block(simd, walk, place, values[index]);
        }
        for round in rounds {
            for index in 0..N {
                own[index].store_slice(&mut to[index][round]);
            }
        }
    }
}

fn reduce(walk: &Walk, batch: Batch, columns: &[Column]) {
    let column = |index: usize| columns[index].as_chunks::<WIDTH>().0;
    let (reductions, mut next) = (&walk.search.reductions, 0);
    while let Some(&PairReduction { how, mask, .. }) = reductions.get(next) {
        let alike = |other: &PairReduction| (other.how, other.mask) == (how, mask);
        let is_vector = reductions.get(next..next + 3).is_some_and(|all| all.iter().all(alike));
        let part = |at: usize| (column(reductions[next + at].values), walk.results[next + at]);
        let masks = (column(NEAR_COLUMN), mask.map(column));
        match how {
            Reduction::Sum if is_vector => {
                vectorised!(simd => sum::<_, true, 3>(simd, batch, [0, 1, 2].map(part), masks));
                next += 2;
            }
            Reduction::Sum => vectorised!(simd => sum::<_, true, 1>(simd, batch, [part(0)], masks)),
            Reduction::IntSum => {
                vectorised!(simd => sum::<_, false, 1>(simd, batch, [part(0)], masks));
            }
            _ => one_by_one(how, &walk.list.others, batch, part(0), masks),
        }
        next += 1;
    }
}

/// A reduction's values, and where its results go.
type Part<'a> = (&'a [Round], &'a [AtomicU32]);
/// Which pairs are near enough, and which of them the reduction takes.
type Masks<'a> = (&'a [Round], Option<&'a [Round]>);

#[inline(always)]
fn sum<S: Simd, const FLOAT: bool, const N: usize>(
    simd: S,
    batch: Batch,
    parts: [Part; N],
    (near, mask): Masks,
) {
    let parts = parts.map(|(values, results)| (&values[..near.len()], results));
    for block in 0..batch.ends.len() {
        let (place, rounds) = batch.block(block);
        let mut totals = [u32x8::splat(simd, 0); N];
        for round in rounds {
            let mut counted = u32x8::from_slice(simd, &near[round]);
            if let Some(mask) = mask {
                counted &= u32x8::from_slice(simd, &mask[round]);
            }
            for index in 0..N {
                let more = u32x8::from_slice(simd, &parts[index].0[round]) & counted;
                totals[index] = match FLOAT {
                    true => (floats(totals[index]) + floats(more)).bitcast(),
                    false => totals[index] + more,
                };
            }
        }
        for index in 0..N {
            let (results, totals) = (&parts[index].1[place..place + WIDTH], totals[index]);
            for lane in 0..WIDTH {
                results[lane].store(totals[lane], Ordering::Relaxed);
            }
        }
    }
}

/// `rows` are the others', by slot.
fn one_by_one(how: Reduction, rows: &[u32], batch: Batch, (values, results): Part, masks: Masks) {
    for block in 0..batch.ends.len() {
        let (place, rounds) = batch.block(block);
        for lane in 0..WIDTH {
            let at = |column: &[Round], round: usize| column[rounds.start + round][lane];
            let live = |round| at(masks.0, round) & masks.1.map_or(!0, |mask| at(mask, round)) != 0;
            let word = match how.over(rounds.len(), |round| at(values, round), live) {
                round if how == Reduction::Lowest && round != how.of_nothing() => {
                    rows[at(batch.rounds, round as usize) as usize]
                }
                word => word,
            };
            results[place + lane].store(word, Ordering::Relaxed);
        }
    }
}
