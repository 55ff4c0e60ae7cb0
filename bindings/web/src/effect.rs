//! An effect. What is small and has a structure goes out as JSON, and the rest as typed arrays.

use floe_nodes::scene::Layer;
use floe_nodes::{MeshArrays, Values};
use js_sys::{Array, BigUint64Array, Float32Array, Object, Uint32Array};
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::*;

use crate::files::Files;
use crate::values::{Outcome, literal, object, of_array, of_datum, refused, rows};

#[wasm_bindgen]
pub struct Effect {
    pub(crate) effect: floe_nodes::Effect,
    files: Files,
}

/// A `Float32Array` or an `Int32Array`, copied.
enum Numbers {
    Floats(Vec<f32>),
    Integers(Vec<i32>),
}

impl Numbers {
    fn of(array: &JsValue) -> Self {
        match array.dyn_ref::<Float32Array>() {
            Some(floats) => Self::Floats(floats.to_vec()),
            None => Self::Integers(js_sys::Int32Array::new(array).to_vec()),
        }
    }

    fn values(&self) -> Values<'_> {
        match self {
            Self::Floats(all) => Values::Floats(all),
            Self::Integers(all) => Values::Integers(all),
        }
    }
}

#[wasm_bindgen]
impl Effect {
    #[wasm_bindgen(constructor)]
    pub fn new(files: &Files, path: &str) -> Outcome<Self> {
        let effect = floe_nodes::Effect::from_source(files.0.clone(), path);
        Ok(Self { effect: effect.map_err(refused)?, files: files.clone() })
    }

    pub fn copy(&self) -> Self {
        Self { effect: self.effect.clone(), files: self.files.clone() }
    }

    pub fn add_file(&self, path: &str, bytes: Vec<u8>) -> bool {
        self.files.add(path, bytes)
    }

    pub fn parameters(&self) -> String {
        let all = self.effect.parameters().map(|it| {
            json!({
                "name": it.name, "kind": it.kind, "range": it.range,
                "description": it.description, "value": it.value.literal(),
            })
        });
        Value::from_iter(all).to_string()
    }

    pub fn set(&mut self, name: &str, value: &JsValue) -> Outcome {
        self.effect.set(name, literal(value, 0)?).map_err(refused)
    }

    pub fn set_mesh(
        &mut self,
        parameter: &str,
        positions: &[f32],
        triangles: &[u32],
        normals: &[f32],
        uvs: &[f32],
        colours: &[f32],
    ) -> Outcome {
        let mesh = MeshArrays {
            positions: rows(positions, "positions")?,
            triangles: rows(triangles, "triangles")?,
            normals: rows(normals, "normals")?,
            uvs: rows(uvs, "uvs")?,
            colours: rows(colours, "colours")?,
        };
        self.effect.set_mesh(parameter, mesh).map_err(refused)
    }

    pub fn set_pose(&mut self, parameter: &str, positions: &[f32]) -> Outcome {
        self.effect.set_pose(parameter, rows(positions, "positions")?).map_err(refused)
    }

    pub fn set_image(&mut self, parameter: &str, width: u32, height: u32, rgba: &[u8]) -> Outcome {
        self.effect.set_image(parameter, [width, height], rgba).map_err(refused)
    }

    pub fn send(&mut self, name: &str, x: f32, y: f32, z: f32, value: f32) -> Outcome {
        self.effect.send(name, [x, y, z], value).map_err(refused)
    }

    pub fn run(&mut self, frames: u32) -> Outcome {
        self.effect.run(frames).map_err(refused)
    }

    pub fn advance(&mut self, seconds: f64) -> Outcome<u32> {
        self.effect.advance(seconds).map_err(refused)
    }

    pub fn raised(&self) -> String {
        let all = self.effect.raised().iter().map(|it| {
            json!({
                "name": &*it.name, "frame": it.frame, "id": it.id,
                "position": it.position, "value": it.value,
            })
        });
        Value::from_iter(all).to_string()
    }

    pub fn rewind(&mut self) {
        self.effect.rewind();
    }

    pub fn forget(&mut self) {
        self.effect.forget();
    }

    pub fn set_particle_limit(&mut self, limit: usize) {
        self.effect.set_particle_limit(limit);
    }

    pub fn warnings(&self) -> Vec<String> {
        self.effect.warnings()
    }

    pub fn frame(&self) -> u32 {
        self.effect.frame()
    }

    pub fn frames(&self) -> Vec<u32> {
        <[u32; 2]>::from(self.effect.frames().into_inner()).into()
    }

    pub fn fps(&self) -> f64 {
        self.effect.fps()
    }

    pub fn hash(&self) -> String {
        format!("{:016x}", self.effect.hash())
    }

    pub fn variables(&self) -> String {
        let all = self.effect.variables().map(|(name, datum)| (name.to_owned(), of_datum(datum)));
        Value::from(Map::from_iter(all)).to_string()
    }

    pub fn clouds(&self) -> Vec<String> {
        self.effect.clouds().map(|cloud| cloud.name().into()).collect()
    }

    pub fn ids(&self, cloud: &str) -> Outcome<BigUint64Array> {
        Ok(self.effect.named(cloud).map_err(refused)?.ids().into())
    }

    /// The name of each attribute's type.
    pub fn kinds(&self, cloud: &str) -> Outcome<String> {
        let all = self.effect.named(cloud).map_err(refused)?.words();
        Ok(Value::from_iter(all.map(|(name, kind, _)| json!([name, kind]))).to_string())
    }

    pub fn tables(&self, cloud: &str) -> Outcome<Array> {
        let tables = self.effect.named(cloud).map_err(refused)?.tables().map(|table| {
            JsValue::from(object([
                ("name", table.name.into()),
                ("kind", table.kind.into()),
                ("width", table.width.into()),
                ("words", Uint32Array::from(&*table.words).into()),
                ("offsets", table.offsets.map(Uint32Array::from).into()),
            ]))
        });
        Ok(tables.collect())
    }

    pub fn write(&mut self, cloud: &str, attribute: &str, values: &JsValue) -> Outcome {
        self.effect.write(cloud, attribute, Numbers::of(values).values()).map_err(refused)
    }

    /// Gives the first one's id.
    pub fn add(
        &mut self,
        cloud: &str,
        count: usize,
        names: Vec<String>,
        arrays: &Array,
    ) -> Outcome<u64> {
        let numbers = Vec::from_iter(arrays.iter().map(|array| Numbers::of(&array)));
        let all = names.iter().map(String::as_str).zip(numbers.iter().map(Numbers::values));
        Ok(self.effect.add(cloud, count, &Vec::from_iter(all)).map_err(refused)?.start)
    }

    pub fn layers(&mut self) -> Array {
        let described = |layer: &Layer| -> Object {
            let array = |name| Some((name, of_array(&layer.array(name)?)));
            let plain = [
                ("name", (&layer.name).into()),
                ("shape", layer.shape.name().into()),
                ("count", layer.count.into()),
                ("additive", layer.additive.into()),
                ("minPixels", layer.min_pixels.into()),
            ];
            object(plain.into_iter().chain(Layer::ARRAYS.into_iter().filter_map(array)))
        };
        self.effect.scene().layers.iter().map(described).map(JsValue::from).collect()
    }

    pub fn save_state(&self) -> Outcome<Vec<u8>> {
        self.effect.save_state().map_err(refused)
    }

    pub fn load_state(&mut self, state: &[u8]) -> Outcome {
        self.effect.load_state(state).map_err(refused)
    }
}
