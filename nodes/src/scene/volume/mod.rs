//! Smoke and fire that fill the voxels of a field.

mod light;
mod march;
mod sweep;
mod texels;

use std::fmt;
use std::sync::{Arc, OnceLock};

use floe_graph_core::base::hash::Digest;
use floe_graph_core::geometry::field::Lattice;
use glam::{Vec3, Vec4};

#[doc(hidden)]
pub use self::{
    light::{Flame, Lit},
    march::{Fog, Ray},
    texels::Texels,
};
use super::Column;

/// What a volume is made of, and what lights it. Columns have a row for each voxel, with X
/// changing fastest. A value that is negative or not a number counts as 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Medium {
    /// Where the voxels are.
    pub lattice: Lattice,
    /// Of the smoke.
    pub density: Column,
    /// Light that goes a way `s` through smoke keeps `exp(-s × density × extinction)` of itself.
    pub extinction: f32,
    /// The share of the light that it stops which the smoke scatters: red, green and blue.
    pub colour: [Column; 3],
    /// Of the fire.
    pub heat: Column,
    /// Multiplies `heat`.
    pub heat_scale: f32,
    /// The colour of thick flame, at heats that are evenly spaced from 0 to 1, in linear light. Its
    /// straight alpha is how much flame there is, and the share of the smoke that glows.
    pub glow: Arc<[Vec4; Self::HEATS]>,
    /// What `extinction` is to a density of 1, for flame with an alpha of 1.
    pub flame_extinction: f32,
    /// Flame thins smoke: the density is divided by 1 plus this times the glow's alpha.
    pub clearing: f32,
    /// Multiplies the light that the fire casts on smoke and on meshes.
    pub firelight: f32,
    /// Multiplies the density where it stops the light from outside.
    pub shadow: f32,
    /// Towards the light, which casts shadows.
    pub light: Vec3,
    /// That light's colour.
    pub light_colour: Vec3,
    /// The colour of the light from all round, most of which comes from above.
    pub sky_colour: Vec3,
    /// The distance within which smoke and heat fade out towards an open edge, but for the floor.
    pub fade: f32,
    /// What a flat field is taken to measure from front to back.
    pub thickness: f32,
}

impl Medium {
    /// The number of colours in `glow`.
    pub const HEATS: usize = 65;

    /// Black smoke in the dark, which only hides what is behind it.
    pub fn new(lattice: Lattice, density: Column) -> Self {
        Self {
            lattice,
            density,
            extinction: 1.0,
            colour: Column::same(Vec3::ZERO),
            heat: Column::Same(0.0),
            heat_scale: 1.0,
            glow: Arc::new([Vec4::ZERO; Self::HEATS]),
            flame_extinction: 1.0,
            clearing: 0.0,
            firelight: 1.0,
            shadow: 1.0,
            light: Vec3::Y,
            light_colour: Vec3::ZERO,
            sky_colour: Vec3::ZERO,
            fade: 0.0,
            thickness: lattice.voxel,
        }
    }
}

/// The part of a volume that can be seen, already lit, for a 3D texture.
#[derive(Clone, Debug)]
pub struct Baked {
    /// The lowest corner of its box.
    pub corner: Vec3,
    /// A voxel's width.
    pub voxel: f32,
    /// Voxels along each axis.
    pub size: [usize; 3],
    /// X changes fastest. A way of `s` voxels through a texel `t` hides `1 - exp(-s × t.w)` of what
    /// is behind, and shows that share of the colour `t.xyz / t.w`.
    pub texels: Vec<Vec4>,
}

/// A medium, as the shape of a layer. It is where its lattice says, and the layer's tint applies.
pub struct Volume {
    field: String,
    medium: Medium,
    lit: OnceLock<Option<Arc<Lit>>>,
}

impl fmt::Debug for Volume {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Volume({:?} of {})", self.medium.lattice.size, self.field)
    }
}

impl Volume {
    /// `field` names the field that it shows.
    pub fn new(field: &str, medium: Medium) -> Self {
        Self { field: field.into(), medium, lit: OnceLock::new() }
    }

    /// The name of the field that it shows.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// What it is made of.
    pub fn medium(&self) -> &Medium {
        &self.medium
    }

    /// The light in it, which holds for any camera and is worked out once. `None` if it is empty.
    #[doc(hidden)]
    pub fn lit(&self) -> Option<&Arc<Lit>> {
        self.lit.get_or_init(|| Lit::new(&self.medium).map(Arc::new)).as_ref()
    }

    /// `None` if it is empty.
    pub fn baked(&self) -> Option<Baked> {
        self.lit().map(|lit| lit.baked())
    }

    pub(super) fn digest(&self, digest: &mut Digest) {
        let Medium { lattice, density, colour, heat, .. } = &self.medium;
        for column in colour.iter().chain([density, heat]) {
            digest.bytes(bytemuck::cast_slice(column.values(lattice.len())));
        }
        let rest = Medium {
            density: Column::Same(0.0),
            colour: Column::same(Vec3::ZERO),
            heat: Column::Same(0.0),
            ..self.medium.clone()
        };
        digest.bytes(format!("{rest:?}").as_bytes());
    }
}
