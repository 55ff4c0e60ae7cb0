//! Contacts, in batches that threads can solve at the same time.
//!
//! The slots are cut into blocks, each with the contacts that lie within it. The few between two
//! blocks are the seam, which one thread solves first. The cuts follow from the number of balls
//! alone, so no thread count changes a result.

use std::ops::{Add, Mul, Sub};

use floe_graph_core::base::OutOfMemory;
use floe_graph_core::base::threads::each_in_stretches;
use floe_graph_core::cpu::SlotPairs;
use glam::Vec4;

use super::blows::Blow;
use super::memory::Spilt;

/// More blocks would make the seam of a heap in 3D the greater part.
const MOST_BLOCKS: usize = 16;
const LEAST_BLOCK: usize = 512;

#[derive(Clone, Copy, Default)]
pub struct Contact {
    /// The normal from the first to the second, and then the gap, which is below 0 in an overlap.
    pub along: Vec4,
    pub slots: [u32; 2],
    /// The second's share of any change between them: 0 or 1 if only one of them yields.
    pub second: f32,
    /// The closing speed that pressure has taken away.
    pub pressure: f32,
}

impl Contact {
    #[inline(always)]
    pub fn gap(&self) -> f32 {
        self.along.w
    }

    /// The places of the two in a list that starts at slot `first`.
    #[inline(always)]
    pub fn both(&self, first: usize) -> [usize; 2] {
        [self.slots[0] as usize - first, self.slots[1] as usize - first]
    }

    #[inline(always)]
    pub fn sum(&self, by_slot: &[f32]) -> f32 {
        by_slot[self.slots[0] as usize] + by_slot[self.slots[1] as usize]
    }

    /// Two vectors of theirs, once `change` is taken from the first less the second.
    #[inline(always)]
    pub fn shared<V>(&self, [one, two]: [V; 2], change: V) -> [V; 2]
    where
        V: Copy + Add<Output = V> + Sub<Output = V> + Mul<f32, Output = V>,
    {
        [one - change * (1.0 - self.second), two + change * self.second]
    }
}

/// A surface that a ball lies on.
pub struct Support {
    pub slot: usize,
    /// Which of the ball's it is.
    pub number: usize,
    pub normal: Vec4,
    pub speed: f32,
    pub pressure: f32,
    /// With how much of that the ball goes on pressing on it, so that it is found again.
    pub weight: f32,
}

impl Support {
    pub fn load(&self) -> Vec4 {
        self.normal * -self.weight
    }
}

#[derive(Default)]
#[repr(align(128))]
pub struct Batch {
    /// The slots that are its own: none for the seam.
    pub first: usize,
    pub len: usize,
    pub contacts: Vec<Contact>,
    /// By contact, the sliding that friction has taken away.
    pub grips: Vec<Vec4>,
    pub supports: Vec<Support>,
    /// What it hands on, to be merged with that of the others.
    pub crossing: Vec<Contact>,
    pub blows: Vec<Blow>,
    pub spilt: Vec<Spilt>,
    pub sums: [f64; 2],
    pub is_done: bool,
    pub failure: Option<OutOfMemory>,
    pub pairs: SlotPairs,
}

#[derive(Default)]
pub struct Batches {
    pub seam: Batch,
    pub blocks: Vec<Batch>,
    /// Room for a mark on each slot.
    pub marks: Vec<bool>,
    /// Slots in a block.
    len: usize,
    threads: usize,
}

impl Batches {
    pub fn cut(&mut self, slots: usize, threads: usize) {
        // A power of two shares out evenly.
        let count = 1 << (slots / LEAST_BLOCK).clamp(1, MOST_BLOCKS).ilog2();
        (self.len, self.threads) = (slots.div_ceil(count).max(1), threads);
        self.blocks.resize_with(slots.div_ceil(self.len), Batch::default);
        for (block, first) in self.blocks.iter_mut().zip((0..).step_by(self.len)) {
            (block.first, block.len) = (first, self.len.min(slots - first));
        }
    }

    /// The blocks, and then the seam.
    pub fn all(&self) -> impl Iterator<Item = &Batch> {
        self.blocks.iter().chain([&self.seam])
    }

    /// One of [`Self::all`].
    pub fn get_mut(&mut self, index: usize) -> &mut Batch {
        self.blocks.get_mut(index).unwrap_or(&mut self.seam)
    }

    /// Runs `work` for each block, and fails if any does.
    pub fn try_each_block(
        &mut self,
        work: impl Fn(&mut Batch) -> Result<(), OutOfMemory> + Sync,
    ) -> Result<(), OutOfMemory> {
        each_in_stretches(self.threads, self.blocks.iter_mut(), |block| {
            block.failure = work(block).err()
        });
        self.blocks.iter().find_map(|block| block.failure).map_or(Ok(()), Err)
    }

    /// Runs `work` for each block, with its part of a list by slot.
    pub fn each_block<T: Send>(
        &mut self,
        all: &mut [T],
        work: impl Fn(&mut Batch, &mut [T]) + Sync,
    ) {
        let blocks = self.blocks.iter_mut().zip(all.chunks_mut(self.len));
        each_in_stretches(self.threads, blocks, |(block, own)| work(block, own));
    }

    /// The same, after the seam with the whole list.
    pub fn each<T: Send>(&mut self, all: &mut [T], work: impl Fn(&mut Batch, &mut [T]) + Sync) {
        work(&mut self.seam, all);
        self.each_block(all, work);
    }
}

/// The numbers below `len`, from four stretches in turn. Contacts that stand side by side mostly
/// share a ball, so in their own order each would wait for the one before.
#[inline(always)]
pub fn interleaved(len: usize, mut visit: impl FnMut(usize)) {
    let (stretch, mut index) = (len.div_ceil(4), 0);
    let mut round = 0;
    for _ in 0..len {
        visit(index);
        index += stretch;
        if index >= len {
            round += 1;
            index = round;
        }
    }
}
