//! Particles that know each other. A link or a face is a particle with the references `a`, `b`
//! and `c`.

mod born;
mod neighbours;
mod net;
mod references;
mod shapes;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    [references::nodes(), shapes::nodes(), vec![neighbours::node()]].concat()
}
