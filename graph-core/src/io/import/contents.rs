//! What every reader gives.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::mtl::Libraries;
use super::palette::Palette;
use crate::base::hash::Digest;
use crate::geometry::{Mesh, MeshData};
use crate::io::{AssetError, AssetFile};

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
    pub palette: Palette,
    /// An OBJ file's, which take the place of `palette`.
    pub libraries: Option<Arc<Libraries>>,
    pub lines: Vec<Vec<Vec3>>,
}

impl Contents {
    /// For a frame that has no faces: a mesh needs a triangle, so it has one where nothing meets it.
    pub fn nothing() -> Self {
        Self { positions: vec![Vec3::splat(-1e8)], triangles: vec![[0; 3]], ..Self::default() }
    }

    /// Adds a face, given by the file's own vertex numbers, to the digest.
    pub fn note_face(&mut self, corners: impl Iterator<Item = usize>) {
        corners.for_each(|corner| self.faces.word(corner as u64));
        self.faces.word(u64::MAX);
    }

    /// Reads any materials and textures, which lie beside `file`.
    pub fn into_mesh(self, file: &AssetFile) -> Result<Mesh, AssetError> {
        let Self { positions, triangles, normals, uvs, colours, palette, libraries, .. } = self;
        let mut data = MeshData { positions, triangles, normals, uvs, colours };
        let palette = libraries.map_or(palette, |libraries| libraries.apply(&mut data, file));
        let mut colours = std::mem::take(&mut data.colours);
        data.uvs.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
        colours.iter_mut().filter(|rgba| !rgba.is_finite()).for_each(|rgba| *rgba = Vec4::ONE);
        Mesh::new(data)
            .and_then(|mesh| mesh.painted(colours, palette.materials(file)))
            .map_err(|cause| file.error(cause))
    }
}
