//! The one document that is being edited, and the way back from it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::patch::Patch;
use super::shape::Holds;
use super::{Command, Outcome, Scope, parameters};
use crate::base::NodePath;
use crate::compiler::library::Library;
use crate::document::{Document, Literal};

/// Owns the document, and is the only thing that changes it.
pub struct History {
    document: Arc<Document>,
    library: &'static Library,
    revision: u64,
    program_revision: u64,
    done: Vec<Step>,
    undone: Vec<Step>,
    /// How many steps were done when the drag in progress began.
    drag_began: Option<usize>,
}

/// Leads from one state of the document to its neighbour in the history.
struct Step {
    label: &'static str,
    patch: Patch,
    /// The revision that the patch leads to.
    revision: u64,
}

/// Differs between histories too, so that nothing cached for one document fits the next.
fn new_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl History {
    pub fn new(document: Document, library: &'static Library) -> Self {
        Self {
            document: Arc::new(document),
            library,
            revision: new_revision(),
            program_revision: new_revision(),
            done: Vec::new(),
            undone: Vec::new(),
            drag_began: None,
        }
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    pub fn library(&self) -> &'static Library {
        self.library
    }

    /// The graph inside the compound nodes of `place`.
    pub fn scope(&self, place: &[String]) -> Option<Scope<'_>> {
        Scope::at(&self.document, self.library, place)
    }

    /// What an input holds at a frame. `None` if it takes a wire or an attribute, or holds nothing.
    pub fn input_value(&self, node: &NodePath, port: &str, frame: u32) -> Option<Literal> {
        let (id, place) = node.0.split_last()?;
        let scope = self.scope(place)?;
        match Holds::of(scope.node(id)?, &scope.input(id, port)?) {
            Holds::Parameter(name) => Some(self.document.parameters.get(&name)?.at(frame.into())),
            Holds::Value(value) => Some(value),
            _ => None,
        }
    }

    /// Names the document's content: undo and redo bring a revision back with it.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Changes whenever a result may have, and so not when only the layout does.
    pub fn program_revision(&self) -> u64 {
        self.program_revision
    }

    /// Does a command as one step, and gives the ids of the nodes that it made. A command that is
    /// refused or has no effect leaves no step.
    pub fn apply(&mut self, command: Command) -> Outcome {
        self.release();
        self.record(command)
    }

    /// Does a command as part of one step that lasts until [`Self::release`].
    pub fn drag(&mut self, command: Command) -> Outcome {
        self.drag_began.get_or_insert(self.done.len());
        self.record(command)
    }

    /// Ends the step that [`Self::drag`] began, if there is one.
    pub fn release(&mut self) {
        self.drag_began = None;
    }

    /// Whether there was a step to undo.
    pub fn undo(&mut self) -> bool {
        self.release();
        let step = self.done.pop().map(|step| self.take(step));
        step.map(|back| self.undone.push(back)).is_some()
    }

    /// Whether there was a step to redo.
    pub fn redo(&mut self) -> bool {
        self.release();
        let step = self.undone.pop().map(|step| self.take(step));
        step.map(|back| self.done.push(back)).is_some()
    }

    pub fn undo_label(&self) -> Option<&'static str> {
        self.done.last().map(|step| step.label)
    }

    pub fn redo_label(&self) -> Option<&'static str> {
        self.undone.last().map(|step| step.label)
    }

    fn record(&mut self, command: Command) -> Outcome {
        let mut label = command.label();
        let mut edited = Document::clone(&self.document);
        let is_exact = matches!(command, Command::Replace(..));
        let made = command.apply(&mut edited, self.library)?;
        if !is_exact {
            drop_abandoned_compounds(&self.document, &mut edited);
            parameters::drop_spent(&mut edited);
        }
        if edited == *self.document {
            return Ok(made);
        }
        // A drag's one step is made anew each time, from where the drag began.
        let dragging = self.drag_began.is_some_and(|steps| steps < self.done.len());
        if let Some(so_far) = self.done.pop_if(|_| dragging) {
            label = self.take(so_far).label;
        }
        let patch = Patch::between(&self.document, edited);
        if !patch.is_empty() {
            let back = self.take(Step { label, patch, revision: new_revision() });
            self.done.push(back);
        }
        self.undone.clear();
        Ok(made)
    }

    /// Takes a step, and gives the one that leads back.
    fn take(&mut self, mut step: Step) -> Step {
        if step.patch.affects_results(&self.document) {
            self.program_revision = new_revision();
        }
        step.patch.exchange(Arc::make_mut(&mut self.document));
        std::mem::swap(&mut step.revision, &mut self.revision);
        step
    }
}

/// A compound leaves the document with its last use. One that was unused already stays.
fn drop_abandoned_compounds(before: &Document, after: &mut Document) {
    let used_before = before.used_by(before.graph.nodes.values());
    let spare = after.compounds.iter().filter(|(name, _)| {
        before.compounds.contains_key(*name) && !used_before.contains(name.as_str())
    });
    let spare_nodes = spare.flat_map(|(_, compound)| compound.graph.nodes.values());
    let used = after.used_by(after.graph.nodes.values().chain(spare_nodes));
    after.compounds.retain(|name, _| used.contains(name) || !used_before.contains(name));
}
