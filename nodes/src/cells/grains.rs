//! Grains on a grid of cells.
//!
//! A grain is an ordinary particle whose position is a cell. The grid holds only walls, so a
//! cloud's attributes are the whole state.

use floe_graph_core::base::types::Type;
use floe_graph_core::geometry::grid::{Cell, Grid, Place};
use floe_graph_core::program::{Cloud, Remembered};

/// A particle for which this bool attribute holds is no grain: it takes up no cell.
pub const FLYING: &str = "flying";
/// Every cloud's first columns are its position's.
pub const POSITION: [usize; 3] = [0, 1, 2];

pub fn flying_column(cloud: &Cloud) -> Option<usize> {
    cloud.attribute(FLYING).filter(|flag| flag.ty == Type::Bool).map(|flag| flag.first_column)
}

#[inline(always)]
pub fn position_of(cloud: &Cloud, row: usize) -> [f32; 3] {
    let along = |axis: usize| f32::from_bits(cloud.column(POSITION[axis])[row]);
    [along(0), along(1), along(2)]
}

/// Of a number within four million of 0, and quicker than a cast.
#[inline(always)]
pub fn nearest_whole(at: f32) -> i32 {
    /// Adding it leaves a small whole number in the low bits.
    const SHIFT: f32 = 12_582_912.0;
    (at + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32
}

/// The cell that a point lies in. A NaN is far outside any grid.
#[inline]
pub fn cell_at(point: [f32; 3]) -> Cell {
    point.map(|at| match nearest_whole(at) {
        whole if whole as f32 == at => whole,
        _ if at.is_nan() => i32::MIN,
        _ if at.fract() == 0.0 => at as i32,
        _ => (at + 0.5).floor() as i32,
    })
}

#[inline]
pub fn centre_of(cell: Cell) -> [u32; 3] {
    cell.map(|at| (at as f32).to_bits())
}

/// A point that lies in no cell.
#[derive(Debug, thiserror::Error)]
#[error(
    "({}, {}, {}), outside the grid, whose cells run from (0, 0, 0) to ({}, {}, {})",
    point[0], point[1], point[2], size[0] - 1, size[1] - 1, size[2] - 1
)]
pub struct Outside {
    pub point: [f32; 3],
    pub size: Cell,
}

/// Room for a grid in which every grain is a wall too. Nothing in it outlasts a step.
#[derive(Default, serde::Deserialize, serde::Serialize)]
pub struct Taken {
    #[serde(skip)]
    grid: Option<Grid>,
}

impl Remembered for Taken {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(Self::default())
    }
}

impl Taken {
    /// Marks the cells of the grains among the cloud's first `rows`: at least those from the
    /// `lowest` row of the grid to the `highest`.
    pub fn mark(
        &mut self,
        grid: &Grid,
        (cloud, rows): (&Cloud, usize),
        [lowest, highest]: [i32; 2],
    ) -> &mut Grid {
        let taken = self.grid.get_or_insert_with(|| grid.clone());
        (taken.size, taken.sides) = (grid.size, grid.sides);
        taken.walls.clone_from(&grid.walls);
        let [x, y, z] = POSITION.map(|column| &cloud.column(column)[..rows]);
        let flying = flying_column(cloud).map(|column| cloud.column(column));
        let [under, over, top] = [lowest - 1, highest + 1, grid.size[1] - 1].map(|y| y as f32);
        let is_clear = |y: f32| (0.0..=top).contains(&y) & ((y <= under) | (y >= over));
        let near = (0..rows).filter(|&row| !is_clear(f32::from_bits(y[row])));
        for row in near.filter(|&row| flying.is_none_or(|flying| flying[row] == 0)) {
            let cell = cell_at([x[row], y[row], z[row]].map(f32::from_bits));
            if let Place::Inside(cell) = grid.place(cell) {
                taken.set_wall(cell, true);
            }
        }
        taken
    }
}
