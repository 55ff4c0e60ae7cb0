//! The menus that a right click opens on nodes, ports and wires.

use std::collections::BTreeSet;

use eframe::egui::containers::menu::menu_style;
use eframe::egui::{Align, Button, Layout, Popup, PopupCloseBehavior, PopupKind, Pos2, Ui};
use floe_graph_core::edit::shape::{Holds, Role};
use floe_graph_core::edit::{Edit, History, Side};

use super::scene::Pin;
use super::search::Purpose;
use super::{Action, Feedback, GraphEditor};

#[derive(Clone, Copy)]
pub enum Subject {
    /// The selected ones.
    Nodes,
    /// A port, and the wire that ends there.
    Port(Pin),
    /// A wire by its index, at the place where it was clicked.
    Wire(usize),
    /// The name of an output's links.
    Link(Pin),
}

impl GraphEditor {
    pub(super) fn show_menu(&mut self, ui: &Ui, history: &mut History, feedback: &Feedback) {
        let Some((subject, at)) = self.menu else { return };
        let mut open = true;
        // Its id holds its place, so that the click that opens a second menu does not close it.
        let id = ui.id().with(("menu", at.x.to_bits(), at.y.to_bits()));
        let popup = Popup::new(id, ui.ctx().clone(), at, ui.layer_id()).kind(PopupKind::Menu);
        let popup = popup.layout(Layout::top_down_justified(Align::Min)).style(menu_style);
        let popup = match subject {
            Subject::Link(_) => popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside),
            _ => popup,
        };
        popup.width(200.0).open_bool(&mut open).show(|ui| match subject {
            Subject::Nodes => self.nodes_menu(ui, history, feedback),
            Subject::Port(pin) => self.port_menu(ui, history, pin, at),
            Subject::Wire(wire) => {
                if ui.button("Add Reroute Point").clicked() {
                    self.add_reroute_point(history, wire, self.to_screen().inverse() * at);
                }
                self.port_menu(ui, history, self.scene.wires[wire].to, at);
            }
            Subject::Link(output) => self.link_name_field(ui, history, output),
        });
        // An item may have opened another in its place.
        self.menu.take_if(|menu| !open && menu.1 == at);
    }

    fn nodes_menu(&mut self, ui: &mut Ui, history: &mut History, feedback: &Feedback) {
        for action in [Action::Enter, Action::ShowValues, Action::Mute] {
            self.offer(ui, action, history);
        }
        let node = self.selection.single().map(|id| self.place.join(id));
        let uses =
            feedback.uses.iter().filter(|it| node.as_ref().is_some_and(|at| it.node.lies_in(at)));
        let names: BTreeSet<&String> = uses.map(|it| &it.name).collect();
        if !names.is_empty() {
            ui.menu_button("Find Uses of", |ui| {
                for name in names {
                    if ui.button(name).clicked() {
                        self.outline.find(name);
                    }
                }
            });
        }
        ui.separator();
        for action in [Action::Group, Action::Ungroup, Action::Comment] {
            self.offer(ui, action, history);
        }
        let mut framed = self.scene.comments.iter().flat_map(|comment| &comment.frame.nodes);
        if framed.any(|id| self.selection.nodes.contains(id))
            && ui.button("Take out of Comment").clicked()
        {
            self.edit(history, [Edit::Reframe { nodes: self.selection.ids(), frame: None }]);
        }
        ui.separator();
        for action in [Action::Cut, Action::Copy, Action::Duplicate, Action::Delete] {
            self.offer(ui, action, history);
        }
    }

    fn port_menu(&mut self, ui: &mut Ui, history: &mut History, pin: Pin, at: Pos2) {
        let socket = self.scene.socket(pin).clone();
        let (input, source) = (self.scene.as_input(pin), self.scene.as_source(pin));
        let feeder = self.scene.wires.iter().find(|wire| wire.to == pin).map(|wire| wire.from);
        let output = if socket.side == Side::Output { Some(pin) } else { feeder };
        if socket.role == Role::Expose {
            ui.weak(&socket.port.description);
            return;
        }
        if let Some(output) = output.filter(|&output| self.scene.flow(output).can_be_shown()) {
            let is_on = self.shown.contains(&self.scene.output_path(output));
            let label = if is_on { "Hide Values" } else { Action::ShowValues.label() };
            if ui.add(Button::new(label)).clicked() {
                self.toggle_values(output);
            }
        }
        let (label, purpose) = match feeder {
            Some(from) => {
                let (carried, wanted) = (self.scene.flow(from).ty, socket.port.ty);
                ("Insert Node…", Purpose::Splice { wire: input.clone(), carried, wanted })
            }
            None => ("Wire to New Node…", Purpose::at_end_of(&self.scene, pin)),
        };
        if ui.button(label).clicked() {
            self.open_search(history, at, purpose);
        }
        let (node, port) = (input.node.clone(), input.port.clone());
        let edits = [
            (matches!(socket.holds, Holds::Value(_)))
                .then_some(("Expose as Parameter", Edit::ExposeAsParameter { node, port })),
            (!self.place.0.is_empty() && feeder.is_none()).then(|| match socket.side {
                Side::Input => ("Expose as Input", Edit::ExposeInput(input.clone())),
                Side::Output => ("Expose as Output", Edit::ExposeOutput(source)),
            }),
            matches!(socket.holds, Holds::Wire(_))
                .then_some(("Disconnect", Edit::Disconnect(input))),
        ];
        for (label, edit) in edits.into_iter().flatten() {
            if ui.button(label).clicked() {
                self.edit(history, [edit]);
            }
        }
        self.link_items(ui, history, pin, at);
    }
}
