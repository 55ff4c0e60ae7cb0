//! Rays against a mesh: the first hit, and whether a point is inside.
//!
//! The triangle test is watertight. Two triangles work out their common edge from the same
//! numbers, so a ray that misses one by rounding hits the other.

use fearless_simd::{f32x8, prelude::*};
use glam::{DVec3, Vec3};

use super::tree::{Node, SLACK, Search, Stack};
use super::{Location, Mesh};
use crate::base::simd::{higher, load, lower, vectorised};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub location: Location,
    pub distance: f32,
    /// Whether the ray met the side that the normal points from.
    pub from_outside: bool,
}

impl Mesh {
    /// The first hit on either side of any triangle, no further than `reach` from the origin.
    pub fn raycast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.cast(origin, direction, reach, &mut |hit| {
            let rank = |hit: Hit| (hit.distance, hit.location.triangle);
            let nearer = first.filter(|&first| rank(first) < rank(hit)).unwrap_or(hit);
            first.insert(nearer).distance
        });
        first
    }

    /// Whether a point is within the solid. Parts may overlap, and small holes are outvoted.
    pub fn contains(&self, point: Vec3) -> bool {
        let bounds = self.bounds();
        if !(point.cmpge(bounds.min) & point.cmple(bounds.max)).all() {
            return false;
        }
        // Where faces do not agree on which side is out, only the number of crossings tells.
        let is_oriented = self.topology().is_oriented;
        let vote = |direction: [f32; 3]| {
            let mut depth = 0;
            self.cast(point, direction.into(), f32::INFINITY, &mut |hit| {
                depth += if hit.from_outside { -1 } else { 1 };
                f32::INFINITY
            });
            if is_oriented { depth != 0 } else { depth % 2 != 0 }
        };
        // Far apart, and along no line that a model's edges are likely to follow.
        let (first, second) = (vote([0.83, 0.47, 0.29]), vote([-0.71, 0.23, -0.67]));
        if first == second { first } else { vote([-0.19, -0.79, 0.59]) }
    }

    /// Reports hits in no set order. `on_hit` returns the distance beyond which none are wanted.
    fn cast(&self, origin: Vec3, direction: Vec3, reach: f32, on_hit: &mut dyn FnMut(Hit) -> f32) {
        let Some(direction) = direction.as_dvec3().try_normalize() else { return };
        // Most rays are one step of a particle, nowhere near the mesh.
        let bounds = self.bounds();
        let gap = (bounds.min - origin).max(origin - bounds.max).max_element();
        if !(origin.is_finite() && reach >= 0.0 && gap <= reach) {
            return;
        }
        let steepest = direction.abs().max_position();
        let mut ray = Ray {
            mesh: self,
            origin,
            inverse: direction.as_vec3().map(|d| if d.abs() > 1e-20 { 1.0 / d } else { 1e20 }),
            axes: [(steepest + 1) % 3, (steepest + 2) % 3, steepest],
            shear: direction / direction[steepest],
            rise: direction[steepest],
            reach: reach.min(1e30),
            on_hit,
        };
        let tree = self.tree();
        vectorised!(simd => tree.search(simd, &mut Stack::new(), &mut ray));
    }
}

struct Ray<'a> {
    mesh: &'a Mesh,
    origin: Vec3,
    inverse: Vec3,
    /// Reordered so that the ray runs mostly along the last.
    axes: [usize; 3],
    /// The direction over `rise`, which is its part along that axis.
    shear: DVec3,
    rise: f64,
    reach: f32,
    on_hit: &'a mut dyn FnMut(Hit) -> f32,
}

impl Ray<'_> {
    #[inline]
    fn hit(&self, triangle: usize) -> Option<Hit> {
        let [x, y, z] = self.axes;
        let [a, b, c] = self.mesh.corners(triangle).map(|corner| {
            let (p, shear) =
                ((corner.as_dvec3() - self.origin.as_dvec3()).to_array(), self.shear.to_array());
            DVec3::new(p[x] - shear[x] * p[z], p[y] - shear[y] * p[z], p[z])
        });
        let side = |p: DVec3, q: DVec3| p.x * q.y - p.y * q.x;
        let sides = DVec3::new(side(b, c), side(c, a), side(a, b));
        let total = sides.element_sum();
        if (sides.cmplt(DVec3::ZERO).any() && sides.cmpgt(DVec3::ZERO).any()) || total == 0.0 {
            return None;
        }
        let weights = sides / total;
        let distance = (weights.dot(DVec3::new(a.z, b.z, c.z)) / self.rise) as f32;
        (0.0..=self.reach).contains(&distance).then(|| Hit {
            location: Location::from_weights(triangle, weights),
            distance: distance.abs(),
            from_outside: (total > 0.0) != (self.rise > 0.0),
        })
    }
}

impl<S: Simd> Search<S> for Ray<'_> {
    #[inline(always)]
    fn scores(&self, simd: S, node: &Node) -> f32x8<S> {
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, f32::MAX));
        for axis in 0..3 {
            let (origin, inverse) = (self.origin[axis], self.inverse[axis]);
            let (near, far) =
                if inverse < 0.0 { (&node.max, &node.min) } else { (&node.min, &node.max) };
            enter = higher(enter, (load(simd, &near[axis]) - origin) * inverse);
            leave = lower(leave, (load(simd, &far[axis]) - origin) * inverse);
        }
        let enter = enter * (1.0 - SLACK);
        enter.simd_le(leave).select(enter, f32x8::splat(simd, f32::INFINITY))
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.reach
    }

    #[inline(always)]
    fn visit(&mut self, _: S, leaf: usize, _: f32) {
        let triangles = &self.mesh.partition().leaves[leaf];
        for repeats in triangles.chunk_by(|a, b| a == b) {
            if let Some(hit) = self.hit(repeats[0] as usize) {
                self.reach = self.reach.min((self.on_hit)(hit));
            }
        }
    }
}
