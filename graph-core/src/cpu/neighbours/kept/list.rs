//! Makes a list of pairs, and says whether it still holds all that a search would find.
//!
//! The searchers go in blocks of a vector, in the order of their cells. A block has a *round* for
//! the first neighbour of each, one for the second, and so on, filled up with a slot that is nobody.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use super::super::grid::{Cells, Grid};
use super::super::lanes::{WIDTH, floats, load, store};
use super::super::survey::{FARTHEST, Points, Surveyor};
use super::NOWHERE;
use crate::base::simd::vectorised;
use crate::base::threads::in_stretches;
use crate::base::{Column, OutOfMemory};
use crate::program::Words;

/// Searchers that a thread takes at a time.
pub(super) const PIECE: usize = 32 * WIDTH;
/// With more neighbours than this for one particle, no list is kept: it could take quadratic memory.
const MOST_NEIGHBOURS: usize = 256;
const MOST_CANDIDATES: usize = 32 * MOST_NEIGHBOURS;
/// Candidates that are tested at a time, so that a byte tells them apart.
const BATCH: usize = 256;
/// Lanes in the widest vector of any processor.
const WIDEST: usize = 16;
/// Allows for the rounding of distances.
const ROUNDING: f32 = 1.0001;

/// The slot of one neighbour for each searcher of a block.
pub(super) type Round = [u32; WIDTH];

#[derive(Default)]
pub(super) struct Piece {
    pub rounds: Vec<Round>,
    /// Where each block's rounds end.
    pub ends: Vec<u32>,
}

#[derive(Default)]
pub(super) struct List {
    /// Also if a few particles are far wider than the rest, which only a search with no list allows for.
    pub is_too_dense: bool,
    margin: f32,
    /// Unless it is 0, searches with this number take the list however far the points have moved.
    pub trust: u32,
    /// For the searchers and the others, by row: the position and radius that they were listed with.
    listed: [[Column; 4]; 2],
    /// The searchers' rows, filled up to whole blocks, and the place of each row among them.
    pub askers: Column,
    pub places: Column,
    /// The others' rows, by slot.
    pub others: Column,
    pieces: Vec<Piece>,
}

impl List {
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces[..self.askers.len().div_ceil(PIECE)]
    }

    /// A pair that was left out was further apart than its radii and the margin. It still lies
    /// beyond its radii unless the two together have used the margin up, by moving or growing.
    pub fn covers(&self, sides: &[Points; 2], trust: u32) -> bool {
        if trust != 0 {
            let mut sides = sides.iter().zip(&self.listed);
            return trust == self.trust && sides.all(|(now, then)| now.len == then[0].len());
        }
        let used =
            sides.iter().zip(&self.listed).map(|(now, then)| match now.len == then[0].len() {
                true => vectorised!(simd => most_used(simd, now, then)),
                false => f32::INFINITY,
            });
        used.sum::<f32>() <= self.margin
    }

    pub fn make(
        &mut self,
        sides: &[Points; 2],
        among_themselves: bool,
        margin: f32,
        (surveyor, grid, listers): (&mut Surveyor, &mut Grid, &mut [Lister]),
    ) -> Result<(), OutOfMemory> {
        let threads = listers.len();
        (self.margin, self.is_too_dense) = (margin, false);
        for (now, then) in sides.iter().zip(&mut self.listed) {
            then.iter_mut().try_for_each(|column| column.set_len(now.len))?;
            vectorised!(simd => note(simd, now, then));
        }
        let [asking, mut findable] =
            sides.each_ref().map(|side| surveyor.survey(side, Words::One(0), threads));
        let (rows, others) = (sides[0].len, &sides[1]);
        let is_empty = asking.count == 0 || findable.count == 0;
        if findable.usual_radius(others.radius, asking.mean_radius() + margin).is_some() {
            self.is_too_dense = true;
            return Ok(());
        }
        findable.widest += margin;
        self.others.truncate(0);
        if !is_empty {
            grid.sort(others, &findable, &asking, among_themselves, threads)?;
            let [x, y, z] = others.positions;
            let values = [x, y, z, others.radius];
            grid.order.gather(values.into_iter(), threads)?;
            grid.tag(grid.axes().get(1).copied(), grid.axes().get(2).copied())?;
            self.others.set_len(grid.count)?;
            self.others.copy_from_slice(&grid.order.rows[..grid.count]);
        }

        self.askers.set_len(rows.next_multiple_of(WIDTH))?;
        self.places.set_len(rows)?;
        self.askers[rows..].fill(0);
        match among_themselves && !is_empty {
            true => self.askers[..rows].copy_from_slice(&grid.order.rows),
            false => self.askers[..rows].iter_mut().zip(0..).for_each(|(to, row)| *to = row),
        }
        let places = &mut *self.places;
        self.askers[..rows].iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);

        let count = self.askers.len().div_ceil(PIECE);
        self.pieces.resize_with(self.pieces.len().max(count), Piece::default);
        let job = Job {
            grid,
            askers: &self.listed[0],
            rows: if is_empty { 0 } else { rows },
            among_themselves,
            margin,
            widest: findable.widest,
            radii_vary: matches!(others.radius, Words::Each(_)),
        };
        let pieces = self.pieces.iter_mut().zip(self.askers.chunks(PIECE)).enumerate();
        in_stretches(listers, pieces, |lister, (index, (piece, rows))| {
            if lister.failure.is_none() {
                let listed =
                    vectorised!(simd => lister.list(simd, &job, index * PIECE, rows, piece));
                lister.failure = listed.err();
            }
        });
        let failures = listers.iter_mut().filter_map(|lister| lister.failure.take());
        match failures.max() {
            Some(Failure::Memory) => return Err(OutOfMemory(rows)),
            Some(Failure::TooDense) => self.is_too_dense = true,
            None => {}
        }
        Ok(())
    }
}

/// Copies the points. Those that take no part lie nowhere.
#[inline(always)]
fn note<S: Simd>(simd: S, now: &Points, then: &mut [Column; 4]) {
    for at in (0..now.len).step_by(WIDTH) {
        let ([x, y, z], radius, taking_part) = now.read(simd, at);
        let x = taking_part.select(x, f32x8::splat(simd, f32::NAN));
        for (column, values) in then.iter_mut().zip([x, y, z, radius]) {
            store(values.bitcast(), column.padded_mut(), at);
        }
    }
}

/// The most that any point has moved and grown; infinite if one takes part that did not.
#[inline(always)]
fn most_used<S: Simd>(simd: S, now: &Points, then: &[Column; 4]) -> f32 {
    let [none, all] = [0.0, f32::INFINITY].map(|used| f32x8::splat(simd, used));
    let (then, mut most) = (then.each_ref().map(Column::padded), none);
    for at in (0..now.len).step_by(WIDTH) {
        let (position, radius, taking_part) = now.read(simd, at);
        let mut squared = none;
        for (along, before) in position.into_iter().zip(then) {
            let moved = along - floats(load(simd, before, at));
            squared += moved * moved;
        }
        let used = squared.sqrt() + (radius - floats(load(simd, then[3], at)));
        most = most.max(taking_part.select(used.simd_eq(used).select(used, all), none));
    }
    most.reduce_max()
}

struct Job<'a> {
    /// Its sorted values are the others' x, y, z and radius.
    grid: &'a Grid,
    askers: &'a [Column; 4],
    /// How many places may find something.
    rows: usize,
    /// Then each searcher's place is its own slot.
    among_themselves: bool,
    margin: f32,
    /// The greatest radius of the others, and the margin.
    widest: f32,
    radii_vary: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Failure {
    TooDense,
    Memory,
}

/// One thread's memory.
pub(super) struct Lister {
    candidates: Candidates,
    /// The rounds of one block, and room for one batch of candidates too many.
    found: Box<[Round; MOST_NEIGHBOURS + BATCH]>,
    failure: Option<Failure>,
}

impl Default for Lister {
    fn default() -> Self {
        Self { candidates: Candidates::default(), found: Box::new([[0; _]; _]), failure: None }
    }
}

impl Lister {
    /// Lists the searchers of `rows`, whose places start at `first`.
    #[inline(always)]
    fn list<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        first: usize,
        rows: &[u32],
        piece: &mut Piece,
    ) -> Result<(), Failure> {
        piece.rounds.clear();
        piece.ends.clear();
        self.candidates.cells = [[0, -1]; 3];
        let nobody = u32x8::splat(simd, job.grid.count as u32);
        for (block, rows) in rows.as_chunks::<WIDTH>().0.iter().enumerate() {
            let first = first + block * WIDTH;
            let mut counts = [0; WIDTH];
            if first < job.rows {
                counts = self.find(simd, job, first, rows)?;
            }
            let (start, counts) = (piece.rounds.len(), u32x8::from_slice(simd, &counts));
            let depth = counts.reduce_max() as usize;
            piece.rounds.try_reserve(depth).map_err(|_| Failure::Memory)?;
            piece.rounds.extend_from_slice(&self.found[..depth]);
            for (round, index) in piece.rounds[start..].iter_mut().zip(0..) {
                counts.simd_gt(index).select(load(simd, round, 0), nobody).store_slice(round);
            }
            piece.ends.push(piece.rounds.len() as u32);
        }
        Ok(())
    }

    /// Finds the neighbours of one block, and counts them.
    #[inline(always)]
    fn find<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        first: usize,
        rows: &[u32; WIDTH],
    ) -> Result<[u32; WIDTH], Failure> {
        let mut own = [f32x8::splat(simd, 0.0); 4];
        for (own, column) in own.iter_mut().zip(job.askers) {
            let column = &**column;
            *own = f32x8::from_fn(simd, |lane| f32::from_bits(column[rows[lane] as usize]));
        }
        let furthest = ((own[3] + job.widest) * ROUNDING).min(FARTHEST);
        let (mut asks, mut boxes) = (own[0].simd_eq(own[0]), [[i32x8::splat(simd, 0); 2]; 3]);
        for (axis, &world) in job.grid.axes().iter().enumerate() {
            boxes[axis] = job.grid.reach(axis, own[world], furthest);
            asks &= boxes[axis][0].simd_le(boxes[axis][1]);
        }
        let (asks, mut counts) = (asks.to_bitmask(), [0; WIDTH]);
        for lane in (0..WIDTH.min(job.rows - first)).filter(|lane| asks >> lane & 1 != 0) {
            let (mut cells, mut changed) = ([[0; 2]; 3], 0);
            for axis in 0..3 {
                cells[axis] = [boxes[axis][0][lane], boxes[axis][1][lane]];
                let known = self.candidates.cells[axis];
                changed |= (cells[axis][0] ^ known[0]) | (cells[axis][1] ^ known[1]);
            }
            if changed != 0 {
                self.candidates.collect(simd, job, cells)?;
            }
            let centre = [own[0][lane], own[1][lane], own[2][lane]];
            let itself = if job.among_themselves { (first + lane) as u32 } else { u32::MAX };
            let (candidates, mut near, mut count) = (&self.candidates, [0; BATCH + WIDEST], 0);
            for start in (0..candidates.len).step_by(BATCH) {
                let batch = start..candidates.len.min(start + BATCH);
                let found = match job.radii_vary {
                    true => {
                        let radius = own[3][lane] + job.margin;
                        candidates.near::<S, true>(simd, batch, centre, radius, &mut near)
                    }
                    false => {
                        candidates.near::<S, false>(simd, batch, centre, furthest[lane], &mut near)
                    }
                };
                let slots = &candidates.columns[4][start..start + BATCH];
                for &index in &near[..found] {
                    let slot = slots[usize::from(index)];
                    self.found[count % self.found.len()][lane] = slot;
                    count += usize::from(slot != itself);
                }
                if count > MOST_NEIGHBOURS {
                    return Err(Failure::TooDense);
                }
            }
            counts[lane] = count as u32;
        }
        Ok(counts)
    }
}

/// The particles of a box of cells, copied together: the searchers of one cell all test the same.
#[derive(Default)]
struct Candidates {
    cells: Cells,
    len: usize,
    /// x, y, z, radius and slot.
    columns: [Column; 5],
}

impl Candidates {
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, job: &Job, cells: Cells) -> Result<(), Failure> {
        const ROOM: usize = MOST_CANDIDATES + BATCH;
        let (grid, width) = (job.grid, S::u32s::LEN);
        for column in &mut self.columns {
            column.set_len(ROOM).map_err(|_| Failure::Memory)?;
        }
        let [x, y, z, radii, slots] = &mut self.columns;
        let mut to = [&mut x[..ROOM], &mut y[..ROOM], &mut z[..ROOM], &mut radii[..ROOM]];
        let slots = &mut slots[..ROOM];
        let sorted = |index: usize| &grid.order.sorted[index].padded()[..grid.count + WIDEST];
        let (from, tags) = ([sorted(0), sorted(1), sorted(2), sorted(3)], grid.tags());
        let (lanes, nowhere) =
            (S::u32s::from_fn(simd, |at| at as u32), S::u32s::splat(simd, NOWHERE));
        let mut len = 0;
        grid.layout().runs(
            cells,
            #[inline(always)]
            |run, tag| {
                let (mut at, mut place) = (run.start as usize, len);
                len += run.len();
                while len <= MOST_CANDIDATES && place < len {
                    let mut x = S::u32s::from_slice(simd, &from[0][at..at + width]);
                    if let (Some(tag), Some(tags)) = (tag, tags) {
                        let tags = S::u32s::from_slice(simd, &tags[at..at + width]);
                        x = tags.simd_eq(tag).select(x, nowhere);
                    }
                    x.store_slice(&mut to[0][place..place + width]);
                    to[1][place..place + width].copy_from_slice(&from[1][at..at + width]);
                    to[2][place..place + width].copy_from_slice(&from[2][at..at + width]);
                    if job.radii_vary {
                        to[3][place..place + width].copy_from_slice(&from[3][at..at + width]);
                    }
                    (lanes + at as u32).store_slice(&mut slots[place..place + width]);
                    (at, place) = (at + width, place + width);
                }
            },
        );
        if len > MOST_CANDIDATES {
            return Err(Failure::TooDense);
        }
        to[0][len..len + WIDTH].fill(NOWHERE);
        (self.cells, self.len) = (cells, len.next_multiple_of(WIDTH));
        Ok(())
    }

    /// Writes the places in `batch` of those within `radius`, and with `THEIRS` their own, and
    /// counts them. Bytes are packed in plain registers, while the vector units do the next test.
    #[inline(always)]
    fn near<S: Simd, const THEIRS: bool>(
        &self,
        simd: S,
        batch: Range<usize>,
        centre: [f32; 3],
        radius: f32,
        places: &mut [u8; BATCH + WIDEST],
    ) -> usize {
        let column = |index: usize| self.columns[index][batch.clone()].as_chunks::<WIDTH>().0;
        let float = |words: &Round| floats(load(simd, words, 0));
        let radius = f32x8::splat(simd, radius);
        let (mut limit, mut count, mut first) = (radius * radius, 0, 0u64);
        let positions = column(0).iter().zip(column(1)).zip(column(2));
        for (((x, y), z), theirs) in positions.zip(column(3)) {
            let (x, y, z) = (float(x) - centre[0], float(y) - centre[1], float(z) - centre[2]);
            if THEIRS {
                let both = ((float(theirs) + radius) * ROUNDING).min(FARTHEST);
                limit = both * both;
            }
            let near = (x * x + y * y + z * z).simd_le(limit).to_bitmask() as u8;
            let packed = LANES_SET[usize::from(near)] | first;
            places[count % BATCH..][..WIDTH].copy_from_slice(&packed.to_le_bytes());
            count += near.count_ones() as usize;
            first = first.wrapping_add(u64::from_le_bytes([WIDTH as u8; _]));
        }
        count
    }
}

/// For each mask, the lanes that are set, a byte each.
static LANES_SET: [u64; 256] = {
    let (mut all, mut mask) = ([0; 256], 1usize);
    while mask < 256 {
        all[mask] = all[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    all
};
