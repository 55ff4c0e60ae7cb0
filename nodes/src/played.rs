//! What a host has set during play, so that a saved graph replays it.

use std::collections::BTreeMap;
use std::sync::Arc;

use floe_graph_core::document::{Change, Literal, Parameter};

/// A list that a snapshot shares, and does not copy: a game may add to it in every frame.
#[derive(Clone, Default)]
pub struct Played(Option<Arc<Entry>>);

struct Entry {
    name: String,
    change: Change,
    earlier: Played,
    /// With the earlier ones.
    count: usize,
}

/// One link at a time, since there may be more than the stack has room for.
impl Drop for Played {
    fn drop(&mut self) {
        while let Some(mut entry) = self.0.take().and_then(Arc::into_inner) {
            self.0 = entry.earlier.0.take();
        }
    }
}

impl Played {
    pub fn add(&mut self, name: &str, frame: u32, value: Literal) {
        let (change, earlier) = (Change { frame, value }, std::mem::take(self));
        let count = earlier.count() + 1;
        self.0 = Some(Arc::new(Entry { name: name.into(), change, earlier, count }));
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |entry| entry.count)
    }

    fn in_order(&self) -> impl Iterator<Item = &Entry> {
        let entries = std::iter::successors(self.0.as_deref(), |entry| entry.earlier.0.as_deref());
        Vec::from_iter(entries).into_iter().rev()
    }

    /// What each call of [`Self::add`] was given.
    pub fn entries(&self) -> Vec<(String, u32, Literal)> {
        let entry = |it: &Entry| (it.name.clone(), it.change.frame, it.change.value.clone());
        self.in_order().map(entry).collect()
    }

    pub fn of(entries: Vec<(String, u32, Literal)>) -> Self {
        let mut played = Self::default();
        entries.into_iter().for_each(|(name, frame, value)| played.add(&name, frame, value));
        played
    }

    /// Records it all in the parameters, as they were before any was set.
    pub fn record(&self, parameters: &mut BTreeMap<String, Parameter>) {
        for Entry { name, change, .. } in self.in_order() {
            let Some(parameter) = parameters.get_mut(name) else { continue };
            if change.frame <= 1 {
                parameter.set(change.value.clone());
                continue;
            }
            let changes = &mut parameter.changes;
            changes.truncate(changes.partition_point(|other| other.frame < change.frame));
            let steady = Some(&parameter.value).filter(|_| parameter.keys.is_empty());
            if changes.last().map(|last| &last.value).or(steady) != Some(&change.value) {
                changes.push(change.clone());
            }
        }
    }
}
