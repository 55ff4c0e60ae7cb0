//! What nodes ask of the velocity in a step, and the one place where it is all applied.
//!
//! Forces and drags wait to be solved together, since in turn they would settle at a speed that
//! depends on the step. The solution is an exponential integrator: exact for steady forces and
//! linear drags, in any order, and at rest wherever the forces cancel.

use floe_graph_core::document::attributes::{FORCE, OF_STEP, PENDING};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![add_force(), damp(), apply_forces(), next_velocity()]
}

/// Something applies the forces; a drag stands below all that do; something reads [`GAINED`].
pub(crate) const APPLIES: Note = Note("applies forces");
const DAMPS_LATE: Note = Note("damps late");
const NEEDS_GAIN: Note = Note("needs gain");
/// The velocity that forces have given the particle in this step.
const GAINED: &str = ".step gained";

/// `a + b`, skipping the addition where either is known to be zero.
fn plus(a: Scalar, b: Scalar) -> Scalar {
    match [a, b].map(is_none) {
        [true, _] => b,
        [_, true] => a,
        _ => a + b,
    }
}

fn times(a: Scalar, b: Scalar) -> Scalar {
    if is_none(a) || is_none(b) { 0.0.into() } else { a * b }
}

pub(crate) fn is_none(value: Scalar) -> bool {
    value.0.known() == Some(0f32)
}

/// What a force is divided by. No answer is right for a mass of 0, and this one is finite.
fn inertia(cx: &mut NodeContext) -> Lowered<Scalar> {
    let mass: Scalar = cx.get("mass")?;
    Ok(mass.equals(0.0).select(1.0.into(), mass))
}

/// All that holds the velocity back, for each unit of mass.
#[derive(Clone, Copy)]
struct Damping {
    linear: Scalar,
    /// The acceleration at rest: each linear rate times its wind, and any push.
    pull: Vector,
    quadratic: Scalar,
    /// Each quadratic rate times its wind.
    gust: Vector,
    friction: Scalar,
    /// How fast the pending force itself fades as the velocity answers it.
    fading: Scalar,
}

impl Damping {
    const NAMES: [&str; 10] = [
        "linear",
        "pull x",
        "pull y",
        "pull z",
        "quadratic",
        "gust x",
        "gust y",
        "gust z",
        "friction",
        "fading",
    ];

    fn from_parts([linear, a, b, c, quadratic, x, y, z, friction, fading]: [Scalar; 10]) -> Self {
        let (pull, gust) = (Vector([a, b, c]), Vector([x, y, z]));
        Self { linear, pull, quadratic, gust, friction, fading }
    }

    fn parts(self) -> [Scalar; 10] {
        let ([a, b, c], [x, y, z]) = (self.pull.0, self.gust.0);
        [self.linear, a, b, c, self.quadratic, x, y, z, self.friction, self.fading]
    }

    fn none() -> Self {
        Self::from_parts([0.0.into(); 10])
    }

    fn attributes(cx: &NodeContext) -> [String; 10] {
        let prefix = if DAMPS_LATE.is_made(cx) { PENDING } else { OF_STEP };
        Self::NAMES.map(|name| [prefix, name].concat())
    }

    fn pending(cx: &mut NodeContext) -> Lowered<Self> {
        let mut parts = Self::none().parts();
        for (part, name) in parts.iter_mut().zip(Self::attributes(cx)) {
            *part = cx.get(&name)?;
        }
        Ok(Self::from_parts(parts))
    }

    /// Gives what is pending, and clears it.
    fn take(cx: &mut NodeContext) -> Lowered<Self> {
        let pending = Self::pending(cx)?;
        let parts = pending.parts().into_iter().zip(Self::attributes(cx));
        for (_, name) in parts.filter(|&(part, _)| !is_none(part)) {
            cx.set(&name, Scalar::from(0.0))?;
        }
        Ok(pending)
    }

    fn add(self, cx: &mut NodeContext) -> Lowered {
        if APPLIES.is_past(cx) {
            DAMPS_LATE.make(cx);
        }
        let parts = self.parts().into_iter().zip(Self::attributes(cx));
        for (part, name) in parts.filter(|&(part, _)| !is_none(part)) {
            let sum = plus(cx.get(&name)?, part);
            cx.set(&name, sum)?;
        }
        Ok(())
    }

    /// The velocity after `seconds`, and the share of any change to `velocity` that is left then.
    fn solve(self, velocity: Vector, acceleration: Vector, seconds: Scalar) -> (Vector, Scalar) {
        let drag = velocity.map(|part| times(part, 0.0 - self.linear));
        let mut net = acceleration.zip(self.pull, plus).zip(drag, plus);
        // What the step is divided by, for how soon the acceleration dies away.
        let rate = plus(self.linear, self.fading);
        let mut brake = if is_none(rate) { 1.0.into() } else { braking(rate * seconds) };
        let mut slowing = self.linear;
        if !is_none(self.quadratic) {
            // Along one line this is exact with z / tanh(z) in place of the root.
            let through_air = velocity - self.gust.map(|part| part.over(self.quadratic));
            let rate = self.quadratic * through_air.length();
            let z_squared = self.quadratic * net.length() * seconds * seconds;
            brake = brake + rate * seconds + ((1.0 + z_squared).sqrt() - 1.0);
            (net, slowing) = (net - through_air * rate, plus(slowing, rate));
        }
        let span = seconds / brake;
        let mut next = velocity.zip(net, |velocity, net| plus(velocity, times(net, span)));
        if !is_none(self.friction) {
            next = next * (1.0 - (self.friction * span).over(next.length())).max(0.0);
        }
        (next, 1.0 - times(slowing, span))
    }
}

/// x / (1 − exp(−x)), by a series that neither cancels near 0 nor overshoots far from it.
fn braking(x: Scalar) -> Scalar {
    let series =
        (2..=10).rev().fold(Scalar::from(1.0), |sum, n| sum * (x * (1.0 / n as f32)) + 1.0);
    x + 1.0 / series
}

fn pending_acceleration(cx: &mut NodeContext) -> Lowered<Vector> {
    let (force, inertia) = (cx.get::<Vector>(FORCE)?, inertia(cx)?);
    Ok(force.map(|part| if is_none(part) { part } else { part / inertia }))
}

/// Applies the pending force and drags, clears them, and gives the velocity.
pub(crate) fn apply(cx: &mut NodeContext) -> Lowered<Vector> {
    APPLIES.make(cx);
    let (before, acceleration) = (cx.get("velocity")?, pending_acceleration(cx)?);
    let (velocity, _) = Damping::take(cx)?.solve(before, acceleration, time::substep(cx));
    cx.set("velocity", velocity)?;
    cx.set(FORCE, Vector::from(0.0))?;
    if velocity != before {
        gain(cx, velocity - before)?;
    }
    Ok(velocity)
}

/// Uses up the pending drags, but not the force, on some velocity.
pub(crate) fn damped(cx: &mut NodeContext, velocity: Vector) -> Lowered<Vector> {
    APPLIES.make(cx);
    Ok(Damping::take(cx)?.solve(velocity, 0.0.into(), time::substep(cx)).0)
}

/// Counts a change of velocity as the work of a lasting force, and not as a blow.
pub(crate) fn gain(cx: &mut NodeContext, change: Vector) -> Lowered {
    if !NEEDS_GAIN.is_made(cx) {
        return Ok(());
    }
    let gained = cx.get::<Vector>(GAINED)?.zip(change, plus);
    cx.set(GAINED, gained)
}

/// What [`gain`] has counted in this step.
pub(crate) fn gained(cx: &mut NodeContext) -> Lowered<Vector> {
    NEEDS_GAIN.make(cx);
    Note::all_are_in(cx);
    cx.get(GAINED)
}

/// Adds the force that gives an acceleration. One that fades as the velocity answers it, as
/// steering does, is followed exactly and never overshoots.
pub(crate) fn accelerate(cx: &mut NodeContext, acceleration: Vector) -> Lowered {
    if let Some(slope) = acceleration.slope(cx.get("velocity")?) {
        Damping { fading: (-slope).max(0.0), ..Damping::none() }.add(cx)?;
    }
    let inertia = inertia(cx)?;
    push(cx, acceleration.map(|part| times(part, inertia)))
}

fn push(cx: &mut NodeContext, force: Vector) -> Lowered {
    let pending = cx.get::<Vector>(FORCE)?;
    cx.set(FORCE, pending.zip(force, plus))
}

fn add_force() -> NodeType {
    let force =
        Port::vector("force", "It is divided by the particle's mass, or by 1 if that is 0.");
    let about = "Adds to the force that Simulate Particles will apply.";
    let node =
        &mut NodeType::new("add_force", "Add Force", about).aliases(&["Add Forces", "POP Force"]);
    let force = force.handle(Handle::Direction).input(node);
    node.runs(move |cx| force.read(cx).and_then(|force| push(cx, force)))
}

fn damp() -> NodeType {
    let about = "Holds the velocity back, whatever the mass. It is solved together with the \
        forces, so a particle settles at the same speed at any frame rate.";
    let linear = "How fast the speed through the wind fades. At 1, 37% is left after a second.";
    let node = &mut NodeType::new("damp", "Damp", about).aliases(&["Damping", "Resistance"]);
    let linear = Port::scalar("linear", linear).unit("1/s").range(0, 10).input(node);
    let about = "The deceleration, over that speed squared.";
    let quadratic = Port::scalar("quadratic", about).range(0, 5).least(0).input(node);
    let wind = Port::vector("wind", "The velocity that those two lead to.").unit("/s").input(node);
    let about = "A steady deceleration, which can hold it still.";
    let friction = Port::scalar("friction", about).unit("/s²").range(0, 20).least(0).input(node);
    let about = "An acceleration that comes with them, such as jostling.";
    let push = Port::vector("push", about).unit("/s²").input(node);
    node.runs(move |cx| {
        let (linear, quadratic, wind, friction) = (linear, quadratic, wind, friction).read(cx)?;
        let [pull, gust] = [linear, quadratic].map(|rate| wind.map(|part| times(part, rate)));
        let pull = pull.zip(push.read(cx)?, plus);
        let damping = Damping { linear, pull, quadratic, gust, friction, ..Damping::none() };
        if APPLIES.is_made(cx) || !Note::all_are_in(cx) {
            return damping.add(cx);
        }
        // The graph moves its particles by some way of its own.
        let (velocity, _) = damping.solve(cx.get("velocity")?, 0.0.into(), time::substep(cx));
        cx.set("velocity", velocity)
    })
}

fn apply_forces() -> NodeType {
    let about = "Applies the pending force and drags to the velocity now, and clears them. Run it \
        before anything that constrains velocity, or the force would undo that.";
    let node = &mut NodeType::new("apply_forces", "Apply Forces", about);
    let about = "The force only turns a moving particle. Drags still slow it.";
    let keep_speed = Port::bool("keep_speed", about).input(node);
    node.runs(move |cx| {
        let (keeps_speed, before) = (keep_speed.read(cx)?, cx.get::<Vector>("velocity")?);
        let drags = Damping { fading: 0.0.into(), ..Damping::pending(cx)? };
        let speed = drags.solve(before, 0.0.into(), time::substep(cx)).0.length();
        let velocity = apply(cx)?;
        let keeps_speed = keeps_speed & before.length().greater(0.0);
        cx.set("velocity", keeps_speed.select(velocity.normalise() * speed, velocity))
    })
}

fn next_velocity() -> NodeType {
    let about =
        "The velocity that the particle will have once the pending force and drags are applied.";
    let node = &mut NodeType::new("next_velocity", "Next Velocity", about)
        .aliases(&["Predicted Velocity"]);
    let velocity_out =
        Port::vector("velocity", "As Apply Forces would leave it.").unit("/s").output(node);
    let about = "The share of a change to the velocity that the drags would leave.";
    let kept_out = Port::scalar("kept", about).output(node);
    let about = "What those that are applied already have added in this step.";
    let gained_out = Port::vector("gained", about).unit("/s").output(node);
    node.lowers(move |cx| {
        let (velocity, acceleration) = (cx.get("velocity")?, pending_acceleration(cx)?);
        let (next, kept) = Damping::pending(cx)?.solve(velocity, acceleration, time::substep(cx));
        if gained_out.is_read(cx) {
            let gained = gained(cx)?;
            gained_out.give(cx, gained)?;
        }
        velocity_out.give(cx, next)?;
        kept_out.give(cx, kept)
    })
}
