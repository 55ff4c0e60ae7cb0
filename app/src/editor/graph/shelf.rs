//! The user's library as the editor holds it, with the way back from each replacement.

use floe_graph_core::base::disk::WriteError;
use floe_graph_core::document::format::CompoundFile;
use floe_graph_core::edit::{History, Replaced, UserLibrary};

/// A replacement changes no document, so it is not in the history. It takes its turn among the
/// history's steps by the revision at which it was made.
pub struct Shelf {
    pub library: UserLibrary,
    done: Vec<(u64, Replaced)>,
    undone: Vec<(u64, Replaced)>,
}

impl Shelf {
    const LABEL: &str = "Replace in Library";

    pub fn new(library: UserLibrary) -> Self {
        Self { library, done: Vec::new(), undone: Vec::new() }
    }

    pub fn replace(&mut self, file: &CompoundFile, history: &History) -> Result<(), WriteError> {
        self.done.push((history.revision(), self.library.replace(file)?));
        self.undone.clear();
        Ok(())
    }

    /// A new edit ends what could be redone.
    pub fn catch_up(&mut self, history: &History) {
        if history.redo_label().is_none() && !is_due(&self.undone, history) {
            self.undone.clear();
        }
    }

    /// Of the last step, whether that is a replacement or the history's.
    pub fn undo_label(&self, history: &History) -> Option<&'static str> {
        is_due(&self.done, history).then_some(Self::LABEL).or(history.undo_label())
    }

    pub fn redo_label(&self, history: &History) -> Option<&'static str> {
        is_due(&self.undone, history).then_some(Self::LABEL).or(history.redo_label())
    }

    /// Undoes or redoes a step, and gives whether it was a replacement. One that cannot be taken
    /// back is dropped, so that it does not bar the steps before it.
    pub fn step(&mut self, history: &mut History, undoes: bool) -> Result<bool, WriteError> {
        let Self { library, done, undone } = self;
        let (from, to) = if undoes { (done, undone) } else { (undone, done) };
        let Some((revision, replaced)) = from.pop_if(|step| step.0 == history.revision()) else {
            _ = if undoes { history.undo() } else { history.redo() };
            return Ok(false);
        };
        to.push((revision, library.restore(&replaced)?));
        Ok(true)
    }
}

fn is_due(steps: &[(u64, Replaced)], history: &History) -> bool {
    steps.last().is_some_and(|(revision, _)| *revision == history.revision())
}
