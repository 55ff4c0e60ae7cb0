//! Pictures, loops, caches and sweeps.

mod bench;
mod blur;
mod caches;
mod drawn;
mod examples;
mod fields;
mod film;
mod instances;
#[cfg(unix)]
mod keeping;
mod layers;
mod lights;
mod links;
mod loops;
mod pictures;
mod playback;
mod renderer;
mod scenes;
mod strands;
#[cfg(unix)]
mod sweep_records;
mod sweeps;
mod textures;
mod usd;
mod vat;
mod video;
#[cfg(feature = "editor")]
mod viewport;
mod volumes;
