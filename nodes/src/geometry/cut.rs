//! Cut Mesh: the part of a mesh where a value is above 0.

use floe_graph_core::geometry::{Materials, Mesh, MeshData, MeshError};
use rustc_hash::FxHashMap;

use super::faces::no_faces;
use super::moving::for_vertices;
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "Keeps the part of a mesh where a value is above 0, and cuts its triangles along \
        the way between. The cut is left open.";
    let aliases = ["Clip", "Dissolve", "Disintegrate", "Delete Geometry", "Burn Away", "Reveal"];
    let node = &mut NodeType::new("cut_mesh", "Cut Mesh", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "The whole mesh.").per_step(node);
    let about = "Read for each vertex: Get Position gives the vertex, and Get has its `normal`, \
        `uv` and `location`.";
    let keep = Port::scalar("keep", about).default(1).deferred().input(node);
    let about = "What is left, with its look and its motion. Locations on the whole mesh do not \
        hold on it.";
    let left = Port::geometry("mesh", about).output(node);
    node.gives(left, move |cx| {
        let mesh = mesh.read(cx)?;
        let [values] = for_vertices(cx, mesh, |cx, _, _| Ok([keep.read(cx)?.into()]))?;
        let values = Each(Scalar(values.vars()[0]));
        cx.make("Cut", (mesh, values), |(mesh, values)| {
            let values =
                Vec::from_iter((0..mesh.positions().len()).map(|vertex| values.at(vertex)));
            Ok(cut(&mesh, &values)?)
        })
    })
}

/// A point of an edge: a vertex that is kept, another, and how far it is towards that.
type Corner = (usize, usize, f32);

fn cut(mesh: &Mesh, values: &[f32]) -> Result<Mesh, MeshError> {
    let (mut corners, mut numbers) = (Vec::<Corner>::new(), FxHashMap::default());
    let mut corner = |kept: u32, other: u32| {
        *numbers.entry((kept, other)).or_insert_with(|| {
            let (kept, other) = (kept as usize, other as usize);
            let share = values[kept] / (values[kept] - values[other]);
            corners.push((kept, other, if (0.0..=1.0).contains(&share) { share } else { 0.0 }));
            corners.len() as u32 - 1
        })
    };
    let (mut triangles, mut sources, mut outline) = (Vec::new(), Vec::new(), Vec::new());
    for (index, &[a, b, c]) in mesh.triangles().iter().enumerate() {
        outline.clear();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            match [from, to].map(|vertex| values[vertex as usize] > 0.0) {
                [true, true] => outline.push(corner(from, from)),
                [true, false] => outline.extend([corner(from, from), corner(from, to)]),
                [false, true] => outline.push(corner(to, from)),
                [false, false] => {}
            }
        }
        for last in 2..outline.len() {
            triangles.push([outline[0], outline[last - 1], outline[last]]);
            sources.push(index);
        }
    }
    if triangles.is_empty() {
        return no_faces();
    }
    let data = MeshData {
        positions: at(&corners, Some(mesh.positions())),
        triangles,
        normals: at(&corners, mesh.normals()),
        uvs: at(&corners, mesh.uvs()),
        colours: Vec::new(),
    };
    let indices = mesh.material_indices().into_iter();
    let indices = indices.flat_map(|all| sources.iter().map(|&source| all[source])).collect();
    let materials = Materials { list: mesh.materials().into(), indices };
    let left = Mesh::new(data)?.painted(at(&corners, mesh.colours()), materials)?;
    match mesh.velocities() {
        Some(_) => {
            left.moving_from(&at(&corners, Some(&Vec::from_iter(mesh.positions_before(1.0)))), 1.0)
        }
        None => Ok(left),
    }
}

/// The values at the corners, of those at the whole mesh's vertices.
fn at<T>(corners: &[Corner], values: Option<&[T]>) -> Vec<T>
where
    T: Copy
        + std::ops::Add<Output = T>
        + std::ops::Sub<Output = T>
        + std::ops::Mul<f32, Output = T>,
{
    let Some(all) = values else { return Vec::new() };
    corners
        .iter()
        .map(|&(kept, other, share)| all[kept] + (all[other] - all[kept]) * share)
        .collect()
}
