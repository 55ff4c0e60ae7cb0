//! What each reduction gives, in an order that only the values' places decide.

use super::Reduction;
use crate::base::Word;

impl Reduction {
    /// Whether it gives pairs in place of one value for each particle.
    pub(crate) fn lists(self) -> bool {
        matches!(self, Self::Pairs | Self::AllPairs)
    }

    /// A sum, from its eight running sums.
    pub(crate) fn total(sums: [f64; 8]) -> u32 {
        (sums.iter().fold(0.0, |total, sum| total + sum) as f32).word()
    }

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
                Self::total(sums)
            }
            Self::Min => lowest().map_or(0, &value),
            Self::Max => {
                numbers.map(float).reduce(|a, b| if b > a { b } else { a }).map_or(0, f32::word)
            }
            Self::IntSum => integers.fold(0, i32::wrapping_add).word(),
            Self::IntMin => integers.min().unwrap_or(0).word(),
            Self::IntMax => integers.max().unwrap_or(0).word(),
            Self::Pairs | Self::AllPairs => unreachable!("the search lists them itself"),
            Self::Lowest => lowest().map_or(u32::MAX, |row| row as u32),
        }
    }
}
