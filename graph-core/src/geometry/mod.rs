//! Triangle meshes, and queries on them.

mod mesh;

pub use mesh::{Bounds, Mesh, MeshData, MeshError};
