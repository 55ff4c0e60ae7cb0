//! What a solver asks of colliders, so that it can take the ones that ordinary particles do.

use std::cell::Cell;
use std::rc::Rc;

use super::path::{Contact, Path};
use crate::prelude::*;

/// Surfaces that one sweep may slide along. At the last, the ball stays where it touches.
const SLIDES: usize = 3;

/// A point, as of some seconds before the end of the step.
#[derive(Clone, Copy)]
pub struct Around {
    pub position: Vector,
    pub reach: Scalar,
    pub ago: Scalar,
}

#[derive(Clone, Copy)]
pub struct Surface {
    pub found: Bool,
    pub distance: Scalar,
    pub normal: Vector,
    pub velocity: Vector,
    /// Of any part, found or not.
    pub top_speed: Scalar,
}

/// A question to each collider, and the best answer so far, with its friction.
pub enum Query {
    Nearest(Around, Cell<Option<(Surface, Scalar)>>),
    First(Path, Scalar, Cell<Option<(Contact, Scalar)>>),
}

impl Query {
    pub fn answer(
        &self,
        cx: &mut NodeContext,
        friction: Scalar,
        sweep: impl Fn(&mut NodeContext, Path, Scalar) -> Lowered<Contact>,
        nearest: impl Fn(&mut NodeContext, Around) -> Lowered<Surface>,
    ) -> Lowered {
        // Only where this collider runs: it may be under an If of its own.
        let live = flow::live_in_question(cx);
        match self {
            Self::Nearest(around, best) => {
                let own = nearest(cx, *around)?;
                let (other, theirs) = best.get().unwrap_or((Surface::none(*around), 0.0.into()));
                let wins = live & own.found & (!other.found | own.distance.less(other.distance));
                let surface = Surface {
                    found: other.found | wins,
                    distance: wins.select(own.distance, other.distance),
                    normal: wins.select(own.normal, other.normal),
                    velocity: wins.select(own.velocity, other.velocity),
                    top_speed: other.top_speed.max(live.select(own.top_speed, 0.0.into())),
                };
                best.set(Some((surface, wins.select(friction, theirs))));
            }
            Self::First(path, radius, best) => {
                let own = sweep(cx, *path, *radius)?;
                let own = Contact { found: own.found & live, ..own };
                best.set(Some(best.get().map_or((own, friction), |(other, theirs)| {
                    let (contact, wins) = other.or_earlier(own);
                    (contact, wins.select(friction, theirs))
                })));
            }
        }
        Ok(())
    }

    fn ask(self, cx: &mut NodeContext, colliders: Input<kind::Execute>) -> Lowered<Rc<Self>> {
        // A zone is read by putting the particle there.
        let asked = flow::aside(cx, "position", |cx| {
            flow::with_local(cx, self, |cx| {
                colliders.run(cx);
                flow::local::<Self>(cx)
            })
        });
        let fault = "it takes only Collide with Zone and Collide with Mesh; for a box, use a Box \
            Zone with Side set to inside";
        asked.flatten().ok_or_else(|| colliders.fail(cx, fault))
    }
}

impl Surface {
    pub fn none(around: Around) -> Self {
        let none = Vector::from(0.0);
        let (found, distance, top_speed) = (false.into(), around.reach, 0.0.into());
        Self { found, distance, normal: none, velocity: none, top_speed }
    }
}

fn colliders(node: &mut NodeType) -> Input<kind::Execute> {
    let about = "Wire Collide with Zone and Collide with Mesh here. They are asked, and not run.";
    Port::execute("colliders", about).input(node)
}

fn ago(node: &mut NodeType, about: &str) -> Input<Scalar> {
    Port::scalar("ago", about).unit("s").range(0, 0.1).input(node)
}

pub fn nearest_surface() -> NodeType {
    let about = "Finds the nearest surface of some colliders, for a solver to lean on.";
    let node = &mut NodeType::new("nearest_surface", "Nearest Surface", about)
        .aliases(&["Contact Plane", "Boundary"]);
    let colliders = colliders(node);
    let position =
        Port::vector("position", "Where to look from.").or_attribute("position").input(node);
    let reach = Port::scalar("reach", "How far to look. At 0, a mesh is not searched.")
        .default(1)
        .least(0)
        .range(0, 10)
        .input(node);
    let ago = ago(node, "How long before the end of the step, for colliders that move.");
    let found = Port::bool("found", "Whether there is one within the reach.").output(node);
    let about = "Negative on a zone's wrong side. Without a surface, the reach.";
    let distance = Port::scalar("distance", about).output(node);
    let normal = Port::vector("normal", "The way out. Without a surface, 0.").output(node);
    let velocity = Port::vector("velocity", "That of the surface.").unit("/s").output(node);
    let friction = Port::scalar("friction", "That of its collider.").output(node);
    let about = "Of the fastest part of any collider, within the reach or not.";
    let top_speed = Port::scalar("top_speed", about).unit("/s").output(node);
    node.lowers(move |cx| {
        let (position, reach, ago) = (position, reach, ago).read(cx)?;
        let ago = time::before_step_end(cx, ago);
        let around = Around { position, reach, ago };
        let best = match &*Query::Nearest(around, Cell::new(None)).ask(cx, colliders)? {
            Query::Nearest(_, best) => best.get(),
            Query::First(..) => None,
        };
        let (surface, grip) = best.unwrap_or((Surface::none(around), 0.0.into()));
        found.give(cx, surface.found)?;
        distance.give(cx, surface.distance)?;
        normal.give(cx, surface.normal)?;
        velocity.give(cx, surface.velocity)?;
        top_speed.give(cx, surface.top_speed)?;
        friction.give(cx, grip)
    })
}

/// A ball on its way to `to`, and the last surface that it has met.
#[derive(Clone, Copy)]
struct Slide {
    hit: Bool,
    to: Vector,
    normal: Vector,
    velocity: Vector,
    friction: Scalar,
}

impl Slide {
    fn unhindered(to: Vector) -> Self {
        let none = Vector::from(0.0);
        Self { hit: false.into(), to, normal: none, velocity: none, friction: 0.0.into() }
    }

    /// `self` where `condition` holds. It need only be right there.
    fn or(self, condition: Bool, other: Self) -> Self {
        fn choose<T: Typed>(condition: Bool, yes: T, no: T) -> T {
            let chosen = Value::choose(condition, yes.into(), no.into());
            T::from_value(chosen).expect("it has their type")
        }
        Self {
            hit: choose(condition, self.hit, other.hit),
            to: choose(condition, self.to, other.to),
            normal: choose(condition, self.normal, other.normal),
            velocity: choose(condition, self.velocity, other.velocity),
            friction: choose(condition, self.friction, other.friction),
        }
    }

    fn along(
        self,
        cx: &mut NodeContext,
        colliders: Input<kind::Execute>,
        (path, radius): (Path, Scalar),
        left: usize,
    ) -> Lowered<Self> {
        let path = Path { is_last: left == 1, ..path };
        let first = match &*Query::First(path, radius, Cell::new(None)).ask(cx, colliders)? {
            Query::First(.., first) => first.get(),
            Query::Nearest(..) => None,
        };
        let Some((contact, friction)) = first else { return Ok(self) };
        let Contact { normal, surface_velocity: velocity, .. } = contact;
        let slid = flow::when(cx, contact.found, |cx| {
            let ago = path.ahead - path.duration;
            let stopped = contact.position - velocity * ago;
            let slide = Self { hit: true.into(), to: stopped, normal, velocity, friction };
            if path.is_last {
                return Ok(slide);
            }
            let duration = path.duration * (1.0 - contact.share);
            let into = (path.velocity - velocity).dot(normal).min(0.0);
            let rest = Path {
                position: stopped - velocity * duration,
                velocity: path.velocity - normal * into,
                duration,
                ahead: duration + ago,
                ..path
            };
            let slide = Self { to: rest.position + rest.velocity * duration, ..slide };
            slide.along(cx, colliders, (rest, radius), left - 1)
        })?;
        Ok(slid.or(contact.found, self))
    }
}

pub fn keep_out() -> NodeType {
    let about = "Says where a ball ends up that tries to go from one place to another, sliding \
        along the colliders in its way. However fast, it passes through none.";
    let node =
        &mut NodeType::new("keep_out", "Keep Out", about).aliases(&["Sweep", "Move and Slide"]);
    let colliders = colliders(node);
    let from = Port::vector("from", "Where it starts.").or_attribute("position").input(node);
    let to = Port::vector("to", "Where it tries to go.").or_attribute("position").input(node);
    let size = Port::scalar("size", "Its full width.").least(0).range(0, 2).input(node);
    let about = "How long it takes; 0 for the whole step.";
    let seconds = Port::scalar("seconds", about).unit("s").least(0).range(0, 0.1).input(node);
    let ago = ago(node, "How long before the end of the step it arrives.");
    let position = Port::vector("position", "Where it ends up.").output(node);
    let hit = Port::bool("hit", "Whether it met anything.").output(node);
    let normal = Port::vector("normal", "Of the last surface that it met; else 0.").output(node);
    let velocity = Port::vector("velocity", "Of that surface.").unit("/s").output(node);
    let friction = Port::scalar("friction", "Of its collider.").output(node);
    node.lowers(move |cx| {
        let (from, to, size, seconds, ago) = (from, to, size, seconds, ago).read(cx)?;
        let duration = seconds.greater(0.0).select(seconds, time::substep(cx));
        let path = Path {
            origin: from,
            position: from,
            velocity: (to - from) * (1.0 / duration),
            duration,
            ahead: duration + time::before_step_end(cx, ago),
            is_last: false,
        };
        let slide = Slide::unhindered(to).along(cx, colliders, (path, size * 0.5), SLIDES)?;
        position.give(cx, slide.to)?;
        hit.give(cx, slide.hit)?;
        normal.give(cx, slide.normal)?;
        velocity.give(cx, slide.velocity)?;
        friction.give(cx, slide.friction)
    })
}
