//! Elementary functions that give the same bits on every machine and have no branches, so that
//! they vectorise. The platform's differ between systems, and `libm`'s cannot be vectorised.
//!
//! Each works in `f64` and rounds once, which keeps it within one unit in the last place.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};
use std::ops::{Add, Mul, Sub};

/// Adding this rounds to a whole number, and leaves that number in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

#[inline(always)]
fn pick<T>(condition: bool, yes: T, no: T) -> T {
    std::hint::select_unpredictable(condition, yes, no)
}

/// Coefficients from the highest power down.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[0];
    let mut i = 1;
    while i < N {
        sum = sum * x + coefficients[i];
        i += 1;
    }
    sum
}

/// `N` terms of a Taylor series: ±1/n! for n = first, first + stride, …, highest first.
const fn taylor<const N: usize>(first: u32, stride: u32, sign: f64) -> [f64; N] {
    let mut terms = [0.0; N];
    let (mut term, mut n, mut i) = (1.0, first, N);
    while i > 0 {
        i -= 1;
        terms[i] = term;
        let next = n + stride;
        while n < next {
            n += 1;
            term /= n as f64;
        }
        term *= sign;
    }
    terms
}

/// `N` terms of 1 ± 1/3 + 1/5 ± …, highest first.
const fn odd_reciprocals<const N: usize>(sign: f64) -> [f64; N] {
    let mut terms = [0.0; N];
    let mut i = 0;
    while i < N {
        terms[N - 1 - i] = if i % 2 == 0 { 1.0 } else { sign } / (2 * i + 1) as f64;
        i += 1;
    }
    terms
}

/// The sine of `x` plus some quarter turns. Past 10⁹, where neighbouring `f32`s lie ten turns
/// apart, `x` counts as zero.
#[inline(always)]
fn sine(x: f32, quarters: u64) -> f64 {
    // π/2 in two parts, the first short enough for its product with `turns` to be exact.
    const HIGH: f64 = FRAC_PI_2 as f32 as f64;
    const LOW: f64 = (FRAC_PI_2 - HIGH) + 6.123_233_995_736_766e-17;
    let x = f64::from(pick(x.abs() > 1e9, x * 0.0, x));
    let rounded = x * FRAC_2_PI + ROUNDER;
    let (turns, quadrant) = (rounded - ROUNDER, rounded.to_bits().wrapping_add(quarters));
    let r = (x - turns * HIGH) - turns * LOW;
    let sin = r * polynomial(r * r, const { taylor::<6>(1, 2, -1.0) });
    let cos = polynomial(r * r, const { taylor::<6>(0, 2, -1.0) });
    let value = pick(quadrant & 1 == 0, sin, cos);
    pick(quadrant & 2 == 0, value, -value)
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    sine(x, 0) as f32
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    sine(x, 1) as f32
}

#[inline(always)]
fn exp_wide(x: f64) -> f64 {
    let x = pick(x > 200.0, 200.0, pick(x < -200.0, -200.0, x));
    let rounded = x * LOG2_E + ROUNDER;
    let scale = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    polynomial(x - (rounded - ROUNDER) * LN_2, const { taylor::<10>(0, 1, 1.0) }) * scale
}

#[inline(always)]
pub fn exp(x: f32) -> f32 {
    exp_wide(x.into()) as f32
}

#[inline(always)]
fn ln_wide(x: f32) -> f64 {
    let bits = f64::from(x).to_bits();
    let mantissa = f64::from_bits(bits & ((1 << 52) - 1) | 1023 << 52);
    let exponent = f64::from_bits(ROUNDER.to_bits() | bits >> 52) - (ROUNDER + 1023.0);
    let high = mantissa > SQRT_2;
    let mantissa = pick(high, mantissa * 0.5, mantissa);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let series = 2.0 * s * polynomial(s * s, const { odd_reciprocals::<7>(1.0) });
    let value = pick(high, exponent + 1.0, exponent) * LN_2 + series;
    let special = pick(x == 0.0, f64::NEG_INFINITY, pick(x > 0.0, f64::INFINITY, f64::NAN));
    pick((x > 0.0) & (x < f32::INFINITY), value, special)
}

#[inline(always)]
pub fn ln(x: f32) -> f32 {
    ln_wide(x) as f32
}

/// The powers 0.5, 1.5, 2 and 3 are the plain products, which the compiler emits in place of a
/// call when it knows the exponent.
#[inline(always)]
pub fn pow(x: f32, y: f32) -> f32 {
    let size = exp_wide(ln_wide(x.abs()) * f64::from(y)) as f32;
    let whole = y.floor() == y;
    let odd = whole & ((y * 0.5).floor() != y * 0.5);
    let value = pick(x < 0.0, pick(whole, pick(odd, -size, size), f32::NAN), size);
    let value = pick((y == 0.0) | (x == 1.0), 1.0, value);
    let value = pick(y == 0.5, x.sqrt(), pick(y == 1.5, x * x.sqrt(), value));
    pick(y == 2.0, x * x, pick(y == 3.0, x * x * x, value))
}

/// The angle of the point (x, y); 0 at the origin.
#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let (a, b) = (f64::from(y.abs()), f64::from(x.abs()));
    let steep = a > b;
    let (small, large) = (pick(steep, b, a), pick(steep, a, b));
    let ratio = pick(small == large, pick(large == 0.0, 0.0, 1.0), small / large);
    let past_eighth = ratio > SQRT_2 - 1.0;
    let t = pick(past_eighth, (ratio - 1.0) / (ratio + 1.0), ratio);
    let angle = t * polynomial(t * t, const { odd_reciprocals::<11>(-1.0) });
    let angle = pick(past_eighth, angle + FRAC_PI_4, angle);
    let angle = pick(steep, FRAC_PI_2 - angle, angle);
    let angle = pick(x < 0.0, PI - angle, angle);
    pick(y < 0.0, -angle, angle) as f32
}

/// The quaternion that turns about X, then Y, then Z, from its half angles' sines and cosines.
pub fn quaternion<T>([sx, sy, sz]: [T; 3], [cx, cy, cz]: [T; 3]) -> [T; 4]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    [
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    ]
}

/// Rounds down and saturates; NaN gives 0. Unlike `as`, this vectorises.
#[inline(always)]
pub fn floor_to_int(x: f32) -> i32 {
    const TOP: f64 = i32::MAX as f64;
    const BOTTOM: f64 = i32::MIN as f64;
    let x = f64::from(pick(x.is_nan(), 0.0, x.floor()));
    (pick(x > TOP, TOP, pick(x < BOTTOM, BOTTOM, x)) + ROUNDER).to_bits() as i32
}

/// The decimal that was typed in: as an `f32`, 0.7 a second would give 6 in ten seconds.
pub fn as_typed(number: f32) -> f64 {
    if !(1e-12..1e12).contains(&number) {
        return number.into();
    }
    let mut scale = 1.0;
    while f64::from(number) * scale < 1e6 {
        scale *= 10.0;
    }
    let rounded = (f64::from(number) * scale).round() / scale;
    if rounded as f32 == number { rounded } else { number.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(name: &str, input: (f32, f32), ours: f32, exact: f64) {
        let exact = exact as f32;
        let close = ours.to_bits().abs_diff(exact.to_bits()) <= 1 || ours == exact;
        assert!(close || ours.is_nan() && exact.is_nan(), "{name}{input:?}: {ours}, not {exact}");
    }

    #[test]
    fn every_function_is_within_one_unit_of_libm() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = || match random.u8(..8) {
            0 => [0.0, 1.0, -1.0, 4.0, -5.0, f32::INFINITY, f32::NAN, 1e-42][random.usize(..8)],
            1 => f32::from_bits(random.u32(..)),
            _ => (random.f32() - 0.5) * libm::exp10f(random.f32() * 6.0 - 2.0),
        };
        for _ in 0..100_000 {
            let (x, y) = (number(), number());
            let (wide_x, wide_y) = (f64::from(x), f64::from(y));
            if x.abs() < 1e6 {
                assert_close("sin", (x, y), sin(x), libm::sin(wide_x));
                assert_close("cos", (x, y), cos(x), libm::cos(wide_x));
            }
            assert_close("exp", (x, y), exp(x), libm::exp(wide_x));
            assert_close("ln", (x, y), ln(x), libm::log(wide_x));
            assert_close("atan2", (y, x), atan2(y, x), libm::atan2(wide_y, wide_x));
            if y.is_finite() {
                assert_close("pow", (x, y), pow(x, y), libm::pow(wide_x, wide_y));
            }
            assert_eq!(floor_to_int(x), x.floor() as i32);
        }
    }
}
