//! Questions about a curve.

use floe_graph_core::geometry::curves::{Curve, Sample};

use super::curve_port;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![length(), point_on(), closest()]
}

signature! { struct Spot { position: Vector, tangent: Vector, along: Scalar } }

fn spot(Sample { position, tangent, distance }: Sample) -> Answer<Spot> {
    Spot { position, tangent, along: distance }
}

fn spot_at(cx: &mut NodeContext, curve: Shared<Curve>, along: Scalar) -> Spot {
    cx.query("PointOnCurve", (curve, along), |(curve, along)| spot(curve.at(along)))
}

/// The length, and the number of gates.
fn measure(cx: &mut NodeContext, curve: Shared<Curve>) -> (Scalar, Int) {
    cx.query("MeasureCurve", curve, |curve| (curve.length(), curve.gates().len() as i32))
}

fn length() -> NodeType {
    let about = "How long a curve is, and how many gates it has.";
    let node = &mut NodeType::new("curve_length", "Curve Length", about).aliases(&["Arc Length"]);
    let curve = curve_port().input(node);
    let length = Port::scalar("length", "Along the curve, from end to end.").output(node);
    let about = "The number of its waylines, or else of its waypoints.";
    let gates = Port::integer("gates", about).output(node);
    node.lowers(move |cx| {
        let curve = curve.read(cx)?;
        let (whole, count) = measure(cx, curve);
        length.give(cx, whole)?;
        gates.give(cx, count)
    })
}

/// Adds the outputs for a spot on `input`. The function gives them, and returns the position.
fn sampling(
    node: &mut NodeType,
    input: Input<kind::Curve>,
) -> impl Fn(&mut NodeContext, Spot) -> Lowered<Vector> + use<> {
    let position = Port::vector("position", "The point on the curve.").output(node);
    let about = "The way that the curve runs there, of length 1.";
    let tangent = Port::vector("tangent", about).output(node);
    let along = Port::scalar("along", "The distance along the curve from its start.").output(node);
    move |cx, mut spot| {
        // A birth finds a moving curve between where it was and where it is.
        if let Some(seconds) = moments::seconds_since_birth(cx)
            && let (curve, before) =
                (input.read(cx)?, moments::at_step_start(cx, |cx| input.read(cx))?)
            && curve.0 != before.0
        {
            let lag = seconds / cx.settings().step_length();
            let [length, earlier] = [curve, before].map(|of| measure(cx, of).0);
            let was = spot_at(cx, before, spot.along * earlier.over(length));
            spot.position = spot.position + (was.position - spot.position) * lag;
            spot.tangent = spot.tangent.blend(was.tangent, lag).normalise();
        }
        position.give(cx, spot.position)?;
        tangent.give(cx, spot.tangent)?;
        along.give(cx, spot.along).map(|()| spot.position)
    }
}

fn point_on() -> NodeType {
    let about = "The point at a distance along a curve. With a Random as its Fraction, it emits \
        evenly along it.";
    let aliases =
        ["Sample Curve", "Evaluate Curve", "Emit from Curve", "Curve Distance to Curve Location"];
    let node = &mut NodeType::new("point_on_curve", "Point on Curve", about).aliases(&aliases);
    let curve = curve_port().input(node);
    let about = "From the start. It wraps round a closed curve, and stops at an open one's ends.";
    let distance = Port::scalar("distance", about).range(0, 10).input(node);
    let about = "A share of the whole length, added to Distance.";
    let fraction = Port::scalar("fraction", about).range(0, 1).input(node);
    let give = sampling(node, curve);
    node.lowers(move |cx| {
        let (curve, distance, fraction) = (curve, distance, fraction).read(cx)?;
        let along = distance + fraction * measure(cx, curve).0;
        let found = spot_at(cx, curve, along);
        give(cx, found).map(drop)
    })
}

fn closest() -> NodeType {
    let about = "The point of a curve that is nearest to a position.";
    let node = NodeType::new("closest_point_on_curve", "Closest Point on Curve", about);
    let node = &mut node.aliases(&["Get Closest Location", "Nearest Point", "Geometry Proximity"]);
    let curve = curve_port().input(node);
    let from = Port::vector("position", "Where to look from.").or_attribute("position").input(node);
    let give = sampling(node, curve);
    let distance = Port::scalar("distance", "From the position to that point.").output(node);
    node.gives(distance, move |cx| {
        let (from, curve) = (from, curve).read(cx)?;
        let found =
            cx.query("ClosestOnCurve", (curve, from), |(curve, to)| spot(curve.closest(to)));
        Ok((give(cx, found)? - from).length())
    })
}
