//! The light that a camera has gathered, before it is squeezed into what a screen can show.

use floe_nodes::scene::Scene;
use glam::Vec4;
use rayon::prelude::*;

use super::Picture;
use super::picture::{encode, over_background};

#[derive(Clone, Debug, PartialEq)]
pub struct Plate {
    pub size: [u32; 2],
    /// Premultiplied linear light of any brightness, with exposure and bloom but no background.
    /// The top row is first.
    pub light: Vec<Vec4>,
}

impl Plate {
    /// The background is not toned, and so is the colour that was asked for.
    pub fn developed(&self, scene: &Scene) -> Picture {
        let (background, tone) = (background(scene), scene.film.tone);
        let develop = |light: &Vec4| {
            encode(over_background(tone.map(light.truncate()).extend(light.w), background))
        };
        Picture { size: self.size, rgba: self.light.par_iter().map(develop).collect() }
    }

    /// Laid over the scene's background, as a compositor would.
    pub fn on_background(mut self, scene: &Scene) -> Self {
        let background = background(scene);
        self.light.iter_mut().for_each(|light| *light += background * (1.0 - light.w));
        self
    }
}

/// Premultiplied.
pub(super) fn background(scene: &Scene) -> Vec4 {
    let background = scene.background.max(Vec4::ZERO).min(Vec4::ONE);
    background.with_w(1.0) * background.w
}
