//! Which files an effect has read from a host's source, for a saved state to name.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use floe_graph_core::base::disk::{Numbered, digest_files, path_to_text};
use floe_graph_core::cpu::saved::Inputs;
use floe_graph_core::io::AssetSource;

/// Clones share what they have seen.
#[derive(Clone)]
pub(super) struct Watched {
    source: Arc<dyn AssetSource>,
    /// With its digest, once that has been asked for.
    read: Arc<Mutex<BTreeMap<PathBuf, Option<u64>>>>,
}

impl Watched {
    pub fn new(source: Arc<dyn AssetSource>) -> Self {
        Self { source, read: Arc::default() }
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Option<u64>>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As it is for the same files on disk, so that a state can go from one to the other.
    fn contents(&self, path: &Path) -> u64 {
        let path = self.source.resolve(Path::new(""), &path_to_text(path));
        let listed = Numbered::new(&path).filter(|_| !self.source.has(&path)).and_then(|pattern| {
            let all = self.source.list(path.parent()?).ok()?;
            Some(Vec::from_iter(pattern.among(all).into_iter().map(|(_, file)| file)))
        });
        let files = listed.unwrap_or_else(|| vec![path.clone()]);
        digest_files(&files, |file| self.source.read(file).ok().map(io::Cursor::new))
    }
}

impl AssetSource for Watched {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        self.lock().entry(path.into()).or_default();
        self.source.read(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        self.source.list(folder)
    }

    fn has(&self, path: &Path) -> bool {
        self.source.has(path)
    }

    fn resolve(&self, folder: &Path, saved: &str) -> PathBuf {
        self.source.resolve(folder, saved)
    }
}

impl Inputs for Watched {
    fn paths(&mut self) -> Vec<PathBuf> {
        self.lock().keys().cloned().collect()
    }

    fn digest(&mut self, path: &Path) -> Option<u64> {
        Some(
            *self.lock().entry(path.into()).or_default().get_or_insert_with(|| self.contents(path)),
        )
    }
}
