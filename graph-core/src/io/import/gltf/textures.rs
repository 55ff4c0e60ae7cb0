//! Where a glTF file keeps its pictures, and how its samplers place them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::buffers::{embedded, linked};
use super::data::Data;
use crate::geometry::Wrap;
use crate::io::AssetFile;
use crate::io::error::Result;
use crate::io::import::palette::{Picture, Placed, Stored};
use crate::io::import::words::quoted;

/// OpenGL's numbers, which glTF uses.
const NEAREST: u64 = 9728;
const CLAMP_TO_EDGE: u64 = 33_071;
const MIRRORED_REPEAT: u64 = 33_648;

pub struct Textures<'a> {
    data: &'a Data<'a>,
    origin: &'a AssetFile,
    /// By the image's index.
    pictures: FxHashMap<Option<usize>, Arc<Picture>>,
}

impl<'a> Textures<'a> {
    pub fn new(data: &'a Data<'a>, origin: &'a AssetFile) -> Self {
        Self { data, origin, pictures: FxHashMap::default() }
    }

    /// What a material's reference to a texture names, if it has one.
    pub fn placed(&mut self, reference: &Value) -> Option<Placed> {
        let json = &self.data.file.json;
        let texture = &json["textures"][index(&reference["index"])?];
        // One with only a WebP or KTX picture gets a warning that names that.
        let extensions = texture["extensions"].as_object().into_iter().flat_map(|all| all.values());
        let source = [texture].into_iter().chain(extensions).find_map(|it| index(&it["source"]));
        let picture = self.pictures.get(&source).cloned().unwrap_or_else(|| self.picture(source));
        self.pictures.insert(source, picture.clone());
        let sampler = index(&texture["sampler"]).map_or(&Value::Null, |at| &json["samplers"][at]);
        let wrap = ["wrapS", "wrapT"].map(|axis| match sampler[axis].as_u64() {
            Some(CLAMP_TO_EDGE) => Wrap::Clamp,
            Some(MIRRORED_REPEAT) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Some(Placed { picture, wrap, crisp: sampler["magFilter"] == NEAREST })
    }

    fn picture(&self, source: Option<usize>) -> Arc<Picture> {
        let image = source.map_or(&Value::Null, |at| &self.data.file.json["images"][at]);
        let file = image["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
        let number = || source.map_or("with no name".into(), |at| at.to_string());
        let name = file.or(image["name"].as_str()).map_or_else(number, quoted);
        Picture::new(name, self.stored(image).unwrap_or_else(Stored::Nowhere), self.origin)
    }

    fn stored(&self, image: &Value) -> Result<Stored> {
        Ok(match image["uri"].as_str() {
            Some(uri) if uri.starts_with("data:") => Stored::Within(embedded(uri)?),
            Some(uri) => Stored::File(
                linked(uri, self.origin, AssetFile::sought)
                    .ok_or("it is not a local path, and Floe fetches nothing")?,
            ),
            None => {
                let bytes = index(&image["bufferView"]).and_then(|view| self.data.view(view));
                Stored::Within(bytes.ok_or("the file lacks its bytes")?.into())
            }
        })
    }
}

fn index(json: &Value) -> Option<usize> {
    json.as_u64()?.try_into().ok()
}
