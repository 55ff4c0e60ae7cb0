//! Lights. With none, a studio turns with the camera; the first of these takes its place.

use glam::Vec3;

use crate::prelude::*;
use crate::scene::{Canvas, Light, Showing};

type Once<T> = Input<kind::PerStep<T>>;

/// Gives what reads a colour, times a strength.
fn brightness(
    cx: &mut NodeContext,
    showing: &mut Showing,
    (colour, strength): (Once<Colour>, Once<Scalar>),
) -> Lowered<impl Fn(&Canvas) -> Option<Vec3> + use<>> {
    let (colour, strength) = (showing.once(cx, colour)?, showing.once(cx, strength)?);
    Ok(move |canvas: &Canvas| {
        let light = canvas.get(&colour)?.truncate() * canvas.get(&strength)?;
        light.is_finite().then(|| light.clamp(Vec3::ZERO, Vec3::splat(1e20)))
    })
}

fn shadows() -> PortOf<Bool> {
    Port::bool("shadows", "Whether opaque meshes and particles cast shadows.").default(true)
}

pub fn sun_light() -> NodeType {
    let about = "Parallel light from far away. Any light node turns off the studio that otherwise \
        follows the camera, so add an Ambient Light to fill the shadows.";
    let aliases = ["Directional Light", "Distant Light", "Key Light", "Lamp"];
    let node = &mut NodeType::new("sun_light", "Sun Light", about).aliases(&aliases);
    let towards = Port::vector("direction", "Towards the sun.").default([-0.5, 0.8, 0.6]);
    let towards = towards.handle(Handle::Direction).per_step(node);
    let colour = Port::colour("colour", "Of the light.").default([1.0, 0.95, 0.88, 1.0]);
    let about = "At 1, a white surface that faces it shows its colour.";
    let strength = Port::scalar("strength", about).least(0).default(1).range(0, 10);
    let (light, shadows) =
        ((colour.per_step(node), strength.per_step(node)), shadows().per_step(node));
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let colour = brightness(cx, &mut showing, light)?;
        let (towards, shadows) = (showing.once(cx, towards)?, showing.once(cx, shadows)?);
        showing.show(cx, move |canvas| {
            let towards = canvas.get(&towards)?.normalize_or(Vec3::Y);
            let (colour, shadows) = (colour(canvas)?, canvas.get(&shadows)?);
            canvas.scene.lights.push(Light::Sun { towards, colour, shadows });
            Some(())
        })
    })
}

pub fn point_light() -> NodeType {
    let about = "Light from one place, which falls off with the square of the distance.";
    let aliases = ["Omni Light", "Bulb", "Lamp"];
    let node = &mut NodeType::new("point_light", "Point Light", about).aliases(&aliases);
    let position = Port::vector("position", "Where it is.").default([0, 2, 0]);
    let position = position.handle(Handle::Position).per_step(node);
    let colour = Port::colour("colour", "Of the light.").default([1.0, 0.95, 0.88, 1.0]);
    let about = "At 1, a white surface that faces it from one unit away shows its colour.";
    let strength = Port::scalar("strength", about).least(0).default(4).range(0, 50);
    let light = (colour.per_step(node), strength.per_step(node));
    let about = "Its size. It grows little brighter within this, and nothing there casts a shadow.";
    let radius = Port::scalar("radius", about).least(0).default(0.1).range(0, 2);
    let (radius, shadows) =
        (radius.handle(Handle::Radius).per_step(node), shadows().per_step(node));
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let colour = brightness(cx, &mut showing, light)?;
        let (position, radius) = (showing.once(cx, position)?, showing.once(cx, radius)?);
        let shadows = showing.once(cx, shadows)?;
        showing.show(cx, move |canvas| {
            let radius = canvas.get(&radius).filter(|it| it.is_finite())?.max(1e-6);
            let (position, shadows) = (canvas.get(&position)?, canvas.get(&shadows)?);
            let light = Light::Point { position, colour: colour(canvas)?, radius, shadows };
            canvas.scene.lights.push(light);
            Some(())
        })
    })
}

pub fn ambient_light() -> NodeType {
    let about = "Soft light from all round, which fills the shadows.";
    let aliases = ["Sky Light", "Hemisphere Light", "Fill Light", "Environment"];
    let node = &mut NodeType::new("ambient_light", "Ambient Light", about).aliases(&aliases);
    let sky = Port::colour("sky", "From above.").default([0.19, 0.21, 0.26, 1.0]).per_step(node);
    let ground = Port::colour("ground", "From below.").default([0.06, 0.055, 0.055, 1.0]);
    let ground = ground.per_step(node);
    let strength = Port::scalar("strength", "Multiplies both.").least(0).default(1).range(0, 10);
    let strength = strength.per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let sky = brightness(cx, &mut showing, (sky, strength))?;
        let ground = brightness(cx, &mut showing, (ground, strength))?;
        showing.show(cx, move |canvas| {
            let light = Light::Ambient { sky: sky(canvas)?, ground: ground(canvas)? };
            canvas.scene.lights.push(light);
            Some(())
        })
    })
}
