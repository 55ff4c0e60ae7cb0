//! Particles that know each other. A link or a face is a particle with the references `a`, `b`
//! and `c`.

mod references;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    references::nodes()
}
