//! What a glTF material does to a primitive's colours and UVs. Its pictures are not opened.

use glam::{Affine2, Vec2, Vec4};
use gltf::json::mesh::Primitive;
use serde::Deserialize;
use serde_json::Value;

use super::file::File;

const SPECULAR: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";

pub struct Material {
    tint: Vec4,
    alpha: Alpha,
    /// The set of UVs that the base colour's texture uses.
    pub uv_set: u32,
    uv_transform: Option<Affine2>,
}

enum Alpha {
    Opaque,
    /// Opaque from this cutoff up, and absent below it.
    Mask(f32),
    Blend,
}

impl Material {
    pub fn of(primitive: &Primitive, File { json, .. }: &File) -> Self {
        let material =
            primitive.material.map_or(&Value::Null, |index| &json["materials"][index.value()]);
        let base = |specular: &str, metallic: &str| match material.pointer(SPECULAR) {
            Some(extension) => &extension[specular],
            None => &material["pbrMetallicRoughness"][metallic],
        };
        let mut texture = base("diffuseTexture", "baseColorTexture");
        // Quantised UVs are restored by a transform on whichever textures there are.
        let mut used = json["extensionsUsed"].as_array().into_iter().flatten();
        if texture.is_null() && used.any(|name| name == "KHR_mesh_quantization") {
            let rough = base("specularGlossinessTexture", "metallicRoughnessTexture");
            let others = ["normalTexture", "emissiveTexture", "occlusionTexture"];
            let mut all = [rough].into_iter().chain(others.map(|name| &material[name]));
            texture = all.find(|other| !other.is_null()).unwrap_or(texture);
        }
        let transform = &texture["extensions"]["KHR_texture_transform"];
        Self {
            tint: value_or(base("diffuseFactor", "baseColorFactor"), [1.0; 4]).into(),
            alpha: match material["alphaMode"].as_str() {
                Some("BLEND") => Alpha::Blend,
                Some("MASK") => Alpha::Mask(value_or(&material["alphaCutoff"], 0.5)),
                _ => Alpha::Opaque,
            },
            uv_set: value_or(&transform["texCoord"], value_or(&texture["texCoord"], 0)),
            // It turns anticlockwise in a picture whose v runs down.
            uv_transform: transform.is_object().then(|| {
                Affine2::from_scale_angle_translation(
                    value_or(&transform["scale"], [1.0; 2]).into(),
                    -value_or(&transform["rotation"], 0.0),
                    value_or(&transform["offset"], [0.0; 2]).into(),
                )
            }),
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
        let Vec2 { x: u, y: v } = self.uv_transform.map_or(own, |to| to.transform_point2(own));
        Vec2::new(u, 1.0 - v)
    }
}

fn value_or<'a, T: Deserialize<'a>>(json: &'a Value, default: T) -> T {
    T::deserialize(json).unwrap_or(default)
}
