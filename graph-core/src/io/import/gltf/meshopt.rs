//! Unpacks the buffer views that meshoptimizer has compressed, as gltfpack writes them.

use bytemuck::{cast_slice, cast_slice_mut};
use gltf::json::buffer::View;
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::{vertexcodec, vertexfilter};
use serde::Deserialize;

use super::buffers::{BufferError, Buffers};
use super::file::File;
use crate::base::memory;

/// No stream unpacks to more than this for each of its bytes.
const BEST_COMPRESSION: usize = 1_024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packing {
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

/// Points each compressed view at a new buffer that holds it unpacked.
pub fn unpack(file: &mut File, buffers: &mut Buffers) -> Result<(), BufferError> {
    for (index, view) in file.root.buffer_views.iter_mut().enumerate() {
        let extensions = &file.json["bufferViews"][index]["extensions"];
        let names = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
        let Some(extension) = names.iter().find_map(|name| extensions.get(name)) else { continue };
        let damaged = || BufferError::Meshopt(index);
        let packing = Packing::deserialize(extension).map_err(|_| damaged())?;
        let source = View::deserialize(extension).map_err(|_| damaged())?;
        let packed = buffers.view(&source).ok_or_else(damaged)?;
        let size = packing.count.saturating_mul(packing.byte_stride);
        if size / BEST_COMPRESSION > packed.len() {
            return Err(damaged());
        }
        memory::ask(size, 2)?;
        let bytes = packing.decode(packed, size).ok_or_else(damaged)?;
        *view = View { byte_stride: view.byte_stride, ..buffers.add(bytes)? };
    }
    Ok(())
}

impl Packing {
    fn decode(&self, packed: &[u8], size: usize) -> Option<Vec<u8>> {
        let Self { byte_stride: stride, count, .. } = *self;
        // Words, so that they can be seen as numbers of any width.
        let mut words = vec![0_u32; size.div_ceil(4)];
        let is_triangles = self.mode == "TRIANGLES" && count.is_multiple_of(3);
        let all = &mut words[..];
        match (self.mode.as_str(), stride) {
            ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
                vertexcodec::decode_vertex_buffer(cast_slice_mut(all), count, stride, packed)
                    .ok()?
            }
            (_, 2) if is_triangles => decode_index_buffer(shorts(all, count), packed).ok()?,
            (_, 4) if is_triangles => decode_index_buffer(all, packed).ok()?,
            ("INDICES", 2) => decode_index_sequence(shorts(all, count), packed).ok()?,
            ("INDICES", 4) => decode_index_sequence(all, packed).ok()?,
            _ => return None,
        }
        match (self.filter.as_deref().unwrap_or("NONE"), stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(&mut words)),
            ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast_slice_mut(&mut words)),
            ("COLOR", 4) => vertexfilter::decode_filter_color8(cast_slice_mut(&mut words)),
            ("COLOR", 8) => vertexfilter::decode_filter_color16(cast_slice_mut(&mut words)),
            ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
            _ => return None,
        }
        Some(cast_slice(&words)[..size].to_vec())
    }
}

fn shorts(words: &mut [u32], count: usize) -> &mut [u16] {
    &mut cast_slice_mut(words)[..count]
}
