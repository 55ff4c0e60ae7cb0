//! Particles sorted into cells, so that cells side by side along the first axis are one run of slots.
//!
//! A cloud whose box has few enough cells gets a bucket for each. Any other, however sparse or
//! far flung, has each row of cells hashed to a place in a table as large as the cloud. Either
//! way a query meets its neighbours by cell and then by row.
//!
//! Where the searchers and the others all lie in one plane of the axes, the grid has only that
//! plane's two. Its axes are called x, y and z here, whichever of the world's they are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};

use super::lanes::{WIDTH, chosen, count, floats, lanes, load, store};
use super::order::Order;
use super::survey::{Points, Summary, with_margin};
use crate::base::hash::scramble;
use crate::base::simd::vectorised;
use crate::base::{Column, OutOfMemory};

/// Rows of cells closer than this in Y and Z have different tags.
const TAGGED_SPAN: usize = 1 << 16;
/// All that lies further out shares the outermost cells, so that spans fit an `i32`.
const LAST_CELL: f32 = 1e9;

/// How many times as long a cell is made along X, where a flat grid would be mostly empty. Empty
/// cells cost time to sort, and a run of longer ones still fits a vector.
const STRETCH: f32 = 3.0;

/// The first and last cell along each axis.
pub(super) type Cells = [[i32; 2]; 3];

#[derive(Default)]
pub(super) struct Grid {
    /// The side of a cell.
    pub side: f32,
    /// How many particles can be found. Any others have the slots after theirs.
    pub count: usize,
    /// Few runs that a query meets have more slots than this.
    pub usual_run: usize,
    pub order: Order,
    /// By slot, in a hashed grid: which row of cells the particle is in.
    tags: Column,
    /// By bucket, in a sparse grid: not 0 if the box of 3 × 2 × 2 cells that starts there may hold a
    /// particle.
    busy: Column,
    shape: Shape,
}

#[derive(Clone, Copy, Default)]
struct Shape {
    axes: &'static [usize],
    /// Cells in a unit of length.
    per_unit: [f32; 3],
    /// Whether cells are doubled in Y and Z, for many queries that mostly find nothing. A query then
    /// meets two rows of cells instead of three, or four instead of nine.
    sparse: bool,
    low: [i32; 3],
    high: [i32; 3],
    /// Cells along X, and in one XY layer; `None` if hashed.
    strides: Option<[u32; 2]>,
    buckets: u32,
}

impl Shape {
    fn new(side: f32, findable: &Summary, asking: &Summary, stretches: bool) -> Self {
        let shape = Self::with_cells([side; 2], false, findable, asking);
        let is_roomy = shape.strides.is_none() || shape.buckets as usize > 3 * findable.count;
        if stretches && is_roomy && shape.axes.len() == 2 {
            return Self::with_cells([STRETCH * side, side], false, findable, asking);
        }
        let sparse = asking.nearest == 0
            && shape.strides.is_some()
            && 4 * findable.count < asking.count.min(shape.buckets as usize);
        if sparse { Self::with_cells([side, 2.0 * side], true, findable, asking) } else { shape }
    }

    fn with_cells(
        [side, across]: [f32; 2],
        sparse: bool,
        findable: &Summary,
        asking: &Summary,
    ) -> Self {
        let (ours, theirs) = (findable.bounds, asking.bounds);
        let is_flat = |axis: usize| {
            [ours.high, theirs.low, theirs.high].iter().all(|corner| corner[axis] == ours.low[axis])
        };
        let axes: &[usize] = match [0, 1, 2].map(is_flat) {
            [_, _, true] => &[0, 1],
            [_, true, _] => &[0, 2],
            [true, _, _] => &[1, 2],
            _ => &[0, 1, 2],
        };
        let per_unit = [side, across, across].map(f32::recip);
        let mut shape = Self { axes, per_unit, sparse, ..Self::default() };
        for (own, &axis) in axes.iter().enumerate() {
            [shape.low[own], shape.high[own]] =
                [ours.low, ours.high].map(|at| shape.cell(own, at[axis]));
        }
        let sides = [0, 1, 2].map(|axis| f64::from(shape.high[axis] - shape.low[axis]) + 1.0);
        let cells: f64 = sides.iter().product();
        if cells <= (8 * findable.count + 2 * asking.count + 64).min(1 << 30) as f64 {
            shape.strides = Some([sides[0] as u32, (sides[0] * sides[1]) as u32]);
            shape.buckets = cells as u32;
        } else {
            shape.buckets = (2 * findable.count).min(1 << 30).next_power_of_two() as u32;
        }
        shape
    }

    #[inline(always)]
    fn cell(&self, axis: usize, coordinate: f32) -> i32 {
        (coordinate * self.per_unit[axis]).floor().clamp(-LAST_CELL, LAST_CELL) as i32
    }

    #[inline(always)]
    fn cells<S: Simd>(&self, axis: usize, coordinates: f32x8<S>) -> i32x8<S> {
        (coordinates * self.per_unit[axis]).floor().max(-LAST_CELL).min(LAST_CELL).to_int()
    }

    #[inline(always)]
    fn tag(y: i32, z: i32) -> u32 {
        y.wrapping_add(z << 16) as u32
    }

    #[inline(always)]
    fn hashed(&self, x: i32, tag: u32) -> u32 {
        scramble(tag).wrapping_add(x as u32) & (self.buckets - 1)
    }

    #[inline(always)]
    fn dense(&self, [x, y, z]: [i32; 3], [row, layer]: [u32; 2]) -> u32 {
        let from_low = |cell: i32, axis: usize| cell.wrapping_sub(self.low[axis]) as u32;
        let start =
            from_low(y, 1).wrapping_mul(row).wrapping_add(from_low(z, 2).wrapping_mul(layer));
        start.wrapping_add(from_low(x, 0))
    }

    #[inline(always)]
    fn all_dense<S: Simd>(&self, [x, y, z]: [i32x8<S>; 3], [row, layer]: [u32; 2]) -> u32x8<S> {
        let start = (y - self.low[1]) * row as i32 + (z - self.low[2]) * layer as i32;
        (start + (x - self.low[0])).bitcast()
    }

    /// Lists the rows that take part, and their buckets. With `all`, the rest get one more bucket.
    #[inline(always)]
    fn list<S: Simd>(
        self,
        simd: S,
        points: &Points,
        (range, all): (Range<usize>, bool),
        [rows, buckets]: [&mut [u32]; 2],
    ) -> usize {
        let (mut at, mut len) = (range.start, 0);
        while at < range.end {
            let (position, _, findable) = points.read(simd, at);
            let mut cells = [i32x8::splat(simd, 0); 3];
            for (own, &axis) in self.axes.iter().enumerate() {
                cells[own] = self.cells(own, position[axis]);
            }
            let [x, y, z] = cells;
            let found = match self.strides {
                Some(strides) => self.all_dense(cells, strides),
                None => u32x8::from_fn(simd, |i| self.hashed(x[i], Self::tag(y[i], z[i]))),
            };
            let numbers = lanes(simd) + at as u32;
            if all {
                store(numbers, rows, len);
                store(findable.select(found, u32x8::splat(simd, self.buckets)), buckets, len);
                len += WIDTH.min(range.end - at);
            } else {
                store(chosen(simd, findable) + at as u32, rows, len);
                store(found.compress(findable), buckets, len);
                len += count(findable);
            }
            at += WIDTH;
        }
        len
    }
}

impl Grid {
    /// Sorts the `findable` points, or `all`, into cells that suit the queries.
    pub fn sort(
        &mut self,
        points: &Points,
        findable: &Summary,
        asking: &Summary,
        all: bool,
        threads: usize,
    ) -> Result<(), OutOfMemory> {
        let radius = asking.mean_radius() + findable.widest;
        self.sort_for(radius, points, [findable, asking], [all, false], threads)
    }

    /// The same for queries that mostly look as far as `radius`, and that may not mind [`STRETCH`].
    pub fn sort_for(
        &mut self,
        radius: f32,
        points: &Points,
        [findable, asking]: [&Summary; 2],
        [all, stretches]: [bool; 2],
        threads: usize,
    ) -> Result<(), OutOfMemory> {
        let bounds = findable.bounds;
        let extent = (0..3).map(|axis| bounds.high[axis] - bounds.low[axis]).fold(0.0, f32::max);
        // A little over the radius, so that a query covers three cells and not four.
        let mut side = if radius > 0.0 { radius * 1.002 } else { 1.0 };
        if asking.nearest > 0 && extent > 0.0 {
            side = side.min(points.usual_extent().unwrap_or(extent).min(extent));
        }
        self.count = findable.count;
        let sizes = (points.len, if all { points.len } else { self.count });
        for _ in 0..8 {
            self.side = side.max(1e-30);
            let shape = Shape::new(self.side, findable, asking, stretches);
            self.shape = shape;
            // One more for those that cannot be found, and one that `mark_busy` reads.
            self.order.sort(sizes, shape.buckets as usize + 2, threads, |rows, lists| {
                vectorised!(simd => {
                    shape.list(simd, points, (rows, all), lists)
                })
            })?;
            if asking.nearest == 0 || extent == 0.0 {
                break;
            }
            // A ball as wide as two cells should nearly always hold enough.
            let (is_flat, enough) = (shape.axes.len() == 2, 1.5 * asking.nearest as f32 + 4.0);
            let excess = (self.crowding() - 1.0) / enough * if is_flat { 3.1 } else { 4.2 };
            // A few queries test their surplus candidates sooner than the cloud is sorted again.
            if excess < 1.7 || excess * (asking.count as f32) < self.count as f32 {
                break;
            }
            side /= if is_flat { excess.sqrt() } else { libm::cbrtf(excess) };
        }
        self.mark_busy()?;
        self.usual_run = self.usual_run(all).max(usize::from(!self.busy.is_empty()));
        Ok(())
    }

    fn mark_busy(&mut self) -> Result<(), OutOfMemory> {
        let Shape { sparse, strides, buckets, .. } = self.shape;
        self.busy.truncate(0);
        let Some([row, layer]) = strides.filter(|_| sparse) else { return Ok(()) };
        self.busy.resize(buckets as usize, 0)?;
        // A box that runs over the grid's edge meets other cells, which does no harm.
        for offset in [0, row, layer, row + layer].map(|offset| offset as usize) {
            let starts = self.order.starts.get(offset..).unwrap_or_default();
            let runs = starts.iter().zip(starts.get(3..).unwrap_or_default());
            self.busy.iter_mut().zip(runs).for_each(|(busy, (start, end))| *busy |= start ^ end);
        }
        Ok(())
    }

    /// Of some boxes of cells within the grid, those that may hold a particle.
    #[inline(always)]
    pub fn may_find<S: Simd>(
        &self,
        simd: S,
        [first, last]: [[i32x8<S>; 3]; 2],
        boxes: mask32x8<S>,
    ) -> mask32x8<S> {
        let (Some(strides), busy @ [_, ..]) = (self.shape.strides, &*self.busy) else {
            return boxes;
        };
        let corners = boxes.select(self.shape.all_dense(first, strides), u32x8::splat(simd, 0));
        let across = (last[1] - first[1]).max(last[2] - first[2]);
        let too_large = (last[0] - first[0]).simd_gt(2) | across.simd_gt(1);
        let busy = u32x8::from_fn(simd, |lane| busy[corners[lane] as usize]);
        boxes & (too_large | !busy.simd_eq(0))
    }

    /// How many particles share the average particle's bucket.
    fn crowding(&self) -> f32 {
        let starts = &self.order.starts[..=self.shape.buckets as usize];
        let pairs: u64 = starts.windows(2).map(|ends| u64::from(ends[1] - ends[0]).pow(2)).sum();
        pairs as f32 / self.count as f32
    }

    /// A guess from a sample of the buckets. If the particles search for one another, the fuller
    /// buckets are met more often.
    fn usual_run(&self, among_themselves: bool) -> usize {
        let starts = &self.order.starts[..=self.shape.buckets as usize];
        let runs = starts.windows(4).step_by(starts.len() / 256 + 1).map(|starts| {
            let weight = if among_themselves { starts[2] - starts[1] } else { 1 };
            [weight as f32, weight as f32 * (starts[3] - starts[0]) as f32]
        });
        let [weight, slots] = runs.fold([0.0; 2], |sums, run| [sums[0] + run[0], sums[1] + run[1]]);
        (slots / weight.max(1.0) + 0.7) as usize
    }

    /// Tags the slots of a hashed grid, given which of the sorted values are their y and z.
    pub fn tag(&mut self, y: Option<usize>, z: Option<usize>) -> Result<(), OutOfMemory> {
        if self.shape.strides.is_some() {
            return Ok(());
        }
        self.tags.resize(self.count, 0)?;
        let (shape, tags) = (self.shape, self.tags.padded_mut());
        let [y, z] = [y, z].map(|index| index.map(|index| self.order.sorted[index].padded()));
        vectorised!(simd => {
            for at in (0..self.count).step_by(WIDTH) {
                let mut tag = i32x8::splat(simd, 0);
                for (axis, along, shift) in [(1, y, 0), (2, z, 16)] {
                    if let Some(along) = along {
                        tag += shape.cells(axis, floats(load(simd, along, at))) << shift;
                    }
                }
                store(tag.bitcast(), tags, at);
            }
        });
        Ok(())
    }

    pub fn tags(&self) -> Option<&[u32]> {
        self.shape.strides.is_none().then(|| self.tags.padded())
    }

    /// The world's axes that are the grid's: two or three.
    pub fn axes(&self) -> &'static [usize] {
        self.shape.axes
    }

    #[inline(always)]
    pub fn cells<S: Simd>(&self, axis: usize, coordinates: f32x8<S>) -> i32x8<S> {
        self.shape.cells(axis, coordinates)
    }

    /// Of a dense grid: the buckets in a row of cells, and in a layer.
    pub fn strides(&self) -> Option<[u32; 2]> {
        self.shape.strides
    }

    #[inline(always)]
    pub fn buckets<S: Simd>(&self, cells: [i32x8<S>; 3]) -> Option<u32x8<S>> {
        Some(self.shape.all_dense(cells, self.shape.strides?))
    }

    /// The first and last cell along an axis that can hold a point within `radius`.
    #[inline(always)]
    pub fn reach<S: Simd>(&self, axis: usize, centre: f32x8<S>, radius: f32x8<S>) -> [i32x8<S>; 2] {
        let (shape, radius) = (&self.shape, with_margin!(radius));
        [
            shape.cells(axis, centre - radius).max(shape.low[axis]),
            shape.cells(axis, centre + radius).min(shape.high[axis]),
        ]
    }

    #[inline(always)]
    pub fn layout(&self) -> Layout<'_> {
        Layout { shape: self.shape, starts: &self.order.starts, count: self.count }
    }
}

/// Where a grid's cells lie: a copy that a loop can keep in registers.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    shape: Shape,
    starts: &'a [u32],
    count: usize,
}

impl Layout<'_> {
    /// Visits runs of slots that together hold the particles of a box of cells, which is not empty.
    /// Where a run comes with a tag, only its particles with that tag count.
    #[inline(always)]
    pub fn runs(&self, [xs, ys, zs]: Cells, mut visit: impl FnMut(Range<u32>, Option<u32>)) {
        let span = |[first, last]: [i32; 2]| last - first + 1;
        let (width, height, depth) = (span(xs) as usize, span(ys), span(zs));
        let (shape, starts) = (&self.shape, self.starts);
        if let Some(strides) = shape.strides {
            let mut layer = shape.dense([xs[0], ys[0], zs[0]], strides) as usize;
            for _ in 0..depth {
                let mut first = layer;
                for _ in 0..height {
                    visit(starts[first]..starts[first + width], None);
                    first += strides[0] as usize;
                }
                layer += strides[1] as usize;
            }
        } else {
            for (run, tag) in self.hashed_runs([xs, ys, zs]) {
                visit(run, tag);
            }
        }
    }

    /// The slots in the runs of a box of cells, and `row` more for each of its rows.
    #[inline(always)]
    pub fn work(&self, cells: Cells, row: usize) -> usize {
        let [_, height, depth] = cells.map(|[first, last]| (last - first) as usize + 1);
        let mut work = height.saturating_mul(depth).min(self.count) * row;
        if work < self.count {
            self.runs(cells, |run, _| work += run.len());
        }
        work
    }

    fn hashed_runs(self, [xs, ys, zs]: Cells) -> impl Iterator<Item = (Range<u32>, Option<u32>)> {
        let Self { shape, starts, count } = self;
        let [width, height, depth] = [xs, ys, zs].map(|[first, last]| (last - first) as usize + 1);
        let all = height.max(depth) >= TAGGED_SPAN || height * depth > count;
        let (buckets, mut wrapped) =
            (shape.buckets as usize, all.then_some((0..count as u32, None)));
        let [mut y, mut z] = [ys[0], if all { zs[1] + 1 } else { zs[0] }];
        std::iter::from_fn(move || {
            if wrapped.is_some() || z > zs[1] {
                return wrapped.take();
            }
            let tag = Shape::tag(y, z);
            [y, z] = if y < ys[1] { [y + 1, z] } else { [ys[0], z + 1] };
            let first = shape.hashed(xs[0], tag) as usize;
            let end = first + width.min(buckets);
            wrapped = (end > buckets).then(|| (0..starts[end - buckets], Some(tag)));
            Some((starts[first]..starts[end.min(buckets)], Some(tag)))
        })
    }
}
