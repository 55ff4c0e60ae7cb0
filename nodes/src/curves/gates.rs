//! Waylines, and the queries that Follow Waylines is made of.

use floe_graph_core::base::Word;
use floe_graph_core::geometry::curves::Curve;

use super::curve_port;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![waylines(), gate(), next_gate(), gate_after()]
}

fn route(node: &mut NodeType) -> Input<kind::Curve> {
    let about = "Waylines; or a plain curve, whose own points are then gates of no width.";
    Port::curve("route", about).input(node)
}

fn waylines() -> NodeType {
    let about = "Lays gates across a curve, so that a crowd follows it as a wide front.";
    let node = NodeType::new("waylines", "Waylines", about);
    let node = &mut node.aliases(&["Gates", "Route", "Waypoints"]);
    let curve = Port::curve("curve", "The middle of the route.").per_step(node);
    let about = "How many gates, evenly spaced from end to end.";
    let count = Port::integer("count", about).default(40).range(2, 200).per_step(node);
    let about = "Of each gate. 0 gives plain waypoints, at which the crowd bunches.";
    let width = Port::scalar("width", about).least(0).default(1).range(0, 100).per_step(node);
    let about = "Gates lie at right angles to it: +Z for a 2D stage, +Y for the ground.";
    let up = Port::vector("up", about).default([0, 0, 1]).per_step(node);
    let about = "Drops the gates of stretches that stray less than this from a straight line. 0 \
        keeps all.";
    let within = Port::scalar("straight_within", about).least(0).range(0, 10).per_step(node);
    let route = curve_port().output(node);
    node.gives(route, move |cx| {
        let arguments = (curve, count, width, up, within).read(cx)?;
        cx.make("Waylines", arguments, |(curve, count, width, up, within)| {
            Ok(curve.with_gates(count, width, up, within)?)
        })
    })
}

fn gate() -> NodeType {
    let about = "Where one of a route's gates lies.";
    let node = &mut NodeType::new("gate", "Gate", about).aliases(&["Wayline", "Waypoint"]);
    let about = "From 0. It wraps round a closed route, and stops at an open one's ends.";
    let inputs = (route(node), Port::integer("number", about).input(node));
    let centre = Port::vector("centre", "The gate's middle.").output(node);
    let across = Port::vector("across", "From there to its left end.").output(node);
    let forward = Port::vector("forward", "The way through it, of length 1.").output(node);
    let along = Port::scalar("along", "Its distance along the route.").output(node);
    let spacing =
        Port::scalar("spacing", "How far its middle is from the one before.").output(node);
    node.lowers(move |cx| {
        let arguments = inputs.read(cx)?;
        let gate = cx.call(Gate, arguments);
        centre.give(cx, gate.centre)?;
        across.give(cx, gate.across)?;
        forward.give(cx, gate.forward)?;
        spacing.give(cx, gate.spacing)?;
        along.give(cx, gate.along)
    })
}

signature! {
    struct Laid { centre: Vector, along: Scalar, forward: Vector, spacing: Scalar, across: Vector }
}

#[derive(Hash)]
struct Gate;

impl Kernel for Gate {
    type Takes = (Shared<Curve>, Int);
    type Gives = Laid;

    fn run(&self, lanes: Lanes<Self>) {
        let ((route, [numbers]), room) = lanes.columns();
        let ([a, b, c], [d], [e, f, g], [h], [i, j, k]) =
            (room.centre, room.along, room.forward, room.spacing, room.across);
        route.read_gates(numbers, [a, b, c, d, e, f, g, h, i, j, k]);
    }
}

fn next_gate() -> NodeType {
    let about = "Skips the gates that a position has passed. A gate is passed once the position \
        is level with it, however far to the side.";
    let node = &mut NodeType::new("next_gate", "Next Gate", about);
    let about = "A gate counts as passed this far before it.";
    let inputs = (
        route(node),
        Port::integer("number", "The first gate to consider.").input(node),
        Port::vector("position", "Where the agent is.").or_attribute("position").input(node),
        Port::scalar("depth", about).least(0).range(0, 10).input(node),
    );
    let about = "The first gate that is still ahead. Round a closed route it goes on counting.";
    let number = Port::integer("number", about).output(node);
    let about = "Whether the last gate of an open route is passed.";
    let finished = Port::bool("finished", about).output(node);
    node.lowers(move |cx| {
        let arguments = inputs.read(cx)?;
        let (next, is_past) = cx.call(NextGate, arguments);
        number.give(cx, next)?;
        finished.give(cx, is_past)
    })
}

#[derive(Hash)]
struct NextGate;

impl Kernel for NextGate {
    type Takes = (Shared<Curve>, Int, Vector, Scalar);
    type Gives = (Int, Bool);

    fn run(&self, lanes: Lanes<Self>) {
        let live = lanes.live();
        let ((route, [numbers], [x, y, z], [depths]), ([next], [is_past])) = lanes.columns();
        route.next_gates((numbers, live), [x, y, z, depths].map(bytemuck::cast_slice), next);
        let (end, is_open) = (route.gates().len() as u32, !route.is_closed());
        for (is_past, &next) in is_past.iter_mut().zip(&*next) {
            *is_past = ((next == end) & is_open).word();
        }
    }
}

fn gate_after() -> NodeType {
    let about = "The first gate beyond a distance along a route. With Closest Point on Curve, it \
        finds where to join.";
    let node = &mut NodeType::new("gate_after", "Gate after Distance", about);
    let about = "The distance from the route's start.";
    let inputs = (route(node), Port::scalar("along", about).input(node));
    let number = Port::integer("number", "From 0.").output(node);
    node.gives(number, move |cx| {
        let arguments = inputs.read(cx)?;
        Ok(cx.query("GateAfter", arguments, |(route, along)| {
            route.gates().partition_point(|gate| gate.distance <= along) as i32
        }))
    })
}
