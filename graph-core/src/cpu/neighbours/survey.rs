//! How many particles take part in a search, where they lie, and how far they look.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};

use super::lanes::{WIDTH, count, first, floats, read};
use crate::base::simd::vectorised;
use crate::base::threads::each_in_stretches;
use crate::program::Words;

/// No query reaches further, so that its square is finite.
pub(super) const FARTHEST: f32 = 1e18;
/// Rows that are summed up together. It fixes the order of a sum, so no thread count changes it.
const BLOCK: usize = 8192;

/// A radius with a margin for the rounding of the distance test. All other rounding is monotonic.
macro_rules! with_margin {
    ($radius:expr) => {
        $radius * 1.000_001 + 1e-22
    };
}
pub(super) use with_margin;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: [f32; 3],
    pub high: [f32; 3],
}

impl Bounds {
    pub const FINITE: Self = Self { low: [f32::MIN; 3], high: [f32::MAX; 3] };
    const EMPTY: Self = Self { low: [f32::MAX; 3], high: [f32::MIN; 3] };
}

/// Searchers or particles to find. Those take part that are chosen, within bounds, and whose
/// radius is at least 0.
pub(super) struct Points<'a> {
    pub len: usize,
    pub positions: [Words<'a>; 3],
    pub radius: Words<'a>,
    pub chosen: Words<'a>,
    pub within: Bounds,
}

impl Points<'_> {
    /// About how wide a box most of them lie in, however far the others are.
    pub fn usual_extent(&self) -> Option<f32> {
        const SAMPLE: usize = 32;
        let middle_half = |along: Words| {
            let mut sample: [f32; SAMPLE] =
                std::array::from_fn(|at| along.at(at * (self.len / SAMPLE)));
            sample.sort_unstable_by(f32::total_cmp);
            sample[SAMPLE * 3 / 4] - sample[SAMPLE / 4]
        };
        let extent = 2.0 * self.positions.map(middle_half).into_iter().fold(0.0, f32::max);
        (extent > 0.0).then_some(extent)
    }

    /// The positions and radii from row `at` on, and which of them take part.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, at: usize) -> ([f32x8<S>; 3], f32x8<S>, mask32x8<S>) {
        let radius = floats(read(simd, self.radius, at));
        let mut taking_part = first(simd, (self.len - at).min(WIDTH) as u32)
            & !read(simd, self.chosen, at).simd_eq(0)
            & radius.simd_ge(0.0);
        let mut position = [radius; 3];
        for (axis, along) in position.iter_mut().enumerate() {
            *along = floats(read(simd, self.positions[axis], at));
            taking_part &=
                along.simd_ge(self.within.low[axis]) & along.simd_le(self.within.high[axis]);
        }
        (position, radius.min(FARTHEST), taking_part)
    }
}

/// Of the points that take part.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub count: usize,
    pub bounds: Bounds,
    /// The most nearest neighbours that any asks for.
    pub nearest: i32,
    /// The greatest radius, and the sum of all.
    pub widest: f32,
    radii: f64,
}

impl Summary {
    const NONE: Self =
        Self { count: 0, bounds: Bounds::EMPTY, nearest: 0, radii: 0.0, widest: 0.0 };

    /// Of the same points, as they are found.
    pub fn without_radii(self) -> Self {
        Self { count: self.count, bounds: self.bounds, ..Self::NONE }
    }

    pub fn mean_radius(&self) -> f32 {
        (self.radii / self.count as f64) as f32
    }

    /// The greatest radius that is usual, if a few are so much greater that searches which look
    /// as far as `asked` would test several times too many for their sake.
    pub fn usual_radius(&self, radii: Words, asked: f32) -> Option<f32> {
        const FEW: usize = 64;
        let Words::Each(radii) = radii else { return None };
        let wider = |usual: f32| radii.iter().filter(|&&word| f32::from_bits(word) > usual).count();
        let least = (1.2 * self.mean_radius()).max(self.widest * 1e-9);
        std::iter::successors(Some(least), |usual| Some(usual * 1.5))
            .take_while(|usual| asked + self.widest > 1.45 * (asked + usual))
            .take(64)
            .find(|&usual| wider(usual) <= self.count / FEW)
    }

    /// A box that holds all that they can find, of points with no radius.
    pub fn reach(&self) -> Bounds {
        let radius = with_margin!(self.widest);
        Bounds {
            low: self.bounds.low.map(|low| (low - radius).max(f32::MIN)),
            high: self.bounds.high.map(|high| (high + radius).min(f32::MAX)),
        }
    }

    fn and(self, other: &Self) -> Self {
        let (ours, theirs) = (self.bounds, other.bounds);
        Self {
            count: self.count + other.count,
            bounds: Bounds {
                low: [0, 1, 2].map(|axis| ours.low[axis].min(theirs.low[axis])),
                high: [0, 1, 2].map(|axis| ours.high[axis].max(theirs.high[axis])),
            },
            nearest: self.nearest.max(other.nearest),
            radii: self.radii + other.radii,
            widest: self.widest.max(other.widest),
        }
    }

    #[inline(always)]
    fn of_block<S: Simd>(simd: S, points: &Points, nearest: Words, block: usize) -> Self {
        let [zero, least, most] = [0.0, f32::MIN, f32::MAX].map(|all| f32x8::splat(simd, all));
        let (mut low, mut high, mut radii, mut widest) = ([most; 3], [least; 3], zero, zero);
        let (mut total, mut wanted) = (0, i32x8::splat(simd, 0));
        let (mut at, end) = (block * BLOCK, points.len.min((block + 1) * BLOCK));
        while at < end {
            let (position, radius, taking_part) = points.read(simd, at);
            total += count(taking_part);
            for axis in 0..3 {
                low[axis] = low[axis].min(taking_part.select(position[axis], most));
                high[axis] = high[axis].max(taking_part.select(position[axis], least));
            }
            let radius = taking_part.select(radius, zero);
            (radii, widest) = (radii + radius, widest.max(radius));
            wanted = wanted.max(taking_part.select(read(simd, nearest, at).bitcast(), wanted));
            at += WIDTH;
        }
        Self {
            count: total,
            bounds: Bounds {
                low: low.map(|low| low.reduce_min()),
                high: high.map(|high| high.reduce_max()),
            },
            nearest: wanted.reduce_max(),
            radii: <[f32; WIDTH]>::from(radii).into_iter().map(f64::from).sum(),
            widest: widest.reduce_max(),
        }
    }
}

#[derive(Default)]
pub(super) struct Surveyor(Vec<Summary>);

impl Surveyor {
    pub fn survey(&mut self, points: &Points, nearest: Words, threads: usize) -> Summary {
        self.0.resize(points.len.div_ceil(BLOCK), Summary::NONE);
        each_in_stretches(threads, self.0.iter_mut().enumerate(), |(block, summary)| {
            *summary = vectorised!(simd => {
                Summary::of_block(simd, points, nearest, block)
            });
        });
        self.0.iter().fold(Summary::NONE, Summary::and)
    }
}
