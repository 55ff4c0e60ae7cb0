//! A pose of a mesh in a saved state: what it was made from, and how it has moved since.
//! Materials are left out, since they come from files.

use glam::{Vec2, Vec3, Vec4};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Mesh, MeshData};
use crate::base::packed;

#[derive(Deserialize, Serialize)]
struct Saved {
    #[serde(with = "packed")]
    positions: Vec<Vec3>,
    #[serde(with = "packed")]
    triangles: Vec<[u32; 3]>,
    #[serde(with = "packed")]
    normals: Vec<Vec3>,
    #[serde(with = "packed")]
    uvs: Vec<Vec2>,
    #[serde(with = "packed")]
    colours: Vec<Vec4>,
    /// Empty for the rest pose itself, which keeps the normals that it was given.
    #[serde(with = "packed")]
    posed: Vec<Vec3>,
    #[serde(with = "packed")]
    velocities: Vec<Vec3>,
}

impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let rest = self.rest_pose();
        let is_posed = !std::ptr::eq(self.positions(), rest.positions());
        let saved = Saved {
            positions: rest.positions().into(),
            triangles: self.triangles().into(),
            normals: rest.normals().unwrap_or_default().into(),
            uvs: self.uvs().unwrap_or_default().into(),
            colours: self.colours().unwrap_or_default().into(),
            posed: if is_posed { self.positions().into() } else { Vec::new() },
            velocities: self.velocities().unwrap_or_default().into(),
        };
        saved.serialize(to)
    }
}

impl<'a> Deserialize<'a> for Mesh {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        let Saved { positions, triangles, normals, uvs, colours, posed, velocities } =
            Saved::deserialize(from)?;
        Self::new(MeshData { positions, triangles, normals: normals.clone(), uvs, colours })
            .map(|rest| rest.with_exact_normals(normals))
            .and_then(|rest| if posed.is_empty() { Ok(rest) } else { rest.deformed(posed) })
            .and_then(|pose| pose.moving_at(velocities))
            .map_err(Error::custom)
    }
}
