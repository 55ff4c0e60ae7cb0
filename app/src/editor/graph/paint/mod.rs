//! The picture of a scene. It is painted on the screen, not scaled onto it, so that text is sharp
//! at any zoom and can give way to larger titles in an overview.

mod card;
mod link;
mod overlay;
mod overview;
mod tips;
mod wire;

use std::sync::Arc;

use eframe::egui::emath::TSTransform;
use eframe::egui::text::LayoutJob;
use eframe::egui::{
    Align2, Color32, FontId, Galley, Mesh, Painter, Pos2, Rect, StrokeKind, Vec2, pos2, vec2,
};

pub use card::{channels, gradient_at, gradient_strip, on_screen};
pub use overview::{Label, Labelled, labels};
pub use tips::{card_tip, port_tip};

use super::scene::{Comment, Scene};
use super::{Feedback, GraphEditor};
use crate::editor::theme;

/// Between the dots of the background at full zoom.
const GRID: f32 = 24.0;

/// A point on the screen, and which part of something is to lie on it.
type Spot = (Pos2, Align2);

pub struct Picture<'a> {
    pub painter: &'a Painter,
    pub to_screen: TSTransform,
    pub zoom: f32,
    pub scene: &'a Scene,
    pub editor: &'a GraphEditor,
    pub feedback: &'a Feedback<'a>,
}

/// Whether rows and comments can be read at a zoom. Below it a card shows only its title.
pub fn shows_detail(zoom: f32) -> bool {
    zoom >= 0.6
}

/// Below this zoom ports are too small to aim at, and would only get in the way of the cards.
pub fn shows_ports(zoom: f32) -> bool {
    zoom >= 0.25
}

/// From so far only the comments and clouds are named.
fn is_map(zoom: f32) -> bool {
    zoom < 0.21
}

fn comment_tint() -> Color32 {
    Color32::from_rgba_unmultiplied(150, 170, 210, 12)
}

/// Text in at most `rows` rows of `width`, ending in an ellipsis if there is more.
pub fn fitted(
    painter: &Painter,
    text: &str,
    font: FontId,
    colour: Color32,
    width: f32,
    rows: usize,
) -> Arc<Galley> {
    // Most rows fit as they are, and are then laid out once for all widths.
    if rows == 1 && text.len() < 100 && !text.contains('\n') {
        let whole = painter.layout_no_wrap(text.into(), font.clone(), colour);
        if whole.size().x <= width.round() {
            return whole;
        }
    }
    let mut job = LayoutJob::simple(text.into(), font, colour, width.round());
    (job.wrap.max_rows, job.wrap.break_anywhere) = (rows, rows == 1);
    painter.layout_job(job)
}

impl Picture<'_> {
    /// `lit_wire` is the one that a click or a drop would act on.
    pub fn paint(&self, lit_wire: Option<usize>, labels: &[Label]) {
        self.background();
        self.comments().for_each(|(comment, rect)| self.comment_box(comment, rect));
        self.wires(lit_wire);
        self.comments().for_each(|(comment, rect)| self.comment_words(comment, rect));
        let is_seen = |&card: &usize| self.sees(self.scene.cards[card].rect());
        let cards: Vec<usize> = self.scene.stacking().filter(is_seen).collect();
        if shows_detail(self.zoom) {
            cards.iter().for_each(|&card| self.card(card));
        } else {
            self.distant_cards(&cards);
        }
        self.output_tags();
        labels.iter().for_each(|label| self.label(label));
        self.overlay(&cards);
        self.loose_wire();
        self.hint();
    }

    fn sees(&self, area: Rect) -> bool {
        self.painter.clip_rect().expand(30.0).intersects(self.to_screen * area)
    }

    /// A type size at this zoom, in steps of half a point so that few sizes are ever rasterised.
    fn type_size(&self, full: f32) -> f32 {
        (full * self.zoom * 2.0).floor().max(2.0) / 2.0
    }

    /// One row of text, no wider than `width`. Gives where it went.
    fn text(&self, at: Spot, text: &str, font: FontId, colour: Color32, width: f32) -> Rect {
        let galley = fitted(self.painter, text, font, colour, width, 1);
        let rect = at.1.anchor_size(at.0, galley.size());
        self.painter.galley(rect.min, galley, colour);
        rect
    }

    fn background(&self) {
        let panel = self.painter.clip_rect();
        self.painter.rect_filled(panel, 0.0, theme::CANVAS);
        let step = GRID * self.zoom * (0.9 / self.zoom).log2().ceil().max(0.0).exp2();
        let origin = self.to_screen * Pos2::ZERO - panel.min;
        let first = panel.min + vec2(origin.x.rem_euclid(step), origin.y.rem_euclid(step));
        let mut dots = Mesh::default();
        for row in 0..(panel.height() / step).ceil() as u32 {
            for column in 0..(panel.width() / step).ceil() as u32 {
                let at = (first + vec2(column as f32, row as f32) * step).round();
                dots.add_colored_rect(Rect::from_min_size(at, Vec2::splat(1.0)), theme::CONTROL);
            }
        }
        self.painter.add(dots);
    }

    /// Those in view, each with its place on the screen.
    fn comments(&self) -> impl Iterator<Item = (&Comment, Rect)> {
        self.scene.comments.iter().filter_map(|comment| {
            let area = comment.rect?;
            self.sees(area).then(|| (comment, self.to_screen * area))
        })
    }

    fn comment_box(&self, comment: &Comment, rect: Rect) {
        let is_selected = self.editor.selection.frame == Some(comment.index);
        let edge = if is_selected { theme::ACCENT } else { theme::OUTLINE.gamma_multiply(0.8) };
        self.painter.rect(rect, 9.0 * self.zoom, comment_tint(), (1.0, edge), StrokeKind::Inside);
    }

    /// They keep to the part of the comment that is in view, and hide the wires that pass them.
    fn comment_words(&self, comment: &Comment, rect: Rect) {
        let (zoom, title) = (self.zoom, &comment.frame.title);
        let left = rect.left().max(self.painter.clip_rect().left()) + 16.0 * zoom;
        let width = rect.right() - 16.0 * zoom - left;
        if width < 50.0 * zoom || is_map(zoom) {
            return;
        }
        let cards = comment.cards.iter().map(|&card| &self.scene.cards[card]);
        let tops = cards.filter(|card| !card.hidden).map(|card| self.to_screen * card.at);
        let room = tops.map(|at| at.y).fold(f32::INFINITY, f32::min) - rect.top();
        let write = |down: f32, anchor: Align2, words: Arc<Galley>| {
            let place = anchor.anchor_size(pos2(left, rect.top() + down), words.size());
            self.painter.rect_filled(place, 0.0, theme::CANVAS.blend(comment_tint()));
            self.painter.galley(place.min, words, theme::TEXT);
        };
        if !shows_detail(zoom) {
            let width = width + 12.0 * zoom;
            let fitting = width / (title.chars().count() as f32 * 0.58);
            let font =
                theme::zoomed((room * 0.8).min(fitting.max(7.0)).floor().clamp(1.0, 12.0), true);
            if font.size >= 6.0 {
                let title = fitted(self.painter, title, font, theme::TEXT, width, 1);
                write((room / 2.0).min(12.0), Align2::LEFT_CENTER, title);
            }
            return;
        }
        let font = theme::zoomed(self.type_size(13.5), true);
        let title = fitted(self.painter, title, font, theme::TEXT, width, 1);
        write(18.0 * zoom, Align2::LEFT_CENTER, title);
        let font = theme::zoomed(self.type_size(11.5), false);
        let rows = ((room - 30.0 * zoom) / (14.0 * zoom)).max(1.0) as usize;
        let text = fitted(self.painter, &comment.frame.text, font, theme::TEXT_WEAK, width, rows);
        write(29.0 * zoom, Align2::LEFT_TOP, text);
    }

    /// How to begin, while there is nothing but a cloud.
    fn hint(&self) {
        let panel = self.painter.clip_rect();
        if self.scene.shown().all(|card| card.is_cloud) {
            let at = (panel.center_bottom() - vec2(0.0, 24.0), Align2::CENTER_BOTTOM);
            let text = "Press Tab to add a node, or drag a wire out of Steps.";
            self.text(at, text, FontId::proportional(13.0), theme::TEXT_WEAK, panel.width() - 20.0);
        }
    }
}
