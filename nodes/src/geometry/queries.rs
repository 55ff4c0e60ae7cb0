//! Questions about a mesh.

use super::kernels::{Closest, Contains, Holds, Measure, Raycast, Read, ReadColour};

use super::{drift, location_of, on_mesh, read};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![closest_point(), read_location(), raycast(), inside(), measure()]
}

fn closest_point() -> NodeType {
    NodeType::new(
        "closest_point_on_mesh",
        "Closest Point on Mesh",
        "Finds the nearest point on a mesh's surface, exactly.",
    )
    .aliases(&[
        "Get Closest Location",
        "Geometry Proximity",
        "Sample Nearest Surface",
        "xyzdist",
        "minpos",
    ])
    .input(Port::geometry("mesh", "The mesh to search."))
    .input(Port::vector("position", "Where to look from.").or_attribute("position"))
    .input(
        Port::scalar("cutoff", "How far to look; 0 for any distance. A short one is quicker.")
            .least(0)
            .range(0, 10),
    )
    .output(Port::location(
        "location",
        "It stays on that spot as the mesh moves. Nowhere, if none is found.",
    ))
    .output(Port::vector("position", "The point. If none is found, the position looked from."))
    .output(Port::vector("normal", "That of the face. For a smoothed one, use Read Location."))
    .output(Port::scalar("distance", "To the point. If none is found, the cutoff."))
    .output(Port::bool("found", "Whether there is one within the cutoff."))
    .lower(|cx| {
        let (mesh, position) = (cx.resource("mesh")?, cx.vector("position")?);
        let [x, y, z] = drift(cx, mesh, position).map_or(position, |drift| position + drift).vars();
        let cutoff = cx.scalar("cutoff")?.0;
        let found: [Var; 7] = cx.call_with_hint(Closest, &[mesh, x, y, z, cutoff]);
        let at = location_of(&found);
        let normal = read(cx, Read::Normal, mesh, at);
        cx.output("location", at)?;
        let mut position = Vector::from_vars(&found[3..]);
        if let Some(seconds) = cx.seconds_since_birth() {
            position = position - read(cx, Read::Velocity, mesh, at) * seconds;
        }
        cx.output("position", position)?;
        cx.output("normal", normal)?;
        cx.output("distance", Scalar(found[6]))?;
        cx.output("found", !at.triangle.less(0))
    })
}

fn read_location() -> NodeType {
    NodeType::new(
        "read_location",
        "Read Location",
        "What a mesh is like at a location, as the mesh is now.",
    )
    .aliases(&[
        "Get Data at Location",
        "Sample Surface",
        "primuv",
        "Surface Velocity",
        "Vertex Colour",
        "UV",
    ])
    .input(Port::geometry("mesh", "The mesh that the location was found on, in any pose."))
    .input(
        Port::location("location", "Left alone, the particle's `location`.")
            .or_attribute("location"),
    )
    .output(Port::vector("position", "Where that spot is."))
    .output(Port::vector("normal", "That of the face."))
    .output(Port::vector("smooth_normal", "A normal that turns smoothly across every edge."))
    .output(Port::vector("velocity", "The surface's own, over the last step."))
    .output(Port::colour("colour", "The vertex colour; white if the mesh has none."))
    .output(Port::vector("uv", "U and V, as X and Y: wire it to Sample Image.").label("UV"))
    .output(Port::bool(
        "valid",
        "Whether the location is on the mesh. If not, the vectors are zero.",
    ))
    .lower(|cx| {
        let (mesh, at) = (cx.resource("mesh")?, cx.location("location")?);
        for (port, what) in [
            ("position", Read::Position),
            ("normal", Read::Normal),
            ("smooth_normal", Read::SmoothNormal),
            ("velocity", Read::Velocity),
            ("uv", Read::Uv),
        ] {
            let value = read(cx, what, mesh, at);
            cx.output(port, value)?;
        }
        let colour = Colour(cx.call(ReadColour, &on_mesh(mesh, at)).map(Scalar));
        let [valid] = cx.call(Holds, &on_mesh(mesh, at));
        cx.output("colour", colour)?;
        cx.output("valid", Bool(valid))
    })
}

fn raycast() -> NodeType {
    NodeType::new("raycast", "Raycast", "Finds where a ray first meets a mesh, from either side.")
        .aliases(&["Intersect", "Ray", "Trace"])
        .input(Port::geometry("mesh", "The mesh to hit."))
        .input(Port::vector("origin", "Where the ray starts.").or_attribute("position"))
        .input(
            Port::vector("direction", "Of any length. A zero vector hits nothing.")
                .or_attribute("velocity"),
        )
        .input(Port::scalar("reach", "How far it goes; 0 for any distance.").least(0).range(0, 10))
        .output(Port::bool("hit", "Whether it met the mesh."))
        .output(Port::location("location", "Where; nowhere, if it did not."))
        .output(Port::vector("position", "The point hit; without one, the origin."))
        .output(Port::vector("normal", "That of the face hit."))
        .output(Port::scalar("distance", "To the point hit; without one, the reach."))
        .output(Port::bool("behind", "Whether it met the back of the face."))
        .lower(|cx| {
            let (mesh, origin) = (cx.resource("mesh")?, cx.vector("origin")?);
            let (direction, reach) = (cx.vector("direction")?, cx.scalar("reach")?);
            let arguments = [&[mesh][..], &origin.vars(), &direction.vars(), &[reach.0]].concat();
            let found: [Var; 5] = cx.call(Raycast, &arguments);
            let at = location_of(&found);
            let hit = !at.triangle.less(0);
            let [position, normal] =
                [Read::Position, Read::Normal].map(|what| read(cx, what, mesh, at));
            cx.output("hit", hit)?;
            cx.output("location", at)?;
            cx.output("position", hit.select(position, origin))?;
            cx.output("normal", normal)?;
            cx.output("distance", Scalar(found[3]))?;
            cx.output("behind", Bool(found[4]))
        })
}

fn inside() -> NodeType {
    NodeType::new(
        "inside_mesh",
        "Inside Mesh",
        "Whether a point is within a solid. Its parts may overlap, and it may have small holes.",
    )
    .aliases(&["Test Inside Geometry", "Point in Volume", "Contains", "Winding Number"])
    .input(Port::geometry("mesh", "The solid's surface."))
    .input(Port::vector("position", "The point.").or_attribute("position"))
    .output(Port::bool("inside", "For a point on the surface itself, it may be either."))
    .lower(|cx| {
        let (mesh, [x, y, z]) = (cx.resource("mesh")?, cx.vector("position")?.vars());
        let [inside] = cx.call(Contains, &[mesh, x, y, z]);
        cx.result(Bool(inside))
    })
}

fn measure() -> NodeType {
    NodeType::new(
        "measure_mesh",
        "Measure Mesh",
        "A mesh's size as it is now, so that a graph can fit itself to any mesh.",
    )
    .aliases(&["Bounding Box", "Bounds", "Area", "Geometry Info"])
    .input(Port::geometry("mesh", "The mesh."))
    .output(Port::scalar("diagonal", "From corner to corner of the box round it."))
    .output(Port::vector("centre", "The middle of that box."))
    .output(Port::vector("size", "Its sides."))
    .output(Port::vector("min", "Its lowest corner."))
    .output(Port::vector("max", "Its highest corner."))
    .output(Port::scalar("area", "Of all the faces."))
    .output(Port::scalar("speed", "That of the fastest vertex."))
    .output(Port::integer("triangles", "How many there are."))
    .lower(|cx| {
        let mesh = [cx.resource("mesh")?];
        let bounds: [Var; 6] = cx.call(Measure::Bounds, &mesh);
        let mut corner = |first: usize| {
            let corner = cx.glide(|_| Ok(Vector::from_vars(&bounds[first..]).into()))?;
            Ok(Vector::from_vars(corner.vars()))
        };
        let (min, max) = (corner(0)?, corner(3)?);
        let ([area], [speed]) = (cx.call(Measure::Area, &mesh), cx.call(Measure::Speed, &mesh));
        let [triangles, _] = cx.call(Measure::Counts, &mesh);
        cx.output("diagonal", (max - min).length())?;
        cx.output("centre", (min + max) * Scalar::from(0.5))?;
        cx.output("size", max - min)?;
        cx.output("min", min)?;
        cx.output("max", max)?;
        cx.output("area", Scalar(area))?;
        cx.output("speed", Scalar(speed))?;
        cx.output("triangles", Int(triangles))
    })
}
