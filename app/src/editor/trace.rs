//! The traced particle's frame, told in order: what was asked about it, and what it then did.

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, Button, FontId, RichText, ScrollArea, TextFormat, Ui};
use floe_graph_core::base::types::Type;
use floe_graph_core::base::{NodePath, limits};
use floe_graph_core::compiler::library::Port;
use floe_graph_core::document::{Datum, Literal, Node, Source};
use floe_graph_core::edit::shape::Holds;
use floe_graph_core::edit::{History, Scope};
use floe_graph_core::program::probes::input_path;

use super::player::{Overlay, Particle, Snapshot};
use super::{theme, values, widgets};

const MOST_LINES: usize = 300;
const MOST_ELEMENTS: usize = 4;

struct Line {
    depth: usize,
    node: NodePath,
    title: String,
    telling: Telling,
}

enum Telling {
    Step,
    /// A condition, with its answer.
    Answer(String),
    /// What the condition above was given.
    Operands,
}

/// Returns the node whose line was clicked.
pub fn show(
    ui: &mut Ui,
    shown: Option<&Snapshot>,
    history: &History,
    traced: &mut Option<Particle>,
) -> Option<NodePath> {
    let Some((shown, trace)) = shown.and_then(|shown| Some((shown, shown.trace.as_ref()?))) else {
        widgets::placeholder(ui, "Click a particle or a voxel to see what it does, and why.");
        return None;
    };
    let Particle { cloud, id } = &trace.particle;
    widgets::toolbar(ui, |ui| {
        let name = RichText::new(match trace.particle.place(&shown.state) {
            Some(place) => format!("Voxel {place}"),
            None => format!("Particle {id}"),
        });
        ui.label(name.font(theme::bold(12.5)).color(theme::TRACE));
        ui.weak(format!("of {cloud}, in frame {}", shown.frame));
        if ui.button("Stop Tracing").clicked() {
            *traced = None;
        }
    });
    let mut story = Story { overlay: &shown.overlay, frame: shown.frame, lines: Vec::new() };
    story.inputs(history.scope(&[])?, &NodePath::default(), cloud, 0);

    let mut clicked = None;
    ScrollArea::vertical().auto_shrink(false).content_margin(6).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = 18.0;
        ui.spacing_mut().button_padding.y = 1.0;
        ui.columns_const(|[left, right]| {
            for line in &story.lines {
                if line.show(left) {
                    clicked = Some(line.node.clone());
                }
            }
            attributes(right, shown, &trace.particle);
        });
    });
    clicked
}

fn attributes(ui: &mut Ui, shown: &Snapshot, particle: &Particle) {
    let Some((cloud, row)) = particle.find(&shown.state) else {
        ui.weak("It is not alive at the end of this frame.");
        return;
    };
    let plain = cloud.attributes().filter_map(|attribute| {
        Some((&*attribute.name, values::text(cloud.value(&attribute.name, row)?)))
    });
    let arrays = cloud.array_attributes();
    let arrays = arrays.map(|(name, of)| (name, values::list_text(of.values(row), MOST_ELEMENTS)));
    for (name, text) in plain.chain(arrays) {
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(name).weak().size(11.5));
            ui.add(egui::Label::new(RichText::new(text).size(11.5)).wrap());
        });
    }
}

impl Line {
    /// Returns whether it was clicked.
    fn show(&self, ui: &mut Ui) -> bool {
        let format = |colour| TextFormat::simple(FontId::proportional(12.0), colour);
        let (mut text, indent) = (LayoutJob::default(), 10.0 * self.depth.min(8) as f32);
        match &self.telling {
            Telling::Operands => text.append(&self.title, indent, format(theme::TRACE)),
            Telling::Answer(answer) => {
                text.append(&format!("{}: ", self.title), indent, format(theme::TEXT_WEAK));
                text.append(answer, 0.0, format(theme::type_colour(Type::Bool)));
            }
            Telling::Step => text.append(&self.title, indent, format(theme::TEXT)),
        }
        let line = Button::selectable(false, (text, egui::Atom::grow())).truncate();
        ui.add(line.min_size([ui.available_width(), 18.0].into())).clicked()
    }
}

/// Follows the execute wires that the particle took.
struct Story<'a> {
    overlay: &'a Overlay,
    frame: u32,
    lines: Vec<Line>,
}

impl Story<'_> {
    /// Tells of what ran through the execute inputs of the node `id`.
    fn inputs(&mut self, scope: Scope, place: &NodePath, id: &str, depth: usize) -> Option<()> {
        let (node, ty) = (scope.node(id)?, scope.type_of(id)?);
        let ports = ty.inputs.iter().filter(|port| port.ty == Type::Execute);
        for source in ports.filter_map(|port| node.wires.get(&port.id)).flatten() {
            let has_run = self.overlay.taken.as_ref()?.contains(&place.join(&source.node));
            if has_run && self.lines.len() < MOST_LINES && depth < 4 * limits::NESTING {
                self.step(scope, place, &source.node, depth);
            }
        }
        Some(())
    }

    fn step(&mut self, scope: Scope, place: &NodePath, id: &str, depth: usize) -> Option<()> {
        let (node, ty) =
            (scope.node(id).filter(|node| node.ty != Node::INPUTS)?, scope.type_of(id)?);
        let path = place.join(id);
        if ["Display", "Check"].contains(&&*ty.category) {
            return None;
        }
        let first_line = self.lines.len();
        let branches = ty.inputs.iter().filter(|port| port.ty == Type::Execute).count() > 1;
        let decides = |ty| ty == Type::Bool || (branches && ty == Type::Integer);
        let conditions = ty.inputs.iter().filter(|port| decides(port.ty));
        let conditions: Vec<&Source> =
            conditions.filter_map(|port| node.wires.get(&port.id)?.first()).collect();
        // An If is told by its condition alone, so that a chain of them reads as a list.
        let is_told = !branches || conditions.is_empty() || scope.enter(id).is_some();
        if is_told {
            let title = widgets::telling_title(scope, id);
            self.lines.push(Line { depth, node: path.clone(), title, telling: Telling::Step });
        }
        let depth = depth + usize::from(is_told);
        for condition in conditions {
            self.ask(scope, place, condition, depth);
        }
        if let Some(inner) = scope.enter(id) {
            let mut outputs =
                inner.graph().nodes.iter().filter(|(_, node)| node.ty == Node::OUTPUTS);
            self.inputs(inner, &path, outputs.next()?.0, depth);
        }
        self.inputs(scope, place, id, depth);
        // An emitter runs for the whole cloud, but concerns a particle only at its birth.
        if ty.find_input(Port::ON_BIRTH).is_some() && self.lines.len() == first_line + 1 {
            self.lines.pop();
        }
        Some(())
    }

    /// Tells of a condition, and its answer.
    fn ask(&mut self, scope: Scope, place: &NodePath, source: &Source, depth: usize) -> Option<()> {
        let (node, port) = (place.join(&source.node), scope.output(source)?);
        let answer = self.overlay.values.get(&(node.clone(), port.id))?.clone();
        let title = match scope.type_of(&source.node)?.outputs.len() {
            _ if scope.node(&source.node)?.ty == Node::INPUTS => port.label,
            1 => widgets::telling_title(scope, &source.node),
            _ => format!("{} › {}", scope.title(&source.node), port.label),
        };
        self.lines.push(Line { depth, node, title, telling: Telling::Answer(answer) });
        self.operands(scope, place, &source.node, depth + 1)
    }

    /// Tells what a node that gives only an answer was given. The conditions among that are told in turn.
    fn operands(&mut self, scope: Scope, place: &NodePath, id: &str, depth: usize) -> Option<()> {
        let (node, ty, path) = (scope.node(id)?, scope.type_of(id)?, place.join(id));
        if ty.outputs.len() > 1 || self.lines.len() >= MOST_LINES {
            return None;
        }
        // The search knows a comparison by its sign, and that goes between its first two inputs.
        let sign = ty.aliases.iter().find(|alias| alias.chars().all(|it| "<>=!".contains(it)));
        let mut operands = Vec::new();
        for port in &ty.inputs {
            let own = if sign.is_some() && operands.len() < 2 { "" } else { &port.label };
            let typed =
                |value: &Literal| Datum::from_literal(value, port.ty).ok().map(values::text);
            let seen = |output| self.overlay.values.get(&output).cloned();
            let (name, value) = match Holds::of(node, port) {
                Holds::Wire(source) if port.ty == Type::Bool => {
                    self.ask(scope, place, &source, depth);
                    continue;
                }
                Holds::Wire(source) => {
                    let Some(output) = scope.output(&source) else { continue };
                    let name = match own {
                        "" if scope.node(&source.node)?.ty == Node::INPUTS => output.label,
                        "" => widgets::telling_title(scope, &source.node),
                        own => own.into(),
                    };
                    (name, seen((place.join(&source.node), output.id)))
                }
                Holds::Attribute(name) => (name, seen(input_path(path.clone(), &port.id))),
                Holds::Parameter(name) => {
                    let parameter = scope.document.parameters.get(&name)?;
                    let name = if parameter.is_private { own.into() } else { name };
                    (name, typed(&parameter.at(self.frame.into())))
                }
                Holds::Value(value) if own.is_empty() || node.gives(&port.id) => {
                    (own.into(), typed(&value))
                }
                Holds::Value(_) | Holds::Nothing => continue,
            };
            operands.extend(value.map(|value| format!("{name} {value}").trim_start().to_owned()));
        }
        if let (Some(sign), [a, b, ..]) = (sign, &operands[..]) {
            let compared = format!("{a} {sign} {b}");
            operands.splice(..2, [compared]);
        }
        let title = Some(operands.join("; ")).filter(|title| !title.is_empty())?;
        self.lines.push(Line { depth, node: path, title, telling: Telling::Operands });
        Some(())
    }
}
