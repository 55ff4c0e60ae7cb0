//! Pictures, loops, caches and sweeps.
