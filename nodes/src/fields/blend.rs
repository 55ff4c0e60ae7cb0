//! Fetches the corners round some points of a field, and blends them.

use fearless_simd::{f32x16, prelude::*, u32x16};
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::geometry::field::Padded;
use floe_graph_core::program::CHUNK;

use super::prefetch_from;
use crate::prelude::*;

/// Lanes that are blended together.
const GROUP: usize = 16;
/// Groups that are fetched before the first of them is blended.
const AT_ONCE: usize = 4;

/// Takes the lowest corner, and how far the point is from it towards the highest. Gives the blend,
/// and with `BOUNDS` the least and the most of the corners.
#[derive(Hash)]
pub struct Blend<const BOUNDS: bool>;

impl<const BOUNDS: bool> Kernel for Blend<BOUNDS> {
    type Takes = (Shared<Padded>, Int, Vector);
    type Gives = (Scalar, Scalar, Scalar);

    fn run(&self, lanes: Lanes<Self>) {
        let ((padded, [firsts], shares), ([blended], [least], [most])) = lanes.columns();
        let (values, [_, line, layer]) = (padded.floats(), padded.strides);
        let shares = shares.map(bytemuck::cast_slice);
        let results = [blended, least, most].map(bytemuck::cast_slice_mut);
        match layer {
            0 => {
                vectorised!(simd => blend_all::<_, 2, BOUNDS>(simd, (values, [0, line]), firsts, shares, results))
            }
            _ => {
                let lines = (values, [0, line, layer, layer + line]);
                vectorised!(simd => blend_all::<_, 4, BOUNDS>(simd, lines, firsts, shares, results));
            }
        }
    }
}

/// Each of the `lines` is the way from the first corner to two that lie side by side.
#[inline(always)]
fn blend_all<S: Simd, const N: usize, const BOUNDS: bool>(
    simd: S,
    (values, lines): (&[f32], [usize; N]),
    firsts: &[u32],
    shares: [&[f32]; 3],
    results: [&mut [f32]; 3],
) {
    let (last, groups) = (values.len() - lines[N - 1] - 2, firsts.len().div_ceil(GROUP));
    let mut from = [values; N];
    for line in 0..N {
        from[line] = &values[lines[line]..][..last + 2];
    }

    // Where a flow is smooth, voxels side by side look back to voxels side by side, and whole
    // vectors can be read. The other groups are fetched a pair at a time, well before their use.
    let (mut in_order, mut pairs) = ([false; CHUNK / GROUP], [[[[0; 2]; GROUP]; N]; AT_ONCE]);
    let steps = u32x16::from_fn(simd, |lane| lane as u32);
    for batch in (0..groups).step_by(AT_ONCE) {
        let batch = batch..groups.min(batch + AT_ONCE);
        for at in batch.clone() {
            let firsts = group(firsts, at);
            in_order[at] = firsts[0] as usize + GROUP - 1 <= last
                && u32x16::load_array(simd, firsts).simd_eq(steps + firsts[0]).all_true();
            for line in (1..N).step_by(2) {
                prefetch_from(from[line], firsts[0] as usize + CHUNK, 1);
            }
            for lane in 0..if in_order[at] { 0 } else { GROUP } {
                let first = (firsts[lane] as usize).min(last);
                for line in 0..N {
                    let pair: [f32; 2] = from[line][first..first + 2].try_into().expect("two");
                    pairs[at % AT_ONCE][line][lane] = bytemuck::cast::<_, [u32; 2]>(pair);
                }
            }
        }
        for at in batch {
            let shares = [
                f32x16::load_array(simd, group(shares[0], at)),
                f32x16::load_array(simd, group(shares[1], at)),
                f32x16::load_array(simd, group(shares[2], at)),
            ];
            let mut corners = [(shares[0], shares[0]); N];
            let found = if in_order[at] {
                for line in 0..N {
                    let from = &from[line][firsts[at * GROUP] as usize..][..GROUP + 1];
                    corners[line] = (
                        f32x16::from_slice(simd, &from[..GROUP]),
                        f32x16::from_slice(simd, &from[1..]),
                    );
                }
                blend::<S, N, BOUNDS>(corners, shares)
            } else {
                for line in 0..N {
                    let [low, high]: &[[f32; GROUP]; 2] =
                        bytemuck::cast_ref(&pairs[at % AT_ONCE][line]);
                    corners[line] = f32x16::load_array_ref(simd, low)
                        .deinterleave(f32x16::load_array_ref(simd, high));
                }
                blend::<S, N, BOUNDS>(corners, shares)
            };
            for which in 0..if BOUNDS { 3 } else { 1 } {
                let rest = &mut results[which][at * GROUP..];
                match rest.first_chunk_mut() {
                    Some(whole) => found[which].store_array(whole),
                    None => rest.copy_from_slice(&found[which].to_array()[..rest.len()]),
                }
            }
        }
    }
}

/// One group of lanes, with zeros after the last.
#[inline(always)]
fn group<T: Copy + Default>(lanes: &[T], at: usize) -> [T; GROUP] {
    let rest = &lanes[at * GROUP..];
    if let Some(&whole) = rest.first_chunk() {
        return whole;
    }
    let mut group = [T::default(); GROUP];
    group[..rest.len()].copy_from_slice(rest);
    group
}

#[inline(always)]
fn blend<S: Simd, const N: usize, const BOUNDS: bool>(
    corners: [(f32x16<S>, f32x16<S>); N],
    [x, y, z]: [f32x16<S>; 3],
) -> [f32x16<S>; 3] {
    let (mut along, mut least, mut most) = ([x; N], x, x);
    for line in 0..N {
        let (low, high) = corners[line];
        along[line] = low + (high - low) * x;
        if BOUNDS {
            let falls = high.simd_lt(low);
            let (lower, higher) = (falls.select(high, low), falls.select(low, high));
            least = if line == 0 { lower } else { lower.simd_lt(least).select(lower, least) };
            most = if line == 0 { higher } else { higher.simd_gt(most).select(higher, most) };
        }
    }
    let near = along[0] + (along[1] - along[0]) * y;
    let far = along[N - 2] + (along[N - 1] - along[N - 2]) * y;
    [if N == 2 { near } else { near + (far - near) * z }, least, most]
}
