//! Telling whether a file has changed.

use std::fs::File;
use std::hash::{BuildHasher, Hash};
use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;

use super::numbered::Numbered;
use crate::base::hash::Digest;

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

    /// A digest of what they now hold.
    pub fn contents(&self) -> u64 {
        digest_files(&self.files(), |path| path.is_file().then(|| File::open(path).ok())?)
    }

    pub fn is_current(&self) -> bool {
        Self::of(&self.path) == *self
    }
}

/// Of those that open. Names count too, since a sequence's numbers are its timing.
pub fn digest_files<R: Read>(files: &[PathBuf], open: impl Fn(&Path) -> Option<R>) -> u64 {
    const PIECE: u64 = 1 << 20;
    let (mut digest, mut piece) = (Digest::default(), Vec::new());
    for (path, mut file) in files.iter().filter_map(|path| Some((path, open(path)?))) {
        digest.bytes(path.file_name().unwrap_or_default().as_encoded_bytes());
        while file.by_ref().take(PIECE).read_to_end(&mut piece).is_ok_and(|length| length > 0) {
            digest.bytes(&piece);
            piece.clear();
        }
    }
    digest.finish()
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
