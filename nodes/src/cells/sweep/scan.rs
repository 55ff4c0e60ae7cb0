//! Goes through the grid in scan order, and visits each grain the fastest way that fits.

use super::scene::Scene;
use super::table::{Link, Table};
use super::unfold::Question;
use super::visit::interpret;
use super::words::{Refusal, Together, Word};
use crate::cells::board::add;
use floe_graph_core::geometry::grid::Cell;

/// Room to work in, kept from sweep to sweep.
#[derive(Default)]
pub(super) struct Scan {
    together: Together,
    values: Vec<u32>,
}

impl Scan {
    /// Rows are outermost, then layers; `reversed` says which axes start at their high end. `ids`
    /// are the grains', and are only needed if the rule has probes.
    pub fn run(&mut self, table: &mut Table, scene: &mut Scene, reversed: [bool; 3], ids: &[u64]) {
        scene.queue.start(scene.board);
        self.together.start_sweep();
        let counts = [table.grid.words() as i32, table.grid.size[1], table.grid.size[2]];
        let along = |axis: usize| {
            let (count, reversed) = (counts[axis], reversed[axis]);
            (0..count).map(move |at| if reversed { count - 1 - at } else { at })
        };
        for y in along(1) {
            for z in along(2) {
                let line = table.grid.word([0, y, z]);
                for x in along(0) {
                    let index = line + x as usize;
                    let grains = scene.queue.due[index];
                    let word =
                        &Word { index, first: [x * 64, y, z], grains, leftwards: reversed[0] };
                    if grains != 0 {
                        self.visit(word, table, scene, ids);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn visit(&mut self, word: &Word, table: &mut Table, scene: &mut Scene, ids: &[u64]) {
        if !table.rule.probes.is_empty() || scene.queue.displaced[word.index] != 0 {
            return self.one_by_one(word, table, scene, ids);
        }
        match self.together.visit(word, table, scene) {
            Ok(()) => scene.queue.due[word.index] &= !word.grains,
            Err(Refusal::All) => self.one_by_one(word, table, scene, ids),
            Err(Refusal::Grain(x)) => self.round(x, word, table, scene, ids),
        }
    }

    /// Visits the grain at `x` alone, and those before and after it as words of their own.
    #[inline(never)]
    fn round(&mut self, x: u32, word: &Word, table: &mut Table, scene: &mut Scene, ids: &[u64]) {
        let mut parts = [(1 << x) - 1, 1 << x, !1 << x].map(|part: u64| part & word.grains);
        if word.leftwards {
            parts.reverse();
        }
        for grains in parts.into_iter().filter(|&grains| grains != 0) {
            match grains.is_power_of_two() {
                true => self.one_by_one(&Word { grains, ..*word }, table, scene, ids),
                false => self.visit(&Word { grains, ..*word }, table, scene, ids),
            }
        }
    }

    #[inline(never)]
    fn one_by_one(&mut self, word: &Word, table: &mut Table, scene: &mut Scene, ids: &[u64]) {
        let mut grains = word.grains;
        while grains != 0 {
            let x = if word.leftwards { grains.ilog2() } else { grains.trailing_zeros() };
            grains &= !(1 << x);
            let (row, cell) = scene.take_turn(word.index, add(word.first, [x as i32, 0, 0]));
            let is_watched = table.rule.probes.iter().any(|(tap, ..)| tap.wants(ids[row]));
            if !is_watched && look_up(table, scene, row, cell).is_some() {
                continue;
            }
            interpret(&table.rule, scene, row, cell, &mut self.values);
            for (tap, live, parts) in &table.rule.probes {
                if self.values[*live] != 0 && tap.wants(ids[row]) {
                    let words: Vec<u32> = parts.iter().map(|&part| self.values[part]).collect();
                    tap.record(ids[row], &words);
                }
            }
        }
    }
}

/// Visits one grain by the table, or returns `None` having changed nothing.
#[inline]
fn look_up(table: &mut Table, scene: &mut Scene, row: usize, cell: Cell) -> Option<()> {
    let mut link = table.root;
    while let Link::Fork(fork) = link {
        let answer = match table.forks[fork as usize].question {
            Question::Own(own) => scene.own(own).at(row),
            Question::Look(offset) => scene.board.content(add(cell, offset)) as u32,
            Question::Read(offset, column) => {
                scene.columns[column][scene.board.grain(add(cell, offset))?]
            }
        };
        link = table.follow(fork, answer);
    }
    let Link::Outcome(outcome) = link else { return (link == Link::Stay).then_some(()) };
    let outcome = &table.outcomes[outcome as usize];
    for &(column, source) in &outcome.stores {
        scene.store(column, row, source);
    }
    let hop = |here, &offset| scene.hop(row, here, add(cell, offset));
    if let Some(end) = outcome.path.iter().try_fold(cell, hop) {
        scene.end_visit(row, end, outcome.gone, outcome.presses);
    }
    Some(())
}
