//! What is kept of a triangle that has won samples, until those are shaded.

use glam::{Mat3, Vec2, Vec3, Vec4};

/// Which triangle of which of a band's copies.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub copy: u32,
    pub triangle: u32,
}

/// A mesh's triangle in the picture, or a part of it. Offsets count in pixels from its `origin`.
pub(super) struct Facet {
    pub source: Source,
    /// A pixel's column, and its row in the band.
    pub origin: Vec2,
    /// The values of its three edges there, and how they change across and down.
    pub edges: [Vec3; 3],
    /// Likewise.
    pub depths: Vec3,
    pub nearness: Vec3,
    /// How much each corner is of each corner of the mesh's triangle.
    pub weights: Mat3,
    pub is_front: bool,
}

impl Facet {
    /// At the origin, and as they change across and down: the weights of the mesh's corners, and
    /// then their sum, by which to divide them.
    #[inline(always)]
    pub fn planes(&self, index: usize) -> Vec4 {
        let own = self.edges[index] * self.nearness;
        (self.weights * own).extend(own.element_sum())
    }

    /// How much a spot is of each corner of the mesh's triangle, and how that changes across and down.
    #[inline]
    pub fn weights(&self, offset: Vec2) -> (Vec3, [Vec3; 2]) {
        let (across, down) = (self.planes(1), self.planes(2));
        let own = self.planes(0) + across * offset.x + down * offset.y;
        let sum = own.w.max(f32::MIN_POSITIVE);
        let weights = own.truncate() / sum;
        let slope = |step: Vec4| (step.truncate() - weights * step.w) / sum;
        (weights, [slope(across), slope(down)])
    }

    #[inline]
    pub fn depth(&self, offset: Vec2) -> f32 {
        self.depths.x + self.depths.y * offset.x + self.depths.z * offset.y
    }
}
