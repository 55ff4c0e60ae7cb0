//! The engine of Floe, in layers. Each uses only those before it:
//!
//! [`base`], [`document`], [`geometry`], [`io`], [`ir`], [`program`], and then [`compiler`] with
//! [`edit`] on one side and [`cpu`] on the other.
//!
//! Programs that embed Floe use the `floe-nodes` crate. The modules here are public only so that
//! Floe's other crates can reach them; they are not a stable interface.
#![doc(hidden)]

pub mod base;
pub mod compiler;
pub mod cpu;
pub mod document;
pub mod edit;
pub mod geometry;
pub mod io;
pub mod ir;
pub mod program;
