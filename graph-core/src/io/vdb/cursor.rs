//! Reads little-endian numbers, texts and masks, and never past the end.

use std::borrow::Cow;

use glam::{DVec3, IVec3};

use crate::io::error::{ReadError, Result};

pub fn damaged(what: &str) -> ReadError {
    ReadError::new(format_args!("it is damaged: {what}"))
}

/// What is left to read.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| "it is cut short, or damaged".into())
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N).map(|bytes| std::array::from_fn(|at| bytes[at]))
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn word(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn count(&mut self) -> Result<usize> {
        self.word().map(|count| count as usize)
    }

    pub fn long(&mut self) -> Result<i64> {
        self.array().map(i64::from_le_bytes)
    }

    pub fn double(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    pub fn vector(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.double()?, self.double()?, self.double()?))
    }

    pub fn voxel(&mut self) -> Result<IVec3> {
        Ok(IVec3::new(self.word()? as i32, self.word()? as i32, self.word()? as i32))
    }

    /// Bytes that follow their count.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        self.count().and_then(|count| self.take(count))
    }

    pub fn text(&mut self) -> Result<Cow<'a, str>> {
        self.counted().map(String::from_utf8_lossy)
    }

    pub fn mask(&mut self, entries: usize) -> Result<Mask<'a>> {
        self.take(entries / 8).map(Mask)
    }
}

/// A bit for each entry of a node.
#[derive(Clone, Copy)]
pub struct Mask<'a>(&'a [u8]);

impl Mask<'_> {
    #[inline]
    pub fn has(self, entry: usize) -> bool {
        self.0[entry / 8] >> (entry % 8) & 1 != 0
    }

    pub fn count(self) -> usize {
        self.0.iter().map(|byte| byte.count_ones() as usize).sum()
    }

    pub fn entries(self) -> impl Iterator<Item = usize> {
        let bytes = self.0.iter().enumerate().filter(|(_, byte)| **byte != 0);
        bytes.flat_map(|(at, _)| 8 * at..8 * at + 8).filter(move |&entry| self.has(entry))
    }
}
