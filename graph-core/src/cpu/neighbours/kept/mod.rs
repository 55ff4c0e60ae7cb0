//! Searches with a margin, which share one list of pairs for as long as it is sure to hold them all.
//!
//! A solver walks the same pairs many times in a step. They are listed (`list`) a margin further
//! than is asked, and each search (`walk`) leaves out those that are too far by then. So the margin
//! changes only the order of sums, unless the list is trusted. No list outlives its step: a restored state gives the same bits.

mod list;
mod walk;

use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use super::grid::Grid;
use super::order::by_pieces;
use super::survey::{Bounds, Points, Surveyor};
use crate::base::threads::{share, worth_waking};
use crate::base::{Column, OutOfMemory};
use crate::cpu::Readable;
use crate::ir::Elements;
use crate::program::{Code, Search, Words};
use list::{List, Lister};
use walk::{Walk, Walker};

/// More kinds of search than this in one step take turns with the last list.
const MOST_LISTS: usize = 8;
/// An X that no distance test passes.
const NOWHERE: u32 = f32::NAN.to_bits();

/// Searches are taken to be of one kind if they agree in their clouds, and in any radii that all
/// particles share.
type Kind = ([Elements; 2], [Option<u32>; 2]);

#[derive(Default)]
pub(super) struct Kept {
    /// What the lists of this step are for. Any further lists are only spare memory.
    kinds: Vec<Kind>,
    lists: Vec<List>,
    surveyor: Surveyor,
    grid: Grid,
    listers: Vec<Lister>,
    walkers: Vec<Walker>,
    /// By slot, four values of the others side by side, so that one load fetches them.
    tables: Vec<Column>,
    /// For each reduction, in the list's order.
    staged: Vec<Column>,
}

impl Kept {
    pub fn forget(&mut self) {
        self.kinds.clear();
    }

    /// Fills `results`, unless the search is not one for a kept list.
    pub fn search(
        &mut self,
        search: &Search,
        readable: Readable,
        results: &mut Vec<Column>,
        (threads, cancel): (usize, &AtomicBool),
    ) -> Result<bool, OutOfMemory> {
        let Some((margin, trust)) = keeping(search, readable) else { return Ok(false) };
        let side = |of: Elements, first: usize, chosen| Points {
            len: readable.rows(of).len(),
            positions: [0, 1, 2].map(|axis| readable.words(search.operands[first + axis], of)),
            radius: readable.words(search.operands[first + Search::RADIUS], of),
            chosen: readable.words(chosen, of),
            within: Bounds::FINITE,
        };
        let sides = [
            side(search.own, 0, search.live),
            side(search.other, Search::OTHER, search.operands[Search::FINDABLE]),
        ];
        if sides.iter().any(|side| side.len == 0) {
            return Ok(false);
        }
        let threads = worth_waking(threads, sides[0].len, 200 + 4 * search.tape.cost);
        let radii = sides.each_ref().map(|side| match side.radius {
            Words::One(radius) => Some(radius),
            Words::Each(_) => None,
        });
        let (index, is_new) = self.list_for(([search.own, search.other], radii));
        let Self { lists, surveyor, grid, listers, walkers, tables, staged, .. } = self;
        let list = &mut lists[index];
        if is_new || !list.is_too_dense && !list.covers(&sides, trust) {
            listers.resize_with(listers.len().max(threads), Lister::default);
            let tools = (&mut *surveyor, &mut *grid, &mut listers[..threads]);
            list.make(&sides, search.own == search.other, margin, tools)?;
            list.trust = trust;
        }
        if list.is_too_dense {
            return Ok(false);
        }

        let [askers, others] = &sides;
        let their_radii = radii[1].is_none().then_some(others.radius);
        let values = search.of_others.iter().map(|&source| readable.words(source, search.other));
        let values: SmallVec<[_; 16]> =
            others.positions.into_iter().chain(their_radii).chain(values).collect();
        let tables = first_columns(tables, values.len().div_ceil(4), 4 * list.others.len() + 4)?;
        fill_tables(tables, &values, (others, &list.others), threads);

        let count = search.reductions.len();
        let staged = first_columns(staged, count, list.askers.len())?;
        let shared: SmallVec<[_; 32]> = staged.iter_mut().map(Column::shared).collect();
        let of_own = search.of_own.iter().map(|&source| readable.words(source, search.own));
        let of_own: SmallVec<[_; 16]> = of_own.collect();
        let walk = Walk {
            search,
            readable,
            list,
            askers,
            of_own: &of_own,
            their_radius: radii[1].map(f32::from_bits),
            tables,
            results: &shared,
        };
        walkers.resize_with(walkers.len().max(threads), Walker::default);
        share(&mut walkers[..threads], list.pieces().len(), |walker, piece| {
            if !cancel.load(Ordering::Relaxed) {
                walker.run(&walk, piece);
            }
        });
        drop(shared);
        let failure = walkers.iter_mut().filter_map(|walker| walker.failure.take()).last();
        failure.map_or(Ok(()), Err)?;

        let by_row = first_columns(results, count, askers.len)?;
        by_pieces(by_row, stretch(askers.len, threads), threads, |column, first, to| {
            let (from, places) = (&*staged[column], &list.places[first..]);
            to.iter_mut().zip(places).for_each(|(to, &place)| *to = from[place as usize]);
        });
        Ok(true)
    }

    /// Which list to use, and whether it is yet to be made.
    fn list_for(&mut self, kind: Kind) -> (usize, bool) {
        if let Some(index) = self.kinds.iter().position(|&known| known == kind) {
            return (index, false);
        }
        self.kinds.truncate(MOST_LISTS - 1);
        self.kinds.push(kind);
        self.lists.resize_with(self.lists.len().max(self.kinds.len()), List::default);
        (self.kinds.len() - 1, true)
    }
}

/// The margin and trust of a search that a kept list can serve. A kernel must not see the pairs that are
/// listed but too far, and an action's pairs have an order of their own.
fn keeping(search: &Search, readable: Readable) -> Option<(f32, u32)> {
    let shared = |source| match readable.words(source, search.own) {
        Words::One(word) => Some(word),
        Words::Each(_) => None,
    };
    let [margin, trust] = search.kept?.map(shared);
    let margin = f32::from_bits(margin?);
    let is_plain = shared(search.operands[Search::NEAREST])? as i32 <= 0
        && search.reductions.iter().all(|reduction| !reduction.how.lists())
        && !search.tape.code.iter().any(|code| matches!(code, Code::Call(_)));
    (is_plain && margin > 0.0 && margin.is_finite()).then_some((margin, trust?))
}

/// Rows that a thread copies at a time: whole cache lines, in as many pieces for each thread.
fn stretch(rows: usize, threads: usize) -> usize {
    const MOST: usize = 4096;
    const LINE: usize = 16;
    let each = rows.div_ceil(MOST * threads).max(1);
    rows.div_ceil(each * threads).next_multiple_of(LINE)
}

fn first_columns(
    columns: &mut Vec<Column>,
    count: usize,
    len: usize,
) -> Result<&mut [Column], OutOfMemory> {
    columns.resize_with(columns.len().max(count), Column::default);
    columns[..count].iter_mut().try_for_each(|column| column.set_len(len))?;
    Ok(&mut columns[..count])
}

/// The first three of `values` are the position. One that can no longer be found, and the slot
/// after the last, lie nowhere.
fn fill_tables(
    tables: &mut [Column],
    values: &[Words],
    (others, rows): (&Points, &[u32]),
    threads: usize,
) {
    tables.iter_mut().for_each(|table| table[4 * rows.len()..].fill(NOWHERE));
    by_pieces(tables, 4 * stretch(rows.len() + 1, threads), threads, |index, first, to| {
        let (values, rows) = (&values[4 * index..], &rows[first / 4..]);
        let to = to.as_chunks_mut::<4>().0;
        let [a, b, c, d] = [0, 1, 2, 3].map(|part| match values.get(part) {
            Some(&Words::Each(values)) => (values, usize::MAX),
            Some(Words::One(word)) => (std::slice::from_ref(word), 0),
            None => (&[0][..], 0),
        });
        for (to, &row) in to.iter_mut().zip(rows) {
            let at = |(values, mask): (&[u32], usize)| values[row as usize & mask];
            *to = [at(a), at(b), at(c), at(d)];
        }
        let can_be_found =
            |row: usize| others.chosen.at::<u32>(row) != 0 && others.radius.at::<f32>(row) >= 0.0;
        let are_alike = matches!((others.chosen, others.radius), (Words::One(_), Words::One(_)));
        if index == 0 && !(are_alike && can_be_found(0)) {
            let lost = to.iter_mut().zip(rows).filter(|&(_, &row)| !can_be_found(row as usize));
            lost.for_each(|(to, _)| to[0] = NOWHERE);
        }
    });
}
