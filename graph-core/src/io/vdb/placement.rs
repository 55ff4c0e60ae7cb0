//! Where a grid's voxels lie. A voxel's centre has whole coordinates.

use glam::{DAffine3, DMat4, DVec2, DVec3};

use super::cursor::{Cursor, damaged};
use crate::io::error::{Result, refuse};

#[derive(Clone, Copy)]
pub struct Placement {
    /// Comes before the affine part, in a grid that is fitted to a camera's view.
    frustum: Option<Frustum>,
    outwards: DAffine3,
    inwards: DAffine3,
}

#[derive(Clone, Copy)]
struct Frustum {
    /// The middle of its near face, in voxels.
    near: DVec3,
    /// A voxel's width at that face, and its depth.
    voxel: DVec2,
    /// How much wider it gets for each unit of depth.
    spread: f64,
}

impl Placement {
    pub fn read(from: &mut Cursor) -> Result<Self> {
        let (mut kind, mut frustum) = (from.text()?, None);
        if kind == "NonlinearFrustumMap" {
            let (min, max) = (from.vector()?, from.vector()?);
            let (taper, depth, size) = (from.double()?, from.double()?, max - min);
            frustum = Some(Frustum {
                near: min + size.with_z(0.0) / 2.0,
                voxel: DVec2::new(1.0 / size.x, depth / size.z),
                spread: (1.0 / taper - 1.0) / depth,
            });
            kind = from.text()?;
        }
        // Four more vectors follow from a scale, and are stored too.
        let scale = |from: &mut Cursor| {
            let scale = from.vector()?;
            from.take(4 * size_of::<DVec3>()).map(|_| DAffine3::from_scale(scale))
        };
        let outwards = match &*kind {
            "ScaleMap" | "UniformScaleMap" => scale(from)?,
            "TranslationMap" => DAffine3::from_translation(from.vector()?),
            "ScaleTranslateMap" | "UniformScaleTranslateMap" => {
                DAffine3::from_translation(from.vector()?) * scale(from)?
            }
            "AffineMap" | "UnitaryMap" => {
                let mut cells = [0.0; 16];
                for cell in &mut cells {
                    *cell = from.double()?;
                }
                DAffine3::from_mat4(DMat4::from_cols_array(&cells))
            }
            _ => refuse!("it is damaged, or has a kind of transform that Floe does not read"),
        };
        let placement = Self { frustum, outwards, inwards: outwards.inverse() };
        let is_usable = placement.voxel_at(placement.position(DVec3::ONE)).is_finite()
            && (placement.width(DVec3::ZERO) as f32).is_normal();
        is_usable.then_some(placement).ok_or_else(|| damaged("its voxels have no size"))
    }

    pub fn position(&self, mut voxel: DVec3) -> DVec3 {
        if let Some(Frustum { near, voxel: size, spread }) = self.frustum {
            let depth = (voxel.z - near.z) * size.y;
            voxel = ((voxel - near) * size.x * (1.0 + spread * depth)).with_z(depth);
        }
        self.outwards.transform_point3(voxel)
    }

    #[inline]
    pub fn voxel_at(&self, position: DVec3) -> DVec3 {
        let at = self.inwards.transform_point3(position);
        self.frustum.map_or(at, |Frustum { near, voxel, spread }| {
            near + (at / (voxel.x * (1.0 + spread * at.z))).with_z(at.z / voxel.y)
        })
    }

    /// The shortest side of a voxel.
    pub fn width(&self, voxel: DVec3) -> f64 {
        let side = |axis: DVec3| self.position(voxel + axis).distance(self.position(voxel));
        DVec3::from(DVec3::AXES.map(side)).min_element()
    }
}
