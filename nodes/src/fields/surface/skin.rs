//! A surface on its way to being a mesh.

use floe_graph_core::geometry::{Mesh, MeshData, MeshError};
use glam::{DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashSet;

use crate::geometry::drawn::with_velocities;
use crate::geometry::faces::no_faces;

/// Which attributes are carried over. Their components are listed in this order.
#[derive(Clone, Copy, Default)]
pub struct Carried {
    pub velocity: bool,
    pub colour: bool,
    pub uv: bool,
}

pub struct Vertex {
    /// In voxels.
    pub place: DVec3,
    pub normal: Vec3,
    pub attributes: [f32; Self::MOST_ATTRIBUTES],
}

impl Vertex {
    pub const MOST_ATTRIBUTES: usize = 9;
}

pub struct Skin {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl Skin {
    /// Drops the vertices that are not `kept`, which must be whole shells.
    pub fn keep(&mut self, kept: &[bool]) {
        let indices = kept
            .iter()
            .scan(0, |next, &is_kept| Some(std::mem::replace(next, *next + u32::from(is_kept))));
        let (indices, mut each) = (Vec::from_iter(indices), kept.iter());
        self.vertices.retain(|_| each.next() == Some(&true));
        self.triangles.retain(|triangle| kept[triangle[0] as usize]);
        self.triangles.as_flattened_mut().iter_mut().for_each(|at| *at = indices[*at as usize]);
    }

    /// `origin` is where place 0 lies.
    pub fn into_mesh(self, origin: DVec3, voxel: f32, carried: Carried) -> Result<Mesh, MeshError> {
        let Self { vertices, triangles } = self;
        if triangles.is_empty() {
            return no_faces();
        }
        // Far from the origin two may round to one point, where a reader would weld them.
        let mut taken = FxHashSet::with_capacity_and_hasher(vertices.len(), Default::default());
        let position = |vertex: &Vertex| {
            let mut position = (origin + vertex.place * f64::from(voxel)).as_vec3() + 0.0;
            for axis in (0..3).cycle() {
                if !position.is_finite() || taken.insert(position.to_array().map(f32::to_bits)) {
                    break;
                }
                position[axis] = position[axis].next_up() + 0.0;
            }
            position
        };
        let positions = Vec::from_iter(vertices.iter().map(position));

        let mut first = 0;
        let mut next = |is_carried: bool, width: usize| {
            let parts = first..first + width;
            first += if is_carried { width } else { 0 };
            let all = if is_carried { &vertices[..] } else { &[] };
            all.iter().map(move |vertex| &vertex.attributes[parts.clone()])
        };
        let velocities = Vec::from_iter(next(carried.velocity, 3).map(Vec3::from_slice));
        let colours = next(carried.colour, 4).map(Vec4::from_slice).collect();
        let uvs = next(carried.uv, 2).map(Vec2::from_slice).collect();
        let normals = vertices.iter().map(|vertex| vertex.normal).collect();
        let mesh = Mesh::new(MeshData { positions, triangles, normals, uvs, colours })?;
        with_velocities(mesh, &velocities)
    }
}
