//! How the light that a camera gathers becomes a picture.

use glam::Vec3;

/// What becomes of light that is too bright for a screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Each channel is cut off at 1.
    Clip,
    /// The channels fill up one by one, so that fire goes from red through yellow to white.
    Filmic,
    /// Colours keep their hue, and pale towards white.
    Neutral,
}

impl Tone {
    /// The light that a screen shows as white.
    pub const WHITE: f32 = 4.0;

    /// From linear light of any brightness to linear light from 0 to 1. Darks and mid-grey stay
    /// within a twentieth of what they are.
    #[inline]
    pub fn map(self, light: Vec3) -> Vec3 {
        let curve = |light: Vec3| {
            let x = light.min(Vec3::splat(Self::WHITE));
            (x + 1.2 * x * x) / (1.0 + 0.75 * x + 1.2 * x * x)
        };
        let peak = light.max_element();
        let over = (peak - 1.0).max(0.0);
        match self {
            Self::Clip => light,
            // Some light spills into the other channels, or a pure colour would never burn out.
            Self::Filmic => curve(light + (peak - light) * (0.04 * over / peak.max(1.0))),
            Self::Neutral => {
                let hue = light / peak.max(1e-20);
                hue.lerp(Vec3::ONE, over / (over + 6.0)) * curve(Vec3::splat(peak))
            }
        }
        .min(Vec3::ONE)
    }
}

/// The default shows colours as they are, and blurs nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// In stops: each doubles the light.
    pub exposure: f32,
    /// Applied last.
    pub tone: Tone,
    /// The share of all light that is spread into a glow.
    pub bloom: f32,
    /// How far the glow reaches, in picture heights.
    pub bloom_size: f32,
    /// For how many frames the shutter is open. It closes at the scene's own moment.
    pub shutter: f32,
    /// The most views, through the shutter and the lens, that a blurred picture is the mean of.
    pub samples: u32,
}

impl Default for Film {
    fn default() -> Self {
        let tone = Tone::Clip;
        Self { exposure: 0.0, tone, bloom: 0.0, bloom_size: 0.2, shutter: 0.0, samples: 16 }
    }
}

impl Film {
    /// The longest shutter. Motion is known for one frame, and carried on straight beyond that.
    pub const SHUTTER: f32 = 4.0;
    /// The most samples.
    pub const SAMPLES: u32 = 256;

    /// What the exposure multiplies light by.
    pub fn gain(&self) -> f32 {
        libm::exp2f(self.exposure.clamp(-30.0, 30.0))
    }

    /// Whether light above 1 makes any difference to the picture.
    pub fn is_high_range(&self) -> bool {
        self.exposure != 0.0 || self.tone != Tone::Clip || self.bloom > 0.0
    }
}
