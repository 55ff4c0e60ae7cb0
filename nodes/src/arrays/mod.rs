//! An array on each particle, strands, and the order of particles or of elements.

mod changing;
mod lines;
mod making;
mod order;
mod reading;
mod sorting;

pub(crate) use order::chosen;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let strands = vec![
        compound!("trail"),
        compound!("hair"),
        compound!("hair_on_mesh"),
        compound!("strands_from_curve"),
        lines::node(),
    ];
    [making::nodes(), reading::nodes(), changing::nodes(), sorting::nodes(), strands].concat()
}

fn array_port() -> PortOf<Value> {
    Port::any("array", "An array of any type.")
}

/// That of an array that is not yet known is 0.
fn length_of(array: Value) -> Int {
    arrays::length(array).unwrap_or(0.into())
}

fn unified(cx: &mut NodeContext, values: &mut [Value]) -> Lowered {
    // An array that is not yet known may be of integers, which a typed-in 1 must not widen for good.
    if values.iter().any(|it| it.ty == Type::Any) {
        for value in values.iter_mut().filter(|it| it.ty == Type::Scalar) {
            *value = value.convert(Type::Integer).unwrap_or(*value);
        }
    }
    Value::unify(values).map(drop).map_err(|why| cx.fail(format!("it {why}")))
}

/// An index that has to be one for each particle.
fn single(cx: &mut NodeContext, input: Input<Int>) -> Lowered<Int> {
    let value = input.read(cx)?;
    if Value::from(value).is_array() {
        return Err(input.fail(cx, "it takes one number for each particle, but gets an array"));
    }
    Ok(value)
}

/// `count` elements from `first` on, all of which the array has.
fn part(cx: &mut NodeContext, array: Value, first: Int, count: Int) -> Value {
    arrays::define(count, |index| arrays::at(cx, array, first + index))
}

/// Arrays and single values of one type, end to end.
fn joined(cx: &mut NodeContext, parts: &[Value]) -> Value {
    let mut end = Int::from(0);
    let starts = parts.iter().map(|&part| {
        let start = end;
        // Past the limit either way, but it must not wrap round to something short.
        end = start + arrays::length(part).map_or(1.into(), |length| length.min(1 << 30));
        end = end.min(1 << 29);
        start
    });
    let starts: Vec<Int> = starts.collect();
    arrays::define(end, |index| {
        let parts = parts.iter().zip(starts).map(|(&it, at)| (arrays::at(cx, it, index - at), at));
        let joined =
            parts.reduce(|(before, _), (it, at)| (arrays::either(index.less(at), before, it), at));
        joined.map_or(Scalar::from(0.0).into(), |(element, _)| element)
    })
}

/// The element at `index`, or the type's initial value; and whether there is one.
pub(crate) fn element(cx: &mut NodeContext, array: Value, index: Int) -> (Value, Bool) {
    let is_there = !index.less(0) & index.less(length_of(array));
    let element = arrays::at(cx, array, index);
    (arrays::either(is_there, element, arrays::initial(array.ty)), is_there)
}
