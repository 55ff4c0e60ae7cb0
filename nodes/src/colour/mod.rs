//! Colours, in linear light.

use crate::math::{interpolate, interpolation_port};
use crate::prelude::*;

const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

pub fn nodes() -> Vec<NodeType> {
    vec![make(), split(), hsv(), gradient(), adjust()]
}

fn make() -> NodeType {
    let about = "A colour from its channels, in linear light.";
    let node = NodeType::new("make_colour", "Make Colour", about);
    let node = &mut node.aliases(&["RGBA to Color", "Combine Color"]);
    let channels =
        CHANNELS.map(|id| Port::scalar(id, "One channel.").default(1).range(0, 1).input(node));
    let colour = Port::colour("colour", "The colour.").output(node);
    node.gives(colour, move |cx| channels.read(cx).map(Colour))
}

fn split() -> NodeType {
    let about = "A colour's channels, in linear light.";
    let aliases = ["Color to RGBA", "Separate Color", "Luminance"];
    let node = &mut NodeType::new("split_colour", "Split Colour", about).aliases(&aliases);
    let colour = Port::colour("colour", "The colour.").input(node);
    let channels = CHANNELS.map(|id| Port::scalar(id, "One channel.").output(node));
    let brightness =
        Port::scalar("brightness", "The luminance of red, green and blue together.").output(node);
    node.lowers(move |cx| {
        let parts @ [r, g, b, _] = colour.read(cx)?.0;
        brightness.give(cx, r * 0.2126 + g * 0.7152 + b * 0.0722)?;
        channels.into_iter().zip(parts).try_for_each(|(channel, part)| channel.give(cx, part))
    })
}

fn hsv() -> NodeType {
    let about = "A colour from hue, saturation and value, as a colour picker has them.";
    let aliases = ["HSVA to Color", "HSV to RGB", "Rainbow"];
    let node = &mut NodeType::new("hsv_colour", "HSV Colour", about).aliases(&aliases);
    let about = "Red at 0, through green and blue, and red again at 1.";
    let hue = Port::scalar("hue", about).range(0, 1).input(node);
    let saturation = Port::scalar("saturation", "Grey at 0.").default(1).range(0, 1).input(node);
    let value = Port::scalar("value", "Black at 0.").default(1).range(0, 1).input(node);
    let alpha = Port::scalar("alpha", "Clear at 0.").default(1).range(0, 1).input(node);
    let colour = Port::colour("colour", "In linear light.").output(node);
    node.gives(colour, move |cx| {
        let (hue, saturation, value, alpha) = (hue, saturation, value, alpha).read(cx)?;
        let [r, g, b] = [1.0, 2.0 / 3.0, 1.0 / 3.0].map(|offset| {
            let pure = (((hue + offset).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
            let encoded = value * Scalar::from(1.0).blend(pure, saturation);
            encoded.at_most(0.04045).select(encoded / 12.92, ((encoded + 0.055) / 1.055).pow(2.4))
        });
        Ok(Colour([r, g, b, alpha]))
    })
}

fn gradient() -> NodeType {
    let node = NodeType::new("gradient", "Colour Gradient", "Looks a colour up in a gradient.");
    let node = &mut node.aliases(&["Gradient", "Color Ramp", "Ramp Parameter"]);
    let about = "The place along the gradient. Past its ends, it stays the same.";
    let value = Port::scalar("value", about).range(0, 1).input(node);
    let gradient = Port::gradient("gradient", "The colour stops.").input(node);
    let interpolation = interpolation_port().input(node);
    let colour = Port::colour("colour", "The colour there.").output(node);
    node.gives(colour, move |cx| {
        Ok(Colour(interpolate((value, gradient, interpolation).read(cx)?)))
    })
}

fn adjust() -> NodeType {
    let about = "Makes a colour brighter or darker, and more or less opaque.";
    let aliases = ["Fade", "Brightness", "Alpha"];
    let node = &mut NodeType::new("adjust_colour", "Adjust Colour", about).aliases(&aliases);
    let colour = Port::colour("colour", "The colour.").input(node);
    let about = "Multiplies red, green and blue.";
    let brightness = Port::scalar("brightness", about).default(1).range(0, 4).input(node);
    let opacity = Port::scalar("opacity", "Multiplies alpha.").default(1).range(0, 1).input(node);
    let result = Port::colour("result", "The adjusted colour.").output(node);
    node.gives(result, move |cx| {
        let [r, g, b, a] = colour.read(cx)?.0;
        let (brightness, opacity) = (brightness, opacity).read(cx)?;
        Ok(Colour([r * brightness, g * brightness, b * brightness, a * opacity]))
    })
}
