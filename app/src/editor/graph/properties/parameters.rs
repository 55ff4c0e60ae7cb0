//! The document's exposed parameters, and their keys.

use eframe::egui::{DragValue, Ui};
use floe_graph_core::base::limits;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::Port;
use floe_graph_core::document::{Ease, Key, Literal, Parameter};
use floe_graph_core::edit::{Command, Scope, concrete_type};

use super::super::icons::{self, Icon};
use super::fields::{
    bare_row, details, disclosure, heading, note, number_field, plain_row, range_row, rest, row,
    text_field,
};
use super::{Panel, value};

impl Panel<'_> {
    pub(super) fn parameters(&mut self, ui: &mut Ui) {
        heading(ui, "Parameters");
        let all = self.scope.document.parameters.iter();
        let exposed: Vec<_> = all.filter(|(_, parameter)| !parameter.is_private).collect();
        if exposed.is_empty() {
            note(ui, "Select a node, and choose Expose as Parameter from the menu beside a value.");
        }
        for (name, parameter) in exposed {
            ui.push_id(name, |ui| self.parameter(ui, name, parameter));
        }
    }

    fn parameter(&mut self, ui: &mut Ui, name: &str, parameter: &Parameter) {
        let (frame, port) = (self.feedback.frame, as_port(self.scope, name, parameter));
        let value = parameter.at(frame.into());
        let (open, typed) = row(ui, name, &parameter.description, |ui| {
            let open = disclosure(ui, name);
            self.key_button(ui, name, name, parameter);
            (open, value::in_row(ui, &port, &value, &self.editor.folder))
        });
        if let Some(value) = typed.or(value::under_row(ui, &port, &value, "linear")) {
            self.adjust(Command::SetParameter { name: name.into(), value, frame });
        }
        if open {
            details(ui, |ui| self.parameter_details(ui, name, parameter, &port));
        }
    }

    /// For an input that holds a plain value.
    pub(super) fn first_key_button(&mut self, ui: &mut Ui, id: &str, port: &Port, value: &Literal) {
        if !concrete_type(port.ty, value).is_data() {
            return;
        } else if port.is_fixed {
            return ui.add_space(icons::WIDTH + ui.spacing().item_spacing.x);
        }
        if Icon::NoKeys.button(ui, &format!("Set a key of {}", port.label)).clicked() {
            let (node, frame) = (self.place.join(id), self.feedback.frame);
            self.command(Command::KeyInput { node, port: port.id.clone(), frame });
        }
    }

    /// Sets a key at the frame on show, or removes the one that is there.
    pub(super) fn key_button(
        &mut self,
        ui: &mut Ui,
        name: &str,
        label: &str,
        parameter: &Parameter,
    ) {
        if !parameter.ty.is_data() {
            return ui.add_space(icons::WIDTH + ui.spacing().item_spacing.x);
        }
        let (name, frame) = (name.to_owned(), f64::from(self.feedback.frame));
        if parameter.keys.iter().any(|key| key.frame == frame) {
            if Icon::Key.button(ui, &format!("Remove the key of {label}")).clicked() {
                self.command(Command::RemoveKey { name, frame });
            }
            return;
        }
        let icon = if parameter.keys.is_empty() { Icon::NoKeys } else { Icon::Keyed };
        if icon.button(ui, &format!("Set a key of {label}")).clicked() {
            let key = parameter.key_at(frame);
            self.command(Command::SetKey { name, key });
        }
    }

    fn parameter_details(&mut self, ui: &mut Ui, name: &str, parameter: &Parameter, port: &Port) {
        let (label, tip) = (format!("Name of {name}"), "What --set calls it.");
        if let Some(to) = plain_row(ui, "Name", tip, |ui| text_field(ui, &label, name, "", 1)) {
            self.command(Command::RenameParameter { name: name.into(), to });
        }
        let label = format!("Description of {name}");
        let description = text_field(ui, &label, &parameter.description, "What it is for", 2);
        let has_range = matches!(parameter.ty, Type::Integer | Type::Scalar);
        let range = has_range.then(|| range_row(ui, name, parameter.range)).flatten();
        if description.is_some() || range.is_some() {
            let description = description.unwrap_or_else(|| parameter.description.clone());
            let range = range.unwrap_or(parameter.range);
            self.adjust(Command::DescribeParameter { name: name.into(), description, range });
        }
        for index in 0..parameter.keys.len() {
            ui.push_id(index, |ui| self.key(ui, name, &parameter.keys, index, port));
        }
        if let Some(first) = parameter.changes.first() {
            let (count, frame) = (parameter.changes.len(), first.frame);
            ui.weak(format!(
                "Changes recorded in play: {count}, from frame {frame}. Editing clears them."
            ));
        }
        if ui.button("Remove Parameter").on_hover_text("Its inputs keep its value.").clicked() {
            self.command(Command::RemoveParameter(name.into()));
        }
    }

    fn key(&mut self, ui: &mut Ui, name: &str, keys: &[Key], index: usize, port: &Port) {
        let (mut key, label) = (keys[index].clone(), format!("key {} of {name}", index + 1));
        let remove = Command::RemoveKey { name: name.into(), frame: key.frame };
        ui.separator();
        bare_row(ui, |ui| {
            if Icon::Remove.button(ui, &format!("Remove {label}")).clicked() {
                self.command(remove.clone());
            }
            rest(ui, |ui| {
                // A key cannot pass its neighbours, or a drag would jump to another row.
                let first = index.checked_sub(1).map_or(0.0, |before| keys[before].frame + 1.0);
                let last =
                    keys.get(index + 1).map_or(limits::FRAMES.into(), |next| next.frame - 1.0);
                let field = DragValue::new(&mut key.frame).range(first..=last.max(first));
                let field = field.speed(0.3).max_decimals(0).prefix("frame ");
                number_field(ui, &format!("Frame of {label}"), field, ui.available_width() / 2.0);
                let (names, name) = (Ease::NAMES.map(|it| it.1), format!("Ease of {label}"));
                let chosen = value::choice(ui, &name, names[key.ease as usize], &names);
                let chosen = Ease::NAMES.iter().find(|(_, name)| Some(*name) == chosen.as_deref());
                key.ease = chosen.map_or(key.ease, |it| it.0);
            });
        });
        let port = Port { label: format!("Value of {label}"), ..port.clone() };
        let typed = bare_row(ui, |ui| value::in_row(ui, &port, &key.value, &self.editor.folder));
        key.value = typed.unwrap_or(key.value);
        if key != keys[index] {
            self.adjust(Command::SetKey { name: name.into(), key: key.clone() });
            if key.frame != keys[index].frame {
                self.adjust(remove);
            }
        }
    }
}

/// A parameter described as a port, with the unit and choices of the first input that uses it.
fn as_port(scope: Scope, name: &str, parameter: &Parameter) -> Port {
    let user = scope.graph().nodes.iter().find_map(|(id, node)| {
        let (port, _) = node.parameters.iter().find(|(_, bound)| *bound == name)?;
        scope.input(id, port)
    });
    let (unit, choices) = user.map(|port| (port.unit, port.choices)).unwrap_or_default();
    let port = Port::of(name, parameter.ty, "").label(name).into();
    Port { unit, choices, range: parameter.range, ..port }
}
