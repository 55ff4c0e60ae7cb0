//! Meshes that the graph moves.

use floe_graph_core::geometry::{Mesh, MeshData};
use floe_graph_core::ir::Location;
use glam::{Affine3A, Vec3};

use super::location::{Read, read};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![transform(), deform(), super::cut::node()]
}

/// The mesh with velocities: its own, or else those that took it there from where it was in the
/// step before.
pub(super) fn tracked(cx: &mut NodeContext, mesh: Shared<Mesh>) -> Lowered<Shared<Mesh>> {
    cx.build(Track, (mesh, time::step(), cx.settings().step_length().into(), moments::is_cut()))
}

#[derive(Hash)]
struct Track;

impl Builder for Track {
    /// The step's number makes it run in every step.
    type Takes = (Shared<Mesh>, Int, Scalar, Bool);
    type Makes = Mesh;
    const REMEMBERS: Remembers<Self::Makes> = Remembers::AS_STATE;

    fn build(&self, (mesh, ..): Given<Self::Takes>) -> Built<Self> {
        Ok(mesh.keep())
    }

    fn rebuild(&self, given: Given<Self::Takes>, earlier: Held<Mesh>) -> Built<Self> {
        let (mesh, _, seconds, is_cut) = given;
        if mesh.velocities().is_some() || is_cut || !mesh.has_moved_since(&earlier) {
            // A mesh that stands still keeps all that was built for it.
            return Ok(mesh.keep());
        }
        let pose = mesh.deformed(mesh.positions().to_vec())?;
        Ok(pose.moving_from(earlier.positions(), seconds)?.into())
    }
}

fn transform() -> NodeType {
    let about = "Scales a mesh, then turns it, then moves it. Locations on it move with it.";
    let aliases = ["Transform Geometry", "Move Mesh", "SRT"];
    let node = &mut NodeType::new("transform_mesh", "Transform Mesh", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "The mesh to move.").input(node);
    let placing = (
        Port::vector("position", "Where its origin goes.").handle(Handle::Position).per_step(node),
        Port::rotation("rotation", "About its origin.").per_step(node),
        Port::vector("scale", "Along its own axes.")
            .default([1, 1, 1])
            .handle(Handle::Size)
            .per_step(node),
    );
    let moved = Port::geometry("mesh", "The moved mesh.").output(node);
    node.gives(moved, move |cx| {
        mesh.read(cx).and_then(|mesh| placed(cx, mesh, |cx| placing.read(cx)))
    })
}

/// `placing` gives a position, a rotation and a scale. It is asked for the start of the step too.
pub(super) fn placed(
    cx: &mut NodeContext,
    mesh: Shared<Mesh>,
    placing: impl Fn(&mut NodeContext) -> Lowered<(Vector, Rotation, Vector)> + Copy,
) -> Lowered<Shared<Mesh>> {
    let seconds = Scalar::from(cx.settings().step_length());
    let arguments = (mesh, seconds, placing(cx)?, moments::at_step_start(cx, placing)?);
    let mesh = cx.make("Transform", arguments, |(mesh, seconds, now, before)| {
        let [transform, earlier] = [now, before].map(|(position, rotation, scale)| {
            Affine3A::from_scale_rotation_translation(scale, rotation, position)
        });
        let (_, rotation, scale) = now;
        let moved = if scale.element_product() >= 0.0 {
            mesh.transformed(transform)?
        } else {
            // A mirror image is inside out until its triangles are turned over.
            let (positions, normals) = (mesh.positions(), mesh.normals().unwrap_or_default());
            Mesh::new(MeshData {
                positions: positions.iter().map(|&p| transform.transform_point3(p)).collect(),
                triangles: mesh.triangles().iter().map(|&[a, b, c]| [a, c, b]).collect(),
                normals: normals.iter().map(|&n| rotation * (n / scale)).collect(),
                uvs: mesh.uvs().unwrap_or_default().into(),
                colours: Vec::new(),
            })?
            .painted(mesh.colours().unwrap_or_default().into(), mesh.copy_materials())?
        };
        if now == before && mesh.velocities().is_none() {
            return Ok(moved);
        }
        let places = mesh.positions_before(seconds).map(|p| earlier.transform_point3(p));
        Ok(moved.moving_from(&places.collect::<Vec<_>>(), seconds)?)
    })?;
    tracked(cx, mesh)
}

/// Runs `lower` for each vertex, which it is given as a position and a location, and which the nodes
/// that it reads see as a particle.
pub(super) fn for_vertices<const N: usize>(
    cx: &mut NodeContext,
    mesh: Shared<Mesh>,
    lower: impl FnOnce(&mut NodeContext, Vector, Location) -> Lowered<[Value; N]>,
) -> Lowered<[Value; N]> {
    let vertices = cx.query("CountVertices", mesh, |mesh| mesh.positions().len() as i32);
    elements::over(cx, vertices, |cx| {
        let vertex = (mesh, elements::row(cx));
        // Exact, so that vertices that coincide deform alike.
        let position: Vector = cx.query("VertexPosition", vertex, |(mesh, vertex)| {
            mesh.positions().get(vertex as usize).copied().unwrap_or_default()
        });
        let at = cx.query("VertexLocation", vertex, |(mesh, at)| mesh.vertex_location(at as usize));
        cx.set("position", position)?;
        cx.set("location", at)?;
        for (name, what) in [("normal", Read::SmoothNormal), ("uv", Read::Uv)] {
            let value = read(cx, what, mesh, at);
            cx.set(name, value)?;
        }
        lower(cx, position, at)
    })
}

fn deform() -> NodeType {
    let about = "Moves each vertex of a mesh by what is wired in. Locations on it move with it.";
    let aliases = ["Set Point Position", "Displace", "Point VOP", "Mountain"];
    let node = &mut NodeType::new("deform_mesh", "Deform Mesh", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "The mesh to deform.").per_step(node);
    let about = "Read for each vertex: Get Position gives the vertex, and Get has its `normal`, \
        `uv` and `location`.";
    let offset = Port::vector("offset", about).deferred().input(node);
    let deformed = Port::geometry("mesh", "The deformed mesh.").output(node);
    node.gives(deformed, move |cx| {
        let mesh = mesh.read(cx)?;
        let (is_cut, seconds) = (moments::is_cut(), Scalar::from(cx.settings().step_length()));
        let places = for_vertices(cx, mesh, |cx, position, at| {
            // In other steps, the mesh of the step before is at hand.
            let before = flow::when(cx, is_cut, |cx| {
                let offset = moments::at_step_start(cx, |cx| offset.read(cx))?;
                Ok(position - read(cx, Read::Velocity, mesh, at) * seconds + offset)
            })?;
            let before = Value::choose(is_cut, before.into(), Vector::from(0.0).into());
            Ok([(position + offset.read(cx)?).into(), before])
        })?;
        let [now, before] = places.map(|places| Each(Vector::from_vars(places.vars())));
        let arguments = (mesh, now, before, is_cut, seconds);
        let mesh = cx.make("Deform", arguments, |(mesh, now, before, is_cut, seconds)| {
            let vertices = 0..mesh.positions().len();
            let pose = mesh.deformed(vertices.clone().map(|vertex| now.at(vertex)).collect())?;
            let before =
                is_cut.then(|| vertices.map(|vertex| before.at(vertex)).collect::<Vec<Vec3>>());
            let Some(before) = before.filter(|before| before != pose.positions()) else {
                return Ok(pose);
            };
            Ok(pose.moving_from(&before, seconds)?)
        })?;
        tracked(cx, mesh)
    })
}
