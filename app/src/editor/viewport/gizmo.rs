//! The handles that move, rotate and scale the selected nodes along the axes.

use std::f32::consts::{PI, TAU};

use eframe::egui::{self, DragValue, Key, Pos2, Rect, Shape, Stroke, Ui, Vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::guides;
use floe_graph_core::compiler::library::Port;
use floe_graph_core::document::{Handle, Literal};
use floe_graph_core::edit::Command;
use glam::{DQuat, DVec3, EulerRot, Quat, Vec3};

use super::Scene;
use super::handles::{self, Drag, GRIP, Snap, Target, drag, inputs_of, lit, vector};
use super::lens::Lens;
use super::marks::arrow;
use crate::editor::widgets::{self, held};
use crate::editor::{theme, values};

/// The length of an axis, and the radius of a ring, in points.
const REACH: f32 = 60.0;
const AXES: [&str; 3] = ["x", "y", "z"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Move,
    Rotate,
    Scale,
}

const MODES: [(Mode, Key); 3] =
    [(Mode::Move, Key::W), (Mode::Rotate, Key::E), (Mode::Scale, Key::R)];

impl Mode {
    /// The inputs of a node that it changes.
    fn ports(self, ports: &[Port]) -> Vec<&Port> {
        let with = |handles: &[Handle]| -> Vec<&Port> {
            ports
                .iter()
                .filter(|port| port.handle.is_some_and(|it| handles.contains(&it)))
                .collect()
        };
        let places = with(&[Handle::Position]);
        // Only a node that is somewhere can be turned. Elsewhere a rotation is just an operand.
        let rotation = ports.iter().find(|port| port.ty == Type::Rotation && !places.is_empty());
        match self {
            Self::Move => places,
            Self::Rotate => {
                Vec::from_iter(rotation.or(with(&[Handle::Direction]).first().copied()))
            }
            Self::Scale => with(&[Handle::Size, Handle::Radius]),
        }
    }
}

pub struct Gizmo {
    mode: Mode,
    snaps: bool,
    step: f64,
}

impl Default for Gizmo {
    fn default() -> Self {
        Self { mode: Mode::Move, snaps: false, step: 0.25 }
    }
}

impl Gizmo {
    /// The inputs of some nodes that a mode has handles for.
    fn inputs(mode: Mode, scene: &Scene, nodes: &[NodePath]) -> Vec<(NodePath, String)> {
        let of = |node: &NodePath| {
            let ports = inputs_of(scene, node);
            let free =
                mode.ports(&ports).into_iter().filter(|it| scene.value(node, &it.id).is_some());
            Vec::from_iter(free.map(|port| (node.clone(), port.id.clone())))
        };
        nodes.iter().flat_map(of).collect()
    }

    /// The chosen mode, or the first that has a handle on these nodes if that has none.
    fn mode_for(&self, scene: &Scene, nodes: &[NodePath]) -> Option<Mode> {
        let mut modes = [self.mode].into_iter().chain(MODES.map(|(mode, _)| mode));
        modes.find(|&mode| !Self::inputs(mode, scene, nodes).is_empty())
    }

    pub fn shortcuts(
        &mut self,
        pressed: impl Fn(Key) -> bool,
        scene: &mut Scene,
        nodes: &[NodePath],
    ) {
        self.mode = MODES.into_iter().find(|&(_, key)| pressed(key)).map_or(self.mode, |it| it.0);
        if pressed(Key::K) {
            self.key(scene, nodes);
        }
    }

    fn key(&self, scene: &mut Scene, nodes: &[NodePath]) {
        let (mode, frame) = (self.mode_for(scene, nodes), scene.player.frame().max(1));
        for (node, port) in mode.map_or(Vec::new(), |mode| Self::inputs(mode, scene, nodes)) {
            scene.edit(Command::KeyInput { node, port, frame });
        }
    }

    /// The controls, while there is anything for them to work on.
    pub fn controls(&mut self, ui: &mut Ui, scene: &mut Scene, nodes: &[NodePath]) -> Option<()> {
        let current = self.mode_for(scene, nodes)?;
        super::floating(ui, egui::Align2::CENTER_BOTTOM, "handles", |ui| {
            for (mode, key) in MODES {
                let is_of_use = !Self::inputs(mode, scene, nodes).is_empty();
                let button = egui::Button::selectable(mode == current, format!("{mode:?}"));
                if ui.add_enabled(is_of_use, button).on_hover_text(key.name()).clicked() {
                    self.mode = mode;
                }
            }
            ui.add_space(8.0);
            ui.toggle_value(&mut self.snaps, "Snap").on_hover_text(
                "Keeps lengths to this step, and turns to 15°. Ctrl does the opposite.",
            );
            let step = DragValue::new(&mut self.step).range(1e-6..=1e9).speed(0.01);
            widgets::named(ui.add(step.update_while_editing(false)), "Step of snapping");
            ui.add_space(8.0);
            if ui
                .button("Key")
                .on_hover_text("Keys what these handles change, in this frame (K).")
                .clicked()
            {
                self.key(scene, nodes);
            }
        });
        Some(())
    }

    /// Shows, and lets the user drag, the handles of some nodes.
    pub fn show(&self, ui: &Ui, lens: &Lens, scene: &mut Scene, nodes: &[NodePath]) {
        let is_snapping = self.snaps != ui.input(|input| input.modifiers.command);
        let (snap, mode) = (Snap(is_snapping.then_some(self.step)), self.mode_for(scene, nodes));
        for node in nodes {
            let ports = inputs_of(scene, node);
            let place = Mode::Move.ports(&ports).first().map(|&port| Target { node, port });
            let centre = place.and_then(|place| centre_of(scene, place)).unwrap_or_default();
            let hand = Hand { ui, lens, snap, centre };
            for target in ports.iter().map(|port| Target { node, port }) {
                match (target.port.handle, target.port.ty) {
                    (Some(Handle::Direction), _) => {
                        handles::direction(ui, lens, scene, &target, centre)
                    }
                    (Some(Handle::Radius), _) => {
                        handles::radius(ui, lens, scene, &target, centre, snap)
                    }
                    (Some(Handle::Position), _) => keyed_path(ui, lens, scene, target),
                    (None, Type::Points) => handles::points(ui, lens, scene, &target, snap),
                    _ => None,
                };
            }
            // These go last and so lie on top, or a radius of nought would cover its centre.
            let targets = |mode: Mode| {
                Vec::from_iter(mode.ports(&ports).into_iter().map(|port| Target { node, port }))
            };
            match mode {
                Some(Mode::Move) => {
                    targets(Mode::Move).into_iter().for_each(|it| _ = hand.shift(scene, it))
                }
                Some(Mode::Rotate) => {
                    targets(Mode::Rotate).into_iter().for_each(|it| _ = hand.turn(scene, it))
                }
                Some(Mode::Scale) => {
                    let own_axes =
                        targets(Mode::Rotate).first().and_then(|&it| orientation(scene, it));
                    hand.stretch(scene, &targets(Mode::Scale), own_axes.unwrap_or_default());
                }
                None => {}
            }
        }
    }
}

/// What a position holds, or else what its wire gave it.
fn centre_of(scene: &Scene, place: Target) -> Option<Vec3> {
    place.numbers(scene).map(vector).or_else(|| {
        let mut figures = scene.shown.state.records().filter(|it| it.kind() == guides::FIGURE);
        figures.find(|it| it.node() == place.node)?.datum(&place.port.id).map(values::vector)
    })
}

/// How a node is turned, by its rotation or else by the direction that its height lies along.
fn orientation(scene: &Scene, target: Target) -> Option<Quat> {
    let numbers = target.numbers(scene)?;
    match target.port.ty {
        Type::Rotation => Some(from_degrees(numbers).as_quat()),
        _ if target.port.id == "axis" => {
            Some(Quat::from_rotation_arc(Vec3::Y, vector(numbers).try_normalize()?))
        }
        _ => None,
    }
}

/// Where a keyed position goes, with a dot at each key.
fn keyed_path(ui: &Ui, lens: &Lens, scene: &Scene, target: Target) -> Option<()> {
    const STEPS: u32 = 200;
    let (id, place) = target.node.0.split_last()?;
    let name = scene.history.scope(place)?.node(id)?.parameters.get(&target.port.id)?;
    let parameter = scene.history.document().parameters.get(name)?;
    let (first, last) = (parameter.keys.first()?.frame, parameter.keys.last()?.frame);
    let seen = |frame: f64| lens.project(vector(parameter.at(frame).as_numbers()?));
    let frames =
        (0..=STEPS).map(|step| first + (last - first) * f64::from(step) / f64::from(STEPS));
    ui.painter().line(frames.filter_map(seen).collect(), (1.0, theme::WARNING.gamma_multiply(0.7)));
    for at in parameter.keys.iter().take(STEPS as usize).filter_map(|key| seen(key.frame)) {
        ui.painter().circle_filled(at, 2.5, theme::WARNING);
    }
    Some(())
}

/// What every handle of one node works with.
struct Hand<'a> {
    ui: &'a Ui,
    lens: &'a Lens,
    snap: Snap,
    centre: Vec3,
}

impl Hand<'_> {
    /// The two ends of an axis from `point`. `None` if it points at the eye.
    fn axis(&self, point: Vec3, axis: Vec3) -> Option<[Pos2; 2]> {
        let tip = point + axis * REACH / self.lens.points_per_unit(point);
        Some([self.lens.project(point)?, self.lens.project(tip)?])
            .filter(|[a, b]| a.distance(*b) > 2.0 * GRIP)
    }

    /// Where a line is taken hold of: under the pointer if that is on it, and else at `rest`.
    fn grip_on(&self, line: &[Pos2], rest: Pos2) -> Pos2 {
        let pointer = self.ui.input(|input| input.pointer.hover_pos());
        pointer.filter(|&at| widgets::distance_to_line(at, line) < 0.7 * GRIP).unwrap_or(rest)
    }

    fn shift(&self, scene: &mut Scene, target: Target) -> Option<()> {
        let Self { ui, lens, snap, .. } = *self;
        let numbers = target.numbers(scene)?;
        let point = vector(numbers);
        let mut go = |start: [f64; 3], by: Option<Vec3>| {
            let Some(by) = by else { return };
            let to = lens.round_point(vector(start) + by);
            target.set(
                scene,
                [0, 1, 2].map(|i| if by[i] == 0.0 { start[i] } else { snap.length(to[i]) }),
            );
        };
        for (index, axis) in Vec3::AXES.into_iter().enumerate() {
            let Some([from, tip]) = self.axis(point, axis) else { continue };
            let at = self.grip_on(&[from.lerp(tip, 0.3), tip], tip);
            let grip = target.grip(ui, at, &format!("along {}", AXES[index]));
            arrow(ui.painter(), from, tip, Stroke::new(2.5, lit(&grip, theme::AXES[index])));
            if let Some(Drag { start, from, to }) = drag(ui, &grip, numbers) {
                let along = |pointer| lens.along(pointer, vector(start), axis);
                go(start, along(to).zip(along(from)).map(|(to, from)| axis * (to - from)));
            }
        }
        for (index, normal) in Vec3::AXES.into_iter().enumerate().filter(|_| !lens.camera.is_flat())
        {
            let [u, v] =
                [1, 2].map(|by| Vec3::AXES[(index + by) % 3] * REACH / lens.points_per_unit(point));
            let corners = [[0.3, 0.3], [0.55, 0.3], [0.55, 0.55], [0.3, 0.55]];
            let corners = corners.map(|[a, b]| lens.project(point + u * a + v * b));
            let corners: Vec<Pos2> = corners.into_iter().flatten().collect();
            if corners.len() < 4 || lens.sight_to(point).dot(normal).abs() < 0.25 {
                continue;
            }
            let grip = target.grip(
                ui,
                corners[0].lerp(corners[2], 0.5),
                &format!("across {}", AXES[index]),
            );
            let colour = lit(&grip, theme::AXES[index]);
            ui.painter().add(Shape::convex_polygon(
                corners,
                colour.gamma_multiply(0.35),
                (1.0, colour),
            ));
            if let Some(Drag { start, from, to }) = drag(ui, &grip, numbers) {
                let under = |pointer| lens.on_plane(pointer, vector(start), normal);
                go(
                    start,
                    under(to).zip(under(from)).map(|(to, from)| (to - from) * (1.0 - normal)),
                );
            }
        }
        let Drag { start, from, to } =
            drag(ui, &target.knob(ui, lens.project(point)?, "handle").0, numbers)?;
        go(start, Some(lens.unproject(to, vector(start)) - lens.unproject(from, vector(start))));
        Some(())
    }

    /// A ring round each of the world's axes, of which the half that is nearer shows.
    fn turn(&self, scene: &mut Scene, target: Target) -> Option<()> {
        let Self { ui, lens, snap, centre } = *self;
        let (numbers, middle, sight) =
            (target.numbers(scene)?, lens.project(centre)?, lens.sight_to(centre));
        let radius = REACH / lens.points_per_unit(centre);
        for (index, axis) in
            Vec3::AXES.into_iter().enumerate().skip(if lens.camera.is_flat() { 2 } else { 0 })
        {
            let nearest = (-sight).reject_from(axis).normalize_or(axis.any_orthonormal_vector());
            let half = if sight.dot(axis).abs() > 0.9 { PI } else { 0.55 * PI };
            let angles = (-24..=24).map(|step| half * step as f32 / 24.0);
            let ring =
                angles.map(|angle| centre + Quat::from_axis_angle(axis, angle) * nearest * radius);
            let ring: Vec<Pos2> = ring.filter_map(|point| lens.project(point)).collect();
            let Some(&rest) = ring.get(ring.len() / 2) else { continue };
            let grip =
                target.grip(ui, self.grip_on(&ring, rest), &format!("about {}", AXES[index]));
            ui.painter().line(ring, (2.5, lit(&grip, theme::AXES[index])));

            // The angle adds up from frame to frame, so that a drag can go round and round.
            let id = grip.id.with("swept");
            let swept: f32 = held(ui, id, grip.dragged(), 0.0);
            let Some(Drag { start, from, to }) = drag(ui, &grip, numbers) else { continue };
            let angle = (to - middle).angle() - (from - middle).angle();
            let swept = angle + TAU * ((swept - angle) / TAU).round();
            held(ui, id, false, swept);
            let degrees = snap.degrees((swept.to_degrees() * sight.dot(axis).signum()).into());
            let turn = DQuat::from_axis_angle(axis.as_dvec3(), degrees.to_radians());
            target.set(
                scene,
                match target.port.ty {
                    Type::Rotation => to_degrees(turn * from_degrees(start), numbers),
                    _ if start == [0.0; 3] => start,
                    _ => handles::tidy_direction((turn * DVec3::from(start)).as_vec3()),
                },
            );
            ui.painter().line_segment([middle, to], (1.0, theme::TEXT_WEAK));
            super::marks::tag(
                ui.painter(),
                to + Vec2::X * 14.0,
                format!("{degrees}°"),
                theme::TEXT_STRONG,
            );
        }
        Some(())
    }

    /// A handle along each of the node's own axes, and one in the middle for all its sizes at once.
    fn stretch(&self, scene: &mut Scene, targets: &[Target], turn: Quat) -> Option<()> {
        let Self { ui, lens, snap, centre } = *self;
        let sizes: Vec<_> = targets.iter().filter_map(|&it| Some((it, it.value(scene)?))).collect();
        let square = |at, colour| {
            ui.painter().rect_filled(Rect::from_center_size(at, Vec2::splat(9.0)), 1, colour)
        };
        let mut scale = |target: Target, start: &Literal, factor: f32, only: Option<usize>| {
            let scaled = |part: usize| {
                let old = start.part(part).unwrap_or(0.0);
                let new = values::short(old as f32 * factor.max(0.01), 3).parse().unwrap_or(old);
                // Snapped to nought, it could never be scaled up again.
                let new = Some(snap.length(new)).filter(|&it| it != 0.0).unwrap_or(new);
                if only.is_none_or(|only| only == part) { new } else { old }
            };
            match target.port.ty {
                Type::Vector => target.set(scene, [0, 1, 2].map(scaled)),
                _ => target.set(scene, scaled(only.unwrap_or(0))),
            }
        };
        for (target, value) in &sizes {
            let named = ["width", "height", "depth"].iter().position(|id| *id == target.port.id);
            for index in
                (0..3).filter(|&index| target.port.ty == Type::Vector || named == Some(index))
            {
                let Some([base, tip]) = self.axis(centre, turn * Vec3::AXES[index]) else {
                    continue;
                };
                let at = self.grip_on(&[base.lerp(tip, 0.3), tip], tip);
                let grip = target.grip(ui, at, &format!("along {}", AXES[index]));
                ui.painter().line_segment([base, tip], (2.5, lit(&grip, theme::AXES[index])));
                square(tip, lit(&grip, theme::AXES[index]));
                if let Some(Drag { start, from, to }) = drag(ui, &grip, value.clone()) {
                    let along = |pointer: Pos2| (pointer - base).dot(tip - base);
                    scale(*target, &start, along(to) / along(from).max(1.0), Some(index));
                }
            }
        }
        let middle = lens.project(centre)?;
        let grip = sizes.first()?.0.grip(ui, middle, "and all other sizes");
        square(middle, lit(&grip, theme::ACCENT));
        let values: Vec<Literal> = sizes.iter().map(|(_, value)| value.clone()).collect();
        let Drag { start, from, to } = drag(ui, &grip, values)?;
        for ((target, _), start) in sizes.iter().zip(&start) {
            scale(*target, start, ((to.x - from.x + from.y - to.y) / REACH).exp2(), None);
        }
        Some(())
    }
}

/// About X, then Y, then Z.
fn from_degrees(degrees: [f64; 3]) -> DQuat {
    let [x, y, z] = degrees.map(f64::to_radians);
    DQuat::from_euler(EulerRot::ZYX, z, y, x)
}

/// Of all the angles that give a rotation, those nearest to `near`, so that keys go the short way.
fn to_degrees(rotation: DQuat, near: [f64; 3]) -> [f64; 3] {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    let ([x, y, z], near) = ([x, y, z].map(f64::to_degrees), DVec3::from(near));
    let [first, second] = [[x, y, z], [x + 180.0, 180.0 - y, z + 180.0]]
        .map(|angles| DVec3::from(angles) + 360.0 * ((near - DVec3::from(angles)) / 360.0).round());
    let best = if first.distance(near) <= second.distance(near) { first } else { second };
    best.to_array().map(|angle| (angle * 100.0).round() / 100.0 + 0.0)
}

#[cfg(test)]
mod tests {
    use floe_graph_core::document::Datum;

    use super::*;

    #[test]
    fn angles_are_the_engines_and_come_back_as_they_were_even_past_half_a_turn() {
        for degrees in [[10.0, 20.0, 30.0], [0.0, 135.0, 0.0], [-400.0, 100.0, 725.0]] {
            let Datum::Rotation(parts) = Datum::from_degrees(degrees.map(|it| it as f32)) else {
                panic!()
            };
            assert!(from_degrees(degrees).as_quat().abs_diff_eq(Quat::from_array(parts), 1e-5));
            assert_eq!(to_degrees(from_degrees(degrees), degrees.map(|it| it - 20.0)), degrees);
        }
    }
}
