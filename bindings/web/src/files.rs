//! The files that JavaScript has handed over.

use std::sync::Arc;

use floe_nodes::FetchedFiles;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct Files(pub(crate) Arc<FetchedFiles>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&self, path: &str, bytes: Vec<u8>) -> bool {
        self.0.add(path, bytes)
    }

    pub fn missed(&self) -> Vec<String> {
        Vec::from_iter(self.0.missed())
    }
}
