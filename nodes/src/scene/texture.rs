//! A sprite's picture, made ready to draw at any size: cut into frames, each with its mipmaps.

use std::fmt;

use floe_graph_core::geometry::image::Image;
use glam::{UVec2, Vec2, Vec4};

/// No more texels than this are kept in the finest level of all frames together.
const TEXELS: usize = 1 << 22;

/// A sprite's frames, or a slice's picture.
pub struct Texture {
    /// Of one frame, in the finest level. Each further level is half as large, rounded up.
    pub size: UVec2,
    /// How many there are.
    pub frames: usize,
    /// Premultiplied linear light: level after level, frame after frame, from the top row.
    pub texels: Vec<Vec4>,
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Texture({} frames of {})", self.frames, self.size)
    }
}

impl Texture {
    /// Cuts a picture into `grid` columns and rows of frames, which play in reading order.
    #[doc(hidden)]
    pub fn new(image: &Image, grid: UVec2) -> Self {
        let whole = UVec2::new(image.width(), image.height());
        let grid = grid.clamp(UVec2::ONE, whole);
        let (size, frames) = (whole / grid, grid.element_product() as usize);
        let level = tabulate(size, frames, |frame, texel| {
            let at = UVec2::new(frame % grid.x, frame / grid.x) * size + texel;
            let [r, g, b, a] = image.pixel(at.x, whole.y - 1 - at.y);
            Vec4::new(r, g, b, 1.0) * a
        });
        Self::of(size, frames, level)
    }

    /// From the texels of the finest level.
    pub(super) fn of(mut size: UVec2, frames: usize, mut level: Vec<Vec4>) -> Self {
        let mut texture = Self { size, frames, texels: Vec::new() };
        while size != UVec2::ONE {
            let half = (size + 1) / 2;
            let coarser = tabulate(half, frames, |frame, texel| {
                let uv = (texel.as_vec2() + 0.5) / half.as_vec2();
                bilinear(&level[(frame * size.element_product()) as usize..], size, uv)
            });
            match level.len() > TEXELS {
                true => texture.size = half,
                false => texture.texels.append(&mut level),
            }
            (level, size) = (coarser, half);
        }
        texture.texels.append(&mut level);
        texture
    }

    /// The texels of the finest level.
    pub fn finest(&self) -> &[Vec4] {
        &self.texels[..self.size.element_product() as usize * self.frames]
    }

    /// The colour at `uv`, counted from the top left, when the frame is drawn `pixels` wide.
    #[inline]
    pub fn sample(&self, frame: usize, uv: Vec2, pixels: f32, crisp: bool) -> Vec4 {
        let (mut size, mut start) = (self.size, 0);
        let area = |size: UVec2| size.element_product() as usize;
        if crisp {
            let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
            return self.texels[frame * area(size) + (texel.y * size.x + texel.x) as usize];
        }
        let mut shrinking = size.x as f32 / pixels;
        while shrinking >= 2.0 && size != UVec2::ONE {
            start += self.frames * area(size);
            (size, shrinking) = ((size + 1) / 2, shrinking / 2.0);
        }
        let fine = bilinear(&self.texels[start + frame * area(size)..], size, uv);
        if shrinking <= 1.0 || size == UVec2::ONE {
            return fine;
        }
        let half = (size + 1) / 2;
        let coarse = &self.texels[start + self.frames * area(size) + frame * area(half)..];
        fine.lerp(bilinear(coarse, half, uv), shrinking - 1.0)
    }
}

fn tabulate(size: UVec2, frames: usize, texel: impl Fn(u32, UVec2) -> Vec4) -> Vec<Vec4> {
    let area = size.element_product();
    let at = |index: u32| texel(index / area, UVec2::new(index % size.x, index % area / size.x));
    (0..frames as u32 * area).map(at).collect()
}

#[inline]
fn bilinear(texels: &[Vec4], size: UVec2, uv: Vec2) -> Vec4 {
    let at = (uv * size.as_vec2() - 0.5).max(Vec2::ZERO).min((size - 1).as_vec2());
    let low = at.as_uvec2();
    let (high, share) = ((low + 1).min(size - 1), at - low.as_vec2());
    let texel = |x: u32, y: u32| texels[(y * size.x + x) as usize];
    let row = |y| texel(low.x, y).lerp(texel(high.x, y), share.x);
    row(low.y).lerp(row(high.y), share.y)
}
