//! Vectors. The Math nodes take them too, component by component.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let alone = vec![scale(), length(), normalise(), limit_length(), make(), split()];
    [of_two_vectors(), alone].concat()
}

fn of_two_vectors() -> Vec<NodeType> {
    let node = NodeType::new;
    let sub = node("sub_vectors", "Sub Vectors", "A − B: the vector from B to A.");
    let dot = "The lengths of A and B, times the cosine of the angle between them.";
    let cross = node("cross", "Cross Product", "A vector at right angles to A and B.");
    let distance = node("distance", "Distance", "The distance between two points.");
    let angle = "The angle between two vectors, from 0 to 180 degrees.";
    let angle = node("angle_between", "Angle Between", angle);
    let project = node("project", "Project", "The part of A that lies along B.");
    let flatten = node("flatten", "Flatten", "The part of A in the plane whose normal is B.");
    let reflect = node("reflect", "Reflect", "A, mirrored in the plane whose normal is B.");
    vec![
        of_two(node("add_vectors", "Add Vectors", "A + B."), |a, b| a + b),
        of_two(sub.aliases(&["Subtract Vectors"]), |a, b| a - b),
        of_two(node("dot", "Dot Product", dot), Vector::dot),
        of_two(cross, Vector::cross),
        of_two(distance.aliases(&["Get Distance Between"]), |a, b| (a - b).length()),
        of_two(angle, |a, b| a.cross(b).length().atan2(a.dot(b)).to_degrees()),
        of_two(project, |a, b| b * share(a, b)),
        of_two(flatten.aliases(&["Reject", "Project onto Plane"]), |a, b| a - b * share(a, b)),
        of_two(reflect, |a, b| a - b * (share(a, b) * 2.0)),
    ]
}

/// The multiple of `b` that is nearest to `a`.
fn share(a: Vector, b: Vector) -> Scalar {
    a.dot(b).over(b.dot(b))
}

fn of_two<T: Typed + 'static>(mut node: NodeType, function: fn(Vector, Vector) -> T) -> NodeType {
    let a = Port::vector("a", "The first vector.").input(&mut node);
    let b = Port::vector("b", "The second.").input(&mut node);
    let result = Port::typed::<T>("result", &node.description).output(&mut node);
    node.gives(result, move |cx| Ok(function(a.read(cx)?, b.read(cx)?)))
}

fn scale() -> NodeType {
    let node = NodeType::new("scale_vector", "Scale Vector", "Multiplies a vector by a number.");
    let node = &mut node.aliases(&["Multiply by Scalar"]);
    let vector = Port::vector("vector", "The vector.").input(node);
    let factor = Port::scalar("factor", "The number.").default(1).input(node);
    let result = Port::vector("result", "Vector × Factor.").output(node);
    node.gives(result, move |cx| Ok(vector.read(cx)? * factor.read(cx)?))
}

fn length() -> NodeType {
    let node = NodeType::new("length", "Length", "The length of a vector.");
    let node = &mut node.aliases(&["Magnitude", "Speed"]);
    let vector = Port::vector("vector", "The vector.").input(node);
    let length = Port::scalar("length", "Its length.").output(node);
    let squared = Port::scalar("squared", "The square of that, which is quicker.").output(node);
    node.lowers(move |cx| {
        let vector = vector.read(cx)?;
        length.give(cx, vector.length())?;
        squared.give(cx, vector.dot(vector))
    })
}

fn normalise() -> NodeType {
    let about = "Gives a vector another length. A zero vector stays zero.";
    let aliases = ["Normalize", "Resize Vector", "Direction"];
    let node = &mut NodeType::new("normalise", "Normalise", about).aliases(&aliases);
    let vector = Port::vector("vector", "The vector.").input(node);
    let length = Port::scalar("length", "The new length.").default(1).input(node);
    let result = Port::vector("result", "In the same direction.").output(node);
    node.gives(result, move |cx| {
        let (vector, length) = (vector, length).read(cx)?;
        Ok(vector * length.over(vector.length()))
    })
}

fn limit_length() -> NodeType {
    let about = "Keeps a vector's length between two numbers. A zero vector stays zero.";
    let node = NodeType::new("limit_length", "Limit Length", about);
    let node = &mut node.aliases(&["Clamp Length", "Truncate"]);
    let vector = Port::vector("vector", "The vector.").input(node);
    let min = Port::scalar("min", "The least length.").least(0).input(node);
    let max = Port::scalar("max", "The greatest length.").least(0).default(1).input(node);
    let result = Port::vector("result", "In the same direction.").output(node);
    node.gives(result, move |cx| {
        let vector = vector.read(cx)?;
        let limited = vector.length().clamp(min.read(cx)?, max.read(cx)?);
        Ok(vector * limited.over(vector.length()))
    })
}

const AXES: [&str; 3] = ["x", "y", "z"];

fn make() -> NodeType {
    let node = NodeType::new("make_vector", "Make Vector", "A vector from three numbers.");
    let node = &mut node.aliases(&["Scalar to 3D Vector", "Combine XYZ", "Float to Vector"]);
    let parts = AXES.map(|axis| Port::scalar(axis, "One component. Y is up.").input(node));
    let vector = Port::vector("vector", "The vector.").output(node);
    node.gives(vector, move |cx| parts.read(cx).map(Vector))
}

fn split() -> NodeType {
    let node = NodeType::new("split_vector", "Split Vector", "A vector's three numbers.");
    let node = &mut node.aliases(&["3D Vector to Scalar", "Separate XYZ", "Vector to Float"]);
    let vector = Port::vector("vector", "The vector.").input(node);
    let axes = AXES.map(|axis| Port::scalar(axis, "One component. Y is up.").output(node));
    node.lowers(move |cx| {
        let parts = vector.read(cx)?.0;
        axes.into_iter().zip(parts).try_for_each(|(axis, part)| axis.give(cx, part))
    })
}
