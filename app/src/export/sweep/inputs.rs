//! What the files that a variation read held, by which its record is known to be current.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use floe_graph_core::base::disk::{Stamp, path_from_text, path_to_text};
use floe_graph_core::base::hash::Digest;
use serde::{Deserialize, Serialize};

/// A file or a sequence, which need not exist.
#[derive(Deserialize, Serialize)]
pub(super) struct Input {
    path: String,
    digest: String,
}

impl Input {
    pub fn path(&self) -> PathBuf {
        path_from_text(&self.path)
    }
}

/// Digests of files, each made once until [`Digests::forget_changed`].
#[derive(Default)]
pub(super) struct Digests(Mutex<BTreeMap<PathBuf, (Stamp, String)>>);

impl Digests {
    /// What was read under this stamp. `None` if it has changed since, and so cannot be known.
    pub fn input(&self, read: &Stamp) -> Option<Input> {
        self.lock().retain(|path, (stamp, _)| *path != read.path || stamp == read);
        let (stamp, digest) = self.of(&read.path);
        (stamp == *read && read.is_current())
            .then(|| Input { path: path_to_text(&read.path), digest })
    }

    pub fn is_current(&self, input: &Input) -> bool {
        self.of(&input.path()).1 == input.digest
    }

    pub fn forget_changed(&self) {
        self.lock().retain(|_, (stamp, _)| stamp.is_current());
    }

    fn of(&self, path: &Path) -> (Stamp, String) {
        let fresh = || {
            let stamp = Stamp::of(path);
            (stamp.clone(), format!("{:016x}", stamp.contents()))
        };
        self.lock().entry(path.into()).or_insert_with(fresh).clone()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, (Stamp, String)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn digest_of(bytes: &[u8]) -> String {
    format!("{:016x}", Digest::of(bytes))
}
