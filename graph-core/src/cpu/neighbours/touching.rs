//! The pairs among one cloud's balls that come within reach of each other, each listed once.
//!
//! A search lists a pair from both sides, and looks as far as the widest particle may reach. Here
//! a ball of the usual reach looks only at the usual ones in later slots, and a wider one looks
//! all round for narrower ones. So a few boulders or bullets do not slow down the rest.

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};

use super::grid::{Cells, Grid};
use super::lanes::{WIDTH, floats, lanes, load, set_lanes, store};
use super::survey::{Bounds, FARTHEST, Points, Surveyor};
use crate::base::simd::vectorised;
use crate::base::{Column, OutOfMemory};
use crate::program::Words;

/// A reach of up to this many times the mean is usual.
const USUAL: f32 = 1.2;
/// Pairs that are listed at a time, unless a few balls have more.
const BATCH: usize = 512;

/// Among the sorted columns, it comes after the position and before the caller's values.
const REACH: usize = 3;

/// Balls in an order that keeps those near one another together. A place in it is a slot.
#[derive(Default)]
pub struct Touching {
    surveyor: Surveyor,
    grid: Grid,
    len: usize,
    /// The greatest reach that is usual.
    usual: f32,
}

/// Some pairs of slots. Those with one first slot stand together.
#[derive(Default)]
pub struct SlotPairs([Column; 2]);

impl SlotPairs {
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        self.0[0].iter().zip(&*self.0[1]).map(|(&first, &second)| [first, second])
    }

    fn set_len(&mut self, len: usize) -> Result<(), OutOfMemory> {
        self.0.iter_mut().try_for_each(|column| column.set_len(len))
    }
}

impl Touching {
    /// Gives a slot to each ball whose position is finite and whose reach is at least 0, and sorts
    /// some `values` of theirs too.
    pub fn sort(
        &mut self,
        positions: [&[u32]; 3],
        reach: Words,
        values: &[Words],
        threads: usize,
    ) -> Result<(), OutOfMemory> {
        let points = Points {
            len: positions[0].len(),
            positions: positions.map(Words::Each),
            radius: reach,
            chosen: Words::One(u32::MAX),
            within: Bounds::FINITE,
        };
        let all = self.surveyor.survey(&points, Words::One(0), threads);
        self.len = 0;
        if all.count == 0 {
            return Ok(());
        }
        self.usual = all.widest.min(USUAL * all.mean_radius());
        self.grid.sort_for(2.0 * self.usual, &points, [&all; 2], [false, true], threads)?;
        let axes = self.grid.axes();
        let value = |index: usize| match index {
            REACH => reach,
            _ if index > REACH => values[index - REACH - 1],
            _ if axes.contains(&index) => points.positions[index],
            _ => Words::One(all.bounds.low[index].to_bits()),
        };
        self.grid.order.gather((0..REACH + 1 + values.len()).map(value), threads)?;
        self.grid.tag(Some(axes[1]), axes.get(2).copied())?;
        self.len = all.count;
        Ok(())
    }

    /// By slot.
    #[inline]
    pub fn rows(&self) -> &[u32] {
        &self.grid.order.rows[..self.len]
    }

    fn sorted<T: Pod>(&self, index: usize) -> &[T] {
        let column = self.grid.order.sorted.get(index);
        column.map_or(&[], |column| bytemuck::cast_slice(&column[..self.len]))
    }

    /// By slot, like the next two.
    pub fn positions(&self) -> [&[f32]; 3] {
        [0, 1, 2].map(|axis| self.sorted(axis))
    }

    pub fn reaches(&self) -> &[f32] {
        self.sorted(REACH)
    }

    /// One of the values that [`Self::sort`] was given.
    pub fn value<T: Pod>(&self, index: usize) -> &[T] {
        self.sorted(REACH + 1 + index)
    }

    /// Takes some of `slots` off the front, and lists the pairs that are theirs to list.
    pub fn list(&self, slots: &mut Range<usize>, pairs: &mut SlotPairs) -> Result<(), OutOfMemory> {
        let mut room = 2 * BATCH;
        loop {
            pairs.set_len(room)?;
            let rest = slots.clone();
            let (len, next) = match self.grid.axes().len() {
                2 => vectorised!(simd => self.fill::<_, 2>(simd, rest, pairs)),
                _ => vectorised!(simd => self.fill::<_, 3>(simd, rest, pairs)),
            };
            if len <= room {
                slots.start = next;
                return pairs.set_len(len);
            }
            room = len;
        }
    }

    /// Says how many pairs there are, and at which slot it stopped. Those that do not fit are only
    /// counted.
    // Iterator adaptors are not all inlined in every profile, and one call here spills every vector.
    #[expect(clippy::needless_range_loop)]
    #[inline(always)]
    fn fill<S: Simd, const AXES: usize>(
        &self,
        simd: S,
        slots: Range<usize>,
        SlotPairs([firsts, seconds]): &mut SlotPairs,
    ) -> (usize, usize) {
        let (grid, layout, usual) = (&self.grid, self.grid.layout(), self.usual);
        // Slices of one length share one check of their bounds.
        let reaches = &grid.order.sorted[REACH].padded()[..self.len + WIDTH];
        let mut positions = [reaches; AXES];
        for axis in 0..AXES {
            positions[axis] = &grid.order.sorted[grid.axes()[axis]].padded()[..reaches.len()];
        }
        let room = firsts.len() + WIDTH;
        let (firsts, seconds) =
            (&mut firsts.padded_mut()[..room], &mut seconds.padded_mut()[..room]);
        let mut lister = Lister { simd, positions, reaches, firsts, seconds, len: 0 };
        let (starts, tags) = (&*grid.order.starts, grid.tags());
        let [row, layer] = grid.strides().unwrap_or_default().map(|stride| stride as usize);

        let mut group = slots.start;
        while group < slots.end && lister.len < BATCH {
            let boxes = Boxes::of(simd, self, (positions, reaches), group);
            for lane in 0..WIDTH.min(slots.end - group) {
                let (own, later) = (lister.ball(group + lane), (group + lane + 1) as u32);
                if boxes.plain >> lane & 1 != 0 {
                    let (first, end) = (boxes.firsts[lane] as usize, boxes.ends[lane] as usize);
                    lister.test(&own, later..starts[end], |_, theirs| theirs.simd_le(usual));
                    let ahead = [row, layer.wrapping_sub(row), layer, layer + row];
                    for index in 0..if AXES == 2 { 1 } else { 4 } {
                        let run = starts[first + ahead[index]]..starts[end + ahead[index]];
                        lister.test(&own, run, |_, theirs| theirs.simd_le(usual));
                    }
                    continue;
                }
                let mut cells: Cells = [[0; 2]; 3];
                for axis in 0..AXES {
                    cells[axis] = [boxes.cells[axis][0][lane], boxes.cells[axis][1][lane]];
                }
                // Of two that are both usual, or equally wide, the earlier lists the pair.
                let reach = f32::from_bits(reaches[group + lane]);
                let (most, below) = if reach > usual { (reach, reach) } else { (usual, 0.0) };
                layout.runs(
                    cells,
                    #[inline(always)]
                    |run, tag| {
                        let from = if reach > usual { run.start } else { run.start.max(later) };
                        if from < run.end {
                            lister.test(
                                &own,
                                from..run.end,
                                #[inline(always)]
                                |at, theirs| {
                                    let is_later = (lanes(simd) + at).simd_ge(later);
                                    let counts =
                                        theirs.simd_lt(below) | theirs.simd_le(most) & is_later;
                                    match (tag, tags) {
                                        (Some(tag), Some(tags)) => {
                                            counts & load(simd, tags, at as usize).simd_eq(tag)
                                        }
                                        _ => counts,
                                    }
                                },
                            );
                        }
                    },
                );
            }
            group += WIDTH;
        }
        (lister.len, group.min(slots.end))
    }
}

/// The cells that some balls look into.
struct Boxes<const AXES: usize> {
    /// Along each axis, the first and the last.
    cells: [[[i32; WIDTH]; 2]; AXES],
    /// A bit for each usual ball in a dense grid whose box is its own row of cells and all those
    /// next to it. The rows after its own hold all the later slots.
    plain: u64,
    /// For those, the buckets at which their own row starts and ends.
    firsts: [u32; WIDTH],
    ends: [u32; WIDTH],
}

impl<const AXES: usize> Boxes<AXES> {
    #[inline(always)]
    fn of<S: Simd>(
        simd: S,
        Touching { grid, usual, .. }: &Touching,
        (positions, reaches): ([&[u32]; AXES], &[u32]),
        slot: usize,
    ) -> Self {
        let reach = floats(load(simd, reaches, slot)).min(FARTHEST);
        let (mut cells, mut plain) = ([[[0; WIDTH]; 2]; AXES], reach.simd_le(*usual));
        let (mut own, mut width) = ([i32x8::splat(simd, 0); 3], i32x8::splat(simd, 0));
        for axis in 0..AXES {
            let centre = floats(load(simd, positions[axis], slot));
            let ours = if axis == 0 { reach } else { reach.max(*usual) };
            let [first, last] = grid.reach(axis, centre, ours + reach.max(*usual));
            cells[axis] = [first.into(), last.into()];
            if axis == 0 {
                (own[0], width) = (first, last - first + 1);
            } else {
                own[axis] = grid.cells(axis, centre);
                plain &= first.simd_eq(own[axis] - 1) & last.simd_eq(own[axis] + 1);
            }
        }
        let (plain, firsts) = match grid.buckets(own) {
            Some(firsts) => (plain.to_bitmask(), firsts),
            None => (0, width.bitcast()),
        };
        let ends = firsts + width.bitcast::<u32x8<S>>();
        Self { cells, plain, firsts: firsts.into(), ends: ends.into() }
    }
}

/// One ball in every lane.
struct Ball<S: Simd, const AXES: usize> {
    slot: u32x8<S>,
    centre: [f32x8<S>; AXES],
    reach: f32x8<S>,
}

struct Lister<'a, S, const AXES: usize> {
    simd: S,
    /// By slot, along the grid's axes.
    positions: [&'a [u32]; AXES],
    reaches: &'a [u32],
    firsts: &'a mut [u32],
    seconds: &'a mut [u32],
    len: usize,
}

#[expect(clippy::needless_range_loop)]
impl<S: Simd, const AXES: usize> Lister<'_, S, AXES> {
    #[inline(always)]
    fn ball(&self, slot: usize) -> Ball<S, AXES> {
        let reach = f32x8::splat(self.simd, f32::from_bits(self.reaches[slot]));
        let mut centre = [reach; AXES];
        for axis in 0..AXES {
            centre[axis] = f32x8::splat(self.simd, f32::from_bits(self.positions[axis][slot]));
        }
        Ball { slot: u32x8::splat(self.simd, slot as u32), centre, reach }
    }

    /// Lists those of a run that are within reach and that count, by their slots and reaches.
    #[inline(always)]
    fn test(
        &mut self,
        own: &Ball<S, AXES>,
        Range { start: mut at, end }: Range<u32>,
        counts: impl Fn(u32, f32x8<S>) -> mask32x8<S>,
    ) {
        let simd = self.simd;
        // An empty run costs less to test than to tell from the others.
        loop {
            let theirs = floats(load(simd, self.reaches, at as usize));
            let mut squared = theirs;
            for axis in 0..AXES {
                let along =
                    floats(load(simd, self.positions[axis], at as usize)) - own.centre[axis];
                squared = if axis == 0 { along * along } else { squared + along * along };
            }
            let near = squared.simd_le((own.reach + theirs) * (own.reach + theirs));
            let left = (end - at).min(WIDTH as u32);
            let near = (near & counts(at, theirs)).to_bitmask() as u32 & ((1 << left) - 1);
            if self.len + WIDTH <= self.firsts.len() {
                store(own.slot, self.firsts, self.len);
                store(u32x8::from_slice(simd, set_lanes(near)) + at, self.seconds, self.len);
            }
            self.len += near.count_ones() as usize;
            at += WIDTH as u32;
            if at >= end {
                return;
            }
        }
    }
}
