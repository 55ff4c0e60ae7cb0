//! Goes through the grid in scan order, and visits each grain the fastest way that fits.

use super::fall::Fall;
use super::own::{Lanes, equal_to};
use super::rule::Own;
use super::scene::Scene;
use super::sleep::State;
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
    fall: Option<Fall>,
    values: Vec<u32>,
    answers: Answers,
}

/// The tests of the grains of a word that are visited one by one, made for all of them at once.
#[derive(Default)]
struct Answers {
    /// For each of the rule's tests, if it has been made for this word.
    known: Vec<Option<u64>>,
    room: Vec<Lanes>,
}

impl Answers {
    /// Fewer grains than this are tested singly.
    const FEW: u32 = 4;

    /// For the grain at `x`, which is among those that are `waiting` in the cells that they began in.
    #[inline]
    fn at(
        &mut self,
        test: usize,
        x: u32,
        (word, waiting): (usize, u64),
        scene: &Scene,
    ) -> Option<u32> {
        if self.known[test].is_none() && waiting.count_ones() >= Self::FEW {
            let rows = &scene.board.rows[word];
            let answers = scene.sources().fetch(Own::Test(test), waiting, rows, &mut self.room);
            self.known[test] = Some(!equal_to(0, answers));
        }
        Some(if self.known[test]? >> x & 1 != 0 { u32::MAX } else { 0 })
    }
}

impl Scan {
    /// Rows are outermost, then layers; `reversed` says which axes start at their high end. `ids`
    /// are the grains', and are only needed if the rule has probes.
    pub fn run(&mut self, table: &mut Table, scene: &mut Scene, reversed: [bool; 3], ids: &[u64]) {
        scene.queue.start(scene.board);
        self.fall = Fall::of(table, scene);
        let ([_, height, depth], words) = (table.grid.size, table.grid.words());
        for y in along(height, reversed[1]) {
            for z in along(depth, reversed[2]) {
                let line = table.grid.line([0, y, z]);
                if std::mem::take(&mut scene.sleep.lines[line]) {
                    self.line(([0, y, z], reversed[0]), table, scene, ids);
                } else {
                    scene.pass_over(line * words..(line + 1) * words);
                }
            }
        }
        scene.settle();
    }

    fn line(
        &mut self,
        (start, leftwards): (Cell, bool),
        table: &mut Table,
        scene: &mut Scene,
        ids: &[u64],
    ) {
        let (first, mut rest) = (table.grid.word(start), 0..table.grid.words());
        let mut is_awake = false;
        while let Some(x) = if leftwards { rest.clone().next_back() } else { rest.clone().next() } {
            let (index, mut done) = (first + x, 0);
            let (grains, state) = (scene.queue.due[index], scene.sleep.words[index]);
            if let Some(fall) = self.fall.filter(|_| grains != 0 && state != State::Asleep) {
                done = fall.take(scene, start, rest.clone(), leftwards);
            }
            if done == 0 {
                let first = add(start, [x as i32 * 64, 0, 0]);
                self.turn(&Word { index, first, grains, leftwards }, table, scene, ids);
                (is_awake, done) = (is_awake || scene.sleep.words[index] != State::Asleep, 1);
            }
            rest =
                if leftwards { rest.start..rest.end - done } else { rest.start + done..rest.end };
        }
        scene.sleep.lines[table.grid.line(start)] |= is_awake;
    }

    #[inline(always)]
    fn turn(&mut self, word: &Word, table: &mut Table, scene: &mut Scene, ids: &[u64]) {
        let index = word.index;
        scene.sleep.words[index] = match scene.sleep.words[index] {
            _ if word.grains | scene.board.grains[index] == 0 => {
                scene.sleep.pressing[index] = 0;
                State::Asleep
            }
            State::Stirred => State::Drowsy,
            State::Drowsy => match self.together.rest(word, table, scene) {
                Some(pressing) => {
                    scene.sleep.pressing[index] = pressing;
                    State::Asleep
                }
                None => State::Restless,
            },
            state => state,
        };
        if scene.sleep.words[index] == State::Asleep {
            scene.pass_over(index..index + 1);
        } else if word.grains != 0 {
            self.visit(word, table, scene, ids);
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
        scene.settle();
        self.answers.known.clear();
        self.answers.known.resize(table.rule.tests.len(), None);
        while grains != 0 {
            let x = if word.leftwards { grains.ilog2() } else { grains.trailing_zeros() };
            let waiting = grains & !scene.queue.displaced[word.index];
            grains &= !(1 << x);
            let (row, cell) = scene.take_turn(word.index, add(word.first, [x as i32, 0, 0]));
            let is_watched = table.rule.probes.iter().any(|(tap, ..)| tap.wants(ids[row]));
            let own = |own: Own, scene: &Scene| {
                let known = match own {
                    Own::Test(test) if waiting >> x & 1 != 0 => {
                        self.answers.at(test, x, (word.index, waiting), scene)
                    }
                    _ => None,
                };
                known.unwrap_or_else(|| scene.sources().at(own, row, &mut self.values))
            };
            if !is_watched && look_up(table, scene, (row, cell), own).is_some() {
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

fn along(count: i32, is_reversed: bool) -> impl Iterator<Item = i32> {
    (0..count).map(move |at| if is_reversed { count - 1 - at } else { at })
}

/// Visits one grain by the table, or returns `None` having changed nothing.
#[inline]
fn look_up(
    table: &mut Table,
    scene: &mut Scene,
    (row, cell): (usize, Cell),
    mut value: impl FnMut(Own, &Scene) -> u32,
) -> Option<()> {
    let mut link = table.root;
    while let Link::Fork(fork) = link {
        let answer = match table.forks[fork as usize].question {
            Question::Own(own) => value(own, scene),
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
        scene.store(column, (row, cell), source);
    }
    let hop = |here, &offset| scene.hop(row, here, add(cell, offset));
    if let Some(end) = outcome.path.iter().try_fold(cell, hop) {
        scene.end_visit(row, end, outcome.gone, outcome.presses);
    }
    Some(())
}
