//! One copy of a mesh, between its poses and its clips.

use floe_graph_core::geometry::Mesh;
use glam::{Mat3, Vec3, Vec3Swizzles};

use super::{Layer, Shape};

/// A row of a layer of meshes, in the mesh's own axes.
#[derive(Clone, Copy, Debug)]
pub struct Posed<'a> {
    /// Two poses of one clip, and two of the next.
    poses: [&'a Mesh; 4],
    along: f32,
    across: f32,
}

impl<'a> Posed<'a> {
    /// Has the triangles, and all else that the poses share.
    #[inline]
    pub fn mesh(&self) -> &'a Mesh {
        self.poses[0]
    }

    /// Where a vertex is.
    #[inline]
    pub fn position(&self, vertex: usize) -> Vec3 {
        self.blend(|pose| pose.positions()[vertex])
    }

    /// A vertex's normal, of about unit length, if the mesh has normals.
    #[inline]
    pub fn normal(&self, vertex: usize) -> Option<Vec3> {
        let of = |pose: &Mesh| pose.normals().map_or(Vec3::ZERO, |all| all[vertex]);
        self.mesh().normals().map(|_| self.blend(of))
    }

    #[inline(always)]
    fn blend(&self, of: impl Fn(&Mesh) -> Vec3) -> Vec3 {
        let between = |a: Vec3, b: Vec3, share: f32| a + (b - a) * share;
        let clip = |first| between(of(self.poses[first]), of(self.poses[first + 1]), self.along);
        if self.across == 0.0 { clip(0) } else { between(clip(0), clip(2), self.across) }
    }
}

impl Layer {
    /// `None` unless its shape is a mesh.
    #[inline]
    pub fn posed(&self, row: usize) -> Option<Posed<'_>> {
        let Shape::Mesh(all) = &self.shape else { return None };
        let (poses, along, across) = self.between(row);
        Some(Posed { poses: poses.map(|pose| &*all[pose]), along, across })
    }

    /// The poses that a row's mesh is a blend of, with weights that add up to 1: two of one clip,
    /// and two of the next.
    #[inline]
    pub fn blend(&self, row: usize) -> [(usize, f32); 4] {
        let (poses, along, across) = self.between(row);
        let share = |share: f32, is_second| if is_second { share } else { 1.0 - share };
        std::array::from_fn(|at| (poses[at], share(along, at % 2 == 1) * share(across, at >= 2)))
    }

    /// What turns a row's normals into the world's axes. It does not keep their length.
    #[inline]
    pub fn normal_placing(&self, row: usize) -> Mat3 {
        let stretch = self.stretch(row);
        Mat3::from_quat(self.orientation(row)) * Mat3::from_diagonal(stretch.yxx() * stretch.zzy())
    }

    #[inline]
    fn between(&self, row: usize) -> ([usize; 4], f32, f32) {
        let poses = if let Shape::Mesh(poses) = &self.shape { poses.len() } else { 1 };
        let (last, each) = (self.clips - 1, poses / self.clips);
        let clip = self.clip.at(row).max(0.0).min(last as f32);
        let (pose, along) = self.pose(row, each);
        let [a, b] = [clip as usize, last.min(clip as usize + 1)].map(|clip| clip * each);
        let next = (pose + 1) % each;
        ([a + pose, a + next, b + pose, b + next], along, clip.fract())
    }
}
