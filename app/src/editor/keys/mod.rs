//! The Keys panel: every key of the document, as a dope sheet or as curves with tangents.

mod channels;
mod edits;
mod plot;
mod toolbar;

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{
    self, CursorIcon, Key, Modifiers, PointerButton, Pos2, Rect, Response, ScrollArea, Sense,
    Shape, Stroke, StrokeKind, Ui, UiBuilder, Vec2, vec2,
};
use floe_graph_core::base::NodePath;
use floe_graph_core::document::{Document, Ease, slopes};
use floe_graph_core::edit::{Command, History, Scope};

use super::notice::Notice;
use super::player::Player;
use super::theme;
use super::widgets::{self, named};
use channels::{Channel, Dot, ROW};
use edits::{Fate, Picked, Point, Selection};
use plot::{Plot, Span};

/// For Help.
pub const GESTURES: &[(&str, &str)] = &[
    ("Drag keys", "Move them; with Shift, one way only"),
    ("Alt+drag keys", "Stretch them in time, from the frame on show"),
    ("Drag a tangent", "Turn both; with Alt, one"),
    ("Double click", "Add a key"),
    ("Ctrl+D", "Copy the keys to the frame on show"),
];

const RULER: f32 = 18.0;
/// The length of a tangent's handle, in points.
const TANGENT: f32 = 38.0;

#[derive(Default)]
pub struct Keys {
    shows_curves: bool,
    /// The parameters whose curves show. With none, all do.
    chosen: BTreeSet<String>,
    /// The one component whose curves show, of those that have several.
    part: Option<usize>,
    selection: Selection,
    /// The frames and values in view, once the user has chosen them.
    view: Option<(Span, Span)>,
    /// As they were when the pointer went down: keys move from there, and the plot holds still.
    grabbed: Option<Grab>,
    /// Whether the document had any keys when it was last asked.
    had_keys: Option<bool>,
}

struct Grab {
    document: Arc<Document>,
    selection: Selection,
    plot: Plot,
}

/// What the panel reads and changes.
pub struct Desk<'a> {
    pub history: &'a mut History,
    pub player: &'a mut Player,
    pub notice: &'a mut Notice,
}

impl Desk<'_> {
    fn run(&mut self, command: Command) {
        if let Err(problem) = self.history.drag(command) {
            self.notice.refuse(problem.message);
        }
    }

    fn frame(&self) -> f64 {
        self.player.frame().into()
    }

    fn seek(&mut self, frame: f64) {
        self.player.pause();
        self.player.seek(frame.round() as u32);
    }
}

impl Keys {
    /// Whether the user has just set the document's first key.
    pub fn has_news(&mut self, document: &Document) -> bool {
        let has_keys = document.parameters.values().any(|parameter| !parameter.keys.is_empty());
        self.had_keys.replace(has_keys) == Some(false) && has_keys
    }

    /// Returns the node whose name was double-clicked.
    pub fn show(&mut self, ui: &mut Ui, mut desk: Desk) -> Option<NodePath> {
        let (document, library) = (desk.history.document().clone(), desk.history.library());
        let channels = channels::all(Scope::at(&document, library, &[])?);
        if channels.is_empty() {
            widgets::placeholder(
                ui,
                "Click the diamond beside any value in Properties to set a key.",
            );
            return None;
        }
        self.chosen.retain(|name| channels.iter().any(|channel| channel.name == name));
        self.selection.retain(|point| point.find(&document.parameters).is_some());
        widgets::toolbar(ui, |ui| self.toolbar(ui, &mut desk, &document));

        let whole = ui.available_rect_before_wrap();
        let (names, rest) =
            whole.split_left_right_at_x(whole.left() + (0.34 * whole.width()).min(220.0));
        let (ruler, rect) = rest.split_top_bottom_at_y(rest.top() + RULER);
        if !rect.is_positive() {
            return None;
        }
        let (top, node) = self.list(ui, names.with_min_y(rect.top()), &channels);
        let shown = channels.iter().filter(|it| {
            !self.shows_curves || self.chosen.is_empty() || self.chosen.contains(it.name)
        });
        let shown: Vec<&Channel> = shown.collect();
        let timeline = [document.settings.first_frame, document.settings.last_frame].map(f64::from);
        let mut plot = self.plot(rect, &shown, timeline);
        if !ui.input(|input| input.pointer.primary_down() || input.pointer.primary_released()) {
            self.grabbed = None;
        }

        let ui = &mut ui.new_child(UiBuilder::new().max_rect(rest));
        ui.shrink_clip_rect(rest);
        let scrub = named(
            ui.interact(ruler, ui.id().with("ruler"), Sense::CLICK | Sense::DRAG),
            "Frames of the keys",
        );
        if let Some(pointer) = scrub.interact_pointer_pos() {
            desk.seek(plot.frame(pointer.x));
        }
        let back = named(
            ui.interact(rect, ui.id().with("plot"), Sense::CLICK | Sense::DRAG),
            "Plot of the keys",
        );
        if plot.steer(&back) {
            self.view = Some((plot.frames, plot.values));
        }
        plot.paint_frames(ui.painter(), ruler, timeline);
        ui.painter().vline(plot.x(desk.frame()), rest.y_range(), (1.5, theme::ACCENT));
        ui.shrink_clip_rect(rect);

        let (dots, lines) = if self.shows_curves {
            curves(ui, &plot, &shown, self.part)
        } else {
            sheet(ui, &plot, &shown, top)
        };
        self.pick(ui, &back, &dots, &plot, &document);
        if let Some(at) = back.interact_pointer_pos().filter(|_| back.double_clicked()) {
            let near =
                lines.iter().map(|(channel, line)| (widgets::distance_to_line(at, line), channel));
            if let Some((_, channel)) =
                near.filter(|it| it.0 <= ROW / 2.0).min_by(|a, b| a.0.total_cmp(&b.0))
            {
                let key = channel.parameter.key_at(plot.frame(at.x).round().max(0.0));
                self.selection =
                    channel.parts().map(|part| Point::new(channel.name, key.frame, part)).collect();
                desk.run(Command::SetKey { name: channel.name.into(), key });
            }
        }
        if self.shows_curves {
            self.tangents(ui, &plot, &dots, &mut desk, &document);
        }
        self.dots(ui, &plot, &dots, &mut desk, &document);
        if ui.rect_contains_pointer(rect) && !ui.ctx().text_edit_focused() {
            self.shortcuts(ui, &dots, &mut desk, &document);
        }
        node
    }

    /// Gives where its first row is, and the node of a name that was double-clicked.
    fn list(&mut self, ui: &mut Ui, rect: Rect, channels: &[Channel]) -> (f32, Option<NodePath>) {
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect.shrink2(vec2(3.0, 0.0))));
        let list = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, ROW);
            ui.spacing_mut().button_padding = vec2(4.0, 1.0);
            let (top, mut node) = (ui.cursor().top(), None);
            for channel in channels {
                let button = channel.button(ui, self.chosen.contains(channel.name));
                let hint = "Click to show only its curves, or with Shift those too. Double-click to go to its node.";
                if button.double_clicked() {
                    node = channel.node.clone();
                } else if button.on_hover_text(format!("{}\n{hint}", channel.title)).clicked() {
                    if !ui.input(|input| input.modifiers.any()) {
                        self.chosen.retain(|name| name == channel.name);
                    }
                    if !self.chosen.remove(channel.name) {
                        self.chosen.insert(channel.name.into());
                    }
                    self.selection.retain(|point| self.chosen.contains(&point.name));
                    self.view = None;
                }
            }
            (top, node)
        });
        list.inner
    }

    /// Until the user moves the view, it holds the timeline and all the keys.
    fn plot(&self, rect: Rect, shown: &[&Channel], timeline: [f64; 2]) -> Plot {
        let held = self.grabbed.as_ref().map(|grab| (grab.plot.frames, grab.plot.values));
        let (frames, values) = held.or(self.view).unwrap_or_else(|| {
            let keys = shown
                .iter()
                .flat_map(|channel| channel.parameter.keys.iter().map(move |key| (channel, key)));
            let frames = keys.clone().map(|(_, key)| key.frame).chain(timeline);
            let values = keys.flat_map(|(channel, key)| {
                channel.shown_parts(self.part).map(|part| edits::number(&key.value, part))
            });
            (Span::round(frames, 0.07), Span::round(values, 0.18))
        });
        Plot { rect, frames, values }
    }

    fn grab(&mut self, plot: &Plot, document: &Arc<Document>) {
        self.grabbed = Some(Grab {
            document: document.clone(),
            selection: self.selection.clone(),
            plot: *plot,
        });
    }

    /// A click on nothing, and a box.
    fn pick(
        &mut self,
        ui: &Ui,
        back: &Response,
        dots: &[Dot],
        plot: &Plot,
        document: &Arc<Document>,
    ) {
        let is_begun = back.drag_started_by(PointerButton::Primary);
        if (back.clicked() || is_begun) && !ui.input(|input| input.modifiers.any()) {
            self.selection.clear();
        }
        if is_begun {
            self.grab(plot, document);
        }
        if let Some(((from, to), grab)) = pull(back).zip(self.grabbed.as_ref()) {
            let area = Rect::from_two_pos(from, to);
            ui.painter().rect(
                area,
                0,
                theme::ACCENT.gamma_multiply(0.1),
                (1.0, theme::ACCENT),
                StrokeKind::Inside,
            );
            let within =
                dots.iter().filter(|dot| area.contains(dot.at)).flat_map(|dot| &dot.points);
            self.selection = grab.selection.iter().chain(within).cloned().collect();
        }
    }

    fn dots(
        &mut self,
        ui: &Ui,
        plot: &Plot,
        dots: &[Dot],
        desk: &mut Desk,
        document: &Arc<Document>,
    ) {
        // A key's own widget would be lost as it changes frame, so all drags go through this id.
        let (mover, mut last) = (ui.id().with("moving"), None);
        for (index, dot) in dots.iter().enumerate() {
            let is_selected = dot.points.iter().any(|point| self.selection.contains(point));
            let is_hidden =
                last.is_some_and(|last: Pos2| last.distance(dot.at) < 3.0) && !is_selected;
            if is_hidden || !plot.rect.expand(6.0).contains(dot.at) {
                continue;
            }
            last = Some(dot.at);
            let area = Rect::from_center_size(dot.at, Vec2::splat(12.0));
            let grip =
                named(ui.interact(area, mover.with(index), Sense::CLICK | Sense::DRAG), &dot.label);
            let adds = ui.input(|input| input.modifiers.shift || input.modifiers.command);
            let is_begun = grip.drag_started_by(PointerButton::Primary);
            if grip.clicked() && adds && is_selected {
                self.selection.retain(|point| !dot.points.contains(point));
            } else if grip.clicked() || (is_begun && !is_selected) {
                self.selection.retain(|_| adds);
                self.selection.extend(dot.points.iter().cloned());
            }
            if grip.double_clicked() {
                desk.seek(dot.points[0].frame());
            }
            if is_begun {
                self.grab(plot, document);
                ui.data_mut(|data| data.insert_temp(mover, dot.points[0].frame()));
            }
            let fill = if is_selected || grip.hovered() { theme::TEXT_STRONG } else { dot.colour };
            let corners = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| dot.at + way * 5.5);
            ui.painter().add(Shape::convex_polygon(corners.into(), fill, (1.0, theme::WELL)));
            grip.on_hover_cursor(CursorIcon::Grab);
        }
        let (pointer, modifiers) =
            ui.input(|it| (it.pointer.press_origin().zip(it.pointer.latest_pos()), it.modifiers));
        let held: Option<f64> = ui.data(|data| data.get_temp(mover));
        let Some((((from, to), grab), held)) = pointer.zip(self.grabbed.as_ref()).zip(held) else {
            return ui.data_mut(|data| data.remove::<f64>(mover));
        };
        let mut by = to - from;
        if modifiers.shift {
            by = if by.x.abs() > by.y.abs() { vec2(by.x, 0.0) } else { vec2(0.0, by.y) };
        }
        let ([across, up], pivot, plot) = (grab.plot.per_point(), desk.frame(), grab.plot);
        // Keys that were pushed against frame 0 would fall on one another.
        let earliest = grab.selection.iter().map(Point::frame).fold(f64::MAX, f64::min);
        let frames = (f64::from(by.x) * across).round().max(-earliest.max(0.0));
        let stretch = (held + frames - pivot) / (held - pivot);
        let (command, selection) =
            edits::edit(&grab.document.parameters, &grab.selection, Fate::Changed, |picked| {
                if modifiers.alt && stretch.is_normal() {
                    picked.key.frame = (pivot + (picked.key.frame - pivot) * stretch).round();
                    if picked.key.slopes.is_some() {
                        picked.change_slopes(|both| both.map(|slope| slope / stretch));
                    }
                } else if !modifiers.alt {
                    picked.key.frame += frames;
                    if self.shows_curves && by.y != 0.0 {
                        picked.change_value(|old| plot.tidy(old - f64::from(by.y) * up));
                    }
                }
            });
        self.selection = selection;
        desk.run(command);
    }

    /// A handle on each side of a selected key that a curve leaves or arrives at.
    fn tangents(
        &mut self,
        ui: &Ui,
        plot: &Plot,
        dots: &[Dot],
        desk: &mut Desk,
        document: &Arc<Document>,
    ) {
        let selected = dots
            .iter()
            .filter(|dot| self.selection.contains(&dot.points[0]) && plot.rect.contains(dot.at));
        let ([across, up], selected) = (plot.per_point(), Vec::from_iter(selected.take(200)));
        for dot in selected {
            let point = &dot.points[0];
            let Some((parameter, index)) = point.find(&document.parameters) else { continue };
            let (keys, both) = (&parameter.keys, slopes(&parameter.keys, index, point.part));
            let stretches = [index.checked_sub(1), Some(index).filter(|_| index + 1 < keys.len())];
            for (side, (name, sign)) in
                [("Arriving at", -1.0), ("Leaving", 1.0)].into_iter().enumerate()
            {
                if stretches[side].is_none_or(|from| keys[from].ease != Ease::Curve) {
                    continue;
                }
                let tip = dot.at
                    + vec2(1.0, -(both[side] * across / up) as f32).normalized() * TANGENT * sign;
                let area = Rect::from_center_size(tip, Vec2::splat(12.0));
                let grip = ui.interact(area, ui.id().with((&dot.label, side)), Sense::DRAG);
                let grip = named(grip, &format!("{name} {}", dot.label));
                ui.painter().line_segment([dot.at, tip], (1.0, theme::TEXT_WEAK));
                let fill =
                    if parameter.keys[index].slopes.is_some() { theme::TEXT } else { theme::WELL };
                ui.painter().circle(tip, 3.0, fill, (1.2, theme::TEXT));
                if grip.drag_started() {
                    self.grab(plot, document);
                }
                let Some((_, to)) = pull(&grip) else { continue };
                let slope =
                    f64::from((dot.at.y - to.y) * sign / ((to.x - dot.at.x) * sign).max(1.0)) * up
                        / across;
                let is_alone = ui.input(|input| input.modifiers.alt) || both[0] != both[1];
                let turn = |picked: &mut Picked| {
                    picked.change_slopes(|old| {
                        [0, 1].map(|it| if is_alone && it != side { old[it] } else { slope })
                    });
                };
                desk.run(
                    edits::edit(&document.parameters, &[point.clone()].into(), Fate::Changed, turn)
                        .0,
                );
            }
        }
    }

    fn shortcuts(&mut self, ui: &Ui, dots: &[Dot], desk: &mut Desk, document: &Document) {
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        if pressed(Modifiers::COMMAND, Key::A) {
            self.selection = dots.iter().flat_map(|dot| dot.points.clone()).collect();
        } else if pressed(Modifiers::COMMAND, Key::D) {
            self.move_to(desk.frame(), Fate::Copied, desk, document);
        } else if pressed(Modifiers::NONE, Key::Delete) || pressed(Modifiers::NONE, Key::Backspace)
        {
            self.edit(desk, document, Fate::Removed, |_| {});
        } else if pressed(Modifiers::NONE, Key::A) {
            self.view = None;
        } else if pressed(Modifiers::NONE, Key::F) {
            let values = self.selection.iter().filter_map(|point| value_of(point, document));
            let view = (
                Span::round(self.selection.iter().map(Point::frame), 0.3),
                Span::round(values, 0.3),
            );
            self.view = Some(view).filter(|_| !self.selection.is_empty());
        }
    }

    fn edit(
        &mut self,
        desk: &mut Desk,
        document: &Document,
        fate: Fate,
        change: impl Fn(&mut Picked),
    ) {
        let (command, selection) = edits::edit(&document.parameters, &self.selection, fate, change);
        self.selection = selection;
        desk.run(command);
    }

    fn earliest(&self) -> Option<f64> {
        self.selection.iter().map(Point::frame).reduce(f64::min)
    }

    /// The selected keys keep their spacing, and the first of them goes to `frame`.
    fn move_to(&mut self, frame: f64, fate: Fate, desk: &mut Desk, document: &Document) {
        let by = frame - self.earliest().unwrap_or(frame);
        self.edit(desk, document, fate, |picked| picked.key.frame += by);
    }
}

fn value_of(point: &Point, document: &Document) -> Option<f64> {
    let (parameter, index) = point.find(&document.parameters)?;
    Some(edits::number(&parameter.keys[index].value, point.part))
}

/// Where a drag with the primary button began, and where it is.
fn pull(response: &Response) -> Option<(Pos2, Pos2)> {
    let from = response.ctx.input(|input| input.pointer.press_origin());
    from.zip(response.interact_pointer_pos())
        .filter(|_| response.dragged_by(PointerButton::Primary))
}

/// The keys, and the lines on which a double click adds one to a channel.
type Drawn<'a> = (Vec<Dot>, Vec<(&'a Channel<'a>, Vec<Pos2>)>);

/// A row for each channel, with a bar wherever its value changes.
fn sheet<'a>(ui: &Ui, plot: &Plot, shown: &[&'a Channel], top: f32) -> Drawn<'a> {
    let (mut dots, mut lines) = Drawn::default();
    for (row, &channel) in shown.iter().enumerate() {
        let y = top + (row as f32 + 0.5) * ROW;
        ui.painter().hline(plot.rect.x_range(), y + ROW / 2.0, (1.0, theme::PANEL));
        for pair in channel.parameter.keys.windows(2) {
            if pair[0].value != pair[1].value && pair[0].ease != Ease::Hold {
                let stroke = Stroke::new(3.0, theme::WARNING.gamma_multiply(0.3));
                ui.painter().hline(plot.x(pair[0].frame)..=plot.x(pair[1].frame), y, stroke);
            }
        }
        dots.extend(channel.in_row(plot, y));
        lines.push((
            channel,
            vec![egui::pos2(plot.rect.left(), y), egui::pos2(plot.rect.right(), y)],
        ));
    }
    (dots, lines)
}

fn curves<'a>(ui: &Ui, plot: &Plot, shown: &[&'a Channel], only: Option<usize>) -> Drawn<'a> {
    plot.paint_values(ui.painter());
    let (mut dots, mut lines) = Drawn::default();
    for &channel in shown {
        for (part, line) in channel.curves(plot, only) {
            ui.painter().line(line.clone(), (1.5, channel.colour(part)));
            dots.extend(channel.on_curve(plot, part));
            lines.push((channel, line));
        }
    }
    (dots, lines)
}
