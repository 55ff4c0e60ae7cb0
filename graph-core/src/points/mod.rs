//! Reads and writes particles as CSV and PLY.

pub mod ply;
