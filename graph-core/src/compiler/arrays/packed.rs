//! From an array's formula to its elements in memory, and back.

use super::super::attributes::add;
use super::super::lower::Compiler;
use super::super::{Lowered, NodeContext, Value};
use super::intrinsics::{
    ArrayLength, CountElements, FillArrays, FindElement, LayOutArrays, PlaceElement, ReadElement,
};
use super::{index, length, tagged};
use crate::base::types::Type;
use crate::ir::{self, Domain, Elements, Input, Int, Op, Var};
use crate::program::{Arrays, Builder, Shared};

/// Arrays in memory, and the row among them of the one that a wire carries.
#[derive(Clone, Copy)]
pub struct Packed {
    pub(super) ty: Type,
    pub(super) arrays: Shared<Arrays>,
    pub(super) row: Int,
}

/// The elements of one array for each of some particles, as a table of their own.
#[derive(Clone, Copy)]
pub(in crate::compiler) struct Flat {
    layout: Shared<Arrays>,
    /// `None` for the one array of a step.
    owners: Option<Domain>,
    owner: Int,
    index: Int,
}

/// How many elements a domain has; 1 for none.
pub(super) fn count(domain: Option<Domain>) -> Int {
    match domain {
        None => 1.into(),
        Some(Domain { elements: Elements::Counted(count), .. }) => Int(count),
        Some(domain) => Int(add(Op::Input(Input::Count(domain)), &[])),
    }
}

pub(super) fn row(domain: Option<Domain>) -> Int {
    domain.map_or(0.into(), |domain| Int(add(Op::Row(domain), &[])))
}

/// Whose values these are, if they vary between particles.
pub(in crate::compiler) fn owners(vars: &[Var]) -> Option<Domain> {
    ir::with(|ir| vars.iter().find_map(|&var| ir[var].domain))
}

/// Whether they can be packed: they are not a neighbour's.
pub(super) fn are_own(vars: &[Var]) -> bool {
    ir::with(|ir| vars.iter().all(|&var| ir[var].inner.is_none()))
}

impl Flat {
    /// What `vars`, which are arrays or values of their owners, are for each element.
    pub fn of(self, vars: &[Var]) -> Vec<Var> {
        let Self { owners, owner, index, .. } = self;
        ir::with(|ir| {
            ir.element(vars, index.0, |ir, var| match (ir[var].op, ir[var].domain) {
                (Op::Row(domain), _) if Some(domain) == owners => owner.0,
                (_, Some(domain)) => ir.add(Op::Gather(domain), &[var, owner.0]),
                (_, None) => var,
            })
        })
    }
}

impl Compiler<'_> {
    pub(in crate::compiler) fn flat(&mut self, length: Int, owners: Option<Domain>) -> Flat {
        self.look();
        let layout = self.pass(LayOutArrays, (count(owners), crate::program::Each(length)));
        let elements = Elements::Counted(self.call(CountElements, layout).0);
        let element = row(Some(Domain { elements, epoch: self.epoch }));
        let (owner, index) = match owners {
            Some(_) => self.call(PlaceElement, (layout, element)),
            None => (0.into(), element),
        };
        Flat { layout, owners, owner, index }
    }

    /// One row for each of `owners`.
    pub(super) fn pack(&mut self, array: Value, owners: Option<Domain>) -> Packed {
        let row = row(owners);
        if let Some(&known) = self.pending.packed.get(&(array.ty, array.parts))
            && known.row == row
        {
            return known;
        }
        let flat = self.flat(length(array).unwrap_or(0.into()), owners);
        let parts = flat.of(array.vars()).into_iter().map(crate::program::Each).collect();
        let arrays = self.pass(FillArrays(array.ty), (flat.layout, parts));
        Packed { ty: array.ty, arrays, row }
    }

    pub(super) fn unpack(&mut self, packed: Packed) -> Value {
        let Packed { ty, arrays, row } = packed;
        let place = self.call(FindElement, (arrays, row, index()));
        let parts =
            (0..ty.components().len()).map(|at| self.call(ReadElement(at), (arrays, place)));
        let element = Value::new(ty, Vec::from_iter(parts));
        let array = tagged(element, self.call(ArrayLength, (arrays, row)));
        self.pending.packed.insert((ty, array.parts), packed);
        array
    }
}

impl Packed {
    /// Arrays that are read together: all have as many rows, and the length of the shortest.
    pub fn together<const N: usize>(
        cx: &mut NodeContext,
        arrays: [Value; N],
    ) -> Lowered<[Self; N]> {
        let vars: Vec<Var> = arrays.iter().flat_map(Value::vars).copied().collect();
        if !are_own(&vars) {
            return Err(cx.fail(
                "it cannot work through an array for each neighbour; do that on the way into the \
                 Neighbour Value",
            ));
        }
        let shortest = super::shortest(&arrays).unwrap_or(0.into());
        let pack = |array: Value| {
            let is_whole = length(array) == Some(shortest);
            let array = if is_whole { array } else { tagged(array, shortest) };
            cx.compiler.pack(array, owners(&vars))
        };
        Ok(arrays.map(pack))
    }

    /// The array of type `ty` that a builder makes in place of this one, row for row.
    pub fn derive<B: Builder<Makes = Arrays>>(
        self,
        cx: &mut NodeContext,
        ty: Type,
        builder: B,
        arguments: B::Takes,
    ) -> Value {
        let arrays = cx.compiler.pass(builder, arguments);
        cx.compiler.unpack(Self { ty, arrays, ..self })
    }

    /// Another array, of any length, with the same rows as these.
    pub fn beside(self, cx: &mut NodeContext, array: Value) -> Self {
        cx.compiler.pack(array, owners(&[self.row.0]))
    }

    pub fn arrays(self) -> Shared<Arrays> {
        self.arrays
    }
}

/// One of some arrays that exist while compiling, such as a file's.
pub fn ready(cx: &mut NodeContext, arrays: Arrays, row: Int) -> Lowered<Value> {
    let (ty, arrays) = (arrays.ty(), cx.ready(arrays.into())?);
    Ok(cx.compiler.unpack(Packed { ty, arrays, row }))
}
