//! The lighting of meshes and particles. `light.wgsl` does the same for the viewport.
//!
//! Points and directions are in the camera's axes, and colours are premultiplied.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x16};
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::grid::ones;
use floe_nodes::scene::View;
use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles, vec3};

use super::canvas::RUN;
use super::real::{Real, dot};
use crate::coat::Finish;
use crate::rig::{KEY, Lamp, Rig, Source};
use crate::smoke::{Smoke, beyond};

/// A map has a particle this many of its pixels nearer than it is; see `lifted` in `order.rs`.
const PROUD: f32 = 4.0;

/// A studio that turns with the camera: a warm key from the upper left, a cool fill from the right
/// and a rim, under a sky that stays overhead. `lit` is the share of the key that no shadow stops.
// Iterator adaptors are not all inlined in every profile, and one call here spills every vector.
#[inline(always)]
pub(super) fn studio<R: Real>(mut colour: [R; 4], normal: [R; 3], up: Vec3, lit: R) -> [R; 4] {
    const KEY_LIGHT: [f32; 3] = [1.0, 0.93, 0.82];
    const FILL: [f32; 3] = [0.11, 0.135, 0.18];
    const GROUND: [f32; 3] = [0.06, 0.055, 0.055];
    const SKY: [f32; 3] = [0.19, 0.21, 0.26];
    const GLOSS: [f32; 3] = [1.0, 0.95, 0.88];
    const RIM: [f32; 3] = [0.5, 0.65, 0.9];
    let key = dot(normal, KEY).positive() * lit;
    let (key, sky) = (key * (key * 0.35 + 0.6), dot(normal, up) * 0.5 + 0.5);
    let fill = dot(normal, vec3(0.76, -0.1, 0.64)).positive();
    let mut gloss = dot(normal, vec3(-0.268, 0.358, 0.894)).positive();
    for _ in 0..5 {
        gloss = gloss * gloss;
    }
    let (gloss, edge) = (gloss * 0.07 * lit, normal[2].size() + -1.0);
    let rim =
        (edge * edge) * (edge * edge) * (dot(normal, vec3(0.7, 0.7, 0.0)).positive() * 0.3 + 0.04);
    for at in 0..3 {
        let diffuse =
            key * KEY_LIGHT[at] + (sky * (SKY[at] - GROUND[at]) + GROUND[at]) + fill * FILL[at];
        colour[at] = colour[at] * diffuse + (gloss * GLOSS[at] + rim * RIM[at]) * colour[3];
    }
    colour
}

#[inline]
fn in_studio(colour: Vec4, normal: Vec3, up: Vec3, lit: f32) -> Vec4 {
    studio(colour.to_array(), normal.to_array(), up, lit).into()
}

/// Spots of meshes that are lit together.
pub(super) const BATCH: usize = 128;
/// A number for each.
pub(super) type Plane = [f32; BATCH + RUN];

pub(super) struct Spots {
    pub colours: [Plane; 4],
    pub points: [Plane; 3],
    pub normals: [Plane; 3],
    /// 1 or 0.
    pub are_lit: Plane,
}

impl Default for Spots {
    fn default() -> Self {
        let none = [0.0; _];
        Self { colours: [none; 4], points: [none; 3], normals: [none; 3], are_lit: none }
    }
}

impl Spots {
    #[inline(always)]
    pub fn colour(&self, at: usize) -> Vec4 {
        let [r, g, b, a] = &self.colours;
        Vec4::new(r[at], g[at], b[at], a[at])
    }

    #[inline(always)]
    pub fn set_colour(&mut self, at: usize, colour: Vec4) {
        let [r, g, b, a] = &mut self.colours;
        [r[at], g[at], b[at], a[at]] = colour.to_array();
    }

    /// A spot's point and its normal.
    #[inline(always)]
    pub fn place(&self, at: usize) -> (Vec3, Vec3) {
        let ([x, y, z], [u, v, w]) = (&self.points, &self.normals);
        (vec3(x[at], y[at], z[at]), vec3(u[at], v[at], w[at]))
    }
}

#[inline(always)]
fn wide<S: Simd>(simd: S, plane: &Plane, first: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &plane[first..first + 16])
}

#[inline(always)]
fn three<S: Simd>(simd: S, [x, y, z]: &[Plane; 3], first: usize) -> [f32x16<S>; 3] {
    [wide(simd, x, first), wide(simd, y, first), wide(simd, z, first)]
}

/// In a map's pixels: clear of a point's own surface, which slopes across those that are compared.
#[inline(always)]
fn lift<R: Real>(normal @ [x, y, z]: [R; 3], towards: Vec3, proud: f32) -> [R; 3] {
    let (facing, along) = (dot(normal, towards), towards * (1.0 + proud));
    let far = facing * facing * -2.0 + 3.0;
    [x * far + along.x, y * far + along.y, z * far + along.z]
}

impl Lamp {
    /// Where its map has a point that is moved by `lift` of its pixels, and then how far ahead that is.
    #[inline(always)]
    fn find<R: Real>(&self, point: [R; 3], lift: [R; 3]) -> [R; 4] {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = self.from_camera.transpose();
        let pixel = (dot(point, w.xyz()) + w.w) * self.view.scale.recip();
        let point =
            [point[0] + lift[0] * pixel, point[1] + lift[1] * pixel, point[2] + lift[2] * pixel];
        let ahead = dot(point, w.xyz()) + w.w;
        let [x, y, z] =
            [dot(point, x.xyz()) + x.w, dot(point, y.xyz()) + y.w, dot(point, z.xyz()) + z.w];
        [x / ahead, y / ahead, z / ahead, ahead]
    }

    /// The part of its map in which the filter fits.
    fn inner(&self) -> Range<f32> {
        2.0..self.view.size.x - 3.0
    }

    /// The share of its light that reaches each of sixteen points of meshes.
    #[inline(always)]
    fn reaches_each<S: Simd>(
        &self,
        map: &[f32],
        points: [f32x16<S>; 3],
        normals: [f32x16<S>; 3],
    ) -> f32x16<S> {
        let ([x, y, z, ahead], simd) = (self.find(points, lift(normals, KEY, 0.0)), points[0].simd);
        let (Range { start, end }, is_facing) = (self.inner(), dot(normals, KEY).simd_gt(0.0));
        let is_held = ahead.simd_gt(0.0)
            & x.simd_ge(start)
            & x.simd_lt(end)
            & y.simd_ge(start)
            & y.simd_lt(end);
        let side = self.view.size.x as i32;
        let firsts =
            ((y - 1.5).to_int::<i32x16<S>>() * side + (x - 1.5).to_int::<i32x16<S>>()).to_array();
        let (mut lit, side) = (
            is_facing.select(f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.0)).to_array(),
            side as usize,
        );
        let depths = z.to_array();
        for lane in ones((is_held & is_facing).to_bitmask()) {
            let lane = lane as usize % 16;
            let map = &map[firsts[lane] as usize..][..3 * side + 4];
            let (a, b) =
                (f32x4::from_slice(simd, &map[..4]), f32x4::from_slice(simd, &map[side..side + 4]));
            let (c, d) = (
                f32x4::from_slice(simd, &map[2 * side..2 * side + 4]),
                f32x4::from_slice(simd, &map[3 * side..]),
            );
            // Most points are wholly in the light or wholly out of it.
            if a.max(b).max(c.max(d)).simd_gt(depths[lane]).any_true() {
                let is_hidden = a.min(b).min(c.min(d)).simd_gt(depths[lane]).all_true();
                lit[lane] = if is_hidden {
                    0.0
                } else {
                    self.filter(map, vec3(x[lane], y[lane], depths[lane]))
                };
            }
        }
        f32x16::load_array(simd, lit)
    }

    /// The share of its light that reaches a place in its map, through a tent filter four pixels
    /// across. `map` starts at the first of those.
    #[inline]
    fn filter(&self, map: &[f32], at: Vec3) -> f32 {
        let (side, [x, y]) =
            (self.view.size.x as usize, [(at.x - 1.5) as i32, (at.y - 1.5) as i32]);
        let weight = |pixel: f32, at: f32| 0.5 - 0.25 * (pixel - at).abs();
        let mut hidden = [0.0; 4];
        for row in 0..4 {
            let (depths, share) =
                (&map[row * side..][..4], weight(y as f32 + (row as f32 + 0.5), at.y));
            for column in 0..4 {
                hidden[column] += if depths[column] > at.z { share } else { 0.0 };
            }
        }
        for (column, hidden) in hidden.iter_mut().enumerate() {
            *hidden *= weight(x as f32 + (column as f32 + 0.5), at.x);
        }
        1.0 - ((hidden[0] + hidden[2]) + (hidden[1] + hidden[3]))
    }
}

/// All that lights one pass.
pub(super) struct Lighting<'a> {
    pub view: &'a View,
    pub rig: &'a Rig,
    /// For each of the rig's lamps, the depth of what is nearest to it at each pixel of its view.
    pub maps: Vec<Vec<f32>>,
    pub smoke: Option<&'a Smoke>,
}

impl Lighting<'_> {
    /// Lights the first `len` spots.
    pub fn meshes(&self, spots: &mut Spots, len: usize, finish: impl Fn(usize) -> Finish) {
        if !spots.are_lit[..len].contains(&1.0) {
            return;
        }
        if self.rig.is_studio && self.smoke.is_none() {
            return self.light_in_studio(spots, len);
        }
        for at in 0..len {
            if spots.are_lit[at] != 0.0 {
                let (point, normal) = spots.place(at);
                spots.set_colour(at, self.mesh(spots.colour(at), point, normal, finish(at)));
            }
        }
    }

    /// What [`Self::mesh`] does there, for sixteen at a time.
    fn light_in_studio(&self, spots: &mut Spots, len: usize) {
        let (lamp, up) = (self.rig.lamps.first().zip(self.maps.first()), self.view.turn.y_axis);
        vectorised!(simd => for first in (0..len.min(BATCH)).step_by(16) {
            let normals = three(simd, &spots.normals, first);
            let lit = match lamp {
                Some((lamp, map)) => lamp.reaches_each(map, three(simd, &spots.points, first), normals),
                None => f32x16::splat(simd, 1.0),
            };
            let [r, g, b, a] = &spots.colours;
            let own = [wide(simd, r, first), wide(simd, g, first), wide(simd, b, first), wide(simd, a, first)];
            let (colour, is_lit) = (studio(own, normals, up, lit), wide(simd, &spots.are_lit, first).simd_gt(0.0));
            for channel in 0..3 {
                is_lit.select(colour[channel], own[channel]).store_slice(&mut spots.colours[channel][first..first + 16]);
            }
        });
    }

    /// A point of a mesh.
    #[inline]
    fn mesh(&self, colour: Vec4, point: Vec3, normal: Vec3, finish: Finish) -> Vec4 {
        let through = self.smoke.map_or(1.0, |smoke| smoke.lit(point, self.view));
        let lit = self.surface(colour, point, normal, finish, 0.0, through);
        self.smoke.map_or(lit, |smoke| lit + colour * smoke.firelight(point, normal).extend(0.0))
    }

    /// A point of a sphere or a tube.
    #[inline]
    pub fn round(
        &self,
        colour: Vec4,
        point: impl FnOnce() -> Vec3,
        normal: Vec3,
        shaded: bool,
    ) -> Vec4 {
        if !shaded {
            return in_studio(colour, normal, self.view.turn.y_axis, 1.0);
        }
        self.surface(colour, point(), normal, Finish::PLAIN, PROUD, 1.0)
    }

    /// The mean over a ball of this radius, with no highlight.
    pub fn mote(&self, colour: Vec4, point: Vec3, radius: f32, shaded: bool) -> Vec4 {
        let seen = |source, towards: Vec3| match shaded {
            true => self.seen(source, point + towards * radius, towards * PROUD),
            false => 1.0,
        };
        if self.rig.is_studio {
            let key = &self.rig.sources[0];
            let (lit, up) = (seen(key, key.place.xyz()), self.view.turn.y_axis);
            let quarter = |[x, y]: [f32; 2]| in_studio(colour, vec3(x, y, 0.707), up, lit) / 4.0;
            return [[0.5, 0.5], [-0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]].map(quarter).iter().sum();
        }
        let (mut light, eye) = (self.rig.sky.midpoint(self.rig.ground), self.to_eye(point));
        for source in &self.rig.sources {
            let (towards, arriving) = source.arriving(point);
            // A matt ball's phases: two thirds when it is full, and 0.21 when it is half.
            let full = 0.5 + 0.5 * towards.dot(eye);
            light += arriving * (full * (0.18 + 0.487 * full) * seen(source, towards));
        }
        colour * light.extend(1.0)
    }

    /// What is seen at a pixel and a depth. A 2D picture has no depth.
    #[inline]
    pub fn point_at(&self, pixel: Vec2, depth: f32) -> Vec3 {
        let view = self.view;
        let z = if view.camera.is_flat() { 0.0 } else { -beyond(view, depth) };
        let across = (pixel - view.middle) * ((1.0 + view.projection.z_axis.w * z) / view.scale);
        vec3(across.x, -across.y, z)
    }

    #[inline]
    fn to_eye(&self, point: Vec3) -> Vec3 {
        (Vec3::Z + point * self.view.projection.z_axis.w).normalize_or(Vec3::Z)
    }

    /// Matt light, and highlights by GGX with Schlick's Fresnel term. `through` is the share of the
    /// first source that smoke lets by.
    #[inline]
    fn surface(
        &self,
        colour: Vec4,
        point: Vec3,
        normal: Vec3,
        Finish { roughness, metallic }: Finish,
        proud: f32,
        mut through: f32,
    ) -> Vec4 {
        let seen = |source, towards: Vec3| {
            self.seen(source, point, lift(normal.to_array(), towards, proud).into())
        };
        let (Rig { is_studio, sources, sky, ground, .. }, up) = (self.rig, self.view.turn.y_axis);
        if *is_studio {
            let (key, towards) = (&sources[0], sources[0].place.xyz());
            let facing = normal.dot(towards);
            let is_turned_away = facing <= 0.0 && !key.lamps.is_empty();
            let lit = if is_turned_away { 0.0 } else { seen(key, towards) };
            return in_studio(colour, normal, up, lit * through);
        }
        let (eye, base) = (self.to_eye(point), colour.truncate());
        let (matt, mirror) =
            (base * (1.0 - metallic), Vec3::splat(0.04 * colour.w).lerp(base, metallic));
        let (head_on, rough) = (normal.dot(eye).max(1e-3), (roughness * roughness).max(0.01));
        let round_about = |way: Vec3| ground.lerp(*sky, 0.5 + 0.5 * way.dot(up));
        let mut light =
            matt * round_about(normal) + mirror * round_about(2.0 * head_on * normal - eye);
        for source in sources {
            let (towards, arriving) = source.arriving(point);
            let (facing, through) = (normal.dot(towards), std::mem::replace(&mut through, 1.0));
            let lit = if facing > 0.0 { seen(source, towards) * through } else { 0.0 };
            if lit <= 0.0 {
                continue;
            }
            let half = (towards + eye).normalize_or(normal);
            let (aligned, grazing) = (normal.dot(half), (1.0 - eye.dot(half)).max(0.0));
            let spread = rough / (aligned * aligned * (rough * rough - 1.0) + 1.0);
            let hidden = 2.0 * facing * head_on * (1.0 - rough) + (facing + head_on) * rough;
            let fresnel = (grazing * grazing) * (grazing * grazing) * grazing;
            let shine =
                mirror.lerp(Vec3::splat(colour.w), fresnel) * (0.5 * spread * spread / hidden);
            light += arriving * (matt + shine) * (facing * lit);
        }
        light.extend(colour.w)
    }

    /// The share of a source that reaches a point, once that is moved by `lift` of a map's pixels.
    #[inline]
    fn seen(&self, source: &Source, point: Vec3, lift: Vec3) -> f32 {
        for index in source.lamps.clone() {
            let lamp = &self.rig.lamps[index];
            let [x, y, z, ahead] = lamp.find(point.to_array(), lift.to_array());
            if ahead > 0.0 && lamp.inner().contains(&x) && lamp.inner().contains(&y) {
                let first = (y - 1.5) as i32 * lamp.view.size.x as i32 + (x - 1.5) as i32;
                return lamp.filter(&self.maps[index][first as usize..], vec3(x, y, z));
            }
        }
        1.0
    }
}
