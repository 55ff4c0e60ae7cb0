//! Copies the attributes of the particles that are shown, into memory that is used again.

use std::ops::Range;
use std::sync::Arc;

use floe_graph_core::runtime::{Cloud, Record};

use crate::draw::Column;

/// Some of a cloud's particles, and the node that draws them.
pub(super) struct Source<'a> {
    pub cloud: &'a Cloud,
    pub record: Option<Record<'a>>,
    pub rows: Range<usize>,
    /// Which of those rows are shown, if not all.
    pub picked: Option<Vec<u32>>,
}

impl<'a> Source<'a> {
    pub fn plain(cloud: &'a Cloud, ids: Range<u64>) -> Self {
        let row = |id| cloud.ids().partition_point(|&own| own < id);
        Self { cloud, record: None, rows: row(ids.start)..row(ids.end), picked: None }
    }

    pub fn shown(record: Record<'a>, frame: u32, ids: Range<u64>) -> Self {
        let mut source = Self { record: Some(record), ..Self::plain(record.cloud(), ids) };
        let frames = record.text("shown_in").and_then(|name| record.cloud().integers(name));
        if let Some(frames) = frames {
            let rows = source.rows.clone().filter(|&row| frames[row] == frame as i32);
            source.picked = Some(rows.map(|row| row as u32).collect());
        } else if record.integer("shown_in") != Some(frame as i32) {
            source.rows = 0..0;
        }
        source
    }

    pub fn count(&self) -> usize {
        self.picked.as_ref().map_or(self.rows.len(), Vec::len)
    }

    pub fn is_given(&self, port: &str) -> bool {
        self.record
            .is_some_and(|record| record.datum(port).is_some() || record.text(port).is_some())
    }
}

/// Fresh memory would cost several times more than the copy itself, in page faults.
#[derive(Default)]
pub(super) struct Buffers(Vec<Arc<[f32]>>);

impl Buffers {
    /// What is wired to the node's input `name`, or else the attribute of that name.
    pub fn columns<const N: usize>(&mut self, source: &Source, name: &str) -> Option<[Column; N]> {
        if let Some(values) = source.record.and_then(|record| record.floats::<N>(name)) {
            return Some(Column::same(values));
        }
        let attribute = source.record.and_then(|record| record.text(name)).unwrap_or(name);
        Some(source.cloud.floats(attribute)?.map(|values| self.copy(values, source)))
    }

    fn copy(&mut self, values: &[f32], source: &Source) -> Column {
        let count = source.count();
        let free = |buffer: &Arc<[f32]>| {
            Arc::strong_count(buffer) == 1 && (count..=2 * count).contains(&buffer.len())
        };
        let mut buffer = match self.0.iter().position(free) {
            Some(index) => self.0.swap_remove(index),
            // With room for a cloud that is growing.
            None => std::iter::repeat_n(0.0, count + count / 8).collect(),
        };
        let copy = &mut Arc::make_mut(&mut buffer)[..count];
        match &source.picked {
            Some(rows) => {
                copy.iter_mut().zip(rows).for_each(|(to, &row)| *to = values[row as usize])
            }
            None => copy.copy_from_slice(&values[source.rows.clone()]),
        }
        self.0.push(buffer.clone());
        Column::Each(buffer)
    }

    /// Lets go of what the last list did not need, and of more than a few lists' worth in use.
    pub fn release(&mut self) {
        const MOST: usize = 256;
        self.0.retain(|buffer| Arc::strong_count(buffer) > 1);
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }
}
