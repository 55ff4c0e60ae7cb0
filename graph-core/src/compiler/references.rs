//! Values that name a particle. Reading through one is a gather, and adding to one a barrier.

use std::marker::PhantomData;

use super::attributes::{self, Scope, add};
use super::turns::Addition;
use super::{Lowered, NodeContext, Value, elements, flow};
use crate::base::types::{Context, Type};
use crate::document::attributes::spelt;
use crate::ir::{Alu, Bool, Domain, Elements, Int, Op, Var};
use crate::program::{Action, Directory, Each, Fault, Find, Given, Shared, Step};

/// One particle of one cloud, or nobody.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub(super) ty: Type,
    pub id: Int,
}

impl From<Reference> for Value {
    fn from(reference: Reference) -> Self {
        Self::new(reference.ty, [reference.id.0])
    }
}

impl Reference {
    pub fn to(cx: &mut NodeContext, cloud: usize, id: Int) -> Lowered<Self> {
        match u16::try_from(cloud).map(Type::Reference) {
            Ok(ty) if ty != Type::REFERENCE => Ok(Self { ty, id }),
            _ => Err(cx.fail(format!("only the first {} clouds can be referred to", u16::MAX))),
        }
    }

    /// To the particle that the node is read for.
    pub fn own(cx: &mut NodeContext) -> Lowered<Self> {
        let Some(cloud) = elements::current(cx).cloud() else {
            return Err(cx.fail("it is read for something that is no particle"));
        };
        Self::to(cx, cloud, elements::id(cx))
    }

    /// `None` while the compiler does not know it yet, or if the reference is only ever to nobody.
    pub fn cloud(self) -> Option<usize> {
        match self.ty {
            Type::Reference(cloud) if self.ty != Type::REFERENCE => Some(cloud.into()),
            _ => None,
        }
    }

    fn row(self, cx: &mut NodeContext, elements: Elements) -> Lowered<Int> {
        if self.id.0.context() == Context::Neighbour {
            return Err(cx.fail(
                "it takes a reference for each particle, not for each neighbour; pick one with \
                 Pick Lowest, or put this node behind the Neighbour Value",
            ));
        }
        let directory = directory(cx, elements);
        Ok(cx.call(Find, (directory, self.id)))
    }

    /// What `lower` gives for the particle, and whether that is alive.
    pub fn read(
        self,
        cx: &mut NodeContext,
        lower: impl FnOnce(&mut NodeContext) -> Lowered<Value>,
    ) -> Lowered<(Value, Bool)> {
        let Some(cloud) = self.cloud() else { return Ok((Value::UNKNOWN, false.into())) };
        let theirs = elements::particles_of(cx, cloud);
        let row = self.row(cx, theirs)?;
        let (value, dead) = elements::among(cx, theirs, |cx| {
            let value = lower(cx)?;
            super::arrays::check_owner(cx, value).map(|()| (value, attributes::dead(cx)))
        })?;
        let dead = Bool(elements::gather(cx, dead.into(), row)?.vars()[0]);
        Ok((elements::gather(cx, value, row)?, !(row.less(0) | dead)))
    }

    /// Adds to an attribute of the particle, wherever the node runs. Outside an In Turn, this is
    /// a barrier.
    pub fn add(self, cx: &mut NodeContext, name: &str, value: Value) -> Lowered {
        let (name, Some(cloud)) = (spelt(name), self.cloud()) else { return Ok(()) };
        if name == "id" {
            return Err(cx.fail("`id` is given at birth and cannot be set; choose another name"));
        }
        if value.ty == Type::Any {
            return Ok(());
        }
        let theirs = elements::particles_of(cx, cloud);
        let (ty, columns) = elements::among(cx, theirs, |cx| {
            let known = cx.compiler.stored(name).map(|stored| stored.ty);
            let value = known.and_then(|ty| value.convert(ty).ok()).unwrap_or(value);
            let ty = attributes::declare(cx, name, value.ty);
            Ok((ty, attributes::columns(cx, name, ty)?))
        })?;
        let Some(value) = value.convert(ty).ok().filter(|_| ty.fits(Type::Number)) else {
            return Err(cx.fail(format!("`{name}` is {ty}, and {} cannot be added", value.ty)));
        };
        attributes::check_own(cx, value)?;
        let (row, live) = (self.row(cx, theirs)?, flow::live(cx));
        attributes::check_own(cx, row.into())?;
        let how = if ty == Type::Integer { Alu::IntAdd } else { Alu::Add };
        let parts = columns.clone().zip(value.vars().iter().copied());
        if let Some(additions) = &mut cx.compiler.additions {
            let each = |(column, value)| Addition { cloud, column, how, row, live, value };
            additions.extend(parts.map(each));
            return Ok(());
        }
        let parts = parts.map(|(_, part)| Each(part)).collect();
        let action = AddToParticle { first_column: columns.start, how };
        cx.act_on(cloud, action, (Each(live.select(row, Int::from(-1))), parts))
    }
}

/// The ids of some particles as they now stand.
pub fn directory(cx: &NodeContext, elements: Elements) -> Shared<Directory> {
    let domain = Domain { elements, epoch: cx.compiler.domain().epoch };
    Shared(add(Op::Directory(domain), &[]), PhantomData)
}

/// Adds in the writers' order, on one thread: quicker than sorting them by whom they write to.
struct AddToParticle {
    first_column: usize,
    how: Alu,
}

impl Action for AddToParticle {
    type Takes = (Each<Int>, Vec<Each<Var>>);

    fn run(&self, step: &mut Step, (rows, parts): Given<Self::Takes>) -> Result<(), Fault> {
        for (column, part) in (self.first_column..).zip(parts) {
            let column = step.cloud.column_mut(column);
            for writer in 0..step.rows {
                if let Some(sum) = column.get_mut(rows.at(writer) as usize) {
                    *sum = self.how.accumulate(*sum, part.at(writer));
                }
            }
        }
        Ok(())
    }
}

/// Runs `lower` as steps of `cloud`, between two barriers if that is another one.
pub fn in_cloud(
    cx: &mut NodeContext,
    cloud: usize,
    lower: impl FnOnce(&mut NodeContext) -> Lowered,
) -> Lowered {
    let elements = Elements::Cloud(cloud);
    if elements::current(cx) == elements {
        return lower(cx);
    }
    if !matches!(elements::current(cx), Elements::Cloud(_)) {
        return Err(
            cx.fail("it cannot run for another cloud from here; wire it to a cloud's steps")
        );
    }
    flow::once_per_step(cx)?;
    cx.compiler.barrier(&[]);
    let live = flow::live(cx);
    // A cloud that is in the middle of its own steps keeps its dying particles until they end.
    let is_running = cx.compiler.scopes.iter().any(|scope| scope.elements == elements);
    let forget = |compiler: &mut super::lower::Compiler| {
        compiler.carried.retain(|(of, _), _| is_running || *of != cloud);
    };
    let result = cx.through(
        |compiler, lower| {
            compiler.within(Scope::new(elements), |compiler| {
                forget(compiler);
                let result = lower(compiler);
                if is_running {
                    drop(compiler.barrier(&[]))
                } else {
                    compiler.end_steps()
                }
                forget(compiler);
                result
            })
        },
        |cx| flow::when(cx, live, lower),
    );
    cx.compiler.restore_conditions();
    result
}
