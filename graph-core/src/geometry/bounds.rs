//! Boxes along the axes.

use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing, and vanishes in a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, p| all.union(Self { min: p, max: p }))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: Vec3::select(other.min.cmplt(self.min), other.min, self.min),
            max: Vec3::select(other.max.cmpgt(self.max), other.max, self.max),
        }
    }

    #[inline]
    pub fn centre(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub fn diagonal(self) -> f32 {
        self.size().length()
    }
}
