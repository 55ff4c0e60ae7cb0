//! The graph's camera: setting it from the view, and marking what a picture will hold.

use eframe::egui::{Align2, Color32, FontId, Painter, Rect, StrokeKind, vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::compiler::library::Duty;
use floe_graph_core::document::{Literal, Node};
use floe_graph_core::edit::{Assist, Command, Edit};
use floe_nodes::scene::Camera;
use glam::{UVec2, Vec2, Vec3};

use super::Scene;
use super::lens::Lens;
use crate::editor::player::Guide;
use crate::editor::theme;

/// What a picture of `output` pixels shows at the camera's target.
pub fn field(camera: &Camera, output: [u32; 2]) -> Vec2 {
    let size = UVec2::from(output).as_vec2();
    size / camera.view(size).scale
}

/// Dims all that an export would leave out.
pub fn mark_frame(painter: &Painter, lens: &Lens, output: [u32; 2]) {
    let size = field(&lens.camera, output) * lens.points_per_unit(lens.camera.target);
    let frame = Rect::from_center_size(lens.rect.center(), vec2(size.x, size.y));
    let (shade, all) = (Color32::from_black_alpha(100), lens.rect);
    let band = all.with_min_y(frame.top()).with_max_y(frame.bottom());
    let around = [
        all.with_max_y(frame.top()),
        all.with_min_y(frame.bottom()),
        band.with_max_x(frame.left()),
        band.with_min_x(frame.right()),
    ];
    for part in around.into_iter().filter(Rect::is_positive) {
        painter.rect_filled(part, 0, shade);
    }
    painter.rect_stroke(frame, 0, (1.0, theme::OUTLINE), StrokeKind::Outside);
    let (corner, text) = (
        frame.intersect(all).left_top() + vec2(4.0, -3.0),
        format!("Camera, {} × {}", output[0], output[1]),
    );
    painter.text(corner, Align2::LEFT_BOTTOM, text, FontId::proportional(10.5), theme::TEXT_WEAK);
}

/// The camera as it is seen from elsewhere. It is kept, since new lines would be drawn anew in every
/// frame of the window.
#[derive(Default)]
pub struct Frustum(Option<((Camera, [u32; 2]), Guide)>);

impl Frustum {
    pub fn guide(&mut self, camera: Camera, output: [u32; 2], nodes: Vec<NodePath>) -> Guide {
        self.0.take_if(|(of, _)| *of != (camera, output));
        let (_, guide) = self.0.get_or_insert_with(|| ((camera, output), frustum(&camera, output)));
        Guide { nodes, ..guide.clone() }
    }
}

fn frustum(camera: &Camera, output: [u32; 2]) -> Guide {
    const DEPTH: f32 = 0.15;
    let (half, sight) = (field(camera, output) / 2.0, camera.sight());
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]];
    let corners =
        corners.map(|side| camera.target + camera.rotation * (half * Vec2::from(side)).extend(0.0));
    let corners = corners
        .map(|corner| if sight.perspective { sight.eye.lerp(corner, DEPTH) } else { corner });
    let rays =
        corners[..4].iter().filter(|_| sight.perspective).map(|&corner| vec![sight.eye, corner]);
    Guide::through(&rays.chain([corners.into()]).collect::<Vec<_>>())
}

/// Whether a camera of this duty is a 2D one. `None` for any other node.
fn is_flat(duty: Duty) -> Option<bool> {
    match duty {
        Duty::Views { .. } => Some(false),
        Duty::Frames { .. } => Some(true),
        _ => None,
    }
}

/// The camera node of the document's own graph that counts: the last to run, if that can be told.
pub fn node(scene: &Scene) -> Option<(NodePath, Duty)> {
    let (document, library) = (scene.history.document(), scene.history.library());
    let nodes = &document.graph.nodes;
    let steps = document.clouds.iter().filter_map(|cloud| nodes.get(cloud)?.wires.get(Node::STEPS));
    let wired = nodes.values().flat_map(|node| node.wires.values()).chain(steps).flatten();
    wired.rev().find_map(|source| {
        let duty = library.duty_of(nodes.get(&source.node).filter(|node| !node.muted)?)?;
        is_flat(duty).map(|_| (NodePath::default().join(&source.node), duty))
    })
}

/// A new one, in the last cloud, so that it counts over any of another kind.
fn add(scene: &mut Scene, flat: bool) -> Option<(NodePath, Duty)> {
    let (duty, ty) =
        scene.history.library().duties().find(|&(duty, _)| is_flat(duty) == Some(flat))?;
    let near = Vec::from_iter(scene.history.document().clouds.last().cloned());
    let id =
        scene.edit_graph(Edit::Assist(Assist::AddStep { node: Node::new(&ty.id), near })).pop()?;
    Some((NodePath::default().join(&id), duty))
}

/// Makes the graph's camera show what `lens` does, and with `keys`, keys its place in this frame.
pub fn set_from(lens: &Lens, scene: &mut Scene, keys: bool) -> Option<()> {
    let (view, flat) = (lens.camera, lens.camera.is_flat());
    let found = node(scene).filter(|&(_, duty)| is_flat(duty) == Some(flat));
    let (node, duty) = found.or_else(|| add(scene, flat))?;
    let place = |point: Vec3| Literal::from(lens.round_point(point));
    let length = |length: f32| Literal::from(lens.round(length, view.target));
    let degrees =
        |radians: f32| Literal::from((f64::from(radians.to_degrees()) * 10.0).round() / 10.0 + 0.0);
    // Each input, its value, and whether it is part of the place.
    let inputs = match duty {
        Duty::Frames { centre, width, height } => {
            vec![
                (centre, place(view.target), true),
                (width, length(view.extent.x), true),
                (height, length(view.extent.y), true),
            ]
        }
        Duty::Views { eye, target, angle, roll, parallel } => {
            let (sight, height) = (view.sight(), field(&view, scene.output).y);
            let back = view.rotation * Vec3::Z;
            // With no perspective any distance will do, so it is the one that keeps the angle.
            let slope = scene
                .value(&node, angle)
                .and_then(|it| it.as_number())
                .map_or(0.3, |it| (it as f32 / 2.0).to_radians().tan());
            let distance = if sight.perspective {
                sight.eye.distance(view.target)
            } else {
                height / 2.0 / slope.max(1e-3)
            };
            let right = Camera::looking(back, Vec3::ZERO, 35.0).rotation.inverse()
                * view.rotation
                * Vec3::X;
            vec![
                (
                    eye,
                    Literal::from(
                        (view.target + back * distance)
                            .to_array()
                            .map(|it| lens.round(it, view.target)),
                    ),
                    true,
                ),
                (target, place(view.target), true),
                (angle, degrees(2.0 * (height / 2.0 / distance).atan()), false),
                (roll, degrees(right.y.atan2(right.x)), false),
                (parallel, (!sight.perspective).into(), false),
            ]
        }
        _ => return None,
    };
    if let Some((port, ..)) =
        inputs.iter().find(|(port, _, is_place)| *is_place && scene.value(&node, port).is_none())
    {
        scene
            .notice
            .refuse(format!("the camera's {port} is wired; disconnect it to set it from the view"));
        return None;
    }
    let frame = scene.player.frame().max(1);
    for (port, value, is_place) in inputs {
        if keys && is_place {
            scene.edit(Command::KeyInput { node: node.clone(), port: port.into(), frame });
        }
        if scene.value(&node, port).is_some_and(|old| old != value) {
            scene.set(&node, port, value);
        }
    }
    Some(())
}
