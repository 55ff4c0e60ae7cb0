//! Answers queries one at a time: those for the nearest few, which look ever further until they
//! have enough, and those that a wide particle reaches from beyond their cells.

use std::collections::BinaryHeap;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Job;
use super::grid::Cells;
use super::pairs::Pairs;
use super::task::Queries;
use super::tree::{Key, Query, Tree, key, squared_distance};
use crate::base::OutOfMemory;
use crate::program::Search;

/// Looking into one row of cells takes about as long as testing this many particles.
const ROW: usize = 12;

/// Keys and slots.
#[derive(Default)]
pub(super) struct Candidates(Vec<(Key, u32)>);

impl Candidates {
    /// Lists a query's pairs: all of them, or the `wanted` nearest if that is not 0.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        (index, wanted): (usize, usize),
        (queries, pairs): (&mut Queries, &mut Pairs),
    ) -> Result<(), OutOfMemory> {
        let (grid, start, groups) = (job.grid, pairs.len, pairs.groups.len);
        let (query, furthest) = (queries.get(job, index), f32::from_bits(queries.furthest[index]));
        let mut radius = if wanted > 0 { furthest.min(grid.side * 0.998) } else { furthest };
        let mut fair = 16 * wanted + 25 * ROW;
        self.0.clear();
        loop {
            let (mut cells, mut meets_grid): (Cells, _) = ([[0; 2]; 3], true);
            for (axis, cells) in cells[..grid.axes().len()].iter_mut().enumerate() {
                let centre = f32x8::splat(simd, query.centre[axis]);
                let [first, last] = grid.reach(axis, centre, f32x8::splat(simd, radius));
                *cells = [first[0], last[0]];
                meets_grid &= first[0] <= last[0];
                queries.cells[axis][0][index] = first[0] as u32;
                queries.cells[axis][1][index] = last[0] as u32;
            }
            if wanted > 0 {
                let work = if meets_grid { grid.layout().work(cells, ROW) } else { 4 * ROW };
                if work > fair
                    && let Some(tree) = job.tree.get(work, job.points())
                {
                    self.search(&tree, &query, wanted);
                    break;
                }
                fair = fair.saturating_sub(work);
            }
            if meets_grid {
                queries.furthest[index] = radius.to_bits();
                pairs.list(job, queries, &[index as u32])?;
                pairs.groups.len = groups;
            }
            let found = pairs.len - start;
            if radius >= furthest {
                self.add_wide(job, &query, furthest);
            } else if found < wanted {
                // With at most one more to find, small steps gain nothing.
                let growth = if 2 * found > wanted { 1.5 } else { 2.0 };
                radius =
                    if found + 1 >= grid.count { furthest } else { furthest.min(radius * growth) };
                pairs.len = start;
                continue;
            }
            if wanted > 0 {
                self.take(job, pairs, start)?;
                self.keep_nearest(wanted);
            }
            break;
        }
        pairs.add(job, query.centre, self.0.iter().map(|&(_, slot)| slot))?;
        pairs.groups.add(index, start as u32..pairs.len as u32);
        Ok(())
    }

    /// The wide particles that lie further than the grid is searched, in order.
    fn add_wide(&mut self, job: &Job, query: &Query, beyond: f32) {
        let Some(wide) = job.wide else { return };
        wide.search(query, |key, point| {
            if squared_distance(key) > beyond * beyond {
                self.0.push((key, point.slot));
            }
            Key::MAX
        });
        self.0.sort_unstable();
    }

    fn search(&mut self, tree: &Tree, query: &Query, wanted: usize) {
        let mut nearest = BinaryHeap::from(std::mem::take(&mut self.0));
        tree.search(query, |key, point| {
            if nearest.len() < wanted {
                nearest.push((key, point.slot));
            } else if let Some(mut worst) = nearest.peek_mut() {
                *worst = (key, point.slot);
            }
            nearest.peek().filter(|_| nearest.len() == wanted).map_or(Key::MAX, |worst| worst.0)
        });
        self.0 = nearest.into_sorted_vec();
    }

    /// Takes the pairs from `start` on off their list.
    #[inline(always)]
    fn take(&mut self, job: &Job, pairs: &mut Pairs, start: usize) -> Result<(), OutOfMemory> {
        let (axes, rows) = (job.grid.axes(), &*job.grid.order.rows);
        let column = |index: usize| &pairs.columns[index].padded()[start..pairs.len];
        let (x, y, slots) = (column(axes[0]), column(axes[1]), column(Search::SLOT_COLUMN));
        let z = axes.get(2).map(|&axis| column(axis));
        self.0.try_reserve(slots.len()).map_err(|_| OutOfMemory(pairs.len))?;
        self.0.extend(slots.iter().enumerate().map(|(at, &slot)| {
            let (x, y, z) = (x[at], y[at], z.map_or(0, |z| z[at]));
            let offset = [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)];
            (key(offset, rows[slot as usize]), slot)
        }));
        pairs.len = start;
        Ok(())
    }

    /// In order of distance and then of row.
    #[inline(always)]
    fn keep_nearest(&mut self, wanted: usize) {
        match self.0.len() {
            0..=16 => self.rank::<16>(),
            17..=32 => self.rank::<32>(),
            33..=64 => self.rank::<64>(),
            len => {
                self.0.select_nth_unstable(wanted.min(len - 1));
                self.0.truncate(wanted);
                self.0.sort_unstable();
            }
        }
        self.0.truncate(wanted);
    }

    /// Sorts a few by counting those before each, which has no branch to mispredict.
    // Iterator adaptors are not all inlined in every profile, and one call here stops vectorising.
    #[inline(always)]
    fn rank<const MOST: usize>(&mut self) {
        let (mut keys, mut slots, mut ranks) = ([0; MOST], [0; MOST], [0_u64; MOST]);
        let all = &mut self.0[..];
        for at in 0..all.len().min(MOST) {
            (keys[at], slots[at]) = all[at];
        }
        for &(key, _) in &*all {
            for at in 0..MOST {
                ranks[at] += u64::from(key < keys[at]);
            }
        }
        for at in 0..all.len().min(MOST) {
            all[ranks[at] as usize] = (keys[at], slots[at]);
        }
    }
}
