//! Numbers, and the compressed lists that the binary format is made of.

use std::borrow::Cow;

use crate::base::{limits, memory};
use crate::io::error::{Result, refuse};
use crate::io::parts::{Parts, cut_short};

/// The most that LZ4 can make of one byte.
const LZ4_GAIN: u64 = 255;
/// Items in one list.
const LONGEST: u64 = 4 * limits::TRIANGLES as u64;

pub struct Cursor<'a> {
    pub parts: &'a Parts,
    pub at: u64,
}

impl<'a> Cursor<'a> {
    /// So many things of so many bytes.
    pub fn bytes(&mut self, count: u64, each: u64) -> Result<Cow<'a, [u8]>> {
        let bytes = self.parts.get(self.at, count.checked_mul(each).ok_or_else(cut_short)?)?;
        self.at += bytes.len() as u64;
        Ok(bytes)
    }

    /// A number of at most eight bytes, with no sign.
    pub fn unsigned(&mut self, bytes: u64) -> Result<u64> {
        Ok(unsigned(&self.bytes(1, bytes)?))
    }

    pub fn count(&mut self) -> Result<u64> {
        self.unsigned(8)
    }

    /// Follows an offset, which counts from its own place.
    pub fn jump(&mut self) -> Result<()> {
        self.at = self.at.wrapping_add(self.count()?);
        Ok(())
    }

    /// A size, and that many bytes of LZ4, which give at most `most`.
    pub fn decompressed(&mut self, most: u64) -> Result<Vec<u8>> {
        let size = self.count()?;
        let bytes = self.bytes(size, 1)?;
        let most = usize::try_from(most.min(size * LZ4_GAIN)).unwrap_or(usize::MAX);
        memory::ask(most, 1)?;
        let (mut all, mut length) = (vec![0; most], 0);
        let (&chunks, mut rest) = bytes.split_first().ok_or_else(cut_short)?;
        for _ in 0..chunks.max(1) {
            let size = if chunks == 0 { Some(rest.len()) } else { size_of_chunk(&mut rest) };
            let chunk = size.and_then(|size| rest.split_off(..size)).ok_or_else(cut_short)?;
            let made = lz4_flex::block::decompress_into(chunk, &mut all[length..]);
            length += made.map_err(|_| cut_short())?;
        }
        all.truncate(length);
        Ok(all)
    }

    /// Signed integers of `width` bytes. The file has the commonest step from one to the next, two
    /// bits for each that say how long its own step is, and then those steps.
    pub fn integers(&mut self, count: u64, width: usize) -> Result<Vec<i64>> {
        if count > LONGEST {
            refuse!("a list in it has {count} items, and the limit is {LONGEST}");
        }
        let bytes = self.decompressed((count + 1) * width as u64 + count.div_ceil(4))?;
        let (count, mut rest) = (count as usize, &bytes[..]);
        if count == 0 {
            return Ok(Vec::new());
        }
        let common = signed(rest.split_off(..width).ok_or_else(cut_short)?);
        let codes = rest.split_off(..count.div_ceil(4)).ok_or_else(cut_short)?;
        memory::ask(count, 8)?;
        let (mut all, mut last, spare) = (Vec::with_capacity(count), 0_i64, 64 - 8 * width);
        for at in 0..count {
            let step = match codes[at / 4] >> (at % 4 * 2) & 3 {
                0 => common,
                code => signed(rest.split_off(..width >> (3 - code)).ok_or_else(cut_short)?),
            };
            last = last.wrapping_add(step) << spare >> spare;
            all.push(last);
        }
        Ok(all)
    }
}

fn size_of_chunk(bytes: &mut &[u8]) -> Option<usize> {
    bytes.split_off(..4).map(|size| unsigned(size) as usize)
}

#[inline]
pub fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// From one to eight bytes.
#[inline]
pub fn signed(bytes: &[u8]) -> i64 {
    let spare = 64 - 8 * bytes.len();
    (unsigned(bytes) as i64) << spare >> spare
}

/// The item that a number from the file stands for.
pub fn item<T>(all: &[T], index: impl TryInto<usize>) -> Result<&T> {
    index.try_into().ok().and_then(|index| all.get(index)).ok_or_else(cut_short)
}
