//! The pressures of the last step, by the slots that the balls had then.

use floe_graph_core::base::OutOfMemory;
use floe_graph_core::base::threads::for_each;
use floe_graph_core::geometry::prefetch;

use super::batches::{Batch, Batches};
use super::{NOWHERE, ROWS, SUPPORTS, fit};

/// A ball's contacts with some of those in later slots. No later slot is 0, so that stands for none.
#[derive(Clone, Copy, Default, serde::Deserialize, serde::Serialize)]
#[repr(align(32))]
struct Held {
    others: [u32; 4],
    pressures: [f32; 4],
}

/// A contact that [`Held`] has no room for.
pub type Spilt = ([u32; 2], f32);

#[derive(Clone, Default, serde::Deserialize, serde::Serialize)]
pub struct Memory {
    /// By row.
    ids: Vec<u64>,
    slots: Vec<u32>,
    /// By slot. The second is empty if nothing leans.
    held: Vec<Held>,
    leaning: Vec<[f32; SUPPORTS]>,
    /// In order.
    spilt: Vec<Spilt>,
    #[serde(skip)]
    spare: Spare,
}

/// Room for the next ids and slots, which a copy does without.
#[derive(Default)]
struct Spare(Vec<u64>, Vec<u32>);

impl Clone for Spare {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Memory {
    pub fn bytes(&self) -> usize {
        let Self { ids, slots, held, leaning, spilt, .. } = self;
        let by_row = size_of_val(&**ids) + size_of_val(&**slots);
        by_row + size_of_val(&**held) + size_of_val(&**leaning) + size_of_val(&**spilt)
    }

    /// By row, since [`Self::place`].
    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// Starts a step with the particles that there are now, and gives the slot that each had.
    pub fn follow(&mut self, ids: &[u64], threads: usize) -> Result<&[u32], OutOfMemory> {
        let Self { ids: known, slots, spare: Spare(next_ids, next_slots), .. } = self;
        fit(next_ids, ids.len())?;
        fit(next_slots, ids.len())?;
        let pieces = next_ids.chunks_mut(ROWS).zip(next_slots.chunks_mut(ROWS));
        for_each(threads, pieces.zip(ids.chunks(ROWS)), |((copy, found), ids)| {
            copy.copy_from_slice(ids);
            let from = known.partition_point(|&id| id < ids[0]);
            let (known, slots, mut row) = (&known[from..], &slots[from..known.len()], 0);
            for (found, ids) in found.chunks_mut(64).zip(ids.chunks(64)) {
                if known[row..].starts_with(ids) {
                    found.copy_from_slice(&slots[row..][..ids.len()]);
                    row += ids.len();
                    continue;
                }
                for (found, &id) in found.iter_mut().zip(ids) {
                    while row < known.len() && known[row] < id {
                        row += 1;
                    }
                    *found = NOWHERE;
                    if row < known.len() && known[row] == id {
                        (*found, row) = (slots[row], row + 1);
                    }
                }
            }
        });
        std::mem::swap(known, next_ids);
        std::mem::swap(slots, next_slots);
        Ok(slots)
    }

    /// Notes this step's slots, given the row of each.
    pub fn place(&mut self, rows: &[u32]) {
        if rows.len() < self.slots.len() {
            self.slots.fill(NOWHERE);
        }
        (0..).zip(rows).for_each(|(slot, &row)| self.slots[row as usize] = slot);
    }

    /// Has what some balls hold brought into the cache.
    pub fn expect(&self, slots: &[u32]) {
        slots.iter().filter_map(|&slot| self.held.get(slot as usize)).for_each(prefetch);
    }

    #[inline(always)]
    pub fn pressure(&self, a: u32, b: u32) -> f32 {
        let (own, other) = (a.min(b), a.max(b));
        let Some(Held { others, pressures }) = self.held.get(own as usize) else { return 0.0 };
        let mut bits = 0;
        for (&known, pressure) in others.iter().zip(pressures) {
            bits |= pressure.to_bits() & u32::from(known == other).wrapping_neg();
        }
        if others[3] != 0 && !others.contains(&other) {
            let found = self.spilt.binary_search_by_key(&[own, other], |spilt| spilt.0);
            return found.map_or(0.0, |at| self.spilt[at].1);
        }
        f32::from_bits(bits)
    }

    pub fn leaning(&self, slot: u32, number: usize) -> f32 {
        self.leaning.get(slot as usize).map_or(0.0, |pressures| pressures[number])
    }

    /// Takes the pressures from the contacts and supports of `count` balls, and leaves them 0.
    pub fn keep(&mut self, batches: &mut Batches, count: usize) -> Result<(), OutOfMemory> {
        fit(&mut self.held, count)?;
        batches.each_block(&mut self.held, hold);
        hold(&mut batches.seam, &mut self.held);
        self.spilt.clear();
        self.spilt.extend(batches.all().flat_map(|batch| &batch.spilt));
        self.spilt.sort_unstable_by_key(|spilt| spilt.0);

        self.leaning.clear();
        for support in batches.blocks.iter_mut().flat_map(|block| &mut block.supports) {
            fit(&mut self.leaning, count)?;
            self.leaning[support.slot][support.number] = std::mem::take(&mut support.pressure);
        }
        Ok(())
    }
}

fn hold(batch: &mut Batch, held: &mut [Held]) {
    held[..batch.len].fill(Held::default());
    batch.spilt.clear();
    for contact in &mut batch.contacts {
        let [a, b] = contact.slots;
        let (own, other) = (a.min(b), a.max(b));
        let Held { others, pressures } = &mut held[own as usize - batch.first];
        if pressures[3] > 0.0 {
            batch.spilt.push(([own, others[3]], pressures[3]));
        }
        *others = [other, others[0], others[1], others[2]];
        let pressure = std::mem::take(&mut contact.pressure);
        *pressures = [pressure, pressures[0], pressures[1], pressures[2]];
    }
}
