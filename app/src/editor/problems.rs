//! The list of what is wrong, each line leading to its node.

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    self, Align2, Button, Color32, CursorIcon, FontId, Frame, Label, Rect, ScrollArea, Sense,
    TextFormat, Ui,
};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::Fix;
use floe_graph_core::compiler::library::Port;
use floe_graph_core::edit::{Command, History};
use floe_nodes::Advice;

use super::player::{Compiled, Nan, Snapshot};
use super::{theme, widgets};

/// A file that has more is broken in some general way, which the first ones will show.
const MOST_LISTED: usize = 200;

#[derive(Clone)]
pub struct Fault {
    pub problem: Problem,
    /// Where in the run to look.
    pub nan: Option<Nan>,
    /// What its button says, and does.
    pub fix: Option<(String, Command)>,
    /// The graph runs, but cannot do what it seems to mean.
    pub is_advice: bool,
}

pub fn list(compiled: &Compiled, shown: Option<&Snapshot>) -> Vec<Fault> {
    let fault = |problem: Problem| {
        let typed = compiled.fixes.get(&problem).cloned().map(|Fix { label, port, value }| {
            (label, Command::SetInput { node: problem.node.clone(), port, value, frame: 1 })
        });
        Fault { fix: typed, nan: None, problem, is_advice: false }
    };
    // Advice on a node that lacks a cloud stands for all that then goes wrong inside it.
    let explains = |advice: &Advice, error: &Problem| {
        let is_inside = error.node.0.len() > 1 || error.port.as_deref() == Some(Port::CLOUD);
        is_inside && error.node.lies_in(&advice.problem.node)
    };
    let (causes, advice): (Vec<_>, Vec<_>) = compiled.advice.iter().partition(|it| it.is_cause);
    let told = |Advice { problem, cure, is_cause }: &Advice| Fault {
        problem: problem.clone(),
        nan: None,
        fix: cure.clone(),
        is_advice: !is_cause,
    };
    let errors = compiled.problems.iter().chain(shown.and_then(|shown| shown.failure.as_ref()));
    let nan = shown.and_then(|shown| shown.nan.clone()).map(|nan| {
        let message = format!("makes the first NaN or infinity: {}", nan.place());
        let problem = Problem { node: nan.node.clone(), port: None, message };
        Fault { problem, nan: Some(nan), fix: None, is_advice: false }
    });
    let errors = errors.filter(|error| !causes.iter().any(|cause| explains(cause, error)));
    // Deep in a compound, an attribute is mostly unset because whatever sets it has failed.
    let follows =
        |error: &Problem| error.node.0.len() > 1 && error.message.starts_with("nothing sets");
    let has_origin = !compiled.problems.iter().all(follows);
    let errors = errors.filter(|error| !(has_origin && follows(error)));
    let errors = causes.iter().copied().map(told).chain(errors.cloned().map(fault));
    errors.chain(nan).chain(advice.into_iter().map(told)).collect()
}

/// Those that make a node red.
pub fn errors(faults: &[Fault]) -> Vec<Problem> {
    let errors = faults.iter().filter(|fault| !fault.is_advice && fault.nan.is_none());
    errors.map(|fault| fault.problem.clone()).collect()
}

/// What the user has clicked.
pub enum Wish {
    See(Fault),
    Mend(Command),
}

pub fn show(ui: &mut Ui, faults: &[Fault], history: &History) -> Option<Wish> {
    if faults.is_empty() {
        widgets::placeholder(ui, "No problems.");
        return None;
    }
    let mut clicked = None;
    ScrollArea::vertical().auto_shrink(false).content_margin(6).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for fault in faults.iter().take(MOST_LISTED) {
            let line = Button::selectable(false, (fault.text(history), egui::Atom::grow())).wrap();
            if ui.add(line.min_size([ui.available_width(), 0.0].into())).clicked() {
                clicked = Some(Wish::See(fault.clone()));
            }
            if fault.fix.is_some() {
                clicked = ui
                    .indent(&fault.problem.node, |ui| fault.offer_fix(ui))
                    .inner
                    .or(clicked.take());
            }
        }
        if faults.len() > MOST_LISTED {
            ui.weak(format!("And {} more.", faults.len() - MOST_LISTED));
        }
    });
    clicked
}

/// The first fault, along the foot of `area`, for when the list is out of sight.
pub fn banner(ui: &mut Ui, area: Rect, faults: &[Fault], history: &History) -> Option<Wish> {
    let fault = faults.first()?;
    let room = area.shrink(8.0);
    let banner = egui::Area::new(ui.id().with("first problem")).fade_in(false).constrain_to(room);
    let banner = banner.pivot(Align2::LEFT_BOTTOM).fixed_pos(room.left_bottom());
    let frame = Frame::popup(ui.style()).stroke((1.0, fault.colour().gamma_multiply(0.6)));
    let mut wish = None;
    let shown = banner.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.set_width(room.width().min(460.0) - frame.total_margin().sum().x);
            let line = ui.add(Label::new(fault.text(history)).wrap().sense(Sense::click()));
            if fault.fix.is_some() || faults.len() > 1 {
                ui.horizontal(|ui| {
                    wish = fault.offer_fix(ui);
                    if faults.len() > 1 {
                        ui.weak(format!("and {} more in Problems", faults.len() - 1));
                    }
                });
            }
            line.on_hover_cursor(CursorIcon::PointingHand).clicked()
        })
    });
    wish.or_else(|| shown.inner.inner.then(|| Wish::See(fault.clone())))
}

impl Fault {
    fn colour(&self) -> Color32 {
        if self.is_advice { theme::WARNING } else { theme::ERROR }
    }

    fn text(&self, history: &History) -> LayoutJob {
        let Problem { node, port, message } = &self.problem;
        let mut text = LayoutJob::default();
        let bold = TextFormat::simple(theme::bold(12.5), self.colour());
        text.append(&place(history, node, port.as_deref()), 0.0, bold);
        let plain = TextFormat::simple(FontId::proportional(12.5), theme::TEXT);
        text.append(&format!("  {}", widgets::sentence(message)), 0.0, plain);
        text
    }

    fn offer_fix(&self, ui: &mut Ui) -> Option<Wish> {
        let (label, command) = self.fix.as_ref()?;
        ui.add(widgets::primary(label)).clicked().then(|| Wish::Mend(command.clone()))
    }
}

/// `Compound › Node › Port`, as they are called on screen.
fn place(history: &History, node: &NodePath, port: Option<&str>) -> String {
    let mut scope = history.scope(&[]);
    let mut names = Vec::new();
    for (depth, id) in node.0.iter().enumerate() {
        names.push(scope.map_or_else(|| id.clone(), |scope| scope.title(id)));
        if let Some(port) = port.filter(|_| depth + 1 == node.0.len()) {
            let known = scope.and_then(|scope| scope.input(id, port));
            names.push(known.map_or_else(|| port.into(), |port| port.label));
        }
        scope = scope.and_then(|scope| scope.enter(id));
    }
    if names.is_empty() { "Document".into() } else { names.join(" › ") }
}
