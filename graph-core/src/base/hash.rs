//! Hashes whose values are part of results, and so may never change: hence our own.

use fearless_simd::Simd;

pub(crate) const SCRAMBLE: [u32; 2] = [0x7feb_352d, 0x846c_a68b];
pub(crate) const PAIR: [u32; 2] = [0x9e37_79b1, 0x5bd1_e995];

/// Scrambles 32 bits, one to one.
#[inline(always)]
pub fn scramble(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(SCRAMBLE[0]);
    x = (x ^ (x >> 15)).wrapping_mul(SCRAMBLE[1]);
    x ^ (x >> 16)
}

/// The same for each lane.
#[inline(always)]
pub fn scramble_each<S: Simd>(mut x: S::u32s) -> S::u32s {
    x = (x ^ (x >> 16)) * SCRAMBLE[0];
    x = (x ^ (x >> 15)) * SCRAMBLE[1];
    x ^ (x >> 16)
}

/// Hashes two words. For a fixed `b` it is one to one in `a`.
#[inline(always)]
pub fn pair(a: u32, b: u32) -> u32 {
    scramble(a.wrapping_mul(PAIR[0]).wrapping_add(b) ^ PAIR[1])
}

pub fn text(text: &str) -> u32 {
    text.bytes().fold(0, |hash, byte| pair(hash, byte.into()))
}

/// A running 64-bit digest. It detects change; it does not resist an attacker.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digest(u64);

impl Digest {
    pub fn of(bytes: &[u8]) -> u64 {
        let mut digest = Self::default();
        digest.bytes(bytes);
        digest.finish()
    }
    #[inline]
    pub fn word(&mut self, word: u64) {
        let x = (self.0 ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        self.0 = x ^ (x >> 27);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u64);
        for piece in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..piece.len()].copy_from_slice(piece);
            self.word(u64::from_le_bytes(word));
        }
    }

    /// Adds a long column, in several strands that the processor can work on at once.
    pub(crate) fn column(&mut self, words: &[u32]) {
        let (mut strands, (blocks, rest)) = ([Self::default(); 8], words.as_chunks::<16>());
        for block in blocks {
            for (strand, &[low, high]) in strands.iter_mut().zip(block.as_chunks().0) {
                strand.word(u64::from(high) << 32 | u64::from(low));
            }
        }
        strands.into_iter().for_each(|strand| self.word(strand.0));
        self.bytes(bytemuck::cast_slice(rest));
    }

    pub fn finish(self) -> u64 {
        self.0
    }
}
