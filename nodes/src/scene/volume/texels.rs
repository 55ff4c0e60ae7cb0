//! A block of texels that the CPU and a graphics card read alike.
//!
//! The numbers are half floats that are never negative, subnormal or infinite. So a shift converts
//! them, which is several times quicker than a general conversion and vectorises on any processor.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x4, u16x8};
use glam::{USizeVec3, Vec3, Vec4};

/// What a half float's bits, moved to their places in an `f32`, must be multiplied by: 2 to the 112.
const REBIAS: f32 = f32::from_bits((127 + 112) << 23);
const LEAST: f32 = 1.0 / 16384.0;
const MOST: f32 = 65504.0;

/// Four half floats for each texel, with X changing fastest.
#[doc(hidden)]
#[derive(Debug)]
pub struct Texels {
    pub size: USizeVec3,
    /// With one to spare, so that each can be read together with the next.
    values: Vec<[u16; 4]>,
    /// The place of the last.
    last: Vec3,
}

#[inline(always)]
fn to_half(value: f32) -> u16 {
    if value >= LEAST {
        ((value.min(MOST).to_bits() + 0x1000 - (112 << 23)) >> 13) as u16
    } else {
        0
    }
}

/// Where the texel at a place is in a block of some size.
#[inline(always)]
pub(super) fn index(size: USizeVec3, place: USizeVec3) -> usize {
    (place.z * size.y + place.y) * size.x + place.x
}

/// The first place of each row of a block, in order.
pub(super) fn rows(size: USizeVec3) -> impl Iterator<Item = USizeVec3> + Clone {
    (0..size.z).flat_map(move |z| (0..size.y).map(move |y| USizeVec3::new(0, y, z)))
}

/// Every place of a block, in order.
pub(super) fn places(size: USizeVec3) -> impl Iterator<Item = USizeVec3> + Clone {
    rows(size).flat_map(move |row| (0..size.x).map(move |x| row.with_x(x)))
}

impl Texels {
    pub fn new(size: USizeVec3, texels: impl Iterator<Item = Vec4>) -> Self {
        let mut values = Vec::with_capacity(size.element_product() + 1);
        values.extend(
            texels.map(|Vec4 { x, y, z, w }| [to_half(x), to_half(y), to_half(z), to_half(w)]),
        );
        values.push([0; 4]);
        Self { size, values, last: (size - 1).as_vec3() }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.values[..self.size.element_product()])
    }

    /// The texel that holds a point, which is measured in texels from the block's corner.
    #[inline(always)]
    pub(super) fn nearest<S: Simd>(&self, simd: S, at: f32x4<S>) -> f32x4<S> {
        let [x, y, z, _] = *i32x4::truncate_from(at.max_precise(0.0).min(wide(simd, self.last)));
        self.pair(simd, index(self.size, USizeVec3::new(x as usize, y as usize, z as usize)))
            .split()
            .0
    }

    /// The blend of the eight round a point. Past the outer ones, it stays the same.
    #[inline(always)]
    pub(super) fn blend<S: Simd>(&self, simd: S, at: f32x4<S>) -> f32x4<S> {
        let at = (at - 0.5).max_precise(0.0).min(wide(simd, self.last));
        let low = i32x4::truncate_from(at);
        let ([x, y, z, _], shares) = (*low, at - f32x4::float_from(low));
        let [x, y, z] = [x as usize, y as usize, z as usize];
        let (size, first) = (self.size, index(self.size, USizeVec3::new(x, y, z)));
        let up = if y + 1 < size.y { size.x } else { 0 };
        let on = if z + 1 < size.z { size.x * size.y } else { 0 };
        let (near, above) = (self.pair(simd, first), self.pair(simd, first + up));
        let near = near + (above - near) * shares[1];
        let (far, above) = (self.pair(simd, first + on), self.pair(simd, first + on + up));
        let far = far + (above - far) * shares[1];
        let (left, right) = (near + (far - near) * shares[2]).split();
        left + (right - left) * shares[0]
    }

    /// A texel and the next.
    #[inline(always)]
    fn pair<S: Simd>(&self, simd: S, first: usize) -> f32x8<S> {
        let halves = u16x8::from_slice(simd, self.values[first..first + 2].as_flattened());
        let (left, right) = simd.widen_u16x8(halves);
        (left.combine(right) << 13).bitcast::<f32x8<S>>() * REBIAS
    }
}

#[inline(always)]
pub(super) fn wide<S: Simd>(simd: S, vector: Vec3) -> f32x4<S> {
    f32x4::simd_from(simd, [vector.x, vector.y, vector.z, 0.0])
}

#[inline(always)]
pub(super) fn narrow<S: Simd>(vector: f32x4<S>) -> Vec3 {
    Vec3::new(vector[0], vector[1], vector[2])
}
