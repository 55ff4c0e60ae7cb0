//! Which voxel a line of sight shows.

use floe_nodes::scene::{Fog, Layer, Medium, Ray, Shape, Slice, Volume};
use glam::{Vec3, Vec4};

/// Smoke that hides less than this is not what a click is meant for.
const FAINT: f32 = 0.02;

/// The field that a layer shows along a ray within `reach`, and a point in the voxel that is seen.
pub fn seen(layer: &Layer, origin: Vec3, direction: Vec3, reach: f32) -> Option<(&str, Vec3)> {
    match &layer.shape {
        Shape::Slice(slice) => {
            let distance = on_slice(slice, origin, direction).filter(|&it| it < reach);
            distance.map(|distance| (&*slice.field, origin + direction * distance))
        }
        Shape::Volume(volume) => {
            let distance = in_volume(volume, &Ray { origin, direction, jitter: 0.0 }, reach);
            Some((volume.field(), fullest(volume.medium(), origin + direction * distance?)?))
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

/// The centre of the voxel that gives most to a point. Thick smoke shows its blurred rim, which lies
/// in voxels that are empty.
fn fullest(medium: &Medium, point: Vec3) -> Option<Vec3> {
    let lattice = &medium.lattice;
    let given = |corner: u32| {
        let side = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
        let place = lattice.place_at(point + side * lattice.voxel)?;
        let (row, centre) = (lattice.row(place), lattice.centre(place));
        let heat = (medium.heat.at(row) * medium.heat_scale).min(1.0) * (Medium::HEATS - 1) as f32;
        let flame = medium.glow[heat as usize].w * medium.flame_extinction;
        let smoke = (medium.density.at(row) * medium.extinction).max(0.0);
        let share = (1.0 - (centre - point).abs() / lattice.voxel).element_product();
        Some((share * (smoke + flame), centre))
    };
    (0..8).filter_map(given).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, centre)| centre)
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
