//! Goes through the graphs that a command is given, so that one bad file does not hide the rest.

use std::path::{Path, PathBuf};

use floe_graph_core::base::disk::extension;
use floe_graph_core::document::format;
use walkdir::{DirEntry, WalkDir};

use crate::export::run::{Failure, Job, Result, interrupted, report};

/// Visits each file, and each `.floe` file at any depth in each folder, in order of name.
pub fn for_each_graph(paths: &[PathBuf], mut visit: impl FnMut(&Path) -> Result) -> Result {
    let mut files = Vec::new();
    for path in paths {
        let unread = |error| Failure::at(path, format!("cannot be read: {error}"));
        let found =
            if path.is_dir() { graphs_in(path).map_err(unread)? } else { vec![path.clone()] };
        if found.is_empty() {
            return Err(Failure::at(path, "holds no .floe file"));
        }
        files.extend(found);
    }
    if let [only] = files.as_slice() {
        return visit(only);
    }
    let mut failed = 0;
    for file in &files {
        match visit(file) {
            Err(failure) if interrupted() => return Err(failure),
            Err(failure) => {
                report(&failure);
                failed += 1;
            }
            Ok(()) => {}
        }
    }
    match failed {
        0 => Ok(()),
        _ => Err(Failure::new(format!("{failed} of {} files failed", files.len()))),
    }
}

/// `None` for a sound file that holds a compound, which cannot run by itself.
pub fn open_effect(path: &Path) -> Result<Option<Job>> {
    match Job::open(path) {
        Err(_) if format::holds_compound(&format::read(path)?) => {
            format::load_compound(path)?;
            Ok(None)
        }
        opened => opened.map(Some),
    }
}

/// Passes over hidden names, and over links to folders, which could lead round in a circle.
fn graphs_in(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_graph =
        |entry: &DirEntry| !entry.file_type().is_dir() && extension(entry.path()) == "floe";
    let all =
        WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_shown);
    let graphs = all.filter(|entry| entry.as_ref().map_or(true, is_graph));
    graphs.map(|entry| entry.map(DirEntry::into_path)).collect()
}
