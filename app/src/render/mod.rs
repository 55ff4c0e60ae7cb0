//! A [`Scene`](floe_nodes::Scene) in, a picture out.
//!
//! [`render`] draws it on the CPU, to the same bytes on every machine; the editor's `Painter` draws
//! it with wgpu. A test holds the two to each other.

mod cpu;
mod ground;
mod joints;
mod order;
mod picture;
mod shadow;
mod smoke;
#[cfg(feature = "editor")]
mod viewport;

pub use cpu::render;
pub use picture::Picture;
#[cfg(feature = "editor")]
pub use viewport::Painter;
