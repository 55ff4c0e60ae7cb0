//! Generated meshes.

use floe_graph_core::geometry::{Mesh, MeshError, shapes};
use floe_graph_core::program::Takes;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![plane(), cuboid(), sphere(), torus(), knot()]
}

type Whole = Input<kind::PerStep<Int>>;

fn length(id: &str, about: &str, default: f64) -> PortOf<Scalar> {
    Port::scalar(id, about).default(default).range(0, 10).least(0)
}

fn radius(node: &mut NodeType, about: &str) -> Input<kind::PerStep<Scalar>> {
    length("radius", about, 1.0).handle(Handle::Radius).per_step(node)
}

fn tube(default: f64) -> PortOf<Scalar> {
    length("tube_radius", "Half the tube's thickness.", default).handle(Handle::Size)
}

fn divisions(node: &mut NodeType) -> Whole {
    let port = Port::integer("divisions", "Quads along each side.");
    port.default(1).range(1, 256).least(0).per_step(node)
}

fn segments(node: &mut NodeType, about: &str, default: i32) -> Whole {
    Port::integer("segments", about).default(default).range(3, 512).least(0).per_step(node)
}

fn count(given: i32) -> u32 {
    given.max(0) as u32
}

/// Makes the node give what `make` makes of its `inputs`.
fn shape<I: Inputs<Read: Takes> + Send + Sync + 'static>(
    node: &mut NodeType,
    inputs: I,
    make: impl Fn(Given<I::Read>) -> Result<Mesh, MeshError> + Copy + Send + Sync + 'static,
) -> NodeType {
    let position = Port::vector("position", "Of its centre.").handle(Handle::Position);
    let (position, rotation) =
        (position.per_step(node), Port::rotation("rotation", "About its centre.").per_step(node));
    let mesh = Port::geometry("mesh", "With normals and UVs.").output(node);
    node.gives(mesh, move |cx| {
        let arguments = inputs.read(cx)?;
        let mesh = cx.make("Shape", arguments, move |given| Ok(make(given)?))?;
        if !position.is_given(cx) && !rotation.is_given(cx) {
            return Ok(mesh);
        }
        super::moving::placed(cx, mesh, |cx| {
            Ok((position.read(cx)?, rotation.read(cx)?, [1.0; 3].into()))
        })
    })
}

fn plane() -> NodeType {
    let node = NodeType::new("plane_mesh", "Plane Mesh", "A level sheet that faces up.");
    let node = &mut node.aliases(&["Grid", "Ground"]);
    let width = length("width", "Along X.", 2.0).handle(Handle::Size).per_step(node);
    let inputs = (
        width,
        length("depth", "Along Z.", 2.0).handle(Handle::Size).per_step(node),
        divisions(node),
    );
    shape(node, inputs, |(width, depth, divisions)| shapes::plane(width, depth, count(divisions)))
}

fn cuboid() -> NodeType {
    let node =
        &mut NodeType::new("box_mesh", "Box Mesh", "A box with hard edges.").aliases(&["Cube"]);
    let size =
        Port::vector("size", "From side to side.").default([2, 2, 2]).least(0).handle(Handle::Size);
    let inputs = (size.per_step(node), divisions(node));
    shape(node, inputs, |(size, divisions)| shapes::cuboid(size, count(divisions)))
}

fn sphere() -> NodeType {
    let node = NodeType::new("sphere_mesh", "Sphere Mesh", "A globe with its poles on Y.");
    let node = &mut node.aliases(&["UV Sphere", "Ball"]);
    let inputs = (radius(node, "From the centre."), segments(node, "Faces round the equator.", 64));
    shape(node, inputs, |(radius, segments)| shapes::sphere(radius, count(segments)))
}

fn torus() -> NodeType {
    let node = NodeType::new("torus_mesh", "Torus Mesh", "A ring round Y.");
    let node = &mut node.aliases(&["Doughnut", "Donut"]);
    let (radius, tube) = (radius(node, "To the middle of the tube."), tube(0.35).per_step(node));
    let inputs = (radius, tube, segments(node, "Faces round the ring.", 96));
    shape(node, inputs, |(radius, tube, segments)| shapes::torus(radius, tube, count(segments)))
}

fn knot() -> NodeType {
    let node = NodeType::new("knot_mesh", "Knot Mesh", "A knotted tube that faces Z.");
    let node = &mut node.aliases(&["Torus Knot", "Trefoil"]);
    let radius = radius(node, "Of the ring that it winds about.");
    let tube = tube(0.28).per_step(node);
    let times =
        |id, about, default: i32| Port::integer(id, about).default(default).range(1, 9).least(0);
    let round = times("round", "Times that it goes round the ring.", 2).per_step(node);
    let through = times("through", "Times that it goes through it.", 3).per_step(node);
    let inputs = (radius, tube, round, through, segments(node, "Faces along the tube.", 320));
    shape(node, inputs, |(radius, tube, round, through, segments)| {
        shapes::knot(radius, tube, [count(round), count(through)], count(segments))
    })
}
