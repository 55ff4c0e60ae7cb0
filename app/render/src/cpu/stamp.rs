//! Particles and lines: each becomes a turned rectangle of pixels, within which its shape says how
//! much of each pixel it covers. `stamp.wgsl` does the same for the viewport.

use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::prefetch;
use floe_nodes::scene::{Column, Layer, Shape, View};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2};
use rayon::prelude::*;

use super::canvas::{Brick, Patch, RUN, lanes};
use super::coverage::{self, Places};
use super::ink::Ink;
use super::light::studio;
use super::survey::Detail;
use super::{Band, Bins, Setting, span};
use crate::order::{Stage, is_opaque, is_pack, is_soft, lifted, nearness};
use crate::rig::is_lit;
use crate::smoke::beyond;

/// In 2D, the depth at the rim of a sphere: nearer than any mesh.
const PACK: f32 = 0.75;

/// Rows that a thread makes into stamps at a time.
const CHUNK: usize = 1 << 12;
/// How many stamps ahead their memory is asked for.
const AHEAD: usize = 8;

/// One copy of a layer, as the camera sees it. Lengths are in pixels.
#[derive(Clone, Copy)]
#[repr(align(64))]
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
    fn depth_at<S: Simd>(&self, at: Places<S>) -> f32x8<S> {
        match at[0] * self.slope + self.depth {
            depth if self.bulge == 0.0 => depth,
            depth => depth + coverage::nearness(self.half, at).sqrt() * self.bulge,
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

/// A layer's stamps, sorted into bands.
pub(super) struct Stamps<'a> {
    setting: Setting<'a>,
    /// For each chunk of rows, a copy of a stamp in each band that it touches: a band's lie together.
    stamps: Vec<Bins<Stamp>>,
    pub bins: Bins,
    ink: Ink,
    /// Its depths hold only among its own stamps.
    is_pack: bool,
    /// Whether it fades where it meets a mesh.
    is_soft: bool,
}

impl<'a> Stamps<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let Setting { layer, stage, view, .. } = setting;
        let chunks =
            (0..layer.count).into_par_iter().step_by(CHUNK).map_init(Vec::new, |stamps, first| {
                let rows = first..layer.count.min(first + CHUNK);
                match &layer.shape {
                    Shape::Point => vectorised!(_ => make(setting, &Shape::Point, rows, stamps)),
                    shape => make(setting, shape, rows, stamps),
                }
                let span = |stamp: &Stamp| {
                    [stamp.centre.y - stamp.reach().y, stamp.centre.y + stamp.reach().y]
                };
                let bins = Bins::new(view.size.y, stamps.iter().map(span), |index| stamps[index]);
                let keys = |band: &Vec<Stamp>| {
                    let key = |(stamp, index): (&Stamp, usize)| {
                        u64::from(stamp.nearness) << 32 | index as u64
                    };
                    band.iter().zip(first..).map(key).collect()
                };
                let keys = Bins(bins.0.iter().map(keys).collect());
                (bins, keys)
            });
        let (stamps, parts): (Vec<_>, Vec<_>) = chunks.unzip();
        Self {
            setting,
            bins: Bins::merged(view.size.y, &parts),
            stamps,
            ink: Ink::new(setting),
            is_pack: is_pack(stage, layer, &view.camera),
            is_soft: is_soft(stage, layer, &view.camera),
        }
    }

    #[inline(always)]
    fn stamp(&self, band: usize, index: u32) -> &Stamp {
        &self.stamps[index as usize / CHUNK].0[band][index as usize % CHUNK]
    }

    pub fn nearness(&self, band: usize, stamp: u32) -> u32 {
        self.stamp(band, stamp).nearness
    }

    pub fn draw(&self, band: &mut Band, stamps: &[u32]) {
        if !stamps.is_empty() {
            band.samples.measure();
            // The commonest shapes get loops of their own.
            match &self.setting.layer.shape {
                Shape::Point => vectorised!(simd => self.fill(simd, band, &Shape::Point, stamps)),
                Shape::Soft => vectorised!(simd => self.fill(simd, band, &Shape::Soft, stamps)),
                shape => vectorised!(simd => self.fill(simd, band, shape, stamps)),
            }
        }
        if self.is_pack {
            band.solid.fill(0.0);
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, band: &mut Band, shape: &Shape, stamps: &[u32]) {
        const SIDE: usize = Brick::WIDTH;
        let takes_runs = Ink::takes_runs(band);
        let takes_dots =
            matches!(shape, Shape::Point) && takes_runs && band.rows.len().min(band.width) >= SIDE;
        for (place, &index) in stamps.iter().enumerate() {
            if let Some(&soon) = stamps.get(place + AHEAD) {
                prefetch(self.stamp(band.index, soon));
            }
            let stamp = self.stamp(band.index, index);
            // Measured from here, the middles of pixels are whole numbers.
            let (centre, reach, axis) = (stamp.centre - 0.5, stamp.reach(), stamp.axis);
            if takes_dots && reach.x < 0.5 * SIDE as f32 - 0.01 {
                self.dot(simd, band, stamp);
                continue;
            }
            let all = span(centre.x - reach.x, centre.x + reach.x, &(0..band.width));
            for y in span(centre.y - reach.y, centre.y + reach.y, &band.rows) {
                let (down, mut columns) = (y as i32 as f32 - centre.y, all.clone());
                if axis.y.abs() > 0.01 && all.len() > RUN {
                    let (middle, half) = (down * axis.x / axis.y, (stamp.half.y + 0.5) / axis.y);
                    columns = span(
                        centre.x + (middle - half.abs()),
                        centre.x + (middle + half.abs()),
                        &all,
                    );
                }
                let (row, mut x) = ((y - band.rows.start) * band.width, columns.start);
                while x < columns.end {
                    let across = lanes(simd) + x as i32 as f32 - centre.x;
                    let at = [across * axis.x + down * axis.y, -(across * axis.y) + down * axis.x];
                    let cover = coverage::of(shape, stamp.half, at);
                    let counts =
                        cover.simd_gt(0.0) & lanes(simd).simd_lt((columns.end - x) as i32 as f32);
                    let cover = counts.select(cover, f32x8::splat(simd, 0.0));
                    let (cover, depth) = self.softened(band, (stamp, row + x), at, cover);
                    if takes_runs {
                        self.lay(band, (shape, stamp, row + x), at, [cover, depth]);
                    } else {
                        let [r, g, b, a] = self.colours((shape, stamp), at, cover, depth);
                        let run = [at[0], at[1], cover, depth, r, g, b, a];
                        self.lay_each(band, row + x, stamp, run.map(|part| part.to_array()));
                    }
                    x += RUN;
                }
            }
        }
    }

    /// A point that fits a square of two bricks. It takes no branch, so one need not wait for the last.
    #[inline(always)]
    fn dot<S: Simd>(&self, simd: S, band: &mut Band, stamp: &Stamp) {
        const SIDE: usize = Brick::WIDTH;
        let centre = stamp.centre - 0.5;
        let first = |middle: f32, all: &Range<usize>| {
            let (least, most) = (all.start as i32, (all.end - SIDE) as i32);
            (middle.floor() as i32).saturating_sub(1).max(least).min(most)
        };
        let (x, y) = (first(centre.x, &(0..band.width)), first(centre.y, &band.rows));
        let columns = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0]);
        let rows = f32x8::load_array(simd, [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
        for top in [y, y + 2] {
            let at = [columns + x as f32 - centre.x, rows + top as f32 - centre.y];
            let pixel = (top as usize - band.rows.start) * band.width + x as usize;
            let (brick, shape) = (Brick([pixel, pixel + band.width]), &Shape::Point);
            let (cover, depth) =
                self.softened(band, (stamp, brick), at, coverage::of(shape, stamp.half, at));
            self.lay(band, (shape, stamp, brick), at, [cover, depth]);
        }
    }

    /// The cover once it has faded near any mesh, and the depth.
    #[inline(always)]
    fn softened<S: Simd>(
        &self,
        band: &Band,
        (stamp, patch): (&Stamp, impl Patch),
        at: Places<S>,
        cover: f32x8<S>,
    ) -> (f32x8<S>, f32x8<S>) {
        let depth = stamp.depth_at(at);
        match band.samples.walls() {
            Some([_, walls]) if self.is_soft => {
                (cover * self.clearance(stamp, depth, patch.load(cover.simd, walls)), depth)
            }
            _ => (cover, depth),
        }
    }

    #[inline(always)]
    fn lay<S: Simd>(
        &self,
        band: &mut Band,
        (shape, stamp, patch): (&Shape, &Stamp, impl Patch),
        at: Places<S>,
        [cover, depth]: [f32x8<S>; 2],
    ) {
        let cover = self.ink.cover_run(band, patch, cover, depth);
        if !band.is_depth_only() {
            self.ink.lay_run(band, patch, cover, self.colours((shape, stamp), at, cover, depth));
        }
    }

    /// The channels of a run's colours, where it has any `cover`.
    #[inline(always)]
    fn colours<S: Simd>(
        &self,
        (shape, stamp): (&Shape, &Stamp),
        at: Places<S>,
        cover: f32x8<S>,
        depth: f32x8<S>,
    ) -> [f32x8<S>; 4] {
        let (simd, colour) = (cover.simd, stamp.colour);
        let share = match shape {
            Shape::Soft => {
                let near = coverage::nearness(stamp.half, at);
                near * near * near
            }
            Shape::Streak(_) => coverage::tapering(stamp.half, at),
            Shape::Sphere
                if self.setting.lighting.is_some_and(|it| !it.rig.shades(self.setting.layer)) =>
            {
                let ([x, y], one) = (at, f32x8::splat(simd, 1.0));
                let radius = (x * x + y * y).sqrt().max(stamp.half.x);
                let (x, y) = (x / radius, y / radius);
                let normal = [x, -y, (one - (x * x + y * y)).max(0.0).sqrt()];
                let colour = [one * colour.x, one * colour.y, one * colour.z, one * colour.w];
                return studio(colour, normal, self.setting.view.turn.y_axis, one);
            }
            Shape::Sphere | Shape::Sprite(_) => {
                let run = [at[0].to_array(), at[1].to_array(), cover.to_array(), depth.to_array()];
                let [r, g, b, a] = self.each_colour(stamp, run);
                let load = f32x8::load_array;
                return [load(simd, r), load(simd, g), load(simd, b), load(simd, a)];
            }
            _ => f32x8::splat(simd, 1.0),
        };
        [share * colour.x, share * colour.y, share * colour.z, share * colour.w]
    }

    /// The same for the shapes that are coloured a pixel at a time.
    #[inline(never)]
    fn each_colour(&self, stamp: &Stamp, [x, y, cover, depth]: [[f32; RUN]; 4]) -> [[f32; RUN]; 4] {
        let (Setting { layer, lighting, .. }, [mut r, mut g, mut b, mut a]) =
            (self.setting, [[0.0; RUN]; 4]);
        for lane in (0..RUN).filter(|&lane| cover[lane] > 0.0) {
            let at = vec2(x[lane], y[lane]);
            let colour = match (&layer.shape, lighting) {
                (Shape::Sprite(texture), _) => {
                    let at = if stamp.mirrored { vec2(at.x, -at.y) } else { at };
                    let (uv, pixels) = (0.5 + 0.5 * at / stamp.half, 2.0 * stamp.half.x);
                    let frame = layer.frame(stamp.row as usize, texture.frames);
                    stamp.colour * texture.sample(frame, uv, pixels, self.ink.crisp)
                }
                (_, Some(lighting)) => {
                    let point = || lighting.point_at(stamp.centre + at, depth[lane]);
                    lighting.round(
                        stamp.colour,
                        point,
                        stamp.rounded(at),
                        lighting.rig.shades(layer),
                    )
                }
                _ => stamp.colour,
            };
            [r[lane], g[lane], b[lane], a[lane]] = colour.to_array();
        }
        [r, g, b, a]
    }

    #[inline(never)]
    fn lay_each(&self, band: &mut Band, first: usize, stamp: &Stamp, run: [[f32; RUN]; 8]) {
        let [x, y, cover, depth, r, g, b, a] = run;
        for lane in 0..RUN {
            let colour = || Vec4::new(r[lane], g[lane], b[lane], a[lane]);
            let detail = || self.detail(stamp, vec2(x[lane], y[lane]));
            self.ink.lay(band, first + lane, cover[lane], || depth[lane], colour, detail);
        }
    }

    /// The share of a soft particle that is in front of meshes at the depths `walls`.
    #[inline(always)]
    fn clearance<S: Simd>(&self, stamp: &Stamp, depth: f32x8<S>, walls: f32x8<S>) -> f32x8<S> {
        let (Setting { layer, view, .. }, simd) = (self.setting, depth.simd);
        let gap =
            f32x8::from_fn(simd, |lane| beyond(view, walls[lane]) - beyond(view, depth[lane]));
        let share = gap / (layer.softness * layer.width(stamp.row as usize));
        let fades = walls.simd_gt(0.0) & share.simd_ge(0.0) & share.simd_lt(1.0);
        fades.select(share, f32x8::splat(simd, 1.0))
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
