//! The three ways in which heavy work plugs into the executor.
//!
//! - A [`Kernel`] answers a query for each element of a chunk: closest point, noise.
//! - A [`Builder`] makes a [`Resource`], such as a mesh, and runs only when its arguments change.
//! - An [`Action`] changes a whole cloud between two passes: emit, sweep.
//!
//! The `Debug` text of a kernel or builder is its identity. It must show every field that
//! affects the result, and no bulky data: pass that as a resource.

use std::any::Any;
use std::fmt::Debug;

use super::{Clock, Cloud, Lanes};
use crate::base::Resource;
use crate::base::{Column, Word};
use crate::document::Event;

pub trait Kernel: Debug + Send + Sync {
    /// Each lane's results may depend on nothing but that lane's arguments and the resources.
    fn run(&self, lanes: &mut Lanes);

    fn name(&self) -> &'static str {
        short_name::<Self>()
    }
}

pub trait Builder: Debug + Send + Sync {
    /// `previous` is what it made before, and is only given if it [`Self::remembers`].
    fn build(&self, arguments: Arguments, previous: Option<&Resource>) -> Result<Resource, String>;

    fn remembers(&self) -> bool {
        false
    }

    fn name(&self) -> &'static str {
        short_name::<Self>()
    }
}

pub trait Action: Send + Sync {
    fn run(&self, step: &mut Step) -> Result<(), String>;

    fn name(&self) -> &'static str {
        short_name::<Self>()
    }
}

/// A type's name without its module or parameters, for listings.
fn short_name<T: ?Sized>() -> &'static str {
    let name = std::any::type_name::<T>();
    let name = name.split_once('<').map_or(name, |(name, _)| name);
    name.rsplit_once("::").map_or(name, |(_, name)| name)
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

/// What a node passed to a builder or an action, by position.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub(crate) list: &'a [Argument],
    pub(crate) values: &'a [u32],
    pub(crate) resources: &'a [Option<Resource>],
    pub(crate) columns: &'a [Column],
}

/// An argument that may or may not vary by element.
#[derive(Clone, Copy, Debug)]
pub enum Words<'a> {
    One(u32),
    Each(&'a [u32]),
}

impl Words<'_> {
    /// The word that all rows have, if they do.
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

impl<'a> Arguments<'a> {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// A per-step argument.
    pub fn value<T: Word>(&self, index: usize) -> T {
        self.words(index).at(0)
    }

    /// The three per-step arguments from `index` on.
    pub fn vector(&self, index: usize) -> glam::Vec3 {
        glam::Vec3::from_array(std::array::from_fn(|i| self.value(index + i)))
    }

    #[inline(always)]
    pub fn words(&self, index: usize) -> Words<'a> {
        match self.list[index] {
            Argument::Value(slot) => Words::One(self.values[slot]),
            Argument::Column(column) => Words::Each(&self.columns[column]),
            Argument::Resource(_) => panic!("argument {index} is a resource"),
        }
    }

    /// A list, such as [`crate::ir::Reduction::Pairs`].
    pub fn column(&self, index: usize) -> &'a [u32] {
        if let Words::Each(words) = self.words(index) { words } else { &[] }
    }

    pub fn resource<T: Any>(&self, index: usize) -> &'a T {
        Resource::expect(self.slot(index))
    }

    /// A resource argument, to keep or to pass on.
    pub fn shared(&self, index: usize) -> Resource {
        self.slot(index).clone().expect("resources are built before their users run")
    }

    fn slot(&self, index: usize) -> &'a Option<Resource> {
        match self.list[index] {
            Argument::Resource(slot) => &self.resources[slot],
            _ => panic!("argument {index} is no resource"),
        }
    }
}

/// What an action keeps from step to step. It is part of the state, and is cloned with it.
pub trait Remembered: Any + Send + Sync {
    fn clone_boxed(&self) -> Box<dyn Remembered>;

    /// Its size, for the memory budget of checkpoints.
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

#[derive(Default)]
pub struct Memory(Option<Box<dyn Remembered>>);

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self(self.0.as_ref().map(|kept| kept.clone_boxed()))
    }
}

impl Memory {
    /// What was kept, or the default at first. It survives edits to the graph.
    pub fn get<T: Remembered + Default>(&mut self) -> &mut T {
        if self.peek::<T>().is_none() {
            self.0 = Some(Box::new(T::default()));
        }
        let kept = self.0.as_deref_mut().and_then(|kept| (kept as &mut dyn Any).downcast_mut());
        kept.expect("it was just put there")
    }

    pub fn peek<T: Remembered>(&self) -> Option<&T> {
        (self.0.as_deref()? as &dyn Any).downcast_ref()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |kept| kept.bytes())
    }
}

/// What an action works with.
pub struct Step<'a> {
    pub cloud: &'a mut Cloud,
    /// Per-element ones are by row, counted from the first element of the node's own pass.
    pub arguments: Arguments<'a>,
    /// The number of elements in that pass.
    pub rows: usize,
    pub memory: &'a mut Memory,
    pub clock: Clock,
    pub events: &'a [Event],
    /// At most this many threads may work.
    pub threads: usize,
    pub particle_limit: usize,
}
