//! The editor of a colour gradient.

use eframe::egui::{Rect, Sense, Shape, Stroke, Ui, lerp, pos2, remap_clamp, vec2};

use super::super::icons::Icon;
use super::super::paint::{gradient_at, gradient_strip, on_screen};
use super::fields::{bare_row, colour, exact, number_field, rest, tidy};
use super::ramp::{keep_order, linear_pieces};
use crate::editor::theme;
use crate::editor::widgets::named;

const STRIP: f32 = 24.0;
const MARKER: f32 = 16.0;

/// Click to add a stop, drag to move one, right click to remove one. Gives the changed stops.
pub fn edit(ui: &mut Ui, name: &str, how: &str, old: Vec<[f64; 5]>) -> Option<Vec<[f64; 5]>> {
    let mut stops = old.clone();
    let id = ui.id().with(name);
    let size = vec2(ui.available_width(), STRIP + MARKER);
    let (rect, bar) = ui.allocate_exact_size(size, Sense::CLICK);
    let bar = named(bar, name).on_hover_text("Click to add a stop; right click one to remove it.");
    let strip = rect.shrink2(vec2(6.0, 0.0)).with_max_y(rect.top() + STRIP);
    let from_screen = |x: f32| tidy(remap_clamp(x, strip.x_range(), 0.0..=1.0).into());
    let to_screen = |x: f64| lerp(strip.x_range(), x.clamp(0.0, 1.0) as f32);

    let mut current: usize = ui.data(|data| data.get_temp(id)).unwrap_or(0);
    if let Some(at) = bar.interact_pointer_pos().filter(|_| bar.clicked()) {
        let x = from_screen(at.x);
        let [r, g, b, a] = gradient_at(&linear_pieces(&stops, how), x).map(tidy);
        current = stops.partition_point(|stop| stop[0] <= x);
        stops.insert(current, [x, r, g, b, a]);
    }
    let mut remove = false;
    for (index, stop) in stops.iter_mut().enumerate() {
        let middle = pos2(to_screen(stop[0]), strip.bottom() + MARKER / 2.0);
        let grip = Rect::from_center_size(middle, vec2(14.0, MARKER));
        let grip = ui.interact(grip, id.with(index), Sense::CLICK | Sense::DRAG);
        let grip = named(grip, &format!("{name} stop {}", index + 1));
        if let Some(at) = grip.interact_pointer_pos() {
            current = index;
            remove |= grip.secondary_clicked();
            stop[0] = if grip.dragged() { from_screen(at.x) } else { stop[0] };
        }
    }
    current = current.min(stops.len().saturating_sub(1));
    if let Some([x, parts @ ..]) = stops.get_mut(current) {
        bare_row(ui, |ui| {
            remove |= Icon::Remove.button(ui, &format!("Remove stop of {name}")).clicked();
            rest(ui, |ui| {
                number_field(ui, &format!("{name} position"), exact(x).speed(0.004), 64.0);
                colour(ui, &format!("{name} colour"), parts);
            });
        });
        keep_order(&mut stops, current);
    }
    if remove && stops.len() > 1 {
        stops.remove(current);
    }
    ui.data_mut(|data| data.insert_temp(id, current));

    gradient_strip(ui.painter(), strip, &linear_pieces(&stops, how));
    for (index, &[x, r, g, b, _]) in stops.iter().enumerate() {
        let tip = pos2(to_screen(x), strip.bottom() + 1.0);
        let corners = [[0.0, 0.0], [5.5, 5.0], [5.5, 13.0], [-5.5, 13.0], [-5.5, 5.0]];
        let corners = corners.iter().map(|&[dx, dy]| tip + vec2(dx, dy)).collect();
        let edge = if index == current { (2.0, theme::ACCENT) } else { (1.0, theme::TEXT_WEAK) };
        let fill = on_screen([r, g, b, 1.0]);
        ui.painter().add(Shape::convex_polygon(corners, fill, Stroke::from(edge)));
    }
    (stops != old).then_some(stops)
}
