//! Zones with a volume.

use floe_graph_core::compiler::library::figures::sized_box;

use super::probe::{Facing, Sighting};
use super::{Side, axes, centre, cuboid, figures, from_line, in_ring, radii, rotation, zone};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        block().figure(sized_box),
        sphere().figure(figures::sphere),
        cylinder().figure(figures::cylinder),
        cone().figure(figures::cone),
    ]
}

fn axis(description: &str) -> PortOf<Vector> {
    Port::vector("axis", description).default([0, 1, 0]).handle(Handle::Direction)
}

fn height() -> PortOf<Scalar> {
    Port::scalar("height", "Along the axis.").default(2).range(0, 20).least(0).handle(Handle::Size)
}

fn block() -> NodeType {
    let node = NodeType::new("box_zone", "Box Zone", "A box. With one side of 0, a thin plate.");
    let node = &mut node.aliases(&["Emit from Box", "Cube", "Volume"]);
    let centre = centre().input(node);
    let about = "Its full width along each axis.";
    let size =
        Port::vector("size", about).default([2, 2, 2]).least(0).handle(Handle::Size).input(node);
    let rotation = rotation().input(node);
    zone(node, move |cx, position, draws| {
        Ok(cuboid(size.read(cx)?.0, (centre, rotation).read(cx)?, position, draws))
    })
}

fn sphere() -> NodeType {
    let node = NodeType::new("sphere_zone", "Sphere Zone", "A ball, or a hollow one.");
    let node = &mut node.aliases(&["Emit from Sphere", "Ball", "Shell"]);
    let centre = centre().input(node);
    let radii = radii(node);
    zone(node, move |cx, position, [outward, turns, up]| {
        let (centre, [inner, outer]) = (centre, radii).read(cx)?;
        let (y, angle) = (up * 2.0 - 1.0, turns * std::f32::consts::TAU);
        let ring = (1.0 - y * y).sqrt();
        let radius = inner.abs().pow(3.0).blend(outer.abs().pow(3.0), outward).pow(1.0 / 3.0);
        let point = centre + Vector([ring * angle.cos(), y, ring * angle.sin()]) * radius;
        let core = Side::away(position - centre, [0.0, 1.0, 0.0].into());
        Ok((point, Sighting::new(core.shell(inner, outer), centre, Facing::Any).bored(core, inner)))
    })
}

fn cylinder() -> NodeType {
    let node = NodeType::new("cylinder_zone", "Cylinder Zone", "A cylinder or a pipe.");
    let node = &mut node.aliases(&["Emit from Cylinder", "Tube", "Pillar"]);
    let centre = centre().input(node);
    let axis = axis("From one flat end to the other.").input(node);
    let radii = radii(node);
    let height = height().input(node);
    zone(node, move |cx, position, [outward, turns, along]| {
        let (centre, [axis, x, y]) = (centre.read(cx)?, axes(axis.read(cx)?));
        let ([inner, outer], height) = (radii, height).read(cx)?;
        let point =
            in_ring([x, y], [inner, outer], outward, turns) + axis * (height * (along - 0.5));
        let core = Side::away((position - centre).reject(axis), x);
        let side = core.shell(inner, outer).and(Side::slab(position - centre, axis, height * 0.5));
        Ok((centre + point, Sighting::new(side, centre, Facing::Axis(axis)).bored(core, inner)))
    })
}

fn cone() -> NodeType {
    let node = NodeType::new("cone_zone", "Cone Zone", "A cone with a flat base.");
    let node = &mut node.aliases(&["Emit from Cone", "Funnel"]);
    let tip =
        Port::vector("tip", "Where it comes to a point.").handle(Handle::Position).input(node);
    let axis = axis("From the tip towards the base.").input(node);
    let radius = Port::scalar("radius", "Of the base.")
        .default(1)
        .range(0, 10)
        .least(0)
        .handle(Handle::Size)
        .input(node);
    let height = height().input(node);
    zone(node, move |cx, position, [outward, turns, along]| {
        let (tip, [axis, x, y]) = (tip.read(cx)?, axes(axis.read(cx)?));
        let (radius, height) = (radius.read(cx)?.abs(), height.read(cx)?.abs());
        let in_base = axis * height + in_ring([x, y], [0.0.into(), radius], outward, turns);
        let point = tip + in_base * along.pow(1.0 / 3.0);

        // The plane through the axis and the position cuts the cone in a triangle.
        let offset = position - tip;
        let out = Side::away(offset.reject(axis), x).normal;
        let past_wall = (out * height - axis * radius).normalise();
        let wall = Side::away(from_line(offset, axis * height + out * radius), past_wall);
        let base = Side::away(from_line(offset - axis * height, out * radius), axis);
        let base_is_nearer = base.distance.less(wall.distance);
        let outside = Side::choose(base_is_nearer, base, wall);
        let inside =
            Side { distance: -outside.distance, normal: base_is_nearer.select(axis, past_wall) };
        let is_inside = offset.dot(past_wall).less(0.0) & offset.dot(axis).less(height);
        let side = Side::choose(is_inside, inside, outside);
        Ok((point, Sighting::new(side, tip, Facing::Axis(axis))))
    })
}
