//! Writing files whole or not at all, one at a time or several together.
//!
//! `atomic-write-file` does the writing. On Linux a file then has no name until it is complete, so
//! even a program that is killed outright leaves no half-written one behind.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use tempfile::TempPath;

use super::files::ordinary;
use super::paths::{folder_of, real_path};

/// The crate's temporary name is 8 bytes longer than the file's, and systems allow 255.
const LONGEST_DIRECT_NAME: usize = 247;
/// A file with no name stays open, and a program may have only so many open.
const MOST_OPEN: usize = 16;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", .path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Writes what a file is to hold.
pub trait Contents: FnOnce(&mut dyn Write) -> io::Result<()> {}

impl<F: FnOnce(&mut dyn Write) -> io::Result<()>> Contents for F {}

/// Makes missing folders, then replaces the file whole or not at all. It keeps its permissions and
/// owner, and a link keeps leading to it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_atomically_with(path, |file| file.write_all(bytes))
}

/// [`write_atomically`] for what is too large to hold in memory. If `write` fails, the old file
/// stays.
pub fn write_atomically_with(path: &Path, write: impl Contents) -> io::Result<()> {
    let real = prepare_to_write(path)?;
    if real.file_name().unwrap_or_default().len() <= LONGEST_DIRECT_NAME {
        return fill(AtomicWriteFile::open(real)?, write)?.commit();
    }
    let mut batch = Batch::default();
    batch.write(path, write).and_then(|()| batch.commit()).map_err(|error| error.cause)
}

/// Refuses what may not be replaced, and makes missing folders. Gives the file's [`real_path`].
pub fn prepare_to_write(path: &Path) -> io::Result<PathBuf> {
    let real = real_path(path);
    // The system is asked first, since `/dev/stdout` and its like lead to no real path.
    match fs::metadata(path).or_else(|_| fs::metadata(&real)) {
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => ordinary(&old)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(folder_of(&real))?;
        }
        Err(error) => return Err(error),
    }
    Ok(real)
}

fn fill(file: AtomicWriteFile, write: impl Contents) -> io::Result<AtomicWriteFile> {
    let mut file = BufWriter::with_capacity(1 << 16, file);
    write(&mut file)?;
    Ok(file.into_inner()?)
}

/// Files that belong together. Nothing changes before [`Batch::commit`], nor if that fails.
#[derive(Default)]
pub struct Batch {
    changes: Vec<Change>,
}

struct Change {
    /// As the caller knows it.
    path: PathBuf,
    real: PathBuf,
    /// Where the new file waits. `None` to remove the old one.
    new: Option<TempPath>,
    /// The new file, until it is given that name.
    open: Option<AtomicWriteFile>,
}

impl Batch {
    pub fn write(&mut self, path: &Path, write: impl Contents) -> Result<(), WriteError> {
        let mut change = Change::writing(path, write).map_err(at(path))?;
        if self.changes.len() >= MOST_OPEN {
            change.close().map_err(at(path))?;
        }
        self.changes.push(change);
        Ok(())
    }

    /// Removes a link itself, not what it leads to.
    pub fn remove(&mut self, path: &Path) {
        self.changes.push(Change { path: path.into(), real: path.into(), new: None, open: None });
    }

    pub fn commit(mut self) -> Result<(), WriteError> {
        for change in &mut self.changes {
            change.close().map_err(at(&change.path))?;
        }
        let mut done = Vec::new();
        for Change { path, real, new, .. } in self.changes {
            let removes = new.is_none();
            match exchange(&real, new) {
                Err(cause) if removes && cause.kind() == io::ErrorKind::NotFound => {}
                Ok(old) => done.push((real, old)),
                Err(cause) => {
                    done.into_iter().rev().for_each(|(real, old)| drop(put(&real, old)));
                    return Err(WriteError { path, cause });
                }
            }
        }
        // The new names last through a power cut once their folders do. Windows cannot open those.
        done.dedup_by(|a, b| a.0.parent() == b.0.parent());
        for (real, _) in &done {
            _ = File::open(folder_of(real)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

impl Change {
    fn writing(path: &Path, write: impl Contents) -> io::Result<Self> {
        let real = prepare_to_write(path)?;
        let new = free_name_beside(&real)?;
        let file = AtomicWriteFile::open(&new)?;
        if let Ok(old) = fs::metadata(&real) {
            // Only root may give a file away, but anyone may keep a group that they are in.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(file.as_file(), None, Some(old.gid()));
                _ = fchown(file.as_file(), Some(old.uid()), None);
            }
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { path: path.into(), real, new: Some(new), open: Some(fill(file, write)?) })
    }

    fn close(&mut self) -> io::Result<()> {
        self.open.take().map_or(Ok(()), AtomicWriteFile::commit)
    }
}

/// Whatever comes to have this name is removed when it is dropped.
fn free_name_beside(path: &Path) -> io::Result<TempPath> {
    let mut names = tempfile::Builder::new();
    Ok(names.prefix(".floe-").rand_bytes(12).make_in(folder_of(path), |_| Ok(()))?.into_temp_path())
}

/// Like [`put`], but gives what was there, with which to undo it.
fn exchange(path: &Path, new: Option<TempPath>) -> io::Result<Option<TempPath>> {
    let old = path.symlink_metadata().is_ok().then(|| free_name_beside(path)).transpose()?;
    if let Some(old) = &old {
        // Not every file system has hard links.
        fs::hard_link(path, old).or_else(|_| fs::copy(path, old).map(drop))?;
    }
    put(path, new).map(|()| old)
}

/// Makes `file`, or nothing, be at `path`.
fn put(path: &Path, file: Option<TempPath>) -> io::Result<()> {
    match file {
        Some(file) => Ok(file.persist(path)?),
        None => fs::remove_file(path),
    }
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    move |cause| WriteError { path: path.into(), cause }
}
