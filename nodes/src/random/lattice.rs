//! Simplex gradient noise with its exact derivative. It is ours so that it gives the same bits
//! everywhere, vectorises, and can change through time in a way that loops.

use fearless_simd::prelude::*;
use floe_graph_core::base::hash::scramble_each;
use floe_graph_core::base::simd::vectorised;

use crate::prelude::*;

const UNSKEW: f32 = 1.0 / 6.0;
/// Takes a random integer to between −1 and 1.
const PER_BIT: f32 = 1.0 / 2_147_483_648.0;

/// Gives the weighted sum of two fields, from about -1 to 1, and its gradient.
///
/// Time moves the weight from one field to the next. That blends the gradients at the lattice
/// points, which costs much less than a fourth dimension.
#[derive(Hash)]
pub struct Noise;

impl Kernel for Noise {
    /// The point, and each field's seed and weight.
    type Takes = (Vector, (Var, Scalar), (Var, Scalar));
    type Gives = (Scalar, Vector);

    fn run(&self, lanes: Lanes<Self>) {
        let (([x, y, z], ([a], [weight_a]), ([b], [weight_b])), ([value], [dx, dy, dz])) =
            lanes.columns();
        vectorised!(simd => fill(simd, [x, y, z, a, weight_a, b, weight_b], [value, dx, dy, dz]));
    }
}

#[inline(always)]
fn fill<S: Simd>(simd: S, arguments: [&[u32]; 7], results: [&mut [u32]; 4]) {
    let (len, width) = (results[0].len(), S::u32s::LEN);
    for first in (0..len).step_by(width) {
        let (mut given, is_whole) = ([S::u32s::splat(simd, 0); 7], first + width <= len);
        for at in 0..7 {
            match is_whole {
                true => given[at] = S::u32s::from_slice(simd, &arguments[at][first..first + width]),
                false => given[at] = last_few(simd, &arguments[at][first..len]),
            }
        }
        let [x, y, z, a, weight_a, b, weight_b] = given;
        let point = [x.bitcast(), y.bitcast(), z.bitcast()];
        let (weight_a, weight_b): (S::f32s, S::f32s) = (weight_a.bitcast(), weight_b.bitcast());
        let sums = simplex(simd, point, [(a, weight_a * PER_BIT), (b, weight_b * PER_BIT)]);
        for at in 0..4 {
            let words: S::u32s = sums[at].bitcast();
            match is_whole {
                true => words.store_slice(&mut results[at][first..first + width]),
                false => results[at][first..].copy_from_slice(&{ words }.as_slice()[..len - first]),
            }
        }
    }
}

#[inline(always)]
fn last_few<S: Simd>(simd: S, words: &[u32]) -> S::u32s {
    let mut all = S::u32s::splat(simd, 0);
    all.as_mut_slice()[..words.len()].copy_from_slice(words);
    all
}

/// Each field's seed, and its weight times [`PER_BIT`].
type Fields<S> = [(<S as Simd>::u32s, <S as Simd>::f32s); 2];

#[inline(always)]
fn simplex<S: Simd>(simd: S, mut point: [S::f32s; 3], fields: Fields<S>) -> [S::f32s; 4] {
    /// Brings the largest values to about 1.
    const SCALE: f32 = 70.0;
    const UNSKEWS: [f32; 4] = [0.0, UNSKEW, 2.0 * UNSKEW, 3.0 * UNSKEW];
    const FACTORS: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];
    let [x, y, z] = point;
    let skew = (x + y + z) * (1.0 / 3.0);
    let cell = [(x + skew).floor(), (y + skew).floor(), (z + skew).floor()];
    let unskew = (cell[0] + cell[1] + cell[2]) * UNSKEW;
    let mut origin = S::u32s::splat(simd, 0);
    for axis in 0..3 {
        point[axis] -= cell[axis] - unskew;
        // The low bits of a whole number. Past 2²² they are wrong, but an `f32` then resolves no cell.
        origin += (cell[axis] + 12_582_912.0).bitcast::<S::u32s>() * FACTORS[axis];
    }

    // The tetrahedron's corners are reached by a step along each axis, the longest first.
    let [x, y, z] = point;
    let (none, zero) = (S::u32s::splat(simd, 0), S::f32s::splat(simd, 0.0));
    let (xy, yz) = (x.simd_ge(y).select(!none, none), y.simd_ge(z).select(!none, none));
    let xz = x.simd_ge(z).select(!none, none);
    let mut sums = [zero; 4];
    let ways =
        [[none; 3], [xy & xz, !xy & yz, !xz & !yz], [xy | xz, !xy | yz, !xz | !yz], [!none; 3]];
    // A loop, since a browser would work on all four at once, and run out of registers.
    for taken in 0..4 {
        let (steps, mut offset, mut corner) = (&ways[taken], point, origin);
        for axis in 0..3 {
            let step: S::f32s = (steps[axis] & 1f32.to_bits()).bitcast();
            offset[axis] = point[axis] - step + UNSKEWS[taken];
            corner += steps[axis] & FACTORS[axis];
        }
        let more = contribution::<S>(offset, corner, fields, zero);
        for at in 0..4 {
            sums[at] += more[at];
        }
    }
    [sums[0] * SCALE, sums[1] * SCALE, sums[2] * SCALE, sums[3] * SCALE]
}

#[inline(always)]
fn signed<S: Simd>(bits: S::u32s) -> S::f32s {
    S::f32s::float_from(bits.bitcast::<S::i32s>())
}

#[inline(always)]
fn contribution<S: Simd>(
    [x, y, z]: [S::f32s; 3],
    corner: S::u32s,
    [(a, weight_a), (b, weight_b)]: Fields<S>,
    zero: S::f32s,
) -> [S::f32s; 4] {
    let (a, b) = (scramble_each::<S>(corner ^ a), scramble_each::<S>(corner ^ b));
    let gx = signed::<S>(a) * weight_a + signed::<S>(b) * weight_b;
    let gy = signed::<S>(a << 10) * weight_a + signed::<S>(b << 10) * weight_b;
    let gz = signed::<S>(a << 20) * weight_a + signed::<S>(b << 20) * weight_b;
    let falloff = (zero + 0.5) - (x * x + y * y + z * z);
    let falloff = falloff.simd_lt(0.0).select(zero, falloff);
    let cube = falloff * falloff * falloff;
    let (weight, along) = (cube * falloff, gx * x + gy * y + gz * z);
    let bend = cube * -8.0 * along;
    [weight * along, weight * gx + bend * x, weight * gy + bend * y, weight * gz + bend * z]
}
