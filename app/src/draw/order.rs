//! The order in which both renderers draw a scene.

use floe_nodes::scene::{Camera, Layer, Scene, Shape, View};
use rayon::prelude::*;

use super::ground::ground;

/// When a layer is drawn, and how it treats depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    OpaqueMesh,
    /// Opaque particles with hard edges, in 3D. They hide what comes later.
    Solid,
    /// In the scene's order. They are hidden, but hide nothing.
    Blended,
    /// Only the nearest surface shows, over all that is inside or behind it.
    ClearMesh,
    /// Whatever their depth: the editor's marks.
    OnTop,
}

/// The layers that have anything to draw, with the ground, in drawing order.
pub(super) fn staged(scene: &Scene, camera: &Camera) -> Vec<(Stage, Layer)> {
    let stage = |layer: &Layer| match layer.shape {
        Shape::Mesh(_) if layer.is_opaque() => Stage::OpaqueMesh,
        Shape::Mesh(_) => Stage::ClearMesh,
        _ if layer.on_top => Stage::OnTop,
        Shape::Point | Shape::Sphere | Shape::Square | Shape::Arrow | Shape::Cell
            if !camera.is_flat() && layer.is_opaque() =>
        {
            Stage::Solid
        }
        _ => Stage::Blended,
    };
    let ground = (scene.ground && !camera.is_flat()).then(|| ground(camera, scene.ground_height));
    let layers = ground.iter().chain(&scene.layers).filter(|layer| layer.count > 0);
    let mut staged: Vec<_> = layers.map(|layer| (stage(layer), layer.clone())).collect();
    staged.sort_by_key(|(stage, _)| *stage);
    staged
}

/// Whether the order of the copies in depth can be seen.
pub(super) fn needs_sorting(layer: &Layer, view: &View) -> bool {
    let exempt = matches!(layer.shape, Shape::Line | Shape::Mesh(_));
    !(view.camera.is_flat() || layer.additive || layer.on_top || exempt)
}

/// The rows from the furthest to the nearest; at equal depths, in their own order.
pub(super) fn back_to_front(layer: &Layer, view: &View, rows: std::ops::Range<usize>) -> Vec<u32> {
    let key = |row| {
        let bits = (view.local(layer.position(row)).z + 0.0).to_bits();
        let rising = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
        u64::from(rising) << 32 | row as u64
    };
    let mut keys: Vec<u64> = rows.into_par_iter().map(key).collect();
    keys.par_sort_unstable();
    keys.into_iter().map(|key| key as u32).collect()
}
