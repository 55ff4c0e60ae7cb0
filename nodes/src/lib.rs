//! Floe.
