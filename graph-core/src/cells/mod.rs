//! Grains on a grid of cells.
