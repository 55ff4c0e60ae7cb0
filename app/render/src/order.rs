//! The order in which both renderers draw a scene.

use std::ops::Range;

use floe_nodes::scene::{Camera, Layer, Profile, Scene, Shape, Slice, Strands, View};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::coat::is_clear;
use super::ground::ground;

/// When a layer is drawn, and how it treats depth. A layer of meshes or spheres may be in two: what
/// is opaque of it is drawn in the first, and the rest in the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    OpaqueMesh,
    /// Opaque particles that are drawn as smears, and only cast their shadows here.
    Unseen,
    /// Opaque particles with hard edges, in 3D. They hide what comes later.
    Solid,
    Ground,
    /// Smoke and fire, as far as what is opaque. They veil what comes later by its depth in them.
    Volume,
    /// They are hidden, but hide nothing. In 3D the rows of all layers go together from back to
    /// front, and those in front of any glass come after it.
    Blended,
    /// Clear meshes and slices, from back to front. Each shows its nearest surface.
    Glass,
    /// Whatever their depth: the editor's marks.
    OnTop,
}

impl Stage {
    pub fn casts(self) -> bool {
        self <= Self::Solid
    }
}

/// Which of what is blended is being drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Side {
    #[default]
    Both,
    BehindGlass,
    BeforeGlass,
}

/// The layers that have anything to draw, with the ground, in drawing order. Those that are
/// `unseen` only cast shadows.
pub(super) fn staged(scene: &Scene, unseen: Vec<Layer>, view: &View) -> Vec<(Stage, Layer)> {
    let flat = view.camera.is_flat();
    let mut staged = Vec::new();
    if scene.ground && !flat {
        staged.push((Stage::Ground, ground(&view.camera, scene.ground_height)));
    }
    let all = scene.layers.iter().map(|it| (it, true)).chain(unseen.iter().map(|it| (it, false)));
    for (layer, is_seen) in all {
        let opaque = layer.is_opaque() && layer.tape.is_none();
        let some_opaque = || opaque || (0..layer.count).any(|row| is_opaque(layer, row));
        let stages = match &layer.shape {
            Shape::Volume(_) => [(false, Stage::Solid), (true, Stage::Volume)],
            Shape::Slice(slice) if !flat => {
                let opaque = opaque && slice.opaque;
                [(opaque, Stage::Solid), (!opaque, Stage::Glass)]
            }
            Shape::Mesh(_) => {
                let clear = if flat || layer.is_one_mesh() { Stage::Glass } else { Stage::Blended };
                [(some_opaque(), Stage::OpaqueMesh), (!opaque || has_clear_parts(layer), clear)]
            }
            _ if layer.on_top => [(false, Stage::Solid), (true, Stage::OnTop)],
            Shape::Sphere if !flat => [(some_opaque(), Stage::Solid), (!opaque, Stage::Blended)],
            Shape::Strands(Strands { profile: Profile::Flat | Profile::Round, .. })
            | Shape::Point
            | Shape::Square
            | Shape::Arrow
            | Shape::Cell
                if !flat =>
            {
                [(opaque, Stage::Solid), (!opaque, Stage::Blended)]
            }
            _ => [(false, Stage::Solid), (true, Stage::Blended)],
        };
        for (_, stage) in stages.into_iter().filter(|it| it.0 && (is_seen || it.1.casts())) {
            staged.push((if is_seen { stage } else { Stage::Unseen }, layer.clone()));
        }
    }
    staged.retain(|(_, layer)| layer.count > 0);
    staged.sort_by_cached_key(|(stage, layer)| {
        // By its nearest corner, so that what encloses another comes after it.
        let bounds = (*stage == Stage::Glass && !flat).then(|| layer.bounds());
        let front = |centre, size: Vec3| view.local(centre).z + (view.turn.abs() * size).z / 2.0;
        // In 2D an opaque slice is a floor, which would hide the clouds that run before its field.
        let is_floor = flat && matches!(&layer.shape, Shape::Slice(slice) if slice.opaque);
        (*stage, !is_floor, bounds.map(|bounds| rising(front(bounds.centre(), bounds.size()))))
    });
    staged
}

#[inline]
pub(super) fn is_opaque(layer: &Layer, row: usize) -> bool {
    !layer.additive && layer.colour[3].at(row) * layer.tint.w >= 1.0
}

pub(super) fn has_clear_parts(layer: &Layer) -> bool {
    let Shape::Mesh(poses) = &layer.shape else { return false };
    poses[0].colours().is_some_and(|colours| colours.iter().any(|colour| colour.w < 1.0))
        || poses[0].materials().iter().any(is_clear)
}

/// Whether these are opaque spheres in 2D, which cut into one another as they would in 3D.
pub(super) fn is_pack(stage: Stage, layer: &Layer, camera: &Camera) -> bool {
    stage == Stage::Blended && camera.is_flat() && layer.shape == Shape::Sphere && layer.is_opaque()
}

/// Whether these particles fade where they meet an opaque mesh.
pub(super) fn is_soft(stage: Stage, layer: &Layer, camera: &Camera) -> bool {
    stage == Stage::Blended && layer.softness > 0.0 && !camera.is_flat()
}

/// Whether the order in depth of what is blended can be seen.
pub(super) fn needs_sorting(staged: &[(Stage, Layer)], camera: &Camera) -> bool {
    let hides = |(stage, layer): &(Stage, Layer)| *stage == Stage::Blended && !layer.additive;
    !camera.is_flat() && staged.iter().any(hides)
}

/// Whether some of what is blended could be in front of a clear mesh.
pub(super) fn is_parted_by_glass(staged: &[(Stage, Layer)], camera: &Camera) -> bool {
    let has = |wanted| staged.iter().any(|(stage, _)| *stage == wanted);
    !camera.is_flat() && has(Stage::Blended) && has(Stage::Glass)
}

#[inline]
pub(super) fn rising(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

/// The depth of the front of a ball, and a little more, so that the surface that it lies on does
/// not cut it.
#[inline]
pub(super) fn lifted(view: &View, clip: Vec4, radius: f32) -> f32 {
    let front = clip + view.projection.z_axis * (radius + 3.0 * clip.w / view.scale);
    front.z / front.w.max(front.z)
}

/// How many pixels long a slice's rows are, in its middle and if it faced the camera.
pub(super) fn slice_pixels(slice: &Slice, view: &View) -> f32 {
    slice.sides[0].length() * view.pixels_per_unit(slice.bounds().centre())
}

/// Rises as a row comes nearer to the eye.
#[inline]
pub(super) fn nearness(layer: &Layer, row: usize, view: &View) -> u32 {
    rising(view.local(layer.middle(row)).z)
}

/// Each row's nearness above its number, from the furthest to the nearest.
pub(super) fn back_to_front(layer: &Layer, view: &View, rows: Range<usize>) -> Vec<u64> {
    let key = |row| u64::from(nearness(layer, row, view)) << 32 | row as u64;
    let mut keys: Vec<u64> = rows.into_par_iter().map(key).collect();
    keys.par_sort_unstable();
    keys
}
