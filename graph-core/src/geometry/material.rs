//! How a mesh's surface looks, beyond its vertex colours.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::image::{Image, straddle};

/// A base colour has no place here: it is baked into the vertex colours.
#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// Multiplies the vertex colours.
    pub texture: Option<Map>,
    /// Linear light.
    pub emission: Vec3,
    /// Multiplies `emission`. Its alpha means nothing.
    pub emission_texture: Option<Map>,
    pub roughness: f32,
    pub metallic: f32,
    pub alpha: Alpha,
    /// It shows its colour whatever the light.
    pub unlit: bool,
}

/// What the alpha of a material's texture means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface is there from this cutoff up, and absent below it.
    Mask(f32),
    Blend,
}

/// A picture, placed by a mesh's UVs.
#[derive(Clone, Debug)]
pub struct Map {
    pub image: Arc<Image>,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// Shows the nearest pixel, and not a blend of four.
    pub crisp: bool,
}

/// What lies beyond a map's sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            texture: None,
            emission: Vec3::ZERO,
            emission_texture: None,
            roughness: 1.0,
            metallic: 0.0,
            alpha: Alpha::Opaque,
            unlit: false,
        }
    }
}

impl Material {
    /// What the vertex colour is multiplied by, alpha and all.
    #[inline]
    pub fn tint_at(&self, uv: Vec2) -> Vec4 {
        let Some(map) = &self.texture else { return Vec4::ONE };
        match self.alpha {
            Alpha::Opaque => map.light_at(uv).extend(1.0),
            Alpha::Mask(cutoff) => {
                let colour = map.colour_at(uv);
                colour.with_w(f32::from(colour.w >= cutoff))
            }
            Alpha::Blend => map.colour_at(uv),
        }
    }

    #[inline]
    pub fn emission_at(&self, uv: Vec2) -> Vec3 {
        self.emission_texture.as_ref().map_or(self.emission, |map| self.emission * map.light_at(uv))
    }
}

impl Map {
    /// With a straight alpha. The colour of a transparent pixel does not bleed.
    #[inline]
    pub fn colour_at(&self, uv: Vec2) -> Vec4 {
        let sum = self.blend(uv, |pixel| pixel.with_w(1.0) * pixel.w);
        if sum.w > 0.0 { (sum / sum.w).with_w(sum.w) } else { Vec4::ZERO }
    }

    /// The colour, as if the picture had no alpha.
    #[inline]
    pub fn light_at(&self, uv: Vec2) -> Vec3 {
        self.blend(uv, |pixel| pixel).truncate()
    }

    #[inline]
    fn blend(&self, uv: Vec2, read: impl Fn(Vec4) -> Vec4) -> Vec4 {
        let (width, height) = (self.image.width(), self.image.height());
        let pixel = |x: i32, y: i32| {
            let (x, y) = (self.wrap[0].inside(x, width), self.wrap[1].inside(y, height));
            read(self.image.pixel(x, y).into())
        };
        if self.crisp {
            let at = (uv * Vec2::new(width as f32, height as f32)).floor();
            return pixel(at.x as i32, at.y as i32);
        }
        let ((x, right), (y, up)) = (straddle(uv.x, width), straddle(uv.y, height));
        // This form returns a value that all four pixels share exactly.
        let mix = |from: Vec4, to: Vec4, share: f32| from + (to - from) * share;
        let row = |y: i32| mix(pixel(x, y), pixel(x.saturating_add(1), y), right);
        mix(row(y), row(y.saturating_add(1)), up)
    }
}

impl Wrap {
    /// The one of `size` pixels that shows at a place.
    #[inline]
    pub fn inside(self, at: i32, size: u32) -> u32 {
        let size = size as i32;
        (match self {
            _ if (0..size).contains(&at) => at,
            Self::Repeat => at.rem_euclid(size),
            Self::Clamp => at.clamp(0, size - 1),
            Self::Mirror => {
                let at = at.rem_euclid(2 * size);
                at.min(2 * size - 1 - at)
            }
        }) as u32
    }
}

/// A mesh's materials, and for each triangle the index of its own. Both lists may be empty.
#[derive(Clone, Debug, Default)]
pub struct Materials {
    pub list: Vec<Material>,
    pub indices: Arc<[u32]>,
}
