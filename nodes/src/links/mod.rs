//! Particles that know each other. A link or a face is a particle with the references `a`, `b`
//! and `c`.

mod born;
mod neighbours;
mod net;
mod references;
mod shapes;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let by_rule = vec![neighbours::node(), compound!("add_link"), compound!("add_face")];
    [references::nodes(), shapes::nodes(), by_rule, vec![compound!("link_ends")]].concat()
}
