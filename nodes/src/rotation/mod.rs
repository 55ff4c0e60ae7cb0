//! Rotations.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![axis_angle(), angles(), look(), split(), combine(), invert(), rotate_vector()]
}

fn axis_angle() -> NodeType {
    NodeType::new(
        "axis_angle",
        "Axis and Angle",
        "A rotation about an axis, anticlockwise as seen from its tip.",
    )
    .aliases(&["Axis and Angle to Rotation", "Quaternion"])
    .input(Port::vector("axis", "Of any length.").default([0, 1, 0]))
    .input(Port::scalar("angle", "How far it turns.").unit("°").range(-180, 180))
    .output(Port::rotation("rotation", "The rotation."))
    .lower(|cx| {
        let (axis, angle) = (cx.vector("axis")?, cx.scalar("angle")?);
        cx.result(Rotation::from_axis_angle(axis.normalise(), angle.to_radians()))
    })
}

fn angles() -> NodeType {
    NodeType::new("euler_angles", "Euler Angles", "A rotation about X, then Y, then Z.")
        .aliases(&["Euler to Rotation", "Euler to Quaternion"])
        .input(Port::vector("angles", "About each axis.").unit("°"))
        .output(Port::rotation("rotation", "The rotation."))
        .lower(|cx| {
            let angles = cx.vector("angles")?;
            cx.result(Rotation::from_angles(angles.map(Scalar::to_radians)))
        })
}

fn look() -> NodeType {
    NodeType::new(
        "look_rotation",
        "Look Rotation",
        "The rotation that turns +X onto a heading and +Y onto an up vector.",
    )
    .aliases(&["Direction to Rotation", "Align Rotation to Vector", "Look At"])
    .input(Port::vector("heading", "Where +X goes.").default([1, 0, 0]))
    .input(Port::vector("up", "Where +Y goes.").default([0, 1, 0]))
    .input(Port::choice(
        "exact",
        &["heading", "up"],
        "Which one is met when they are not at right angles.",
    ))
    .input(Port::rotation(
        "otherwise",
        "Its axes stand in where the two do not fix one: at rest, or heading straight up.",
    ))
    .output(Port::rotation("rotation", "The rotation."))
    .lower(|cx| {
        let (heading, up, otherwise) =
            (cx.vector("heading")?, cx.vector("up")?, cx.rotation("otherwise")?);
        let [x, y] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].map(|axis| otherwise.rotate(axis.into()));
        let rotation = if cx.text("exact")? == "up" {
            let (y, x) = frame([up, y], [heading, x]);
            Rotation::from_axes(x, y)
        } else {
            let (x, y) = frame([heading, x], [up, y]);
            // At rest it is left bit for bit, so that it cannot creep.
            has_direction(heading).select(Rotation::from_axes(x, y), otherwise)
        };
        cx.result(rotation)
    })
}

/// False for a vector so short that its square loses precision.
fn has_direction(vector: Vector) -> Bool {
    vector.dot(vector).greater(1e-30)
}

/// Two unit vectors at right angles: along `first`, and towards `second`. Each comes with a
/// unit vector to fall back on; those two are at right angles.
fn frame([first, old_first]: [Vector; 2], [second, old_second]: [Vector; 2]) -> (Vector, Vector) {
    let along = has_direction(first).select(first, old_first).normalise();
    let (wanted, old) = (second.reject(along), old_second.reject(along));
    // The old second axis is of no use only after a quarter turn onto it, and then the old
    // first one has taken its place.
    let turned = old_first.reject(along) * -old_second.dot(along).sign();
    let old = old.dot(old).greater(1e-4).select(old, turned);
    let usable = wanted.dot(wanted).greater(second.dot(second) * 1e-8) & has_direction(wanted);
    (along, usable.select(wanted, old).normalise())
}

fn split() -> NodeType {
    NodeType::new("split_rotation", "Split Rotation", "A rotation's axis and angle.")
        .aliases(&["Rotation to Axis and Angle"])
        .input(Port::rotation("rotation", "The rotation."))
        .output(Port::vector("axis", "Of length 1; zero if it does not turn."))
        .output(Port::scalar("angle", "From 0 to 180.").unit("°"))
        .lower(|cx| {
            let (axis, angle) = cx.rotation("rotation")?.to_axis_angle();
            cx.output("axis", axis)?;
            cx.output("angle", angle.to_degrees())
        })
}

fn combine() -> NodeType {
    NodeType::new("combine_rotations", "Combine Rotations", "One rotation, and then another.")
        .aliases(&["Multiply Quaternions", "Rotate Rotation"])
        .input(Port::rotation("first", "Happens first."))
        .input(Port::rotation("then", "Happens next, about the world's axes."))
        .output(Port::rotation("rotation", "Both in one."))
        .lower(|cx| {
            let both = cx.rotation("first")?.then(cx.rotation("then")?);
            cx.result(both.normalise())
        })
}

fn invert() -> NodeType {
    NodeType::new("invert_rotation", "Invert Rotation", "The rotation that undoes another.")
        .input(Port::rotation("rotation", "The rotation."))
        .output(Port::rotation("result", "Its opposite."))
        .lower(|cx| {
            let rotation = cx.rotation("rotation")?;
            cx.result(rotation.inverse())
        })
}

fn rotate_vector() -> NodeType {
    NodeType::new("rotate_vector", "Rotate Vector", "Turns a vector about the origin.")
        .input(Port::vector("vector", "The vector.").default([1, 0, 0]))
        .input(Port::rotation("rotation", "How it turns."))
        .output(Port::vector("result", "Of the same length."))
        .lower(|cx| {
            let (vector, rotation) = (cx.vector("vector")?, cx.rotation("rotation")?);
            cx.result(rotation.rotate(vector))
        })
}
