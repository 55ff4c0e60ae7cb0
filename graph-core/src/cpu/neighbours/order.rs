//! A stable sort of rows into buckets, on many threads, that stays in the cache at any size.
//!
//! The buckets are cut into bands, and the rows into chunks. Each chunk first sorts itself by band:
//! that is the *staged* order. Each band then collects its piece of every chunk, and sorts those by
//! bucket into their *slots*. Values follow in the same two hops, so that no read or write strays
//! further than a chunk or a band.

use std::ops::Range;

use smallvec::SmallVec;

use super::lanes::any_bits;
use crate::base::threads::{each_in_stretches, in_stretches};
use crate::base::{Column, OutOfMemory};
use crate::program::Words;

const MOST_BANDS: usize = 256;
/// Slots in a band, on average, while there are bands to spare.
const BAND: usize = 4096;

/// Values for up to this many slots stay in the cache without the first hop.
const ONE_HOP: usize = 1 << 16;

/// Where each band starts in a chunk, and where the last one ends.
type Cuts = [u32; MOST_BANDS + 1];

#[derive(Default)]
pub(super) struct Order {
    /// Rows in a chunk.
    chunk: usize,
    /// Each chunk's place holds the rows that it keeps, and then nothing in particular.
    staged_rows: Column,
    /// By slot: its place in the staged order, its row, and the values last gathered.
    pub places: Column,
    pub rows: Column,
    pub sorted: Vec<Column>,
    /// Each bucket's first slot, and the end of the last.
    pub starts: Column,
    staged_buckets: Column,
    staged: Vec<Column>,
    cuts: Vec<Cuts>,
    /// For each thread, a chunk's rows and their buckets.
    listed: Vec<[Column; 2]>,
}

impl Order {
    /// Sorts `kept` of `len` rows. `list` writes those of a chunk, then their buckets, and counts
    /// them; it may write a vector too far.
    pub fn sort(
        &mut self,
        (len, kept): (usize, usize),
        buckets: usize,
        threads: usize,
        list: impl Fn(Range<usize>, [&mut [u32]; 2]) -> usize + Sync,
    ) -> Result<(), OutOfMemory> {
        let bands = ((kept + buckets / 4) / BAND).clamp(1, MOST_BANDS);
        let shift = buckets.div_ceil(bands).next_power_of_two().trailing_zeros();
        self.chunk = (len / (4 * threads)).clamp(2048, 32768).next_multiple_of(64);
        self.stage(len, shift, threads, list)?;
        self.places.set_len(kept)?;
        self.rows.set_len(kept)?;
        self.starts.set_len(buckets + 1)?;
        self.place(shift, threads);
        Ok(())
    }

    fn stage(
        &mut self,
        len: usize,
        shift: u32,
        threads: usize,
        list: impl Fn(Range<usize>, [&mut [u32]; 2]) -> usize + Sync,
    ) -> Result<(), OutOfMemory> {
        let Self { chunk, staged_rows, staged_buckets, cuts, listed, .. } = self;
        let chunk = *chunk;
        staged_rows.set_len(len)?;
        staged_buckets.set_len(len)?;
        cuts.resize(len.div_ceil(chunk), [0; _]);
        listed.resize_with(listed.len().max(threads), Default::default);
        listed.as_flattened_mut().iter_mut().try_for_each(|column| column.set_len(chunk))?;

        let chunks = staged_rows.chunks_mut(chunk).zip(staged_buckets.chunks_mut(chunk));
        let chunks = chunks.zip(cuts).enumerate();
        in_stretches(&mut listed[..threads], chunks, |listed, (index, ((rows, buckets), cuts))| {
            let first = index * chunk;
            let count = list(first..first + rows.len(), listed.each_mut().map(Column::padded_mut));
            let (from_rows, from_buckets) = (&listed[0][..count], &listed[1][..count]);
            let band = move |bucket: u32| (bucket >> shift) as usize % MOST_BANDS;
            let mut next = [0; MOST_BANDS];
            from_buckets.iter().for_each(|&bucket| next[band(bucket)] += 1);
            counts_to_starts(&mut next, 0);
            for (&row, &bucket) in from_rows.iter().zip(from_buckets) {
                let place = next[band(bucket)];
                next[band(bucket)] = place + 1;
                (rows[place as usize], buckets[place as usize]) = (row, bucket);
            }
            cuts[1..].copy_from_slice(&next);
        });
        Ok(())
    }

    fn place(&mut self, shift: u32, threads: usize) {
        let Self { chunk, staged_rows, staged_buckets, cuts, places, rows, starts, .. } = self;
        let (staged_rows, staged_buckets) = (&**staged_rows, &**staged_buckets);
        let pieces = |band: usize| {
            let firsts = (0..).step_by(*chunk);
            firsts
                .zip(&*cuts)
                .map(move |(at, cuts)| at + cuts[band] as usize..at + cuts[band + 1] as usize)
        };
        starts[0] = 0;
        let (mut places, mut rows, mut slot) = (&mut **places, &mut **rows, 0);
        let bands = starts[1..].chunks_mut(1 << shift).enumerate().map(move |(band, ends)| {
            let len: usize = pieces(band).map(|piece| piece.len()).sum();
            let own = places.split_off_mut(..len).zip(rows.split_off_mut(..len));
            slot += len;
            (band, ends, own.expect("as many rows are kept as were counted"), slot - len)
        });
        each_in_stretches(threads, bands, |(band, next, (places, rows), first_slot)| {
            let (mask, places) = ((1 << shift) - 1, &mut places[..rows.len()]);
            let within = |bucket: u32| (bucket & mask) as usize;
            next.fill(0);
            for piece in pieces(band) {
                staged_buckets[piece].iter().for_each(|&bucket| next[within(bucket)] += 1);
            }
            counts_to_starts(next, first_slot as u32);
            for piece in pieces(band) {
                let staged = staged_buckets[piece.clone()].iter().zip(&staged_rows[piece.clone()]);
                for (place, (&bucket, &row)) in piece.zip(staged) {
                    let slot = next[within(bucket)];
                    next[within(bucket)] = slot + 1;
                    let slot = slot as usize - first_slot;
                    (places[slot], rows[slot]) = (place as u32, row);
                }
            }
        });
    }

    /// Puts some values, given by row, into `sorted`.
    pub fn gather<'a>(
        &mut self,
        values: impl Iterator<Item = Words<'a>>,
        threads: usize,
    ) -> Result<(), OutOfMemory> {
        let Self { chunk, staged_rows, cuts, places, rows, staged, sorted, .. } = self;
        let values = SmallVec::<[_; 32]>::from_iter(values);
        let (chunk, count) = (*chunk, values.len());
        let resize = |columns: &mut Vec<Column>, len: usize| {
            columns.resize_with(columns.len().max(count), Column::default);
            columns[..count].iter_mut().try_for_each(|column| column.set_len(len))
        };
        resize(sorted, rows.len())?;
        let sorted = &mut sorted[..count];
        if rows.len() <= ONE_HOP {
            by_pieces(sorted, rows.len().div_ceil(threads), threads, |column, first, to| {
                pick(to, &rows[first..][..to.len()], values[column]);
            });
            return Ok(());
        }

        resize(staged, staged_rows.len())?;
        by_pieces(&mut staged[..count], chunk, threads, |column, first, to| {
            let kept = cuts[first / chunk][MOST_BANDS] as usize;
            pick(to, &staged_rows[first..][..kept], values[column]);
        });
        by_pieces(sorted, chunk, threads, |column, first, to| {
            pick(to, &places[first..][..to.len()], Words::Each(&staged[column]));
        });
        Ok(())
    }

    /// Puts values of every row, given in the staged order, back into row order.
    pub fn unstage(
        &self,
        staged: &[Column],
        by_row: &mut [Column],
        threads: usize,
    ) -> Result<(), OutOfMemory> {
        let by_row = &mut by_row[..staged.len()];
        by_row.iter_mut().try_for_each(|column| column.set_len(self.staged_rows.len()))?;
        by_pieces(by_row, self.chunk, threads, |column, first, to| {
            let from = &staged[column][first..][..to.len()];
            if from.chunks(256).all(|words| any_bits(words) == 0) {
                return to.fill(0);
            }
            for (&word, &row) in from.iter().zip(&self.staged_rows[first..]) {
                to[row as usize - first] = word;
            }
        });
        Ok(())
    }
}

/// Gives `work` each piece of some columns of one length, with the column's number and the piece's
/// first row. A thread gets the same rows of each.
pub(super) fn by_pieces(
    columns: &mut [Column],
    rows: usize,
    threads: usize,
    work: impl Fn(usize, usize, &mut [u32]) + Sync,
) {
    let pieces = columns.iter_mut().enumerate().flat_map(|(column, words)| {
        words.chunks_mut(rows.max(1)).enumerate().map(move |(at, piece)| (at * rows, column, piece))
    });
    let work = |(first, column, piece)| work(column, first, piece);
    if threads == 1 {
        return pieces.for_each(work);
    }
    let mut pieces = Vec::from_iter(pieces);
    pieces.sort_by_key(|piece| piece.0);
    each_in_stretches(threads, pieces, work);
}

fn counts_to_starts(counts: &mut [u32], mut total: u32) {
    for count in counts {
        total += std::mem::replace(count, total);
    }
}

fn pick(to: &mut [u32], indices: &[u32], from: Words) {
    let from = match from {
        Words::One(word) => return to.fill(word),
        Words::Each(from) => from,
    };
    let (to, rest) = to[..indices.len()].as_chunks_mut::<4>();
    let (indices, last) = indices.as_chunks::<4>();
    to.iter_mut().zip(indices).for_each(|(to, indices)| *to = indices.map(|at| from[at as usize]));
    rest.iter_mut().zip(last).for_each(|(to, &at)| *to = from[at as usize]);
}
