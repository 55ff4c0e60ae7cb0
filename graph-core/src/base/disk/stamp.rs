//! Telling which files something was read from, and whether they have changed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxBuildHasher;

use super::numbered::Numbered;

/// A file, or a pattern of [`Numbered`] files, as it was at one moment.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub path: PathBuf,
    /// Of the times and sizes.
    digest: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let mut stamp = Self { path: path.into(), digest: 0 };
        let versions = stamp.files().into_iter().map(|file| (version(&file), file));
        stamp.digest = FxBuildHasher.hash_one(Vec::from_iter(versions));
        stamp
    }

    /// Those that the path now stands for.
    pub fn files(&self) -> Vec<PathBuf> {
        match Numbered::of(&self.path).and_then(|pattern| pattern.files().ok()) {
            Some(files) => files.into_iter().map(|(_, file)| file).collect(),
            None => vec![self.path.clone()],
        }
    }

    /// The same file as it is now.
    pub fn renewed(&self) -> Self {
        Self::of(&self.path)
    }

    pub fn is_current(&self) -> bool {
        self.renewed() == *self
    }
}

fn version(file: &Path) -> Option<impl Hash + use<>> {
    let metadata = file.metadata().ok()?;
    let version = (metadata.modified().ok(), metadata.len());
    // `cp -p` and `rsync` set the time of modification, but nothing can set this one.
    #[cfg(unix)]
    let version = {
        use std::os::unix::fs::MetadataExt;
        (version, metadata.ctime(), metadata.ctime_nsec(), metadata.ino())
    };
    Some(version)
}

/// The stamps of one asset and of the other files that it leads to, such as a glTF file's buffers.
/// Each is taken before the file is read, so a change meanwhile is not missed. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Reading(Arc<Mutex<BTreeSet<Stamp>>>);

thread_local! {
    static CURRENT: RefCell<Option<Reading>> = const { RefCell::new(None) };
}

impl Reading {
    pub fn of(path: &Path) -> Self {
        Self(Arc::new(Mutex::new([Stamp::of(path)].into())))
    }

    /// The one in progress, for an asset that reads more of its files later.
    pub fn current() -> Self {
        CURRENT.with_borrow(Clone::clone).unwrap_or_default()
    }

    /// Stamps each file that `read` looks for.
    pub fn during<T>(&self, read: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Some(self.clone()));
        let outcome = read();
        CURRENT.set(outer);
        outcome
    }

    pub fn stamps(&self) -> Vec<Stamp> {
        self.lock().iter().cloned().collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeSet<Stamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PartialEq for Reading {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

pub(super) fn note_reading(path: &Path) {
    CURRENT.with_borrow(|reading| reading.as_ref().map(|it| it.lock().insert(Stamp::of(path))));
}
