//! Many values in, one out, in an order that only their rows decide.

use crate::base::simd::vectorised;
use crate::ir::Reduction;
use crate::program::Words;

/// Reduces the first `rows` values where `mask` holds.
pub(crate) fn reduce(how: Reduction, rows: usize, values: Words, mask: Words) -> u32 {
    match (values, mask) {
        (_, Words::One(0)) => how.of_nothing(),
        (Words::Each(values), _) if how == Reduction::Sum => sum(&values[..rows], mask),
        (Words::Each(values), Words::One(_)) => how.over(rows, |i| values[i], |_| true),
        (Words::Each(values), Words::Each(mask)) => how.over(rows, |i| values[i], |i| mask[i] != 0),
        (Words::One(value), Words::One(_)) if how == Reduction::IntSum => {
            value.wrapping_mul(rows as u32)
        }
        // The least or greatest of equal values is any one of them.
        (Words::One(value), Words::One(_)) if how != Reduction::Sum => {
            how.over(rows.min(1), |_| value, |_| true)
        }
        (Words::One(value), _) => how.over(rows, |_| value, |i| mask.at(i)),
    }
}

/// [`Reduction::over`]'s sum, in a form that vectorises. Adding zero changes no running sum.
fn sum(values: &[u32], mask: Words) -> u32 {
    let mut sums = [0f64; 8];
    let (groups, rest) = values.as_chunks::<8>();
    vectorised!(_ => {
        for (index, group) in groups.iter().enumerate() {
            let live = match mask {
                Words::One(live) => &[live; 8],
                Words::Each(mask) => &mask.as_chunks::<8>().0[index],
            };
            for lane in 0..8 {
                sums[lane] += f64::from(f32::from_bits(group[lane] & live[lane]));
            }
        }
    });
    for (lane, &word) in rest.iter().enumerate() {
        sums[lane] += f64::from(f32::from_bits(word & mask.at::<u32>(8 * groups.len() + lane)));
    }
    Reduction::total(sums)
}
