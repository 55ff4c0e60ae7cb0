//! Shades what the triangles have won. The samples that one holds in a pixel are a fragment, which
//! is shaded at their middle. Fragments go in batches, so that most of the work is vectorised.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use floe_graph_core::base::simd::vectorised;
use glam::{Vec2, Vec4};

use super::Band;
use super::canvas::{RUN, load, store};
use super::face::{Face, Model, Placed};
use super::facet::Facet;
use super::light::{BATCH, Plane, Spots};
use super::samples::{ACROSS, DOWN, SAMPLES, Samples};

/// For each set of samples, their middle.
static MIDDLES: [[f32; 2]; 1 << SAMPLES] = {
    let (mut all, mut set) = ([[0.0; 2]; 1 << SAMPLES], 1usize);
    while set < all.len() {
        let (mut sample, mut sum) = (0, [0.0; 2]);
        while sample < SAMPLES {
            if set >> sample & 1 == 1 {
                sum = [sum[0] + ACROSS[sample], sum[1] + DOWN[sample]];
            }
            sample += 1;
        }
        all[set] = [sum[0] / set.count_ones() as f32, sum[1] / set.count_ones() as f32];
        set += 1;
    }
    all
};

/// What all fragments of a facet share.
struct Look {
    /// At its origin, and as they change across and down: a weight, and that times the place, the
    /// normal, and the vertices' colour with its clearness.
    planes: [[f32; 11]; 3],
    colour: Vec4,
    is_painted: bool,
    is_textured: bool,
    is_lit: bool,
    /// Whether it only needs laying once it is lit.
    is_plain: bool,
}

/// Room to work in.
#[derive(Default)]
pub(super) struct Shader {
    /// The copies that the facets belong to.
    pub copies: Vec<Placed>,
    /// For each facet, zero or one more than the index of its look.
    known: Vec<u32>,
    looks: Vec<Look>,
    batch: Box<Batch>,
}

struct Batch {
    len: usize,
    facets: [u32; BATCH],
    pixels: [u32; BATCH],
    /// Of its pixel.
    shares: [f32; BATCH],
    /// In the band.
    places: [Plane; 2],
    spots: Spots,
}

impl Default for Batch {
    fn default() -> Self {
        let (facets, pixels, shares, places) = ([0; _], [0; _], [0.0; _], [[0.0; _]; 2]);
        Self { len: 0, facets, pixels, shares, places, spots: Spots::default() }
    }
}

/// Finds a layer of meshes by its index among the staged ones.
pub(super) type Layers<'a> = &'a dyn Fn(usize) -> &'a Model<'a>;

/// Lays the surfaces of `samples` over the band and forgets whose they are. Their depths stay.
pub(super) fn resolve(band: &mut Band, samples: &mut Samples, layers: Layers) {
    let mut shader = band.shader.take().unwrap_or_default();
    let Samples { pixels, spots, facets, spread, are_stale, .. } = samples;
    shader.known.resize(facets.len(), 0);
    let mut next = if facets.is_empty() { pixels.len() } else { 0 };
    while next < pixels.len() {
        let (batch, width, mut len) = (&mut *shader.batch, band.width as u32, 0);
        vectorised!(simd => while len + SAMPLES <= BATCH && next < pixels.len() {
            let (pixel, [x, y]) = (&mut pixels[next], spots[next]);
            let owners = u32x8::load_array_ref(simd, &pixel.owner);
            let mut left = !owners.simd_eq(0).to_bitmask() as u8;
            while left != 0 {
                let owner = pixel.owner[left.trailing_zeros() as usize % SAMPLES];
                let (set, at) = (owners.simd_eq(owner).to_bitmask() as u8, len % BATCH);
                let [across, down] = MIDDLES[usize::from(set)];
                (batch.facets[at], batch.pixels[at]) = (owner - 1, u32::from(y) * width + u32::from(x));
                batch.shares[at] = set.count_ones() as f32 / SAMPLES as f32;
                batch.places[0][at] = f32::from(x) + across * *spread;
                batch.places[1][at] = f32::from(y) + down * *spread;
                (left, len) = (left & !set, len + 1);
            }
            pixel.owner = [0; _];
            next += 1;
        });
        batch.len = len;
        shader.shade(band, facets, layers);
    }
    *are_stale |= !facets.is_empty();
    facets.clear();
    shader.copies.clear();
    shader.known.clear();
    shader.looks.clear();
    band.shader = Some(shader);
}

impl Shader {
    fn shade(&mut self, band: &mut Band, facets: &[Facet], layers: Layers) {
        let Self { copies, known, looks, batch } = self;
        let (len, mut is_plain) = (batch.len, band.fogs.is_empty() && band.survey.is_none());
        let face = |facet: &Facet| {
            let copy = &copies[facet.source.copy as usize];
            Face::new(layers(copy.layer), copy, facet.source.triangle as usize)
        };
        let mut first = 0;
        vectorised!(simd => while first < len {
            let index = batch.facets[first] as usize;
            let count = batch.facets[first..len].iter().take_while(|&&of| of as usize == index).count();
            let facet = &facets[index];
            if known[index] == 0 {
                looks.push(Look::new(facet, &face(facet)));
                known[index] = looks.len() as u32;
            }
            let look = &looks[known[index] as usize - 1];
            let mut at = first;
            while at < first + count {
                batch.interpolate(simd, at, facet.origin, look);
                at += RUN;
            }
            if look.is_textured {
                batch.paint(first..first + count, facet, &face(facet));
            }
            (first, is_plain) = (first + count, is_plain && look.is_plain);
        });
        if let Some(lighting) = copies.first().and_then(|copy| layers(copy.layer).lighting) {
            lighting.meshes(&mut batch.spots, len, |at| {
                face(&facets[batch.facets[at] as usize]).finish()
            });
        }

        let mut sum = Vec4::ZERO;
        for at in 0..len.min(BATCH) {
            let (mut colour, pixel) = (batch.spots.colour(at), batch.pixels[at] as usize);
            if !is_plain {
                let facet = &facets[batch.facets[at] as usize];
                colour = batch.finish(at, band, facet, &face(facet));
            }
            sum += colour * batch.shares[at];
            if at + 1 == len || batch.pixels[(at + 1) % BATCH] as usize != pixel {
                band.colour.lay(pixel, sum, sum.w);
                sum = Vec4::ZERO;
            }
        }
    }
}

impl Look {
    fn new(facet: &Facet, face: &Face) -> Self {
        let ([places, normals], painted) = (face.corners(), face.painted());
        let plane = |index: usize| {
            let own = facet.planes(index);
            let (place, normal) = (places * own.truncate(), normals * own.truncate());
            let normal = if facet.is_front { normal } else { -normal };
            let paint = painted.map_or(Vec4::ZERO, |[a, b, c]| a * own.x + b * own.y + c * own.z);
            let [r, g, b, clear] = paint.to_array();
            [own.w, place.x, place.y, place.z, normal.x, normal.y, normal.z, r, g, b, clear]
        };
        Self {
            planes: [plane(0), plane(1), plane(2)],
            colour: face.copy.colour,
            is_painted: painted.is_some(),
            is_textured: face.is_textured(),
            is_lit: face.is_lit(),
            is_plain: !face.glows() && face.hiding() == 1.0,
        }
    }
}

impl Batch {
    /// Fills in a run of spots from `first` on. Those past the facet's last are filled in again.
    // Iterator adaptors are not all inlined in every profile, and one call here spills every vector.
    #[inline(always)]
    fn interpolate<S: Simd>(&mut self, simd: S, first: usize, origin: Vec2, look: &Look) {
        let Self { places, spots, .. } = self;
        let (x, y) =
            (load(simd, &places[0], first) - origin.x, load(simd, &places[1], first) - origin.y);
        let ([own, across, down], mut values) = (&look.planes, [x; 11]);
        for part in 0..7 {
            values[part] = x * across[part] + y * down[part] + own[part];
        }
        let (none, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let share = one / values[0].max(f32::MIN_POSITIVE);
        let normal = [values[4] * share, values[5] * share, values[6] * share];
        let unit =
            one / (normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]).sqrt();
        let has_length = unit.simd_gt(0.0) & unit.simd_lt(f32::INFINITY);
        for axis in 0..3 {
            store(values[1 + axis] * share, &mut spots.points[axis], first);
            let normal = has_length.select(normal[axis] * unit, if axis == 2 { one } else { none });
            store(normal, &mut spots.normals[axis], first);
        }
        let (colour, mut paint) = (look.colour.to_array(), [one; 4]);
        if look.is_painted {
            for channel in 0..4 {
                paint[channel] =
                    (x * across[7 + channel] + y * down[7 + channel] + own[7 + channel]) * share;
            }
            paint[3] = one - paint[3];
        }
        for channel in 0..4 {
            store(paint[channel] * colour[channel], &mut spots.colours[channel], first);
        }
        store(f32x8::splat(simd, f32::from(look.is_lit)), &mut spots.are_lit, first);
    }

    fn offset(&self, at: usize, facet: &Facet) -> Vec2 {
        Vec2::new(self.places[0][at], self.places[1][at]) - facet.origin
    }

    #[inline(never)]
    fn paint(&mut self, fragments: std::ops::Range<usize>, facet: &Facet, face: &Face) {
        for at in fragments {
            let texel = face.texel(facet.weights(self.offset(at, facet)));
            self.spots.set_colour(at, self.spots.colour(at) * texel);
        }
    }

    /// A lit spot with its own glow, as the volumes let it show.
    #[inline(never)]
    fn finish(&self, at: usize, band: &mut Band, facet: &Facet, face: &Face) -> Vec4 {
        let (offset, pixel) = (self.offset(at, facet), self.pixels[at] as usize);
        let mut colour = self.spots.colour(at);
        if face.glows() {
            colour += (face.glow(facet.weights(offset)) * colour.w).extend(0.0);
        }
        colour *= band.veil(pixel, facet.depth(offset));
        band.survey.iter_mut().for_each(|survey| survey.layer = face.copy.layer);
        band.note(pixel, [colour.w, colour.w * face.hiding()], || {
            let (point, normal) = self.spots.place(at);
            face.detail(facet.weights(offset).0, point, normal)
        });
        colour.with_w(colour.w * face.hiding())
    }
}
