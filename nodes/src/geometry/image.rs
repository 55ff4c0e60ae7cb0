//! Pictures, to be read at a mesh's UVs.

use floe_graph_core::geometry::image::{Edge, Image};
use floe_graph_core::io::picture;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![from_file(), sample()]
}

fn from_file() -> NodeType {
    let node = NodeType::new("image_from_file", "Image from File", "Reads a PNG or JPEG picture.");
    let node = node.aliases(&["Texture", "Picture", "Bitmap"]);
    let node = &mut node.duty(Duty::Opens(&["png", "jpg", "jpeg"]));
    let path = Port::path("path", "The file.").input(node);
    let image = Port::image("image", "The picture.").output(node);
    let size = Port::vector("size", "Its width and height in pixels, as X and Y.").output(node);
    node.lowers(move |cx| {
        let picture = cx.load(path, picture::read)?;
        size.give(cx, Vector::from([picture.width() as f32, picture.height() as f32, 0.0]))?;
        cx.ready(picture).and_then(|picture| image.give(cx, picture))
    })
}

fn sample() -> NodeType {
    let node = NodeType::new("sample_image", "Sample Image", "A picture's colour at a point.");
    let node = &mut node.aliases(&["Texture Map", "Image Texture", "Color Map"]);
    let image = Port::image("image", "The picture.").input(node);
    let about = "From 0, 0 at the bottom left to 1, 1 at the top right: wire Read Location's UV.";
    let uv = Port::vector("uv", about).label("UV").input(node);
    let about = "What lies outside the picture.";
    let edge = Port::choice("edge", &["repeat", "clamp", "transparent"], about).input(node);
    let smooth = Port::bool("smooth", "Blend the four nearest pixels.").default(true).fixed(node);
    let colour = Port::colour("colour", "In linear light.").output(node);
    let about = "The mean of red, green and blue, times alpha.";
    let brightness = Port::scalar("brightness", about).output(node);
    node.lowers(move |cx| {
        let edge = match &*edge.read(cx)? {
            "clamp" => Edge::Clamp,
            "transparent" => Edge::Transparent,
            _ => Edge::Repeat,
        };
        let (smooth, image, Vector([u, v, _])) = (smooth, image, uv).read(cx)?;
        let found @ Colour([red, green, blue, alpha]) =
            cx.call(SampleImage { edge, smooth }, (image, u, v));
        colour.give(cx, found)?;
        brightness.give(cx, (red + green + blue) / 3.0 * alpha)
    })
}

#[derive(Hash)]
struct SampleImage {
    edge: Edge,
    smooth: bool,
}

impl Kernel for SampleImage {
    type Takes = (Shared<Image>, Scalar, Scalar);
    type Gives = Colour;

    fn run(&self, lanes: Lanes<Self>) {
        let sample = if self.smooth { Image::bilinear } else { Image::nearest };
        lanes.each_live(|(image, u, v)| sample(&image, u, v, self.edge));
    }
}
