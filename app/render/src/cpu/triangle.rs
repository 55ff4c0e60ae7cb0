//! Finds the samples at which a triangle is the nearest so far, or in a shadow map its depths.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use glam::{DVec3, Mat3, Vec2, Vec3, Vec4, Vec4Swizzles, dvec3};

use super::canvas::{RUN, lanes, load, store};
use super::facet::{Facet, Source};
use super::samples::{ACROSS, DOWN};
use super::{Band, span};

/// A vertex in the picture.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub at: Vec2,
    depth: f32,
    nearness: f32,
}

impl From<Vec4> for Corner {
    #[inline(always)]
    fn from(clip: Vec4) -> Self {
        let nearness = 1.0 / clip.w;
        Self { at: clip.xy() * nearness, depth: clip.z * nearness, nearness }
    }
}

/// Says whether a triangle is there at a spot, if it has holes.
pub(super) type Holes<'a> = Option<&'a dyn Fn(&Facet, Vec2) -> bool>;

/// What is left of a triangle once the part that is too near the eye is cut off, with the weights
/// of its corners.
pub(super) fn cut(clips: [Vec4; 3]) -> impl Iterator<Item = ([Corner; 3], Mat3)> {
    let room = |corner: usize| clips[corner].w - clips[corner].z;
    let (mut kept, mut count) = ([(Vec4::ZERO, Vec3::ZERO); 4], 0);
    let mut keep = |corner| (kept[count % 4], count) = (corner, count + 1);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        if room(from) >= 0.0 {
            keep((clips[from], Vec3::AXES[from]));
        }
        if (room(from) >= 0.0) != (room(to) >= 0.0) {
            // Always from the inner end, so that the triangle across the edge gets the same point.
            let (inner, outer) = if room(from) >= 0.0 { (from, to) } else { (to, from) };
            let share = room(inner) / (room(inner) - room(outer));
            let weights = Vec3::AXES[inner].lerp(Vec3::AXES[outer], share);
            keep((clips[inner].lerp(clips[outer], share), weights));
        }
    }
    (2..count).map(move |last| {
        let [a, b, c] = [kept[0], kept[last - 1], kept[last]];
        ([a.0.into(), b.0.into(), c.0.into()], Mat3::from_cols(a.1, b.1, c.1))
    })
}

/// A triangle's three edges, whose values are positive inside it.
///
/// Each is exactly the negative of the one that its other triangle finds, so no sample slips between
/// them. The products are exact in f64.
struct Edges {
    per_x: DVec3,
    per_y: DVec3,
    constant: DVec3,
    /// Negative if it winds anticlockwise, since rows count downwards.
    area: f64,
}

impl Edges {
    #[inline(always)]
    fn new([p, q, r]: [Vec2; 3]) -> Option<Self> {
        let (x, y) = (Vec3::new(q.x, r.x, p.x).as_dvec3(), Vec3::new(q.y, r.y, p.y).as_dvec3());
        let (next_x, next_y) = (dvec3(x.y, x.z, x.x), dvec3(y.y, y.z, y.x));
        let constant = x * next_y - next_x * y;
        let area = constant.element_sum();
        let sign = 1f64.copysign(area);
        let (per_x, per_y, constant) = ((y - next_y) * sign, (next_x - x) * sign, constant * sign);
        (area != 0.0 && area.is_finite()).then_some(Self { per_x, per_y, constant, area })
    }

    /// At the left side of a row's pixels.
    #[inline(always)]
    fn row(&self, y: usize) -> DVec3 {
        self.per_y * (f64::from(y as i32) + 0.5) + self.constant
    }

    /// In the middle of one of them.
    #[inline(always)]
    fn at(&self, row: DVec3, x: usize) -> Vec3 {
        (self.per_x * (f64::from(x as i32) + 0.5) + row).as_vec3()
    }

    /// Gives those of some columns that it may touch in a row.
    #[inline(always)]
    fn within(&self, columns: &Range<usize>) -> impl Fn(DVec3) -> Range<usize> {
        let is_wide = columns.len() > RUN / 2;
        let (slack, per_edge) =
            (0.5 * self.per_y.abs(), if is_wide { -1.0 / self.per_x } else { self.per_x });
        #[inline(always)]
        move |row| {
            if !is_wide {
                return columns.clone();
            }
            let (crossings, mut left, mut right) =
                (((row + slack) * per_edge).as_vec3(), f32::MIN, f32::MAX);
            for edge in 0..3 {
                let crossing = crossings[edge];
                left = if (self.per_x[edge] > 0.0) & (crossing > left) { crossing } else { left };
                right =
                    if (self.per_x[edge] < 0.0) & (crossing < right) { crossing } else { right };
            }
            span(left - 1.01, right + 0.01, columns)
        }
    }
}

#[inline(always)]
pub(super) fn fill<S: Simd>(
    simd: S,
    band: &mut Band,
    ([a, b, c], weights): ([Corner; 3], &Mat3),
    (source, holes): (Source, Holes),
) {
    // Measured from here, the middles of pixels are whole numbers.
    let reach = if band.is_depth_only() { 0.0 } else { 0.4376 };
    let (low, high) =
        (a.at.min(b.at).min(c.at) - 0.5 - reach, a.at.max(b.at).max(c.at) - 0.5 + reach);
    let (columns, rows) = (span(low.x, high.x, &(0..band.width)), span(low.y, high.y, &band.rows));
    if columns.is_empty() || rows.is_empty() {
        return;
    }
    let Some(edges) = Edges::new([a.at, b.at, c.at]) else { return };
    let rises =
        Vec3::new(0.0, b.depth - a.depth, c.depth - a.depth) * (1.0 / edges.area.abs()) as f32;
    let (per_x, per_y, top) = (edges.per_x.as_vec3(), edges.per_y.as_vec3(), band.rows.start);
    let facet = || {
        let at_origin = edges.at(edges.row(rows.start), columns.start);
        Facet {
            source,
            origin: Vec2::new(columns.start as i32 as f32, (rows.start - top) as i32 as f32),
            edges: [at_origin, per_x, per_y],
            depths: Vec3::new(a.depth + rises.dot(at_origin), rises.dot(per_x), rises.dot(per_y)),
            nearness: Vec3::new(a.nearness, b.nearness, c.nearness),
            weights: *weights,
            is_front: edges.area < 0.0,
        }
    };
    let holes = holes.map(|is_there| (is_there, facet()));
    let is_hole = |x: usize, y: usize| {
        let offset = || Vec2::new(x as f32 - columns.start as f32, (y - rows.start) as f32);
        holes.as_ref().is_some_and(|(is_there, facet)| !is_there(facet, offset()))
    };
    // How the edges and the depth differ from lane to lane: along a run, or among a pixel's samples.
    let (across, down) = match band.is_depth_only() {
        true => (lanes(simd), f32x8::splat(simd, 0.0)),
        false => {
            let spread = band.samples.spread;
            (f32x8::load_array(simd, ACROSS) * spread, f32x8::load_array(simd, DOWN) * spread)
        }
    };
    let first = across * per_x.x + down * per_y.x;
    let (second, third) = (across * per_x.y + down * per_y.y, across * per_x.z + down * per_y.z);

    let (owner, mut has_won) = (u32x8::splat(simd, band.samples.facets.len() as u32 + 1), false);
    let within = edges.within(&columns);
    for y in rows.clone() {
        let row = edges.row(y);
        let (Range { start: mut x, end }, start) = (within(row), (y - top) * band.width);
        // Runs start where those of its neighbours do, so that they round alike.
        let step = if band.is_depth_only() { RUN } else { 1 };
        x &= !(step - 1);
        while x < end {
            let middle = edges.at(row, x);
            let (first, second, third) = (first + middle.x, second + middle.y, third + middle.z);
            let inside = first.min(second).min(third).simd_ge(0.0);
            let depth = second * rises.y + third * rises.z + a.depth;
            if band.is_depth_only() {
                let before = load(simd, &band.solid, start + x);
                let mut won =
                    inside & depth.simd_gt(before) & across.simd_lt((end - x) as i32 as f32);
                for lane in 0..if holes.is_some() { RUN } else { 0 } {
                    if won.test(lane) && is_hole(x + lane, y) {
                        won.set(lane, false);
                    }
                }
                store(won.select(depth, before), &mut band.solid, start + x);
            } else if inside.any_true() && !is_hole(x, y) {
                let (solid, pixel) = (band.solid[start + x], band.samples.pixel(x, y - top));
                let before = f32x8::load_array_ref(simd, &pixel.depth);
                let won = inside & depth.simd_ge(before) & depth.simd_ge(solid);
                pixel.depth = won.select(depth, before).to_array();
                pixel.owner =
                    won.select(owner, u32x8::load_array_ref(simd, &pixel.owner)).to_array();
                has_won |= won.any_true();
            }
            x += step;
        }
    }
    if has_won {
        band.samples.facets.push(facet());
    }
}
