//! The Paint tool: strokes become the cells of Painted Walls and Painted Grains nodes.

use eframe::egui::{DragValue, Pos2, Response, Shape, Ui};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::Duty;
use floe_graph_core::document::{Document, Literal, Node, Source};
use floe_graph_core::edit::{Edit, Input, Scope};
use floe_graph_core::geometry::grid::Painting;
use glam::{IVec2, IVec3, Vec2, Vec3};

use super::lens::Lens;
use super::{Scene, primary_pointer};
use crate::editor::{theme, widgets};

#[derive(Clone, Copy, PartialEq)]
enum Paint {
    Walls,
    Grains,
    Erase,
}

/// One of the nodes that hold a painting.
#[derive(Clone, Copy, PartialEq)]
enum Coat {
    Walls,
    /// Holes in the walls that other nodes make.
    Holes,
    Grains,
}

pub struct Brush {
    paint: Paint,
    /// In cells. The brush is a ball.
    width: i32,
    /// The layer of a 3D grid that the ball's centre moves in, if not the middle one.
    layer: Option<i32>,
    /// Where the stroke in progress has got to.
    last: Option<IVec2>,
}

impl Default for Brush {
    fn default() -> Self {
        Self { paint: Paint::Walls, width: 3, layer: None, last: None }
    }
}

impl Brush {
    pub fn options(&mut self, ui: &mut Ui, scene: &mut Scene) {
        ui.selectable_value(&mut self.paint, Paint::Walls, "Walls");
        let grains = ui.selectable_value(&mut self.paint, Paint::Grains, "Grains");
        if grains.on_hover_text("Painted grains are placed in frame 1.").clicked() {
            scene.player.pause();
            scene.player.seek(1);
        }
        ui.selectable_value(&mut self.paint, Paint::Erase, "Erase");
        ui.add_space(8.0);
        let width = DragValue::new(&mut self.width).range(1..=31).speed(0.1).suffix(" wide");
        widgets::named(ui.add(width), "Brush width").on_hover_text("The brush's width in cells.");
        let size = grid_size(scene);
        if size.z > 1 {
            let mut layer = self.layer(size);
            let field = DragValue::new(&mut layer).range(0..=size.z - 1).speed(0.2);
            let field = widgets::named(ui.add(field.prefix("layer ")), "Layer");
            if field.on_hover_text("The layer that the brush moves in.").changed() {
                self.layer = Some(layer);
            }
        }
    }

    fn layer(&self, size: IVec3) -> i32 {
        self.layer.unwrap_or(size.z / 2).min(size.z - 1)
    }

    pub fn work(&mut self, ui: &Ui, response: &Response, lens: &Lens, scene: &mut Scene) {
        let size = grid_size(scene);
        let z = self.layer(size) as f32;
        let cell_at = |pointer| cell_under(lens, pointer, z);
        if size.z > 1 {
            outline_layer(ui, lens, size, z);
        }
        if let Some(centre) =
            response.hover_pos().and_then(cell_at).map(|at| at.as_vec2().extend(z))
            && let Some(seen) = lens.project(centre)
        {
            let radius = self.width as f32 / 2.0 * lens.points_per_unit(centre);
            ui.painter().circle_stroke(seen, radius.min(1e4), (1.0, theme::ACCENT));
        }
        let cell = primary_pointer(response).and_then(cell_at);
        let last = std::mem::replace(&mut self.last, cell);
        let Some(cell) = cell.filter(|_| cell != last) else { return };
        let cells = self.covered(last.unwrap_or(cell), cell, size);
        let changes: &[(Coat, bool)] = match self.paint {
            Paint::Walls => &[(Coat::Walls, true), (Coat::Holes, false)],
            Paint::Grains => &[(Coat::Grains, true)],
            Paint::Erase if has_other_walls(scene) => {
                &[(Coat::Walls, false), (Coat::Grains, false), (Coat::Holes, true)]
            }
            Paint::Erase => &[(Coat::Walls, false), (Coat::Grains, false)],
        };
        for &(coat, painted) in changes.iter().filter(|_| !cells.is_empty()) {
            coat.paint(scene, &cells, painted);
        }
    }

    /// The cells of the grid under a stroke. It has no diagonal gap for a grain to slip through.
    fn covered(&self, from: IVec2, to: IVec2, size: IVec3) -> Vec<IVec3> {
        let (layer, reach) = (self.layer(size), self.width / 2);
        let square = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        let layers = (-reach).max(-layer)..=reach.min(size.z - 1 - layer);
        let cube = layers.flat_map(|z| square.clone().map(move |at| at.extend(z)));
        let ball: Vec<IVec3> =
            cube.filter(|at| 4 * at.length_squared() <= self.width.pow(2)).collect();
        let beyond = size.truncate().saturating_add(IVec2::splat(32));
        let [from, to] = [from, to].map(|end| end.clamp(IVec2::splat(-32), beyond));
        let steps = (to - from).abs().max_element().clamp(1, 1 << 14);
        let along = |step: i32| {
            from.as_vec2().lerp(to.as_vec2(), step as f32 / steps as f32).round().as_ivec2()
        };
        let path = (0..steps).flat_map(|step| [along(step), along(step + 1).with_y(along(step).y)]);
        let centres = path.chain([to]).map(|centre| centre.extend(layer));
        let cells = centres.flat_map(|centre| ball.iter().map(move |&offset| centre + offset));
        cells.filter(|cell| cell.cmpge(IVec3::ZERO).all() && cell.cmplt(size).all()).collect()
    }
}

/// The cell that the pointer is on, in the layer at `z`.
fn cell_under(lens: &Lens, pointer: Pos2, z: f32) -> Option<IVec2> {
    let near = lens.unproject(pointer, lens.camera.target);
    let far = lens.unproject(pointer, near + lens.camera.rotation * Vec3::NEG_Z);
    let point = near + (far - near) * (near.z - z) / (near.z - far.z);
    point.is_finite().then(|| point.truncate().round().as_ivec2())
}

fn outline_layer(ui: &Ui, lens: &Lens, size: IVec3, z: f32) {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].into_iter();
    let corners = corners.map(|corner| (corner * size.truncate().as_vec2() - 0.5).extend(z));
    if let Some(seen) = corners.map(|corner| lens.project(corner)).collect() {
        ui.painter().add(Shape::closed_line(seen, (1.0, theme::ACCENT.gamma_multiply(0.7))));
    }
}

/// The id of the grid that is painted on, and the inputs that give its size.
pub fn grid<'a>(scene: &'a Scene) -> Option<(&'a str, [&'static str; 3])> {
    let mut nodes = scene.history.document().graph.nodes.iter();
    nodes.find_map(|(id, node)| match scene.history.library().duty_of(node)? {
        Duty::Grid(sides) if !node.muted => Some((id.as_str(), sides)),
        _ => None,
    })
}

fn find(document: &Document, is_wanted: impl Fn(&Node) -> bool) -> Option<&str> {
    let mut nodes = document.graph.nodes.iter();
    nodes.find(|(_, node)| is_wanted(node) && !node.muted).map(|(id, _)| id.as_str())
}

fn value(scene: &Scene, id: &str, port: &str) -> Option<Literal> {
    scene.value(&NodePath::default().join(id), port)
}

/// A side that is wired, and so unknown, is taken to be very long, or one layer deep.
fn grid_size(scene: &Scene) -> IVec3 {
    let side = |axis: usize| grid(scene).and_then(|(id, sides)| value(scene, id, sides[axis]));
    let cells = |axis| Some((side(axis)?.as_number()? as i32).max(1));
    IVec3::new(cells(0).unwrap_or(1 << 14), cells(1).unwrap_or(1 << 14), cells(2).unwrap_or(1))
}

/// The grid's node and then those that add walls to it, each feeding the next.
fn wall_chain(scene: &Scene) -> Vec<String> {
    let (document, library) = (scene.history.document(), scene.history.library());
    let mut chain: Vec<String> = grid(scene).map(|(id, _)| id.into()).into_iter().collect();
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
    let duties =
        wall_chain(scene).into_iter().map(|id| scene.history.library().duty_of(&nodes[&id]));
    duties.skip(1).any(|duty| !matches!(duty, Some(Duty::Walls { .. })))
}

impl Coat {
    /// A new node for this coat, and its input that holds the painting.
    fn node(self, scene: &Scene) -> Option<(Node, &'static str)> {
        scene.history.library().duties().find_map(|(duty, ty)| match (self, duty) {
            (Self::Grains, Duty::Grains { cells }) | (Self::Walls, Duty::Walls { cells, .. }) => {
                Some((Node::new(&ty.id), cells))
            }
            (Self::Holes, Duty::Walls { cells, erase }) => {
                let values = [(erase.into(), true.into())].into();
                Some((Node { values, label: "Erased Walls".into(), ..Node::new(&ty.id) }, cells))
            }
            _ => None,
        })
    }

    /// The selected node, if it is of this coat, or else the first that is.
    fn find(self, scene: &Scene) -> Option<String> {
        let document = scene.history.document();
        let fits = |node: &Node| match scene.history.library().duty_of(node) {
            Some(Duty::Walls { erase, .. }) if node.values.get(erase) == Some(&true.into()) => {
                self == Self::Holes
            }
            Some(Duty::Walls { .. }) => self == Self::Walls,
            duty => matches!((self, duty), (Self::Grains, Some(Duty::Grains { .. }))),
        };
        let selection = scene.graph.selection();
        let mut selected = selection.iter().filter_map(|path| match &path.0[..] {
            [id] if document.graph.nodes.get(id).is_some_and(fits) => Some(id.as_str()),
            _ => None,
        });
        selected.next().or_else(|| find(document, fits)).map(Into::into)
    }

    fn paint(self, scene: &mut Scene, cells: &[IVec3], painted: bool) -> Option<()> {
        let (new, port) = self.node(scene)?;
        let id = self.find(scene).or_else(|| painted.then(|| self.add(scene, new))?)?;
        let mut painting = Painting::parse(value(scene, &id, port)?.as_text()?)
            .inspect_err(|error| scene.notice.refuse(error))
            .ok()?;
        let before = painting.to_string();
        cells.iter().for_each(|&cell| painting.set(cell.into(), painted));
        let after = Some(painting.to_string()).filter(|after| *after != before)?;
        scene.set(&NodePath::default().join(&id), port, after);
        Some(())
    }

    /// Walls join the end of the chain of walls. Grains go first in the cloud that uses the grid.
    fn add(self, scene: &mut Scene, new: Node) -> Option<String> {
        let last = wall_chain(scene).pop()?;
        let document = scene.history.document().clone();
        let library = scene.history.library();
        let scope = Scope::at(&document, library, &[])?;
        let mut inputs = Vec::new();
        if self == Self::Grains {
            let user =
                document.clouds.iter().find(|cloud| scope.upstream(cloud).contains_key(&*last));
            let steps = library.get(Node::CLOUD)?.input_of(Type::Execute)?;
            inputs.push(Input::new(user.or(document.clouds.first())?, steps, 0));
        } else {
            for (id, node) in &document.graph.nodes {
                let is_grid = |from: &Source| {
                    from.node == last
                        && scope.output(from).is_some_and(|port| port.ty == Type::Grid)
                };
                let ports = node.wires.iter().filter(|(_, wires)| wires.iter().any(is_grid));
                inputs.extend(ports.map(|(port, _)| Input::new(id, port, 0)));
            }
        }
        let grid = library.get(&new.ty)?.input_of(Type::Grid)?;
        let id = scene.add_node(new, inputs.first().map(|input| input.node.as_str()))?;
        let feed = (last.as_str(), Input::new(&id, grid, 0));
        for (from, to) in inputs.into_iter().map(|to| (id.as_str(), to)).chain([feed]) {
            scene.edit_graph(Edit::Connect { from: from.into(), to });
        }
        Some(id)
    }
}
