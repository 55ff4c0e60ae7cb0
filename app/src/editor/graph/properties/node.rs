//! The properties of one node.

use eframe::egui::{Button, Label, Popup, RichText, Ui};
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::{Duty, NodeType, Port, title_case};
use floe_graph_core::document::{Literal, Node};
use floe_graph_core::edit::shape::Holds;
use floe_graph_core::edit::{Command, Edit, Input};

use super::super::icons::Icon;
use super::super::{Action, Selection};
use super::fields::{
    alert, bare_row, note, order_buttons, plain_row, rest, row, section, text_field,
};
use super::{Panel, value};
use crate::editor::theme;
use crate::editor::widgets::{named, step_title};

impl Panel<'_> {
    pub(super) fn node(&mut self, ui: &mut Ui, id: &str, node: &Node) {
        let ty = self.scope.type_of(id);
        self.title(ui, id, node, ty.as_deref());
        // Only where there is one, so that a file of plain JSON stays so.
        if !node.comment.is_empty()
            && let Some(comment) = text_field(ui, "Comment in the file", &node.comment, "", 2)
        {
            self.edit(Edit::Annotate { node: id.into(), comment });
        }
        let path = self.place.join(id);
        for problem in self.feedback.problems_of(&path).take(5) {
            let port = problem.port.as_ref().filter(|_| problem.node == path);
            let label =
                |port: &String| self.scope.input(id, port).map_or(port.clone(), |it| it.label);
            let about = port.map_or(String::new(), |port| format!("{}: ", label(port)));
            alert(ui, &format!("{about}{}", problem.message), theme::ERROR);
            if problem.node != path && ui.button("Go to the Node").clicked() {
                self.editor.reveal(&problem.node);
            }
        }
        let nan = self.feedback.overlay.nan.as_ref();
        if let Some((at, when)) = nan.filter(|(at, _)| at.lies_in(&path)) {
            alert(ui, &format!("the first NaN or infinity was made here: {when}"), theme::WARNING);
            if *at != path && ui.button("Go to the NaN").clicked() {
                self.editor.reveal(at);
            }
        }
        let Some(ty) = ty else {
            note(ui, "This release does not know this node. Saving keeps it, and its wires.");
            for (port, value) in &node.values {
                plain_row(ui, port, "", |ui| ui.add(Label::new(value.to_string()).truncate()));
            }
            return;
        };
        note(ui, &ty.description);
        if self.scope.enter(id).is_some() {
            self.compound_buttons(ui, id, node);
        }
        if ty.inputs.iter().any(|port| port.ty != Type::Execute) {
            ui.separator();
        }
        let (steps, data): (Vec<_>, Vec<_>) =
            ty.inputs.iter().partition(|it| it.ty == Type::Execute);
        for port in data {
            ui.push_id(&port.id, |ui| match (ty.duty, Holds::of(node, port)) {
                (Some(Duty::Formula { input, calls }), Holds::Value(Literal::Text(text)))
                    if input == port.id =>
                {
                    self.formula(ui, id, port, &text, calls)
                }
                _ => self.input(ui, id, node, port),
            });
        }
        for port in steps {
            ui.push_id(&port.id, |ui| self.steps(ui, id, node, port));
        }
    }

    fn title(&mut self, ui: &mut Ui, id: &str, node: &Node, ty: Option<&NodeType>) {
        let has_own_name = node.is_cloud() || node.ty.starts_with(Node::LOCAL);
        let name = &if has_own_name { self.scope.title(id) } else { node.label.clone() };
        let hint = ty.map_or(&node.ty, |ty| &ty.title);
        bare_row(ui, |ui| {
            let mut muted = node.muted;
            let toggle = ui.toggle_value(&mut muted, "Mute");
            if toggle.on_hover_text("A muted node does nothing, and passes its input on.").changed()
            {
                self.edit(Edit::Mute(vec![id.into()], muted));
            }
            let typed = rest(ui, |ui| {
                ui.style_mut().override_font_id = Some(theme::bold(14.0));
                ui.visuals_mut().weak_text_color = Some(theme::TEXT_STRONG);
                text_field(ui, "Name of the node", name, hint, 1)
            });
            let renamed = typed.and_then(|to| self.edit(Edit::Rename { node: id.into(), to }));
            if let Some(renamed) = renamed.filter(|_| self.editor.selection.nodes.contains(id)) {
                self.editor.selection = Selection::of(renamed);
            }
        });
        let kind = ty.map_or(node.ty.clone(), |ty| format!("{} / {}", ty.category, ty.title));
        ui.add(Label::new(RichText::new(format!("{kind}  ·  {id}")).small().weak()).truncate());
    }

    fn compound_buttons(&mut self, ui: &mut Ui, id: &str, node: &Node) {
        ui.horizontal_wrapped(|ui| {
            for action in [Action::Enter, Action::Ungroup] {
                if ui.button(action.label()).clicked() {
                    self.editor.perform(action, ui.ctx(), self.history);
                }
            }
            if let Some(name) = node.ty.strip_prefix(Node::LOCAL) {
                self.library_buttons(ui, name, &self.place.join(id));
            }
        });
    }

    fn input(&mut self, ui: &mut Ui, id: &str, node: &Node, port: &Port) {
        let holds = Holds::of(node, port);
        let parameter = match &holds {
            Holds::Parameter(name) => self.scope.document.parameters.get_key_value(name),
            _ => None,
        };
        let frame = self.feedback.frame;
        let value = match &holds {
            Holds::Value(value) => Some(value.clone()),
            _ => parameter.map(|(_, parameter)| parameter.at(frame.into())),
        };
        let port = &Port { ty: parameter.map_or(port.ty, |(_, it)| it.ty), ..port.clone() };
        let exposed = parameter.filter(|(_, parameter)| !parameter.is_private);
        let tip = match exposed {
            Some((name, _)) => format!("{}\n\nThis is the parameter `{name}`.", port.description),
            None => port.description.clone(),
        };
        let label = match port.ty {
            Type::Vector | Type::Rotation if !port.unit.is_empty() => {
                format!("{} ({})", port.label, port.unit)
            }
            _ => port.label.clone(),
        };
        ui.visuals_mut().override_text_color =
            parameter.map(|_| if exposed.is_some() { theme::ACCENT } else { theme::WARNING });
        let edited = row(ui, &label, &tip, |ui| {
            ui.visuals_mut().override_text_color = None;
            let more = Icon::More.button(ui, &format!("Options of {}", port.label));
            Popup::menu(&more).show(|ui| self.input_menu(ui, id, node, port, &holds));
            if let Some((name, parameter)) = parameter {
                let label = if parameter.is_private { &port.label } else { name };
                self.key_button(ui, name, label, parameter);
            } else if let Some(value) = &value {
                self.first_key_button(ui, id, port, value);
            }
            if value.is_none() {
                rest(ui, |ui| self.origin(ui, &holds));
            }
            value::in_row(ui, port, value.as_ref()?, &self.editor.folder)
        });
        ui.visuals_mut().override_text_color = None;
        let how =
            node.values.get(Port::INTERPOLATION).and_then(Literal::as_text).unwrap_or("linear");
        let under = value.and_then(|value| value::under_row(ui, port, &value, how));
        if let Some(value) = edited.or(under) {
            let (node, port) = (self.place.join(id), port.id.clone());
            self.adjust(Command::SetInput { node, port, value, frame });
        }
    }

    /// Where an input that holds no value gets one.
    fn origin(&mut self, ui: &mut Ui, holds: &Holds) {
        let text = match holds {
            Holds::Wire(source) => format!("from {}", self.scope.title(&source.node)),
            Holds::Attribute(name) => format!("the attribute {name}"),
            Holds::Parameter(name) => format!("no parameter `{name}`"),
            _ => "not wired".into(),
        };
        ui.add(Label::new(RichText::new(text).weak()).truncate());
    }

    fn input_menu(&mut self, ui: &mut Ui, id: &str, node: &Node, port: &Port, holds: &Holds) {
        let (wire, document) = (Input::new(id, &port.id, 0), self.scope.document);
        let set = |value| Edit::SetValue { node: id.into(), port: port.id.clone(), value };
        let bind = |parameter| Edit::Bind { node: id.into(), port: port.id.clone(), parameter };
        let expose = Edit::ExposeAsParameter { node: id.into(), port: port.id.clone() };
        let mut items: Vec<(String, Edit)> = Vec::new();
        match holds {
            Holds::Wire(_) => items.push(("Disconnect".into(), Edit::Disconnect(wire.clone()))),
            Holds::Parameter(name)
                if document.parameters.get(name).is_some_and(|it| it.is_private) =>
            {
                items.extend([
                    ("Expose as Parameter".into(), expose),
                    ("Remove Keys".into(), bind(None)),
                ]);
            }
            Holds::Parameter(name) => items.push((format!("Stop Using `{name}`"), bind(None))),
            Holds::Attribute(_) => items.push(("Type a Value".into(), set(port.default.clone()))),
            Holds::Value(_) => {
                items.push(("Expose as Parameter".into(), expose));
                if node.values.contains_key(&port.id) {
                    items.push(("Reset".into(), set(None)));
                }
                let kinds = [Type::Scalar, Type::Vector, Type::Colour, Type::Bool];
                for kind in kinds.into_iter().filter(|it| !port.ty.is_data() && it.fits(port.ty)) {
                    let zero = Literal::zero(kind).unwrap_or(Literal::Number(0.0));
                    items.push((format!("Type a {}", title_case(kind.name())), set(Some(zero))));
                }
            }
            Holds::Nothing => {}
        }
        if self.scope.compound.is_some() && !matches!(holds, Holds::Wire(_)) {
            items.push(("Expose as Input".into(), Edit::ExposeInput(wire)));
        }
        let fitting =
            document.parameters.iter().filter(|(_, it)| !it.is_private && it.ty.fits(port.ty));
        let fitting: Vec<&String> = fitting.map(|(name, _)| name).collect();
        if items.is_empty() && fitting.is_empty() {
            ui.weak("Wire this input on the graph.");
        }
        for (label, edit) in items {
            if ui.button(label).clicked() {
                self.edit(edit);
            }
        }
        if !fitting.is_empty() {
            ui.menu_button("Use Parameter", |ui| {
                for name in fitting {
                    if named(ui.button(name), &format!("Use {name}")).clicked() {
                        self.edit(bind(Some(name.clone())));
                    }
                }
            });
        }
    }

    /// The list of an execute port.
    fn steps(&mut self, ui: &mut Ui, id: &str, node: &Node, port: &Port) {
        section(ui, &port.label);
        let sources = node.wires.get(&port.id).map_or(&[][..], Vec::as_slice);
        if sources.is_empty() {
            note(ui, &port.description);
        }
        for (slot, source) in sources.iter().enumerate() {
            let (wire, title) =
                (Input::new(id, &port.id, slot), step_title(self.scope, &source.node));
            let name = format!("{} {}", port.label, slot + 1);
            bare_row(ui, |ui| {
                if Icon::Remove.button(ui, &format!("Disconnect {name}")).clicked() {
                    self.edit(Edit::Disconnect(wire.clone()));
                }
                if let Some(to) = order_buttons(ui, &name, slot, sources.len()) {
                    self.edit(Edit::Reorder { wire, to });
                }
                if let Some(cost) = self.feedback.overlay.costs.get(&self.place.join(&source.node))
                {
                    ui.label(RichText::new(format!("{cost:.2} ms")).small().weak());
                }
                let step = Button::new(format!("{}  {title}", slot + 1)).frame_when_inactive(false);
                if rest(ui, |ui| ui.add(step.truncate())).clicked() {
                    self.editor.reveal(&self.place.join(&source.node));
                }
            });
        }
    }
}
