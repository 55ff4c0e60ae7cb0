//! What each pixel shows, besides light: how far away it is, how it faces and moves, and what it is.
//!
//! A band that is being surveyed is drawn as any other, and whatever lays colour notes these too.

use floe_nodes::scene::{Layer, Shape, View};
use glam::{Vec2, Vec3, Vec4Swizzles};

use super::Band;

/// What lies behind each pixel of a sharp picture. The top row is first.
pub struct Findings {
    pub size: [u32; 2],
    pub pixels: Vec<Found>,
    /// The layers' names, each with the number by which `Found::layer` knows it.
    pub layers: Vec<(String, u32)>,
}

/// All is 0 where nothing is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Found {
    /// A unit vector in the camera's axes. This and the motion are means over all that shows.
    pub normal: Vec3,
    /// The pixels, across and down, that it has come in the last frame.
    pub motion: Vec2,
    /// How far ahead of the eye the thing is that shows most.
    pub depth: f32,
    /// Its layer, which is never 0.
    pub layer: u32,
    /// Its particle's id, or 0 for scenery.
    pub id: u64,
}

/// A spot of something that is being drawn.
pub(super) struct Detail {
    /// In the camera's axes, as is the normal.
    pub point: Vec3,
    pub normal: Vec3,
    /// How far it has come in the last frame, in the world.
    pub way: Vec3,
    pub row: usize,
}

impl Detail {
    /// Of a row that moves as a whole.
    #[inline]
    pub fn of(layer: &Layer, row: usize, point: Vec3, normal: Vec3) -> Self {
        let way = layer.motion.as_ref().map_or(Vec3::ZERO, |motion| motion.way(row));
        Self { point, normal, way, row }
    }
}

/// The sums for one pixel, weighed by how much each thing shows.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    normal: Vec3,
    motion: Vec2,
    weight: f32,
    /// How much the thing shows that shows most, and its place along the camera's Z, its index
    /// among the staged layers, and its row.
    most: (f32, f32, usize, usize),
}

/// The tallies of a band.
pub(super) struct Survey {
    /// Now, and a frame ago.
    pub views: [View; 2],
    /// The index of the layer that is being drawn.
    pub layer: usize,
    pub tallies: Vec<Tally>,
}

impl Band {
    /// Notes something that shows by `weight`, and hides `hiding` of what is behind it.
    #[inline(always)]
    pub(super) fn note(
        &mut self,
        pixel: usize,
        [weight, hiding]: [f32; 2],
        detail: impl FnOnce() -> Detail,
    ) {
        if let Some(survey) = &mut self.survey
            && weight > 0.0
        {
            survey.note(pixel, weight, 1.0 - hiding, detail());
        }
    }
}

impl Survey {
    #[inline(never)]
    fn note(
        &mut self,
        pixel: usize,
        weight: f32,
        kept: f32,
        Detail { point, normal, way, row }: Detail,
    ) {
        let ([now, then], tally) = (&self.views, &mut self.tallies[pixel]);
        let before = now.turn.transpose() * point + (now.camera.target - then.camera.target) - way;
        let (here, there) = (now.clip(point), then.clip(then.turn * before));
        let motion = here.xy() / here.w - there.xy() / there.w;
        let motion = if there.w > 0.0 && motion.is_finite() { motion } else { Vec2::ZERO };
        tally.normal = normal * weight + tally.normal * kept;
        tally.motion = motion * weight + tally.motion * kept;
        tally.weight = weight + tally.weight * kept;
        tally.most.0 *= kept;
        if weight >= tally.most.0 {
            tally.most = (weight, point.z, self.layer, row);
        }
    }
}

impl Tally {
    /// `layers` has each staged layer and its number.
    pub fn found(&self, view: &View, layers: &[(&Layer, u32)]) -> Found {
        let Self { normal, motion, weight, most: (_, z, index, row), .. } = *self;
        if weight <= 0.0 {
            return Found::default();
        }
        let (layer, number) = layers[index];
        let is_volume = matches!(layer.shape, Shape::Volume(_));
        let ids = layer.motion.as_ref().filter(|_| !is_volume).map_or(&[][..], |it| &it.ids);
        Found {
            normal: normal.normalize_or(Vec3::Z),
            motion: motion / weight,
            depth: view.local(view.camera.sight().eye).z - z,
            layer: number,
            id: ids.get(row).copied().unwrap_or(0),
        }
    }
}
