//! Nodes and their ports.

use eframe::egui::{
    self, Align2, Color32, CornerRadius, FontId, Mesh, Painter, Pos2, Rect, Rgba, Shape, Stroke,
    StrokeKind, Vec2, color_picker, pos2, vec2,
};
use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::document::Literal;
use floe_graph_core::edit::Side;
use floe_graph_core::edit::shape::{HEADER, Holds, Role, Socket};

use super::super::icons::Icon;
use super::super::scene::{Card, Flow, Pin};
use super::Picture;
use crate::editor::theme;

const RADIUS: f32 = 6.0;
/// Between a card's edge and its text.
const INSET: f32 = 11.0;
const PORT_RADIUS: f32 = 4.2;

impl Picture<'_> {
    /// The colour of a card's title bar, and its edge if that has something to say.
    pub(super) fn colours(&self, card: &Card) -> (Color32, Option<Stroke>) {
        let tint = card.tint.filter(|_| self.feedback.problems_of(&card.path).next().is_none());
        let (is_broken, tint) = (tint.is_none(), tint.unwrap_or(theme::ERROR));
        let edge = match () {
            () if self.editor.selection.nodes.contains(&card.id) => Some((2.0, theme::ACCENT)),
            () if is_broken => Some((1.5, theme::ERROR)),
            () => (self.taken(card) == Some(true)).then_some((1.5, theme::TRACE)),
        };
        (theme::RAISED.lerp_to_gamma(tint, 0.45), edge.map(Stroke::from))
    }

    /// How much of a card shows: little if it is muted, or did not run for the picked particle.
    pub(super) fn opacity(&self, card: &Card) -> f32 {
        if card.muted || self.taken(card) == Some(false) { 0.42 } else { 1.0 }
    }

    pub(super) fn card(&self, index: usize) {
        let (card, zoom) = (&self.scene.cards[index], self.zoom);
        let (rect, radius) = (self.to_screen * card.rect(), RADIUS * zoom);
        let (header_fill, edge) = self.colours(card);
        let mut painter = self.painter.clone();
        painter.set_opacity(self.opacity(card));
        if painter.opacity() < 1.0 {
            self.painter.rect_filled(rect, radius, theme::CANVAS);
        }
        let faded = Picture { painter: &painter, ..*self };

        // A compound has another card peeping out from under it.
        if card.is_compound {
            let (below, edge) = (rect.translate(Vec2::splat(3.0 * zoom)), (1.0, header_fill));
            painter.rect(below, radius, theme::PANEL, edge, StrokeKind::Inside);
        }
        painter.rect_filled(rect, radius, theme::RAISED);
        faded.header(card, rect, header_fill);
        faded.rows(index, rect);
        if let Some(edge) = edge {
            self.painter.rect_stroke(rect, radius, edge, StrokeKind::Outside);
        }
        card.sockets().for_each(|(socket, _)| faded.port(Pin { card: index, socket }));
    }

    fn header(&self, card: &Card, rect: Rect, fill: Color32) {
        let zoom = self.zoom;
        let header = Rect::from_min_size(rect.min, vec2(rect.width(), HEADER as f32 * zoom));
        let mut corners = CornerRadius::from(RADIUS * zoom);
        if rect.height() > header.height() + 1.0 {
            (corners.sw, corners.se) = (0, 0);
        }
        self.painter.rect_filled(header, corners, fill);
        // The picked particle's value takes the lower half.
        let output = card.shape.sockets.first().filter(|socket| socket.y < HEADER);
        let value = output.and_then(|output| self.picked(card, output));
        let (up, size) = if value.is_some() { (6.0, 10.5) } else { (0.0, 12.5) };
        if let Some(value) = value {
            let room = header.shrink2(vec2(8.0 * zoom, zoom)).with_min_y(header.center().y);
            self.value_chip(room, value);
        }
        let at = (header.left_center() + vec2(INSET, -up) * zoom, Align2::LEFT_CENTER);
        let (font, width) = (theme::zoomed(self.type_size(size), true), rect.width() - 20.0 * zoom);
        let title = self.text(at, &card.shape.title, font, theme::TEXT_STRONG, width);
        if card.muted {
            self.painter.hline(title.x_range(), title.center().y, (1.0, theme::TEXT_STRONG));
        }
    }

    fn rows(&self, index: usize, rect: Rect) {
        let (card, zoom) = (&self.scene.cards[index], self.zoom);
        let font = theme::zoomed(self.type_size(11.5), false);
        let inner = rect.shrink2(vec2(INSET * zoom, 0.0));
        for (place, socket) in card.sockets().filter(|(_, socket)| socket.y > HEADER) {
            let y = rect.top() + socket.y as f32 * zoom;
            let colour = match socket.role {
                _ if self.feedback.has_problem(&card.path, &socket.port.id) => theme::ERROR,
                Role::Stray => theme::ERROR,
                Role::Spare | Role::Expose => theme::TEXT_WEAK,
                Role::Plain | Role::Folded => theme::TEXT,
            };
            let at = match socket.side {
                Side::Input => (pos2(inner.left(), y), Align2::LEFT_CENTER),
                Side::Output => (pos2(inner.right(), y), Align2::RIGHT_CENTER),
            };
            let label = self.text(at, &socket.label, font.clone(), colour, inner.width());
            let rest =
                Rect::from_x_y_ranges(label.right() + 6.0 * zoom..=inner.right(), label.y_range());
            if let Some(value) = self.picked(card, socket) {
                let room = rect.left() + 3.0 * zoom..=label.left() - 4.0 * zoom;
                self.value_chip(Rect::from_x_y_ranges(room, label.y_range()), value);
            }
            match &socket.holds {
                _ if rest.width() < 12.0 * zoom => {}
                // A cloud's steps lie far from it, so it lists them.
                Holds::Wire(step) if card.is_cloud => {
                    self.step(card, &step.node, rest, font.clone())
                }
                Holds::Wire(source) => {
                    // A wire from a node that is hidden with another cloud shows as a link too.
                    let feeder = || self.scene.find(&source.node).map(|at| &self.scene.cards[at]);
                    let hidden = || feeder().filter(|it| it.hidden).map(|it| &it.telling_title);
                    if let Some(name) = socket.link.as_ref().or_else(hidden) {
                        let at = (rest.right_center(), Align2::RIGHT_CENTER);
                        self.tag(at, name, Pin { card: index, socket: place }, rest.width());
                    }
                }
                _ => self.value(socket, rest, font.clone()),
            }
        }
        if let Some(row) = card.fold_row().map(|row| self.to_screen * row) {
            let (icon, text) = match card.unfolded {
                true => (Icon::Down, "Fewer".into()),
                false => (Icon::Right, format!("{} more", card.shape.folded())),
            };
            let at = pos2(inner.left() + 3.0 * zoom, row.center().y);
            icon.paint(self.painter, at, 3.0 * zoom, theme::TEXT_WEAK);
            let at = (at + vec2(9.0 * zoom, 0.0), Align2::LEFT_CENTER);
            self.text(at, &text, font, theme::TEXT_WEAK, inner.width());
        }
    }

    /// The name of a cloud's step, on a bar of its share of the cost while that is measured.
    fn step(&self, cloud: &Card, id: &str, room: Rect, font: FontId) {
        let Some(step) = self.scene.find(id).map(|at| &self.scene.cards[at]) else { return };
        let costs = &self.feedback.overlay.costs;
        if let Some((cost, all)) = costs.get(&step.path).zip(costs.get(&cloud.path)) {
            let share = (cost / all.max(f32::MIN_POSITIVE)).min(1.0);
            let bar = room.with_min_x(room.right() - share * room.width());
            self.painter.rect_filled(bar, 2.0, theme::WARNING.gamma_multiply(0.22));
        }
        let at = (room.right_center(), Align2::RIGHT_CENTER);
        self.text(at, &step.step_title, font, theme::TEXT_WEAK, room.width());
    }

    /// What an input holds, at the right of its row.
    fn value(&self, socket: &Socket, room: Rect, font: FontId) {
        let strip = |width: f32| {
            let left = (room.right() - width * self.zoom).max(room.left());
            room.with_min_x(left).shrink2(vec2(0.0, 1.5 * self.zoom))
        };
        let colour = match (&socket.holds, socket.port.ty) {
            (Holds::Nothing | Holds::Wire(_), _) => return,
            (Holds::Value(value @ Literal::List(_)), Type::Colour) => {
                let swatch = channels(value).map_or(Color32::BLACK, on_screen);
                return color_picker::show_color_at(self.painter, swatch, strip(28.0));
            }
            (Holds::Value(value), Type::Gradient) => {
                let stops = value.as_rows().unwrap_or_default();
                return gradient_strip(self.painter, strip(56.0), &stops);
            }
            (Holds::Value(value), Type::Ramp) => {
                return self.sparkline(strip(44.0), &value.as_rows().unwrap_or_default());
            }
            (Holds::Parameter(_), _) => theme::ACCENT,
            (Holds::Value(value), _) if Some(value) != socket.port.default.as_ref() => {
                theme::TEXT_STRONG
            }
            _ => theme::TEXT_WEAK,
        };
        let at = (room.right_center(), Align2::RIGHT_CENTER);
        let text = match (&socket.holds, socket.port.ty) {
            (Holds::Value(_), Type::Choice) => socket.text().replace('_', " "),
            _ => socket.text(),
        };
        self.text(at, &text, font, colour, room.width());
    }

    fn sparkline(&self, rect: Rect, points: &[[f64; 2]]) {
        let points: Vec<Pos2> = points.iter().map(|&[x, y]| pos2(x as f32, -y as f32)).collect();
        let unit = Rect::from_min_max(pos2(0.0, -1.0), pos2(1.0, 0.0));
        let to_rect =
            egui::emath::RectTransform::from_to(unit.union(Rect::from_points(&points)), rect);
        self.painter.rect_filled(rect.expand(1.0), 2.0, theme::WELL);
        let line = points.into_iter().map(|point| to_rect * point).collect();
        self.painter.line(line, Stroke::new(1.0, theme::type_colour(Type::Scalar)));
    }

    pub(super) fn port(&self, pin: Pin) {
        let (scene, socket) = (self.scene, self.scene.socket(pin));
        let (flow, at) = (scene.flow(pin), self.to_screen * scene.at(pin));
        let mut radius = PORT_RADIUS * self.zoom.max(0.55);
        let mut colour = theme::type_colour(flow.ty);
        match self.editor.wire_drag.as_ref().filter(|drag| drag.anchor != pin) {
            Some(drag) if drag.closeness(scene, pin).is_some() => {
                self.painter.circle_filled(at, radius * 2.1, colour.gamma_multiply(0.3));
                radius *= 1.15;
            }
            Some(_) => colour = theme::RAISED.lerp_to_gamma(colour, 0.2),
            None => {}
        }
        let is_filled = flow.wired || (socket.side == Side::Output && socket.role != Role::Expose);
        self.painter.add(port_shape(flow, at, radius, colour, is_filled));
    }
}

/// A circle for one value, a diamond for one per particle, a square for one per neighbour, and an
/// arrowhead for something to do.
pub fn port_shape(flow: Flow, at: Pos2, radius: f32, colour: Color32, is_filled: bool) -> Shape {
    let (fill, stroke) = match is_filled {
        true => (colour, Stroke::new(1.0, theme::WELL)),
        false => (theme::CANVAS, Stroke::new(radius * 0.33, colour)),
    };
    let radius = if is_filled { radius + 0.5 } else { radius * 0.82 };
    let corners: &[[f32; 2]] = match (flow.ty, flow.context) {
        (Type::Execute, _) => &[[-0.85, -1.1], [1.2, 0.0], [-0.85, 1.1]],
        (_, Some(Context::Particle)) => &[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]],
        (_, Some(Context::Neighbour)) => &[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]],
        (_, Some(Context::Element)) => {
            &[[-0.65, -1.45], [0.65, -1.45], [0.65, 1.45], [-0.65, 1.45]]
        }
        _ => return egui::epaint::CircleShape { center: at, radius, fill, stroke }.into(),
    };
    let corners = corners.iter().map(|&corner| at + Vec2::from(corner) * radius);
    Shape::convex_polygon(corners.collect(), fill, stroke)
}

/// A colour that is typed in without an alpha is opaque.
pub fn channels(value: &Literal) -> Option<[f64; 4]> {
    value.as_numbers().or_else(|| value.as_numbers().map(|[r, g, b]| [r, g, b, 1.0]))
}

/// A colour of the document, which is in linear light, as the screen shows it.
pub fn on_screen(colour: [f64; 4]) -> Color32 {
    let [r, g, b, a] = colour.map(|part| part.clamp(0.0, 1.0) as f32);
    Color32::from(Rgba::from_rgb(r, g, b)).gamma_multiply(a)
}

/// The colour of a gradient at `x`. Its rows are `[x, r, g, b, a]`, in the order of `x`.
pub fn gradient_at(stops: &[[f64; 5]], x: f64) -> [f64; 4] {
    let next = stops.iter().position(|stop| stop[0] > x).unwrap_or(stops.len());
    let Some(before) = stops.get(next.saturating_sub(1)) else { return [0.0; 4] };
    let after = stops.get(next).unwrap_or(before);
    let share = if after[0] > before[0] { (x - before[0]) / (after[0] - before[0]) } else { 0.0 };
    [1, 2, 3, 4].map(|part| before[part] + (after[part] - before[part]) * share)
}

pub fn gradient_strip(painter: &Painter, rect: Rect, stops: &[[f64; 5]]) {
    color_picker::show_color_at(painter, Color32::TRANSPARENT, rect);
    let (mut mesh, pieces) = (Mesh::default(), (rect.width() / 2.0).max(1.0) as u32);
    for piece in 0..=pieces {
        let share = piece as f32 / pieces as f32;
        let colour = on_screen(gradient_at(stops, share.into()));
        mesh.colored_vertex(rect.lerp_inside(vec2(share, 0.0)), colour);
        mesh.colored_vertex(rect.lerp_inside(vec2(share, 1.0)), colour);
        if let Some(first) = (piece * 2).checked_sub(2) {
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 1, first + 2, first + 3);
        }
    }
    painter.add(mesh);
}
