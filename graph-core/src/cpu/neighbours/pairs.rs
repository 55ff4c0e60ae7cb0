//! Tests the candidates of each query, a vector at a time, and lists the pairs as columns.

use fearless_simd::prelude::*;

use super::Job;
use super::grid::Cells;
use super::groups::Groups;
use super::lanes::pack;
use super::task::{QUERIES, Queries};
use crate::base::simd::vectorised;
use crate::base::{Column, OutOfMemory};
use crate::program::Search;

/// Pairs to collect before the tape runs: enough to repay starting it, and few enough that its
/// columns stay in the cache.
pub(super) const BATCH: usize = 768;
/// Lanes in the widest vector of any processor.
pub(super) const WIDEST: usize = 16;
/// How far past the last slot a test may read.
pub(super) const OVERRUN: usize = 3 * WIDEST;

#[derive(Default)]
pub(super) struct Pairs {
    pub len: usize,
    /// The tape's. While pairs are listed, the offsets and the slots have `room` for so many.
    pub columns: Vec<Column>,
    pub room: usize,
    pub groups: Groups,
}

/// The first `room` of the offsets along the grid's axes, and of the slots.
#[inline(always)]
pub(super) fn columns<'a, const AXES: usize>(
    all: &'a mut [Column],
    job: &Job,
    room: usize,
) -> ([&'a mut [u32]; AXES], &'a mut [u32]) {
    let (offsets, others) = all.split_at_mut(Search::SLOT_COLUMN);
    let axes: [usize; AXES] = job.grid.axes().try_into().expect("the caller has counted");
    let offsets = offsets.get_disjoint_mut(axes).expect("the axes differ");
    (offsets.map(|column| &mut column.padded_mut()[..room]), &mut others[0].padded_mut()[..room])
}

impl Pairs {
    pub fn clear(&mut self) {
        (self.len, self.room, self.groups.len) = (0, 0, 0);
    }

    /// Lists the pairs of the first of some queries until a batch is full, and says how many.
    pub fn list(
        &mut self,
        job: &Job,
        queries: &Queries,
        asking: &[u32],
    ) -> Result<usize, OutOfMemory> {
        let (mut done, mut wanted) = (0, 2 * BATCH);
        loop {
            self.make_room(wanted)?;
            let rest = &asking[done..];
            let (listed, lacking) = match (job.grid.axes().len(), job.plain_strides()) {
                (2, Some(by)) => {
                    vectorised!(simd => self.fill_plain::<_, 2>(simd, job, queries, rest, by))
                }
                (_, Some(by)) => {
                    vectorised!(simd => self.fill_plain::<_, 3>(simd, job, queries, rest, by))
                }
                (2, None) => vectorised!(simd => self.fill::<_, 2>(simd, job, queries, rest)),
                (_, None) => vectorised!(simd => self.fill::<_, 3>(simd, job, queries, rest)),
            };
            done += listed;
            match lacking {
                Some(needed) => wanted = needed + BATCH,
                None => return Ok(done),
            }
        }
    }

    /// Says how many queries it has listed, and if the next did not fit, the room that it needs.
    // Iterator adaptors are not all inlined in every profile, and one call here spills every vector.
    #[expect(clippy::needless_range_loop)]
    #[inline(always)]
    fn fill<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        job: &Job,
        queries: &Queries,
        asking: &[u32],
    ) -> (usize, Option<usize>) {
        let (grid, width) = (job.grid.layout(), S::u32s::LEN);
        // Slices of one length share one check of their bounds.
        let rows = &job.grid.order.rows.padded()[..job.grid.count + OVERRUN];
        let mut positions = [rows; AXES];
        for axis in 0..AXES {
            positions[axis] = &job.positions[axis][..rows.len()];
        }
        let tags = job.grid.tags().map_or(rows, |tags| &tags[..rows.len()]);
        let their_radii = job.their_radii.map(|radii| &radii[..rows.len()]);
        let room = self.room + width;
        let (offsets, slots) = columns::<AXES>(&mut self.columns, job, room);

        let lanes = S::u32s::from_fn(simd, |lane| lane as u32);
        // Testing too many for most runs costs less than a loop whose length cannot be predicted.
        let at_least = job.grid.usual_run.min(2 * WIDEST);
        let mut len = self.len as u32;
        for (done, &query) in asking.iter().enumerate() {
            let query = query as usize % QUERIES;
            let float = |words: &[u32; QUERIES]| f32::from_bits(words[query]);
            let (mut cells, mut centre): (Cells, _) = ([[0; 2]; 3], [0.0; AXES]);
            for axis in 0..AXES {
                let [first, last] = &queries.cells[axis];
                cells[axis] = [first[query] as i32, last[query] as i32];
                centre[axis] = float(&queries.centres[axis]);
            }
            let (own_row, radius) = (queries.own_rows[query], float(&queries.radii));
            let furthest = S::f32s::splat(simd, float(&queries.furthest));
            let furthest_squared = furthest * furthest;
            let before = len;
            grid.runs(
                cells,
                #[inline(always)]
                |run, tag| {
                    let (mut at, stop) = (run.start, run.end.max(run.start + at_least as u32));
                    let mut slot = lanes + at;
                    while at < stop {
                        let from = at as usize..at as usize + width;
                        let row = S::u32s::from_slice(simd, &rows[from.clone()]);
                        let mut along = [furthest; AXES];
                        for axis in 0..AXES {
                            let words = S::u32s::from_slice(simd, &positions[axis][from.clone()]);
                            along[axis] = words.bitcast::<S::f32s>() - centre[axis];
                        }
                        let mut squared = along[0] * along[0];
                        for axis in 1..AXES {
                            squared += along[axis] * along[axis];
                        }
                        let mut limit = furthest_squared;
                        if let Some(radii) = their_radii {
                            let theirs = S::u32s::from_slice(simd, &radii[from.clone()]);
                            let both = (theirs.bitcast::<S::f32s>() + radius).min(furthest);
                            limit = both * both;
                        }
                        let mut near = squared.simd_le(limit)
                            & slot.bitcast::<S::i32s>().simd_lt(run.end as i32)
                            & !row.simd_eq(own_row);
                        if let Some(tag) = tag {
                            near &= S::u32s::from_slice(simd, &tags[from]).simd_eq(tag);
                        }
                        let near = near.to_bitmask() as u32;
                        // Pairs that do not fit are only counted.
                        let to = len as usize..len as usize + width;
                        if to.end <= room {
                            let packing = pack(simd, near);
                            for axis in 0..AXES {
                                packing
                                    .store(along[axis].bitcast(), &mut offsets[axis][to.clone()]);
                            }
                            packing.store_numbers((slot, at), &mut slots[to]);
                        }
                        len += near.count_ones();
                        (at, slot) = (at + width as u32, slot + width as u32);
                    }
                },
            );
            if len as usize + width > room {
                self.len = before as usize;
                return (done, Some(len as usize));
            }
            self.groups.add(query, before..len);
            if len as usize >= BATCH {
                self.len = len as usize;
                return (done + 1, None);
            }
        }
        self.len = len as usize;
        (asking.len(), None)
    }

    /// Lists the pairs of one query with some slots.
    #[inline(always)]
    pub fn add(
        &mut self,
        job: &Job,
        centre: [f32; 3],
        slots: impl ExactSizeIterator<Item = u32>,
    ) -> Result<(), OutOfMemory> {
        let pairs = self.len..self.len + slots.len();
        self.make_room(pairs.end)?;
        let (offsets, others) = self.columns.split_at_mut(Search::SLOT_COLUMN);
        let listed = &mut others[0].padded_mut()[pairs.clone()];
        listed.iter_mut().zip(slots).for_each(|(to, slot)| *to = slot);
        for ((&axis, positions), centre) in job.grid.axes().iter().zip(job.positions).zip(centre) {
            for (to, &slot) in offsets[axis].padded_mut()[pairs.clone()].iter_mut().zip(&*listed) {
                *to = (f32::from_bits(positions[slot as usize]) - centre).to_bits();
            }
        }
        self.len = pairs.end;
        Ok(())
    }

    #[inline(always)]
    fn make_room(&mut self, wanted: usize) -> Result<(), OutOfMemory> {
        if self.room < wanted {
            let listed = &mut self.columns[..=Search::SLOT_COLUMN];
            listed.iter_mut().try_for_each(|column| column.set_len(wanted))?;
            self.room = wanted;
        }
        Ok(())
    }

    /// Fills `N` columns from `first` on with values of the others, which are given by slot.
    pub fn fetch<const N: usize>(&mut self, first: usize, values: [&[u32]; N], count: usize) {
        let (listed, columns) = self.columns.split_at_mut(first);
        let slots = &listed[Search::SLOT_COLUMN][..self.len];
        let columns: &mut [Column; N] = columns.first_chunk_mut().expect("the tape has them");
        let columns = columns.each_mut().map(|column| &mut column[..slots.len()]);
        let values = values.map(|values| &values[..count]);
        for pair in 0..slots.len() {
            let slot = slots[pair] as usize;
            for index in 0..N {
                columns[index][pair] = values[index][slot];
            }
        }
    }
}
