//! Many values in, one out, in an order that only their rows decide.

use crate::base::Word;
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
    total(sums)
}

fn total(sums: [f64; 8]) -> u32 {
    (sums.iter().fold(0.0, |total, sum| total + sum) as f32).word()
}

impl Reduction {
    pub(crate) fn of_nothing(self) -> u32 {
        if self == Self::Lowest { u32::MAX } else { 0 }
    }

    /// Reduces `value(i)` over the `i` below `count` that are `live`.
    #[inline(always)]
    pub(crate) fn over(
        self,
        count: usize,
        value: impl Fn(usize) -> u32,
        live: impl Fn(usize) -> bool,
    ) -> u32 {
        let float = |i| f32::from_bits(value(i));
        let rows = (0..count).filter(|&i| live(i));
        let integers = rows.clone().map(|i| value(i) as i32);
        let numbers = rows.clone().filter(|&i| !float(i).is_nan());
        let lowest = || numbers.clone().reduce(|a, b| if float(b) < float(a) { b } else { a });
        match self {
            Self::Sum => {
                // Eight running sums hide the latency of an addition.
                let mut sums = [0f64; 8];
                rows.for_each(|i| sums[i % 8] += f64::from(float(i)));
                total(sums)
            }
            Self::Min => lowest().map_or(0, &value),
            Self::Max => {
                numbers.map(float).reduce(|a, b| if b > a { b } else { a }).map_or(0, f32::word)
            }
            Self::IntSum => integers.fold(0, i32::wrapping_add).word(),
            Self::IntMin => integers.min().unwrap_or(0).word(),
            Self::IntMax => integers.max().unwrap_or(0).word(),
            Self::Pairs => unreachable!("the search lists them itself"),
            Self::Lowest => lowest().map_or(u32::MAX, |row| row as u32),
        }
    }
}
