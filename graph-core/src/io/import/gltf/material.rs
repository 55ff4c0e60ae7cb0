//! A glTF material, and what it does to a primitive's colours and UVs.

use glam::{Affine2, Vec2, Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;

use super::file::File;
use super::textures::Textures;
use crate::geometry::{self, Alpha};
use crate::io::AssetFile;
use crate::io::import::palette::{Finish, Recipe, placed_apart};

const SPECULAR: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";

pub struct Material<'a> {
    json: &'a Value,
    tint: Vec4,
    alpha: Alpha,
    /// That of the base colour's texture, or else of the emission's.
    pub placing: Placing,
}

/// Where a texture is read.
#[derive(PartialEq)]
pub struct Placing {
    pub uv_set: u32,
    transform: Option<Affine2>,
}

impl Placing {
    fn of(texture: &Value) -> Self {
        let transform = &texture["extensions"]["KHR_texture_transform"];
        // It turns anticlockwise in a picture whose v runs down.
        let (sine, cosine) = libm::sincosf(-value_or(&transform["rotation"], 0.0));
        let [wide, high] = value_or(&transform["scale"], [1.0; 2]);
        let matrix = Affine2::from_cols(
            Vec2::new(cosine, sine) * wide,
            Vec2::new(-sine, cosine) * high,
            value_or(&transform["offset"], [0.0; 2]).into(),
        );
        Self {
            uv_set: value_or(&transform["texCoord"], value_or(&texture["texCoord"], 0)),
            transform: Some(matrix).filter(|&matrix| matrix != Affine2::IDENTITY),
        }
    }
}

/// A part of a material, by its name in either of glTF's two models.
fn base<'a>(material: &'a Value, specular: &str, metallic: &str) -> &'a Value {
    match material.pointer(SPECULAR) {
        Some(extension) => &extension[specular],
        None => &material["pbrMetallicRoughness"][metallic],
    }
}

fn colour_texture(material: &Value) -> &Value {
    base(material, "diffuseTexture", "baseColorTexture")
}

fn finish_texture(material: &Value) -> &Value {
    base(material, "specularGlossinessTexture", "metallicRoughnessTexture")
}

impl<'a> Material<'a> {
    pub fn of(index: Option<usize>, File { json, .. }: &'a File) -> Self {
        let material = index.map_or(&Value::Null, |index| &json["materials"][index]);
        let mut textures = vec![colour_texture(material), &material["emissiveTexture"]];
        // Quantised UVs are restored by a transform on whichever textures there are.
        let mut used = json["extensionsUsed"].as_array().into_iter().flatten();
        if used.any(|name| name == "KHR_mesh_quantization") {
            textures.push(finish_texture(material));
            textures.extend(["normalTexture", "occlusionTexture"].map(|name| &material[name]));
        }
        let texture = textures.into_iter().find(|texture| !texture.is_null());
        Self {
            json: material,
            tint: value_or(base(material, "diffuseFactor", "baseColorFactor"), [1.0; 4]).into(),
            alpha: match material["alphaMode"].as_str() {
                Some("BLEND") => Alpha::Blend,
                Some("MASK") => Alpha::Mask(value_or(&material["alphaCutoff"], 0.5)),
                _ => Alpha::Opaque,
            },
            placing: Placing::of(texture.unwrap_or(&Value::Null)),
        }
    }

    pub fn recipe(&self, textures: &mut Textures, origin: &AssetFile) -> Recipe {
        let json = self.json;
        if json.is_null() {
            return Recipe::default();
        }
        let (name, extensions) = (json["name"].as_str().unwrap_or_default(), &json["extensions"]);
        let strength = &extensions["KHR_materials_emissive_strength"]["emissiveStrength"];
        let emission = Vec3::from(value_or(&json["emissiveFactor"], [0.0; 3]));
        let emission = (emission * value_or(strength, 1.0)).max(Vec3::ZERO);
        let unlit = !extensions["KHR_materials_unlit"].is_null();
        let mut glows = emission.is_finite() && emission != Vec3::ZERO && !unlit;
        let glow = &json["emissiveTexture"];
        if glows && !glow.is_null() && Placing::of(glow) != self.placing {
            origin.warn(placed_apart(name));
            glows = false;
        }
        let share = |factor: &Value| value_or(factor, 1.0_f32).clamp(0.0, 1.0);
        let factor = share(base(json, "glossinessFactor", "roughnessFactor"));
        let (roughness, metallic, finish) = match json.pointer(SPECULAR) {
            Some(_) => (1.0 - factor, 0.0, Finish::Glossiness),
            None => {
                let metallic = share(&json["pbrMetallicRoughness"]["metallicFactor"]);
                (factor, metallic, Finish::MetallicRoughness)
            }
        };
        let material = geometry::Material {
            name: name.into(),
            emission: if glows { emission } else { Vec3::ZERO },
            roughness,
            metallic,
            // The vertices keep only whether their own alpha passes.
            alpha: match self.alpha {
                Alpha::Mask(cutoff) if self.tint.w > 0.0 => Alpha::Mask(cutoff / self.tint.w),
                alpha => alpha,
            },
            unlit,
            ..geometry::Material::default()
        };
        Recipe {
            material,
            texture: textures.placed(colour_texture(json)),
            emission: glows.then(|| textures.placed(glow)).flatten(),
            finish: textures.placed(finish_texture(json)).map(|placed| (placed.picture, finish)),
        }
    }

    /// How a vertex of this colour shows.
    pub fn colour(&self, own: Vec4) -> Vec4 {
        let colour = own * self.tint;
        colour.with_w(match self.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Mask(cutoff) => f32::from(colour.w >= cutoff),
            Alpha::Blend => colour.w,
        })
    }

    /// Where a vertex's UV lies in the texture. glTF's v runs down the picture, and ours up.
    pub fn uv(&self, own: Vec2) -> Vec2 {
        let Vec2 { x: u, y: v } = self.placing.transform.map_or(own, |to| to.transform_point2(own));
        Vec2::new(u, 1.0 - v)
    }
}

fn value_or<'a, T: Deserialize<'a>>(json: &'a Value, default: T) -> T {
    T::deserialize(json).unwrap_or(default)
}
