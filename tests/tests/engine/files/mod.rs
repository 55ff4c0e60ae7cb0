//! The `.floe` file: how it is read, written and kept working, and what bad ones are told.

mod comments;
mod messages;
mod mutated_bytes;
mod mutated_graphs;
mod paths;
mod saving;
mod schema;
mod spellings;
#[cfg(unix)]
mod writing;

/// A canonical file with every key of the format in it.
const EVERY_KEY: &str = include_str!("../../../fuzz/seeds/graph/every_key.floe");
