//! The numbers that a glTF file's accessors point to.
//!
//! The `gltf` crate's iterators can panic on a damaged file, so every range is checked here.

use std::cell::Cell;

use gltf::json::accessor::ComponentType;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, buffer};

use super::buffers::Buffers;
use super::file::{File, item};
use crate::base::{limits, memory};
use crate::io::error::{ReadError, Result, refuse};

/// Accessors may overlap or be sparse, so a small file can describe a vast amount of numbers.
/// Hundreds of sparse morph targets stay well within this many for each byte.
const NUMBERS_PER_BYTE: usize = 256;

/// Reads accessors.
pub struct Data<'a> {
    pub file: &'a File,
    buffers: Buffers,
    /// How many more numbers may be read.
    budget: Cell<usize>,
}

impl<'a> Data<'a> {
    pub fn new(file: &'a File, buffers: Buffers) -> Self {
        Self { file, budget: Cell::new(buffers.bytes.saturating_mul(NUMBERS_PER_BYTE)), buffers }
    }

    /// The bytes of a buffer view. They count as numbers that are read, since views may overlap.
    pub fn view(&self, index: usize) -> Option<&[u8]> {
        let bytes = self.buffers.view(self.file.root.buffer_views.get(index)?)?;
        let left =
            self.budget.get().checked_sub(bytes.len().saturating_mul(NUMBERS_PER_BYTE / 4))?;
        self.budget.set(left);
        Some(bytes)
    }

    /// An accessor's elements, `N` numbers each. Narrower ones are padded with ones, which is
    /// what a colour without alpha needs.
    pub fn vectors<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let vectors = self.any_vectors(index)?;
        if !vectors.as_flattened().iter().all(|number| number.is_finite()) {
            refuse!("accessor {index} holds a number that is not finite");
        }
        Ok(vectors)
    }

    /// The numbers of [`Self::vectors`] in one list.
    pub fn flat<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<f32>> {
        self.vectors::<N>(index).map(Vec::into_flattened)
    }

    /// [`Self::vectors`], finite or not.
    pub fn any_vectors<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        self.read(index, [1.0; N], |number| number as f32)
    }

    pub fn integers<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[u32; N]>> {
        self.read(index, [0; N], |number| number as u32)
    }

    fn read<T: Copy, const N: usize>(
        &self,
        index: Index<Accessor>,
        padding: [T; N],
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<[T; N]>> {
        let accessor = item(&self.file.root.accessors, index, "accessor")?;
        let named = |cause: ReadError| cause.after(format_args!("accessor {index}"));
        let (Valid(component), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            refuse!("accessor {index} has a type that glTF does not define");
        };
        let (component, width) = (component.0, shape.multiplicity());
        if width > N {
            refuse!("accessor {index} has {width} numbers in each element where {N} are needed");
        }
        let size = component.size() * width;
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let count = accessor.count.0;
        let stored = accessor.buffer_view.map(|view| self.elements(view, offset, count, size));
        let stored = stored.transpose().map_err(named)?;
        let left = (self.budget.get() as u64).checked_sub(count.saturating_mul(N as u64));
        let Some(left) = left.filter(|_| count <= 3 * limits::TRIANGLES as u64) else {
            refuse!("accessor {index} claims {count} elements, far more than the file holds");
        };
        self.budget.set(left as usize);
        // With room for what is made of them.
        memory::ask(count as usize, 4 * size_of::<[T; N]>())?;

        let decode = |bytes: &[u8]| {
            let mut element = padding;
            for (to, from) in element.iter_mut().zip(bytes.chunks_exact(component.size())) {
                *to = convert(number(from, component, accessor.normalized));
            }
            element
        };
        let mut elements = match stored {
            Some(stored) => stored.map(decode).collect(),
            None => vec![decode(&[0; 64][..size]); count as usize],
        };
        if let Some(sparse) = &accessor.sparse {
            let Valid(kind) = sparse.indices.component_type else {
                refuse!("accessor {index} has sparse indices of a type that glTF does not define");
            };
            let (rows, values, count) = (&sparse.indices, &sparse.values, sparse.count.0);
            let rows = self.elements(rows.buffer_view, rows.byte_offset.0, count, kind.0.size());
            let values = self.elements(values.buffer_view, values.byte_offset.0, count, size);
            for (row, value) in rows.map_err(named)?.zip(values.map_err(named)?) {
                let element = elements.get_mut(number(row, kind.0, false) as usize);
                *element.ok_or_else(|| named("has a sparse index past its end".into()))? =
                    decode(value);
            }
        }
        Ok(elements)
    }

    /// The bytes of `count` elements of a buffer view.
    fn elements(
        &self,
        view: Index<buffer::View>,
        offset: u64,
        count: u64,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]>> {
        let view = item(&self.file.root.buffer_views, view, "buffer view")
            .map_err(|cause| cause.after("is damaged:"))?;
        let stride = view.byte_stride.map_or(size, |stride| stride.0.max(size));
        let within = || {
            let bytes = self.buffers.view(view)?;
            let length = match usize::try_from(count).ok()? {
                0 => 0,
                count => (count - 1).checked_mul(stride)?.checked_add(size)?,
            };
            bytes.get(usize::try_from(offset).ok()?..)?.get(..length)
        };
        let cause = "more than its buffer holds; a file is cut short or damaged";
        let Some(bytes) = within() else { refuse!("claims {count} elements, {cause}") };
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }
}

fn number(bytes: &[u8], component: ComponentType, normalised: bool) -> f64 {
    let value = match component {
        ComponentType::I8 => f64::from(bytes[0] as i8),
        ComponentType::U8 => f64::from(bytes[0]),
        ComponentType::I16 => f64::from(i16::from_le_bytes([bytes[0], bytes[1]])),
        ComponentType::U16 => f64::from(u16::from_le_bytes([bytes[0], bytes[1]])),
        ComponentType::U32 => u32::from_le_bytes([0, 1, 2, 3].map(|i| bytes[i])).into(),
        ComponentType::F32 => f32::from_le_bytes([0, 1, 2, 3].map(|i| bytes[i])).into(),
    };
    full(component).filter(|_| normalised).map_or(value, |full| (value / full).clamp(-1.0, 1.0))
}

/// The stored number that means 1, for the types that can be normalised.
pub fn full(component: ComponentType) -> Option<f64> {
    match component {
        ComponentType::I8 => Some(127.0),
        ComponentType::U8 => Some(255.0),
        ComponentType::I16 => Some(32_767.0),
        ComponentType::U16 => Some(65_535.0),
        ComponentType::U32 | ComponentType::F32 => None,
    }
}
