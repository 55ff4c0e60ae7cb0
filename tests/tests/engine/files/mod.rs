//! The `.floe` file: how it is read, written and kept working, and what bad ones are told.

mod messages;
mod paths;
mod saving;
mod schema;
mod spellings;

/// A canonical file with every key of the format in it.
const EVERY_KEY: &str = include_str!("every_key.floe");
