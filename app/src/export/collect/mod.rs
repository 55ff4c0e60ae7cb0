//! A graph in; a folder or an archive comes out that holds it and every file that it reads.
//!
//! Paths are taken from the document, not from a run, so those of muted nodes and of later keys
//! come too. No file that is there already is ever replaced by a copy.

mod files;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use floe_graph_core::base::disk::{
    self, Batch, Numbered, Stamp, folder_of, path_to_text, real_path, resolve_path,
};
use floe_graph_core::document::{Document, format};
use floe_graph_core::edit::{change_paths, rebase_path};

use super::run::{Failure, Result};
use super::unwritten;
use files::Group;

/// Where copies go, beside the graph.
const ASSETS: &str = "assets";

/// A graph as it is to be saved, and the copies that it then needs.
pub struct Collection {
    pub document: Document,
    /// The original of each, by its path from the graph's folder.
    pub copies: BTreeMap<PathBuf, PathBuf>,
    /// The paths that lead to no file.
    pub missing: Vec<String>,
    /// Those that still lead out of the graph's folder.
    pub outside: Vec<String>,
}

/// Whether to copy what a path stands for, given it as saved and the bytes that that would take.
pub type Wanted<'a> = &'a mut dyn FnMut(&str, u64) -> bool;

/// Every path that a document holds.
pub fn paths_in(document: &Document) -> BTreeSet<String> {
    let paths = RefCell::new(BTreeSet::new());
    change_paths(&mut document.clone(), floe_nodes::library(), |path| {
        paths.borrow_mut().insert(path.to_owned());
        path.into()
    });
    paths.into_inner()
}

impl Collection {
    /// For a document whose paths start at `from`, to be saved in the folder `to` or in an archive.
    pub fn plan(document: &Document, from: &Path, to: Option<&Path>, wanted: Wanted) -> Self {
        let (copies, missing, outside) = Default::default();
        let mut plan = Self { document: document.clone(), copies, missing, outside };
        let (real_to, mut new_paths) = (to.map(real_path), BTreeMap::new());
        for saved in paths_in(document) {
            let group = Group::of(&resolve_path(from, &saved));
            let is_in = |to: &PathBuf, group: &Group| {
                group.files.values().all(|file| files::in_real_folder(file).starts_with(to))
            };
            let is_there = real_to.iter().zip(&group).any(|(to, group)| is_in(to, group));
            match group {
                None => plan.missing.push(saved.clone()),
                Some(_) if is_there => {}
                Some(group) if wanted(&saved, group.bytes()) => {
                    new_paths.insert(saved, plan.add(&group, to));
                    continue;
                }
                Some(_) => plan.outside.push(saved.clone()),
            }
            if let Some(to) =
                to.filter(|&to| to != from || is_there && Path::new(&saved).is_absolute())
            {
                new_paths.insert(saved.clone(), rebase_path(&saved, from, to));
            }
        }
        change_paths(&mut plan.document, floe_nodes::library(), |saved| {
            new_paths.get(saved).map_or(saved, String::as_str).into()
        });
        plan
    }

    /// Puts a group in the first folder where none of its names is taken. Gives its path there.
    fn add(&mut self, group: &Group, to: Option<&Path>) -> String {
        let is_free = |folder: &PathBuf| {
            let fits = |(place, file): (&PathBuf, &PathBuf)| {
                let place = folder.join(place);
                let there = to.map(|to| to.join(&place)).filter(|it| it.symlink_metadata().is_ok());
                self.copies
                    .get(&place)
                    .or(there.as_ref())
                    .is_none_or(|other| are_alike(file, other))
            };
            // A stranger that fits a sequence's pattern would become one of its frames.
            let pattern = folder.join(&group.named);
            let frames = Numbered::new(&pattern).map_or_else(Vec::new, |numbered| {
                let planned = self.copies.keys().filter(|it| it.parent() == pattern.parent());
                let there = to.into_iter().flat_map(|to| Stamp::of(&to.join(&pattern)).files());
                numbered.among(planned.cloned().chain(there).collect())
            });
            let is_own = |frame: &PathBuf| {
                group.files.contains_key(
                    &group.named.with_file_name(frame.file_name().unwrap_or_default()),
                )
            };
            group.files.iter().all(fits) && frames.iter().all(|(_, frame)| is_own(frame))
        };
        let numbered = (2u32..).map(|number| Path::new(ASSETS).join(number.to_string()));
        let folder = [ASSETS.into()].into_iter().chain(numbered).find(is_free);
        let folder = folder.expect("only finitely many folders are taken");
        for (place, file) in &group.files {
            let place = folder.join(place);
            if !to.is_some_and(|to| to.join(&place).exists()) {
                self.copies.entry(place).or_insert_with(|| file.clone());
            }
        }
        with_slashes(&folder.join(&group.named))
    }

    /// Writes the graph at `path` and the copies beside it, all or none.
    pub fn save(&self, path: &Path) -> Result {
        let mut batch = Batch::default();
        for (place, original) in &self.copies {
            let mut file = open(original)?;
            let copy = |out: &mut dyn Write| io::copy(&mut file, out).map(drop);
            batch.write(&folder_of(path).join(place), copy)?;
        }
        let text = format::to_string(&self.document);
        batch.write(path, |out: &mut dyn Write| out.write_all(text.as_bytes()))?;
        Ok(batch.commit()?)
    }

    /// The archive holds one folder, which like the graph is called `name`.
    fn zip(&self, name: &str, path: &Path) -> Result {
        self.copies.values().try_for_each(|original| open(original).map(drop))?;
        let write = |out: &mut dyn Write| {
            let mut archive = rawzip::ZipArchiveWriter::new(out);
            let mut add = |place: String, contents: &mut dyn Read| {
                let place = format!("{name}/{place}");
                let (mut entry, config) =
                    archive.new_file(&place).start().map_err(io::Error::other)?;
                let mut writer = config.wrap(&mut entry);
                io::copy(contents, &mut writer)?;
                let (_, descriptor) = writer.finish().map_err(io::Error::other)?;
                entry.finish(descriptor).map(drop).map_err(io::Error::other)
            };
            add(format!("{name}.floe"), &mut format::to_string(&self.document).as_bytes())?;
            for (place, original) in &self.copies {
                add(with_slashes(place), &mut File::open(original)?)?;
            }
            archive.finish().map(drop).map_err(io::Error::other)
        };
        disk::write_atomically_with(path, write).map_err(unwritten(path))
    }
}

/// Writes a graph called `name`, whose paths start at `from`, with all its files. `out` is a `.zip`,
/// a `.floe` file, or else a folder. Gives what was written, and how many files were copied.
pub fn collect(
    document: &Document,
    name: &str,
    from: &Path,
    out: &Path,
) -> Result<(PathBuf, usize)> {
    let kind = disk::extension(out);
    let is_file = ["zip", "floe"].contains(&&*kind) && !out.is_dir();
    let path = if is_file { out.into() } else { out.join(format!("{name}.floe")) };
    let is_archive = is_file && kind == "zip";
    let folder = (!is_archive).then(|| folder_of(&path));
    let collection = Collection::plan(document, from, folder, &mut |_, _| true);
    let lack =
        |saved| format!("not collected: the graph names `{saved}`, and there is no such file");
    if !collection.missing.is_empty() {
        return Err(Failure::new(Vec::from_iter(collection.missing.iter().map(lack)).join("\n")));
    }
    if is_archive {
        collection.zip(name, &path)?
    } else {
        collection.save(&path)?
    }
    Ok((path, collection.copies.len()))
}

fn with_slashes(path: &Path) -> String {
    Vec::from_iter(path.components().map(path_to_text)).join("/")
}

fn open(original: &Path) -> Result<File> {
    File::open(original)
        .map_err(|cause| Failure::at(original, format_args!("cannot be read: {cause}")))
}

/// Whether two files hold the same bytes.
fn are_alike(a: &Path, b: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        if !b.is_file() || a.metadata()?.len() != b.metadata()?.len() {
            return Ok(false);
        }
        let (mut files, mut pieces) = ([File::open(a)?, File::open(b)?], [Vec::new(), Vec::new()]);
        loop {
            for (file, piece) in files.iter_mut().zip(&mut pieces) {
                piece.clear();
                file.take(1 << 20).read_to_end(piece)?;
            }
            if pieces[0] != pieces[1] || pieces[0].is_empty() {
                return Ok(pieces[0] == pieces[1]);
            }
        }
    };
    a == b || compare().unwrap_or(false)
}
