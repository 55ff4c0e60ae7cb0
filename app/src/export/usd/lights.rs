//! The graph's own lights, as UsdLux prims.

use std::f32::consts::PI;
use std::io;

use floe_nodes::scene::{Bounds, Light};
use glam::{Quat, Vec3};

use super::camera::{number, tuple};
use super::prim::Sampler;

/// The prim's type.
pub(super) fn kind(light: &Light) -> &'static str {
    match light {
        Light::Sun { .. } => "DistantLight",
        Light::Point { .. } => "SphereLight",
        Light::Ambient { .. } => "DomeLight",
    }
}

/// A white surface gives back 1 / π of the light that falls on it, and a ball whose intensity is
/// shared out over its area shows a quarter of that area.
pub(super) fn sample(mut out: Sampler, light: &Light) -> io::Result<()> {
    let (colour, shadows) = match *light {
        Light::Sun { towards, colour, shadows } => {
            out.fix(&[
                r#"uniform token[] xformOpOrder = ["xformOp:orient"]"#,
                "bool inputs:normalize = 1",
            ]);
            let [x, y, z, w] = Quat::from_rotation_arc(Vec3::Z, towards).to_array();
            out.text("quatf xformOp:orient", &tuple(&[w, x, y, z]))?;
            (colour * PI, shadows)
        }
        Light::Point { position, colour, radius, shadows } => {
            out.fix(&[
                r#"uniform token[] xformOpOrder = ["xformOp:translate"]"#,
                "bool inputs:normalize = 1",
            ]);
            out.text("double3 xformOp:translate", &tuple(&position.to_array()))?;
            out.text("float inputs:radius", &number(radius))?;
            out.extent(Bounds { min: Vec3::splat(-radius), max: Vec3::splat(radius) })?;
            (colour * 4.0 * PI, shadows)
        }
        Light::Ambient { sky, ground } => (sky.midpoint(ground), true),
    };
    let intensity = colour.max_element();
    let hue = if intensity > 0.0 { colour / intensity } else { Vec3::ONE };
    out.text("float inputs:intensity", &number(intensity))?;
    out.text("color3f inputs:color", &tuple(&hue.to_array()))?;
    out.text("bool inputs:shadow:enable", if shadows { "1" } else { "0" })
}
