//! What the editor does unasked for a new node: the wires that go without saying, and its place.

use floe_graph_core::document::{Document, Source};
use floe_graph_core::edit::{Assist, Command, Edit, History, Input, Scope, tidy_document};

use super::{Aim, GraphEditor};

/// A larger graph is not rearranged unasked, since its owner knows where things lie.
const SMALL: usize = 16;

impl GraphEditor {
    /// Does an edit that adds one node, wires that in, and selects it.
    pub(super) fn add_assisted(&mut self, history: &mut History, add: Edit) {
        let was_tidy = self.is_small_and_tidy(history);
        history.release();
        let made = history.drag(Command::Graph(self.place.clone(), add));
        let Some(id) = self.judge(made).and_then(|mut made| made.pop()) else { return };
        if history.scope(&self.place.0).is_some_and(|scope| scope.can_wire_in(&id)) {
            self.assist(history, Assist::WireIn { node: id.clone(), near: self.near() });
            self.guessed.insert(id.clone());
        }
        self.equip(history, &id);
        if was_tidy && history.scope(&[]).is_some_and(|scope| is_in_use(scope, &id)) {
            self.selection = super::Selection::of([id]);
            self.tidy_up(history);
        } else {
            self.land(history, &[id]);
        }
    }

    /// Gives a new node the clouds and the mesh that it needs, as part of the step that added it.
    pub(super) fn equip(&mut self, history: &mut History, id: &str) {
        self.assist(history, Assist::Equip { node: id.into(), near: self.near() });
    }

    /// Does the command that mends a problem, and selects any node that it adds.
    pub(in crate::editor) fn mend(&mut self, history: &mut History, command: Command) {
        let was_tidy = self.is_small_and_tidy(history);
        history.release();
        let made = self.judge(history.drag(command)).unwrap_or_default();
        if !made.is_empty() && self.place.0.is_empty() {
            self.selection = super::Selection::of(made);
            self.aim = Some(Aim::Selection);
        }
        if was_tidy { self.tidy_up(history) } else { history.release() }
    }

    /// The user is wiring a step to `into`. If the editor had guessed a place for it, this gives the
    /// edit that then takes it from there, so that it does not run twice.
    pub(super) fn give_up_guess(
        &mut self,
        scope: Scope,
        from: &Source,
        into: &Input,
    ) -> Option<Edit> {
        let is_step = |source: &Source| {
            let ty = scope.type_of(&source.node);
            source.node == from.node
                && ty.is_some_and(|ty| ty.output_index(&source.port) == Some(0))
        };
        if !(self.place.0.is_empty() && is_step(from) && self.guessed.remove(&from.node)) {
            return None;
        }
        let mut wire = scope.graph().nodes.iter().find_map(|(id, node)| {
            let mut ports = node.wires.iter();
            ports.find_map(|(port, wires)| {
                Some(Input::new(id, port, wires.iter().position(is_step)?))
            })
        })?;
        let is_same_port = (&wire.node, &wire.port) == (&into.node, &into.port);
        wire.slot += usize::from(is_same_port && into.slot <= wire.slot);
        Some(Edit::Disconnect(wire))
    }

    /// A cloud that is shown alone is meant, unless the selection says more.
    fn near(&self) -> Vec<String> {
        let shown = self.cloud.clone().filter(|_| self.selection.nodes.is_empty());
        self.selection.ids().into_iter().chain(shown).collect()
    }

    fn assist(&mut self, history: &mut History, assist: Assist) {
        self.judge(history.drag(Command::Graph(self.place.clone(), Edit::Assist(assist))));
    }

    /// Such a graph is kept tidy as it grows. Nodes that nothing uses yet may lie anywhere.
    fn is_small_and_tidy(&self, history: &History) -> bool {
        let Some(scope) = history.scope(&[]) else { return false };
        if !self.place.0.is_empty() || scope.graph().nodes.len() > SMALL {
            return false;
        }
        let mut used = Document::clone(history.document());
        used.graph.nodes.retain(|id, _| is_in_use(scope, id));
        used.graph.layout.positions.retain(|id, _| is_in_use(scope, id));
        [used, Document::clone(history.document())].into_iter().any(|mut document| {
            let before = std::mem::take(&mut document.graph.layout.positions);
            tidy_document(&mut document, history.library());
            before.len() < 2 || before == document.graph.layout.positions
        })
    }

    /// Ends the step.
    fn tidy_up(&mut self, history: &mut History) {
        self.judge(history.drag(Command::Graph(self.place.clone(), Edit::Tidy)));
        history.release();
        self.aim = Some(Aim::All);
    }
}

fn is_in_use(scope: Scope, id: &str) -> bool {
    scope.document.clouds.iter().any(|cloud| cloud == id || scope.upstream(cloud).contains_key(id))
}
