//! Lays the pixels of a layer's [stamps](super::stamp), band by band.

use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::prefetch;
use floe_nodes::scene::Shape;
use glam::{Vec2, Vec3, Vec4, vec2};

use super::canvas::{Brick, Patch, RUN, lanes};
use super::coverage::{self, Places};
use super::ink::Ink;
use super::light::studio;
use super::pile::{Pile, touched};
use super::stamp::{Copies, Dot, Stamp};
use super::survey::Detail;
use super::{Band, Bins, Setting, span};
use crate::order::{Stage, is_pack, is_soft};
use crate::smoke::beyond;

/// How many stamps ahead their memory is asked for.
const AHEAD: usize = 8;

enum Kept {
    Dots(Copies<Dot>),
    Whole(Copies<Stamp>),
}

/// A layer's stamps, sorted into bands.
pub(super) struct Stamps<'a> {
    setting: Setting<'a>,
    kept: Kept,
    pub bins: Bins,
    ink: Ink,
    /// Its depths hold only among its own stamps.
    is_pack: bool,
    /// Whether it fades where it meets a mesh.
    is_soft: bool,
}

impl<'a> Stamps<'a> {
    pub fn new(setting: Setting<'a>, surveys: bool) -> Self {
        let Setting { layer, stage, view, .. } = setting;
        let (is_pack, is_soft) =
            (is_pack(stage, layer, &view.camera), is_soft(stage, layer, &view.camera));
        let (kept, bins) =
            if layer.shape == Shape::Point && stage == Stage::Solid && !is_soft && !surveys {
                let (dots, bins) = Copies::new(setting);
                (Kept::Dots(dots), bins)
            } else {
                let (stamps, bins) = Copies::new(setting);
                (Kept::Whole(stamps), bins)
            };
        Self { setting, kept, bins, ink: Ink::new(setting), is_pack, is_soft }
    }

    /// Solid things are not sorted across layers, so dots do without.
    pub fn nearness(&self, band: usize, stamp: u32) -> u32 {
        match &self.kept {
            Kept::Whole(stamps) => stamps.at(band, stamp).nearness,
            Kept::Dots(_) => 0,
        }
    }

    pub fn draw(&self, band: &mut Band, stamps: &[u32]) {
        if !stamps.is_empty() {
            band.samples.measure();
            // The commonest shapes get loops of their own.
            match (&self.kept, &self.setting.layer.shape) {
                (Kept::Dots(all), _) => {
                    vectorised!(simd => self.fill(simd, band, (&Shape::Point, all), stamps))
                }
                (Kept::Whole(all), Shape::Point) => {
                    vectorised!(simd => self.fill(simd, band, (&Shape::Point, all), stamps))
                }
                (Kept::Whole(all), Shape::Soft) => {
                    vectorised!(simd => self.fill(simd, band, (&Shape::Soft, all), stamps))
                }
                (Kept::Whole(all), shape) => {
                    vectorised!(simd => self.fill(simd, band, (shape, all), stamps))
                }
            }
        }
        if self.is_pack {
            band.solid.fill(0.0);
        }
    }

    #[inline(always)]
    fn fill<S: Simd, T: Copy + Into<Stamp>>(
        &self,
        simd: S,
        band: &mut Band,
        (shape, kept): (&Shape, &Copies<T>),
        stamps: &[u32],
    ) {
        const SIDE: usize = Brick::WIDTH;
        let takes_runs = Ink::takes_runs(band);
        let takes_dots =
            matches!(shape, Shape::Point) && takes_runs && band.rows.len().min(band.width) >= SIDE;
        let (may_pile, mut pile) = (matches!(shape, Shape::Point) && takes_runs, None);
        for (place, &index) in stamps.iter().enumerate() {
            if let Some(&soon) = stamps.get(place + AHEAD) {
                prefetch(kept.at(band.index, soon));
            }
            let stamp: &Stamp = &(*kept.at(band.index, index)).into();
            // Measured from here, the middles of pixels are whole numbers.
            let (centre, reach, axis) = (stamp.centre - 0.5, stamp.reach(), stamp.axis);
            if takes_dots && reach.x < 0.5 * SIDE as f32 - 0.01 {
                self.dot(simd, band, stamp);
                continue;
            }
            let all = span(centre.x - reach.x, centre.x + reach.x, &(0..band.width));
            let mut above = None;
            if may_pile && Pile::takes(stamp) {
                let new = || self.pile(band, kept, stamps, place);
                above = Some(pile.get_or_insert_with(new).above(place));
            }
            for y in span(centre.y - reach.y, centre.y + reach.y, &band.rows) {
                let (down, mut columns) = (y as i32 as f32 - centre.y, all.clone());
                let mut hidden = 0..0;
                if let Some(above) = above {
                    (columns, hidden) =
                        (touched(stamp, y, &all), above[y - band.rows.start].clone());
                } else if axis.y.abs() > 0.01 && all.len() > RUN {
                    let (middle, half) = (down * axis.x / axis.y, (stamp.half.y + 0.5) / axis.y);
                    columns = span(
                        centre.x + (middle - half.abs()),
                        centre.x + (middle + half.abs()),
                        &all,
                    );
                }
                let (row, mut x) = ((y - band.rows.start) * band.width, columns.start);
                while x < columns.end {
                    if hidden.contains(&x) {
                        x = hidden.end;
                        continue;
                    }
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

    /// The pile of a band's discs from the place `first` on.
    fn pile<T: Copy + Into<Stamp>>(
        &self,
        band: &Band,
        kept: &Copies<T>,
        stamps: &[u32],
        first: usize,
    ) -> Pile {
        let walls = band.samples.walls();
        let shows_through = self.setting.layer.additive || (self.is_soft && walls.is_some());
        // A disc is laid whole if no mesh, and no disc before it, is nearer.
        let mut nearest = walls.iter().flat_map(|[nearest, _]| nearest).fold(0.0, |a, &b| b.max(a));
        let hides = |disc: &Stamp| {
            nearest = nearest.max(disc.depth);
            !shows_through
                && disc.colour.w == 1.0
                && (!self.ink.tests_depth || disc.depth == nearest)
        };
        let disc = |place: usize| (*kept.at(band.index, stamps[place])).into();
        Pile::new(band, first..stamps.len(), disc, hides)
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
