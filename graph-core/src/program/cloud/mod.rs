//! A set of particles: their ids, and a column for each component of each attribute.
//!
//! Rows are always in id order. That makes every sum, neighbour list and export independent of
//! history, and lets a host borrow the columns as they are.

mod given;
mod voxels;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arrays::{Arrays, TooLong, digest_column, first_non_finite};
use crate::base::hash::Digest;
use crate::base::threads::{for_each, worth_waking};
use crate::base::types::Type;
use crate::base::{Column, OutOfMemory};
use crate::document::Datum;
use crate::document::attributes::standard;
use crate::geometry::field::Lattice;

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// A name that starts with `.` is the engine's own: it is neither hashed nor exported.
    pub name: String,
    pub ty: Type,
    pub first_column: usize,
    /// What a newborn starts with.
    pub initial: Datum,
}

impl Attribute {
    pub fn columns(&self) -> Range<usize> {
        self.first_column..self.first_column + self.ty.components().len()
    }

    pub fn is_hidden(&self) -> bool {
        self.name.starts_with('.')
    }
}

/// What a program keeps for one cloud.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CloudLayout {
    pub name: String,
    /// Whether its rows are voxels.
    pub is_field: bool,
    /// `position`, `velocity`, and then the rest by name; hidden ones may stand anywhere.
    attributes: Vec<Attribute>,
    /// Where each stands among them.
    places: FxHashMap<String, usize>,
    /// The name and the elements' type of each attribute that holds arrays, by name.
    pub arrays: Vec<(String, Type)>,
}

impl CloudLayout {
    pub(crate) fn new(name: &str, is_field: bool, arrays: Vec<(String, Type)>) -> Self {
        Self { name: name.into(), is_field, arrays, ..Self::default() }
    }

    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.places.get(name).map(|&place| &self.attributes[place])
    }

    /// The attribute that a column is part of.
    pub(crate) fn owner_of(&self, column: usize) -> Option<&Attribute> {
        self.attributes.get(self.attributes.partition_point(|it| it.columns().end <= column))
    }

    /// Gives a new attribute the next columns.
    pub(crate) fn append(&mut self, name: &str, ty: Type) {
        let initial = standard(name).filter(|datum| datum.ty() == ty).unwrap_or(Datum::initial(ty));
        let first_column = self.attributes.last().map_or(0, |last| last.columns().end);
        self.places.insert(name.into(), self.attributes.len());
        self.attributes.push(Attribute { name: name.into(), ty, first_column, initial });
    }
}

#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub struct Cloud {
    #[serde(skip)]
    layout: Arc<CloudLayout>,
    #[serde(with = "crate::base::packed")]
    ids: Vec<u64>,
    columns: Vec<Column>,
    arrays: Vec<Arrays>,
    revisions: Vec<u64>,
    removals: u64,
    born: u64,
    first_newborn: usize,
    lattice: Option<Lattice>,
    #[serde(skip)]
    copies: voxels::Copies,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum GrowError {
    #[error(
        "cloud `{cloud}` would have {wanted} particles, and the limit is {limit}; emit fewer, \
         or raise the particle limit"
    )]
    Limit { cloud: String, wanted: u64, limit: usize },
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

impl Cloud {
    pub fn name(&self) -> &str {
        &self.layout.name
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// In rising order.
    #[inline]
    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    pub fn row_of(&self, id: u64) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// How many particles were ever born.
    pub fn born(&self) -> u64 {
        self.born
    }

    /// The attributes that users see, in export order, but for those that hold arrays.
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.layout.attributes.iter().filter(|attribute| !attribute.is_hidden())
    }

    /// Finds hidden attributes too.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.layout.attribute(name)
    }

    /// The attributes that users see and that hold arrays, by name.
    pub fn array_attributes(&self) -> impl Iterator<Item = (&str, &Arrays)> {
        let names = self.layout.arrays.iter().map(|(name, _)| &**name);
        names.zip(&self.arrays).filter(|(name, _)| !name.starts_with('.'))
    }

    /// Finds hidden attributes too.
    pub fn arrays(&self, name: &str) -> Option<&Arrays> {
        self.arrays.get(self.layout.arrays.binary_search_by(|known| (*known.0).cmp(name)).ok()?)
    }

    pub(crate) fn arrays_at(&self, index: usize) -> &Arrays {
        &self.arrays[index]
    }

    pub(crate) fn store_arrays(&mut self, index: usize, last: &Arrays) -> Result<(), TooLong> {
        self.arrays[index].end_with(last)
    }

    #[inline]
    pub fn column(&self, index: usize) -> &[u32] {
        &self.columns[index]
    }

    /// The columns of an attribute that has `N` components.
    pub fn words<const N: usize>(&self, name: &str) -> Option<[&[u32]; N]> {
        let columns: &[Column; N] =
            self.columns[self.attribute(name)?.columns()].try_into().ok()?;
        Some(columns.each_ref().map(|column| &**column))
    }

    /// The columns of a scalar (`N` = 1), a vector (3), or a colour or rotation (4).
    pub fn floats<const N: usize>(&self, name: &str) -> Option<[&[f32]; N]> {
        let words = self.words(name).filter(|_| self.has(name, |ty| ty.is_float(0)))?;
        Some(words.map(bytemuck::cast_slice))
    }

    /// An integer attribute, or a bool as 0 and -1.
    pub fn integers(&self, name: &str) -> Option<&[i32]> {
        let [words] = self.words(name).filter(|_| self.has(name, |ty| !ty.is_float(0)))?;
        Some(bytemuck::cast_slice(words))
    }

    fn has(&self, name: &str, fits: impl Fn(Type) -> bool) -> bool {
        self.attribute(name).is_some_and(|attribute| fits(attribute.ty))
    }

    pub fn value(&self, name: &str, row: usize) -> Option<Datum> {
        let attribute = self.attribute(name).filter(|_| row < self.len())?;
        Some(Datum::from_words(attribute.ty, |i| self.columns[attribute.first_column + i][row]))
    }

    pub fn bytes(&self) -> usize {
        let (columns, arrays) = (self.columns.iter(), self.arrays.iter());
        size_of_val(&*self.ids)
            + columns.map(Column::bytes).chain(arrays.map(Arrays::bytes)).sum::<usize>()
    }

    #[inline]
    pub fn column_mut(&mut self, index: usize) -> &mut [u32] {
        self.revisions[index] += 1;
        &mut self.columns[index]
    }

    /// Every column at once, for an action that writes those in `written`.
    #[inline]
    pub fn columns_mut(&mut self, written: impl IntoIterator<Item = usize>) -> &mut [Column] {
        written.into_iter().for_each(|index| self.revisions[index] += 1);
        &mut self.columns
    }

    /// Rises whenever a column is written, other than for newborns by their birth ports. With
    /// [`Self::removals`], it tells an action whether what it remembers still holds.
    pub fn revision(&self, column: usize) -> u64 {
        self.revisions[column]
    }

    /// Rises whenever rows move.
    pub fn removals(&self) -> u64 {
        self.removals
    }

    /// The first row that the latest [`Self::grow`] added.
    pub fn first_newborn(&self) -> usize {
        self.first_newborn
    }

    /// Adds particles with new ids and initial values, and gives their rows.
    pub fn grow(&mut self, count: u64, limit: usize) -> Result<Range<usize>, GrowError> {
        let start = self.len();
        self.first_newborn = start;
        if count == 0 {
            return Ok(start..start);
        }
        let wanted = count.saturating_add(start as u64);
        if wanted > limit as u64 {
            return Err(GrowError::Limit { cloud: self.name().into(), wanted, limit });
        }
        let len = wanted as usize;
        let grown = self.ids.try_reserve(len - start).map_err(|_| OutOfMemory(len));
        if let Err(error) = grown.and_then(|()| self.fit_columns(len)) {
            self.truncate_columns(start);
            return Err(error.into());
        }
        // The ids of a cache may lie ahead of the births.
        self.born = self.born.max(self.ids.last().map_or(0, |last| last + 1));
        self.ids.extend(self.born..self.born + count);
        self.born += count;
        Ok(start..len)
    }

    fn fit_columns(&mut self, len: usize) -> Result<(), OutOfMemory> {
        for attribute in &self.layout.attributes {
            for (column, word) in attribute.columns().zip(attribute.initial.words()) {
                self.columns[column].resize(len, word)?;
            }
        }
        self.arrays.iter_mut().try_for_each(|arrays| arrays.resize(len))
    }

    fn truncate_columns(&mut self, len: usize) {
        self.columns.iter_mut().for_each(|column| column.truncate(len));
        self.arrays.iter_mut().for_each(|arrays| arrays.truncate(len));
    }

    /// Removes the given rows, which are in rising order.
    pub fn remove(&mut self, rows: &[u32]) {
        self.remove_on(1, rows);
    }

    pub(crate) fn remove_on(&mut self, threads: usize, rows: &[u32]) {
        let Some(&first) = rows.first() else { return };
        let len = self.len() - rows.len();
        let threads = worth_waking(threads, self.len() - first as usize, self.columns.len());
        // The ids move as pairs of words.
        let ids = [(bytemuck::cast_slice_mut(&mut self.ids), 2)].into_iter();
        let lists = ids.chain(self.columns.iter_mut().map(|column| (&mut **column, 1)));
        for_each(threads, lists, |(words, width)| close_gaps(words, width, rows));
        self.arrays.iter_mut().for_each(|arrays| arrays.remove(rows));
        self.ids.truncate(len);
        self.columns.iter_mut().for_each(|column| column.truncate(len));
        self.removals += u64::from((rows[0] as usize) < self.first_newborn);
        self.first_newborn -= rows.partition_point(|&row| (row as usize) < self.first_newborn);
    }

    /// Ends a birth: the newborns now count as elders.
    pub fn settle(&mut self) {
        self.first_newborn = self.len();
    }

    /// Changes to another program's layout, keeping the attributes that both have.
    pub(crate) fn adopt(&mut self, layout: &Arc<CloudLayout>) -> Result<(), OutOfMemory> {
        if self.layout == *layout {
            return Ok(());
        }
        if self.layout.is_field != layout.is_field {
            *self = Self::default();
        }
        self.copies = Default::default();
        let mut old = std::mem::take(&mut self.columns);
        for attribute in &layout.attributes {
            let kept = self.attribute(&attribute.name).filter(|kept| kept.ty == attribute.ty);
            let mut kept = kept.map_or(0..0, Attribute::columns);
            let mut next = || kept.next().map(|i| std::mem::take(&mut old[i])).unwrap_or_default();
            self.columns.extend(attribute.columns().map(|_| next()));
        }
        let kept = |(name, ty): &(String, Type)| {
            let kept = self.arrays(name).filter(|kept| kept.ty() == *ty);
            kept.cloned().unwrap_or_else(|| Arrays::none(*ty))
        };
        self.arrays = layout.arrays.iter().map(kept).collect();
        self.layout = layout.clone();
        self.revisions = vec![0; self.columns.len()];
        self.removals += 1;
        self.fit_columns(self.len()).inspect_err(|_| {
            self.lattice = None;
            self.ids.clear();
            self.truncate_columns(0);
        })
    }

    /// Gives a cloud from a file its layout. `None` unless it is all that passes trust it to be.
    pub(crate) fn laid_out(self, layout: &Arc<CloudLayout>) -> Option<Self> {
        let (rows, mut arrays) = (self.len(), self.arrays.iter().zip(&layout.arrays));
        let columns: usize = layout.attributes.iter().map(|it| it.columns().len()).sum();
        let voxels = |lattice: Lattice| lattice.size.into_iter().try_fold(1, usize::checked_mul);
        let fits = [self.columns.len(), self.revisions.len()] == [columns; 2]
            && self.columns.iter().all(|column| column.len() == rows)
            && self.arrays.len() == layout.arrays.len()
            && arrays.all(|(arrays, &(_, ty))| arrays.are(rows, ty))
            && self.ids.is_sorted_by(|a, b| a < b)
            && self.first_newborn <= rows
            && self.lattice.is_none_or(|lattice| voxels(lattice) == Some(rows));
        fits.then(|| Self { layout: layout.clone(), ..self })
    }

    pub(crate) fn ids_and_columns(&mut self) -> (&[u64], &mut [Column]) {
        (&self.ids, &mut self.columns)
    }

    /// Adds every attribute of every particle to `digest`, with all NaNs alike.
    pub fn digest(&self, digest: &mut Digest) {
        digest.word(self.len() as u64);
        self.ids.iter().for_each(|&id| digest.word(id));
        self.digest_attributes(digest);
    }

    /// The same without the ids, which never repeat: equal in each round of an exact loop.
    pub fn digest_attributes(&self, digest: &mut Digest) {
        for attribute in self.attributes() {
            digest.bytes(attribute.name.as_bytes());
            for (component, column) in attribute.columns().enumerate() {
                digest_column(digest, self.column(column), attribute.ty.is_float(component));
            }
        }
        for (name, arrays) in self.array_attributes() {
            digest.bytes(name.as_bytes());
            arrays.digest(digest);
        }
    }

    /// The name of the first attribute that holds a NaN or an infinity, the row, and the value.
    pub fn first_non_finite(&self) -> Option<(&str, usize, Datum)> {
        let plain = self.attributes().find_map(|attribute| {
            let mut floats =
                attribute.columns().enumerate().filter(|(i, _)| attribute.ty.is_float(*i));
            let row = floats.find_map(|(_, column)| first_non_finite(self.column(column)))?;
            Some((&*attribute.name, row, self.value(&attribute.name, row)?))
        });
        plain.or_else(|| {
            self.array_attributes().find_map(|(name, arrays)| {
                let row = arrays.first_non_finite()?;
                Some((name, row, arrays.values(row).find(|value| !value.is_finite())?))
            })
        })
    }
}

#[inline(always)]
fn move_down(words: &mut [u32], by: usize) {
    /// For fewer, the browser's `memmove` takes longer to call than to run.
    const MANY: usize = 512;
    if !cfg!(target_arch = "wasm32") || words.len() >= MANY {
        return words.copy_within(by.., 0);
    }
    let (len, mut at) = (words.len() - by, 0);
    while at + 8 <= len {
        let eight: [u32; 8] = words[at + by..][..8].try_into().expect("eight");
        words[at..][..8].copy_from_slice(&eight);
        at += 8;
    }
    (at..len).for_each(|at| words[at] = words[at + by]);
}

/// Removes some items of `width` words each.
fn close_gaps(words: &mut [u32], width: usize, gaps: &[u32]) {
    let mut to = gaps[0] as usize * width;
    let ends = gaps[1..].iter().map(|&gap| gap as usize * width).chain([words.len()]);
    for (&gap, end) in gaps.iter().zip(ends) {
        let start = (gap as usize + 1) * width;
        if start < end {
            move_down(&mut words[to..end], start - to);
            to += end - start;
        }
    }
}
