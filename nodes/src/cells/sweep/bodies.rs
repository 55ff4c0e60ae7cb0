//! The connected bodies among some cells, found from their runs along X.

use std::ops::Range;

use floe_graph_core::geometry::grid::{Cell, Grid, Place, Side, ones};

/// Neighbouring cells of one line.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub first: Cell,
    /// The column of its last cell.
    pub last: i32,
    pub body: u32,
    /// The next run on a shortest way to the body's highest, and the number of runs on that way.
    parent: u32,
    depth: u32,
}

pub(super) struct Body {
    /// Its highest row.
    pub top: i32,
    pub cells: usize,
}

/// Cells that share a face belong together, also across wrapping sides other than top and bottom.
#[derive(Default)]
pub(super) struct Bodies {
    /// In scan order.
    pub runs: Vec<Run>,
    pub bodies: Vec<Body>,
    /// Where each line's runs start, and where the last line's end.
    starts: Vec<u32>,
    waiting: Vec<u32>,
}

const NONE: u32 = u32::MAX;

impl Run {
    pub fn cell(&self, x: i32) -> Cell {
        [x, self.first[1], self.first[2]]
    }

    pub fn columns(&self) -> Range<i32> {
        self.first[0]..self.last + 1
    }
}

impl Bodies {
    /// `cells` has a bit for each cell, laid out as the grid's walls are.
    pub fn find(&mut self, grid: &Grid, cells: &[u64]) {
        self.cut_into_runs(grid, cells);
        self.bodies.clear();
        for highest in (0..self.runs.len()).rev() {
            if self.runs[highest].body == NONE {
                self.spread_from(grid, highest);
            }
        }
    }

    fn cut_into_runs(&mut self, grid: &Grid, cells: &[u64]) {
        self.runs.clear();
        self.starts.clear();
        let lines = (0..grid.size[1]).flat_map(|y| (0..grid.size[2]).map(move |z| (y, z)));
        for ((y, z), line) in lines.zip(cells.chunks_exact(grid.words())) {
            self.starts.push(self.runs.len() as u32);
            let (mut carry, mut start) = (0, None);
            for (first, &word) in (0..).step_by(64).zip(line.iter().chain(&[0])) {
                for edge in ones(word ^ (word << 1 | carry)).map(|x| first + x as i32) {
                    let Some(x) = start.take() else {
                        start = Some(edge);
                        continue;
                    };
                    let (first, last) = ([x, y, z], edge - 1);
                    self.runs.push(Run { first, last, body: NONE, parent: NONE, depth: 0 });
                }
                carry = word >> 63;
            }
        }
        self.starts.push(self.runs.len() as u32);
    }

    fn spread_from(&mut self, grid: &Grid, highest: usize) {
        let (body, mut cells, mut done) = (self.bodies.len() as u32, 0, 0);
        self.runs[highest].body = body;
        self.waiting.clear();
        self.waiting.push(highest as u32);
        while let Some(&parent) = self.waiting.get(done) {
            done += 1;
            let run = self.runs[parent as usize];
            let ([x, y, z], depth) = (run.first, run.depth + 1);
            cells += run.columns().len();
            let mut join = |cell: Cell, last: i32| {
                for index in self.runs_over(grid, cell, last) {
                    if self.runs[index].body == NONE {
                        self.runs[index] = Run { body, parent, depth, ..self.runs[index] };
                        self.waiting.push(index as u32);
                    }
                }
            };
            for y in [y - 1, y + 1].into_iter().filter(|y| (0..grid.size[1]).contains(y)) {
                join([x, y, z], run.last);
            }
            for z in [z - 1, z + 1].into_iter().filter(|_| grid.size[2] > 1) {
                if let Place::Inside(cell) = grid.place([x, y, z]) {
                    join(cell, run.last);
                }
            }
            let end = grid.size[0] - 1;
            for (own, other) in [(x == 0, end), (run.last == end, 0)] {
                if own && grid.sides[0][0] == Side::Wrap {
                    join([other, y, z], other);
                }
            }
        }
        self.bodies.push(Body { top: self.runs[highest].first[1], cells });
    }

    /// The runs that hold any of the cells from one to the column `last`.
    fn runs_over(&self, grid: &Grid, cell @ [x, ..]: Cell, last: i32) -> Range<usize> {
        let line = grid.line(cell);
        let start = self.starts[line] as usize;
        let runs = &self.runs[start..self.starts[line + 1] as usize];
        start + runs.partition_point(|run| run.last < x)
            ..start + runs.partition_point(|run| run.first[0] <= last)
    }

    /// Lists runs that lead from one to another of the same body, each touching the next.
    pub fn way(&self, from: u32, to: u32, way: &mut Vec<u32>) {
        let run = |index: u32| &self.runs[index as usize];
        let (mut fork, mut other) = (from, to);
        while fork != other {
            let deeper = if run(fork).depth > run(other).depth { &mut fork } else { &mut other };
            *deeper = run(*deeper).parent;
        }
        let up_from = |start| {
            std::iter::successors(Some(start), |&at| Some(run(at).parent).filter(|&at| at != NONE))
                .take_while(move |&at| at != fork)
        };
        way.clear();
        way.extend(up_from(from).chain([fork]));
        let turn = way.len();
        way.extend(up_from(to));
        way[turn..].reverse();
    }
}
