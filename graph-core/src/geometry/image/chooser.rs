//! Picks pixels at random, each as often as its weight says.

use super::Image;

#[derive(Clone, Debug)]
pub struct PixelChooser {
    /// Column and row of each pixel that has weight.
    pixels: Vec<[u16; 2]>,
    /// The weight of each of them and of all before it.
    totals: Vec<f64>,
}

impl PixelChooser {
    /// A pixel whose weight is not a positive number is never chosen.
    pub fn new(image: &Image, weight: impl Fn([f32; 4]) -> f32) -> Self {
        let (mut pixels, mut totals, mut total) = (Vec::new(), Vec::new(), 0.0);
        for y in 0..image.height() {
            for x in 0..image.width() {
                let weight = weight(image.pixel(x, y));
                if weight > 0.0 && weight.is_finite() {
                    total += f64::from(weight);
                    pixels.push([x as u16, y as u16]);
                    totals.push(total);
                }
            }
        }
        Self { pixels, totals }
    }

    /// The column and row that 32 random bits pick. `None` if no pixel has any weight.
    #[inline]
    pub fn choose(&self, random: u32) -> Option<[u32; 2]> {
        let target = self.totals.last()? * (f64::from(random) / 4_294_967_296.0);
        let index = self.totals.partition_point(|&total| total <= target);
        Some(self.pixels[index].map(u32::from))
    }
}
