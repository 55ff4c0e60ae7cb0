//! Copies the attributes of the particles that are shown, into memory that is used again.

use std::ops::Range;
use std::sync::Arc;

use floe_graph_core::cpu::Record;
use floe_graph_core::program::Cloud;

use super::layer::{Column, Rows};

/// Where a value for each particle lies.
pub(crate) enum Each {
    /// In the node's record: it is the same for all.
    Field(String),
    Attribute(String),
}

/// A value for each voxel, where it lies.
pub(crate) enum Voxels<'a, const N: usize> {
    Same([f32; N]),
    Each([&'a [f32]; N]),
}

impl<const N: usize> Voxels<'_, N> {
    pub fn at(&self, row: usize) -> [f32; N] {
        match self {
            Self::Same(value) => *value,
            Self::Each(parts) => parts.map(|part| part[row]),
        }
    }
}

/// What a draw node makes of its cloud. A size or colour that it leaves out is the cloud's own.
#[derive(Default)]
pub(crate) struct Look {
    pub size: Option<Each>,
    pub colour: Option<Each>,
    pub phase: Option<Each>,
    pub clip: Option<Each>,
    pub stretch: Option<Each>,
    /// The last frame in which a particle was shown.
    pub shown_in: Option<Each>,
}

/// Some of a cloud's particles, and the record of the node that draws them.
pub(super) struct Source<'a> {
    pub cloud: &'a Cloud,
    pub record: Option<Record<'a>>,
    pub rows: Rows,
}

impl<'a> Source<'a> {
    pub fn plain(cloud: &'a Cloud, ids: Range<u64>) -> Self {
        Self { cloud, record: None, rows: Rows::Run(rows_of(cloud, ids)) }
    }

    pub fn shown(record: Record<'a>, look: &Look, frame: u32, ids: Range<u64>) -> Self {
        let (cloud, frame) = (record.cloud(), frame as i32);
        let all = rows_of(cloud, ids);
        let rows = match &look.shown_in {
            Some(Each::Attribute(name)) => cloud.integers(name).map(|frames| {
                let rows = all.filter(|&row| frames[row] == frame);
                Rows::Picked(Arc::new(rows.map(|row| row as u32).collect()))
            }),
            Some(Each::Field(name)) if record.integer(name) != Some(frame) => None,
            _ => Some(Rows::Run(all)),
        };
        Self { cloud, record: Some(record), rows: rows.unwrap_or(Rows::Run(0..0)) }
    }
}

fn rows_of(cloud: &Cloud, ids: Range<u64>) -> Range<usize> {
    let row = |id| cloud.ids().partition_point(|&own| own < id);
    row(ids.start)..row(ids.end)
}

/// Fresh memory would cost several times more than the copy itself, in page faults.
#[derive(Default)]
pub(super) struct Buffers(Vec<Arc<[f32]>>);

impl Buffers {
    pub fn given<const N: usize>(&mut self, source: &Source, each: &Each) -> Option<[Column; N]> {
        match each {
            Each::Field(name) => source.record?.floats::<N>(name).map(Column::same),
            Each::Attribute(name) => self.attribute(source, name),
        }
    }

    pub fn attribute<const N: usize>(&mut self, from: &Source, name: &str) -> Option<[Column; N]> {
        Some(from.cloud.floats(name)?.map(|values| self.copy(values, from)))
    }

    fn copy(&mut self, values: &[f32], source: &Source) -> Column {
        let count = source.rows.count();
        let free = |buffer: &Arc<[f32]>| {
            Arc::strong_count(buffer) == 1 && (count..=2 * count).contains(&buffer.len())
        };
        let mut buffer = match self.0.iter().position(free) {
            Some(index) => self.0.swap_remove(index),
            // With room for a cloud that is growing.
            None => std::iter::repeat_n(0.0, count + count / 8).collect(),
        };
        let copy = &mut Arc::make_mut(&mut buffer)[..count];
        match &source.rows {
            Rows::Picked(rows) => {
                copy.iter_mut().zip(rows.iter()).for_each(|(to, &row)| *to = values[row as usize])
            }
            Rows::Run(rows) => copy.copy_from_slice(&values[rows.clone()]),
        }
        self.0.push(buffer.clone());
        Column::Each(buffer)
    }

    /// Lets go of what the last scene did not need, and of more than a few scenes' worth in use.
    pub fn release(&mut self) {
        const MOST: usize = 256;
        self.0.retain(|buffer| Arc::strong_count(buffer) > 1);
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }
}
