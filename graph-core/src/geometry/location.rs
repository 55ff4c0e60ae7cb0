//! A spot on a mesh that stays the same spot when the mesh moves, and what can be read there.

use std::ops::{Add, Mul};

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{Material, Mesh};

/// A triangle, and the weights of its second and third corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    pub triangle: u32,
    pub u: f32,
    pub v: f32,
}

impl Location {
    /// On no mesh. As an `i32`, its triangle is -1.
    pub const NOWHERE: Self = Self { triangle: u32::MAX, u: 0.0, v: 0.0 };

    pub(super) fn from_weights(triangle: usize, weights: DVec3) -> Self {
        Self { triangle: triangle as u32, u: weights.y as f32, v: weights.z as f32 }
    }
}

/// Each reading is zero, or white, at a location that is not on this mesh.
impl Mesh {
    /// Locations are stored by users, so one may be stale or come from another mesh.
    #[inline]
    pub fn holds(&self, at: Location) -> bool {
        (at.triangle as usize) < self.triangles().len() && (at.u + at.v).is_finite()
    }

    /// Nowhere, if no triangle uses the vertex.
    pub fn vertex_location(&self, vertex: usize) -> Location {
        self.corner_of(vertex).map_or(Location::NOWHERE, |corner| {
            let [u, v] = [1, 2].map(|which| f32::from(corner % 3 == which));
            Location { triangle: corner / 3, u, v }
        })
    }

    #[inline]
    pub fn position_at(&self, at: Location) -> Vec3 {
        self.blend(Some(self.positions()), at).unwrap_or_default()
    }

    /// The surface's own velocity.
    #[inline]
    pub fn velocity_at(&self, at: Location) -> Vec3 {
        self.blend(self.velocities(), at).unwrap_or_default()
    }

    #[inline]
    pub fn uv_at(&self, at: Location) -> Vec2 {
        self.blend(self.uvs(), at).unwrap_or_default()
    }

    #[inline]
    pub fn vertex_colour_at(&self, at: Location) -> Vec4 {
        self.blend(self.colours(), at).unwrap_or(Vec4::ONE)
    }

    #[inline]
    pub fn material_at(&self, at: Location) -> Option<&Material> {
        let indices = self.material_indices().filter(|_| self.holds(at))?;
        Some(&self.materials()[indices[at.triangle as usize] as usize])
    }

    /// The colour that is drawn there, before any light: the vertex colour times the texture.
    #[inline]
    pub fn colour_at(&self, at: Location) -> Vec4 {
        let own = self.vertex_colour_at(at);
        self.material_at(at).map_or(own, |material| own * material.tint_at(self.uv_at(at)))
    }

    /// The light that the surface gives off.
    #[inline]
    pub fn emission_at(&self, at: Location) -> Vec3 {
        self.material_at(at).map_or(Vec3::ZERO, |material| material.emission_at(self.uv_at(at)))
    }

    /// A unit normal that turns smoothly across every edge, hard ones and seams included.
    #[inline]
    pub fn normal_at(&self, at: Location) -> Vec3 {
        let Some(blended) = self.blend(Some(self.smooth_normals()), at) else { return Vec3::ZERO };
        // Faces that lie back to back cancel out.
        if blended.length_squared() > 1e-6 {
            return blended.normalize();
        }
        self.flat_normal(at.triangle as usize).unwrap_or(Vec3::Y)
    }

    /// The triangle's own unit normal. One with no area borrows from those around it.
    #[inline]
    pub fn face_normal_at(&self, at: Location) -> Vec3 {
        if !self.holds(at) {
            return Vec3::ZERO;
        }
        self.flat_normal(at.triangle as usize).unwrap_or_else(|| self.normal_at(at))
    }

    #[inline]
    pub(super) fn flat_normal(&self, triangle: usize) -> Option<Vec3> {
        let [a, b, c] = self.corners(triangle).map(Vec3::as_dvec3);
        (b - a).cross(c - a).try_normalize().map(DVec3::as_vec3)
    }

    #[inline(always)]
    fn blend<T>(&self, values: Option<&[T]>, at: Location) -> Option<T>
    where
        T: Copy + Add<Output = T> + std::ops::Sub<Output = T> + Mul<f32, Output = T>,
    {
        let values = values.filter(|_| self.holds(at))?;
        let [a, b, c] = self.triangles()[at.triangle as usize].map(|i| values[i as usize]);
        // This form returns a value that all three corners share exactly.
        Some(a + ((b - a) * at.u + (c - a) * at.v))
    }
}
