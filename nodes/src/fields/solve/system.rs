//! The equations of each level: for a cell with the value x, the sum over its faces of
//! weight × (x − the neighbour's x), plus x × what ties it to 0.
//!
//! Most lines of a field have the same weights, so each kind of line is kept once and stays in the
//! cache. A coarse face has half the weight of the fine ones that it covers, which keeps walls of
//! any thickness.

use std::ops::Range;

use floe_graph_core::geometry::field::{Edge, Lattice};
use floe_graph_core::program::Words;
use rustc_hash::FxHashMap;

use super::{Around, Grid, sweep};

/// Which voxels are walls, and the sides of the box.
#[derive(PartialEq)]
pub struct Walls {
    /// Wherever it lies, and whatever its scale.
    lattice: Lattice,
    /// Each line starts a new word.
    bits: Vec<u64>,
}

impl Walls {
    pub fn new(lattice: &Lattice, walls: Words) -> Self {
        let [columns, lines, layers] = lattice.size;
        let mut bits = Vec::with_capacity(columns.div_ceil(64) * lines * layers);
        let pack = |walls: &[u32]| match walls.iter().fold(0, |any, wall| any | wall) {
            0 => 0,
            _ => walls.iter().rfold(0, |bits, wall| bits << 1 | u64::from(wall & 1)),
        };
        match walls {
            Words::One(all) => {
                bits.resize(columns.div_ceil(64) * lines * layers, if all == 0 { 0 } else { !0 });
            }
            Words::Each(walls) => {
                walls.chunks(columns).for_each(|line| bits.extend(line.chunks(64).map(pack)));
            }
        }
        Self { lattice: Lattice { corner: Default::default(), voxel: 1.0, ..*lattice }, bits }
    }
}

/// What stands at a face that has no cell behind it.
#[derive(Clone, Copy, PartialEq)]
pub enum Blocker {
    Wall,
    Closed,
    Open,
}

#[derive(Clone, Copy)]
pub struct Face {
    pub column: usize,
    /// As in [`Around::next`].
    pub side: usize,
    pub blocker: Blocker,
}

/// What ties cells to 0.
#[derive(Clone, Copy, PartialEq)]
pub struct Terms {
    /// For a face against a wall or a closed edge.
    pub wall: f32,
    /// For one at an open edge.
    pub open: f32,
    /// For each cell.
    pub cell: f32,
}

impl Terms {
    pub fn of(self, blocker: Blocker) -> f32 {
        if blocker == Blocker::Open { self.open } else { self.wall }
    }
}

/// The rows of a [`Kind`] after those of the six faces.
const TIES: usize = 6;
const INVERSES: usize = 7;
/// The part of the ties that comes from faces.
const BLOCKED: usize = 8;
/// How many voxels that are not walls a cell covers.
const VOLUMES: usize = 9;

/// The weights of some lines.
pub struct Kind {
    columns: usize,
    rows: Vec<f32>,
    /// At the finest level, in order of column and side.
    pub faces: Vec<Face>,
    /// At the finest level, the stretches between walls.
    pub runs: Vec<Range<usize>>,
}

impl Kind {
    fn new(columns: usize) -> Self {
        Self {
            columns,
            rows: vec![0.0; columns * (VOLUMES + 1)],
            faces: Vec::new(),
            runs: Vec::new(),
        }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[f32] {
        &self.rows[row * self.columns..][..self.columns]
    }

    fn at(&mut self, row: usize, column: usize) -> &mut f32 {
        &mut self.rows[row * self.columns + column]
    }

    #[inline(always)]
    pub fn weights(&self, side: usize) -> &[f32] {
        self.row(side)
    }

    #[inline(always)]
    pub fn ties(&self) -> &[f32] {
        self.row(TIES)
    }

    /// The part of the ties through which something leaves the field.
    pub fn leaks(&self) -> &[f32] {
        self.row(BLOCKED)
    }

    /// One over the diagonal, or 0 for a cell that takes no part.
    #[inline(always)]
    pub fn inverses(&self) -> &[f32] {
        self.row(INVERSES)
    }

    /// At the finest level, 0 for a wall and otherwise 1.
    #[inline(always)]
    pub fn volumes(&self) -> &[f32] {
        self.row(VOLUMES)
    }

    fn finish(mut self, terms: Terms) -> Self {
        for column in 0..self.columns {
            let ties = self.row(BLOCKED)[column] + self.volumes()[column] * terms.cell;
            let diagonal = (0..6).map(|side| self.weights(side)[column]).sum::<f32>() + ties;
            *self.at(TIES, column) = ties;
            *self.at(INVERSES, column) = if diagonal > 0.0 { 1.0 / diagonal } else { 0.0 };
        }
        self
    }
}

pub struct Level {
    pub size: [usize; 3],
    terms: Terms,
    kinds: Vec<Kind>,
    /// For each line: its kind, and the lines below, above, behind and before it, as if wrapped.
    lines: Vec<(u32, [u32; 4])>,
}

impl Level {
    /// `key` must give the same for two lines only if `make` would.
    fn new<K: std::hash::Hash + Eq + Copy>(
        (size, terms): ([usize; 3], Terms),
        key: impl Fn(usize, usize) -> K,
        make: impl Fn(K) -> Kind,
    ) -> Self {
        let ([_, lines, layers], mut known, mut kinds) = (size, FxHashMap::default(), Vec::new());
        let places = (0..layers).flat_map(|z| (0..lines).map(move |y| (y, z)));
        let lines = Vec::from_iter(places.map(|(y, z)| {
            let kind = *known.entry(key(y, z)).or_insert_with_key(|&key| {
                kinds.push(make(key).finish(terms));
                kinds.len() as u32 - 1
            });
            let beside = [(y + lines - 1, z), (y + 1, z), (y, z + layers - 1), (y, z + 1)];
            (kind, beside.map(|(y, z)| (z % layers * lines + y % lines) as u32))
        }));
        Self { size, terms, kinds, lines }
    }

    pub fn finest(walls: &Walls, terms: Terms) -> Self {
        let Walls { lattice, bits } = walls;
        let [columns, lines, _] = lattice.size;
        let bits_of = |y: usize, z: usize| {
            &bits[(z * lines + y) * columns.div_ceil(64)..][..columns.div_ceil(64)]
        };
        let key = |y, z| {
            let [below, above] = [0, 1].map(|side| Some(bits_of(lattice.next(1, y, side)?, z)));
            let [behind, before] = [0, 1].map(|side| Some(bits_of(y, lattice.next(2, z, side)?)));
            (bits_of(y, z), [below, above, behind, before])
        };
        let is_wall = |bits: &[u64], column: usize| bits[column / 64] >> (column % 64) & 1 != 0;
        Self::new((lattice.size, terms), key, |(own, beside)| {
            let mut kind = Kind::new(columns);
            for column in (0..columns).filter(|&column| !is_wall(own, column)) {
                *kind.at(VOLUMES, column) = 1.0;
                match kind.runs.last_mut() {
                    Some(run) if run.end == column => run.end += 1,
                    _ => kind.runs.push(column..column + 1),
                }
                for side in 0..2 * lattice.axes() {
                    let behind = match side {
                        0 | 1 => lattice.next(0, column, side).map(|next| is_wall(own, next)),
                        _ => beside[side - 2].map(|line| is_wall(line, column)),
                    };
                    let blocker = match (behind, lattice.edges[side / 2][side % 2]) {
                        (Some(false), _) => {
                            // A wrapped axis of one voxel joins it to itself.
                            *kind.at(side, column) = f32::from(lattice.size[side / 2] > 1);
                            continue;
                        }
                        (Some(true), _) => Blocker::Wall,
                        (None, Edge::Open) => Blocker::Open,
                        (None, _) => Blocker::Closed,
                    };
                    *kind.at(BLOCKED, column) += terms.of(blocker);
                    kind.faces.push(Face { column, side, blocker });
                }
            }
            kind
        })
    }

    /// The lines that a coarse one covers: by layer and then by row.
    #[inline(always)]
    fn covered(&self, y: usize, z: usize) -> [Option<usize>; 4] {
        let [_, lines, layers] = self.size;
        let line = |y: usize, z: usize| (y < lines && z < layers).then_some(z * lines + y);
        [
            line(2 * y, 2 * z),
            line(2 * y + 1, 2 * z),
            line(2 * y, 2 * z + 1),
            line(2 * y + 1, 2 * z + 1),
        ]
    }

    #[inline(always)]
    pub fn coarse_line(&self, line: usize) -> usize {
        let lines = self.size[1];
        line / lines / 2 * lines.div_ceil(2) + line % lines / 2
    }

    pub fn coarser(&self) -> Option<Self> {
        let size = self.size.map(|count| count.div_ceil(2));
        let key = |y, z| self.covered(y, z).map(|line| Some(self.lines[line?].0));
        let make = |covered: [Option<u32>; 4]| {
            let mut kind = Kind::new(size[0]);
            for (at, fine) in covered.iter().enumerate() {
                let Some(fine) = fine.map(|fine| &self.kinds[fine as usize]) else { continue };
                let [y, z] = [at & 1, at >> 1];
                let is_last = [y == 1 || covered[1].is_none(), z == 1 || covered[2].is_none()];
                for x in 0..self.size[0] {
                    let is_last_x = x % 2 == 1 || x + 1 == self.size[0];
                    let is_outer = [x % 2 == 0, is_last_x, y == 0, is_last[0], z == 0, is_last[1]];
                    for side in (0..6).filter(|&side| is_outer[side] && size[side / 2] > 1) {
                        *kind.at(side, x / 2) += fine.weights(side)[x] / 2.0;
                    }
                    *kind.at(BLOCKED, x / 2) += fine.row(BLOCKED)[x] / 2.0;
                    *kind.at(VOLUMES, x / 2) += fine.volumes()[x];
                }
            }
            kind
        };
        (size != self.size).then(|| Self::new((size, self.terms), key, make))
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    #[inline(always)]
    pub fn kind(&self, line: usize) -> &Kind {
        &self.kinds[self.lines[line].0 as usize]
    }

    /// The lines below, above, behind and before one, as if the box were wrapped.
    #[inline(always)]
    pub fn beside(&self, line: usize) -> [usize; 4] {
        let [a, b, c, d] = self.lines[line].1;
        [a as usize, b as usize, c as usize, d as usize]
    }

    /// The row of the voxel behind a face, likewise.
    #[inline(always)]
    pub fn behind(&self, line: usize, column: usize, side: usize) -> usize {
        let width = self.size[0];
        match side {
            0 => line * width + column.checked_sub(1).unwrap_or(width - 1),
            1 => line * width + if column + 1 < width { column + 1 } else { 0 },
            _ => self.beside(line)[side - 2] * width + column,
        }
    }

    /// What flows to each cell of a line from its neighbours.
    #[inline(always)]
    pub fn gains(&self, x: &Grid, line: usize, to: &mut [f32]) {
        let (kind, around, count) = (self.kind(line), x.around(line, self.beside(line)), to.len());
        to.fill(0.0);
        for side in 0..6 {
            let (own, next) = (&around.own[..count], &around.next[side][..count]);
            let weights = &kind.weights(side)[..count];
            for at in 0..count {
                to[at] += weights[at] * (next[at] - own[at]);
            }
        }
    }

    /// Changes `to`, which stands for a line from the column `start` on. `make` gets the index in
    /// it, the old word, the cell's value in `x`, and its equation's left side.
    #[inline(always)]
    fn apply_from(
        &self,
        (x, line, start): (&Grid, usize, usize),
        to: &mut [f32],
        make: impl Fn(usize, f32, f32, f32) -> f32,
    ) {
        let (kind, around) = (self.kind(line), x.around(line, self.beside(line)));
        match self.size[2] {
            1 => apply::<4>(kind, around, start, to, make),
            _ => {
                x.prefetch_after(self.beside(line)[3]);
                apply::<6>(kind, around, start, to, make);
            }
        }
    }

    /// The same for a whole line, with no use for the old words.
    #[inline(always)]
    pub fn apply(
        &self,
        x: &Grid,
        line: usize,
        to: &mut [f32],
        make: impl Fn(usize, f32, f32) -> f32,
    ) {
        self.apply_from(
            (x, line, 0),
            to,
            #[inline(always)]
            |at, _, own, applied| make(at, own, applied),
        );
    }

    /// Sums what `x` leaves of `wanted` into the next level's cells.
    pub fn restrict(&self, x: &Grid, wanted: &Grid, coarse: &mut Grid, threads: usize) {
        /// Fine cells at a time.
        const STRETCH: usize = 256;
        let (columns, lines) = (self.size[0], coarse.size[1]);
        sweep!(threads, [coarse], |line, [to]| {
            for (start, to) in (0..columns).step_by(STRETCH).zip(to.chunks_mut(STRETCH / 2)) {
                let (mut sums, count) = ([0.0; STRETCH], STRETCH.min(columns - start));
                for fine in self.covered(line % lines, line / lines) {
                    let Some(fine) = fine else { continue };
                    let wanted = &wanted.line(fine)[start..][..count];
                    self.apply_from(
                        (x, fine, start),
                        &mut sums[..count],
                        #[inline(always)]
                        |at, sum, _, applied| sum + (wanted[at] - applied),
                    );
                }
                for at in 0..to.len().min(STRETCH / 2) {
                    to[at] = sums[2 * at] + sums[2 * at + 1];
                }
            }
            []
        });
    }
}

#[inline(always)]
fn apply<const SIDES: usize>(
    kind: &Kind,
    around: Around,
    start: usize,
    to: &mut [f32],
    make: impl Fn(usize, f32, f32, f32) -> f32,
) {
    let count = to.len();
    let (own, ties) = (&around.own[start..][..count], &kind.ties()[start..][..count]);
    let (mut next, mut weights) = ([own; SIDES], [own; SIDES]);
    for side in 0..SIDES {
        next[side] = &around.next[side][start..][..count];
        weights[side] = &kind.weights(side)[start..][..count];
    }
    for at in 0..count {
        let mut applied = ties[at] * own[at];
        for side in 0..SIDES {
            applied += weights[side][at] * (own[at] - next[side][at]);
        }
        to[at] = make(at, to[at], own[at], applied);
    }
}
