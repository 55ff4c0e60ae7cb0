//! Births from a point file.

use floe_graph_core::emit;
use floe_graph_core::points::{self, Table};

use super::birth::Birth;
use super::{arguments, delay, emitter, give_birth};
use crate::prelude::*;

pub fn from_file() -> NodeType {
    let node = NodeType::new(
        "emit_file",
        "Emit from File",
        "A birth for each row of a CSV or PLY file, in order, with all its attributes.",
    )
    .aliases(&["Import Points", "Cache", "File"])
    .input(Port::path("path", "The file, as `floe run` writes it."))
    .input(delay());
    emitter(node, "Added to the file's position.").lower(|cx| {
        let arguments = arguments(cx, &["delay"])?;
        let table =
            cx.load("path", points::read)?.get_shared::<Table>().expect("it was loaded as one");
        for attribute in table.attributes.iter().filter(|attribute| attribute.name != "id") {
            let has = cx.declare(&attribute.name, attribute.ty);
            if !attribute.ty.fits(has) {
                let (name, ty) = (&attribute.name, attribute.ty);
                return Err(cx.fail_at(
                    "path",
                    format!("the file has `{name}` as {ty}, but here it is {has}"),
                ));
            }
        }
        cx.prevents_loop("it emits only once");
        give_birth(
            cx,
            cx.own_cloud(),
            emit::FromTable { stream: cx.stream(), table },
            &arguments,
            Birth::File,
        )
    })
}
