//! Files that a graph reads, and things built from them, kept from one compile to the next.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::source::{AssetSource, Disk};
use super::{AssetError, AssetFile};
use crate::base::Resource;
use crate::base::disk::Stamp;

/// Clones share one cache.
#[derive(Clone)]
pub struct Assets {
    source: Arc<dyn AssetSource>,
    folder: PathBuf,
    cache: Arc<Mutex<Cache>>,
    /// What a host has given in place of files, by their paths in the graph.
    stand_ins: Arc<BTreeMap<String, Resource>>,
    /// See [`Assets::with_log`].
    log: Option<Arc<Mutex<Vec<AssetFile>>>>,
}

#[derive(Default)]
struct Cache {
    files: FxHashMap<(PathBuf, TypeId, String), Loaded>,
    /// By node: the digest of the arguments of its last build, and what that made.
    built: FxHashMap<u64, (u64, Resource)>,
}

#[derive(Clone)]
struct Loaded {
    file: AssetFile,
    outcome: Result<Resource, AssetError>,
}

impl Loaded {
    fn is_current(&self) -> bool {
        let stamps = self.file.stamps();
        // What a host's source could not give, it may have later.
        stamps.iter().all(Stamp::is_current) && (self.outcome.is_ok() || !stamps.is_empty())
    }
}

impl Default for Assets {
    fn default() -> Self {
        Self::new("")
    }
}

impl Assets {
    /// Paths in the graph are relative to `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self::within(Arc::new(Disk), folder.into())
    }

    /// The same for a folder of any source.
    pub fn within(source: Arc<dyn AssetSource>, folder: PathBuf) -> Self {
        Self { source, folder, cache: Arc::default(), stand_ins: Arc::default(), log: None }
    }

    /// For the graph in the file `graph`.
    pub fn beside(graph: &Path) -> Self {
        Self::new(graph.parent().unwrap_or(Path::new("")))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The same, but that a path leads to a mesh or an image, which readers take as it is.
    pub fn with_stand_in(&self, path: &str, thing: Resource) -> Self {
        let mut assets = self.clone();
        Arc::make_mut(&mut assets.stand_ins).insert(path.into(), thing);
        assets
    }

    pub fn stand_in(&self, path: &str) -> Option<&Resource> {
        self.stand_ins.get(path)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What `read` makes of a file. It is read again only when that, or a file that it leads to,
    /// has changed.
    pub fn load<T: Any + Send + Sync>(
        &self,
        path: &str,
        read: impl FnOnce(AssetFile) -> Result<T, AssetError>,
    ) -> Result<Resource, AssetError> {
        self.load_part(path, "", read)
    }

    /// The same where `read` takes only a part of the file, which `part` tells from all others.
    pub fn load_part<T: Any + Send + Sync>(
        &self,
        path: &str,
        part: &str,
        read: impl FnOnce(AssetFile) -> Result<T, AssetError>,
    ) -> Result<Resource, AssetError> {
        if let Some(thing) = self.stand_in(path) {
            return read(AssetFile::standing_for(path, thing.clone())).map(Resource::new);
        }
        let key = (self.source.resolve(&self.folder, path), TypeId::of::<T>(), part.into());
        let known = self.cache().files.get(&key).cloned().filter(Loaded::is_current);
        let Loaded { file, outcome } = known.unwrap_or_else(|| {
            let file = AssetFile::new(self.source.clone(), key.0.clone());
            let loaded = Loaded { outcome: read(file.clone()).map(Resource::new), file };
            self.cache().files.insert(key, loaded.clone());
            loaded
        });
        if let Some(log) = &self.log {
            let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
            if !log.iter().any(|known| known.shares_stamps(&file)) {
                log.push(file);
            }
        }
        outcome
    }

    /// Shares the cache, but its [`Assets::stamps`] are of what is loaded through it alone.
    pub fn with_log(&self) -> Self {
        Self { log: Some(Arc::default()), ..self.clone() }
    }

    fn files(&self) -> Vec<AssetFile> {
        match &self.log {
            Some(log) => log.lock().unwrap_or_else(PoisonError::into_inner).clone(),
            None => self.cache().files.values().map(|it| it.file.clone()).collect(),
        }
    }

    /// What the files are used without, such as a texture that is missing, in order.
    pub fn warnings(&self) -> Vec<AssetError> {
        let mut warnings = Vec::from_iter(self.files().iter().flat_map(AssetFile::warnings));
        warnings.sort_by_cached_key(AssetError::to_string);
        warnings.dedup();
        warnings
    }

    /// Every file that was looked for, as it was then, in order.
    pub fn stamps(&self) -> Vec<Stamp> {
        let files = self.files();
        Vec::from_iter(BTreeSet::from_iter(files.iter().flat_map(|file| file.stamps().clone())))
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
