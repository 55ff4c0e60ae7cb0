//! The linear solve behind pressure and diffusion: conjugate gradients, with a multigrid cycle as
//! the preconditioner (McAdams and others, 2010).
//!
//! It is our own because its sums must have one order on any number of threads.

mod lines;
mod sealed;
mod system;

use floe_graph_core::base::simd::vectorised;
use floe_graph_core::base::threads::{each_in_stretches, worth_waking};
use floe_graph_core::geometry::field::Lattice;
use floe_graph_core::program::{Remembered, Words};

pub use lines::{Around, Grid, dot};
use sealed::Sealed;
pub use system::{Blocker, Face, Level, Terms, Walls};

/// [`sweep_lines`], with the work inlined so that it is compiled for each vector width.
macro_rules! sweep {
    ($threads:expr, $grids:expr, $($work:tt)+) => {
        $crate::fields::solve::sweep_lines($threads, $grids, #[inline(always)] $($work)+)
    };
}
pub(crate) use sweep;

/// It gives up after this many rounds. Five is usual, and a maze takes some dozens.
const MOST_ROUNDS: usize = 200;

/// A solver for as long as lattice, walls and terms stay the same. It changes no result, so a
/// clone of the state starts without it.
#[derive(Default, serde::Deserialize, serde::Serialize)]
pub struct Kept {
    #[serde(skip)]
    solver: Option<Solver>,
}

impl Remembered for Kept {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(Self::default())
    }
}

impl Kept {
    pub fn solver(&mut self, lattice: &Lattice, walls: Words, terms: Terms) -> &mut Solver {
        let walls = Walls::new(lattice, walls);
        match self.solver.take() {
            Some(old) if old.walls == walls && old.terms == terms => self.solver.insert(old),
            old => self.solver.insert(Solver::new(walls, terms, old)),
        }
    }
}

pub struct Solver {
    walls: Walls,
    terms: Terms,
    /// From the field itself to a single cell.
    levels: Vec<Level>,
    scratch: Vec<Scratch>,
    sealed: Sealed,
    direction: Grid,
    /// What is solved for. It starts as a guess.
    pub unknown: Grid,
}

/// One level's right side, its answer, and room to work.
struct Scratch {
    wanted: Grid,
    answer: Grid,
    other: Grid,
}

impl Solver {
    fn new(walls: Walls, terms: Terms, old: Option<Self>) -> Self {
        let finest = Level::finest(&walls, terms);
        let levels = Vec::from_iter(std::iter::successors(Some(finest), Level::coarser));
        let size = levels[0].size;
        let (scratch, direction, unknown) = match old.filter(|old| old.levels[0].size == size) {
            Some(old) => (old.scratch, old.direction, old.unknown),
            None => {
                let scratch = levels.iter().map(|level| {
                    let [wanted, answer, other] = [(); 3].map(|()| Grid::new(level.size));
                    Scratch { wanted, answer, other }
                });
                (scratch.collect(), Grid::new(size), Grid::new(size))
            }
        };
        Self { sealed: Sealed::of(&levels[0]), walls, terms, levels, scratch, direction, unknown }
    }

    pub fn level(&self) -> &Level {
        &self.levels[0]
    }

    /// The system, and its right side and guess, for the caller to fill. Both must be 0 in walls.
    pub fn problem(&mut self) -> (&Level, &mut Grid, &mut Grid) {
        (&self.levels[0], &mut self.scratch[0].wanted, &mut self.unknown)
    }

    /// Goes on until no more than `tolerance` of the right side is left over.
    pub fn solve(&mut self, tolerance: f32, threads: usize) {
        let Self { levels, scratch, sealed, direction, unknown, .. } = self;
        let (level, Scratch { wanted, other: rest, .. }) = (&levels[0], &mut scratch[0]);
        sealed.balance(wanted);
        let [whole, mut left] = sweep!(threads, [&mut *rest], |line, [rest]| {
            let wanted = &wanted.line(line)[..rest.len()];
            level.apply(
                unknown,
                line,
                rest,
                #[inline(always)]
                |at, _, applied| wanted[at] - applied,
            );
            [dot(wanted, wanted), dot(rest, rest)]
        });
        if left < whole {
            std::mem::swap(wanted, rest);
        } else {
            // The guess is worse than none.
            left = whole;
            unknown.clear();
        }
        let enough = whole * f64::from(tolerance).powi(2);
        let mut agreement = 0.0;
        for round in 0..MOST_ROUNDS {
            if left <= enough || !left.is_finite() {
                break;
            }
            let before = std::mem::replace(&mut agreement, cycle(levels, scratch, threads));
            let Scratch { wanted: rest, answer, other: applied } = &mut scratch[0];
            if round == 0 {
                std::mem::swap(direction, answer);
            } else {
                let kept = (agreement / before) as f32;
                sweep!(threads, [&mut *direction], |line, [direction]| {
                    update(direction, answer.line(line), |old, new| new + kept * old);
                    []
                });
            }
            let [curvature] = sweep!(threads, [&mut *applied], |line, [to]| {
                level.apply(direction, line, to, |_, _, applied| applied);
                [dot(to, direction.line(line))]
            });
            let stride = (agreement / curvature) as f32;
            if !(stride.is_finite() && stride > 0.0) {
                break;
            }
            [left] = sweep!(threads, [&mut *unknown, rest], |line, [unknown, rest]| {
                update(unknown, direction.line(line), |old, way| old + stride * way);
                update(rest, applied.line(line), |old, change| old - stride * change);
                [dot(rest, rest)]
            });
        }
        sealed.balance(unknown);
    }
}

#[inline(always)]
fn update(to: &mut [f32], with: &[f32], new: impl Fn(f32, f32) -> f32) {
    let with = &with[..to.len()];
    for at in 0..to.len() {
        to[at] = new(to[at], with[at]);
    }
}

/// One V-cycle from the first level down. Gives the dot product of its right side and its answer.
fn cycle(levels: &[Level], scratch: &mut [Scratch], threads: usize) -> f64 {
    /// Two Jacobi sweeps with these weights are Chebyshev's for the upper five sixths of the spectrum.
    const WEIGHTS: [f32; 2] = [1.7319, 0.5695];
    let (level, (own, coarser)) = (&levels[0], scratch.split_at_mut(1));
    let Scratch { wanted, answer, other } = &mut own[0];
    let first = if coarser.is_empty() { 1.0 } else { WEIGHTS[0] };
    sweep!(threads, [&mut *answer], |line, [answer]| {
        let (wanted, inverses) = (wanted.line(line), level.kind(line).inverses());
        let (wanted, inverses) = (&wanted[..answer.len()], &inverses[..answer.len()]);
        for at in 0..answer.len() {
            answer[at] = first * inverses[at] * wanted[at];
        }
        []
    });
    if coarser.is_empty() {
        return dot(wanted.line(0), answer.line(0));
    }
    let wanted_grid = &*wanted;
    let smooth = |from: &Grid, to: &mut Grid, weight: f32, sums: bool| {
        sweep!(threads, [to], |line, [to]| {
            let (wanted, inverses) = (wanted.line(line), level.kind(line).inverses());
            let (wanted, inverses) = (&wanted[..to.len()], &inverses[..to.len()]);
            wanted_grid.prefetch_after(line);
            level.apply(
                from,
                line,
                to,
                #[inline(always)]
                |at, old, applied| old + weight * inverses[at] * (wanted[at] - applied),
            );
            [if sums { dot(to, wanted) } else { 0.0 }]
        })
    };
    smooth(answer, other, WEIGHTS[1], false);
    level.restrict(other, wanted, &mut coarser[0].wanted, threads);
    cycle(&levels[1..], coarser, threads);
    sweep!(threads, [&mut *other], |line, [to]| {
        let coarse = coarser[0].answer.line(level.coarse_line(line));
        let (pairs, odd) = to.as_chunks_mut::<2>();
        let change = &coarse[..pairs.len()];
        for at in 0..pairs.len() {
            pairs[at] = [pairs[at][0] + change[at], pairs[at][1] + change[at]];
        }
        odd.iter_mut().for_each(|last| *last += coarse[change.len()]);
        []
    });
    smooth(other, answer, WEIGHTS[1], false);
    let [agreement] = smooth(answer, other, WEIGHTS[0], true);
    std::mem::swap(answer, other);
    agreement
}

/// Lines that a thread takes at a time. It decides the order of sums, so no thread count may.
pub fn lines_at_once(columns: usize) -> usize {
    const WORDS: usize = 1 << 14;
    WORDS.div_ceil(columns + 2)
}

/// Runs `work` on each line of some grids, and adds up what it gives.
pub fn sweep_lines<const N: usize, const SUMS: usize>(
    threads: usize,
    grids: [&mut Grid; N],
    work: impl Fn(usize, [&mut [f32]; N]) -> [f64; SUMS] + Sync,
) -> [f64; SUMS] {
    let [columns, lines, layers] = grids[0].size;
    let (lines, at_once) = (lines * layers, lines_at_once(columns));
    let mut blocks = grids.map(|grid| grid.blocks(at_once));
    let mut tasks = Vec::from_iter((0..lines).step_by(at_once).map(|first| {
        (first, blocks.each_mut().map(|of| of.next().expect("grids have one size")), [0.0; SUMS])
    }));
    let threads = worth_waking(threads, lines * columns, 8);
    each_in_stretches(threads, tasks.iter_mut(), |(first, blocks, sums)| {
        vectorised!(_ => {
            for line in *first..lines.min(*first + at_once) {
                let start = (line - *first) * (columns + 2);
                let found = work(line, blocks.each_mut().map(|of| &mut of[start + 1..][..columns]));
                for block in blocks.iter_mut() {
                    lines::join_ends(&mut block[start..][..columns + 2]);
                }
                (0..SUMS).for_each(|sum| sums[sum] += found[sum]);
            }
        });
    });
    std::array::from_fn(|sum| tasks.iter().map(|task| task.2[sum]).sum())
}
