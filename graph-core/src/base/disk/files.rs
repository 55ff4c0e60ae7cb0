//! Reading a file of bounded size, or a folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::memory;

/// Reads an ordinary file of at most `limit` bytes. A pipe or a device might never end.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    ordinary(&metadata)?;
    if metadata.len() > limit {
        let (size, limit) = (metadata.len().div_ceil(1 << 20), limit >> 20);
        return Err(io::Error::other(format!("it has {size} MiB, and the limit is {limit} MiB")));
    }
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    // Decoding it as text may take three times as much again.
    memory::ask(size, 4).map_err(io::Error::other)?;
    let mut bytes = Vec::with_capacity(size);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The empty path is the current folder.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect())
}

pub(crate) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs")
}

pub(super) fn ordinary(metadata: &fs::Metadata) -> io::Result<()> {
    match metadata.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err(io::Error::other("it is a folder, not a file")),
        _ => Err(io::Error::other("it is a pipe or a device, not an ordinary file")),
    }
}
