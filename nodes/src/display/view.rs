//! The camera and the background. Where there are several, the last to run counts.

use std::sync::Arc;

use floe_graph_core::io::import::{self, read_camera};
use glam::{Vec2, Vec3};

use crate::prelude::*;
use crate::scene::{Camera, Showing};

pub fn camera() -> NodeType {
    let node = NodeType::new(
        "camera",
        "Camera",
        "Where a 3D effect is seen from. With no camera, a picture frames the whole effect.",
    )
    .input(Port::vector("position", "The eye.").default([3, 2, 6]))
    .input(Port::vector("target", "The point in the middle of the picture."))
    .input(
        Port::scalar("field_of_view", "From the bottom of the picture to the top.")
            .label("Field of View")
            .default(35)
            .range(5, 120)
            .unit("°"),
    )
    .input(Port::bool(
        "orthographic",
        "No perspective: everything is as large as it would be at the target.",
    ));
    node.executes().lower(|cx| {
        let mut node = Showing::default();
        let (eye, target) = (node.once(cx, "position")?, node.once(cx, "target")?);
        let fov = node.once::<f32>(cx, "field_of_view")?;
        let parallel = node.once(cx, "orthographic")?;
        node.show(cx, move |canvas| {
            let fov = canvas.get(&fov).filter(|fov| fov.is_finite())?;
            let mut camera = Camera::looking(canvas.get(&eye)?, canvas.get(&target)?, fov);
            if canvas.get(&parallel)? {
                camera = Camera::orthographic(camera.target, camera.rotation, camera.extent);
            }
            canvas.scene.camera = Some(camera);
            Some(())
        })
    })
}

pub fn camera_2d() -> NodeType {
    let node = NodeType::new("camera_2d", "2D Camera", "Shows a rectangle of the XY plane, all of it in a picture of any shape. Later draw nodes and later particles lie over earlier ones.")
        .aliases(&["Stage"])
        .input(Port::vector("centre", "The middle of the rectangle."))
        .input(Port::scalar("width", "Of the rectangle.").least(0).default(16))
        .input(Port::scalar("height", "Of the rectangle.").least(0).default(9));
    node.executes().lower(|cx| {
        let mut node = Showing::default();
        let centre = node.once::<Vec3>(cx, "centre")?;
        let (width, height) = (node.once(cx, "width")?, node.once(cx, "height")?);
        node.show(cx, move |canvas| {
            let extent = Vec2::new(canvas.get(&width)?, canvas.get(&height)?).abs();
            canvas.scene.camera = Some(Camera::flat(canvas.get(&centre)?.truncate(), extent));
            Some(())
        })
    })
}

pub fn camera_from_file() -> NodeType {
    NodeType::new(
        "camera_from_file",
        "Camera from File",
        "Looks through the first camera of a glTF file, to match a shot from another program.",
    )
    .input(Port::path("path", "A .gltf or .glb file."))
    .executes()
    .lower(|cx| {
        let camera = cx.load("path", read_camera)?;
        let mut node = Showing::default();
        let camera = node.made::<Arc<import::Camera>>("camera", cx.ready(Type::Geometry, camera)?);
        node.show(cx, move |canvas| {
            canvas.scene.camera = Some((*canvas.get(&camera)?).into());
            Some(())
        })
    })
}

pub fn background() -> NodeType {
    let node = NodeType::new("background", "Background", "What lies behind the effect.")
        .aliases(&["World", "Ground Grid", "Pixel Art"])
        .input(
            Port::colour("colour", "With an alpha of 0, pictures are transparent.")
                .default([0.008, 0.009, 0.013, 1.0]),
        )
        .input(Port::bool("ground", "Whether a 3D picture shows a grid on the ground."))
        .input(Port::scalar("ground_height", "Where the ground is along Y."))
        .input(Port::bool("crisp", "No anti-aliasing and no smoothing of sprites, for pixel art."));
    node.executes().lower(|cx| {
        let mut node = Showing::default();
        let (colour, crisp) = (node.once(cx, "colour")?, node.once(cx, "crisp")?);
        let (ground, height) = (node.once(cx, "ground")?, node.once(cx, "ground_height")?);
        node.show(cx, move |canvas| {
            canvas.scene.background = canvas.get(&colour)?;
            canvas.scene.crisp = canvas.get(&crisp)?;
            canvas.scene.ground = canvas.get(&ground)?;
            canvas.scene.ground_height = canvas.get(&height)?;
            Some(())
        })
    })
}
