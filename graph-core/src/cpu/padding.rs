//! Makes the padded copies of fields' values, in memory that the last step's copies had.

use super::State;
use crate::base::{Column, OutOfMemory, Resource};
use crate::geometry::field::{Beyond, Padded};
use crate::program::{Place, Source};

#[derive(Default)]
pub(super) struct Spare(Vec<Vec<u32>>);

impl Spare {
    /// Keeps the memory of a resource, if it is a padded copy that nothing else holds.
    pub fn add(&mut self, resource: Resource) {
        self.0.extend(resource.into_inner().map(|padded: Padded| padded.words));
    }

    /// The same for all that a step has used. What it has not is given back.
    pub fn replace(&mut self, resources: impl Iterator<Item = Resource>) {
        self.0.clear();
        resources.for_each(|resource| self.add(resource));
    }

    pub fn pad(
        &mut self,
        state: &mut State,
        temporaries: &[Column],
        (cloud, values, beyond): (usize, Source, Beyond),
        threads: usize,
    ) -> Result<Resource, OutOfMemory> {
        let field = &mut state.clouds[cloud];
        let lattice = *field.lattice().expect("a field is laid out before it is read");
        let mut make = |stale: Option<Resource>, fill: &(dyn Fn(usize, &mut [u32]) + Sync)| {
            stale.into_iter().for_each(|stale| self.add(stale));
            let fitting = self.0.iter().rposition(|of| of.len() == Padded::words_for(&lattice));
            let words = fitting.map(|at| self.0.remove(at)).unwrap_or_default();
            Padded::new((lattice, beyond), words, threads, fill).map(Resource::new)
        };
        let mut copy = |from: &[u32], stale| {
            make(stale, &|row, to| to.copy_from_slice(&from[row..row + to.len()]))
        };
        match values {
            Source::Column(Place::Stored { column, .. }) => field.padded((column, beyond), copy),
            Source::Column(Place::Temporary(index)) => copy(&temporaries[index], None),
            Source::Value(index) => make(None, &|_, to| to.fill(state.values[index])),
        }
    }
}
