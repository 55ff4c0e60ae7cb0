//! A rule as a decision diagram, grown where grains lead it.
//!
//! Each fork asks one question of the grid or the grain, and each end is a finished outcome. Most
//! rules tell only a few cases apart, so after some visits no arithmetic is left. A fork that
//! gets too many different answers sends the rest to the interpreter.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rule::Rule;
use super::unfold::{Outcome, Pause, Question, unfold};
use floe_graph_core::geometry::grid::Grid;

const MOST_FORKS: usize = 1 << 13;
const MOST_ANSWERS: usize = 16;
/// Unfolding recurses through the instructions.
const MOST_INSTRUCTIONS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    Fork(u32),
    Outcome(u32),
    /// The outcome that does nothing.
    Stay,
    Interpret,
    /// No grain has come this way yet.
    Unknown,
}

pub(super) struct Fork {
    pub question: Question,
    /// Where the answers -1 to 6 lead: bools, contents and kinds need no search.
    near: [Link; 8],
    far: Vec<(u32, Link)>,
    pause: Arc<Pause>,
}

pub(super) struct Table {
    pub rule: Arc<Rule>,
    pub grid: Arc<Grid>,
    pub root: Link,
    pub forks: Vec<Fork>,
    pub outcomes: Vec<Outcome>,
    known_forks: FxHashMap<Arc<Pause>, Link>,
    known_outcomes: FxHashMap<Outcome, Link>,
    /// How many visits have found it full.
    misses: usize,
}

impl Table {
    pub fn new(rule: Arc<Rule>, grid: Arc<Grid>) -> Self {
        let (forks, outcomes, known_forks, known_outcomes) = Default::default();
        let root = Link::Interpret;
        let mut table =
            Self { rule, grid, root, forks, outcomes, known_forks, known_outcomes, misses: 0 };
        if table.rule.instructions.len() <= MOST_INSTRUCTIONS {
            table.root = table.grow(None);
        }
        table
    }

    /// Whether it has turned away so many visits that growing a new one costs little beside
    /// them. It may be full of values that never come again, as after a slider was dragged.
    pub fn is_stale(&self) -> bool {
        self.misses > 1_000 * (self.forks.len() + self.outcomes.len())
    }

    /// Where an answer leads. Never to [`Link::Unknown`].
    #[inline]
    pub fn follow(&mut self, fork: u32, answer: u32) -> Link {
        let Fork { near, far, .. } = &self.forks[fork as usize];
        let known = match near.get(answer.wrapping_add(1) as usize) {
            Some(&link) => link,
            None => far.iter().find(|far| far.0 == answer).map_or(Link::Unknown, |far| far.1),
        };
        if known == Link::Unknown { self.learn(fork as usize, answer) } else { known }
    }

    #[cold]
    fn learn(&mut self, index: usize, answer: u32) -> Link {
        let (fork, near) = (&self.forks[index], answer.wrapping_add(1) as usize);
        if self.forks.len() == MOST_FORKS
            || near >= fork.near.len() && fork.far.len() == MOST_ANSWERS
        {
            self.misses += 1;
            return Link::Interpret;
        }
        let pause = fork.pause.clone();
        let link = self.grow(Some((&pause, answer)));
        let fork = &mut self.forks[index];
        match fork.near.get_mut(near) {
            Some(slot) => *slot = link,
            None => fork.far.push((answer, link)),
        }
        link
    }

    fn grow(&mut self, from: Option<(&Pause, u32)>) -> Link {
        match unfold(&self.rule, &self.grid, from) {
            Ok(outcome) if outcome == Outcome::default() => Link::Stay,
            Ok(outcome) => *self.known_outcomes.entry(outcome).or_insert_with_key(|outcome| {
                self.outcomes.push(outcome.clone());
                Link::Outcome(self.outcomes.len() as u32 - 1)
            }),
            Err(pause) => *self.known_forks.entry(Arc::new(pause)).or_insert_with_key(|pause| {
                let (question, pause) = (pause.question, pause.clone());
                let (near, far) = ([Link::Unknown; 8], Vec::new());
                self.forks.push(Fork { question, near, far, pause });
                Link::Fork(self.forks.len() as u32 - 1)
            }),
        }
    }
}
