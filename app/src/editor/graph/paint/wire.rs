//! Wires, and the one that is being dragged.

use eframe::egui::{Align2, Color32, FontId, Pos2, Stroke, StrokeKind, vec2};
use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::edit::Side;

use super::super::route::plain;
use super::super::scene::Wire;
use super::{Picture, fitted, shows_ports};
use crate::editor::theme;
use crate::editor::widgets::sentence;

impl Picture<'_> {
    pub(super) fn wires(&self, lit: Option<usize>) {
        let (scene, selection) = (self.scene, &self.editor.selection);
        let chosen = selection.wire.as_ref().and_then(|wire| Some(scene.wire_into(wire)?.to));
        let lifted = self.editor.wire_drag.as_ref().and_then(|drag| drag.lifted);
        for (index, wire) in scene.wires.iter().enumerate() {
            let route = scene.router.route(index);
            if lifted == Some(wire.to) {
                continue;
            } else if route.line.is_empty() && shows_ports(self.zoom) {
                self.stubs(wire, self.stroke(wire));
            }
            let is_speck = route.bounds.size().max_elem() * self.zoom < 4.0;
            if route.line.is_empty() || is_speck || !self.sees(route.bounds) {
                continue;
            }
            if lit == Some(index) || chosen == Some(wire.to) {
                let strength = if chosen == Some(wire.to) { 0.6 } else { 0.35 };
                self.line(&route.line, 7.0, theme::ACCENT.gamma_multiply(strength));
            }
            let (width, colour) = self.stroke(wire);
            self.line(&route.line, width, colour);
            for &point in wire.via.iter().filter(|_| shows_ports(self.zoom)) {
                let radius = 4.0 * self.zoom.max(0.6);
                self.painter.circle(
                    self.to_screen * point,
                    radius,
                    colour.to_opaque(),
                    (1.0, theme::WELL),
                );
            }
        }
    }

    /// Wires that carry a value for each particle are thicker than those that carry one.
    fn stroke(&self, wire: &Wire) -> (f32, Color32) {
        let (flow, cards) = (self.scene.flow(wire.from), &self.scene.cards);
        let (from, to) = (&cards[wire.from.card], &cards[wire.to.card]);
        let colour = theme::type_colour(flow.ty);
        let is_thick = flow.ty == Type::Execute || flow.context >= Some(Context::Particle);
        let width = if is_thick { 2.2 } else { 1.4 };
        let is_faulty = self.feedback.has_problem(&to.path, &self.scene.socket(wire.to).port.id);
        let is_selected =
            [from, to].iter().any(|card| self.editor.selection.nodes.contains(&card.id));
        match self.taken(from) {
            _ if is_faulty => (width, theme::ERROR),
            Some(true) if flow.ty == Type::Execute => (3.0, theme::TRACE),
            taken if taken == Some(false) || from.muted || to.muted => {
                (width, colour.gamma_multiply(0.25))
            }
            _ if is_selected => (width + 0.4, colour),
            _ => (width, colour.gamma_multiply(0.8)),
        }
    }

    pub(super) fn line(&self, points: &[Pos2], width: f32, colour: Color32) {
        let Some(&last) = points.last() else { return };
        // From afar, fewer points make as smooth a curve.
        let least = if self.zoom < 0.7 { 6.0 } else { 2.0 };
        let mut kept: Vec<Pos2> = Vec::with_capacity(points.len());
        let is_far = |a: Pos2, b: Pos2, times: f32| a.distance_sq(b) > (least * times).powi(2);
        for piece in points.windows(2) {
            // The start of a long straight piece stays, or that would slant.
            let (point, next) = (self.to_screen * piece[0], self.to_screen * piece[1]);
            if is_far(point, next, 2.0) || kept.last().is_none_or(|&it| is_far(it, point, 1.0)) {
                kept.push(point);
            }
        }
        kept.push(self.to_screen * last);
        self.painter.line(kept, Stroke::new(width * self.zoom.max(0.55), colour));
    }

    pub(super) fn loose_wire(&self) {
        let (Some(drag), scene) = (&self.editor.wire_drag, self.scene) else { return };
        let (end, refusal) = match &drag.target {
            Some((pin, None)) => (scene.at(*pin), None),
            Some((_, refusal)) => (drag.end, refusal.as_ref()),
            None => (drag.end, None),
        };
        let points = match scene.socket(drag.anchor).side {
            Side::Output => plain(scene.at(drag.anchor), end),
            Side::Input => plain(end, scene.at(drag.anchor)),
        };
        let own = theme::type_colour(scene.flow(drag.anchor).ty);
        let colour = if refusal.is_some() { theme::ERROR } else { own };
        self.line(&points, 2.4, colour);
        self.painter.circle_filled(self.to_screen * end, 4.0, colour);
        if let Some(refusal) = refusal {
            let font = FontId::proportional(12.0);
            let text = fitted(self.painter, &sentence(refusal), font, theme::TEXT_STRONG, 260.0, 6);
            let at = self.to_screen * end + vec2(18.0, 22.0);
            let rect = Align2::LEFT_TOP.anchor_size(at, text.size()).expand(6.0);
            let beyond = (rect.max - self.painter.clip_rect().shrink(4.0).max).max(vec2(0.0, 0.0));
            let edge = Stroke::new(1.0, theme::ERROR);
            self.painter.rect(rect.translate(-beyond), 5.0, theme::WELL, edge, StrokeKind::Inside);
            self.painter.galley(at - beyond, text, theme::TEXT_STRONG);
        }
    }
}
