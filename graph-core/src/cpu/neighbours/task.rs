//! One thread's part of a search: takes some queries through every stage, a batch at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use super::Job;
use super::lanes::{WIDTH, are_zeros, chosen, count, lanes, load, store};
use super::nearest::Candidates;
use super::pairs::{BATCH, Pairs};
use super::survey::{Bounds, FARTHEST, Points};
use super::tree::{Query, Tree};
use crate::base::simd::vectorised;
use crate::base::{Column, OutOfMemory, limits};
use crate::cpu::{Bound, Machine, Pointers};
use crate::ir::Reduction;
use crate::program::{PairReduction, Search, Words};

/// Particles that a thread takes at a time.
pub(super) const QUERIES: usize = 512;

/// What a task knows of its queries, along the grid's axes.
#[repr(align(64))]
pub(super) struct Queries {
    pub centres: [[u32; QUERIES]; 3],
    /// Negative for one that does not search.
    pub radii: [u32; QUERIES],
    /// With the usual radius of the others.
    pub furthest: [u32; QUERIES],
    /// The row that is not a neighbour.
    pub own_rows: [u32; QUERIES],
    /// The first and last cell.
    pub cells: [[[u32; QUERIES]; 2]; 3],
    /// In a plain search, the bucket of the first cell.
    pub buckets: [u32; QUERIES],
    /// The same if the box is three cells wide each way, and otherwise no bucket.
    pub cubes: [u32; QUERIES],
    /// Those that search and whose box meets the grid.
    asking: [u32; QUERIES],
    /// The number of the first among the job's.
    pub first: usize,
}

impl Default for Queries {
    fn default() -> Self {
        let all = [0; QUERIES];
        Self {
            centres: [all; 3],
            radii: all,
            furthest: all,
            own_rows: all,
            cells: [[all; 2]; 3],
            buckets: all,
            cubes: all,
            asking: all,
            first: 0,
        }
    }
}

impl Queries {
    /// Reads some of the job's queries, and says how many are asking.
    #[inline(always)]
    fn read<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        job: &Job,
        range: Range<usize>,
    ) -> usize {
        let (search, grid) = (job.plan.search, job.grid);
        let (axes, own) = (grid.axes(), |index: usize| job.of_own(search.operands[index]));
        let points = Points {
            len: range.end,
            positions: [0, 1, 2].map(|at| if at < AXES { own(axes[at]) } else { Words::One(0) }),
            radius: own(Search::RADIUS),
            chosen: job.of_own(search.live),
            within: Bounds::FINITE,
        };
        let (mut at, mut asking, is_plain) = (0, 0, job.plain_strides().is_some());
        self.first = range.start;
        while at < range.len() {
            let query = range.start + at;
            let (centre, radius, mut asks) = points.read(simd, query);
            store(asks.select(radius, f32x8::splat(simd, -1.0)).bitcast(), &mut self.radii, at);
            let furthest = (radius + job.plan.widest).min(FARTHEST);
            let [mut first, mut last] = [[i32x8::splat(simd, 0); 3]; 2];
            for axis in 0..AXES {
                [first[axis], last[axis]] = grid.reach(axis, centre[axis], furthest);
                asks &= first[axis].simd_le(last[axis]);
                store(centre[axis].bitcast(), &mut self.centres[axis], at);
                store(first[axis].bitcast(), &mut self.cells[axis][0], at);
                store(last[axis].bitcast(), &mut self.cells[axis][1], at);
            }
            if is_plain && let Some(buckets) = grid.buckets(first) {
                let mut cubes = buckets;
                for axis in 0..AXES {
                    cubes |=
                        (!(last[axis] - first[axis]).simd_eq(2)).to_vector().bitcast::<u32x8<S>>();
                }
                store(buckets, &mut self.buckets, at);
                store(cubes, &mut self.cubes, at);
            }
            let asks = grid.may_find(simd, [first, last], asks);
            store(furthest.bitcast(), &mut self.furthest, at);
            let own_rows = match (job.plan.by_slot, search.own == search.other) {
                (true, _) => load(simd, grid.order.rows.padded(), query),
                (false, true) => lanes(simd) + query as u32,
                (false, false) => u32x8::splat(simd, u32::MAX),
            };
            store(own_rows, &mut self.own_rows, at);
            store(chosen(simd, asks) + at as u32, &mut self.asking, asking);
            asking += count(asks);
            at += WIDTH;
        }
        asking
    }

    #[inline(always)]
    pub fn get(&self, job: &Job, index: usize) -> Query {
        let along = |axis: usize| f32::from_bits(self.centres[axis][index]);
        Query {
            centre: [along(0), along(1), if job.grid.axes().len() == 3 { along(2) } else { 0.0 }],
            radius: f32::from_bits(self.radii[index]),
            own_row: self.own_rows[index],
        }
    }

    /// Of `len` queries, lists last those that a wide particle reaches. Says how many of those that
    /// were `asking` come before them, and how many there are in all.
    fn part(&mut self, job: &Job, wide: &Tree, [asking, len]: [usize; 2]) -> [usize; 2] {
        let mut is_reached = [false; QUERIES];
        for (index, is_reached) in is_reached[..len].iter_mut().enumerate() {
            let query = self.get(job, index);
            if query.radius >= 0.0 {
                wide.search(&query, |_, _| {
                    *is_reached = true;
                    -1
                });
            }
        }
        let before = self.asking;
        let plain = before[..asking].iter().copied().filter(|&index| !is_reached[index as usize]);
        let all = plain.clone().chain((0..len as u32).filter(|&index| is_reached[index as usize]));
        [plain.count(), self.asking.iter_mut().zip(all).map(|(to, index)| *to = index).count()]
    }
}

#[derive(Default)]
pub(super) struct Task {
    queries: Box<Queries>,
    pairs: Pairs,
    candidates: Candidates,
    machine: Machine,
    pointers: [Pointers; 2],
    /// By reduction, what [`Reduction::Pairs`] has found.
    pub listed: Vec<Vec<[u32; 2]>>,
    pub failure: Option<OutOfMemory>,
}

impl Task {
    pub fn run(&mut self, job: &Job, range: Range<usize>) {
        self.failure = self.failure.or(self.answer(job, range).err());
    }

    fn answer(&mut self, job: &Job, range: Range<usize>) -> Result<(), OutOfMemory> {
        let tape = &job.plan.search.tape;
        let columns = &mut self.pairs.columns;
        columns.resize_with(columns.len().max(tape.columns), Column::default);

        let asking = match job.grid.axes().len() {
            2 => vectorised!(simd => self.queries.read::<_, 2>(simd, job, range.clone())),
            _ => vectorised!(simd => self.queries.read::<_, 3>(simd, job, range.clone())),
        };
        let [plain, asking] = match job.wide {
            Some(wide) => self.queries.part(job, wide, [asking, range.len()]),
            None => [asking; 2],
        };
        let mut next = 0;
        while next < asking && !self.has_listed_too_many(job) {
            self.pairs.clear();
            next = match job.plan.nearest || next >= plain {
                true => self.list_singly(job, range.start, next..asking)?,
                false => {
                    let asking = &self.queries.asking[next..plain];
                    next + self.pairs.list(job, &self.queries, asking)?
                }
            };
            if self.pairs.len > 0 {
                vectorised!(simd => self.pairs.groups.cut(simd, self.pairs.len))?;
                self.compute(job, range.start)?;
                self.list_pairs(job, range.start)?;
                self.reduce(job, range.start);
            }
        }
        Ok(())
    }

    /// Whoever takes such a list refuses it, so the rest of the search can be spared.
    fn has_listed_too_many(&self, job: &Job) -> bool {
        let mut lists = job.plan.search.reductions.iter().zip(&self.listed);
        lists.any(|(of, list)| of.how == Reduction::AllPairs && list.len() > limits::ELEMENTS)
    }

    /// Lists a batch of pairs query by query, and says where it stopped.
    fn list_singly(
        &mut self,
        job: &Job,
        first_query: usize,
        mut asking: Range<usize>,
    ) -> Result<usize, OutOfMemory> {
        let Self { queries, pairs, candidates, .. } = self;
        let nearest = job.of_own(job.plan.search.operands[Search::NEAREST]);
        while pairs.len < BATCH
            && let Some(index) = asking.next()
        {
            let query = queries.asking[index] as usize;
            let wanted = nearest.at::<i32>(first_query + query).max(0) as usize;
            vectorised!(simd => candidates.list(simd, job, (query, wanted), (queries, pairs)))?;
        }
        Ok(asking.start)
    }

    /// Fills the tape's inputs and runs it.
    fn compute(&mut self, job: &Job, first_query: usize) -> Result<(), OutOfMemory> {
        let (search, len) = (job.plan.search, self.pairs.len);
        let columns = &mut self.pairs.columns[..search.tape.columns];
        columns.iter_mut().try_for_each(|column| column.set_len(len))?;
        (0..3)
            .filter(|axis| !job.grid.axes().contains(axis))
            .for_each(|flat| columns[flat].fill(0));
        vectorised!(simd => self.fill_inputs(simd, job, first_query));

        let state = job.plan.readable.state;
        let mut bound = Bound::new(len, &mut self.pointers, &state.values, &state.resources);
        for (index, column) in self.pairs.columns[..search.tape.columns].iter_mut().enumerate() {
            bound.column(index, column, 0);
        }
        bound.run(&search.tape, std::slice::from_mut(&mut self.machine));
        Ok(())
    }

    #[inline(always)]
    fn fill_inputs<S: Simd>(&mut self, simd: S, job: &Job, first_query: usize) {
        let (search, pairs) = (job.plan.search, &mut self.pairs);
        let mut column = Search::VALUE_COLUMNS;
        for sources in search.of_others.chunks(3) {
            let values = |index: usize| job.of_others(sources[index]);
            match sources.len() {
                1 => pairs.fetch::<1>(column, std::array::from_fn(values), job.grid.count),
                2 => pairs.fetch::<2>(column, std::array::from_fn(values), job.grid.count),
                _ => pairs.fetch::<3>(column, std::array::from_fn(values), job.grid.count),
            }
            column += sources.len();
        }
        for (column, &source) in pairs.columns[column..].iter_mut().zip(&search.of_own) {
            match job.of_own(source) {
                Words::One(word) => column.fill(word),
                Words::Each(values) => {
                    pairs.groups.spread(simd, &values[first_query..], column.padded_mut());
                }
            }
        }
    }

    fn list_pairs(&mut self, job: &Job, first_query: usize) -> Result<(), OutOfMemory> {
        let (reductions, rows) = (&job.plan.search.reductions, &*job.grid.order.rows);
        let Pairs { groups, columns, len, .. } = &self.pairs;
        self.listed.resize_with(self.listed.len().max(reductions.len()), Vec::new);
        let lists = reductions.iter().zip(&mut self.listed);
        for (reduction, list) in lists.filter(|(of, _)| of.how.lists()) {
            let (slots, mask) =
                (&*columns[Search::SLOT_COLUMN], reduction.mask.map(|at| &*columns[at]));
            let mut end = list.len();
            list.try_reserve(*len + 1).map_err(|_| OutOfMemory(end))?;
            list.resize(end + *len + 1, [0; 2]);
            for (query, pairs) in groups.each() {
                let query = first_query + query;
                let (own, most) = (
                    if job.plan.by_slot { rows[query] } else { query as u32 },
                    if reduction.how == Reduction::Pairs {
                        end + limits::CONTACTS
                    } else {
                        usize::MAX
                    },
                );
                for pair in pairs {
                    list[end] = [own, rows[slots[pair] as usize]];
                    end += usize::from(mask.is_none_or(|mask| mask[pair] != 0) & (end < most));
                }
            }
            list.truncate(end);
        }
        Ok(())
    }

    fn reduce(&mut self, job: &Job, first_query: usize) {
        let Pairs { groups, columns, len, .. } = &mut self.pairs;
        let places = &*job.grid.order.places;
        match job.plan.by_slot {
            true => groups.address(|query| places[first_query + query]),
            false => groups.address(|query| (first_query + query) as u32),
        }
        let column = |index: usize| &columns[index].padded()[..*len + 2 * WIDTH];
        let (reductions, mut next) = (&job.plan.search.reductions, 0);
        while let Some(&PairReduction { how, mask, .. }) = reductions.get(next) {
            let alike = |other: &PairReduction| (other.how, other.mask) == (how, mask);
            let is_vector = reductions.get(next..next + 3).is_some_and(|all| all.iter().all(alike));
            let part =
                move |at: usize| (column(reductions[next + at].values), job.results[next + at]);
            let mask = mask.map(column);
            match how {
                Reduction::Sum => {
                    // In a plane, one part of a vector is all zeros, and its results are so already.
                    let parts = (0..if is_vector { 3 } else { 1 }).map(part);
                    next += 2 * usize::from(is_vector);
                    groups.sum_floats(parts.filter(|part| !are_zeros(&part.0[..*len])), mask);
                }
                Reduction::Pairs | Reduction::AllPairs => {}
                Reduction::IntSum => {
                    vectorised!(simd => groups.sum::<_, false, 1>(simd, [part(0)], mask))
                }
                _ => {
                    let slots = column(Search::SLOT_COLUMN);
                    let row = |pair: usize| job.grid.order.rows[slots[pair] as usize];
                    groups.reduce(how, (part(0).0, mask), row, part(0).1);
                }
            }
            next += 1;
        }
    }
}
