//! The zone that a picture covers.

use super::stencil::{MakeStencil, OnStencil};

use super::{centre, rotation, source_and_test};
use crate::prelude::*;

pub fn node() -> NodeType {
    let mut node = NodeType::new(
        "bitmap_zone",
        "Bitmap Zone",
        "The opaque or bright pixels of a picture in the XY plane. As a test it ignores depth.",
    )
    .aliases(&["Emit from Image", "BitmapDataZone", "GreyscaleZone", "Mask", "Logo"])
    .input(Port::image("image", "The picture."))
    .input(centre())
    .input(
        Port::scalar("width", "Along X. The height follows from the picture's shape.")
            .least(0)
            .default(2)
            .range(0, 20),
    )
    .input(rotation())
    .input(Port::choice(
        "by",
        &["alpha", "brightness", "darkness"],
        "What a pixel needs to belong. Random points come more often where there is more of it.",
    ))
    .input(
        Port::scalar("threshold", "A pixel with no more than this does not belong.")
            .least(0)
            .range(0, 1),
    );
    source_and_test(&mut node);
    node.output(Port::colour("colour", "The picture's colour at the random point.")).lower(|cx| {
        let weigh = match cx.text("by")?.as_str() {
            "alpha" => MakeStencil::Alpha,
            "brightness" => MakeStencil::Brightness,
            _ => MakeStencil::Darkness,
        };
        let arguments = cx.per_step_vars(&["image", "threshold"])?;
        let stencil = cx.build(Type::Image, weigh, &arguments)?.vars()[0];
        let (centre, rotation, width) =
            (cx.vector("centre")?, cx.rotation("rotation")?, cx.scalar("width")?);

        let bits = cx.random_bits(false).0;
        let [x, y, colour @ ..] = cx.call::<6>(OnStencil::Choose, &[stencil, bits]).map(Scalar);
        cx.output("point", centre + rotation.rotate(Vector([x, y, 0.0.into()]) * width))?;
        cx.output("colour", Colour(colour))?;

        let [x, y, _] = (rotation.inverse().rotate(cx.vector("position")? - centre) / width).vars();
        let [inside] = cx.call(OnStencil::Test, &[stencil, x, y]);
        cx.output("inside", Bool(inside))
    })
}
