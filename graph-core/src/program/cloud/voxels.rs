//! What a cloud has more when it is a field.

use super::{Cloud, GrowError};
use crate::base::{Resource, Word, hash, limits};
use crate::document::attributes::KEY;
use crate::geometry::field::{Beyond, Lattice};

/// Padded copies of columns, each with the revision that it is of. They only save work, so a clone
/// has none.
#[derive(Debug, Default)]
pub(super) struct Copies(Vec<((usize, Beyond), u64, Resource)>);

impl Clone for Copies {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Cloud {
    /// Where its voxels lie, if it is a field that has been laid out.
    pub fn lattice(&self) -> Option<&Lattice> {
        self.lattice.as_ref()
    }

    pub fn is_field(&self) -> bool {
        self.layout.is_field
    }

    pub(crate) fn bytes_for_each(&self) -> usize {
        size_of::<u64>() + size_of::<u32>() * self.columns.len()
    }

    /// Makes a row for each voxel, with the values of the old one that its centre lies in.
    pub(crate) fn lay_out(&mut self, lattice: Lattice, stream: u32) -> Result<(), GrowError> {
        let mut new = Self::default();
        new.adopt(&self.layout)?;
        new.grow(lattice.len() as u64, limits::VOXELS)?;
        new.settle();
        let line = lattice.size[0];
        if let Some(old) = self.lattice {
            // The old index along each axis depends on that axis alone.
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let old_index = |index: usize| {
                    let mut point = old.centre([0; 3]);
                    point[axis] = lattice.centre([index; 3])[axis];
                    Some(old.place_at(point)?[axis])
                };
                Vec::from_iter((0..lattice.size[axis]).map(old_index))
            });
            for (to, from) in new.columns.iter_mut().zip(&self.columns) {
                let starts = zs.iter().flat_map(|&z| ys.iter().map(move |&y| y.zip(z)));
                for (to, start) in to.chunks_exact_mut(line).zip(starts) {
                    let Some((y, z)) = start else { continue };
                    let from = &from[old.row([0, y, z])..];
                    to.iter_mut().zip(&xs).for_each(|(to, x)| *to = x.map_or(*to, |x| from[x]));
                }
            }
        }
        let column = |name| self.attribute(name).expect("every cloud has it").first_column;
        for (axis, column) in (column("position")..).take(3).enumerate() {
            for (at, words) in new.columns[column].chunks_exact_mut(line).enumerate() {
                let [_, y, z] = lattice.place(at * line);
                (0..).zip(words).for_each(|(x, to)| *to = lattice.centre([x, y, z])[axis].word());
            }
        }
        let keys = (0..).zip(&mut *new.columns[column(KEY)]);
        keys.for_each(|(row, key)| *key = hash::pair(row, stream));
        *self = Self { lattice: Some(lattice), removals: self.removals + 1, ..new };
        Ok(())
    }

    /// A padded copy of a column. `make` is only called if the column has changed, and gets the
    /// copy that is then out of date.
    pub(crate) fn padded<E>(
        &mut self,
        of: (usize, Beyond),
        make: impl FnOnce(&[u32], Option<Resource>) -> Result<Resource, E>,
    ) -> Result<Resource, E> {
        let (copies, revision) = (&mut self.copies.0, self.revisions[of.0]);
        let kept = copies.iter().position(|copy| copy.0 == of).map(|at| copies.swap_remove(at));
        let copy = match kept {
            Some((_, made_at, copy)) if made_at == revision => copy,
            stale => make(&self.columns[of.0], stale.map(|(.., copy)| copy))?,
        };
        copies.push((of, revision, copy.clone()));
        Ok(copy)
    }
}
