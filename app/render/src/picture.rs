//! A finished picture, and the step from linear light to its bytes.

use std::sync::LazyLock;

use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::image::{linear_to_srgb, srgb_to_linear};
use glam::{Vec3, Vec4};

/// sRGB with a straight alpha, as in a PNG file. The top row is first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub size: [u32; 2],
    pub rgba: Vec<[u8; 4]>,
}

impl Picture {
    /// A transparent picture.
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, rgba: vec![[0; 4]; size[0] as usize * size[1] as usize] }
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.rgba[y as usize * self.size[0] as usize + x as usize]
    }

    pub fn bytes(&self) -> &[u8] {
        self.rgba.as_flattened()
    }

    /// The mean difference of a channel from that of a picture of the same size, out of 255.
    /// Colours count as far as they are opaque.
    pub fn difference(&self, other: &Self) -> f64 {
        let weigh = |[r, g, b, a]: [u8; 4]| [r, g, b, 255].map(|c| u32::from(c) * u32::from(a));
        let pixels = self.rgba.iter().zip(&other.rgba).filter(|(a, b)| a != b);
        let channels = pixels.flat_map(|(&a, &b)| weigh(a).into_iter().zip(weigh(b)));
        let total: u64 = channels.map(|(a, b)| u64::from(a.abs_diff(b))).sum();
        total as f64 / (255.0 * self.bytes().len() as f64)
    }

    /// Copies `piece`, which must fit, with its top left corner at `x`, `y`.
    pub fn paste(&mut self, piece: &Self, x: u32, y: u32) {
        let rows = self.rgba.chunks_mut(self.size[0] as usize).skip(y as usize);
        for (row, source) in rows.zip(piece.rgba.chunks(piece.size[0] as usize)) {
            row[x as usize..][..source.len()].copy_from_slice(source);
        }
    }

    /// Laid over black, in linear light.
    pub fn on_black(&self) -> Self {
        let flatten = |&pixel: &[u8; 4]| match pixel {
            [.., 255] => pixel,
            _ => encode(decode(pixel).with_w(1.0)),
        };
        Self { size: self.size, rgba: self.rgba.iter().map(flatten).collect() }
    }

    /// A cross-fade in linear light: `share` is how much of `other` shows.
    pub fn mixed(&self, other: &Self, share: f32) -> Self {
        let mix = |(&a, &b): (&[u8; 4], &[u8; 4])| {
            if a == b { a } else { encode(decode(a).lerp(decode(b), share)) }
        };
        Self { size: self.size, rgba: self.rgba.iter().zip(&other.rgba).map(mix).collect() }
    }
}

/// Lays what was drawn over the background. Both are premultiplied.
///
/// A straight alpha cannot hold light that hides nothing, so added light is given the least alpha
/// that can carry it. That is done for every background, and so a transparent picture laid over a
/// colour is the picture that is drawn on that colour.
#[inline(always)]
pub(super) fn over_background(drawn: Vec4, background: Vec4) -> Vec4 {
    let drawn = drawn.min(Vec4::ONE);
    let alpha = drawn.max_element();
    drawn.with_w(alpha) + background * (1.0 - alpha)
}

/// Fine enough that the darkest steps of sRGB are each several entries wide.
const STEPS: usize = 1 << 15;

static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let byte = |step| (linear_to_srgb(step as f32 / STEPS as f32) * 255.0 + 0.5) as u8;
    (0..=STEPS).map(byte).collect()
});

#[inline]
pub(super) fn srgb(light: f32) -> u8 {
    SRGB[((light * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

/// The light of each byte of sRGB.
#[inline]
pub(super) fn linear() -> &'static [f32; 256] {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
    &LINEAR
}

/// From a pixel to premultiplied linear light.
fn decode([r, g, b, a]: [u8; 4]) -> Vec4 {
    Vec3::from_array([r, g, b].map(|c| linear()[c as usize])).extend(1.0) * (a as f32 / 255.0)
}

/// The whole number that is nearest to one from 0 to 2²². Unlike a cast, this vectorises.
#[inline(always)]
pub(super) fn nearest(number: f32) -> i32 {
    const SHIFT: f32 = 8_388_608.0;
    (number + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32
}

/// A pixel's three places in [`SRGB`], and its alpha.
#[inline(always)]
fn steps(colour: Vec4) -> [i32; 4] {
    let lesser = |at: f32, most: f32| if at < most { at } else { most };
    let within = |at: f32, most: f32| lesser(if at > 0.0 { at } else { 0.0 }, most);
    // Rounded up as far as the light needs, or the faint edge of a glow would be cut off.
    let needed = colour.truncate().max_element() * 254.2 + 0.48;
    let alpha = nearest(within((colour.w * 255.0 + 1e-4).max(needed), 255.0));
    let scale = if alpha == 0 { 0.0 } else { STEPS as f32 * 255.0 / alpha as f32 };
    let step = |light: f32| nearest(within(light * scale, STEPS as f32));
    [step(colour.x), step(colour.y), step(colour.z), alpha]
}

/// From premultiplied linear light to a pixel.
#[inline]
pub(super) fn encode(colour: Vec4) -> [u8; 4] {
    let ([r, g, b, alpha], table) = (steps(colour), SRGB.as_slice());
    [table[r as usize], table[g as usize], table[b as usize], alpha as u8]
}

/// The same for many. `lights` gives those of a count of pixels from one on.
// Iterator adaptors are not all inlined in every profile, and one call here stops vectorising.
#[inline(always)]
pub(super) fn encode_all<L: Fn(usize) -> Vec4>(
    pixels: &mut [[u8; 4]],
    lights: impl Fn(usize, usize) -> L,
) {
    const AT_ONCE: usize = 256;
    let (table, [mut r, mut g, mut b, mut a]) = (SRGB.as_slice(), [[0; AT_ONCE]; 4]);
    vectorised!(_ => for (first, pixels) in (0..).step_by(AT_ONCE).zip(pixels.chunks_mut(AT_ONCE)) {
        let count = pixels.len().min(AT_ONCE);
        let light = lights(first, count);
        for at in 0..count {
            [r[at], g[at], b[at], a[at]] = steps(light(at));
        }
        for at in 0..count {
            pixels[at] = [table[r[at] as usize], table[g[at] as usize], table[b[at] as usize], a[at] as u8];
        }
    });
}
