//! The properties of the whole document, shown while nothing is selected.

use std::ops::RangeInclusive;

use eframe::egui::emath::Numeric;
use eframe::egui::{Button, DragValue, Label, ScrollArea, Ui};
use floe_graph_core::base::{NodePath, limits};
use floe_graph_core::document::Node;
use floe_graph_core::edit::{Command, Edit};

use super::super::icons::Icon;
use super::super::to_document;
use super::Panel;
use super::fields::{
    alert, bare_row, number_field, order_buttons, plain_row, rest, section, text_field,
};
use crate::editor::theme;

impl Panel<'_> {
    pub(super) fn document(&mut self, ui: &mut Ui) {
        for problem in self.feedback.problems.iter().filter(|it| it.node.0.is_empty()).take(5) {
            alert(ui, &problem.message, theme::ERROR);
        }
        self.parameters(ui);
        self.settings(ui);
        self.clouds(ui);
        self.events(ui);
        section(ui, "Description");
        let description = &self.scope.document.description;
        let typed = text_field(ui, "Description of the effect", description, "What it shows", 3);
        if let Some(text) = typed {
            self.command(Command::SetDescription(text));
        }
    }

    fn settings(&mut self, ui: &mut Ui) {
        section(ui, "Settings");
        let old = self.scope.document.settings;
        let mut new = old;
        let longest = limits::FRAMES.saturating_sub(old.pre_roll).max(old.first_frame);
        let tip = "The first frame shown or written. Simulation always starts at frame 1.";
        setting(ui, "First frame", tip, &mut new.first_frame, 1..=old.last_frame);
        setting(ui, "Last frame", "", &mut new.last_frame, old.first_frame..=longest);
        setting(ui, "Frame rate", "Frames in each second.", &mut new.fps, 0.01..=10_000.0);
        setting(ui, "Substeps", "Steps in each frame.", &mut new.substeps, 1..=limits::SUBSTEPS);
        let (tip, most) =
            ("Frames simulated before frame 1.", limits::FRAMES.saturating_sub(old.last_frame));
        setting(ui, "Pre-roll", tip, &mut new.pre_roll, 0..=most);
        let tip = "Another seed gives other random numbers.";
        setting(ui, "Seed", tip, &mut new.seed, 0..=u32::MAX);
        let tip = "Frames after which births and randomness repeat; 0 for never.";
        setting(ui, "Loop period", tip, &mut new.loop_period, 0..=limits::FRAMES);
        if new != old {
            self.adjust(Command::SetSettings(new));
        }
    }

    fn clouds(&mut self, ui: &mut Ui) {
        section(ui, "Clouds and Fields");
        let clouds = &self.scope.document.clouds;
        for (index, name) in clouds.iter().enumerate() {
            bare_row(ui, |ui| {
                if let Some(to) = order_buttons(ui, name, index, clouds.len()) {
                    self.command(Command::MoveCloud { from: index, to });
                }
                let button =
                    Button::new(format!("{}  {name}", index + 1)).frame_when_inactive(false);
                if rest(ui, |ui| ui.add(button.truncate())).clicked() {
                    self.editor.reveal(&NodePath(vec![name.clone()]));
                }
            });
        }
        let mut added = None;
        ui.horizontal(|ui| {
            for (label, ty) in [("Add Cloud", Node::CLOUD), ("Add Field", Node::FIELD)] {
                let hint = "Clouds and fields run in turn, from the top.";
                added = ui.button(label).on_hover_text(hint).clicked().then_some(ty).or(added);
            }
        });
        if let Some(ty) = added {
            let below = Some(self.editor.scene.bounds()).filter(|bounds| bounds.is_finite());
            let [x, y] = below.map_or([0, 0], |bounds| to_document(bounds.max));
            let made = self.edit(Edit::Add { node: Node::new(ty), at: [x - 100, y + 60] });
            made.into_iter().for_each(|made| self.editor.reveal(&NodePath(made)));
        }
    }

    fn events(&mut self, ui: &mut Ui) {
        let events = &self.scope.document.events;
        if events.is_empty() {
            return;
        }
        section(ui, "Recorded events");
        let height = ui.spacing().interact_size.y;
        let list = ScrollArea::vertical().id_salt("events").max_height(height * 6.0);
        list.show_rows(ui, height, events.len(), |ui, visible| {
            for index in visible {
                bare_row(ui, |ui| {
                    if Icon::Remove.button(ui, &format!("Remove event {}", index + 1)).clicked() {
                        let others = [&events[..index], &events[index + 1..]].concat();
                        self.command(Command::SetEvents(others));
                    }
                    let text = format!("Frame {}: {}", events[index].frame, events[index].name);
                    rest(ui, |ui| ui.add(Label::new(text).truncate()));
                });
            }
        });
        if ui.button("Remove All Events").clicked() {
            self.command(Command::SetEvents(Vec::new()));
        }
    }
}

fn setting<T: Numeric>(ui: &mut Ui, name: &str, tip: &str, value: &mut T, ends: RangeInclusive<T>) {
    let field = DragValue::new(value).range(ends).speed(0.2).min_decimals(0);
    let field = field.custom_formatter(|number, _| ((number * 1e3).round() / 1e3).to_string());
    plain_row(ui, name, tip, |ui| number_field(ui, name, field, ui.available_width()));
}
