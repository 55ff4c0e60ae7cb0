//! One component of a field's values, with a voxel more on each side. Whatever reads neighbours or
//! blends between voxels then needs no case for the edges.

use super::{Edge, Lattice};
use crate::base::threads::{each_in_stretches, worth_waking};
use crate::base::{OutOfMemory, Word};

/// What the border holds. Past a wrapped edge it always has the opposite side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Beyond {
    /// The last voxel again past a closed edge, and zeros past an open one.
    Edges,
    /// The last voxel again past either.
    Nearest,
    /// The slope of the last two voxels goes on. For floats only.
    Slope,
}

#[derive(Debug, serde::Deserialize, serde::Serialize)]
pub struct Padded {
    pub lattice: Lattice,
    /// From one word to the next along each axis. A flat field has no border along Z, and 0 here.
    pub strides: [usize; 3],
    #[serde(with = "crate::base::packed")]
    pub words: Vec<u32>,
}

impl Padded {
    pub fn words_for(lattice: &Lattice) -> usize {
        let [x, y, z] = lattice.size.map(|count| count + 2);
        x * y * if lattice.flat { 1 } else { z }
    }

    /// `fill` writes the values from a row on. `words` is memory to use again.
    pub fn new(
        (lattice, beyond): (Lattice, Beyond),
        mut words: Vec<u32>,
        threads: usize,
        fill: impl Fn(usize, &mut [u32]) + Sync,
    ) -> Result<Self, OutOfMemory> {
        /// Words that a thread takes at a time.
        const TASK: usize = 1 << 15;
        let ([columns, lines, layers], len) = (lattice.size, Self::words_for(&lattice));
        let (line, layer) = (columns + 2, (columns + 2) * (lines + 2));
        let more = len.saturating_sub(words.len());
        words.try_reserve_exact(more).map_err(|_| OutOfMemory(len))?;
        words.resize(len, 0);

        let first = if lattice.flat { 0 } else { layer };
        let (inner, at_once) = (&mut words[first..][..layer * layers], TASK.div_ceil(line));
        let tasks = inner.chunks_mut(at_once * line).enumerate();
        each_in_stretches(worth_waking(threads, len, 4), tasks, |(task, words)| {
            let (mut y, mut z) = (task * at_once % (lines + 2), task * at_once / (lines + 2));
            for words in words.chunks_exact_mut(line) {
                if (1..=lines).contains(&y) {
                    fill(lattice.row([0, y - 1, z]), &mut words[1..=columns]);
                    border(words, 1, lattice.edges[0], beyond);
                }
                (y, z) = if y > lines { (0, z + 1) } else { (y + 1, z) };
            }
        });
        for words in inner.chunks_exact_mut(layer) {
            border(words, line, lattice.edges[1], beyond);
        }
        if !lattice.flat {
            border(&mut words, layer, lattice.edges[2], beyond);
        }
        Ok(Self { lattice, strides: [1, line, first], words })
    }

    #[inline(always)]
    pub fn floats(&self) -> &[f32] {
        bytemuck::cast_slice(&self.words)
    }

    /// How far into the words an index along an axis leads. It may lie anywhere past an edge.
    #[inline(always)]
    pub fn offset(&self, axis: usize, index: isize) -> usize {
        let count = self.lattice.size[axis] as isize;
        let index = match self.lattice.edges[axis][0] {
            _ if (-1..=count).contains(&index) => index,
            Edge::Wrapped => index.rem_euclid(count),
            _ => index.clamp(-1, count),
        };
        (index + 1) as usize * self.strides[axis]
    }
}

/// Fills the first and the last of some slabs, which are `width` words each.
#[inline(always)]
fn border(words: &mut [u32], width: usize, edges: [Edge; 2], beyond: Beyond) {
    let count = words.len() / width - 2;
    let sides = [[0, 1, 2.min(count), count], [count + 1, count, 1.max(count - 1), 1]];
    for (edge, slabs) in edges.into_iter().zip(sides) {
        let [outer, last, before, opposite] = slabs.map(|slab| slab * width);
        for at in 0..width {
            let float = |slab: usize| f32::from_word(words[slab + at]);
            words[outer + at] = match (edge, beyond) {
                (Edge::Wrapped, _) => words[opposite + at],
                (_, Beyond::Slope) => (float(last) + (float(last) - float(before))).word(),
                (Edge::Closed, _) | (_, Beyond::Nearest) => words[last + at],
                (Edge::Open, _) => 0,
            };
        }
    }
}
