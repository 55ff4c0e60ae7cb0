//! The flat area that a curve encloses: a zone to test and scatter in, and a mesh.
//!
//! `i_triangle` merges the outlines and cuts the area up. It works in whole numbers, so nothing is
//! left to rounding, and the result is the same everywhere.

mod extrude;
mod outlines;
mod plane;

use glam::{Vec2, Vec3, Vec3Swizzles};
use i_triangle::int::unchecked::IntUncheckedTriangulatable;
pub use outlines::Rule;
use plane::Plane;

use super::curves::{Curve, CurveError, Strand};
use super::{Mesh, MeshData, MeshError};

/// Points that are given to it and come from it are in the curve's own space. It has no depth: a
/// point lies in it if it does when seen along the plane's normal.
pub struct Region {
    plane: Plane,
    /// In the plane's coordinates, as is all below. Each has the area on its left.
    loops: Vec<Vec<Vec2>>,
    /// The same, to search.
    rim: Curve,
    /// It faces +Z.
    face: Mesh,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RegionError {
    #[error("the curve encloses no area")]
    NoArea,
    #[error("the curve crosses itself too often to be filled; simplify it")]
    Tangled,
    #[error(transparent)]
    Curve(#[from] CurveError),
    #[error(transparent)]
    Mesh(#[from] MeshError),
}

impl Region {
    /// An open strand is closed by a straight line. Each may stray from the curve by `tolerance`
    /// times its own size.
    pub fn new(curve: &Curve, rule: Rule, tolerance: f32) -> Result<Self, RegionError> {
        let plane = Plane::of(curve).ok_or(RegionError::NoArea)?;
        let shapes = outlines::merged(curve, &plane, rule, tolerance)?;
        let mut data = MeshData::default();
        for shape in &shapes {
            let cut = shape.uncheck_triangulate().into_delaunay().into_triangulation::<u32>();
            let (first, triangles) = (data.positions.len() as u32, cut.indices.as_chunks::<3>().0);
            data.triangles.extend(triangles.iter().map(|corners| corners.map(|at| first + at)));
            data.positions.extend(cut.points.iter().map(|&at| plane.off_grid(at).extend(0.0)));
        }
        if data.triangles.is_empty() {
            return Err(RegionError::NoArea);
        }
        let unsnapped = |points: &Vec<_>| points.iter().map(|&at| plane.off_grid(at)).collect();
        let loops: Vec<Vec<Vec2>> = shapes.iter().flatten().map(unsnapped).collect();
        let rim = Curve::new(loops.iter().map(|points| {
            let mut strand = Strand::starting_at(points[points.len() - 1].as_dvec2().extend(0.0));
            points.iter().for_each(|point| strand.line_to(point.as_dvec2().extend(0.0)));
            strand
        }))?;
        Ok(Self { plane, loops, rim, face: Mesh::new(data)? })
    }

    pub fn area(&self) -> f64 {
        self.face.area()
    }

    /// Uniform by area.
    pub fn random_point(&self, key: u32) -> Vec3 {
        self.plane.lift(self.face.position_at(self.face.random_location(key)))
    }

    /// The distance to the rim, negative inside, and the way out at its nearest point.
    pub fn side(&self, point: Vec3) -> (f32, Vec3) {
        let point = self.plane.flatten(point).as_vec2().extend(0.0);
        let nearest = self.rim.closest(point);
        let (away, outward) = (point - nearest.position, nearest.tangent.cross(Vec3::Z));
        let height = self.face.bounds().diagonal();
        let is_inside = self.face.raycast(point.with_z(height), Vec3::NEG_Z, f32::MAX).is_some();
        let (sign, distance) = (if is_inside { -1.0 } else { 1.0 }, away.xy().length());
        // So near, the offset is mostly rounding.
        let normal = if distance > height * 1e-5 { away * (sign / distance) } else { outward };
        (sign * distance, self.plane.turn(normal))
    }

    /// The share of a `step` at which a ball is last clear of the rim, or 0 if it never runs into
    /// that. It may graze what it slides along.
    pub fn trace(&self, from: Vec3, step: Vec3, radius: f32, is_inside: bool) -> f32 {
        const MOST_STEPS: usize = 4096;
        let sign = if is_inside { -1.0 } else { 1.0 };
        let distance = |share: f32| sign * self.side(from + step * share).0;
        // A hundredth of a typical stroke's width.
        let slack = 0.02 * self.area() as f32 / self.rim.length();
        let (at_start, length) = (distance(0.0), step.length());
        let least = at_start.min(radius) - slack;
        let (mut clear, mut room) = (0.0, at_start - least);
        for _ in 0..MOST_STEPS {
            // No step goes further than there is room, so none can pass through anything.
            let next = clear + room / length;
            if !(0.0..1.0).contains(&next) {
                // It may graze on its way, but not end within.
                let is_near = room < length * (1.0 - clear) + slack;
                return f32::from(is_near && distance(1.0) < radius);
            }
            room = distance(next) - least;
            if room < slack / 2.0 {
                return clear.max(next - 2.0 * slack / length);
            }
            clear = next;
        }
        0.0
    }
}
