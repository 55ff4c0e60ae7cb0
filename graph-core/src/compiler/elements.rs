//! Other elements than a cloud's own particles one at a time: all of them at once, neighbours,
//! newborns, another cloud's particles, a mesh's vertices, and an action's visits.

use std::collections::BTreeMap;

use super::attributes::{Scope, add};
use super::lower::Compiler;
use super::schedule::behind;
use super::{InnerProbe, Lowered, NodeContext, Value, arrays, attributes, time};
use crate::base::types::{Context, Type};
use crate::document::attributes::DEAD;
use crate::ir::{
    self, Bool, Elements, Input, Instruction, Int, Op, Reduction, Scalar, Var, Vector,
};
use crate::program::{Action, Stage};

/// The particles near each particle.
#[derive(Clone, Copy, Debug)]
pub struct Neighbours(pub(super) Var);

impl From<Neighbours> for Value {
    fn from(neighbours: Neighbours) -> Self {
        Self::new(Type::Neighbours, [neighbours.0])
    }
}

impl Neighbours {
    /// From the point searched round to the neighbour.
    pub fn offset(self) -> Vector {
        Vector([0, 1, 2].map(|axis| Scalar(add(Op::Offset(axis), &[self.0]))))
    }

    /// The same search, which keeps its list through the step. Each input is one value for all.
    pub fn kept(self, margin: Scalar, trust: Int) -> Self {
        let (op, operands) = ir::with(|ir| (ir[self.0].op, ir[self.0].operands.to_vec()));
        Self(add(op, &[&operands[..], &[margin.0, trust.0]].concat()))
    }

    /// The same search with no kept list, which therefore disturbs none.
    pub(super) fn afresh(self) -> Self {
        let (op, operands) = ir::with(|ir| (ir[self.0].op, ir[self.0].operands.to_vec()));
        Self(add(op, &operands[..2 * Op::FIRST_OF_OTHERS]))
    }

    /// One value for each particle, from those of its neighbours where `mask` holds.
    pub fn reduce(self, how: Reduction, value: Var, mask: Bool) -> Var {
        add(Op::ReduceNeighbours(how), &[self.0, value, mask.0])
    }

    /// The pairs where `mask` holds, for an action: see [`Reduction::Pairs`].
    pub fn pairs(self, mask: Bool) -> Var {
        self.reduce(Reduction::Pairs, Var::ZERO, mask)
    }

    /// Whether particles find others of their own set.
    pub fn are_of(self, elements: Elements) -> bool {
        self.other() == elements
    }

    /// Among whom they are found.
    pub fn other(self) -> Elements {
        match ir::with(|ir| ir[self.0].op) {
            Op::Neighbours { other, .. } => other.elements,
            _ => unreachable!("it is a search"),
        }
    }
}

/// What happened inside [`visit`].
pub struct Visited<R> {
    pub result: R,
    /// The final value of each attribute that was set; [`DEAD`] among them after a Delete.
    pub changes: Vec<(String, Value)>,
    /// Empty unless the program is compiled with probes.
    pub probes: Vec<InnerProbe>,
}

impl Compiler<'_> {
    pub fn id(&self) -> Int {
        match self.scope().elements {
            Elements::Counted(_) => Int(add(Op::Row(self.domain()), &[])),
            _ => Int(add(Op::Id(self.domain()), &[])),
        }
    }

    pub(super) fn within<R>(&mut self, scope: Scope, lower: impl FnOnce(&mut Self) -> R) -> R {
        self.look();
        self.scopes.push(scope);
        let result = self.unconditionally(|this| this.apart(lower));
        self.scopes.pop();
        result
    }

    fn among<R>(&mut self, elements: Elements, lower: impl FnOnce(&mut Self) -> R) -> R {
        // A cloud's pending Sets are in its innermost scope that is not a visit.
        let mut scopes = self.scopes.iter().rev();
        let open = scopes.find(|scope| scope.elements == elements && scope.visit.is_none());
        match open {
            Some(open) if std::ptr::eq(open, self.scope()) => self.unconditionally(lower),
            open => self.within(open.cloned().unwrap_or(Scope::new(elements)), lower),
        }
    }
}

pub fn own_cloud(cx: &NodeContext) -> usize {
    cx.compiler.cloud()
}

/// What the node is being lowered for.
pub fn current(cx: &NodeContext) -> Elements {
    cx.compiler.scope().elements
}

/// A cloud's particles as this node sees them: at a birth, those that were there before.
pub fn particles_of(cx: &NodeContext, cloud: usize) -> Elements {
    cx.compiler.look();
    let born = |scope: &Scope| scope.elements == Elements::Newborn(cloud);
    if cx.compiler.scopes.iter().any(born) {
        Elements::Elders(cloud)
    } else {
        Elements::Cloud(cloud)
    }
}

/// Runs `lower`, which may only read, for other elements. What it gives belongs to those:
/// bring it back with [`reduce`] or [`gather`].
pub fn among<R>(
    cx: &mut NodeContext,
    elements: Elements,
    lower: impl FnOnce(&mut NodeContext) -> R,
) -> R {
    cx.through(|compiler, lower| compiler.among(elements, lower), |cx| lower(cx))
}

/// Runs `lower` for `count` elements that have no attributes but those that it sets. What
/// it gives can be passed to a builder, as whole columns.
pub fn over<R>(cx: &mut NodeContext, count: Int, lower: impl FnOnce(&mut NodeContext) -> R) -> R {
    let scope = Scope::new(Elements::Counted(count.0));
    cx.through(|compiler, lower| compiler.within(scope, lower), |cx| lower(cx))
}

/// The element's place among the current ones, from 0.
pub fn row(cx: &NodeContext) -> Int {
    Int(add(Op::Row(cx.compiler.domain()), &[]))
}

/// The low 32 bits of the particle's id; the row of any other element.
pub fn id(cx: &NodeContext) -> Int {
    cx.compiler.id()
}

/// How many of the current elements there are, with those that are to be deleted.
fn count(cx: &NodeContext) -> Int {
    match current(cx) {
        Elements::Counted(count) => Int(count),
        _ => Int(add(Op::Input(Input::Count(cx.compiler.domain())), &[])),
    }
}

/// One value from those of all the current elements where `mask` holds, the deleted apart.
pub fn reduce(cx: &mut NodeContext, how: Reduction, value: Var, mask: Bool) -> Lowered<Var> {
    let mask = mask & !attributes::dead(cx);
    for var in [value, mask.0] {
        attributes::check_own(cx, Bool(var).into())?;
        if var.context() == Context::Neighbour {
            return Err(cx.fail("what a cell sweep finds cannot be reduced; store it with a Set"));
        }
    }
    Ok(match (how, value.known(), mask.0) {
        (Reduction::IntSum, Some(1), Var::TRUE) => count(cx).0,
        _ => add(Op::Reduce(how, cx.compiler.domain()), &[value, mask.0]),
    })
}

/// What `value` is for the element at `row` among its own; for row -1, zeros, nobody or nowhere.
pub fn gather(cx: &mut NodeContext, value: Value, row: Int) -> Lowered<Value> {
    if value.is_array() {
        return arrays::carried(cx, value, |cx, value| gather(cx, value, row));
    }
    if value.context().max(row.0.context()) == Context::Neighbour {
        return Err(cx.fail("it takes a value for each particle, not for each neighbour"));
    }
    let mut found = value.map(|var| match ir::with(|ir| ir[var].domain) {
        Some(domain) => add(Op::Gather(domain), &[var, row.0]),
        None => row.less(0).select(Var::ZERO, var),
    });
    if let Type::Reference(_) | Type::Location = value.ty {
        found.parts[0] = (Bool(found.parts[0]) | row.less(0)).0;
    }
    Ok(found)
}

/// Whether a value by element is computed from any part of another.
pub fn follows(value: Value, from: Value) -> bool {
    let sources = ir::with(|ir| behind(ir, value.vars()));
    from.vars().iter().any(|var| var.context() > Context::Step && sources.contains(var))
}

/// [`gather`], as if some of that element's values were others, which belong to the current one.
/// Whatever lies beyond a search, a gather or an array sees them as they are.
pub fn gather_as_if(
    cx: &mut NodeContext,
    value: Value,
    row: Int,
    swaps: &[[Value; 2]],
) -> Lowered<Value> {
    let plain = gather(cx, value, row)?;
    let parts = swaps.iter().flat_map(|[old, new]| old.vars().iter().zip(new.vars()));
    let parts = parts.filter(|(old, _)| old.context() > Context::Step);
    let mut moved: BTreeMap<Var, Var> = parts.map(|(&old, &new)| (old, new)).collect();
    for var in ir::with(|ir| behind(ir, value.vars())) {
        let Instruction { op, mut operands, context, .. } = ir::with(|ir| ir[var].clone());
        if !matches!(op, Op::Alu(_) | Op::Call { .. } | Op::Result(_))
            || context != Context::Particle
            || moved.contains_key(&var)
            || !operands.iter().any(|operand| moved.contains_key(operand))
        {
            continue;
        }
        for operand in &mut operands {
            *operand = match (moved.get(operand), ir::with(|ir| ir[*operand].domain)) {
                (Some(&new), _) => new,
                (None, Some(domain)) => add(Op::Gather(domain), &[*operand, row.0]),
                (None, None) => *operand,
            };
        }
        moved.insert(var, add(op, &operands));
    }
    Ok(plain.zip(value, |plain, own| *moved.get(&own).unwrap_or(&plain)))
}

/// Finds the particles of `cloud` within `radius` of `centre`: all of them, or with a
/// `nearest` above 0, that many. A particle is not its own neighbour. `others` runs for the
/// cloud's particles, and gives where each is, the radius that it adds and whether it can be found.
pub fn search(
    cx: &mut NodeContext,
    cloud: usize,
    (centre, radius, nearest): (Vector, Scalar, Int),
    others: impl FnOnce(&mut NodeContext) -> Lowered<(Vector, Scalar, Bool)>,
) -> Lowered<Neighbours> {
    let own = Value::new(Type::Colour, centre.vars().into_iter().chain([radius.0]));
    if own.context() == Context::Neighbour {
        return Err(
            cx.fail("it takes a position and a radius for each particle, not for each neighbour")
        );
    }
    let (other, theirs) = among(cx, particles_of(cx, cloud), |cx| {
        let (position, radius, findable) = others(cx)?;
        let findable = findable & !attributes::dead(cx);
        attributes::check_own(cx, radius.into())?;
        attributes::check_own(cx, findable.into())?;
        attributes::check_own(cx, position.into())?;
        let [x, y, z] = position.vars();
        Ok((cx.compiler.domain(), [x, y, z, radius.0, findable.0]))
    })?;
    time::prevents_loop(cx, "particles that react to one another need not repeat");
    let operands = [own.vars(), &[nearest.0], &theirs].concat();
    Ok(Neighbours(add(Op::Neighbours { own: cx.compiler.domain(), other }, &operands)))
}

/// What `lower` gives for the neighbours' cloud, as a value of those particles.
pub fn among_neighbours(
    cx: &mut NodeContext,
    neighbours: Neighbours,
    lower: impl FnOnce(&mut NodeContext) -> Lowered<Value>,
) -> Lowered<Value> {
    among(cx, neighbours.other(), |cx| {
        let value = lower(cx)?;
        arrays::check_owner(cx, value).map(|()| value)
    })
}

/// What `lower` gives for each neighbour.
pub fn at_neighbour(
    cx: &mut NodeContext,
    neighbours: Neighbours,
    lower: impl FnOnce(&mut NodeContext) -> Lowered<Value>,
) -> Lowered<Value> {
    let carry = |value: Value| {
        value.map(|var| match var.context() {
            Context::Particle => add(Op::Other, &[neighbours.0, var]),
            _ => var,
        })
    };
    match among_neighbours(cx, neighbours, lower)? {
        array if array.is_array() => arrays::carried(cx, array, |_, value| Ok(carry(value))),
        value => Ok(carry(value)),
    }
}

/// Has `action` grow `cloud`, and then runs `birth` for the newborns. See [`NodeContext::act`].
pub fn emit<A: Action>(
    cx: &mut NodeContext,
    cloud: usize,
    action: A,
    arguments: A::Takes,
    birth: impl FnOnce(&mut NodeContext) -> Lowered,
) -> Lowered {
    if !matches!(current(cx), Elements::Cloud(_)) {
        return Err(cx.fail("particles cannot be emitted from here; wire it to a cloud's steps"));
    }
    if cx.compiler.program.clouds[cloud].is_field {
        return Err(cx.fail("a field has no particles; emit into a cloud, and Splat that"));
    }
    cx.compiler.survey(cx.site, Some(cloud), || super::survey::Act::Bears);
    cx.act_on(cloud, action, arguments)?;
    cx.compiler.tell_rounds_apart();
    let scope = Scope::new(Elements::Newborn(cloud));
    let result = cx.through(
        |compiler, birth| {
            compiler.within(scope, |compiler| {
                compiler.begin_life();
                let result = birth(compiler);
                compiler.end_steps();
                result
            })
        },
        |cx| birth(cx),
    );
    cx.compiler.push_stage(Stage::Settle(cloud));
    cx.compiler.restore_conditions();
    result
}

/// Lowers a rule that an action will run itself, for one particle at a time, under no
/// condition. Inside, [`foreign`] stands for what only the action can tell. Sets do not
/// reach the cloud: cut out the changes with [`ir::Fragment::of`], for the action to store.
pub fn visit<R>(
    cx: &mut NodeContext,
    lower: impl FnOnce(&mut NodeContext) -> R,
) -> Lowered<Visited<R>> {
    cx.check_barrier()?;
    let tag = crate::base::hash::pair(cx.site as u32, cx.compiler.looping.first_salt);
    let visit = Some(add(Op::Visit(cx.compiler.domain(), tag), &[]));
    let scope = Scope { visit, ..cx.compiler.scope().clone() };
    let (result, mut changes) = cx.through(
        |compiler, lower| compiler.within(scope, lower),
        |cx| (lower(cx), cx.compiler.scope().bindings.clone()),
    );
    changes.retain(|name, value| cx.compiler.attribute(name) != Some(*value));
    let probes = std::mem::take(&mut cx.compiler.probing.inner);
    Ok(Visited { result, changes: changes.into_iter().collect(), probes })
}

pub fn is_visiting(cx: &NodeContext) -> bool {
    cx.compiler.scope().visit.is_some()
}

/// A value that the action supplies during a visit, or `None` outside one. Two with the same
/// tag and operands are one.
pub fn foreign(cx: &mut NodeContext, tag: u32, operands: &[Var]) -> Option<Var> {
    let visit = cx.compiler.scope().visit?;
    Some(add(Op::Foreign(tag), &[&[visit], operands].concat()))
}

/// Removes the particles that were deleted so far, now rather than at the end of the steps.
/// If there can be any, this is a barrier.
pub fn remove_dead(cx: &mut NodeContext) -> Lowered {
    cx.check_barrier()?;
    if cx.compiler.standard::<Bool>(DEAD).0 != Var::ZERO {
        cx.compiler.end_pass();
    }
    Ok(())
}
