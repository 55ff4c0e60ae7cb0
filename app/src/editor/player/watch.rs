//! Noticing that an asset has changed on disk. It polls, which also works on network drives and
//! for programs that save by replacing the file.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::editor::background::Errand;

const INTERVAL: Duration = Duration::from_millis(250);

/// A file, and its time and size if it exists.
#[derive(Clone, PartialEq)]
pub struct Stamp(PathBuf, Option<(SystemTime, u64)>);

impl Stamp {
    pub fn of(path: PathBuf) -> Self {
        let metadata = std::fs::metadata(&path).ok();
        Self(path, metadata.and_then(|metadata| Some((metadata.modified().ok()?, metadata.len()))))
    }
}

/// Answers with a file that has changed, once it has stopped changing.
pub fn watch(read: Vec<Stamp>, errand: &Errand<Vec<Stamp>, PathBuf>) {
    let mut last = read.clone();
    while !read.is_empty() && !errand.is_superseded() {
        std::thread::sleep(INTERVAL);
        let now: Vec<Stamp> = read.iter().map(|stamp| Stamp::of(stamp.0.clone())).collect();
        match read.iter().zip(&now).find(|(then, now)| then != now) {
            Some((changed, _)) if now == last => return errand.tell(changed.0.clone()),
            _ => last = now,
        }
    }
}
