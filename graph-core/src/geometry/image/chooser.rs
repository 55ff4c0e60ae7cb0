//! Picks pixels at random, each as often as its weight says.

use super::Image;
use crate::geometry::lottery::Lottery;

pub struct PixelChooser {
    /// Column and row of each pixel that has weight.
    pixels: Vec<[u16; 2]>,
    weights: Lottery,
}

impl PixelChooser {
    /// A pixel whose weight is not a positive number is never chosen.
    pub fn new(image: &Image, weight: impl Fn([f32; 4]) -> f32) -> Self {
        let (mut pixels, mut weights) = (Vec::new(), Vec::new());
        for y in 0..image.height() {
            for x in 0..image.width() {
                let weight = weight(image.pixel(x, y));
                if weight > 0.0 && weight.is_finite() {
                    pixels.push([x as u16, y as u16]);
                    weights.push(weight.into());
                }
            }
        }
        Self { pixels, weights: Lottery::new(weights) }
    }

    /// The column and row that 32 random bits pick. `None` if no pixel has any weight.
    #[inline]
    pub fn choose(&self, random: u32) -> Option<[u32; 2]> {
        (!self.pixels.is_empty()).then(|| self.pixels[self.weights.pick(random)].map(u32::from))
    }
}
