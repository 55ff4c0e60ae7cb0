//! Rotations.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![axis_angle(), angles(), look(), split(), combine(), invert(), rotate_vector()]
}

fn axis_angle() -> NodeType {
    let about = "A rotation about an axis, anticlockwise as seen from its tip.";
    let node = NodeType::new("axis_angle", "Axis and Angle", about);
    let node = &mut node.aliases(&["Axis and Angle to Rotation", "Quaternion"]);
    let axis = Port::vector("axis", "Of any length.").default([0, 1, 0]).input(node);
    let angle = Port::scalar("angle", "How far it turns.").unit("°").range(-180, 180).input(node);
    let rotation = Port::rotation("rotation", "The rotation.").output(node);
    node.gives(rotation, move |cx| {
        let (axis, angle) = (axis, angle).read(cx)?;
        Ok(Rotation::from_axis_angle(axis.normalise(), angle.to_radians()))
    })
}

fn angles() -> NodeType {
    let node = NodeType::new("euler_angles", "Euler Angles", "A rotation about X, then Y, then Z.");
    let node = &mut node.aliases(&["Euler to Rotation", "Euler to Quaternion"]);
    let angles = Port::vector("angles", "About each axis.").unit("°").input(node);
    let rotation = Port::rotation("rotation", "The rotation.").output(node);
    node.gives(rotation, move |cx| {
        Ok(Rotation::from_angles(angles.read(cx)?.map(Scalar::to_radians)))
    })
}

fn look() -> NodeType {
    let about = "The rotation that turns +X onto a heading and +Y onto an up vector.";
    let aliases = ["Direction to Rotation", "Align Rotation to Vector", "Look At"];
    let node = &mut NodeType::new("look_rotation", "Look Rotation", about).aliases(&aliases);
    let heading = Port::vector("heading", "Where +X goes.").default([1, 0, 0]).input(node);
    let up = Port::vector("up", "Where +Y goes.").default([0, 1, 0]).input(node);
    let about = "Which one is met when they are not at right angles.";
    let exact = Port::choice("exact", &["heading", "up"], about).input(node);
    let about = "Its axes stand in where the two do not fix one: at rest, or heading straight up.";
    let otherwise = Port::rotation("otherwise", about).input(node);
    let rotation = Port::rotation("rotation", "The rotation.").output(node);
    node.gives(rotation, move |cx| {
        let (heading, up, otherwise) = (heading, up, otherwise).read(cx)?;
        let is_up_exact = exact.read(cx)? == "up";
        let (first, second) = if is_up_exact { (up, heading) } else { (heading, up) };
        let along = first.normalise();
        let (wanted, is_usable) = towards(second, along);
        // The last axes are seldom needed, and cost as much as all the rest.
        let is_open = match is_up_exact {
            true => !(has_direction(first) & is_usable),
            false => has_direction(first) & !is_usable,
        };
        let settled = flow::when(cx, is_open, |_| {
            let [x, y] =
                [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].map(|axis| otherwise.rotate(axis.into()));
            match is_up_exact {
                true => settle(has_direction(up).select(up, y).normalise(), heading, [y, x]),
                false => settle(along, up, [x, y]),
            }
        });
        let [along, across] = [(settled.0, along), (settled.1, wanted)].map(|(settled, plain)| {
            Vector::from_vars(Value::choose(is_open, settled.into(), plain.into()).vars())
        });
        Ok(match is_up_exact {
            true => Rotation::from_axes(across.normalise(), along),
            // At rest it is left bit for bit, so that it cannot creep.
            false => {
                let turned = Rotation::from_axes(along, across.normalise());
                has_direction(heading).select(turned, otherwise)
            }
        })
    })
}

/// False for a vector so short that its square loses precision.
fn has_direction(vector: Vector) -> Bool {
    vector.dot(vector).greater(1e-30)
}

/// The part of `second` at right angles to a unit vector, and whether it has a direction.
fn towards(second: Vector, along: Vector) -> (Vector, Bool) {
    let wanted = second.reject(along);
    (wanted, wanted.dot(wanted).greater(second.dot(second) * 1e-8) & has_direction(wanted))
}

/// `along`, and a vector at right angles to it: towards `second`, or else after the old axes.
fn settle(along: Vector, second: Vector, [old_first, old_second]: [Vector; 2]) -> (Vector, Vector) {
    let ((wanted, is_usable), old) = (towards(second, along), old_second.reject(along));
    // The old second axis is of no use only after a quarter turn onto it, and then the old
    // first one has taken its place.
    let turned = old_first.reject(along) * -old_second.dot(along).sign();
    (along, is_usable.select(wanted, old.dot(old).greater(1e-4).select(old, turned)))
}

fn split() -> NodeType {
    let node = NodeType::new("split_rotation", "Split Rotation", "A rotation's axis and angle.");
    let node = &mut node.aliases(&["Rotation to Axis and Angle"]);
    let rotation = Port::rotation("rotation", "The rotation.").input(node);
    let axis_out = Port::vector("axis", "Of length 1; zero if it does not turn.").output(node);
    let angle_out = Port::scalar("angle", "From 0 to 180.").unit("°").output(node);
    node.lowers(move |cx| {
        let (axis, angle) = rotation.read(cx)?.to_axis_angle();
        axis_out.give(cx, axis)?;
        angle_out.give(cx, angle.to_degrees())
    })
}

fn combine() -> NodeType {
    let about = "One rotation, and then another.";
    let node = NodeType::new("combine_rotations", "Combine Rotations", about);
    let node = &mut node.aliases(&["Multiply Quaternions", "Rotate Rotation"]);
    let first = Port::rotation("first", "Happens first.").input(node);
    let then = Port::rotation("then", "Happens next, about the world's axes.").input(node);
    let rotation = Port::rotation("rotation", "Both in one.").output(node);
    node.gives(rotation, move |cx| Ok(first.read(cx)?.then(then.read(cx)?).normalise()))
}

fn invert() -> NodeType {
    let about = "The rotation that undoes another.";
    let node = &mut NodeType::new("invert_rotation", "Invert Rotation", about);
    let rotation = Port::rotation("rotation", "The rotation.").input(node);
    let result = Port::rotation("result", "Its opposite.").output(node);
    node.gives(result, move |cx| Ok(rotation.read(cx)?.inverse()))
}

fn rotate_vector() -> NodeType {
    let node =
        &mut NodeType::new("rotate_vector", "Rotate Vector", "Turns a vector about the origin.");
    let vector = Port::vector("vector", "The vector.").default([1, 0, 0]).input(node);
    let rotation = Port::rotation("rotation", "How it turns.").input(node);
    let result = Port::vector("result", "Of the same length.").output(node);
    node.gives(result, move |cx| {
        let (vector, rotation) = (vector, rotation).read(cx)?;
        Ok(rotation.rotate(vector))
    })
}
