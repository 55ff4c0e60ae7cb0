//! What happens to light in the camera. Where there are several of a node, the last to run counts.

use crate::prelude::*;
use crate::scene::{Film, Showing, Tone};

pub fn film() -> NodeType {
    let about = "Shows light that is brighter than white: it glows, and burns out gently where it \
        would be cut off.";
    let aliases = ["Glow", "Bloom", "Tone Mapping", "Exposure", "HDR", "Glare"];
    let node = &mut NodeType::new("film", "Film", about).aliases(&aliases);
    let about = "Each stop doubles the light.";
    let exposure = Port::scalar("exposure", about).range(-5, 5).unit("stops").per_step(node);
    let about = "Filmic burns from red through yellow to white, neutral keeps each hue, and clip \
        cuts off at 1.";
    let tone = Port::choice("tone", &["filmic", "neutral", "clip"], about).input(node);
    let about = "The share of all light that is spread into a glow.";
    let bloom = Port::scalar("bloom", about).least(0).default(0.15).range(0, 1).per_step(node);
    let about = "How far the glow reaches, in picture heights.";
    let size = Port::scalar("bloom_size", about).least(0).default(0.2).range(0, 1).per_step(node);
    let about = "The most views that motion blur and depth of field are made of. Raise it if a \
        blurred mesh shows steps.";
    let samples = Port::integer("samples", about).least(1).default(16).range(1, 64).per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let tone = match &*tone.read(cx)? {
            "filmic" => Tone::Filmic,
            "neutral" => Tone::Neutral,
            _ => Tone::Clip,
        };
        let (exposure, samples) = (showing.once(cx, exposure)?, showing.once(cx, samples)?);
        let (bloom, size) = (showing.once(cx, bloom)?, showing.once(cx, size)?);
        showing.show(cx, move |canvas| {
            let usable = |input| canvas.get(input).filter(|it: &f32| it.is_finite());
            canvas.scene.film = Film {
                exposure: usable(&exposure)?,
                tone,
                bloom: usable(&bloom)?.clamp(0.0, 1.0),
                bloom_size: usable(&size)?,
                samples: canvas.get(&samples)?.clamp(1, Film::SAMPLES as i32) as u32,
                ..canvas.scene.film
            };
            Some(())
        })
    })
}

pub fn motion_blur() -> NodeType {
    let about = "Blurs particles, meshes and the camera along the way that they came.";
    let node = &mut NodeType::new("motion_blur", "Motion Blur", about).aliases(&["Shutter"]);
    let about = "For how long the shutter is open, up to 4. A film camera's 180° is 0.5.";
    let shutter = Port::scalar("shutter", about).least(0).default(0.5).range(0, 2).unit("frames");
    let shutter = shutter.per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let shutter = showing.once(cx, shutter)?;
        showing.show(cx, move |canvas| {
            let shutter = canvas.get(&shutter).filter(|it| it.is_finite())?;
            canvas.scene.film.shutter = shutter.clamp(0.0, Film::SHUTTER);
            Some(())
        })
    })
}
