//! The grid of cells. It scrolls by rows, since an `f32` of pixels cannot address millions of them.

use eframe::egui::{
    Align2, Color32, FontId, Rangef, Rect, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo,
    WidgetType, pos2, vec2,
};

use super::sheet::Column;
use crate::editor::theme;

const ROW: f32 = 19.0;
const HEADING: f32 = 22.0;
const SCROLL_BAR: f32 = 10.0;

pub enum Click {
    Heading(String),
    Row(usize),
}

#[derive(Default)]
pub struct Table {
    /// The line at the top. It may be between two.
    top: f64,
}

impl Table {
    pub fn scroll_to(&mut self, line: Option<usize>) {
        self.top = line.map_or(self.top, |line| line as f64 - 1.0);
    }

    /// `row_at` gives the cloud's row for each of `count` lines.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        columns: &[Column],
        count: usize,
        row_at: &dyn Fn(usize) -> usize,
        sort: &Option<(String, bool)>,
        marked: std::ops::Range<usize>,
    ) -> Option<Click> {
        let whole = ui.available_rect_before_wrap();
        let (area, bar) = whole.split_left_right_at_x(whole.right() - SCROLL_BAR);
        let in_view = f64::from((whole.height() - HEADING - 6.0).max(ROW) / ROW);
        if ui.rect_contains_pointer(whole) {
            self.top -= f64::from(ui.input(|input| input.smooth_scroll_delta.y) / ROW);
        }
        self.scroll_bar(ui, bar.with_min_y(bar.top() + HEADING), count as f64, in_view);
        let lines = self.top as usize..count.min((self.top + in_view) as usize + 2);

        let ui = &mut ui.new_child(UiBuilder::new().max_rect(area));
        let scrolled = ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            let widths: Vec<f32> = columns.iter().map(width).collect();
            let size = vec2(widths.iter().sum::<f32>().max(area.width()), area.height());
            let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
            let (head, body) = rect.split_top_bottom_at_y(rect.top() + HEADING);
            let y_of = |line: usize| body.top() + (line as f64 - self.top) as f32 * ROW;
            let (mut click, painter) = (None, ui.painter_at(body));
            for line in lines.clone() {
                let strip = Rect::from_x_y_ranges(body.x_range(), y_of(line)..=y_of(line) + ROW);
                let id = ui.id().with(line - lines.start);
                let row = ui.interact(strip.intersect(body), id, Sense::CLICK);
                let label = || format!("Row of {}", columns[0].text(row_at(line)));
                row.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, label()));
                let fill = match line % 2 {
                    _ if marked.contains(&row_at(line)) => theme::ACCENT_FILL,
                    _ if row.hovered() => theme::CONTROL,
                    0 => Color32::TRANSPARENT,
                    _ => ui.visuals().faint_bg_color,
                };
                painter.rect_filled(strip, 0, fill);
                click = row.clicked().then(|| Click::Row(row_at(line))).or(click);
            }
            ui.painter().rect_filled(head, 0, theme::RAISED);
            let mut left = rect.left();
            for (column, width) in columns.iter().zip(widths) {
                let x = Rangef::new(left, left + width);
                left = x.max;
                if !x.intersects(area.x_range()) {
                    continue;
                }
                if heading(ui, Rect::from_x_y_ranges(x, head.y_range()), column, sort) {
                    click = Some(Click::Heading(column.name.clone()));
                }
                let cells = painter.with_clip_rect(Rect::from_x_y_ranges(x, body.y_range()));
                for line in lines.clone() {
                    let is_finite = column.number(row_at(line)).is_finite();
                    let colour = if is_finite { theme::TEXT } else { theme::ERROR };
                    let (at, text) =
                        (pos2(x.max - 8.0, y_of(line) + ROW / 2.0), column.text(row_at(line)));
                    let (at, anchor) = match column.holds_arrays() {
                        true => (pos2(x.min + 12.0, at.y), Align2::LEFT_CENTER),
                        false => (at, Align2::RIGHT_CENTER),
                    };
                    cells.text(at, anchor, text, FontId::monospace(11.0), colour);
                }
            }
            click
        });
        scrolled.inner
    }

    fn scroll_bar(&mut self, ui: &Ui, track: Rect, count: f64, in_view: f64) {
        let furthest = (count - in_view).max(0.0);
        let length = (track.height() * (in_view / count.max(1.0)) as f32).max(24.0);
        let travel = (track.height() - length).max(1.0);
        let bar = ui.interact(track, ui.id().with("rows"), Sense::CLICK | Sense::DRAG);
        bar.widget_info(|| WidgetInfo::labeled(WidgetType::ScrollBar, true, "Rows"));
        if let Some(pointer) = bar.interact_pointer_pos() {
            self.top = f64::from((pointer.y - track.top() - length / 2.0) / travel) * furthest;
        }
        self.top = self.top.clamp(0.0, furthest);
        if furthest > 0.0 {
            let top = track.top() + travel * (self.top / furthest) as f32;
            let thumb = Rect::from_x_y_ranges(track.x_range().shrink(2.0), top..=top + length);
            ui.painter().rect_filled(thumb, 3, ui.style().interact(&bar).bg_fill);
        }
    }
}

fn width(column: &Column) -> f32 {
    let least = match &*column.name {
        _ if column.holds_arrays() => 270.0,
        "id" | "voxel.x" | "voxel.y" | "voxel.z" => 62.0,
        _ => 82.0,
    };
    (column.name.chars().count() as f32 * 6.2 + 26.0).max(least)
}

/// Returns whether it was clicked.
fn heading(ui: &Ui, rect: Rect, column: &Column, sort: &Option<(String, bool)>) -> bool {
    let response = ui.interact(rect, ui.id().with(&column.name), Sense::CLICK);
    let label = || format!("Sort by {}", column.name);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, label()));
    let (mark, colour) = match sort {
        Some((name, descending)) if *name == column.name => {
            (if *descending { "↓ " } else { "↑ " }, theme::ACCENT)
        }
        _ => ("", if response.hovered() { theme::TEXT_STRONG } else { theme::TEXT_WEAK }),
    };
    let (at, anchor) = match column.holds_arrays() {
        true => (rect.left_center() + vec2(12.0, 0.0), Align2::LEFT_CENTER),
        false => (rect.right_center() - vec2(8.0, 0.0), Align2::RIGHT_CENTER),
    };
    ui.painter().text(
        at,
        anchor,
        format!("{mark}{}", column.name),
        FontId::proportional(11.5),
        colour,
    );
    let underline = theme::type_colour(column.ty).gamma_multiply(0.55);
    ui.painter().hline(rect.x_range().shrink(3.0), rect.bottom() - 0.5, (1.0, underline));
    response.clicked()
}
