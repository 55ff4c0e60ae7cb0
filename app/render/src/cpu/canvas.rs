//! The light of a band, with a plane for each channel, so that a run of pixels is one vector of each.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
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

    /// The same for a run, which hides as much as its alpha says.
    #[inline(always)]
    pub fn lay_run<S: Simd>(&mut self, simd: S, first: usize, [r, g, b, a]: [f32x8<S>; 4]) {
        let ([red, green, blue, alpha], kept) = (&mut self.planes, f32x8::splat(simd, 1.0) - a);
        store(r + load(simd, red, first) * kept, red, first);
        store(g + load(simd, green, first) * kept, green, first);
        store(b + load(simd, blue, first) * kept, blue, first);
        store(a + load(simd, alpha, first) * kept, alpha, first);
    }
}
