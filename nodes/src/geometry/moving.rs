//! Meshes that the graph moves.

use super::builders::{Deform, Track, Transform};
use super::kernels::{Measure, Read, VertexLocation, VertexPosition};

use super::{location_of, read};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![transform(), deform()]
}

/// The mesh, with its surface's velocity.
pub(super) fn tracked(cx: &mut NodeContext, mesh: Value) -> Lowered<Value> {
    let step_length = Var::constant(cx.settings().step_length());
    cx.build(Type::Geometry, Track, &[mesh.vars()[0], cx.step().0, step_length, cx.is_cut().0])
}

fn transform() -> NodeType {
    NodeType::new(
        "transform_mesh",
        "Transform Mesh",
        "Scales a mesh, then turns it, then moves it. Locations on it move with it.",
    )
    .aliases(&["Transform Geometry", "Move Mesh", "SRT"])
    .input(Port::geometry("mesh", "The mesh to move."))
    .input(Port::vector("position", "Where its origin goes.").handle(Handle::Position))
    .input(Port::rotation("rotation", "About its origin."))
    .input(Port::vector("scale", "Along its own axes.").default([1, 1, 1]))
    .output(Port::geometry("mesh", "The moved mesh."))
    .lower(|cx| {
        let placing = |cx: &mut NodeContext| cx.per_step_vars(&["position", "rotation", "scale"]);
        let fixed = vec![cx.resource("mesh")?, Var::constant(cx.settings().step_length())];
        let arguments = [fixed, placing(cx)?, cx.at_step_start(placing)?].concat();
        let mesh = cx.build(Type::Geometry, Transform, &arguments)?;
        let mesh = tracked(cx, mesh)?;
        cx.result(mesh)
    })
}

fn deform() -> NodeType {
    NodeType::new("deform_mesh", "Deform Mesh", "Moves each vertex of a mesh by what is wired in. Locations on it move with it.")
        .aliases(&["Set Point Position", "Displace", "Point VOP", "Mountain"])
        .input(Port::geometry("mesh", "The mesh to deform."))
        .input(Port::vector("offset", "Read for each vertex: Get Position gives the vertex, and Get has its `normal`, `uv` and `location`.").deferred())
        .output(Port::geometry("mesh", "The deformed mesh."))
        .lower(|cx| {
            let mesh = cx.per_step("mesh")?.vars()[0];
            let [_, vertices] = cx.call(Measure::Counts, &[mesh]);
            let (is_cut, seconds) = (cx.is_cut(), Scalar::from(cx.settings().step_length()));
            let [moved, before] = cx.over(Int(vertices), |cx| {
                let vertex = [mesh, cx.row().0];
                let position = Vector::from_vars(&cx.call::<3>(VertexPosition, &vertex));
                let at = location_of(&cx.call::<3>(VertexLocation, &vertex));
                cx.set("position", position)?;
                cx.set("location", at)?;
                for (name, what) in [("normal", Read::SmoothNormal), ("uv", Read::Uv)] {
                    let value = read(cx, what, mesh, at);
                    cx.set(name, value)?;
                }
                // In other steps, the mesh of the step before is at hand.
                let before = cx.when(is_cut, |cx| {
                    let offset = cx.at_step_start(|cx| cx.vector("offset"))?;
                    Ok(position - read(cx, Read::Velocity, mesh, at) * seconds + offset)
                })?;
                let before = Value::choose(is_cut, before.into(), Vector::from(0.0).into());
                Ok([(position + cx.vector("offset")?).into(), before])
            })?;
            let mesh = cx.build(Type::Geometry, Deform, &[&[mesh], moved.vars(), &[is_cut.0, seconds.0], before.vars()].concat())?;
            let mesh = tracked(cx, mesh)?;
            cx.result(mesh)
        })
}
