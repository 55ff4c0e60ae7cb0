//! Pictures that graphs read. Colours come out in linear light with a straight alpha. Row 0 and
//! `v = 0` are at the bottom, as Y is up.

mod chooser;

use std::fmt;
use std::sync::LazyLock;

use glam::Vec4;

pub use chooser::PixelChooser;

use crate::base::limits::PICTURE_SIDE;

/// At least one pixel, at the depth that the file had or that its colours need.
#[derive(Clone, PartialEq)]
pub struct Image {
    pub(crate) width: u32,
    pub(crate) height: u32,
    /// sRGB and alpha, top row first.
    pub(crate) samples: Vec<u8>,
    pub(crate) grey: bool,
    /// Two bytes to a sample, the high one first.
    pub(crate) deep: bool,
}

/// What lies beyond a picture's sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// The nearest pixel.
    Clamp,
    Repeat,
    Transparent,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({} × {})", self.width, self.height)
    }
}

/// Why some bytes are not a picture.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum ImageError {
    #[error("a picture has 1 to {PICTURE_SIDE} pixels a side, not {0}x{1}")]
    Size(u32, u32),
    #[error("a picture of that size has {wanted} bytes, not {found}")]
    Bytes { wanted: usize, found: usize },
}

impl Image {
    /// The reverse of [`Self::to_srgb8`].
    pub fn from_srgb8([width, height]: [u32; 2], rgba: &[u8]) -> Result<Self, ImageError> {
        Self::check_size([width, height])?;
        let (wanted, found) = (4 * width as usize * height as usize, rgba.len());
        (wanted == found).then_some(()).ok_or(ImageError::Bytes { wanted, found })?;
        Ok(Self { width, height, samples: rgba.into(), grey: false, deep: false })
    }

    /// Whether a picture may have this size.
    pub fn check_size([width, height]: [u32; 2]) -> Result<(), ImageError> {
        let fits = [width, height].iter().all(|side| (1..=PICTURE_SIDE).contains(side));
        fits.then_some(()).ok_or(ImageError::Size(width, height))
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    #[inline]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The pixel in column `x` and row `y`, both of which must lie in the picture.
    #[inline]
    pub fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
        let [r, g, b, a] = self.stored(x, self.height - 1 - y);
        let linear = |sample: u16| match self.deep {
            true => srgb_to_linear(f32::from(sample) / 65_535.0),
            false => LINEAR[usize::from(sample >> 8)],
        };
        [linear(r), linear(g), linear(b), f32::from(a) / 65_535.0]
    }

    /// The pixel that covers a point. The picture spans 0 to 1 both ways.
    #[inline]
    pub fn nearest(&self, u: f32, v: f32, edge: Edge) -> [f32; 4] {
        let (x, y) = (u * self.width as f32, v * self.height as f32);
        self.beyond(x.floor() as i32, y.floor() as i32, edge)
    }

    /// A blend of the four pixels round a point. The colour of a transparent one does not bleed.
    #[inline]
    pub fn bilinear(&self, u: f32, v: f32, edge: Edge) -> [f32; 4] {
        let ((x, right), (y, up)) = (straddle(u, self.width), straddle(v, self.height));
        let mut sum = Vec4::ZERO;
        for (y, row_weight) in [(y, 1.0 - up), (y.saturating_add(1), up)] {
            for (x, weight) in [(x, 1.0 - right), (x.saturating_add(1), right)] {
                let [r, g, b, a] = self.beyond(x, y, edge);
                sum += Vec4::new(r, g, b, 1.0) * (weight * row_weight * a);
            }
        }
        let [r, g, b, a] = sum.to_array();
        if a > 0.0 { [r / a, g / a, b / a, a] } else { [0.0; 4] }
    }

    /// Four bytes to a pixel, sRGB with a straight alpha, top row first.
    pub fn to_srgb8(&self) -> Vec<u8> {
        let pixels = (0..self.height).flat_map(|y| (0..self.width).map(move |x| self.stored(x, y)));
        pixels.flatten().map(|sample| ((u32::from(sample) + 128) / 257) as u8).collect()
    }

    /// Whether every pixel's alpha is 1.
    pub fn is_opaque(&self) -> bool {
        let sample = 1 + usize::from(self.deep);
        let mut pixels = self.samples.chunks_exact(sample * if self.grey { 2 } else { 4 });
        pixels.all(|pixel| pixel.iter().rev().take(sample).all(|&byte| byte == 255))
    }

    fn beyond(&self, x: i32, y: i32, edge: Edge) -> [f32; 4] {
        let inside = |at: i32, size: u32| match edge {
            Edge::Clamp => Some(at.clamp(0, size as i32 - 1) as u32),
            Edge::Repeat => Some(at.rem_euclid(size as i32) as u32),
            Edge::Transparent => Some(at as u32).filter(|&at| at < size),
        };
        let at = inside(x, self.width).zip(inside(y, self.height));
        at.map_or([0.0; 4], |(x, y)| self.pixel(x, y))
    }

    /// Sixteen-bit RGBA, with the row counted from the top.
    #[inline]
    pub(crate) fn stored(&self, x: u32, row: u32) -> [u16; 4] {
        let (channels, order) = if self.grey { (2, [0, 0, 0, 1]) } else { (4, [0, 1, 2, 3]) };
        let first = (row as usize * self.width as usize + x as usize) * channels;
        order.map(|channel| {
            let at = (first + channel) << usize::from(self.deep);
            u16::from_be_bytes([self.samples[at], self.samples[at + usize::from(self.deep)]])
        })
    }
}

/// The pixel whose centre is the last before a point, and how far on the point is to the next.
#[inline]
pub(super) fn straddle(at: f32, size: u32) -> (i32, f32) {
    let at = at * size as f32 - 0.5;
    (at.floor() as i32, if at.is_finite() { at - at.floor() } else { 0.0 })
}

/// From a channel as a screen shows it to linear light.
pub fn srgb_to_linear(shown: f32) -> f32 {
    match shown {
        ..=0.040_45 => shown / 12.92,
        _ => libm::pow((f64::from(shown) + 0.055) / 1.055, 2.4) as f32,
    }
}

/// From linear light to a channel as a screen shows it.
pub fn linear_to_srgb(linear: f32) -> f32 {
    match linear {
        ..=0.003_130_8 => linear * 12.92,
        _ => (1.055 * f64::from(libm::powf(linear, 1.0 / 2.4)) - 0.055) as f32,
    }
}
