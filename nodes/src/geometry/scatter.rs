//! Random points on and in a mesh, for an emitter's position.

use std::f32::consts::TAU;
use std::ptr::from_ref;

use floe_graph_core::geometry::image::{Edge, Image};
use floe_graph_core::geometry::{Location, Mesh, WeightedSurface};
use glam::Vec4;

use super::location::{Read, drift, read};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![on_surface(), in_volume()]
}

fn seed(node: &mut NodeType) -> Input<Int> {
    Port::integer("seed", "Another seed gives other points.").input(node)
}

fn random_bits(cx: &mut NodeContext, seed: Input<Int>) -> Lowered<Int> {
    let seed = seed.read(cx)?;
    Ok(random::bits(cx, false).hash(seed))
}

fn on_surface() -> NodeType {
    let about = "A point on a mesh's surface for each particle. Wire it to an emitter's position.";
    let aliases =
        ["Emit from Surface", "Emit from Geometry", "Distribute Points on Faces", "Scatter"];
    let node = NodeType::new("random_point_on_mesh", "Random Point on Mesh", about);
    let node = &mut node.aliases(&aliases);
    let mesh = Port::geometry("mesh", "The mesh.").input(node);
    let about = "Even by area, or denser where the vertex colour, an image, the colour with its \
        texture or the emission is brighter.";
    let weights = ["area", "vertex_colour", "image", "colour", "emission"];
    let weight = Port::choice("weight", &weights, about).input(node);
    let about = "For that weight: it is placed by the mesh's UVs.";
    let (image, seed) = (Port::image("image", about).deferred().input(node), seed(node));
    let position = Port::vector("position", "The point.").output(node);
    let about = "The same, as a spot that moves with the mesh.";
    let location = Port::location("location", about).output(node);
    let normal = Port::vector("normal", "That of its face.").output(node);
    let about = "A random direction along the face, of length 1.";
    let tangent = Port::vector("tangent", about).output(node);
    node.lowers(move |cx| {
        let (mesh, bits, weight) = (mesh.read(cx)?, random_bits(cx, seed)?, weight.read(cx)?);
        let at = if weight == "area" {
            cx.query("RandomLocation", (mesh, bits.0), |(mesh, bits)| mesh.random_location(bits))
        } else {
            let image = (weight == "image").then(|| image.read(cx)).transpose()?;
            let by = match &*weight {
                "colour" => Weigh::Colour,
                "emission" => Weigh::Emission,
                _ => Weigh::VertexColour,
            };
            let weighted = cx.build(by, (mesh, image))?;
            cx.query("RandomWeighted", (mesh, weighted, bits.0), |(mesh, weighted, bits)| {
                let image = weighted.image.as_deref();
                weighted
                    .surface
                    .random_location(bits, |at| weighted.by.brightness(&mesh, image, at))
            })
        };
        let [point, face] = [Read::Position, Read::Normal].map(|what| read(cx, what, mesh, at));
        let ((a, b), turn) = (face.perpendiculars(), bits.hash(0).unit() * TAU);
        position.give(cx, point)?;
        location.give(cx, at)?;
        normal.give(cx, face)?;
        tangent.give(cx, a * turn.cos() + b * turn.sin())
    })
}

/// A mesh's surface, weighted by brightness. It serves for every pose of that mesh.
struct Weighted {
    rest_id: u64,
    by: Weigh,
    image: Option<Made<Image>>,
    surface: WeightedSurface,
}

/// What weighs where there is no image.
#[derive(Clone, Copy, Hash, PartialEq)]
enum Weigh {
    VertexColour,
    Colour,
    Emission,
}

impl Weigh {
    /// The mean of red, green and blue, times alpha.
    fn brightness(self, mesh: &Mesh, image: Option<&Image>, at: Location) -> f32 {
        let colour = match (image, self) {
            (Some(image), _) => {
                let uv = mesh.uv_at(at);
                Vec4::from(image.nearest(uv.x, uv.y, Edge::Repeat))
            }
            (None, Self::VertexColour) => mesh.vertex_colour_at(at),
            (None, Self::Colour) => mesh.colour_at(at),
            (None, Self::Emission) => mesh.emission_at(at).extend(1.0),
        };
        colour.truncate().element_sum() / 3.0 * colour.w
    }
}

#[derive(Debug, thiserror::Error)]
enum NoWeight {
    #[error("the mesh has no vertex colours; export them, or weight by area")]
    Colours,
    #[error("the mesh has no UVs to place the image by; export them")]
    Uvs,
    #[error("the weight is black or clear all over the mesh, so no point can be chosen")]
    Black,
}

impl Builder for Weigh {
    type Takes = (Shared<Mesh>, Option<Shared<Image>>);
    type Makes = Weighted;
    const REMEMBERS: Remembers<Self::Makes> = Remembers::TO_SAVE_WORK;

    fn build(&self, (mesh, image): Given<Self::Takes>) -> Built<Self> {
        match image {
            None if *self == Self::VertexColour && mesh.colours().is_none() => {
                return Err(NoWeight::Colours.into());
            }
            Some(_) if mesh.uvs().is_none() => return Err(NoWeight::Uvs.into()),
            _ => {}
        }
        let weight = |at| self.brightness(&mesh, image.as_deref(), at);
        let surface = WeightedSurface::new(&mesh.rest_pose(), weight).ok_or(NoWeight::Black)?;
        Ok(Weighted { rest_id: mesh.rest_id(), by: *self, image: image.map(Held::keep), surface }
            .into())
    }

    fn rebuild(&self, (mesh, image): Given<Self::Takes>, old: Held<Weighted>) -> Built<Self> {
        let [was, is] = [old.image.as_deref(), image.as_deref()].map(|it| it.map(from_ref));
        let is_same = (old.rest_id, old.by, was) == (mesh.rest_id(), *self, is);
        if is_same { Ok(old.keep()) } else { self.build((mesh, image)) }
    }
}

fn in_volume() -> NodeType {
    let about = "A point inside a solid for each particle, evenly by volume. Wire it to an \
        emitter's position.";
    let aliases = ["Emit from Volume", "Distribute Points in Volume", "Points from Volume"];
    let node = NodeType::new("random_point_in_mesh", "Random Point in Mesh", about);
    let node = &mut node.aliases(&aliases);
    let (mesh, seed) = (Port::geometry("mesh", "The solid's surface.").input(node), seed(node));
    let about = "The point. If the mesh encloses nothing, it is on the surface.";
    let position = Port::vector("position", about).output(node);
    node.gives(position, move |cx| {
        let (mesh, bits) = (mesh.read(cx)?, random_bits(cx, seed)?.0);
        let point = cx.query("RandomInside", (mesh, bits), |(mesh, bits)| mesh.random_inside(bits));
        Ok(drift(cx, mesh, point).map_or(point, |drift| point - drift))
    })
}
