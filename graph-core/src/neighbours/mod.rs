//! Finds each particle's neighbours, runs a tape over the pairs, and reduces the results.
//!
//! The particles that can be found are sorted into cells (`grid`). Each thread then takes some
//! particles, lists their pairs as columns (`pairs`), and runs the ordinary tape over those, so
//! per-neighbour math is as vectorised as any other. No list of all pairs is ever kept.

mod grid;
mod pairs;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use crate::compile::program::Source;
use crate::exec::{Tape, Words, gather, reduce, share, worth_waking};
use crate::ir::{Elements, Reduction};
use crate::runtime::{Column, OutOfMemory, Readable};
use grid::Grid;
use pairs::{Pairs, QUERIES};

/// One search, and all that is reduced over its pairs.
pub struct Search {
    pub(crate) own: Elements,
    pub(crate) other: Elements,
    /// The centre's x, y and z, the radius, and how many nearest to keep (0 for all); then the
    /// others' x, y and z, and whether each can be found.
    pub(crate) operands: [Source; 9],
    /// Which particles search.
    pub(crate) live: Source,
    /// The first columns of the tape.
    pub(crate) inputs: Vec<PairColumn>,
    pub(crate) tape: Tape,
    pub(crate) reductions: Vec<PairReduction>,
}

impl Search {
    /// The first operand that belongs to the other particles.
    pub(crate) const OTHER: usize = 5;
}

#[derive(Clone, Copy)]
pub(crate) enum PairColumn {
    Offset(usize),
    Own(Source),
    Other(Source),
}

pub(crate) struct PairReduction {
    pub how: Reduction,
    /// Columns of the tape.
    pub values: usize,
    pub mask: Option<usize>,
    /// A temporary column.
    pub to: usize,
}

#[derive(Default)]
pub(crate) struct Workspace {
    grid: Grid,
    /// For each of the search's inputs that is a value of the others, that value in cell order.
    sorted: Vec<Column>,
    /// All the reductions of the first query, then of the second, and so on.
    results: Vec<AtomicU32>,
    queries: usize,
    threads_used: usize,
    threads: Vec<Pairs>,
}

/// What every thread of a search reads.
struct Job<'a> {
    search: &'a Search,
    readable: Readable<'a>,
    grid: &'a Grid,
    sorted: &'a [Column],
    results: &'a [AtomicU32],
    /// The own operands.
    own: [Words<'a>; Search::OTHER],
    live: Words<'a>,
}

impl Workspace {
    pub fn search(
        &mut self,
        search: &Search,
        readable: Readable,
        threads: usize,
        cancel: &AtomicBool,
    ) -> Result<(), OutOfMemory> {
        let queries = readable.rows(search.own).len();
        self.queries = queries;
        if queries == 0 {
            return Ok(());
        }
        let own = std::array::from_fn(|i| readable.words(search.operands[i], search.own));
        let other = |i: usize| readable.words(search.operands[Search::OTHER + i], search.other);
        let live = readable.words(search.live, search.own);
        let (radius, nearest) = (own[3], own[4]);
        let radius = match radius {
            Words::One(radius) => f32::from_bits(radius),
            Words::Each(_) => {
                let searching = reduce(Reduction::IntSum, queries, Words::One(1), live).max(1);
                f32::from_bits(reduce(Reduction::Sum, queries, radius, live)) / searching as f32
            }
        };
        let nearest = (reduce(Reduction::IntMax, queries, nearest, live) as i32).max(0) as usize;
        let others = readable.rows(search.other).len();
        let threads = worth_waking(threads, queries, 150 + 10 * search.tape.cost);
        self.threads_used = threads;
        self.grid.sort(
            others,
            [0, 1, 2].map(other),
            other(3),
            (queries, radius, nearest),
            threads,
        )?;

        self.sorted.resize_with(self.sorted.len().max(search.inputs.len()), Column::default);
        for (sorted, input) in self.sorted.iter_mut().zip(&search.inputs) {
            if let PairColumn::Other(source) = *input {
                let words = readable.words(source, search.other);
                sorted.set_len(self.grid.count)?;
                gather(threads, sorted, &self.grid.rows, |row| words.at(row));
            }
        }
        let results = queries * search.reductions.len();
        let more = results.saturating_sub(self.results.len());
        self.results.try_reserve(more).map_err(|_| OutOfMemory(queries))?;
        self.results.extend((0..more).map(|_| AtomicU32::new(0)));

        let (grid, sorted, results) = (&self.grid, &self.sorted[..], &self.results[..]);
        let job = Job { search, readable, grid, sorted, results, own, live };
        self.threads.resize_with(self.threads.len().max(threads), Pairs::default);
        share(&mut self.threads[..threads], queries.div_ceil(QUERIES), |pairs, task| {
            if !cancel.load(Ordering::Relaxed) {
                pairs.run(&job, task * QUERIES..queries.min((task + 1) * QUERIES));
            }
        });
        self.threads.iter_mut().find_map(|pairs| pairs.failure.take()).map_or(Ok(()), Err)
    }

    /// Puts the last search's results into their columns, in row order.
    pub fn deliver(&self, search: &Search, temporaries: &mut [Column]) -> Result<(), OutOfMemory> {
        let width = search.reductions.len();
        for (index, reduction) in search.reductions.iter().enumerate() {
            let column = &mut temporaries[reduction.to];
            column.set_len(self.queries)?;
            let result = |query: usize| self.results[query * width + index].load(Ordering::Relaxed);
            if search.own == search.other {
                gather(self.threads_used, column, &self.grid.slots, result);
            } else {
                column.iter_mut().enumerate().for_each(|(row, to)| *to = result(row));
            }
        }
        Ok(())
    }
}
