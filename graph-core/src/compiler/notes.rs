//! What a node says of its cloud, for nodes above it as well as below: that something moves the
//! particles, or draws them. Like attributes, notes are gathered in one round and used in the next.

use super::survey::Act;
use super::{Lowered, NodeContext};
use crate::ir::Scalar;

/// Something that nodes may say of their cloud, under a name that no other note has.
#[derive(Clone, Copy)]
pub struct Note(pub &'static str);

impl Note {
    pub fn make(self, cx: &mut NodeContext) {
        let entry = (cx.compiler.cloud(), self.0, cx.site);
        cx.compiler.survey(cx.site, None, || Act::Notes(self.0));
        cx.compiler.notes.insert(entry);
        cx.compiler.schema.note(entry);
    }

    fn makers(self, cx: &NodeContext) -> impl Iterator<Item = usize> {
        let at = |site| (cx.compiler.cloud(), self.0, site);
        cx.compiler.schema.notes().range(at(0)..=at(usize::MAX)).map(|&(.., site)| site)
    }

    /// Whether any node of the cloud makes it.
    pub fn is_made(self, cx: &NodeContext) -> bool {
        self.makers(cx).next().is_some()
    }

    /// Whether all the notes are in. Do nothing lasting for the lack of one until they are.
    pub fn all_are_in(cx: &mut NodeContext) -> bool {
        cx.compiler.is_past_scouting()
    }

    /// Whether nodes make it, and all of them have run in this step.
    pub fn is_past(self, cx: &mut NodeContext) -> bool {
        let cloud = cx.compiler.cloud();
        self.is_made(cx)
            && Self::all_are_in(cx)
            && self.makers(cx).all(|site| cx.compiler.notes.contains(&(cloud, self.0, site)))
    }

    /// The [answer](super::library::NodeType::answers) of each node that makes it.
    pub fn ask(self, cx: &mut NodeContext) -> Lowered<Vec<Scalar>> {
        let sites: Vec<usize> = self.makers(cx).collect();
        let compiler = &mut *cx.compiler;
        let answers = sites.into_iter().filter_map(|site| {
            let answer = compiler.type_of(site).answer.as_ref()?;
            Some(answer(&mut NodeContext { compiler, site, outputs: &mut [] }))
        });
        answers.collect()
    }
}
