//! Meshes and their instances: posed, placed, projected, and handed on triangle by triangle.

use std::cell::OnceCell;
use std::sync::Arc;

use floe_graph_core::geometry::{Bounds, Mesh};
use floe_nodes::scene::{Layer, Posed, View};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::light::Lighting;
use super::survey::Detail;
use super::triangle::{self, Corner, Spot, Surface};
use super::{Band, Bins, Setting, is_on};
use crate::coat::{Coat, Skin};
use crate::order::{Stage, back_to_front, has_clear_parts, is_opaque, nearness};

/// The cosine of the angle from its face past which a vertex normal is taken to straddle a crease.
const CREASE: f32 = 0.75;

pub(super) struct Meshes<'a> {
    layer: &'a Layer,
    /// As it was a frame ago, for a survey.
    before: Option<Layer>,
    coats: Vec<Coat>,
    view: &'a View,
    stage: Stage,
    has_clear_parts: bool,
    lighting: Option<&'a Lighting<'a>>,
    pub bins: Bins,
}

/// One row of the layer.
struct Instance<'a> {
    meshes: &'a Meshes<'a>,
    row: usize,
    posed: Posed<'a>,
    /// These take its normals and its vertices into the camera's axes.
    turn: Mat3,
    local: Mat4,
    colour: Vec4,
}

/// One triangle of a copy.
struct Face<'a> {
    copy: &'a Instance<'a>,
    vertices: [usize; 3],
    alphas: Vec3,
    coat: &'a Coat,
    /// Its corners and their normals. Most triangles of a small copy fall between the samples, and
    /// never need them.
    corners: OnceCell<[Mat3; 2]>,
}

impl<'a> Meshes<'a> {
    pub fn new(setting: Setting<'a>, poses: &[Arc<Mesh>], surveys: bool) -> Self {
        let Setting { layer, stage, sorts, view, lighting, .. } = setting;
        let (has_clear_parts, bins) = (has_clear_parts(layer), Bins(Vec::new()));
        let (before, coats) = (surveys.then(|| layer.earlier(1.0)), Coat::all(&poses[0]));
        let mut meshes =
            Self { layer, before, coats, view, stage, has_clear_parts, lighting, bins };
        let bounds = poses.iter().map(|pose| pose.bounds()).fold(Bounds::EMPTY, Bounds::union);
        let order = sorts.then(|| back_to_front(layer, view, 0..layer.count));
        let row = |index: usize| order.as_ref().map_or(index, |keys| keys[index] as u32 as usize);
        let rows = (0..layer.count).into_par_iter().map(row);
        let rows = rows.filter(|&row| match stage {
            Stage::OpaqueMesh => is_opaque(layer, row),
            _ => has_clear_parts || !is_opaque(layer, row),
        });
        let spans: Vec<_> = rows.filter_map(|row| meshes.span(row, bounds)).collect();
        meshes.bins = Bins::new(view.size.y, spans.into_iter());
        meshes
    }

    /// How an instance's vertices are placed in the camera's axes.
    fn placing(&self, row: usize) -> Mat4 {
        let turn = self.view.turn * Mat3::from_quat(self.layer.orientation(row));
        let scale = Mat3::from_diagonal(self.layer.stretch(row) * self.layer.width(row));
        let mut local = Mat4::from_mat3(turn * scale);
        local.w_axis = self.view.local(self.layer.position(row)).extend(1.0);
        local
    }

    /// The rows of pixels that an instance may touch.
    fn span(&self, row: usize, bounds: Bounds) -> Option<(u32, f32, f32)> {
        let projection = self.view.projection * self.placing(row);
        let corners: [Vec4; 8] = std::array::from_fn(|corner| {
            let high = glam::BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
            projection * Vec3::select(high, bounds.max, bounds.min).extend(1.0)
        });
        let shown = corners.iter().filter(|corner| corner.z <= corner.w).count();
        if shown == 0 || !projection.is_finite() || self.layer.premultiplied(row).w == 0.0 {
            return None;
        }
        if shown < corners.len() {
            return Some((row as u32, 0.0, self.view.size.y));
        }
        let Bounds { min, max } = Bounds::of(corners.map(|corner| corner.xyz() / corner.w));
        let is_seen = max.x >= 0.0 && min.x <= self.view.size.x;
        is_seen.then_some((row as u32, min.y - 1.0, max.y + 1.0))
    }

    pub fn nearness(&self, row: u32) -> u32 {
        nearness(self.layer, row as usize, self.view)
    }

    pub fn draw(&self, band: &mut Band, rows: &[u32]) {
        if self.stage != Stage::Blended {
            return self.fill(band, rows);
        }
        for &row in rows {
            std::mem::swap(&mut band.samples, &mut band.spare);
            self.fill(band, &[row]);
            std::mem::swap(&mut band.samples, &mut band.spare);
            let shows = |pixel, depth| is_on(band.side, &band.glass, pixel, depth);
            band.spare.lay_over(&mut band.colour, &band.samples, shows);
        }
    }

    fn fill(&self, band: &mut Band, rows: &[u32]) {
        let opaque_stage = self.stage == Stage::OpaqueMesh;
        let (top, bottom) = (band.rows.start as f32, band.rows.end as f32);
        let mut projected: Vec<(Vec4, u8)> = Vec::new();
        for &row in rows {
            let row = row as usize;
            let Some(posed) = self.layer.posed(row) else { return };
            let (turn, local) =
                (self.view.turn * self.layer.normal_placing(row), self.placing(row));
            let colour = self.layer.premultiplied(row);
            let copy = Instance { meshes: self, row, posed, turn, local, colour };
            let (mesh, projection) = (posed.mesh(), self.view.projection * local);

            projected.clear();
            projected.extend((0..mesh.positions().len()).map(|vertex| {
                let clip = projection * posed.position(vertex).extend(1.0);
                let outside = u8::from(clip.y < top * clip.w)
                    | u8::from(clip.y > bottom * clip.w) << 1
                    | u8::from(clip.z > clip.w) << 2;
                (clip, outside)
            }));

            for (index, &[a, b, c]) in mesh.triangles().iter().enumerate() {
                let vertices = [a as usize, b as usize, c as usize];
                let [a, b, c] = vertices;
                let (a, b, c) = (&projected[a], &projected[b], &projected[c]);
                if a.1 & b.1 & c.1 != 0 {
                    continue;
                }
                let coat =
                    &self.coats[mesh.material_indices().map_or(0, |all| all[index] as usize)];
                let mut alphas = Vec3::ONE;
                if self.has_clear_parts {
                    if let Some(colours) = mesh.colours() {
                        alphas = Vec3::from(vertices.map(|vertex| colours[vertex].w)).saturate();
                    }
                    let opaque =
                        is_opaque(self.layer, row) && alphas == Vec3::ONE && !coat.is_clear;
                    if opaque != opaque_stage || alphas == Vec3::ZERO {
                        continue;
                    }
                }
                let face = Face { copy: &copy, vertices, alphas, coat, corners: OnceCell::new() };
                let corners = [(a.0, Vec3::X), (b.0, Vec3::Y), (c.0, Vec3::Z)];
                let corners = corners.map(|(clip, weights)| Corner { clip, weights });
                match (a.1 | b.1 | c.1) & 4 {
                    0 => triangle::fill(band, &corners, &face),
                    _ => triangle::cut_and_fill(band, &corners, &face),
                }
            }
        }
    }
}

impl Face<'_> {
    /// A spot's place and its normal, on the side that is seen.
    #[inline]
    fn place(&self, spot: &Spot, weights: Vec3) -> (Vec3, Vec3) {
        let [places, normals] = self.corners.get_or_init(|| {
            let Instance { posed, turn, local, .. } = self.copy;
            let [a, b, c] = self.vertices.map(|vertex| posed.position(vertex));
            let face = (b - a).normalize_or_zero().cross(c - a).normalize_or(Vec3::Z);
            let places = [a, b, c].map(|corner| local.transform_point3(corner));
            let normals = self.vertices.map(|vertex| {
                match posed.mesh().normals().zip(posed.normal(vertex)) {
                    Some((now, normal)) if now[vertex].dot(face).abs() > CREASE => {
                        *turn * normal * normal.dot(face).signum()
                    }
                    _ => *turn * face,
                }
            });
            [places, normals].map(|[a, b, c]| Mat3::from_cols(a, b, c))
        });
        let normal = (*normals * weights).normalize_or(Vec3::Z);
        (*places * weights, if spot.is_front { normal } else { -normal })
    }

    #[inline]
    fn sample(&self, skin: &Skin, spot: &Spot) -> Vec4 {
        let uvs = self.copy.posed.mesh().uvs();
        let [a, b, c] = self.vertices.map(|vertex| uvs.map_or(Vec2::ZERO, |uvs| uvs[vertex]));
        let uv = |weights: Vec3| a * weights.x + b * weights.y + c * weights.z;
        skin.at(uv(spot.weights()), spot.slopes().map(uv))
    }
}

impl Surface for Face<'_> {
    /// A clear texture's empty parts must not hide the surface behind them.
    #[inline]
    fn has_holes(&self) -> bool {
        self.coat.cutoff.is_some() || self.coat.is_clear
    }

    fn is_there(&self, spot: &Spot) -> bool {
        let cutoff = self.coat.cutoff.unwrap_or(Coat::FAINTEST);
        self.coat.colour.as_ref().is_none_or(|skin| self.sample(skin, spot).w >= cutoff)
    }

    #[inline]
    fn colour(&self, spot: &Spot) -> Vec4 {
        let (Instance { meshes, posed, colour, .. }, coat, weights) =
            (self.copy, self.coat, spot.weights());
        let painted = posed.mesh().colours().map_or(Vec4::ONE, |colours| {
            let [a, b, c] = self.vertices.map(|vertex| colours[vertex].truncate());
            let alpha = 1.0 - (1.0 - self.alphas).dot(weights);
            (Mat3::from_cols(a, b, c) * (weights * self.alphas)).extend(alpha)
        });
        let mut colour = *colour * painted;
        if let Some(skin) = &coat.colour {
            let own = self.sample(skin, spot);
            colour *= if coat.is_clear { own } else { (own / own.w.max(1e-3)).with_w(1.0) };
        }
        if let Some(lighting) = meshes.lighting.filter(|_| !(meshes.layer.unlit || coat.unlit)) {
            let (point, normal) = self.place(spot, weights);
            colour = lighting.mesh(colour, point, normal, coat.finish);
        }
        if coat.emission != Vec3::ZERO {
            let own = coat.emission_skin.as_ref().map_or(Vec4::ONE, |skin| self.sample(skin, spot));
            colour += own * (coat.emission * colour.w).extend(0.0);
        }
        colour
    }

    #[inline]
    fn hiding(&self) -> f32 {
        if self.copy.meshes.layer.additive { 0.0 } else { 1.0 }
    }

    fn detail(&self, spot: &Spot) -> Detail {
        let (&Instance { meshes, row, .. }, weights) = (self.copy, spot.weights());
        let place = |layer: &Layer| {
            let posed = layer.posed(row)?;
            let [a, b, c] = self.vertices.map(|vertex| posed.position(vertex));
            Some(layer.placing(row).transform_point3(Mat3::from_cols(a, b, c) * weights))
        };
        let both = place(meshes.layer).zip(meshes.before.as_ref().and_then(place));
        let (point, normal) = self.place(spot, weights);
        Detail { point, normal, way: both.map_or(Vec3::ZERO, |(now, then)| now - then), row }
    }
}
