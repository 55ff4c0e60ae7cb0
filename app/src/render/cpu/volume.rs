//! Volumes: a ray for each pixel, which ends on what is opaque there. `volume.wgsl` does the same
//! for the viewport.

use floe_nodes::scene::{Fog, Ray, View};
use glam::{Vec2, Vec3};

use super::Band;
use crate::render::smoke::{Smoke, beyond};

/// Lays the volumes over the band, and leaves in it what is needed to draw things inside them.
pub(super) fn draw(band: &mut Band, smoke: &Smoke, view: &View) {
    let (near, convergence) = (beyond(view, 1.0), -view.projection.z_axis.w);
    let to_world = view.turn.transpose();
    for pixel in 0..band.colour.len() {
        let (x, y) = (pixel % band.width, band.rows.start + pixel / band.width);
        let across = (Vec2::new(x as f32, y as f32) + 0.5 - view.size / 2.0) / view.scale;
        let across = Vec3::new(across.x, -across.y, 0.0);
        let ray = Ray {
            origin: view.camera.target + to_world * across,
            direction: to_world * (across * convergence - Vec3::Z),
            jitter: jitter(x as u32, y as u32),
        };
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
            band.colour[pixel] = fog.shown() + band.colour[pixel] * (1.0 - fog.colour.w);
        }
        band.fogs.push(fog);
    }
    band.view = Some(*view);
}

/// A sequence whose neighbouring pixels differ as much as they can: multiples of the inverse powers
/// of the plastic number, in 32 bits.
#[inline]
fn jitter(x: u32, y: u32) -> f32 {
    let turn = x.wrapping_mul(0xc13f_a9a9).wrapping_add(y.wrapping_mul(0x91e1_0da5));
    (turn >> 8) as f32 / (1 << 24) as f32
}

impl Band {
    /// How much the volumes let show of something at a depth.
    #[inline(always)]
    pub(super) fn veil(&self, pixel: usize, depth: f32) -> f32 {
        match (self.fogs.get(pixel), &self.view) {
            (Some(fog), Some(view)) if fog.colour.w > 0.0 => fog.veil(beyond(view, depth)),
            _ => 1.0,
        }
    }
}
