//! Particles as columns.

use crate::base::types::Type;

/// The particles of a file, in row order. It always has a `position`, and never an `id`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub rows: usize,
    pub attributes: Vec<Attribute>,
}

/// One column for each of the type's components: the bits of an `f32` or an `i32`, or a bool as 0
/// or all ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub ty: Type,
    pub columns: Vec<Vec<u32>>,
}

/// An [`Attribute`] whose columns lie elsewhere.
#[derive(Clone, Debug)]
pub struct AttributeRef<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub columns: Vec<&'a [u32]>,
    /// If it holds arrays: where each particle's elements start in the columns, and the last's end.
    pub offsets: Option<&'a [u32]>,
}
