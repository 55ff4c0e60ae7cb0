//! The mesh as binary glTF: a node for each part, with its materials and their pictures.

use std::io::{self, Write};
use std::sync::Arc;

use floe_graph_core::geometry::image::Image;
use floe_graph_core::geometry::{Alpha, Bounds, Map, Material, Wrap};
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::bake::Geometry;
use super::record::Part;
use crate::export::png;
use crate::render::Picture;

// OpenGL's numbers, which glTF uses.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const UNLIT: &str = "KHR_materials_unlit";

#[derive(Default)]
pub(super) struct Glb {
    /// Lists, by name.
    json: Value,
    binary: Vec<u8>,
    images: Vec<Arc<Image>>,
}

impl Glb {
    /// Gives the index that it gets.
    fn push(&mut self, list: &str, item: Value) -> usize {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let list = self.json[list].as_array_mut().expect("it was made as one");
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        view["buffer"] = 0.into();
        (view["byteOffset"], view["byteLength"]) = (self.binary.len().into(), bytes.len().into());
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn vectors<const N: usize>(
        &mut self,
        items: impl Iterator<Item = impl Into<[f32; N]>>,
    ) -> usize {
        let floats = Vec::from_iter(items.flat_map(Into::into));
        let view = self.view(bytemuck::cast_slice(&floats), json!({ "target": VERTICES }));
        let (count, ty) = (floats.len() / N, format!("VEC{N}"));
        let accessor =
            json!({ "bufferView": view, "componentType": FLOAT, "count": count, "type": ty });
        self.push("accessors", accessor)
    }

    pub fn add(&mut self, part: &Part, mesh: &Geometry) -> io::Result<()> {
        let all = || mesh.vertices.iter();
        let positions = self.vectors::<3>(all().map(|it| it.position));
        let Bounds { min, max } = Bounds::of(all().map(|it| it.position));
        let accessor = &mut self.json["accessors"][positions];
        (accessor["min"], accessor["max"]) = (json!(min.to_array()), json!(max.to_array()));
        let mut attributes = json!({
            "POSITION": positions,
            "NORMAL": self.vectors::<3>(all().map(|it| it.normal)),
            "TEXCOORD_0": self.vectors::<2>(all().map(|it| Vec2::new(it.uv.x, 1.0 - it.uv.y))),
            "COLOR_0": self.vectors::<4>(all().map(|it| it.colour.clamp(Vec4::ZERO, Vec4::ONE))),
        });
        if !mesh.lookup.is_empty() {
            attributes["TEXCOORD_1"] = self.vectors::<2>(mesh.lookup.iter().copied()).into();
        }
        let (plain, mut primitives) = (Material::default(), Vec::new());
        let is_clear = all().any(|it| it.colour.w < 1.0) || part.additive;
        for (at, triangles) in mesh.triangles.iter().enumerate().filter(|it| !it.1.is_empty()) {
            let view = self.view(bytemuck::cast_slice(triangles), json!({ "target": INDICES }));
            let count = 3 * triangles.len();
            let indices = json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": count, "type": "SCALAR" });
            primitives.push(json!({
                "attributes": attributes,
                "indices": self.push("accessors", indices),
                "material": self.material(part, part.materials.get(at).unwrap_or(&plain), is_clear)?,
            }));
        }
        let mesh = self.push("meshes", json!({ "name": part.name, "primitives": primitives }));
        self.push("nodes", json!({ "name": part.name, "mesh": mesh }));
        Ok(())
    }

    fn material(&mut self, part: &Part, material: &Material, is_clear: bool) -> io::Result<usize> {
        let Material { name, texture, emission, emission_texture, roughness, metallic, .. } =
            material;
        let mut json = json!({
            "name": if name.is_empty() { part.name.clone() } else { format!("{} {name}", part.name) },
            "doubleSided": true,
            "emissiveFactor": (*emission / emission.max_element().max(1.0)).max(Vec3::ZERO).to_array(),
            "pbrMetallicRoughness": { "roughnessFactor": roughness, "metallicFactor": metallic },
        });
        match material.alpha {
            Alpha::Mask(cutoff) => {
                (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.into())
            }
            Alpha::Opaque if !is_clear => {}
            _ => json["alphaMode"] = "BLEND".into(),
        }
        if let Some(map) = texture {
            json["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(map)?;
        }
        if let Some(map) = emission_texture {
            json["emissiveTexture"] = self.texture(map)?;
        }
        if part.unlit || material.unlit {
            (json["extensions"], self.json["extensionsUsed"]) =
                (json!({ UNLIT: {} }), json!([UNLIT]));
        }
        Ok(self.push("materials", json))
    }

    fn texture(&mut self, Map { image, wrap, crisp }: &Map) -> io::Result<Value> {
        let known = self.images.iter().position(|known| Arc::ptr_eq(known, image));
        if known.is_none() {
            let (size, mut bytes) = ([image.width(), image.height()], Vec::new());
            let mut picture = Picture::new(size);
            picture.rgba.as_flattened_mut().copy_from_slice(&image.to_srgb8());
            png::encode(&mut bytes, &picture)?;
            let view = self.view(&bytes, json!({}));
            self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
            self.images.push(image.clone());
        }
        let [s, t] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
        });
        let filter = if *crisp { 9728 } else { 9729 };
        let sampler = self.push("samplers", json!({ "wrapS": s, "wrapT": t, "magFilter": filter }));
        let source = known.unwrap_or(self.images.len() - 1);
        Ok(
            json!({ "index": self.push("textures", json!({ "source": source, "sampler": sampler })) }),
        )
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let nodes = self.json["nodes"].as_array().map_or(0, Vec::len);
        self.json["asset"] = json!({ "version": "2.0", "generator": "Floe" });
        self.json["scene"] =
            self.push("scenes", json!({ "nodes": Vec::from_iter(0..nodes) })).into();
        self.push("buffers", json!({ "byteLength": self.binary.len() }));
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |length: usize| match u32::try_from(length) {
            Ok(length) => Ok(length.to_le_bytes()),
            Err(_) => Err(io::Error::other("it would pass the 4 GiB that a .glb can hold")),
        };
        out.write_all(
            [*b"glTF", word(2)?, word(28 + text.len() + self.binary.len())?].as_flattened(),
        )?;
        for (kind, bytes) in [(b"JSON", &text), (b"BIN\0", &self.binary)] {
            out.write_all([word(bytes.len())?, *kind].as_flattened())?;
            out.write_all(bytes)?;
        }
        Ok(())
    }
}
