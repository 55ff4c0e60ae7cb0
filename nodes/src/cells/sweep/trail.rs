//! The positions of grains that moved as whole words. A scan must go in order, but these can be
//! written afterwards, by all threads at once.

use std::sync::atomic::Ordering;

use floe_graph_core::base::Column;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::base::threads::{share, worth_waking};
use floe_graph_core::geometry::grid::{Cell, ones};

use crate::cells::board::Board;
use crate::cells::grains::POSITION;

/// Words that a thread takes at a time.
const TASK: usize = 256;

struct Arrivals {
    /// The cell of the word's bit 0.
    first: Cell,
    /// Whether more than their height has changed.
    aside: bool,
    grains: u64,
}

#[derive(Default)]
pub(super) struct Trail(Vec<Arrivals>);

impl Trail {
    #[inline(always)]
    pub fn add(&mut self, first: Cell, grains: u64, aside: bool) {
        self.0.push(Arrivals { first, aside, grains });
    }

    /// A grain that has moved on since then was given its whole position, and so was any that took
    /// its cell, unless that is listed too.
    pub fn write(&mut self, board: &Board, columns: &mut [Column], threads: usize) {
        let [x, y, z] =
            columns.get_disjoint_mut(POSITION).expect("they differ").map(Column::shared);
        let threads = worth_waking(threads, 64 * self.0.len(), 2);
        share(&mut vec![(); threads], self.0.len().div_ceil(TASK), |(), task| {
            vectorised!(_ => for &Arrivals { first, aside, grains } in self.0[task * TASK..].iter().take(TASK) {
                let word = board.grid.word(first);
                let (rows, grains) = (&board.rows[word], grains & board.grains[word]);
                let [height, depth] = [(first[1] as f32).to_bits(), (first[2] as f32).to_bits()];
                for at in ones(grains) {
                    y[rows[at as usize % 64] as usize].store(height, Ordering::Relaxed);
                }
                for at in ones(if aside { grains } else { 0 }) {
                    let row = rows[at as usize % 64] as usize;
                    x[row].store(((first[0] + at as i32) as f32).to_bits(), Ordering::Relaxed);
                    if board.grid.size[2] > 1 {
                        z[row].store(depth, Ordering::Relaxed);
                    }
                }
            });
        });
        self.0.clear();
    }
}
