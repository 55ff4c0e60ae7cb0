//! Meshes, curves, images, grids and lattices, which know no graph. Queries go in, and answers come out.
//!
//! A [`Mesh`] builds what a query needs the first time that it is asked: a tree of boxes, the
//! welded topology, a table of areas. None of these changes an answer by being built early or late.
//!
//! The queries are our own because their answers must have the same bits for every vector width,
//! thread count and hint, which the usual crates do not promise.

mod bounds;
mod closest;
pub mod curves;
mod facets;
pub mod field;
pub mod grid;
pub mod image;
mod location;
mod lottery;
mod material;
mod mesh;
mod nearby;
mod normals;
mod partition;
mod prefetch;
mod ray;
pub mod region;
mod saved;
mod scatter;
pub mod shapes;
mod topology;
mod tree;
mod walk;

pub use bounds::Bounds;
pub use closest::{Closest, NO_HINT};
pub use location::Location;
pub use lottery::Lottery;
pub use material::{Alpha, Map, Material, Materials, Wrap};
pub use mesh::{Mesh, MeshData, MeshError};
pub use prefetch::prefetch;
pub use ray::Hit;
pub use scatter::WeightedSurface;
pub use walk::{Border, Walked};
