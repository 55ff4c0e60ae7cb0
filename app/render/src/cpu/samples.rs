//! The nearest surface at eight places in each pixel of a band. Triangles only claim them; what is
//! left of each is shaded afterwards, once in a pixel.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use floe_graph_core::base::simd::vectorised;

use super::canvas::clear;
use super::facet::Facet;

pub(super) const SAMPLES: usize = 8;
/// The usual pattern of graphics cards, in sixteenths of a pixel from its middle.
pub(super) const ACROSS: [f32; SAMPLES] = [1.0, -1.0, 5.0, -3.0, -5.0, -7.0, 3.0, 7.0];
pub(super) const DOWN: [f32; SAMPLES] = [-3.0, 3.0, 1.0, -5.0, 5.0, -1.0, 7.0, -7.0];

#[derive(Default)]
pub(super) struct Samples {
    /// Zero for a pixel that no triangle has touched; otherwise one more than its place below.
    places: Vec<u32>,
    pub pixels: Vec<Pixel>,
    /// Each one's column, and its row in the band.
    pub spots: Vec<[u16; 2]>,
    /// The triangles that are yet to be shaded.
    pub facets: Vec<Facet>,
    /// Pixels for each unit of `ACROSS` and `DOWN`: zero puts every sample in the middle.
    pub spread: f32,
    width: usize,
    /// For each pixel, the depths of its nearest and its furthest sample, unless `are_stale`.
    walls: [Vec<f32>; 2],
    pub are_stale: bool,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Pixel {
    pub depth: [f32; SAMPLES],
    /// One more than a facet's index, or zero once it has been shaded.
    pub owner: [u32; SAMPLES],
}

impl Samples {
    pub fn start(&mut self, width: usize, pixels: usize, crisp: bool) {
        if self.places.len() == pixels && self.pixels.len() < pixels / 16 {
            self.forget();
        } else {
            self.places.clear();
            self.places.resize(pixels, 0);
            self.pixels.clear();
            self.spots.clear();
        }
        self.are_stale = true;
        (self.width, self.spread) = (width, if crisp { 0.0 } else { 1.0 / 16.0 });
    }

    pub fn forget(&mut self) {
        for [x, y] in self.spots.drain(..) {
            self.places[usize::from(y) * self.width + usize::from(x)] = 0;
        }
        self.pixels.clear();
    }

    #[inline(always)]
    pub fn pixel(&mut self, x: usize, y: usize) -> &mut Pixel {
        let place = &mut self.places[y * self.width + x];
        if *place == 0 {
            self.pixels.push(Pixel::default());
            self.spots.push([x as u16, y as u16]);
            *place = self.pixels.len() as u32;
        }
        &mut self.pixels[*place as usize - 1]
    }

    #[inline]
    fn depths(&self, pixel: usize) -> Option<&[f32; SAMPLES]> {
        Some(&self.pixels[self.places[pixel].checked_sub(1)? as usize].depth)
    }

    /// Gives up the samples that `scenery` hides, and those for whose pixel and depth `shows` is false.
    pub fn hide(&mut self, scenery: &Self, shows: impl Fn(usize, f32) -> bool) {
        for (Pixel { depth, owner }, &[x, y]) in self.pixels.iter_mut().zip(&self.spots) {
            let pixel = usize::from(y) * self.width + usize::from(x);
            let walls = scenery.depths(pixel).unwrap_or(&[0.0; _]);
            for at in (0..SAMPLES).filter(|&at| depth[at] < walls[at] || !shows(pixel, depth[at])) {
                owner[at] = 0;
            }
        }
    }

    /// Call before [`Self::walls`].
    pub fn measure(&mut self) {
        if self.pixels.is_empty() || !std::mem::take(&mut self.are_stale) {
            return;
        }
        self.walls.iter_mut().for_each(|plane| clear(plane, self.places.len()));
        let [nearest, furthest] = &mut self.walls;
        vectorised!(simd => for (pixel, &[x, y]) in self.pixels.iter().zip(&self.spots) {
            let (depths, at) = (f32x8::load_array_ref(simd, &pixel.depth), usize::from(y) * self.width + usize::from(x));
            (nearest[at], furthest[at]) = (depths.reduce_max(), depths.reduce_min());
        });
    }

    /// For each pixel, the depths of its nearest and its furthest sample. `None` if all are 0.
    #[inline(always)]
    pub fn walls(&self) -> Option<&[Vec<f32>; 2]> {
        (!self.pixels.is_empty()).then_some(&self.walls)
    }

    /// The share of a pixel in which no surface hides something at `depth`.
    #[inline]
    pub fn share_behind(&self, pixel: usize, depth: f32) -> f32 {
        let Some(surfaces) = self.depths(pixel) else { return 1.0 };
        surfaces.iter().filter(|&&surface| depth >= surface).count() as f32 / SAMPLES as f32
    }

    /// The nearest and the furthest depth in a pixel, and the share of its samples that are closer
    /// to the furthest. None is further than `solid`.
    #[inline]
    pub fn range(&self, pixel: usize, solid: f32) -> ([f32; 2], f32) {
        let Some(depths) = self.depths(pixel) else { return ([solid; 2], 0.0) };
        let depths = depths.map(|depth| depth.max(solid));
        let [nearest, furthest] =
            [f32::max, f32::min].map(|of| depths.into_iter().fold(depths[0], of));
        let further = depths.iter().filter(|&&depth| depth < 0.5 * (nearest + furthest));
        ([nearest, furthest], further.count() as f32 / SAMPLES as f32)
    }
}
