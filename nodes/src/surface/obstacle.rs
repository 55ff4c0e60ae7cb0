//! Puts walkers out of an obstacle, and not into another.

use crate::geometry::kernels::Read;
use floe_graph_core::base::limits;

use super::slide;
use crate::geometry::read;
use crate::prelude::*;

/// The plane that touches the nearest of the obstacles so far, which lies behind it if it is
/// convex: its normal, and its distance from the origin.
const WALL: &str = ".step wall";
const LEVEL: &str = ".step wall level";

pub fn node() -> NodeType {
    let about = "Nudges a walker over a mesh until it is clear of an obstacle, by a way that does \
        not lead into the obstacles above it.";
    let distance = "From the particle to the obstacle, and negative inside it.";
    NodeType::new("push_clear", "Push Clear", about)
        .input(Port::geometry("mesh", "The surface."))
        .input(Port::scalar("distance", distance).default(1).deferred())
        .input(Port::vector("normal", "The way out of it.").default([0, 1, 0]).deferred())
        .input(
            Port::scalar("margin", "How far the walker's centre stays from it.")
                .range(0, 1)
                .least(0),
        )
        .input(Port::integer("rounds", "Tries, in each step.").default(8).range(1, 20).least(0))
        .executes()
        .lower(lower)
}

fn lower(cx: &mut NodeContext) -> Lowered {
    let (margin, rounds) = (cx.scalar("margin")?, cx.fixed::<i32>("rounds")?.min(limits::REPEATS));
    let (wall, level): (Vector, Scalar) = (cx.get(WALL)?, cx.get(LEVEL)?);
    let is_first = wall == Vector::from(0.0);
    let clearance = |cx: &mut NodeContext| Ok(cx.get::<Vector>("position")?.dot(wall) - level);
    let was_inside = cx.get::<Bool>("stuck")? & cx.scalar("distance")?.less(margin);
    for index in 0..rounds {
        cx.round(index, |cx| {
            let (gap, other_gap) = (cx.scalar("distance")? - margin, clearance(cx)?);
            let touches = if is_first { gap.less(0.0) } else { gap.min(other_gap).less(0.0) };
            cx.when(was_inside & touches, |cx| {
                let (mesh, at) = (cx.resource("mesh")?, cx.get("location")?);
                let face = read(cx, Read::Normal, mesh, at);
                let away = cx.vector("normal")?.reject(face);
                // On top of it, straight on is as good a way as any.
                let onwards = cx.get::<Vector>("velocity")? + away;
                let way = away.length().greater(0.05).select(away, onwards).normalise();
                // A little further than need be, and more so in each round.
                let needed =
                    |gap: Scalar| (margin * 0.05 - gap).max(0.0) * (1.0 + index as f32 / 2.0);
                let mut offset = way * (needed(gap) / away.length().max(0.3));
                if !is_first {
                    let aside = wall.reject(face).reject(way);
                    let along =
                        aside.length().greater(0.01).select(aside, face.cross(way)).normalise();
                    let far = needed(other_gap + offset.dot(wall)) / aside.length().max(0.3);
                    offset = offset + along * (far * wall.length());
                }
                slide(cx, offset)
            })
        })?;
    }
    let (gap, normal) = (cx.scalar("distance")? - margin, cx.vector("normal")?);
    let is_nearest = wall.dot(wall).equals(0.0) | gap.less(clearance(cx)?);
    let own_level = cx.get::<Vector>("position")?.dot(normal) - gap;
    cx.set(WALL, is_nearest.select(normal, wall))?;
    cx.set(LEVEL, is_nearest.select(own_level, level))
}
