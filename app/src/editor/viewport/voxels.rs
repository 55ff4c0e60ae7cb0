//! Which voxel a line of sight shows.

use floe_nodes::scene::{Fog, Layer, Ray, Shape, Slice, Volume};
use glam::{Vec3, Vec4};

/// Smoke that hides less than this is not what a click is meant for.
const FAINT: f32 = 0.02;

/// The field that a layer shows along a ray, and how far away, if that is within `reach`.
pub fn seen(layer: &Layer, origin: Vec3, direction: Vec3, reach: f32) -> Option<(&str, f32)> {
    match &layer.shape {
        Shape::Slice(slice) => {
            let distance = on_slice(slice, origin, direction).filter(|&it| it < reach);
            distance.map(|distance| (&*slice.field, distance))
        }
        Shape::Volume(volume) => {
            let distance = in_volume(volume, &Ray { origin, direction, jitter: 0.0 }, reach);
            distance.map(|distance| (volume.field(), distance))
        }
        _ => None,
    }
}

/// Its clear parts count too: they are voxels like any other.
fn on_slice(slice: &Slice, origin: Vec3, direction: Vec3) -> Option<f32> {
    let normal = slice.sides[0].normalize().cross(slice.sides[1].normalize());
    let distance = normal.dot(slice.corner - origin) / normal.dot(direction);
    let from_corner = origin + direction * distance - slice.corner;
    let is_within = |side: &Vec3| (0.0..side.length_squared()).contains(&side.dot(from_corner));
    (distance > 0.0 && slice.sides.iter().all(is_within)).then_some(distance)
}

/// Half of what shows there is nearer, and half is further.
fn in_volume(volume: &Volume, ray: &Ray, reach: f32) -> Option<f32> {
    let (lit, bounds) = (volume.lit()?, volume.medium().lattice.bounds());
    let opacity = |to: f32| {
        let mut fog = Fog::default();
        lit.march(ray, [0.0, to], Vec4::ONE, &mut fog);
        fog.colour.w
    };
    let furthest = ray.origin.distance(bounds.centre()) + bounds.diagonal();
    let (mut near, mut far) = (0.0_f32, reach.min(furthest));
    let whole = Some(opacity(far)).filter(|&whole| whole > FAINT)?;
    for _ in 0..f32::MANTISSA_DIGITS {
        let middle = near.midpoint(far);
        if opacity(middle) < whole / 2.0 { near = middle } else { far = middle }
    }
    Some(far)
}
