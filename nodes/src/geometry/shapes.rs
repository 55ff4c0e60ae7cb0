//! Generated meshes.

use super::builders::Shape;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let length = |id, description, default: f64| {
        Port::scalar(id, description).default(default).range(0, 10).least(0)
    };
    let divisions =
        || Port::integer("divisions", "Quads along each side.").default(1).range(1, 256).least(0);
    let segments = |description, default: i32| {
        Port::integer("segments", description).default(default).range(3, 512).least(0)
    };
    let tube = |default| length("tube_radius", "Half the tube's thickness.", default);
    vec![
        shape(
            Shape::Plane,
            NodeType::new("plane_mesh", "Plane Mesh", "A level sheet that faces up.")
                .aliases(&["Grid", "Ground"])
                .input(length("width", "Along X.", 2.0))
                .input(length("depth", "Along Z.", 2.0))
                .input(divisions()),
        ),
        shape(
            Shape::Box,
            NodeType::new("box_mesh", "Box Mesh", "A box with hard edges.")
                .aliases(&["Cube"])
                .input(Port::vector("size", "From side to side.").default([2, 2, 2]).least(0))
                .input(divisions()),
        ),
        shape(
            Shape::Sphere,
            NodeType::new("sphere_mesh", "Sphere Mesh", "A globe with its poles on Y.")
                .aliases(&["UV Sphere", "Ball"])
                .input(length("radius", "From the centre.", 1.0).handle(Handle::Radius))
                .input(segments("Faces round the equator.", 64)),
        ),
        shape(
            Shape::Torus,
            NodeType::new("torus_mesh", "Torus Mesh", "A ring round Y.")
                .aliases(&["Doughnut", "Donut"])
                .input(length("radius", "To the middle of the tube.", 1.0).handle(Handle::Radius))
                .input(tube(0.35))
                .input(segments("Faces round the ring.", 96)),
        ),
        shape(
            Shape::Knot,
            NodeType::new("knot_mesh", "Knot Mesh", "A knotted tube that faces Z.")
                .aliases(&["Torus Knot", "Trefoil"])
                .input(
                    length("radius", "Of the ring that it winds about.", 1.0)
                        .handle(Handle::Radius),
                )
                .input(tube(0.28))
                .input(
                    Port::integer("round", "Times that it goes round the ring.")
                        .default(2)
                        .range(1, 9)
                        .least(0),
                )
                .input(
                    Port::integer("through", "Times that it goes through it.")
                        .default(3)
                        .range(1, 9)
                        .least(0),
                )
                .input(segments("Faces along the tube.", 320)),
        ),
    ]
}

/// The node's inputs are the builder's arguments.
fn shape(shape: Shape, node: NodeType) -> NodeType {
    node.output(Port::geometry("mesh", "Centred on the origin, with normals and UVs.")).lower(
        move |cx| {
            let ports: Vec<&str> = cx.input_ports().iter().map(|port| &*port.id).collect();
            let arguments = cx.per_step_vars(&ports)?;
            let mesh = cx.build(Type::Geometry, shape, &arguments)?;
            cx.result(mesh)
        },
    )
}
