//! Where frames and values lie in the panel, and the grid behind the keys.

use eframe::egui::{Align2, FontId, Painter, PointerButton, Pos2, Rangef, Rect, Response, pos2};

use crate::editor::{theme, values};

/// The points of scrolling that zoom by a factor of e.
const SCROLL_PER_ZOOM: f64 = 300.0;

/// The numbers at the two ends of an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span(pub [f64; 2]);

impl Span {
    /// One that holds all the numbers, with a share of its length to spare at each end.
    pub fn round(numbers: impl Iterator<Item = f64>, margin: f64) -> Self {
        let ends = numbers.map(|it| [it, it]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = ends.unwrap_or_default();
        let spare = if low < high { margin * (high - low) } else { (0.5 * low.abs()).max(1.0) };
        Self([low - spare, high + spare])
    }

    fn length(self) -> f64 {
        self.0[1] - self.0[0]
    }

    fn zoomed(self, about: f64, factor: f64) -> Self {
        let zoomed = Self(self.0.map(|end| about + (end - about) / factor));
        if (1e-6..1e12).contains(&zoomed.length()) { zoomed } else { self }
    }

    /// Round numbers within it that are at least `least` apart.
    fn ticks(self, least: f64) -> impl Iterator<Item = f64> {
        let decade = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|it| it * decade).into_iter().find(|&step| step >= least);
        let step = step.unwrap_or(10.0 * decade);
        let all = (0..200).map(move |index| ((self.0[0] / step).ceil() + f64::from(index)) * step);
        all.take_while(move |&tick| tick <= self.0[1])
    }
}

#[derive(Clone, Copy)]
pub struct Plot {
    pub rect: Rect,
    pub frames: Span,
    pub values: Span,
}

impl Plot {
    /// The frames and the value that one point stands for.
    pub fn per_point(&self) -> [f64; 2] {
        [
            self.frames.length() / f64::from(self.rect.width()),
            self.values.length() / f64::from(self.rect.height()),
        ]
    }

    pub fn at(&self, frame: f64, value: f64) -> Pos2 {
        let [across, up] = self.per_point();
        let [x, y] = [(frame - self.frames.0[0]) / across, (value - self.values.0[0]) / up];
        pos2(
            self.rect.left() + x.clamp(-1e6, 1e6) as f32,
            self.rect.bottom() - y.clamp(-1e6, 1e6) as f32,
        )
    }

    pub fn x(&self, frame: f64) -> f32 {
        self.at(frame, 0.0).x
    }

    pub fn frame(&self, x: f32) -> f64 {
        self.frames.0[0] + f64::from(x - self.rect.left()) * self.per_point()[0]
    }

    pub fn value(&self, y: f32) -> f64 {
        self.values.0[0] + f64::from(self.rect.bottom() - y) * self.per_point()[1]
    }

    /// Drops the digits that are finer than a point.
    pub fn tidy(&self, value: f64) -> f64 {
        let scale = 10f64.powi((-self.per_point()[1].log10()).ceil().clamp(0.0, 12.0) as i32);
        (value * scale).round() / scale + 0.0
    }

    /// Pans and zooms as the pointer asks. Gives whether it did.
    pub fn steer(&mut self, response: &Response) -> bool {
        let before = (self.frames, self.values);
        if response.dragged_by(PointerButton::Middle)
            || response.dragged_by(PointerButton::Secondary)
        {
            let ([across, up], by) = (self.per_point(), response.drag_delta());
            self.frames.0 = self.frames.0.map(|end| end - f64::from(by.x) * across);
            self.values.0 = self.values.0.map(|end| end + f64::from(by.y) * up);
        }
        let (scroll, pinch, pointer) = response
            .ctx
            .input(|it| (it.smooth_scroll_delta, it.zoom_delta(), it.pointer.hover_pos()));
        if let Some(at) = pointer
            .filter(|_| response.contains_pointer() && (scroll.length() > 0.0 || pinch != 1.0))
        {
            // egui turns the wheel sideways while Shift is held.
            let factor =
                |points: f32| f64::from(pinch) * (f64::from(points) / SCROLL_PER_ZOOM).exp();
            if scroll.y != 0.0 || pinch != 1.0 {
                self.frames = self.frames.zoomed(self.frame(at.x), factor(scroll.y));
            }
            if scroll.x != 0.0 || pinch != 1.0 {
                self.values = self.values.zoomed(self.value(at.y), factor(scroll.x));
            }
        }
        before != (self.frames, self.values)
    }

    /// The frames of the timeline are lighter than those outside it.
    pub fn paint_frames(&self, painter: &Painter, ruler: Rect, timeline: [f64; 2]) {
        painter.rect_filled(self.rect.union(ruler), 0, theme::WELL);
        let played = Rangef::new(self.x(timeline[0]), self.x(timeline[1]));
        painter.rect_filled(Rect::from_x_y_ranges(played, self.rect.y_range()), 0, theme::CANVAS);
        for frame in self.frames.ticks((50.0 * self.per_point()[0]).max(1.0)) {
            painter.vline(self.x(frame), self.rect.y_range(), (1.0, theme::PANEL));
            let (at, font) = (pos2(self.x(frame), ruler.center().y), FontId::proportional(10.5));
            painter.text(at, Align2::CENTER_CENTER, frame + 0.0, font, theme::TEXT_WEAK);
        }
    }

    pub fn paint_values(&self, painter: &Painter) {
        for value in self.values.ticks(28.0 * self.per_point()[1]) {
            let y = self.at(0.0, value).y;
            painter.hline(
                self.rect.x_range(),
                y,
                (1.0, if value == 0.0 { theme::OUTLINE } else { theme::PANEL }),
            );
            let (at, text) = (pos2(self.rect.left() + 3.0, y), values::short(value as f32, 5));
            painter.text(
                at,
                Align2::LEFT_BOTTOM,
                text,
                FontId::proportional(10.0),
                theme::TEXT_WEAK,
            );
        }
    }
}
