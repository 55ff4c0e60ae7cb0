//! One piece of a glTF mesh, in its own space, with what deforms it.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::data::Data;
use super::hierarchy::MOST_TARGETS;
use super::material::Material;
use crate::base::threads;
use crate::io::error::{ReadError, refuse};
use crate::io::import::polygon::strip;

/// Vertices that one thread skins at a time.
const BATCH: usize = 4096;

/// Four joints and their weights.
type Influence = ([u32; 4], [f32; 4]);

pub struct Primitive {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Empty, or one a vertex.
    pub normals: Vec<Vec3>,
    /// Empty, or one a vertex.
    pub uvs: Vec<Vec2>,
    /// Empty, or one a vertex: its own colour times its material's, with the alpha that shows.
    pub colours: Vec<Vec4>,
    /// For each morph target, the vertices that it moves and by how much.
    targets: Vec<Vec<(u32, Vec3)>>,
    /// Usually one set or none. Each holds one entry a vertex.
    influences: Vec<Vec<Influence>>,
    /// How many joints a skin must have to move it.
    pub joints_needed: usize,
}

impl Primitive {
    /// `None` for points and lines.
    pub fn read(
        primitive: &mesh::Primitive,
        material: &Material,
        data: &Data,
    ) -> Result<Option<Self>, ReadError> {
        let attribute = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let (
            Some(positions),
            Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)),
        ) = (attribute(Semantic::Positions), primitive.mode)
        else {
            return Ok(None);
        };
        let positions: Vec<Vec3> = data.vectors(positions)?.into_iter().map(Vec3::from).collect();
        let count = positions.len();
        let indices = match primitive.indices {
            Some(indices) => data.integers::<1>(indices)?.into_flattened(),
            None => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            refuse!("vertex {index} is used, but there are {count}");
        }

        // Some exporters write NaN among these two, which should not cost the user the mesh.
        let normals =
            attribute(Semantic::Normals).map(|a| one_each(data.any_vectors(a)?, a, count));
        let normals = normals.transpose()?.into_iter().flatten().map(Vec3::from);
        let normals = normals.map(|normal| normal.is_finite().then_some(normal));
        let normals = normals.collect::<Option<_>>().unwrap_or_default();
        let uvs = attribute(Semantic::TexCoords(material.uv_set));
        let uvs = uvs.map(|a| one_each(data.any_vectors(a)?, a, count)).transpose()?;
        let uvs = uvs.into_iter().flatten().map(|uv| material.uv(uv.into())).collect();
        let colours = match attribute(Semantic::Colors(0)) {
            Some(accessor) => {
                let own = per_vertex(data, accessor, count)?.into_iter();
                own.map(|own| material.colour(own.into())).collect()
            }
            None if material.colour(Vec4::ONE) == Vec4::ONE => Vec::new(),
            None => vec![material.colour(Vec4::ONE); count],
        };

        let mut targets = Vec::new();
        for target in primitive.targets.iter().flatten() {
            if targets.len() == MOST_TARGETS {
                refuse!("it has more morph targets than the limit of {MOST_TARGETS}");
            }
            let offsets = target.positions.map(|offsets| per_vertex(data, offsets, count));
            let offsets = offsets.transpose()?.into_iter().flatten().map(Vec3::from);
            targets.push((0..).zip(offsets).filter(|(_, offset)| *offset != Vec3::ZERO).collect());
        }
        let mut influences: Vec<Vec<Influence>> = Vec::new();
        for set in 0.. {
            let (Some(joints), Some(weights)) =
                (attribute(Semantic::Joints(set)), attribute(Semantic::Weights(set)))
            else {
                break;
            };
            let joints = one_each(data.integers(joints)?, joints, count)?;
            influences.push(joints.into_iter().zip(per_vertex(data, weights, count)?).collect());
        }
        let pairs =
            influences.iter().flatten().flat_map(|(joints, weights)| joints.iter().zip(weights));
        let used = pairs.filter(|(_, weight)| **weight != 0.0).map(|(&joint, _)| joint as usize);
        let joints_needed = used.max().map_or(0, |last| last + 1);
        let triangles = triangles(&indices, mode);
        Ok(Some(Self {
            positions,
            triangles,
            normals,
            uvs,
            colours,
            targets,
            influences,
            joints_needed,
        }))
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
        threads::for_each(
            threads::allowed(),
            positions.chunks_mut(BATCH).enumerate(),
            |(n, batch)| {
                (n * BATCH..).zip(batch).for_each(skin);
            },
        );
    }
}

fn per_vertex<const N: usize>(
    data: &Data,
    accessor: Index<Accessor>,
    count: usize,
) -> Result<Vec<[f32; N]>, ReadError> {
    one_each(data.vectors(accessor)?, accessor, count)
}

fn one_each<T>(
    values: Vec<T>,
    accessor: Index<Accessor>,
    count: usize,
) -> Result<Vec<T>, ReadError> {
    if values.len() != count {
        let (accessor, held) = (accessor.value(), values.len());
        refuse!("accessor {accessor} has {held} elements for {count} vertices");
    }
    Ok(values)
}

fn triangles(indices: &[u32], mode: Mode) -> Vec<[u32; 3]> {
    match mode {
        Mode::TriangleStrip => strip(indices).collect(),
        Mode::TriangleFan => indices.windows(3).map(|w| [w[1], w[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
