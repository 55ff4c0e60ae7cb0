//! Paths through space.
