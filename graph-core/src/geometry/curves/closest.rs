//! Finds the segment of a curve nearest to a point.
//!
//! Consecutive segments lie close together, so cutting their range in eight makes a good tree
//! without sorting. Each range is bounded by a capsule round its chord, which hugs a smooth curve
//! far more tightly than a box: the bound's slack falls with the square of its length.

use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

use super::{Segment, within_unit};
use crate::base::simd::{Lanes, WIDTH, dot, least, load, load3, splat3, unit_range, vectorised};

const MOST_LEVELS: usize = super::MOST_SEGMENTS.ilog(WIDTH) as usize + 1;

/// Level 0 holds the segments. Above that, lane `i` of group `g` bounds group `8g + i` of the level
/// below. The last level is one group.
#[derive(Clone, Debug)]
pub struct Tree {
    levels: Vec<Vec<Capsules>>,
}

/// Eight side by side. Those past the curve's end are infinitely far from everything.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
struct Capsules {
    start: [Lanes; 3],
    line: [Lanes; 3],
    radius: Lanes,
}

/// How far along the line between `ends` the point nearest to `point` is, and its squared
/// distance.
#[inline(always)]
pub fn project([start, end]: [Vec3; 2], point: Vec3) -> (f32, f32) {
    let (line, offset) = (end - start, point - start);
    let share = within_unit(offset.dot(line) / line.length_squared());
    (share, (offset - line * share).length_squared())
}

impl Capsules {
    /// Each holds `each` of the segments, with `padding` to spare.
    fn round(segments: &[Segment], each: usize, padding: f32) -> Self {
        let mut capsules = Self { start: [[f32::MAX; WIDTH]; 3], ..Self::default() };
        for (lane, held) in segments.chunks(each).enumerate() {
            let ends = [held[0].ends[0], held[held.len() - 1].ends[1]];
            let corners = held.iter().flat_map(|segment| segment.ends);
            let squared = corners.map(|corner| project(ends, corner).1).fold(0.0, f32::max);
            capsules.radius[lane] = squared.sqrt() + padding;
            let (start, line) = (ends[0], ends[1] - ends[0]);
            for axis in 0..3 {
                (capsules.start[axis][lane], capsules.line[axis][lane]) = (start[axis], line[axis]);
            }
        }
        capsules
    }

    /// The squared distance to each chord, with the bits that [`project`] gives.
    #[inline(always)]
    fn squared_distances<S: Simd>(&self, simd: S, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
        let (start, line) = (load3(simd, &self.start), load3(simd, &self.line));
        let [x, y, z] = [x - start[0], y - start[1], z - start[2]];
        let share = unit_range(dot([x, y, z], line) / dot(line, line));
        let away = [x - line[0] * share, y - line[1] * share, z - line[2] * share];
        dot(away, away)
    }
}

impl Tree {
    pub(super) fn new(segments: &[Segment]) -> Self {
        let corners = segments.iter().flat_map(|segment| segment.ends);
        let extent = corners.fold(0.0, |extent: f32, end| extent.max(end.abs().max_element()));
        // Covers the rounding of coordinates, so that pruning never changes the answer.
        let padding = extent * 2e-6;
        let level = |level: u32| {
            let each = WIDTH.pow(level);
            segments.chunks(WIDTH * each).map(|held| Capsules::round(held, each, padding)).collect()
        };
        Self { levels: (0..=(segments.len() - 1).max(1).ilog(WIDTH)).map(level).collect() }
    }

    /// The index of the nearest segment; of several, the first. `None` if none is at a finite
    /// distance.
    pub(super) fn closest(&self, point: Vec3) -> Option<usize> {
        point.length_squared().is_finite().then(|| vectorised!(simd => self.search(simd, point)))?
    }

    /// Depth first, and the nearest capsule of each group first.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, point: Vec3) -> Option<usize> {
        let (point, far) = (splat3(simd, point), f32x8::splat(simd, f32::INFINITY));
        let lanes = load(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        // On the way down: how far off each capsule is that has not been entered.
        let mut gaps = [far; MOST_LEVELS];
        // The squared distance and index of the best so far, and its distance rounded up.
        let (mut best, mut reach) = ((f32::INFINITY, 0), f32::MAX);
        let (mut level, mut group) = (self.levels.len() - 1, 0);
        loop {
            let capsules = &self.levels[level][group];
            let squared = capsules.squared_distances(simd, point);
            if level > 0 {
                gaps[level] = squared.sqrt() - load(simd, &capsules.radius);
            } else {
                let (squared, lane) = least(squared);
                if (squared, group * WIDTH + lane) < best && squared.is_finite() {
                    (best, reach) =
                        ((squared, group * WIDTH + lane), squared.sqrt() * (1.0 + 2e-6));
                }
            }
            let lane = loop {
                match least(gaps[level]) {
                    (gap, lane) if gap <= reach => break lane,
                    _ if level + 1 < self.levels.len() => {
                        (level, group) = (level + 1, group / WIDTH)
                    }
                    _ => return best.0.is_finite().then_some(best.1),
                }
            };
            gaps[level] = lanes.simd_eq(lane as f32).select(far, gaps[level]);
            (level, group) = (level - 1, group * WIDTH + lane);
        }
    }
}
