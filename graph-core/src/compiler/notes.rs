//! What a node says of its cloud, for nodes above it as well as below: that something moves the
//! particles, or draws them. Like attributes, notes are gathered in one round and used in the next.

use super::{Lowered, NodeContext};
use crate::ir::Scalar;

impl NodeContext<'_, '_> {
    pub fn note(&mut self, note: &'static str) {
        let entry = (self.own_cloud(), note, self.site);
        self.compiler.notes.insert(entry);
        self.compiler.schema.notes.insert(entry);
    }

    fn noters(&self, note: &'static str) -> impl Iterator<Item = usize> {
        let cloud = self.own_cloud();
        let notes = self.compiler.schema.notes.range((cloud, note, 0)..=(cloud, note, usize::MAX));
        notes.map(|&(.., site)| site)
    }

    /// Whether any node of the cloud makes the note.
    pub fn is_noted(&self, note: &'static str) -> bool {
        self.noters(note).next().is_some()
    }

    /// Whether all the notes are in. Do nothing lasting for the lack of one until they are.
    pub fn knows_all_notes(&mut self) -> bool {
        self.compiler.left_out |= self.compiler.scouting;
        !self.compiler.scouting
    }

    /// Whether nodes make the note, and all of them have run in this step.
    pub fn is_past(&mut self, note: &'static str) -> bool {
        let cloud = self.own_cloud();
        self.is_noted(note)
            && self.knows_all_notes()
            && self.noters(note).all(|site| self.compiler.notes.contains(&(cloud, note, site)))
    }

    /// The [answer](super::library::NodeType::answers) of each node that makes the note.
    pub fn ask(&mut self, note: &'static str) -> Lowered<Vec<Scalar>> {
        let sites: Vec<usize> = self.noters(note).collect();
        let compiler = &mut *self.compiler;
        let answers = sites.into_iter().filter_map(|site| {
            let answer = compiler.type_of(site).answer.as_ref()?;
            Some(answer(&mut NodeContext { compiler, site, executing: false, outputs: &mut [] }))
        });
        answers.collect()
    }
}
