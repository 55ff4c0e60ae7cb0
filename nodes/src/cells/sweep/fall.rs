//! Free fall: most rules begin by moving a grain into the cell below or above, if that is empty. A
//! word with room for all its grains then needs no table.

use std::ops::Range;

use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::grid::{Cell, Place};

use super::own::copy_some;
use super::scene::Scene;
use super::table::{Link, Table};
use super::unfold::{Outcome, Question};
use crate::cells::board::{Content, add};

/// The offset of that cell, which is in another line and the same column.
#[derive(Clone, Copy)]
pub(super) struct Fall(Cell);

impl Fall {
    pub fn of(table: &mut Table, scene: &mut Scene) -> Option<Self> {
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
        (table.outcomes[outcome as usize] == falls && table.rule.probes.is_empty())
            .then_some(Self(offset))
    }

    /// Takes the turns of the first few `words` of the line that begins at `start`, and says of how many.
    #[inline(always)]
    pub fn run(self, scene: &mut Scene, start: Cell, words: Range<i32>, leftwards: bool) -> i32 {
        let Scene { board, queue, sleep, trail, .. } = scene;
        let Place::Inside(end) = board.grid.place(add(start, self.0)) else { return 0 };
        let (from, to) = (board.grid.word(start), board.grid.word(end));
        let is_free = |x: &i32| {
            let [from, to] = [from + *x as usize, to + *x as usize];
            let blocked = board.grains[to] | board.grid.walls[to];
            queue.due[from] != 0 && queue.due[from] & blocked | queue.displaced[from] == 0
        };
        let words = match leftwards {
            true => words.end - words.clone().rev().take_while(is_free).count() as i32..words.end,
            false => words.start..words.start + words.clone().take_while(is_free).count() as i32,
        };
        if words.is_empty() {
            return 0;
        }
        vectorised!(_ => for x in words.clone() {
            let [from, to] = [from + x as usize, to + x as usize];
            let grains = std::mem::take(&mut queue.due[from]);
            board.grains[from] &= !grains;
            board.grains[to] |= grains;
            let [from, to] = board.rows.get_disjoint_mut([from, to]).expect("they are two lines");
            copy_some(grains, from, to);
            trail.add([x * 64, end[1], end[2]], grains, self.0[2] != 0);
        });
        for line in [start, end] {
            sleep.stir(&board.grid, [words.start * 64, line[1], line[2]], words.end * 64 - 1);
        }
        words.len() as i32
    }
}
