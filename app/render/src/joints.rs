//! Strands as a camera sees them: chains of discs in the picture, which both renderers draw.
//!
//! A piece is what one disc sweeps on its way to the next. Pieces overlap at every joint, and over
//! many joints where a strand is wide. So a piece draws a pixel only if that lies deeper within it
//! than within the pieces round it, for as far as the strand stays near the pixel. No pixel is
//! left out, and none is drawn twice unless the strand leaves and comes back.

use std::ops::Range;

use floe_nodes::scene::{Layer, Profile, Strands, View};
use glam::{Vec2, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::order::{lifted, rising};

/// The most pieces on either side that a piece gives way to.
pub(super) const RIVALS: usize = 64;
/// Strands that one thread takes at a time.
const BATCH: usize = 512;

/// Lengths are in pixels.
#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub centre: Vec2,
    pub radius: f32,
    pub depth: f32,
    /// Premultiplied.
    pub colour: Vec4,
    /// How much nearer a tube's middle is than its edge.
    pub bulge: f32,
    /// Whether a piece leads to the next joint.
    pub goes_on: bool,
    /// How many of a tape's pictures lie before it.
    pub phase: f32,
    /// The layer's row.
    pub row: u32,
    /// Along the camera's Z.
    z: f32,
}

pub(super) struct Joints(pub Vec<Joint>);

/// A point of a strand, in the camera's axes.
#[derive(Clone, Copy)]
struct Point {
    clip: Vec4,
    z: f32,
    radius: f32,
    colour: Vec4,
    phase: f32,
    row: u32,
}

impl Point {
    /// Negative if it is too near to be shown.
    fn room(&self) -> f32 {
        self.clip.w - self.clip.z
    }

    /// Where the way to a point that is too near leaves the view.
    fn cut_towards(&self, other: &Self) -> Self {
        let share = self.room() / (self.room() - other.room());
        Self {
            clip: self.clip.lerp(other.clip, share),
            z: self.z + (other.z - self.z) * share,
            radius: self.radius + (other.radius - self.radius) * share,
            colour: self.colour.lerp(other.colour, share),
            phase: self.phase + (other.phase - self.phase) * share,
            row: self.row,
        }
    }
}

struct Projector<'a> {
    layer: &'a Layer,
    profile: Profile,
    view: &'a View,
    joints: Vec<Joint>,
    /// The latest joint, if it was too close to the one before it to be worth a piece.
    skipped: Option<Joint>,
}

impl Projector<'_> {
    fn strand(&mut self, rows: Range<usize>) {
        let mut before: Option<Point> = None;
        for row in rows {
            let (local, radius) =
                (self.view.local(self.layer.position(row)), self.layer.width(row) / 2.0);
            let (clip, colour) = (self.view.clip(local), self.layer.premultiplied(row));
            let (z, phase) = (local.z, self.layer.phase.at(row));
            let point = Some(Point { clip, z, radius, colour, phase, row: row as u32 });
            let point = point.filter(|_| clip.is_finite() && radius.is_finite());
            match (before, point) {
                (Some(a), Some(b)) if a.room() >= 0.0 && b.room() < 0.0 => {
                    self.add(a.cut_towards(&b))
                }
                (Some(a), Some(b)) if a.room() < 0.0 && b.room() >= 0.0 => {
                    self.add(b.cut_towards(&a))
                }
                _ => {}
            }
            match point.filter(|point| point.room() >= 0.0) {
                Some(point) => self.add(point),
                None => self.end(),
            }
            before = point;
        }
        self.end();
    }

    fn add(&mut self, Point { clip, z, radius: real, mut colour, phase, row }: Point) {
        let view = self.view;
        let least = 0.5 * self.layer.min_pixels * view.line_scale();
        let mut radius = (real * view.scale / clip.w).max(least);
        if self.profile == Profile::Soft && radius < 1.6 {
            // Too thin to be sampled, it widens and dims, and so does not flicker.
            (colour, radius) = (colour * (radius / 1.6), 1.6);
        }
        let front = lifted(view, clip, real);
        let depth = if self.profile == Profile::Round { lifted(view, clip, 0.0) } else { front };
        let centre = clip.xy() / clip.w;
        let (bulge, goes_on) = (front - depth, true);
        let joint = Joint { centre, radius, depth, colour, bulge, goes_on, phase, row, z };

        // Pieces much shorter than they are wide would only visit the same pixels again.
        let is_close = |last: &Joint| {
            let step = centre.distance(last.centre) + (radius - last.radius).abs();
            last.goes_on && step < (radius / 8.0).max(0.5) && colour.abs_diff_eq(last.colour, 0.03)
        };
        if self.joints.last().is_some_and(is_close) {
            self.skipped = Some(joint);
        } else {
            // It is a corner if a long piece follows.
            let is_corner = |skipped: &Joint| !is_close(skipped);
            self.joints.extend(self.skipped.take().filter(is_corner).into_iter().chain([joint]));
        }
    }

    fn end(&mut self) {
        self.joints.extend(self.skipped.take());
        self.joints.last_mut().into_iter().for_each(|last| last.goes_on = false);
    }
}

impl Joints {
    pub fn new(layer: &Layer, strands: &Strands, view: &View) -> Self {
        let (profile, all) = (strands.profile, Vec::from_iter(strands.rows()));
        let project = |batch: &[Range<usize>]| {
            let mut projector =
                Projector { layer, profile, view, joints: Vec::new(), skipped: None };
            batch.iter().for_each(|rows| projector.strand(rows.clone()));
            projector.joints
        };
        let mut joints = Vec::from_par_iter(all.par_chunks(BATCH).map(project)).concat();
        // A strand that starts where the last one ended continues it, as the links of a rope do.
        for next in 1..joints.len() {
            let Joint { centre, z, .. } = joints[next];
            let last = &mut joints[next - 1];
            last.goes_on |= (last.centre, last.z) == (centre, z) && layer.tape.is_none();
        }
        Self(joints)
    }

    /// The corners of a box round all the pixels that a piece can touch.
    #[inline]
    pub fn extent(&self, piece: usize) -> [Vec2; 2] {
        let [a, b] = [&self.0[piece], &self.0[piece + 1]];
        let low = (a.centre - a.radius).min(b.centre - b.radius);
        [low - 0.5, (a.centre + a.radius).max(b.centre + b.radius) + 0.5]
    }

    /// Rises as a piece comes nearer to the eye.
    pub fn nearness(&self, piece: u32) -> u32 {
        rising(self.0[piece as usize].z.midpoint(self.0[piece as usize + 1].z))
    }

    /// The pieces that can be seen, by their first joints. If `sorts`, from back to front.
    pub fn pieces(&self, among: Range<usize>, view: &View, sorts: bool) -> Vec<u32> {
        let is_seen = |&piece: &usize| {
            let [low, high] = self.extent(piece);
            low.cmplt(view.size).all() && high.cmpgt(Vec2::ZERO).all() && (high - low).is_finite()
        };
        let pieces = among.into_par_iter().filter(|&piece| self.0[piece].goes_on).filter(is_seen);
        if !sorts {
            return pieces.map(|piece| piece as u32).collect();
        }
        let key = |piece: usize| u64::from(self.nearness(piece as u32)) << 32 | piece as u64;
        let mut keys: Vec<u64> = pieces.map(key).collect();
        keys.par_sort_unstable();
        keys.into_iter().map(|key| key as u32).collect()
    }
}
