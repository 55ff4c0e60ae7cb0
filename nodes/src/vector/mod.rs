//! Vectors. The Math nodes take them too, component by component.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let node = NodeType::new;
    vec![
        of_two(node("add_vectors", "Add Vectors", "A + B."), |a, b| a + b),
        of_two(
            node("sub_vectors", "Sub Vectors", "A − B: the vector from B to A.")
                .aliases(&["Subtract Vectors"]),
            |a, b| a - b,
        ),
        of_two(
            node(
                "dot",
                "Dot Product",
                "The lengths of A and B, times the cosine of the angle between them.",
            ),
            Vector::dot,
        ),
        of_two(
            node("cross", "Cross Product", "A vector at right angles to A and B."),
            Vector::cross,
        ),
        of_two(
            node("distance", "Distance", "The distance between two points.")
                .aliases(&["Get Distance Between"]),
            |a, b| (a - b).length(),
        ),
        of_two(
            node(
                "angle_between",
                "Angle Between",
                "The angle between two vectors, from 0 to 180 degrees.",
            ),
            |a, b| a.cross(b).length().atan2(a.dot(b)).to_degrees(),
        ),
        of_two(node("project", "Project", "The part of A that lies along B."), |a, b| {
            b * a.dot(b).over(b.dot(b))
        }),
        of_two(
            node("flatten", "Flatten", "The part of A in the plane whose normal is B.")
                .aliases(&["Reject", "Project onto Plane"]),
            |a, b| a - b * a.dot(b).over(b.dot(b)),
        ),
        of_two(
            node("reflect", "Reflect", "A, mirrored in the plane whose normal is B."),
            |a, b| a - b * (a.dot(b).over(b.dot(b)) * 2.0),
        ),
        scale(),
        length(),
        normalise(),
        limit_length(),
        make(),
        split(),
    ]
}

fn of_two<T: Typed + 'static>(node: NodeType, function: fn(Vector, Vector) -> T) -> NodeType {
    let result = Port::of("result", T::TYPE, &node.description);
    node.input(Port::vector("a", "The first vector."))
        .input(Port::vector("b", "The second."))
        .output(result)
        .lower(move |cx| {
            let (a, b) = (cx.vector("a")?, cx.vector("b")?);
            cx.result(function(a, b))
        })
}

fn scale() -> NodeType {
    NodeType::new("scale_vector", "Scale Vector", "Multiplies a vector by a number.")
        .aliases(&["Multiply by Scalar"])
        .input(Port::vector("vector", "The vector."))
        .input(Port::scalar("factor", "The number.").default(1))
        .output(Port::vector("result", "Vector × Factor."))
        .lower(|cx| {
            let scaled = cx.vector("vector")? * cx.scalar("factor")?;
            cx.result(scaled)
        })
}

fn length() -> NodeType {
    NodeType::new("length", "Length", "The length of a vector.")
        .aliases(&["Magnitude", "Speed"])
        .input(Port::vector("vector", "The vector."))
        .output(Port::scalar("length", "Its length."))
        .output(Port::scalar("squared", "The square of that, which is quicker."))
        .lower(|cx| {
            let vector = cx.vector("vector")?;
            cx.output("length", vector.length())?;
            cx.output("squared", vector.dot(vector))
        })
}

fn normalise() -> NodeType {
    NodeType::new(
        "normalise",
        "Normalise",
        "Gives a vector another length. A zero vector stays zero.",
    )
    .aliases(&["Normalize", "Resize Vector", "Direction"])
    .input(Port::vector("vector", "The vector."))
    .input(Port::scalar("length", "The new length.").default(1))
    .output(Port::vector("result", "In the same direction."))
    .lower(|cx| {
        let (vector, length) = (cx.vector("vector")?, cx.scalar("length")?);
        cx.result(vector * length.over(vector.length()))
    })
}

fn limit_length() -> NodeType {
    NodeType::new(
        "limit_length",
        "Limit Length",
        "Keeps a vector's length between two numbers. A zero vector stays zero.",
    )
    .aliases(&["Clamp Length", "Truncate"])
    .input(Port::vector("vector", "The vector."))
    .input(Port::scalar("min", "The least length.").least(0))
    .input(Port::scalar("max", "The greatest length.").least(0).default(1))
    .output(Port::vector("result", "In the same direction."))
    .lower(|cx| {
        let vector = cx.vector("vector")?;
        let limited = vector.length().clamp(cx.scalar("min")?, cx.scalar("max")?);
        cx.result(vector * limited.over(vector.length()))
    })
}

const AXES: [&str; 3] = ["x", "y", "z"];

fn make() -> NodeType {
    let node = NodeType::new("make_vector", "Make Vector", "A vector from three numbers.")
        .aliases(&["Scalar to 3D Vector", "Combine XYZ", "Float to Vector"]);
    AXES.into_iter()
        .fold(node, |node, axis| node.input(Port::scalar(axis, "One component. Y is up.")))
        .output(Port::vector("vector", "The vector."))
        .lower(|cx| {
            let vector = Vector([cx.scalar("x")?, cx.scalar("y")?, cx.scalar("z")?]);
            cx.result(vector)
        })
}

fn split() -> NodeType {
    let node = NodeType::new("split_vector", "Split Vector", "A vector's three numbers.")
        .aliases(&["3D Vector to Scalar", "Separate XYZ", "Vector to Float"])
        .input(Port::vector("vector", "The vector."));
    AXES.into_iter()
        .fold(node, |node, axis| node.output(Port::scalar(axis, "One component. Y is up.")))
        .lower(|cx| {
            let parts = cx.vector("vector")?.0;
            AXES.into_iter().zip(parts).try_for_each(|(axis, part)| cx.output(axis, part))
        })
}
