//! Ids in, rows out, in a time that does not grow with the cloud.

use super::{Kernel, Lanes, Shared};
use crate::base::simd::vectorised;
use crate::ir::Int;

/// Finds rows by the low 32 bits of their ids, which is all that a reference holds.
#[derive(Default, serde::Deserialize, serde::Serialize)]
pub struct Directory {
    /// Rows before this are so old that a later particle has their 32 bits.
    first_row: u32,
    first_id: u32,
    /// By row from the first: the id, less the first. Empty if no id is missing.
    offsets: Vec<u32>,
    len: u32,
    /// Where each stretch of `1 << shift` ids starts among the offsets, and the last one ends.
    starts: Vec<u32>,
    shift: u32,
}

impl Directory {
    /// `ids` rise.
    pub fn new(all: &[u64]) -> Self {
        let Some(&last) = all.last() else { return Self::default() };
        let first_row = all.partition_point(|&id| last - id >= u64::from(u32::MAX));
        let ids = &all[first_row..];
        let (first_row, first_id, len) = (first_row as u32, ids[0] as u32, ids.len() as u32);
        let dense = Self { first_row, first_id, len, ..Self::default() };
        let span = last - ids[0];
        if span < u64::from(len) {
            return dense;
        }
        let shift = (span / (4 * u64::from(len))).checked_ilog2().map_or(0, |log| log + 1);
        let offsets: Vec<u32> = ids.iter().map(|id| (id - ids[0]) as u32).collect();
        let mut starts = vec![0; (span >> shift) as usize + 2];
        offsets.iter().for_each(|offset| starts[(offset >> shift) as usize + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        Self { offsets, starts, shift, ..dense }
    }

    /// -1 if there is no such particle.
    #[inline(always)]
    pub fn row(&self, id: i32) -> i32 {
        if self.offsets.is_empty() {
            return self.row_if_dense(id);
        }
        let place = self.search((id as u32).wrapping_sub(self.first_id));
        place.filter(|_| id != -1).map_or(-1, |place| (place + self.first_row) as i32)
    }

    #[inline(always)]
    fn row_if_dense(&self, id: i32) -> i32 {
        let place = (id as u32).wrapping_sub(self.first_id);
        if (place < self.len) & (id != -1) { place.wrapping_add(self.first_row) as i32 } else { -1 }
    }

    #[inline(always)]
    fn search(&self, offset: u32) -> Option<u32> {
        let &[start, end] = self.starts.get((offset >> self.shift) as usize..)?.first_chunk()?;
        if self.shift == 0 {
            return (start < end).then_some(start);
        }
        Some(start + self.offsets[start as usize..end as usize].binary_search(&offset).ok()? as u32)
    }

    /// What a reference to the particle in a row holds.
    pub fn id(&self, row: u32) -> i32 {
        let Some(place) = row.checked_sub(self.first_row) else { return -1 };
        self.first_id.wrapping_add(*self.offsets.get(place as usize).unwrap_or(&place)) as i32
    }
}

#[derive(Hash)]
pub(crate) struct Find;

impl Kernel for Find {
    type Takes = (Shared<Directory>, Int);
    type Gives = Int;

    fn run(&self, lanes: Lanes<Self>) {
        let ((directory, [ids]), [rows]) = lanes.columns();
        let (directory, each) = (&*directory, rows.iter_mut().zip(ids));
        match directory.offsets.is_empty() {
            true => vectorised!(_ => for (row, &id) in each {
                *row = directory.row_if_dense(id as i32) as u32;
            }),
            false => each.for_each(|(row, &id)| *row = directory.row(id as i32) as u32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_scan_however_the_ids_are_spread() {
        let ancient = [3, 1 << 32, (1 << 32) + 3, (1 << 32) + 9];
        for ids in [&[][..], &[4, 5, 6], &[1, 2, 4, 7], &[0, 90, 91, 92, 300], &ancient] {
            let directory = Directory::new(ids);
            for id in -2..400 {
                let row = ids.iter().rposition(|&own| own as i32 == id);
                assert_eq!(directory.row(id), row.map_or(-1, |row| row as i32), "{id} in {ids:?}");
                assert!(row.is_none_or(|row| directory.id(row as u32) == id));
            }
        }
    }
}
