//! Volumes: a ray for each pixel, which ends on what is opaque there. `volume.wgsl` does the same
//! for the viewport.

use floe_nodes::scene::{Fog, Lattice, Layer, Medium, Ray, Shape, View};
use glam::{Vec2, Vec3};

use super::Band;
use super::survey::Detail;
use crate::order::Stage;
use crate::smoke::{Smoke, beyond};

/// The points of a ray that a survey looks at.
const PROBES: u32 = 8;

/// Lays the volumes over the band, and leaves in it what is needed to draw things inside them.
pub(super) fn draw(band: &mut Band, smoke: &Smoke, view: &View, eases: bool) {
    let near = beyond(view, 1.0);
    for pixel in 0..band.colour.len {
        let ray = band.ray(pixel, view);
        // On an outline, some of the pixel's samples see further than others.
        let (depths, open) = band.samples.range(pixel, band.solid[pixel]);
        let [short, long] = depths.map(|depth| beyond(view, depth));
        let mut fog = Fog::default();
        for (lit, tint) in &smoke.volumes {
            lit.march(&ray, [near, short], *tint, &mut fog);
            if open > 0.0 {
                let colour = fog.colour;
                lit.march(&ray, [short, long], *tint, &mut fog);
                fog.colour = colour + (fog.colour - colour) * open;
            }
        }
        if fog.colour.w > 0.0 {
            let own = if eases { fog.shown() } else { fog.colour };
            band.colour.lay(pixel, own, fog.colour.w);
        }
        band.fogs.push(fog);
    }
    band.view = Some(*view);
}

/// Notes each volume where the rays met it. It faces down the slope of its smoke and its fire, and
/// moves with its air.
pub(super) fn survey(band: &mut Band, staged: &[(Stage, Layer)], view: &View) {
    for (index, (_, layer)) in staged.iter().enumerate() {
        let (Shape::Volume(volume), Some(survey)) = (&layer.shape, &mut band.survey) else {
            continue;
        };
        survey.layer = index;
        let Medium { lattice, density, extinction, heat, heat_scale, flame_extinction, .. } =
            volume.medium();
        let thickness = |point| {
            let at = |row| {
                let flame = (heat.at(row) * heat_scale).clamp(0.0, 1.0) * flame_extinction;
                density.at(row).max(0.0) * extinction + flame.max(0.0)
            };
            corners(lattice, point).map(|(row, share)| at(row) * share).sum::<f32>()
        };
        for pixel in 0..band.fogs.len() {
            let (fog, ray) = (band.fogs[pixel], band.ray(pixel, view));
            let (mut total, mut point, mut normal, mut way) =
                (0.0, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
            for probe in (0..PROBES).filter(|_| fog.colour.w > 0.0) {
                let share = (probe as f32 + 0.5) / PROBES as f32;
                let along = fog.marks.x + (fog.marks.w - fog.marks.x) * share * share;
                let at = ray.origin + ray.direction * along;
                let weight = thickness(at) * fog.veil(along) * share;
                let slope = |axis: Vec3| {
                    thickness(at - axis * lattice.voxel) - thickness(at + axis * lattice.voxel)
                };
                (total, point) = (total + weight, point + at * weight);
                normal += Vec3::from(Vec3::AXES.map(slope)).normalize_or_zero() * weight;
                for (motion, (row, share)) in layer.motion.iter().cycle().zip(corners(lattice, at))
                {
                    way += motion.way(row) * share * weight;
                }
            }
            let shown = if total > 0.0 { fog.colour.w } else { 0.0 };
            let normal = view.turn * normal.normalize_or_zero();
            let detail =
                || Detail { point: view.local(point / total), normal, way: way / total, row: 0 };
            band.note(pixel, [shown; 2], detail);
        }
    }
}

/// The rows of the voxels round a point, each with its share. Outside the box there are none.
fn corners(lattice: &Lattice, point: Vec3) -> impl Iterator<Item = (usize, f32)> {
    let at = (point - lattice.corner) / lattice.voxel - 0.5;
    (0..8).filter_map(move |corner| {
        let place = at.floor() + Vec3::from([1, 2, 4].map(|bit| f32::from(corner & bit != 0)));
        let place_at = lattice.place_at(lattice.corner + (place + 0.5) * lattice.voxel)?;
        Some((lattice.row(place_at), (1.0 - (place - at).abs()).element_product()))
    })
}

/// A sequence whose neighbouring pixels differ as much as they can: multiples of the inverse powers
/// of the plastic number, in 32 bits.
#[inline]
fn jitter(x: u32, y: u32) -> f32 {
    let turn = x.wrapping_mul(0xc13f_a9a9).wrapping_add(y.wrapping_mul(0x91e1_0da5));
    (turn >> 8) as f32 / (1 << 24) as f32
}

impl Band {
    #[inline]
    fn ray(&self, pixel: usize, view: &View) -> Ray {
        let (x, y) = (pixel % self.width, self.rows.start + pixel / self.width);
        let across = (Vec2::new(x as f32, y as f32) + 0.5 - view.middle) / view.scale;
        let (across, to_world) = (Vec3::new(across.x, -across.y, 0.0), view.turn.transpose());
        Ray {
            origin: view.camera.target + to_world * across,
            direction: to_world * (across * -view.projection.z_axis.w - Vec3::Z),
            jitter: jitter(x as u32, y as u32),
        }
    }

    /// How much the volumes let show of something at a depth.
    #[inline(always)]
    pub(super) fn veil(&self, pixel: usize, depth: f32) -> f32 {
        match (self.fogs.get(pixel), &self.view) {
            (Some(fog), Some(view)) if fog.colour.w > 0.0 => fog.veil(beyond(view, depth)),
            _ => 1.0,
        }
    }
}
