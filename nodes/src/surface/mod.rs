//! Particles that live on a mesh.
//!
//! The compounds here share a few attributes: `stuck` (it is on the mesh), `location` (where),
//! `behind` (on the back of the faces), `fell` (it has come off at some time) and `walked` (how far).
//! A stuck particle's `velocity` is relative to the surface.

mod obstacle;

use crate::geometry::kernels::{Slide, Walk};
use floe_graph_core::geometry::Border;
use floe_graph_core::ir::Location;
use floe_graph_core::program::Kernel;

use crate::geometry::{location_of, on_mesh};
use crate::prelude::*;
use crate::simulate::{flight, forces};

pub fn nodes() -> Vec<NodeType> {
    vec![
        compound!("crawl_on_surface"),
        compound!("walk_on_surface"),
        compound!("align_to_surface"),
        compound!("stick_to_surface"),
        compound!("fall_off_surface"),
        compound!("flow_along_curve"),
        compound!("avoid_each_other"),
        compound!("walk_round"),
        compound!("walk_round_sphere"),
        compound!("walk_round_mesh"),
        step(),
        push(),
        obstacle::node(),
    ]
}

fn step() -> NodeType {
    NodeType::new("step_on_surface", "Step on Surface", "Moves a particle straight on from its `location`, over a mesh's edges, for one substep. Walk on Surface adds forces to this, and puts particles on the mesh.")
        .aliases(&["Geodesic"])
        .input(Port::geometry("mesh", "The surface."))
        .input(Port::vector("velocity", "Only its part along the surface counts. It turns as the surface does.").or_attribute("velocity"))
        .input(Port::bool("keep_speed", "Give it back the speed of any part that does not lie along the surface."))
        .input(Port::choice("border", &["turn_back", "stop", "fall"], "What it does at an edge with nothing beyond it."))
        .executes()
        .lower(|cx| {
            let border = match &*cx.text("border")? {
                "stop" => Border::Stop,
                "fall" => Border::Fall,
                _ => Border::TurnBack,
            };
            let (velocity, seconds) = (cx.vector("velocity")?, cx.substep());
            let velocity = forces::damped(cx, velocity)?;
            flight::arrive(cx)?;
            let keeps_speed = cx.bool("keep_speed")?;
            let mut end = Arrival::of(cx, Walk(border), velocity, &[seconds.0])?;
            let restored = end.velocity * velocity.length().over(end.velocity.length());
            end.velocity = (keeps_speed & end.is_on_mesh()).select(restored, end.velocity);
            let walked = cx.get::<Scalar>("walked")? + end.distance;
            cx.set("walked", walked)?;
            cx.set("stuck", end.is_on_mesh())?;
            end.store(cx)
        })
}

fn push() -> NodeType {
    NodeType::new("push_along_surface", "Push along Surface", "Nudges a walker over a mesh at once, as far as any border. It keeps its speed and its heading.")
        .aliases(&["Nudge", "Slide", "Parallel Transport"])
        .input(Port::geometry("mesh", "The surface."))
        .input(Port::vector("offset", "Only its part along the surface counts."))
        .executes()
        .lower(|cx| {
            let (offset, is_stuck) = (cx.vector("offset")?, cx.get("stuck")?);
            cx.when(is_stuck, |cx| slide(cx, offset))
        })
}

fn slide(cx: &mut NodeContext, offset: Vector) -> Lowered {
    let velocity = cx.get("velocity")?;
    Arrival::of(cx, Slide, velocity, &offset.vars())?.store(cx)
}

/// Where a move over the surface ends.
struct Arrival {
    location: Location,
    position: Vector,
    velocity: Vector,
    distance: Scalar,
}

impl Arrival {
    fn of(
        cx: &mut NodeContext,
        kernel: impl Kernel + 'static,
        velocity: Vector,
        more: &[Var],
    ) -> Lowered<Self> {
        let (mesh, from, position) =
            (cx.resource("mesh")?, cx.get("location")?, cx.get("position")?);
        let results: [Var; 11] =
            cx.call(kernel, &[&on_mesh(mesh, from)[..], &velocity.vars(), more].concat());
        Ok(Self {
            location: location_of(&results),
            position: Bool(results[10]).select(Vector::from_vars(&results[3..]), position),
            velocity: Vector::from_vars(&results[6..]),
            distance: Scalar(results[9]),
        })
    }

    fn is_on_mesh(&self) -> Bool {
        !self.location.triangle.less(0)
    }

    fn store(self, cx: &mut NodeContext) -> Lowered {
        cx.set("location", self.location)?;
        cx.set("position", self.position)?;
        cx.set("velocity", self.velocity)
    }
}
