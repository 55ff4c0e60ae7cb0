//! Pictures, to be read at a mesh's UVs.

use super::kernels::SampleImage;
use floe_graph_core::geometry::image::Edge;
use floe_graph_core::io::picture;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![from_file(), sample()]
}

fn from_file() -> NodeType {
    NodeType::new("image_from_file", "Image from File", "Reads a PNG or JPEG picture.")
        .aliases(&["Texture", "Picture", "Bitmap"])
        .duty(Duty::Opens(&["png", "jpg", "jpeg"]))
        .input(Port::path("path", "The file."))
        .output(Port::image("image", "The picture."))
        .lower(|cx| {
            let image = cx.load("path", picture::read)?;
            let image = cx.ready(Type::Image, image)?;
            cx.result(image)
        })
}

fn sample() -> NodeType {
    NodeType::new("sample_image", "Sample Image", "A picture's colour at a point.")
        .aliases(&["Texture Map", "Image Texture", "Color Map"])
        .input(Port::image("image", "The picture."))
        .input(
            Port::vector(
                "uv",
                "From 0, 0 at the bottom left to 1, 1 at the top right: wire Read Location's UV.",
            )
            .label("UV"),
        )
        .input(Port::choice(
            "edge",
            &["repeat", "clamp", "transparent"],
            "What lies outside the picture.",
        ))
        .input(Port::bool("smooth", "Blend the four nearest pixels.").default(true))
        .output(Port::colour("colour", "In linear light."))
        .output(Port::scalar("brightness", "The mean of red, green and blue, times alpha."))
        .lower(|cx| {
            let edge = match &*cx.text("edge")? {
                "clamp" => Edge::Clamp,
                "transparent" => Edge::Transparent,
                _ => Edge::Repeat,
            };
            let kernel = SampleImage { edge, smooth: cx.fixed("smooth")? };
            let (image, [u, v, _]) = (cx.resource("image")?, cx.vector("uv")?.vars());
            let colour @ [red, green, blue, alpha] = cx.call(kernel, &[image, u, v]).map(Scalar);
            cx.output("colour", Colour(colour))?;
            cx.output("brightness", (red + green + blue) / 3.0 * alpha)
        })
}
