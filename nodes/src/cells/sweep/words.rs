//! Visits the 64 cells of a word at once, with the result of visiting them in turn.
//!
//! The grains go down the table together, as a mask that each fork splits. At first none
//! sees what the others do. If the moves that come out would have changed an answer, they go down
//! again, each now seeing those moves of the grains before it. A grain depends only on earlier
//! ones, so the first wrong choice moves later with each round, and choices that agree with their
//! own answers are exactly those of the scan. One or two rounds nearly always do.
//!
//! Left to single visits are the grains at the wrapping ends of a line, and any word with a swap,
//! or in which a grain reads a varying attribute of one that this word has just moved or changed.

use std::ops::Range;

use super::rule::Own;
use super::scene::Scene;
use super::table::{Link, Table};
use super::unfold::{Outcome, Question};
use crate::cells::board::{Content, add};
use crate::cells::grains::POSITION;
use floe_graph_core::geometry::grid::{Cell, Place, ones};
use floe_graph_core::program::Words;

const MOST_ROUNDS: usize = 12;
/// Different values of one column among the grains of a word.
const MOST_GROUPS: usize = 8;

/// Room to work in, kept from word to word.
#[derive(Default)]
pub(super) struct Together {
    /// Outcomes, and the grains that chose them in this round.
    choices: Vec<(u32, u64)>,
    /// What the last round's choices do to the grid.
    changes: Changes,
    looks: Vec<Look>,
    /// Offsets at which attributes were read, and by which grains.
    reads: Vec<(Cell, u64)>,
    /// Values, and the grains that have them or read them.
    groups: Vec<(u32, u64)>,
    /// Which of the groups belong to each of the grains' own values that was asked for.
    grouped: Vec<(Own, Range<usize>)>,
    /// Forks still to pass, and the grains that wait at them.
    forks: Vec<(u32, u64)>,
    /// For the whole sweep: of the values that were asked for, those that every grain shares.
    shared: Vec<(Own, Option<u32>)>,
}

/// Which grains of a word must be visited singly. Nothing has been changed.
pub(super) enum Refusal {
    All,
    /// At least the one at this bit.
    Grain(u32),
}

#[derive(Default)]
struct Changes {
    vacated: u64,
    /// Offsets along X, lines, and the grains that move so.
    moves: Vec<(i32, u64, u64)>,
}

struct Look {
    offset: Cell,
    askers: u64,
    /// Where there are grains on the board, and where the askers saw some.
    before: u64,
    seen: u64,
}

/// One word of a sweep.
pub(super) struct Word {
    pub index: usize,
    /// The cell of bit 0.
    pub first: Cell,
    pub grains: u64,
    pub leftwards: bool,
}

impl Together {
    pub fn start_sweep(&mut self) {
        self.shared.clear();
    }

    /// Makes all the word's visits.
    #[inline(always)]
    pub fn visit(
        &mut self,
        word: &Word,
        table: &mut Table,
        scene: &mut Scene,
    ) -> Result<(), Refusal> {
        self.groups.clear();
        self.grouped.clear();
        self.changes.clear();
        for round in 0..MOST_ROUNDS {
            self.choose(word, table, scene)?;
            self.changes.set(&self.choices, table);
            let misled = self.looks.iter().fold(0, |misled, look| {
                let seen = self.changes.seen(look.before, look.offset, word.leftwards);
                misled | (seen ^ look.seen) & look.askers
            });
            if misled == 0 {
                let is_sound = self.reads_hold(word, table);
                return is_sound.then(|| self.carry_out(word, table, scene)).ok_or(Refusal::All);
            }
            if round % 4 == 1 {
                self.guess_dominoes(word, misled);
                self.changes.set(&self.choices, table);
            }
        }
        Err(Refusal::All)
    }

    /// Whether every grain that was read is still as the board and the cloud have it.
    #[inline(always)]
    fn reads_hold(&self, word: &Word, table: &Table) -> bool {
        self.reads.iter().all(|&(offset, readers)| {
            let stores =
                |choice: &&(u32, u64)| !table.outcomes[choice.0 as usize].stores.is_empty();
            let changed = self.choices.iter().filter(stores).fold(0, |all, choice| all | choice.1);
            let changed = if line_of(offset) == 0 { changed } else { 0 };
            let arrived = self.changes.seen(0, offset, word.leftwards);
            (arrived | earlier(changed, -offset[0], word.leftwards)) & readers == 0
        })
    }

    /// A grain that takes its neighbour's place often makes that one do the same to the next, which
    /// would take a round for each. So this guesses that a misled grain, and all that follow it
    /// without a gap, do as the grain before them. A wrong guess only costs a round.
    fn guess_dominoes(&mut self, word: &Word, misled: u64) {
        let in_order = |mask: u64| if word.leftwards { mask.reverse_bits() } else { mask };
        let grains = in_order(word.grains);
        for leader in 0..self.choices.len() {
            let starts = in_order(misled) & in_order(self.choices[leader].1) << 1;
            let followers = in_order(grains & !grains.wrapping_add(starts) | starts);
            self.choices.iter_mut().for_each(|choice| choice.1 &= !followers);
            self.choices[leader].1 |= followers;
        }
    }

    #[inline(always)]
    fn choose(&mut self, word: &Word, table: &mut Table, scene: &Scene) -> Result<(), Refusal> {
        self.choices.clear();
        self.looks.clear();
        self.reads.clear();
        self.forks.clear();
        self.send(table.root, word.grains, table)?;
        while let Some((fork, askers)) = self.forks.pop() {
            match table.forks[fork as usize].question {
                Question::Own(own) => {
                    let groups = self.group_own(own, word, table, scene)?;
                    self.send_groups(fork, groups, askers, table)?;
                }
                Question::Look(offset) => {
                    let window = scene.board.window(add(word.first, offset));
                    if window.unknown & askers != 0 {
                        return Err(Refusal::Grain((window.unknown & askers).trailing_zeros()));
                    }
                    let seen = self.changes.seen(window.grains, offset, word.leftwards);
                    self.looks.push(Look { offset, askers, before: window.grains, seen });
                    let blocked = window.walls | window.outside;
                    for (content, cells) in [
                        (Content::Empty, !seen & !blocked),
                        (Content::Grain, seen & !blocked),
                        (Content::Wall, window.walls),
                        (Content::Outside, window.outside),
                    ] {
                        if cells & askers != 0 {
                            self.send(table.follow(fork, content as u32), cells & askers, table)?;
                        }
                    }
                }
                Question::Read(offset, column) => {
                    if let Some(value) = self.shared(Own::Column(column), table, scene) {
                        self.send(table.follow(fork, value), askers, table)?;
                        continue;
                    }
                    let first = add(word.first, offset);
                    let window = scene.board.window(first);
                    if askers & !window.grains != 0 {
                        return Err(Refusal::All);
                    }
                    let Place::Inside(start) = scene.board.grid.place([0, first[1], first[2]])
                    else {
                        return Err(Refusal::All);
                    };
                    let rows = scene.board.rows[scene.board.grid.word(start)..].as_flattened();
                    let values = &scene.columns[column][..];
                    let value_at = |x: u32| values[rows[(first[0] + x as i32) as usize] as usize];
                    let groups = self.group(askers, value_at)?;
                    self.reads.push((offset, askers));
                    self.send_groups(fork, groups, askers, table)?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn send(&mut self, link: Link, grains: u64, table: &Table) -> Result<(), Refusal> {
        let (list, index) = match link {
            Link::Stay => return Ok(()),
            Link::Fork(fork) => (&mut self.forks, fork),
            Link::Outcome(index) if !table.outcomes[index as usize].swaps => {
                (&mut self.choices, index)
            }
            _ => return Err(Refusal::All),
        };
        match list.iter_mut().find(|entry| entry.0 == index) {
            Some(entry) => entry.1 |= grains,
            None => list.push((index, grains)),
        }
        Ok(())
    }

    fn send_groups(
        &mut self,
        fork: u32,
        groups: Range<usize>,
        askers: u64,
        table: &mut Table,
    ) -> Result<(), Refusal> {
        for group in groups {
            let (value, grains) = self.groups[group];
            if grains & askers != 0 {
                self.send(table.follow(fork, value), grains & askers, table)?;
            }
        }
        Ok(())
    }

    /// The value that every grain has throughout the sweep, if there is one. In a cloud of one
    /// material there mostly is, and then it need not be fetched for each.
    #[inline]
    fn shared(&mut self, own: Own, table: &Table, scene: &Scene) -> Option<u32> {
        if let Some(&(_, value)) = self.shared.iter().find(|shared| shared.0 == own) {
            return value;
        }
        let mut written = table.rule.stores.iter().map(|&(column, _)| column).chain(POSITION);
        let value = scene.own(own).shared().filter(|_| !written.any(|it| own == Own::Column(it)));
        self.shared.push((own, value));
        value
    }

    fn group_own(
        &mut self,
        own: Own,
        word: &Word,
        table: &Table,
        scene: &Scene,
    ) -> Result<Range<usize>, Refusal> {
        if let Some((_, groups)) = self.grouped.iter().find(|grouped| grouped.0 == own) {
            return Ok(groups.clone());
        }
        let rows = &scene.board.rows[word.index];
        let groups = match self.shared(own, table, scene).map_or(scene.own(own), Words::One) {
            Words::Each(values) => {
                self.group(word.grains, |x| values[rows[x as usize % 64] as usize])?
            }
            Words::One(value) => {
                self.groups.push((value, word.grains));
                self.groups.len() - 1..self.groups.len()
            }
        };
        self.grouped.push((own, groups.clone()));
        Ok(groups)
    }

    /// Adds the groups that split some grains by a value, and says which those are.
    #[inline]
    fn group(
        &mut self,
        mut left: u64,
        value_at: impl Fn(u32) -> u32,
    ) -> Result<Range<usize>, Refusal> {
        let start = self.groups.len();
        while left != 0 {
            if self.groups.len() - start == MOST_GROUPS {
                return Err(Refusal::All);
            }
            // The bits in which any value differs, and in which all that differ do. If those are
            // the same, as for a bool, the others are one group and need no second pass.
            let value = value_at(left.trailing_zeros());
            let (mut others, mut any, mut all) = (0, 0, !0);
            for x in ones(left) {
                let difference = value_at(x) ^ value;
                others |= u64::from(difference != 0) << x;
                any |= difference;
                all &= difference | u32::from(difference == 0).wrapping_neg();
            }
            self.groups.push((value, left & !others));
            left = others;
            if any == all {
                self.groups.push((value ^ any, others));
                break;
            }
        }
        Ok(start..self.groups.len())
    }

    #[inline(always)]
    fn carry_out(&self, word: &Word, table: &Table, scene: &mut Scene) {
        if self.choices.is_empty() {
            return;
        }
        // A copy, since a grain may move to where another of this word was.
        let rows = scene.board.rows[word.index];
        scene.board.grains[word.index] &= !self.changes.vacated;
        for &(outcome, grains) in &self.choices {
            let Outcome { stores, path, gone, presses, .. } = &table.outcomes[outcome as usize];
            let rows_of = || ones(grains).map(|x| rows[x as usize % 64] as usize);
            for &(column, source) in stores {
                rows_of().for_each(|row| scene.store(column, row, source));
            }
            if *gone {
                scene.gone.extend(rows_of().map(|row| row as u32));
            } else if let [offset] = path[..] {
                shift(scene, add(word.first, offset), offset, grains, &rows);
                let end = |x: u32| add(add(word.first, offset), [x as i32, 0, 0]);
                ones(if *presses { grains } else { 0 }).for_each(|x| scene.press(end(x)));
            } else if *presses {
                scene.queue.pressing[word.index] |= grains;
            }
        }
    }
}

/// Puts the `grains` of a word into empty cells, such that bit 0 would land in `first`.
#[inline(always)]
fn shift(scene: &mut Scene, first: Cell, offset: Cell, grains: u64, rows: &[u32; 64]) {
    let board = &mut *scene.board;
    let Place::Inside(start) = board.grid.place([0, first[1], first[2]]) else { return };
    let line = board.grid.word(start);
    let spread = u128::from(grains) << (first[0] & 63);
    for (word, bits) in
        [(first[0] >> 6, spread as u64), ((first[0] >> 6) + 1, (spread >> 64) as u64)]
    {
        if bits != 0 {
            board.grains[line + word as usize] |= bits;
        }
    }
    let cells = board.rows[line..].as_flattened_mut();
    let (heights, height) = (&mut scene.columns[POSITION[1]][..], (start[1] as f32).to_bits());
    for x in ones(grains) {
        let row = rows[x as usize % 64];
        cells[(first[0] + x as i32) as usize] = row;
        heights[row as usize] = height;
    }
    for (axis, at, slope) in [(0, first[0], 1), (2, start[2], 0)] {
        if offset[axis] != 0 {
            let column = &mut scene.columns[POSITION[axis]][..];
            for x in ones(grains) {
                column[rows[x as usize % 64] as usize] = ((at + slope * x as i32) as f32).to_bits();
            }
        }
    }
}

impl Changes {
    fn clear(&mut self) {
        self.vacated = 0;
        self.moves.clear();
    }

    #[inline(always)]
    fn set(&mut self, choices: &[(u32, u64)], table: &Table) {
        self.clear();
        for &(outcome, grains) in choices {
            let outcome = &table.outcomes[outcome as usize];
            if let [offset] = &outcome.path[..] {
                self.moves.push((offset[0], line_of(*offset), grains));
            } else if !outcome.gone {
                continue;
            }
            self.vacated |= grains;
        }
    }

    /// For each grain, whether it finds a grain at `offset` once those before it have acted.
    #[inline(always)]
    fn seen(&self, mut grains: u64, offset: Cell, leftwards: bool) -> u64 {
        if line_of(offset) == 0 {
            grains &= !earlier(self.vacated, -offset[0], leftwards);
        }
        for &(along, line, movers) in &self.moves {
            if line == line_of(offset) {
                grains |= earlier(movers, along - offset[0], leftwards);
            }
        }
        grains
    }
}

/// Names the line that an offset leads to: 0 for the grain's own.
#[inline]
fn line_of([_, y, z]: Cell) -> u64 {
    u64::from(y as u32) | u64::from(z as u32) << 32
}

/// For each grain, the bit of the one `places` to its left, if that one goes first.
#[inline]
fn earlier(mask: u64, places: i32, leftwards: bool) -> u64 {
    match leftwards {
        false if places > 0 => mask.unbounded_shl(places as u32),
        true if places < 0 => mask.unbounded_shr(-places as u32),
        _ => 0,
    }
}
