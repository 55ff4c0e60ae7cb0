//! One piece of a glTF mesh, in its own space, with what deforms it.

use std::vec::IntoIter;

use glam::{Affine3A, Vec3, Vec4};
use gltf::json::mesh::Mode::{TriangleFan, TriangleStrip, Triangles};
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::data::Data;
use super::hierarchy::MOST_TARGETS;
use super::material::Material;
use crate::base::threads;
use crate::geometry::MeshData;
use crate::io::error::{Result, refuse};
use crate::io::import::polygon::strip;

/// Vertices that one thread skins at a time.
const BATCH: usize = 4096;

/// Four joints and their weights.
type Influence = ([u32; 4], [f32; 4]);

#[derive(Default)]
pub struct Primitive {
    /// A vertex's colour is its own times its material's, with the alpha that shows.
    pub mesh: MeshData,
    /// Among the file's.
    pub material: Option<usize>,
    /// For each morph target, the vertices that it moves and by how much.
    targets: Vec<Vec<(u32, Vec3)>>,
    /// Usually one set or none. Each holds one entry a vertex.
    influences: Vec<Vec<Influence>>,
    /// The highest that has any weight, which its skin must have.
    pub last_joint: Option<u32>,
}

impl Primitive {
    /// `None` for points and lines.
    pub fn read(primitive: &mesh::Primitive, data: &Data) -> Result<Option<Self>> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let (Some(positions), Valid(mode @ (Triangles | TriangleStrip | TriangleFan))) =
            (attribute(Semantic::Positions), primitive.mode)
        else {
            return Ok(None);
        };
        let positions: Vec<Vec3> = data.vectors(positions)?.into_iter().map(Vec3::from).collect();
        let index = primitive.material.map(|index| index.value());
        let (count, material) = (positions.len(), Material::of(index, data.file));
        let indices = match primitive.indices {
            Some(indices) => data.integers::<1>(indices)?.into_flattened(),
            None => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            refuse!("vertex {index} is used, but there are {count}");
        }
        let mut read = Self { material: index, ..Self::default() };
        (read.mesh.positions, read.mesh.triangles) = (positions, triangles(&indices, mode));

        // Some exporters write NaN among these two, which should not cost the user the mesh.
        if let Some(at) = attribute(Semantic::Normals) {
            let normals = one_each(data.any_vectors(at)?, at, count)?.map(Vec3::from);
            let finite = normals.map(|normal| normal.is_finite().then_some(normal));
            read.mesh.normals = finite.collect::<Option<_>>().unwrap_or_default();
        }
        if let Some(at) = attribute(Semantic::TexCoords(material.placing.uv_set)) {
            let uvs = one_each(data.any_vectors(at)?, at, count)?;
            read.mesh.uvs = uvs.map(|uv| material.uv(uv.into())).collect();
        }
        if let Some(at) = attribute(Semantic::Colors(0)) {
            let own = one_each(data.vectors(at)?, at, count)?;
            read.mesh.colours = own.map(|own| material.colour(own.into())).collect();
        } else if material.colour(Vec4::ONE) != Vec4::ONE {
            read.mesh.colours = vec![material.colour(Vec4::ONE); count];
        }

        for target in primitive.targets.iter().flatten() {
            if read.targets.len() == MOST_TARGETS {
                refuse!("it has more morph targets than the limit of {MOST_TARGETS}");
            }
            let offsets = target.positions.map(|at| one_each(data.vectors(at)?, at, count));
            let offsets = (0..).zip(offsets.transpose()?.into_iter().flatten().map(Vec3::from));
            read.targets.push(offsets.filter(|(_, offset)| *offset != Vec3::ZERO).collect());
        }

        let set = |set| attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set)));
        for (joints, weights) in (0..).map_while(set) {
            let joints = one_each(data.integers(joints)?, joints, count)?;
            let weights = one_each(data.vectors(weights)?, weights, count)?;
            read.influences.push(joints.zip(weights).collect());
        }
        let influences = read.influences.iter().flatten();
        let pairs = influences.flat_map(|(joints, weights)| joints.iter().zip(weights));
        read.last_joint = pairs.filter(|(_, weight)| **weight != 0.0).map(|pair| *pair.0).max();
        Ok(Some(read))
    }

    /// Adds the morph targets to a copy of `positions`.
    pub fn morph(&self, weights: &[f32], positions: &mut [Vec3]) {
        for (target, &weight) in self.targets.iter().zip(weights).filter(|(_, w)| **w != 0.0) {
            for &(vertex, offset) in target {
                positions[vertex as usize] += offset * weight;
            }
        }
    }

    /// Moves each vertex to the weighted mean of where its joints put it. One that no joint
    /// holds follows `unheld`.
    pub fn skin(&self, joints: &[Affine3A], unheld: Affine3A, positions: &mut [Vec3]) {
        let skin = |(vertex, position): (usize, &mut Vec3)| {
            let (mut sum, mut total) = (Vec3::ZERO, 0.0);
            for (indices, weights) in self.influences.iter().map(|set| &set[vertex]) {
                for (&joint, &weight) in indices.iter().zip(weights).filter(|(_, w)| **w != 0.0) {
                    sum += joints[joint as usize].transform_point3(*position) * weight;
                    total += weight;
                }
            }
            *position = if total > 0.0 { sum / total } else { unheld.transform_point3(*position) };
        };
        let batches = (0..).step_by(BATCH).zip(positions.chunks_mut(BATCH));
        threads::for_each(threads::allowed(), batches, |(first, batch)| {
            (first..).zip(batch).for_each(skin)
        });
    }
}

/// The `values` of an accessor, of which there must be one for each of `count` vertices.
fn one_each<T>(values: Vec<T>, accessor: Index<Accessor>, count: usize) -> Result<IntoIter<T>> {
    if values.len() != count {
        refuse!("accessor {accessor} has {} elements for {count} vertices", values.len());
    }
    Ok(values.into_iter())
}

fn triangles(indices: &[u32], mode: Mode) -> Vec<[u32; 3]> {
    match mode {
        TriangleStrip => strip(indices).collect(),
        TriangleFan => indices.windows(3).map(|w| [w[1], w[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
