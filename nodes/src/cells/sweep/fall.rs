//! Free fall: most rules begin by moving a grain into the cell below or above, if that is empty. A
//! word with room for all its grains then needs no table.

use std::ops::Range;

use floe_graph_core::geometry::grid::{Cell, Place};

use super::scene::Scene;
use super::table::{Link, Table};
use super::unfold::{Outcome, Question};
use crate::cells::board::{Board, Content, add};

/// The offset of that cell, which is in another line and the same column.
#[derive(Clone, Copy)]
pub(super) struct Fall(Cell);

impl Fall {
    /// If the rule begins so.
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
        let is_plain = table.outcomes[outcome as usize] == falls && table.rule.probes.is_empty();
        is_plain.then_some(Self(offset))
    }

    /// Takes the turns of the first few `words` of the line that begins at `start`, and says of how many.
    #[inline(always)]
    pub fn take(
        self,
        scene: &mut Scene,
        start: Cell,
        words: Range<usize>,
        leftwards: bool,
    ) -> usize {
        let Scene { board: Board { grid, grains, .. }, queue, sleep, trail, .. } = scene;
        let Place::Inside(end) = grid.place(add(start, self.0)) else { return 0 };
        let (from, to) = (grid.word(start), grid.word(end));
        let [left, entered] = [from, to].map(|line| line + words.start..line + words.end);
        let (due, displaced) = (&mut queue.due[left.clone()], &queue.displaced[left.clone()]);
        let walls = &grid.walls[entered.clone()];
        let Ok([left, entered]) = grains.get_disjoint_mut([left, entered]) else { return 0 };
        let is_free =
            |&x: &usize| due[x] != 0 && due[x] & (entered[x] | walls[x]) | displaced[x] == 0;
        let free = match leftwards {
            true => due.len() - (0..due.len()).rev().take_while(is_free).count()..due.len(),
            false => 0..(0..due.len()).take_while(is_free).count(),
        };
        if free.is_empty() {
            return 0;
        }
        let (first, last) = (words.start + free.start, words.start + free.end - 1);
        let each = due[free.clone()].iter_mut().zip(&mut left[free.clone()]);
        let falling = each.zip(&mut entered[free.clone()]).map(|((due, left), entered)| {
            (*left, *entered) = (*left & !*due, *entered | *due);
            std::mem::take(due)
        });
        trail.add(grid, from + first, [self.0, [first as i32 * 64, end[1], end[2]]], falling);
        for [_, y, z] in [start, end] {
            sleep.stir(grid, [first as i32 * 64, y, z], last as i32 * 64 + 63);
        }
        free.len()
    }
}
