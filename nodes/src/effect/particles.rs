//! A cloud as a host reads it.

use std::fmt;

use floe_graph_core::document::Datum;
use floe_graph_core::document::attributes::spelt;
use floe_graph_core::program::{Arrays, Cloud};

/// One attribute: all parts of the first row, then those of the next.
#[doc(hidden)]
#[derive(Debug)]
pub struct Table<'a> {
    pub name: &'a str,
    /// Its type's name.
    pub kind: &'static str,
    pub width: usize,
    pub words: Vec<u32>,
    /// For arrays, the first row of each particle's, and then the number of rows.
    pub offsets: Option<&'a [u32]>,
}

/// One cloud's particles, in id order. Nothing is copied.
#[derive(Clone, Copy)]
pub struct Particles<'a>(pub(super) &'a Cloud);

impl fmt::Debug for Particles<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Particles").field("name", &self.name()).field("len", &self.len()).finish()
    }
}

impl<'a> Particles<'a> {
    /// The cloud's name.
    pub fn name(self) -> &'a str {
        self.0.name()
    }

    /// How many particles there are.
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// They count up from 0 in birth order, and are never reused.
    pub fn ids(self) -> &'a [u64] {
        self.0.ids()
    }

    /// The names of the attributes: `position`, `velocity`, and those that the graph sets to one
    /// value for each particle.
    pub fn attributes(self) -> impl Iterator<Item = &'a str> {
        self.0.attributes().map(|attribute| &*attribute.name)
    }

    /// A slice for each component of a scalar (`N` = 1), a vector (3), or a colour or rotation
    /// (4). `None` if there is no such attribute of such a type.
    pub fn floats<const N: usize>(self, attribute: &str) -> Option<[&'a [f32]; N]> {
        self.0.floats(spelt(attribute))
    }

    /// An integer attribute, a bool as 0 and -1, or a reference as ids and -1.
    pub fn integers(self, attribute: &str) -> Option<&'a [i32]> {
        self.0.integers(attribute)
    }

    /// Each attribute's name, its type's name, and its parts as they lie in memory. For Floe's own
    /// bindings.
    #[doc(hidden)]
    pub fn words(self) -> impl Iterator<Item = (&'a str, &'static str, Vec<&'a [u32]>)> {
        self.0.attributes().map(move |it| {
            (&*it.name, it.ty.name(), it.columns().map(|at| self.0.column(at)).collect())
        })
    }

    /// A copy of every attribute, those of arrays too. For Floe's own bindings.
    #[doc(hidden)]
    pub fn tables(self) -> impl Iterator<Item = Table<'a>> {
        let table = |name, kind, parts: Vec<&[u32]>, offsets| {
            let rows = (0..parts[0].len()).flat_map(|row| parts.iter().map(move |part| part[row]));
            Table { name, kind, width: parts.len(), words: rows.collect(), offsets }
        };
        let arrays = self.array_attributes().filter_map(move |name| {
            let (all, ty) = self.arrays(name).map(|all| (all, all.ty()))?;
            let parts = (0..ty.components().len()).map(|part| all.column(part));
            Some(table(name, ty.name(), parts.collect(), Some(all.offsets())))
        });
        self.words().map(move |(name, kind, parts)| table(name, kind, parts, None)).chain(arrays)
    }

    /// The names of the attributes that hold an array for each particle, such as `strand`.
    pub fn array_attributes(self) -> impl Iterator<Item = &'a str> {
        self.0.array_attributes().map(|(name, _)| name)
    }

    /// One of those.
    pub fn arrays(self, attribute: &str) -> Option<&'a Arrays> {
        self.0.arrays(attribute)
    }

    /// One attribute of the particle at `row` in the slices.
    pub fn value(self, attribute: &str, row: usize) -> Option<Datum> {
        self.0.value(spelt(attribute), row)
    }
}
