//! Get and Set. A Set only rebinds a name; final values are stored at the next barrier.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::lower::Compiler;
use super::schema;
use super::survey::Act;
use super::{Lowered, NodeContext, Typed, Value, arrays, elements, fields, flow, time};
use crate::base::problem::hint;
use crate::base::types::{Context, Type};
use crate::document::Datum;
use crate::document::attributes::{AGE, AGE_ERROR, DEAD, OF_STEP};
use crate::document::attributes::{spelt, standard};
use crate::ir::{self, Bool, Branch, Domain, Elements, Input, Op, Var};
use crate::program::Attribute;

/// A set of elements, and what has been set on them since the last barrier.
#[derive(Clone)]
pub(super) struct Scope {
    pub elements: Elements,
    pub bindings: BTreeMap<String, Value>,
    /// The visit that is in progress, if any.
    pub visit: Option<Var>,
}

impl Scope {
    pub fn new(elements: Elements) -> Self {
        Self { elements, bindings: BTreeMap::new(), visit: None }
    }
}

pub(super) fn add(op: Op, operands: &[Var]) -> Var {
    ir::with(|ir| ir.add(op, operands))
}

impl Compiler<'_> {
    pub fn scope(&self) -> &Scope {
        self.look();
        self.scopes.last().expect("there is always a cloud")
    }

    pub fn scope_mut(&mut self) -> &mut Scope {
        self.look();
        self.scopes.last_mut().expect("there is always a cloud")
    }

    pub fn domain(&self) -> Domain {
        Domain { elements: self.scope().elements, epoch: self.epoch }
    }

    /// The cloud of the innermost scope that has one.
    pub fn cloud(&self) -> usize {
        self.look();
        self.scopes.iter().rev().find_map(|scope| scope.elements.cloud()).unwrap_or(0)
    }

    /// An attribute of the current elements that has columns.
    pub fn stored(&self, name: &str) -> Option<&Attribute> {
        self.program.clouds[self.scope().elements.cloud()?].attribute(name)
    }

    /// The attribute as it was at the last barrier.
    pub fn loaded(&self, name: &str) -> Option<Value> {
        if name.starts_with(OF_STEP)
            && let Some(constant) = self.carried.get(&(self.cloud(), name.into()))?
        {
            return Some(*constant);
        }
        let Some(attribute) = self.stored(name) else {
            return standard(name).map(Value::constant);
        };
        let domain = self.domain();
        let loads = attribute.columns().map(|column| add(Op::Load { domain, column }, &[]));
        Some(Value::new(attribute.ty, loads))
    }

    pub fn attribute(&mut self, name: &str) -> Option<Value> {
        if name == AGE {
            self.declare(name, Type::Scalar);
        }
        if let Some(&bound) = self.scope().bindings.get(name) {
            return Some(bound);
        }
        let loaded = self.loaded_array(name).or_else(|| self.loaded(name));
        if loaded.is_none() && name.starts_with('.') && !name.starts_with(OF_STEP) {
            self.missed.insert((self.cloud(), name.into()));
        }
        loaded
    }

    /// An attribute that [`standard`] knows.
    pub fn standard<T: Typed>(&mut self, name: &str) -> T {
        let value = self.attribute(name).and_then(|value| T::from_value(value).ok());
        value.expect("a standard attribute keeps its type")
    }

    /// An attribute. It is a problem, at `port`, if nothing sets it: but the Set may come later,
    /// so lowering goes on. The next round will know, and only the last one reports.
    pub fn attribute_or_report(&mut self, name: &str, site: usize, port: Option<&str>) -> Value {
        self.attribute(name).unwrap_or_else(|| {
            match self.is_settled() {
                true => drop(self.fail(site, port, self.never_set(name))),
                false => self.look(),
            }
            Value::UNKNOWN
        })
    }

    fn never_set(&self, name: &str) -> String {
        let cloud = &self.program.clouds[self.cloud()];
        let known = cloud.attributes().iter().filter(|known| !known.is_hidden());
        let arrays =
            cloud.arrays.iter().map(|(name, _)| &**name).filter(|name| !name.starts_with('.'));
        let hint = hint(name, "it has", known.map(|known| &*known.name).chain(arrays));
        format!("nothing sets the attribute `{name}` in the cloud `{}`{hint}", cloud.name)
    }

    /// Gives the attribute columns, and says which type it has.
    pub fn declare(&mut self, name: &str, ty: Type) -> Type {
        let ty = standard(name).map_or(ty, Datum::ty);
        let Some(cloud) = self.scope().elements.cloud() else {
            return self.scope().bindings.get(name).map_or(ty, |bound| bound.ty);
        };
        if name == AGE {
            self.declare(AGE_ERROR, ty);
        }
        // If nothing lowered so far would have differed, the columns need no further round. No
        // user sees the order of hidden ones, and no particle is dead when a step begins.
        let unnoticed = name.starts_with('.')
            && !schema::is_timed(name)
            && !self.schema.has(cloud, name)
            && !self.missed.contains(&(cloud, name.into()));
        if unnoticed {
            Arc::make_mut(&mut self.program.clouds[cloud]).append(name, ty);
            self.schema.declare_laid_out(cloud, name, ty);
        }
        self.schema.declare(cloud, name, ty)
    }

    /// Sets an attribute for every element, whatever the conditions.
    pub fn bind(&mut self, name: &str, value: Value) {
        if !schema::is_transient(name) {
            self.declare(name, value.ty);
        }
        value.need(Branch::ALWAYS);
        self.scope_mut().bindings.insert(name.into(), value);
        self.forget();
    }

    /// A variable as the last step left it.
    pub fn kept(&self, name: &str) -> Option<Value> {
        let kept = self.program.variables.attribute(name)?;
        Some(Value::new(kept.ty, kept.columns().map(|at| add(Op::Input(Input::Variable(at)), &[]))))
    }

    /// The stores that the bindings call for.
    pub fn take_stores(&mut self) -> Vec<(usize, Var)> {
        let mut stores = Vec::new();
        for (name, value) in std::mem::take(&mut self.scope_mut().bindings) {
            let old = self.loaded(&name);
            let initial = || Value::constant(Datum::initial(value.ty));
            let is_same = old.or_else(|| schema::is_transient(&name).then(initial)) == Some(value);
            let needs_column = name.starts_with(OF_STEP) && self.is_looped(&name, !is_same);
            if is_same && !needs_column {
                continue;
            }
            // The column of one that lasts a step holds nothing of use until it is stored whole.
            let mut is_stored = true;
            if name.starts_with(OF_STEP) {
                let Elements::Cloud(cloud) = self.scope().elements else { continue };
                let is_constant = value.context() == Context::Constant && !needs_column;
                let constant = is_constant.then_some(value);
                is_stored = self.carried.insert((cloud, name.clone()), constant) == Some(None);
                if constant.is_some() {
                    continue;
                }
            }
            self.declare(&name, value.ty);
            // Until the last round, the layout may lack the attribute or have an older type.
            let Some(stored) = self.stored(&name).filter(|stored| stored.ty == value.ty) else {
                continue;
            };
            let old = self.loaded(&name).filter(|_| is_stored);
            let parts = stored.columns().zip(value.vars().iter().copied()).enumerate();
            let changed =
                parts.filter(|&(at, (_, new))| old.is_none_or(|old| old.vars()[at] != new));
            stores.extend(changed.map(|(_, store)| store));
        }
        stores
    }
}

/// `new` where the current branch is taken, and elsewhere `old` or else the initial value.
pub(super) fn where_live(new: Value, old: Option<Value>) -> Value {
    let old = old.and_then(|old| old.convert(new.ty).ok());
    let old = old.unwrap_or_else(|| Value::constant(Datum::initial(new.ty)));
    old.need(Branch::ALWAYS);
    new.zip(old, |new, old| ir::with(|ir| ir.choose(ir.mask(ir.branch), new, old, Branch::ALWAYS)))
}

impl<K> super::Input<K> {
    /// The attribute that this input names. It is a problem here if nothing sets it.
    pub fn attribute(self, cx: &mut NodeContext, name: &str) -> Value {
        let port = Some(&*self.port(cx).id);
        find(cx, name).unwrap_or_else(|| cx.compiler.attribute_or_report(name, cx.site, port))
    }

    /// The same for a variable.
    pub fn variable(self, cx: &mut NodeContext, name: &str) -> Value {
        cx.compiler.survey(cx.site, None, || Act::ReadsVariable(name.into()));
        variable(cx, name).unwrap_or_else(|| {
            let known = cx.compiler.schema.variables();
            let hint = hint(name, "the variables are", known.filter(|name| !name.starts_with('.')));
            self.fail(cx, format!("nothing sets the variable `{name}`{hint}"));
            Value::UNKNOWN
        })
    }
}

impl NodeContext<'_, '_> {
    /// An attribute as it now stands: the type's initial value if nothing sets it.
    pub fn get<T: Typed>(&mut self, name: &str) -> Lowered<T> {
        let value = find(self, name).unwrap_or(Value::UNKNOWN);
        T::from_value(value).map_err(|_| {
            self.fail(format!("it needs `{name}` to be {}, but it is set to {}", T::TYPE, value.ty))
        })
    }

    /// Sets an attribute wherever the node runs, creating it if need be. A name that starts with
    /// `.` is hidden from users.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Lowered {
        let (name, value) = (spelt(name), value.into());
        if name == "id" {
            return Err(self.fail("`id` is given at birth and cannot be set; choose another name"));
        }
        fields::check_writable(self, name)?;
        if value.ty == Type::Any {
            return Ok(());
        }
        let is_zero = value.vars().iter().all(|&var| var == Var::ZERO);
        let act = if is_zero { Act::Clears } else { Act::Sets };
        self.compiler.survey(self.site, None, || act(name.into()));
        if value.is_array() && standard(name).is_some() && !name.starts_with('.') {
            return Err(self
                .fail(format!("`{name}` is one value for each particle, and cannot be an array")));
        }
        if value.is_array() && !name.starts_with('.') || self.compiler.holds_arrays(name) {
            return arrays::set(self, name, value);
        }
        check_own(self, value)?;
        let known = self.compiler.stored(name).map(|stored| stored.ty);
        let value = known.and_then(|ty| value.convert(ty).ok()).unwrap_or(value);
        let ty = match standard(name) {
            Some(standard) => standard.ty(),
            None if schema::is_transient(name) => value.ty,
            None => self.compiler.declare(name, value.ty),
        };
        let new = value.convert(ty).map_err(|_| {
            let more = if matches!((ty, value.ty), (Type::Reference(_), Type::Reference(_))) {
                " into another cloud"
            } else {
                ""
            };
            self.fail(format!("`{name}` is {ty}, and cannot be set to {}{more}", value.ty))
        })?;
        let value = where_live(new, self.compiler.attribute(name));
        self.compiler.bind(name, value);
        Ok(())
    }
}

/// What tells this node, in this round of any Repeat, from all others. Its random stream does not:
/// another node may share that, and the seed changes it.
pub fn owner(cx: &NodeContext) -> u64 {
    cx.compiler.look();
    cx.compiler.lasting_digest(cx.site, cx.compiler.looping.fixed_salt().into())
}

/// The name of a hidden attribute that is this node's own.
pub fn private(cx: &NodeContext, part: &str) -> String {
    format!(".node {:x} {part}", owner(cx))
}

/// An attribute as it now stands, or `None` if it is not standard and nothing sets it.
pub fn find(cx: &mut NodeContext, name: &str) -> Option<Value> {
    cx.compiler.survey(cx.site, None, || Act::Reads(spelt(name).into()));
    match spelt(name) {
        "id" => Some(elements::id(cx).into()),
        name => cx.compiler.attribute(name),
    }
}

/// The attributes that the graph sets in this cloud, as users name them.
pub fn names<'a>(cx: &'a NodeContext) -> impl Iterator<Item = &'a str> + Clone {
    let all = cx.compiler.program.clouds[elements::own_cloud(cx)].attributes().iter();
    all.filter(|attribute| !attribute.is_hidden()).map(|attribute| &*attribute.name)
}

/// An attribute of any type. It is a problem if nothing sets it.
pub fn value(cx: &mut NodeContext, name: &str) -> Value {
    find(cx, name).unwrap_or_else(|| cx.compiler.attribute_or_report(name, cx.site, None))
}

/// Checks that `value` is, at its widest, one for each of the current elements.
pub(super) fn check_own(cx: &mut NodeContext, value: Value) -> Lowered {
    let (domain, visit) = (cx.compiler.domain(), cx.compiler.scope().visit);
    if value.is_array() {
        return Err(cx.fail(ir::TAKES_NO_ARRAY));
    }
    for &var in value.vars() {
        let (of, inner) = ir::with(|ir| (ir[var].domain, ir[var].inner));
        if inner.is_some() && inner != visit {
            return Err(cx.fail(
                "it gets a value for each neighbour; bring those back to one with Sum, \
                 Average, Minimum, Maximum or Count, with the neighbours wired to `over`",
            ));
        }
        if of.is_some_and(|of| of != domain) {
            return Err(cx.fail("it gets a value that belongs to other particles"));
        }
    }
    Ok(())
}

/// Gives an attribute columns, and says which type it has: `ty`, or one that it is set to.
pub fn declare(cx: &mut NodeContext, name: &str, ty: Type) -> Type {
    cx.compiler.declare(name, ty)
}

/// Gives an attribute columns, for an action to read and write, and says which.
pub fn columns(cx: &mut NodeContext, name: &str, ty: Type) -> Lowered<Range<usize>> {
    fields::check_writable(cx, name)?;
    cx.compiler.survey(cx.site, None, || Act::Sets(name.into()));
    let has = cx.compiler.declare(name, ty);
    if cx.compiler.holds_arrays(name) {
        return Err(cx.fail(format!("it needs `{name}` to be one value, but it holds arrays")));
    }
    if has != ty {
        return Err(cx.fail(format!("it needs `{name}` to be {ty}, but it is {has}")));
    }
    // Only the last round's program is run, and by then the layout has the attribute.
    Ok(cx.compiler.stored(name).map_or(0..ty.components().len(), Attribute::columns))
}

/// The column that an action will find a value in, if it is an attribute's and nothing has set that.
pub fn column_of(cx: &NodeContext, var: Var) -> Option<usize> {
    let Op::Load { domain, column } = ir::with(|ir| ir[var].op) else { return None };
    let owner = cx.compiler.program.clouds[domain.elements.cloud()?].owner_of(column)?;
    let bound = cx.compiler.scope().bindings.get(&owner.name);
    let is_kept = bound.is_none_or(|it| it.vars().get(column - owner.first_column) == Some(&var));
    (domain == cx.compiler.domain() && is_kept).then_some(column)
}

/// Whether the particle is to be deleted at the end of its cloud's steps.
pub fn dead(cx: &mut NodeContext) -> Bool {
    cx.compiler.standard(DEAD)
}

pub fn delete(cx: &mut NodeContext, condition: Bool) -> Lowered {
    if cx.compiler.scope().elements.cloud().is_none() {
        return Err(cx.fail("only particles can be deleted"));
    }
    let dead = dead(cx) | condition;
    cx.set(DEAD, dead)
}

/// A single value that is kept from step to step, or `None` if nothing sets it.
fn variable(cx: &mut NodeContext, name: &str) -> Option<Value> {
    cx.compiler.look();
    time::prevents_loop(cx, "a variable need not come back to the same value");
    cx.compiler.variables.get(name).copied().or_else(|| cx.compiler.kept(name))
}

pub fn set_variable(cx: &mut NodeContext, name: &str, value: Value) -> Lowered {
    if value.ty == Type::Any {
        return Ok(());
    }
    if !matches!(elements::current(cx), Elements::Cloud(_)) || !flow::is_once_per_step(cx) {
        return Err(cx.fail(
            "a variable is set once in a step, not for each particle or birth; wire it to the \
             cloud's steps, and give it a Count, Sum or Maximum of the particles that you mean",
        ));
    }
    cx.compiler.survey(cx.site, None, || Act::SetsVariable(name.into()));
    let ty = cx.compiler.schema.declare_variable(name, value.ty);
    let new = value
        .convert(ty)
        .map_err(|_| cx.fail(format!("`{name}` is {ty}, and cannot be set to {}", value.ty)))?;
    let value = where_live(new, variable(cx, name));
    debug_assert!(value.context() <= Context::Step);
    cx.compiler.variables.insert(name.into(), value);
    cx.compiler.forget();
    Ok(())
}
