//! Meshes and their instances: posed, placed, projected, and handed on triangle by triangle.

use std::cell::LazyCell;
use std::sync::Arc;

use floe_graph_core::geometry::{Bounds, Mesh};
use floe_nodes::scene::{Layer, View};
use glam::{Mat3, Mat4, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::light::{Shadows, light};
use super::triangle::{self, Corner};
use super::{Band, Bins};

/// The cosine of the angle from its face past which a vertex normal is taken to straddle a crease.
const CREASE: f32 = 0.75;

pub(super) struct Meshes<'a> {
    layer: &'a Layer,
    poses: &'a [Arc<Mesh>],
    view: &'a View,
    bins: Bins,
}

impl<'a> Meshes<'a> {
    pub fn new(layer: &'a Layer, poses: &'a [Arc<Mesh>], view: &'a View) -> Self {
        let mut meshes = Self { layer, poses, view, bins: Bins(Vec::new()) };
        let bounds = poses.iter().map(|pose| pose.bounds()).fold(Bounds::EMPTY, Bounds::union);
        let rows = (0..layer.count).into_par_iter();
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
        (max.x >= 0.0 && min.x <= self.view.size.x).then_some((
            row as u32,
            min.y - 1.0,
            max.y + 1.0,
        ))
    }

    pub fn draw(&self, band: &mut Band, shadows: Option<&Shadows>) {
        let (top, bottom) = (band.rows.start as f32, band.rows.end as f32);
        let mut projected: Vec<(Vec4, u8)> = Vec::new();
        for &row in &self.bins.0[band.index] {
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
                        (Mat3::from_cols(a, b, c) * weights).extend(1.0)
                    });
                    let normal = if front { normal } else { -normal };
                    let mut shaded = colour * painted;
                    if !self.layer.unlit {
                        let lit = shadows.map_or(1.0, |map| map.lit(*places * weights, normal));
                        shaded = light(shaded, normal, self.view.turn.y_axis, lit);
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
