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
    let about = "Reads any attribute of the particle, as the Sets above have left it.";
    let node = &mut NodeType::new("get", "Get", about)
        .aliases(&["Get Data", "Named Attribute", "Bind", "Attribute"])
        .duty(Duty::Gets { otherwise: "otherwise" });
    let name = Port::name("name", "The attribute.").input(node);
    let about = "Used if nothing in the cloud sets it. Left alone, that is an error.";
    let otherwise = Port::any("otherwise", about).input(node);
    let value = Port::any("value", "Of the type that the attribute is set to.").output(node);
    node.gives(value, move |cx| {
        let attribute = name.read(cx)?;
        match attributes::find(cx, &attribute) {
            None if otherwise.is_given(cx) => otherwise.read(cx),
            _ => Ok(name.attribute(cx, &attribute)),
        }
    })
}

fn set() -> NodeType {
    let about = "Writes any attribute of the particle, and creates it if it is new.";
    let aliases = ["Set Data", "Store Named Attribute", "Bind Export", "Attribute Create"];
    let node = &mut NodeType::new("set", "Set", about).aliases(&aliases);
    let name = Port::name("name", "The attribute. Other particles start with 0, false or white.")
        .input(node);
    let value = Port::any("value", "The new value. It decides a new attribute's type.").input(node);
    node.runs(move |cx| {
        let (name, value) = (name, value).read(cx)?;
        cx.set(&name, value)
    })
}

fn get_id() -> NodeType {
    let about = "The particle's id. Ids count up from 0 in birth order and are never reused.";
    let node = &mut NodeType::new("get_id", "Get ID", about).aliases(&["Index", "ptnum"]);
    let id = Port::integer("id", "It wraps after 2147483647 births.").label("ID").output(node);
    node.gives(id, move |cx| {
        time::prevents_loop(cx, "ids never repeat");
        Ok(elements::id(cx))
    })
}

fn get_named(&Standard { name, initial, meaning }: &Standard) -> NodeType {
    let title = format!("Get {}", title_case(name));
    let node = &mut NodeType::new(&format!("get_{name}"), &title, &format!("Reads {meaning}."));
    let value = Port::of(name, initial.ty(), "As the Sets above have left it.").output(node);
    node.gives(value, move |cx| Ok(attributes::value(cx, name)))
}

fn set_named(&Standard { name, initial, meaning }: &Standard) -> NodeType {
    let title = format!("Set {}", title_case(name));
    let node = &mut NodeType::new(&format!("set_{name}"), &title, &format!("Writes {meaning}."));
    let value = Port::of(name, initial.ty(), "The new value.");
    let value = match initial {
        Datum::Scalar(1.0) => value.default(1).least(0).input(node),
        _ => value.input(node),
    };
    node.runs(move |cx| value.read(cx).and_then(|value| cx.set(name, value)))
}
