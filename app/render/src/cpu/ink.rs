//! Lays one pixel of a shape that works out its own coverage.

use floe_nodes::scene::Shape;
use glam::Vec4;

use super::survey::Detail;
use super::{Band, Setting, is_on};
use crate::order::{Stage, is_pack};

pub(super) struct Ink {
    pub crisp: bool,
    tests_depth: bool,
    writes_depth: bool,
    is_veiled: bool,
    /// 0 if it is additive.
    hiding: f32,
}

impl Ink {
    pub fn new(Setting { layer, stage, view, crisp, .. }: Setting) -> Self {
        let is_pack = is_pack(stage, layer, &view.camera);
        Self {
            crisp: crisp && !matches!(layer.shape, Shape::Smear),
            tests_depth: is_pack || (stage != Stage::OnTop && !view.camera.is_flat()),
            writes_depth: is_pack || stage.casts() || stage == Stage::Glass,
            is_veiled: !is_pack,
            hiding: if layer.additive { 0.0 } else { 1.0 },
        }
    }

    #[inline(always)]
    pub fn lay(
        &self,
        band: &mut Band,
        pixel: usize,
        mut cover: f32,
        depth: impl FnOnce() -> f32,
        colour: impl FnOnce() -> Vec4,
        detail: impl FnOnce() -> Detail,
    ) {
        if self.crisp {
            cover = if cover >= 0.5 { 1.0 } else { 0.0 };
        }
        if cover <= 0.0 {
            return;
        }
        if self.tests_depth {
            let depth = depth();
            if !is_on(band.side, &band.glass, pixel, depth) || depth < band.solid[pixel] {
                return;
            }
            if self.writes_depth && cover >= 0.5 {
                band.solid[pixel] = depth;
            }
            if band.is_depth_only() {
                return;
            }
            cover *= band.samples.share_behind(pixel, depth);
            if self.is_veiled {
                cover *= band.veil(pixel, depth);
            }
        }
        let mut source = colour() * cover;
        band.note(pixel, [source.w, source.w * self.hiding], detail);
        source.w *= self.hiding;
        band.colour[pixel] = source + band.colour[pixel] * (1.0 - source.w);
    }
}

/// How much of a pixel is covered when its middle is `inside` pixels within an edge.
#[inline(always)]
pub(super) fn edge(inside: f32) -> f32 {
    (inside + 0.5).clamp(0.0, 1.0)
}
