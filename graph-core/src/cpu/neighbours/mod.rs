//! Finds each particle's neighbours, runs a tape over the pairs, and reduces the results.
//!
//! The particles that can be found are counted (`survey`) and sorted (`order`) into cells (`grid`).
//! Each thread then takes some queries (`task`), lists their pairs as columns (`pairs`, `plain`, `nearest`),
//! runs the ordinary tape over those, and reduces each query's part (`groups`). So per-neighbour
//! math is as vectorised as any other, and no list of all pairs is held.
//! Only a search with a margin holds one (`kept`). Where no size of cell suits, a `tree` takes over.
//!
//! `touching` uses the same grid to list, for an action, the balls that may collide.

mod grid;
mod groups;
mod kept;
mod lanes;
mod nearest;
mod order;
mod pairs;
mod plain;
mod survey;
mod task;
pub(super) mod touching;
mod tree;

use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use smallvec::SmallVec;

use super::Readable;
use crate::base::threads::{share, worth_waking};
use crate::base::{Column, OutOfMemory};
use crate::ir::Reduction;
use crate::program::{Search, Source, Words};
use grid::Grid;
use kept::Kept;
use order::by_pieces;
use survey::{Bounds, Points, Surveyor};
use task::{QUERIES, Task};
use tree::{LazyTree, Point, Tree};

#[derive(Default)]
pub(crate) struct Workspace {
    surveyor: Surveyor,
    grid: Grid,
    /// The values that `grid` has sorted.
    sorted: Vec<Source>,
    /// For each reduction, by row: the search's outcome, for the caller to swap for any columns.
    pub results: Vec<Column>,
    /// The same in the grid's staged order.
    staged: Vec<Column>,
    tasks: Vec<Task>,
    kept: Kept,
    tree: RwLock<Tree>,
    wide: Tree,
}

/// What the survey has found out about a search.
struct Plan<'a> {
    search: &'a Search,
    readable: Readable<'a>,
    threads: usize,
    queries: usize,
    /// In a search of most of its own cloud the queries go by slot, so that each reads much the
    /// same cells as the one before. Otherwise they go by row.
    by_slot: bool,
    /// Whether any query asks for its nearest.
    nearest: bool,
    /// The greatest radius of the others, or of all but a few wide ones.
    widest: f32,
    has_wide: bool,
}

/// What every thread of a search reads.
struct Job<'a> {
    plan: &'a Plan<'a>,
    grid: &'a Grid,
    sorted: &'a [Source],
    /// The others' coordinates along the grid's axes, by slot.
    positions: [&'a [u32]; 3],
    /// By slot, unless all are the widest.
    their_radii: Option<&'a [u32]>,
    /// For each reduction, by row; as staged if the queries go by slot.
    results: &'a [&'a [AtomicU32]],
    /// Whether anything asks who a pair's neighbour is.
    reads_slots: bool,
    tree: LazyTree<'a>,
    /// The others whose radius is over the plan's widest.
    wide: Option<&'a Tree>,
}

impl<'a> Job<'a> {
    /// The grid's, if it is dense, and a cloud asks for all of its own that are within a radius.
    fn plain_strides(&self) -> Option<[u32; 2]> {
        let is_plain = self.plan.by_slot && !self.plan.nearest && self.their_radii.is_none();
        self.grid.strides().filter(|_| is_plain)
    }

    /// All that can be found.
    fn points(&self) -> impl ExactSizeIterator<Item = Point> {
        (0..self.grid.count).map(|slot| Point {
            at: self.positions.map(|along| along.get(slot).map_or(0.0, |&at| f32::from_bits(at))),
            radius: self.their_radii.map_or(self.plan.widest, |radii| f32::from_bits(radii[slot])),
            row: self.grid.order.rows[slot],
            slot: slot as u32,
        })
    }

    /// A value of the others, by slot, with a column's padding.
    #[inline]
    fn of_others(&self, source: Source) -> &'a [u32] {
        let index = self.sorted.iter().position(|&sorted| sorted == source);
        index.map_or(&[], |index| self.grid.order.sorted[index].padded())
    }

    /// A value of the searchers, by query.
    fn of_own(&self, source: Source) -> Words<'a> {
        match self.plan.readable.words(source, self.plan.search.own) {
            Words::Each(_) if self.plan.by_slot => Words::Each(self.of_others(source)),
            words => words,
        }
    }
}

impl Workspace {
    /// Drops the lists that searches have kept.
    pub fn begin_step(&mut self) {
        self.kept.forget();
    }

    pub fn search(
        &mut self,
        search: &Search,
        readable: Readable,
        threads: usize,
        cancel: &AtomicBool,
    ) -> Result<(), OutOfMemory> {
        if self.kept.search(search, readable, &mut self.results, (threads, cancel))? {
            return Ok(());
        }
        self.tasks.iter_mut().flat_map(|task| &mut task.listed).for_each(Vec::clear);
        self.reduce(search, readable, threads, cancel)?;
        let lists = search.reductions.iter().zip(&mut self.results).enumerate();
        for (index, (_, result)) in lists.filter(|(_, (of, _))| of.how.lists()) {
            let parts = self.tasks.iter().filter_map(|task| task.listed.get(index));
            result.set_len(parts.clone().map(|part| 2 * part.len()).sum())?;
            let mut rest = &mut result[..];
            for part in parts.map(|part| part.as_flattened()) {
                rest.split_off_mut(..part.len()).expect("they were counted").copy_from_slice(part);
            }
        }
        Ok(())
    }

    fn reduce(
        &mut self,
        search: &Search,
        readable: Readable,
        threads: usize,
        cancel: &AtomicBool,
    ) -> Result<(), OutOfMemory> {
        let [queries, rows] = [search.own, search.other].map(|of| readable.rows(of).len());
        let threads = worth_waking(threads, queries.max(rows), 100 + 4 * search.tape.cost);
        self.results.resize_with(self.results.len().max(search.reductions.len()), Column::default);
        let nothing = |results: &mut [Column]| clear(results, search, queries, threads);
        if rows == 0 {
            return nothing(&mut self.results);
        }
        let own = |index: usize| readable.words(search.operands[index], search.own);
        let other = |index: usize| readable.words(search.operands[index], search.other);
        let centres = Points {
            len: queries,
            positions: [0, 1, 2].map(own),
            radius: own(Search::RADIUS),
            chosen: readable.words(search.live, search.own),
            within: Bounds::FINITE,
        };
        let asking = self.surveyor.survey(&centres, own(Search::NEAREST), threads);
        if asking.count == 0 {
            return nothing(&mut self.results);
        }
        let their_radius = other(Search::THEIR_RADIUS);
        let others = Points {
            len: rows,
            positions: [0, 1, 2].map(|axis| other(Search::OTHER + axis)),
            radius: their_radius,
            chosen: other(Search::FINDABLE),
            within: if let Words::One(0) = their_radius { asking.reach() } else { Bounds::FINITE },
        };
        let are_askers = search.own == search.other
            && asking.count == rows
            && search.operands[..3] == search.operands[Search::OTHER..][..3]
            && matches!((their_radius, others.chosen), (Words::One(0), Words::One(1..)));
        let mut findable = match are_askers {
            true => asking.without_radii(),
            false => self.surveyor.survey(&others, Words::One(0), threads),
        };
        if findable.count == 0 {
            return nothing(&mut self.results);
        }

        let by_slot = search.own == search.other && 2 * findable.count.min(asking.count) > rows;
        let usual = findable.usual_radius(their_radius, asking.mean_radius());
        findable.widest = usual.unwrap_or(findable.widest);
        self.grid.sort(&others, &findable, &asking, by_slot, threads)?;
        let (nearest, widest, has_wide) = (asking.nearest > 0, findable.widest, usual.is_some());
        let plan = Plan { search, readable, threads, queries, by_slot, nearest, widest, has_wide };
        self.sort_values(&plan)?;
        self.answer(&plan, cancel)?;
        if by_slot {
            let count = search.reductions.len();
            self.grid.order.unstage(&self.staged[..count], &mut self.results, threads)?;
        }
        Ok(())
    }

    /// Puts into slot order the positions, and whatever else is read in that order.
    fn sort_values(&mut self, plan: &Plan) -> Result<(), OutOfMemory> {
        let (search, axes) = (plan.search, self.grid.axes());
        let operand = |index: usize| search.operands[index];
        let along = |first: usize| axes.iter().map(move |axis| operand(first + axis));
        let varies = |source: &Source| matches!(source, Source::Column(_));
        let others = along(Search::OTHER).chain(search.of_others.iter().copied());
        let others = others.chain(Some(operand(Search::THEIR_RADIUS)).filter(varies));
        let own = along(0).chain([operand(Search::RADIUS), operand(Search::NEAREST), search.live]);
        let own = own.chain(search.of_own.iter().copied());
        self.sorted.clear();
        for source in others.chain(own.filter(|own| plan.by_slot && varies(own))) {
            if !self.sorted.contains(&source) {
                self.sorted.push(source);
            }
        }
        let values = self.sorted.iter().map(|&source| plan.readable.words(source, search.other));
        self.grid.order.gather(values, plan.threads)
    }

    fn answer(&mut self, plan: &Plan, cancel: &AtomicBool) -> Result<(), OutOfMemory> {
        let Self { grid, sorted, results, staged, tasks, tree, wide, .. } = self;
        let Plan { search, queries, threads, .. } = *plan;
        staged.resize_with(results.len(), Column::default);
        let results = &mut if plan.by_slot { staged } else { results }[..search.reductions.len()];
        clear(results, search, queries, threads)?;
        let results: SmallVec<[_; 32]> = results.iter_mut().map(Column::shared).collect();

        let index = |operand: usize| sorted.iter().position(|&of| of == search.operands[operand]);
        let positions = [0, 1, 2].map(|axis| index(Search::OTHER + grid.axes().get(axis)?));
        grid.tag(positions[1], positions[2])?;
        let column = |index: usize| grid.order.sorted[index].padded();
        let mut job = Job {
            plan,
            grid,
            sorted,
            positions: positions.map(|index| index.map_or(&[][..], column)),
            their_radii: index(Search::THEIR_RADIUS).map(column),
            results: &results,
            reads_slots: !search.of_others.is_empty()
                || search.reductions.iter().any(|of| of.how.lists() || of.how == Reduction::Lowest),
            tree: LazyTree::new(tree),
            wide: None,
        };
        if plan.has_wide {
            let points = job.points().filter(|point| point.radius > plan.widest);
            wide.fill(grid.count, points).then_some(()).ok_or(OutOfMemory(grid.count))?;
            job.wide = Some(wide);
        }
        tasks.resize_with(tasks.len().max(threads), Task::default);
        share(&mut tasks[..threads], queries.div_ceil(QUERIES), |task, index| {
            if !cancel.load(Ordering::Relaxed) {
                task.run(&job, index * QUERIES..queries.min((index + 1) * QUERIES));
            }
        });
        tasks.iter_mut().filter_map(|task| task.failure.take()).last().map_or(Ok(()), Err)
    }
}

/// Gives every query the results of one that finds nothing.
fn clear(
    results: &mut [Column],
    search: &Search,
    queries: usize,
    threads: usize,
) -> Result<(), OutOfMemory> {
    let results = &mut results[..search.reductions.len()];
    results.iter_mut().try_for_each(|column| column.set_len(queries))?;
    by_pieces(results, queries.div_ceil(threads), threads, |column, _, piece| {
        match search.reductions[column].how.of_nothing() {
            // A known byte becomes a `memset`.
            0 => piece.fill(0),
            word => piece.fill(word),
        }
    });
    Ok(())
}
