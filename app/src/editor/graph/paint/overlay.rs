//! What inspection has found, drawn over the cards and wires that it is about.

use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, Stroke, StrokeKind, Vec2, pos2, vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::edit::Side;
use floe_graph_core::edit::shape::{Holds, Socket};

use super::super::scene::{Card, Pin};
use super::{Picture, Spot, fitted};
use crate::editor::player::Summary;
use crate::editor::theme;

const HISTOGRAM: [f32; 2] = [112.0, 26.0];

impl Picture<'_> {
    /// Whether a card that does something ran for the picked particle. `None` if none is picked.
    pub(super) fn taken(&self, card: &Card) -> Option<bool> {
        let taken = self.feedback.overlay.taken.as_ref()?;
        let mut outputs = card.shape.sockets.iter().filter(|socket| socket.side == Side::Output);
        let executes = outputs.any(|socket| socket.port.ty == Type::Execute);
        // A compound ran if anything inside it did; those paths sort just after its own.
        let ran = |node: &NodePath| taken.range(node..).next().is_some_and(|it| it.lies_in(node));
        // An emitter is not one of a particle's steps, but it ran if what it runs at birth did.
        let ran_a_step = |socket: &Socket| match &socket.holds {
            Holds::Wire(step) => {
                socket.port.ty == Type::Execute && ran(&self.editor.place.join(&step.node))
            }
            _ => false,
        };
        let is_boundary = card.shape.category.as_deref() == Some("");
        let is_emitter = card.shape.category.as_deref() == Some("Emit");
        (executes && !is_boundary)
            .then(|| ran(&card.path) || (is_emitter && card.shape.sockets.iter().any(ran_a_step)))
    }

    /// `seen` are the cards in view.
    pub(super) fn overlay(&self, seen: &[usize]) {
        let (scene, overlay) = (self.scene, self.feedback.overlay);
        if overlay.costs.is_empty() && overlay.nan.is_none() && self.editor.shown.is_empty() {
            return;
        }
        let costs = scene.cards.iter().filter_map(|card| overlay.costs.get(&card.path));
        let dearest = costs.copied().fold(f32::MIN_POSITIVE, f32::max);
        // A summary keeps clear of the cards, the chips and the other summaries.
        let (mut summaries, mut taken) = (Vec::new(), Vec::new());
        for (index, card) in seen.iter().map(|&index| (index, &scene.cards[index])) {
            let rect = self.to_screen * card.rect();
            taken.push(rect);
            for (socket, output) in card.sockets().filter(|(_, it)| it.side == Side::Output) {
                let path = card.output_path(output);
                let pin = Pin { card: index, socket };
                if self.editor.shown.contains(&path) {
                    summaries.push((pin, overlay.summaries.get(&path)));
                }
            }
            if let Some(&cost) = overlay.costs.get(&card.path).filter(|_| self.zoom > 0.25) {
                let colour = theme::TEXT_WEAK.lerp_to_gamma(theme::WARNING, cost / dearest);
                let text = format!("{cost:.*} ms", if cost < 10.0 { 2 } else { 0 });
                let at = (rect.left_top() - vec2(0.0, 2.0), Align2::LEFT_BOTTOM);
                taken.push(self.chip(at, &text, colour));
            }
            if let Some((_, when)) = overlay.nan.as_ref().filter(|(at, _)| at.lies_in(&card.path)) {
                let (ring, radius) = (Stroke::new(2.0, theme::WARNING), 8.0 * self.zoom);
                self.painter.rect_stroke(rect.expand(3.0), radius, ring, StrokeKind::Outside);
                let mut top = rect.center_bottom() + vec2(0.0, 7.0);
                for line in ["First NaN or infinity", when] {
                    let chip = self.chip((top, Align2::CENTER_TOP), line, theme::WARNING);
                    top.y = chip.bottom() + 1.0;
                    taken.push(chip);
                }
            }
        }
        for (pin, summary) in summaries {
            taken.push(self.summary(pin, summary, &taken));
        }
    }

    /// What an output gives for the picked particle.
    pub(super) fn picked(&self, card: &Card, socket: &Socket) -> Option<&String> {
        let values = &self.feedback.overlay.values;
        let asks = socket.side == Side::Output && !values.is_empty();
        asks.then(|| values.get(&card.output_path(socket)))?
    }

    /// At the right of `room`, and never beyond it: a long value loses digits, and then its end.
    /// The port's tooltip has all of it.
    pub(super) fn value_chip(&self, room: Rect, value: &str) {
        let (font, width) = (theme::zoomed(self.type_size(10.0), false), room.width() - 4.0);
        let laid_out =
            |text: &str| fitted(self.painter, text, font.clone(), theme::TRACE, width, 1);
        let mut words = laid_out(value);
        for decimals in [2, 1] {
            if words.elided {
                words = laid_out(&rounded(value, decimals));
            }
        }
        if words.size().x <= width + 1.0 {
            let chip = room.with_min_x(room.right() - words.size().x - 4.0);
            self.painter.rect_filled(chip, 3.0, theme::WELL);
            self.painter.galley(chip.center() - words.size() / 2.0, words, theme::TRACE);
        }
    }

    fn chip(&self, (at, anchor): Spot, text: &str, colour: Color32) -> Rect {
        let font = theme::zoomed(self.type_size(10.5).max(8.5), false);
        let galley = fitted(self.painter, text, font, colour, 320.0, 1);
        let mut rect = anchor.anchor_size(at, galley.size() + vec2(8.0, 1.0));
        let panel = self.painter.clip_rect();
        if panel.contains(at) && anchor == Align2::CENTER_TOP {
            rect = rect.translate(Vec2::X * (panel.left() - rect.left()).max(0.0));
        }
        let edge = Stroke::new(1.0, colour.gamma_multiply(0.35));
        self.painter.rect(rect, 3.0, theme::WELL, edge, StrokeKind::Inside);
        self.painter.galley(rect.center() - galley.size() / 2.0, galley, colour);
        rect
    }

    /// The nearest place above or below `foot` that is least covered or cut off.
    fn clear_spot(&self, foot: Pos2, size: Vec2, taken: &[Rect]) -> Rect {
        let near: Vec<&Rect> = taken.iter().filter(|it| it.distance_to_pos(foot) < 300.0).collect();
        let spot = |step: u8| {
            let away = size.y / 2.0 + 14.0 + f32::from(step / 6) * 20.0;
            let aside = [0.0, -0.5, 0.5][usize::from(step / 2 % 3)] * size.x;
            let down = if step.is_multiple_of(2) { -away } else { away };
            Rect::from_center_size(foot + vec2(aside, down), size)
        };
        let covered = |spot: &Rect| {
            let shared = |other: &Rect| {
                let size = other.intersect(*spot).size().max(Vec2::ZERO);
                (size.x * size.y).round() as i64
            };
            near.iter().copied().map(shared).sum::<i64>() - shared(&self.painter.clip_rect())
        };
        (0..36).map(spot).min_by_key(covered).unwrap_or(spot(0))
    }

    /// The range and histogram of an output, on a stem from the middle of its wire.
    fn summary(&self, pin: Pin, summary: Option<&Summary>, taken: &[Rect]) -> Rect {
        let scene = self.scene;
        let wire = scene.wires.iter().position(|wire| wire.from == pin && scene.is_line(wire));
        let line = wire.map(|wire| &scene.router.route(wire).line);
        let middle = line.map(|line| line[(line.len() - 1) / 2].lerp(line[line.len() / 2], 0.5));
        let foot = self.to_screen * middle.unwrap_or(scene.at(pin));
        let colour = theme::type_colour(scene.flow(pin).ty);
        let text = summary.map_or("…", |summary| &summary.text);
        let bars = summary.map_or(&[][..], |summary| &summary.histogram);
        let text =
            fitted(self.painter, text, FontId::proportional(11.0), theme::TEXT_STRONG, 240.0, 3);
        let plot = if bars.is_empty() { vec2(0.0, 0.0) } else { HISTOGRAM.into() };
        let size = vec2(text.size().x.max(plot.x), text.size().y + plot.y) + vec2(12.0, 8.0);
        let rect = self.clear_spot(foot, size, taken);

        self.painter.line_segment([foot, rect.clamp(foot)], (1.0, colour));
        self.painter.circle_filled(foot, 3.5, colour);
        self.painter.rect(rect, 5.0, theme::WELL, Stroke::new(1.0, colour), StrokeKind::Inside);
        let inner = rect.shrink2(vec2(6.0, 4.0));
        let (tallest, width) =
            (bars.iter().max().copied().unwrap_or(1), inner.width() / bars.len() as f32);
        for (index, &count) in bars.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let (left, base) = (inner.left() + index as f32 * width, inner.top() + plot.y - 2.0);
            let top = base - (count as f32 / tallest as f32 * (plot.y - 2.0)).max(1.0);
            let bar =
                Rect::from_min_max(pos2(left, top), pos2(left + (width - 1.0).max(1.0), base));
            self.painter.rect_filled(bar, 0.0, colour.gamma_multiply(0.85));
        }
        let at = pos2(inner.center().x - text.size().x / 2.0, inner.top() + plot.y);
        self.painter.galley(at, text, theme::TEXT_STRONG);
        rect
    }
}

/// A list of numbers with fewer decimals, and none from 10 on.
fn rounded(value: &str, decimals: usize) -> String {
    let shorter = |part: &str| match part.parse::<f64>() {
        Ok(number) if part.contains('.') && !part.contains('e') => {
            format!("{number:.*}", if number.abs() < 10.0 { decimals } else { 0 })
        }
        _ => part.into(),
    };
    Vec::from_iter(value.split(", ").map(shorter)).join(", ")
}
