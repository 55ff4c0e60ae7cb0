//! Particles sorted into cells, so that cells side by side along X are one run of slots.
//!
//! A cloud whose box has few enough cells gets a bucket for each. Any other, however sparse or
//! far flung, has each row of cells hashed to a place in a table as large as the cloud. Either
//! way a query meets its neighbours by cell and then by row.

use std::ops::Range;

use crate::exec::{Words, gather};
use crate::hash::scramble;
use crate::math::floor_to_int;
use crate::runtime::{Column, OutOfMemory};

/// No query reaches further, so that its square is finite.
pub(super) const FARTHEST: f32 = 1e18;
/// Rows of cells closer than this in Y and Z have different tags.
const TAGGED_SPAN: i64 = 1 << 16;

#[derive(Default)]
pub(super) struct Grid {
    /// The side of a cell.
    pub side: f32,
    /// How many particles can be found. The others have the slots after theirs.
    pub count: usize,
    /// By slot.
    pub positions: [Column; 3],
    pub rows: Column,
    /// By slot, in a hashed grid: which row of cells the particle is in.
    pub tags: Column,
    /// By row.
    pub slots: Column,
    shape: Shape,
    /// Each bucket's first slot.
    starts: Column,
}

#[derive(Clone, Copy, Default)]
struct Shape {
    per_unit: f32,
    low: [i32; 3],
    high: [i32; 3],
    /// Cells along X, and in one XY layer; `None` if hashed.
    strides: Option<[u32; 2]>,
    buckets: u32,
}

impl Shape {
    #[inline(always)]
    fn cell(&self, coordinate: f32) -> i32 {
        floor_to_int(coordinate * self.per_unit)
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
}

/// Orders floats as integers, whose minimum and maximum vectorise. It is its own inverse.
#[inline(always)]
fn ordered(word: i32) -> i32 {
    word ^ ((word >> 31) as u32 >> 1) as i32
}

impl Grid {
    /// Sorts the particles for some queries of about one radius, or for some nearest if not 0.
    pub fn sort(
        &mut self,
        len: usize,
        positions: [Words; 3],
        findable: Words,
        (queries, radius, nearest): (usize, f32, usize),
        threads: usize,
    ) -> Result<(), OutOfMemory> {
        for column in [&mut self.rows, &mut self.tags, &mut self.slots] {
            column.set_len(len)?;
        }
        // Until the particles are sorted, these hold what is the same for all of them.
        let mut spread = std::mem::take(&mut self.positions);
        let mut columns: [&[u32]; 3] = [&[]; 3];
        for ((column, spread), words) in columns.iter_mut().zip(&mut spread).zip(positions) {
            spread.set_len(len)?;
            *column = match words {
                Words::Each(words) => words,
                Words::One(word) => {
                    spread.fill(word);
                    spread
                }
            };
        }
        let columns = columns.map(bytemuck::cast_slice::<u32, f32>);
        let bounds =
            fearless_simd::dispatch!(crate::simd::level(), _ => self.survey(columns, findable));

        let extent = (0..3).map(|axis| bounds[1][axis] - bounds[0][axis]).fold(0.0, f32::max);
        // A little over the radius, so that a query covers three cells and not four.
        let mut side = if radius > 0.0 { radius.min(FARTHEST) * 1.002 } else { 1.0 };
        if nearest > 0 && extent > 0.0 {
            side = side.min(extent);
        }
        for attempts_left in (0..12).rev() {
            self.side = side.max(1e-30);
            self.count_buckets(columns, bounds, queries)?;
            let excess = if nearest > 0 { self.crowding() / (nearest as f32 + 2.0) } else { 0.0 };
            // A few queries test their surplus candidates sooner than the cloud is sorted again.
            if excess < 2.0 || excess * (queries as f32) < len as f32 || attempts_left == 0 {
                break;
            }
            side /= excess.sqrt();
        }
        self.place();

        for (sorted, words) in spread.iter_mut().zip(positions) {
            if let Words::Each(words) = words {
                gather(threads, sorted, &self.rows, |row| words[row]);
            }
        }
        self.positions = spread;
        if self.shape.strides.is_none() {
            let cell = |word: &u32| self.shape.cell(f32::from_bits(*word));
            let [_, y, z] = &self.positions;
            for (tag, (y, z)) in self.tags.iter_mut().zip(y.iter().zip(z.iter())) {
                *tag = Shape::tag(cell(y), cell(z));
            }
        }
        Ok(())
    }

    /// Marks in `tags` the particles that can be found, and gives the corners of their box.
    #[inline(always)]
    fn survey(&mut self, [x, y, z]: [&[f32]; 3], findable: Words) -> [[f32; 3]; 2] {
        match findable {
            Words::One(word) => self.tags.fill(word),
            Words::Each(words) => self.tags.copy_from_slice(words),
        }
        let mut count = 0u32;
        for (((usable, x), y), z) in self.tags.iter_mut().zip(x).zip(y).zip(z) {
            *usable &= u32::from(x.is_finite() & y.is_finite() & z.is_finite());
            count = count.wrapping_add(*usable);
        }
        self.count = count as usize;
        let mut bounds = [[0.0; 3]; 2];
        for (axis, coordinates) in [x, y, z].into_iter().enumerate().filter(|_| count > 0) {
            let (mut low, mut high) = (i32::MAX, i32::MIN);
            for (coordinate, &usable) in coordinates.iter().zip(self.tags.iter()) {
                let key = ordered(coordinate.to_bits() as i32);
                low = low.min(if usable != 0 { key } else { i32::MAX });
                high = high.max(if usable != 0 { key } else { i32::MIN });
            }
            [bounds[0][axis], bounds[1][axis]] =
                [low, high].map(|key| f32::from_bits(ordered(key) as u32));
        }
        bounds
    }

    /// Leaves each particle's bucket in `slots`, and each bucket's count in `starts`, one along.
    fn count_buckets(
        &mut self,
        [x, y, z]: [&[f32]; 3],
        bounds: [[f32; 3]; 2],
        queries: usize,
    ) -> Result<(), OutOfMemory> {
        let mut shape = Shape { per_unit: 1.0 / self.side, ..Shape::default() };
        [shape.low, shape.high] =
            bounds.map(|corner| corner.map(|coordinate| shape.cell(coordinate)));
        let sides =
            [0, 1, 2].map(|axis| f64::from(shape.high[axis]) - f64::from(shape.low[axis]) + 1.0);
        let cells: f64 = sides.iter().product();
        if cells <= (8 * self.count + 2 * queries + 64).min(1 << 30) as f64 {
            shape.strides = Some([sides[0] as u32, (sides[0] * sides[1]) as u32]);
            shape.buckets = cells as u32;
        } else {
            shape.buckets = (2 * self.count).min(1 << 30).next_power_of_two() as u32;
        }
        self.shape = shape;

        let particles = self.slots.iter_mut().zip(self.tags.iter()).zip(x.iter().zip(y).zip(z));
        fearless_simd::dispatch!(crate::simd::level(), _ => {
            for ((bucket, &usable), ((&x, &y), &z)) in particles {
                let [x, y, z] = [shape.cell(x), shape.cell(y), shape.cell(z)];
                let found = match shape.strides {
                    Some(strides) => shape.dense([x, y, z], strides),
                    None => shape.hashed(x, Shape::tag(y, z)),
                };
                *bucket = if usable != 0 { found } else { shape.buckets };
            }
        });
        self.starts.truncate(0);
        self.starts.resize(shape.buckets as usize + 2, 0)?;
        let counts = &mut self.starts[1..];
        self.slots.iter().for_each(|&bucket| counts[bucket as usize] += 1);
        Ok(())
    }

    /// How many particles share the average particle's bucket.
    fn crowding(&self) -> f32 {
        let counts = &self.starts[1..=self.shape.buckets as usize];
        let pairs: u64 = counts.iter().map(|&count| u64::from(count).pow(2)).sum();
        pairs as f32 / self.count.max(1) as f32
    }

    /// The second half of a stable counting sort.
    fn place(&mut self) {
        let (next, rows) = (&mut self.starts[1..], &mut *self.rows);
        let mut total = 0;
        for count in next.iter_mut() {
            total += std::mem::replace(count, total);
        }
        for (row, bucket) in self.slots.iter_mut().enumerate() {
            let slot = &mut next[*bucket as usize];
            (rows[*slot as usize], *bucket) = (row as u32, *slot);
            *slot += 1;
        }
    }

    /// The first and last cell along an axis that can hold a point within `radius`. Rounding is
    /// monotonic, so a margin for the distance test's own is all that is needed.
    #[inline(always)]
    pub fn reach(&self, axis: usize, centre: f32, radius: f32) -> [i32; 2] {
        let (shape, radius) = (&self.shape, radius * 1.000_001 + 1e-22);
        [
            shape.cell(centre - radius).max(shape.low[axis]),
            shape.cell(centre + radius).min(shape.high[axis]),
        ]
    }

    /// Visits runs of slots that together hold the particles of a box of cells. Where a run comes
    /// with a tag, only its particles with that tag count.
    #[inline(always)]
    pub fn runs(
        &self,
        [xs, ys, zs]: [[i32; 2]; 3],
        mut visit: impl FnMut(Range<usize>, Option<u32>),
    ) {
        let span = |[first, last]: [i32; 2]| i64::from(last) - i64::from(first) + 1;
        let (width, height, depth) = (span(xs), span(ys), span(zs));
        if width <= 0 || height <= 0 || depth <= 0 {
            return;
        }
        let (shape, starts) = (&self.shape, &*self.starts);
        let slots =
            |first: i64, end: i64| starts[first as usize] as usize..starts[end as usize] as usize;
        if let Some(strides) = shape.strides {
            let mut layer = i64::from(shape.dense([xs[0], ys[0], zs[0]], strides));
            for _ in 0..depth {
                let mut first = layer;
                for _ in 0..height {
                    visit(slots(first, first + width), None);
                    first += i64::from(strides[0]);
                }
                layer += i64::from(strides[1]);
            }
        } else if height.max(depth) >= TAGGED_SPAN || height * depth > self.count as i64 {
            visit(0..self.count, None);
        } else {
            let buckets = i64::from(shape.buckets);
            for z in zs[0]..=zs[1] {
                for y in ys[0]..=ys[1] {
                    let tag = Shape::tag(y, z);
                    let first = i64::from(shape.hashed(xs[0], tag));
                    let end = first + width.min(buckets);
                    visit(slots(first, end.min(buckets)), Some(tag));
                    if end > buckets {
                        visit(slots(0, end - buckets), Some(tag));
                    }
                }
            }
        }
    }
}
