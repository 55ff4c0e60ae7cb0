//! Program in, states out.

mod clock;
mod cloud;
mod column;
mod datum;
mod keys;
mod parameters;
mod simulation;
mod stages;
mod state;

pub use clock::Clock;
pub use cloud::{Attribute, Cloud, CloudLayout};
pub use column::{BLOCK, Column, OutOfMemory};
pub use datum::Datum;
pub(crate) use parameters::{Guard, Parameters};
pub use simulation::Simulation;
pub(crate) use stages::Readable;
pub use state::{Record, State};
