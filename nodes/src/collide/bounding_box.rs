//! Bounding Box.

use super::rebound::{self, Approach};
use super::{BOXED, size};
use crate::prelude::*;
use crate::simulate::{flight, forces};

pub fn node() -> NodeType {
    let about =
        "Keeps particles in a box, off whose walls they bounce. Put it below Simulate Particles.";
    let min = "The lowest corner. An axis on which the corners are equal has no limit.";
    let bounce = "The share of its speed into a wall that a particle gets back.";
    let aliases = ["BoundingBox", "Walls", "Container"];
    let node = &mut NodeType::new("bounding_box", "Bounding Box", about).aliases(&aliases);
    let min = Port::vector("min", min).default([-5, -5, 0]).handle(Handle::Position).input(node);
    let max = Port::vector("max", "The highest corner.")
        .default([5, 5, 0])
        .handle(Handle::Position)
        .input(node);
    let bounce = Port::scalar("bounce", bounce).default(1).range(0, 1).least(0).input(node);
    let size = size::input(node);
    node.runs(move |cx| {
        BOXED.make(cx);
        // The lowest and the highest, whichever way round they were given.
        let corners = |cx: &mut NodeContext| {
            (min, max).read(cx).map(|(a, b)| [a.zip(b, Scalar::min), a.zip(b, Scalar::max)])
        };
        let (now, before) = (corners(cx)?, moments::at_step_start(cx, corners)?);
        let (radius, bounce) = (size::radius(cx, size)?, bounce.read(cx)?);
        confine(cx, [before, now], radius, bounce)
    })
}

/// The box's corners are given as they were when the step began, and as they are.
fn confine(
    cx: &mut NodeContext,
    [before, now]: [[Vector; 2]; 2],
    radius: Scalar,
    bounce: Scalar,
) -> Lowered {
    let gained = forces::gained(cx)?;
    let (mut position, mut velocity): (Vector, Vector) = (cx.get("position")?, cx.get("velocity")?);
    let (step, seconds) = (cx.settings().step_length(), time::substep(cx));
    for axis in 0..3 {
        let [min, max] = now.map(|corner| corner.0[axis]);
        let is_limited = min.less(max);
        if is_limited.0.known() == Some(false) {
            continue;
        }
        let middle = (min + max) * 0.5;
        let (low, high) = ((min + radius).min(middle), (max - radius).max(middle));
        let (at, speed) = (position.0[axis], velocity.0[axis]);
        let is_low = at.less(middle);
        let (wall, inward) =
            (is_low.select(low, high), is_low.select(Scalar::from(1.0), (-1.0).into()));
        let moved = || is_low.select(min - before[0].0[axis], max - before[1].0[axis]);
        let wall_speed = if now == before { 0.0.into() } else { moved() * inward / step };

        let (depth, into) = ((wall - at) * inward, (wall_speed - speed * inward).max(0.0));
        let since = depth.over(into).clamp(0.0, seconds);
        let when = 1.0 - since.over(seconds);
        let approach = Approach { speed: into, gained: -gained.0[axis] * inward, when };
        let (away, is_out) = (approach.rebound(bounce), is_limited & depth.greater(0.0));
        position.0[axis] = is_out.select((wall + inward * away * since).clamp(low, high), at);
        velocity.0[axis] = (is_out & into.greater(0.0)).select(inward * (wall_speed + away), speed);

        let mut normal = Vector::from(0.0);
        normal.0[axis] = inward;
        // One that may fall on the wall in the next step leans on it from that far off.
        let is_near = is_limited & depth.greater(radius * -0.02 - gained.length() * (3.0 * step));
        rebound::lean(cx, is_near, normal, wall_speed, wall * inward)?;
        flight::turn(cx, (is_out & !approach.is_resting()).select(since / step, 1.0.into()))?;
    }
    cx.set("position", position)?;
    cx.set("velocity", velocity)
}
