//! What every layer stands on: types, limits, problems, hashing, math, memory, threads and files.
//! Plain numbers, bytes and paths go in and come out; nothing here knows what a graph is.

mod column;
pub mod disk;
pub mod extras;
pub mod hash;
pub mod limits;
pub mod math;
pub mod memory;
pub mod packed;
mod path;
pub mod problem;
mod resource;
pub mod rotations;
pub mod simd;
pub mod threads;
pub mod types;
mod word;

pub use column::{BLOCK, Column, OutOfMemory};
pub use path::NodePath;
pub use resource::Resource;
pub use word::Word;
