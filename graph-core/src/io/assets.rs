//! Files that a graph reads, and things built from them, kept from one compile to the next.

use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::base::Resource;
use crate::base::disk::{Reading, Stamp, resolve_path};

/// Clones share one cache.
#[derive(Clone, Default)]
pub struct Assets {
    folder: PathBuf,
    cache: Arc<Mutex<Cache>>,
    /// See [`Assets::with_log`].
    log: Option<Arc<Mutex<Vec<Reading>>>>,
}

#[derive(Default)]
struct Cache {
    files: FxHashMap<(PathBuf, TypeId), Loaded>,
    /// By node: the digest of the arguments of its last build, and what that made.
    built: FxHashMap<u64, (u64, Resource)>,
}

#[derive(Clone)]
struct Loaded {
    reading: Reading,
    outcome: Result<Resource, String>,
}

impl Loaded {
    fn is_current(&self) -> bool {
        self.reading.stamps().iter().all(Stamp::is_current)
    }
}

impl Assets {
    /// Paths in the graph are relative to `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    /// For the graph in the file `graph`.
    pub fn beside(graph: &Path) -> Self {
        Self::new(graph.parent().unwrap_or(Path::new("")))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where a graph's path leads.
    pub fn resolve(&self, path: &str) -> PathBuf {
        resolve_path(&self.folder, path)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What `read` makes of a file. It is read again only when that, or a file that it leads to,
    /// has changed.
    pub fn load<T: Any + Send + Sync>(
        &self,
        path: &str,
        read: impl FnOnce(&Path) -> Result<T, String>,
    ) -> Result<Resource, String> {
        let key = (self.resolve(path), TypeId::of::<T>());
        let known = self.cache().files.get(&key).cloned().filter(Loaded::is_current);
        let Loaded { reading, outcome } = known.unwrap_or_else(|| {
            let reading = Reading::of(&key.0);
            let outcome = reading.during(|| read(&key.0).map(Resource::new));
            let loaded = Loaded { reading, outcome };
            self.cache().files.insert(key, loaded.clone());
            loaded
        });
        if let Some(log) = &self.log {
            let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
            if !log.contains(&reading) {
                log.push(reading);
            }
        }
        outcome
    }

    /// Shares the cache, but its [`Assets::stamps`] are of what is loaded through it alone.
    pub fn with_log(&self) -> Self {
        Self { log: Some(Arc::default()), ..self.clone() }
    }

    /// Every file that was looked for, as it was then, in order.
    pub fn stamps(&self) -> Vec<Stamp> {
        let readings = match &self.log {
            Some(log) => log.lock().unwrap_or_else(PoisonError::into_inner).clone(),
            None => self.cache().files.values().map(|file| file.reading.clone()).collect(),
        };
        Vec::from_iter(BTreeSet::from_iter(readings.iter().flat_map(Reading::stamps)))
    }

    /// Drops what was read from files that have changed since, which the graph may no longer name.
    pub fn forget_changed(&self) {
        self.cache().files.retain(|_, file| file.is_current());
    }

    pub(crate) fn built(&self, node: u64, arguments: u64) -> Option<Resource> {
        let cache = self.cache();
        cache.built.get(&node).filter(|(key, _)| *key == arguments).map(|(_, built)| built.clone())
    }

    pub(crate) fn keep_built(&self, node: u64, arguments: u64, built: &Resource) {
        self.cache().built.insert(node, (arguments, built.clone()));
    }
}
