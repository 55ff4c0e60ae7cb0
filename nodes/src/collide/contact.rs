//! What happens to a particle that hits something, whatever that is.
//!
//! Colliders that stand next to one another act together: the particle meets whichever comes first
//! on its path. A hit moves it to the point of contact, changes its velocity, and uses up that much
//! of its step. Simulate Particles then moves it for the time that is left.

use std::cell::{Cell, RefCell};

use floe_graph_core::document::attributes::SHARE;

use super::path::{Contact, Path};
use super::queries::{Around, Query, Surface};
use super::rebound::{self, Approach};
use super::{SWEEPS, size};
use crate::prelude::*;
use crate::simulate::{flight, forces};

/// Hits in one step. After the last, the particle waits out the step where it is.
const ROUNDS: usize = 3;

/// A contact, and the collider that it is with.
#[derive(Clone, Copy)]
struct Hit {
    contact: Contact,
    collider: Int,
    bounce: Scalar,
    friction: Scalar,
}

impl Hit {
    fn or_earlier(self, other: Self) -> Self {
        let (contact, first) = self.contact.or_earlier(other.contact);
        Self {
            contact,
            collider: first.select(other.collider, self.collider),
            bounce: first.select(other.bounce, self.bounce),
            friction: first.select(other.friction, self.friction),
        }
    }
}

/// What is wanted of each collider in a row.
enum Request {
    /// With the owners of those whose On Hit is wired.
    Earliest(Path, Cell<Option<Hit>>, RefCell<Vec<u32>>),
    RunOnHit,
}

type Row<'a> = &'a dyn Fn(&mut NodeContext);

/// Completes a node whose `sweep` finds the first contact of a ball with this radius on a path,
/// and whose `nearest` finds its surface for a solver.
pub fn collider(
    node: &mut NodeType,
    sweep: impl Fn(&mut NodeContext, Path, Scalar) -> Lowered<Contact> + Send + Sync + 'static,
    nearest: impl Fn(&mut NodeContext, Around) -> Lowered<Surface> + Send + Sync + 'static,
) -> NodeType {
    let bounce = "The share of its speed into the surface that a particle gets back.";
    let friction = "How much it grips: a particle rests on a slope whose rise over run is less.";
    let on_hit = "Runs for each particle that strikes it, at the point of contact, but not while \
        one lies or slides on it.";
    let bounce = Port::scalar("bounce", bounce).default(0.5).range(0, 1).least(0).input(node);
    let friction = Port::scalar("friction", friction).default(0.1).range(0, 2).least(0).input(node);
    let (size, on_hit) = (size::input(node), Port::execute("on_hit", on_hit).input(node));
    node.together(resolve).runs(move |cx| {
        if let Some(query) = flow::local::<Query>(cx) {
            let friction = friction.read(cx)?;
            return query.answer(cx, friction, &sweep, &nearest);
        }
        let (owner, is_watched) = (attributes::owner(cx) as u32, on_hit.is_given(cx));
        match flow::local::<Request>(cx).as_deref() {
            Some(Request::Earliest(path, earliest, watched)) => {
                let (bounce, friction) = (bounce, friction).read(cx)?;
                let radius = size::radius(cx, size)?;
                let mut contact = sweep(cx, *path, radius)?;
                // Only where this collider runs: it may be under an If of its own.
                contact.found = contact.found & flow::live(cx);
                let hit = Hit { contact, collider: (owner as i32).into(), bounce, friction };
                earliest.set(Some(earliest.get().map_or(hit, |other| other.or_earlier(hit))));
                watched.borrow_mut().extend(is_watched.then_some(owner));
                Ok(())
            }
            _ if is_watched => Watch::of(owner).finish(cx, on_hit),
            _ => Ok(()),
        }
    })
}

pub fn together() -> NodeType {
    let about = "Lets a particle hit whichever of several colliders it meets first. Colliders that \
        stand next to one another do that anyway; here, each can be under an If of its own.";
    let node = &mut NodeType::new("collide_together", "Collide Together", about)
        .aliases(&["Obstacles", "Colliders"]);
    let about = "Wire Collide with Zone and Collide with Mesh here, and nothing else.";
    let colliders = Port::execute("colliders", about).input(node);
    node.together(resolve).runs(move |cx| {
        // A barrier would make the attributes read before it stale.
        let before = elements::row(cx);
        colliders.run(cx);
        match flow::local::<Request>(cx).as_deref() {
            Some(Request::Earliest(_, earliest, _)) if elements::row(cx) != before => {
                earliest.set(None);
                let fault = "it takes only colliders; wire the rest to the cloud's steps";
                Err(colliders.fail(cx, fault))
            }
            _ => Ok(()),
        }
    })
}

fn resolve(cx: &mut NodeContext, row: Row) -> Lowered {
    if flow::local::<Query>(cx).is_some() {
        row(cx);
        return Ok(());
    }
    SWEEPS.make(cx);
    forces::apply(cx)?;
    let (origin, gained) = (cx.get("position")?, forces::gained(cx)?);
    round(cx, row, origin, gained, &[])?;
    flow::with_local(cx, Request::RunOnHit, row);
    Ok(())
}

/// `earlier` are the contacts of this step so far, and whether the particle has stayed on each.
fn round(
    cx: &mut NodeContext,
    row: Row,
    origin: Vector,
    gained: Vector,
    earlier: &[(Contact, Bool)],
) -> Lowered {
    let (steps, share) = (flight::left(cx)?, cx.get::<Scalar>(SHARE)?);
    let duration = steps * cx.settings().step_length();
    let path = Path {
        origin,
        position: cx.get("position")?,
        velocity: cx.get("velocity")?,
        duration,
        ahead: duration,
        is_last: earlier.len() + 1 == ROUNDS,
    };
    let request =
        flow::with_local(cx, Request::Earliest(path, Cell::new(None), RefCell::default()), |cx| {
            row(cx);
            flow::local::<Request>(cx)
        });
    let Some(Request::Earliest(_, earliest, watched)) = request.as_deref() else { return Ok(()) };
    let Some(hit) = earliest.get() else { return Ok(()) };
    flow::when(cx, hit.contact.found, |cx| {
        let Contact { normal, surface_velocity, .. } = hit.contact;
        let when = (1.0 - (steps * (1.0 - hit.contact.share)).over(share)).clamp(0.0, 1.0);
        let (velocity, rests, stays) = hit.answer(path.velocity, gained, when, earlier);
        let used = if path.is_last { 1.0.into() } else { hit.contact.share };
        let mut position = hit.contact.position - surface_velocity * (path.duration * (1.0 - used));
        if let Some(&(other, _)) = earlier.last() {
            position = position + out_of_both(hit.contact, other, path);
        }
        flight::spend(cx, steps * used)?;
        cx.set("position", position)?;
        cx.set("velocity", velocity)?;
        rebound::lean(
            cx,
            true.into(),
            normal,
            surface_velocity.dot(normal),
            hit.contact.position.dot(normal),
        )?;
        for &owner in &*watched.borrow() {
            let is_own = hit.collider.equals(owner as i32);
            flow::when(cx, is_own, |cx| Watch::of(owner).strike(cx, normal, stays))?;
        }
        if path.is_last || !loops::wants_later_rounds(cx) {
            return Ok(());
        }
        round(cx, row, origin, gained, &[earlier, &[(hit.contact, rests)]].concat())
    })
}

impl Hit {
    /// The velocity after the hit, with Coulomb's friction; whether the particle rests on the
    /// surface; and whether it at least stays by it.
    fn answer(
        self,
        velocity: Vector,
        gained: Vector,
        when: Scalar,
        earlier: &[(Contact, Bool)],
    ) -> (Vector, Bool, Bool) {
        let Contact { normal, surface_velocity, .. } = self.contact;
        let relative = velocity - surface_velocity;
        let mut approach =
            Approach { speed: (-relative.dot(normal)).max(0.0), gained: -gained.dot(normal), when };
        if let Some(&(_, rested)) = earlier.last() {
            // Sliding on that surface has turned the forces' work towards this one.
            let is_pressed = rested & approach.speed.at_most(gained.length() * 2.0);
            approach.gained = is_pressed.select(gained.length(), approach.gained);
        }
        let (away, sliding) = (approach.rebound(self.bounce), relative.reject(normal));
        let push = approach.speed + away;
        let gripped = (push * self.friction).over(sliding.length()).min(1.0);
        let mut velocity = velocity + normal * push - sliding * gripped;
        let rests = away.equals(0.0);

        // Between two surfaces it runs along their crease, and between three it stops.
        let into = |velocity: Vector, &(other, rested): &(Contact, Bool)| {
            let into = (other.surface_velocity - velocity).dot(other.normal).max(0.0);
            (rests & rested).select(into, 0.0.into())
        };
        if let Some(last) = earlier.last() {
            let aside = last.0.normal.reject(normal);
            let length = aside.dot(aside);
            velocity = velocity
                + aside * length.greater(1e-4).select(into(velocity, last) / length, 0.0.into());
        }
        if let [first, last] = earlier {
            let is_cornered =
                into(velocity, first).greater(0.0) & first.0.normal.dot(normal).less(0.99);
            velocity = (is_cornered & last.1).select(surface_velocity, velocity);
        }
        (velocity, rests, away.at_most(sliding.length() * 0.05))
    }
}

/// For a particle that one obstacle has put out of itself and into another: a step along the first.
fn out_of_both(contact: Contact, other: Contact, path: Path) -> Vector {
    let start = path.position + contact.surface_velocity * path.duration;
    let depth = (contact.position - start).dot(contact.normal);
    let into = (-depth * contact.normal.dot(other.normal)).max(0.0);
    let aside = other.normal.reject(contact.normal);
    // Between the middles of two, any way out will do: in the XY plane, if there is one.
    let level = contact.normal.cross([0.0, 0.0, 1.0].into());
    let any_way = level.length().greater(0.1).select(level, [1.0, 0.0, 0.0].into());
    let way = aside.length().greater(1e-3).select(aside, any_way).normalise();
    let is_put_out = contact.share.equals(0.0) & depth.greater(0.0);
    way * is_put_out.select(into / aside.length().max(0.25), 0.0.into())
}

/// The attributes by which a collider tells a hit from a contact that lasts.
struct Watch {
    /// The sum of the normals where the particle lay on it in the last step, and in this.
    lay: String,
    lies: String,
    struck: String,
}

impl Watch {
    fn of(owner: u32) -> Self {
        let [lay, lies, struck] =
            [".lay", ".step lies", ".step struck"].map(|name| format!("{name} {owner:x}"));
        Self { lay, lies, struck }
    }

    fn strike(self, cx: &mut NodeContext, normal: Vector, stays: Bool) -> Lowered {
        let is_new = cx.get::<Vector>(&self.lay)?.dot(normal).less(0.1);
        let struck = cx.get::<Bool>(&self.struck)? | is_new | !stays;
        let lies = cx.get::<Vector>(&self.lies)? + normal * stays.to_scalar();
        cx.set(&self.struck, struck)?;
        cx.set(&self.lies, lies)
    }

    fn finish(self, cx: &mut NodeContext, on_hit: Input<kind::Execute>) -> Lowered {
        let (lay, lies): (Vector, Vector) = (cx.get(&self.lay)?, cx.get(&self.lies)?);
        let struck = cx.get::<Bool>(&self.struck)?;
        // Far from the origin, a step's fall may be too short to reach the surface.
        let (velocity, gained) = (cx.get::<Vector>("velocity")?, forces::gained(cx)?);
        let is_left = velocity.dot(lay).abs().greater(gained.dot(lay).abs() * 8.0);
        let is_known = lies.dot(lies).greater(0.0) | struck | is_left;
        cx.set(&self.lay, is_known.select(lies, lay))?;
        cx.set(&self.struck, Bool::from(false))?;
        cx.set(&self.lies, Vector::from(0.0))?;
        flow::run_where(cx, &[(struck, on_hit)])
    }
}
