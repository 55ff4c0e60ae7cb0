//! One component of one attribute, for every particle.

use std::collections::TryReserveError;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU32;

use bytemuck::{Pod, Zeroable};

/// Vector loops work in whole blocks of this many lanes, so they may run this far past the end.
pub const BLOCK: usize = 64;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u32; 16]);

/// 32-bit words, aligned to a cache line. If there are any, at least [`BLOCK`] spare ones follow.
#[derive(Clone, Debug, Default)]
pub struct Column {
    lines: Vec<Line>,
    len: usize,
}

/// The system refused the memory.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("there is not enough memory for {0} particles")]
pub struct OutOfMemory(pub usize);

impl From<OutOfMemory> for String {
    fn from(error: OutOfMemory) -> Self {
        error.to_string()
    }
}

impl Column {
    pub(crate) fn of(words: &[u32]) -> Result<Self, OutOfMemory> {
        let mut column = Self::default();
        column.set_len(words.len())?;
        column.copy_from_slice(words);
        Ok(column)
    }

    /// Changes the length. Words that this adds have no particular value.
    #[inline]
    pub fn set_len(&mut self, len: usize) -> Result<(), OutOfMemory> {
        let lines = (len + BLOCK).div_ceil(16);
        if lines > self.lines.len() {
            self.grow(lines).map_err(|_| OutOfMemory(len))?;
        }
        self.len = len;
        Ok(())
    }

    /// The words that it has memory for.
    pub(crate) fn capacity(&self) -> usize {
        self.lines.capacity() * 16
    }

    #[cold]
    fn grow(&mut self, lines: usize) -> Result<(), TryReserveError> {
        self.lines.try_reserve(lines - self.lines.len())?;
        self.lines.resize(lines, Line::zeroed());
        Ok(())
    }

    pub fn resize(&mut self, len: usize, fill: u32) -> Result<(), OutOfMemory> {
        let old = self.len.min(len);
        self.set_len(len)?;
        self[old..].fill(fill);
        Ok(())
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lines)
    }

    /// The words, and the spare ones after them.
    #[inline]
    pub fn padded(&self) -> &[u32] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline]
    pub fn padded_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    /// The words, for several threads to write in any order.
    #[allow(unsafe_code)]
    pub fn shared(&mut self) -> &[AtomicU32] {
        // SAFETY: an `AtomicU32` is laid out as a `u32`, the words are aligned to their size, and
        // nothing else can reach them while they are borrowed.
        unsafe { &*(std::ptr::from_mut::<[u32]>(self) as *const [AtomicU32]) }
    }
}

impl Deref for Column {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.padded()[..self.len]
    }
}

impl DerefMut for Column {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u32] {
        let len = self.len;
        &mut self.padded_mut()[..len]
    }
}

impl serde::Serialize for Column {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        super::packed::serialize(self, to)
    }
}

impl<'a> serde::Deserialize<'a> for Column {
    fn deserialize<D: serde::Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        let words: Vec<u32> = super::packed::deserialize::<u32, _, _>(from)?;
        Self::of(&words).map_err(serde::de::Error::custom)
    }
}
