//! The zone that a curve encloses.

use std::rc::Rc;

use floe_graph_core::base::hash;

use super::probe::{Ball, Facing, Sighting};
use super::{Side, zone};
use crate::curves::filling::Filling;
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "All that the outlines of text or a drawing enclose. As a test it ignores depth.";
    let aliases = ["Text Zone", "Emit from Text", "Fill Curve", "Polygon", "Logo", "Shape"];
    let node = &mut NodeType::new("curve_zone", "Curve Zone", about).aliases(&aliases);
    let (filling, placing) = Filling::ports(node, |node| {
        let centre = Port::vector("centre", "Where the curve's origin goes.");
        let rotation = Port::rotation("rotation", "Turns the zone about that.");
        (centre.handle(Handle::Position).input(node), rotation.input(node))
    });
    zone(node, move |cx, position, draws| {
        let (region, (centre, rotation)) = (filling.read(cx)?, placing.read(cx)?);
        let point: Vector =
            cx.query("PointInRegion", (region, Vector(draws)), |(region, draws)| {
                region.random_point(
                    draws.to_array().map(f32::to_bits).into_iter().fold(0, hash::pair),
                )
            });
        let within = move |offset: Vector| rotation.inverse().rotate(offset);
        let at = (region, within(position - centre));
        let (distance, normal): (Scalar, Vector) =
            cx.query("SideOfRegion", at, |(region, point)| region.side(point));
        let side = Side { distance, normal: rotation.rotate(normal) };
        let mut seen = Sighting::new(side, centre, Facing::Turned(rotation));
        seen.trace = Some(Rc::new(move |cx: &mut NodeContext, ball: Ball| {
            let ball = Ball { from: within(ball.from - centre), step: within(ball.step), ..ball };
            cx.query("TraceRegion", (region, ball), |(region, ball)| {
                region.trace(ball.from, ball.step, ball.radius, ball.is_inside)
            })
        }));
        Ok((centre + rotation.rotate(point), seen))
    })
}
