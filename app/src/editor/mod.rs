//! The editor.

pub mod graph;
pub mod theme;
