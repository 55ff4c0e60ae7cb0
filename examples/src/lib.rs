//! Floe's example graphs with their assets and pictures, built into the program that shows them.
//! It is not a stable interface.
#![doc(hidden)]

use std::io;
use std::path::Path;

use floe_graph_core::base::disk::write_atomically;

const FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// A graph or an asset.
#[derive(Clone, Copy)]
pub struct File {
    /// Within the examples' folder, with forward slashes.
    pub path: &'static str,
    /// The file's content.
    pub bytes: &'static [u8],
}

/// One graph.
#[derive(Clone, Copy)]
pub struct Example {
    /// Its path without `.floe`: `crawl`, or `benchmarks/crawl`.
    pub name: &'static str,
    /// The `.floe` file.
    pub graph: &'static [u8],
    /// A PNG file for the gallery.
    pub picture: Option<&'static [u8]>,
}

/// Every graph, by name.
pub fn all() -> impl Iterator<Item = Example> {
    FILES.iter().filter_map(|graph| {
        let name = graph.path.strip_suffix(".floe")?;
        let picture = format!("pictures/{name}.png");
        let picture = FILES.iter().find(|file| file.path == picture).map(|file| file.bytes);
        Some(Example { name, graph: graph.bytes, picture })
    })
}

/// The graphs that are meant to be looked at: all but the benchmarks and the starting points.
pub fn gallery() -> impl Iterator<Item = Example> {
    all().filter(|example| !example.name.contains('/'))
}

/// The small graphs that a new document offers, simplest first.
pub fn starts() -> impl Iterator<Item = Example> {
    let named = |name| all().find(|example| example.name.strip_prefix("starts/") == Some(name));
    ["sparks", "smoke", "crowd", "cloth", "liquid", "sand"].into_iter().filter_map(named)
}

/// Every graph and asset. The gallery's pictures are not among them.
pub fn files() -> impl Iterator<Item = File> {
    FILES.iter().copied().filter(|file| !file.path.starts_with("pictures/"))
}

/// Writes [`files`] into a folder, replacing any there that differ.
pub fn write_to(folder: &Path) -> io::Result<()> {
    for file in files() {
        let path = folder.join(file.path);
        if !std::fs::read(&path).is_ok_and(|old| old == file.bytes) {
            write_atomically(&path, file.bytes)?;
        }
    }
    Ok(())
}
