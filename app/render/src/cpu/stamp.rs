//! Particles and lines: each becomes a turned rectangle of pixels, within which its shape says how
//! much of each pixel it covers. `stamp.wgsl` does the same for the viewport.

use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use floe_graph_core::base::simd::vectorised;
use floe_nodes::scene::{Column, Layer, Shape, View};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2};
use rayon::prelude::*;

use super::coverage::{self, Places};
use super::{Bins, Setting};
use crate::order::{Stage, is_opaque, lifted, nearness};
use crate::rig::is_lit;

/// In 2D, the depth at the rim of a sphere: nearer than any mesh.
const PACK: f32 = 0.75;

/// Rows that a thread makes into stamps at a time.
const CHUNK: usize = 1 << 12;

/// One copy of a layer, as the camera sees it. Lengths are in pixels.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Stamp {
    pub centre: Vec2,
    /// The unit vector along which the shape points.
    pub axis: Vec2,
    /// Half its length along the axis, and half its width.
    pub half: Vec2,
    pub depth: f32,
    /// The change of depth for each pixel along the axis.
    slope: f32,
    /// How much nearer a sphere's middle is than its rim.
    bulge: f32,
    pub colour: Vec4,
    pub row: u32,
    /// A sprite whose top is on the other side of its axis.
    pub mirrored: bool,
    pub nearness: u32,
}

impl Stamp {
    #[inline(always)]
    fn new((layer, shape): (&Layer, &Shape), row: usize, view: &View) -> Option<Self> {
        let (at, width) = (view.local(layer.position(row)), layer.width(row));
        let least = 0.5 * layer.min_pixels * view.line_scale();
        let lift = |clip| lifted(view, clip, 0.5 * width);
        let (mut head, mut tail) = (view.clip(at), view.clip(at));
        match *shape {
            Shape::Line | Shape::Smear => head = view.clip(at + view.turn * layer.velocity(row)),
            Shape::Streak(time) => tail = view.clip(at - view.turn * layer.velocity(row) * time),
            _ => {}
        }
        let (head_room, tail_room) = (head.w - head.z, tail.w - tail.z);
        let cut = || head.lerp(tail, head_room / (head_room - tail_room));
        match (head_room >= 0.0, tail_room >= 0.0) {
            (true, true) => {}
            (true, false) => tail = cut(),
            (false, true) => head = cut(),
            (false, false) => return None,
        }

        let radius = (0.5 * width * view.scale / head.w).max(least);
        let mut stamp = Self {
            centre: head.xy() / head.w,
            axis: Vec2::X,
            half: Vec2::splat(radius.max(0.6)),
            depth: lift(head),
            slope: 0.0,
            colour: layer.premultiplied(row),
            bulge: 0.0,
            row: row as u32,
            mirrored: false,
            nearness: 0,
        };
        // How one of the particle's axes is seen: at most about 1 long.
        let seen = |axis: Vec3| {
            let step = view.projection * (view.turn * (layer.orientation(row) * axis)).extend(0.0);
            (step.xy() - head.xy() / head.w * step.w) / view.scale
        };
        match shape {
            Shape::Point | Shape::Ring | Shape::Cell => {}
            Shape::Mesh(_) | Shape::Strands(_) | Shape::Slice(_) | Shape::Volume(_) => {}
            Shape::Sphere if view.camera.is_flat() => {
                (stamp.depth, stamp.bulge) = (PACK, (1.0 - PACK) * radius / (radius + view.size.y));
            }
            Shape::Sphere => {
                let rim = lifted(view, head, 0.0);
                (stamp.depth, stamp.bulge) = (rim, stamp.depth - rim);
            }
            Shape::Square => stamp.axis = seen(Vec3::X).normalize_or(Vec2::X),
            Shape::Arrow => {
                let (heading, radius) = (seen(Vec3::X), radius.max(1.5));
                stamp.axis = heading.normalize_or(Vec2::X);
                stamp.half = vec2(heading.length().clamp(0.4, 1.0), 0.62) * radius;
            }
            Shape::Soft => {
                // Too small to be sampled, it grows and dims, and so does not flicker.
                stamp.half = Vec2::splat(radius.max(1.6));
                stamp.colour *= (radius / stamp.half.x) * (radius / stamp.half.x);
            }
            Shape::Sprite(texture) => {
                if layer.orientation != Column::same(Vec4::W) {
                    let (heading, up) = (seen(Vec3::X), seen(Vec3::Y));
                    stamp.mirrored = heading.perp_dot(up) > 1e-4;
                    // Seen from nearly ahead or behind, its heading says less than its +Y does.
                    let level = if stamp.mirrored { -up.perp() } else { up.perp() };
                    let doubt = (1.0 - 4.0 * heading.length()).max(0.0);
                    stamp.axis = (heading + level * doubt).normalize_or(Vec2::X);
                }
                stamp.half = vec2(1.0, texture.size.y as f32 / texture.size.x as f32) * radius;
            }
            Shape::Streak(_) | Shape::Line | Shape::Smear => {
                let along = stamp.centre - tail.xy() / tail.w;
                let length = along.length();
                stamp.centre -= along / 2.0;
                stamp.axis = along.normalize_or(Vec2::X);
                stamp.slope = (stamp.depth - lift(tail)) / length.max(1.0);
                stamp.depth = (stamp.depth + lift(tail)) / 2.0;
                if matches!(shape, Shape::Line) {
                    stamp.half = vec2(length / 2.0, radius);
                } else if matches!(shape, Shape::Smear) {
                    stamp.half = vec2(length / 2.0 + radius, radius);
                } else {
                    stamp.half.x += length / 2.0;
                    stamp.colour *= radius / stamp.half.y;
                }
            }
        }
        let reach = stamp.reach();
        let (low, high) = (stamp.centre - reach, stamp.centre + reach);
        let seen = low.cmplt(view.size).all() && high.cmpgt(Vec2::ZERO).all();
        (seen && (high - low).is_finite() && stamp.colour.w > 0.0).then_some(stamp)
    }

    #[inline(always)]
    pub fn depth_at<S: Simd>(&self, at: Places<S>) -> f32x8<S> {
        match at[0] * self.slope + self.depth {
            depth if self.bulge == 0.0 => depth,
            depth => depth + coverage::nearness(self.half, at).sqrt() * self.bulge,
        }
    }

    /// A ball's normal.
    #[inline(always)]
    pub fn rounded(&self, at: Vec2) -> Vec3 {
        let across = at / self.half.x.max(at.length());
        Vec3::new(across.x, -across.y, (1.0 - across.length_squared()).max(0.0).sqrt())
    }

    /// How far from the centre, across and down the picture, a pixel can be touched.
    #[inline]
    pub fn reach(&self) -> Vec2 {
        let (half, axis) = (self.half + 0.5, self.axis.abs());
        vec2(half.dot(axis), half.x * axis.y + half.y * axis.x)
    }
}

/// All that a solid point's pixels need of its stamp. Moving these about is most of a large cloud's time.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Dot {
    centre: Vec2,
    radius: f32,
    depth: f32,
    colour: Vec4,
}

impl From<Stamp> for Dot {
    #[inline(always)]
    fn from(Stamp { centre, half, depth, colour, .. }: Stamp) -> Self {
        Self { centre, radius: half.x, depth, colour }
    }
}

impl From<Dot> for Stamp {
    #[inline(always)]
    fn from(Dot { centre, radius, depth, colour }: Dot) -> Self {
        let (axis, half) = (Vec2::X, Vec2::splat(radius));
        let (slope, bulge, row, mirrored, nearness) = Default::default();
        Self { centre, axis, half, depth, slope, bulge, colour, row, mirrored, nearness }
    }
}

/// For each chunk of rows, a copy of a stamp in each band that it touches: a band's lie together.
pub(super) struct Copies<T>(Vec<Bins<T>>);

impl<T: From<Stamp> + Send> Copies<T> {
    /// With each band's numbers of them, in drawing order.
    pub fn new(setting: Setting) -> (Self, Bins) {
        let Setting { layer, view, .. } = setting;
        let chunk = |stamps: &mut Vec<Stamp>, first: usize| {
            let rows = first..layer.count.min(first + CHUNK);
            match &layer.shape {
                Shape::Point => vectorised!(_ => make(setting, &Shape::Point, rows, stamps)),
                shape => make(setting, shape, rows, stamps),
            }
            let span = |stamp: &Stamp| {
                [stamp.centre.y - stamp.reach().y, stamp.centre.y + stamp.reach().y]
            };
            let Bins(mut keys) = Bins::new(view.size.y, stamps.iter().map(span), |at| at as u64);
            let band = |keys: &mut Vec<u64>| {
                let copy = |(key, number): (&mut u64, usize)| {
                    let stamp = stamps[*key as usize];
                    *key = u64::from(stamp.nearness) << 32 | number as u64;
                    T::from(stamp)
                };
                keys.iter_mut().zip(first..first + CHUNK).map(copy).collect()
            };
            (Bins(keys.iter_mut().map(band).collect()), Bins(keys))
        };
        let chunks = (0..layer.count).into_par_iter().step_by(CHUNK).map_init(Vec::new, chunk);
        let (copies, keys): (Vec<_>, Vec<_>) = chunks.unzip();
        (Self(copies), Bins::merged(view.size.y, &keys))
    }
}

impl<T> Copies<T> {
    #[inline(always)]
    pub fn at(&self, band: usize, number: u32) -> &T {
        &self.0[number as usize / CHUNK].0[band][number as usize % CHUNK]
    }
}

/// Replaces `stamps` with those of some rows of the layer, which has this shape.
#[inline(always)]
fn make(setting: Setting, shape: &Shape, rows: Range<usize>, stamps: &mut Vec<Stamp>) {
    let Setting { layer, stage, sorts, view, lighting, .. } = setting;
    let is_split = *shape == Shape::Sphere && !view.camera.is_flat() && stage != Stage::OnTop;
    let as_a_whole = lighting.filter(|_| is_lit(layer) && *shape != Shape::Sphere);
    stamps.clear();
    for row in rows {
        if is_split && is_opaque(layer, row) != stage.casts() {
            continue;
        }
        let Some(mut stamp) = Stamp::new((layer, shape), row, view) else { continue };
        if sorts {
            stamp.nearness = nearness(layer, row, view);
        }
        if let Some(lighting) = as_a_whole {
            let (point, radius) = (view.local(layer.middle(row)), 0.5 * layer.width(row));
            stamp.colour = lighting.mote(stamp.colour, point, radius, lighting.rig.shades(layer));
        }
        stamps.push(stamp);
    }
}
