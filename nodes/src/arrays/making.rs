//! New arrays. Collect, which makes one of neighbours or of a whole cloud, is a reduction.

use floe_graph_core::document::Literal;

use super::{joined, single, unified};
use crate::prelude::*;

const MOST_ITEMS: i32 = 64;

pub fn nodes() -> Vec<NodeType> {
    vec![indices(), build(), of_items()]
}

fn count_port() -> PortOf<Int> {
    Port::integer("count", "How many elements.").least(0).default(8).range(0, 64)
}

fn indices() -> NodeType {
    let about = "The array 0, 1, 2 and so on. Math on an array works on each element, so any \
        formula of these builds an array.";
    let node = &mut NodeType::new("array_indices", "Array Indices", about).aliases(&[
        "Build Index Array",
        "Build Linearly Interpolated Array",
        "Range",
        "For Each",
    ]);
    let count = count_port().input(node);
    let index = Port::integer("index", "From 0.").output(node);
    let along = Port::scalar("along", "From 0 at the first to 1 at the last.").output(node);
    node.lowers(move |cx| {
        let count = single(cx, count)?;
        index.give(cx, arrays::indices(count))?;
        along.give(cx, arrays::along(arrays::indices(count), count))
    })
}

fn build() -> NodeType {
    let about = "An array of a given length.";
    let node = &mut NodeType::new("build_array", "Build Array", about)
        .aliases(&["Build Array from Constant", "Resize Array"]);
    let count = count_port().input(node);
    let about = "Each element gets it. An array is cut short, or filled up with 0, false or white.";
    let value = Port::any("value", about).input(node);
    let array = Port::any("array", "Of the value's type.").output(node);
    node.gives(array, move |cx| Ok(arrays::spread(value.read(cx)?, single(cx, count)?)))
}

fn of_items() -> NodeType {
    let about = "An array of the items that are typed or wired in. Arrays among them are joined \
        end to end.";
    let node = &mut NodeType::new("array_of", "Array of Items", about).aliases(&[
        "Build Array",
        "List",
        "Concatenate",
        "Join Arrays",
    ]);
    let typed = Port::integer("items", "How many items there are. Type it in.").default(2);
    let typed = typed.range(1, MOST_ITEMS).input(node);
    let array = Port::any("array", "Of the widest item's type.").output(node);
    node.shaped(move |placed, node| {
        let count = placed.values.get("items").and_then(Literal::as_number).unwrap_or(2.0);
        let count = (count as i32).clamp(0, MOST_ITEMS);
        let item = |at| Port::any(&format!("item_{at}"), "A value, or an array.").input(node);
        let items: Vec<_> = (0..count).map(item).collect();
        node.gives(array, move |cx| {
            if typed.read(cx)?.0.known() != Some(count) {
                return Err(typed.fail(cx, format!("type in a number from 0 to {MOST_ITEMS}")));
            }
            let mut items = items.iter().map(|item| item.read(cx)).collect::<Lowered<Vec<_>>>()?;
            unified(cx, &mut items)?;
            Ok(joined(cx, &items))
        })
    })
}
