//! The camera, with a film as wide as the picture.

use std::io;

use floe_nodes::scene::Sight;

use super::prim::Sampler;
use super::take::Take;

/// 36 mm. USD measures films and lenses in tenths of a unit, and a unit is a metre.
const FILM: f32 = 0.36;
/// Stands for a far plane at infinity, in distances to the target.
const FAR: f32 = 1e4;

/// Each camera's name, and the steps in a unit by which it measures an orthographic view. Blender
/// takes those for whole units, and so would see ten times too much through the first.
pub(super) const CAMERAS: [(&str, f32); 2] = [("Camera", 10.0), ("BlenderCamera", 1.0)];

pub(super) fn sample(mut out: Sampler, take: &Take, steps: f32) -> io::Result<()> {
    let view = take.view();
    let Sight { eye, near, far, perspective } = view.camera.sight();
    let (seen, distance) = (view.size / view.scale, eye.distance(view.camera.target));
    let film = if perspective { FILM * seen / seen.x } else { steps * seen };
    let far = if far.is_finite() { far } else { FAR * distance.max(near) };
    let ([x, y, z, w], [r, g, b, a]) =
        (view.camera.rotation.to_array(), take.scene().background.to_array());
    let projection = if perspective { "\"perspective\"" } else { "\"orthographic\"" };
    out.fix(&[r#"uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]"#]);
    for (declaration, value) in [
        ("double3 xformOp:translate", tuple(&eye.to_array())),
        ("quatf xformOp:orient", tuple(&[w, x, y, z])),
        ("token projection", projection.into()),
        ("float horizontalAperture", number(film.x)),
        ("float verticalAperture", number(film.y)),
        ("float focalLength", number(FILM * distance / seen.x)),
        ("float2 clippingRange", tuple(&[near, far])),
        ("color4f floe:background", tuple(&[r, g, b, a])),
    ] {
        out.text(declaration, &value)?;
    }
    // A lens is a tenth as wide in the scene's units as its focal length over its f-number.
    let (aperture, focus) = (view.camera.aperture, view.camera.focus);
    let stop = if aperture > 0.0 { FILM * distance / seen.x / 10.0 / aperture } else { 0.0 };
    out.text("float fStop", &number(stop))?;
    out.text("float focusDistance", &number(if focus > 0.0 { focus } else { distance }))?;
    Ok(())
}

pub(super) fn number(value: f32) -> String {
    format!("{value:?}").to_lowercase()
}

pub(super) fn tuple(parts: &[f32]) -> String {
    format!("({})", Vec::from_iter(parts.iter().copied().map(number)).join(", "))
}
