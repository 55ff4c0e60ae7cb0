//! Colours, in linear light.

use crate::math::{interpolate, interpolation_port};
use crate::prelude::*;

const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

pub fn nodes() -> Vec<NodeType> {
    vec![make(), split(), hsv(), gradient(), adjust()]
}

fn make() -> NodeType {
    let node =
        NodeType::new("make_colour", "Make Colour", "A colour from its channels, in linear light.")
            .aliases(&["RGBA to Color", "Combine Color"]);
    CHANNELS
        .into_iter()
        .fold(node, |node, channel| {
            node.input(Port::scalar(channel, "One channel.").default(1).range(0, 1))
        })
        .output(Port::colour("colour", "The colour."))
        .lower(|cx| {
            let [r, g, b, a] = CHANNELS.map(|channel| cx.scalar(channel));
            cx.result(Colour([r?, g?, b?, a?]))
        })
}

fn split() -> NodeType {
    let node =
        NodeType::new("split_colour", "Split Colour", "A colour's channels, in linear light.")
            .aliases(&["Color to RGBA", "Separate Color", "Luminance"])
            .input(Port::colour("colour", "The colour."));
    CHANNELS
        .into_iter()
        .fold(node, |node, channel| node.output(Port::scalar(channel, "One channel.")))
        .output(Port::scalar("brightness", "The luminance of red, green and blue together."))
        .lower(|cx| {
            let channels @ [r, g, b, _] = cx.colour("colour")?.0;
            cx.output("brightness", r * 0.2126 + g * 0.7152 + b * 0.0722)?;
            CHANNELS.into_iter().zip(channels).try_for_each(|(name, value)| cx.output(name, value))
        })
}

fn hsv() -> NodeType {
    NodeType::new(
        "hsv_colour",
        "HSV Colour",
        "A colour from hue, saturation and value, as a colour picker has them.",
    )
    .aliases(&["HSVA to Color", "HSV to RGB", "Rainbow"])
    .input(Port::scalar("hue", "Red at 0, through green and blue, and red again at 1.").range(0, 1))
    .input(Port::scalar("saturation", "Grey at 0.").default(1).range(0, 1))
    .input(Port::scalar("value", "Black at 0.").default(1).range(0, 1))
    .input(Port::scalar("alpha", "Clear at 0.").default(1).range(0, 1))
    .output(Port::colour("colour", "In linear light."))
    .lower(|cx| {
        let [hue, saturation, value, alpha] =
            ["hue", "saturation", "value", "alpha"].map(|id| cx.scalar(id));
        let (hue, saturation, value) = (hue?, saturation?, value?);
        let [r, g, b] = [1.0, 2.0 / 3.0, 1.0 / 3.0].map(|offset| {
            let pure = (((hue + offset).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
            let encoded = value * Scalar::from(1.0).blend(pure, saturation);
            encoded.at_most(0.04045).select(encoded / 12.92, ((encoded + 0.055) / 1.055).pow(2.4))
        });
        cx.result(Colour([r, g, b, alpha?]))
    })
}

fn gradient() -> NodeType {
    NodeType::new("gradient", "Colour Gradient", "Looks a colour up in a gradient.")
        .aliases(&["Gradient", "Color Ramp", "Ramp Parameter"])
        .input(
            Port::scalar(
                "value",
                "The place along the gradient. Past its ends, it stays the same.",
            )
            .range(0, 1),
        )
        .input(Port::gradient("gradient", "The colour stops."))
        .input(interpolation_port())
        .output(Port::colour("colour", "The colour there."))
        .lower(|cx| {
            let channels = interpolate::<5, 4>(cx, "gradient")?;
            cx.result(Colour(channels))
        })
}

fn adjust() -> NodeType {
    NodeType::new(
        "adjust_colour",
        "Adjust Colour",
        "Makes a colour brighter or darker, and more or less opaque.",
    )
    .aliases(&["Fade", "Brightness", "Alpha"])
    .input(Port::colour("colour", "The colour."))
    .input(Port::scalar("brightness", "Multiplies red, green and blue.").default(1).range(0, 4))
    .input(Port::scalar("opacity", "Multiplies alpha.").default(1).range(0, 1))
    .output(Port::colour("result", "The adjusted colour."))
    .lower(|cx| {
        let [r, g, b, a] = cx.colour("colour")?.0;
        let (brightness, opacity) = (cx.scalar("brightness")?, cx.scalar("opacity")?);
        cx.result(Colour([r * brightness, g * brightness, b * brightness, a * opacity]))
    })
}
