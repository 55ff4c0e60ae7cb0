//! The glow round bright things: a share of all light is spread as a lens spreads it, ever more
//! thinly over ever wider circles. No light is added. `finish.wgsl` does the same for the viewport.
//!
//! The picture is halved again and again, and the halves are enlarged and summed on the way back.

use floe_nodes::scene::Film;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::within;

/// The narrowest part of the glow, in picture heights, so that it looks alike at any size.
const NARROWEST: f32 = 1.0 / 360.0;

/// The sizes of the halvings, each with its share of the glow. Empty if there is no bloom.
pub(super) fn levels(film: &Film, size: [u32; 2]) -> Vec<([u32; 2], f32)> {
    let mut levels = Vec::new();
    for level in (1..16).take_while(|_| film.bloom > 0.0) {
        let width = (1 << level) as f32 / size[1] as f32;
        let [begun, not_over] =
            [2.0 * width / NARROWEST - 1.0, 2.0 - 2.0 * width / film.bloom_size];
        if not_over.max(0.0) == 0.0 && level > 1 {
            break;
        }
        let share = begun.clamp(1e-6, 1.0) * within(not_over, 1e-6, 1.0);
        levels.push((size.map(|side| side.div_ceil(1 << level)), share));
    }
    let sum: f32 = levels.iter().map(|level| level.1).sum();
    levels.into_iter().map(|(size, share)| (size, share / sum)).collect()
}

struct Level {
    size: [usize; 2],
    light: Vec<Vec3>,
}

/// The four pixels of another level that one is made of along an axis, and their weights.
type Taps = fn(usize) -> (isize, [f32; 4]);

const HALVING: Taps = |at| (2 * at as isize - 1, [0.125, 0.375, 0.375, 0.125]);
/// Bilinear, and then a tent, without which a bright point's glow is square.
const DOUBLING: Taps = |at| match at % 2 {
    0 => (at as isize / 2 - 2, [0.0625, 0.3125, 0.4375, 0.1875]),
    _ => (at as isize / 2 - 1, [0.1875, 0.4375, 0.3125, 0.0625]),
};

impl Level {
    /// Beyond an edge is a mirror image, so no light leaves the picture.
    fn resized(&self, size: [usize; 2], taps: Taps) -> Self {
        let mirrored = |at: isize, count: usize| {
            let last = count as isize - 1;
            at.max(-1 - at).min(2 * last + 1 - at).clamp(0, last) as usize
        };
        let [width, height] = self.size;
        let mut light = vec![Vec3::ZERO; size[0] * size[1]];
        let rows = light.par_chunks_mut(size[0]).enumerate();
        rows.for_each_init(Vec::new, |between, (y, row)| {
            let (first, weights) = taps(y);
            let [a, b, c, d] = [0, 1, 2, 3]
                .map(|tap| &self.light[mirrored(first + tap, height) * width..][..width]);
            between.clear();
            between.extend((0..width).map(|x| {
                a[x] * weights[0] + b[x] * weights[1] + c[x] * weights[2] + d[x] * weights[3]
            }));
            for (x, pixel) in row.iter_mut().enumerate() {
                let (first, weights) = taps(x);
                let tap =
                    |tap: usize| between[mirrored(first + tap as isize, width)] * weights[tap];
                *pixel = tap(0) + tap(1) + tap(2) + tap(3);
            }
        });
        Self { size, light }
    }
}

/// Alphas stay as they are: a glow hides nothing.
pub(super) fn spread(light: &mut [Vec4], size: [u32; 2], film: &Film) {
    let (levels, wide) = (levels(film, size), |size: [u32; 2]| size.map(|side| side as usize));
    if levels.is_empty() {
        return;
    }
    let whole = Level { size: wide(size), light: light.iter().map(|it| it.truncate()).collect() };
    let mut halves: Vec<Level> = Vec::new();
    for &(size, _) in &levels {
        halves.push(halves.last().unwrap_or(&whole).resized(wide(size), HALVING));
    }
    let mut glow = Level { size: [1, 1], light: vec![Vec3::ZERO] };
    for (half, (_, share)) in halves.iter().zip(levels).rev() {
        glow = glow.resized(half.size, DOUBLING);
        glow.light.iter_mut().zip(&half.light).for_each(|(glow, own)| *glow += *own * share);
    }
    for (pixel, glow) in light.iter_mut().zip(glow.resized(whole.size, DOUBLING).light) {
        *pixel = pixel.truncate().lerp(glow, film.bloom).extend(pixel.w);
    }
}
