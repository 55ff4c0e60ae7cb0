//! A region as a sheet, or as a solid.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Region;
use crate::geometry::{Mesh, MeshData, MeshError};

/// The cosine of the sharpest bend of a wall that is shaded as a curve: 30°.
const SMOOTH: f32 = 0.866;

impl Region {
    /// A solid that reaches half of `depth` to either side of the plane, or with no depth one face.
    ///
    /// Front and back have the UV square across their box. The walls have the same scale, with U
    /// along the rim and V from back to front.
    pub fn mesh(&self, depth: f32) -> Result<Mesh, MeshError> {
        let (bounds, half, mut data) = (self.face.bounds(), depth.abs() / 2.0, MeshData::default());
        let (corner, size) = (bounds.min.xy(), bounds.size().xy());
        let add = |data: &mut MeshData, at: Vec3, normal: Vec3, uv: Vec2| {
            data.positions.push(self.plane.lift(at));
            data.normals.push(self.plane.turn(normal));
            data.uvs.push(uv / size);
        };
        for side in if half == 0.0 { &[1.0][..] } else { &[1.0, -1.0] } {
            let first = data.positions.len() as u32;
            for &at in self.face.positions() {
                add(&mut data, at.with_z(half * side), Vec3::Z * side, at.xy() - corner);
            }
            let facing = |&[a, b, c]: &[u32; 3]| if *side > 0.0 { [a, b, c] } else { [a, c, b] };
            let triangles = self.face.triangles().iter().map(facing);
            data.triangles.extend(triangles.map(|corners| corners.map(|at| first + at)));
        }
        for points in self.loops.iter().filter(|_| half != 0.0) {
            let count = points.len();
            let side = |from: usize| points[(from + 1) % count] - points[from % count];
            let mut along = 0.0;
            for from in 0..count {
                let (own, first) = (side(from), data.positions.len() as u32);
                for (end, other) in [(0, side(from + count - 1)), (1, side(from + 1))] {
                    // By length, so that a straight wall stays flat up to a curve.
                    let is_smooth = own.normalize().dot(other.normalize()) > SMOOTH;
                    let normal = -(if is_smooth { own + other } else { own }).perp().extend(0.0);
                    let (at, u) = (points[(from + end) % count], along + own.length() * end as f32);
                    for z in [-half, half] {
                        add(&mut data, at.extend(z), normal, Vec2::new(u, z + half));
                    }
                }
                data.triangles.extend([[0, 2, 3], [0, 3, 1]].map(|it| it.map(|at| first + at)));
                along += own.length();
            }
        }
        Mesh::new(data)
    }
}
