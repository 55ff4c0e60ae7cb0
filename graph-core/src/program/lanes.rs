//! What a kernel sees of a chunk.
#![expect(unsafe_code)]

use std::any::Any;

use super::Call;
use crate::base::{Resource, Word};

/// The most lanes that a kernel gets at once.
pub const CHUNK: usize = 256;

static ALL_LIVE: [u32; CHUNK] = [u32::MAX; CHUNK];

/// Where a slot's lanes start. Lane `i` of a block at `b` is at `start + (b & stride) + i`, so
/// that one block serves for a per-step value.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Pointer {
    pub start: *mut u32,
    pub stride: usize,
}

/// One chunk of a kernel's arguments and results. Resources are numbered apart from the other
/// arguments, each in the order that the node passed them.
pub struct Lanes<'a> {
    call: &'a Call<u32>,
    slots: &'a [Pointer],
    resources: &'a [Option<Resource>],
    len: usize,
}

impl<'a> Lanes<'a> {
    /// # Safety
    ///
    /// Each slot of the call must hold `len` lanes that nothing else writes meanwhile, and its
    /// results must differ from each other and from its arguments.
    pub(crate) unsafe fn new(
        call: &'a Call<u32>,
        slots: &'a [Pointer],
        resources: &'a [Option<Resource>],
        len: usize,
    ) -> Self {
        Self { call, slots, resources, len }
    }

    /// From 1 to [`CHUNK`].
    pub fn count(&self) -> usize {
        self.len
    }

    fn read(&self, slot: u32) -> &'a [u32] {
        // SAFETY: an argument is a register or a column, which holds `len` lanes, and nothing
        // writes it during the call: results have registers of their own.
        unsafe { std::slice::from_raw_parts(self.slots[slot as usize].start, self.len) }
    }

    /// Non-zero for the lanes whose results are used. The others may hold any arguments.
    pub fn live(&self) -> &'a [u32] {
        self.call.live.map_or(&ALL_LIVE[..self.len], |slot| self.read(slot))
    }

    /// As `f32`, `i32` or `u32`.
    pub fn argument<T: Word + bytemuck::Pod>(&self, index: usize) -> &'a [T] {
        bytemuck::cast_slice(self.read(self.call.arguments[index]))
    }

    /// The three arguments from `index` on.
    pub fn vector(&self, index: usize) -> [&'a [f32]; 3] {
        std::array::from_fn(|i| self.argument(index + i))
    }

    pub fn resource<T: Any>(&self, index: usize) -> &'a T {
        Resource::expect(&self.resources[self.call.resources[index]])
    }

    /// All `N` results, as `f32`, `i32` or `u32`; `bytemuck::cast_slice_mut` changes one's type.
    /// The kernel must write every live lane.
    pub fn results<T: Word + bytemuck::Pod, const N: usize>(&mut self) -> [&mut [T]; N] {
        assert_eq!(N, self.call.results.len());
        std::array::from_fn(|index| {
            let start = self.slots[self.call.results[index] as usize].start;
            // SAFETY: each result is a different register, and `self` is borrowed meanwhile.
            bytemuck::cast_slice_mut(unsafe { std::slice::from_raw_parts_mut(start, self.len) })
        })
    }

    /// Stores the `N` result words that `answer` gives for each live lane.
    #[inline]
    pub fn each_live<const N: usize>(&mut self, mut answer: impl FnMut(usize) -> [u32; N]) {
        let live = &self.live()[..self.count()];
        let mut results = self.results::<u32, N>().map(|result| &mut result[..live.len()]);
        for lane in (0..live.len()).filter(|&lane| live[lane] != 0) {
            results.iter_mut().zip(answer(lane)).for_each(|(result, word)| result[lane] = word);
        }
    }
}
