//! Emitters, zones and colliders as wireframes, from the records that the compiler leaves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::{Duty, Port, figures};
use floe_graph_core::compiler::{Options, compile, guides};
use floe_graph_core::cpu::{Record, Simulation, State};
use floe_graph_core::document::{Document, Graph, Handle, Node, Source};
use floe_graph_core::edit::Scope;
use floe_graph_core::geometry::curves::Curve;
use floe_graph_core::geometry::{Bounds, Mesh};
use floe_graph_core::io::assets::Assets;
use floe_nodes::scene::{Layer, Lister, Scene, Segment, Shape};
use glam::{Quat, Vec3, Vec4};

use super::snapshot::Guide;

/// A mesh with more triangles shows only some of them, evenly spread.
const MOST_TRIANGLES: usize = 40_000;
/// In pixels.
const WIDTH: f32 = 1.2;

/// Keeps what it has made of meshes, for as long as each frame asks for it again.
#[derive(Default)]
pub struct Tracer {
    wireframes: BTreeMap<u64, Layer>,
    /// By node: the graph that makes its shape alone, and what that shows.
    spare: BTreeMap<String, (Document, Vec<Guide>)>,
}

impl Tracer {
    pub fn guides(&mut self, state: &State, document: &Document, list: &Scene) -> Vec<Guide> {
        let mut known = std::mem::take(&mut self.wireframes);
        let mut all = Vec::new();
        // Each node that had a part in a shape leaves a record of it.
        let mut shapes: BTreeMap<usize, usize> = BTreeMap::new();
        for record in state.records() {
            if record.kind() == guides::FIGURE {
                all.extend(figure(record, document));
                continue;
            }
            let mesh = record.resource::<Mesh>(guides::SHAPE);
            let curve = record.resource::<Curve>(guides::SHAPE);
            let address = mesh.as_ref().map(|it| Arc::as_ptr(it).addr());
            let Some(address) = address.or(curve.as_ref().map(|it| Arc::as_ptr(it).addr())) else {
                continue;
            };
            let index = *shapes.entry(address).or_insert_with(|| {
                all.push(match mesh {
                    Some(mesh) if is_drawn(&mesh, list) => {
                        let bounds = mesh.bounds();
                        let edges = figures::cuboid(bounds.centre(), bounds.size(), Quat::IDENTITY);
                        Guide { is_shy: true, ..Guide::through(&edges) }
                    }
                    Some(mesh) => {
                        let lines = known.remove(&mesh.id()).unwrap_or_else(|| wireframe(&mesh));
                        self.wireframes.insert(mesh.id(), lines.clone());
                        Guide { is_mesh: true, ..Guide::new(lines, mesh.bounds()) }
                    }
                    None => {
                        let strands = curve.iter().flat_map(|curve| curve.points());
                        Guide::through(&strands.map(<[_]>::to_vec).collect::<Vec<_>>())
                    }
                });
                all.len() - 1
            });
            all[index].nodes.push(record.node().clone());
        }
        all
    }

    /// The meshes and curves of nodes that no cloud depends on, each from a run of its own.
    pub fn spare(
        &mut self,
        ids: &BTreeSet<String>,
        document: &Document,
        frame: u32,
        assets: &Assets,
    ) -> Vec<Guide> {
        let mut known = std::mem::take(&mut self.spare);
        for (id, alone) in ids.iter().filter_map(|id| Some((id, alone(id, document, frame)?))) {
            let kept = known.remove(id).filter(|(old, _)| *old == alone).map(|(_, guides)| guides);
            let guides = kept.unwrap_or_else(|| preview(id, &alone, assets));
            self.spare.insert(id.clone(), (alone, guides));
        }
        self.spare.values().flat_map(|(_, guides)| guides.clone()).collect()
    }
}

impl Guide {
    fn new(lines: Layer, bounds: Bounds) -> Self {
        Self {
            nodes: Vec::new(),
            lines,
            markers: Vec::new(),
            bounds,
            is_mesh: false,
            is_shy: false,
        }
    }

    pub fn through(lines: &[Vec<Vec3>]) -> Self {
        let pairs = lines.iter().flat_map(|line| line.windows(2));
        let layer = segments(pairs.map(|pair| [pair[0], pair[1]]));
        let markers = lines.iter().filter(|line| line.len() == 1).map(|line| line[0]).collect();
        let points = lines.iter().flatten().filter(|point| point.is_finite());
        let bounds = points.map(|&point| Bounds { min: point, max: point });
        Self { markers, ..Self::new(layer, bounds.fold(Bounds::EMPTY, Bounds::union)) }
    }
}

fn segments(ends: impl Iterator<Item = [Vec3; 2]>) -> Layer {
    let ends = ends.filter(|[from, to]| from != to && (*to - *from).is_finite());
    Layer::lines(&Vec::from_iter(ends.map(|ends| Segment { ends, colour: Vec4::ONE })), WIDTH)
}

fn figure(record: Record, document: &Document) -> Option<Guide> {
    let (id, place) = record.node().0.split_last()?;
    let scope = Scope::at(document, floe_nodes::library(), place)?;
    let (node, ty) = (scope.node(id)?, scope.type_of(id)?);
    let guide = Guide::through(&ty.figure?(&|port| record.datum(port))?);
    // An emitter that is given no place probably leaves that to its On Birth.
    let mut places = ty.inputs.iter().filter(|port| port.handle == Some(Handle::Position));
    let is_placed_later = node.gives(Port::ON_BIRTH) && !places.any(|port| node.gives(&port.id));
    let is_shy = !record.flag(guides::IS_USED) || (is_placed_later && guide.lines.count == 0);
    Some(Guide { nodes: vec![record.node().clone()], is_shy, ..guide })
}

/// Painting or posing a mesh makes another of it, so this asks for one like it in the same place.
fn is_drawn(mesh: &Mesh, list: &Scene) -> bool {
    let counts = |mesh: &Mesh| (mesh.triangles().len(), mesh.positions().len());
    let is_like = |other: &Mesh| {
        let [a, b] = [mesh, other].map(Mesh::bounds);
        let apart = a.min.distance(b.min) + a.max.distance(b.max);
        counts(other) == counts(mesh) && apart < 0.5 * a.diagonal()
    };
    list.layers.iter().any(|layer| match &layer.shape {
        Shape::Mesh(poses) => layer.is_one_mesh() && is_like(&poses[0]),
        _ => false,
    })
}

/// Each edge once, but for the diagonals of quads: those that are the longest of two triangles.
fn wireframe(mesh: &Mesh) -> Layer {
    let (triangles, positions) = (mesh.triangles(), mesh.positions());
    let ends = |edge: [u32; 2]| edge.map(|vertex| positions[vertex as usize]);
    let length = |edge: [u32; 2]| ends(edge)[0].distance_squared(ends(edge)[1]);
    let mut longest_in: BTreeMap<[u32; 2], u8> = BTreeMap::new();
    for &[a, b, c] in triangles.iter().step_by(triangles.len().div_ceil(MOST_TRIANGLES).max(1)) {
        let mut edges = [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)]);
        edges.sort_by(|&a, &b| length(b).total_cmp(&length(a)));
        for (rank, edge) in edges.into_iter().enumerate() {
            let count = longest_in.entry(edge).or_default();
            *count = count.saturating_add(u8::from(rank == 0));
        }
    }
    segments(longest_in.into_iter().filter(|&(_, count)| count < 2).map(|(edge, _)| ends(edge)))
}

/// A document that only draws the first output of the node `id`, as that is in `frame`.
fn alone(id: &str, document: &Document, frame: u32) -> Option<Document> {
    // No id in a file has a slash.
    const DRAW: &str = "/draw";
    const CLOUD: &str = "/cloud";
    let scope = Scope::at(document, floe_nodes::library(), &[])?;
    let made = scope.output(&id.into())?.ty;
    let mut drawers = scope.library.duties().filter(|&(duty, _)| duty == Duty::Draws);
    let (ty, port) = drawers.find_map(|(_, ty)| Some((ty, ty.input_of(made)?)))?;
    let fed = |ty: &str, port: &str, node: &str| {
        let source = Source { node: node.into(), port: String::new() };
        Node { wires: [(port.into(), vec![source])].into(), ..Node::new(ty) }
    };
    let needed = scope.upstream(id).into_keys().chain([id]);
    let needed = needed.filter_map(|id| Some((id.to_owned(), scope.node(id)?.clone())));
    let added =
        [(DRAW.into(), fed(&ty.id, port, id)), (CLOUD.into(), fed(Node::CLOUD, Node::STEPS, DRAW))];
    let mut parameters = document.parameters.clone();
    parameters.values_mut().for_each(|parameter| parameter.set(parameter.at(frame.into())));
    Some(Document {
        graph: Graph { nodes: needed.chain(added).collect(), ..Graph::default() },
        clouds: vec![CLOUD.into()],
        compounds: document.compounds.clone(),
        parameters,
        ..Document::default()
    })
}

/// Nothing if the shape cannot be made: that is no problem until it is wired in.
fn preview(id: &str, alone: &Document, assets: &Assets) -> Vec<Guide> {
    let program = compile(alone, floe_nodes::library(), assets, &Options::default()).program;
    let mut simulation = Simulation::new(program);
    let list = simulation.step().map(|()| Lister::default().list(&simulation)).unwrap_or_default();
    let guides = list.layers.into_iter().filter(|layer| layer.particles.is_none()).map(|layer| {
        let bounds = layer.bounds();
        let guide =
            match &layer.shape {
                Shape::Mesh(poses) => {
                    Guide { is_mesh: true, ..Guide::new(wireframe(&poses[0]), bounds) }
                }
                _ => Guide::new(
                    segments((0..layer.count).map(|row| {
                        [layer.position(row), layer.position(row) + layer.velocity(row)]
                    })),
                    bounds,
                ),
            };
        Guide { nodes: vec![NodePath::default().join(id)], is_shy: true, ..guide }
    });
    guides.collect()
}

/// An effect's bounds with the guides that are not far larger, so that its first few particles are
/// seen with the zone that they come from.
pub fn with_surroundings(effect: Bounds, guides: &[Guide], is_flat: bool) -> Bounds {
    let guides = guides.iter().filter(|guide| !guide.is_shy).map(|guide| guide.bounds);
    // In 3D, the origin brings the ground into view.
    let all = guides.chain((!is_flat).then_some(Bounds { min: Vec3::ZERO, max: Vec3::ZERO }));
    let most = if effect.diagonal().is_normal() { 8.0 * effect.diagonal() } else { 0.0 };
    all.filter(|other| other.union(effect).diagonal() < most).fold(effect, Bounds::union)
}

/// Whether an output of this type can be shown by [`Tracer::spare`].
pub fn is_shape(ty: Type) -> bool {
    matches!(ty, Type::Geometry | Type::Curve)
}

#[cfg(test)]
mod tests {
    use floe_graph_core::geometry::shapes;

    #[test]
    fn a_sheet_of_quads_shows_its_grid_and_no_diagonal() {
        let lines = super::wireframe(&shapes::plane(2.0, 3.0, 4).unwrap());
        assert_eq!(lines.count, 2 * 4 * 5);
        assert!((0..lines.count).all(|row| lines.velocity(row).x * lines.velocity(row).z == 0.0));
    }
}
