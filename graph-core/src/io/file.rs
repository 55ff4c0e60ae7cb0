//! One file of a source, as a reader is given it.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::error::{AssetError, ReadError, Result, refuse};
use super::source::{AssetSource, Disk, MemoryFiles};
use crate::base::disk::{Numbered, Stamp, folder_of, is_lfs_pointer};
use crate::base::problem::did_you_mean;
use crate::base::{Resource, limits};

/// A path alone converts to the file on disk.
#[derive(Clone)]
pub struct AssetFile {
    pub(super) path: PathBuf,
    pub(super) source: Arc<dyn AssetSource>,
    /// Shared with the files that it leads to, such as a glTF file's buffers. Each is taken before
    /// its file is read, so a change meanwhile is not missed.
    stamps: Arc<Mutex<BTreeSet<Stamp>>>,
    /// Shared likewise: each file's path, and what had to be left out of it.
    warnings: Arc<Mutex<BTreeSet<(PathBuf, String)>>>,
    kept: Arc<Mutex<BTreeMap<TypeId, Arc<dyn Any + Send + Sync>>>>,
    /// What a host has given in its place.
    stand_in: Option<Resource>,
}

impl<P: AsRef<Path> + ?Sized> From<&P> for AssetFile {
    fn from(path: &P) -> Self {
        Self::new(Arc::new(Disk), path.as_ref().into())
    }
}

impl AssetFile {
    pub(super) fn new(source: Arc<dyn AssetSource>, path: PathBuf) -> Self {
        let stamps = Arc::new(Mutex::new(source.stamp(&path).into_iter().collect()));
        let (warnings, kept) = Default::default();
        Self { path, source, stamps, warnings, kept, stand_in: None }
    }

    pub(super) fn standing_for(path: &str, thing: Resource) -> Self {
        Self { stand_in: Some(thing), ..Self::new(Arc::new(MemoryFiles::default()), path.into()) }
    }

    pub(super) fn stand_in<T: Any>(&self) -> Option<&T> {
        self.stand_in.as_ref()?.get()
    }

    /// Another that this one leads to.
    pub(super) fn other(&self, path: PathBuf) -> Self {
        Self { path, ..self.clone() }
    }

    /// The one that a path within this file names.
    pub(super) fn beside(&self, saved: &str) -> Self {
        self.other(self.source.resolve(folder_of(&self.path), saved))
    }

    /// The same for a path that was written on another machine, where it may have been absolute
    /// or in any letter case: the longest end of it that leads from here to a file.
    pub(super) fn sought(&self, saved: &str) -> Self {
        const DEEPEST: usize = 8;
        let parts = Vec::from_iter(saved.split(['/', '\\']).filter(|part| !part.is_empty()));
        // On Windows, two leading slashes name another computer, which is never asked.
        let is_remote = saved.replace('\\', "/").starts_with("//");
        let whole = (!is_remote).then(|| self.beside(saved));
        let ends = (parts.len().saturating_sub(DEEPEST)..parts.len()).map(|first| &parts[first..]);
        let mut near = ends.filter_map(|parts| self.in_any_case(parts));
        let found = whole.clone().filter(Self::exists).or_else(|| near.next()).or(whole);
        found.unwrap_or_else(|| self.beside(parts.last().unwrap_or(&"")))
    }

    /// The file that the parts of a path lead to from beside this one, if it exists.
    fn in_any_case(&self, parts: &[&str]) -> Option<Self> {
        let exact = self.beside(&parts.join("/"));
        if exact.exists() {
            return Some(exact);
        }
        let mut path = self.path.parent()?.to_owned();
        for part in parts {
            let is_named = |path: &PathBuf| {
                path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(part))
            };
            let listed = self.source.list(&path).ok()?.into_iter().filter(is_named).min();
            path = listed.unwrap_or_else(|| path.join(part));
        }
        Some(self.other(path)).filter(Self::exists)
    }

    pub(super) fn exists(&self) -> bool {
        self.source.has(&self.path)
    }

    /// All that are in its folder.
    pub(super) fn neighbours(&self) -> io::Result<Vec<PathBuf>> {
        self.source.list(self.path.parent().unwrap_or(Path::new("")))
    }

    /// The files that its name stands for, at least one, in rising order of number. `None` unless
    /// it is a pattern.
    pub(super) fn sequence(&self) -> Result<Option<Vec<(u32, PathBuf)>>, AssetError> {
        // A file that really has the name comes first.
        let numbered = Numbered::new(&self.path).filter(|_| !self.exists());
        let Some(numbered) = numbered else { return Ok(None) };
        let unlisted = |cause| self.error(format!("its folder cannot be read: {cause}"));
        let files = numbered.among(self.neighbours().map_err(unlisted)?);
        if let Some(pair) = files.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let [a, b] = [0, 1].map(|i| pair[i].1.display());
            let cause = format!("`{a}` and `{b}` have the same number; remove one of them");
            return Err(self.error(cause));
        }
        if files.is_empty() {
            let Numbered { before, after, .. } = numbered;
            return Err(self.error(format!("no file matches it, as `{before}0001{after}` would")));
        }
        Ok(Some(files))
    }

    pub(super) fn stamps(&self) -> MutexGuard<'_, BTreeSet<Stamp>> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn shares_stamps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.stamps, &other.stamps)
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> AssetError {
        self.blame(ReadError::new(cause))
    }

    pub(super) fn blame(&self, cause: ReadError) -> AssetError {
        AssetError { path: self.path.clone(), cause }
    }

    /// The one `T` that a reader keeps for this file and all that it leads to.
    pub(super) fn kept<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = kept.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        kept.clone().downcast().expect("it is kept by its type")
    }

    /// Notes that the file is used without some part.
    pub(super) fn warn(&self, cause: String) {
        /// Any more have the same cause.
        const MOST: usize = 32;
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.insert((self.path.clone(), cause));
        if warnings.len() > MOST {
            warnings.pop_last();
        }
    }

    pub(super) fn warnings(&self) -> Vec<AssetError> {
        let warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.iter().map(|(path, cause)| self.other(path.clone()).error(cause)).collect()
    }

    /// What `parse` makes of the bytes.
    pub fn read<T>(&self, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T, AssetError> {
        let parsed = self.bytes().and_then(|bytes| parse(&bytes));
        parsed.map_err(|cause| self.blame(cause))
    }

    pub(super) fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        if self.stand_in.is_some() {
            refuse!("what was given in place of the file is not the kind of thing that this reads");
        }
        self.stamps().extend(self.source.stamp(&self.path));
        match self.source.read(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                refuse!("there is no such file{}", self.guess())
            }
            Err(cause) => refuse!("{cause}"),
            Ok(bytes) if bytes.is_empty() => refuse!("it is empty"),
            Ok(bytes) if bytes.len() as u64 > limits::ASSET_BYTES => {
                refuse!("it passes the limit of {} MiB", limits::ASSET_BYTES >> 20)
            }
            Ok(bytes) if is_lfs_pointer(&bytes) => {
                refuse!("it is a Git LFS pointer, not the file itself; run `git lfs pull`")
            }
            Ok(bytes) => Ok(bytes),
        }
    }

    /// A name in the wrong letter case works on Windows and macOS, and then fails elsewhere.
    fn guess(&self) -> String {
        let beside = self.neighbours().unwrap_or_default();
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        did_you_mean(&name, beside.iter().filter_map(|path| path.file_name()?.to_str()))
    }
}
