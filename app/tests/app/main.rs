//! Tests of the `floe` program, in one binary so that it links once.

mod cli;
#[cfg(feature = "editor")]
mod editor;
#[cfg(feature = "editor")]
mod graph_editor;
mod output;
