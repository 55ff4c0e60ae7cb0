//! Waylines, and the queries that Follow Waylines is made of.

use super::intrinsics::{MakeCurve, OnCurve};

use super::making;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![waylines(), gate(), next_gate(), gate_after()]
}

fn route() -> PortOf<kind::Curve> {
    Port::curve("route", "Waylines; or a plain curve, whose own points are then gates of no width.")
}

fn waylines() -> NodeType {
    let node = NodeType::new("waylines", "Waylines", "Lays gates across a curve, so that a crowd follows it as a wide front.")
        .aliases(&["Gates", "Route", "Waypoints"])
        .input(Port::curve("curve", "The middle of the route."))
        .input(Port::integer("count", "How many gates, evenly spaced from end to end.").default(40).range(2, 200))
        .input(Port::scalar("width", "Of each gate. 0 gives plain waypoints, at which the crowd bunches.").least(0).default(1).range(0, 100))
        .input(Port::vector("up", "Gates lie at right angles to it: +Z for a 2D stage, +Y for the ground.").default([0, 0, 1]))
        .input(Port::scalar("straight_within", "Drops the gates of stretches that stray less than this from a straight line. 0 keeps all.").least(0).range(0, 10));
    making(node, &["curve", "count", "width", "up", "straight_within"], |_| {
        Ok(MakeCurve::WithGates)
    })
}

fn gate() -> NodeType {
    NodeType::new("gate", "Gate", "Where one of a route's gates lies.")
        .aliases(&["Wayline", "Waypoint"])
        .input(route())
        .input(Port::integer(
            "number",
            "From 0. It wraps round a closed route, and stops at an open one's ends.",
        ))
        .output(Port::vector("centre", "The gate's middle."))
        .output(Port::vector("across", "From there to its left end."))
        .output(Port::vector("forward", "The way through it, of length 1."))
        .output(Port::scalar("along", "Its distance along the route."))
        .lower(|cx| {
            let arguments = [cx.resource("route")?, cx.integer("number")?.0];
            let gate: [Var; 10] = cx.call(OnCurve::Gate, &arguments);
            cx.output("centre", Vector::from_vars(&gate))?;
            cx.output("across", Vector::from_vars(&gate[3..]))?;
            cx.output("forward", Vector::from_vars(&gate[6..]))?;
            cx.output("along", Scalar(gate[9]))
        })
}

fn next_gate() -> NodeType {
    NodeType::new("next_gate", "Next Gate", "Skips the gates that a position has passed. A gate is passed once the position is level with it, however far to the side.")
        .input(route())
        .input(Port::integer("number", "The first gate to consider."))
        .input(Port::vector("position", "Where the agent is.").or_attribute("position"))
        .input(Port::scalar("depth", "A gate counts as passed this far before it.").least(0).range(0, 10))
        .output(Port::integer("number", "The first gate that is still ahead. Round a closed route it goes on counting."))
        .output(Port::bool("finished", "Whether the last gate of an open route is passed."))
        .lower(|cx| {
            let (route, number) = (cx.resource("route")?, cx.integer("number")?.0);
            let ([x, y, z], depth) = (cx.vector("position")?.vars(), cx.scalar("depth")?.0);
            let [number, finished] = cx.call(OnCurve::NextGate, &[route, number, x, y, z, depth]);
            cx.output("number", Int(number))?;
            cx.output("finished", Bool(finished))
        })
}

fn gate_after() -> NodeType {
    NodeType::new("gate_after", "Gate after Distance", "The first gate beyond a distance along a route. With Closest Point on Curve, it finds where to join.")
        .input(route())
        .input(Port::scalar("along", "The distance from the route's start."))
        .output(Port::integer("number", "From 0."))
        .lower(|cx| {
            let arguments = [cx.resource("route")?, cx.scalar("along")?.0];
            let [number] = cx.call(OnCurve::GateAfter, &arguments);
            cx.result(Int(number))
        })
}
