//! Noticing that a file has changed on disk. It polls, which also works on network drives and
//! for programs that save by replacing the file.

use std::path::PathBuf;
use std::time::Duration;

use floe_graph_core::base::disk::Stamp;

use super::background::Errand;

const INTERVAL: Duration = Duration::from_millis(250);

/// Answers with a file that has changed, once it has stopped changing.
pub fn watch(read: Vec<Stamp>, errand: &Errand<Vec<Stamp>, PathBuf>) {
    let mut last = read.clone();
    while !read.is_empty() && !errand.is_superseded() {
        std::thread::sleep(INTERVAL);
        let now: Vec<Stamp> = read.iter().map(|stamp| Stamp::of(&stamp.path)).collect();
        match read.iter().zip(&now).find(|(then, now)| then != now) {
            Some((changed, _)) if now == last => return errand.tell(changed.path.clone()),
            _ => last = now,
        }
    }
}
