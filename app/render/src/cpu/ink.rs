//! Lays the pixels of a shape that works out its own coverage.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use floe_nodes::scene::Shape;
use glam::Vec4;

use super::canvas::{Patch, RUN};
use super::survey::Detail;
use super::{Band, Setting, is_on};
use crate::order::{Side, Stage, is_pack};

pub(super) struct Ink {
    pub crisp: bool,
    pub tests_depth: bool,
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
        band.colour.lay(pixel, source, source.w);
    }

    /// Whether [`Self::cover_run`] and [`Self::lay_run`] do all that [`Self::lay`] would.
    pub fn takes_runs(band: &Band) -> bool {
        band.survey.is_none() && band.fogs.is_empty() && band.side == Side::Both
    }

    /// How much shows of what covers a patch.
    #[inline(always)]
    pub fn cover_run<S: Simd>(
        &self,
        band: &mut Band,
        at: impl Patch,
        mut cover: f32x8<S>,
        depth: f32x8<S>,
    ) -> f32x8<S> {
        let (simd, none) = (cover.simd, f32x8::splat(cover.simd, 0.0));
        if self.crisp {
            cover = cover.simd_ge(0.5).select(f32x8::splat(simd, 1.0), none);
        }
        if !self.tests_depth {
            return cover;
        }
        let solid = at.load(simd, &band.solid);
        cover = depth.simd_lt(solid).select(none, cover);
        if self.writes_depth {
            at.store(cover.simd_ge(0.5).select(depth, solid), &mut band.solid);
        }
        let Some([nearest, furthest]) = band.samples.walls().filter(|_| !band.is_depth_only())
        else {
            return cover;
        };
        cover = depth.simd_lt(at.load(simd, furthest)).select(none, cover);
        let on_an_edge = depth.simd_lt(at.load(simd, nearest)) & cover.simd_gt(0.0);
        for lane in 0..if on_an_edge.any_true() { RUN } else { 0 } {
            if on_an_edge.test(lane) {
                cover[lane] *= band.samples.share_behind(at.pixel(lane), depth[lane]);
            }
        }
        cover
    }

    #[inline(always)]
    pub fn lay_run<S: Simd>(
        &self,
        band: &mut Band,
        at: impl Patch,
        cover: f32x8<S>,
        [r, g, b, a]: [f32x8<S>; 4],
    ) {
        band.colour.lay_run(
            cover.simd,
            at,
            [r * cover, g * cover, b * cover, a * cover * self.hiding],
        );
    }
}

/// How much of a pixel is covered when its middle is `inside` pixels within an edge.
#[inline(always)]
pub(super) fn edge(inside: f32) -> f32 {
    (inside + 0.5).clamp(0.0, 1.0)
}
