//! Meshes: making them, moving them, and asking about them.

pub(crate) mod closest;
mod cut;
pub(crate) mod drawn;
pub(crate) mod faces;
mod file;
pub(crate) mod gait;
pub(crate) mod groups;
mod image;
pub(crate) mod location;
mod material;
mod moving;
pub(crate) mod particles;
mod queries;
mod scatter;
mod shapes;

pub(crate) use queries::top_speed;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let places = vec![closest::node(), location::node()];
    let groups = [shapes::nodes(), moving::nodes(), places, queries::nodes(), scatter::nodes()];
    let others = vec![file::mesh_from_file(), faces::node(), material::node()];
    [groups.concat(), image::nodes(), others].concat()
}

fn unlimited_if_zero(limit: f32) -> f32 {
    if limit == 0.0 { f32::INFINITY } else { limit }
}
