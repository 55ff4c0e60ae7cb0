//! Random numbers from a key, and weighted choices made with them.

use glam::Vec2;

use crate::base::hash;

/// Running totals of weights.
pub struct Lottery(Vec<f64>);

impl Lottery {
    pub fn new(mut weights: Vec<f64>) -> Self {
        let mut total = 0.0;
        for weight in &mut weights {
            total += *weight;
            *weight = total;
        }
        Self(weights)
    }

    /// The index that 32 random bits pick. There must be at least one weight.
    #[inline]
    pub fn pick(&self, bits: u32) -> usize {
        let (last, draw) = (self.0.len() - 1, f64::from(bits) / (1u64 << 32) as f64);
        if self.0[last] == 0.0 {
            return (draw * self.0.len() as f64) as usize;
        }
        self.0.partition_point(|&total| total <= draw * self.0[last]).min(last)
    }
}

/// The random numbers that follow from one key.
pub(super) struct Dice {
    key: u32,
    throws: u32,
}

impl Dice {
    pub fn new(key: u32) -> Self {
        Self { key, throws: 0 }
    }

    #[inline]
    pub fn bits(&mut self) -> u32 {
        self.throws += 1;
        hash::pair(self.key, hash::scramble(self.throws))
    }

    /// From 0 up to 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    #[inline]
    pub fn in_triangle(&mut self) -> Vec2 {
        let point = Vec2::new(self.unit(), self.unit());
        if point.x > 1.0 - point.y { 1.0 - point } else { point }
    }
}
