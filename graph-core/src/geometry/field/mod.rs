//! Where the voxels of a field lie, and one component of their values with a border round it.

mod padded;

use glam::{DVec3, Vec3};

pub use padded::{Beyond, Padded};

use super::Bounds;
use crate::base::limits;

/// What lies past one side of a field.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize,
)]
pub enum Edge {
    /// A wall, which nothing crosses.
    #[default]
    Closed,
    /// Empty space.
    Open,
    /// The opposite side, which is wrapped too.
    Wrapped,
}

/// A box of cubes. Rows count along X, then Y, then Z.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Lattice {
    /// At least 1 along each axis.
    pub size: [usize; 3],
    /// The box's lowest corner.
    #[serde(with = "crate::base::packed::one")]
    pub corner: Vec3,
    /// A voxel's width.
    pub voxel: f32,
    /// One layer, which stands for any depth.
    pub flat: bool,
    /// For each axis, the low side and then the high one.
    pub edges: [[Edge; 2]; 3],
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum LatticeError {
    #[error("a voxel's width must be above 0, but it is {0}")]
    Voxel(f32),
    #[error("a field needs a finite centre and size, but they are {0} and {1}")]
    Box(Vec3, Vec3),
    #[error(
        "a field of {} × {} × {} voxels would take {:.1} GiB for each scalar that it holds, and \
         the limit is {limit} voxels; make them wider",
        .0.x, .0.y, .0.z, .0.element_product() / f64::from(1 << 28), limit = limits::VOXELS
    )]
    TooLarge(DVec3),
    #[error("so far from the origin, voxels {0} wide cannot be told apart; move the field nearer")]
    TooFar(f32),
}

impl Lattice {
    /// The whole number of voxels that comes nearest to a box. A `size` of no depth is flat.
    pub fn new(
        centre: Vec3,
        size: Vec3,
        voxel: f32,
        mut edges: [[Edge; 2]; 3],
    ) -> Result<Self, LatticeError> {
        /// Floats resolve a voxel into this many parts, at least.
        const FINENESS: f32 = 4.0;
        if !(voxel.is_normal() && voxel > 0.0) {
            return Err(LatticeError::Voxel(voxel));
        }
        if !(centre.abs() + size.abs()).is_finite() {
            return Err(LatticeError::Box(centre, size));
        }
        let counts = (size.as_dvec3() / f64::from(voxel)).round().max(DVec3::ONE);
        if counts.element_product() > limits::VOXELS as f64 {
            return Err(LatticeError::TooLarge(counts));
        }
        let half = counts.as_vec3() * (voxel / 2.0);
        if (centre.abs() + half).max_element() * f32::EPSILON * FINENESS > voxel {
            return Err(LatticeError::TooFar(voxel));
        }
        for sides in edges.iter_mut().filter(|sides| sides.contains(&Edge::Wrapped)) {
            *sides = [Edge::Wrapped; 2];
        }
        let flat = size.z == 0.0;
        if flat {
            edges[2] = [Edge::Closed; 2];
        }
        let size = counts.to_array().map(|count| count as usize);
        Ok(Self { size, corner: centre - half, voxel, flat, edges })
    }

    /// Shifted by less than a voxel, so that its voxels are those of an `earlier` one.
    pub fn in_step_with(self, earlier: &Self) -> Self {
        if (self.voxel, self.flat) != (earlier.voxel, earlier.flat) {
            return self;
        }
        let steps = ((self.corner - earlier.corner) / self.voxel).round();
        let corner = earlier.corner + steps * self.voxel;
        Self { corner: if self.flat { corner.with_z(self.corner.z) } else { corner }, ..self }
    }

    #[expect(clippy::len_without_is_empty, reason = "it never is")]
    #[inline]
    pub fn len(&self) -> usize {
        self.size.iter().product()
    }

    /// How many axes it has.
    pub fn axes(&self) -> usize {
        if self.flat { 2 } else { 3 }
    }

    #[inline]
    pub fn row(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.size[1] + y) * self.size[0] + x
    }

    #[inline]
    pub fn place(&self, row: usize) -> [usize; 3] {
        let line = row / self.size[0];
        [row % self.size[0], line % self.size[1], line / self.size[1]]
    }

    #[inline]
    pub fn centre(&self, place: [usize; 3]) -> Vec3 {
        self.corner + (Vec3::from(place.map(|index| index as f32)) + 0.5) * self.voxel
    }

    /// The voxel that a point lies in. A flat field ignores depth.
    pub fn place_at(&self, point: Vec3) -> Option<[usize; 3]> {
        let at = ((point - self.corner) / self.voxel).floor();
        let at = if self.flat { at.with_z(0.0) } else { at };
        let is_inside = (0..3).all(|axis| at[axis] >= 0.0 && (at[axis] as usize) < self.size[axis]);
        is_inside.then(|| at.to_array().map(|index| index as usize))
    }

    /// The index next to one along an axis, on the low (0) or the high (1) side.
    #[inline]
    pub fn next(&self, axis: usize, index: usize, side: usize) -> Option<usize> {
        let (count, wraps) = (self.size[axis], self.edges[axis][side] == Edge::Wrapped);
        match side {
            0 => index.checked_sub(1).or(wraps.then_some(count - 1)),
            _ if index + 1 < count => Some(index + 1),
            _ => wraps.then_some(0),
        }
    }

    pub fn bounds(&self) -> Bounds {
        let size = Vec3::from(self.size.map(|count| count as f32)) * self.voxel;
        Bounds { min: self.corner, max: self.corner + size }
    }
}
