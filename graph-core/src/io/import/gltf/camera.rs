//! A glTF file's camera.

use glam::{Mat3, Quat, Vec3};

use super::file::{item, parse};
use super::hierarchy::Hierarchy;
use crate::io::error::{Result, refuse};

/// Where a file's camera stands, unanimated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    /// The camera looks down its own -Z, with +Y up.
    pub rotation: Quat,
    pub lens: Lens,
    /// It sees nothing nearer than this along its -Z. At least 0.
    pub near: f32,
    /// Nor anything further than this, which is above `near` and may be infinite.
    pub far: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// In radians.
    Perspective { vertical_fov: f32 },
    /// In the scene's units.
    Orthographic { height: f32 },
}

/// The first camera in the default scene.
pub fn read_camera(bytes: &[u8]) -> Result<Camera> {
    let file = parse(bytes)?;
    let (root, hierarchy) = (&file.root, Hierarchy::new(&file)?);
    let (node, camera) = (hierarchy.shown.iter())
        .find_map(|&node| Some((node, root.nodes[node].camera?)))
        .ok_or("it has no camera; export it with cameras included")?;
    let camera = item(&root.cameras, camera, "camera")?;
    let (lens, near, far) = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) if lens.yfov > 0.0 && lens.yfov < std::f32::consts::PI => {
            let far = lens.zfar.unwrap_or(f32::INFINITY);
            (Lens::Perspective { vertical_fov: lens.yfov }, lens.znear, far)
        }
        (_, Some(lens)) if lens.ymag.is_normal() => {
            (Lens::Orthographic { height: 2.0 * lens.ymag.abs() }, lens.znear, lens.zfar)
        }
        _ => return Err("its camera has no usable lens".into()),
    };
    if !(0.0..far).contains(&near) {
        refuse!("its camera sees from {near} to {far}, which leaves nothing in view");
    }
    // A parent may scale or shear the camera, which glTF says to ignore.
    let world = hierarchy.place(&hierarchy.rest)[node];
    let back = world.transform_vector3(Vec3::Z).normalize();
    let right = world.transform_vector3(Vec3::Y).cross(back).normalize();
    let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
    let position = Vec3::from(world.translation);
    if !rotation.is_finite() || !position.is_finite() {
        return Err("its camera is scaled to nothing, or is infinitely far away".into());
    }
    Ok(Camera { position, rotation, lens, near, far })
}
