//! Meshes and their instances: posed, placed, projected, and handed on triangle by triangle.

use std::cell::LazyCell;
use std::sync::Arc;

use floe_graph_core::geometry::{Bounds, Mesh};
use floe_nodes::scene::{Layer, View};
use glam::{Mat3, Mat4, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::light::Lighting;
use super::triangle::{self, Corner};
use super::{Band, Bins, is_on};
use crate::render::order::{Stage, back_to_front, has_clear_vertices, is_opaque, nearness};

/// The cosine of the angle from its face past which a vertex normal is taken to straddle a crease.
const CREASE: f32 = 0.75;

pub(super) struct Meshes<'a> {
    layer: &'a Layer,
    poses: &'a [Arc<Mesh>],
    view: &'a View,
    stage: Stage,
    has_clear_vertices: bool,
    lighting: Lighting<'a>,
    pub bins: Bins,
}

impl<'a> Meshes<'a> {
    pub fn new(
        layer: &'a Layer,
        poses: &'a [Arc<Mesh>],
        stage: Stage,
        sorts: bool,
        view: &'a View,
        lighting: Lighting<'a>,
    ) -> Self {
        let (has_clear_vertices, bins) = (has_clear_vertices(layer), Bins(Vec::new()));
        let mut meshes = Self { layer, poses, view, stage, has_clear_vertices, lighting, bins };
        let bounds = poses.iter().map(|pose| pose.bounds()).fold(Bounds::EMPTY, Bounds::union);
        let order = sorts.then(|| back_to_front(layer, view, 0..layer.count));
        let row = |index: usize| order.as_ref().map_or(index, |keys| keys[index] as u32 as usize);
        let rows = (0..layer.count).into_par_iter().map(row);
        let rows = rows.filter(|&row| match stage {
            Stage::OpaqueMesh => is_opaque(layer, row),
            _ => has_clear_vertices || !is_opaque(layer, row),
        });
        let spans: Vec<_> = rows.filter_map(|row| meshes.span(row, bounds)).collect();
        meshes.bins = Bins::new(view.size.y, spans.into_iter());
        meshes
    }

    /// How an instance is turned in the camera's axes, and how its vertices are placed in them.
    fn placing(&self, row: usize) -> (Mat3, Mat4) {
        let turn = self.view.turn * Mat3::from_quat(self.layer.orientation(row));
        let mut local = Mat4::from_mat3(turn * self.layer.width(row));
        local.w_axis = self.view.local(self.layer.position(row)).extend(1.0);
        (turn, local)
    }

    /// The rows of pixels that an instance may touch.
    fn span(&self, row: usize, bounds: Bounds) -> Option<(u32, f32, f32)> {
        let projection = self.view.projection * self.placing(row).1;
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
            let (turn, local) = self.placing(row);
            let projection = self.view.projection * local;
            let (pose, share) = self.layer.pose(row, self.poses.len());
            let (mesh, next) = (&*self.poses[pose], &*self.poses[(pose + 1) % self.poses.len()]);
            let (positions, next_positions) = (mesh.positions(), next.positions());
            let position = |v: usize| positions[v] + (next_positions[v] - positions[v]) * share;

            projected.clear();
            projected.extend((0..positions.len()).map(|vertex| {
                let clip = projection * position(vertex).extend(1.0);
                let outside = u8::from(clip.y < top * clip.w)
                    | u8::from(clip.y > bottom * clip.w) << 1
                    | u8::from(clip.z > clip.w) << 2;
                (clip, outside)
            }));

            let colour = self.layer.premultiplied(row);
            for &[a, b, c] in mesh.triangles() {
                let vertices = [a as usize, b as usize, c as usize];
                let [a, b, c] = vertices;
                let (a, b, c) = (&projected[a], &projected[b], &projected[c]);
                if a.1 & b.1 & c.1 != 0 {
                    continue;
                }
                let mut alphas = Vec3::ONE;
                if let Some(colours) = mesh.colours().filter(|_| self.has_clear_vertices) {
                    alphas = Vec3::from(vertices.map(|vertex| colours[vertex].w)).saturate();
                    let opaque = is_opaque(self.layer, row) && alphas == Vec3::ONE;
                    if opaque != opaque_stage || alphas == Vec3::ZERO {
                        continue;
                    }
                }
                // Most triangles of a small instance fall between the samples, and never need it.
                let surface = LazyCell::new(|| {
                    let [a, b, c] = vertices.map(position);
                    let face = (b - a).normalize_or_zero().cross(c - a).normalize_or(Vec3::Z);
                    let places = [a, b, c].map(|corner| local.transform_point3(corner));
                    let normals = vertices.map(|vertex| match mesh.normals().zip(next.normals()) {
                        Some((now, next)) if now[vertex].dot(face).abs() > CREASE => {
                            let normal = now[vertex].lerp(next[vertex], share);
                            turn * normal * normal.dot(face).signum()
                        }
                        _ => turn * face,
                    });
                    [places, normals].map(|[a, b, c]| Mat3::from_cols(a, b, c))
                });
                let shade = |weights: Vec3, front: bool| {
                    let [places, normals] = &*surface;
                    let normal = (*normals * weights).normalize_or(Vec3::Z);
                    let painted = mesh.colours().map_or(Vec4::ONE, |colours| {
                        let [a, b, c] = vertices.map(|vertex| colours[vertex].truncate());
                        let alpha = 1.0 - (1.0 - alphas).dot(weights);
                        (Mat3::from_cols(a, b, c) * (weights * alphas)).extend(alpha)
                    });
                    let normal = if front { normal } else { -normal };
                    let mut shaded = colour * painted;
                    if !self.layer.unlit {
                        shaded = self.lighting.shade(shaded, *places * weights, normal, self.view);
                    }
                    if self.layer.additive { shaded.with_w(0.0) } else { shaded }
                };
                let corners = [(a.0, Vec3::X), (b.0, Vec3::Y), (c.0, Vec3::Z)];
                let corners = corners.map(|(clip, weights)| Corner { clip, weights });
                match (a.1 | b.1 | c.1) & 4 {
                    0 => triangle::fill(band, &corners, &shade),
                    _ => triangle::cut_and_fill(band, &corners, &shade),
                }
            }
        }
    }
}
