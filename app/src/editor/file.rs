//! The document being edited, and its tie to a file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use floe_graph_core::base::disk::{Stamp, folder_of, path_to_text, real_path, resolve_path};
use floe_graph_core::base::hash::Digest;
use floe_graph_core::document::{Document, format};
use floe_graph_core::edit::{self, Command, History};

use super::widgets::counted;
use crate::export::collect::{Collection, paths_in};
use crate::export::run::Failure;

pub struct OpenFile {
    pub history: History,
    /// `None` until the document is first saved.
    path: Option<PathBuf>,
    /// Of the file's bytes when the document was last read from it or saved in it, if known.
    digest: Option<u64>,
    /// The file when it was last looked at, and what that showed.
    seen: Option<(Stamp, Standing)>,
    name: String,
    /// The revision that can be discarded without loss. Recovered work has none.
    saved: Option<u64>,
    /// What the document's asset paths are relative to.
    folder: Arc<Path>,
    /// Saving elsewhere rewrites those paths, so undoing it must bring the old folder back.
    folder_by_revision: HashMap<u64, Arc<Path>>,
}

/// What has become of the file since the document was last read from it or saved in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Same,
    Changed,
    Gone,
}

impl OpenFile {
    /// A document with no file, such as a new one or a copy of an example.
    pub fn unsaved(name: &str, document: Document, folder: &Path) -> Self {
        let history = History::new(document, floe_nodes::library());
        Self {
            saved: Some(history.revision()),
            history,
            path: None,
            digest: None,
            seen: None,
            name: name.into(),
            folder: folder.into(),
            folder_by_revision: HashMap::new(),
        }
    }

    pub fn untitled() -> Self {
        Self::unsaved("Untitled", edit::new_document(), &absolute(Path::new(".")))
    }

    pub fn open(path: &Path) -> Result<Self, format::Error> {
        let (document, digest, stamp) = load(path)?;
        let path = absolute(path);
        let file = Self::unsaved(&stem(&path), document, folder_of(&path));
        let seen = Some((stamp, Standing::Same));
        Ok(Self { path: Some(path), digest: Some(digest), seen, ..file })
    }

    /// Marks the document as holding changes that `path`, if there is one, lacks.
    pub fn recovered(self, path: Option<PathBuf>, digest: Option<u64>) -> Self {
        let mut file = Self { path, digest, saved: None, ..self };
        file.look();
        file
    }

    pub fn digest(&self) -> Option<u64> {
        self.digest
    }

    /// The file when it was last looked at.
    pub fn stamp(&self) -> Option<&Stamp> {
        self.seen.as_ref().map(|(stamp, _)| stamp)
    }

    pub fn standing(&self) -> Standing {
        self.seen.as_ref().map_or(Standing::Same, |(_, standing)| *standing)
    }

    /// Compares the bytes, so a file that was only touched or copied back has not changed.
    pub fn look(&mut self) -> Standing {
        self.seen = self.path.as_ref().map(|path| {
            let stamp = Stamp::of(path);
            match format::read(path) {
                Ok(bytes) if Some(Digest::of(&bytes)) == self.digest => (stamp, Standing::Same),
                Err(_) if !path.exists() => (stamp, Standing::Gone),
                _ => (stamp, Standing::Changed),
            }
        });
        self.standing()
    }

    /// Takes what the file now holds, as a step called `label`. On failure nothing changes.
    pub fn reload(&mut self, label: &'static str) -> Result<(), format::Error> {
        let Some(path) = self.path.clone() else { return Ok(()) };
        self.settle(load(&path)?, label, path);
        Ok(())
    }

    pub fn document(&self) -> &Arc<Document> {
        self.history.document()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn folder(&self) -> &Arc<Path> {
        &self.folder
    }

    pub fn has_edits(&self) -> bool {
        self.saved != Some(self.history.revision())
    }

    /// Whether closing the document would lose something.
    pub fn is_modified(&self) -> bool {
        self.has_edits() || self.standing() == Standing::Gone
    }

    /// Call after the history may have changed.
    pub fn follow_history(&mut self) {
        let known = self.folder_by_revision.entry(self.history.revision());
        self.folder = known.or_insert_with(|| self.folder.clone()).clone();
    }

    /// Files in Floe's own folder, `home`, are always copied to beside the graph, and with `copies`
    /// so are others from outside. Gives what to add to "Saved" about them. On failure, the disk and
    /// the document are as they were.
    pub fn save(&mut self, path: &Path, home: &Path, copies: bool) -> Result<String, Failure> {
        /// More than this is not copied unasked.
        const MOST_BYTES: u64 = 256 << 20;
        self.follow_history();
        let (path, home, mut room) = (absolute(path), real_path(home), MOST_BYTES);
        let (from, to) = (&*self.folder, folder_of(&path));
        // A project that keeps its meshes in a folder of their own is left as its owner made it.
        let stored =
            self.path.as_ref().filter(|_| from == to).and_then(|old| format::load(old).ok());
        let settled = stored.as_ref().map(paths_in).unwrap_or_default();
        let mut wanted = |saved: &str, bytes| {
            let is_wanted = copies && !settled.contains(saved) && bytes <= room;
            room -= if is_wanted { bytes } else { 0 };
            is_wanted || real_path(&resolve_path(from, saved)).starts_with(&home)
        };
        let collection = Collection::plan(self.document(), from, Some(to), &mut wanted);
        collection.save(&path)?;
        let Collection { document, copies, outside, .. } = collection;
        let digest = Digest::of(format::to_string(&document).as_bytes());
        self.settle((document, digest, Stamp::of(&path)), "Save As", path);
        Ok(match (outside.len(), copies.len()) {
            (0, 0) => String::new(),
            (0, count) => format!(", and copied {} into assets beside it", counted(count, "file")),
            (count, _) => format!(
                ". It reads {} from outside its folder; to hand it on, use File > Collect.",
                counted(count, "file")
            ),
        })
    }

    /// Makes `document` the open one, and notes that the file at `path` holds it.
    fn settle(&mut self, (document, digest, stamp): Stored, label: &'static str, path: PathBuf) {
        self.follow_history();
        if document != **self.document() {
            // A replacement is never refused.
            _ = self.history.apply(Command::Replace(Box::new(document), label));
        }
        self.folder = folder_of(&path).into();
        self.folder_by_revision.insert(self.history.revision(), self.folder.clone());
        self.saved = Some(self.history.revision());
        self.name = stem(&path);
        (self.path, self.digest, self.seen) =
            (Some(path), Some(digest), Some((stamp, Standing::Same)));
    }
}

/// What a file holds, the digest of its bytes, and its stamp.
type Stored = (Document, u64, Stamp);

/// The stamp is from before the bytes were read.
fn load(path: &Path) -> Result<Stored, format::Error> {
    let (stamp, bytes) = (Stamp::of(&absolute(path)), format::read(path)?);
    let document = format::parse(&bytes).map_err(|error| error.in_file(path))?;
    Ok((document, Digest::of(&bytes), stamp))
}

/// An asset's path as a graph in `folder` saves it: relative, wherever that is possible.
pub fn saved_path(path: &Path, folder: &Path) -> String {
    edit::rebase_path(&path_to_text(path), folder, folder)
}

pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// A file's name without its folder and extension.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
