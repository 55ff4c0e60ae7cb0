//! Where a prim is: its own operations, and those of the prims above it.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::prim::Attribute;
use super::{Role, Stage};
use crate::base::rotations;
use crate::io::error::{Result, refuse};

/// The part of a frame over which a transform's speed is measured.
const INSTANT: f64 = 1.0 / 64.0;

/// What takes points from a prim's space to the graph's.
#[derive(Default)]
pub struct Placement {
    pub matrix: DAffine3,
    /// If the matrix changes: takes a point to the velocity that this gives it.
    pub drift: Option<DAffine3>,
    /// Whether the result has yet to be stood upright.
    pub is_z_up: bool,
    /// The attributes of the file's own that follow it.
    pub roles: Vec<(String, Role)>,
}

/// A prim's operations, the first to be applied first.
pub struct Transform(Vec<Operation>);

struct Operation {
    name: String,
    attribute: Attribute,
    is_inverted: bool,
}

impl Transform {
    pub fn of(stage: &Stage, prim: usize) -> Result<Self> {
        let mut all = Vec::new();
        for prim in stage.line(prim).filter(|&prim| &*stage.prim(prim).kind != "Scope") {
            let order = stage.layer.held(stage.attribute(prim, "xformOpOrder"), 0.0)?.words();
            for name in order.iter().rev() {
                if &**name == "!resetXformStack!" {
                    return Ok(Self(all));
                }
                let inverse_of = name.strip_prefix("!invert!");
                let (name, is_inverted) = (inverse_of.unwrap_or(name), inverse_of.is_some());
                let attribute = stage.attribute(prim, name).cloned();
                all.extend(attribute.map(|attribute| Operation {
                    name: name.into(),
                    attribute,
                    is_inverted,
                }));
            }
        }
        Ok(Self(all))
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.0.iter().map(|operation| &operation.attribute)
    }

    /// It gives metres.
    pub fn at(&self, stage: &Stage, time: f64) -> Result<DAffine3> {
        let mut whole = DAffine3::IDENTITY;
        for Operation { name, attribute, is_inverted } in &self.0 {
            let value = stage.layer.blended(attribute, time);
            let matrix = value.and_then(|value| matrix(name, &value.floats()));
            let matrix = matrix.map_err(|cause| cause.after(format!("`{name}`:")))?;
            whole = if *is_inverted { matrix.inverse() } else { matrix } * whole;
        }
        if !whole.is_finite() {
            refuse!("its transform is not finite at the time code {time}");
        }
        Ok(DAffine3::from_scale(DVec3::splat(stage.metres_per_unit)) * whole)
    }

    /// See [`Placement::drift`]. It is the motion up to a time, or at the start, from it.
    pub fn drift(&self, stage: &Stage, time: f64, is_start: bool) -> Result<Option<DAffine3>> {
        if !self.attributes().any(Attribute::varies) {
            return Ok(None);
        }
        let step = if is_start { INSTANT } else { -INSTANT };
        let from = self.at(stage, time)?.to_cols_array();
        let to = self.at(stage, time + step * stage.codes_per_frame)?.to_cols_array();
        let change = std::array::from_fn(|at| (to[at] - from[at]) * stage.rate() / step);
        Ok(Some(DAffine3::from_cols_array(&change)))
    }
}

/// What turns the normals of a surface that `matrix` transforms.
pub fn for_normals(matrix: DMat3) -> DMat3 {
    if matrix.determinant() == 0.0 { DMat3::ZERO } else { matrix.inverse().transpose() }
}

pub fn upright([x, y, z]: [f32; 3], is_z_up: bool) -> [f32; 3] {
    if is_z_up { [x, z, 0.0 - y] } else { [x, y, z] }
}

fn matrix(name: &str, value: &[f64]) -> Result<DAffine3> {
    let kind = name.split(':').nth(1).unwrap_or("");
    let (verb, axes) = kind.split_at(kind.trim_end_matches(['X', 'Y', 'Z']).len());
    let axes = Vec::from_iter(axes.bytes().map(|letter| usize::from(letter - b'X')));
    let turn = |axis: usize, degrees: f64| {
        DAffine3::from_quat(rotations::about(DVec3::AXES[axis], degrees.to_radians()))
    };
    Ok(match (verb, &axes[..], value) {
        (.., []) => DAffine3::IDENTITY,
        ("translate", [], &[x, y, z]) => DAffine3::from_translation([x, y, z].into()),
        ("translate", &[axis], &[by]) => DAffine3::from_translation(DVec3::AXES[axis] * by),
        ("scale", [], &[x, y, z]) => DAffine3::from_scale([x, y, z].into()),
        ("scale", &[axis], &[by]) => DAffine3::from_scale(1.0 + DVec3::AXES[axis] * (by - 1.0)),
        ("rotate", &[axis], &[degrees]) => turn(axis, degrees),
        ("rotate", &[a, b, c], [_, _, _]) => {
            turn(c, value[c]) * turn(b, value[b]) * turn(a, value[a])
        }
        ("orient", [], &[x, y, z, w]) => {
            let turn = DQuat::from_xyzw(x, y, z, w);
            DAffine3::from_quat(if turn.length() > 0.0 {
                turn.normalize()
            } else {
                DQuat::IDENTITY
            })
        }
        // USD's vectors are rows, so its rows are our columns.
        ("transform", [], _) if value.len() == 16 => {
            DAffine3::from_mat4(DMat4::from_cols_slice(value))
        }
        _ => refuse!("it is no operation that Floe knows, or its type is wrong"),
    })
}
