//! Gives each particle a place in the textures, which it keeps for as long as it lives.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(super) struct Slots {
    /// By id.
    taken: BTreeMap<u64, u32>,
    /// Plain ones, and those of mirror images, whose triangles wind the other way.
    free: [BTreeSet<u32>; 2],
    /// Those that were left in this frame. They stay empty for it, so that a shader that blends
    /// between frames never carries one particle over into another.
    resting: Vec<u32>,
    /// By slot.
    pub is_mirrored: Vec<bool>,
}

impl Slots {
    /// Call once at the start of each frame.
    pub fn keep(&mut self, is_alive: impl Fn(u64) -> bool) {
        for slot in self.resting.drain(..) {
            self.free[usize::from(self.is_mirrored[slot as usize])].insert(slot);
        }
        let gone = self.taken.extract_if(.., |&id, _| !is_alive(id));
        self.resting.extend(gone.map(|(_, slot)| slot));
    }

    pub fn of(&mut self, id: u64, is_mirrored: bool) -> u32 {
        *self.taken.entry(id).or_insert_with(|| {
            self.free[usize::from(is_mirrored)].pop_first().unwrap_or_else(|| {
                self.is_mirrored.push(is_mirrored);
                self.is_mirrored.len() as u32 - 1
            })
        })
    }
}
