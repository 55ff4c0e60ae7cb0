//! Points, lines, and zones that lie in a plane. As a test, a plane zone ignores depth.

use std::f32::consts::TAU;

use super::probe::{Facing, Sighting};
use super::{Side, axes, centre, cuboid, figures, from_line, in_ring, radii, rotation, zone};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        point().figure(figures::point),
        line().figure(figures::line),
        disc().figure(figures::disc),
        sector().figure(figures::sector),
        rectangle().figure(figures::rectangle),
    ]
}

fn reach() -> PortOf<Scalar> {
    let about = "How near counts as inside. It does not spread the random points.";
    Port::scalar("reach", about).range(0, 1).least(0)
}

fn axis() -> PortOf<Vector> {
    let axis = Port::vector("axis", "At right angles to the zone's plane.");
    axis.default([0, 0, 1]).handle(Handle::Direction)
}

fn point() -> NodeType {
    let node = &mut NodeType::new("point_zone", "Point Zone", "A single point.")
        .aliases(&["Emit from Position"]);
    let point = Port::vector("point", "Where it is.").handle(Handle::Position).input(node);
    let reach = reach().input(node);
    zone(node, move |cx, position, _| {
        let point = point.read(cx)?;
        let side = Side::away(position - point, [0.0, 1.0, 0.0].into());
        Ok((point, Sighting::new(side.shell(0.0.into(), reach.read(cx)?), point, Facing::Any)))
    })
}

fn line() -> NodeType {
    let about = "A straight line between two points: in 2D, a wall.";
    let aliases = ["Emit from Line", "Segment", "Capsule", "Wall"];
    let node = &mut NodeType::new("line_zone", "Line Zone", about).aliases(&aliases);
    let place =
        |id, about, x: i32| Port::vector(id, about).default([x, 0, 0]).handle(Handle::Position);
    let (start, end) =
        (place("start", "One end.", -1).input(node), place("end", "The other.", 1).input(node));
    let reach = reach().input(node);
    zone(node, move |cx, position, [along, ..]| {
        let start = start.read(cx)?;
        let line = end.read(cx)? - start;
        let side =
            Side::away(from_line(position - start, line), line.normalise().perpendiculars().0);
        let side = side.shell(0.0.into(), reach.read(cx)?);
        Ok((start + line * along, Sighting::new(side, start, Facing::Axis(line.normalise()))))
    })
}

fn disc() -> NodeType {
    let about =
        "A disc or a ring. As a test it ignores depth; for a thin plate, use a Cylinder Zone.";
    let aliases = ["Emit from Disc", "Circle", "Ring", "Disk"];
    let node = &mut NodeType::new("disc_zone", "Disc Zone", about).aliases(&aliases);
    let centre = centre().input(node);
    let radii = radii(node);
    let axis = axis().input(node);
    zone(node, move |cx, position, [outward, turns, _]| {
        let (centre, [axis, x, y]) = (centre.read(cx)?, axes(axis.read(cx)?));
        let [inner, outer] = radii.read(cx)?;
        let core = Side::away((position - centre).reject(axis), x);
        let seen = Sighting::new(core.shell(inner, outer), centre, Facing::Axis(axis));
        Ok((centre + in_ring([x, y], [inner, outer], outward, turns), seen.bored(core, inner)))
    })
}

fn sector() -> NodeType {
    let angle = |id, description| Port::scalar(id, description).unit("°").range(-360, 360);
    let about = "A slice of a disc or a ring. As a test it ignores depth.";
    let aliases = ["DiscSectorZone", "Arc", "Wedge"];
    let node = &mut NodeType::new("sector_zone", "Sector Zone", about).aliases(&aliases);
    let centre = centre().input(node);
    let radii = radii(node);
    let from = angle("from", "Where the slice starts, anticlockwise from +X.").input(node);
    let to = angle("to", "Where it ends, going on anticlockwise.").default(90).input(node);
    let axis = axis().input(node);
    zone(node, move |cx, position, [outward, round, _]| {
        let (centre, [axis, x, y]) = (centre.read(cx)?, axes(axis.read(cx)?));
        let [inner, outer] = radii.read(cx)?;
        let (from, to) = (from.read(cx)? / 360.0, to.read(cx)? / 360.0);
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
    let about = "A rectangle in the XY plane. As a test it ignores depth.";
    let aliases = ["Emit from Rectangle", "Square", "Parallelogram"];
    let node = &mut NodeType::new("rectangle_zone", "Rectangle Zone", about).aliases(&aliases);
    let centre = centre().input(node);
    let width = Port::scalar("width", "Along X.")
        .default(2)
        .range(0, 20)
        .least(0)
        .handle(Handle::Size)
        .input(node);
    let height = Port::scalar("height", "Along Y.")
        .default(2)
        .range(0, 20)
        .least(0)
        .handle(Handle::Size)
        .input(node);
    let rotation = rotation().input(node);
    zone(node, move |cx, position, draws| {
        let widths = [width, height].read(cx)?;
        Ok(cuboid(widths, (centre, rotation).read(cx)?, position, draws))
    })
}
