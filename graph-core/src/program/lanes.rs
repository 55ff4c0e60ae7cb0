//! What a kernel sees of a chunk.
#![expect(unsafe_code)]

use std::marker::PhantomData;

use super::{Answer, Call, Component, Gives, Kernel, Supply, Takes};
use crate::base::Resource;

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

/// A call's slots. Resources are listed apart from the other arguments.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    arguments: &'a [u32],
    results: &'a [u32],
    live: Option<u32>,
    held: &'a [usize],
    slots: &'a [Pointer],
    resources: &'a [Option<Resource>],
    len: usize,
}

impl<'a> Chunk<'a> {
    /// # Safety
    ///
    /// Each slot of the call must hold `len` lanes that nothing else writes meanwhile, and its
    /// results must differ from each other and from its arguments.
    pub unsafe fn new(
        call: &'a Call<u32>,
        slots: &'a [Pointer],
        resources: &'a [Option<Resource>],
        len: usize,
    ) -> Self {
        let Call { arguments, results, live, resources: held, .. } = call;
        Self { arguments, results, live: *live, held, slots, resources, len }
    }

    #[inline(always)]
    pub fn live(&self) -> &'a [u32] {
        self.live.map_or(&ALL_LIVE[..self.len], |slot| self.read(slot))
    }

    #[inline(always)]
    fn read(&self, slot: u32) -> &'a [u32] {
        // SAFETY: an argument is a register or a column, which holds `len` lanes, and nothing
        // writes it during the call: results have registers of their own.
        unsafe { std::slice::from_raw_parts(self.slots[slot as usize].start, self.len) }
    }
}

impl Component for &[u32] {
    #[inline(always)]
    fn word(self, lane: usize) -> u32 {
        self[lane]
    }
}

impl<'a> Supply<'a> for Chunk<'a> {
    type Component = &'a [u32];

    #[inline(always)]
    fn component(&mut self) -> &'a [u32] {
        let slot = *self.arguments.split_off_first().expect("the signature has a value here");
        self.read(slot)
    }

    #[inline]
    fn resource(&mut self) -> &'a Resource {
        let slot = *self.held.split_off_first().expect("the signature has a resource here");
        self.resources[slot].as_ref().expect("resources are built before their users run")
    }
}

struct Results<'a>(Chunk<'a>);

impl<'a> Iterator for Results<'a> {
    type Item = &'a mut [u32];

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let start = self.0.slots[*self.0.results.split_off_first()? as usize].start;
        // SAFETY: each result is a different register, and is handed out once.
        Some(unsafe { std::slice::from_raw_parts_mut(start, self.0.len) })
    }
}

/// One chunk of a kernel's arguments and results: from 1 to [`CHUNK`] lanes.
pub struct Lanes<'a, K>(Chunk<'a>, PhantomData<K>);

/// The plain values that one lane has for the handles `T`.
pub type Lane<'a, T> = <T as Takes>::Plain<'a, &'a [u32]>;
type Columns<'a, T> = <T as Takes>::Columns<'a, &'a [u32]>;

impl<'a, K: Kernel> Lanes<'a, K> {
    /// The chunk stays borrowed, so nothing else can reach its results.
    #[inline(always)]
    pub(super) fn new(chunk: &'a mut Chunk) -> Self {
        Self(*chunk, PhantomData)
    }

    /// Non-zero for the lanes whose results are used. The others may hold any arguments.
    #[inline(always)]
    pub fn live(&self) -> &'a [u32] {
        self.0.live()
    }

    /// Whole columns of arguments, and room for the results. Every live lane must be written.
    #[inline(always)]
    pub fn columns(self) -> (Columns<'a, K::Takes>, <K::Gives as Gives>::Room<'a>) {
        (K::Takes::columns(&mut { self.0 }), K::Gives::room(&mut Results(self.0)))
    }

    #[inline(always)]
    pub fn each_live(self, mut answer: impl FnMut(Lane<'a, K::Takes>) -> Answer<K::Gives>) {
        let (len, live, (columns, mut room)) = (self.0.len, self.live(), self.columns());
        for lane in (0..len).filter(|&lane| live[lane] != 0) {
            K::Gives::store(&mut room, lane, answer(K::Takes::at(&columns, lane)));
        }
    }

    /// Answers the other lanes too, in a loop that vectorises if `answer` does.
    #[inline(always)]
    pub fn each(self, mut answer: impl FnMut(Lane<'a, K::Takes>) -> Answer<K::Gives>) {
        let (len, (columns, mut room)) = (self.0.len, self.columns());
        for lane in 0..len {
            K::Gives::store(&mut room, lane, answer(K::Takes::at(&columns, lane)));
        }
    }
}
