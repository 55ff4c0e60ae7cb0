//! The transport buttons and the ruler of frames.

use eframe::egui::{
    Align, Align2, Color32, DragValue, FontId, Layout, Painter, Rangef, Rect, Response, Sense,
    Shape, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2,
};
use floe_graph_core::base::limits;
use floe_graph_core::document::{Document, Settings};
use floe_graph_core::edit::{Command, History};

use super::action::Action;
use super::player::Player;
use super::{theme, widgets};

pub const HEIGHT: f32 = 42.0;

pub fn show(ui: &mut Ui, player: &mut Player, history: &mut History) -> Option<Action> {
    let settings = history.document().settings;
    let mut chosen = None;
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (label, action) in [
            ("Rewind", Action::ToStart),
            ("Step back", Action::StepBack),
            (if player.is_playing() { "Pause" } else { "Play" }, Action::PlayOrPause),
            ("Step forward", Action::StepForward),
            ("Go to the end", Action::ToEnd),
        ] {
            let hint = format!("{label} ({})", action.shortcut(ui.ctx()));
            if button(ui, &action, player.is_playing(), label).on_hover_text(hint).clicked() {
                chosen = Some(action);
            }
        }
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.add_space(8.0);
        if let Some(frame) = frame_field(ui, "Current frame", player.frame(), 1) {
            player.seek(frame);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.toggle_value(&mut player.repeats, "Repeat")
                .on_hover_text("At the last frame, start again.");
            let last =
                frame_field(ui, "End of the timeline", settings.last_frame, settings.first_frame);
            if let Some(last_frame) = last {
                _ = history.drag(Command::SetSettings(Settings { last_frame, ..settings }));
            }
            ruler(ui, player, history.document());
        });
    });
    chosen
}

/// Returns the new number, if the user gave one.
fn frame_field(ui: &mut Ui, label: &str, frame: u32, least: u32) -> Option<u32> {
    let mut edited = frame;
    let field = DragValue::new(&mut edited).range(least..=limits::FRAMES).speed(0.5);
    let field = field.clamp_existing_to_range(false).update_while_editing(false);
    widgets::named(ui.add_sized([54.0, 24.0], field), label).on_hover_text(label);
    (edited != frame).then_some(edited)
}

/// Where frames lie along the ruler.
struct Scale {
    x: Rangef,
    first: u32,
    last: u32,
}

impl Scale {
    fn points_per_frame(&self) -> f64 {
        f64::from(self.x.span().max(1.0)) / f64::from((self.last - self.first).max(1))
    }

    fn x_of(&self, frame: impl Into<f64>) -> f32 {
        let along = (frame.into() - f64::from(self.first)) * self.points_per_frame();
        self.x.clamp(self.x.min + along as f32)
    }

    fn frame_at(&self, x: f32) -> u32 {
        let along = (f64::from(x - self.x.min) / self.points_per_frame()).round() as u32;
        self.first.saturating_add(along).min(self.last)
    }

    /// The least of 1, 2, 5, 10, 20 … frames that spans `points`.
    fn round_step(&self, points: f64) -> u32 {
        let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|step| step * 10u32.pow(power)));
        steps.find(|&step| f64::from(step) * self.points_per_frame() >= points).unwrap_or(u32::MAX)
    }
}

fn ruler(ui: &mut Ui, player: &mut Player, document: &Document) {
    let size = vec2(ui.available_width().max(40.0), 30.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, player.frame().into(), "Timeline"));
    let Settings { first_frame: first, last_frame, .. } = document.settings;
    let scale = Scale { x: rect.x_range().shrink(16.0), first, last: last_frame.max(first) };
    if let Some(pointer) = response.interact_pointer_pos() {
        player.pause();
        player.seek(scale.frame_at(pointer.x));
    }

    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4, theme::WELL);
    let simulated = Rangef::new(scale.x.min, scale.x_of(player.simulated()));
    let strip = Rect::from_x_y_ranges(simulated, rect.bottom() - 3.0..=rect.bottom());
    painter.rect_filled(strip, 0, theme::ACCENT_FILL);
    let playhead = scale.x_of(player.frame());
    ticks(&painter, rect, &scale, playhead);
    marks(&painter, rect, &scale, document);
    if let Some(nan) = player.shown().and_then(|shown| shown.nan.as_ref()) {
        let under_labels = rect.center().y + 1.0..=rect.bottom();
        painter.vline(scale.x_of(nan.frame), under_labels, (3.0, theme::ERROR));
    }
    painter.vline(playhead, rect.y_range(), (2.0, theme::ACCENT));
    let head =
        [(-6.0, 0.0), (6.0, 0.0), (0.0, 7.0)].map(|(x, y)| pos2(playhead + x, rect.top() + y));
    painter.add(Shape::convex_polygon(head.into(), theme::ACCENT, Stroke::NONE));
}

fn ticks(painter: &Painter, rect: Rect, scale: &Scale, playhead: f32) {
    let labelled = scale.round_step(36.0 + 7.0 * f64::from(scale.last.max(1).ilog10()));
    let step = Some(labelled / 5).filter(|_| labelled.is_multiple_of(5)).unwrap_or(labelled);
    for frame in (scale.first.next_multiple_of(step)..=scale.last).step_by(step as usize) {
        let x = scale.x_of(frame).round() + 0.5;
        let has_label = frame.is_multiple_of(labelled);
        let top = rect.bottom() - if has_label { 12.0 } else { 7.0 };
        painter.vline(x, top..=rect.bottom() - 3.0, (1.0, theme::OUTLINE));
        let text =
            painter.layout_no_wrap(frame.to_string(), FontId::proportional(10.5), theme::TEXT_WEAK);
        let place = Align2::CENTER_TOP.anchor_size(pos2(x, rect.top() + 3.0), text.size());
        if has_label && rect.contains_rect(place) && !place.x_range().expand(4.0).contains(playhead)
        {
            painter.galley(place.min, text, theme::TEXT_WEAK);
        }
    }
}

/// Keyframes as diamonds, and recorded events as dots.
fn marks(painter: &Painter, rect: Rect, scale: &Scale, document: &Document) {
    let y = rect.bottom() - 8.0;
    for key in document.parameters.values().flat_map(|parameter| &parameter.keys) {
        let corners = [(0.0, -4.0), (4.0, 0.0), (0.0, 4.0), (-4.0, 0.0)];
        let corners = corners.map(|(dx, dy)| pos2(scale.x_of(key.frame) + dx, y + dy));
        painter.add(Shape::convex_polygon(corners.into(), theme::WARNING, Stroke::NONE));
    }
    let mut events: Vec<f32> =
        document.events.iter().map(|e| scale.x_of(e.frame).round()).collect();
    events.dedup();
    for x in events {
        painter.circle_filled(pos2(x, y), 2.5, theme::TRACE);
    }
}

/// A button with a picture. `label` names it for screen readers.
fn button(ui: &mut Ui, action: &Action, is_playing: bool, label: &str) -> Response {
    let is_main = *action == Action::PlayOrPause;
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
    let side = if matches!(action, Action::ToStart | Action::StepBack) { -1.0 } else { 1.0 };
    match action {
        Action::PlayOrPause if is_playing => _ = (bar(-4.5, -1.5), bar(1.5, 4.5)),
        Action::PlayOrPause => triangle(-4.0, 6.0, 6.0),
        Action::StepBack | Action::StepForward => {
            bar(-5.0 * side, -3.0 * side);
            triangle(-side, 6.0 * side, 5.0);
        }
        _ => {
            triangle(-7.0 * side, -side, 5.0);
            triangle(-side, 5.0 * side, 5.0);
            bar(5.0 * side, 7.0 * side);
        }
    }
    response
}
