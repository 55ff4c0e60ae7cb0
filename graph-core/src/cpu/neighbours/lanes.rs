//! The vectors that a search works in.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};

use crate::base::simd::vectorised;
use crate::program::Words;

/// Lanes in a vector, other than in a distance test. It fixes the order of sums, so it is the same on every processor.
pub(super) const WIDTH: usize = 8;

#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S) -> u32x8<S> {
    u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7])
}

/// The first `count` lanes; `count` is below 2³¹.
#[inline(always)]
pub(super) fn first<S: Simd>(simd: S, count: u32) -> mask32x8<S> {
    lanes(simd).bitcast::<i32x8<S>>().simd_lt(count as i32)
}

#[inline(always)]
pub(super) fn count<S: Simd>(mask: mask32x8<S>) -> usize {
    mask.to_bitmask().count_ones() as usize
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u32], at: usize) -> u32x8<S> {
    u32x8::from_slice(simd, &words[at..at + WIDTH])
}

#[inline(always)]
pub(super) fn store<S: Simd>(vector: u32x8<S>, words: &mut [u32], at: usize) {
    vector.store_slice(&mut words[at..at + WIDTH]);
}

/// Like [`load`], with zeros past the end.
#[inline(always)]
pub(super) fn read<S: Simd>(simd: S, words: Words, at: usize) -> u32x8<S> {
    #[cold]
    fn padded(rest: &[u32]) -> [u32; WIDTH] {
        std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0))
    }
    match words {
        Words::One(word) => u32x8::splat(simd, word),
        Words::Each(words) => match words[at..].first_chunk::<WIDTH>() {
            Some(whole) => u32x8::from_slice(simd, whole),
            None => u32x8::from_slice(simd, &padded(&words[at..])),
        },
    }
}

#[inline(always)]
pub(super) fn floats<S: Simd>(words: u32x8<S>) -> f32x8<S> {
    words.bitcast()
}

/// The bits that are set in any of them.
#[inline(always)]
pub(super) fn any_bits(words: &[u32]) -> u32 {
    words.iter().fold(0, |all, word| all | word)
}

/// Whether all are 0 or -0. Most that are not are soon found out.
pub(super) fn are_zeros(floats: &[u32]) -> bool {
    let (first, rest) = floats.split_at(floats.len().min(2 * WIDTH));
    any_bits(first) << 1 == 0 && vectorised!(_ => any_bits(rest)) << 1 == 0
}

/// Moves some lanes of a vector of the processor's own width to the front.
#[derive(Clone, Copy)]
pub(super) struct Packing<S: Simd> {
    simd: S,
    lanes: u32,
    /// Where each lane comes from, if there are eight.
    sources: [u32; 8],
}

/// The numbers of the bits that are set among the lowest eight, and then zeros.
#[inline(always)]
pub(super) fn set_lanes(lanes: u32) -> &'static [u32; 8] {
    #[repr(align(32))]
    struct Sources([[u32; 8]; 256]);
    static SOURCES: Sources = {
        let (mut all, mut lanes) = ([[0; 8]; 256], 0usize);
        while lanes < 256 {
            let (mut left, mut to) = (lanes, 0);
            while left != 0 {
                all[lanes][to] = left.trailing_zeros();
                (left, to) = (left & (left - 1), to + 1);
            }
            lanes += 1;
        }
        Sources(all)
    };
    &SOURCES.0[lanes as usize % 256]
}

/// The numbers of the lanes that are set, and then zeros.
#[inline(always)]
pub(super) fn chosen<S: Simd>(simd: S, mask: mask32x8<S>) -> u32x8<S> {
    u32x8::from_slice(simd, set_lanes(mask.to_bitmask() as u32))
}

#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, lanes: u32) -> Packing<S> {
    Packing { simd, lanes, sources: *set_lanes(lanes) }
}

/// Whether [`merge`] can be used.
#[inline(always)]
pub(super) fn merges(simd: impl Simd) -> bool {
    cfg_select! {
        target_arch = "x86_64" => simd.level().as_avx512().is_some(),
        _ => { _ = simd; false }
    }
}

/// Packs some `lanes` of three vectors, which fit into one. One store that straddles two cache
/// lines takes about as long as a distance test.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(super) fn merge<S: Simd>(simd: S, lanes: u64, [a, b, c]: [S::u32s; 3], to: &mut [u32]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn pick(avx512: Avx512, lanes: u64, from: [[u32; 16]; 3]) -> [u32; 16] {
                use fearless_simd::{u8x64, u32x16};
                use std::arch::x86_64::*;
                let vector = |at: usize| u32x16::load_array(avx512, from[at]).into();
                let bytes = u8x64::from_fn(avx512, |lane| lane as u8).into();
                let sources = _mm512_castsi512_si128(_mm512_maskz_compress_epi8(lanes, bytes));
                let sources = _mm512_cvtepu8_epi32(sources);
                let of_two = _mm512_permutex2var_epi32(vector(0), sources, vector(1));
                let is_third = _mm512_test_epi32_mask(sources, _mm512_set1_epi32(32));
                let all = _mm512_mask_permutexvar_epi32(of_two, is_third, sources, vector(2));
                u32x16::simd_from(avx512, all).into()
            }
        );
        let whole = |words: &[u32]| <[u32; 16]>::try_from(words).expect("that is its width");
        let from = [whole(a.as_slice()), whole(b.as_slice()), whole(c.as_slice())];
        return to.copy_from_slice(&pick(avx512, lanes, from));
    }
    unreachable!("it does not merge here")
}

impl<S: Simd> Packing<S> {
    /// [`Self::store`] for `numbers` that count up from `first`.
    #[inline(always)]
    pub fn store_numbers(self, (numbers, first): (S::u32s, u32), to: &mut [u32]) {
        match to.len() {
            WIDTH => store(u32x8::from_slice(self.simd, &self.sources) + first, to, 0),
            _ => self.store(numbers, to),
        }
    }

    /// The lanes after the chosen ones get no particular value. `compress` clears them, which with
    /// AVX2 takes longer than the rest of a distance test.
    #[inline(always)]
    pub fn store(self, vector: S::u32s, to: &mut [u32]) {
        #[cfg(target_arch = "x86_64")]
        if let (Some(avx2), Ok(vector)) =
            (self.simd.level().as_avx2(), <[u32; 8]>::try_from(vector.as_slice()))
        {
            fearless_simd::kernel!(
                #[inline(always)]
                fn permute(avx2: Avx2, vector: [u32; 8], sources: [u32; 8]) -> [u32; 8] {
                    use bytemuck::cast;
                    cast(std::arch::x86_64::_mm256_permutevar8x32_epi32(
                        cast(vector),
                        cast(sources),
                    ))
                }
            );
            return to.copy_from_slice(&permute(avx2, vector, self.sources));
        }
        vector.compress(S::mask32s::from_bitmask(self.simd, self.lanes.into())).store_slice(to);
    }
}
