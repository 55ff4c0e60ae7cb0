//! The lighting of meshes and spheres. `light` in the viewport's shader is the same.

use glam::{Vec3, Vec4, vec3};

/// A studio that turns with the camera: a warm key from the upper left, a cool fill from the right
/// and a rim, under a sky that stays overhead.
///
/// `normal` and `up` are unit vectors in the camera's axes, and `colour` is premultiplied.
#[inline]
pub(super) fn light(colour: Vec4, normal: Vec3, up: Vec3) -> Vec4 {
    let facing = |direction: Vec3| normal.dot(direction).max(0.0);
    // The key wraps a little way round, as a large lamp's light does.
    let key = ((normal.dot(vec3(-0.48, 0.64, 0.6)) + 0.15) / 1.15).max(0.0);
    let sky = vec3(0.05, 0.045, 0.045).lerp(vec3(0.17, 0.20, 0.26), 0.5 + 0.5 * normal.dot(up));
    let fill = vec3(0.10, 0.13, 0.19) * facing(vec3(0.86, -0.1, 0.5));
    let diffuse = vec3(1.0, 0.93, 0.82) * (key * (0.55 + 0.45 * key)) + sky + fill;

    let square = |x: f32| x * x;
    let gloss = square(square(square(square(square(facing(vec3(-0.268, 0.358, 0.894)))))));
    let edge = square(square(1.0 - normal.z.abs()));
    let rim = vec3(0.5, 0.65, 0.9) * (edge * (0.04 + 0.3 * facing(vec3(0.7, 0.7, 0.0))));
    let shine = (vec3(1.0, 0.95, 0.88) * (0.07 * gloss) + rim) * colour.w;
    (colour.truncate() * diffuse + shine).extend(colour.w)
}
