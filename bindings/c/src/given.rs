//! Meshes, poses and pictures from the host's memory. All are copied.

use std::ffi::c_char;

use floe_graph_core::geometry::image::Image;
use floe_nodes::MeshArrays;

use crate::boundary::{FloeStatus, Outcome, bad, needed, slice, text};
use crate::effect::{FloeEffect, with};

/// A mesh, with x, y and z of each vertex, and three vertices for each triangle.
#[repr(C)]
pub struct FloeMesh {
    pub positions: *const f32,
    pub vertex_count: usize,
    pub triangles: *const u32,
    pub triangle_count: usize,
    /// These have 3, 2 and 4 numbers for each vertex. Each may be null.
    pub normals: *const f32,
    pub uvs: *const f32,
    pub colours: *const f32,
}

unsafe fn optional<'a, const N: usize>(
    all: *const f32,
    count: usize,
    name: &str,
) -> Outcome<&'a [[f32; N]]> {
    // SAFETY: passed on from the caller.
    unsafe { slice(all.cast(), if all.is_null() { 0 } else { count }, name) }
}

/// Uses a mesh in place of the file that a path parameter names. It compiles the graph again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_set_mesh(
    effect: Option<&mut FloeEffect>,
    parameter: *const c_char,
    mesh: Option<&FloeMesh>,
) -> FloeStatus {
    // SAFETY: as for every argument, and for the pointers in the mesh.
    with(effect, |it| unsafe {
        let mesh @ &FloeMesh { vertex_count, .. } = needed(mesh, "mesh")?;
        let arrays = MeshArrays {
            positions: slice(mesh.positions.cast(), vertex_count, "positions")?,
            triangles: slice(mesh.triangles.cast(), mesh.triangle_count, "triangles")?,
            normals: optional(mesh.normals, vertex_count, "normals")?,
            uvs: optional(mesh.uvs, vertex_count, "uvs")?,
            colours: optional(mesh.colours, vertex_count, "colours")?,
        };
        Ok(it.effect.set_mesh(text(parameter, "parameter")?, arrays)?)
    })
}

/// Moves that mesh's vertices there during the next frame, as skinning does. Nothing is compiled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_set_pose(
    effect: Option<&mut FloeEffect>,
    parameter: *const c_char,
    positions: *const f32,
    vertex_count: usize,
) -> FloeStatus {
    // SAFETY: as for every argument.
    with(effect, |it| unsafe {
        let positions = slice(positions.cast(), vertex_count, "positions")?;
        Ok(it.effect.set_pose(text(parameter, "parameter")?, positions)?)
    })
}

/// Uses a picture in place of a file: four bytes to a pixel, sRGB with a straight alpha, top row first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn floe_set_image(
    effect: Option<&mut FloeEffect>,
    parameter: *const c_char,
    width: u32,
    height: u32,
    rgba: *const u8,
) -> FloeStatus {
    // SAFETY: as for every argument.
    with(effect, |it| unsafe {
        Image::check_size([width, height]).map_err(|why| bad(why.to_string()))?;
        let rgba = slice(rgba, 4 * width as usize * height as usize, "rgba")?;
        Ok(it.effect.set_image(text(parameter, "parameter")?, [width, height], rgba)?)
    })
}
