//! The light of a band, with a plane for each channel, so that a run of pixels is one vector of each.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::Vec4;

/// Pixels side by side that are drawn together. Every plane has so many spare ones at its end.
pub(super) const RUN: usize = 8;

/// 0 to 7.
#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S) -> f32x8<S> {
    f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, plane: &[f32], first: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &plane[first..first + RUN])
}

#[inline(always)]
pub(super) fn store<S: Simd>(run: f32x8<S>, plane: &mut [f32], first: usize) {
    run.store_slice(&mut plane[first..first + RUN]);
}

/// [`RUN`] pixels of a band.
pub(super) trait Patch: Copy {
    fn pixel(self, lane: usize) -> usize;
    fn load<S: Simd>(self, simd: S, plane: &[f32]) -> f32x8<S>;
    fn store<S: Simd>(self, values: f32x8<S>, plane: &mut [f32]);
}

/// A run, by its first pixel.
impl Patch for usize {
    #[inline(always)]
    fn pixel(self, lane: usize) -> usize {
        self + lane
    }

    #[inline(always)]
    fn load<S: Simd>(self, simd: S, plane: &[f32]) -> f32x8<S> {
        load(simd, plane, self)
    }

    #[inline(always)]
    fn store<S: Simd>(self, values: f32x8<S>, plane: &mut [f32]) {
        store(values, plane, self);
    }
}

/// Two half runs, one above the other, by the first pixel of each. They do not overlap.
#[derive(Clone, Copy)]
pub(super) struct Brick(pub [usize; 2]);

impl Brick {
    pub const WIDTH: usize = RUN / 2;
}

impl Patch for Brick {
    #[inline(always)]
    fn pixel(self, lane: usize) -> usize {
        self.0[lane / Self::WIDTH] + lane % Self::WIDTH
    }

    #[inline(always)]
    fn load<S: Simd>(self, simd: S, plane: &[f32]) -> f32x8<S> {
        let upper = f32x4::from_slice(simd, &plane[self.0[0]..][..Self::WIDTH]);
        upper.combine(f32x4::from_slice(simd, &plane[self.0[1]..][..Self::WIDTH]))
    }

    #[inline(always)]
    fn store<S: Simd>(self, values: f32x8<S>, plane: &mut [f32]) {
        let (upper, lower) = values.split();
        upper.store_slice(&mut plane[self.0[0]..][..Self::WIDTH]);
        lower.store_slice(&mut plane[self.0[1]..][..Self::WIDTH]);
    }
}

pub(super) fn clear(plane: &mut Vec<f32>, pixels: usize) {
    plane.clear();
    plane.resize(pixels + RUN, 0.0);
}

/// Premultiplied linear light, without the background.
#[derive(Default)]
pub(super) struct Canvas {
    planes: [Vec<f32>; 4],
    pub len: usize,
}

impl Canvas {
    pub fn start(&mut self, pixels: usize) {
        self.planes.iter_mut().for_each(|plane| clear(plane, pixels));
        self.len = pixels;
    }

    /// Gives the light of each of `count` pixels from `first` on.
    #[inline(always)]
    pub fn read(&self, first: usize, count: usize) -> impl Fn(usize) -> Vec4 {
        let [r, g, b, a] = &self.planes;
        let [r, g, b, a] = [
            &r[first..][..count],
            &g[first..][..count],
            &b[first..][..count],
            &a[first..][..count],
        ];
        #[inline(always)]
        move |at| Vec4::new(r[at], g[at], b[at], a[at])
    }

    /// Adds light to a pixel, and hides a share of what it had.
    #[inline(always)]
    pub fn lay(&mut self, pixel: usize, light: Vec4, hiding: f32) {
        for (plane, light) in self.planes.iter_mut().zip(light.to_array()) {
            plane[pixel] = light + plane[pixel] * (1.0 - hiding);
        }
    }

    /// The same for a patch, which hides as much as its alpha says.
    #[inline(always)]
    pub fn lay_run<S: Simd>(&mut self, simd: S, at: impl Patch, [r, g, b, a]: [f32x8<S>; 4]) {
        let ([red, green, blue, alpha], kept) = (&mut self.planes, f32x8::splat(simd, 1.0) - a);
        at.store(r + at.load(simd, red) * kept, red);
        at.store(g + at.load(simd, green) * kept, green);
        at.store(b + at.load(simd, blue) * kept, blue);
        at.store(a + at.load(simd, alpha) * kept, alpha);
    }
}
