//! Parses one-line formulas.
