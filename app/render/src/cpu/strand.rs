//! Strands, piece by piece, as `joints.rs` describes. `strand.wgsl` does the same for the viewport.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::grid::ones;
use floe_nodes::scene::{Profile, Strands};
use glam::{Vec2, Vec3, Vec4};

use super::canvas::{RUN, lanes};
use super::ink::{Ink, edge};
use super::survey::Detail;
use super::{Band, Bins, Setting, span};
use crate::coat::{Coat, Skin};
use crate::joints::{Joint, Joints, RIVALS};

/// A layer's pieces, sorted into bands.
pub(super) struct Pieces<'a> {
    pub joints: Joints,
    pub bins: Bins,
    profile: Profile,
    ink: Ink,
    tape: Option<Skin>,
    setting: Setting<'a>,
}

/// Of the discs that a piece sweeps, the one that a pixel lies deepest within.
struct Nearest {
    /// From 0 at the piece's start to 1 at its end.
    share: f32,
    /// From the disc's centre to the pixel's.
    offset: Vec2,
    radius: f32,
    /// How far within the disc's edge the pixel is.
    inside: f32,
}

/// The same for a run of pixels.
struct Run<S: Simd> {
    share: f32x8<S>,
    offset: [f32x8<S>; 2],
    radius: f32x8<S>,
    inside: f32x8<S>,
}

impl<S: Simd> Run<S> {
    #[inline(always)]
    fn to([x, y]: [f32x8<S>; 2], a: &Joint, b: &Joint) -> Self {
        let (way, growth) = (b.centre - a.centre, b.radius - a.radius);
        let (from, slant) =
            ([x - a.centre.x, y - a.centre.y], way.length_squared() - growth * growth);
        let [zero, one] = [f32x8::splat(x.simd, 0.0), f32x8::splat(x.simd, 1.0)];
        // Where the width changes, the edge touches a disc further towards the wide end.
        let share = match slant > 0.0 {
            true => {
                let (along, aside) =
                    (from[0] * way.x + from[1] * way.y, from[1] * way.x - from[0] * way.y);
                (along + aside.abs() * growth / slant.sqrt()) / way.length_squared()
            }
            false => f32x8::splat(x.simd, f32::from(growth > 0.0)),
        };
        let is_between = share.simd_lt(one);
        let share = is_between.select(share.simd_lt(zero).select(zero, share), one);
        let offset = [
            is_between.select(from[0] - share * way.x, x - b.centre.x),
            is_between.select(from[1] - share * way.y, y - b.centre.y),
        ];
        let radius = is_between.select(share * growth + a.radius, f32x8::splat(x.simd, b.radius));
        let inside = radius - (offset[0] * offset[0] + offset[1] * offset[1]).sqrt();
        Self { share, offset, radius, inside }
    }

    /// Coarse, so that rounding seldom decides between two pieces.
    #[inline(always)]
    fn claim(&self) -> f32x8<S> {
        (self.inside * 256.0).trunc()
    }

    #[inline(always)]
    fn pixel(&self, lane: usize) -> Nearest {
        let offset = Vec2::new(self.offset[0][lane], self.offset[1][lane]);
        Nearest {
            share: self.share[lane],
            offset,
            radius: self.radius[lane],
            inside: self.inside[lane],
        }
    }
}

impl Nearest {
    /// Where it is in a tape's picture, and how that changes in a pixel along and across the piece.
    #[inline]
    fn on_tape(&self, a: &Joint, b: &Joint) -> (Vec2, [Vec2; 2]) {
        let (way, gone) = (b.centre - a.centre, b.phase - a.phase);
        let (length, width) = (way.length().max(1e-3), 2.0 * self.radius.max(1e-3));
        let slope = gone / length;
        // Round an end, the picture does not begin again.
        let half = 0.5 * slope.max(1.0 / 1024.0).min(0.5 * gone.max(0.0));
        let along = (a.phase + gone * self.share).max(a.phase + half).min(b.phase - half);
        // Round the outside of a bend, it is as far across as it is from the middle.
        let aside = self.offset.length() * way.perp_dot(self.offset).signum();
        (Vec2::new(along, 0.5 - aside / width), [Vec2::X * slope, Vec2::Y / width])
    }
}

impl<'a> Pieces<'a> {
    pub fn new(setting: Setting<'a>, strands: &Strands) -> Self {
        let Setting { layer, view, sorts, .. } = setting;
        let joints = Joints::new(layer, strands, view);
        let pieces = joints.pieces(0..joints.0.len(), view, sorts);
        let spans =
            pieces.iter().map(|&piece| joints.extent(piece as usize).map(|corner| corner.y));
        let (bins, ink) = (Bins::new(view.size.y, spans, |index| pieces[index]), Ink::new(setting));
        let tape = layer.tape.as_ref().and_then(|tape| Coat::of_tape(tape).colour);
        Self { joints, bins, profile: strands.profile, ink, tape, setting }
    }

    pub fn draw(&self, band: &mut Band, pieces: &[u32]) {
        vectorised!(simd => self.draw_with(simd, band, pieces));
    }

    #[inline(always)]
    fn draw_with<S: Simd>(&self, simd: S, band: &mut Band, pieces: &[u32]) {
        for &piece in pieces {
            let piece = piece as usize;
            let (a, b) = (&self.joints.0[piece], &self.joints.0[piece + 1]);
            // Measured from here, the middles of pixels are whole numbers.
            let [low, high] = self.joints.extent(piece).map(|corner| corner - 0.5);
            let (start, way) = (a.centre - 0.5, b.centre - a.centre);
            let half = (a.radius.max(b.radius) + 0.5) * way.length() / way.y.abs();
            for y in span(low.y, high.y, &band.rows) {
                let (mut left, mut right) = (low.x, high.x);
                if way.y.abs() > 1.0 {
                    let middle = start.x + (y as f32 - start.y) * way.x / way.y;
                    (left, right) = (left.max(middle - half), right.min(middle + half));
                }
                let (columns, row) =
                    (span(left, right, &(0..band.width)), (y - band.rows.start) * band.width);
                for x in columns.clone().step_by(RUN) {
                    let pixels =
                        [lanes(simd) + (x as f32 + 0.5), f32x8::splat(simd, y as f32 + 0.5)];
                    let run = Run::to(pixels, a, b);
                    let covered = run.inside.simd_gt(-0.5) & pixels[0].simd_lt(columns.end as f32);
                    for lane in ones(self.owned(piece, pixels, &run, covered).to_bitmask()) {
                        let lane = lane as usize % RUN;
                        let pixel = Vec2::new(pixels[0][lane], pixels[1][lane]);
                        self.lay(band, row + x + lane, pixel, [a, b], &run.pixel(lane));
                    }
                }
            }
        }
    }

    /// Those of the pixels that it has `covered` which no other piece of its strand has a better claim
    /// to. Of equal claims, the earlier piece's holds.
    #[inline(always)]
    fn owned<S: Simd>(
        &self,
        piece: usize,
        pixels: [f32x8<S>; 2],
        own: &Run<S>,
        mut covered: mask32x8<S>,
    ) -> mask32x8<S> {
        let (joints, gone, claim) = (&self.joints.0, -own.radius - 1.0, own.claim());
        for is_later in [false, true] {
            let mut near = covered;
            for apart in 1..=RIVALS {
                let rival = if is_later { piece + apart } else { piece.wrapping_sub(apart) };
                if !near.any_true() || !joints.get(rival).is_some_and(|joint| joint.goes_on) {
                    break;
                }
                let theirs = Run::to(pixels, &joints[rival], &joints[rival + 1]);
                let wins = if is_later {
                    theirs.claim().simd_gt(claim)
                } else {
                    theirs.claim().simd_ge(claim)
                };
                covered &= !(near & wins);
                near &= covered & theirs.inside.simd_gt(gone);
            }
        }
        covered
    }

    #[inline(always)]
    fn lay(&self, band: &mut Band, index: usize, pixel: Vec2, [a, b]: [&Joint; 2], at: &Nearest) {
        let between = |a: f32, b: f32| a + (b - a) * at.share;
        let across = at.offset / at.radius.max(at.offset.length()).max(1e-6);
        let near = (1.0 - across.length_squared()).max(0.0);
        let depth = || between(a.depth, b.depth) + between(a.bulge, b.bulge) * near.sqrt();
        let normal = || match self.profile {
            Profile::Round => Vec3::new(across.x, -across.y, near.sqrt()),
            _ => Vec3::Z,
        };
        let Setting { layer, view, lighting, .. } = self.setting;
        let colour = || -> Vec4 {
            let mut colour = a.colour.lerp(b.colour, at.share);
            if let Some(tape) = &self.tape {
                let (uv, slopes) = at.on_tape(a, b);
                colour *= tape.at(uv, slopes);
            }
            match (self.profile, lighting) {
                (Profile::Soft, _) => colour * (near * near * near),
                (Profile::Round, Some(lighting)) => {
                    let point = || lighting.point_at(pixel, depth());
                    lighting.round(colour, point, normal(), lighting.rig.shades(layer))
                }
                _ => colour,
            }
        };
        let detail = || {
            let place = |joint: &Joint| view.local(layer.position(joint.row as usize));
            let [from, to] =
                [a, b].map(|it| Detail::of(layer, it.row as usize, place(it), normal()));
            let (point, way) =
                (from.point.lerp(to.point, at.share), from.way.lerp(to.way, at.share));
            Detail { point, way, ..from }
        };
        self.ink.lay(band, index, edge(at.inside).min(2.0 * at.radius), depth, colour, detail);
    }
}
