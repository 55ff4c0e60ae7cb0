//! Knobs in the scene that drag a node's directions, radii and curve points, and what all handles share.

use eframe::egui::{
    Color32, CursorIcon, Id, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo,
    WidgetType,
};
use floe_graph_core::base::NodePath;
use floe_graph_core::compiler::library::Port;
use floe_graph_core::document::Literal;
use glam::{DVec3, Vec3};

use super::Scene;
use super::lens::Lens;
use super::marks::arrow;
use crate::editor::theme;
use crate::editor::widgets::held;

/// The length of a direction's arrow, in points.
const ARROW: f32 = 96.0;
/// A curve with more points than this is too crowded to edit by its knobs.
const MOST_POINTS: usize = 500;
/// How near the pointer must be to take hold of something, in points.
pub const GRIP: f32 = 7.0;

/// One input of one node.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub node: &'a NodePath,
    pub port: &'a Port,
}

/// The step that lengths keep to, while snapping is on.
#[derive(Clone, Copy, Default)]
pub struct Snap(pub Option<f64>);

impl Snap {
    pub fn length(self, length: f64) -> f64 {
        // The second rounding keeps 3 × 0.1 from being saved with seventeen digits.
        self.0.map_or(length, |step| ((length / step).round() * step * 1e9).round() / 1e9 + 0.0)
    }

    pub fn degrees(self, angle: f64) -> f64 {
        Self(Some(if self.0.is_some() { 15.0 } else { 0.1 })).length(angle)
    }
}

/// A drag in progress.
pub struct Drag<T> {
    /// What was dragged, as it was before.
    pub start: T,
    pub from: Pos2,
    pub to: Pos2,
}

impl Target<'_> {
    pub fn value(&self, scene: &Scene) -> Option<Literal> {
        scene.value(self.node, &self.port.id)
    }

    pub fn set(&self, scene: &mut Scene, value: impl Into<Literal>) {
        scene.set(self.node, &self.port.id, value);
    }

    pub fn numbers(&self, scene: &Scene) -> Option<[f64; 3]> {
        let value = self.value(scene)?;
        Some([value.part(0)?, value.part(1)?, value.part(2)?])
    }

    /// Something to take hold of that is named for the port. It paints nothing.
    pub fn grip(&self, ui: &Ui, at: Pos2, suffix: &str) -> Response {
        let label = format!("{} {suffix}", self.port.label);
        let id = Id::new((self.node, &self.port.id, suffix));
        let rect = Rect::from_center_size(at, Vec2::splat(2.0 * GRIP));
        let grip = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        grip.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, &label));
        grip.on_hover_cursor(CursorIcon::Grab).on_hover_text(label)
    }

    /// A round one, and the point that it is being dragged to.
    pub fn knob(&self, ui: &Ui, at: Pos2, suffix: &str) -> (Response, Option<Pos2>) {
        let knob = self.grip(ui, at, suffix);
        ui.painter().circle(at, 5.0, lit(&knob, theme::ACCENT), (1.5, theme::WELL));
        let to = knob.interact_pointer_pos().filter(|_| knob.dragged());
        (knob, to)
    }
}

/// The colour of a grip, which is white under the pointer.
pub fn lit(grip: &Response, colour: Color32) -> Color32 {
    if grip.hovered() || grip.dragged() { theme::TEXT_STRONG } else { colour }
}

/// Call in every frame, with what the grip stands for as it is now.
pub fn drag<T: Clone + Send + Sync + 'static>(ui: &Ui, grip: &Response, now: T) -> Option<Drag<T>> {
    let start = held(ui, grip.id, grip.dragged(), now);
    let from = ui.input(|input| input.pointer.press_origin()).filter(|_| grip.dragged())?;
    Some(Drag { start, from, to: grip.interact_pointer_pos()? })
}

/// To about four digits of its length.
pub fn tidy_direction(vector: Vec3) -> [f64; 3] {
    let scale = 10f64.powi(3 - vector.length().log10().floor() as i32);
    vector.to_array().map(|part| (f64::from(part) * scale).round() / scale + 0.0)
}

pub fn vector(numbers: [f64; 3]) -> Vec3 {
    DVec3::from(numbers).as_vec3()
}

/// The inputs of the node at `path`.
pub fn inputs_of(scene: &Scene, path: &NodePath) -> Vec<Port> {
    let ty = path.0.split_last().and_then(|(id, place)| scene.history.scope(place)?.type_of(id));
    ty.map(|ty| ty.inputs.clone()).unwrap_or_default()
}

/// Dragging turns the vector, and keeps its length.
pub fn direction(
    ui: &Ui,
    lens: &Lens,
    scene: &mut Scene,
    target: &Target,
    from: Vec3,
) -> Option<()> {
    let value = vector(target.numbers(scene)?);
    let tip = from + value.try_normalize()? * ARROW / lens.points_per_unit(from);
    let seen = lens.project(tip)?;
    arrow(ui.painter(), lens.project(from)?, seen, Stroke::new(1.5, theme::ACCENT));
    let to = target.knob(ui, seen, "handle").1?;
    let turned = (lens.unproject(to, tip) - from).try_normalize()? * value.length();
    target.set(scene, tidy_direction(turned));
    Some(())
}

pub fn radius(
    ui: &Ui,
    lens: &Lens,
    scene: &mut Scene,
    target: &Target,
    centre: Vec3,
    snap: Snap,
) -> Option<()> {
    let scale = lens.points_per_unit(centre);
    let (seen, radius) = (lens.project(centre)?, target.value(scene)?.as_number()? as f32 * scale);
    ui.painter().circle_stroke(seen, radius.abs().min(1e4), (1.0, theme::ACCENT));
    let to =
        target.knob(ui, seen + Vec2::angled(-0.75 * std::f32::consts::PI) * radius, "handle").1?;
    target.set(scene, snap.length(lens.round(to.distance(seen) / scale, centre)));
    Some(())
}

pub fn points(ui: &Ui, lens: &Lens, scene: &mut Scene, target: &Target, snap: Snap) -> Option<()> {
    let mut rows = target.value(scene)?.as_rows::<3>().filter(|rows| rows.len() <= MOST_POINTS)?;
    let seen: Vec<Option<Pos2>> = rows.iter().map(|&row| lens.project(vector(row))).collect();
    let line = seen.iter().flatten().copied().collect();
    ui.painter().add(Shape::line(line, (1.0, theme::ACCENT.gamma_multiply(0.5))));
    let knobs = seen.iter().enumerate().filter_map(|(index, seen)| {
        Some((index, target.knob(ui, (*seen)?, &format!("handle {}", index + 1))))
    });
    for (index, (knob, to)) in knobs.collect::<Vec<_>>() {
        match to {
            Some(to) => {
                rows[index] = lens
                    .round_point(lens.unproject(to, vector(rows[index])))
                    .map(|it| snap.length(it))
            }
            None if knob.secondary_clicked() => _ = rows.remove(index),
            None => continue,
        }
        target.set(scene, rows);
        break;
    }
    Some(())
}
