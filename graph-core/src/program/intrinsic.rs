//! The three ways in which heavy work plugs into the executor.
//!
//! - A [`Kernel`] answers a query for each element of a chunk: closest point, noise.
//! - A [`Builder`] makes a [`Resource`], such as a mesh, and runs only when its arguments change.
//! - An [`Action`] changes a whole cloud between two passes: emit, sweep.
//!
//! Each declares its arguments once, as a type that it [`Takes`]. A kernel or builder is identified
//! by its type and its hash, which must cover every field that affects the result. Bulky data is
//! passed as a resource. None may change itself: what lasts from step to step is an action's
//! [`Memory`] or what a builder [`Remembers`], and both are saved with the state.

use std::any::Any;
use std::error::Error;
use std::fmt;
use std::hash::Hash;

use super::lanes::Chunk;
use super::{
    Clock, Cloud, Component, Gives, Held, Lanes, Made, Memory, Reason, Remembers, Supply, Takes,
};
use crate::base::{Column, Resource, Word};
use crate::document::Event;

pub trait Kernel: Hash + Send + Sync + Sized + 'static {
    type Takes: Takes;
    type Gives: Gives;

    /// Each lane's results may depend on nothing but that lane's arguments and the resources.
    fn run(&self, lanes: Lanes<Self>);

    fn name(&self) -> &'static str {
        short_name::<Self>()
    }
}

pub trait Builder: Hash + Send + Sync + Sized + 'static {
    type Takes: Takes;
    type Makes: Any + Send + Sync;
    /// Whether it is asked to [`Self::rebuild`] what it made last.
    const REMEMBERS: Remembers<Self::Makes> = Remembers::NOTHING;
    /// Whether what it makes is of use in one step alone. It then runs in every step, and nothing
    /// is compared or kept.
    const PASSES: bool = false;

    fn build(&self, given: Given<Self::Takes>) -> Built<Self>;

    fn rebuild(&self, given: Given<Self::Takes>, _previous: Held<Self::Makes>) -> Built<Self> {
        self.build(given)
    }

    /// The name under which a host may supply the resource from frame to frame. Once it has, the
    /// builder does not run.
    fn supplied_as(&self) -> Option<&str> {
        None
    }

    fn name(&self) -> &'static str {
        short_name::<Self>()
    }
}

pub trait Action: Send + Sync + 'static {
    /// Rows are counted from the first element of the node's own pass.
    type Takes: Takes;

    fn run(&self, step: &mut Step, given: Given<Self::Takes>) -> Result<(), Fault>;
}

/// The plain values that a builder or an action gets for the handles `T`.
pub type Given<'a, T> = <T as Takes>::Plain<'a, Words<'a>>;
pub type Built<B> = Result<Made<<B as Builder>::Makes>, Fault>;

/// The error of a builder or an action: of any error type, which a text is not.
#[derive(Debug)]
pub struct Fault(pub Box<dyn Error + Send + Sync>);

impl<E: Error + Send + Sync + 'static> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

/// A type's name without its module or parameters, for listings.
fn short_name<T>() -> &'static str {
    let name = std::any::type_name::<T>();
    let name = name.split_once('<').map_or(name, |(name, _)| name);
    name.rsplit_once("::").map_or(name, |(_, name)| name)
}

/// A kernel as a program holds it, whatever its types. Builders and actions follow.
pub(crate) trait AnyKernel: Send + Sync {
    fn run(&self, chunk: &mut Chunk);
    fn name(&self) -> &'static str;
}

pub(crate) trait AnyBuilder: Send + Sync {
    fn build(&self, arguments: Arguments, previous: Option<&Resource>) -> Result<Resource, Fault>;
    fn remembers(&self) -> Reason;
    fn passes(&self) -> bool;
    fn supplied_as(&self) -> Option<&str>;
    fn name(&self) -> &'static str;
}

pub(crate) trait AnyAction: Send + Sync {
    fn run(&self, step: &mut Step, arguments: Arguments) -> Result<(), Fault>;
    fn name(&self) -> &'static str;
}

impl fmt::Debug for dyn AnyKernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl<K: Kernel> AnyKernel for K {
    fn run(&self, chunk: &mut Chunk) {
        Kernel::run(self, Lanes::new(chunk));
    }

    fn name(&self) -> &'static str {
        Kernel::name(self)
    }
}

impl<B: Builder> AnyBuilder for B {
    fn build(&self, arguments: Arguments, previous: Option<&Resource>) -> Result<Resource, Fault> {
        let given = arguments.given::<B::Takes>();
        Ok(match previous.and_then(Held::new) {
            Some(previous) => self.rebuild(given, previous)?.0,
            None => Builder::build(self, given)?.0,
        })
    }

    fn remembers(&self) -> Reason {
        B::REMEMBERS.0
    }

    fn passes(&self) -> bool {
        B::PASSES
    }

    fn supplied_as(&self) -> Option<&str> {
        Builder::supplied_as(self)
    }

    fn name(&self) -> &'static str {
        Builder::name(self)
    }
}

impl<A: Action> AnyAction for A {
    fn run(&self, step: &mut Step, arguments: Arguments) -> Result<(), Fault> {
        Action::run(self, step, arguments.given::<A::Takes>())
    }

    fn name(&self) -> &'static str {
        short_name::<A>()
    }
}

/// Where one argument lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    /// An index into the per-step values.
    Value(usize),
    Resource(usize),
    /// An index into the temporary columns.
    Column(usize),
}

/// What a node passed to a builder or an action.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    pub list: &'a [Argument],
    pub values: &'a [u32],
    pub resources: &'a [Option<Resource>],
    pub columns: &'a [Column],
}

/// An argument that may or may not vary by element.
#[derive(Clone, Copy, Debug)]
pub enum Words<'a> {
    One(u32),
    Each(&'a [u32]),
}

impl Words<'_> {
    /// The word that all rows have, if they do.
    #[inline]
    pub fn shared(self) -> Option<u32> {
        match self {
            Self::One(word) => Some(word),
            Self::Each(words) => words.first().copied().filter(|first| {
                words.chunks(64).all(|group| group.iter().fold(0, |any, w| any | w ^ first) == 0)
            }),
        }
    }

    /// Those of the first `rows` whose word is not 0. It is quick when they are few.
    pub fn rows_set(self, rows: usize) -> impl Iterator<Item = usize> + Clone {
        const GROUP: usize = 32;
        let groups = (0..rows).step_by(GROUP).map(move |first| first..rows.min(first + GROUP));
        let groups = groups.filter(move |group| match self {
            Self::One(word) => word != 0,
            Self::Each(words) => words[group.clone()].iter().fold(0, |any, word| any | word) != 0,
        });
        groups.flatten().filter(move |&row| self.at::<u32>(row) != 0)
    }

    #[inline(always)]
    pub fn at<T: Word>(self, row: usize) -> T {
        T::from_word(match self {
            Self::One(word) => word,
            Self::Each(words) => words[row],
        })
    }
}

impl Component for Words<'_> {
    #[inline(always)]
    fn word(self, row: usize) -> u32 {
        self.at(row)
    }
}

impl<'a> Arguments<'a> {
    fn given<T: Takes>(mut self) -> Given<'a, T> {
        T::at(&T::columns(&mut self), 0)
    }
}

impl<'a> Supply<'a> for Arguments<'a> {
    type Component = Words<'a>;

    fn component(&mut self) -> Words<'a> {
        match self.list.split_off_first() {
            Some(&Argument::Value(slot)) => Words::One(self.values[slot]),
            Some(&Argument::Column(column)) => Words::Each(&self.columns[column]),
            _ => unreachable!("the signature has a value here"),
        }
    }

    fn resource(&mut self) -> &'a Resource {
        let Some(&Argument::Resource(slot)) = self.list.split_off_first() else {
            unreachable!("the signature has a resource here")
        };
        self.resources[slot].as_ref().expect("resources are built before their users run")
    }
}

/// What an action works with.
pub struct Step<'a> {
    pub cloud: &'a mut Cloud,
    /// The number of elements in the node's own pass.
    pub rows: usize,
    pub memory: &'a mut Memory,
    pub clock: Clock,
    pub events: &'a [Event],
    /// At most this many threads may work.
    pub threads: usize,
    pub particle_limit: usize,
}
