//! The camera and the background. Where there are several, the last to run counts.

use floe_graph_core::io::import::read_camera;
use glam::Vec2;

use crate::prelude::*;
use crate::scene::{Camera, Showing};

pub fn camera() -> NodeType {
    let about =
        "Where a 3D effect is seen from. With no camera, a picture frames the whole effect.";
    let node = &mut NodeType::new("camera", "Camera", about);
    let position = Port::vector("position", "The eye.").default([3, 2, 6]).per_step(node);
    let target = Port::vector("target", "The point in the middle of the picture.").per_step(node);
    let about = "From the bottom of the picture to the top.";
    let field_of_view = Port::scalar("field_of_view", about).label("Field of View");
    let field_of_view = field_of_view.default(35).range(5, 120).unit("°").per_step(node);
    let about = "No perspective: everything is as large as it would be at the target.";
    let orthographic = Port::bool("orthographic", about).per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let (eye, target) = (showing.once(cx, position)?, showing.once(cx, target)?);
        let fov = showing.once(cx, field_of_view)?;
        let parallel = showing.once(cx, orthographic)?;
        showing.show(cx, move |canvas| {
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
    let about = "Shows a rectangle of the XY plane, all of it in a picture of any shape. Later \
        draw nodes and later particles lie over earlier ones.";
    let node = &mut NodeType::new("camera_2d", "2D Camera", about).aliases(&["Stage"]);
    let centre = Port::vector("centre", "The middle of the rectangle.").per_step(node);
    let width = Port::scalar("width", "Of the rectangle.").least(0).default(16).per_step(node);
    let height = Port::scalar("height", "Of the rectangle.").least(0).default(9).per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let centre = showing.once(cx, centre)?;
        let (width, height) = (showing.once(cx, width)?, showing.once(cx, height)?);
        showing.show(cx, move |canvas| {
            let extent = Vec2::new(canvas.get(&width)?, canvas.get(&height)?).abs();
            canvas.scene.camera = Some(Camera::flat(canvas.get(&centre)?.truncate(), extent));
            Some(())
        })
    })
}

pub fn camera_from_file() -> NodeType {
    let about =
        "Looks through the first camera of a glTF file, to match a shot from another program.";
    let node = &mut NodeType::new("camera_from_file", "Camera from File", about);
    let path = Port::path("path", "A .gltf or .glb file.").input(node);
    node.runs(move |cx| {
        let camera = cx.load(path, read_camera)?;
        let mut showing = Showing::default();
        let camera = showing.made("camera", cx.ready(camera)?);
        showing.show(cx, move |canvas| {
            canvas.scene.camera = Some((*canvas.get(&camera)?).into());
            Some(())
        })
    })
}

pub fn background() -> NodeType {
    let node = &mut NodeType::new("background", "Background", "What lies behind the effect.")
        .aliases(&["World", "Ground Grid", "Pixel Art"]);
    let about = "With an alpha of 0, pictures are transparent.";
    let colour = Port::colour("colour", about).default([0.008, 0.009, 0.013, 1.0]).per_step(node);
    let ground =
        Port::bool("ground", "Whether a 3D picture shows a grid on the ground.").per_step(node);
    let ground_height =
        Port::scalar("ground_height", "Where the ground is along Y.").per_step(node);
    let crisp = Port::bool("crisp", "No anti-aliasing and no smoothing of sprites, for pixel art.")
        .per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let (colour, crisp) = (showing.once(cx, colour)?, showing.once(cx, crisp)?);
        let (ground, height) = (showing.once(cx, ground)?, showing.once(cx, ground_height)?);
        showing.show(cx, move |canvas| {
            canvas.scene.background = canvas.get(&colour)?;
            canvas.scene.crisp = canvas.get(&crisp)?;
            canvas.scene.ground = canvas.get(&ground)?;
            canvas.scene.ground_height = canvas.get(&height)?;
            Some(())
        })
    })
}
