//! Regions of space. Each is a source of random points, a test, and something to collide with.

mod bitmap;
mod curve;
mod figures;
mod flat;
pub(crate) mod probe;
mod solid;

use std::f32::consts::TAU;

use probe::{Facing, Sighting};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let users = vec![bitmap::node(), curve::node(), compound!("in_zone"), compound!("death_zone")];
    [flat::nodes(), solid::nodes(), users].concat()
}

/// How a point lies to a zone's boundary.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    /// Negative inside.
    pub distance: Scalar,
    /// The way out, of length 1.
    pub normal: Vector,
}

impl Side {
    /// For a point `offset` away from the nearest part of the zone. `otherwise` is the normal
    /// where the offset is zero.
    fn away(offset: Vector, otherwise: Vector) -> Self {
        let distance = offset.length();
        Self { distance, normal: distance.equals(0.0).select(otherwise, offset / distance) }
    }

    /// For the space between two planes, `half` on either side of the origin along a unit `axis`.
    fn slab(offset: Vector, axis: Vector, half: Scalar) -> Self {
        let along = offset.dot(axis);
        Self { distance: along.abs() - half.abs(), normal: along.less(0.0).select(-axis, axis) }
    }

    /// For all that lies from `inner` to `outer` away from what `self` was measured to.
    fn shell(self, inner: Scalar, outer: Scalar) -> Self {
        let outside = Self { distance: self.distance - outer, ..self };
        let hole = Self { distance: inner - self.distance, normal: -self.normal };
        Self::choose(inner.greater(0.0) & hole.distance.greater(outside.distance), hole, outside)
    }

    /// For the overlap of two zones whose boundaries meet at right angles.
    fn and(self, other: Self) -> Self {
        let corner = self.normal * self.distance + other.normal * other.distance;
        let further = Self::choose(other.distance.greater(self.distance), other, self);
        let past_both = self.distance.greater(0.0) & other.distance.greater(0.0);
        Self::choose(past_both, Self::away(corner, further.normal), further)
    }

    /// The same where `exists` holds, and otherwise that of something far away.
    fn only(self, exists: Bool) -> Self {
        Self { distance: exists.select(self.distance, 1e9.into()), ..self }
    }

    fn choose(condition: Bool, yes: Self, no: Self) -> Self {
        let distance = condition.select(yes.distance, no.distance);
        Self { distance, normal: condition.select(yes.normal, no.normal) }
    }
}

/// Adds the ports that even a zone without a smooth boundary has: Position, Point and Inside.
fn source_and_test(node: &mut NodeType) -> (Input<Vector>, Output<Vector>, Output<Bool>) {
    let point = "A random point of the zone, evenly spread. Each particle keeps its own for life.";
    (
        Port::vector("position", "The point to test.").or_attribute("position").input(node),
        Port::vector("point", point).output(node),
        Port::bool("inside", "Whether Position lies in the zone.").output(node),
    )
}

/// A point of the zone, and how it looks from the tested one.
pub(crate) type Found = Lowered<(Vector, Sighting)>;

/// `shape` takes the point to test and three random numbers from 0 to 1.
pub(crate) fn zone(
    node: &mut NodeType,
    shape: impl Fn(&mut NodeContext, Vector, [Scalar; 3]) -> Found + Send + Sync + 'static,
) -> NodeType {
    let (position, point, inside) = source_and_test(node);
    let distance =
        Port::scalar("distance", "From Position to the boundary; negative inside.").output(node);
    let about = "The way out of the zone at the nearest part of its boundary.";
    let normal = Port::vector("normal", about).output(node);
    node.lowers(move |cx| {
        let (position, bits) = (position.read(cx)?, random::bits(cx, false));
        let (drawn, seen) = shape(cx, position, [0, 1, 2].map(|i| bits.hash(i).unit()))?;
        let side = seen.side;
        probe::report(cx, seen);
        point.give(cx, drawn)?;
        inside.give(cx, side.distance.at_most(0.0))?;
        distance.give(cx, side.distance)?;
        normal.give(cx, side.normal)
    })
}

fn centre() -> PortOf<Vector> {
    Port::vector("centre", "The middle of the zone.").handle(Handle::Position)
}

/// Adds Radius and then Inner. They are read from the inside out.
fn radii(node: &mut NodeType) -> [Input<Scalar>; 2] {
    let radius = Port::scalar("radius", "From the middle to the edge.").default(1);
    let radius = radius.range(0, 10).least(0).handle(Handle::Radius).input(node);
    let about = "The radius of a hole in the middle. Equal to Radius, only the rim is left.";
    [Port::scalar("inner", about).range(0, 10).least(0).handle(Handle::Size).input(node), radius]
}

fn rotation() -> PortOf<Rotation> {
    Port::rotation("rotation", "Turns the zone about its centre.")
}

/// `axis` at length 1, and two unit vectors at right angles to it. For +Z those are +X and +Y.
fn axes(axis: Vector) -> [Vector; 3] {
    let axis = Side::away(axis, [0.0, 0.0, 1.0].into()).normal;
    let (first, second) = axis.perpendiculars();
    [axis, first, second]
}

/// A point of a ring in the plane of `x` and `y`, evenly spread by area as `outward` and `turns`
/// go from 0 to 1.
fn in_ring([x, y]: [Vector; 2], radii: [Scalar; 2], outward: Scalar, turns: Scalar) -> Vector {
    let [inner, outer] = radii;
    let radius = (inner * inner).blend(outer * outer, outward).sqrt();
    x * ((turns * TAU).cos() * radius) + y * ((turns * TAU).sin() * radius)
}

/// The offset to `point` from the nearest point of the line from the origin to `end`.
fn from_line(point: Vector, end: Vector) -> Vector {
    let share = |point: Vector| point.dot(end).over(end.dot(end));
    let within = share(point).clamp(0.0, 1.0);
    let offset = point - end * within;
    // Very near a long line, what rounding leaves along it would tilt the normal.
    within.equals(share(point)).select(offset - end * share(offset), offset)
}

/// A box of these widths along the first `N` axes of `rotation`, endless along the rest.
fn cuboid<const N: usize>(
    widths: [Scalar; N],
    (centre, rotation): (Vector, Rotation),
    position: Vector,
    draws: [Scalar; 3],
) -> (Vector, Sighting) {
    let axis = |i: usize| rotation.rotate(std::array::from_fn(|j| f32::from(i == j)).into());
    let slab = |i: usize| Side::slab(position - centre, axis(i), widths[i] * 0.5);
    let point = (0..N).fold(centre, |point, i| point + axis(i) * (widths[i] * (draws[i] - 0.5)));
    let side = (1..N).map(slab).fold(slab(0), Side::and);
    (point, Sighting::new(side, centre, Facing::Turned(rotation)))
}
