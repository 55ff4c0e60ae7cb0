//! Reads and writes particles as CSV and PLY.
