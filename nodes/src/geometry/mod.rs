//! Meshes: making them, moving them, and asking about them.

mod builders;
mod file;
mod image;
pub(crate) mod kernels;
mod moving;
mod queries;
mod scatter;
mod shapes;

use crate::geometry::kernels::{NormalBefore, Read, VelocityNear};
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

/// At a birth, how far the mesh near a point moves in the rest of the step.
fn drift(cx: &mut NodeContext, mesh: Var, point: Vector) -> Option<Vector> {
    let (seconds, [x, y, z]) = (cx.seconds_since_birth()?, point.vars());
    Some(Vector::from_vars(&cx.call::<3>(VelocityNear, &[mesh, x, y, z])) * seconds)
}

/// At a birth, a position or a face's normal is that of the birth's own moment. It costs nothing
/// unless the result is used.
pub(crate) fn read(cx: &mut NodeContext, what: Read, mesh: Var, at: Location) -> Vector {
    let now = Vector::from_vars(&cx.call::<3>(what, &on_mesh(mesh, at)));
    match (what, cx.seconds_since_birth()) {
        (Read::Position, Some(seconds)) => now - read(cx, Read::Velocity, mesh, at) * seconds,
        (Read::Normal, Some(seconds)) => {
            let arguments = [&on_mesh(mesh, at)[..], &[seconds.0]].concat();
            Vector::from_vars(&cx.call::<3>(NormalBefore, &arguments))
        }
        _ => now,
    }
}
