//! Unpacks the primitives that Draco has compressed.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, DracoError, Mesh, MeshDecoder};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::buffers::{BufferError, Buffers};
use super::data::full;
use super::file::File;
use crate::base::{extras, limits, memory};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packing {
    buffer_view: usize,
    /// The id that each has in the Draco data.
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

/// Points each compressed primitive at new accessors that hold it unpacked.
pub fn unpack(file: &mut File, buffers: &mut Buffers) -> Result<(), BufferError> {
    let File { root, json, .. } = file;
    for (mesh, listed) in root.meshes.iter_mut().enumerate() {
        for (index, primitive) in listed.primitives.iter_mut().enumerate() {
            let extensions = &json["meshes"][mesh]["primitives"][index]["extensions"];
            let extension = extensions.get("KHR_draco_mesh_compression");
            let Some(extension) = extension.filter(|_| primitive.mode != Valid(Mode::Points))
            else {
                continue;
            };
            extras::need("Draco")?;
            let mismatch = || BufferError::DracoMismatch(mesh);
            let packing = Packing::deserialize(extension).map_err(|_| mismatch())?;
            let packed =
                root.buffer_views.get(packing.buffer_view).and_then(|view| buffers.view(view));
            let decoded = decode(packed.ok_or_else(mismatch)?)
                .map_err(|cause| BufferError::Draco(mesh, cause))?;
            let mut add = |words: Vec<u32>, component, shape: Type| {
                let view =
                    buffers.add(words.iter().flat_map(|word| word.to_le_bytes()).collect())?;
                let view = Index::push(&mut root.buffer_views, view);
                Ok::<_, BufferError>(accessor(view, words.len(), component, shape))
            };
            let corners = decoded.faces().as_flattened().iter().map(|point| point.0).collect();
            let indices = add(corners, ComponentType::U32, Type::Scalar)?;
            primitive.indices = Some(Index::push(&mut root.accessors, indices));
            primitive.mode = Valid(Mode::Triangles);
            for (semantic, id) in packing.attributes {
                let (Valid(_), Some(slot)) = (&semantic, primitive.attributes.get_mut(&semantic))
                else {
                    continue;
                };
                let declared = root.accessors.get(slot.value()).ok_or_else(mismatch)?;
                let values = decoded.attribute_by_unique_id(id).ok_or_else(mismatch)?;
                let (Valid(shape), Valid(component)) = (declared.type_, declared.component_type)
                else {
                    return Err(mismatch());
                };
                let full = full(component.0).filter(|_| declared.normalized).unwrap_or(1.0) as f32;
                if shape.multiplicity() != usize::from(values.num_components()) {
                    return Err(mismatch());
                }
                memory::ask(decoded.num_points(), 12 * shape.multiplicity())?;
                let numbers = values.read_f32s(decoded.num_points(), shape.multiplicity());
                let words = numbers.into_iter().map(|number| (number / full).to_bits()).collect();
                *slot = Index::push(&mut root.accessors, add(words, ComponentType::F32, shape)?);
            }
        }
    }
    Ok(())
}

fn decode(packed: &[u8]) -> Result<Mesh, DracoError> {
    let most = limits::TRIANGLES as u64;
    let limits = DecodeLimits::default().with_max_points(most).with_max_faces(most);
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh)?;
    Ok(mesh)
}

fn accessor(view: Index<View>, numbers: usize, component: ComponentType, shape: Type) -> Accessor {
    Accessor {
        buffer_view: Some(view),
        byte_offset: None,
        count: (numbers / shape.multiplicity()).into(),
        component_type: Valid(GenericComponentType(component)),
        type_: Valid(shape),
        normalized: false,
        sparse: None,
        min: None,
        max: None,
        name: None,
        extensions: None,
        extras: Default::default(),
    }
}
