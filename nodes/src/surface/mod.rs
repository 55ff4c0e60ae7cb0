//! Particles that live on a mesh.
//!
//! The compounds here share a few attributes: `stuck` (it is on the mesh), `location` (where),
//! `behind` (on the back of the faces), `fell` (it has come off at some time) and `walked` (how far).
//! A stuck particle's `velocity` is relative to the surface.

use floe_graph_core::geometry::Border;
use floe_graph_core::geometry::kernels::{Slide, Walk};

use crate::geometry::{location_of, on_mesh};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![compound!("crawl_on_surface"), step(), slide()]
}

fn step() -> NodeType {
    let node = starting(NodeType::new("step_on_surface", "Step on Surface", "Where going straight on over a mesh's edges leads. It sets nothing: Walk on Surface does."))
        .input(Port::scalar("seconds", "For how long. On a moving mesh the heading first turns as the surface did in that time.").default(1).unit("s"))
        .input(Port::choice("border", &["turn_back", "stop", "fall"], "What happens at an edge with nothing beyond it."));
    arriving(node.aliases(&["Geodesic"])).lower(|cx| {
        let border = match &*cx.text("border")? {
            "stop" => Border::Stop,
            "fall" => Border::Fall,
            _ => Border::TurnBack,
        };
        let arguments = [start(cx)?, vec![cx.scalar("seconds")?.0]].concat();
        let results = cx.call(Walk(border), &arguments);
        arrive(cx, results)
    })
}

fn slide() -> NodeType {
    let node = starting(NodeType::new("slide_on_surface", "Slide on Surface", "Where a nudge along a mesh leads, as far as any border, and what becomes of the velocity. It sets nothing: Push along Surface does."))
        .input(Port::vector("offset", "The nudge. Only its part along the surface counts."));
    arriving(node.aliases(&["Parallel Transport"])).lower(|cx| {
        let arguments = [start(cx)?, cx.vector("offset")?.vars().into()].concat();
        let results = cx.call(Slide, &arguments);
        arrive(cx, results)
    })
}

/// Adds the inputs that [`start`] reads.
fn starting(node: NodeType) -> NodeType {
    node.input(Port::geometry("mesh", "The surface."))
        .input(Port::location("location", "Where it starts.").or_attribute("location"))
        .input(
            Port::vector("velocity", "Only its part along the surface counts.")
                .or_attribute("velocity"),
        )
}

fn start(cx: &mut NodeContext) -> Lowered<Vec<Var>> {
    let place = on_mesh(cx.resource("mesh")?, cx.location("location")?);
    Ok([&place[..], &cx.vector("velocity")?.vars()].concat())
}

/// Adds the outputs that [`arrive`] gives.
fn arriving(node: NodeType) -> NodeType {
    node.output(Port::location("location", "Where it ends; nowhere, if it is off the mesh."))
        .output(Port::vector("position", "The same, in space."))
        .output(Port::vector("velocity", "Of the same length, along the surface there. After a fall, the surface's own is added."))
        .output(Port::scalar("distance", "How far it went over the surface."))
        .output(Port::bool("on_mesh", "Whether it ends on the mesh."))
        .output(Port::bool("met_border", "Whether it came to an edge with nothing beyond it."))
}

fn arrive(cx: &mut NodeContext, results: [Var; 11]) -> Lowered {
    let at = location_of(&results);
    cx.output("location", at)?;
    cx.output("position", Vector::from_vars(&results[3..]))?;
    cx.output("velocity", Vector::from_vars(&results[6..]))?;
    cx.output("distance", Scalar(results[9]))?;
    cx.output("on_mesh", !at.triangle.less(0))?;
    cx.output("met_border", Bool(results[10]))
}
