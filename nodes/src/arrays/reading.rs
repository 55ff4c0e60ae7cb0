//! Questions about an array.

use floe_graph_core::ir::Reduction;

use super::{array_port, element, length_of, unified};
use crate::logic::are_equal;
use crate::math::by_component;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![length(), select(), blend(), find()]
}

fn length() -> NodeType {
    let about = "How many elements an array has, and where each stands in it.";
    let aliases = ["Get Array Size", "Get Array Sub Indices", "len", "Spline Parameter", "curveu"];
    let node = &mut NodeType::new("array_length", "Array Length", about).aliases(&aliases);
    let array = array_port().input(node);
    let length = Port::integer("length", "The number of elements.").output(node);
    let index = Port::integer("index", "The array 0, 1, 2 and so on, of that length.").output(node);
    let about = "The array from 0 at the first element to 1 at the last.";
    let along = Port::scalar("along", about).output(node);
    node.lowers(move |cx| {
        let count = length_of(array.read_array(cx)?);
        length.give(cx, count)?;
        index.give(cx, arrays::indices(count))?;
        along.give(cx, arrays::along(arrays::indices(count), count))
    })
}

fn select() -> NodeType {
    let about = "One element of an array. An array of indices gives an array.";
    let node = &mut NodeType::new("select_in_array", "Select in Array", about).aliases(&[
        "Get Element",
        "Index Array",
        "Evaluate at Index",
    ]);
    let array = array_port().input(node);
    let index = Port::integer("index", "From 0.").range(0, 32).input(node);
    let about = "Past the ends: 0, false, white or nobody; the nearest end; or round again, so \
        that −1 is the last.";
    let outside = Port::choice("outside", &["nothing", "clamp", "wrap"], about).input(node);
    let value = Port::any("value", "The element.").output(node);
    let found = Port::bool("found", "Whether there is one.").output(node);
    node.gives(value, move |cx| {
        let (array, index) = (array.read_array(cx)?, index.read(cx)?);
        let index = match &*outside.read(cx)? {
            "clamp" => index.min(length_of(array) - 1).max(0),
            "wrap" => index.modulo(length_of(array)),
            _ => index,
        };
        let (value, is_there) = element(cx, array, index);
        found.give(cx, is_there).map(|()| value)
    })
}

fn blend() -> NodeType {
    let about = "The value part of the way through an array, blended from the elements on either \
        side. With the Along of Array Indices, it resamples the array.";
    let node = &mut NodeType::new("sample_array", "Sample Array", about).aliases(&[
        "Resample",
        "Interpolate Array",
        "Point on Strand",
    ]);
    let array = Port::number("array", "An array of numbers, vectors or colours.").input(node);
    let about = "From 0 at the first element to 1 at the last.";
    let along = Port::scalar("along", about).default(0.5).range(0, 1).input(node);
    let value = Port::number("value", "0 for an empty array.").output(node);
    node.gives(value, move |cx| {
        let (array, along) = (array.read_array(cx)?, along.read(cx)?);
        let (array, last) = (array.convert(Type::Number).unwrap_or(array), length_of(array) - 1);
        let place = along.clamp(0.0, 1.0) * last.to_scalar();
        let index = place.floor_to_int();
        let ends = [index, (index + 1).min(last)].map(|index| element(cx, array, index).0);
        Ok(by_component(ends, |[from, to]| from.blend(to, place - index.to_scalar()), None))
    })
}

fn find() -> NodeType {
    let about = "Where a value first stands in an array.";
    let node = &mut NodeType::new("find_in_array", "Find in Array", about).aliases(&[
        "Index of",
        "Contains",
        "Search Array",
    ]);
    let array = array_port().input(node);
    let about = "What to look for. For any other test, wire an array of bools and look for true.";
    let value = Port::any("value", about).input(node);
    let index = Port::integer("index", "From 0; −1 if it is not there.").output(node);
    let found = Port::bool("found", "Whether it is there.").output(node);
    node.gives(index, move |cx| {
        let mut pair = [array.read_array(cx)?, value.read(cx)?];
        if pair[1].is_array() {
            return Err(value.fail(cx, "it looks for one value, but gets an array"));
        }
        unified(cx, &mut pair)?;
        let matches = (Var::ZERO, are_equal(pair, 0.0.into()));
        let index = Int(arrays::reduce(cx, Reduction::Lowest, matches, length_of(pair[0]))?);
        found.give(cx, !index.less(0)).map(|()| index)
    })
}
