//! Where files come from: the disk, memory, or whatever a host has.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::base::disk::{self, Stamp};
use crate::base::limits;

/// Gives a graph its files, from a game's archive for example.
///
/// A path is the one in the graph, joined to the graph's folder, with no `.` and with `..` only
/// where it leads out of the top folder. A file must not change while an effect uses it.
pub trait AssetSource: Send + Sync {
    /// A file's bytes, or [`io::ErrorKind::NotFound`]. A sequence's files are read during steps.
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>>;

    /// The paths of the files in a folder; the top one is the empty path. Only a numbered sequence
    /// needs it, and the hint for a misspelt name.
    fn list(&self, _folder: &Path) -> io::Result<Vec<PathBuf>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    #[doc(hidden)]
    fn has(&self, path: &Path) -> bool {
        self.read(path).is_ok()
    }

    /// The file on disk, so that a large one can be read piece by piece.
    #[doc(hidden)]
    fn open(&self, _path: &Path) -> Option<File> {
        None
    }

    /// The file that a saved path names.
    #[doc(hidden)]
    fn resolve(&self, folder: &Path, saved: &str) -> PathBuf {
        tidy(&folder.join(saved.replace('\\', "/")))
    }

    /// `None` if files never change.
    #[doc(hidden)]
    fn stamp(&self, _path: &Path) -> Option<Stamp> {
        None
    }
}

fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components().filter(|&part| part != Component::CurDir) {
        match part {
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

pub(super) struct Disk;

impl AssetSource for Disk {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        disk::read_limited(path, limits::ASSET_BYTES).map(Cow::Owned)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        disk::list(folder)
    }

    fn has(&self, path: &Path) -> bool {
        path.exists()
    }

    fn open(&self, path: &Path) -> Option<File> {
        // Opening a pipe might never end.
        path.is_file().then(|| File::open(path).ok())?
    }

    fn resolve(&self, folder: &Path, saved: &str) -> PathBuf {
        disk::resolve_path(folder, saved)
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        Some(Stamp::of(path))
    }
}

/// Files in memory. Collect it from pairs of a path and a `Vec<u8>` or a `&'static [u8]`.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Cow<'static, [u8]>>);

impl<P: AsRef<Path>, B: Into<Cow<'static, [u8]>>> FromIterator<(P, B)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        Self(files.into_iter().map(|(path, bytes)| (tidy(path.as_ref()), bytes.into())).collect())
    }
}

impl AssetSource for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        Ok(Cow::Borrowed(self.0.get(path).ok_or(io::ErrorKind::NotFound)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.0.keys().filter(|path| path.parent() == Some(folder)).cloned().collect())
    }
}
