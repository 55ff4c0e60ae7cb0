//! Grains on a grid of cells.

mod grid;
mod painting;
mod walls;

pub use grid::{Cell, Grid, Side};
pub use painting::Painting;
