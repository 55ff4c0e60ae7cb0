//! Meshes and their instances: posed, placed, projected, and handed on triangle by triangle.

use std::sync::Arc;

use fearless_simd::Simd;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::{Bounds, Mesh};
use floe_nodes::scene::{Posed, View};
use glam::{Mat3, Mat4, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::face::{Face, Model, Placed};
use super::facet::{Facet, Source};
use super::triangle::{self, Corner, Holes};
use super::{BAND_ROWS, Band, Bins, Setting, is_on, shading};
use crate::coat::Coat;
use crate::order::{Stage, back_to_front, has_clear_parts, is_opaque, nearness};

/// Copies of a mesh with at least this many triangles, and this tall, are projected only once, and have
/// their triangles sorted into bands. Any others are projected by each band that they touch.
const MANY_TRIANGLES: usize = 256;
const TALL: f32 = 2.0 * BAND_ROWS as f32;
/// That is done for a few copies, or for as many as have this many triangles together.
const FEW_COPIES: usize = 16;
const MOST_TRIANGLES: usize = 1 << 21;

/// Bits of a vertex: it lies above the band, below it, or too near the eye.
const ABOVE: u8 = 1;
const BELOW: u8 = 2;
const TOO_NEAR: u8 = 4;

type Vertices = Vec<(Corner, u8)>;

pub(super) struct Meshes<'a> {
    pub model: Model<'a>,
    view: &'a View,
    stage: Stage,
    /// Whether a copy's front faces hide all its others, from outside.
    is_convex: bool,
    pub bins: Bins,
    /// Some rows, in order.
    projected: Vec<(u32, Vertices, Bins)>,
}

impl<'a> Meshes<'a> {
    pub fn new(setting: Setting<'a>, poses: &'a [Arc<Mesh>], surveys: bool) -> Self {
        let Setting { layer, stage, sorts, view, lighting, .. } = setting;
        let (mesh, before) = (&*poses[0], surveys.then(|| layer.earlier(1.0)));
        let (coats, has_clear_parts) = (Coat::all(mesh), has_clear_parts(layer));
        let model = Model { layer, mesh, before, coats, has_clear_parts, lighting };
        // Finding out takes less than drawing so many.
        let is_convex =
            poses.len() == 1 && 4 * layer.count >= mesh.positions().len() && mesh.is_convex();
        let mut meshes =
            Self { model, view, stage, is_convex, bins: Bins(Vec::new()), projected: Vec::new() };
        let bounds = poses.iter().map(|pose| pose.bounds()).fold(Bounds::EMPTY, Bounds::union);
        let order = sorts.then(|| back_to_front(layer, view, 0..layer.count));
        let row = |index: usize| order.as_ref().map_or(index, |keys| keys[index] as u32 as usize);
        let rows = (0..layer.count).into_par_iter().map(row);
        let rows = rows.filter(|&row| match stage {
            Stage::OpaqueMesh => is_opaque(layer, row),
            _ => has_clear_parts || !is_opaque(layer, row),
        });
        let spans: Vec<_> = rows.filter_map(|row| meshes.span(row, bounds)).collect();
        meshes.bins =
            Bins::new(view.size.y, spans.iter().map(|span| span.1), |index| spans[index].0);
        if mesh.triangles().len() >= MANY_TRIANGLES {
            let tall = spans.iter().filter(|(_, [top, bottom])| bottom - top > TALL);
            let most = FEW_COPIES.max(MOST_TRIANGLES / mesh.triangles().len());
            let mut rows = Vec::from_iter(tall.map(|span| span.0).take(most));
            rows.sort_unstable();
            meshes.projected = rows.into_par_iter().map(|row| meshes.bin(row as usize)).collect();
        }
        meshes
    }

    fn bin(&self, row: usize) -> (u32, Vertices, Bins) {
        let (mut vertices, height) = (Vec::new(), self.view.size.y);
        if let Some(posed) = self.model.layer.posed(row) {
            project(
                posed,
                &(self.view.projection * self.placing(row)),
                [0.0, height],
                &mut vertices,
            );
        }
        let spans = self.model.mesh.triangles().iter().map(|&[a, b, c]| {
            let (a, b, c) = (vertices[a as usize], vertices[b as usize], vertices[c as usize]);
            let heights = Vec3::new(a.0.at.y, b.0.at.y, c.0.at.y);
            match (a.1 | b.1 | c.1) & TOO_NEAR {
                0 => [heights.min_element(), heights.max_element()],
                _ => [0.0, height],
            }
        });
        let bins = Bins::new(height, spans, |index| index as u32);
        (row as u32, vertices, bins)
    }

    /// How an instance's vertices are placed in the camera's axes.
    fn placing(&self, row: usize) -> Mat4 {
        let turn = self.view.turn * Mat3::from_quat(self.model.layer.orientation(row));
        let scale =
            Mat3::from_diagonal(self.model.layer.stretch(row) * self.model.layer.width(row));
        let mut local = Mat4::from_mat3(turn * scale);
        local.w_axis = self.view.local(self.model.layer.position(row)).extend(1.0);
        local
    }

    /// The rows of pixels that an instance may touch.
    fn span(&self, row: usize, bounds: Bounds) -> Option<(u32, [f32; 2])> {
        let projection = self.view.projection * self.placing(row);
        let corners: [Vec4; 8] = std::array::from_fn(|corner| {
            let high = glam::BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
            projection * Vec3::select(high, bounds.max, bounds.min).extend(1.0)
        });
        let shown = corners.iter().filter(|corner| corner.z <= corner.w).count();
        if shown == 0 || !projection.is_finite() || self.model.layer.premultiplied(row).w == 0.0 {
            return None;
        }
        if shown < corners.len() {
            return Some((row as u32, [0.0, self.view.size.y]));
        }
        let Bounds { min, max } = Bounds::of(corners.map(|corner| corner.xyz() / corner.w));
        let is_seen = max.x >= 0.0 && min.x <= self.view.size.x;
        is_seen.then_some((row as u32, [min.y - 1.0, max.y + 1.0]))
    }

    pub fn nearness(&self, row: u32) -> u32 {
        nearness(self.model.layer, row as usize, self.view)
    }

    /// Only clear instances are shaded at once. `index` is the layer's among the staged ones.
    pub fn draw(&self, band: &mut Band, index: usize, rows: &[u32]) {
        if self.stage != Stage::Blended {
            return self.fill(band, index, rows);
        }
        for &row in rows {
            std::mem::swap(&mut band.samples, &mut band.spare);
            self.fill(band, index, &[row]);
            std::mem::swap(&mut band.samples, &mut band.spare);
            let mut own = std::mem::take(&mut band.spare);
            own.hide(&band.samples, |pixel, depth| is_on(band.side, &band.glass, pixel, depth));
            shading::resolve(band, &mut own, &|_| &self.model);
            own.forget();
            band.spare = own;
        }
    }

    fn fill(&self, band: &mut Band, layer: usize, rows: &[u32]) {
        let (mut own, between) = (Vec::new(), [band.rows.start as f32, band.rows.end as f32]);
        for &row in rows {
            let row = row as usize;
            let Some(posed) = self.model.layer.posed(row) else { return };
            let (turn, local) =
                (self.view.turn * self.model.layer.normal_placing(row), self.placing(row));
            let copy =
                Placed { layer, row, turn, local, colour: self.model.layer.premultiplied(row) };
            let known = self.projected.binary_search_by_key(&row, |it| it.0 as usize);
            let (vertices, listed) = match known.ok().map(|at| &self.projected[at]) {
                Some((_, vertices, bins)) => (vertices, Some(&bins.0[band.index][..])),
                None => {
                    project(posed, &(self.view.projection * local), between, &mut own);
                    (&own, None)
                }
            };
            vectorised!(simd => self.fill_copy(simd, band, (&copy, posed), (vertices, listed)));
            if !band.is_depth_only() {
                band.shader.get_or_insert_default().copies.push(copy);
            }
        }
    }

    /// Fills the triangles that are `listed`, or else all.
    #[inline(always)]
    fn fill_copy<S: Simd>(
        &self,
        simd: S,
        band: &mut Band,
        (copy, posed): (&Placed, Posed),
        (vertices, listed): (&[(Corner, u8)], Option<&[u32]>),
    ) {
        let (triangles, number) =
            (self.model.mesh.triangles(), band.shader.as_ref().map_or(0, |it| it.copies.len()));
        let is_plain = !self.model.has_clear_parts
            && self.model.coats.iter().all(|coat| coat.cutoff.is_none());
        // The sign of a back face's area in the picture, if none can be seen.
        let is_outside = || vertices.iter().all(|vertex| vertex.1 & TOO_NEAR == 0);
        let back = match is_plain && self.is_convex && is_outside() {
            true => copy.local.determinant().signum(),
            false => 0.0,
        };
        for at in 0..listed.map_or(triangles.len(), <[_]>::len) {
            let triangle = listed.map_or(at, |listed| listed[at] as usize);
            let [a, b, c] = triangles[triangle];
            let (a, b, c) = (&vertices[a as usize], &vertices[b as usize], &vertices[c as usize]);
            if a.1 & b.1 & c.1 != 0 || back * (b.0.at - a.0.at).perp_dot(c.0.at - a.0.at) > 0.0 {
                continue;
            }
            let source = Source { copy: number as u32, triangle: triangle as u32 };
            if is_plain && (a.1 | b.1 | c.1) & TOO_NEAR == 0 {
                triangle::fill(simd, band, ([a.0, b.0, c.0], &Mat3::IDENTITY), (source, None));
            } else {
                self.fill_with_care(band, (copy, posed), source);
            }
        }
    }

    /// For a triangle that may be clear, have holes, or come too near the eye.
    #[inline(never)]
    fn fill_with_care(&self, band: &mut Band, (copy, posed): (&Placed, Posed), source: Source) {
        let face = Face::new(&self.model, copy, source.triangle as usize);
        let alphas = face.alphas();
        let is_opaque =
            is_opaque(self.model.layer, copy.row) && alphas == Vec3::ONE && !face.is_clear();
        if is_opaque != (self.stage == Stage::OpaqueMesh) || alphas == Vec3::ZERO {
            return;
        }
        let is_there = |facet: &Facet, offset| face.is_there(facet.weights(offset));
        let holes: Holes = face.has_holes().then_some(&is_there);
        let projection = self.view.projection * copy.local;
        let clip = |vertex: u32| projection * posed.position(vertex as usize).extend(1.0);
        for (corners, weights) in
            triangle::cut(self.model.mesh.triangles()[source.triangle as usize].map(clip))
        {
            vectorised!(simd => triangle::fill(simd, band, (corners, &weights), (source, holes)));
        }
    }
}

fn project(posed: Posed, projection: &Mat4, [top, bottom]: [f32; 2], to: &mut Vertices) {
    to.clear();
    to.extend((0..posed.mesh().positions().len()).map(|vertex| {
        let clip = *projection * posed.position(vertex).extend(1.0);
        let outside = (u8::from(clip.y < top * clip.w) * ABOVE)
            | (u8::from(clip.y > bottom * clip.w) * BELOW)
            | (u8::from(clip.z > clip.w) * TOO_NEAR);
        (clip.into(), outside)
    }));
}
