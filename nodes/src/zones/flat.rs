//! Points, lines, and zones that lie in a plane. As a test, a plane zone ignores depth.

use std::f32::consts::TAU;

use super::probe::{Facing, Sighting};
use super::{Side, axes, centre, cuboid, from_line, in_ring, inner, radius, rotation, zone};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![point(), line(), disc(), sector(), rectangle()]
}

fn reach() -> PortOf<Scalar> {
    Port::scalar("reach", "How near counts as inside. It does not spread the random points.")
        .range(0, 1)
        .least(0)
}

fn axis() -> PortOf<Vector> {
    Port::vector("axis", "At right angles to the zone's plane.")
        .default([0, 0, 1])
        .handle(Handle::Direction)
}

fn point() -> NodeType {
    let node = NodeType::new("point_zone", "Point Zone", "A single point.")
        .aliases(&["Emit from Position"])
        .input(Port::vector("point", "Where it is.").handle(Handle::Position))
        .input(reach());
    zone(node, |cx, position, _| {
        let point = cx.vector("point")?;
        let side = Side::away(position - point, [0.0, 1.0, 0.0].into());
        Ok((point, Sighting::new(side.shell(0.0.into(), cx.scalar("reach")?), point, Facing::Any)))
    })
}

fn line() -> NodeType {
    let node = NodeType::new(
        "line_zone",
        "Line Zone",
        "A straight line between two points: in 2D, a wall.",
    )
    .aliases(&["Emit from Line", "Segment", "Capsule", "Wall"])
    .input(Port::vector("start", "One end.").default([-1, 0, 0]).handle(Handle::Position))
    .input(Port::vector("end", "The other.").default([1, 0, 0]).handle(Handle::Position))
    .input(reach());
    zone(node, |cx, position, [along, ..]| {
        let start = cx.vector("start")?;
        let line = cx.vector("end")? - start;
        let side =
            Side::away(from_line(position - start, line), line.normalise().perpendiculars().0);
        let side = side.shell(0.0.into(), cx.scalar("reach")?);
        Ok((start + line * along, Sighting::new(side, start, Facing::Axis(line.normalise()))))
    })
}

fn disc() -> NodeType {
    let node = NodeType::new(
        "disc_zone",
        "Disc Zone",
        "A disc or a ring. As a test it ignores depth; for a thin plate, use a Cylinder Zone.",
    )
    .aliases(&["Emit from Disc", "Circle", "Ring", "Disk"])
    .input(centre())
    .input(radius())
    .input(inner())
    .input(axis());
    zone(node, |cx, position, [outward, turns, _]| {
        let (centre, [axis, x, y]) = (cx.vector("centre")?, axes(cx)?);
        let (inner, outer) = (cx.scalar("inner")?, cx.scalar("radius")?);
        let core = Side::away((position - centre).reject(axis), x);
        let seen = Sighting::new(core.shell(inner, outer), centre, Facing::Axis(axis));
        Ok((centre + in_ring([x, y], [inner, outer], outward, turns), seen.bored(core, inner)))
    })
}

fn sector() -> NodeType {
    let angle = |id, description| Port::scalar(id, description).unit("°").range(-360, 360);
    let node = NodeType::new(
        "sector_zone",
        "Sector Zone",
        "A slice of a disc or a ring. As a test it ignores depth.",
    )
    .aliases(&["DiscSectorZone", "Arc", "Wedge"])
    .input(centre())
    .input(radius())
    .input(inner())
    .input(angle("from", "Where the slice starts, anticlockwise from +X."))
    .input(angle("to", "Where it ends, going on anticlockwise.").default(90))
    .input(axis());
    zone(node, |cx, position, [outward, round, _]| {
        let (centre, [axis, x, y]) = (cx.vector("centre")?, axes(cx)?);
        let (inner, outer) = (cx.scalar("inner")?, cx.scalar("radius")?);
        let (from, to) = (cx.scalar("from")? / 360.0, cx.scalar("to")? / 360.0);
        let to = to + (from - to).ceil().max(0.0);
        let (middle, half) = ((from + to) * 0.5, ((to - from) * 0.5).min(0.5));
        let point =
            centre + in_ring([x, y], [inner, outer], outward, middle + half * (round * 2.0 - 1.0));

        // The slice is symmetrical, so only the edge on the position's side of the middle counts.
        let offset = (position - centre).reject(axis);
        let ahead = x * (middle * TAU).cos() + y * (middle * TAU).sin();
        let aside = Side::slab(offset, axis.cross(ahead), 0.0.into()).normal;
        let (sine, cosine) = ((half * TAU).sin(), (half * TAU).cos());
        let (edge, past_edge) = (ahead * cosine + aside * sine, aside * cosine - ahead * sine);
        let beside =
            Side::away(from_line(offset - edge * inner, edge * (outer - inner)), past_edge);
        let core = Side::away(offset, ahead);
        let ring = core.shell(inner, outer);
        let within_edge = Side { distance: -beside.distance, normal: past_edge };
        let edge_is_nearer = half.less(0.5) & within_edge.distance.greater(ring.distance);
        let within = Side::choose(edge_is_nearer, within_edge, ring);
        let side =
            Side::choose(half.less(0.5) & offset.dot(past_edge).greater(0.0), beside, within);
        let facing = Facing::Turned(Rotation::from_axes(ahead, axis.cross(ahead)));
        let mut seen = Sighting::new(side, centre, facing).bored(core, inner);
        let has_notch = half.greater(0.25) & half.less(0.5);
        if has_notch.0.known() != Some(false) {
            let notch = Side { distance: -offset.dot(past_edge), normal: -past_edge };
            seen.hollows.push(notch.only(has_notch));
        }
        Ok((point, seen))
    })
}

fn rectangle() -> NodeType {
    let node = NodeType::new(
        "rectangle_zone",
        "Rectangle Zone",
        "A rectangle in the XY plane. As a test it ignores depth.",
    )
    .aliases(&["Emit from Rectangle", "Square", "Parallelogram"])
    .input(centre())
    .input(Port::scalar("width", "Along X.").default(2).range(0, 20).least(0))
    .input(Port::scalar("height", "Along Y.").default(2).range(0, 20).least(0))
    .input(rotation());
    zone(node, |cx, position, draws| {
        let widths = [cx.scalar("width")?, cx.scalar("height")?];
        cuboid(cx, widths, position, draws)
    })
}
