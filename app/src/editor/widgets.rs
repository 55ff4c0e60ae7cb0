//! Small pieces that several panels share.

use eframe::egui::{
    self, Align, Button, Color32, Layout, Rect, Response, RichText, Sense, Shape, Stroke, Ui,
    WidgetInfo, WidgetType, pos2, vec2,
};

use super::theme;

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
    control.ctx.accesskit_node_builder(control.id, |node| node.set_label(name));
    control
}

/// `1234567` becomes `1,234,567`.
pub fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A message of the engine's, which starts in lower case, as a sentence.
pub fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    capital.chain(letters).chain((!message.ends_with(['.', '?'])).then_some('.')).collect()
}

#[derive(Clone, Copy)]
pub enum Icon {
    ToStart,
    Back,
    Play,
    Pause,
    Forward,
    ToEnd,
}

/// A button with a picture. `label` names it for screen readers.
pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    let is_main = matches!(icon, Icon::Play | Icon::Pause);
    let size = vec2(if is_main { 40.0 } else { 26.0 }, 26.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, label));
    let visuals = ui.style().interact(&response);
    let fill = match (is_main, response.hovered()) {
        (_, true) => visuals.bg_fill,
        (true, false) => theme::ACCENT_FILL,
        (false, false) => Color32::TRANSPARENT,
    };
    let (painter, ink) = (ui.painter(), visuals.text_color());
    painter.rect_filled(rect, 4, fill);

    let at = |x: f32, y: f32| pos2(rect.center().x + x, rect.center().y + y);
    let bar = |left, right| {
        painter.rect_filled(Rect::from_two_pos(at(left, -5.0), at(right, 5.0)), 0.5, ink);
    };
    let triangle = |base: f32, tip: f32, half: f32| {
        let half = half.copysign(tip - base);
        let corners = vec![at(base, -half), at(tip, 0.0), at(base, half)];
        painter.add(Shape::convex_polygon(corners, ink, Stroke::NONE));
    };
    let side = if matches!(icon, Icon::ToStart | Icon::Back) { -1.0 } else { 1.0 };
    match icon {
        Icon::Play => triangle(-4.0, 6.0, 6.0),
        Icon::Pause => _ = (bar(-4.5, -1.5), bar(1.5, 4.5)),
        Icon::Back | Icon::Forward => {
            bar(-5.0 * side, -3.0 * side);
            triangle(-side, 6.0 * side, 5.0);
        }
        Icon::ToStart | Icon::ToEnd => {
            triangle(-7.0 * side, -side, 5.0);
            triangle(-side, 5.0 * side, 5.0);
            bar(5.0 * side, 7.0 * side);
        }
    }
    response
}
