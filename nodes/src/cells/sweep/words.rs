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

use super::own::{Lanes, equal_to, gather};
use super::rule::Own;
use super::scene::Scene;
use super::table::{Link, Table};
use super::unfold::{Outcome, Question, Source};
use crate::cells::board::{Content, Window, add};
use floe_graph_core::geometry::grid::{Cell, Place, ones};

const MOST_ROUNDS: usize = 12;
/// Different values of one column among the grains of a word.
const MOST_GROUPS: usize = 8;
/// Coins to toss both ways, to find out whether a word is at rest.
const MOST_TOSSES: usize = 24;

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
    /// The grains that chose to do nothing.
    stayed: u64,
    lanes: Vec<Lanes>,
    /// What the word has seen of the board at each offset, which no round changes.
    windows: Vec<(Cell, Window)>,
    /// How many of those are from earlier rounds.
    earlier_windows: usize,
    /// Whether the last word that misled any grain was a row of dominoes. The next likely is too.
    had_dominoes: bool,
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
    /// The grains that pass on pressure, if that is all that any will do until something near changes.
    pub fn rest(&mut self, word: &Word, table: &mut Table, scene: &mut Scene) -> Option<u64> {
        self.start();
        table.rule.probes.is_empty().then_some(())?;
        self.choose::<true>(word, table, scene).ok()?;
        let (rows, mut by_pressing) = (&scene.board.rows[word.index], [self.stayed, 0]);
        for &(outcome, grains) in &self.choices {
            let Outcome { stores, path, gone, presses, .. } = &table.outcomes[outcome as usize];
            let is_there = |&(column, source): &(usize, Source)| {
                let has =
                    |x: u32| Source::Constant(scene.columns[column][rows[x as usize] as usize]);
                scene.knowledge.is_steady(Own::Column(column))
                    && ones(grains).all(|x| has(x) == source)
            };
            (path.is_empty() && !gone && stores.iter().all(is_there)).then_some(())?;
            by_pressing[usize::from(*presses)] |= grains;
        }
        let [idle, pressing] = by_pressing;
        let offsets = self.looks.iter().map(|look| look.offset);
        (idle & pressing == 0 && scene.sleep.admits(offsets)).then_some(pressing)
    }

    #[inline(always)]
    fn start(&mut self) {
        self.groups.clear();
        self.grouped.clear();
        self.changes.clear();
        self.windows.clear();
    }

    #[inline(always)]
    fn window(&mut self, word: &Word, offset: Cell, scene: &Scene) -> Window {
        let earlier = &self.windows[..self.earlier_windows];
        if let Some(&(_, window)) = earlier.iter().find(|known| known.0 == offset) {
            return window;
        }
        let window = scene.board.window(add(word.first, offset));
        self.windows.push((offset, window));
        window
    }

    /// Makes all the word's visits.
    #[inline(always)]
    pub fn visit(
        &mut self,
        word: &Word,
        table: &mut Table,
        scene: &mut Scene,
    ) -> Result<(), Refusal> {
        self.start();
        let guesses_at_once = self.had_dominoes;
        for round in 0..MOST_ROUNDS {
            self.choose::<false>(word, table, scene)?;
            self.changes.set(&self.choices, table);
            let misled = self.looks.iter().fold(0, |misled, look| {
                let seen = self.changes.seen(look.before, look.offset, word.leftwards);
                misled | (seen ^ look.seen) & look.askers
            });
            if misled == 0 {
                if !self.reads_hold(word, table) {
                    break;
                }
                self.carry_out(word, table, scene);
                return Ok(());
            }
            if round % 4 == usize::from(!guesses_at_once) {
                self.had_dominoes = self.guess_dominoes(word, misled) || !guesses_at_once;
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
    /// without a gap, do as the grain before them. A wrong guess only costs a round. Says
    /// whether any row was longer than one grain.
    fn guess_dominoes(&mut self, word: &Word, misled: u64) -> bool {
        let mut all = 0;
        let in_order = |mask: u64| if word.leftwards { mask.reverse_bits() } else { mask };
        let grains = in_order(word.grains);
        for leader in 0..self.choices.len() {
            let starts = in_order(misled) & in_order(self.choices[leader].1) << 1;
            let followers = in_order(grains & !grains.wrapping_add(starts) | starts);
            self.choices.iter_mut().for_each(|choice| choice.1 &= !followers);
            self.choices[leader].1 |= followers;
            all |= followers;
        }
        all & !misled != 0
    }

    /// With `EVER`, it finds all that the grains may choose in later sweeps too.
    #[inline(always)]
    fn choose<const EVER: bool>(
        &mut self,
        word: &Word,
        table: &mut Table,
        scene: &mut Scene,
    ) -> Result<(), Refusal> {
        let mut tosses = 0..MOST_TOSSES;
        (self.stayed, self.earlier_windows) = (0, self.windows.len());
        self.choices.clear();
        self.looks.clear();
        self.reads.clear();
        self.forks.clear();
        // Where all that asked go the same way, they need not wait their turn.
        let mut onwards = Some((table.root, word.grains));
        loop {
            let (fork, askers) = match onwards.take() {
                Some((Link::Fork(fork), askers)) if self.forks.is_empty() => (fork, askers),
                other => {
                    other.map_or(Ok(()), |(link, askers)| self.send(link, askers, table))?;
                    let Some(waiting) = self.forks.pop() else { return Ok(()) };
                    waiting
                }
            };
            match table.forks[fork as usize].question {
                Question::Own(own) if EVER && !scene.knowledge.is_steady(own) => {
                    tosses
                        .next()
                        .filter(|_| table.rule.bools.contains(&own))
                        .ok_or(Refusal::All)?;
                    for answer in [0, u32::MAX] {
                        self.send(table.follow(fork, answer), askers, table)?;
                    }
                }
                Question::Read(_, column)
                    if EVER && !scene.knowledge.is_steady(Own::Column(column)) =>
                {
                    return Err(Refusal::All);
                }
                Question::Own(own) if let Some(value) = scene.shared(own) => {
                    onwards = Some((table.follow(fork, value), askers));
                }
                Question::Own(own) => {
                    let groups = self.group_own(own, word, scene)?;
                    self.send_groups(fork, groups, askers, table)?;
                }
                Question::Look(offset) => {
                    let mut window = self.window(word, offset, scene);
                    if EVER {
                        window = scene.board.wrapped(window, add(word.first, offset), askers);
                    } else if window.unknown & askers != 0 {
                        return Err(Refusal::Grain((window.unknown & askers).trailing_zeros()));
                    }
                    let seen = self.changes.seen(window.grains, offset, word.leftwards);
                    self.looks.push(Look { offset, askers, before: window.grains, seen });
                    let blocked = window.walls | window.outside;
                    if askers & (seen | blocked) == 0 {
                        onwards = Some((table.follow(fork, Content::Empty as u32), askers));
                        continue;
                    }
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
                    if let Some(value) = scene.shared(Own::Column(column)) {
                        onwards = Some((table.follow(fork, value), askers));
                        continue;
                    }
                    let first = add(word.first, offset);
                    let window = self.window(word, offset, scene);
                    if askers & !window.grains != 0 {
                        return Err(Refusal::All);
                    }
                    let Place::Inside(start) = scene.board.grid.place([0, first[1], first[2]])
                    else {
                        return Err(Refusal::All);
                    };
                    scene.settle();
                    let rows = scene.board.rows[scene.board.grid.word(start)..].as_flattened();
                    let (skipped, mut values) = (askers.trailing_zeros(), [0; _]);
                    let rows = &rows[(first[0] + skipped as i32) as usize..];
                    gather(&scene.columns[column], askers >> skipped, rows, &mut values);
                    let groups = group(&mut self.groups, askers >> skipped, &values)?;
                    self.groups[groups.clone()].iter_mut().for_each(|group| group.1 <<= skipped);
                    self.reads.push((offset, askers));
                    self.send_groups(fork, groups, askers, table)?;
                }
            }
        }
    }

    #[inline(always)]
    fn send(&mut self, link: Link, grains: u64, table: &Table) -> Result<(), Refusal> {
        let (list, index) = match link {
            Link::Stay => {
                self.stayed |= grains;
                return Ok(());
            }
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

    fn group_own(&mut self, own: Own, word: &Word, scene: &Scene) -> Result<Range<usize>, Refusal> {
        if let Some((_, groups)) = self.grouped.iter().find(|grouped| grouped.0 == own) {
            return Ok(groups.clone());
        }
        let rows = &scene.board.rows[word.index];
        let values = scene.sources().fetch(own, word.grains, rows, &mut self.lanes);
        let groups = group(&mut self.groups, word.grains, values)?;
        self.grouped.push((own, groups.clone()));
        Ok(groups)
    }

    #[inline(always)]
    fn carry_out(&self, word: &Word, table: &Table, scene: &mut Scene) {
        if self.choices.is_empty() {
            return;
        }
        scene.board.grains[word.index] &= !self.changes.vacated;
        scene.stir_word(word.first, self.changes.vacated);
        for &(outcome, grains) in &self.choices {
            let Outcome { stores, path, gone, presses, .. } = &table.outcomes[outcome as usize];
            for &(column, source) in stores {
                scene.store_word(column, word, grains, source);
            }
            if *gone {
                let rows = &scene.board.rows[word.index];
                scene.gone.extend(ones(grains).map(|x| rows[x as usize % 64]));
            } else if let [offset] = path[..] {
                shift(scene, word, offset, grains);
                let end = |x: u32| add(add(word.first, offset), [x as i32, 0, 0]);
                ones(if *presses { grains } else { 0 }).for_each(|x| scene.press(end(x)));
            } else if *presses {
                scene.queue.pressing[word.index] |= grains;
            }
        }
    }
}

/// Adds the groups that split some grains by their values, and says which those are.
fn group(
    groups: &mut Vec<(u32, u64)>,
    mut left: u64,
    values: &Lanes,
) -> Result<Range<usize>, Refusal> {
    let start = groups.len();
    while left != 0 {
        if groups.len() - start == MOST_GROUPS {
            return Err(Refusal::All);
        }
        let value = values[left.trailing_zeros() as usize];
        let equal = equal_to(value, values);
        groups.push((value, left & equal));
        left &= !equal;
    }
    Ok(start..groups.len())
}

/// Puts some `grains` of a word into the empty cells at `offset`.
#[inline(always)]
fn shift(scene: &mut Scene, word: &Word, offset: Cell, grains: u64) {
    let (board, [x, y, z]) = (&mut *scene.board, add(word.first, offset));
    let Place::Inside(start) = board.grid.place([0, y, z]) else { return };
    let (line, first) = (board.grid.word(start), [x, start[1], start[2]]);
    let spread = u128::from(grains) << (x & 63);
    for (word, bits) in [(x >> 6, spread as u64), ((x >> 6) + 1, (spread >> 64) as u64)] {
        if bits != 0 {
            board.grains[line + word as usize] |= bits;
        }
    }
    scene.trail.add(&board.grid, word.index, [offset, first], [grains]);
    scene.stir_word(first, grains);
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
