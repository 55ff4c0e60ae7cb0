//! The tooltips of cards and ports.

use eframe::egui::{RichText, Sense, Ui, vec2};
use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::edit::Scope;

use super::super::Feedback;
use super::super::scene::{Card, Pin, Scene};
use super::card::port_shape;
use crate::editor::theme;
use crate::editor::widgets::sentence;

pub fn card_tip(ui: &mut Ui, card: &Card, scope: Scope, feedback: &Feedback) {
    if let Some(ty) = scope.type_of(&card.id) {
        ui.label(RichText::new(&ty.title).font(theme::bold(13.0)));
        if !ty.description.is_empty() {
            ui.label(&ty.description);
        }
    }
    for problem in feedback.problems_of(&card.path).take(3) {
        ui.colored_label(theme::ERROR, sentence(&problem.message));
    }
    if card.is_compound {
        ui.weak("Double click to look inside.");
    }
}

pub fn port_tip(ui: &mut Ui, scene: &Scene, pin: Pin, feedback: &Feedback) {
    let (port, flow) = (&scene.socket(pin).port, scene.flow(pin));
    let how_often = match flow.context.filter(|_| flow.ty != Type::Execute) {
        Some(Context::Constant) => ", one value",
        Some(Context::Step) => ", one value per step",
        Some(Context::Particle) => ", per particle or voxel",
        Some(Context::Neighbour) => ", per neighbour",
        Some(Context::Element) => ", an array",
        None => "",
    };
    ui.horizontal(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
        ui.painter().add(port_shape(flow, rect.center(), 4.2, theme::type_colour(flow.ty), true));
        ui.label(RichText::new(&port.label).font(theme::bold(13.0)));
        ui.weak(format!("{}{how_often}", flow.ty));
    });
    if !port.description.is_empty() {
        ui.label(&port.description);
    }
    let feeder = scene.wires.iter().find(|wire| wire.to == pin).map_or(pin, |wire| wire.from);
    if let Some(value) = feedback.overlay.values.get(&scene.output_path(feeder)) {
        ui.colored_label(theme::TRACE, value);
    }
    let problems = feedback.problems_of(&scene.cards[pin.card].path);
    for problem in problems.filter(|problem| problem.port.as_ref() == Some(&port.id)).take(3) {
        ui.colored_label(theme::ERROR, sentence(&problem.message));
    }
}
