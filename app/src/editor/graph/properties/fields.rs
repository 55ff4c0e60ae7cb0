//! The pieces that the properties panel is built of.

use eframe::egui::{
    Align, Color32, DragValue, FontSelection, Frame, Key, Label, Layout, Rect, Response, RichText,
    TextEdit, Ui, vec2,
};

use super::super::icons::Icon;
use super::super::paint::fitted;
use crate::editor::theme;
use crate::editor::widgets::{named, sentence};

pub fn heading(ui: &mut Ui, text: &str) {
    let text = RichText::new(text).font(theme::bold(13.0)).color(theme::TEXT_STRONG);
    ui.add(Label::new(text).truncate());
}

/// A rule, and a heading under it.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.separator();
    heading(ui, title);
}

pub fn note(ui: &mut Ui, text: &str) {
    if !text.is_empty() {
        ui.add(Label::new(RichText::new(text).size(12.0).weak()).wrap());
    }
}

/// A message in a tinted box.
pub fn alert(ui: &mut Ui, message: &str, colour: Color32) {
    let frame = Frame::new().fill(colour.gamma_multiply(0.12)).corner_radius(4).inner_margin(6);
    frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(RichText::new(sentence(message)).size(12.0).color(colour)).wrap());
    });
}

/// A label, and beside it whatever `body` adds from the right: first icons, then [`rest`].
pub fn row<R>(ui: &mut Ui, label: &str, tip: &str, body: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2((ui.available_width() * 0.36).clamp(64.0, 150.0), ui.spacing().interact_size.y);
    let row = ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            let label = ui.add(Label::new(label).truncate());
            if !tip.is_empty() {
                label.on_hover_text(tip);
            }
        });
        ui.with_layout(Layout::right_to_left(Align::Min), body).inner
    });
    row.inner
}

/// A [`row`] with no icons, which `body` fills from the left.
pub fn plain_row<R>(ui: &mut Ui, label: &str, tip: &str, body: impl FnOnce(&mut Ui) -> R) -> R {
    row(ui, label, tip, |ui| rest(ui, body))
}

/// A row without a label, which `body` fills from the right.
pub fn bare_row<R>(ui: &mut Ui, body: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Min), |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        body(ui)
    });
    row.inner
}

/// What is left of a row, from the left.
pub fn rest<R>(ui: &mut Ui, body: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), body).inner
}

/// Buttons that move item `index` of `count` up and down. Gives where it is to go.
pub fn order_buttons(ui: &mut Ui, name: &str, index: usize, count: usize) -> Option<usize> {
    let mut button = |icon: Icon, way: &str, enabled| {
        let label = format!("Move {name} {way}");
        ui.add_enabled_ui(enabled, |ui| icon.button(ui, &label)).inner.clicked()
    };
    let down = button(Icon::Down, "down", index + 1 < count).then_some(index + 1);
    button(Icon::Up, "up", index > 0).then(|| index - 1).or(down)
}

/// An arrow that opens and closes the details of `name`. Gives whether they are open.
pub fn disclosure(ui: &mut Ui, name: &str) -> bool {
    let id = ui.id().with(("open", name));
    let mut open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let icon = if open { Icon::Down } else { Icon::Right };
    if icon.button(ui, &format!("Details of {name}")).clicked() {
        open = !open;
        ui.data_mut(|data| data.insert_temp(id, open));
    }
    open
}

/// The details under a [`disclosure`].
pub fn details(ui: &mut Ui, body: impl FnOnce(&mut Ui)) {
    Frame::new().fill(theme::RAISED).corner_radius(5).inner_margin(7).show(ui, |ui| {
        ui.set_width(ui.available_width());
        body(ui);
    });
}

/// Gives the new text once the user has finished typing it. Escape throws it away.
pub fn text_field(ui: &mut Ui, name: &str, text: &str, hint: &str, rows: usize) -> Option<String> {
    let id = ui.id().with(name);
    let mut typed = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| text.to_owned());
    // A line that is not being typed in is painted here, so that it can end in an ellipsis.
    let is_resting = rows == 1 && !ui.memory(|memory| memory.has_focus(id));
    let field = match rows {
        1 => TextEdit::singleline(&mut typed).margin(vec2(5.0, 3.0)),
        _ => TextEdit::multiline(&mut typed).desired_rows(rows),
    };
    let field = field.text_color_opt(is_resting.then_some(Color32::TRANSPARENT));
    let field = field.id(id).hint_text(hint.to_owned()).desired_width(ui.available_width());
    let mut response = named(ui.add(field), name);
    if is_resting && paint_line(ui, response.rect.shrink2(vec2(5.0, 0.0)), &typed) {
        response = response.on_hover_text(&typed);
    }
    if ui.memory(|memory| memory.has_focus(response.id)) {
        ui.data_mut(|data| data.insert_temp(id, typed));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (typed != text && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(typed)
}

/// A path that is too long loses its folders first. Gives whether anything was left out.
fn paint_line(ui: &Ui, room: Rect, text: &str) -> bool {
    let (font, colour) = (FontSelection::Default.resolve(ui.style()), ui.visuals().text_color());
    let fit = |text: &str| fitted(ui.painter(), text, font.clone(), colour, room.width(), 1);
    let whole = fit(text);
    let is_cut = whole.elided;
    let name = text.rsplit_once('/').filter(|_| is_cut && !text.contains(' '));
    let line = name.map_or(whole, |(_, name)| fit(&format!("…/{name}")));
    ui.painter().galley(room.left_center() - vec2(0.0, line.size().y / 2.0), line, colour);
    is_cut
}

/// A number to drag or type, `width` wide. Gives whether it changed.
pub fn number_field(ui: &mut Ui, name: &str, field: DragValue, width: f32) -> Response {
    let field = field.update_while_editing(false).clamp_existing_to_range(false);
    let size = vec2(width.max(24.0), ui.spacing().interact_size.y);
    let response = ui.scope(|ui| {
        ui.spacing_mut().interact_size.x = size.x;
        ui.spacing_mut().button_padding.x = 3.0;
        ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Truncate);
        ui.add_sized(size, field)
    });
    named(response.inner, name)
}

/// The two ends of a slider, or none. Gives the new range if it changed.
pub fn range_row(ui: &mut Ui, name: &str, range: Option<[f64; 2]>) -> Option<Option<[f64; 2]>> {
    let mut edited = range;
    row(ui, "Range", "The slider's ends. Values outside them can still be typed.", |ui| {
        let Some([low, high]) = &mut edited else {
            return edited = rest(ui, |ui| ui.button("Add Range")).clicked().then_some([0.0, 1.0]);
        };
        let remove = Icon::Remove.button(ui, &format!("Remove range of {name}")).clicked();
        rest(ui, |ui| {
            let width = (ui.available_width() - 3.0) / 2.0;
            let field = exact(low).speed(0.01).range(f64::MIN..=*high - 1e-6);
            number_field(ui, &format!("Low end of {name}"), field, width);
            let field = exact(high).speed(0.01).range(*low + 1e-6..=f64::MAX);
            number_field(ui, &format!("High end of {name}"), field, width);
        });
        edited.take_if(|_| remove);
    });
    (edited != range).then_some(edited)
}

/// Rounds what a pointer gave, so that files stay readable.
pub fn tidy(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

/// A number in as few digits as say all of it, which egui would round to suit the drag's speed.
pub fn exact(value: &mut f64) -> DragValue<'_> {
    DragValue::new(value).custom_formatter(|number, _| in_full(number))
}

/// With as many decimals as fit in so many letters, and more if it would else seem to be 0.
fn in_letters(number: f64, letters: usize) -> String {
    let rounded =
        (0..=9).rev().map(|digits| (number * 10f64.powi(digits)).round() / 10f64.powi(digits));
    let mut texts = rounded.filter(|&rounded| rounded != 0.0).map(in_full).peekable();
    let shortest = std::iter::from_fn(|| texts.next_if(|text| text.len() > letters)).last();
    texts.next().or(shortest).unwrap_or_else(|| in_full(number))
}

/// A number that is entered again as it was shown has lost its last digits, and is no change.
pub fn differs(new: f64, old: f64) -> bool {
    new != old && in_full(new) != in_full(old)
}

fn in_full(number: f64) -> String {
    match number.abs() {
        size if size >= 1e9 || (size > 0.0 && size < 1e-5) => format!("{number:e}"),
        _ => ((number * 1e9).round() / 1e9).to_string(),
    }
}

/// How much a number changes for each point that it is dragged, if it has no range.
pub fn speed_at(value: f64) -> f64 {
    (value.abs() * 0.005).max(0.01)
}

/// Two or three numbers side by side. Gives whether one changed.
pub fn numbers(ui: &mut Ui, name: &str, parts: &mut [f64], speed: Option<f64>) -> bool {
    let (before, count) = (parts.to_vec(), parts.len() as f32);
    let gaps = ui.spacing().item_spacing.x * (count - 1.0);
    let width = ((ui.available_width() - gaps) / count).floor();
    for (part, letter) in parts.iter_mut().zip(["x", "y", "z"]) {
        let speed = speed.unwrap_or(speed_at(*part));
        let name = format!("{name} {letter}");
        // Decimals that do not fit, as between two keys, show only while the number is typed in.
        let (ctx, key) = (ui.ctx().clone(), ui.id().with(("field", &name)));
        let field = DragValue::new(part).speed(speed).custom_formatter(move |number, _| {
            let id = ctx.data(|data| data.get_temp(key));
            let is_typed_in = id.is_some_and(|id| ctx.memory(|memory| memory.has_focus(id)));
            if is_typed_in { in_full(number) } else { in_letters(number, (width / 7.5) as usize) }
        });
        let id = number_field(ui, &name, field, width).id;
        ui.data_mut(|data| data.insert_temp(key, id));
    }
    parts.iter().zip(before).any(|(&new, old)| differs(new, old))
}

/// A swatch that opens a picker. The parts are in linear light, with a straight alpha.
pub fn colour(ui: &mut Ui, name: &str, parts: &mut [f64; 4]) -> bool {
    // The picker stops at white, so a brighter colour is shown scaled and keeps its scale.
    let scale = parts[..3].iter().copied().fold(1.0, f64::max);
    let scales = [scale, scale, scale, 1.0];
    let mut picked = [0, 1, 2, 3].map(|part| (parts[part] / scales[part]).clamp(0.0, 1.0) as f32);
    let button = ui.scope(|ui| {
        ui.spacing_mut().interact_size.x = ui.available_width();
        ui.color_edit_button_rgba_unmultiplied(&mut picked)
    });
    let changed = named(button.inner, name).changed();
    if changed {
        *parts = [0, 1, 2, 3].map(|part| tidy(f64::from(picked[part]) * scales[part]));
    }
    changed
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_loses_only_the_decimals_that_do_not_fit() {
        let texts = [1.657887517, -0.2331961, 0.5, 0.0, 1234567.8, 0.000123456]
            .map(|it| super::in_letters(it, 5));
        assert_eq!(texts, ["1.658", "-0.23", "0.5", "0", "1234568", "0.0001"]);
    }
}
