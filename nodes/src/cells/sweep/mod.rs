//! Runs the user's rule for every grain, in scan order.
//!
//! [`lower`] cuts the rule in two: most of what does not depend on the grid is computed beforehand,
//! for all grains at once, and the rest becomes a [`rule::Rule`]. [`visit`] says what that means.
//! The others reach the same result faster: [`table`] turns it into a decision diagram, [`words`] sends
//! 64 cells through that at once, [`trail`] carries their moves out on all threads, and [`sleep`] passes
//! over those at rest. [`pressure`] ends the sweep of a rule that asks for it.

mod bodies;
mod capture;
mod fall;
mod lower;
mod own;
mod pressure;
mod rule;
mod scan;
mod scene;
mod sleep;
mod table;
mod trail;
mod unfold;
mod visit;
mod words;

use std::sync::Arc;

use floe_graph_core::geometry::grid::{Grid, Place};
use floe_graph_core::program::{Cloud, Remembered};

pub use lower::{Neighbour, lower_sweep, press};
use own::Knowledge;
use pressure::Pressure;
use rule::Rule;
use scan::Scan;
use scene::{Queue, Scene};
use sleep::Sleep;
use table::Table;
use trail::Trail;

use super::board::Board;
use super::grains::{POSITION, cell_at, flying_column, position_of};
use crate::prelude::*;

struct Sweep(Arc<Rule>);

/// Only `born` is state. The rest follows from the cloud and the rule, and is made again if lost.
#[derive(Default, serde::Deserialize, serde::Serialize)]
struct Memory {
    /// The grains with lower ids have been on the board.
    born: u64,
    #[serde(skip)]
    board: Option<Board>,
    /// The cloud as the board has it, and its length then.
    #[serde(skip)]
    entered: Option<(Stamp, usize)>,
    #[serde(skip)]
    table: Option<Table>,
    #[serde(skip)]
    knowledge: Knowledge,
    #[serde(skip)]
    sleep: Sleep,
    #[serde(skip)]
    trail: Trail,
    #[serde(skip)]
    queue: Queue,
    #[serde(skip)]
    scan: Scan,
    #[serde(skip)]
    pressure: Pressure,
    #[serde(skip)]
    gone: Vec<u32>,
}

impl Remembered for Memory {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(Self { born: self.born, ..Self::default() })
    }
}

/// Changes whenever a particle's row or cell may have.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    removals: u64,
    position: [u64; 3],
    flying: Option<u64>,
}

impl Stamp {
    fn of(cloud: &Cloud) -> Self {
        Self {
            removals: cloud.removals(),
            position: POSITION.map(|column| cloud.revision(column)),
            flying: flying_column(cloud).map(|column| cloud.revision(column)),
        }
    }
}

impl Action for Sweep {
    /// Whether it runs, the direction, and what the rule takes from outside.
    type Takes = (Shared<Grid>, Bool, Vector, Vec<Each<Var>>);

    fn run(&self, step: &mut Step, given: Given<Self::Takes>) -> Result<(), Fault> {
        let (cloud, (grid, runs, direction, arguments)) = (&mut *step.cloud, given);
        if !runs {
            return Ok(());
        }
        let grid = grid.resource.get_shared::<Grid>().expect("it is held as one");
        let Memory {
            born,
            board,
            entered,
            table,
            knowledge,
            sleep,
            trail,
            queue,
            scan,
            pressure,
            gone,
        } = step.memory.get::<Memory>();

        board.take_if(|board| board.grains.len() != grid.walls.len());
        let board = match board {
            Some(board) => board,
            None => {
                *entered = None;
                board.insert(Board::new(grid.clone())?)
            }
        };
        let first = match entered.take() {
            Some((stamp, rows)) if stamp == Stamp::of(cloud) && Arc::ptr_eq(&board.grid, &grid) => {
                rows
            }
            _ => {
                board.grid = grid.clone();
                board.grains.fill(0);
                0
            }
        };
        board.enter(cloud, first, *born)?;
        *born = cloud.born();

        table.take_if(|table| {
            let same_shape = (table.grid.size, table.grid.sides) == (grid.size, grid.sides);
            !same_shape || !Arc::ptr_eq(&table.rule, &self.0) || table.is_stale()
        });
        let is_new = table.is_none();
        let table = table.get_or_insert_with(|| {
            *knowledge = Knowledge::new(&self.0);
            Table::new(self.0.clone(), grid.clone())
        });
        let arguments = &arguments.iter().map(|rows| rows.0[0]).collect::<Vec<_>>();
        if knowledge.update(&self.0, cloud, arguments, first < cloud.len()) || is_new || first == 0
        {
            sleep.wake_all(&grid);
        } else {
            for row in first..cloud.len() {
                if let Place::Inside(cell) = grid.place(cell_at(position_of(cloud, row))) {
                    sleep.stir(&grid, cell, cell[0]);
                }
            }
        }

        let flying = Stamp::of(cloud).flying;
        if !cloud.is_empty()
            && (std::mem::take(&mut sleep.is_stirred) || sleep.lines.contains(&true))
        {
            let ids = if self.0.probes.is_empty() { Vec::new() } else { cloud.ids().to_vec() };
            let (rule, columns) = (&*self.0, cloud.columns_mut([]));
            trail.threads = step.threads;
            let scene = &mut Scene {
                board,
                queue,
                sleep,
                trail,
                knowledge,
                rule,
                columns,
                arguments,
                gone,
            };
            scan.run(table, scene, direction.to_array().map(|along| along < 0.0), &ids);
            if rule.press.is_some() {
                pressure.run(scene, step.clock.wrapped_step() as u32);
            }
        }
        // At rest it counts as no write, so that the cloud's other sweeps can rest too.
        if sleep.is_stirred {
            cloud.columns_mut(self.0.stores.iter().map(|&(column, _)| column).chain(POSITION));
        }
        knowledge.remember(cloud, arguments);

        // The board has followed the moves, but not a Set of `flying` or the removals below.
        *entered = Some((Stamp { flying, ..Stamp::of(cloud) }, cloud.len()));
        gone.sort_unstable();
        cloud.remove(gone);
        gone.clear();
        Ok(())
    }
}
