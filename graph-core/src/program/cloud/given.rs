//! Particles whose ids come from elsewhere, as a cache's do. They may be any, and may come back.

use std::ops::Range;

use super::{Cloud, GrowError};
use crate::program::arrays::{Arrays, TooLong};

impl Cloud {
    /// With the number of rows, it changes whenever the ids do.
    pub(crate) fn comings_and_goings(&self) -> u64 {
        self.born + self.removals
    }

    /// Removes the particles that are not among `ids`, which rise, and adds those that are new.
    /// These are the newborns, and stand last: call [`Self::sort_by_id`] once they have settled.
    /// They do not count as [born](Self::born).
    pub fn take_ids(&mut self, ids: &[u64], limit: usize) -> Result<Range<usize>, GrowError> {
        let (mut gone, mut new, mut row) = (Vec::new(), Vec::new(), 0);
        for &id in ids {
            while self.ids.get(row).is_some_and(|&own| own < id) {
                gone.push(row as u32);
                row += 1;
            }
            if self.ids.get(row) == Some(&id) { row += 1 } else { new.push(id) }
        }
        gone.extend(row as u32..self.len() as u32);
        self.remove(&gone);
        let born = self.born;
        let rows = self.grow(new.len() as u64, limit)?;
        self.ids[rows.clone()].copy_from_slice(&new);
        self.born = born;
        self.removals += u64::from(!gone.is_empty() || !new.is_empty());
        Ok(rows)
    }

    /// Puts the rows that [`Self::take_ids`] added in their places.
    pub fn sort_by_id(&mut self) -> Result<(), TooLong> {
        if self.ids.is_sorted() {
            return Ok(());
        }
        // A stable sort merges the two rising runs in one pass.
        let mut order = Vec::from_iter(0..self.len() as u32);
        order.sort_by_key(|&row| self.ids[row as usize]);
        let rows = || order.iter().map(|&row| row as usize);
        for arrays in &mut self.arrays {
            let parts = 0..arrays.ty().components().len();
            let column = |part| {
                rows().flat_map(|row| &arrays.column(part)[arrays.range(row)]).copied().collect()
            };
            let layout = Arrays::of_lengths(rows().map(|row| arrays.range(row).len() as u32))?;
            *arrays = layout.holding(arrays.ty(), parts.map(column).collect());
        }
        self.ids = rows().map(|row| self.ids[row]).collect();
        let mut sorted = Vec::new();
        for column in &mut self.columns {
            sorted.clear();
            sorted.extend(rows().map(|row| column[row]));
            column.copy_from_slice(&sorted);
        }
        self.removals += 1;
        Ok(())
    }

    /// Replaces every particle's array, if the cloud has the attribute with that type.
    pub fn set_arrays(&mut self, name: &str, arrays: Arrays) {
        assert_eq!(arrays.rows(), self.len());
        let is_it = |(known, ty): &(String, _)| known == name && *ty == arrays.ty();
        if let Some(index) = self.layout.arrays.iter().position(is_it) {
            self.arrays[index] = arrays;
        }
    }
}
