//! Everything in one picture, and the order in which both renderers draw it.

use floe_graph_core::geometry::Bounds;
use floe_graph_core::hash::Digest;
use glam::Vec4;
use rayon::prelude::*;

use super::ground::ground;
use super::{Camera, Item, Shape, View};

/// Cheap to clone: columns, meshes and textures are shared.
#[derive(Clone, PartialEq)]
pub struct DrawList {
    pub items: Vec<Item>,
    /// The document's own camera.
    pub camera: Option<Camera>,
    /// Linear light, with a straight alpha.
    pub background: Vec4,
    /// Whether a 3D picture shows a grid on the ground.
    pub ground: bool,
    pub ground_height: f32,
    /// No anti-aliasing and no smoothing of sprites, for pixel art.
    pub crisp: bool,
}

impl Default for DrawList {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            camera: None,
            background: Vec4::new(0.008, 0.009, 0.013, 1.0),
            ground: false,
            ground_height: 0.0,
            crisp: false,
        }
    }
}

/// When an item is drawn, and how it treats depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    OpaqueMesh,
    /// Opaque particles with hard edges, in 3D. They hide what comes later.
    Solid,
    /// In the list's order. They are hidden, but hide nothing.
    Blended,
    /// Only the nearest surface shows, over all that is inside or behind it.
    ClearMesh,
    /// Whatever their depth: the editor's marks.
    OnTop,
}

impl DrawList {
    pub fn bounds(&self) -> Bounds {
        self.items.iter().map(Item::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Whether this is a 2D effect: by its camera, or else because all lies in the XY plane.
    pub fn is_flat(&self) -> bool {
        let in_plane = |item: &Item| {
            let solid =
                matches!(&item.shape, Shape::Mesh(poses) if poses[0].bounds().size().z > 0.0);
            let reach =
                if item.shape == Shape::Line { item.velocity[2].values(item.count) } else { &[] };
            !solid && item.position[2].values(item.count).iter().chain(reach).all(|&z| z == 0.0)
        };
        self.camera.map_or_else(|| self.items.iter().all(in_plane), |camera| camera.is_flat())
    }

    /// The document's camera, or one that frames what there is now.
    pub fn view_camera(&self) -> Camera {
        self.camera.unwrap_or_else(|| Camera::framing(self.bounds(), self.is_flat()))
    }

    /// Adds all that can change from frame to frame, so that equal digests mean equal pictures.
    pub fn digest(&self, digest: &mut Digest) {
        let Self { items, camera, background, ground, ground_height, crisp } = self;
        digest
            .bytes(format!("{:?}", (camera, background, ground, ground_height, crisp)).as_bytes());
        for item in items {
            let style = [item.count as f32, item.scale, item.min_pixels];
            let columns = item.columns().map(|column| column.values(item.count));
            for values in columns.chain([&style[..], item.tint.as_ref()]) {
                digest.bytes(bytemuck::cast_slice(values));
            }
            match &item.shape {
                Shape::Mesh(poses) => digest.bytes(bytemuck::cast_slice(poses[0].positions())),
                Shape::Streak(seconds) => digest.word(seconds.to_bits().into()),
                shape => digest.word(shape.code().into()),
            }
        }
    }

    /// The items that have anything to draw, with the ground, in drawing order.
    pub(super) fn staged(&self, camera: &Camera) -> Vec<(Stage, Item)> {
        let stage = |item: &Item| match item.shape {
            Shape::Mesh(_) if item.is_opaque() => Stage::OpaqueMesh,
            Shape::Mesh(_) => Stage::ClearMesh,
            _ if item.on_top => Stage::OnTop,
            Shape::Point | Shape::Sphere | Shape::Square | Shape::Arrow | Shape::Cell
                if !camera.is_flat() && item.is_opaque() =>
            {
                Stage::Solid
            }
            _ => Stage::Blended,
        };
        let ground = (self.ground && !camera.is_flat()).then(|| ground(camera, self.ground_height));
        let items = ground.iter().chain(&self.items).filter(|item| item.count > 0);
        let mut staged: Vec<_> = items.map(|item| (stage(item), item.clone())).collect();
        staged.sort_by_key(|(stage, _)| *stage);
        staged
    }
}

impl Item {
    /// Whether the order of the copies in depth can be seen.
    pub(super) fn needs_sorting(&self, view: &View) -> bool {
        let exempt = matches!(self.shape, Shape::Line | Shape::Mesh(_));
        !(view.camera.is_flat() || self.additive || self.on_top || exempt)
    }

    /// The rows from the furthest to the nearest; at equal depths, in their own order.
    pub(super) fn back_to_front(&self, view: &View, rows: std::ops::Range<usize>) -> Vec<u32> {
        let key = |row| {
            let bits = (view.local(self.position(row)).z + 0.0).to_bits();
            let rising = if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
            u64::from(rising) << 32 | row as u64
        };
        let mut keys: Vec<u64> = rows.into_par_iter().map(key).collect();
        keys.par_sort_unstable();
        keys.into_iter().map(|key| key as u32).collect()
    }
}
