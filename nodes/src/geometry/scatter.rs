//! Random points on and in a mesh, for an emitter's position.

use std::f32::consts::TAU;

use super::builders::Weight;
use super::kernels::{RandomInside, RandomLocation, Read};

use super::{drift, location_of, read};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![on_surface(), in_volume()]
}

fn seed() -> PortOf<Int> {
    Port::integer("seed", "Another seed gives other points.")
}

fn random_bits(cx: &mut NodeContext) -> Lowered<Int> {
    let seed = cx.integer("seed")?;
    Ok(cx.random_bits(false).hash(seed))
}

fn on_surface() -> NodeType {
    NodeType::new(
        "random_point_on_mesh",
        "Random Point on Mesh",
        "A point on a mesh's surface for each particle. Wire it to an emitter's position.",
    )
    .aliases(&["Emit from Surface", "Emit from Geometry", "Distribute Points on Faces", "Scatter"])
    .input(Port::geometry("mesh", "The mesh."))
    .input(Port::choice(
        "weight",
        &["area", "vertex_colour", "image"],
        "Even by area, or denser where the vertex colour or an image is brighter.",
    ))
    .input(Port::image("image", "For that weight: it is placed by the mesh's UVs.").deferred())
    .input(seed())
    .output(Port::vector("position", "The point."))
    .output(Port::location("location", "The same, as a spot that moves with the mesh."))
    .output(Port::vector("normal", "That of its face."))
    .output(Port::vector("tangent", "A random direction along the face, of length 1."))
    .lower(|cx| {
        let (mesh, bits) = (cx.resource("mesh")?, random_bits(cx)?);
        let (weight, image) = match &*cx.text("weight")? {
            "vertex_colour" => (Some(Weight::VertexColour), None),
            "image" => (Some(Weight::Image), Some(cx.resource("image")?)),
            _ => (None, None),
        };
        let mut arguments = vec![mesh, bits.0];
        if let Some(weight) = weight {
            let sources: Vec<Var> = [mesh].into_iter().chain(image).collect();
            arguments.extend(cx.build(Type::Geometry, weight, &sources)?.vars());
        }
        let at = location_of(&cx.call::<3>(RandomLocation(weight), &arguments));
        let [position, normal] =
            [Read::Position, Read::Normal].map(|what| read(cx, what, mesh, at));
        let ((a, b), turn) = (normal.perpendiculars(), bits.hash(0).unit() * TAU);
        cx.output("position", position)?;
        cx.output("location", at)?;
        cx.output("normal", normal)?;
        cx.output("tangent", a * turn.cos() + b * turn.sin())
    })
}

fn in_volume() -> NodeType {
    NodeType::new("random_point_in_mesh", "Random Point in Mesh", "A point inside a solid for each particle, evenly by volume. Wire it to an emitter's position.")
        .aliases(&["Emit from Volume", "Distribute Points in Volume", "Points from Volume"])
        .input(Port::geometry("mesh", "The solid's surface."))
        .input(seed())
        .output(Port::vector("position", "The point. If the mesh encloses nothing, it is on the surface."))
        .lower(|cx| {
            let arguments = [cx.resource("mesh")?, random_bits(cx)?.0];
            let position = Vector::from_vars(&cx.call::<3>(RandomInside, &arguments));
            let position = drift(cx, arguments[0], position).map_or(position, |drift| position - drift);
            cx.result(position)
        })
}
