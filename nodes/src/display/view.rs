//! The camera and the background. Where there are several, the last to run counts.

use floe_graph_core::import::read_camera;

use super::publishing;
use crate::prelude::*;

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
    publishing("camera", node)
}

pub fn camera_2d() -> NodeType {
    let node = NodeType::new("camera_2d", "2D Camera", "Shows a rectangle of the XY plane, all of it in a picture of any shape. Later draw nodes and later particles lie over earlier ones.")
        .aliases(&["Stage"])
        .input(Port::vector("centre", "The middle of the rectangle."))
        .input(Port::scalar("width", "Of the rectangle.").default(16))
        .input(Port::scalar("height", "Of the rectangle.").default(9));
    publishing("camera_2d", node)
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
        let camera = cx.ready(Type::Geometry, camera)?;
        cx.publish("camera_from_file", [("camera", camera)])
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
    publishing("background", node)
}
