//! A [`Scene`](floe_nodes::Scene) in, a picture out.
//!
//! [`render`] draws it on the CPU, to the same bytes on every machine; `card::Gpu` draws
//! it with wgpu, for the editor and the browser. A test holds the two to each other. Both draw the passes that `exposure.rs` lists,
//! in the order that `order.rs` gives, and take the mean. This is not a stable interface.
#![doc(hidden)]

mod bloom;
#[cfg(feature = "card")]
pub mod card;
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

pub use cpu::{Findings, Found, expose, render, render_while, survey};
use floe_graph_core::base::memory;
use floe_graph_core::geometry::image::Image;
use floe_nodes::scene::{Camera, Scene};
pub use picture::Picture;
pub use plate::Plate;

/// Whether a picture is within the limit, and there is memory for so many bytes for each pixel.
pub fn check_room(size @ [width, height]: [u32; 2], bytes: usize) -> Result<(), String> {
    Image::check_size(size).map_err(|why| why.to_string())?;
    memory::ask(width as usize * height as usize, bytes)
        .map_err(|cause| format!("a picture of {width}x{height}: {cause}"))
}

/// The camera that a picture of this scene alone has, if there is room to draw one.
pub fn still_camera(scene: &Scene, size: [u32; 2]) -> Result<Camera, String> {
    check_room(size, 80)?;
    Ok(scene.camera_for(glam::UVec2::from(size).as_vec2(), scene.bounds(), scene.is_flat()))
}

/// Like `clamp`, but what is not a number becomes the least.
#[inline]
fn within(value: f32, least: f32, most: f32) -> f32 {
    if value > least { value.min(most) } else { least }
}
