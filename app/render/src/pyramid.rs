//! A picture for meshes and ribbons, with its mipmaps, laid out as graphics cards take one.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use floe_graph_core::geometry::Wrap;
use floe_graph_core::geometry::image::Image;
use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};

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
        let tap = |tap: u32| {
            let uv = uv + along * ((tap as f32 + 0.5) / taps - 0.5);
            match level.fract() {
                0.0 => fine.bilinear(uv, wrap),
                share => fine.bilinear(uv, wrap).lerp(coarse.bilinear(uv, wrap), share),
            }
        };
        (0..taps as u32).map(tap).sum::<Vec4>() / taps
    }
}

impl Level {
    fn new(size: UVec2, colour: impl Fn(UVec2) -> Vec4) -> Self {
        let all = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        let bytes = |it: Vec4| [srgb(it.x), srgb(it.y), srgb(it.z), (it.w * 255.0 + 0.5) as u8];
        Self { size, texels: all.map(colour).map(bytes).collect() }
    }

    #[inline(always)]
    fn texel(&self, x: u32, y: u32) -> Vec4 {
        let [r, g, b, a] = self.texels[y as usize * self.size.x as usize + x as usize];
        let table = linear();
        Vec3::from([r, g, b].map(|byte| table[usize::from(byte)])).extend(f32::from(a) / 255.0)
    }

    #[inline(always)]
    fn wrapped(&self, at: IVec2, wrap: [Wrap; 2]) -> UVec2 {
        let along = |at: i32, size: i32, wrap| match wrap {
            _ if (0..size).contains(&at) => at,
            Wrap::Clamp => at.clamp(0, size - 1),
            Wrap::Repeat => at.rem_euclid(size),
            Wrap::Mirror => at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size)),
        };
        let size = self.size.as_ivec2();
        IVec2::new(along(at.x, size.x, wrap[0]), along(at.y, size.y, wrap[1])).as_uvec2()
    }

    #[inline]
    fn bilinear(&self, uv: Vec2, wrap: [Wrap; 2]) -> Vec4 {
        let at = (uv * self.size.as_vec2() - 0.5).max(Vec2::splat(-1e9)).min(Vec2::splat(1e9));
        let near = at.as_ivec2();
        let first = near - IVec2::select(near.as_vec2().cmpgt(at), IVec2::ONE, IVec2::ZERO);
        let (low, high) = (self.wrapped(first, wrap), self.wrapped(first + 1, wrap));
        let share = at - first.as_vec2();
        let row = |y| self.texel(low.x, y).lerp(self.texel(high.x, y), share.x);
        row(low.y).lerp(row(high.y), share.y)
    }
}
