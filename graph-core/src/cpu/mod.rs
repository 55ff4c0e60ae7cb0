//! The back end. A program and a state go in, and the next state comes out.

mod machine;
mod native;
mod neighbours;
mod padding;
mod recipes;
mod reduce;
pub mod saved;
mod simulation;
mod stages;
mod state;
mod tables;
mod turns;

use machine::{Bound, Machine, Pointers};
#[cfg(target_arch = "wasm32")]
pub use native::{LINKER, Linker};
pub use neighbours::touching::{SlotPairs, Touching};
use reduce::reduce;
pub use simulation::Simulation;
use stages::Readable;
pub use state::{Record, State};
