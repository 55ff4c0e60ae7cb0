//! The editor of a value of each type.

use std::path::Path;

use eframe::egui::{self, Button, ComboBox, DragValue, ScrollArea, Ui, vec2};
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::Port;
use floe_graph_core::document::Literal;
use floe_graph_core::edit::{concrete_type, range_round};

use super::super::icons::Icon;
use super::super::paint::channels;
use super::fields::{
    bare_row, colour, differs, exact, number_field, numbers, rest, speed_at, text_field, tidy,
};
use super::{gradient, ramp};
use crate::editor::chooser::{Purpose, browse};
use crate::editor::file::saved_path;
use crate::editor::theme;
use crate::editor::widgets::{held, named};

/// Edits the part of a value that fits in the rest of a row. Gives the new value if it changed.
pub fn in_row(ui: &mut Ui, port: &Port, value: &Literal, folder: &Path) -> Option<Literal> {
    let (name, ty) = (port.label.as_str(), concrete_type(port.ty, value));
    if ty == Type::Path {
        return path(ui, name, value.as_text().unwrap_or(""), folder).map(Literal::from);
    }
    rest(ui, |ui| match ty {
        Type::Bool => {
            let mut on = *value == Literal::Bool(true);
            named(ui.checkbox(&mut on, ""), name).changed().then(|| on.into())
        }
        Type::Integer | Type::Scalar => slider(ui, port, value.as_number().unwrap_or(0.0)),
        Type::Vector | Type::Rotation => {
            let mut parts = value.as_numbers().unwrap_or([value.as_number().unwrap_or(0.0); 3]);
            let speed = if ty == Type::Rotation { Some(1.0) } else { None };
            numbers(ui, name, &mut parts, speed).then(|| parts.into())
        }
        Type::Colour => {
            let mut parts = channels(value).unwrap_or([1.0; 4]);
            colour(ui, name, &mut parts).then(|| parts.into())
        }
        Type::Choice if !port.choices.is_empty() => {
            choice(ui, name, value.as_text().unwrap_or(""), &port.choices).map(Literal::from)
        }
        Type::Text | Type::Choice => {
            text_field(ui, name, value.as_text().unwrap_or(""), "", 1).map(Literal::from)
        }
        _ => None,
    })
}

/// Edits the kinds of value that need the panel's whole width, under their row.
/// `how` is the interpolation of a ramp or gradient.
pub fn under_row(ui: &mut Ui, port: &Port, value: &Literal, how: &str) -> Option<Literal> {
    let name = &port.label;
    Some(match port.ty {
        Type::Ramp => ramp::edit(ui, name, how, value.as_rows().unwrap_or_default())?.into(),
        Type::Gradient => {
            gradient::edit(ui, name, how, value.as_rows().unwrap_or_default())?.into()
        }
        Type::Points => points(ui, name, value.as_rows().unwrap_or_default())?.into(),
        _ => return None,
    })
}

/// A number whose field fills up as it goes through the port's range.
fn slider(ui: &mut Ui, port: &Port, old: f64) -> Option<Literal> {
    let (mut value, width) = (old, ui.available_width());
    // The range follows the value, but holds still under the pointer.
    let range = port.range.filter(|[low, high]| low < high).map(|ends| range_round(ends, old));
    let is_held = ui.input(|input| input.pointer.any_down());
    let range = held(ui, ui.id().with(("range", &port.label)), is_held, range);
    let speed =
        range.map_or(speed_at(old), |[low, high]| (high - low) / f64::from(width.max(150.0)));
    let per = port.unit.strip_prefix('1').filter(|per| per.starts_with('/'));
    let unit = match port.unit.as_str() {
        "" | "°" => port.unit.clone(),
        unit => format!(" {}", per.unwrap_or(unit)),
    };
    let field = match port.ty {
        Type::Integer => DragValue::new(&mut value).speed(speed.max(0.1)).max_decimals(0),
        _ => exact(&mut value).speed(speed),
    };
    let response = number_field(ui, &port.label, field.suffix(unit), width);
    if let Some([low, high]) = range.filter(|_| !response.has_focus()) {
        if response.dragged() {
            value = value.clamp(low.min(old), high.max(old));
        }
        let share = ((value - low) / (high - low)).clamp(0.0, 1.0) as f32;
        let filled = response.rect.with_max_x(response.rect.left() + response.rect.width() * share);
        let painter = ui.painter().with_clip_rect(filled);
        painter.rect_filled(response.rect, 4.0, theme::ACCENT.gamma_multiply(0.2));
    }
    if port.ty == Type::Integer {
        value = value.round().clamp(i32::MIN.into(), i32::MAX.into());
    }
    differs(value, old).then(|| value.into())
}

/// A list to choose from, as wide as there is room.
pub fn choice(ui: &mut Ui, name: &str, now: &str, options: &[impl AsRef<str>]) -> Option<String> {
    let mut chosen = None;
    let list = ComboBox::from_id_salt(name).width(ui.available_width()).height(320.0).truncate();
    let list = list.selected_text(now.replace('_', " ")).show_ui(ui, |ui| {
        for option in options.iter().map(AsRef::as_ref) {
            if ui.selectable_label(option == now, option.replace('_', " ")).clicked() {
                chosen = Some(option.to_owned());
            }
        }
    });
    named(list.response, name);
    chosen
}

fn path(ui: &mut Ui, name: &str, saved: &str, folder: &Path) -> Option<String> {
    let button = ui.add(Button::new("…").min_size(vec2(24.0, 0.0))).on_hover_text("Choose a file");
    let picked = browse(&named(button, &format!("Choose {name}")), Purpose::Asset, folder);
    let typed = rest(ui, |ui| text_field(ui, name, saved, "Path of a file", 1));
    picked.map(|file| saved_path(&file, folder)).or(typed)
}

fn points(ui: &mut Ui, name: &str, mut rows: Vec<[f64; 3]>) -> Option<Vec<[f64; 3]>> {
    let (mut changed, mut removed) = (false, None);
    let height = ui.spacing().interact_size.y;
    let list = ScrollArea::vertical().id_salt(name).max_height(height * 8.0);
    list.show_rows(ui, height, rows.len(), |ui, visible| {
        for index in visible {
            let name = format!("{name} {}", index + 1);
            bare_row(ui, |ui| {
                ui.add_space(6.0);
                if Icon::Remove.button(ui, &format!("Remove {name}")).clicked() {
                    removed = Some(index);
                }
                rest(ui, |ui| {
                    let number = egui::RichText::new((index + 1).to_string()).small().weak();
                    ui.add_sized([26.0, height], egui::Label::new(number).truncate());
                    changed |= numbers(ui, &name, &mut rows[index], None);
                });
            });
        }
    });
    changed |= removed.map(|index| rows.remove(index)).is_some();
    ui.horizontal(|ui| {
        if ui.button("Add Point").clicked() {
            // It carries on the way that the last two went.
            rows.push(match rows[..] {
                [.., a, b] => [0, 1, 2].map(|axis| tidy(2.0 * b[axis] - a[axis])),
                [[x, y, z]] => [x + 1.0, y, z],
                [] => [0.0; 3],
            });
            changed = true;
        }
        if ui.add_enabled(!rows.is_empty(), Button::new("Clear")).clicked() {
            (rows, changed) = (Vec::new(), true);
        }
    });
    changed.then_some(rows)
}
