//! Wires, and the one that is being dragged.

use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, Stroke, StrokeKind, vec2};
use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::edit::Side;

use super::super::scene::Wire;
use super::super::widget::curve;
use super::{Picture, fitted};
use crate::editor::theme;
use crate::editor::widgets::sentence;

const LONG: f32 = 260.0;

impl Picture<'_> {
    pub(super) fn wires(&self, lit: Option<usize>) {
        let (scene, selection) = (self.scene, &self.editor.selection);
        let chosen = selection.wire.as_ref().and_then(|wire| Some(scene.wire_into(wire)?.to));
        let lifted = self.editor.wire_drag.as_ref().and_then(|drag| drag.lifted);
        for (index, wire) in scene.wires.iter().enumerate() {
            if lifted == Some(wire.to) || !self.sees(Rect::from_points(&wire.points)) {
                continue;
            }
            if lit == Some(index) || chosen == Some(wire.to) {
                let strength = if chosen == Some(wire.to) { 0.6 } else { 0.35 };
                self.line(&wire.points, 7.0, theme::ACCENT.gamma_multiply(strength));
            }
            let (width, colour) = self.stroke(wire);
            self.line(&wire.points, width, colour);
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
            // Long wires pass behind other nodes, and should not seem to belong to them.
            _ if to.at.x - from.rect().right() > LONG => (width, colour.gamma_multiply(0.42)),
            _ => (width, colour.gamma_multiply(0.8)),
        }
    }

    fn line(&self, points: &[Pos2], width: f32, colour: Color32) {
        // From afar, fewer points make as smooth a curve.
        let every = (0.7 / self.zoom).max(1.0) as usize;
        let (last, rest) = points.split_last().unwrap_or((&Pos2::ZERO, &[]));
        let points = rest.iter().step_by(every).chain([last]).map(|&point| self.to_screen * point);
        self.painter.line(points.collect(), Stroke::new(width * self.zoom.max(0.55), colour));
    }

    pub(super) fn loose_wire(&self) {
        let (Some(drag), scene) = (&self.editor.wire_drag, self.scene) else { return };
        let (end, refusal) = match &drag.target {
            Some((pin, None)) => (scene.at(*pin), None),
            Some((_, refusal)) => (drag.end, refusal.as_ref()),
            None => (drag.end, None),
        };
        let points = match scene.socket(drag.anchor).side {
            Side::Output => curve(scene.at(drag.anchor), end),
            Side::Input => curve(end, scene.at(drag.anchor)),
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
