//! What every file of nodes uses.

pub use floe_graph_core::base::types::Type;
pub use floe_graph_core::compiler::library::{Duty, NodeType, Port, PortOf};
pub use floe_graph_core::compiler::{
    Input, Inputs, Lowered, NodeContext, Note, Output, Reference, Typed, Unified, Value, kind,
};
pub use floe_graph_core::compiler::{
    arrays, attributes, elements, flow, loops, moments, random, time,
};
pub use floe_graph_core::document::Handle;
pub use floe_graph_core::ir::{Bool, Colour, Int, Rotation, Scalar, Var, Vector};
pub use floe_graph_core::program::{
    Action, Answer, Builder, Built, Each, Fault, Given, Held, Kernel, Lanes, Made, Remembers,
    Shared, Step, signature,
};

/// The built-in compound in the file `ID.floe` beside the caller.
macro_rules! compound {
    ($id:literal) => {
        $crate::prelude::built_in($id, include_bytes!(concat!($id, ".floe")))
    };
}
pub(crate) use compound;

pub fn built_in(id: &str, file: &[u8]) -> NodeType {
    match floe_graph_core::document::format::parse_compound(file) {
        Ok(file) => NodeType::compound(id, file.compound),
        Err(error) => panic!("the built-in compound `{id}` does not load: {error}"),
    }
}
