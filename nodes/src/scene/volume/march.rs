//! Follows a line of sight through a lit medium. The viewport's `volume.wgsl` does the same.
//!
//! Each step is taken to be uniform, and its light is integrated exactly, so that a step's length
//! changes how sharp a picture is but not how bright.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use floe_graph_core::base::simd::vectorised;
use glam::{USizeVec3, Vec3, Vec4};

use super::Baked;
use super::light::{Lit, glow_at};
use super::sweep::through;
use super::texels::{narrow, places, wide};

/// In voxels.
const STEP: f32 = 0.75;
/// A ray ends when less than this of what lies further on would show.
const DARK: f32 = 0.002;
/// Brighter light is eased towards white.
const SHOULDER: f32 = 0.5;
/// The opacities at which a ray notes how far it has come.
const MARKS: Vec4 = Vec4::new(0.02, 0.35, 0.7, 0.98);

/// The points `origin + t × direction`, where `t` grows away from the eye.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
    /// From 0 to 1: how far its steps are shifted, which hides the bands that they would leave.
    pub jitter: f32,
}

/// What a ray has met so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fog {
    /// Premultiplied, with no limit to its brightness.
    pub colour: Vec4,
    /// The `t` at which its opacity passed each of four marks, or else last grew.
    pub marks: Vec4,
}

impl Fog {
    /// The colour in a picture. Its channels fill up one by one, so that fire goes from red through
    /// yellow to white, and none of them clips.
    #[inline]
    pub fn shown(&self) -> Vec4 {
        let light = self.colour.truncate();
        let over = (light - SHOULDER).max(Vec3::ZERO) / (1.0 - SHOULDER);
        (light.min(Vec3::splat(SHOULDER)) + over / (over + 1.0) * (1.0 - SHOULDER))
            .extend(self.colour.w)
    }

    /// How much shows of something at `t`.
    #[inline]
    pub fn veil(&self, t: f32) -> f32 {
        let Vec4 { x, y, z, w } = self.marks;
        let (from, to) = (Vec3::new(x, y, z), Vec3::new(y, z, w));
        let passed =
            ((t - from) / (to - from).max(Vec3::splat(1e-30))).clamp(Vec3::ZERO, Vec3::ONE);
        1.0 - passed.dot(Vec3::new(MARKS.y, MARKS.z - MARKS.y, 1.0 - MARKS.z)).min(self.colour.w)
    }
}

impl Lit {
    /// Where a line that is given in voxels enters and leaves the box.
    #[inline]
    fn span(&self, origin: Vec3, direction: Vec3) -> (f32, f32) {
        let direction = direction.map(|part| if part.abs() < 1e-12 { 1e-12 } else { part });
        let (low, high) = (-origin / direction, (self.voxels.size.as_vec3() - origin) / direction);
        (low.min(high).max_element(), low.max(high).min_element())
    }

    /// Adds what lies between two `t`s to what is nearer. The tint has a straight alpha.
    pub fn march(&self, ray: &Ray, [from, to]: [f32; 2], tint: Vec4, fog: &mut Fog) {
        let (origin, speed) = ((ray.origin - self.corner) / self.voxel, ray.direction.length());
        let (direction, pace) = (ray.direction / speed, speed / self.voxel);
        let (enters, leaves) = self.span(origin, direction);
        let first = enters.max(from * pace);
        let (start, length) = (origin + direction * first, leaves.min(to * pace) - first);
        // Rounding could make it longer than the box, very far away.
        if !(length > 0.0 && length <= self.voxels.size.element_sum() as f32) {
            return;
        }
        // Smoke scatters mostly forwards, and so has a bright rim against the lamp.
        let facing = direction.dot(self.light).max(0.0);
        let lamp_colour = self.light_colour * (1.0 + 1.5 * (facing * facing) * (facing * facing));

        vectorised!(simd => {
            let (start, direction) = (wide(simd, start), wide(simd, direction));
            let (mut light, mut clear) = (f32x4::splat(simd, 0.0), 1.0 - fog.colour.w);
            let (mut steps, per_cell) = (-ray.jitter, 1.0 / self.cell);
            while steps * STEP < length && clear > 0.0 {
                let (near, far) = ((steps * STEP).max(0.0), ((steps + 1.0) * STEP).min(length));
                let middle = 0.5 * (near + far);
                let at = start + direction * middle;
                steps += 1.0;
                let Some((colour, depth)) = self.matter(simd, at, lamp_colour) else {
                    steps += (self.cells.nearest(simd, at * per_cell)[3] * (1.0 / STEP)).floor();
                    continue;
                };
                let is_short = Vec4::splat(1.0 - clear).cmplt(MARKS);
                fog.marks = Vec4::select(is_short, Vec4::splat((first + middle) / pace), fog.marks);
                let left = clear * through(depth * (far - near) * tint.w);
                let left = if left < DARK { 0.0 } else { left };
                (light, clear) = (light + colour * (clear - left), left);
            }
            fog.colour = (fog.colour.truncate() + narrow(light) * tint.truncate()).extend(1.0 - clear);
        });
    }

    /// The colour of a thick layer of what is at a point, and the optical depth of a voxel of it.
    #[inline(always)]
    fn matter<S: Simd>(&self, simd: S, at: f32x4<S>, lamp_colour: Vec3) -> Option<(f32x4<S>, f32)> {
        let [smoke, heat, lamp, sky] = *self.voxels.blend(simd, at);
        let smoke = smoke * Self::SMOKE_UNIT;
        if smoke <= 0.0 && heat <= self.cold {
            return None;
        }
        let colour = match self.colours.size == USizeVec3::ONE {
            true => self.colours.nearest(simd, f32x4::splat(simd, 0.0)),
            false => self.colours.blend(simd, at),
        };
        let mut light = wide(simd, lamp_colour) * lamp + wide(simd, self.sky_colour) * sky;
        if !self.flames.is_empty() {
            light += self.cells.blend(simd, at * (1.0 / self.cell));
        }
        if heat <= self.cold {
            return Some((colour * light, smoke));
        }
        let glow = glow_at(&self.glow, heat);
        let depth = smoke + self.flame * glow.w;
        let scattered = colour * light * (smoke * (1.0 - glow.w));
        let given = scattered + wide(simd, glow.truncate()) * (self.flame + smoke);
        Some((given / depth.max(1e-12), depth))
    }

    pub(super) fn baked(&self) -> Baked {
        let size = self.voxels.size;
        let texels = vectorised!(simd => Vec::from_iter(places(size).map(|place| {
            let matter = self.matter(simd, wide(simd, place.as_vec3() + 0.5), self.light_colour);
            matter.map_or(Vec4::ZERO, |(colour, depth)| narrow(colour).extend(1.0) * depth)
        })));
        Baked { corner: self.corner, voxel: self.voxel, size: size.into(), texels }
    }

    /// A point of a flat field, seen from the front.
    pub(in crate::scene) fn flat(&self, point: Vec3) -> Vec4 {
        let at = ((point - self.corner) / self.voxel).with_z(0.5);
        if !(at.cmpge(Vec3::ZERO).all() && at.cmple(self.voxels.size.as_vec3()).all()) {
            return Vec4::ZERO;
        }
        vectorised!(simd => match self.matter(simd, wide(simd, at), self.light_colour) {
            Some((colour, depth)) => {
                let colour = narrow(colour).extend(1.0) * (1.0 - through(depth * self.thickness));
                Fog { colour, ..Fog::default() }.shown()
            }
            None => Vec4::ZERO,
        })
    }

    /// The share of the lamp's light that the smoke lets through to a point, in it or beyond it.
    pub fn lamplight(&self, point: Vec3) -> f32 {
        let origin = (point - self.corner) / self.voxel;
        let (enters, leaves) = self.span(origin, self.light);
        match enters.max(0.0) {
            first if first < leaves => {
                vectorised!(simd => self.voxels.blend(simd, wide(simd, origin + self.light * first))[2])
            }
            _ => 1.0,
        }
    }
}
