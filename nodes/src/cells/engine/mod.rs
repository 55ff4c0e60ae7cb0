//! Grains on a grid of cells.
//!
//! A grain is an ordinary particle whose position is a cell. The grid holds only walls, so a
//! cloud's attributes are the whole state.

mod births;
mod board;
mod landing;
mod sweep;

pub use births::{Fill, Region, TakeEmptyCell};
pub use board::Content;
use floe_graph_core::geometry::grid::{Cell, Grid};
pub use landing::Land;
pub use sweep::{Neighbour, lower_sweep};

use floe_graph_core::base::types::Type;
use floe_graph_core::program::Cloud;

/// A particle for which this bool attribute holds is no grain: it takes up no cell.
pub const FLYING: &str = "flying";
/// Every cloud's first columns are its position's.
const POSITION: [usize; 3] = [0, 1, 2];

fn flying_column(cloud: &Cloud) -> Option<usize> {
    cloud.attribute(FLYING).filter(|flag| flag.ty == Type::Bool).map(|flag| flag.first_column)
}

#[inline(always)]
fn position_of(cloud: &Cloud, row: usize) -> [f32; 3] {
    let along = |axis: usize| f32::from_bits(cloud.column(POSITION[axis])[row]);
    [along(0), along(1), along(2)]
}

/// The cell that a point lies in. A NaN is far outside any grid.
#[inline]
fn cell_at(point: [f32; 3]) -> Cell {
    point.map(|at| match at as i32 {
        whole if whole as f32 == at => whole,
        _ if at.is_nan() => i32::MIN,
        _ => (at + 0.5).floor() as i32,
    })
}

#[inline]
fn centre_of(cell: Cell) -> [u32; 3] {
    cell.map(|at| (at as f32).to_bits())
}

fn outside(grid: &Grid, [x, y, z]: [f32; 3]) -> String {
    let [width, height, depth] = grid.size.map(|side| side - 1);
    format!(
        "({x}, {y}, {z}), outside the grid, whose cells run from (0, 0, 0) to ({width}, {height}, {depth})"
    )
}
