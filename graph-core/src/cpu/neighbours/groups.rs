//! The pairs of each query: spreads its own values over them, and reduces theirs.
//!
//! A query has a handful of pairs, and a different number each time, so a loop over them would be
//! mostly mispredicted branches. They are cut into pieces of one vector, and the loops go over those.
//! Where the processor's vectors hold two pieces, a query's first two go together.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, u32x4, u32x8, u32x16};

use super::lanes::{WIDTH, first, load, store};
use super::task::QUERIES;
use crate::base::OutOfMemory;
use crate::base::simd::vectorised;
use crate::ir::Reduction;

/// Pieces that are summed side by side.
const ABREAST: usize = 4;
/// The same for double ones.
const DOUBLES: usize = 8;

/// A reduction's values, and its results.
type Part<'a> = (&'a [u32], &'a [AtomicU32]);

/// Whether first pieces are double.
#[inline(always)]
fn doubles<S: Simd>(_: S) -> bool {
    S::u32s::LEN == 2 * WIDTH
}

/// Up to a vector of one query's pairs.
#[derive(Clone, Copy, Default)]
struct Piece {
    start: u32,
    /// The query's pairs from `start` on.
    left: u32,
    /// After [`Groups::address`], the place of its results.
    query: u32,
}

pub(super) struct Groups {
    /// How many queries have pairs.
    pub len: usize,
    /// The first piece of each, and all the later ones.
    firsts: Box<[Piece; QUERIES]>,
    laters: Vec<Piece>,
}

impl Default for Groups {
    fn default() -> Self {
        Self { len: 0, firsts: Box::new([Piece::default(); _]), laters: Vec::new() }
    }
}

impl Groups {
    /// Notes a query's pairs, if it has any.
    #[inline(always)]
    pub fn add(&mut self, query: usize, pairs: Range<u32>) {
        let mut len = self.len;
        self.add_at(&mut len, query, pairs);
        self.len = len;
    }

    /// [`Self::add`] for a loop that keeps the count in a register.
    #[inline(always)]
    pub fn add_at(&mut self, len: &mut usize, query: usize, Range { start, end }: Range<u32>) {
        self.firsts[*len % QUERIES] = Piece { start, left: end - start, query: query as u32 };
        *len += usize::from(end > start);
    }

    /// Each query that has pairs, and those, until [`Self::address`].
    pub fn each(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.firsts[..self.len].iter().map(|&Piece { start, left, query }| {
            (query as usize, start as usize..(start + left) as usize)
        })
    }

    /// Lists the later pieces, given the number of pairs.
    #[inline(always)]
    pub fn cut<S: Simd>(&mut self, simd: S, pairs: usize) -> Result<(), OutOfMemory> {
        const STEP: u32 = WIDTH as u32;
        let (firsts, most) = (&self.firsts[..self.len], pairs / WIDTH + ABREAST);
        self.laters.clear();
        self.laters.try_reserve(most).map_err(|_| OutOfMemory(pairs))?;
        if doubles(simd) {
            for &Piece { start, left, query } in firsts.iter().filter(|it| it.left > 2 * STEP) {
                let later = |done: u32| Piece { start: start + done, left: left - done, query };
                self.laters.extend((2..left.div_ceil(STEP)).map(|piece| later(piece * STEP)));
            }
            return Ok(());
        }
        if firsts.iter().fold(0, |all, piece| all | (piece.left - 1)) < STEP {
            return Ok(());
        }
        self.laters.resize(most, Piece::default());
        let (laters, mut count) = (&mut self.laters[..], 0);
        for mut piece in firsts.iter().copied() {
            // The second piece is written whether or not there is one, which saves a branch.
            loop {
                (piece.start, piece.left) = (piece.start + STEP, piece.left.saturating_sub(STEP));
                laters[count] = piece;
                count += usize::from(piece.left > 0);
                if piece.left <= STEP {
                    break;
                }
            }
        }
        self.laters.truncate(count);
        Ok(())
    }

    /// Gives each pair the value of its query.
    #[inline(always)]
    pub fn spread<S: Simd>(&self, simd: S, values: &[u32], column: &mut [u32]) {
        // What a piece writes past its end lands in first pieces, so those go last.
        for piece in &self.laters {
            store(u32x8::splat(simd, values[piece.query as usize]), column, piece.start as usize);
        }
        let width = if doubles(simd) { 2 * WIDTH } else { WIDTH };
        for piece in &self.firsts[..self.len] {
            column[piece.start as usize..][..width].fill(values[piece.query as usize]);
        }
    }

    /// Says where each query's results go. It comes after any spreading, and before any reducing.
    #[inline(always)]
    pub fn address(&mut self, place: impl Fn(usize) -> u32) {
        for pieces in [&mut self.laters, &mut self.firsts[..self.len]] {
            pieces.iter_mut().for_each(|piece| piece.query = place(piece.query as usize));
        }
        // Both lists are filled up with pieces that change no result.
        let (len, last) = (self.len, self.firsts[self.len - 1]);
        self.firsts[len..len.next_multiple_of(DOUBLES)].fill(last);
        self.laters.resize(self.laters.len().next_multiple_of(ABREAST), Piece { left: 0, ..last });
    }

    /// Writes the result of each query that has pairs. `row` gives a pair's neighbour.
    pub fn reduce(
        &self,
        how: Reduction,
        (values, mask): (&[u32], Option<&[u32]>),
        row: impl Fn(usize) -> u32,
        results: &[AtomicU32],
    ) {
        for piece in &self.firsts[..self.len] {
            let start = piece.start as usize;
            let live = |i: usize| mask.is_none_or(|mask| mask[start + i] != 0);
            let word = match how.over(piece.left as usize, |i| values[start + i], live) {
                word if how == Reduction::Lowest && word != how.of_nothing() => {
                    row(start + word as usize)
                }
                word => word,
            };
            results[piece.query as usize].store(word, Ordering::Relaxed);
        }
    }

    /// The same for up to three sums of floats under one mask.
    pub fn sum_floats<'a>(&self, mut parts: impl Iterator<Item = Part<'a>>, mask: Option<&[u32]>) {
        match [parts.next(), parts.next(), parts.next()] {
            [Some(a), Some(b), Some(c)] => {
                vectorised!(simd => self.sum::<_, true, 3>(simd, [a, b, c], mask))
            }
            [Some(a), Some(b), _] => {
                vectorised!(simd => self.sum::<_, true, 2>(simd, [a, b], mask))
            }
            [Some(a), ..] => vectorised!(simd => self.sum::<_, true, 1>(simd, [a], mask)),
            _ => {}
        }
    }

    /// The same for `N` sums under one mask. Each piece is folded as
    /// ((0 + 4) + (1 + 5)) + ((2 + 6) + (3 + 7)), and a query's pieces are added in turn.
    #[inline(always)]
    pub fn sum<S: Simd, const FLOAT: bool, const N: usize>(
        &self,
        simd: S,
        columns: [Part; N],
        mask: Option<&[u32]>,
    ) {
        // Slices of one length share one check of their bounds.
        let (pairs, places) = (columns[0].0.len(), columns[0].1.len());
        let columns = columns.map(|(values, results)| (&values[..pairs], &results[..places]));
        let mask = mask.map(|mask| &mask[..pairs]);
        if doubles(simd) {
            for pieces in self.firsts[..self.len.next_multiple_of(DOUBLES)].as_chunks().0 {
                put(pieces, fold_doubles::<S, FLOAT, N>(simd, pieces, &columns, mask), &columns);
            }
        } else {
            for pieces in self.firsts[..self.len.next_multiple_of(ABREAST)].as_chunks().0 {
                put(pieces, fold::<S, FLOAT, N>(simd, pieces, &columns, mask), &columns);
            }
        }
        for pieces in self.laters.as_chunks().0 {
            let totals = fold::<S, FLOAT, N>(simd, pieces, &columns, mask);
            for (at, piece) in pieces.iter().enumerate() {
                for (totals, (_, results)) in totals.iter().zip(columns) {
                    let result = &results[piece.query as usize];
                    let (old, more) = (result.load(Ordering::Relaxed), totals[at]);
                    let sum = match FLOAT {
                        true => (f32::from_bits(old) + f32::from_bits(more)).to_bits(),
                        false => old.wrapping_add(more),
                    };
                    result.store(sum, Ordering::Relaxed);
                }
            }
        }
    }
}

#[inline(always)]
fn put<const PIECES: usize, const N: usize>(
    pieces: &[Piece; PIECES],
    totals: [[u32; PIECES]; N],
    columns: &[Part; N],
) {
    for (at, piece) in pieces.iter().enumerate() {
        let place = piece.query as usize;
        for (totals, (_, results)) in totals.iter().zip(columns) {
            results[place].store(totals[at], Ordering::Relaxed);
        }
    }
}

/// What [`fold`] gives for two pieces in turn, added.
#[inline(always)]
fn fold_doubles<S: Simd, const FLOAT: bool, const N: usize>(
    simd: S,
    pieces: &[Piece; DOUBLES],
    columns: &[Part; N],
    mask: Option<&[u32]>,
) -> [[u32; DOUBLES]; N] {
    let (zero, lanes) = (u32x16::splat(simd, 0), u32x16::from_fn(simd, |lane| lane as u32));
    let mut counted = [[zero; DOUBLES]; N];
    for (at, piece) in pieces.iter().enumerate() {
        let pairs = piece.start as usize..piece.start as usize + 2 * WIDTH;
        let mut counts = lanes.simd_lt(piece.left);
        if let Some(mask) = mask {
            counts &= !u32x16::from_slice(simd, &mask[pairs.clone()]).simd_eq(0);
        }
        for (counted, (values, _)) in counted.iter_mut().zip(columns) {
            counted[at] = counts.select(u32x16::from_slice(simd, &values[pairs.clone()]), zero);
        }
    }
    let mut totals = [[0; DOUBLES]; N];
    for (totals, [a, b, c, d, e, f, g, h]) in totals.iter_mut().zip(counted) {
        let (halves, pairs) = (add_halves::<S, FLOAT>, add_pairs::<S, FLOAT, f32x16<S>, _>);
        let each = pairs(pairs(halves(a, b), halves(c, d)), pairs(halves(e, f), halves(g, h)));
        *totals = add::<S, FLOAT, f32x16<S>, _>(pairs(each, each), zero).split().0.into();
    }
    totals
}

/// 0 + 4, 1 + 5, 2 + 6 and 3 + 7 of each of four pieces.
#[inline(always)]
fn add_halves<S: Simd, const FLOAT: bool>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    let ((p, q), (r, s)) = (a.split(), b.split());
    let [p, q, r, s] = [p.split(), q.split(), r.split(), s.split()];
    let low = p.0.combine(q.0).combine(r.0.combine(s.0));
    add::<S, FLOAT, f32x16<S>, _>(low, p.1.combine(q.1).combine(r.1.combine(s.1)))
}

/// For each column, the sum of each piece.
#[inline(always)]
fn fold<S: Simd, const FLOAT: bool, const N: usize>(
    simd: S,
    pieces: &[Piece; ABREAST],
    columns: &[Part; N],
    mask: Option<&[u32]>,
) -> [[u32; ABREAST]; N] {
    let mut halved = [[u32x4::splat(simd, 0); ABREAST]; N];
    for (at, piece) in pieces.iter().enumerate() {
        let mut counted = first(simd, piece.left).to_vector().bitcast::<u32x8<S>>();
        if let Some(mask) = mask {
            counted &= load(simd, mask, piece.start as usize);
        }
        for (halved, (values, _)) in halved.iter_mut().zip(columns) {
            let (low, high) = (load(simd, values, piece.start as usize) & counted).split();
            halved[at] = add::<S, FLOAT, f32x4<S>, _>(low, high);
        }
    }
    let mut totals = [[0; ABREAST]; N];
    for (totals, [a, b, c, d]) in totals.iter_mut().zip(halved) {
        let pairs = add_pairs::<S, FLOAT, f32x4<S>, _>;
        let (first, second) = (pairs(a, b), pairs(c, d));
        // Adding zero makes a negative zero positive, as the filling of a list may.
        let zero = u32x4::splat(simd, 0);
        *totals = add::<S, FLOAT, f32x4<S>, _>(pairs(first, second), zero).into();
    }
    totals
}

/// `F` is the vector of floats that is as wide as `V`.
#[inline(always)]
fn add<S: Simd, const FLOAT: bool, F, V>(a: V, b: V) -> V
where
    F: SimdFloat<S, ByteVector = V::ByteVector>,
    V: SimdInt<S>,
{
    if FLOAT { (a.bitcast::<F>() + b.bitcast::<F>()).bitcast() } else { a + b }
}

/// a₀ + a₁, a₂ + a₃ and so on, and then the same of b.
#[inline(always)]
fn add_pairs<S: Simd, const FLOAT: bool, F, V>(a: V, b: V) -> V
where
    F: SimdFloat<S, ByteVector = V::ByteVector>,
    V: SimdInt<S>,
{
    add::<S, FLOAT, F, V>(a.unzip_low(b), a.unzip_high(b))
}
