//! Fills triangles into a multisampled layer: depth at eight places in a pixel, shading at one.

use glam::{DVec3, Mat3, Vec2, Vec3, Vec4, Vec4Swizzles, dvec3};

use super::survey::Detail;
use super::{Band, span};

const SAMPLES: usize = 8;
/// The usual pattern of graphics cards, in sixteenths of a pixel from its middle.
const ACROSS: [f32; SAMPLES] = [1.0, -1.0, 5.0, -3.0, -5.0, -7.0, 3.0, 7.0];
const DOWN: [f32; SAMPLES] = [-3.0, 3.0, 1.0, -5.0, 5.0, -1.0, 7.0, -7.0];

/// The nearest surface at every sample of a band.
#[derive(Default)]
pub(super) struct Samples {
    /// Zero for a pixel that no triangle has touched; otherwise one more than its place below.
    places: Vec<u32>,
    pixels: Vec<Pixel>,
    /// Pixels for each unit of `ACROSS` and `DOWN`: zero puts every sample in the middle.
    spread: f32,
}

struct Pixel {
    index: usize,
    depth: [f32; SAMPLES],
    colour: [Vec4; SAMPLES],
}

impl Samples {
    pub fn start(&mut self, pixels: usize, crisp: bool) {
        self.places.clear();
        self.places.resize(pixels, 0);
        self.pixels.clear();
        self.spread = if crisp { 0.0 } else { 1.0 / 16.0 };
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Lays the surfaces over `colour` and forgets their colours. Their depths stay.
    pub fn resolve(&mut self, colour: &mut [Vec4]) {
        for pixel in &mut self.pixels {
            let mean = std::mem::take(&mut pixel.colour).iter().sum::<Vec4>() / SAMPLES as f32;
            colour[pixel.index] = mean + colour[pixel.index] * (1.0 - mean.w);
        }
    }

    /// Lays the surfaces over `colour` where `scenery` does not hide them and `shows` holds for the
    /// pixel and the depth, and forgets them altogether.
    pub fn lay_over(
        &mut self,
        colour: &mut [Vec4],
        scenery: &Self,
        shows: impl Fn(usize, f32) -> bool,
    ) {
        for Pixel { index, depth, colour: own } in self.pixels.drain(..) {
            self.places[index] = 0;
            let place = scenery.places[index].checked_sub(1);
            let walls = place.map_or([0.0; SAMPLES], |place| scenery.pixels[place as usize].depth);
            let seen = (0..SAMPLES).filter(|&at| depth[at] >= walls[at] && shows(index, depth[at]));
            let mean = seen.map(|at| own[at]).sum::<Vec4>() / SAMPLES as f32;
            colour[index] = mean + colour[index] * (1.0 - mean.w);
        }
    }

    /// The share of a pixel in which no surface hides something at `depth`.
    #[inline]
    pub fn share_behind(&self, pixel: usize, depth: f32) -> f32 {
        let Some(place) = self.places[pixel].checked_sub(1) else { return 1.0 };
        let surfaces = self.pixels[place as usize].depth.iter();
        surfaces.filter(|&&surface| depth >= surface).count() as f32 / SAMPLES as f32
    }

    /// The nearest and the furthest depth in a pixel, and the share of its samples that are closer
    /// to the furthest. None is further than `solid`.
    #[inline]
    pub fn range(&self, pixel: usize, solid: f32) -> ([f32; 2], f32) {
        let Some(place) = self.places[pixel].checked_sub(1) else { return ([solid; 2], 0.0) };
        let depths = self.pixels[place as usize].depth.map(|depth| depth.max(solid));
        let [nearest, furthest] =
            [f32::max, f32::min].map(|of| depths.into_iter().fold(depths[0], of));
        let further = depths.iter().filter(|&&depth| depth < 0.5 * (nearest + furthest));
        ([nearest, furthest], further.count() as f32 / SAMPLES as f32)
    }

    #[inline]
    fn pixel(&mut self, index: usize) -> &mut Pixel {
        if self.places[index] == 0 {
            self.pixels.push(Pixel { index, depth: [0.0; SAMPLES], colour: [Vec4::ZERO; SAMPLES] });
            self.places[index] = self.pixels.len() as u32;
        }
        &mut self.pixels[self.places[index] as usize - 1]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub clip: Vec4,
    /// How much it is of each corner of the mesh's triangle.
    pub weights: Vec3,
}

/// What a triangle looks like.
pub(super) trait Surface {
    /// Whether `is_there` need be asked.
    fn has_holes(&self) -> bool;
    fn is_there(&self, spot: &Spot) -> bool;
    /// Premultiplied, with the alpha that it has even if it is additive.
    fn colour(&self, spot: &Spot) -> Vec4;
    /// 0 if it is additive, and otherwise 1.
    fn hiding(&self) -> f32;
    fn detail(&self, spot: &Spot) -> Detail;
}

/// A place in a triangle.
pub(super) struct Spot<'a> {
    frame: &'a Frame,
    /// The values of its three edges there, summed over `samples` samples.
    edges: Vec3,
    samples: f32,
    pub is_front: bool,
}

/// What all spots of a triangle share.
struct Frame {
    nearness: Vec3,
    weights: Mat3,
    /// How the edges change from one pixel to the next, across and down.
    steps: [Vec3; 2],
}

impl Spot<'_> {
    /// How much it is of each corner of the mesh's triangle.
    #[inline]
    pub fn weights(&self) -> Vec3 {
        let weights = self.edges * self.frame.nearness;
        self.frame.weights * (weights / weights.element_sum().max(f32::MIN_POSITIVE))
    }

    /// How those change from one pixel to the next, across and down.
    #[inline]
    pub fn slopes(&self) -> [Vec3; 2] {
        let own = self.edges * self.frame.nearness;
        let sum = own.element_sum().max(f32::MIN_POSITIVE);
        self.frame.steps.map(|step| {
            let step = step * self.frame.nearness * self.samples;
            self.frame.weights * ((step - own * (step.element_sum() / sum)) / sum)
        })
    }
}

/// Fills what is left of a triangle once the part that is too near the eye is cut off.
pub(super) fn cut_and_fill(band: &mut Band, corners: &[Corner; 3], surface: &impl Surface) {
    let room = |corner: Corner| corner.clip.w - corner.clip.z;
    let mut kept = Vec::with_capacity(4);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        if room(from) >= 0.0 {
            kept.push(from);
        }
        if (room(from) >= 0.0) != (room(to) >= 0.0) {
            // Always from the inner end, so that the triangle across the edge gets the same point.
            let (inner, outer) = if room(from) >= 0.0 { (from, to) } else { (to, from) };
            let share = room(inner) / (room(inner) - room(outer));
            let weights = inner.weights.lerp(outer.weights, share);
            kept.push(Corner { clip: inner.clip.lerp(outer.clip, share), weights });
        }
    }
    for last in 2..kept.len() {
        fill(band, &[kept[0], kept[last - 1], kept[last]], surface);
    }
}

#[inline]
pub(super) fn fill(band: &mut Band, corners: &[Corner; 3], surface: &impl Surface) {
    let [a, b, c] = corners;
    let nearness = 1.0 / Vec3::new(a.clip.w, b.clip.w, c.clip.w);
    let depths = Vec3::new(a.clip.z, b.clip.z, c.clip.z) * nearness;
    let (p, q, r) = (a.clip.xy() * nearness.x, b.clip.xy() * nearness.y, c.clip.xy() * nearness.z);
    // Measured from here, the middles of pixels are whole numbers.
    let reach = if band.is_depth_only() { 0.0 } else { 0.5 };
    let (low, high) = (p.min(q).min(r) - 0.5 - reach, p.max(q).max(r) - 0.5 + reach);
    let (columns, rows) = (span(low.x, high.x, &(0..band.width)), span(low.y, high.y, &band.rows));
    if columns.is_empty() || rows.is_empty() {
        return;
    }

    // Each edge's value is exactly the negative of the one that its other triangle finds, so no
    // sample slips between them. The products are exact in f64.
    let (x, y) = (Vec3::new(q.x, r.x, p.x).as_dvec3(), Vec3::new(q.y, r.y, p.y).as_dvec3());
    let (next_x, next_y) = (dvec3(x.y, x.z, x.x), dvec3(y.y, y.z, y.x));
    let constant = x * next_y - next_x * y;
    let area = constant.element_sum();
    if area == 0.0 || !area.is_finite() {
        return;
    }
    let sign = area.signum();
    let (per_x, per_y, constant) = ((y - next_y) * sign, (next_x - x) * sign, constant * sign);
    let slack = (per_x.abs() + per_y.abs()) * 0.5;
    let spread = band.samples.spread;
    let (step_x, step_y) = (per_x.as_vec3() * spread, per_y.as_vec3() * spread);
    let per_area = (1.0 / area.abs()) as f32;
    let rises = (depths - depths.x) * per_area;
    let weights = Mat3::from_cols(a.weights, b.weights, c.weights);
    let frame = Frame { nearness, weights, steps: [per_x.as_vec3(), per_y.as_vec3()] };
    // Rows count downwards, so a face that winds anticlockwise has a negative area.
    let spot = |edges, samples| Spot { frame: &frame, edges, samples, is_front: area < 0.0 };
    let is_hole = |edges| surface.has_holes() && !surface.is_there(&spot(edges, 1.0));

    for y in rows {
        let row: DVec3 = per_y * (y as f64 + 0.5) + constant;
        for x in columns.clone() {
            let middle = per_x * (x as f64 + 0.5) + row;
            let index = (y - band.rows.start) * band.width + x;
            if band.is_depth_only() {
                if middle.min_element() >= 0.0 && !is_hole(middle.as_vec3()) {
                    let depth = depths.x + rises.dot(middle.as_vec3());
                    band.solid[index] = band.solid[index].max(depth);
                }
                continue;
            }
            if (middle + slack).min_element() < 0.0 || is_hole(middle.as_vec3()) {
                continue;
            }
            let middle = middle.as_vec3();
            let edges = |at: Vec2| middle + step_x * at.x + step_y * at.y;
            let (mut won, mut centre) = (0_u8, Vec3::ZERO);
            for sample in 0..SAMPLES {
                let edges = edges(Vec2::new(ACROSS[sample], DOWN[sample]));
                if edges.x >= 0.0 && edges.y >= 0.0 && edges.z >= 0.0 {
                    let depth = depths.x + rises.dot(edges);
                    let nearest = &mut band.samples.pixel(index).depth[sample];
                    if depth >= *nearest && depth >= band.solid[index] {
                        (*nearest, won, centre) = (depth, won | 1 << sample, centre + edges);
                    }
                }
            }
            if won != 0 {
                let (spot, depth) =
                    (spot(centre, won.count_ones() as f32), depths.x + rises.dot(middle));
                let mut colour = surface.colour(&spot);
                if !band.fogs.is_empty() {
                    colour *= band.veil(index, depth);
                }
                if let Some(survey) = &mut band.survey
                    && let wall = &mut survey.tallies[index].wall
                    && depth >= *wall
                {
                    *wall = if colour.w * surface.hiding() >= 1.0 { depth } else { *wall };
                    band.note(index, [colour.w, colour.w * surface.hiding()], || {
                        surface.detail(&spot)
                    });
                }
                colour.w *= surface.hiding();
                let samples = band.samples.pixel(index).colour.iter_mut().enumerate();
                samples.filter(|(sample, _)| won >> sample & 1 == 1).for_each(|(_, c)| *c = colour);
            }
        }
    }
}
