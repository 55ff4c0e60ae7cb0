//! The properties of the open compound: its name and its ports.

use eframe::egui::{Sense, Ui, vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::document::{Compound, Node, Port};
use floe_graph_core::edit::{Command, Edit, Scope, Side};

use super::super::icons::Icon;
use super::fields::{
    bare_row, details, disclosure, heading, note, order_buttons, plain_row, range_row, rest, row,
    section, text_field,
};
use super::{Panel, value};
use crate::editor::theme;

impl Panel<'_> {
    pub(super) fn compound(&mut self, ui: &mut Ui, compound: &Compound) {
        heading(ui, "Compound");
        let Scope { document, library, .. } = self.scope;
        let user = self.place.0.split_last().and_then(|(id, outer)| {
            let scope = Scope::at(document, library, outer)?;
            Some((id, outer, scope.title(id), scope.node(id)?.ty.strip_prefix(Node::LOCAL)?))
        });
        let shown = user.as_ref().map_or(&compound.title, |(_, _, title, _)| title);
        match (text_field(ui, "Title of the compound", shown, "Title", 1), &user) {
            (Some(to), Some((id, outer, ..))) => {
                let rename = Edit::Rename { node: id.to_string(), to };
                self.command(Command::Graph(NodePath(outer.to_vec()), rename));
            }
            (Some(title), None) => {
                self.edit(Edit::Describe { title, description: compound.description.clone() });
            }
            (None, _) => {}
        }
        let about = &compound.description;
        if let Some(text) = text_field(ui, "Description of the compound", about, "What it does", 3)
        {
            self.edit(Edit::Describe { title: compound.title.clone(), description: text });
        }
        match user {
            Some((.., name)) => {
                drop(ui.horizontal_wrapped(|ui| self.library_buttons(ui, name, self.place)))
            }
            None => note(ui, "This compound is built in. An edit makes a copy in this file."),
        }
        let inputs = (Side::Input, "Inputs", &compound.inputs);
        for (side, title, ports) in [inputs, (Side::Output, "Outputs", &compound.outputs)] {
            section(ui, title);
            if ports.is_empty() {
                note(ui, &format!("Wire a port to Expose on the {title} node to add one."));
            }
            for (index, port) in ports.iter().enumerate() {
                ui.push_id((title, &port.id), |ui| self.port(ui, side, ports, index));
            }
        }
    }

    fn port(&mut self, ui: &mut Ui, side: Side, ports: &[Port], index: usize) {
        let port = &ports[index];
        let (shown, mut edited) = (port.completed(), port.clone());
        let name = format!("{} {}", if side == Side::Input { "input" } else { "output" }, port.id);
        let open = bare_row(ui, |ui| {
            if Icon::Remove.button(ui, &format!("Remove {name}")).clicked() {
                self.edit(Edit::RemovePort(side, port.id.clone()));
            }
            if let Some(to) = order_buttons(ui, &name, index, ports.len()) {
                self.edit(Edit::MovePort { side, from: index, to });
            }
            rest(ui, |ui| {
                let open = disclosure(ui, &name);
                let (dot, response) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
                ui.painter().circle_filled(dot.center(), 4.0, theme::type_colour(port.ty));
                response.on_hover_text(port.ty.name());
                let label = text_field(ui, &format!("Label of {name}"), &shown.label, "", 1);
                edited.label = label.map_or(port.label.clone(), |label| label.trim().into());
                open
            })
        });
        if open {
            details(ui, |ui| self.port_details(ui, side, &name, &mut edited));
        }
        if edited != *port {
            self.adjust(Command::Graph(self.place.clone(), Edit::SetPort(side, edited)));
        }
    }

    fn port_details(&self, ui: &mut Ui, side: Side, name: &str, port: &mut Port) {
        let label = format!("Description of {name}");
        if let Some(text) = text_field(ui, &label, &port.description, "What it is for", 2) {
            port.description = text;
        }
        let types: Vec<_> = Type::all().map(Type::name).collect();
        let label = format!("Type of {name}");
        let ty = plain_row(ui, "Type", "", |ui| value::choice(ui, &label, port.ty.name(), &types));
        if let Some(ty) = ty.and_then(|ty| Type::from_name(&ty)).filter(|&ty| ty != port.ty) {
            (port.ty, port.default, port.attribute) = (ty, None, None);
            port.choices.clear();
        }
        let shown = Port { label: format!("Default of {name}"), ..port.completed() };
        let Some(default) = shown.default.as_ref().filter(|_| side == Side::Input) else { return };
        let typed =
            row(ui, "Default", "", |ui| value::in_row(ui, &shown, default, &self.editor.folder));
        if let Some(value) = typed.or(value::under_row(ui, &shown, default, "linear")) {
            (port.default, port.attribute) = (Some(value), None);
        }
        if matches!(port.ty, Type::Integer | Type::Scalar | Type::Number) {
            port.range = range_row(ui, name, port.range).unwrap_or(port.range);
        }
        if port.ty.fits(Type::Number) {
            let label = format!("Unit of {name}");
            let unit = plain_row(ui, "Unit", "", |ui| text_field(ui, &label, &port.unit, "", 1));
            port.unit = unit.unwrap_or(shown.unit);
        }
    }
}
