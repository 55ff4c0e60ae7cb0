//! The `floe` program. This library exists for its tests and benchmarks; it is not a stable
//! interface.
#![doc(hidden)]

pub mod cli;
#[cfg(feature = "editor")]
pub mod editor;
pub mod export;

pub use floe_render as render;
