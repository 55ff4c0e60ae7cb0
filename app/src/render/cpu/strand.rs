//! Strands, piece by piece, as `joints.rs` describes. `strand.wgsl` does the same for the viewport.

use floe_nodes::scene::{Layer, Profile, Strands, View};
use glam::{Vec2, Vec3, Vec4};

use super::ink::{Ink, edge};
use super::light::light;
use super::{Band, Bins, span};
use crate::render::joints::{Joint, Joints, RIVALS};
use crate::render::order::Stage;

/// A layer's pieces, sorted into bands.
pub(super) struct Pieces {
    pub joints: Joints,
    pub bins: Bins,
    profile: Profile,
    ink: Ink,
    /// The world's +Y in the camera's axes.
    up: Vec3,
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

impl Nearest {
    #[inline(always)]
    fn to(pixel: Vec2, a: &Joint, b: &Joint) -> Self {
        let (way, from, growth) = (b.centre - a.centre, pixel - a.centre, b.radius - a.radius);
        let slant = way.length_squared() - growth * growth;
        // Where the width changes, the edge touches a disc further towards the wide end.
        let share = match slant > 0.0 {
            true => {
                (way.dot(from) + growth * way.perp_dot(from).abs() / slant.sqrt())
                    / way.length_squared()
            }
            false => f32::from(growth > 0.0),
        };
        let share = share.clamp(0.0, 1.0);
        let (offset, radius) = match share < 1.0 {
            true => (from - way * share, a.radius + growth * share),
            false => (pixel - b.centre, b.radius),
        };
        Self { share, offset, radius, inside: radius - offset.length() }
    }

    /// Coarse, so that rounding seldom decides between two pieces.
    #[inline(always)]
    fn claim(&self) -> i64 {
        ((self.inside * 256.0) as i32).into()
    }
}

impl Pieces {
    pub fn new(
        layer: &Layer,
        strands: &Strands,
        stage: Stage,
        sorts: bool,
        view: &View,
        crisp: bool,
    ) -> Self {
        let joints = Joints::new(layer, strands, view);
        let spans = joints.pieces(0..joints.0.len(), view, sorts).into_iter().map(|piece| {
            let [low, high] = joints.extent(piece as usize);
            (piece, low.y, high.y)
        });
        let (bins, ink) = (Bins::new(view.size.y, spans), Ink::new(layer, stage, view, crisp));
        Self { joints, bins, profile: strands.profile, ink, up: view.turn.y_axis }
    }

    pub fn draw(&self, band: &mut Band, pieces: &[u32]) {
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
                for x in span(left, right, &(0..band.width)) {
                    let pixel = Vec2::new(x as f32, y as f32) + 0.5;
                    let at = Nearest::to(pixel, a, b);
                    if at.inside > -0.5 && self.owns(piece, pixel, &at) {
                        self.lay(band, (y - band.rows.start) * band.width + x, [a, b], &at);
                    }
                }
            }
        }
    }

    /// Of equal claims, the earlier piece's holds.
    #[inline]
    fn owns(&self, piece: usize, pixel: Vec2, own: &Nearest) -> bool {
        let (joints, gone) = (&self.joints.0, -own.radius - 1.0);
        let mut is_near = [true; 2];
        for apart in 1..=RIVALS {
            for (later, rival) in [piece.wrapping_sub(apart), piece + apart].into_iter().enumerate()
            {
                is_near[later] &= joints.get(rival).is_some_and(|joint| joint.goes_on);
                if is_near[later] {
                    let theirs = Nearest::to(pixel, &joints[rival], &joints[rival + 1]);
                    if theirs.claim() - later as i64 >= own.claim() {
                        return false;
                    }
                    is_near[later] = theirs.inside > gone;
                }
            }
            if is_near == [false; 2] {
                break;
            }
        }
        true
    }

    #[inline(always)]
    fn lay(&self, band: &mut Band, pixel: usize, [a, b]: [&Joint; 2], at: &Nearest) {
        let between = |a: f32, b: f32| a + (b - a) * at.share;
        let across = at.offset / at.radius.max(at.offset.length()).max(1e-6);
        let near = (1.0 - across.length_squared()).max(0.0);
        let depth = || between(a.depth, b.depth) + between(a.bulge, b.bulge) * near.sqrt();
        let colour = || -> Vec4 {
            let colour = a.colour.lerp(b.colour, at.share);
            match self.profile {
                Profile::Flat => colour,
                Profile::Soft => colour * (near * near * near),
                Profile::Round => {
                    light(colour, Vec3::new(across.x, -across.y, near.sqrt()), self.up, 1.0)
                }
            }
        };
        self.ink.lay(band, pixel, edge(at.inside).min(2.0 * at.radius), depth, colour);
    }
}
