//! Carries light in one direction through a block, in one pass over memory.
//!
//! Each cell takes what left its three neighbours towards the light, in the shares in which the
//! light crosses their faces: the upwind scheme of discrete ordinates. Shadows soften as they
//! lengthen, which is what scattering does to them in real smoke.

use std::ops::{Add, Mul};

use glam::{USizeVec3, Vec3};

/// The share of light that gets through an optical depth. It is within 0.002 of `exp(-depth)`, and
/// far closer where depths are small and so multiply up.
#[inline(always)]
pub(super) fn through(depth: f32) -> f32 {
    let series = 1.0 / 6.0 + depth * (1.0 / 24.0 + depth * (1.0 / 72.0));
    1.0 / (1.0 + depth * (1.0 + depth * (0.5 + depth * series)))
}

/// `towards` is how many cells the way to the light crosses along each axis, in a unit of length.
/// `cross` is given a cell, the light that enters it and the length of its way, and gives what leaves.
#[inline(always)]
pub(super) fn sweep<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    size: USizeVec3,
    towards: Vec3,
    outside: T,
    mut cross: impl FnMut(usize, T, f32) -> T,
) {
    let length = 1.0 / towards.abs().element_sum();
    let shares = towards.abs() * length;
    let downwind = |axis: usize, step: usize| match towards[axis] > 0.0 {
        true => size[axis] - 1 - step,
        false => step,
    };
    // What left the last layer, until it is replaced by this one's. Its first row is outside.
    let mut left = vec![outside; size.x * (size.y + 1)];
    for z in 0..size.z {
        for y in 0..size.y {
            let (above, own) = left[y * size.x..][..2 * size.x].split_at_mut(size.x);
            let row = (downwind(2, z) * size.y + downwind(1, y)) * size.x;
            let mut beside = outside;
            for (x, (own, &above)) in own.iter_mut().zip(&*above).enumerate() {
                let enters = above * shares.y + *own * shares.z + beside * shares.x;
                beside = cross(row + downwind(0, x), enters, length);
                *own = beside;
            }
        }
    }
}
