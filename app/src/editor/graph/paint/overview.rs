//! The words of a graph that is seen from too far to read its rows. First each card shows only its
//! title; from further still, only the comments and clouds are named, as on a map.

use std::sync::Arc;

use eframe::egui::emath::TSTransform;
use eframe::egui::text::LayoutJob;
use eframe::egui::{Align, Align2, Galley, Mesh, Painter, Rect, Shape, StrokeKind, Vec2, vec2};
use rustc_hash::FxHashMap;

use super::super::scene::{Pin, Scene};
use super::{Picture, fitted, is_map, shows_ports};
use crate::editor::theme;

/// The sizes of type that a card's title is tried in.
const SIZES: [f32; 5] = [10.0, 9.0, 8.0, 7.0, 6.0];
/// The least room, in points on the screen, that the name of a region is given.
const NAME_WIDTH: f32 = 96.0;
/// Among more cards than this, ports and round corners are only a blur that takes time.
const CROWD: usize = 400;

/// The name of a region of the map.
pub struct Label {
    /// On the screen.
    pub rect: Rect,
    pub words: Arc<Galley>,
    pub about: Labelled,
}

#[derive(Clone, Copy, Debug, Hash)]
pub enum Labelled {
    Card(usize),
    /// By its index among the graph's frames.
    Comment(usize),
}

/// Names the clouds and then the comments, as far as there is room. None unless this is a map.
pub fn labels(painter: &Painter, scene: &Scene, to_screen: TSTransform) -> Vec<Label> {
    let mut labels: Vec<Label> = Vec::new();
    if !is_map(to_screen.scaling) {
        return labels;
    }
    let clouds = scene.clouds.iter().filter(|&&card| !scene.cards[card].hidden).map(|&index| {
        let card = &scene.cards[index];
        let beside = to_screen * card.rect().right_center() + vec2(6.0, 0.0);
        (&card.shape.title, beside, Align2::LEFT_CENTER, 0.0, Labelled::Card(index))
    });
    let comments = scene.comments.iter().filter_map(|comment| {
        let rect = to_screen * comment.rect?;
        let about = Labelled::Comment(comment.index);
        Some((&comment.frame.title, rect.center(), Align2::CENTER_CENTER, rect.width(), about))
    });
    for (name, at, anchor, width, about) in clouds.chain(comments) {
        if name.is_empty() || !painter.clip_rect().expand(NAME_WIDTH).contains(at) {
            continue;
        }
        let (font, colour) = (theme::bold(11.0), theme::TEXT_STRONG);
        let words = fitted(painter, name, font, colour, NAME_WIDTH.max(width), 1);
        let rect = anchor.anchor_size(at, words.size() + vec2(8.0, 2.0));
        if labels.iter().all(|other| !other.rect.intersects(rect)) {
            labels.push(Label { rect, words, about });
        }
    }
    labels
}

impl Picture<'_> {
    pub(super) fn label(&self, label: &Label) {
        self.painter.rect_filled(label.rect, 3.0, theme::WELL.gamma_multiply(0.88));
        let at = label.rect.min + vec2(4.0, 1.0);
        self.painter.galley(at, label.words.clone(), theme::TEXT_STRONG);
    }

    /// Each as a block of colour with its title.
    pub(super) fn distant_cards(&self, cards: &[usize]) {
        let has_ports = shows_ports(self.zoom) && cards.len() <= CROWD;
        let (radius, margins) = if has_ports { (6.0 * self.zoom, 8.0) } else { (0.0, 3.0) };
        let mut titles = FxHashMap::default();
        // In a crowd, all the blocks are one shape, which lies under the titles.
        let (mut blocks, under) = (Mesh::default(), self.painter.add(Shape::Noop));
        for &index in cards {
            let card = &self.scene.cards[index];
            let (rect, opacity) = (self.to_screen * card.rect(), self.opacity(card));
            let (fill, edge) = self.colours(card);
            let fill = theme::CANVAS.lerp_to_gamma(fill, opacity);
            if card.is_compound && has_ports {
                let below = rect.translate(Vec2::splat(2.0));
                self.painter.rect(below, radius, theme::PANEL, (1.0, fill), StrokeKind::Inside);
            }
            if has_ports || edge.is_some() {
                self.painter.rect(
                    rect,
                    radius,
                    fill,
                    edge.unwrap_or_default(),
                    StrokeKind::Outside,
                );
            } else {
                blocks.add_colored_rect(rect, fill);
            }
            // In steps, so that a title is not laid out again in each frame of a zoom.
            let room = (card.rect().size() * self.zoom - vec2(margins, 0.0)) / 2.0;
            let room = [room.x, room.y].map(|side| side as u16 * 2);
            if !is_map(self.zoom) && room[1] >= 5 {
                let words = titles.entry((&card.telling_title, room)).or_insert_with(|| {
                    self.title_alone(&card.telling_title, room.map(f32::from).into())
                });
                let at = rect.center() - words.rect.center().to_vec2();
                let ink = theme::TEXT_STRONG.gamma_multiply(opacity);
                self.painter.galley_with_override_text_color(at, words.clone(), ink);
            }
            for (socket, _) in card.sockets().filter(|_| has_ports) {
                self.port(Pin { card: index, socket });
            }
        }
        self.painter.set(under, blocks);
    }

    /// As large as fits without breaking a word.
    fn title_alone(&self, title: &str, room: Vec2) -> Arc<Galley> {
        let colour = theme::TEXT_STRONG;
        let whole = SIZES.into_iter().filter(|size| size * 1.1 <= room.y).find_map(|size| {
            let font = theme::zoomed(size, false);
            let width = |word: &str| {
                self.painter.layout_no_wrap(word.into(), font.clone(), colour).size().x
            };
            title.split(' ').all(|word| width(word) <= room.x.floor()).then_some(())?;
            let mut job = LayoutJob::simple(title.into(), font, colour, room.x.ceil());
            job.wrap.max_rows = ((room.y / (size * 1.2)) as usize).max(1);
            job.halign = Align::Center;
            Some(self.painter.layout_job(job)).filter(|galley| !galley.elided)
        });
        whole.unwrap_or_else(|| {
            fitted(self.painter, title, theme::zoomed(6.0, false), colour, room.x, 1)
        })
    }
}
