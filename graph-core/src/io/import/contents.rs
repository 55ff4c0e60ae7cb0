//! What every reader gives, and the choice of reader for a file.

use std::path::Path;

use glam::{Vec2, Vec3, Vec4};

use super::gltf::Rig;
use super::{obj, other_format, ply, stl};
use crate::base::disk::{AssetError, decode_text, extension, folder_of, read_asset};
use crate::base::hash::Digest;
use crate::geometry::{Mesh, MeshData};

/// The lists of [`MeshData`], not yet checked, and what else a file holds.
#[derive(Clone, Default)]
pub struct Contents {
    /// The file's own vertices in its order, then any copies of them.
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colours: Vec<Vec4>,
    /// The original of each copy. A vertex is copied to give it a second normal or UV.
    pub copies: Vec<u32>,
    /// Of the faces as the file lists them, before they are cut into triangles.
    pub faces: Digest,
    pub lines: Vec<Vec<Vec3>>,
}

impl Contents {
    /// Reads a file that must have faces. Only glTF gives a rig.
    pub fn read(path: &Path) -> Result<(Self, Option<Rig>), AssetError> {
        read_asset(path, |bytes| {
            let (contents, rig) = match extension(path).as_str() {
                "obj" => (obj::read(&decode_text(bytes), obj::Wanted::Faces)?, None),
                "stl" => (stl::read(bytes)?, None),
                "ply" => (ply::read(bytes)?, None),
                "gltf" | "glb" => {
                    let rig = Rig::read(bytes, folder_of(path))?;
                    (rig.contents(), Some(rig))
                }
                _ => return Err(other_format("meshes from .obj, .stl, .ply, .gltf and .glb")),
            };
            let advice = match (contents.triangles.len(), contents.lines.len()) {
                (1.., _) => return Ok((contents, rig)),
                (0, 1..) => ", only lines; read it with Curve from File",
                (0, 0) => "; export it with its faces, or read its points with Emit from File",
            };
            Err(format!("it has no faces{advice}"))
        })
    }

    /// Adds a face, given by the file's own vertex numbers, to the digest.
    pub fn note_face(&mut self, corners: impl Iterator<Item = usize>) {
        corners.for_each(|corner| self.faces.word(corner as u64));
        self.faces.word(u64::MAX);
    }

    pub fn into_mesh(self, path: &Path) -> Result<Mesh, AssetError> {
        let Self { positions, triangles, normals, mut uvs, mut colours, .. } = self;
        uvs.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
        colours
            .iter_mut()
            .filter(|colour| !colour.is_finite())
            .for_each(|colour| *colour = Vec4::ONE);
        Mesh::new(MeshData { positions, triangles, normals, uvs, colours })
            .map_err(|cause| AssetError::new(path, cause.to_string()))
    }
}
