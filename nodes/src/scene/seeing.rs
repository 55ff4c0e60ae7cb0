//! Looking at a scene in a picture of some size: from where, and at what a pixel points.

use glam::{Vec2, Vec3};

use super::{Bounds, Camera, Scene, Shape, View};

impl Scene {
    /// The graph's camera, or else one that shows `bounds`. Either stands so that cells are a whole
    /// number of pixels wide.
    pub fn camera_for(&self, size: Vec2, bounds: Bounds, flat: bool) -> Camera {
        let mut camera = self.camera.unwrap_or_else(|| Camera::framing(bounds, flat));
        if !self.layers.iter().any(|layer| layer.shape == Shape::Cell) {
            return camera;
        }
        if self.camera.is_none() && flat {
            // Snapping leaves margin enough.
            camera.extent = bounds.size().truncate().max(Vec2::ONE);
        }
        camera.snapped(size)
    }

    /// What a pixel shows, for a click: the XY plane in 2D; in 3D a mesh, or else the ground.
    pub fn point_at(&self, view: &View, pixel: Vec2) -> Vec3 {
        if view.camera.is_flat() {
            return view.unproject(pixel, Vec3::ZERO).with_z(0.0);
        }
        let (eye, direction) = view.ray(pixel);
        let to_ground = (self.ground_height - eye.y) / direction.y;
        let to_ground = Some(to_ground).filter(|distance| distance.is_finite() && *distance > 0.0);
        match self.first_hit(eye, direction).or(to_ground) {
            Some(distance) => eye + direction * distance,
            None => view.unproject(pixel, view.camera.target),
        }
    }

    /// How far a ray goes before it meets a solid mesh of the scenery.
    pub fn first_hit(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let scenery = self.layers.iter().filter(|layer| layer.count == 1 && layer.tint.w >= 1.0);
        let hits = scenery.filter_map(|layer| match &layer.shape {
            Shape::Mesh(poses) if layer.position(0) == Vec3::ZERO => {
                poses.first()?.raycast(origin, direction, f32::INFINITY)
            }
            _ => None,
        });
        hits.map(|hit| hit.distance).min_by(f32::total_cmp)
    }
}
