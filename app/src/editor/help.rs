//! The list of shortcuts and gestures.

use eframe::egui::{self, RichText, ScrollArea, Ui};

use super::action::ACTIONS;
use super::{graph, keys, theme, viewport, widgets};

/// Returns whether the user closed it.
pub fn show(ui: &mut Ui) -> bool {
    let window = ui.ctx().content_rect().size();
    ui.set_width((window.x - 80.0).min(1140.0));
    ui.heading("Shortcuts");
    let owned = |rows: &[(&str, &'static str)]| -> Vec<(String, &str)> {
        rows.iter().map(|&(keys, effect)| (keys.into(), effect)).collect()
    };
    let keyed = ACTIONS.into_iter().filter(|(.., shortcut)| shortcut.is_some());
    let mut general =
        Vec::from_iter(keyed.map(|(action, label, _)| (action.shortcut(ui.ctx()), label)));
    general.dedup();
    // A shortcut with Shift is matched before its plain one, but is easier to find after it.
    for index in (1..general.len()).rev() {
        if general[index - 1].0.contains("Shift") {
            general.swap(index - 1, index);
        }
    }
    let commands = graph::Action::all().map(|action| (action.shortcut(), action.label()));

    let height = window.y - 160.0;
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.columns_const(|[first, second, third, fourth]| {
            section(first, "Anywhere", &general);
            section(second, "Keys in the graph", &commands);
            section(third, "Pointer in the graph", &owned(graph::GESTURES));
            section(fourth, "In the viewport", &owned(viewport::GESTURES));
            section(first, "In the Keys panel", &owned(keys::GESTURES));
        });
    });
    widgets::button_row(ui, |ui| {
        let closed = ui.add(widgets::primary("Close")).clicked();
        ui.weak(concat!("Floe ", env!("CARGO_PKG_VERSION")));
        closed
    })
}

fn section(ui: &mut Ui, title: &str, rows: &[(String, &str)]) {
    ui.add_space(6.0);
    ui.label(RichText::new(title).font(theme::bold(12.5)).color(theme::ACCENT));
    let width = ui.available_width() / 2.0 - 10.0;
    let grid = egui::Grid::new(title).min_col_width(width).max_col_width(width);
    grid.striped(true).min_row_height(18.0).show(ui, |ui| {
        for (keys, effect) in rows {
            ui.add(egui::Label::new(RichText::new(keys).strong()).wrap());
            ui.add(egui::Label::new(RichText::new(effect.trim_end_matches('…')).weak()).wrap());
            ui.end_row();
        }
    });
}
