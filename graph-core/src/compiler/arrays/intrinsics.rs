//! What runs when arrays are laid out, filled, read and reduced.

use crate::base::types::Type;
use crate::ir::{Int, Reduction, Var};
use crate::program::{Arrays, Builder, Built, Each, Given, Kernel, Lanes, Shared, TooLong, Words};

/// Arrays with no values yet.
#[derive(Hash)]
pub(super) struct LayOutArrays;

impl Builder for LayOutArrays {
    /// How many there are, and the length of each.
    type Takes = (Int, Each<Int>);
    type Makes = Arrays;
    const PASSES: bool = true;

    fn build(&self, (rows, lengths): Given<Self::Takes>) -> Built<Self> {
        let lengths = (0..rows.max(0) as usize).map(|row| lengths.at(row).max(0) as u32);
        Ok(Arrays::of_lengths(lengths)?.into())
    }
}

#[derive(Hash)]
pub(super) struct FillArrays(pub Type);

impl Builder for FillArrays {
    /// A layout, and each component of its elements.
    type Takes = (Shared<Arrays>, Vec<Each<Var>>);
    type Makes = Arrays;
    const PASSES: bool = true;

    fn build(&self, (layout, parts): Given<Self::Takes>) -> Built<Self> {
        TooLong::check(layout.elements() as u64, parts.len())?;
        let columns = parts.iter().map(|part| match part.0[0] {
            Words::One(word) => vec![word; layout.elements()],
            Words::Each(words) => words.to_vec(),
        });
        Ok(layout.holding(self.0, columns.collect()).into())
    }
}

/// The rows of each particle's neighbours, in rising order.
#[derive(Hash)]
pub(super) struct ListNeighbours;

impl Builder for ListNeighbours {
    /// How many particles there are, and what [`Reduction::AllPairs`] has listed.
    type Takes = (Int, Each<Var>);
    type Makes = Arrays;
    const PASSES: bool = true;

    fn build(&self, (rows, pairs): Given<Self::Takes>) -> Built<Self> {
        let pairs: &[[u32; 2]] = match pairs.0[0] {
            Words::Each(words) => words.as_chunks().0,
            Words::One(_) => &[],
        };
        let mut lengths = vec![0; rows.max(0) as usize];
        pairs.iter().for_each(|&[own, _]| lengths[own as usize] += 1);
        let layout = Arrays::of_lengths(lengths.into_iter())?;
        let mut others = layout.blank()?;
        for pairs in pairs.chunk_by(|a, b| a[0] == b[0]) {
            let others = &mut others[layout.range(pairs[0][0] as usize)];
            others.iter_mut().zip(pairs).for_each(|(to, pair)| *to = pair[1]);
            others.sort_unstable();
        }
        Ok(layout.holding(Type::Integer, vec![others]).into())
    }
}

#[derive(Hash)]
pub(super) struct CountElements;

impl Kernel for CountElements {
    type Takes = Shared<Arrays>;
    type Gives = Int;

    fn run(&self, lanes: Lanes<Self>) {
        lanes.each(|arrays| arrays.elements() as i32);
    }
}

/// An element's row, and its index in that row's array.
#[derive(Hash)]
pub(super) struct PlaceElement;

impl Kernel for PlaceElement {
    type Takes = (Shared<Arrays>, Int);
    type Gives = (Int, Int);

    fn run(&self, lanes: Lanes<Self>) {
        let (mut row, mut range) = (0, 0..0);
        lanes.each(|(arrays, element)| {
            let element = element as usize;
            if !range.contains(&element) {
                let is_next = arrays.range(row + 1).contains(&element);
                row = if is_next { row + 1 } else { arrays.row_of(element) };
                range = arrays.range(row);
            }
            (row as i32, element.wrapping_sub(range.start) as i32)
        });
    }
}

#[derive(Hash)]
pub(super) struct ArrayLength;

impl Kernel for ArrayLength {
    type Takes = (Shared<Arrays>, Int);
    type Gives = Int;

    fn run(&self, lanes: Lanes<Self>) {
        lanes.each(|(arrays, row)| arrays.range(row as usize).len() as i32);
    }
}

/// Where an element lies among all of them; -1 past its array's ends.
#[derive(Hash)]
pub(super) struct FindElement;

impl Kernel for FindElement {
    /// With a row and an index.
    type Takes = (Shared<Arrays>, Int, Int);
    type Gives = Int;

    fn run(&self, lanes: Lanes<Self>) {
        lanes.each(|(arrays, row, index)| {
            let range = arrays.range(row as usize);
            if (index as usize) < range.len() { range.start as i32 + index } else { -1 }
        });
    }
}

/// One component of the element that [`FindElement`] has found, or 0.
#[derive(Hash)]
pub(super) struct ReadElement(pub usize);

impl Kernel for ReadElement {
    type Takes = (Shared<Arrays>, Int);
    type Gives = Var;

    fn run(&self, lanes: Lanes<Self>) {
        let ((arrays, [places]), [to]) = lanes.columns();
        let words = arrays.column(self.0);
        for (to, &place) in to.iter_mut().zip(places) {
            *to = words.get(place as usize).copied().unwrap_or(0);
        }
    }
}

#[derive(Hash)]
pub(super) struct ReduceArray(pub Reduction);

impl Kernel for ReduceArray {
    /// Values, a mask of the same lengths unless all take part, and a row.
    type Takes = (Shared<Arrays>, Option<Shared<Arrays>>, Int);
    type Gives = Var;

    fn run(&self, lanes: Lanes<Self>) {
        lanes.each_live(|(values, mask, row)| {
            let range = values.range(row as usize);
            let values = &values.column(0)[range.clone()];
            match mask.as_ref().map(|mask| &mask.column(0)[range]) {
                Some(mask) => self.0.over(values.len(), |at| values[at], |at| mask[at] != 0),
                None => self.0.over(values.len(), |at| values[at], |_| true),
            }
        });
    }
}
