//! The zone that a picture covers.
//!
//! Coordinates have their origin in the picture's middle, and its width as their unit.

use floe_graph_core::base::hash;
use floe_graph_core::geometry::image::{Image, PixelChooser, linear_to_srgb};

use super::{centre, rotation, source_and_test};
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "The opaque or bright pixels of a picture in the XY plane. As a test it ignores \
        depth.";
    let aliases = ["Emit from Image", "BitmapDataZone", "GreyscaleZone", "Mask", "Logo"];
    let node = &mut NodeType::new("bitmap_zone", "Bitmap Zone", about).aliases(&aliases);
    let image = Port::image("image", "The picture.").per_step(node);
    let centre = centre().input(node);
    let about = "Along X. The height follows from the picture's shape.";
    let width = Port::scalar("width", about).least(0).default(2).range(0, 20).input(node);
    let rotation = rotation().input(node);
    let about = "What a pixel needs to belong. Random points come more often where there is more \
        of it.";
    let by = Port::choice("by", &["alpha", "brightness", "darkness"], about).input(node);
    let about = "A pixel with no more than this does not belong.";
    let threshold = Port::scalar("threshold", about).least(0).range(0, 1).per_step(node);
    let (position, point, inside) = source_and_test(node);
    let colour = Port::colour("colour", "The picture's colour at the random point.").output(node);
    node.lowers(move |cx| {
        let by = match &*by.read(cx)? {
            "alpha" => MakeStencil::Alpha,
            "brightness" => MakeStencil::Brightness,
            _ => MakeStencil::Darkness,
        };
        let stencil = (image, threshold).read(cx).and_then(|given| cx.build(by, given))?;
        let (centre, rotation, width) = (centre, rotation, width).read(cx)?;

        let arguments = (stencil, random::bits(cx, false).0);
        let (x, y, tint): (Scalar, Scalar, Colour) =
            cx.query("ChoosePixel", arguments, |(stencil, bits)| stencil.choose(bits));
        point.give(cx, centre + rotation.rotate(Vector([x, y, 0.0.into()]) * width))?;
        colour.give(cx, tint)?;

        let Vector([x, y, _]) = rotation.inverse().rotate(position.read(cx)? - centre) / width;
        let belongs = cx.query("TestPixel", (stencil, x, y), |(stencil, x, y)| stencil.holds(x, y));
        inside.give(cx, belongs)
    })
}

/// The pixels that make up the zone.
struct Stencil {
    image: Made<Image>,
    by: MakeStencil,
    threshold: f32,
    chooser: PixelChooser,
}

impl Stencil {
    /// A random point's x and y, and its colour.
    fn choose(&self, bits: u32) -> (f32, f32, [f32; 4]) {
        let (image, [column, row]) = (&*self.image, self.chooser.choose(bits).unwrap_or_default());
        let (width, height) = (image.width() as f32, image.height() as f32);
        // Clear of the pixel's edges, so that rounding leaves the point inside it.
        let within = |axis| 0.01 + 0.98 * (hash::pair(bits, axis) >> 8) as f32 / 16_777_216.0;
        let x = (column as f32 + within(0) - 0.5 * width) / width;
        (x, (row as f32 + within(1) - 0.5 * height) / width, image.pixel(column, row))
    }

    fn holds(&self, x: f32, y: f32) -> bool {
        let image = &*self.image;
        let (width, height) = (image.width() as f32, image.height() as f32);
        let (column, row) = ((x + 0.5) * width, y * width + 0.5 * height);
        (0.0..width).contains(&column)
            && (0.0..height).contains(&row)
            && self.by.weight(image.pixel(column as u32, row as u32), self.threshold) > 0.0
    }
}

#[derive(Clone, Copy, Hash)]
enum MakeStencil {
    Alpha,
    Brightness,
    Darkness,
}

impl MakeStencil {
    fn weight(self, [red, green, blue, alpha]: [f32; 4], threshold: f32) -> f32 {
        let grey = || linear_to_srgb((red + green + blue) / 3.0);
        let weight = match self {
            Self::Alpha => alpha,
            Self::Brightness => alpha * grey(),
            Self::Darkness => alpha * (1.0 - grey()),
        };
        // White comes back from linear light a rounding error short of 1.
        if weight > threshold && weight > 1e-5 { weight } else { 0.0 }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("no pixel of the picture belongs to the zone; change By or Threshold")]
struct NoPixel;

impl Builder for MakeStencil {
    type Takes = (Shared<Image>, Scalar);
    type Makes = Stencil;

    fn build(&self, (image, threshold): Given<Self::Takes>) -> Built<Self> {
        let chooser = PixelChooser::new(&image, |pixel| self.weight(pixel, threshold));
        chooser.choose(0).ok_or(NoPixel)?;
        Ok(Stencil { image: image.keep(), by: *self, threshold, chooser }.into())
    }
}
