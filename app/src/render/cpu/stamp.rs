//! Particles and lines: each becomes a turned rectangle of pixels, within which its shape says how
//! much of each pixel it covers. `stamp.wgsl` does the same for the viewport.

use floe_nodes::scene::{Column, Layer, Shape, View};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2};
use rayon::prelude::*;

use super::ink::{Ink, edge};
use super::light::light;
use super::{Band, Bins, span};
use crate::render::order::{Stage, back_to_front, is_opaque, is_pack, lifted};

/// In 2D, the depth at the rim of a sphere: nearer than any mesh.
const PACK: f32 = 0.75;

/// One copy of a layer, as the camera sees it. Lengths are in pixels.
#[derive(Clone, Copy)]
struct Stamp {
    centre: Vec2,
    /// The unit vector along which the shape points.
    axis: Vec2,
    /// Half its length along the axis, and half its width.
    half: Vec2,
    depth: f32,
    /// The change of depth for each pixel along the axis.
    slope: f32,
    /// How much nearer a sphere's middle is than its rim.
    bulge: f32,
    colour: Vec4,
    frame: u32,
    /// A sprite whose top is on the other side of its axis.
    mirrored: bool,
    nearness: u32,
}

impl Stamp {
    fn new(layer: &Layer, row: usize, view: &View) -> Option<Self> {
        let (at, width) = (view.local(layer.position(row)), layer.width(row));
        let least = 0.5 * layer.min_pixels * view.line_scale();
        let lift = |clip| lifted(view, clip, 0.5 * width);
        let (mut head, mut tail) = (view.clip(at), view.clip(at));
        match layer.shape {
            Shape::Line => head = view.clip(at + view.turn * layer.velocity(row)),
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
            frame: 0,
            mirrored: false,
            nearness: 0,
        };
        // How one of the particle's axes is seen: at most about 1 long.
        let seen = |axis: Vec3| {
            let step = view.projection * (view.turn * (layer.orientation(row) * axis)).extend(0.0);
            (step.xy() - head.xy() / head.w * step.w) / view.scale
        };
        match &layer.shape {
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
                stamp.frame = layer.frame(row, texture.frames) as u32;
            }
            Shape::Streak(_) | Shape::Line => {
                let along = stamp.centre - tail.xy() / tail.w;
                let length = along.length();
                stamp.centre -= along / 2.0;
                stamp.axis = along.normalize_or(Vec2::X);
                stamp.slope = (stamp.depth - lift(tail)) / length.max(1.0);
                stamp.depth = (stamp.depth + lift(tail)) / 2.0;
                if matches!(layer.shape, Shape::Line) {
                    stamp.half = vec2(length / 2.0, radius);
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

    /// How far from the centre, across and down the picture, a pixel can be touched.
    #[inline]
    fn reach(&self) -> Vec2 {
        let (half, axis) = (self.half + 0.5, self.axis.abs());
        vec2(half.dot(axis), half.x * axis.y + half.y * axis.x)
    }
}

/// A layer's stamps, sorted into bands.
pub(super) struct Stamps<'a> {
    layer: &'a Layer,
    stamps: Vec<Stamp>,
    pub bins: Bins,
    /// The world's +Y in the camera's axes.
    up: Vec3,
    ink: Ink,
    /// Its depths hold only among its own stamps.
    is_pack: bool,
}

impl<'a> Stamps<'a> {
    pub fn new(layer: &'a Layer, stage: Stage, sorts: bool, view: &View, crisp: bool) -> Self {
        let (is_pack, is_split) = (
            is_pack(stage, layer, &view.camera),
            layer.shape == Shape::Sphere && !view.camera.is_flat() && stage != Stage::OnTop,
        );
        let stamp =
            |row, nearness| match is_split && is_opaque(layer, row) != (stage == Stage::Solid) {
                true => None,
                false => Some(Stamp { nearness, ..Stamp::new(layer, row, view)? }),
            };
        let stamps: Vec<_> = if sorts {
            let keys = back_to_front(layer, view, 0..layer.count).into_par_iter();
            keys.filter_map(|key| stamp(key as u32 as usize, (key >> 32) as u32)).collect()
        } else {
            (0..layer.count).into_par_iter().filter_map(|row| stamp(row, 0)).collect()
        };
        let spans = stamps.iter().zip(0..).map(|(stamp, index)| {
            (index, stamp.centre.y - stamp.reach().y, stamp.centre.y + stamp.reach().y)
        });
        Self {
            layer,
            bins: Bins::new(view.size.y, spans),
            stamps,
            up: view.turn.y_axis,
            ink: Ink::new(layer, stage, view, crisp),
            is_pack,
        }
    }

    pub fn nearness(&self, stamp: u32) -> u32 {
        self.stamps[stamp as usize].nearness
    }

    pub fn draw(&self, band: &mut Band, stamps: &[u32]) {
        let plain = |stamp: &Stamp, _| stamp.colour;
        match &self.layer.shape {
            Shape::Point => self.fill(band, stamps, disc, plain),
            Shape::Sphere => self.fill(band, stamps, disc, |stamp, at| {
                let across = at / stamp.half.x.max(at.length());
                let ahead = (1.0 - across.length_squared()).max(0.0).sqrt();
                light(stamp.colour, Vec3::new(across.x, -across.y, ahead), self.up, 1.0)
            }),
            Shape::Ring => self.fill(band, stamps, ring, plain),
            Shape::Soft => self.fill(band, stamps, rectangle, |stamp, at| {
                let near = (1.0 - at.length_squared() / (stamp.half.x * stamp.half.x)).max(0.0);
                stamp.colour * (near * near * near)
            }),
            Shape::Square | Shape::Line => self.fill(band, stamps, rectangle, plain),
            Shape::Arrow => self.fill(band, stamps, arrow, plain),
            Shape::Sprite(texture) => self.fill(band, stamps, rectangle, |stamp, at| {
                let at = if stamp.mirrored { vec2(at.x, -at.y) } else { at };
                let (uv, pixels) = (0.5 + 0.5 * at / stamp.half, 2.0 * stamp.half.x);
                stamp.colour * texture.sample(stamp.frame as usize, uv, pixels, self.ink.crisp)
            }),
            Shape::Cell => self.fill(band, stamps, cell, plain),
            Shape::Streak(_) => {
                self.fill(band, stamps, streak, |s, at| s.colour * tapering(s.half, at))
            }
            Shape::Mesh(_) | Shape::Strands(_) | Shape::Slice(_) | Shape::Volume(_) => {}
        }
        if self.is_pack {
            band.solid.fill(0.0);
        }
    }

    /// Both functions are given a pixel's middle, measured along and across the stamp's axis.
    #[inline(always)]
    fn fill(
        &self,
        band: &mut Band,
        stamps: &[u32],
        coverage: impl Fn(Vec2, Vec2) -> f32,
        colour: impl Fn(&Stamp, Vec2) -> Vec4,
    ) {
        for &index in stamps {
            let stamp = &self.stamps[index as usize];
            // Measured from here, the middles of pixels are whole numbers.
            let (centre, reach, axis) = (stamp.centre - 0.5, stamp.reach(), stamp.axis);
            for y in span(centre.y - reach.y, centre.y + reach.y, &band.rows) {
                let down = y as f32 - centre.y;
                let (mut left, mut right) = (-reach.x, reach.x);
                if axis.y.abs() > 0.01 {
                    let (middle, half) = (down * axis.x / axis.y, (stamp.half.y + 0.5) / axis.y);
                    (left, right) = (left.max(middle - half.abs()), right.min(middle + half.abs()));
                }
                let row = (y - band.rows.start) * band.width;
                for x in span(centre.x + left, centre.x + right, &(0..band.width)) {
                    let offset = vec2(x as f32 - centre.x, down);
                    let at = vec2(axis.dot(offset), axis.perp_dot(offset));
                    let depth = || match stamp.depth + stamp.slope * at.x {
                        depth if stamp.bulge == 0.0 => depth,
                        depth => depth + stamp.bulge * height(stamp.half, at),
                    };
                    let cover = coverage(stamp.half, at);
                    self.ink.lay(band, row + x, cover, depth, || colour(stamp, at));
                }
            }
        }
    }
}

#[inline(always)]
fn disc(half: Vec2, at: Vec2) -> f32 {
    edge(half.x - at.length())
}

/// From 0 at a sphere's rim to 1 in its middle.
#[inline(always)]
fn height(half: Vec2, at: Vec2) -> f32 {
    (1.0 - at.length_squared() / (half.x * half.x)).max(0.0).sqrt()
}

#[inline(always)]
fn ring(half: Vec2, at: Vec2) -> f32 {
    let thickness = (0.04 * half.x).max(1.5);
    disc(half, at) - disc(half - thickness, at)
}

#[inline(always)]
fn rectangle(half: Vec2, at: Vec2) -> f32 {
    let cover = (half + 0.5 - at.abs()).max(Vec2::ZERO).min((2.0 * half).min(Vec2::ONE));
    cover.x * cover.y
}

/// Neighbours overlap by a hair, so that rounding never opens a gap between them.
#[inline(always)]
fn cell(half: Vec2, at: Vec2) -> f32 {
    if at.abs().max_element() <= half.x + 0.002 { 1.0 } else { 0.0 }
}

/// A dart: a triangle with a notch in its tail.
#[inline(always)]
fn arrow(half: Vec2, at: Vec2) -> f32 {
    let within = |normal: Vec2, from: f32| vec2(at.x - from, at.y.abs()).dot(normal.normalize());
    let leading = within(vec2(-half.y, -2.0 * half.x), half.x);
    let trailing = within(vec2(half.y, 0.5 * half.x), -0.5 * half.x);
    edge(leading.min(trailing)).min(rectangle(half, at))
}

/// From 0 at a streak's tail to 1 at its head.
#[inline(always)]
fn tapering(half: Vec2, at: Vec2) -> f32 {
    ((at.x + half.x + half.y) / (2.0 * half.x)).clamp(0.0, 1.0)
}

#[inline(always)]
fn streak(half: Vec2, at: Vec2) -> f32 {
    let beyond = (at.x.abs() - (half.x - half.y)).max(0.0);
    let radius = (half.y * (0.4 + 0.6 * tapering(half, at))).max(0.6);
    edge(radius - vec2(beyond, at.y).length())
}
