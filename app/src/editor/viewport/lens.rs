//! Between points of the window and points of the scene.

use eframe::egui::{Pos2, Rect, vec2};
use floe_nodes::scene::{Camera, Scene, View};
use glam::{Vec2, Vec3};

use super::voxels;
use crate::editor::player::{Particle, Snapshot, positions};

/// How near a click must be to a particle, in points, unless the particle is larger.
const REACH: f32 = 12.0;
/// The same where there is a voxel to be picked instead.
const CLOSE: f32 = 4.0;

#[derive(Clone, Copy)]
pub struct Lens {
    pub camera: Camera,
    pub rect: Rect,
    view: View,
}

impl Lens {
    pub fn new(camera: Camera, rect: Rect) -> Self {
        Self { camera, rect, view: camera.view(Vec2::new(rect.width(), rect.height())) }
    }

    fn local(&self, pointer: Pos2) -> Vec2 {
        Vec2::new(pointer.x - self.rect.left(), pointer.y - self.rect.top())
    }

    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let seen = self.view.project(point).filter(|seen| seen.is_finite())?;
        Some(self.rect.min + vec2(seen.x, seen.y))
    }

    /// The point under the pointer that is as far away as `depth_of`.
    pub fn unproject(&self, pointer: Pos2, depth_of: Vec3) -> Vec3 {
        self.view.unproject(self.local(pointer), depth_of)
    }

    pub fn points_per_unit(&self, at: Vec3) -> f32 {
        self.view.pixels_per_unit(at)
    }

    /// The point of a plane that is under the pointer. `None` if it is seen edge on, or behind.
    pub fn on_plane(&self, pointer: Pos2, origin: Vec3, normal: Vec3) -> Option<Vec3> {
        let (eye, direction) = self.view.ray(self.local(pointer));
        let (facing, distance) = (direction.dot(normal), (origin - eye).dot(normal));
        let is_ahead = distance / facing > 0.0 || !self.camera.sight().perspective;
        (facing.abs() > 0.02 && is_ahead).then(|| eye + direction * (distance / facing))
    }

    /// How far along a line the pointer is.
    pub fn along(&self, pointer: Pos2, origin: Vec3, axis: Vec3) -> Option<f32> {
        let normal = self.sight_to(origin).reject_from(axis).try_normalize()?;
        Some((self.on_plane(pointer, origin, normal)? - origin).dot(axis))
    }

    /// The direction in which a point is seen.
    pub fn sight_to(&self, point: Vec3) -> Vec3 {
        self.view.ray(self.view.project(point).unwrap_or(self.view.middle)).1
    }

    /// What the pointer is on: the XY plane in 2D; in 3D a mesh, or else the ground.
    pub fn surface(&self, pointer: Pos2, list: &Scene) -> Vec3 {
        list.point_at(&self.view, self.local(pointer))
    }

    /// Whether a mesh is in front of a point that is seen at `seen`.
    pub fn hides(&self, point: Vec3, seen: Pos2, list: &Scene) -> bool {
        let (eye, direction) = self.view.ray(self.local(seen));
        let allowance = REACH / self.points_per_unit(point);
        let is_in_front = |hit| hit + allowance < eye.distance(point);
        !self.camera.is_flat() && list.first_hit(eye, direction).is_some_and(is_in_front)
    }

    /// The visible particle nearest to the pointer, or else the voxel that shows under it.
    pub fn pick(&self, pointer: Pos2, shown: &Snapshot) -> Option<Particle> {
        let voxel = self.voxel(pointer, shown);
        self.particle(pointer, shown, if voxel.is_some() { CLOSE } else { REACH }).or(voxel)
    }

    fn voxel(&self, pointer: Pos2, shown: &Snapshot) -> Option<Particle> {
        let ((eye, direction), is_flat) =
            (self.view.ray(self.local(pointer)), self.camera.is_flat());
        let reach = shown.list.first_hit(eye, direction).filter(|_| !is_flat).unwrap_or(f32::MAX);
        // Of two at one depth, the later lies over the earlier.
        let layers = shown.list.layers.iter().rev();
        let seen = layers.filter_map(|layer| voxels::seen(layer, eye, direction, reach));
        let (field, point) =
            seen.min_by(|a, b| a.1.dot(direction).total_cmp(&b.1.dot(direction)))?;
        let cloud = shown.state.cloud(field)?;
        let lattice = cloud.lattice()?;
        let row = lattice.row(lattice.place_at(point)?);
        Some(Particle { cloud: field.into(), id: *cloud.ids().get(row)? })
    }

    fn particle(&self, pointer: Pos2, shown: &Snapshot, reach: f32) -> Option<Particle> {
        let mut near = Vec::new();
        for cloud in shown.state.clouds() {
            let (sizes, position) = (cloud.floats("size"), positions(cloud));
            // Of a field, only the voxels that are drawn as something, such as an arrow.
            let drawn = shown.list.layers.iter().filter_map(|layer| layer.particles.as_ref());
            let drawn = drawn.filter(|members| cloud.is_field() && members.cloud == cloud.name());
            let drawn = drawn.flat_map(|of| (0..of.rows.count()).map(|row| of.rows.at(row)));
            for row in (0..if cloud.is_field() { 0 } else { cloud.len() }).chain(drawn) {
                let point = position(row);
                let Some(seen) = self.project(point) else { continue };
                let size = sizes.map_or(0.0, |[sizes]| sizes[row]);
                let distance = seen.distance(pointer);
                if distance < reach.max(0.7 * size * self.points_per_unit(point)) {
                    near.push((distance, point, seen, cloud, row));
                }
            }
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (.., cloud, row) =
            near.into_iter().find(|&(_, point, seen, ..)| !self.hides(point, seen, &shown.list))?;
        Some(Particle { cloud: cloud.name().into(), id: cloud.ids()[row] })
    }

    /// Drops the digits that are finer than a pixel, which would only clutter the file.
    pub fn round(&self, value: f32, near: Vec3) -> f64 {
        let digits = self.points_per_unit(near).log10().ceil().clamp(0.0, 9.0);
        let scale = 10f64.powi(digits as i32);
        (f64::from(value) * scale).round() / scale + 0.0
    }

    pub fn round_point(&self, point: Vec3) -> [f64; 3] {
        point.to_array().map(|value| self.round(value, point))
    }
}
