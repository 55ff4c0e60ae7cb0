//! The lighting of meshes and particles. `light.wgsl` does the same for the viewport.
//!
//! Points and directions are in the camera's axes, and colours are premultiplied.

use floe_nodes::scene::View;
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec3};

use crate::coat::Finish;
use crate::rig::{KEY, Rig, Source};
use crate::smoke::{Smoke, beyond};

/// A map has a particle this many of its pixels nearer than it is; see `lifted` in `order.rs`.
const PROUD: f32 = 4.0;

/// A studio that turns with the camera: a warm key from the upper left, a cool fill from the right
/// and a rim, under a sky that stays overhead. `lit` is the share of the key that no shadow stops.
#[inline]
fn studio(colour: Vec4, normal: Vec3, up: Vec3, lit: f32) -> Vec4 {
    let facing = |direction: Vec3| normal.dot(direction).max(0.0);
    let key = facing(KEY) * lit;
    let sky = vec3(0.06, 0.055, 0.055).lerp(vec3(0.19, 0.21, 0.26), 0.5 + 0.5 * normal.dot(up));
    let fill = vec3(0.11, 0.135, 0.18) * facing(vec3(0.76, -0.1, 0.64));
    let diffuse = vec3(1.0, 0.93, 0.82) * (key * (0.6 + 0.35 * key)) + sky + fill;

    let square = |x: f32| x * x;
    let gloss = square(square(square(square(square(facing(vec3(-0.268, 0.358, 0.894)))))));
    let edge = square(square(1.0 - normal.z.abs()));
    let rim = vec3(0.5, 0.65, 0.9) * (edge * (0.04 + 0.3 * facing(vec3(0.7, 0.7, 0.0))));
    let shine = (vec3(1.0, 0.95, 0.88) * (0.07 * gloss * lit) + rim) * colour.w;
    (colour.truncate() * diffuse + shine).extend(colour.w)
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
    /// A point of a mesh.
    #[inline]
    pub fn mesh(&self, colour: Vec4, point: Vec3, normal: Vec3, finish: Finish) -> Vec4 {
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
            return studio(colour, normal, self.view.turn.y_axis, 1.0);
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
            let quarter = |[x, y]: [f32; 2]| studio(colour, vec3(x, y, 0.707), up, lit) / 4.0;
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
        // Lifted clear of its own surface, which slopes across the pixels that are compared.
        let seen = |source, towards: Vec3, facing: f32| {
            self.seen(
                source,
                point,
                normal * (3.0 - 2.0 * facing * facing) + towards * (1.0 + proud),
            )
        };
        let (Rig { is_studio, sources, sky, ground, .. }, up) = (self.rig, self.view.turn.y_axis);
        if *is_studio {
            let (key, towards) = (&sources[0], sources[0].place.xyz());
            let facing = normal.dot(towards);
            let is_turned_away = facing <= 0.0 && !key.lamps.is_empty();
            let lit = if is_turned_away { 0.0 } else { seen(key, towards, facing) };
            return studio(colour, normal, up, lit * through);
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
            let lit = if facing > 0.0 { seen(source, towards, facing) * through } else { 0.0 };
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
            let (lamp, depths) = (&self.rig.lamps[index], &self.maps[index]);
            let w = lamp.from_camera.row(3).dot(point.extend(1.0));
            let at = lamp.from_camera * (point + lift * w / lamp.view.scale).extend(1.0);
            let (is_ahead, at) = (at.w > 0.0, at.xyz() / at.w);
            let (corner, side) = (at.truncate() - 2.0, lamp.view.size.x);
            if !(is_ahead && corner.min_element() >= 0.0 && corner.max_element() < side - 5.0) {
                continue;
            }
            // A tent filter, four pixels across.
            let first = (corner + 0.5).as_uvec2();
            let weight = |pixel: u32, at: f32| 0.5 - 0.25 * (pixel as f32 + 0.5 - at).abs();
            let mut hidden = 0.0;
            for y in first.y..first.y + 4 {
                let row = &depths[y as usize * side as usize + first.x as usize..][..4];
                for (x, &depth) in (first.x..).zip(row) {
                    if depth > at.z {
                        hidden += weight(x, at.x) * weight(y, at.y);
                    }
                }
            }
            return 1.0 - hidden;
        }
        1.0
    }
}
