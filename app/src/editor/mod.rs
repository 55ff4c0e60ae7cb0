//! The editor.

pub mod graph;
