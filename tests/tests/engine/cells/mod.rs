//! Grains on grids, and the formulas that their rules are written with.

mod expression;
