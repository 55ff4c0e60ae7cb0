//! A mesh's materials, as both renderers take them.

use std::sync::Arc;

use floe_graph_core::geometry::{Alpha, Map, Material, Mesh, Wrap};
use floe_nodes::scene::Tape;
use glam::{Vec2, Vec3, Vec4};

use super::pyramid::Pyramid;
use super::within;

/// How a surface reflects.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub roughness: f32,
    pub metallic: f32,
}

impl Finish {
    /// Of all that has no material.
    pub const PLAIN: Self = Self { roughness: 0.65, metallic: 0.0 };
}

#[derive(Clone)]
pub(super) struct Skin {
    pub pyramid: Arc<Pyramid>,
    pub wrap: [Wrap; 2],
    pub crisp: bool,
}

impl Skin {
    fn new(map: &Map, has_alpha: bool) -> Self {
        Self { pyramid: Pyramid::of(&map.image, has_alpha), wrap: map.wrap, crisp: map.crisp }
    }

    #[inline]
    pub fn at(&self, uv: Vec2, slopes: [Vec2; 2]) -> Vec4 {
        self.pyramid.sample(uv, slopes, self.wrap, self.crisp)
    }
}

#[derive(Clone)]
pub(super) struct Coat {
    pub colour: Option<Skin>,
    pub emission: Vec3,
    pub emission_skin: Option<Skin>,
    pub finish: Finish,
    /// The alpha of `colour` below which the surface is absent, and from which it is opaque.
    pub cutoff: Option<f32>,
    /// Whether `colour` makes it clear.
    pub is_clear: bool,
    pub unlit: bool,
}

impl Coat {
    /// A clear texture with less alpha than this is absent.
    pub const FAINTEST: f32 = 0.004;

    pub const PLAIN: Self = Self {
        colour: None,
        emission: Vec3::ZERO,
        emission_skin: None,
        finish: Finish::PLAIN,
        cutoff: None,
        is_clear: false,
        unlit: false,
    };

    /// One for each of its materials, and at least one.
    pub fn all(mesh: &Mesh) -> Vec<Self> {
        let coat = |material: &Material| {
            let skin = |map: &Option<Map>, alpha| map.as_ref().map(|map| Skin::new(map, alpha));
            let [roughness, metallic] =
                [material.roughness, material.metallic].map(|share| within(share, 0.0, 1.0));
            Self {
                colour: skin(&material.texture, material.alpha != Alpha::Opaque),
                emission: material.emission.max(Vec3::ZERO).min(Vec3::splat(1e3)),
                emission_skin: skin(&material.emission_texture, false),
                finish: Finish { roughness, metallic },
                cutoff: match material.alpha {
                    Alpha::Mask(cutoff) if material.texture.is_some() => Some(cutoff),
                    _ => None,
                },
                is_clear: is_clear(material),
                unlit: material.unlit,
            }
        };
        match mesh.materials() {
            [] => vec![Self::PLAIN],
            materials => materials.iter().map(coat).collect(),
        }
    }

    /// For the picture along strands.
    pub fn of_tape(tape: &Tape) -> Self {
        let (pyramid, wrap) = (Pyramid::of(&tape.0, true), [Wrap::Repeat, Wrap::Clamp]);
        Self { colour: Some(Skin { pyramid, wrap, crisp: false }), ..Self::PLAIN }
    }
}

pub(super) fn is_clear(material: &Material) -> bool {
    material.alpha == Alpha::Blend && material.texture.is_some()
}
