//! Array attributes. As with any other, a Set only rebinds the name until the next barrier.

use std::marker::PhantomData;

use super::super::attributes::{add, check_own, where_live};
use super::super::lower::Compiler;
use super::super::survey::Act;
use super::super::{Lowered, NodeContext, Value};
use super::packed::{Packed, count, row};
use super::{empty, length, tagged};
use crate::ir::{self, Domain, Elements, Int, Op, Var};
use crate::program::{Shared, Stage, Transfer};

impl Compiler<'_> {
    /// Whether anything sets the attribute of the current elements to an array.
    pub(in crate::compiler) fn holds_arrays(&self, name: &str) -> bool {
        match self.scope().elements.cloud() {
            Some(cloud) => self.schema.holds_arrays(cloud, name),
            None => self.scope().bindings.get(name).is_some_and(Value::is_array),
        }
    }

    /// The current cloud, and the attribute's place among its arrays.
    fn array_attribute(&self, name: &str) -> Option<(usize, usize)> {
        let cloud = self.scope().elements.cloud()?;
        let array = self.program.clouds[cloud].arrays.iter().position(|(of, _)| of == name)?;
        Some((cloud, array))
    }

    /// An array attribute as it was at the last barrier.
    pub(in crate::compiler) fn loaded_array(&mut self, name: &str) -> Option<Value> {
        let ((cloud, array), domain) = (self.array_attribute(name)?, self.domain());
        let first = match domain.elements {
            Elements::Newborn(_) => {
                count(Some(Domain { elements: Elements::Elders(cloud), ..domain }))
            }
            _ => 0.into(),
        };
        let arrays = Shared(add(Op::Arrays(domain, array), &[]), PhantomData);
        let ty = self.program.clouds[cloud].arrays[array].1;
        Some(self.unpack(Packed { ty, arrays, row: first + row(Some(domain)) }))
    }

    /// Takes the arrays out of the bindings, and packs those that have changed.
    pub(in crate::compiler) fn take_arrays(&mut self) -> Vec<(usize, Var)> {
        let bindings = &mut self.scope_mut().bindings;
        let taken: Vec<_> = bindings.extract_if(.., |_, value| value.is_array()).collect();
        let mut stores = Vec::new();
        for (name, value) in taken {
            // Until the last round, the layout may lack the attribute or have an older type.
            let old = self.loaded_array(&name);
            if let Some((_, array)) = self.array_attribute(&name)
                && old.is_some_and(|old| old.ty == value.ty && old != value)
            {
                // Whoever set it answers for its size.
                let origin = ir::with(|ir| ir[value.vars()[0]].origin);
                let outer = ir::with(|ir| std::mem::replace(&mut ir.origin, origin));
                stores.push((array, self.pack(value, Some(self.domain())).arrays.0));
                ir::with(|ir| ir.origin = outer);
            }
        }
        stores
    }

    /// Stores them, once the barrier's passes have made them.
    pub(in crate::compiler) fn store_arrays(&mut self, stores: &[(usize, Var)]) {
        let Some(cloud) = self.scope().elements.cloud() else { return };
        for &(array, made) in stores {
            if let Some(&slot) = self.scheduler.resources.get(&made) {
                let origin = ir::with(|ir| ir[made].origin);
                let stage = Stage::StoreArrays(Transfer { cloud, array, slot });
                self.scheduler.stages.push((stage, origin));
            }
        }
    }
}

/// Sets an attribute to an array wherever the node runs. A single value goes into every element
/// that the attribute has. Unlike [`NodeContext::set`], this takes hidden names too.
pub fn set(cx: &mut NodeContext, name: &str, value: Value) -> Lowered {
    if cx.compiler.scope().visit.is_some() || cx.compiler.additions.is_some() {
        return Err(cx.fail("an array cannot be set inside a cell sweep or an In Turn"));
    }
    check_owner(cx, value)?;
    cx.compiler.survey(cx.site, None, || Act::Sets(name.into()));
    let ty = cx.compiler.declare(name, value.ty);
    if let Some(cloud) = cx.compiler.scope().elements.cloud() {
        cx.compiler.schema.declare_arrays(cloud, name);
    }
    let new = value.convert(ty).map_err(|_| {
        cx.fail(format!("`{name}` is an array of {ty}, and cannot be set to {}", value.ty))
    })?;
    let old = cx.compiler.attribute(name).filter(Value::is_array);
    let old = old.and_then(|old| old.convert(ty).ok()).unwrap_or_else(|| empty(ty));
    let new = match length(new) {
        Some(_) => super::even(new),
        None => tagged(new, length(old).unwrap_or(Int::from(0))),
    };
    cx.compiler.bind(name, where_live(new, Some(old)));
    Ok(())
}

/// Checks that `value` is, at its widest, an array for each of the current elements.
pub fn check_owner(cx: &mut NodeContext, value: Value) -> Lowered {
    if !value.is_array() {
        return check_own(cx, value);
    }
    let first = Int::from(0).0;
    let mut parts = ir::with(|ir| ir.element(value.vars(), first, |_, var| var));
    parts.extend(length(value).map(Var::from));
    parts.into_iter().try_for_each(|part| check_own(cx, Int(part).into()))
}
