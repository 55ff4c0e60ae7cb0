//! The copies of a node's mesh that `EXT_mesh_gpu_instancing` lists.

use glam::{Affine3A, Vec3, Vec4};
use gltf::json::Index;
use serde::Deserialize;
use serde_json::Value;

use super::data::Data;
use super::hierarchy::unit;
use crate::io::error::{ReadError, Result, refuse};

#[derive(Clone, Copy)]
pub struct Instance {
    /// Within its node.
    pub transform: Affine3A,
    pub tint: Vec4,
}

/// A node without the extension has one copy, `None`.
pub fn read(node: &Value, data: &Data) -> Result<Vec<Option<Instance>>> {
    let attributes = &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let translations = attribute::<3>(&attributes["TRANSLATION"], data)?;
    let rotations = attribute::<4>(&attributes["ROTATION"], data)?;
    let scales = attribute::<3>(&attributes["SCALE"], data)?;
    let tints = attribute::<4>(&attributes["_COLOR_0"], data)?;
    let counts = [translations.len(), rotations.len(), scales.len(), tints.len()];
    let Some(&count) = counts.iter().find(|&&count| count > 0) else { return Ok(vec![None]) };
    if let Some(other) = counts.iter().find(|&&other| other != 0 && other != count) {
        refuse!("one list has {count} instances, and another {other}");
    }
    let instance = |index: usize| Instance {
        transform: Affine3A::from_scale_rotation_translation(
            scales.get(index).map_or(Vec3::ONE, |&scale| scale.into()),
            unit(rotations.get(index).copied().unwrap_or_default()),
            translations.get(index).map_or(Vec3::ZERO, |&translation| translation.into()),
        ),
        tint: tints.get(index).map_or(Vec4::ONE, |&tint| Vec4::from(tint).with_w(1.0)),
    };
    Ok((0..count).map(instance).map(Some).collect())
}

fn attribute<const N: usize>(accessor: &Value, data: &Data) -> Result<Vec<[f32; N]>> {
    let accessor = Option::<Index<_>>::deserialize(accessor)
        .map_err(|cause| ReadError::new(cause).after("the instances are damaged:"))?;
    accessor.map_or(Ok(Vec::new()), |accessor| data.vectors(accessor))
}
