//! What happens to a particle that hits something, whatever that is.
//!
//! A hit moves the particle to the point of contact, changes its velocity, and uses up that much
//! of its substep. Simulate Particles then moves it for the time that is left.

use std::cell::Cell;

use floe_graph_core::compile::schema::SHARE;

use crate::prelude::*;
use crate::simulate::fold_force;

/// Hits in one step. After the last, the particle waits out the step where it is.
const ROUNDS: u32 = 3;
/// The hidden attribute that says which collider a particle hit first in this step; 0 for none.
const HIT: &str = ".collider";

/// Where a particle is going in what is left of its step.
#[derive(Clone, Copy)]
pub struct Path {
    pub position: Vector,
    pub velocity: Vector,
    pub duration: Scalar,
    /// Whether the particle stays wherever this path's contact is.
    pub is_last: bool,
}

#[derive(Clone, Copy)]
pub struct Contact {
    pub found: Bool,
    /// Of the path, from 0 to 1.
    pub share: Scalar,
    /// Clear of the surface, as that stands at the end of the step.
    pub position: Vector,
    /// On the particle's side.
    pub normal: Vector,
    pub surface_velocity: Vector,
}

/// A contact, and the collider that it is with.
#[derive(Clone, Copy)]
struct Hit {
    contact: Contact,
    collider: Int,
    bounce: Scalar,
    friction: Scalar,
}

/// What Collide Together wants of the colliders wired to it.
enum Request {
    Earliest(Path, Cell<Option<Hit>>),
    RunOnHit,
}

/// Completes a node whose `sweep` finds the first contact of a ball with this radius on a path.
pub fn collider(
    node: NodeType,
    sweep: fn(&mut NodeContext, Path, Scalar) -> Lowered<Contact>,
) -> NodeType {
    node.input(
        Port::scalar(
            "bounce",
            "The share of its speed into the surface that a particle gets back.",
        )
        .default(0.5)
        .range(0, 1),
    )
    .input(
        Port::scalar(
            "friction",
            "How much it grips: a particle rests on a slope whose rise over run is less.",
        )
        .default(0.1)
        .range(0, 2),
    )
    .input(Port::scalar("size", "The particle's full width.").or_attribute("size").range(0, 2))
    .input(Port::execute(
        "on_hit",
        "Runs for each particle whose first hit in the step was here, at the point of contact.",
    ))
    .executes()
    .lower(move |cx| {
        let collider = Int::from(cx.stream() as i32 | 1);
        let find = |cx: &mut NodeContext, path| {
            let radius = cx.scalar("size")?.abs() * 0.5;
            let (bounce, friction) = (cx.scalar("bounce")?, cx.scalar("friction")?);
            Ok(Hit { contact: sweep(cx, path, radius)?, collider, bounce, friction })
        };
        match cx.local::<Request>().as_deref() {
            Some(Request::Earliest(path, earliest)) => {
                // Only where this collider runs: it may be under an If of its own.
                let mut hit = find(cx, *path)?;
                hit.contact.found = hit.contact.found & cx.live();
                earliest.set(Some(earliest.get().map_or(hit, |other| other.or_earlier(hit))));
                return Ok(());
            }
            Some(Request::RunOnHit) => {}
            None => resolve(cx, &|cx, path| find(cx, path).map(Some))?,
        }
        let was_hit = cx.get::<Int>(HIT)?.equals(collider);
        cx.run_cases(&[(was_hit, "on_hit")])
    })
}

pub fn together() -> NodeType {
    NodeType::new("collide_together", "Collide Together", "Lets a particle hit whichever of several colliders it meets first. Use it where they are close enough for one step to reach two.")
        .aliases(&["Obstacles", "Colliders"])
        .input(Port::execute("colliders", "Wire Collide with Zone and Collide with Mesh here, and nothing else."))
        .executes()
        .lower(|cx| {
            if cx.local::<Request>().is_some() {
                cx.run("colliders");
                return Ok(());
            }
            resolve(cx, &|cx, path| {
                cx.with_local(Request::Earliest(path, Cell::new(None)), |cx| {
                    // A barrier would make the attributes read before it stale.
let before = cx.row();
                    cx.run("colliders");
                    match cx.local::<Request>().as_deref() {
                        Some(Request::Earliest(_, earliest)) if cx.row() == before => Ok(earliest.get()),
                        _ => Err(cx.fail_at("colliders", "it takes only colliders; wire the rest to the cloud's steps")),
                    }
                })
            })?;
            cx.with_local(Request::RunOnHit, |cx| cx.run("colliders"));
            Ok(())
        })
}

type Find<'a> = &'a dyn Fn(&mut NodeContext, Path) -> Lowered<Option<Hit>>;

fn resolve(cx: &mut NodeContext, find: Find) -> Lowered {
    let before = cx.get::<Vector>("velocity")?;
    let gained = fold_force(cx)? - before;
    cx.set(HIT, Int::from(0))?;
    round(cx, find, gained, 1)
}

/// `gained` is the velocity that forces gave the particle in this step.
fn round(cx: &mut NodeContext, find: Find, gained: Vector, number: u32) -> Lowered {
    let path = Path {
        position: cx.get("position")?,
        velocity: cx.get("velocity")?,
        duration: cx.substep(),
        is_last: number == ROUNDS,
    };
    let Some(hit) = find(cx, path)? else { return Ok(()) };
    cx.when(hit.contact.found, |cx| {
        let left = if path.is_last { 0.0.into() } else { 1.0 - hit.contact.share };
        let share = cx.get::<Scalar>(SHARE)? * left;
        cx.set(SHARE, share)?;
        cx.set(
            "position",
            hit.contact.position - hit.contact.surface_velocity * (path.duration * left),
        )?;
        cx.set("velocity", hit.rebound(path.velocity, gained))?;
        if number == 1 {
            cx.set(HIT, hit.collider)?;
        }
        if path.is_last { Ok(()) } else { round(cx, find, gained, number + 1) }
    })
}

impl Hit {
    fn or_earlier(self, other: Self) -> Self {
        let (a, b) = (self.contact, other.contact);
        let first = b.found & (!a.found | b.share.less(a.share));
        Self {
            contact: Contact {
                found: a.found | b.found,
                share: first.select(b.share, a.share),
                position: first.select(b.position, a.position),
                normal: first.select(b.normal, a.normal),
                surface_velocity: first.select(b.surface_velocity, a.surface_velocity),
            },
            collider: first.select(other.collider, self.collider),
            bounce: first.select(other.bounce, self.bounce),
            friction: first.select(other.friction, self.friction),
        }
    }

    /// The velocity after the hit, with Coulomb's friction.
    fn rebound(self, velocity: Vector, gained: Vector) -> Vector {
        let Contact { normal, surface_velocity, .. } = self.contact;
        let relative = velocity - surface_velocity;
        let approach = (-relative.dot(normal)).max(0.0);
        // A particle that only this step's forces press on the surface lies still, and does not hop.
        let resting = approach.at_most(gained.dot(normal) * -2.0);
        let push = resting.select(approach, approach * (1.0 + self.bounce));
        let sliding = relative.reject(normal);
        let gripped = (push * self.friction).over(sliding.length()).min(1.0);
        velocity + normal * push - sliding * gripped
    }
}
