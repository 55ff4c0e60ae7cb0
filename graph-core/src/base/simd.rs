//! Picks the vector width at run time. The width never changes a result.

use std::sync::OnceLock;

pub use fearless_simd::{Level, dispatch};
use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::Vec3;

/// How many things the trees of meshes and curves keep side by side, on every processor.
pub(crate) const WIDTH: usize = 8;
pub(crate) type Lanes = [f32; WIDTH];

/// The widest instruction set of this processor, unless `FLOE_SIMD` is `baseline` or `avx2`.
#[inline]
pub fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(|| match Level::new() {
        _ if is_held_to("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        widest if is_held_to("avx2") => widest.as_avx2().map_or(widest, Level::Avx2),
        widest => widest,
    })
}

pub(crate) fn is_held_to(set: &str) -> bool {
    std::env::var("FLOE_SIMD").is_ok_and(|value| value == set)
}

/// Runs code at the [`level`] of this processor, as a function of its own with all the registers.
#[macro_export]
macro_rules! vectorised {
    ($simd:pat => $body:expr) => {
        $crate::base::simd::dispatch!($crate::base::simd::level(), $simd => $body)
    };
}
pub use vectorised;

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

#[inline(always)]
pub(crate) fn load3<S: Simd>(simd: S, lanes: &[Lanes; 3]) -> [f32x8<S>; 3] {
    [load(simd, &lanes[0]), load(simd, &lanes[1]), load(simd, &lanes[2])]
}

#[inline(always)]
pub(crate) fn splat3<S: Simd>(simd: S, point: Vec3) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, point.x), f32x8::splat(simd, point.y), f32x8::splat(simd, point.z)]
}

#[inline(always)]
pub(crate) fn dot<S: Simd, V: SimdFloat<S>>(a: [V; 3], b: [V; 3]) -> V {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `max`, for where neither is NaN. WebAssembly's own looks after NaNs, in some ten instructions.
#[inline(always)]
pub(crate) fn higher<S: Simd, V: SimdFloat<S>>(a: V, b: impl SimdInto<V, S>) -> V {
    let b = b.simd_into(a.token());
    if cfg!(target_arch = "wasm32") { a.simd_gt(b).select(a, b) } else { a.max(b) }
}

/// `min`, likewise.
#[inline(always)]
pub(crate) fn lower<S: Simd, V: SimdFloat<S>>(a: V, b: impl SimdInto<V, S>) -> V {
    let b = b.simd_into(a.token());
    if cfg!(target_arch = "wasm32") { a.simd_lt(b).select(a, b) } else { a.min(b) }
}

/// Clamps to 0..=1. Unlike `max`, the comparison treats -0 alike on every processor.
#[inline(always)]
pub(crate) fn unit_range<S: Simd, V: SimdFloat<S, Element = f32>>(x: V) -> V {
    lower(x.simd_gt(0.0).select(x, V::splat(x.token(), 0.0)), 1.0)
}

/// The least of some numbers, and the first lane that holds it.
#[inline(always)]
pub(crate) fn least<S: Simd>(values: f32x8<S>) -> (f32, usize) {
    let least = values.reduce_min();
    (least, values.simd_eq(least).to_bitmask().trailing_zeros() as usize % WIDTH)
}

/// The same by their bits, which is quicker. Those are in order unless a number is negative.
#[inline(always)]
pub(crate) fn least_bits<S: Simd>(values: f32x8<S>) -> (u32, usize) {
    let bits: u32x8<S> = values.bitcast();
    let least = bits.reduce_min();
    (least, bits.simd_eq(least).to_bitmask().trailing_zeros() as usize % WIDTH)
}
