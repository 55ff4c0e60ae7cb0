//! What every reader gives, and the choice of reader for a file.

use std::path::Path;

use glam::{Vec2, Vec3, Vec4};

use super::gltf::Rig;
use super::{Error, obj, ply, stl};
use crate::format::{decode_text, folder_of, read_limited};
use crate::geometry::{Mesh, MeshData};
use crate::hash::Digest;
use crate::limits;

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
    pub fn read(path: &Path) -> Result<(Self, Option<Rig>), Error> {
        let (contents, rig) = Self::parse(path).map_err(|cause| Error::new(path, cause))?;
        match (contents.triangles.len(), contents.lines.len()) {
            (1.., _) => Ok((contents, rig)),
            (0, 1..) => {
                Err(Error::new(path, "it has no faces, only lines; read it with Curve from File"))
            }
            (0, 0) => Err(Error::new(
                path,
                "it has no faces; export it with its faces, or read its points with Emit from File",
            )),
        }
    }

    fn parse(path: &Path) -> Result<(Self, Option<Rig>), String> {
        let plain = |contents| (contents, None);
        match extension(path).as_str() {
            "obj" => obj::read(&decode_text(&read_bytes(path)?)).map(plain),
            "stl" => stl::read(&read_bytes(path)?).map(plain),
            "ply" => ply::read(&read_bytes(path)?).map(plain),
            "gltf" | "glb" => {
                let rig = Rig::read(&read_bytes(path)?, folder_of(path))?;
                Ok((rig.contents(), Some(rig)))
            }
            _ => Err("Floe reads meshes from .obj, .stl, .ply, .gltf and .glb files; export it as one of those".into()),
        }
    }

    /// Adds a face, given by the file's own vertex numbers, to the digest.
    pub fn note_face(&mut self, corners: impl Iterator<Item = usize>) {
        corners.for_each(|corner| self.faces.word(corner as u64));
        self.faces.word(u64::MAX);
    }

    pub fn into_mesh(self, path: &Path) -> Result<Mesh, Error> {
        let Self { positions, triangles, normals, mut uvs, mut colours, .. } = self;
        uvs.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
        colours
            .iter_mut()
            .filter(|colour| !colour.is_finite())
            .for_each(|colour| *colour = Vec4::ONE);
        Mesh::new(MeshData { positions, triangles, normals, uvs, colours })
            .map_err(|cause| Error::new(path, cause.to_string()))
    }
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let bytes = read_limited(path, limits::ASSET_BYTES).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".into(),
        _ => cause.to_string(),
    })?;
    match bytes.as_slice() {
        [] => Err("it is empty".into()),
        start if start.starts_with(b"version https://git-lfs") => {
            Err("it is a Git LFS pointer, not the file itself; run `git lfs pull`".into())
        }
        _ => Ok(bytes),
    }
}

/// A number in a text file. Exporters that follow the user's locale write a decimal comma.
pub fn coordinate(word: &str) -> Result<f32, String> {
    let number = word.parse().or_else(|_| word.replacen(',', ".", 1).parse::<f32>());
    number
        .ok()
        .filter(|number| number.is_finite())
        .ok_or_else(|| format!("{} is not a finite number", quoted(word)))
}

/// Text from a file, made short and safe enough to show.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(80).filter(|letter| !letter.is_control()).collect();
    format!("`{shown}`")
}
