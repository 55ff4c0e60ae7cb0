//! What inspection draws over the picture: wires' values, motives and the traced particle.

use std::collections::{BTreeMap, HashSet};

use eframe::egui::{
    self, Align2, Color32, FontId, Painter, Pos2, RichText, Shape, Stroke, Ui, UiBuilder, Vec2,
    vec2,
};
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::title_case;
use glam::Vec4;

use super::Scene;
use super::dots::{Dots, colour_key, dots};
use super::lens::Lens;
use crate::editor::player::{Sample, Snapshot, Subject};
use crate::editor::{theme, values};

/// The length, in points, of the arrow of a vector that is longer than nine in ten.
const ARROW: f32 = 30.0;
/// Values are looked at for this many particles, spread evenly, to find those with room for a mark.
const CANDIDATES: usize = 4000;
/// The share of its light that the effect keeps while values are shown on it.
const DIMMED: f32 = 0.2;
const HUES: [Color32; 6] = [
    Color32::from_rgb(0xff, 0xe0, 0x66),
    Color32::from_rgb(0x6c, 0xd4, 0xff),
    Color32::from_rgb(0xff, 0x7a, 0xa8),
    Color32::from_rgb(0x8d, 0xf0, 0x7e),
    Color32::from_rgb(0xff, 0xa0, 0x50),
    Color32::from_rgb(0xc5, 0x9c, 0xff),
];

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Numbers,
    Arrows,
    Colours,
}

impl Style {
    /// The first is the usual one.
    fn for_type(ty: Type) -> &'static [Self] {
        match ty {
            Type::Vector => &[Self::Arrows, Self::Numbers, Self::Colours],
            Type::Colour | Type::Bool => &[Self::Colours, Self::Numbers],
            Type::Scalar | Type::Integer => &[Self::Numbers, Self::Colours],
            _ => &[Self::Numbers],
        }
    }

    fn label(self) -> &'static str {
        ["numbers", "arrows", "colours"][self as usize]
    }
}

#[derive(Default)]
pub struct Marks {
    /// How many times the user has asked for the next style.
    turns: BTreeMap<Subject, usize>,
    dots: Dots,
}

impl Marks {
    fn style(&self, sample: &Sample) -> Style {
        let styles = Style::for_type(sample.ty);
        styles[self.turns.get(&sample.subject).unwrap_or(&0) % styles.len()]
    }

    /// Dims the effect under its marks, and adds those that are too many for any but the renderer.
    pub fn add_to(&mut self, list: &mut floe_nodes::Scene, lens: &Lens, shown: &Snapshot) {
        if shown.samples.iter().any(|sample| !sample.ids.is_empty()) {
            list.layers.iter_mut().for_each(|layer| layer.tint *= Vec4::splat(DIMMED).with_w(1.0));
        }
        let coloured = shown.samples.iter().filter(|sample| self.style(sample) == Style::Colours);
        let all = coloured.map(|sample| sample.dots.get_or_init(|| dots(sample)).clone()).collect();
        list.layers.extend(self.dots.in_sight(all, lens, &shown.list));
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens, shown: &Snapshot) {
        let is_motive = |sample: &&Sample| matches!(sample.subject, Subject::Motive(_));
        // Motives are to be compared, so they share a scale, which one violent motive must not set.
        let typicals = shown.samples.iter().filter(is_motive).map(|sample| sample.typical);
        let logs: Vec<f32> = typicals.filter(|&typical| typical > 0.0).map(f32::ln).collect();
        let typical_motive = (logs.iter().sum::<f32>() / logs.len().max(1) as f32).exp();
        let labelled = shown.samples.iter().filter(|sample| self.style(sample) == Style::Numbers);
        let line_height = 13.0;
        let widths = labelled.clone().map(|it| 12.0 + 36.0 * it.ty.components().len() as f32);
        let room = vec2(widths.fold(0.0, f32::max), line_height * labelled.count() as f32 + 9.0);
        let mut line = 0.0;
        for (sample, hue) in shown.samples.iter().zip(HUES.into_iter().cycle()) {
            match self.style(sample) {
                Style::Colours => {}
                Style::Arrows => {
                    let typical = if is_motive(&sample) { typical_motive } else { sample.typical };
                    for (row, seen) in spaced(lens, shown, sample, Vec2::splat(0.8 * ARROW)) {
                        let (from, vector) =
                            (sample.positions[row], values::vector(sample.values[row]) / typical);
                        let reach =
                            vector.clamp_length_max(2.5) * ARROW / lens.points_per_unit(from);
                        if let Some(tip) = lens.project(from + reach) {
                            arrow(painter, seen, tip, Stroke::new(1.3, hue));
                        }
                    }
                }
                Style::Numbers => {
                    for (row, seen) in spaced(lens, shown, sample, room) {
                        painter.circle_filled(seen, 1.5, hue);
                        let text = values::text(sample.values[row]);
                        tag(painter, seen + vec2(5.0, line), text, hue);
                    }
                    line += line_height;
                }
            }
        }
        trail(painter, lens, shown);
    }

    /// Names each colour, in the top left corner.
    pub fn legend(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let shown = scene.shown;
        if shown.samples.is_empty() {
            return;
        }
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(ui.max_rect().shrink(6.0)));
        let frame = egui::Frame::new().fill(theme::PANEL.gamma_multiply(0.92)).corner_radius(4);
        frame.inner_margin(egui::Margin::symmetric(8, 4)).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 16.0;
            ui.spacing_mut().item_spacing.y = 2.0;
            for (sample, hue) in shown.samples.iter().zip(HUES.into_iter().cycle()) {
                ui.horizontal(|ui| {
                    ui.label(RichText::new(name(scene, sample)).color(hue).small());
                    let Subject::Wire(output) = &sample.subject else { return };
                    let button =
                        |text| egui::Button::new(RichText::new(text).small().weak()).frame(false);
                    let style = ui.add(button(format!("as {}", self.style(sample).label())));
                    if style.on_hover_text("Show it another way").clicked() {
                        *self.turns.entry(sample.subject.clone()).or_default() += 1;
                    }
                    if self.style(sample) == Style::Colours && sample.ty != Type::Colour {
                        colour_key(ui, sample);
                    }
                    if ui.add(button("×".into())).on_hover_text("Stop showing it").clicked() {
                        scene.graph.hide(output);
                    }
                });
            }
        });
    }
}

fn name(scene: &Scene, sample: &Sample) -> String {
    let (node, port) = match &sample.subject {
        Subject::Wire(output) => output,
        Subject::Motive(name) => return title_case(name),
    };
    let described = node.0.split_last().and_then(|(id, place)| {
        let scope = scene.history.scope(place)?;
        let ty = scope.type_of(id)?;
        Some(match ty.outputs.get(ty.output_index(port)?) {
            Some(port) if ty.outputs.len() > 1 => format!("{}: {}", scope.title(id), port.label),
            _ => scope.title(id),
        })
    });
    described.unwrap_or_else(|| port.clone())
}

/// Some rows that are in view, and where, no two within `room` of each other.
fn spaced(lens: &Lens, shown: &Snapshot, sample: &Sample, room: Vec2) -> Vec<(usize, Pos2)> {
    let seen = |row: usize| {
        Some((row, lens.project(sample.positions[row]).filter(|&at| lens.rect.contains(at))?))
    };
    let count = sample.positions.len();
    // Zooming in on a large cloud leaves few in view, so the stride follows a first estimate.
    let coarse = count.div_ceil(CANDIDATES).max(1);
    let in_view = (0..count).step_by(coarse).filter_map(seen).count() * coarse;
    let stride = in_view.div_ceil(CANDIDATES).max(count / 200_000).next_power_of_two() as u64;
    // By id, so that the same particles keep their marks while others are born and die.
    let rows = (0..count).filter(|&row| sample.ids[row].is_multiple_of(stride));

    let mut taken = HashSet::new();
    let cell = |at: Pos2| ((3.0 * at.x / room.x) as i32, (3.0 * at.y / room.y) as i32);
    let has_room = |&(row, at): &(usize, Pos2)| {
        let (x, y) = cell(at);
        let is_free =
            !taken.contains(&(x, y)) && !lens.hides(sample.positions[row], at, &shown.list);
        if is_free {
            taken.extend((-3..=3).flat_map(|dx| (-3..=3).map(move |dy| (x + dx, y + dy))));
        }
        is_free
    };
    rows.filter_map(seen).filter(has_room).collect()
}

fn trail(painter: &Painter, lens: &Lens, shown: &Snapshot) -> Option<()> {
    let trace = shown.trace.as_ref()?;
    let seen: Vec<Pos2> = trace.trail.iter().filter_map(|&point| lens.project(point)).collect();
    for (age, ends) in seen.windows(2).enumerate() {
        let colour = theme::TRACE.gamma_multiply(1.0 - 0.8 * age as f32 / seen.len() as f32);
        painter.line_segment([ends[0], ends[1]], (1.5, colour));
    }
    let at = lens.project(trace.position?)?;
    painter.circle_stroke(at, 9.0, (4.0, Color32::from_black_alpha(140)));
    painter.circle_stroke(at, 9.0, (2.0, theme::TRACE));
    tag(painter, at + vec2(13.0, -12.0), trace.particle.number(&shown.state), theme::TRACE);
    Some(())
}

pub fn tag(painter: &Painter, left: Pos2, text: String, colour: Color32) {
    let text = painter.layout_no_wrap(text, FontId::proportional(10.5), colour);
    let mut rect = Align2::LEFT_CENTER.anchor_size(left, text.size());
    if rect.right() > painter.clip_rect().right() && painter.clip_rect().contains(left) {
        rect = rect.translate(vec2(-rect.width() - 10.0, 0.0));
    }
    painter.rect_filled(rect.expand2(vec2(2.0, 0.0)), 2, Color32::from_black_alpha(190));
    painter.galley(rect.min, text, colour);
}

pub fn arrow(painter: &Painter, from: Pos2, to: Pos2, stroke: Stroke) {
    let length = from.distance(to);
    if length > 1.0 {
        let back = (from - to) / length * (0.4 * length).min(4.6 * stroke.width);
        let head = vec![to, to + back - back.rot90() * 0.45, to + back + back.rot90() * 0.45];
        painter.line_segment([from, to + back * 0.5], stroke);
        painter.add(Shape::convex_polygon(head, stroke.color, Stroke::NONE));
    }
}
