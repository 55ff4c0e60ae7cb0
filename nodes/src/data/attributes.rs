//! Get and Set.

use floe_graph_core::compiler::library::title_case;
use floe_graph_core::document::Datum;
use floe_graph_core::document::attributes::{STANDARD, Standard};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let named = STANDARD.iter().flat_map(|named| [get_named(named), set_named(named)]);
    [get(), set(), get_id()].into_iter().chain(named).collect()
}

fn get() -> NodeType {
    NodeType::new(
        "get",
        "Get",
        "Reads any attribute of the particle, as the Sets above have left it.",
    )
    .aliases(&["Get Data", "Named Attribute", "Bind", "Attribute"])
    .duty(Duty::Gets { otherwise: "otherwise" })
    .input(Port::text("name", "The attribute."))
    .input(Port::any(
        "otherwise",
        "Used if nothing in the cloud sets it. Left alone, that is an error.",
    ))
    .output(Port::any("value", "Of the type that the attribute is set to."))
    .lower(|cx| {
        let name = cx.name("name")?;
        let value = match cx.find(&name) {
            None if cx.is_given("otherwise") => cx.value("otherwise")?,
            _ => cx.get_value(&name, Some("name")),
        };
        cx.result(value)
    })
}

fn set() -> NodeType {
    NodeType::new(
        "set",
        "Set",
        "Writes any attribute of the particle, and creates it if it is new.",
    )
    .aliases(&["Set Data", "Store Named Attribute", "Bind Export", "Attribute Create"])
    .input(Port::text("name", "The attribute. Other particles start with 0, false or white."))
    .input(Port::any("value", "The new value. It decides a new attribute's type."))
    .executes()
    .lower(|cx| {
        let (name, value) = (cx.name("name")?, cx.value("value")?);
        cx.set(&name, value)
    })
}

fn get_id() -> NodeType {
    NodeType::new(
        "get_id",
        "Get ID",
        "The particle's id. Ids count up from 0 in birth order and are never reused.",
    )
    .aliases(&["Index", "ptnum"])
    .output(Port::integer("id", "It wraps after 2147483647 births.").label("ID"))
    .lower(|cx| {
        cx.prevents_loop("ids never repeat");
        cx.result(cx.id())
    })
}

fn get_named(&Standard { name, initial, meaning }: &Standard) -> NodeType {
    let ty = initial.ty();
    let title = format!("Get {}", title_case(name));
    NodeType::new(&format!("get_{name}"), &title, &format!("Reads {meaning}."))
        .output(Port::of(name, ty, "As the Sets above have left it."))
        .lower(move |cx| {
            let value = cx.get_value(name, None);
            cx.result(value)
        })
}

fn set_named(&Standard { name, initial, meaning }: &Standard) -> NodeType {
    let ty = initial.ty();
    let (title, port) = (format!("Set {}", title_case(name)), Port::of(name, ty, "The new value."));
    let port = match initial {
        Datum::Scalar(1.0) => port.default(1).least(0),
        _ => port,
    };
    NodeType::new(&format!("set_{name}"), &title, &format!("Writes {meaning}."))
        .input(port)
        .executes()
        .lower(move |cx| {
            let value = cx.value(name)?;
            cx.set(name, value)
        })
}
