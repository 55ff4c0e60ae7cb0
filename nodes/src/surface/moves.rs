//! Moves over a mesh's edges, from a particle's `location`.

use floe_graph_core::geometry::{self, Border, Mesh, Walked};
use floe_graph_core::ir::Location;
use glam::Vec3;

use crate::prelude::*;
use crate::simulate::{flight, forces};

pub fn step() -> NodeType {
    let about = "Moves a particle straight on from its `location`, over a mesh's edges, for one \
        substep. Walk on Surface adds forces to this, and puts particles on the mesh.";
    let node =
        &mut NodeType::new("step_on_surface", "Step on Surface", about).aliases(&["Geodesic"]);
    let mesh = Port::geometry("mesh", "The surface.").input(node);
    let about = "Only its part along the surface counts. It turns as the surface does.";
    let velocity = Port::vector("velocity", about).or_attribute("velocity").input(node);
    let about = "Give it back the speed of any part that does not lie along the surface.";
    let keep_speed = Port::bool("keep_speed", about).input(node);
    let about = "What it does at an edge with nothing beyond it.";
    let border = Port::choice("border", &["turn_back", "stop", "fall"], about).input(node);
    node.runs(move |cx| {
        let border = match &*border.read(cx)? {
            "stop" => Border::Stop,
            "fall" => Border::Fall,
            _ => Border::TurnBack,
        };
        let (velocity, seconds) = (velocity.read(cx)?, time::substep(cx));
        let velocity = forces::damped(cx, velocity)?;
        flight::arrive(cx)?;
        let ((keeps_speed, mesh), from) = ((keep_speed, mesh).read(cx)?, cx.get("location")?);
        let mut end = cx.call(Walk(border), (mesh, from, velocity, seconds));
        let is_on_mesh = !end.location.triangle.less(0);
        let restored = end.velocity * velocity.length().over(end.velocity.length());
        end.velocity = (keeps_speed & is_on_mesh).select(restored, end.velocity);
        let walked = cx.get::<Scalar>("walked")? + end.distance;
        cx.set("walked", walked)?;
        cx.set("stuck", is_on_mesh)?;
        store(cx, end)
    })
}

#[derive(Hash)]
struct Walk(Border);

impl Kernel for Walk {
    type Takes = (Shared<Mesh>, Location, Vector, Scalar);
    type Gives = Arrival;

    fn run(&self, lanes: Lanes<Self>) {
        lanes.each_live(|(mesh, from, velocity, seconds)| {
            arrival(mesh.walk(from, velocity, seconds, self.0), velocity)
        });
    }
}

pub fn push() -> NodeType {
    let about = "Nudges a walker over a mesh at once, as far as any border. It keeps its speed and \
        its heading.";
    let node = NodeType::new("push_along_surface", "Push along Surface", about);
    let node = &mut node.aliases(&["Nudge", "Slide", "Parallel Transport"]);
    let mesh = Port::geometry("mesh", "The surface.").input(node);
    let offset = Port::vector("offset", "Only its part along the surface counts.").input(node);
    node.runs(move |cx| {
        let (offset, is_stuck) = (offset.read(cx)?, cx.get("stuck")?);
        flow::when(cx, is_stuck, |cx| slide(cx, mesh, offset))
    })
}

pub fn slide(cx: &mut NodeContext, mesh: Input<kind::Geometry>, offset: Vector) -> Lowered {
    let velocity: Vector = cx.get("velocity")?;
    let arguments = (mesh.read(cx)?, cx.get::<Location>("location")?, velocity, offset);
    let end = cx.query("Slide", arguments, |(mesh, from, velocity, offset)| {
        arrival(mesh.slide(from, offset, velocity), velocity)
    });
    store(cx, end)
}

signature! {
    /// Where a move over the surface ends.
    struct Arrival {
        location: Location, position: Vector, velocity: Vector, distance: Scalar, was_on_mesh: Bool
    }
}

/// One that was not on the mesh is nowhere, and keeps its velocity.
#[inline(always)]
fn arrival(walked: Option<Walked>, velocity: Vec3) -> Answer<Arrival> {
    let stayed = (geometry::Location::NOWHERE, Vec3::ZERO, velocity, 0.0);
    let (location, position, velocity, distance) =
        walked.map_or(stayed, |end| (end.location, end.position, end.velocity, end.distance));
    Arrival { location, position, velocity, distance, was_on_mesh: walked.is_some() }
}

fn store(cx: &mut NodeContext, end: Arrival) -> Lowered {
    let position = end.was_on_mesh.select(end.position, cx.get("position")?);
    cx.set("location", end.location)?;
    cx.set("position", position)?;
    cx.set("velocity", end.velocity)
}
