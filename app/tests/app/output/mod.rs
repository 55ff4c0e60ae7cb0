//! Pictures, loops, caches and sweeps.

mod bench;
mod caches;
mod drawn;
mod examples;
mod fields;
#[cfg(unix)]
mod keeping;
mod links;
mod loops;
mod pictures;
mod renderer;
mod scenes;
mod strands;
#[cfg(unix)]
mod sweep_records;
mod sweeps;
mod usd;
mod video;
#[cfg(feature = "editor")]
mod viewport;
mod volumes;
