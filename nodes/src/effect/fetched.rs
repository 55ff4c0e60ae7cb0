//! A source for hosts that get their files one by one, and cannot know beforehand which.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use floe_graph_core::io::AssetSource;

/// Files that have been fetched so far. Open a graph from it, fetch and add what is
/// [`missed`](Self::missed), and open it again, until nothing more is found.
#[derive(Debug, Default)]
pub struct FetchedFiles(Mutex<Held>);

#[derive(Debug, Default)]
struct Held {
    files: BTreeMap<PathBuf, Vec<u8>>,
    /// With whether the host has been told.
    missed: BTreeMap<PathBuf, bool>,
}

impl FetchedFiles {
    /// An effect keeps what it has read, so a file that is there stays. Gives whether it is new.
    pub fn add(&self, path: &str, bytes: Vec<u8>) -> bool {
        let (path, files) = (self.resolve(Path::new(""), path), &mut self.held().files);
        !files.contains_key(&path) && files.insert(path, bytes).is_none()
    }

    /// The paths that were looked for in vain, each only once. Some may be guesses, such as a
    /// texture in the mesh's own folder.
    pub fn missed(&self) -> BTreeSet<String> {
        let missed = &mut self.held().missed;
        let new = missed
            .iter_mut()
            .filter_map(|(path, told)| (!std::mem::replace(told, true)).then_some(path));
        new.map(|path| path.to_string_lossy().replace('\\', "/")).collect()
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AssetSource for FetchedFiles {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        let found = self.has(path).then(|| self.held().files[path].clone().into());
        found.ok_or(io::ErrorKind::NotFound.into())
    }

    fn has(&self, path: &Path) -> bool {
        let Held { files, missed } = &mut *self.held();
        let is_there = files.contains_key(path);
        if !is_there {
            missed.entry(path.into()).or_default();
        }
        is_there
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.held().files.keys().filter(|path| path.parent() == Some(folder)).cloned().collect())
    }
}
