//! Strands, piece by piece, as `joints.rs` describes. `strand.wgsl` does the same for the viewport.

use floe_nodes::scene::{Profile, Strands};
use glam::{Vec2, Vec3, Vec4};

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

    /// Coarse, so that rounding seldom decides between two pieces.
    #[inline(always)]
    fn claim(&self) -> i64 {
        ((self.inside * 256.0) as i32).into()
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
                        self.lay(band, (y - band.rows.start) * band.width + x, pixel, [a, b], &at);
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
