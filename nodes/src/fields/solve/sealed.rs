//! The regions that nothing leaves. Their right sides and answers must each sum to 0: what a wall
//! presses into a sealed room has nowhere to go, and heat that spreads in one is all kept.

use std::ops::Range;

use super::{Grid, Level};
use crate::geometry::groups::Groups;

/// Cells side by side in one line.
struct Run {
    line: usize,
    columns: Range<usize>,
    region: usize,
}

pub struct Sealed {
    runs: Vec<Run>,
    /// By region.
    cells: Vec<f64>,
}

impl Sealed {
    pub fn of(level: &Level) -> Self {
        let (mut runs, mut firsts) = (Vec::new(), Vec::new());
        for line in 0..level.line_count() {
            firsts.push(runs.len());
            let run = |columns: &Range<usize>| Run { line, columns: columns.clone(), region: 0 };
            runs.extend(level.kind(line).runs.iter().map(run));
        }
        firsts.push(runs.len());

        // One more region stands for all that is tied.
        let tied = runs.len();
        let mut regions = Groups::apart(tied + 1);
        let mut join = |a: usize, b: usize| regions.join(a as u32, b as u32);
        for line in 0..level.line_count() {
            let (kind, own) = (level.kind(line), firsts[line]..firsts[line + 1]);
            if kind.weights(0)[0] > 0.0 {
                join(own.start, own.end - 1);
            }
            for (side, beside) in [2, 4].map(|side| (side, level.beside(line)[side - 2])) {
                let (mut ours, mut theirs) = (own.start, firsts[beside]);
                while ours < own.end && theirs < firsts[beside + 1] {
                    let (a, b) = (&runs[ours].columns, &runs[theirs].columns);
                    let first = a.start.max(b.start);
                    if first < a.end.min(b.end) && kind.weights(side)[first] > 0.0 {
                        join(ours, theirs);
                    }
                    *if a.end < b.end { &mut ours } else { &mut theirs } += 1;
                }
            }
            for run in own {
                if kind.leaks()[runs[run].columns.clone()]
                    .iter()
                    .fold(false, |any, &tie| any | (tie > 0.0))
                {
                    join(run, tied);
                }
            }
        }
        let mut cells = vec![0.0; tied];
        (0..).zip(&mut runs).for_each(|(at, run)| run.region = regions.of(at) as usize);
        let leaking = regions.of(tied as u32) as usize;
        runs.retain(|run| run.region != leaking);
        runs.iter().for_each(|run| cells[run.region] += run.columns.len() as f64);
        Self { cells: if runs.is_empty() { Vec::new() } else { cells }, runs }
    }

    /// Takes its mean from each region.
    pub fn balance(&self, grid: &mut Grid) {
        let (mut sums, ones) = (vec![0.0; self.cells.len()], vec![1.0; grid.size[0]]);
        for Run { line, columns, region } in &self.runs {
            sums[*region] += super::dot(&grid.line(*line)[columns.clone()], &ones);
        }
        for Run { line, columns, region } in &self.runs {
            let mean = (sums[*region] / self.cells[*region]) as f32;
            grid.change_line(*line, |cells| {
                cells[columns.clone()].iter_mut().for_each(|x| *x -= mean)
            });
        }
    }
}
