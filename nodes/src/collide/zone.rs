//! Collide with Zone: sweeps a ball against a distance and a normal.
//!
//! The zone is taken as it stands at the end of the step, and the path as that zone sees it.

use super::mesh::SKIN;

use super::contact::collider;
use super::path::{Contact, Path};
use super::queries::{Around, Surface};
use crate::prelude::*;
use crate::zones::Side;
use crate::zones::probe::{self, Ball, Sighting};

/// Steps of Newton's method towards a zone. It converges quadratically.
const APPROACHES: usize = 4;

pub fn node() -> NodeType {
    let about = "Bounces particles off a zone, still or moving, or keeps them in it. However fast, \
        none passes through. Put it just above Simulate Particles.";
    let distance = "Wire the zone's Distance. It is read at several points of the particle's path.";
    let aliases = ["CollisionZone", "Bounce", "Obstacle", "Container", "POP Collision"];
    let node = &mut NodeType::new("collide_zone", "Collide with Zone", about).aliases(&aliases);
    let distance = Port::scalar("distance", distance).default(1e9).deferred().input(node);
    let normal = Port::vector("normal", "Wire the zone's Normal.").deferred().input(node);
    let side =
        Port::choice("side", &["outside", "inside"], "Where the particles are kept.").input(node);
    let zone = move |cx: &mut NodeContext| match distance.is_given(cx) && !normal.is_given(cx) {
        true => Err(normal.fail(cx, "wire the zone's Normal too")),
        false => Ok(Zone { distance, normal }),
    };
    let first_contact = move |cx: &mut NodeContext, path: Path, radius| {
        let contact = zone(cx).and_then(|zone| sweep(cx, zone, side, path, radius));
        cx.set("position", path.position)?;
        contact
    };
    collider(node, first_contact, move |cx, Around { position, reach, ago }| {
        let zone = zone(cx)?;
        let velocity = survey(cx, zone, position)?.0.map(|it| it / cx.settings().step_length());
        let point = velocity.map_or(position, |velocity| position + velocity * ago);
        let Side { mut distance, mut normal } = look(cx, zone, point)?.0;
        if side.read(cx)? == "inside" {
            (distance, normal) = (-distance, -normal);
        }
        let velocity = velocity.unwrap_or(0.0.into());
        Ok(Surface {
            found: distance.less(reach),
            distance,
            normal,
            velocity,
            top_speed: velocity.length(),
        })
    })
}

/// The inputs that the zone is wired to.
#[derive(Clone, Copy)]
struct Zone {
    distance: Input<Scalar>,
    normal: Input<Vector>,
}

fn sweep(
    cx: &mut NodeContext,
    zone: Zone,
    side: Input<kind::Text>,
    mut path: Path,
    radius: Scalar,
) -> Lowered<Contact> {
    let (drift, zones) = survey(cx, zone, path.origin)?;
    let surface_velocity = drift.map(|drift| drift / cx.settings().step_length());
    if let Some(velocity) = surface_velocity {
        (path.position, path.velocity) =
            (path.position + velocity * path.ahead, path.velocity - velocity);
    }
    let (stay_out, stay_in): (Method, Method) = (against_obstacle, against_container);
    let is_obstacle = side.read(cx)? == "outside";
    let (whole, hollow) = if is_obstacle { (stay_out, stay_in) } else { (stay_in, stay_out) };
    let mut contact = whole(cx, &|cx, at| Ok(look(cx, zone, at)?.0), path, radius)?;
    for index in 0..zones.iter().map(|zone| zone.hollows.len()).sum() {
        let side = |cx: &mut NodeContext, at| {
            let (side, zones) = look(cx, zone, at)?;
            Ok(zones.iter().flat_map(|zone| &zone.hollows).nth(index).copied().unwrap_or(side))
        };
        let mut other = hollow(cx, &side, path, radius)?;
        // A hollow has no ends, so see whether the zone is really there.
        let (there, hole) = (look(cx, zone, other.position)?.0, side(cx, other.position)?);
        let slack = radius * 0.01 + skin(other.position, path.velocity * path.duration) * 4.0;
        other.found = other.found & (there.distance + hole.distance).abs().at_most(slack);
        contact = contact.or_earlier(other).0;
    }
    for trace in zones.iter().filter_map(|zone| zone.trace.as_ref()) {
        let (from, step) = (path.position, path.velocity * path.duration);
        let start = trace(cx, Ball { from, step, radius, is_inside: (!is_obstacle).into() });
        let side = |cx: &mut NodeContext, at| {
            let side @ Side { distance, normal } = look(cx, zone, at)?.0;
            Ok(if is_obstacle { side } else { Side { distance: -distance, normal: -normal } })
        };
        contact = contact.or_earlier(approach(cx, &side, path, radius, start)?).0;
    }
    Ok(Contact { surface_velocity: surface_velocity.unwrap_or(0.0.into()), ..contact })
}

/// What the wires say with the particle at `position`, and the zones behind them.
fn look(cx: &mut NodeContext, zone: Zone, position: Vector) -> Lowered<(Side, Vec<Sighting>)> {
    cx.set("position", position)?;
    let (side, zones) = probe::watch(cx, |cx| (zone.distance, zone.normal).read(cx));
    side.map(|(distance, normal)| (Side { distance, normal }, zones))
}

/// How far the zone carries a point in the whole step, if it can move; and the zones behind it.
fn survey(
    cx: &mut NodeContext,
    zone: Zone,
    point: Vector,
) -> Lowered<(Option<Vector>, Vec<Sighting>)> {
    let (was, before) = moments::at_step_start(cx, |cx| look(cx, zone, point))?;
    let (is, now) = look(cx, zone, point)?;
    if was.distance == is.distance {
        return Ok((None, now));
    }
    // Of several zones, the nearest carries it.
    let each = before.iter().zip(&now);
    let each = each.map(|(was, is)| (was.side.distance.abs(), was.pose.carries(point, is.pose)));
    let nearest = each.reduce(|a, b| (a.0.min(b.0), b.0.less(a.0).select(b.1, a.1)));
    let carried = nearest.map_or(0.0.into(), |(_, carried)| carried);
    // What that leaves unexplained is growth.
    let (there, _) = look(cx, zone, point + carried)?;
    Ok((Some(carried + there.normal * (was.distance - there.distance)), now))
}

type Look<'a> = &'a dyn Fn(&mut NodeContext, Vector) -> Lowered<Side>;
type Method = fn(&mut NodeContext, Look, Path, Scalar) -> Lowered<Contact>;

fn skin(position: Vector, step: Vector) -> Scalar {
    let [x, y, z] = (position.map(Scalar::abs) + step.map(Scalar::abs)).0;
    (x + y + z) * SKIN
}

/// Advances to the plane that touches the zone's nearest point, again and again. A convex zone
/// lies wholly behind every such plane, so this never steps over it.
fn against_obstacle(
    cx: &mut NodeContext,
    look: Look,
    path: Path,
    radius: Scalar,
) -> Lowered<Contact> {
    approach(cx, look, path, radius, 0.0.into())
}

/// The same from a share of the path on.
fn approach(
    cx: &mut NodeContext,
    look: Look,
    path: Path,
    radius: Scalar,
    start: Scalar,
) -> Lowered<Contact> {
    let step = path.velocity * path.duration;
    let skin = skin(path.position, step);
    let none = Vector::from(0.0);
    let mut contact = Contact {
        found: false.into(),
        share: start,
        position: path.position,
        normal: none,
        surface_velocity: none,
    };
    for _ in 0..APPROACHES {
        let Side { distance, normal } = look(cx, path.position + step * contact.share)?;
        let (gap, approach, left) =
            (distance - radius - skin, -step.dot(normal), 1.0 - contact.share);
        let found = (gap - approach * left).less(skin * -0.5);
        let advance = gap.over(approach).clamp(0.0, left);
        let share = contact.share + (found & gap.greater(0.0)).select(advance, 0.0.into());
        let position = path.position + step * share - normal * gap.min(0.0);
        contact = Contact { found, share, position, normal, ..contact };
    }
    Ok(contact)
}

/// A path that ends inside a convex zone never left it. From an end outside, this goes back to
/// where it left. A particle that slides round a curved wall leaves at once in every round, so
/// the last one moves the end itself inside instead.
fn against_container(
    cx: &mut NodeContext,
    look: Look,
    path: Path,
    radius: Scalar,
) -> Lowered<Contact> {
    let step = path.velocity * path.duration;
    let (end, skin) = (path.position + step, skin(path.position, step));
    let Side { distance, normal: outward } = look(cx, end)?;
    let mut contact = Contact {
        found: (distance + radius).greater(skin * -0.5),
        share: 1.0.into(),
        position: end,
        normal: -outward,
        surface_velocity: 0.0.into(),
    };
    for _ in 0..APPROACHES {
        let from =
            if path.is_last { contact.position } else { path.position + step * contact.share };
        let Side { distance, normal: outward } = look(cx, from)?;
        let depth = (distance + radius + skin).max(0.0);
        contact.position = from - outward * depth;
        if !path.is_last {
            let leaving = step.dot(outward);
            let back = leaving.greater(0.0).select(depth / leaving, 0.0.into()).min(contact.share);
            contact.position = from - step * back - outward * (depth - back * leaving);
            contact.share = contact.share - back;
            contact.normal = depth.greater(0.0).select(-outward, contact.normal);
        }
    }
    Ok(contact)
}
