//! Free fall: most rules begin by moving a grain into the cell below or above, if that is empty. A
//! word with room for all its grains then needs no table.
//!
//! Only the board's bits are changed in the scan's order. Which grain is where follows later, and
//! since no grain leaves its column, each thread can take a stripe of the grid.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use floe_graph_core::base::Column;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::base::threads::{from_both_ends, worth_waking};
use floe_graph_core::geometry::grid::{Cell, Place, ones};

use super::own::{Lanes, copy_some};
use super::scene::Scene;
use super::table::{Link, Table};
use super::unfold::{Outcome, Question};
use crate::cells::board::{Board, Content, add};
use crate::cells::grains::POSITION;

/// Words side by side that have fallen.
struct Run {
    /// The numbers of two lines, and the row and layer of the second.
    lines: [usize; 2],
    place: [i32; 2],
    words: Range<usize>,
    /// Where their grains start in [`Falls::grains`].
    first: usize,
}

#[derive(Default)]
pub(super) struct Falls {
    /// Of that cell, which is in another line and the same column, if the rule begins so.
    offset: Option<Cell>,
    threads: usize,
    /// Those whose grains have yet to follow, in order.
    runs: Vec<Run>,
    grains: Vec<u64>,
}

fn offset(table: &mut Table, scene: &mut Scene) -> Option<Cell> {
    let (mut link, mut looked) = (table.root, None);
    while let Link::Fork(fork) = link {
        let answer = match table.forks[fork as usize].question {
            Question::Own(own) => scene.shared(own)?,
            Question::Look(offset) if looked.replace(offset).is_none() => Content::Empty as u32,
            _ => return None,
        };
        link = table.follow(fork, answer);
    }
    let (Link::Outcome(outcome), Some(offset @ [0, ..])) = (link, looked) else { return None };
    let falls = Outcome { path: vec![offset], ..Outcome::default() };
    (table.outcomes[outcome as usize] == falls && table.rule.probes.is_empty()).then_some(offset)
}

impl Falls {
    pub fn start(&mut self, table: &mut Table, scene: &mut Scene, threads: usize) {
        (self.offset, self.threads) = (offset(table, scene), threads);
    }

    /// Takes the turns of the first few `words` of the line that begins at `start`, and says of how many.
    #[inline(always)]
    pub fn take(
        &mut self,
        scene: &mut Scene,
        start: Cell,
        words: Range<usize>,
        leftwards: bool,
    ) -> usize {
        let Scene { board: Board { grid, grains, .. }, queue, sleep, .. } = scene;
        let Some(Place::Inside(end)) = self.offset.map(|offset| grid.place(add(start, offset)))
        else {
            return 0;
        };
        let (from, to) = (grid.word(start), grid.word(end));
        let is_free = |x: &usize| {
            let (due, blocked) = (queue.due[from + x], grains[to + x] | grid.walls[to + x]);
            due != 0 && due & blocked | queue.displaced[from + x] == 0
        };
        let words = match leftwards {
            true => words.end - words.clone().rev().take_while(is_free).count()..words.end,
            false => words.start..words.start + words.clone().take_while(is_free).count(),
        };
        if words.is_empty() {
            return 0;
        }
        let first = self.grains.len();
        self.grains.extend(words.clone().map(|x| {
            let falling = std::mem::take(&mut queue.due[from + x]);
            grains[from + x] &= !falling;
            grains[to + x] |= falling;
            falling
        }));
        for [_, y, z] in [start, end] {
            sleep.stir(grid, [words.start as i32 * 64, y, z], words.end as i32 * 64 - 1);
        }
        let (lines, count) = ([grid.line(start), grid.line(end)], words.len());
        self.runs.push(Run { lines, place: [end[1], end[2]], words, first });
        count
    }

    /// Call before anything asks which grain is in a cell, or where a grain is.
    #[inline(always)]
    pub fn settle(&mut self, scene: &mut Scene) {
        if !self.runs.is_empty() {
            self.follow_all(scene.board, scene.columns);
        }
    }

    #[inline(never)]
    fn follow_all(&mut self, board: &mut Board, columns: &mut [Column]) {
        let [_, y, z] =
            columns.get_disjoint_mut(POSITION).expect("they differ").map(Column::shared);
        let (width, positions) = (board.grid.words(), [y, z]);
        let threads = worth_waking(self.threads, 64 * self.grains.len(), 4).min(width);
        // Cutting the grid into stripes takes time for each of its lines.
        if threads == 1 || self.grains.len() < board.rows.len() / width {
            vectorised!(simd => for run in &self.runs {
                let lines = run.lines.map(|line| line * width..(line + 1) * width);
                self.follow(simd, run, 0, board.rows.get_disjoint_mut(lines).expect("they are two"), positions);
            });
        } else {
            let each = width.div_ceil(threads);
            let mut stripes =
                Vec::from_iter((0..width).step_by(each).map(|first| (first, Vec::new())));
            for line in board.rows.chunks_mut(width) {
                stripes
                    .iter_mut()
                    .zip(line.chunks_mut(each))
                    .for_each(|(stripe, part)| stripe.1.push(part));
            }
            from_both_ends(threads, stripes.into_iter(), |(first, mut lines)| {
                vectorised!(simd => for run in &self.runs {
                    let [from, to] = lines.get_disjoint_mut(run.lines).expect("they are two");
                    self.follow(simd, run, first, [from, to], positions);
                });
            });
        }
        self.runs.clear();
        self.grains.clear();
    }

    /// For a stripe of the run's two lines, which starts at the word `first`.
    #[inline(always)]
    fn follow(
        &self,
        simd: impl Simd,
        run: &Run,
        first: usize,
        [from, to]: [&mut [Lanes]; 2],
        positions: [&[AtomicU32]; 2],
    ) {
        let [_, falls @ ..] = self.offset.unwrap_or_default();
        let mut places = (0..2)
            .filter(|&axis| falls[axis] != 0)
            .map(|axis| (positions[axis], (run.place[axis] as f32).to_bits()));
        let places = [places.next(), places.next()];
        let write = |rows: Range<usize>| {
            for (column, word) in places.into_iter().flatten() {
                column[rows.clone()].iter().for_each(|place| place.store(word, Ordering::Relaxed));
            }
        };
        // What was born together and has fallen together still lies together in the cloud.
        let mut together = 0..0;
        for x in run.words.start.max(first)..run.words.end.min(first + from.len()) {
            let (grains, rows) = (self.grains[run.first + x - run.words.start], &from[x - first]);
            copy_some(grains, rows, &mut to[x - first]);
            match unbroken(simd, grains, rows) {
                Some(more) if more.start == together.end => together.end = more.end,
                Some(more) => write(std::mem::replace(&mut together, more)),
                None => {
                    for (column, word) in places.into_iter().flatten() {
                        for at in ones(grains) {
                            column[rows[at as usize % 64] as usize].store(word, Ordering::Relaxed);
                        }
                    }
                }
            }
        }
        write(together);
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
