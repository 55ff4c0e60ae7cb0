//! What is kept of a mesh in one frame, and a copy of it in its place.

use std::sync::Arc;

use floe_nodes::scene::{Layer, Mesh};
use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec4};

/// What does not change while a mesh only deforms.
#[derive(PartialEq)]
pub(super) struct Faces {
    pub triangles: Vec<[u32; 3]>,
    pub vertices: usize,
    /// Each of these may be empty. The second is by triangle.
    pub uvs: Vec<Vec2>,
    pub materials: Vec<u32>,
}

/// A mesh, without all that the simulation has built on it.
#[derive(PartialEq)]
pub(super) struct Pose {
    pub faces: Arc<Faces>,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// May be empty.
    pub colours: Arc<Vec<Vec4>>,
}

/// The old one if it is equal, so that frames share what does not change.
pub(super) fn shared<T: PartialEq>(new: T, old: Option<&Arc<T>>) -> Arc<T> {
    old.filter(|old| ***old == new).cloned().unwrap_or_else(|| Arc::new(new))
}

impl Pose {
    /// A mesh that is shaded flat gets three vertices for each triangle.
    pub fn of(mesh: &Mesh, like: Option<&Arc<Self>>) -> Arc<Self> {
        fn each<T: Copy>(mesh: &Mesh, values: Option<&[T]>) -> Vec<T> {
            let corners = mesh.triangles().as_flattened().iter();
            match (values, mesh.normals()) {
                (Some(values), None) => corners.map(|&at| values[at as usize]).collect(),
                _ => values.unwrap_or_default().into(),
            }
        }
        let positions = each(mesh, Some(mesh.positions()));
        let (normals, triangles) = match mesh.normals() {
            Some(normals) => (normals.into(), mesh.triangles().into()),
            None => {
                let flat = |&[a, b, c]: &[Vec3; 3]| [(b - a).cross(c - a).normalize_or(Vec3::Y); 3];
                let normals = positions.as_chunks().0.iter().flat_map(flat).collect();
                (normals, soup(mesh.triangles().len()))
            }
        };
        let faces = Faces {
            triangles,
            vertices: positions.len(),
            uvs: each(mesh, mesh.uvs()),
            materials: mesh.material_indices().unwrap_or_default().into(),
        };
        let faces = shared(faces, like.map(|like| &like.faces));
        let colours = shared(each(mesh, mesh.colours()), like.map(|like| &like.colours));
        shared(Self { faces, positions, normals, colours }, like)
    }

    pub fn vertex(&self, at: usize) -> Vertex {
        Vertex {
            position: self.positions[at],
            normal: self.normals[at].normalize_or(Vec3::Y),
            uv: self.faces.uvs.get(at).copied().unwrap_or_default(),
            colour: self.colours.get(at).copied().unwrap_or(Vec4::ONE),
        }
    }
}

/// A mirror image's faces wind the other way round, so that they still face outwards.
pub(super) fn wound([a, b, c]: [u32; 3], is_mirrored: bool) -> [u32; 3] {
    if is_mirrored { [a, c, b] } else { [a, b, c] }
}

/// Triangles that share no vertex.
pub(super) fn soup(count: usize) -> Vec<[u32; 3]> {
    (0..count as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect()
}

#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub colour: Vec4,
}

/// One row of a layer in one frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Piece {
    pub slot: u32,
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub colour: Vec4,
    /// Poses and their weights, the heaviest first. For a sprite, the first names its frame.
    pub blend: [(u32, f32); 4],
}

impl Piece {
    /// `None` if it cannot be seen.
    pub fn of_mesh(layer: &Layer, row: usize) -> Option<Self> {
        let Affine3A { matrix3, translation } = layer.placing(row);
        let mut axes = matrix3.to_cols_array_2d().map(Vec3::from);
        let mut scale = Vec3::from(axes.map(Vec3::length));
        axes = axes.map(Vec3::normalize_or_zero);
        // A copy that is squashed flat still faces some way, and a mirror image is no rotation.
        if let Some(flat) = axes.iter().position(|&axis| axis == Vec3::ZERO) {
            axes[flat] = axes[(flat + 1) % 3].cross(axes[(flat + 2) % 3]).try_normalize()?;
        } else if matrix3.determinant() < 0.0 {
            (axes[0], scale.x) = (-axes[0], -scale.x);
        }
        let mut blend = layer.blend(row).map(|(pose, weight)| (pose as u32, weight));
        blend.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rotation = Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).normalize();
        let (position, colour) = (translation.into(), layer.colour(row));
        Self { slot: 0, position, rotation, scale, colour, blend }.if_seen()
    }

    /// One whose width is only in pixels has a scale of 0.
    pub fn of_quad(layer: &Layer, row: usize, frames: usize) -> Option<Self> {
        let (width, frame) = (layer.width(row), layer.frame(row, frames) as u32);
        let piece = Self {
            slot: 0,
            position: layer.position(row),
            rotation: layer.orientation(row),
            scale: Vec3::splat(width),
            colour: layer.colour(row),
            blend: [(frame, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)],
        };
        piece.if_seen().filter(|_| width > 0.0 || layer.min_pixels > 0.0)
    }

    fn if_seen(self) -> Option<Self> {
        let is_finite = (self.position + self.scale).is_finite() && self.rotation.is_finite();
        (is_finite && self.colour.w > 0.0).then_some(self)
    }

    pub fn poses<'a>(&self, all: &'a [Arc<Pose>]) -> impl Iterator<Item = (&'a Arc<Pose>, f32)> {
        let used = self.blend.into_iter().filter(|&(_, weight)| weight > 0.0);
        used.map(|(pose, weight)| (&all[pose as usize], weight))
    }

    pub fn pose<'a>(&self, all: &'a [Arc<Pose>]) -> &'a Arc<Pose> {
        &all[self.blend[0].0 as usize]
    }

    pub fn is_mirrored(&self) -> bool {
        self.scale.x < 0.0
    }

    pub fn place(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * (point * self.scale)
    }

    /// In the scene.
    pub fn vertex(&self, all: &[Arc<Pose>], at: usize) -> Vertex {
        let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
        for (pose, weight) in self.poses(all) {
            position += pose.positions[at] * weight;
            normal += pose.normals[at] * weight;
        }
        let (own, [x, y, z]) = (self.pose(all).vertex(at), self.scale.to_array());
        let normal = normal * Vec3::new(y * z, z * x, x * y) * x.signum();
        let normal = (self.rotation * normal).normalize_or(Vec3::Y);
        Vertex { position: self.place(position), normal, colour: own.colour * self.colour, ..own }
    }
}
