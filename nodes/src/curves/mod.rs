//! Paths through space, and the gates across them.

pub(crate) mod filling;
mod gates;
mod making;
mod queries;
mod text;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let others = vec![text::node(), filling::mesh_from_curve()];
    [making::nodes(), others, queries::nodes(), gates::nodes()].concat()
}

fn curve_port() -> PortOf<kind::Curve> {
    Port::curve("curve", "The curve.")
}
