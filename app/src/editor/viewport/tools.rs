//! What the pointer does in the viewport, and the controls that choose it.

use eframe::egui::{self, CursorIcon, Response, Ui};
use floe_graph_core::document::Event;
use floe_graph_core::edit::Command;

use super::Scene;
use super::lens::Lens;
use super::paint::{self, Brush};
use super::route::Route;
use crate::editor::theme;

/// More selected nodes than this would bury the scene in handles.
pub const MOST_WITH_HANDLES: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Trace,
    Route,
    Paint,
    Interact,
}

#[derive(Default)]
pub struct Tools {
    pub tool: Tool,
    route: Route,
    brush: Brush,
}

impl Tools {
    pub fn chooser(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let has_grid = paint::grid(scene).is_some();
        let is_of_use = |tool| match tool {
            Tool::Paint => has_grid,
            Tool::Interact => scene.player.compiled().hears_events,
            Tool::Trace | Tool::Route => true,
        };
        if !is_of_use(self.tool) {
            self.tool = Tool::Trace;
        }
        ui.spacing_mut().item_spacing.x = 2.0;
        for (tool, label, hint) in [
            (
                Tool::Trace,
                "Select",
                "Click a particle or a voxel to trace it. Drag to move the camera.",
            ),
            (Tool::Route, "Route", "Draw the points of a curve."),
            (Tool::Paint, "Paint", "Paint walls and grains on a Cell Grid."),
            (Tool::Interact, "Interact", "Send clicks and keys to the graph's Event nodes."),
        ] {
            let button = egui::Button::selectable(self.tool == tool, label);
            let button = ui.add_enabled(is_of_use(tool), button);
            if button.on_hover_text(hint).on_disabled_hover_text(hint).clicked() {
                self.tool = tool;
            }
        }
    }

    pub fn work(&mut self, ui: &Ui, response: &Response, lens: &Lens, scene: &mut Scene) {
        if self.tool != Tool::Trace && response.hovered() {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
        match self.tool {
            Tool::Trace => {
                if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
                    scene.looking.particle = lens.pick(at, scene.shown);
                }
            }
            Tool::Route => self.route.work(ui, response, lens, scene),
            Tool::Paint => self.brush.work(ui, response, lens, scene),
            Tool::Interact => record_events(ui, response, lens, scene),
        }
    }

    /// The tool's hint and settings, under the picture.
    pub fn options(&mut self, ui: &mut Ui, scene: &mut Scene) {
        if self.tool == Tool::Trace {
            return;
        }
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(6);
        let strip = egui::Panel::bottom("tool options").resizable(false).frame(frame);
        strip.show_separator_line(false).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| match self.tool {
                Tool::Paint => self.brush.options(ui, scene),
                Tool::Interact => {
                    let events = scene.history.document().events.len();
                    if events > 0 && ui.button("Clear").clicked() {
                        scene.edit(Command::SetEvents(Vec::new()));
                    }
                    ui.weak("Clicks and keys are recorded, and play back. Escape stops.");
                }
                _ => _ = ui.weak("Drag to draw a new route, or click to add a point."),
            });
        });
    }
}

/// Records for the next frame, which no thread has started on, so that the past stays true.
fn record_events(ui: &Ui, response: &Response, lens: &Lens, scene: &mut Scene) {
    let Some(pointer) = response.hover_pos() else { return };
    let mut names = Vec::from_iter(response.clicked().then(|| "click".to_owned()));
    let key = |event: &egui::Event| match event {
        egui::Event::Key { modifiers, .. } if modifiers.command => None,
        egui::Event::Key { key, pressed: true, repeat: false, .. } => Some(key.name()),
        _ => None,
    };
    if !ui.ctx().text_edit_focused() {
        ui.input(|input| {
            names.extend(input.events.iter().filter_map(key).map(|key| format!("key:{key}")))
        });
    }
    let frame = scene.player.frame() + 1;
    for name in names {
        let position =
            lens.round_point(lens.surface(pointer, &scene.shown.list)).map(|part| part as f32);
        scene.edit(Command::RecordEvent(Event { frame, name, position, value: 1.0 }));
        if !scene.player.is_playing() {
            scene.player.seek(frame);
        }
    }
}
