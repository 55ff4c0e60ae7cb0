//! Puts walkers out of an obstacle, and not into another.

use floe_graph_core::base::limits;

use super::moves::slide;
use crate::geometry::location::{Read, read};
use crate::prelude::*;

/// The plane that touches the nearest of the obstacles so far, which lies behind it if it is
/// convex: its normal, and its distance from the origin.
const WALL: &str = ".step wall";
const LEVEL: &str = ".step wall level";

pub fn node() -> NodeType {
    let about = "Nudges a walker over a mesh until it is clear of an obstacle, by a way that does \
        not lead into the obstacles above it.";
    let node = &mut NodeType::new("push_clear", "Push Clear", about);
    let mesh = Port::geometry("mesh", "The surface.").input(node);
    let about = "From the particle to the obstacle, and negative inside it.";
    let distance = Port::scalar("distance", about).default(1).deferred().input(node);
    let normal =
        Port::vector("normal", "The way out of it.").default([0, 1, 0]).deferred().input(node);
    let about = "How far the walker's centre stays from it.";
    let margin = Port::scalar("margin", about).range(0, 1).least(0).input(node);
    let about = "Tries, in each step.";
    let rounds = Port::integer("rounds", about).default(8).range(1, 20).least(0).fixed(node);
    node.runs(move |cx| {
        let (margin, rounds) = (margin, rounds).read(cx)?;
        push_clear(cx, (mesh, distance, normal), margin, rounds.min(limits::REPEATS))
    })
}

/// The mesh, and the obstacle's distance and normal.
type Ports = (Input<kind::Geometry>, Input<Scalar>, Input<Vector>);

fn push_clear(cx: &mut NodeContext, ports: Ports, margin: Scalar, rounds: i32) -> Lowered {
    let (mesh, distance, normal) = ports;
    let (wall, level): (Vector, Scalar) = (cx.get(WALL)?, cx.get(LEVEL)?);
    let is_first = wall == Vector::from(0.0);
    let clearance = |cx: &mut NodeContext| Ok(cx.get::<Vector>("position")?.dot(wall) - level);
    let was_inside = cx.get::<Bool>("stuck")? & distance.read(cx)?.less(margin);
    loops::written_out(cx, rounds, |cx, index| {
        let (gap, other_gap) = (distance.read(cx)? - margin, clearance(cx)?);
        let touches = if is_first { gap.less(0.0) } else { gap.min(other_gap).less(0.0) };
        flow::when(cx, was_inside & touches, |cx| {
            let (surface, at) = (mesh.read(cx)?, cx.get("location")?);
            let face = read(cx, Read::Normal, surface, at);
            let away = normal.read(cx)?.reject(face);
            // On top of it, straight on is as good a way as any.
            let onwards = cx.get::<Vector>("velocity")? + away;
            let way = away.length().greater(0.05).select(away, onwards).normalise();
            // A little further than need be, and more so in each round.
            let needed = |gap: Scalar| (margin * 0.05 - gap).max(0.0) * (1.0 + index as f32 / 2.0);
            let mut offset = way * (needed(gap) / away.length().max(0.3));
            if !is_first {
                let aside = wall.reject(face).reject(way);
                let along = aside.length().greater(0.01).select(aside, face.cross(way)).normalise();
                let far = needed(other_gap + offset.dot(wall)) / aside.length().max(0.3);
                offset = offset + along * (far * wall.length());
            }
            slide(cx, mesh, offset)
        })
    })?;
    let (gap, normal) = (distance.read(cx)? - margin, normal.read(cx)?);
    let is_nearest = wall.dot(wall).equals(0.0) | gap.less(clearance(cx)?);
    let own_level = cx.get::<Vector>("position")?.dot(normal) - gap;
    cx.set(WALL, is_nearest.select(normal, wall))?;
    cx.set(LEVEL, is_nearest.select(own_level, level))
}
