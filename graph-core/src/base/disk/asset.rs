//! Reading a mesh, picture or point file, and saying why one cannot be used.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::stamp::note_reading;
use super::{folder_of, read_limited};
use crate::base::limits;
use crate::base::problem::did_you_mean;

/// Why a file cannot be used, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}`: {cause}", .path.display())]
pub struct AssetError {
    path: PathBuf,
    cause: String,
}

impl AssetError {
    pub(crate) fn new(path: &Path, cause: impl Into<String>) -> Self {
        Self { path: path.into(), cause: cause.into() }
    }
}

/// What `parse` makes of a file's bytes. Its errors need not name the file.
pub(crate) fn read_asset<T>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Result<T, String>,
) -> Result<T, AssetError> {
    asset_bytes(path).and_then(|bytes| parse(&bytes)).map_err(|cause| AssetError::new(path, cause))
}

pub(crate) fn asset_bytes(path: &Path) -> Result<Vec<u8>, String> {
    note_reading(path);
    match read_limited(path, limits::ASSET_BYTES) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            Err(format!("there is no such file{}", guess(path)))
        }
        Err(cause) => Err(cause.to_string()),
        Ok(bytes) if bytes.is_empty() => Err("it is empty".into()),
        Ok(bytes) if is_lfs_pointer(&bytes) => {
            Err("it is a Git LFS pointer, not the file itself; run `git lfs pull`".into())
        }
        Ok(bytes) => Ok(bytes),
    }
}

pub(crate) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

/// A name in the wrong letter case works on Windows and macOS, and then fails elsewhere.
fn guess(missing: &Path) -> String {
    let beside = fs::read_dir(folder_of(missing)).into_iter().flatten().flatten();
    let names: Vec<String> = beside.flat_map(|entry| entry.file_name().into_string()).collect();
    let name = missing.file_name().unwrap_or_default().to_string_lossy();
    did_you_mean(&name, names.iter().map(String::as_str))
}
