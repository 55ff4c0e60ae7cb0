//! One grid of a file, to be sampled.

use std::sync::Arc;

use glam::{BVec3, DVec3, Vec3};

use super::placement::Placement;
use super::tree::Tree;
use crate::geometry::Bounds;

/// A position that is this near to a voxel's centre, in voxels, was meant to be on it.
const ROUNDING: f64 = 1.0 / 4096.0;

#[derive(Clone)]
pub struct Grid {
    pub(super) tree: Arc<Tree>,
    pub(super) placement: Placement,
    /// Whether each component of a vector lies on its voxel's lower face.
    pub(super) is_staggered: bool,
    /// Whether its values are distances from a surface.
    pub is_level_set: bool,
}

impl Grid {
    pub fn is_vector(&self) -> bool {
        self.tree.parts == 3
    }

    /// A blend of the eight nearest voxels. A scalar is in X.
    #[inline]
    pub fn sample(&self, position: Vec3) -> Vec3 {
        let at = self.placement.voxel_at(position.as_dvec3());
        let blend = |at: DVec3| {
            let at = if at.is_finite() { at + ROUNDING } else { DVec3::MAX };
            let share = at - at.floor() - ROUNDING;
            let share = DVec3::select(share.cmpgt(DVec3::splat(ROUNDING)), share, DVec3::ZERO);
            self.tree.blend(at.floor().as_ivec3(), share.as_vec3())
        };
        match self.is_staggered && self.is_vector() {
            true => [0, 1, 2].map(|axis| blend(at + DVec3::AXES[axis] / 2.0)[axis]).into(),
            false => blend(at),
        }
    }

    /// The least and greatest active voxel, or the one at the grid's origin if none is.
    fn active(&self) -> [DVec3; 2] {
        let [least, greatest] = self.tree.active.map(|voxel| voxel.as_dvec3());
        if least.x <= greatest.x { [least, greatest] } else { [DVec3::ZERO; 2] }
    }

    /// A box round the whole of each active voxel.
    pub fn bounds(&self) -> Bounds {
        let [least, greatest] = self.active();
        Bounds::of((0..8).map(|corner| {
            let is_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            self.placement.position(DVec3::select(is_high, greatest + 0.5, least - 0.5)).as_vec3()
        }))
    }

    /// The shortest side of a voxel in the middle of those.
    pub fn voxel(&self) -> f32 {
        let [least, greatest] = self.active();
        self.placement.width((least + greatest) / 2.0) as f32
    }
}
