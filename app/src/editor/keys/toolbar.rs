//! The controls above the keys.

use eframe::egui::{Button, DragValue, RichText, Ui};
use floe_graph_core::base::limits;
use floe_graph_core::document::{Document, Ease, title_case};

use super::edits::Fate;
use super::{Desk, Keys, value_of};
use crate::editor::theme;
use crate::editor::widgets::named;

impl Keys {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, desk: &mut Desk, document: &Document) {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.selectable_value(&mut self.shows_curves, false, "Dope Sheet");
        ui.selectable_value(&mut self.shows_curves, true, "Curves");
        let letters = if self.shows_curves { &["X", "Y", "Z"][..] } else { &[] };
        // Curves often lie on one another, and then only the topmost can be taken hold of.
        for (part, letter) in letters.iter().enumerate() {
            let text = RichText::new(*letter).color(theme::AXES[part]);
            let button = ui.add(Button::selectable(self.part == Some(part), text).small());
            if button.on_hover_text("Shows only this component.").clicked() {
                (self.part, self.view) = (Some(part).filter(|_| self.part != Some(part)), None);
                self.selection.retain(|point| point.part == part);
            }
        }
        ui.add_space(6.0);
        let keys = document.parameters.values().flat_map(|parameter| &parameter.keys);
        let (frames, now) = (keys.map(|key| key.frame.round().max(1.0)), desk.frame());
        let before = frames.clone().filter(|&frame| frame < now).reduce(f64::max);
        let after = frames.filter(|&frame| frame > now).reduce(f64::min);
        for (sign, label, frame) in [("‹", "Previous key", before), ("›", "Next key", after)] {
            let button = named(ui.add_enabled(frame.is_some(), Button::new(sign)), label);
            if button.on_hover_text(label).clicked() {
                desk.seek(frame.unwrap_or(now));
            }
        }
        ui.add_space(6.0);
        let Some(earliest) = self.earliest() else { return };

        let mut frame = earliest;
        let field = DragValue::new(&mut frame).range(0..=limits::FRAMES).speed(0.3).max_decimals(0);
        if number(ui, "Frame of the keys", field.clamp_existing_to_range(false))
            && frame != earliest
        {
            self.move_to(frame, Fate::Changed, desk, document);
        }
        let mut values = self.selection.iter().filter_map(|point| value_of(point, document));
        if let Some(old) = values.next().filter(|&first| values.all(|value| value == first)) {
            let mut value = old;
            let field = DragValue::new(&mut value).speed((0.005 * old.abs()).max(0.01));
            let field = field.custom_formatter(|number, _| (number as f32).to_string());
            if number(ui, "Value of the keys", field) && value as f32 != old as f32 {
                self.edit(desk, document, Fate::Changed, |picked| picked.change_value(|_| value));
            }
        }
        ui.menu_button("Ease", |ui| self.ease_menu(ui, desk, document));
    }

    fn ease_menu(&mut self, ui: &mut Ui, desk: &mut Desk, document: &Document) {
        let found = self.selection.iter().filter_map(|point| point.find(&document.parameters));
        let eases: Vec<Ease> = found.map(|(parameter, index)| parameter.keys[index].ease).collect();
        for (ease, name) in Ease::NAMES {
            if ui.radio(eases.iter().all(|&other| other == ease), title_case(name)).clicked() {
                self.edit(desk, document, Fate::Changed, |picked| picked.key.ease = ease);
            }
        }
        ui.separator();
        if ui
            .button("Automatic Tangents")
            .on_hover_text("Smooth, and never beyond the next key.")
            .clicked()
        {
            self.edit(desk, document, Fate::Changed, |picked| picked.key.slopes = None);
        }
        if ui.button("Level Tangents").clicked() {
            self.edit(desk, document, Fate::Changed, |picked| picked.change_slopes(|_| [0.0; 2]));
        }
        ui.separator();
        if ui.add(Button::new("Remove Keys").shortcut_text("Delete")).clicked() {
            self.edit(desk, document, Fate::Removed, |_| {});
        }
    }
}

fn number(ui: &mut Ui, label: &str, field: DragValue) -> bool {
    named(ui.add_sized([52.0, 22.0], field.update_while_editing(false)), label)
        .on_hover_text(label)
        .changed()
}
