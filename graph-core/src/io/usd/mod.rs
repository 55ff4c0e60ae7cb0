//! Reads points and meshes from one USD layer: text, binary, or the first in a `.usdz` package.
//!
//! Opening a file only notes where its values lie, and each is read when its frame is wanted. The
//! code is ours because the `openusd` crate decodes all of an attribute's frames at once, and
//! trusts the sizes and indices in a file.

mod binary;
mod layer;
mod meshes;
mod points;
mod prim;
mod primvar;
mod stage;
mod text;
mod transform;
mod types;

pub use meshes::{Faces, Meshes, Shape};
pub use points::Points;
pub use stage::Stage;
pub use transform::{Placement, for_normals, upright};
pub use types::Role;

use super::AssetFile;
use crate::base::disk::extension;

pub fn is_usd(file: &AssetFile) -> bool {
    ["usd", "usda", "usdc", "usdz"].contains(&&*extension(&file.path))
}
