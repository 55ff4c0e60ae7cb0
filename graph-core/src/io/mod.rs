//! Files' bytes in; meshes, curves and tables of points out, and points back to bytes.

pub mod assets;
pub mod import;
pub mod points;
