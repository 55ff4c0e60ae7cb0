//! The Paint tool: strokes become the cells of Painted Walls and Painted Grains nodes.

use eframe::egui::{Pos2, Rect, Response, StrokeKind, Ui, Vec2};
use floe_graph_core::cells::Painting;
use floe_graph_core::document::{Document, Literal, Node, NodePath, Source};
use floe_graph_core::edit::{Command, Edit, Input, Scope, input_value};
use floe_graph_core::types::Type;
use glam::{IVec2, Vec3};

use super::lens::Lens;
use super::tools::add_node;
use super::{Scene, primary_pointer};
use crate::editor::{theme, widgets};

const GRID: &str = "cell_grid";
const WALLS: &str = "painted_walls";
const GRAINS: &str = "painted_grains";

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Walls,
    Grains,
    Erase,
}

/// One of the nodes that hold a painting.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Walls,
    /// Holes in the walls that other nodes make.
    Holes,
    Grains,
}

pub struct Brush {
    pub paint: Paint,
    /// In cells.
    pub width: i32,
    /// Where the stroke in progress has got to.
    last: Option<IVec2>,
}

impl Default for Brush {
    fn default() -> Self {
        Self { paint: Paint::Walls, width: 3, last: None }
    }
}

impl Brush {
    pub fn work(&mut self, ui: &Ui, response: &Response, lens: &Lens, scene: &mut Scene) {
        let cell_at = |pointer| cell_under(lens, pointer);
        if let Some(cell) = response.hover_pos().and_then(cell_at) {
            let centre = cell.as_vec2().extend(0.0);
            let size = Vec2::splat(self.width as f32 * lens.points_per_unit(centre));
            let outline = Rect::from_center_size(lens.project(centre).unwrap_or_default(), size);
            ui.painter().rect_stroke(
                outline,
                size.x / 2.0,
                (1.0, theme::ACCENT),
                StrokeKind::Outside,
            );
        }
        let cell = primary_pointer(response).and_then(cell_at);
        let last = std::mem::replace(&mut self.last, cell);
        let Some(cell) = cell.filter(|_| cell != last) else { return };
        let cells = self.covered(last.unwrap_or(cell), cell, grid_size(scene));
        let changes: &[(Layer, bool)] = match self.paint {
            Paint::Walls => &[(Layer::Walls, true), (Layer::Holes, false)],
            Paint::Grains => &[(Layer::Grains, true)],
            Paint::Erase if has_other_walls(scene) => {
                &[(Layer::Walls, false), (Layer::Grains, false), (Layer::Holes, true)]
            }
            Paint::Erase => &[(Layer::Walls, false), (Layer::Grains, false)],
        };
        for &(layer, painted) in changes.iter().filter(|_| !cells.is_empty()) {
            layer.paint(scene, &cells, painted);
        }
    }

    /// The cells of the grid under a stroke. It has no diagonal gap for a grain to slip through.
    fn covered(&self, from: IVec2, to: IVec2, size: IVec2) -> Vec<IVec2> {
        let reach = self.width / 2;
        let offsets =
            (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        let disc: Vec<IVec2> =
            offsets.filter(|at| 4 * at.length_squared() <= self.width.pow(2)).collect();
        let [from, to] = [from, to]
            .map(|end| end.clamp(IVec2::splat(-32), size.saturating_add(IVec2::splat(32))));
        let steps = (to - from).abs().max_element().clamp(1, 1 << 14);
        let along = |step: i32| {
            from.as_vec2().lerp(to.as_vec2(), step as f32 / steps as f32).round().as_ivec2()
        };
        let path = (0..steps).flat_map(|step| [along(step), along(step + 1).with_y(along(step).y)]);
        let cells =
            path.chain([to]).flat_map(|centre| disc.iter().map(move |&offset| centre + offset));
        cells.filter(|cell| cell.cmpge(IVec2::ZERO).all() && cell.cmplt(size).all()).collect()
    }
}

/// The cell of the plane z = 0 that the pointer is on.
fn cell_under(lens: &Lens, pointer: Pos2) -> Option<IVec2> {
    let near = lens.unproject(pointer, lens.camera.target);
    let far = lens.unproject(pointer, near + lens.camera.rotation * Vec3::NEG_Z);
    let point = near + (far - near) * near.z / (near.z - far.z);
    point.is_finite().then(|| point.truncate().round().as_ivec2())
}

/// The id of the grid that is painted on.
pub fn grid(document: &Document) -> Option<&str> {
    find(document, |node| node.ty == GRID)
}

fn find(document: &Document, is_wanted: impl Fn(&Node) -> bool) -> Option<&str> {
    let mut nodes = document.graph.nodes.iter();
    nodes.find(|(_, node)| is_wanted(node) && !node.muted).map(|(id, _)| id.as_str())
}

fn value(scene: &Scene, id: &str, port: &str) -> Option<Literal> {
    let node = NodePath::default().join(id);
    input_value(scene.history.document(), scene.history.library(), &node, port, scene.frame())
}

fn grid_size(scene: &Scene) -> IVec2 {
    let side = |port| value(scene, grid(scene.history.document())?, port)?.as_number();
    ["width", "height"].map(|port| side(port).map_or(1 << 14, |cells| cells as i32)).into()
}

/// The grid's node and then those that add walls to it, each feeding the next.
fn wall_chain(scene: &Scene) -> Vec<String> {
    let (document, library) = (scene.history.document(), scene.history.library());
    let mut chain: Vec<String> = grid(document).map(Into::into).into_iter().collect();
    while let Some(last) = chain.last() {
        let is_next = |node: &Node| {
            let output = || Some(library.type_of(node, None, document)?.outputs.first()?.ty);
            node.wires.values().flatten().any(|source| source.node == *last)
                && output() == Some(Type::Grid)
        };
        match find(document, is_next).filter(|next| !chain.iter().any(|id| id == next)) {
            Some(next) => chain.push(next.into()),
            None => break,
        }
    }
    chain
}

fn has_other_walls(scene: &Scene) -> bool {
    let nodes = &scene.history.document().graph.nodes;
    wall_chain(scene).iter().any(|id| ![GRID, WALLS].contains(&nodes[id].ty.as_str()))
}

impl Layer {
    fn node(self) -> Node {
        let mut node = Node::new(if self == Self::Grains { GRAINS } else { WALLS });
        if self == Self::Holes {
            node.values.insert("erase".into(), true.into());
            node.label = "Erased Walls".into();
        }
        node
    }

    /// The selected node, if it is of this layer, or else the first that is.
    fn find(self, scene: &Scene) -> Option<String> {
        let (document, wanted) = (scene.history.document(), self.node());
        let erases = |node: &Node| node.values.get("erase") == Some(&true.into());
        let fits = |node: &Node| node.ty == wanted.ty && erases(node) == erases(&wanted);
        let selection = scene.graph.selection();
        let mut selected = selection.iter().filter_map(|path| match &path.0[..] {
            [id] if document.graph.nodes.get(id).is_some_and(fits) => Some(id.as_str()),
            _ => None,
        });
        selected.next().or_else(|| find(document, fits)).map(Into::into)
    }

    fn paint(self, scene: &mut Scene, cells: &[IVec2], painted: bool) -> Option<()> {
        let id = self.find(scene).or_else(|| painted.then(|| self.add(scene))?)?;
        let mut painting = Painting::parse(value(scene, &id, "cells")?.as_text()?)
            .inspect_err(|error| scene.notice.say(widgets::sentence(error)))
            .ok()?;
        let before = painting.to_string();
        cells.iter().for_each(|cell| painting.set(cell.extend(0).into(), painted));
        let value = Some(painting.to_string()).filter(|after| *after != before)?.into();
        let node = NodePath::default().join(&id);
        scene.edit(Command::SetInput { node, port: "cells".into(), value, frame: scene.frame() });
        Some(())
    }

    /// Walls join the end of the chain of walls. Grains go first in the cloud that uses the grid.
    fn add(self, scene: &mut Scene) -> Option<String> {
        let last = wall_chain(scene).pop()?;
        let document = scene.history.document().clone();
        let mut inputs = Vec::new();
        if self == Self::Grains {
            let scope = Scope::at(&document, scene.history.library(), &[])?;
            let user =
                document.clouds.iter().find(|cloud| scope.upstream(cloud).contains_key(&*last));
            inputs.push(Input::new(user.or(document.clouds.first())?, "steps", 0));
        } else {
            for (id, node) in &document.graph.nodes {
                let reads_grid = |wires: &[Source]| {
                    wires.iter().any(|from| from.node == last && matches!(&*from.port, "" | "grid"))
                };
                let ports = node.wires.iter().filter(|(_, wires)| reads_grid(wires));
                inputs.extend(ports.map(|(port, _)| Input::new(id, port, 0)));
            }
        }
        let id = add_node(scene, self.node(), inputs.first().map(|input| input.node.as_str()))?;
        let feed = (last.as_str(), Input::new(&id, "grid", 0));
        for (from, to) in inputs.into_iter().map(|to| (id.as_str(), to)).chain([feed]) {
            scene
                .edit(Command::Graph(NodePath::default(), Edit::Connect { from: from.into(), to }));
        }
        Some(id)
    }
}
