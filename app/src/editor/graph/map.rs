//! A small map of a graph that does not fit its panel. Pressing on it goes there.

use eframe::egui::emath::TSTransform;
use eframe::egui::{Align2, Mesh, Painter, Pos2, Rect, Stroke, StrokeKind, Vec2};

use super::scene::Scene;
use crate::editor::theme;

/// Between the map and the panel's corner, and between its edge and its cards.
const MARGIN: f32 = 8.0;

pub struct Map {
    /// On the screen.
    pub rect: Rect,
    from_graph: TSTransform,
    /// What the panel shows of the graph.
    seen: Rect,
}

impl Map {
    /// `None` while some of every card is in view.
    pub fn new(scene: &Scene, panel: Rect, to_screen: TSTransform) -> Option<Self> {
        let seen = to_screen.inverse() * panel;
        scene.shown().find(|card| !seen.intersects(card.rect()))?;
        let (bounds, side) = (scene.bounds(), (panel.size().min_elem() * 0.2).min(150.0));
        let scale = side / bounds.size().max_elem();
        let size = bounds.size() * scale + Vec2::splat(2.0 * MARGIN);
        let rect = Align2::RIGHT_BOTTOM.align_size_within_rect(size, panel.shrink(MARGIN));
        let shift = rect.center() - bounds.center() * scale;
        Some(Self { rect, from_graph: TSTransform::new(shift, scale), seen })
    }

    /// The point of the graph that a point of the map stands for.
    pub fn locate(&self, pointer: Pos2) -> Pos2 {
        self.from_graph.inverse() * self.rect.shrink(MARGIN).clamp(pointer)
    }

    pub fn paint(&self, painter: &Painter, scene: &Scene) {
        painter.rect(self.rect, 5.0, theme::WELL, (1.0, theme::OUTLINE), StrokeKind::Outside);
        let painter = painter.with_clip_rect(self.rect.shrink(1.0));
        let mut cards = Mesh::default();
        for card in scene.shown() {
            let colour = card.tint.unwrap_or(theme::ERROR);
            let rect = self.from_graph * card.rect();
            let rect = Rect::from_min_size(rect.min, rect.size().max(Vec2::splat(1.0)));
            cards.add_colored_rect(rect, colour.gamma_multiply(0.75));
        }
        painter.add(cards);
        let (fill, edge) = (theme::ACCENT.gamma_multiply(0.1), Stroke::new(1.0, theme::ACCENT));
        painter.rect(self.from_graph * self.seen, 2.0, fill, edge, StrokeKind::Inside);
    }
}
