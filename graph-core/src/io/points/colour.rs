//! Colours as other programs store them: sRGB, in channels whose range is rarely stated.

use super::column::Stored;
use crate::geometry::image::srgb_to_linear;
use crate::io::error::{Result, refuse};

/// Names for red, green and blue, the most usual first.
pub const CHANNELS: [[&str; 3]; 8] = [
    ["red", "green", "blue"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ["r", "g", "b"],
    ["rf", "gf", "bf"],
    ["color_red", "color_green", "color_blue"],
    ["colour_red", "colour_green", "colour_blue"],
    ["scalar_red", "scalar_green", "scalar_blue"],
    ["rgb.x", "rgb.y", "rgb.z"],
];
pub const ALPHAS: [&str; 7] =
    ["alpha", "diffuse_alpha", "a", "af", "color_alpha", "colour_alpha", "rgb.w"];

/// The value that means 1 in some channels of one colour.
#[derive(Clone, Copy)]
pub struct Range(f64);

impl Range {
    /// Alpha has its own, since it may run to 1 beside colours that run to 255.
    pub fn of(stored: Stored, values: impl Iterator<Item = f64>) -> Result<Self> {
        let finite = values.filter(|value| value.is_finite());
        let (largest, all_whole) = finite.fold((0.0, true), |(largest, all_whole), value| {
            (value.max(largest), all_whole && value.fract() == 0.0)
        });
        Ok(Self(match (stored, largest) {
            (Stored::Word, _) => 65_535.0,
            (Stored::Float | Stored::Text, ..=1.0) => 1.0,
            // Filtered or lit colours overshoot a little.
            (Stored::Float | Stored::Text, ..=2.0) if !all_whole => 1.0,
            (_, ..256.0) => 255.0,
            (_, ..65_536.0) => 65_535.0,
            _ => refuse!("a colour reaches {largest}, but colours run to 1, 255 or 65535"),
        }))
    }

    pub fn share(self, value: f64) -> f32 {
        value as f32 / self.0 as f32
    }

    pub fn light(self, value: f64) -> f32 {
        srgb_to_linear(self.share(value))
    }
}
