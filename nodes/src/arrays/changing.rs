//! An array with elements added, removed or replaced. The one that is wired in stays as it is.

use super::{array_port, chosen, element, joined, length_of, part, single, unified};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![push(), pop(), set(), insert(), remove(), slice(), reverse(), filter()]
}

fn result_port() -> PortOf<Value> {
    Port::any("array", "The new array. Store it with a Set.")
}

fn end_port(about: &str) -> PortOf<kind::Text> {
    Port::choice("end", &["back", "front"], about)
}

/// An array and a value for it, of one type. Left alone, the array is empty.
fn with_value(
    cx: &mut NodeContext,
    array: Input<Value>,
    value: Input<Value>,
) -> Lowered<[Value; 2]> {
    let array = if array.is_given(cx) { array.read_array(cx)? } else { arrays::empty(Type::Any) };
    let mut pair = [array, value.read(cx)?];
    if pair.iter().any(|it| it.ty != Type::Any) {
        unified(cx, &mut pair)?;
    }
    Ok([arrays::spread(pair[0], length_of(array)), pair[1]])
}

fn push() -> NodeType {
    let about = "An array with one more element.";
    let node = &mut NodeType::new("push", "Push", about).aliases(&[
        "Push on Array",
        "Append",
        "History",
        "Queue",
    ]);
    let array = Port::any("array", "An array of any type. Left alone, an empty one.").input(node);
    let value = Port::any("value", "The new element, or an array of several.").input(node);
    let end = end_port("Where it goes.").input(node);
    let about = "The greatest length: elements fall off the other end. 0 is no limit.";
    let most = Port::integer("most", about).least(0).range(0, 100).input(node);
    let result = result_port().output(node);
    node.gives(result, move |cx| {
        let ([array, value], most) = (with_value(cx, array, value)?, single(cx, most)?);
        let is_front = end.read(cx)? == "front";
        let all = joined(cx, &if is_front { [value, array] } else { [array, value] });
        if most.0.known() == Some(0) {
            return Ok(all);
        }
        let kept = Int::from(0).less(most).select(length_of(all).min(most), length_of(all));
        Ok(part(cx, all, if is_front { 0.into() } else { length_of(all) - kept }, kept))
    })
}

fn pop() -> NodeType {
    let about = "An array without the element at one end, and that element.";
    let node =
        &mut NodeType::new("pop", "Pop", about).aliases(&["Pop from Array", "Last", "First"]);
    let array = array_port().input(node);
    let end = end_port("Where it is taken from.").input(node);
    let result = result_port().output(node);
    let value = Port::any("value", "The element; 0, false or white if there is none.").output(node);
    let found = Port::bool("found", "Whether there is one.").output(node);
    node.gives(result, move |cx| {
        let (array, is_front) = (array.read_array(cx)?, end.read(cx)? == "front");
        let rest = length_of(array) - 1;
        let (taken, is_there) = element(cx, array, if is_front { 0.into() } else { rest });
        value.give(cx, taken)?;
        found.give(cx, is_there)?;
        Ok(part(cx, array, i32::from(is_front).into(), rest))
    })
}

fn set() -> NodeType {
    let about = "An array with one element replaced. To replace many, use If Value on the Index \
        of Array Length.";
    let node = &mut NodeType::new("set_in_array", "Set in Array", about).aliases(&["Set Element"]);
    let array = array_port().input(node);
    let index = Port::integer("index", "From 0. Past the ends, nothing changes.").input(node);
    let value = Port::any("value", "The new element.").input(node);
    let result = result_port().output(node);
    node.gives(result, move |cx| {
        let ([array, new], index) = (with_value(cx, array, value)?, single(cx, index)?);
        if new.is_array() {
            return Err(value.fail(cx, "it takes one element, but gets an array"));
        }
        Ok(arrays::define(length_of(array), |at| arrays::either(at.equals(index), new, array)))
    })
}

fn insert() -> NodeType {
    let about = "An array with an element put in before another.";
    let node = &mut NodeType::new("insert_in_array", "Insert in Array", about);
    let array = array_port().input(node);
    let index = Port::integer("index", "From 0. Past an end, it goes at that end.").input(node);
    let value = Port::any("value", "The new element, or an array of several.").input(node);
    let result = result_port().output(node);
    node.gives(result, move |cx| {
        let [array, value] = with_value(cx, array, value)?;
        let (index, length) = (single(cx, index)?.max(0).min(length_of(array)), length_of(array));
        let parts =
            [part(cx, array, 0.into(), index), value, part(cx, array, index, length - index)];
        Ok(joined(cx, &parts))
    })
}

fn remove() -> NodeType {
    let about = "An array without one of its elements.";
    let node = &mut NodeType::new("remove_from_array", "Remove from Array", about);
    let array = array_port().input(node);
    let index = Port::integer("index", "From 0. Past the ends, nothing changes.").input(node);
    let result = result_port().output(node);
    node.gives(result, move |cx| {
        let (array, index) = (array.read_array(cx)?, single(cx, index)?);
        let is_there = !index.less(0) & index.less(length_of(array));
        Ok(arrays::define(length_of(array) - is_there.to_int(), |at| {
            arrays::at(cx, array, at + (is_there & !at.less(index)).to_int())
        }))
    })
}

fn slice() -> NodeType {
    let about = "Some elements of an array that follow one another, as far as it has them.";
    let node = &mut NodeType::new("slice_array", "Slice Array", about)
        .aliases(&["Select SubArray in Array", "Trim"]);
    let array = array_port().input(node);
    let first = Port::integer("first", "The index of the first.").least(0).input(node);
    let count = Port::integer("count", "How many.").least(0).default(8).range(0, 64).input(node);
    let result = result_port().output(node);
    node.gives(result, move |cx| {
        let (array, first) = (array.read_array(cx)?, single(cx, first)?.max(0));
        let count = single(cx, count)?.min(length_of(array) - first);
        Ok(part(cx, array, first, count))
    })
}

fn reverse() -> NodeType {
    let node = &mut NodeType::new("reverse_array", "Reverse Array", "An array from back to front.");
    let (array, result) = (array_port().input(node), result_port().output(node));
    node.gives(result, move |cx| {
        let array = array.read_array(cx)?;
        let length = length_of(array);
        Ok(arrays::define(length, |index| arrays::at(cx, array, length - 1 - index)))
    })
}

fn filter() -> NodeType {
    let about = "The elements of an array for which a condition holds, in their order.";
    let node = &mut NodeType::new("filter_array", "Filter Array", about).aliases(&["Filter"]);
    let array = array_port().input(node);
    let mask = Port::bool("where", "Which to keep: an array, as from a comparison of this one.");
    let mask = mask.default(true).input(node);
    let result = result_port().output(node);
    node.gives(result, move |cx| {
        let (array, mask) = (array.read_array(cx)?, mask.read(cx)?);
        chosen(cx, array, mask)
    })
}
