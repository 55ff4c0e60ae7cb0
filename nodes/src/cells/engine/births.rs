//! Births into empty cells.

use std::sync::Arc;

use super::{POSITION, cell_at, centre_of, flying_column, outside, position_of};
use floe_graph_core::base::hash;
use floe_graph_core::document::attributes::KEY;
use floe_graph_core::geometry::grid::{Cell, Grid, Painting, Place};
use floe_graph_core::geometry::image::Image;
use floe_graph_core::program::{Action, Arguments, Cloud, Remembered, Step};

/// Room for a grid in which every grain is a wall too. Nothing in it outlasts a step.
#[derive(Default)]
pub(super) struct Taken(Option<Grid>);

impl Remembered for Taken {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(Self::default())
    }
}

impl Taken {
    /// Marks the cells of the grains among the cloud's first `rows`.
    pub fn mark(&mut self, grid: &Grid, cloud: &Cloud, rows: usize) -> &mut Grid {
        let taken = self.0.get_or_insert_with(|| grid.clone());
        (taken.size, taken.sides) = (grid.size, grid.sides);
        taken.walls.clone_from(&grid.walls);
        let [x, y, z] = POSITION.map(|column| &cloud.column(column)[..rows]);
        let flying = flying_column(cloud).map(|column| cloud.column(column));
        for row in (0..rows).filter(|&row| flying.is_none_or(|flying| flying[row] == 0)) {
            let cell = cell_at([x[row], y[row], z[row]].map(f32::from_bits));
            if let Place::Inside(cell) = grid.place(cell) {
                taken.set_wall(cell, true);
            }
        }
        taken
    }
}

/// Gives each newborn, in id order, the cell that it lies in, and removes those whose cell is
/// taken. Arguments: the grid; whether it runs, for each; whether to remove those outside the grid.
pub struct TakeEmptyCell;

impl Action for TakeEmptyCell {
    fn run(&self, step: &mut Step) -> Result<(), String> {
        let Step { cloud, arguments, memory, .. } = step;
        let (grid, first) = (arguments.resource::<Grid>(0), cloud.first_newborn());
        if first == cloud.len() {
            return Ok(());
        }
        let taken = memory.get::<Taken>().mark(grid, cloud, first);
        let mut unborn = Vec::new();
        for row in (first..cloud.len()).filter(|row| arguments.words(1).at(row - first)) {
            let position = position_of(cloud, row);
            match grid.place(cell_at(position)) {
                Place::Inside(cell) if !taken.has_wall(cell) => {
                    taken.set_wall(cell, true);
                    for (column, word) in POSITION.into_iter().zip(centre_of(cell)) {
                        cloud.columns_mut([])[column][row] = word;
                    }
                }
                Place::Solid | Place::Open if !arguments.value::<bool>(2) => {
                    let place = outside(grid, position);
                    return Err(format!(
                        "a grain would be born at {place}; move the emitter, or turn on Clip"
                    ));
                }
                _ => unborn.push(row as u32),
            }
        }
        cloud.remove(&unborn);
        Ok(())
    }
}

/// A birth in each empty cell of a region. Arguments: the grid; whether it runs; whether it runs
/// in every step rather than once; then those of the region.
pub struct Fill {
    pub stream: u32,
    pub region: Region,
}

pub enum Region {
    /// Arguments: two opposite corners.
    Box,
    /// The opaque pixels, which give the grains their `colour`. Argument: the picture.
    Image,
    Painted(Arc<Painting>),
}

#[derive(Default)]
struct Filled {
    done: bool,
    /// What was painted when it last ran: cells that are painted while it plays are filled too.
    painting: Arc<Painting>,
    taken: Taken,
}

impl Remembered for Filled {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(Self { done: self.done, painting: self.painting.clone(), taken: Taken::default() })
    }
}

impl Action for Fill {
    fn run(&self, step: &mut Step) -> Result<(), String> {
        let Step { cloud, arguments, memory, .. } = step;
        let (grid, filled) = (arguments.resource::<Grid>(0), memory.get::<Filled>());
        let (runs, again) = (arguments.value::<bool>(1), arguments.value::<bool>(2));
        let is_new = match &self.region {
            Region::Painted(painting) => !Arc::ptr_eq(painting, &filled.painting),
            _ => !filled.done,
        };
        if !(runs && (again || is_new)) {
            return Ok(cloud.grow(0, 0).map(drop)?);
        }
        let taken = &*filled.taken.mark(grid, cloud, cloud.len());
        let cells = || {
            let all = self.region.cells(grid, *arguments, (!again).then_some(&filled.painting));
            all.filter(|&(cell, _)| !taken.has_wall(cell))
        };
        let rows = cloud.grow(cells().count() as u64, step.particle_limit)?;
        let [key, colour] =
            [KEY, "colour"].map(|name| cloud.attribute(name).map(|a| a.first_column));
        let stream = hash::pair(step.clock.wrapped_step() as u32, self.stream);
        let columns = cloud.columns_mut([]);
        for (row, (cell, tint)) in rows.zip(cells()) {
            POSITION
                .into_iter()
                .zip(centre_of(cell))
                .for_each(|(at, word)| columns[at][row] = word);
            // By cell, so that painting more cells leaves the others' random numbers alone.
            let bits = cell.iter().fold(stream, |bits, &at| hash::pair(at as u32, bits));
            key.into_iter().for_each(|key| columns[key][row] = bits);
            if let Some((first, tint)) = colour.zip(tint) {
                (first..).zip(tint).for_each(|(at, part)| columns[at][row] = part.to_bits());
            }
        }
        filled.done = true;
        if let Region::Painted(painting) = &self.region {
            filled.painting = painting.clone();
        }
        Ok(())
    }
}

type Tinted = (Cell, Option<[f32; 4]>);

impl Region {
    fn cells<'a>(
        &'a self,
        grid: &'a Grid,
        arguments: Arguments<'a>,
        except: Option<&'a Arc<Painting>>,
    ) -> Box<dyn Iterator<Item = Tinted> + 'a> {
        match self {
            Self::Box => {
                let [start, end] = [3, 6].map(|index| arguments.vector(index).into());
                Box::new(grid.cells_between(start, end).map(|cell| (cell, None)))
            }
            Self::Image => {
                let pixels = grid.cells_under(arguments.resource::<Image>(3));
                let opaque = pixels.filter(|(_, [.., alpha])| *alpha >= 0.5);
                Box::new(opaque.map(|(cell, [r, g, b, _])| (cell, Some([r, g, b, 1.0]))))
            }
            Self::Painted(painting) => {
                let is_new = move |&cell: &Cell| except.is_none_or(|old| !old.contains(cell));
                Box::new(painting.cells(grid).filter(is_new).map(|cell| (cell, None)))
            }
        }
    }
}
