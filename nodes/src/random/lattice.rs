//! Simplex gradient noise with its exact derivative. It is ours so that it gives the same bits
//! everywhere, vectorises, and can change through time in a way that loops.

use floe_graph_core::base::hash::scramble;
use floe_graph_core::base::simd::vectorised;
use glam::Vec3;

use crate::prelude::*;

const UNSKEW: f32 = 1.0 / 6.0;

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
        vectorised!(_ => lanes.each(
            #[inline(always)]
            |(Vec3 { x, y, z }, first, second)| {
                let [value, x, y, z] = simplex([x, y, z], [first, second]);
                (value, Vec3 { x, y, z })
            }
        ));
    }
}

/// The low bits of a whole number. Past 2²² they are wrong, but an `f32` then resolves no cell.
#[inline(always)]
fn lattice(whole: f32) -> u32 {
    (whole + 12_582_912.0).to_bits()
}

#[inline(always)]
fn simplex([x, y, z]: [f32; 3], fields: [(u32, f32); 2]) -> [f32; 4] {
    /// Brings the largest values to about 1.
    const SCALE: f32 = 70.0;
    let skew = (x + y + z) * (1.0 / 3.0);
    let (i, j, k) = ((x + skew).floor(), (y + skew).floor(), (z + skew).floor());
    let unskew = (i + j + k) * UNSKEW;
    let (x, y, z) = (x - (i - unskew), y - (j - unskew), z - (k - unskew));
    let (i, j, k) = (lattice(i), lattice(j), lattice(k));

    // The tetrahedron's corners are reached by a step along each axis, the longest first.
    let (xy, yz, xz) = (x >= y, y >= z, x >= z);
    let (point, cell) = ([x, y, z], [i, j, k]);
    let sum = add_corner([0.0; 4], (point, cell), [false; 3], 0.0, fields);
    let sum = add_corner(sum, (point, cell), [xy & xz, !xy & yz, !xz & !yz], 1.0, fields);
    let sum = add_corner(sum, (point, cell), [xy | xz, !xy | yz, !xz | !yz], 2.0, fields);
    let sum = add_corner(sum, (point, cell), [true; 3], 3.0, fields);
    [sum[0] * SCALE, sum[1] * SCALE, sum[2] * SCALE, sum[3] * SCALE]
}

/// Not a closure: one of this size is not inlined, and then the loop does not vectorise.
#[inline(always)]
fn add_corner(
    sum: [f32; 4],
    ([x, y, z], [i, j, k]): ([f32; 3], [u32; 3]),
    steps: [bool; 3],
    taken: f32,
    fields: [(u32, f32); 2],
) -> [f32; 4] {
    let along =
        |moved: bool, coordinate: f32| coordinate - if moved { 1.0 } else { 0.0 } + taken * UNSKEW;
    let offset = [along(steps[0], x), along(steps[1], y), along(steps[2], z)];
    let part = |moved: bool, index: u32, factor: u32| {
        index.wrapping_add(moved.into()).wrapping_mul(factor)
    };
    let corner = part(steps[0], i, 0x8da6_b343)
        .wrapping_add(part(steps[1], j, 0xd816_3841))
        .wrapping_add(part(steps[2], k, 0xcb1a_b31f));
    let [value, dx, dy, dz] = contribution(offset, corner, fields);
    [sum[0] + value, sum[1] + dx, sum[2] + dy, sum[3] + dz]
}

#[inline(always)]
fn contribution([x, y, z]: [f32; 3], corner: u32, fields: [(u32, f32); 2]) -> [f32; 4] {
    let [(a, weight_a), (b, weight_b)] = fields;
    let (a, b) = (scramble(corner ^ a), scramble(corner ^ b));
    let signed = |bits: u32| bits as i32 as f32 * (1.0 / 2_147_483_648.0);
    let slope = |shift: u32| signed(a << shift) * weight_a + signed(b << shift) * weight_b;
    let (gx, gy, gz) = (slope(0), slope(10), slope(20));
    let falloff = 0.5 - (x * x + y * y + z * z);
    let falloff = if falloff < 0.0 { 0.0 } else { falloff };
    let cube = falloff * falloff * falloff;
    let (weight, along) = (cube * falloff, gx * x + gy * y + gz * z);
    let bend = -8.0 * cube * along;
    [weight * along, weight * gx + bend * x, weight * gy + bend * y, weight * gz + bend * z]
}
