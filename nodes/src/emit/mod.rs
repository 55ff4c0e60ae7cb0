//! Births. Where they happen is a wire: any zone, curve or mesh gives a random point.
//!
//! An emitter's action says how many are born and gives each a random key. Birth ports do the rest.

mod beat;
pub(crate) mod birth;
pub(crate) mod burst;
mod cache;
pub(crate) mod emitter;
mod file;
pub(crate) mod newborns;
mod now;
mod spawn;

use floe_graph_core::compiler::library::figures::sized_box;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let own =
        vec![burst::node(), now::in_step(), file::from_file(), cache::node(), now::on_event()];
    [
        beat::nodes(),
        own,
        vec![
            compound!("emit_lattice").figure(sized_box),
            compound!("emit_shape"),
            compound!("emit_mesh"),
        ],
        spawn::nodes(),
        birth::nodes(),
    ]
    .concat()
}
