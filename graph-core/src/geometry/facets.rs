//! Eight triangles side by side, in the form that makes the distance to them cheap and safe.
//!
//! Each has a frame of its own, in which its longest edge runs from the origin along x and its
//! apex lies at positive y. Both base angles are then acute, so two comparisons tell which edge
//! can be nearest. Nothing divides by the area, so slivers, lines and points need no special case.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, f32x16, prelude::*, u32x8};
use glam::{DVec3, Vec3};

use crate::base::simd::{Lanes, WIDTH, dot, higher, load, load3, splat3, unit_range};

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Facets {
    origin: [Lanes; 3],
    x_axis: [Lanes; 3],
    y_axis: [Lanes; 3],
    base: Lanes,
    apex: [Lanes; 2],
    /// The triangle's index times four, plus the corner that is the origin.
    pub tags: [u32; WIDTH],
}

const ROWS: usize = size_of::<Facets>() / size_of::<Lanes>();

/// Each triangle's nearest point, in that triangle's frame.
pub struct Feet<V> {
    pub squared_distance: V,
    x: V,
    y: V,
}

/// The origin, the two axes, and the base with the apex.
type Frames<V> = [[V; 3]; 4];

impl Facets {
    pub fn set(&mut self, lane: usize, triangle: u32, corners: [Vec3; 3]) {
        let corners = corners.map(Vec3::as_dvec3);
        let edge = |from: usize| corners[(from + 1) % 3] - corners[from];
        let first = DVec3::from([0, 1, 2].map(|from| edge(from).length_squared())).max_position();
        let (base, side) = (edge(first), -edge((first + 2) % 3));
        let length = base.length();
        let x_axis = if length > 0.0 { base * length.recip() } else { DVec3::X };
        let along = side.dot(x_axis);
        let rise = side - x_axis * along;
        // Any thinner, and the direction of `rise` is rounding noise.
        let (height, y_axis) = match rise.length() {
            height if height > length * 1e-8 => (height, rise * height.recip()),
            _ => (0.0, x_axis.any_orthonormal_vector()),
        };
        for axis in 0..3 {
            self.origin[axis][lane] = corners[first][axis] as f32;
            self.x_axis[axis][lane] = x_axis[axis] as f32;
            self.y_axis[axis][lane] = y_axis[axis] as f32;
        }
        self.base[lane] = length as f32;
        self.apex[0][lane] = along.clamp(0.0, length) as f32;
        self.apex[1][lane] = height as f32;
        self.tags[lane] = triangle << 2 | first as u32;
    }

    /// One lane from each of eight others.
    #[inline(always)]
    pub fn picked<S: Simd>(simd: S, picks: [(&Self, usize); WIDTH]) -> Self {
        let mut rows = [[0; WIDTH]; ROWS];
        for (row, to) in rows.iter_mut().enumerate() {
            let word = |lane: usize| {
                let (facets, from) = picks[lane];
                bytemuck::cast_ref::<_, [[u32; WIDTH]; ROWS]>(facets)[row][from % WIDTH]
            };
            *to = u32x8::from_fn(simd, word).to_array();
        }
        bytemuck::cast(rows)
    }

    #[inline(always)]
    fn frames<S: Simd>(&self, simd: S) -> Frames<f32x8<S>> {
        let shape = [load(simd, &self.base), load(simd, &self.apex[0]), load(simd, &self.apex[1])];
        [load3(simd, &self.origin), load3(simd, &self.x_axis), load3(simd, &self.y_axis), shape]
    }

    #[inline(always)]
    pub fn feet<S: Simd>(&self, simd: S, point: [f32x8<S>; 3]) -> Feet<f32x8<S>> {
        Feet::of(simd, self.frames(simd), point)
    }

    /// The squared distances of two leaves from a point each, for a processor with sixteen lanes.
    #[inline(always)]
    pub fn both<S: Simd>(simd: S, [a, b]: [&Self; 2], [p, q]: [Vec3; 2]) -> f32x16<S> {
        let (a, b) = (a.frames(simd), b.frames(simd));
        let frames = [join(a[0], b[0]), join(a[1], b[1]), join(a[2], b[2]), join(a[3], b[3])];
        Feet::of(simd, frames, join(splat3(simd, p), splat3(simd, q))).squared_distance
    }

    #[inline(always)]
    pub fn positions<S: Simd>(&self, simd: S, feet: &Feet<f32x8<S>>) -> [Lanes; 3] {
        let mut positions = self.origin;
        for (axis, position) in positions.iter_mut().enumerate() {
            let (s, t) = (load(simd, &self.x_axis[axis]), load(simd, &self.y_axis[axis]));
            *position = (load(simd, position) + (s * feet.x + t * feet.y)).to_array();
        }
        positions
    }

    /// The weights of each triangle's second and third corners, as the mesh orders them.
    #[inline(always)]
    pub fn weights<S: Simd>(&self, simd: S, feet: &Feet<f32x8<S>>) -> [Lanes; 2] {
        let apex = unit_range(feet.y / higher(load(simd, &self.apex[1]), f32::MIN_POSITIVE));
        let along = feet.x - apex * load(simd, &self.apex[0]);
        let end = unit_range(along / higher(load(simd, &self.base), f32::MIN_POSITIVE));
        let left = f32x8::splat(simd, 1.0) - apex;
        let end = end.simd_lt(left).select(end, left);
        let start = left - end;
        let first = u32x8::load_array(simd, self.tags) & 3;
        let (second, third) = (first.simd_eq(1), first.simd_eq(2));
        let u = second.select(start, third.select(apex, end));
        let v = second.select(end, third.select(start, apex));
        [u.to_array(), v.to_array()]
    }
}

impl<V> Feet<V> {
    #[inline(always)]
    fn of<S: Simd>(
        simd: S,
        [origin, s, t, [base, apex_x, apex_y]]: Frames<V>,
        point: [V; 3],
    ) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        let zero = V::splat(simd, 0.0);
        let offset = [point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]];
        let normal =
            [s[1] * t[2] - s[2] * t[1], s[2] * t[0] - s[0] * t[2], s[0] * t[1] - s[1] * t[0]];
        let (x, y, z) = (dot(offset, s), dot(offset, t), dot(offset, normal));

        // Mirror the side beyond the apex, so that the edge that matters starts at the origin.
        let mirrored = x.simd_gt(apex_x);
        let x = mirrored.select(base - x, x);
        let below = y.simd_lt(zero);
        let edge_x = below.select(base, mirrored.select(base - apex_x, apex_x));
        let edge_y = below.select(zero, apex_y);
        let squared_length = higher(edge_x * edge_x + edge_y * edge_y, f32::MIN_POSITIVE);
        let share = unit_range((x * edge_x + y * edge_y) / squared_length);
        let inside =
            (edge_y * x).simd_ge(edge_x * y) & x.simd_ge(zero) & y.simd_le(apex_y) & !below;
        let (foot_x, foot_y) = (inside.select(x, edge_x * share), inside.select(y, edge_y * share));
        let (dx, dy) = (x - foot_x, y - foot_y);
        Self {
            squared_distance: dx * dx + dy * dy + z * z,
            x: mirrored.select(base - foot_x, foot_x),
            y: foot_y,
        }
    }
}

#[inline(always)]
fn join<S: Simd>(a: [f32x8<S>; 3], b: [f32x8<S>; 3]) -> [f32x16<S>; 3] {
    [a[0].combine(b[0]), a[1].combine(b[1]), a[2].combine(b[2])]
}
