//! [`floe_nodes::Effect`] for JavaScript. The package's interface is the TypeScript in `js`, which
//! checks arguments and gives this its types.
#![cfg(target_arch = "wasm32")]

mod effect;
mod files;
mod linker;
mod values;
#[cfg(feature = "viewer")]
mod viewer;

use std::cell::OnceCell;

use floe_graph_core::base::extras;
use js_sys::Function;
use wasm_bindgen::prelude::*;

thread_local! {
    static MAKE_ERROR: OnceCell<Function> = const { OnceCell::new() };
}

/// `make_error` takes a message, and the problems as JSON.
#[wasm_bindgen]
pub fn install(make_error: Function) {
    _ = MAKE_ERROR.with(|cell| cell.set(make_error));
    _ = floe_graph_core::cpu::LINKER.set(linker::LINKER);
    #[cfg(feature = "viewer")]
    extras::request();
    // Nothing unwinds here, so without this a fault would only say "unreachable".
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_val(values::failed(format!("a bug in Floe stopped this call: {panic}")))
    }));
}

/// Whether a graph has needed a reader that this module lacks, since the last call.
#[wasm_bindgen]
pub fn was_lacking() -> bool {
    extras::was_lacking()
}
