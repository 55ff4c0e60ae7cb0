//! An array on each particle. It is a context, not a type: a [`Value`] of type vector that
//! [is an array](Value::is_array) holds vectors, and any math on it works on each of them.
//!
//! On a wire an array is only a formula and a length (see `ir/arrays`), so pushing, shifting,
//! reversing and math fuse into one pass over the elements. That pass runs where an array is
//! stored, reduced or sorted.

mod intrinsics;
mod packed;
mod stored;

pub(super) use packed::owners;
pub use packed::{Packed, ready};
pub use stored::{check_owner, set};

use super::attributes::add;
use super::lower::Compiler;
use super::{Input, Inputs, Lowered, Neighbours, NodeContext, Value, attributes};
use crate::base::types::{Context, Type};
use crate::document::Datum;
use crate::ir::{self, Bool, Domain, Instruction, Int, Op, Reduction, Scalar, Var};
use crate::program::Each;
use intrinsics::{ListNeighbours, ReduceArray};

/// The cost of an element from which an array is packed before it is read at other indices.
/// Otherwise a chain of nodes that each read two elements would double at every link.
const WORTH_PACKING: usize = 160;

const NO_NESTING: &str = "an array cannot hold arrays; take one element with Select in Array";

/// The index of the element that is being defined. It has no length until it is [`tagged`].
fn index() -> Int {
    Int(add(Op::Index, &[]))
}

fn tagged(element: Value, length: Int) -> Value {
    if element.ty == Type::Any {
        return element;
    }
    element.map(|part| add(Op::Element, &[length.0, part]))
}

/// `None` if it is not an array.
pub fn length(value: Value) -> Option<Int> {
    shortest(&[value])
}

/// The length of the shortest of the arrays among `values`.
pub fn shortest(values: &[Value]) -> Option<Int> {
    let vars: Vec<Var> = values.iter().flat_map(Value::vars).copied().collect();
    ir::with(|ir| {
        let lengths = ir.lengths(&vars);
        ir.shortest(lengths).map(Int)
    })
}

impl Input<Value> {
    /// For an input that must be an array. If it is none, that is a problem. But a Set that comes
    /// later may yet make it one, so lowering goes on, with a value that turns into any other.
    pub fn read_array(self, cx: &mut NodeContext) -> Lowered<Value> {
        let value = self.read(cx)?;
        if !value.is_array() && value.ty != Type::Any {
            let (ty, advice) = (value.ty, "Build Array, Push or Collect");
            self.fail(cx, format!("it takes an array, but gets one {ty}; make one with {advice}"));
        }
        Ok(if value.is_array() { value } else { Value::UNKNOWN })
    }
}

/// Gives all the components of an array one length, so that each is an array on its own.
pub fn even(value: Value) -> Value {
    if !value.is_array() {
        return value;
    }
    let lengths = ir::with(|ir| ir.lengths(value.vars()));
    match lengths.iter().all(|&length| length == lengths[0]) {
        true => value,
        false => length(value).map_or(value, |length| tagged(value, length)),
    }
}

/// The array whose elements `element` gives from their index. Other arrays that it reads are read
/// at the same index, and may hold anything past their ends.
pub fn define(length: Int, element: impl FnOnce(Int) -> Value) -> Value {
    tagged(element(index()), length.max(0))
}

/// The array 0, 1, 2 and so on.
pub fn indices(length: Int) -> Int {
    Int(define(length, Value::from).vars()[0])
}

pub fn empty(ty: Type) -> Value {
    tagged(initial(ty), 0.into())
}

/// What stands for a missing element.
pub fn initial(ty: Type) -> Value {
    if ty == Type::Any { Value::UNKNOWN } else { Value::constant(Datum::initial(ty)) }
}

/// An array of this length: of copies of one value, or an array cut short or filled up with its
/// type's initial value.
pub fn spread(value: Value, new_length: Int) -> Value {
    match length(value) {
        Some(old) if old == new_length => even(value),
        Some(old) => define(new_length, |index| either(index.less(old), value, initial(value.ty))),
        None => define(new_length, |_| value),
    }
}

/// Of two values of one type.
pub fn either(condition: Bool, yes: Value, no: Value) -> Value {
    yes.zip(no, |yes, no| condition.select(yes, no))
}

/// The element at `index`, which may be anything past the array's ends. An array of indices gives
/// an array of that length. What is no array is the same at every index.
pub fn at(cx: &mut NodeContext, mut array: Value, index: Int) -> Value {
    let vars = array.vars();
    let is_costly = ir::with(|ir| ir.cost_of_element(vars)) > WORTH_PACKING;
    // The tape of a search's pairs can read packed arrays, but not gather.
    let is_for_pairs = array.is_array() && !packed::are_own(&[index.0]);
    if (is_costly || is_for_pairs) && packed::are_own(vars) {
        let packed = cx.compiler.pack(array, owners(vars));
        array = cx.compiler.unpack(packed);
    }
    let element = ir::with(|ir| ir.element(array.vars(), index.0, |_, var| var));
    let element = Value::new(array.ty, element);
    length(index.into()).map_or(element, |length| tagged(element, length))
}

/// One value from the first `length` elements of `value`, where `mask` holds. For
/// [`Reduction::Lowest`] it is an index.
pub fn reduce(
    cx: &mut NodeContext,
    how: Reduction,
    (value, mask): (Var, Bool),
    length: Int,
) -> Lowered<Var> {
    let values = tagged(Int(value).into(), length);
    if mask.0 != Var::TRUE {
        let [values, mask] = Packed::together(cx, [values, tagged(mask.into(), length)])?;
        return Ok(cx.call(ReduceArray(how), (values.arrays, Some(mask.arrays), values.row)));
    }
    if how == Reduction::IntSum && value.known() == Some(1) {
        return Ok(length.0);
    }
    let [values] = Packed::together(cx, [values])?;
    Ok(cx.call(ReduceArray(how), (values.arrays, None, values.row)))
}

/// Another particle's array. `carry` brings over an integer of that particle, or 0 for nobody.
pub(super) fn carried(
    cx: &mut NodeContext,
    array: Value,
    carry: impl FnOnce(&mut NodeContext, Value) -> Lowered<Value>,
) -> Lowered<Value> {
    let [packed] = Packed::together(cx, [array])?;
    let row = Int(carry(cx, (packed.row + 1).into())?.vars()[0]) - 1;
    if row.0.context() == Context::Element {
        return Err(cx.fail(NO_NESTING));
    }
    Ok(cx.compiler.unpack(Packed { row, ..packed }))
}

/// What `value` is for each of the current elements, deleted or not, as the one array of a step.
pub fn of_all(cx: &mut NodeContext, value: Value) -> Lowered<Value> {
    attributes::check_own(cx, value)?;
    if value.context() > Context::Particle {
        return Err(cx.fail("it cannot take what a cell sweep finds; store that with a Set"));
    }
    let domain = cx.compiler.domain();
    Ok(define(packed::count(Some(domain)), |row| value.map(|var| gathered(var, row.0))))
}

/// The same for a condition. A constant stays one, which saves work.
pub fn flags_of_all(cx: &mut NodeContext, flag: Bool) -> Lowered<Bool> {
    match flag.0.known::<bool>() {
        Some(_) => Ok(flag),
        None => Ok(Bool(of_all(cx, flag.into())?.vars()[0])),
    }
}

fn gathered(var: Var, row: Var) -> Var {
    ir::with(|ir| gathered_in(ir, var, row))
}

fn gathered_in(ir: &mut ir::Ir, var: Var, row: Var) -> Var {
    ir[var].domain.map_or(var, |domain| ir.add(Op::Gather(domain), &[var, row]))
}

/// What `value` is for each neighbour where `mask` holds, in the order of their ids.
pub fn of_neighbours(
    cx: &mut NodeContext,
    neighbours: Neighbours,
    value: Value,
    mask: Bool,
) -> Lowered<Value> {
    if value.is_array() {
        return Err(cx.fail(NO_NESTING));
    }
    if ir::with(|ir| {
        value.vars().iter().any(|&it| ir[it].inner.is_some_and(|of| of != neighbours.0))
    }) {
        return Err(cx.fail("it gets values of other neighbours than those wired to `over`"));
    }
    let rows = cx.compiler.neighbours_rows(neighbours.0, mask);
    Ok(through_neighbours(value, rows))
}

impl Compiler<'_> {
    /// The array of the rows that a search finds.
    pub(super) fn neighbours_rows(&mut self, search: Var, mask: Bool) -> Int {
        let pairs = Neighbours(search).reduce(Reduction::AllPairs, Var::ZERO, mask);
        let own: Option<Domain> = owners(&[search]);
        let arrays = self.pass(ListNeighbours, (packed::count(own), Each(pairs)));
        Int(self.unpack(Packed { ty: Type::Integer, arrays, row: packed::row(own) }).vars()[0])
    }
}

/// A per-neighbour value as an array, for the neighbours at `rows`.
pub(super) fn through_neighbours(value: Value, rows: Int) -> Value {
    let is_computed = |it: &Instruction| {
        it.context == Context::Neighbour && !matches!(it.op, Op::Offset(_) | Op::Other)
    };
    let element = ir::with(|ir| {
        ir.rewrite(value.vars(), is_computed, |ir, var| match ir[var].op {
            Op::Other => gathered_in(ir, ir[var].operands[1], rows.0),
            Op::Offset(axis) => {
                let search = ir[ir[var].operands[0]].operands.clone();
                let theirs = gathered_in(ir, search[Op::FIRST_OF_OTHERS + axis], rows.0);
                ir.add(Op::Alu(ir::Alu::Sub), &[theirs, search[axis]])
            }
            _ => var,
        })
    });
    tagged(Value::new(value.ty, element), length(rows.into()).unwrap_or(0.into()))
}

/// From 0 at the first of `length` elements to 1 at the last.
pub fn along(index: Int, length: Int) -> Scalar {
    index.to_scalar() / (length - 1).max(1).to_scalar()
}
