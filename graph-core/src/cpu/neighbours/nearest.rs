//! Finds one query's nearest few: looks ever further until it has enough, and drops the surplus.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Job;
use super::pairs::Pairs;
use super::task::Queries;
use crate::base::OutOfMemory;
use crate::program::Search;

/// Squared distance and row as one key, then the offset along the grid's axes, and the slot.
#[derive(Default)]
pub(super) struct Candidates(Vec<(u64, [u32; 3], u32)>);

impl Candidates {
    /// Lists a query's pairs: all of them, or the `wanted` nearest if that is not 0.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        (query, wanted): (usize, usize),
        (queries, pairs): (&mut Queries, &mut Pairs),
    ) -> Result<(), OutOfMemory> {
        let (grid, start, groups) = (job.grid, pairs.len, pairs.groups.len);
        let furthest = f32::from_bits(queries.furthest[query]);
        let mut radius = if wanted > 0 { furthest.min(grid.side * 0.998) } else { furthest };
        loop {
            let mut meets_grid = true;
            for axis in 0..grid.axes().len() {
                let centre = f32x8::splat(simd, f32::from_bits(queries.centres[axis][query]));
                let [first, last] = grid.reach(axis, centre, f32x8::splat(simd, radius));
                meets_grid &= first[0] <= last[0];
                queries.cells[axis][0][query] = first[0] as u32;
                queries.cells[axis][1][query] = last[0] as u32;
            }
            if meets_grid {
                queries.furthest[query] = radius.to_bits();
                pairs.list(job, queries, &[query as u32])?;
                pairs.groups.len = groups;
            }
            let found = pairs.len - start;
            if found >= wanted || radius >= furthest {
                break;
            }
            // With at most one more to find, small steps gain nothing.
            radius = if found + 1 >= grid.count { furthest } else { furthest.min(radius * 2.0) };
            pairs.len = start;
        }
        if wanted > 0 {
            self.keep_nearest(job, pairs, start, wanted)?;
        }
        pairs.groups.add(query, start as u32..pairs.len as u32);
        Ok(())
    }

    /// Keeps the nearest of the pairs from `start` on, in order of distance and then of row.
    fn keep_nearest(
        &mut self,
        job: &Job,
        pairs: &mut Pairs,
        start: usize,
        wanted: usize,
    ) -> Result<(), OutOfMemory> {
        let (axes, rows, candidates) = (job.grid.axes(), &*job.grid.order.rows, &mut self.0);
        let columns = pairs.columns.first_chunk_mut::<4>().expect("every tape has them");
        let columns = columns.each_mut().map(|column| column.padded_mut());
        candidates.clear();
        candidates.try_reserve(pairs.len - start).map_err(|_| OutOfMemory(pairs.len))?;
        candidates.extend((start..pairs.len).map(|pair| {
            let offset = [0, 1, 2].map(|own| axes.get(own).map_or(0, |&axis| columns[axis][pair]));
            let ([x, y, z], slot) =
                (offset.map(f32::from_bits), columns[Search::SLOT_COLUMN][pair]);
            let squared = (x * x + y * y + z * z).to_bits();
            (u64::from(squared) << 32 | u64::from(rows[slot as usize]), offset, slot)
        }));
        if candidates.len() > wanted {
            candidates.select_nth_unstable_by_key(wanted, |&(key, ..)| key);
            candidates.truncate(wanted);
        }
        candidates.sort_unstable_by_key(|&(key, ..)| key);
        for (pair, &(_, offset, slot)) in (start..).zip(&*candidates) {
            axes.iter().zip(offset).for_each(|(&axis, along)| columns[axis][pair] = along);
            columns[Search::SLOT_COLUMN][pair] = slot;
        }
        pairs.len = start + candidates.len();
        Ok(())
    }
}
