//! The bar along the top of the window.

use eframe::egui::{self, Align, Button, Layout, RichText, Ui};
use floe_graph_core::base::disk::folder_of;

use super::action::Action;
use super::dock::Panel;
use super::file::{Standing, stem};
use super::window::Editor;
use super::{graph, theme, widgets};

impl Editor {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.menu_button("File", |ui| self.file_menu(ui));
            if self.gallery.is_none() {
                ui.menu_button("Edit", |ui| self.edit_menu(ui));
                ui.menu_button("Playback", |ui| self.playback_menu(ui));
                ui.menu_button("Window", |ui| self.window_menu(ui));
            }
            ui.menu_button("Help", |ui| self.items(ui, &[Action::Help]));
            if self.gallery.is_none() {
                ui.add_space(20.0);
                ui.spacing_mut().item_spacing.x = 8.0;
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    self.status(ui);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.file_name(ui));
                });
            }
        });
    }

    fn items(&mut self, ui: &mut Ui, actions: &[Action]) {
        for action in actions {
            self.item(ui, action.label(), action.clone(), true);
        }
    }

    fn item(&mut self, ui: &mut Ui, label: &str, action: Action, enabled: bool) {
        ui.set_min_width(200.0);
        let button = Button::new(label).shortcut_text(action.shortcut(ui.ctx()));
        if ui.add_enabled(enabled, button).clicked() {
            self.actions.push(action);
        }
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        self.items(ui, &[Action::New, Action::Open, Action::OpenByPath]);
        ui.add_enabled_ui(!self.preferences.recent.is_empty(), |ui| {
            ui.menu_button("Open Recent", |ui| {
                for path in &self.preferences.recent {
                    let folder = folder_of(path).display().to_string();
                    if ui.add(Button::new(stem(path)).shortcut_text(folder)).clicked() {
                        self.actions.push(Action::OpenFile(path.clone()));
                    }
                }
            });
        });
        if self.gallery.is_none() {
            self.items(ui, &[Action::Gallery]);
            ui.separator();
            self.items(ui, &[Action::Save, Action::SaveAs, Action::SaveByPath]);
            self.item(ui, Action::Revert.label(), Action::Revert, self.file.path().is_some());
            let copies = ui.checkbox(&mut self.preferences.saves_copies, "Copy Files on Saving");
            let about = "Saving copies the files that the graph has newly taken from outside its \
                folder, so that the folder can be handed on.";
            self.preferences_changed |= copies.on_hover_text(about).changed();
            ui.separator();
            self.items(ui, &[Action::CollectInFolder, Action::CollectInArchive, Action::Export]);
        }
        ui.separator();
        self.items(ui, &[Action::Quit]);
    }

    fn edit_menu(&mut self, ui: &mut Ui) {
        let (history, shelf) = (&self.file.history, &self.graph.shelf);
        let steps =
            [(Action::Undo, shelf.undo_label(history)), (Action::Redo, shelf.redo_label(history))];
        for (action, step) in steps.map(|(action, step)| (action, step.map(str::to_owned))) {
            let label = format!("{} {}", action.label(), step.as_deref().unwrap_or_default());
            self.item(ui, label.trim_end(), action, step.is_some());
        }
        ui.separator();
        for action in graph::Action::all() {
            let button = Button::new(action.label()).shortcut_text(action.shortcut());
            if ui.add_enabled(self.graph.can(action), button).clicked() {
                self.graph.perform(action, ui.ctx(), &mut self.file.history);
                self.preferences.dock.reveal(Panel::Graph);
            }
        }
    }

    fn playback_menu(&mut self, ui: &mut Ui) {
        use Action::*;
        self.items(ui, &[PlayOrPause, StepBack, StepForward, ToStart, ToEnd]);
        ui.separator();
        self.item(ui, ClearEvents.label(), ClearEvents, !self.file.document().events.is_empty());
        ui.checkbox(&mut self.looking.costs, "Show Costs on the Graph");
        let plays = ui.checkbox(&mut self.preferences.play_on_opening, "Play Files on Opening");
        self.preferences_changed |= plays.changed();
        ui.menu_button("Memory for Scrubbing", |ui| {
            for megabytes in [256, 1024, 4096, 16384] {
                let label = match megabytes {
                    ..1024 => format!("{megabytes} MB"),
                    _ => format!("{} GB", megabytes / 1024),
                };
                let budget = &mut self.preferences.checkpoint_megabytes;
                self.preferences_changed |= ui.radio_value(budget, megabytes, label).changed();
            }
        });
    }

    fn window_menu(&mut self, ui: &mut Ui) {
        for panel in Panel::ALL {
            if ui.button(panel.title()).clicked() {
                self.preferences.dock.reveal(panel);
            }
        }
        ui.separator();
        self.items(ui, &[Action::Maximise, Action::ResetPanels]);
        ui.separator();
        egui::gui_zoom::zoom_menu_buttons(ui);
    }

    fn file_name(&self, ui: &mut Ui) {
        let name = RichText::new(self.file.name()).font(theme::bold(12.5));
        let name = ui.add(egui::Label::new(name).truncate());
        if let Some(path) = self.file.path() {
            name.on_hover_text(path.display().to_string());
        }
        if self.file.has_edits() {
            ui.weak("edited");
        }
        match self.file.standing() {
            Standing::Same => {}
            Standing::Changed => _ = ui.colored_label(theme::WARNING, "changed on disk"),
            Standing::Gone => _ = ui.colored_label(theme::WARNING, "deleted on disk"),
        }
    }

    /// From the right: what is on screen, and what is being worked on.
    fn status(&mut self, ui: &mut Ui) {
        if let Some(shown) = self.player.shown() {
            let cost = shown.step_time.as_secs_f64() * 1e3;
            let cost = format!("{cost:5.*} ms", if cost < 1.0 { 2 } else { 1 });
            let hint =
                "The time that one frame takes to simulate. Click to see each branch's share.";
            ui.toggle_value(&mut self.looking.costs, RichText::new(cost).monospace())
                .on_hover_text(hint);
            let [particles, voxels] = shown.rows();
            if voxels > 0 {
                ui.weak(widgets::counted(voxels, "voxel"));
            }
            if particles > 0 || voxels == 0 {
                ui.weak(widgets::counted(particles, "particle"));
            }
            if !shown.is_exact && !self.player.is_playing() && !self.player.is_busy() {
                let hint = "The graph was edited while it played, so this frame mixes the old \
                            graph and the new. Simulate it again from the start.";
                if ui.button("Simulate Again").on_hover_text(hint).clicked() {
                    self.player.seek(self.player.frame());
                }
            }
        }
        if let Some(frame) = self.player.progress() {
            ui.add_space(8.0);
            if ui.button("Cancel").on_hover_text("Stop at the frame reached so far.").clicked() {
                self.player.cancel();
            }
            let text = format!("Simulating frame {frame} of {}", self.player.frame());
            ui.colored_label(theme::ACCENT, text);
        }
    }
}
