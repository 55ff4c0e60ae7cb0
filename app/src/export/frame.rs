//! One frame as it was drawn: its picture and, where a format has room for them, its other layers.

use bytemuck::{Pod, Zeroable};
use floe_nodes::scene::{Camera, Scene};
use glam::{Vec2, Vec3, Vec4};

use super::Export;
use crate::render::{Found, Picture, expose, render, survey};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Texel {
    /// Premultiplied, on the background. Only for EXR.
    pub light: Vec4,
    /// In the world's axes for EXR, and in the camera's for a sheet.
    pub normal: Vec3,
    pub depth: f32,
    /// Pixels in the last frame, to the right and up.
    pub motion: Vec2,
    pub layer: u32,
    pub id: u32,
}

pub(super) struct Frame {
    pub picture: Picture,
    /// Empty, or one for each pixel.
    pub texels: Vec<Texel>,
    /// What the numbers of `Texel::layer` stand for.
    pub layers: Vec<(String, u32)>,
}

impl Frame {
    pub fn draw(scene: &Scene, camera: &Camera, export: &Export) -> Self {
        let plate = export.is_linear().then(|| expose(scene, camera, export.size));
        let picture = match &plate {
            Some(plate) => plate.developed(scene),
            None => render(scene, camera, export.size),
        };
        if !export.has_layers() {
            return Self { picture, texels: Vec::new(), layers: Vec::new() };
        }
        let findings = survey(scene, camera, export.size);
        let light = plate.map_or(Vec::new(), |plate| plate.on_background(scene).light);
        let light = light.into_iter().chain(std::iter::repeat(Vec4::ZERO));
        let texel = |(Found { normal, motion, depth, layer, id }, light)| Texel {
            light,
            normal: if export.sheet { normal } else { camera.rotation * normal },
            depth,
            motion: Vec2::new(motion.x, 0.0 - motion.y),
            layer,
            id: id as u32,
        };
        let texels = findings.pixels.into_iter().zip(light).map(texel).collect();
        Self { picture, texels, layers: findings.layers }
    }

    /// A cross-fade: `share` is how much of `other` shows. What cannot be blended is that of
    /// whichever shows more.
    pub fn mixed(mut self, other: &Self, share: f32) -> Self {
        let alphas = self.picture.rgba.iter().zip(&other.picture.rgba);
        for ((own, theirs), (a, b)) in self.texels.iter_mut().zip(&other.texels).zip(alphas) {
            let shown =
                |texel: &Texel, pixel: &[u8; 4]| f32::from(texel.layer != 0) * f32::from(pixel[3]);
            let (a, b) = (shown(own, a) * (1.0 - share), shown(theirs, b) * share);
            let weight = b / (a + b).max(f32::MIN_POSITIVE);
            *own = Texel {
                light: own.light.lerp(theirs.light, share),
                normal: own.normal.lerp(theirs.normal, weight).normalize_or_zero(),
                motion: own.motion.lerp(theirs.motion, weight),
                ..if b > a { *theirs } else { *own }
            };
        }
        Self { picture: self.picture.mixed(&other.picture, share), ..self }
    }
}
