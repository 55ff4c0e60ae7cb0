//! Queries on meshes, and particles that live on them.

mod ants;
mod closest;
mod crawl;
mod drip;
mod meshes;
mod nodes;
mod rays;
mod samples;
mod scatter;
mod walk;
mod walking;

use std::io::Write;

use floe_graph_core::geometry::Mesh;
use floe_tests::Graph;
use tempfile::NamedTempFile;

/// Puts more nodes into a graph, and runs `step` just before its step `before`.
fn with_step(mut graph: Graph, before: &str, step: &str, nodes: &str) -> Graph {
    let mut added = Graph::of(&[step], nodes).document.graph.nodes;
    let step = added.remove("p").unwrap().wires.remove("steps").unwrap().remove(0);
    let all = &mut graph.document.graph.nodes;
    all.extend(added);
    let steps = all.get_mut(&graph.document.clouds[0]).unwrap().wires.get_mut("steps").unwrap();
    steps.insert(steps.iter().position(|source| source.node == before).unwrap(), step);
    graph
}

/// The mesh as an OBJ file, for a graph to read.
pub(crate) fn saved(mesh: &Mesh) -> NamedTempFile {
    let vertices = mesh.positions().iter().map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
    let faces =
        mesh.triangles().iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    let mut file = NamedTempFile::with_suffix(".obj").unwrap();
    file.write_all(vertices.chain(faces).collect::<String>().as_bytes()).unwrap();
    file
}

/// An example on the mesh in a file.
pub(crate) fn example_on(name: &str, file: impl AsRef<std::path::Path>) -> Graph {
    Graph::example(name).parameter("mesh", file.as_ref().to_str().unwrap())
}

fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values: Vec<f32> = values.into_iter().collect();
    values.iter().sum::<f32>() / values.len() as f32
}
