//! Arithmetic that reads the same for one number and for a vector of them, and rounds the same.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16};
use glam::Vec3;

pub(super) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
{
    /// 0 if it is negative.
    fn positive(self) -> Self;
    fn size(self) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn positive(self) -> Self {
        if self > 0.0 { self } else { 0.0 }
    }

    #[inline(always)]
    fn size(self) -> Self {
        self.abs()
    }
}

macro_rules! vectors {
    ($($vector:ident),*) => {$(
        impl<S: Simd> Real for $vector<S> {
            #[inline(always)]
            fn positive(self) -> Self {
                self.simd_gt(0.0).select(self, Self::splat(self.simd, 0.0))
            }

            #[inline(always)]
            fn size(self) -> Self {
                self.abs()
            }
        }
    )*};
}

vectors!(f32x8, f32x16);

#[inline(always)]
pub(super) fn dot<R: Real>([x, y, z]: [R; 3], with: Vec3) -> R {
    x * with.x + y * with.y + z * with.z
}
