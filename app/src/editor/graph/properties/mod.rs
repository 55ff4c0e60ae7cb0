//! The properties panel: the selected node or comment, else the open compound, else the document.

mod compound;
mod document;
mod expression;
mod fields;
mod gradient;
mod library;
mod node;
mod parameters;
mod ramp;
mod value;

use eframe::egui::{Frame, Margin, ScrollArea, Ui};
use floe_graph_core::base::NodePath;
use floe_graph_core::document::Node;
use floe_graph_core::edit::{Command, Edit, History, Scope};

use super::{Action, Feedback, GraphEditor, Selection};
use fields::{heading, text_field};

/// What the panel showed last. It follows the selection a frame late, so that a field which loses
/// the focus to a click on another node is drawn once more and can hand in its text.
#[derive(Clone, Default, PartialEq)]
pub struct Inspected {
    place: NodePath,
    selection: Selection,
}

/// What every part of the panel works with.
struct Panel<'a> {
    editor: &'a mut GraphEditor,
    history: &'a mut History,
    /// The document as it was when the frame began.
    scope: Scope<'a>,
    place: &'a NodePath,
    feedback: Feedback<'a>,
}

impl GraphEditor {
    /// Draws the properties panel, and does what the user asks of it.
    pub(crate) fn properties(&mut self, ui: &mut Ui, history: &mut History, feedback: &Feedback) {
        self.catch_up(history, feedback);
        let current = Inspected { place: self.place.clone(), selection: self.selection.clone() };
        let Inspected { place, selection } = std::mem::replace(&mut self.inspected, current);
        if (&place, &selection) != (&self.place, &self.selection) {
            ui.ctx().request_repaint();
        }
        let (document, revision) = (history.document().clone(), history.revision());
        let Some(scope) = Scope::at(&document, history.library(), &place.0) else { return };
        let mut panel = Panel { editor: self, history, scope, place: &place, feedback: *feedback };
        ui.push_id((&place, &selection.nodes, selection.frame), |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                let margin = Margin { left: 10, right: 10, top: 8, bottom: 10 };
                Frame::new().inner_margin(margin).show(ui, |ui| panel.show(ui, &selection));
            });
        });
        if history.revision() != revision {
            ui.ctx().request_repaint();
        }
    }
}

impl Panel<'_> {
    fn show(&mut self, ui: &mut Ui, selection: &Selection) {
        let node = selection.single().and_then(|id| Some((id, self.scope.node(id)?)));
        let node = node.filter(|(_, node)| node.ty != Node::INPUTS && node.ty != Node::OUTPUTS);
        match (selection.frame, node, self.scope.compound) {
            (Some(index), ..) => self.comment(ui, index),
            (_, Some((id, node)), _) => self.node(ui, id, node),
            _ if selection.nodes.len() > 1 => self.several(ui, selection.nodes.len()),
            (.., Some(compound)) => self.compound(ui, compound),
            _ => self.document(ui),
        }
    }

    fn comment(&mut self, ui: &mut Ui, index: usize) {
        let Some(frame) = self.scope.graph().layout.frames.get(index) else { return };
        heading(ui, "Comment");
        let title = text_field(ui, "Comment title", &frame.title, "Title", 1);
        let text = text_field(ui, "Comment text", &frame.text, "What these nodes do", 5);
        if title.is_some() || text.is_some() {
            let title = title.unwrap_or_else(|| frame.title.clone());
            let text = text.unwrap_or_else(|| frame.text.clone());
            self.edit(Edit::DescribeFrame { index, title, text });
        }
        ui.weak("Drop a node inside the comment to add it.");
        if ui.button("Remove Comment").clicked() {
            self.editor.selection.frame = None;
            self.edit(Edit::RemoveFrame(index));
        }
    }

    fn several(&mut self, ui: &mut Ui, count: usize) {
        heading(ui, &format!("{count} nodes"));
        ui.vertical_centered_justified(|ui| {
            for action in [Action::Group, Action::Comment, Action::Duplicate, Action::Mute] {
                self.editor.offer(ui, action, self.history);
            }
        });
    }

    /// Gives the ids that the command made, or `None` if it was refused.
    fn command(&mut self, command: Command) -> Option<Vec<String>> {
        self.editor.judge(self.history.apply(command))
    }

    fn edit(&mut self, edit: Edit) -> Option<Vec<String>> {
        self.command(Command::Graph(self.place.clone(), edit))
    }

    /// For what may be dragged: all the changes of one drag are one step.
    fn adjust(&mut self, command: Command) {
        self.editor.judge(self.history.drag(command));
    }
}
