//! Which part of a graph the panel shows, and how the user moves it.

use eframe::egui::emath::TSTransform;
use eframe::egui::{Align2, Event, MouseWheelUnit, Pos2, Rangef, Rect, Ui, Vec2, pos2};

pub const ZOOMS: Rangef = Rangef { min: 0.04, max: 2.0 };
/// The least zoom at which a node's rows are read with ease.
const LEGIBLE: f32 = 0.8;
/// Left free round what the view is fitted to, in points on the screen.
const MARGIN: f32 = 18.0;

#[derive(Clone, Copy)]
pub struct View {
    /// The point of the graph in the middle of the panel.
    pub centre: Pos2,
    pub zoom: f32,
    /// The panel that the view was opened in, until the user first does something there.
    pub opened_in: Option<Rect>,
    /// Whether the last turn came from a wheel, which zooms, and not a touchpad, which pans.
    wheel: bool,
}

impl Default for View {
    fn default() -> Self {
        Self { centre: Pos2::ZERO, zoom: 1.0, opened_in: None, wheel: true }
    }
}

impl View {
    /// Shows all of `area` in `panel`, at no more than full size.
    pub fn fitting(area: Rect, panel: Rect) -> Self {
        let zoom = (panel.shrink(MARGIN).size() / area.size()).min_elem().clamp(ZOOMS.min, 1.0);
        match area.is_finite() && zoom.is_finite() {
            true => Self { centre: area.center(), zoom, ..Self::default() },
            false => Self::default(),
        }
    }

    /// Whether all of `area` can be read at once.
    pub fn reads_whole(area: Rect, panel: Rect) -> bool {
        Self::fitting(area, panel).zoom >= LEGIBLE - 0.1
    }

    /// The first sight of some cards and comments: all of them if they can then be read. Otherwise
    /// the highest place on the right, where the steps are, that shows a fair number of cards.
    pub fn opening(cards: &[Rect], comments: &[Rect], panel: Rect) -> Self {
        let areas = || cards.iter().chain(comments).copied();
        let all = areas().fold(Rect::NOTHING, Rect::union);
        let size = panel.shrink(MARGIN).size() / LEGIBLE;
        let edges = |edge: fn(Rect) -> f32, count: usize| {
            let outer =
                areas().filter(|it| !comments.iter().any(|of| of.shrink(1.0).contains_rect(*it)));
            let mut edges = Vec::from_iter(outer.map(|area| edge(area) as i32));
            edges.sort_unstable();
            edges.dedup();
            Vec::from_iter(edges.into_iter().take(count).map(|edge| edge as f32))
        };
        let (tops, rights) = (edges(|it| it.top(), 16), edges(|it| -it.right(), 4));
        let corners =
            tops.iter().flat_map(|&top| rights.iter().map(move |right| pos2(-right, top)));
        let sights = corners.map(|corner| {
            let sight = Align2::RIGHT_TOP.anchor_size(corner, size);
            let seen =
                areas().filter(|area| area.intersects(sight)).fold(Rect::NOTHING, Rect::union);
            let sight = sight.translate(Vec2::X * (seen.right() - corner.x).clamp(-size.x, 0.0));
            (sight, cards.iter().filter(|card| sight.expand(1.0).contains_rect(**card)).count())
        });
        let sights = Vec::from_iter(sights.filter(|_| !Self::reads_whole(all, panel)));
        let most = sights.iter().map(|&(_, count)| count).max().unwrap_or(0);
        let view = match sights.iter().find(|(_, count)| 3 * count >= 2 * most) {
            Some((sight, _)) => Self::reading(sight.center(), all, panel),
            None => Self::fitting(all, panel),
        };
        Self { opened_in: Some(panel), ..view }
    }

    /// Moved just enough to show `area`, and zoomed out if that is too large.
    pub fn including(self, area: Rect, panel: Rect) -> Self {
        let room = panel.shrink(4.0).size();
        let zoom = ZOOMS.clamp(self.zoom.min((room / area.size()).min_elem()));
        let spare = (room / zoom - area.size()).max(Vec2::ZERO);
        let centre = Rect::from_center_size(area.center(), spare).clamp(self.centre);
        Self { centre, zoom, opened_in: None, ..self }
    }

    /// Close enough to read the nodes round `point`, with as much of `area` as then fits.
    pub fn reading(point: Pos2, area: Rect, panel: Rect) -> Self {
        let zoom = Self::fitting(area, panel).zoom.max(LEGIBLE);
        let spare = (area.size() - panel.shrink(MARGIN).size() / zoom).max(Vec2::ZERO);
        let centre = Rect::from_center_size(area.center(), spare).clamp(point);
        Self { centre, zoom, ..Self::default() }
    }

    pub fn to_screen(self, panel: Rect) -> TSTransform {
        TSTransform::new(panel.center().to_vec2() - self.centre.to_vec2() * self.zoom, self.zoom)
    }

    /// Moves the graph by a distance on the screen.
    pub fn pan(&mut self, by: Vec2) {
        self.centre -= by / self.zoom;
    }

    /// Zooms about the pointer when the wheel turns, and uses that turn up.
    pub fn follow_wheel(&mut self, ui: &Ui, panel: Rect, pointer: Pos2) {
        let turn = ui.input_mut(|input| {
            for event in &input.events {
                if let Event::MouseWheel { unit, .. } = event {
                    self.wheel = *unit != MouseWheelUnit::Point;
                }
            }
            if self.wheel { std::mem::take(&mut input.smooth_scroll_delta.y) } else { 0.0 }
        });
        if turn != 0.0 {
            self.opened_in = None;
            let under = self.to_screen(panel).inverse() * pointer;
            self.zoom = ZOOMS.clamp(self.zoom * (turn * 0.003).exp());
            self.centre = under - (pointer - panel.center()) / self.zoom;
        }
    }
}
