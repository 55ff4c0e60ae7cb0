//! Pictures, loops, caches and sweeps.

mod bench;
mod caches;
mod examples;
mod loops;
mod pictures;
mod renderer;
mod scenes;
mod sweeps;
#[cfg(feature = "editor")]
mod viewport;
