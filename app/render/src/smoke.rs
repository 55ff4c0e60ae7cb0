//! What both renderers need to draw volumes, and to let them light and shade meshes.

use std::sync::Arc;

use floe_nodes::scene::{Flame, Layer, Lit, Shape, View};
use glam::{Vec3, Vec4};

use super::order::Stage;

/// The most flames that light meshes.
pub(super) const FLAMES: usize = 32;

/// The volumes of a scene, as one view sees them.
pub(super) struct Smoke {
    /// Those that hold anything, with their tints, from front to back.
    pub volumes: Vec<(Arc<Lit>, Vec4)>,
    /// The index of the one that casts its shadow on meshes: the first in the scene.
    pub caster: usize,
    /// In the camera's axes.
    pub flames: Vec<Flame>,
}

impl Smoke {
    /// `None` if there are none.
    pub fn new(staged: &[(Stage, Layer)], view: &View) -> Option<Self> {
        let mut all = Vec::new();
        for (_, layer) in staged {
            if let Shape::Volume(volume) = &layer.shape
                && let Some(lit) = volume.lit()
            {
                all.push((all.len(), view.local(layer.position(0)).z, lit, layer.colour(0)));
            }
        }
        let seen = |flame: &Flame, tint: Vec4| Flame {
            centre: view.local(flame.centre),
            colour: flame.colour * tint.truncate() * tint.w,
            ..*flame
        };
        let flames =
            all.iter().flat_map(|&(.., lit, tint)| lit.flames.iter().map(move |it| seen(it, tint)));
        let flames = flames.take(FLAMES).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let caster = all.iter().position(|volume| volume.0 == 0)?;
        let volumes = all.into_iter().map(|(.., lit, tint)| (lit.clone(), tint)).collect();
        Some(Self { volumes, caster, flames })
    }

    /// The share of the key light that reaches a point, which is given in the camera's axes.
    #[inline]
    pub fn lit(&self, point: Vec3, view: &View) -> f32 {
        let (caster, tint) = &self.volumes[self.caster];
        let light = caster.lamplight(view.camera.target + view.turn.transpose() * point);
        1.0 - (1.0 - light) * tint.w
    }

    /// The firelight that a white surface gives back.
    #[inline]
    pub fn firelight(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let from = |flame: &Flame| {
            let way = (flame.centre - point) / flame.radius;
            let nearness = 1.0 / (1.0 + way.length_squared());
            // A flame is wide, so some of it shows over a surface's horizon.
            flame.colour * ((normal.dot(way) + 0.3).max(0.0) * nearness * nearness.sqrt())
        };
        self.flames.iter().map(from).sum()
    }
}

/// How far beyond the camera's target something of this depth lies.
#[inline]
pub(super) fn beyond(view: &View, depth: f32) -> f32 {
    let (nearer, target) = (view.projection.z_axis, view.projection.w_axis.z);
    (target - depth) / (nearer.z - depth * nearer.w).max(1e-30)
}
