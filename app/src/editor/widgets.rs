//! Small pieces that several panels share.

use std::fmt::Display;

use eframe::egui::{
    self, Align, Button, Color32, Context, Id, Key, Layout, Modal, Modifiers, Pos2, Response,
    RichText, Ui, WidgetInfo, WidgetType, vec2,
};
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::{Duty, Port};
use floe_graph_core::document::Node;
use floe_graph_core::edit::Scope;

use super::theme;

/// A dialog over the dimmed window. Gives what `contents` gave, and whether Escape was pressed.
pub fn dialog<R>(ctx: &Context, id: Id, contents: impl FnOnce(&mut Ui) -> R) -> (R, bool) {
    let frame = egui::Frame::window(&ctx.global_style()).inner_margin(18);
    let modal = Modal::new(id).frame(frame).backdrop_color(Color32::from_black_alpha(140));
    let shown = modal.show(ctx, |ui| {
        ui.set_width(420.0);
        ui.spacing_mut().item_spacing.y = 8.0;
        contents(ui)
    });
    let escaped = !shown.any_popup_open
        && ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
    (shown.inner, escaped)
}

/// The button that a dialog leads to.
pub fn primary(text: &str) -> Button<'static> {
    let text = RichText::new(text).color(theme::TEXT_STRONG);
    Button::new(text).fill(theme::ACCENT_FILL).min_size(vec2(72.0, 0.0))
}

/// The foot of a dialog. Buttons are added from the right.
pub fn button_row<R>(ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(8.0);
    let size = vec2(ui.available_width(), 26.0);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding = vec2(12.0, 5.0);
        buttons(ui)
    })
    .inner
}

/// A [`button_row`] whose first is [`primary`]. Gives which of them were clicked.
pub fn buttons<const N: usize>(ui: &mut Ui, labels: [&str; N]) -> [bool; N] {
    let button = |at: usize| if at == 0 { primary(labels[0]) } else { Button::new(labels[at]) };
    button_row(ui, |ui| std::array::from_fn(|at| ui.add(button(at)).clicked()))
}

/// A row of controls along the top of a panel.
pub fn toolbar<R>(ui: &mut Ui, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 4));
    let inner = frame.show(ui, |ui| ui.horizontal_wrapped(controls).inner).inner;
    ui.add_space(-ui.spacing().item_spacing.y);
    inner
}

/// Fills a panel that has nothing to show.
pub fn placeholder(ui: &mut Ui, text: &str) {
    egui::Frame::new().inner_margin(12).show(ui, |ui| {
        ui.centered_and_justified(|ui| ui.weak(text));
    });
}

/// Names a control that has no label of its own, for screen readers.
pub fn named(control: Response, name: &str) -> Response {
    if !control.sense.is_focusable() {
        control.widget_info(|| WidgetInfo::new(WidgetType::Other));
    }
    control.ctx.accesskit_node_builder(control.id, |node| node.set_label(name));
    control
}

/// Gives `now`, or while `is_held` what that was when the hold began.
pub fn held<T: Clone + Send + Sync + 'static>(ui: &Ui, id: Id, is_held: bool, now: T) -> T {
    ui.data_mut(|data| {
        let kept = data.get_temp(id).filter(|_| is_held).unwrap_or(now);
        data.insert_temp(id, kept.clone());
        kept
    })
}

/// `1234567` becomes `1,234,567`.
pub fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// `1 row`, or `1,200 rows`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{} {thing}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// The engine's messages start small and have no full stop, so that they can follow a file's name.
pub fn sentence(message: impl Display) -> String {
    let message = message.to_string();
    let mut letters = message.trim_end().trim_end_matches('.').chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let text: String = first.chain(letters).collect();
    if text.ends_with('?') { text } else { text + "." }
}

/// A node's title with the name that it sets or gets, since `Set` alone says little.
pub fn telling_title(scope: Scope, id: &str) -> String {
    let unlabelled = scope.node(id).filter(|node| node.label.is_empty());
    match unlabelled.and_then(|node| node.values.get(Port::NAME)?.as_text()) {
        Some(name) => format!("{} {name}", scope.title(id)),
        None => scope.title(id),
    }
}

/// A step's title in a list of steps. A node that only runs others is known by the first of them.
pub fn step_title(scope: Scope, id: &str) -> String {
    let runs_others =
        |node: &&Node| node.label.is_empty() && scope.library.duty_of(node) == Some(Duty::Runs);
    let first = scope.node(id).filter(runs_others).and_then(|node| {
        let ports = &scope.library.get(&node.ty)?.inputs;
        let mut runs = ports.iter().filter(|port| port.ty == Type::Execute);
        runs.find_map(|port| node.wires.get(&port.id)?.first())
    });
    match first {
        Some(first) => format!("{}: {}", scope.title(id), telling_title(scope, &first.node)),
        None => telling_title(scope, id),
    }
}

/// From a point to the nearest of some joined straight pieces.
pub fn distance_to_line(point: Pos2, line: &[Pos2]) -> f32 {
    let to_segment = |ends: &[Pos2]| {
        let along = ends[1] - ends[0];
        let share = (point - ends[0]).dot(along) / along.length_sq().max(f32::EPSILON);
        point.distance_sq(ends[0] + along * share.clamp(0.0, 1.0))
    };
    line.windows(2).map(to_segment).fold(f32::INFINITY, f32::min).sqrt()
}
