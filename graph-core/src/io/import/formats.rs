//! The choice of reader for a file.

use super::contents::Contents;
use super::gltf::Rig;
use super::{obj, ply, stl, usd};
use crate::base::disk::{decode_text, extension};
use crate::io::error::{ReadError, refuse};
use crate::io::usd::is_usd;
use crate::io::{AssetError, AssetFile};

/// Reads a file that must have faces. Only glTF gives a rig.
pub fn read_mesh(file: &AssetFile) -> Result<(Contents, Option<Rig>), AssetError> {
    read(file, false)
}

/// Reads one file of a sequence, in the pose that it has at first. It may hold nothing, as the
/// frames before a liquid is poured do.
pub fn read_frame(file: &AssetFile, prim: &str) -> Result<Contents, AssetError> {
    if is_usd(file) {
        return usd::Scene::open(file, prim).map(|(contents, _)| contents);
    }
    let (mut contents, rig) = read(file, true)?;
    if let Some(rig) = rig.filter(|rig| rig.deforms_at_rest()) {
        (contents.positions, contents.normals) = (rig.pose(None, 0.0), Vec::new());
    }
    Ok(contents)
}

fn read(file: &AssetFile, may_be_empty: bool) -> Result<(Contents, Option<Rig>), AssetError> {
    file.read(|bytes| {
        let (contents, rig) = match extension(&file.path).as_str() {
            "obj" => (obj::read(&decode_text(bytes), obj::Wanted::Faces)?, None),
            "stl" => (stl::read(bytes)?, None),
            "ply" => (ply::read(bytes)?, None),
            "gltf" | "glb" => {
                let rig = Rig::read(bytes, file)?;
                (rig.contents(), Some(rig))
            }
            _ => return Err(other_format("meshes from .obj, .stl, .ply, .gltf, .glb and .usd")),
        };
        let advice = match (contents.triangles.len(), contents.lines.len()) {
            (1.., _) => return Ok((contents, rig)),
            (0, 1..) => ", only lines; read it with Curve from File",
            (0, 0) if may_be_empty && contents.positions.is_empty() => {
                return Ok((Contents::nothing(), None));
            }
            (0, 0) => "; export it with its faces, or read its points with Emit from File",
        };
        refuse!("it has no faces{advice}")
    })
}

pub fn other_format(known: &str) -> ReadError {
    ReadError::new(format!("Floe reads {known} files; export it as one of those"))
}
