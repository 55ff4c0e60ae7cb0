//! Paths through space, and the gates across them.

mod gates;
mod making;
mod queries;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    [making::nodes(), queries::nodes(), gates::nodes()].concat()
}

fn curve_port() -> PortOf<kind::Curve> {
    Port::curve("curve", "The curve.")
}
