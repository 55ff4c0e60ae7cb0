//! Particles and lines: each becomes a turned rectangle of pixels, within which its shape says how
//! much of each pixel it covers. `stamp.wgsl` does the same for the viewport.

use floe_nodes::scene::{Column, Layer, Shape, View};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2};
use rayon::prelude::*;

use super::coverage::{arrow, cell, disc, height, rectangle, ring, smear, streak, tapering};
use super::ink::Ink;
use super::survey::Detail;
use super::{Band, Bins, Setting, span};
use crate::order::{Stage, back_to_front, is_opaque, is_pack, is_soft, lifted};
use crate::rig::is_lit;
use crate::smoke::beyond;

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
    row: u32,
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
            }
            Shape::Streak(_) | Shape::Line | Shape::Smear => {
                let along = stamp.centre - tail.xy() / tail.w;
                let length = along.length();
                stamp.centre -= along / 2.0;
                stamp.axis = along.normalize_or(Vec2::X);
                stamp.slope = (stamp.depth - lift(tail)) / length.max(1.0);
                stamp.depth = (stamp.depth + lift(tail)) / 2.0;
                if matches!(layer.shape, Shape::Line) {
                    stamp.half = vec2(length / 2.0, radius);
                } else if matches!(layer.shape, Shape::Smear) {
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
    fn depth_at(&self, at: Vec2) -> f32 {
        match self.depth + self.slope * at.x {
            depth if self.bulge == 0.0 => depth,
            depth => depth + self.bulge * height(self.half, at),
        }
    }

    /// A ball's normal.
    #[inline(always)]
    fn rounded(&self, at: Vec2) -> Vec3 {
        let across = at / self.half.x.max(at.length());
        Vec3::new(across.x, -across.y, (1.0 - across.length_squared()).max(0.0).sqrt())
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
    setting: Setting<'a>,
    stamps: Vec<Stamp>,
    pub bins: Bins,
    ink: Ink,
    /// Its depths hold only among its own stamps.
    is_pack: bool,
    /// Whether it fades where it meets a mesh.
    is_soft: bool,
}

impl<'a> Stamps<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let Setting { layer, stage, sorts, view, lighting, .. } = setting;
        let (is_pack, is_split) = (
            is_pack(stage, layer, &view.camera),
            layer.shape == Shape::Sphere && !view.camera.is_flat() && stage != Stage::OnTop,
        );
        let as_a_whole = lighting.filter(|_| is_lit(layer) && layer.shape != Shape::Sphere);
        let stamp = |row, nearness| {
            if is_split && is_opaque(layer, row) != stage.casts() {
                return None;
            }
            let mut stamp = Stamp { nearness, ..Stamp::new(layer, row, view)? };
            if let Some(lighting) = as_a_whole {
                let (point, radius) = (view.local(layer.middle(row)), 0.5 * layer.width(row));
                stamp.colour =
                    lighting.mote(stamp.colour, point, radius, lighting.rig.shades(layer));
            }
            Some(stamp)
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
            setting,
            bins: Bins::new(view.size.y, spans),
            stamps,
            ink: Ink::new(setting),
            is_pack,
            is_soft: is_soft(stage, layer, &view.camera),
        }
    }

    pub fn nearness(&self, stamp: u32) -> u32 {
        self.stamps[stamp as usize].nearness
    }

    pub fn draw(&self, band: &mut Band, stamps: &[u32]) {
        let (plain, Setting { layer, lighting, .. }) =
            (|stamp: &Stamp, _| stamp.colour, self.setting);
        match &layer.shape {
            Shape::Point => self.fill(band, stamps, disc, plain),
            Shape::Sphere => self.fill(band, stamps, disc, |stamp, at| {
                let Some(lighting) = lighting else { return stamp.colour };
                let point = || lighting.point_at(stamp.centre + at, stamp.depth_at(at));
                lighting.round(stamp.colour, point, stamp.rounded(at), lighting.rig.shades(layer))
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
                let frame = layer.frame(stamp.row as usize, texture.frames);
                stamp.colour * texture.sample(frame, uv, pixels, self.ink.crisp)
            }),
            Shape::Cell => self.fill(band, stamps, cell, plain),
            Shape::Smear => self.fill(band, stamps, smear, plain),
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
                    let (mut cover, depth) = (coverage(stamp.half, at), || stamp.depth_at(at));
                    if self.is_soft && cover > 0.0 {
                        cover *=
                            self.clearance(stamp, depth(), band.samples.range(row + x, 0.0).0[1]);
                    }
                    let detail = || self.detail(stamp, at);
                    self.ink.lay(band, row + x, cover, depth, || colour(stamp, at), detail);
                }
            }
        }
    }

    /// The share of a soft particle that is in front of a mesh at the depth `wall`.
    #[inline]
    fn clearance(&self, stamp: &Stamp, depth: f32, wall: f32) -> f32 {
        let Setting { layer, view, .. } = self.setting;
        let gap = beyond(view, wall) - beyond(view, depth);
        let share = gap / (layer.softness * layer.width(stamp.row as usize));
        if wall > 0.0 && (0.0..1.0).contains(&share) { share } else { 1.0 }
    }

    fn detail(&self, stamp: &Stamp, at: Vec2) -> Detail {
        let (Setting { layer, view, .. }, row) = (self.setting, stamp.row as usize);
        let (middle, radius) = (view.local(layer.middle(row)), 0.5 * layer.width(row));
        match layer.shape {
            Shape::Sphere => {
                Detail::of(layer, row, middle + stamp.rounded(at) * radius, stamp.rounded(at))
            }
            Shape::Soft => Detail::of(layer, row, middle, stamp.rounded(at)),
            _ => Detail::of(layer, row, middle, Vec3::Z),
        }
    }
}
