//! Where the key light's shadow map lies. Opaque meshes and solid particles cast shadows, and
//! meshes receive them.

use floe_nodes::scene::{Camera, Layer, View};
use glam::{Mat4, Quat, Vec2, Vec3, vec3};

use super::order::Stage;

/// Towards the key light, in the camera's axes: it turns with the camera.
pub(super) const KEY: Vec3 = vec3(-0.48, 0.64, 0.6);

pub(super) struct Lamp {
    /// The scene as the light sees it, on a square map.
    pub view: View,
    /// From the camera's axes to the map's pixels and depth.
    pub from_camera: Mat4,
}

impl Lamp {
    /// `None` if nothing could receive a shadow. The map follows the camera alone, so shadows do
    /// not shimmer as things move, and has about the picture's own resolution, up to a side
    /// of `largest` pixels.
    pub fn new(view: &View, staged: &[(Stage, Layer)], largest: u32) -> Option<Self> {
        let receives =
            |(stage, layer): &(Stage, Layer)| *stage == Stage::OpaqueMesh && !layer.unlit;
        if view.camera.is_flat() || !staged.iter().any(receives) {
            return None;
        }
        let pixels = 1.1 * view.size.length();
        let turn = Quat::from_rotation_arc(Vec3::Z, KEY);
        let (target, rotation) = (view.camera.target, view.camera.rotation * turn);
        let camera = Camera::orthographic(target, rotation, Vec2::splat(pixels / view.scale));
        let view =
            camera.view(Vec2::splat(pixels.round().clamp(512.0, 4096.0).min(largest as f32)));
        Some(Self { view, from_camera: view.projection * Mat4::from_quat(turn.inverse()) })
    }

    pub fn casts(stage: Stage) -> bool {
        stage <= Stage::Solid
    }
}
