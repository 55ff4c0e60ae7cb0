//! Knobs in the scene that drag a node's positions, directions, radii and curve points.

use eframe::egui::{CursorIcon, Id, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, Vec2};
use eframe::egui::{WidgetInfo, WidgetType};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::Port;
use floe_graph_core::document::{Handle, Literal};
use glam::{DVec3, Vec3};

use super::Scene;
use super::lens::Lens;
use super::marks::arrow;
use crate::editor::theme;

/// The length of a direction's arrow, in points.
const ARROW: f32 = 64.0;
/// A curve with more points than this is too crowded to edit by its knobs.
const MOST_POINTS: usize = 500;

/// One input of one node.
pub struct Target<'a> {
    pub node: &'a NodePath,
    pub port: &'a Port,
}

impl Target<'_> {
    fn value(&self, scene: &Scene) -> Option<Literal> {
        scene.value(self.node, &self.port.id)
    }

    fn set(&self, scene: &mut Scene, value: impl Into<Literal>) {
        scene.set(self.node, &self.port.id, value);
    }

    fn vector(&self, scene: &Scene) -> Option<Vec3> {
        self.value(scene)?.as_numbers().map(vector)
    }

    /// A knob that is named for the port, and the point that it is being dragged to.
    fn knob(&self, ui: &Ui, at: Pos2, suffix: &str) -> (Response, Option<Pos2>) {
        let label = format!("{} {suffix}", self.port.label);
        let id = Id::new((self.node, &self.port.id, suffix));
        let rect = Rect::from_center_size(at, Vec2::splat(14.0));
        let knob = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        knob.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, &label));
        let is_hot = knob.hovered() || knob.dragged();
        let fill = if is_hot { theme::TEXT_STRONG } else { theme::ACCENT };
        ui.painter().circle(at, if is_hot { 6.0 } else { 5.0 }, fill, (1.5, theme::WELL));
        let to = knob.interact_pointer_pos().filter(|_| knob.dragged());
        (knob.on_hover_cursor(CursorIcon::Grab).on_hover_text(label), to)
    }
}

pub fn vector(numbers: [f64; 3]) -> Vec3 {
    DVec3::from(numbers).as_vec3()
}

/// The inputs of the node at `path`.
pub fn inputs_of(scene: &Scene, path: &NodePath) -> Vec<Port> {
    let ty = path.0.split_last().and_then(|(id, place)| scene.history.scope(place)?.type_of(id));
    ty.map(|ty| ty.inputs.clone()).unwrap_or_default()
}

/// Shows, and lets the user drag, every handle of one node.
pub fn show(ui: &Ui, lens: &Lens, scene: &mut Scene, node: &NodePath) {
    let ports = inputs_of(scene, node);
    let anchor = ports.iter().find(|port| port.handle == Some(Handle::Position));
    let anchor = anchor.and_then(|port| Target { node, port }.vector(scene)).unwrap_or_default();
    // Positions go last and so lie on top, or a radius of nought would cover its centre.
    for port in ports.iter().rev() {
        let target = Target { node, port };
        match (port.handle, port.ty) {
            (Some(Handle::Position), _) => position(ui, lens, scene, &target),
            (Some(Handle::Direction), _) => direction(ui, lens, scene, &target, anchor),
            (Some(Handle::Radius), _) => radius(ui, lens, scene, &target, anchor),
            (None, Type::Points) => points(ui, lens, scene, &target),
            (None | Some(Handle::Size), _) => None,
        };
    }
}

fn position(ui: &Ui, lens: &Lens, scene: &mut Scene, target: &Target) -> Option<()> {
    let mut numbers = target.value(scene)?.as_numbers()?;
    let point = vector(numbers);
    let seen = lens.project(point)?;
    let hues = [Type::Colour, Type::Scalar, Type::Location];
    for (index, hue) in hues.into_iter().enumerate().filter(|_| !lens.camera.is_flat()) {
        let (name, axis) = (["x", "y", "z"][index], Vec3::AXES[index]);
        let length = 0.6 * ARROW / lens.points_per_unit(point);
        let tip = lens.project(point + axis * length)?;
        let along = tip - seen;
        if along.length() < 14.0 {
            continue;
        }
        ui.painter().line_segment([seen, tip], (2.0, theme::type_colour(hue)));
        if let (_, Some(to)) = target.knob(ui, tip, &format!("along {name}")) {
            let moved = (to - tip).dot(along) / along.length_sq() * length;
            numbers[index] = lens.round(point[index] + moved, point);
            target.set(scene, numbers);
        }
        ui.painter().circle_filled(tip, 4.0, theme::type_colour(hue));
    }
    let to = target.knob(ui, seen, "handle").1?;
    target.set(scene, lens.round_point(lens.unproject(to, point)));
    Some(())
}

/// Dragging turns the vector, and keeps its length.
fn direction(ui: &Ui, lens: &Lens, scene: &mut Scene, target: &Target, from: Vec3) -> Option<()> {
    let value = target.vector(scene)?;
    let tip = from + value.try_normalize()? * ARROW / lens.points_per_unit(from);
    let seen = lens.project(tip)?;
    arrow(ui.painter(), lens.project(from)?, seen, Stroke::new(1.5, theme::ACCENT));
    let to = target.knob(ui, seen, "handle").1?;
    let turned = (lens.unproject(to, tip) - from).try_normalize()? * value.length();
    let scale = 10f64.powi(3 - value.length().log10().floor() as i32);
    target
        .set(scene, turned.to_array().map(|part| (f64::from(part) * scale).round() / scale + 0.0));
    Some(())
}

fn radius(ui: &Ui, lens: &Lens, scene: &mut Scene, target: &Target, centre: Vec3) -> Option<()> {
    let scale = lens.points_per_unit(centre);
    let (seen, radius) = (lens.project(centre)?, target.value(scene)?.as_number()? as f32 * scale);
    ui.painter().circle_stroke(seen, radius.abs().min(1e4), (1.0, theme::ACCENT));
    let to =
        target.knob(ui, seen + Vec2::angled(-0.75 * std::f32::consts::PI) * radius, "handle").1?;
    target.set(scene, lens.round(to.distance(seen) / scale, centre));
    Some(())
}

pub fn points(ui: &Ui, lens: &Lens, scene: &mut Scene, target: &Target) -> Option<()> {
    let mut rows = target.value(scene)?.as_rows::<3>().filter(|rows| rows.len() <= MOST_POINTS)?;
    let seen: Vec<Option<Pos2>> = rows.iter().map(|&row| lens.project(vector(row))).collect();
    let line = seen.iter().flatten().copied().collect();
    ui.painter().add(Shape::line(line, (1.0, theme::ACCENT.gamma_multiply(0.5))));
    let knobs = seen.iter().enumerate().filter_map(|(index, seen)| {
        Some((index, target.knob(ui, (*seen)?, &format!("handle {}", index + 1))))
    });
    for (index, (knob, to)) in knobs.collect::<Vec<_>>() {
        match to {
            Some(to) => rows[index] = lens.round_point(lens.unproject(to, vector(rows[index]))),
            None if knob.secondary_clicked() => _ = rows.remove(index),
            None => continue,
        }
        target.set(scene, rows);
        break;
    }
    Some(())
}
