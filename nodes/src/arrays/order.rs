//! What works through whole arrays in order: choosing, sorting, ranking and running sums.

use floe_graph_core::base::threads::{allowed, for_each, worth_waking};
use floe_graph_core::compiler::arrays::Packed;
use floe_graph_core::program::{Arrays, TooLong};

use crate::prelude::*;

/// The elements of `array` where `mask` holds.
pub fn chosen(cx: &mut NodeContext, array: Value, mask: Bool) -> Lowered<Value> {
    let Some(length) = arrays::shortest(&[array, mask.into()]) else { return Ok(array) };
    if mask.0.known() == Some(true) {
        return Ok(array);
    }
    let [mask] = Packed::together(cx, [arrays::spread(mask.into(), length)])?;
    let indices = mask.derive(cx, Type::Integer, ChooseElements, mask.arrays());
    Ok(arrays::at(cx, array, Int(indices.vars()[0])))
}

/// The indices of some elements of an array, by their keys. Ties keep their order, and NaN is last.
pub struct Order {
    keys: Packed,
    pub indices: Int,
}

impl Order {
    /// Of those where `mask` holds. `keys` is an array of a type with one component.
    pub fn new(cx: &mut NodeContext, keys: Value, mask: Bool, descending: Bool) -> Lowered<Self> {
        let is_whole = mask.0.known() == Some(true);
        let key = Int(keys.vars()[0]);
        let key = match keys.ty {
            Type::Scalar => descending.select(-Scalar(key.0), Scalar(key.0)).into(),
            Type::Bool => (Bool(key.0) ^ descending).to_int().into(),
            _ => descending.select(Int::from(-1) - key, key).into(),
        };
        let length = arrays::shortest(&[keys, mask.into()]).unwrap_or(0.into());
        let [keys, mask] =
            Packed::together(cx, [key, mask.into()].map(|it| arrays::spread(it, length)))?;
        let arguments = (keys.arrays(), (!is_whole).then(|| mask.arrays()));
        let indices = keys.derive(cx, Type::Integer, SortElements, arguments);
        Ok(Self { keys, indices: Int(indices.vars()[0]) })
    }

    /// For each key, its place in the order; -1 where the mask does not hold.
    pub fn ranks(&self, cx: &mut NodeContext) -> Lowered<Value> {
        let order = self.keys.beside(cx, self.indices.into());
        Ok(order.derive(cx, Type::Integer, RankElements, (self.keys.arrays(), order.arrays())))
    }
}

/// For each element of an array of numbers, the sum of those before it, and `with_own`, of itself.
pub fn running_sum(cx: &mut NodeContext, values: Value, with_own: bool) -> Lowered<Value> {
    let [values_packed] = Packed::together(cx, [values])?;
    Ok(values_packed.derive(cx, values.ty, SumElements { with_own }, values_packed.arrays()))
}

/// Arrays as long as each row of `mask` has elements that are true.
fn as_many_as(mask: &Arrays) -> Result<Arrays, TooLong> {
    let count = |row| mask.column(0)[mask.range(row)].iter().filter(|&&word| word != 0).count();
    Arrays::of_lengths((0..mask.rows()).map(|row| count(row) as u32))
}

/// Each element's index in its own array, and its place among all.
fn places(arrays: &Arrays) -> impl Iterator<Item = (u32, usize)> {
    (0..arrays.rows()).flat_map(|row| (0..).zip(arrays.range(row)))
}

#[derive(Hash)]
struct ChooseElements;

impl Builder for ChooseElements {
    type Takes = Shared<Arrays>;
    type Makes = Arrays;
    const PASSES: bool = true;

    fn build(&self, mask: Given<Self::Takes>) -> Built<Self> {
        let (layout, holds) = (as_many_as(&mask)?, mask.column(0));
        let mut indices = layout.blank()?;
        indices.clear();
        places(&mask).filter(|&(_, at)| holds[at] != 0).for_each(|(index, _)| indices.push(index));
        Ok(layout.holding(Type::Integer, vec![indices]).into())
    }
}

#[derive(Hash)]
struct SortElements;

/// A key's bits, changed so that they are in the keys' own order.
fn sortable(word: u32, is_float: bool) -> u32 {
    const SIGN: u32 = 1 << 31;
    match f32::from_bits(word) {
        _ if !is_float => word ^ SIGN,
        key if key.is_nan() => u32::MAX,
        key if key < 0.0 => !word,
        _ => word | SIGN,
    }
}

impl Builder for SortElements {
    /// Keys, and a mask unless all take part.
    type Takes = (Shared<Arrays>, Option<Shared<Arrays>>);
    type Makes = Arrays;
    const PASSES: bool = true;

    fn build(&self, (keys, mask): Given<Self::Takes>) -> Built<Self> {
        let layout = mask.map_or(Ok(Arrays::clone(&keys)), |mask| as_many_as(&mask))?;
        let (words, is_float) = (keys.column(0), keys.ty().is_float(0));
        let holds = mask.as_ref().map(|mask| mask.column(0));
        TooLong::check(layout.elements() as u64, 3)?;
        // With its index below it, no two keys are equal, so any way of sorting gives one order.
        let mut keyed = Vec::with_capacity(layout.elements());
        for (index, at) in places(&keys).filter(|&(_, at)| holds.is_none_or(|of| of[at] != 0)) {
            keyed.push(u64::from(sortable(words[at], is_float)) << 32 | u64::from(index));
        }
        sort_rows(&mut keyed, layout.offsets());
        let indices = keyed.iter().map(|&key| key as u32).collect();
        Ok(layout.holding(Type::Integer, vec![indices]).into())
    }
}

fn sort_rows(mut keys: &mut [u64], offsets: &[u32]) {
    const ROWS_PER_TASK: usize = 256;
    let threads = worth_waking(allowed(), keys.len(), 20);
    if offsets.len() == 2 {
        // One long row is halved at its median until each thread has a piece.
        let mut pieces = vec![keys];
        while pieces.len() < threads {
            let halves = pieces.into_iter().flat_map(|piece| {
                let (low, _, high) = piece.select_nth_unstable(piece.len() / 2);
                [low, high]
            });
            pieces = halves.collect();
        }
        return for_each(threads, pieces.into_iter(), <[u64]>::sort_unstable);
    }
    let tasks = (0..offsets.len() - 1).step_by(ROWS_PER_TASK).map(move |first| {
        let offsets = &offsets[first..offsets.len().min(first + ROWS_PER_TASK + 1)];
        let length = (offsets[offsets.len() - 1] - offsets[0]) as usize;
        (offsets, keys.split_off_mut(..length).expect("the offsets are the keys' own"))
    });
    for_each(threads, tasks, |(offsets, keys)| {
        let at = |offset: u32| (offset - offsets[0]) as usize;
        offsets.windows(2).for_each(|row| keys[at(row[0])..at(row[1])].sort_unstable());
    });
}

#[derive(Hash)]
struct RankElements;

impl Builder for RankElements {
    /// Keys, and their order.
    type Takes = (Shared<Arrays>, Shared<Arrays>);
    type Makes = Arrays;
    const PASSES: bool = true;

    fn build(&self, (keys, order): Given<Self::Takes>) -> Built<Self> {
        let mut ranks = keys.blank()?;
        ranks.fill(u32::MAX);
        for row in 0..keys.rows() {
            let (ranks, order) = (&mut ranks[keys.range(row)], &order.column(0)[order.range(row)]);
            (0..).zip(order).for_each(|(rank, &index)| ranks[index as usize] = rank);
        }
        Ok(keys.holding(Type::Integer, vec![ranks]).into())
    }
}

#[derive(Hash)]
struct SumElements {
    with_own: bool,
}

impl SumElements {
    fn sum<T: Copy + Default>(
        &self,
        values: &Arrays,
        part: usize,
        add: impl Fn(T, u32) -> T,
        word: impl Fn(T) -> u32,
    ) -> Result<Vec<u32>, TooLong> {
        let mut sums = values.blank()?;
        for row in 0..values.rows() {
            let (range, mut sum) = (values.range(row), T::default());
            for (to, &value) in sums[range.clone()].iter_mut().zip(&values.column(part)[range]) {
                let before = sum;
                sum = add(sum, value);
                *to = word(if self.with_own { sum } else { before });
            }
        }
        Ok(sums)
    }
}

impl Builder for SumElements {
    type Takes = Shared<Arrays>;
    type Makes = Arrays;
    const PASSES: bool = true;

    fn build(&self, values: Given<Self::Takes>) -> Built<Self> {
        // In doubles, so that the millionth sum is as exact as the first.
        let add = |sum: f64, word| sum + f64::from(f32::from_bits(word));
        let sums = (0..values.ty().components().len()).map(|part| match values.ty() {
            Type::Integer => self.sum(&values, part, u32::wrapping_add, |sum| sum),
            _ => self.sum(&values, part, add, |sum| (sum as f32).to_bits()),
        });
        Ok(values.holding(values.ty(), sums.collect::<Result<_, _>>()?).into())
    }
}
