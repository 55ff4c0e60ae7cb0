//! An array for each particle: a child table whose rows lie in the order of their particles.

use std::ops::Range;
use std::sync::Arc;

use crate::base::hash::Digest;
use crate::base::memory::{self, NoRoom};
use crate::base::types::Type;
use crate::base::{OutOfMemory, limits, packed};
use crate::document::Datum;

/// One array for each particle, in id order, packed end to end. A clone copies no elements.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Arrays {
    ty: Type,
    #[serde(with = "packed")]
    offsets: Arc<Vec<u32>>,
    #[serde(with = "packed::lists")]
    columns: Arc<Vec<Vec<u32>>>,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum TooLong {
    #[error(
        "the arrays would have {0} elements in all, and the limit is {limit}; make them shorter, \
         or give Push a Most",
        limit = limits::ELEMENTS
    )]
    Limit(u64),
    #[error("the arrays would have {0} elements in all; {1}")]
    Memory(u64, NoRoom),
}

impl TooLong {
    /// Whether so many elements of so many words each can be had.
    pub fn check(elements: u64, words: usize) -> Result<(), Self> {
        if elements > limits::ELEMENTS as u64 {
            return Err(Self::Limit(elements));
        }
        memory::ask(elements as usize, 4 * words).map_err(|why| Self::Memory(elements, why))
    }
}

/// Moves an array attribute between a cloud and a resource's slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub cloud: usize,
    /// Its place among the cloud's array attributes.
    pub array: usize,
    pub slot: usize,
}

impl Arrays {
    /// Where the array of each particle starts among the elements, and then where the last ends.
    #[inline]
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// The elements of the particle at `row`; none if there is no such row.
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        match self.offsets.get(row..row.wrapping_add(2)) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    /// A slice for each component of the elements, if they are scalars (`N` = 1), vectors (3), or
    /// colours or rotations (4).
    pub fn floats<const N: usize>(&self) -> Option<[&[f32]; N]> {
        let columns: &[Vec<u32>; N] = self.columns[..].try_into().ok()?;
        self.ty.is_float(0).then(|| columns.each_ref().map(|words| bytemuck::cast_slice(words)))
    }

    /// The elements if they are integers, bools as 0 and -1, or references as ids and -1.
    pub fn integers(&self) -> Option<&[i32]> {
        let [words] = &self.columns[..] else { return None };
        (!self.ty.is_float(0)).then(|| bytemuck::cast_slice(words))
    }

    /// The array of the particle at `row`, whatever its type.
    pub fn values(&self, row: usize) -> impl ExactSizeIterator<Item = Datum> {
        self.range(row).map(|at| Datum::from_words(self.ty, |part| self.columns[part][at]))
    }
}

#[doc(hidden)]
impl Arrays {
    /// Arrays of the given lengths, whose elements have no values yet.
    pub fn of_lengths(lengths: impl ExactSizeIterator<Item = u32>) -> Result<Self, TooLong> {
        let (mut offsets, mut total) = (Vec::with_capacity(lengths.len() + 1), 0);
        offsets.push(0);
        offsets.extend(lengths.map(|length| {
            total += u64::from(length);
            total as u32
        }));
        TooLong::check(total, 1)?;
        Ok(Self { ty: Type::Any, offsets: offsets.into(), columns: Arc::default() })
    }

    /// Arrays of the same lengths with other elements: a column for each component of the type.
    pub fn holding(&self, ty: Type, columns: Vec<Vec<u32>>) -> Self {
        assert_eq!(columns.len(), ty.components().len());
        assert!(columns.iter().all(|column| column.len() == self.elements()));
        Self { ty, offsets: self.offsets.clone(), columns: columns.into() }
    }

    /// Room for one component of every element.
    pub fn blank(&self) -> Result<Vec<u32>, TooLong> {
        TooLong::check(self.elements() as u64, 1).map(|()| vec![0; self.elements()])
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Of all the arrays together.
    pub fn elements(&self) -> usize {
        self.offsets[self.rows()] as usize
    }

    #[inline]
    pub fn column(&self, component: usize) -> &[u32] {
        &self.columns[component]
    }

    /// The row whose array has this element.
    pub fn row_of(&self, element: usize) -> usize {
        self.offsets.partition_point(|&start| start as usize <= element) - 1
    }
}

impl Arrays {
    pub(super) fn none(ty: Type) -> Self {
        let columns = vec![Vec::new(); ty.components().len()];
        Self { ty, offsets: vec![0].into(), columns: columns.into() }
    }

    /// Whether what came from a file is so many arrays of this type.
    pub(super) fn are(&self, rows: usize, ty: Type) -> bool {
        let Self { offsets, columns, .. } = self;
        (self.ty, offsets.len(), columns.len()) == (ty, rows + 1, ty.components().len())
            && offsets[0] == 0
            && offsets.is_sorted()
            && columns.iter().all(|column| column.len() == self.elements())
    }

    pub(super) fn bytes(&self) -> usize {
        4 * (self.offsets.len() + self.columns.len() * self.elements())
    }

    /// Adds empty rows, up to this many.
    pub(super) fn resize(&mut self, rows: usize) -> Result<(), OutOfMemory> {
        if let more @ 1.. = rows.saturating_sub(self.rows()) {
            let (end, offsets) = (self.elements(), Arc::make_mut(&mut self.offsets));
            offsets.try_reserve(more).map_err(|_| OutOfMemory(rows))?;
            offsets.resize(rows + 1, end as u32);
        }
        Ok(())
    }

    pub(super) fn truncate(&mut self, rows: usize) {
        Arc::make_mut(&mut self.offsets).truncate(rows + 1);
        let end = self.elements();
        Arc::make_mut(&mut self.columns).iter_mut().for_each(|words| words.truncate(end));
    }

    /// Puts `last` in place of as many rows at the end.
    pub(super) fn end_with(&mut self, last: &Self) -> Result<(), TooLong> {
        let first = self.rows() - last.rows();
        let start = self.offsets[first];
        if first == 0 {
            *self = last.clone();
        } else if last.elements() > 0 || (start as usize) < self.elements() {
            TooLong::check(u64::from(start) + last.elements() as u64, self.columns.len())?;
            let offsets = &mut Arc::make_mut(&mut self.offsets)[first..];
            offsets.iter_mut().zip(last.offsets()).for_each(|(to, from)| *to = start + from);
            for (to, from) in Arc::make_mut(&mut self.columns).iter_mut().zip(&*last.columns) {
                to.truncate(start as usize);
                to.extend_from_slice(from);
            }
        }
        Ok(())
    }

    /// Removes the given rows, which are in rising order.
    pub(super) fn remove(&mut self, rows: &[u32]) {
        let Some(&first) = rows.first() else { return };
        let ends = rows[1..].iter().map(|&row| row as usize).chain([self.rows()]);
        let kept = rows.iter().map(|&row| row as usize + 1).zip(ends);
        let has_elements = rows.iter().any(|&row| !self.range(row as usize).is_empty());
        let offsets = Arc::make_mut(&mut self.offsets);
        if has_elements {
            for words in Arc::make_mut(&mut self.columns) {
                let mut to = offsets[first as usize] as usize;
                for (from, end) in kept.clone() {
                    let run = offsets[from] as usize..offsets[end] as usize;
                    words.copy_within(run.clone(), to);
                    to += run.len();
                }
                words.truncate(to);
            }
        }
        let mut last = first as usize;
        for (from, end) in kept {
            let gap = offsets[from] - offsets[last];
            for row in from..end {
                last += 1;
                offsets[last] = offsets[row + 1] - gap;
            }
        }
        offsets.truncate(last + 1);
    }

    pub(super) fn digest(&self, digest: &mut Digest) {
        self.offsets.iter().for_each(|&offset| digest.word(offset.into()));
        for (component, words) in self.columns.iter().enumerate() {
            digest_column(digest, words, self.ty.is_float(component));
        }
    }

    /// The row of an array that holds a NaN or an infinity.
    pub(super) fn first_non_finite(&self) -> Option<usize> {
        let mut floats = (0..self.columns.len()).filter(|&part| self.ty.is_float(part));
        let element = floats.find_map(|part| first_non_finite(self.column(part)))?;
        Some(self.row_of(element))
    }
}

/// With all NaNs alike.
pub(super) fn digest_column(digest: &mut Digest, words: &[u32], is_float: bool) {
    for &word in words {
        let nan = is_float && f32::from_bits(word).is_nan();
        digest.word(if nan { 0x7fc0_0000 } else { word.into() });
    }
}

pub(super) fn first_non_finite(words: &[u32]) -> Option<usize> {
    let bad = |word: &u32| !f32::from_bits(*word).is_finite();
    // The fold has no early exit, so it vectorises.
    words.iter().fold(false, |any, word| any | bad(word)).then(|| words.iter().position(bad))?
}
