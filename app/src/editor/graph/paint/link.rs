//! Named links: a tag in the input's row and one on the node that gives the value, with no line
//! between them until one of the two is selected.

use eframe::egui::{Align2, Color32, Pos2, Rect, Shape, Stroke, StrokeKind, vec2};
use floe_graph_core::edit::shape::HEADER;

use super::super::route::plain;
use super::super::scene::{Pin, Wire};
use super::{Picture, Spot, fitted, shows_detail};
use crate::editor::theme;

/// How much of the wire shows at each end.
const STUB: f32 = 13.0;

impl Picture<'_> {
    /// The ends of a wire that is not drawn.
    pub(super) fn stubs(&self, wire: &Wire, (width, colour): (f32, Color32)) {
        let (scene, selected) = (self.scene, &self.editor.selection.nodes);
        let cards = [wire.from, wire.to].map(|pin| &scene.cards[pin.card]);
        let ends = [wire.from, wire.to].map(|pin| scene.at(pin));
        for ((card, end), side) in cards.into_iter().zip(ends).zip([STUB, -STUB]) {
            if !card.hidden && self.sees(Rect::from_pos(end)) {
                let tip = end + vec2(side, 0.0);
                self.line(&[end, tip], width, colour);
                self.line(&[tip - vec2(0.0, 3.5), tip + vec2(0.0, 3.5)], 1.4, colour);
            }
        }
        let is_followed = selected.len() == 1 && cards.iter().any(|it| selected.contains(&it.id));
        // Dashes are made one by one, so a link of any length gets about as many.
        let dash = (ends[0].distance(ends[1]) * self.zoom / 400.0).max(5.0);
        if is_followed && cards.iter().all(|card| !card.hidden) {
            let curve = plain(ends[0], ends[1]).into_iter().map(|point| self.to_screen * point);
            let (curve, stroke) = (Vec::<Pos2>::from_iter(curve), Stroke::new(1.2, colour));
            self.painter.extend(Shape::dashed_line(&curve, stroke, dash, dash));
        }
    }

    pub(super) fn tag(&self, (at, anchor): Spot, name: &str, pin: Pin, room: f32) {
        let (colour, padding) = (theme::type_colour(self.scene.flow(pin).ty), 4.0 * self.zoom);
        let (font, ink) = (theme::zoomed(self.type_size(10.5), false), theme::TEXT_STRONG);
        let words = fitted(self.painter, name, font, ink, room - 2.0 * padding, 1);
        let rect = anchor.anchor_size(at, vec2(words.size().x + 2.0 * padding, 14.0 * self.zoom));
        let (fill, edge) = (theme::WELL.lerp_to_gamma(colour, 0.22), colour.gamma_multiply(0.6));
        self.painter.rect(rect, 7.0 * self.zoom, fill, (1.0, edge), StrokeKind::Inside);
        self.painter.galley(rect.center() - words.size() / 2.0, words, ink);
    }

    /// On top of a card whose one output has links. One of several is known by its row's label.
    pub(super) fn output_tags(&self) {
        let scene = self.scene;
        let links = scene.wires.iter().filter(|_| shows_detail(self.zoom));
        let links =
            links.filter_map(|wire| Some((wire.from, scene.socket(wire.to).link.as_ref()?)));
        let mut tagged = std::collections::BTreeSet::new();
        for (pin, name) in links.filter(|(pin, _)| scene.socket(*pin).y < HEADER) {
            let card = &scene.cards[pin.card];
            if !card.hidden && self.sees(card.rect()) && tagged.insert(pin.card) {
                let rect = self.to_screen * card.rect();
                let at = (rect.right_top() + vec2(-4.0, 2.0) * self.zoom, Align2::RIGHT_BOTTOM);
                self.tag(at, name, pin, rect.width() - 8.0 * self.zoom);
            }
        }
    }
}
