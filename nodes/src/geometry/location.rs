//! Read Location, and the readings that other nodes share with it.

use floe_graph_core::geometry::Mesh;
use floe_graph_core::ir::Location;
use glam::Vec3;

use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "What a mesh is like at a location, as the mesh is now.";
    let aliases = [
        "Get Data at Location",
        "Sample Surface",
        "primuv",
        "Surface Velocity",
        "Vertex Colour",
        "UV",
        "Texture Colour",
    ];
    let node = &mut NodeType::new("read_location", "Read Location", about).aliases(&aliases);
    let mesh =
        Port::geometry("mesh", "The mesh that the location was found on, in any pose.").input(node);
    let at = Port::location("location", "Left alone, the particle's `location`.");
    let at = at.or_attribute("location").input(node);
    let position = Port::vector("position", "Where that spot is.").output(node);
    let normal = Port::vector("normal", "That of the face.").output(node);
    let about = "A normal that turns smoothly across every edge.";
    let smooth = Port::vector("smooth_normal", about).output(node);
    let velocity = Port::vector("velocity", "The surface's own, over the last step.").output(node);
    let about = "The vertex colour times the texture; white if the mesh has neither.";
    let colour = Port::colour("colour", about).output(node);
    let uv = Port::vector("uv", "U and V, as X and Y: wire it to Sample Image.");
    let uv = uv.label("UV").output(node);
    let about = "Whether the location is on the mesh. If not, the vectors are zero.";
    let valid = Port::bool("valid", about).output(node);
    let emission = Port::colour("emission", "The light that its material gives off.").output(node);
    node.lowers(move |cx| {
        let (mesh, at) = (mesh, at).read(cx)?;
        for (port, what) in [
            (position, Read::Position),
            (normal, Read::Normal),
            (smooth, Read::SmoothNormal),
            (velocity, Read::Velocity),
            (uv, Read::Uv),
        ] {
            let value = read(cx, what, mesh, at);
            port.give(cx, value)?;
        }
        let tint = cx.query("ReadColour", (mesh, at), |(mesh, at)| mesh.colour_at(at).to_array());
        let glow = cx.query("ReadEmission", (mesh, at), |(mesh, at)| {
            mesh.emission_at(at).extend(1.0).to_array()
        });
        let holds = cx.query("Holds", (mesh, at), |(mesh, at)| mesh.holds(at));
        colour.give(cx, tint)?;
        emission.give(cx, glow)?;
        valid.give(cx, holds)
    })
}

#[derive(Clone, Copy, Hash)]
pub enum Read {
    Position,
    Normal,
    SmoothNormal,
    Velocity,
    Uv,
}

impl Kernel for Read {
    type Takes = (Shared<Mesh>, Location);
    type Gives = Vector;

    fn run(&self, lanes: Lanes<Self>) {
        match self {
            Self::Position => lanes.each_live(|(mesh, at)| mesh.position_at(at)),
            Self::Normal => lanes.each_live(|(mesh, at)| mesh.face_normal_at(at)),
            Self::SmoothNormal => lanes.each_live(|(mesh, at)| mesh.normal_at(at)),
            Self::Velocity => lanes.each_live(|(mesh, at)| mesh.velocity_at(at)),
            Self::Uv => lanes.each_live(|(mesh, at)| mesh.uv_at(at).extend(0.0)),
        }
    }
}

/// At a birth, a position or a face's normal is that of the birth's own moment. It costs nothing
/// unless the result is used.
pub fn read(cx: &mut NodeContext, what: Read, mesh: Shared<Mesh>, at: Location) -> Vector {
    let now = cx.call(what, (mesh, at));
    match (what, moments::seconds_since_birth(cx)) {
        (Read::Position, Some(seconds)) => now - read(cx, Read::Velocity, mesh, at) * seconds,
        (Read::Normal, Some(seconds)) => normal_before(cx, mesh, at, seconds),
        _ => now,
    }
}

fn normal_before(cx: &mut NodeContext, mesh: Shared<Mesh>, at: Location, ago: Scalar) -> Vector {
    cx.query("NormalBefore", (mesh, at, ago), |(mesh, at, ago)| {
        let earlier = mesh.velocities().filter(|_| mesh.holds(at)).and_then(|velocities| {
            let corners = mesh.triangles()[at.triangle as usize].map(|at| at as usize);
            let [a, b, c] = corners.map(|at| mesh.positions()[at] - velocities[at] * ago);
            (b - a).cross(c - a).try_normalize()
        });
        earlier.unwrap_or_else(|| mesh.face_normal_at(at))
    })
}

/// At a birth, how far the mesh near a point moves in the rest of the step.
pub fn drift(cx: &mut NodeContext, mesh: Shared<Mesh>, point: Vector) -> Option<Vector> {
    let seconds = moments::seconds_since_birth(cx)?;
    let velocity: Vector =
        cx.query("VelocityNear", (mesh, point), |(mesh, point)| velocity_near(&mesh, point));
    Some(velocity * seconds)
}

/// That of the nearest point of the surface.
pub fn velocity_near(mesh: &Mesh, point: Vec3) -> Vec3 {
    let nearest = mesh.velocities().and_then(|_| mesh.closest(point, f32::INFINITY));
    nearest.map_or(Vec3::ZERO, |nearest| mesh.velocity_at(nearest.location))
}
