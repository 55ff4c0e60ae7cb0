//! The passes that a picture is the mean of: each is the scene at one moment of the shutter, from one
//! point of the lens. That blurs every shape alike, with its shadows, and keeps all its light.

use floe_nodes::scene::{Camera, Film, Layer, Scene, Shape, View};
use glam::{UVec2, Vec2};

use super::order::{Stage, staged};
use super::rig::Rig;
use super::specks::{Blur, Specks};
use super::within;

/// In radians: successive points of a spiral that turns by this cover a disc evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;

pub(super) struct Exposure {
    /// Without the specks.
    scene: Scene,
    camera: Camera,
    size: Vec2,
    /// For each layer.
    specks: Vec<Option<Specks>>,
    pub passes: u32,
}

/// What a renderer draws once.
pub(super) struct Pass {
    pub view: View,
    pub staged: Vec<(Stage, Layer)>,
    pub rig: Rig,
}

impl Pass {
    /// `largest` is the most pixels along the side of a shadow map.
    pub fn sharp(scene: &Scene, view: View, largest: u32) -> Self {
        Self::with_casters(scene, Vec::new(), view, largest)
    }

    fn with_casters(scene: &Scene, unseen: Vec<Layer>, view: View, largest: u32) -> Self {
        let staged = staged(scene, unseen, &view);
        Self { rig: Rig::new(&scene.lights, &view, &staged, largest), view, staged }
    }
}

impl Exposure {
    pub fn new(scene: &Scene, camera: &Camera, size: [u32; 2]) -> Self {
        let (mut scene, size) = (scene.clone(), UVec2::from(size).as_vec2());
        scene.film.shutter = within(scene.film.shutter, 0.0, Film::SHUTTER);
        let Film { shutter, samples, .. } = scene.film;
        let (open, close) = (camera.earlier(shutter).view(size), camera.view(size));
        let blur = Blur { open, close, shutter, samples };
        let has_lens = camera.aperture > 0.0 && camera.sight().perspective;
        let blurs_all = has_lens || blur.open.camera.still() != camera.still();
        let mut widest = if blurs_all && scene.ground { f32::INFINITY } else { 0.0 };
        let mut split = |layer: &mut Layer| {
            let moves = shutter > 0.0 && layer.motion.as_ref().is_some_and(|it| !it.is_still());
            let moves = moves && !matches!(layer.shape, Shape::Volume(_));
            if !(blurs_all || moves) || layer.count == 0 {
                return None;
            }
            let (specks, left) = Specks::take(layer, &blur);
            widest = widest.max(left);
            specks
        };
        let specks = scene.layers.iter_mut().map(&mut split).collect();
        // No more than it takes to move nothing by over a pixel from one pass to the next.
        let passes = (widest.ceil() as u32).clamp(1, samples.clamp(1, Film::SAMPLES));
        Self { scene, camera: *camera, size, specks, passes }
    }

    pub fn pass(&self, index: u32, largest: u32) -> Pass {
        let count = self.passes as f32;
        let ago = self.scene.film.shutter * (index as f32 + 0.5) / count;
        // The radii are taken out of turn, so that they do not follow the time.
        let order = |index: u32| index.reverse_bits();
        let rank = (0..self.passes).filter(|&other| order(other) < order(index)).count() as f32;
        let (sine, cosine) = libm::sincosf(rank * GOLDEN_ANGLE);
        let lens = Vec2::new(cosine, sine) * ((rank + 0.5) / count).sqrt();
        let lens = if self.passes > 1 && self.camera.aperture > 0.0 { lens } else { Vec2::ZERO };
        let view = self.camera.earlier(ago).view_through(self.size, lens);

        let (mut layers, mut unseen) = (Vec::new(), Vec::new());
        for (layer, specks) in self.scene.layers.iter().zip(&self.specks) {
            layers.push(layer.earlier(ago));
            layers.extend(specks.iter().map(|specks| specks.smears(&view)));
            unseen.extend(specks.iter().filter_map(|specks| specks.casters(ago)));
        }
        let scene = Scene { layers, lights: self.scene.lights.clone(), ..self.scene };
        Pass::with_casters(&scene, unseen, view, largest)
    }
}
