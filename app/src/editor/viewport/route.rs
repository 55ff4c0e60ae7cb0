//! The Route tool: a stroke becomes the points of a curve.

use eframe::egui::{PointerButton, Pos2, Response, Shape, Ui};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::{Duty, Port};
use floe_graph_core::document::Node;
use floe_graph_core::edit::{Edit, Input};

use super::handles::{self, Snap, Target, inputs_of};
use super::lens::Lens;
use super::{Scene, primary_pointer};
use crate::editor::{theme, widgets};

/// How far the route's points may cut the corners of the stroke, in points of the window.
const TOLERANCE: f32 = 4.0;

#[derive(Default)]
pub struct Route {
    stroke: Vec<Pos2>,
}

impl Route {
    pub fn work(&mut self, ui: &Ui, response: &Response, lens: &Lens, scene: &mut Scene) {
        self.stroke.extend(primary_pointer(response).filter(|at| self.stroke.last() != Some(at)));
        let shown = scene.shown;
        let place = |pointer| lens.round_point(lens.surface(pointer, &shown.list));
        let is_drawn = response.drag_stopped_by(PointerButton::Primary);
        if (is_drawn || response.clicked())
            && let Some((node, port)) = &find(scene).or_else(|| add(scene))
        {
            let mut rows =
                scene.value(node, &port.id).and_then(|rows| rows.as_rows()).unwrap_or_default();
            self.stroke.extend(response.interact_pointer_pos());
            match is_drawn {
                true => rows = simplify(&self.stroke).into_iter().map(place).collect(),
                false => rows.extend(self.stroke.last().copied().map(place)),
            }
            scene.set(node, &port.id, rows);
        }
        if !response.is_pointer_button_down_on() {
            self.stroke.clear();
        }
        if !self.stroke.is_empty() {
            ui.painter().add(Shape::line(self.stroke.clone(), (2.0, theme::ACCENT)));
        } else if let Some((node, port)) = &find(scene) {
            handles::points(ui, lens, scene, &Target { node, port }, Snap::default());
        }
    }
}

fn top_nodes(scene: &Scene) -> Vec<NodePath> {
    scene.history.document().graph.nodes.keys().map(|id| NodePath::default().join(id)).collect()
}

/// The list of points of the selected node, or else the first in the graph.
fn find(scene: &Scene) -> Option<(NodePath, Port)> {
    scene.graph.selection().into_iter().chain(top_nodes(scene)).find_map(|node| {
        let is_route = |it: &Port| it.ty == Type::Points && scene.value(&node, &it.id).is_some();
        let port = inputs_of(scene, &node).into_iter().find(is_route)?;
        Some((node, port))
    })
}

/// Adds a curve, wired to every input that is waiting for one.
fn add(scene: &mut Scene) -> Option<(NodePath, Port)> {
    let mut waiting = Vec::new();
    for (id, node) in &scene.history.document().graph.nodes {
        let ports = inputs_of(scene, &NodePath::default().join(id));
        let free = ports.iter().filter(|p| p.ty == Type::Curve && !node.wires.contains_key(&p.id));
        waiting.extend(free.map(|port| Input::new(id, &port.id, 0)));
    }
    let beside = waiting.first().map(|input| input.node.as_str());
    let (_, curve) = scene.history.library().duties().find(|&(duty, _)| duty == Duty::Route)?;
    let id = scene.add_node(Node::new(&curve.id), beside)?;
    for to in waiting {
        scene.edit_graph(Edit::Connect { from: id.as_str().into(), to });
    }
    find(scene)
}

/// Ramer, Douglas and Peucker's simplification.
fn simplify(stroke: &[Pos2]) -> Vec<Pos2> {
    let &[first, ref between @ .., last] = stroke else { return stroke.into() };
    let strays = between.iter().map(|&point| widgets::distance_to_line(point, &[first, last]));
    match strays.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((index, distance)) if distance > TOLERANCE => {
            let mut kept = simplify(&stroke[..=index + 1]);
            kept.pop();
            kept.extend(simplify(&stroke[index + 1..]));
            kept
        }
        _ => vec![first, last],
    }
}
