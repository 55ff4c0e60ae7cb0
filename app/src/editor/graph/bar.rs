//! The strip above the canvas, with the breadcrumb and the clouds.

use eframe::egui::{Align, Button, Frame, Label, Layout, Margin, RichText, Ui, vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::document::Node;
use floe_graph_core::edit::History;

use super::{Action, GraphEditor};
use crate::editor::theme;

impl GraphEditor {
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
                let outline = ui.add(Button::selectable(self.outline.is_open, "Outline"));
                let hint =
                    format!("Clouds, comments and names. To find one: {}", Action::Find.shortcut());
                if outline.on_hover_text(hint).clicked() {
                    self.outline.toggle();
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.crumbs(ui, history));
            });
        });
        self.cloud_tabs(ui);
        ui.spacing_mut().item_spacing.y = spacing;
    }

    fn crumbs(&mut self, ui: &mut Ui, history: &History) {
        ui.shrink_clip_rect(ui.available_rect_before_wrap());
        let place = self.place.0.clone();
        let mut is_built_in = false;
        for depth in 0..=place.len() {
            let mut title = "Effect".to_owned();
            if let Some((id, outer)) = place[..depth].split_last()
                && let Some(scope) = history.scope(outer)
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
}
