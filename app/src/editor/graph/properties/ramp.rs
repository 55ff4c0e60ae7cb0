//! The editor of a curve of one number against another.

use eframe::egui::emath::RectTransform;
use eframe::egui::{Align2, FontId, Pos2, Rect, Sense, Stroke, Ui, Vec2, pos2, vec2};
use floe_graph_core::base::types::Type;

use super::super::icons::Icon;
use super::fields::{bare_row, numbers, rest, tidy};
use crate::editor::theme;
use crate::editor::widgets::named;

const HEIGHT: f32 = 110.0;

/// Click to add a point, drag to move one, right click to remove one. Gives the changed points.
pub fn edit(ui: &mut Ui, name: &str, how: &str, old: Vec<[f64; 2]>) -> Option<Vec<[f64; 2]>> {
    let mut points = old.clone();
    let id = ui.id().with(name);
    let (rect, plot) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK);
    let plot =
        named(plot, name).on_hover_text("Click to add a point; right click one to remove it.");

    // The plot has y downwards, and keeps its scale for as long as a point is held.
    let flipped = |&[x, y]: &[f64; 2]| pos2(x as f32, -y as f32);
    let unit = Rect::from_min_max(pos2(0.0, -1.0), pos2(1.0, 0.0));
    let fitting = unit.union(Rect::from_points(&points.iter().map(flipped).collect::<Vec<_>>()));
    let (mut current, kept): (usize, Rect) =
        ui.data(|data| data.get_temp(id)).unwrap_or((0, fitting));
    let bounds = if ui.input(|input| input.pointer.primary_down()) { kept } else { fitting };
    let to_screen = RectTransform::from_to(bounds, rect.shrink(8.0));
    let from_screen = |at: Pos2| {
        let at = to_screen.inverse().transform_pos_clamped(at);
        [at.x, -at.y].map(|part| tidy(part.into()))
    };

    if let Some(point) = plot.interact_pointer_pos().filter(|_| plot.clicked()).map(from_screen) {
        current = points.partition_point(|other| other[0] <= point[0]);
        points.insert(current, point);
    }
    let mut remove = false;
    for (index, point) in points.iter_mut().enumerate() {
        let grip = Rect::from_center_size(to_screen * flipped(point), Vec2::splat(14.0));
        let grip = ui.interact(grip, id.with(index), Sense::CLICK | Sense::DRAG);
        let grip = named(grip, &format!("{name} point {}", index + 1));
        if let Some(at) = grip.interact_pointer_pos() {
            current = index;
            remove |= grip.secondary_clicked();
            *point = if grip.dragged() { from_screen(at) } else { *point };
        }
    }
    current = current.min(points.len().saturating_sub(1));
    if let Some(point) = points.get_mut(current) {
        bare_row(ui, |ui| {
            remove |= Icon::Remove.button(ui, &format!("Remove point of {name}")).clicked();
            rest(ui, |ui| numbers(ui, name, point, Some(0.005)));
        });
        keep_order(&mut points, current);
    }
    if remove && points.len() > 1 {
        points.remove(current);
    }
    ui.data_mut(|data| data.insert_temp(id, (current, bounds)));

    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4.0, theme::WELL);
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let at = to_screen.to().lerp_inside(Vec2::splat(share));
        painter.hline(to_screen.to().x_range(), at.y, (1.0, theme::PANEL));
        painter.vline(at.x, to_screen.to().y_range(), (1.0, theme::PANEL));
    }
    let (corner, top) = (rect.min + vec2(12.0, 9.0), tidy((-bounds.top()).into()));
    painter.text(corner, Align2::LEFT_TOP, top, FontId::proportional(10.0), theme::TEXT_WEAK);
    let dots: Vec<Pos2> = points.iter().map(|point| to_screen * flipped(point)).collect();
    let curve: Vec<Pos2> =
        linear_pieces(&points, how).iter().map(|point| to_screen * flipped(point)).collect();
    if let Some((first, last)) = curve.first().zip(curve.last()) {
        let line =
            [&[pos2(rect.left(), first.y)], &curve[..], &[pos2(rect.right(), last.y)]].concat();
        painter.line(line, Stroke::new(1.6, theme::type_colour(Type::Scalar)));
    }
    for (index, &dot) in dots.iter().enumerate() {
        let colour = if index == current { theme::ACCENT } else { theme::TEXT };
        painter.circle(dot, 4.0, colour, Stroke::new(1.0, theme::WELL));
    }
    (points != old).then_some(points)
}

/// Rows that, joined by straight lines, look as `rows` do when they are joined as `how` says.
pub fn linear_pieces<const N: usize>(rows: &[[f64; N]], how: &str) -> Vec<[f64; N]> {
    let smooth = |step: i32| f64::from(step) / 12.0;
    let shares: Vec<[f64; 2]> = match how {
        "hold" => vec![[1.0, 0.0], [1.0, 1.0]],
        "smooth" => (1..=12).map(smooth).map(|x| [x, x * x * (3.0 - 2.0 * x)]).collect(),
        _ => vec![[1.0, 1.0]],
    };
    let between = |pair: &[[f64; N]], share: &[f64; 2]| {
        std::array::from_fn(|at| pair[0][at] + (pair[1][at] - pair[0][at]) * share[at.min(1)])
    };
    let pieces =
        rows.windows(2).flat_map(|pair| shares.iter().map(move |share| between(pair, share)));
    rows.first().copied().into_iter().chain(pieces).collect()
}

/// Stops the row at `index` from passing its neighbours in the first column.
pub fn keep_order<const N: usize>(rows: &mut [[f64; N]], index: usize) {
    let least = index.checked_sub(1).map_or(f64::MIN, |before| rows[before][0]);
    let most = rows.get(index + 1).map_or(f64::MAX, |after| after[0]);
    if least <= most {
        rows[index][0] = rows[index][0].clamp(least, most);
    }
}
