//! The grid and the cloud during a sweep, and the few ways in which a visit changes them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::own::{Knowledge, Sources};
use super::rule::{Own, Rule};
use super::sleep::Sleep;
use super::trail::Trail;
use super::unfold::Source;
use super::words::Word;
use crate::cells::board::Board;
use crate::cells::grains::{POSITION, centre_of};
use floe_graph_core::base::Column;
use floe_graph_core::geometry::grid::{Cell, Place, bit, ones};
use floe_graph_core::program::Words;

pub(super) struct Scene<'a> {
    pub board: &'a mut Board,
    pub queue: &'a mut Queue,
    pub sleep: &'a mut Sleep,
    pub trail: &'a mut Trail,
    pub knowledge: &'a mut Knowledge,
    pub rule: &'a Rule,
    /// The cloud's. Those of the position agree with the board, but for the trail.
    pub columns: &'a mut [Column],
    pub arguments: &'a [Words<'a>],
    /// The rows of grains that were deleted or fell out.
    pub gone: &'a mut Vec<u32>,
}

/// The visits still to make. A grain's turn comes when the scan reaches the cell that it began in.
#[derive(Default)]
pub(super) struct Queue {
    /// One bit for each cell whose turn is to come.
    pub due: Vec<u64>,
    /// Those of them whose grain another has swapped away.
    pub displaced: Vec<u64>,
    /// The rows of those grains.
    pub displaced_rows: FxHashMap<Cell, usize>,
    /// The cells of the visited grains that pass on pressure, until they have done so.
    pub pressing: Vec<u64>,
}

impl Queue {
    pub fn start(&mut self, board: &Board) {
        self.due.clone_from(&board.grains);
        // Each turn clears its own bit, so a finished sweep leaves none.
        self.displaced.resize(self.due.len(), 0);
        self.pressing.resize(self.due.len(), 0);
    }
}

impl<'a> Scene<'a> {
    /// Call before asking which grain is in a cell whose turn is not to come, or moving one singly.
    #[inline(always)]
    pub fn settle(&mut self) {
        if !self.trail.is_empty() {
            self.trail.follow(self.board, self.columns);
        }
    }

    #[inline]
    pub fn sources(&self) -> Sources<'_> {
        Sources { rule: self.rule, columns: self.columns, arguments: self.arguments }
    }

    /// The value that every grain has throughout the sweep, if there is one.
    #[inline]
    pub fn shared(&mut self, own: Own) -> Option<u32> {
        let Self { rule, columns, arguments, knowledge, .. } = self;
        knowledge.shared(own, Sources { rule, columns, arguments })
    }

    #[inline]
    pub fn store(&mut self, column: usize, (row, cell): (usize, Cell), source: Source) {
        let word = self.words(source).at(row);
        if std::mem::replace(&mut self.columns[column][row], word) != word {
            self.stir(cell);
        }
    }

    /// The same for some `grains` of a word.
    #[inline(always)]
    pub fn store_word(&mut self, column: usize, word: &Word, grains: u64, source: Source) {
        let (first, rows) = (word.first, &self.board.rows[word.index]);
        let (words, column, mut changed) = (self.words(source), &mut self.columns[column][..], 0);
        for x in ones(grains) {
            let row = rows[x as usize % 64] as usize;
            let word = words.at(row);
            changed |= u64::from(std::mem::replace(&mut column[row], word) != word) << x;
        }
        self.stir_word(first, changed);
    }

    #[inline(always)]
    fn words(&self, source: Source) -> Words<'a> {
        match source {
            Source::Constant(word) => Words::One(word),
            Source::Argument(index) => self.arguments[index],
        }
    }

    #[inline]
    fn stir(&mut self, cell: Cell) {
        self.sleep.stir(&self.board.grid, cell, cell[0]);
    }

    /// Says that some of the 64 cells from `first` on have changed.
    #[inline(always)]
    pub fn stir_word(&mut self, [x, y, z]: Cell, cells: u64) {
        if let Some(last) = cells.checked_ilog2() {
            self.sleep.stir(
                &self.board.grid,
                [x + cells.trailing_zeros() as i32, y, z],
                x + last as i32,
            );
        }
    }

    /// Takes the turns of words that are asleep.
    #[inline]
    pub fn pass_over(&mut self, words: Range<usize>) {
        self.queue.due[words.clone()].fill(0);
        if self.rule.press.is_some() {
            self.queue.pressing[words.clone()].copy_from_slice(&self.sleep.pressing[words]);
        }
    }

    /// Takes the turn of a cell: gives the grain that began there, and where it is now.
    #[inline]
    pub fn take_turn(&mut self, word: usize, cell: Cell) -> (usize, Cell) {
        self.queue.due[word] &= !bit(cell);
        if self.queue.displaced[word] & bit(cell) != 0
            && let Some(row) = self.queue.displaced_rows.remove(&cell)
        {
            self.queue.displaced[word] &= !bit(cell);
            return (row, POSITION.map(|axis| f32::from_bits(self.columns[axis][row]) as i32));
        }
        (self.board.rows[word][cell[0] as usize % 64] as usize, cell)
    }

    /// Moves a grain to a cell that is no wall, swapping it with any grain there. Gives its new
    /// cell, or `None` if it fell out.
    #[inline]
    pub fn hop(&mut self, row: usize, from: Cell, to: Cell) -> Option<Cell> {
        let Place::Inside(to) = self.board.grid.place(to) else {
            self.remove(row, from);
            return None;
        };
        if let Some(other) = self.board.grain(to) {
            let word = self.board.grid.word(to);
            if self.queue.due[word] & !self.queue.displaced[word] & bit(to) != 0 {
                self.queue.displaced[word] |= bit(to);
                self.queue.displaced_rows.insert(to, other);
            }
            if self.queue.pressing[word] & bit(to) != 0 {
                self.queue.pressing[word] &= !bit(to);
                self.press(from);
            }
            self.put(other, from);
        } else {
            self.clear(from);
        }
        self.put(row, to);
        Some(to)
    }

    /// Moves a grain to an empty cell inside the grid.
    #[inline]
    pub fn slide(&mut self, row: usize, from: Cell, to: Cell) {
        self.clear(from);
        self.put(row, to);
    }

    #[inline]
    pub fn end_visit(&mut self, row: usize, cell: Cell, is_deleted: bool, presses: bool) {
        if is_deleted {
            self.remove(row, cell);
        } else if presses {
            self.press(cell);
        }
    }

    #[inline]
    pub fn press(&mut self, cell: Cell) {
        if let Place::Inside(cell) = self.board.grid.place(cell) {
            self.queue.pressing[self.board.grid.word(cell)] |= bit(cell);
        }
    }

    pub fn remove(&mut self, row: usize, cell: Cell) {
        self.clear(cell);
        self.gone.push(row as u32);
    }

    #[inline]
    fn clear(&mut self, cell: Cell) {
        self.board.clear(cell);
        self.stir(cell);
    }

    #[inline]
    fn put(&mut self, row: usize, cell: Cell) {
        self.board.put(cell, row);
        self.stir(cell);
        for (column, word) in POSITION.into_iter().zip(centre_of(cell)) {
            self.columns[column][row] = word;
        }
    }
}
