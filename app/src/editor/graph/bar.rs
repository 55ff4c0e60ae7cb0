//! The strip above the canvas, with the breadcrumb, and the notice at its foot.

use std::fmt::Display;
use std::time::Duration;

use eframe::egui::{
    self, Align, Align2, Button, Color32, Frame, Label, Layout, Margin, RichText, Stroke, Ui, vec2,
};
use floe_graph_core::document::{Node, NodePath};
use floe_graph_core::edit::{History, Scope};

use super::{Action, GraphEditor};
use crate::editor::theme;

/// How long a notice stays, in seconds.
const NOTICE_TIME: f64 = 6.0;

/// A few words about what was just done, or could not be.
pub struct Notice {
    text: String,
    colour: Color32,
    /// When it was first drawn.
    since: Option<f64>,
}

impl Notice {
    pub fn refusal(why: impl Display) -> Self {
        Self { text: sentence(why), colour: theme::ERROR, since: None }
    }

    pub fn news(text: String) -> Self {
        Self { text, colour: theme::ACCENT, since: None }
    }
}

/// Messages start small and have no full stop, so that they can follow a file's name.
pub fn sentence(message: impl Display) -> String {
    let message = message.to_string();
    let mut letters = message.trim_end().trim_end_matches('.').chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let text: String = first.chain(letters).collect();
    if text.ends_with('?') { text } else { text + "." }
}

impl GraphEditor {
    pub(super) fn refuse(&mut self, why: impl Display) {
        self.notice = Some(Notice::refusal(why));
    }

    pub(super) fn bar(&mut self, ui: &mut Ui, history: &mut History) {
        let spacing = std::mem::take(&mut ui.spacing_mut().item_spacing.y);
        Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(6, 3)).show(ui, |ui| {
            let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
            ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                for action in [Action::FrameAll, Action::Tidy, Action::AddNode] {
                    let button = ui.add(Button::new(action.label()).frame_when_inactive(false));
                    if button.on_hover_text(format!("Key: {}", action.shortcut())).clicked() {
                        self.perform(action, ui.ctx(), history);
                    }
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.crumbs(ui, history));
            });
        });
        ui.spacing_mut().item_spacing.y = spacing;
    }

    fn crumbs(&mut self, ui: &mut Ui, history: &History) {
        ui.shrink_clip_rect(ui.available_rect_before_wrap());
        let place = self.place.0.clone();
        let mut is_built_in = false;
        for depth in 0..=place.len() {
            let mut title = "Effect".to_owned();
            if let Some((id, outer)) = place[..depth].split_last()
                && let Some(scope) = Scope::at(history.document(), history.library(), outer)
            {
                title = scope.title(id);
                is_built_in = scope.node(id).is_some_and(|node| !node.ty.starts_with(Node::LOCAL));
                ui.weak("/");
            }
            let colour = if depth == place.len() { theme::TEXT_STRONG } else { theme::ACCENT };
            let crumb = Button::new(RichText::new(title).color(colour)).frame_when_inactive(false);
            if ui.add(crumb.truncate()).clicked() {
                self.go_to(NodePath(place[..depth].into()));
            }
        }
        if is_built_in {
            let note = RichText::new("built in").small().weak();
            ui.add(Label::new(note).truncate()).on_hover_text("An edit makes a copy in this file.");
        }
    }

    pub(super) fn show_notice(&mut self, ui: &Ui) {
        let now = ui.input(|input| input.time);
        self.notice.take_if(|notice| now - *notice.since.get_or_insert(now) > NOTICE_TIME);
        let Some(notice) = &self.notice else { return };
        ui.ctx().request_repaint_after(Duration::from_secs(1));
        let area = egui::Area::new(ui.id().with(("notice", &notice.text))).interactable(false);
        let area = area.order(egui::Order::Foreground).pivot(Align2::CENTER_BOTTOM);
        area.fixed_pos(self.rect.center_bottom() - vec2(0.0, 12.0)).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).stroke(Stroke::new(1.0, notice.colour)).show(ui, |ui| {
                ui.set_max_width((self.rect.width() - 48.0).clamp(120.0, 560.0));
                ui.add(Label::new(&notice.text).wrap());
            });
        });
    }
}
