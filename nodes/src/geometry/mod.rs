//! Meshes: making them, moving them, and asking about them.

mod file;
mod image;
mod moving;
mod queries;
mod scatter;
mod shapes;

use floe_graph_core::geometry::kernels::Read;
use floe_graph_core::ir::Location;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let groups = [shapes::nodes(), moving::nodes(), queries::nodes(), scatter::nodes()];
    [groups.concat(), image::nodes(), vec![file::mesh_from_file()]].concat()
}

pub(crate) fn location_of(vars: &[Var]) -> Location {
    Location { triangle: Int(vars[0]), u: Scalar(vars[1]), v: Scalar(vars[2]) }
}

/// The first arguments of a kernel that starts from a location.
pub(crate) fn on_mesh(mesh: Var, at: Location) -> [Var; 4] {
    [mesh, at.triangle.0, at.u.0, at.v.0]
}

/// It costs nothing unless the result is used.
fn read(cx: &mut NodeContext, what: Read, mesh: Var, at: Location) -> Vector {
    Vector::from_vars(&cx.call::<3>(what, &on_mesh(mesh, at)))
}
