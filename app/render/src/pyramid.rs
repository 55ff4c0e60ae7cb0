//! A picture for meshes and ribbons, with its mipmaps, laid out as graphics cards take one.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::Wrap;
use floe_graph_core::geometry::image::Image;
use glam::{IVec2, UVec2, Vec2, Vec4};

use super::picture::{linear, srgb};
use super::within;

/// The most samples along a pixel's footprint, where a surface is seen at a slant.
const TAPS: f32 = 4.0;

/// From the finest level to one of a single texel. Each is half as large, rounded down.
pub(super) struct Pyramid(pub Vec<Level>);

pub(super) struct Level {
    pub size: UVec2,
    /// Premultiplied light in sRGB, and a linear alpha. The bottom row is first, as V counts.
    pub texels: Vec<[u8; 4]>,
}

impl Pyramid {
    /// It is made once, and kept for as long as the image is. Without `has_alpha` all is opaque.
    pub fn of(image: &Arc<Image>, has_alpha: bool) -> Arc<Self> {
        type Entry = (Weak<Image>, bool, Arc<Pyramid>);
        static MADE: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        made.retain(|entry| entry.0.strong_count() > 0);
        let is_it = |it: &Entry| it.0.as_ptr() == Arc::as_ptr(image) && it.1 == has_alpha;
        let index = made.iter().position(is_it).unwrap_or_else(|| {
            made.push((Arc::downgrade(image), has_alpha, Arc::new(Self::new(image, has_alpha))));
            made.len() - 1
        });
        made[index].2.clone()
    }

    fn new(image: &Image, has_alpha: bool) -> Self {
        let finest = Level::new(UVec2::new(image.width(), image.height()), |at| {
            let colour = Vec4::from(image.pixel(at.x, at.y));
            colour.with_w(1.0) * if has_alpha { colour.w } else { 1.0 }
        });
        let coarser = |fine: &Level| {
            let size = (fine.size / 2).max(UVec2::ONE);
            let mean = |at: UVec2| {
                let (from, to) = (at * fine.size / size, (at + 1) * fine.size / size);
                let all = (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| (x, y)));
                all.map(|(x, y)| fine.texel(x, y)).sum::<Vec4>()
                    / (to - from).element_product() as f32
            };
            (fine.size != UVec2::ONE).then(|| Level::new(size, mean))
        };
        Self(std::iter::successors(Some(finest), coarser).collect())
    }

    /// Premultiplied linear light. `slopes` are how `uv` changes from one pixel to the next, across
    /// and down. `sampled` in `coat.wgsl` does the same.
    #[inline]
    pub fn sample(&self, uv: Vec2, slopes: [Vec2; 2], wrap: [Wrap; 2], crisp: bool) -> Vec4 {
        vectorised!(simd => self.sample_with(simd, uv, slopes, wrap, crisp))
    }

    #[inline(always)]
    fn sample_with<S: Simd>(
        &self,
        simd: S,
        uv: Vec2,
        slopes: [Vec2; 2],
        wrap: [Wrap; 2],
        crisp: bool,
    ) -> Vec4 {
        let finest = &self.0[0];
        let [a, b] = slopes.map(|slope| (slope * finest.size.as_vec2()).length());
        let (long, short) = (a.max(b), a.min(b).max(1.0));
        if crisp && long <= 1.0 {
            let at = finest.wrapped((uv * finest.size.as_vec2()).floor().as_ivec2(), wrap);
            return finest.texel(at.x, at.y);
        }
        let taps = (long / short).min(TAPS).round().max(1.0);
        // A float's bits are its logarithm, but for being straight between the powers of two.
        let width = within(long / taps, 1.0, 1e6);
        let level = (width.to_bits() - 1.0_f32.to_bits()) as f32 / (1 << 23) as f32;
        let last = self.0.len() - 1;
        let [fine, coarse] = [0, 1].map(|up| &self.0[last.min(level as usize + up)]);
        let along = if a > b { slopes[0] } else { slopes[1] };
        let (table, share) = (linear(), level - f32::from(level as u8));
        let mut sum = f32x4::splat(simd, 0.0);
        for tap in 0..taps as u8 {
            let uv = uv + along * ((f32::from(tap) + 0.5) / taps - 0.5);
            let own = fine.bilinear(simd, table, uv, wrap);
            sum += match share {
                0.0 => own,
                _ => between(own, coarse.bilinear(simd, table, uv, wrap), share),
            };
        }
        Vec4::from_array((sum / taps).into())
    }
}

#[inline(always)]
fn between<S: Simd>(a: f32x4<S>, b: f32x4<S>, share: f32) -> f32x4<S> {
    a * (1.0 - share) + b * share
}

impl Level {
    fn new(size: UVec2, colour: impl Fn(UVec2) -> Vec4) -> Self {
        let all = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        let bytes = |it: Vec4| [srgb(it.x), srgb(it.y), srgb(it.z), (it.w * 255.0 + 0.5) as u8];
        Self { size, texels: all.map(colour).map(bytes).collect() }
    }

    fn texel(&self, x: u32, y: u32) -> Vec4 {
        self.decoded(linear(), x, y).into()
    }

    /// `table` takes sRGB to linear light.
    #[inline(always)]
    fn decoded(&self, table: &[f32; 256], x: u32, y: u32) -> [f32; 4] {
        let [r, g, b, a] = self.texels[y as usize * self.size.x as usize + x as usize];
        [table[usize::from(r)], table[usize::from(g)], table[usize::from(b)], f32::from(a) / 255.0]
    }

    #[inline(always)]
    fn wrapped(&self, at: IVec2, wrap: [Wrap; 2]) -> UVec2 {
        if (at.x as u32) < self.size.x && (at.y as u32) < self.size.y {
            return at.as_uvec2();
        }
        let along = |at: i32, size: i32, wrap| match wrap {
            Wrap::Clamp => at.clamp(0, size - 1),
            Wrap::Repeat => at.rem_euclid(size),
            Wrap::Mirror => at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size)),
        };
        let size = self.size.as_ivec2();
        IVec2::new(along(at.x, size.x, wrap[0]), along(at.y, size.y, wrap[1])).as_uvec2()
    }

    #[inline(always)]
    fn bilinear<S: Simd>(
        &self,
        simd: S,
        table: &[f32; 256],
        uv: Vec2,
        wrap: [Wrap; 2],
    ) -> f32x4<S> {
        let at = (uv * self.size.as_vec2() - 0.5).max(Vec2::splat(-1e9)).min(Vec2::splat(1e9));
        let near = at.as_ivec2();
        let first = near - IVec2::select(near.as_vec2().cmpgt(at), IVec2::ONE, IVec2::ZERO);
        let (low, high) = (self.wrapped(first, wrap), self.wrapped(first + 1, wrap));
        let share = at - first.as_vec2();
        let mut rows = [f32x4::splat(simd, 0.0); 2];
        for (row, y) in rows.iter_mut().zip([low.y, high.y]) {
            let left = f32x4::load_array(simd, self.decoded(table, low.x, y));
            *row = between(left, f32x4::load_array(simd, self.decoded(table, high.x, y)), share.x);
        }
        between(rows[0], rows[1], share.y)
    }
}
