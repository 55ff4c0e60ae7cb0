//! The list of what is wrong, each line leading to its node.

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, Button, FontId, ScrollArea, TextFormat, Ui};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::Fix;
use floe_graph_core::edit::{Command, History};

use super::player::{Compiled, Nan, Snapshot};
use super::{theme, widgets};

/// A file that has more is broken in some general way, which the first ones will show.
const MOST_LISTED: usize = 200;

#[derive(Clone)]
pub struct Fault {
    pub problem: Problem,
    /// Where in the run to look.
    pub nan: Option<Nan>,
    pub fix: Option<Fix>,
}

pub fn list(compiled: &Compiled, shown: Option<&Snapshot>) -> Vec<Fault> {
    let fault = |problem| Fault { fix: compiled.fixes.get(&problem).cloned(), nan: None, problem };
    let errors = compiled.problems.iter().chain(shown.and_then(|shown| shown.failure.as_ref()));
    let nan = shown.and_then(|shown| shown.nan.clone()).map(|nan| {
        let message = format!("makes the first NaN or infinity: {}", nan.place());
        let problem = Problem { node: nan.node.clone(), port: None, message };
        Fault { problem, nan: Some(nan), fix: None }
    });
    errors.cloned().map(fault).chain(nan).collect()
}

/// Returns the fault that was clicked.
pub fn show(ui: &mut Ui, faults: &[Fault], history: &mut History) -> Option<Fault> {
    if faults.is_empty() {
        widgets::placeholder(ui, "No problems.");
        return None;
    }
    let mut clicked = None;
    ScrollArea::vertical().auto_shrink(false).content_margin(6).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for fault in faults.iter().take(MOST_LISTED) {
            let Problem { node, port, message } = &fault.problem;
            let mut text = LayoutJob::default();
            let bold = TextFormat::simple(theme::bold(12.5), theme::ERROR);
            text.append(&place(history, node, port.as_deref()), 0.0, bold);
            let plain = TextFormat::simple(FontId::proportional(12.5), theme::TEXT);
            text.append(&format!("  {}", widgets::sentence(message)), 0.0, plain);
            let line = Button::selectable(false, (text, egui::Atom::grow())).wrap();
            if ui.add(line.min_size([ui.available_width(), 0.0].into())).clicked() {
                clicked = Some(fault.clone());
            }
            if let Some(Fix { label, port, value }) = fault.fix.clone()
                && ui.indent(node, |ui| ui.button(label)).inner.clicked()
            {
                // A refusal means that the node has gone since, and its problem with it.
                _ = history.apply(Command::SetInput { node: node.clone(), port, value, frame: 1 });
            }
        }
        if faults.len() > MOST_LISTED {
            ui.weak(format!("And {} more.", faults.len() - MOST_LISTED));
        }
    });
    clicked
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
