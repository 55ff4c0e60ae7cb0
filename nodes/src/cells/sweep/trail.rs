//! The moves of whole words. Only the board's bits are changed in the scan's order. Which grain is
//! in which cell, and each one's position, follow when something asks, on all threads.
//!
//! Until then a grain moves at most once, and a cell gets at most one. So the grid can be cut into
//! bands, and only a move from one band into another has to wait for the rest.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};
use floe_graph_core::base::Column;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::base::threads::{each_in_stretches, worth_waking};
use floe_graph_core::geometry::grid::{Cell, Grid, ones};

use super::own::Lanes;
use crate::cells::board::Board;
use crate::cells::grains::POSITION;

/// Bands for each thread, so that they finish together.
const BANDS: usize = 4;

/// Words side by side whose grains have moved alike.
struct Run {
    /// The numbers of the first word, and of the first in the line that they went to.
    from: u32,
    to: u32,
    /// Where the first word's bit 0 would be.
    first: Cell,
    /// Along which axes they went.
    axes: [bool; 3],
    /// Its part of [`Trail::grains`].
    words: Range<u32>,
}

/// The grains of one word, on their way into a line.
#[derive(Clone, Copy)]
struct Arrival {
    line: usize,
    x: i32,
    grains: u64,
}

#[derive(Default)]
pub(super) struct Trail {
    pub threads: usize,
    /// In the scan's order.
    runs: Vec<Run>,
    grains: Vec<u64>,
    /// For each band, the arrivals in another, with their rows.
    crossings: Vec<Vec<(Arrival, Lanes)>>,
}

impl Trail {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Notes that the grains of the words from number `from` on went by `offset`. Bit 0 would be in
    /// the cell `first`, of a line inside the grid.
    #[inline(always)]
    pub fn add(
        &mut self,
        grid: &Grid,
        from: usize,
        [offset, first]: [Cell; 2],
        grains: impl IntoIterator<Item = u64>,
    ) {
        let (start, to) = (self.grains.len() as u32, grid.word([0, first[1], first[2]]) as u32);
        self.grains.extend(grains);
        let (axes, words) = (offset.map(|along| along != 0), start..self.grains.len() as u32);
        self.runs.push(Run { from: from as u32, to, first, axes, words });
    }

    #[inline(never)]
    pub fn follow(&mut self, board: &mut Board, columns: &mut [Column]) {
        let positions =
            columns.get_disjoint_mut(POSITION).expect("they differ").map(Column::shared);
        let threads = worth_waking(self.threads, 64 * self.grains.len(), 4);
        let Self { runs, grains, crossings, .. } = self;
        let follow = |band: Band, crossings: &mut Vec<_>| {
            vectorised!(simd => band.follow(simd, grains, positions, crossings));
        };
        let mut rest = Band { runs, first: 0, rows: &mut board.rows };
        if threads == 1 {
            follow(rest, &mut Vec::new());
        } else {
            let row = board.grid.words() * board.grid.size[2] as usize;
            let bands =
                Vec::from_iter((1..=BANDS * threads).rev().map(|left| rest.take(left, row)));
            crossings.resize_with(bands.len(), Vec::new);
            let bands = bands.into_iter().zip(&mut *crossings);
            each_in_stretches(threads, bands, |(band, crossings)| follow(band, crossings));
            vectorised!(simd => for (arrival, rows) in crossings.iter_mut().flat_map(|all| all.drain(..)) {
                arrival.enter(simd, &rows, &mut board.rows[arrival.line..]);
            });
        }
        runs.clear();
        grains.clear();
    }
}

/// Some rows of the grid, and the runs that start in them.
#[derive(Default)]
struct Band<'a> {
    runs: &'a [Run],
    /// The number of its first word.
    first: usize,
    rows: &'a mut [Lanes],
}

impl Band<'_> {
    /// Takes the first of so many `parts` off it, with about its share of the moves. The grid has
    /// so many words in a `row`.
    fn take(&mut self, parts: usize, row: usize) -> Self {
        let [start, .., end] = self.runs else { return std::mem::take(self) };
        let height = |run: &Run| run.from as usize / row;
        let share = start.words.start + (end.words.end - start.words.start) / parts as u32;
        let last = height(&self.runs[self.runs.partition_point(|run| run.words.end < share)]);
        if last == height(end) {
            return std::mem::take(self);
        }
        let (rises, Self { runs, first, rows }) = (last < height(end), std::mem::take(self));
        let is_taken = |run: &Run| if rises { height(run) <= last } else { height(run) >= last };
        let (taken, left) = runs.split_at(runs.partition_point(is_taken));
        let cut = (last + usize::from(rises)) * row;
        let (below, above) = rows.split_at_mut(cut - first);
        let (below, above) = ((first, below), (cut, above));
        let (own, rest) = if rises { (below, above) } else { (above, below) };
        *self = Self { runs: left, first: rest.0, rows: rest.1 };
        Self { runs: taken, first: own.0, rows: own.1 }
    }

    #[inline(always)]
    fn follow(
        self,
        simd: impl Simd,
        grains: &[u64],
        positions: [&[AtomicU32]; 3],
        crossings: &mut Vec<(Arrival, Lanes)>,
    ) {
        // A word's moves are in a row, and one may be into a cell that another leaves.
        let (mut source, mut rows) = (usize::MAX, [0; _]);
        for run in self.runs {
            let places = Places::new(run, positions);
            // What was born together and has fallen together still lies together in the cloud.
            let mut together = 0..0;
            let (line, mut x) = (run.to as usize, run.first[0]);
            let words = &grains[run.words.start as usize..run.words.end as usize];
            for (&grains, word) in words.iter().zip(run.from as usize..) {
                if std::mem::replace(&mut source, word) != word {
                    rows = self.rows[word - self.first];
                }
                let arrival = Arrival { line, x, grains };
                match self.rows.get_mut(line.wrapping_sub(self.first)..) {
                    Some(line @ [_, ..]) => arrival.enter(simd, &rows, line),
                    _ => crossings.push((arrival, rows)),
                }
                for at in ones(if run.axes[0] { grains } else { 0 }) {
                    let x = ((x + at as i32) as f32).to_bits();
                    positions[0][rows[at as usize % 64] as usize].store(x, Ordering::Relaxed);
                }
                match unbroken(simd, grains, &rows) {
                    Some(more) if more.start == together.end => together.end = more.end,
                    Some(more) => places.fill(std::mem::replace(&mut together, more)),
                    None => places.write(grains, &rows),
                }
                x += 64;
            }
            places.fill(together);
        }
    }
}

impl Arrival {
    /// `words` start with its line.
    #[inline(always)]
    fn enter(self, simd: impl Simd, rows: &Lanes, words: &mut [Lanes]) {
        let (Self { x, grains, .. }, cells) = (self, words.as_flattened_mut());
        match usize::try_from(x).ok().and_then(|x| cells[x..].first_chunk_mut()) {
            Some(cells) => copy_some(simd, grains, rows, cells),
            None => ones(grains).for_each(|at| cells[(x + at as i32) as usize] = rows[at as usize]),
        }
    }
}

/// Copies the lanes whose bits are set.
#[inline(always)]
fn copy_some<S: Simd>(simd: S, lanes: u64, from: &Lanes, to: &mut Lanes) {
    for (at, (from, to)) in from.as_chunks().0.iter().zip(to.as_chunks_mut().0).enumerate() {
        let [new, old] = [u32x16::load_array_ref(simd, from), u32x16::load_array_ref(simd, to)];
        *to = mask32x16::from_bitmask(simd, lanes >> (16 * at)).select(new, old).into();
    }
}

/// The new height and depth of a run's grains, as far as those have changed, with their columns.
#[derive(Clone, Copy)]
struct Places<'a>([Option<(&'a [AtomicU32], u32)>; 2]);

impl<'a> Places<'a> {
    #[inline(always)]
    fn new(run: &Run, columns: [&'a [AtomicU32]; 3]) -> Self {
        let place = |axis: usize| (columns[axis], (run.first[axis] as f32).to_bits());
        Self([run.axes[1].then_some(place(1)), run.axes[2].then_some(place(2))])
    }

    #[inline(always)]
    fn fill(self, rows: Range<usize>) {
        for &(column, word) in self.0.iter().flatten() {
            // The compiler unrolls no loop of such stores by itself.
            let (eights, rest) = column[rows.clone()].as_chunks::<8>();
            let store = |place: &AtomicU32| place.store(word, Ordering::Relaxed);
            eights.iter().for_each(|eight| eight.iter().for_each(store));
            rest.iter().for_each(store);
        }
    }

    #[inline(always)]
    fn write(self, grains: u64, rows: &Lanes) {
        for &(column, word) in self.0.iter().flatten() {
            for at in ones(grains) {
                column[rows[at as usize % 64] as usize].store(word, Ordering::Relaxed);
            }
        }
    }
}

/// The rows of some grains, which all differ, if they are a range that starts with the first's.
#[inline(always)]
fn unbroken<S: Simd>(simd: S, grains: u64, rows: &Lanes) -> Option<Range<usize>> {
    let (first, count) = (rows[grains.trailing_zeros() as usize % 64], grains.count_ones());
    let mut inside = 0;
    for (at, rows) in rows.as_chunks::<16>().0.iter().enumerate() {
        inside |=
            (u32x16::load_array_ref(simd, rows) - first).simd_lt(count).to_bitmask() << (16 * at);
    }
    (grains & !inside == 0).then_some(first as usize..(first + count) as usize)
}
