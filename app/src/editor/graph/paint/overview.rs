//! The words of a graph that is seen from too far to read its rows. First each card shows only its
//! title; from further still, only the comments and clouds are named, as on a map.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Align, Align2, FontId, Rect, vec2};

use super::super::scene::Card;
use super::{Picture, fitted, shows_ports};
use crate::editor::theme;

/// The sizes of type that a card's title is tried in.
const SIZES: [f32; 5] = [10.0, 9.0, 8.0, 7.0, 6.0];
/// The least room, in points on the screen, that the name of a region is given.
const NAME_WIDTH: f32 = 96.0;

impl Picture<'_> {
    pub(super) fn is_map(&self) -> bool {
        self.zoom < 0.21
    }

    /// The title across the whole card, as large as fits without breaking a word.
    pub(super) fn title_alone(&self, card: &Card, rect: Rect) {
        let margins = if shows_ports(self.zoom) { 8.0 } else { 3.0 };
        let (title, room) = (&card.telling_title, rect.size() - vec2(margins, 0.0));
        if self.is_map() || room.y < 5.0 {
            return;
        }
        let colour = theme::TEXT_STRONG;
        let whole = SIZES.into_iter().filter(|size| size * 1.1 <= room.y).find_map(|size| {
            let font = FontId::proportional(size);
            let width = |word: &str| {
                self.painter.layout_no_wrap(word.into(), font.clone(), colour).size().x
            };
            title.split(' ').all(|word| width(word) <= room.x.floor()).then_some(())?;
            let mut job = LayoutJob::simple(title.clone(), font, colour, room.x.ceil());
            job.wrap.max_rows = ((room.y / (size * 1.2)) as usize).max(1);
            job.halign = Align::Center;
            Some(self.painter.layout_job(job)).filter(|galley| !galley.elided)
        });
        let words = whole.unwrap_or_else(|| {
            fitted(self.painter, title, FontId::proportional(6.0), colour, room.x, 1)
        });
        self.painter.galley(rect.center() - words.rect.center().to_vec2(), words, colour);
    }

    /// Names the clouds and then the comments, as far as there is room.
    pub(super) fn region_names(&self) {
        let clouds = self.scene.cards.iter().filter(|card| card.is_cloud).map(|card| {
            let beside = self.to_screen * card.rect().right_center() + vec2(6.0, 0.0);
            (&card.shape.title, beside, Align2::LEFT_CENTER, NAME_WIDTH)
        });
        let comments = self.comments().map(|(comment, rect)| {
            (&comment.frame.title, rect.center(), Align2::CENTER_CENTER, rect.width())
        });
        let mut taken: Vec<Rect> = Vec::new();
        for (name, at, anchor, width) in clouds.chain(comments).filter(|it| !it.0.is_empty()) {
            let (font, colour) = (theme::bold(11.0), theme::TEXT_STRONG);
            let words = fitted(self.painter, name, font, colour, width.max(NAME_WIDTH), 1);
            let place = anchor.anchor_size(at, words.size() + vec2(8.0, 2.0));
            if taken.iter().all(|other| !other.intersects(place)) {
                self.painter.rect_filled(place, 3.0, theme::WELL.gamma_multiply(0.88));
                self.painter.galley(place.min + vec2(4.0, 1.0), words, colour);
                taken.push(place);
            }
        }
    }
}
