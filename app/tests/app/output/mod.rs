//! Pictures, loops, caches and sweeps.

mod renderer;
mod scenes;
#[cfg(feature = "editor")]
mod viewport;
