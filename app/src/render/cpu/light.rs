//! The lighting of meshes and spheres. `common.wgsl` does the same for the viewport.

use floe_nodes::scene::View;
use glam::{Vec3, Vec3Swizzles, Vec4, vec3};

use crate::render::shadow::{KEY, Lamp};
use crate::render::smoke::Smoke;

/// A studio that turns with the camera: a warm key from the upper left, a cool fill from the right
/// and a rim, under a sky that stays overhead.
///
/// `normal` and `up` are unit vectors in the camera's axes, `colour` is premultiplied, and `lit` is
/// the share of the key that no shadow stops.
#[inline]
pub(super) fn light(colour: Vec4, normal: Vec3, up: Vec3, lit: f32) -> Vec4 {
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

/// What shades meshes, and lights them besides the studio.
#[derive(Clone, Copy, Default)]
pub(super) struct Lighting<'a> {
    pub shadows: Option<&'a Shadows>,
    pub smoke: Option<&'a Smoke>,
}

impl Lighting<'_> {
    /// A point of a surface, which is given in the camera's axes.
    #[inline]
    pub fn shade(&self, colour: Vec4, point: Vec3, normal: Vec3, view: &View) -> Vec4 {
        let (lit, up) = (self.shadows.map_or(1.0, |map| map.lit(point, normal)), view.turn.y_axis);
        let Some(smoke) = self.smoke else { return light(colour, normal, up, lit) };
        light(colour, normal, up, lit * smoke.lit(point, view))
            + colour * smoke.firelight(point, normal).extend(0.0)
    }
}

/// The depth of what is nearest to the key light, at each pixel of the lamp's view.
pub(super) struct Shadows {
    pub lamp: Lamp,
    pub depths: Vec<f32>,
}

impl Shadows {
    /// The share of the key that reaches a point of a surface, given in the camera's axes.
    #[inline]
    pub fn lit(&self, point: Vec3, normal: Vec3) -> f32 {
        let facing = normal.dot(KEY);
        if facing <= 0.0 {
            return 0.0;
        }
        // Lifted clear of its own surface, which slopes across the pixels that are compared.
        let lifted = point + (normal * (3.0 - 2.0 * facing * facing) + KEY) / self.lamp.view.scale;
        let at = self.lamp.from_camera.transform_point3(lifted);
        let (corner, side) = (at.xy() - 2.0, self.lamp.view.size.x);
        if !(corner.min_element() >= 0.0 && corner.max_element() < side - 5.0) {
            return 1.0;
        }
        // A tent filter, four pixels across.
        let first = (corner + 0.5).as_uvec2();
        let weight = |pixel: u32, at: f32| 0.5 - 0.25 * (pixel as f32 + 0.5 - at).abs();
        let mut hidden = 0.0;
        for y in first.y..first.y + 4 {
            let row = &self.depths[y as usize * side as usize + first.x as usize..][..4];
            for (x, &depth) in (first.x..).zip(row) {
                if depth > at.z {
                    hidden += weight(x, at.x) * weight(y, at.y);
                }
            }
        }
        1.0 - hidden
    }
}
