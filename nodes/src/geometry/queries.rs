//! Questions about a mesh.

use floe_graph_core::geometry;
use floe_graph_core::ir::Location;

use super::location::{Read, read};
use super::unlimited_if_zero;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![raycast(), inside(), measure()]
}

fn raycast() -> NodeType {
    let about = "Finds where a ray first meets a mesh, from either side.";
    let node =
        &mut NodeType::new("raycast", "Raycast", about).aliases(&["Intersect", "Ray", "Trace"]);
    let mesh = Port::geometry("mesh", "The mesh to hit.").input(node);
    let origin =
        Port::vector("origin", "Where the ray starts.").or_attribute("position").input(node);
    let about = "Of any length. A zero vector hits nothing.";
    let direction = Port::vector("direction", about).or_attribute("velocity").input(node);
    let about = "How far it goes; 0 for any distance.";
    let reach = Port::scalar("reach", about).least(0).range(0, 10).input(node);
    let hit = Port::bool("hit", "Whether it met the mesh.").output(node);
    let location = Port::location("location", "Where; nowhere, if it did not.").output(node);
    let position = Port::vector("position", "The point hit; without one, the origin.").output(node);
    let normal = Port::vector("normal", "That of the face hit.").output(node);
    let distance =
        Port::scalar("distance", "To the point hit; without one, the reach.").output(node);
    let behind = Port::bool("behind", "Whether it met the back of the face.").output(node);
    node.lowers(move |cx| {
        let ray @ (mesh, origin, ..) = (mesh, origin, direction, reach).read(cx)?;
        let (at, length, is_behind): (Location, Scalar, Bool) =
            cx.query("Raycast", ray, |(mesh, origin, direction, reach)| {
                match mesh.raycast(origin, direction, unlimited_if_zero(reach)) {
                    Some(hit) => (hit.location, hit.distance, !hit.from_outside),
                    None => (geometry::Location::NOWHERE, reach, false),
                }
            });
        let has_hit = !at.triangle.less(0);
        let [point, face] = [Read::Position, Read::Normal].map(|what| read(cx, what, mesh, at));
        hit.give(cx, has_hit)?;
        location.give(cx, at)?;
        position.give(cx, has_hit.select(point, origin))?;
        normal.give(cx, face)?;
        distance.give(cx, length)?;
        behind.give(cx, is_behind)
    })
}

fn inside() -> NodeType {
    let about = "Whether a point is within a solid. Its parts may overlap, and it may have small \
        holes.";
    let aliases = ["Test Inside Geometry", "Point in Volume", "Contains", "Winding Number"];
    let node = &mut NodeType::new("inside_mesh", "Inside Mesh", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "The solid's surface.").input(node);
    let position = Port::vector("position", "The point.").or_attribute("position").input(node);
    let inside =
        Port::bool("inside", "For a point on the surface itself, it may be either.").output(node);
    node.gives(inside, move |cx| {
        let arguments = (mesh, position).read(cx)?;
        Ok(cx.query("Contains", arguments, |(mesh, point)| mesh.contains(point)))
    })
}

fn measure() -> NodeType {
    let about = "A mesh's size as it is now, so that a graph can fit itself to any mesh.";
    let aliases = ["Bounding Box", "Bounds", "Area", "Geometry Info"];
    let node = &mut NodeType::new("measure_mesh", "Measure Mesh", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "The mesh.").input(node);
    let diagonal =
        Port::scalar("diagonal", "From corner to corner of the box round it.").output(node);
    let centre = Port::vector("centre", "The middle of that box.").output(node);
    let size = Port::vector("size", "Its sides.").output(node);
    let lowest = Port::vector("min", "Its lowest corner.").output(node);
    let highest = Port::vector("max", "Its highest corner.").output(node);
    let area = Port::scalar("area", "Of all the faces.").output(node);
    let speed = Port::scalar("speed", "That of the fastest vertex.").output(node);
    let triangles = Port::integer("triangles", "How many there are.").output(node);
    node.lowers(move |cx| {
        let mesh = mesh.read(cx)?;
        let (min, max): (Vector, Vector) =
            cx.query("Bounds", mesh, |mesh| (mesh.bounds().min, mesh.bounds().max));
        let mut glide =
            |to: Vector| Ok(Vector::from_vars(moments::glide(cx, |_| Ok(to.into()))?.vars()));
        let (min, max) = (glide(min)?, glide(max)?);
        let all_faces = cx.query("Area", mesh, |mesh| mesh.area() as f32);
        let fastest = top_speed(cx, mesh);
        let count = cx.query("CountTriangles", mesh, |mesh| mesh.triangles().len() as i32);
        diagonal.give(cx, (max - min).length())?;
        centre.give(cx, (min + max) * Scalar::from(0.5))?;
        size.give(cx, max - min)?;
        lowest.give(cx, min)?;
        highest.give(cx, max)?;
        area.give(cx, all_faces)?;
        speed.give(cx, fastest)?;
        triangles.give(cx, count)
    })
}

/// That of the fastest vertex.
pub fn top_speed(cx: &mut NodeContext, mesh: Shared<geometry::Mesh>) -> Scalar {
    cx.query("TopSpeed", mesh, |mesh| {
        let speeds = mesh.velocities().into_iter().flatten().map(|v| v.length_squared());
        speeds.fold(0.0, f32::max).sqrt()
    })
}
