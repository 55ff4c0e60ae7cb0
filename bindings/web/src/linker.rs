//! Loads the modules that the engine writes for its inner loops.

use std::cell::RefCell;

use floe_graph_core::cpu::Linker;
use js_sys::WebAssembly::{Instance, Module, Table};
use js_sys::{Object, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::values::object;

pub const LINKER: Linker = Linker { link: |module| link(module).ok(), unlink };

thread_local! {
    /// Places in the table that no loop has any more.
    static FREE: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

fn link(module: &[u8]) -> Result<Vec<u32>, JsValue> {
    let imports = object([("floe", object([("memory", wasm_bindgen::memory())]).into())]);
    let instance = Instance::new(&Module::new(&Uint8Array::from(module))?, &imports)?;
    let table: Table = wasm_bindgen::function_table().unchecked_into();
    let place = |function: JsValue| {
        let place = FREE.with_borrow_mut(Vec::pop).map_or_else(|| table.grow(1), Ok)?;
        table.set(place, function.unchecked_ref()).map(|()| place)
    };
    // Names that are numbers are listed in rising order.
    Object::values(&instance.exports()).iter().map(place).collect()
}

fn unlink(places: &[u32]) {
    FREE.with_borrow_mut(|free| free.extend(places));
}
