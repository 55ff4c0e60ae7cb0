//! The Route tool: a stroke becomes the points of a curve.

use eframe::egui::{PointerButton, Pos2, Response, Shape, Ui};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::{Duty, Port};
use floe_graph_core::document::{Node, Source};
use floe_graph_core::edit::{Command, Edit, Input};

use super::handles::{self, Target, inputs_of};
use super::lens::Lens;
use super::{Scene, primary_pointer};
use crate::editor::theme;

/// How far the route's points may cut the corners of the stroke, in points of the window.
const TOLERANCE: f32 = 4.0;

#[derive(Default)]
pub struct Route {
    stroke: Vec<Pos2>,
}

impl Route {
    pub fn work(
        &mut self,
        ui: &Ui,
        response: &Response,
        lens: &Lens,
        list: &floe_nodes::Scene,
        scene: &mut Scene,
    ) {
        match primary_pointer(response) {
            Some(pointer) if self.stroke.last() != Some(&pointer) => self.stroke.push(pointer),
            _ => {}
        }
        let place = |pointer| lens.round_point(lens.surface(pointer, list));
        let is_drawn = response.drag_stopped_by(PointerButton::Primary);
        if (is_drawn || response.clicked())
            && let Some((node, port)) = &find(scene).or_else(|| add(scene))
        {
            let target = Target { node, port };
            let mut rows = target.value(scene).and_then(|rows| rows.as_rows()).unwrap_or_default();
            self.stroke.extend(response.interact_pointer_pos());
            match is_drawn {
                true => rows = simplify(&self.stroke).into_iter().map(place).collect(),
                false => rows.extend(self.stroke.last().copied().map(place)),
            }
            target.set(scene, rows);
        }
        if !response.is_pointer_button_down_on() {
            self.stroke.clear();
        }
        if !self.stroke.is_empty() {
            ui.painter().add(Shape::line(self.stroke.clone(), (2.0, theme::ACCENT)));
        } else if let Some((node, port)) = &find(scene) {
            handles::points(ui, lens, scene, &Target { node, port });
        }
    }
}

fn top_nodes(scene: &Scene) -> Vec<NodePath> {
    scene.history.document().graph.nodes.keys().map(|id| NodePath::default().join(id)).collect()
}

/// The list of points of the selected node, or else the first in the graph.
fn find(scene: &Scene) -> Option<(NodePath, Port)> {
    scene.graph.selection().into_iter().chain(top_nodes(scene)).find_map(|node| {
        let is_route = |port: &Port| {
            port.ty == Type::Points && Target { node: &node, port }.value(scene).is_some()
        };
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
        let from = Source::from(id.as_str());
        scene.edit(Command::Graph(NodePath::default(), Edit::Connect { from, to }));
    }
    find(scene)
}

/// Ramer, Douglas and Peucker's simplification.
fn simplify(stroke: &[Pos2]) -> Vec<Pos2> {
    let &[first, ref between @ .., last] = stroke else { return stroke.into() };
    let chord = last - first;
    let strays = between.iter().map(|&point| {
        let along = ((point - first).dot(chord) / chord.length_sq().max(1e-6)).clamp(0.0, 1.0);
        point.distance(first + chord * along)
    });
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
