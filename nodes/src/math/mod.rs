//! Arithmetic on integers, scalars, and each component of vectors and colours.

mod arithmetic;
mod convert;
mod expression;
mod functions;
mod ranges;

pub(crate) use ranges::{interpolate, interpolation_port};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let alone = vec![expression::node()];
    [arithmetic::nodes(), functions::nodes(), ranges::nodes(), convert::nodes(), alone].concat()
}

/// Applies `scalars` to each component of values that have one type. Integers go to `integers`
/// if there is such a function, and are widened otherwise.
pub(crate) fn by_component<const N: usize>(
    values: [Value; N],
    scalars: impl Fn([Scalar; N]) -> Scalar,
    integers: Option<fn([Int; N]) -> Int>,
) -> Value {
    let part = |index: usize| values.map(|value| value.vars()[index]);
    let components = 0..values[0].vars().len();
    match (values[0].ty, integers) {
        (Type::Integer, Some(integers)) => integers(part(0).map(Int)).into(),
        (Type::Integer, None) => scalars(part(0).map(|var| Int(var).to_scalar())).into(),
        (ty, _) => Value::new(ty, components.map(|i| scalars(part(i).map(Scalar)).0)),
    }
}

/// A node that works on each component of its inputs.
fn operator<const N: usize>(
    mut node: NodeType,
    inputs: [PortOf<Value>; N],
    scalars: fn([Scalar; N]) -> Scalar,
    integers: Option<fn([Int; N]) -> Int>,
) -> NodeType {
    let inputs = Unified(inputs.map(|port| port.input(&mut node)));
    let result = Port::number("result", "Of the widest input's type.").output(&mut node);
    node.gives(result, move |cx| Ok(by_component(inputs.read(cx)?, scalars, integers)))
}
