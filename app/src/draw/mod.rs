//! State in, pictures out.
//!
//! A simulation's state becomes one [`DrawList`]. [`render`] draws it on the CPU, to the same bytes
//! on every machine; the editor's `Painter` draws it with wgpu. A test holds the two to each other.

mod camera;
mod cpu;
mod ground;
mod item;
mod list;
mod lister;
mod picture;
mod shadow;
mod texture;
#[cfg(feature = "editor")]
mod viewport;

pub use camera::{Camera, View};
pub use cpu::render;
pub use item::{Column, Item, Segment, Shape};
pub use list::DrawList;
pub use lister::Lister;
pub use picture::Picture;
pub use texture::Texture;
#[cfg(feature = "editor")]
pub use viewport::Painter;
