//! Small buttons with a painted sign, so that they need no glyph of any font.

use eframe::egui::{
    Color32, Painter, Pos2, Response, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, WidgetType, vec2,
};

use crate::editor::theme;

pub const WIDTH: f32 = 18.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    More,
    Up,
    Down,
    Right,
    Remove,
    /// A parameter without keys, one that has keys at other frames, and one with a key here.
    NoKeys,
    Keyed,
    Key,
}

impl Icon {
    /// `label` is its tooltip, and its name for screen readers.
    pub fn button(self, ui: &mut Ui, label: &str) -> Response {
        let size = vec2(WIDTH, ui.spacing().interact_size.y);
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, ui.is_enabled(), label));
        if response.hovered() {
            ui.painter().rect_filled(rect, 4.0, theme::CONTROL);
        }
        let colour = match self {
            Self::Keyed | Self::Key => theme::WARNING,
            _ if response.hovered() => theme::TEXT_STRONG,
            _ => theme::TEXT_WEAK,
        };
        self.paint(ui.painter(), rect.center(), 4.0, colour);
        response.on_hover_text(label)
    }

    pub fn paint(self, painter: &Painter, centre: Pos2, radius: f32, colour: Color32) {
        let stroke = Stroke::new((radius * 0.35).max(1.0), colour);
        let points = |corners: &[[f32; 2]]| -> Vec<Pos2> {
            corners.iter().map(|&corner| centre + Vec2::from(corner) * radius).collect()
        };
        let line = |corners: &[[f32; 2]]| Shape::line(points(corners), stroke);
        let diamond = || points(&[[0.0, -1.1], [1.1, 0.0], [0.0, 1.1], [-1.1, 0.0]]);
        let dot =
            |y: f32| Shape::circle_filled(centre + vec2(0.0, y) * radius, radius * 0.3, colour);
        let diagonal = |y: f32| line(&[[-0.8, -y], [0.8, y]]);
        painter.add(match self {
            Self::More => Shape::Vec(vec![dot(-1.0), dot(0.0), dot(1.0)]),
            Self::Up => line(&[[-1.0, 0.5], [0.0, -0.5], [1.0, 0.5]]),
            Self::Down => line(&[[-1.0, -0.5], [0.0, 0.5], [1.0, -0.5]]),
            Self::Right => line(&[[-0.5, -1.0], [0.5, 0.0], [-0.5, 1.0]]),
            Self::Remove => Shape::Vec(vec![diagonal(0.8), diagonal(-0.8)]),
            Self::NoKeys | Self::Keyed => Shape::closed_line(diamond(), stroke),
            Self::Key => Shape::convex_polygon(diamond(), colour, stroke),
        });
    }
}
