//! Keeping particles out of things, and of one another.

mod contact;

use contact::{Contact, Path, collider};
use floe_graph_core::collision::{SKIN, SweepBall};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        with_zone(),
        with_mesh(),
        contact::together(),
        compound!("collide_particles"),
        compound!("bounding_box"),
        compound!("wrap_around"),
    ]
}

/// Steps of Newton's method towards a zone. It converges quadratically.
const APPROACHES: usize = 4;

fn with_zone() -> NodeType {
    let node = NodeType::new("collide_zone", "Collide with Zone", "Bounces particles off a zone, or keeps them in it. However fast, none passes through a zone that has no hollow. Put it just above Simulate Particles.")
        .aliases(&["CollisionZone", "Bounce", "Obstacle", "Container", "POP Collision"])
        .input(Port::scalar("distance", "Wire the zone's Distance. It is read at several points of the particle's path.").default(1e9).deferred())
        .input(Port::vector("normal", "Wire the zone's Normal.").deferred())
        .input(Port::choice("side", &["outside", "inside"], "Where the particles are kept."));
    collider(node, |cx, path, radius| {
        if cx.is_given("distance") && !cx.is_given("normal") {
            return Err(cx.fail_at("normal", "wire the zone's Normal too"));
        }
        let contact = match cx.text("side")?.as_str() {
            "outside" => against_obstacle(cx, path, radius),
            _ => against_container(cx, path, radius),
        };
        cx.set("position", path.position)?;
        contact
    })
}

/// The zone's distance and normal with the particle at `position`.
fn probe(cx: &mut NodeContext, position: Vector) -> Lowered<(Scalar, Vector)> {
    cx.set("position", position)?;
    Ok((cx.scalar("distance")?, cx.vector("normal")?))
}

fn skin(position: Vector, step: Vector) -> Scalar {
    let [x, y, z] = (position.map(Scalar::abs) + step.map(Scalar::abs)).0;
    (x + y + z) * SKIN
}

/// Advances to the plane that touches the zone's nearest point, again and again. A convex zone
/// lies wholly behind every such plane, so this never steps over it.
fn against_obstacle(cx: &mut NodeContext, path: Path, radius: Scalar) -> Lowered<Contact> {
    let step = path.velocity * path.duration;
    let skin = skin(path.position, step);
    let none = Vector::from(0.0);
    let mut contact = Contact {
        found: false.into(),
        share: 0.0.into(),
        position: path.position,
        normal: none,
        surface_velocity: none,
    };
    for _ in 0..APPROACHES {
        let (distance, normal) = probe(cx, path.position + step * contact.share)?;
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
fn against_container(cx: &mut NodeContext, path: Path, radius: Scalar) -> Lowered<Contact> {
    let step = path.velocity * path.duration;
    let (end, skin) = (path.position + step, skin(path.position, step));
    let (distance, outward) = probe(cx, end)?;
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
        let (distance, outward) = probe(cx, from)?;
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

fn with_mesh() -> NodeType {
    let node = NodeType::new("collide_mesh", "Collide with Mesh", "Bounces particles off either side of a mesh, still or moving. However fast, none passes through a still one. Put it just above Simulate Particles.")
        .aliases(&["Bounce Off Surface", "Obstacle", "POP Collision"])
        .input(Port::geometry("mesh", "It need not be closed."));
    collider(node, |cx, path, radius| {
        let (from, velocity) = (path.position.vars(), path.velocity.vars());
        let arguments =
            [&[cx.resource("mesh")?][..], &from, &velocity, &[path.duration.0, radius.0]];
        let found: [Var; 11] = cx.call(SweepBall, &arguments.concat());
        Ok(Contact {
            found: Bool(found[0]),
            share: Scalar(found[1]),
            position: Vector::from_vars(&found[2..]),
            normal: Vector::from_vars(&found[5..]),
            surface_velocity: Vector::from_vars(&found[8..]),
        })
    })
}
