//! A [`Scene`](floe_nodes::Scene) in, a picture out.
//!
//! [`render`] draws it on the CPU, to the same bytes on every machine; the editor's `Painter` draws
//! it with wgpu. A test holds the two to each other. Both draw the passes that `exposure.rs` lists,
//! in the order that `order.rs` gives, and take the mean.

mod bloom;
mod coat;
mod cpu;
mod exposure;
mod ground;
mod joints;
mod order;
mod picture;
mod plate;
mod pyramid;
mod rig;
mod smoke;
mod specks;
#[cfg(feature = "editor")]
mod viewport;

pub use cpu::{Findings, Found, expose, render, survey};
pub use picture::Picture;
pub use plate::Plate;
#[cfg(feature = "editor")]
pub use viewport::Painter;

/// Like `clamp`, but what is not a number becomes the least.
#[inline]
fn within(value: f32, least: f32, most: f32) -> f32 {
    if value > least { value.min(most) } else { least }
}
