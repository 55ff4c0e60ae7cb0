//! Files that JavaScript has handed over, and those that a graph has asked for in vain.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use floe_nodes::AssetSource;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<Held>>);

#[derive(Default)]
struct Held {
    files: BTreeMap<PathBuf, Vec<u8>>,
    missed: BTreeSet<PathBuf>,
}

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// An effect keeps what it has read, so a file that is there stays. Gives whether it is new.
    pub fn add(&self, path: &str, bytes: Vec<u8>) -> bool {
        let (path, files) = (self.resolve(Path::new(""), path), &mut self.held().files);
        !files.contains_key(&path) && files.insert(path, bytes).is_none()
    }

    /// Since the last call.
    pub fn missed(&self) -> Vec<String> {
        let missed = std::mem::take(&mut self.held().missed);
        missed.iter().map(|path| path.to_string_lossy().into()).collect()
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AssetSource for Files {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        let found = self.has(path).then(|| self.held().files[path].clone().into());
        found.ok_or(io::ErrorKind::NotFound.into())
    }

    fn has(&self, path: &Path) -> bool {
        let Held { files, missed } = &mut *self.held();
        let is_there = files.contains_key(path);
        missed.extend((!is_there).then(|| path.into()));
        is_there
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.held().files.keys().filter(|path| path.parent() == Some(folder)).cloned().collect())
    }
}
