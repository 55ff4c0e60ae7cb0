//! OpenVDB files: sparse grids in, and a field's attributes out.
//!
//! The code is ours. No crate writes the format, and `vdb-rs` links to the C library Blosc, trusts
//! the sizes in a file, and panics on rotated grids, shared trees and damage.
//!
//! A grid is a tree of four levels. The root lists nodes of 4096³ voxels, each a table of 32³
//! nodes, each a table of 16³ leaves of 8³ voxels. An entry with no child is a tile: one value for
//! all that it covers. A file holds a grid's masks and tiles first, and then its leaves' values.

mod archive;
mod cursor;
mod grid;
mod packing;
mod placement;
mod sequence;
mod tree;
mod write;

pub use archive::Archive;
pub use grid::Grid;
pub use sequence::Volumes;
pub use write::{Content, Dense, write};

use glam::IVec3;

const MAGIC: &[u8] = b" BDV\0\0\0\0";

/// A grid's flags for how its values are stored.
const ZIP: u32 = 1;
const ONLY_ACTIVE: u32 = 2;
const BLOSC: u32 = 4;

/// The classes of grid that change what values mean.
const LEVEL_SET: &str = "level set";
const STAGGERED: &str = "staggered";

/// One level of the tree below the root. Its entries count along Z first.
#[derive(Clone, Copy)]
struct Level {
    /// A node has `1 << bits` entries along each axis.
    bits: u32,
    /// And an entry has `1 << below` voxels.
    below: u32,
}

const UPPER: Level = Level { bits: 5, below: 7 };
const LOWER: Level = Level { bits: 4, below: 3 };
const LEAF: Level = Level { bits: 3, below: 0 };

impl Level {
    const fn entries(self) -> usize {
        1 << (3 * self.bits)
    }

    /// A node's width in voxels.
    const fn width(self) -> i32 {
        1 << (self.bits + self.below)
    }

    /// The entry that holds a voxel.
    #[inline(always)]
    fn entry(self, voxel: IVec3) -> usize {
        let IVec3 { x, y, z } = (voxel & (self.width() - 1)) >> self.below;
        ((x << self.bits | y) << self.bits | z) as usize
    }

    /// An entry's first voxel, from its node's.
    #[inline(always)]
    fn offset(self, entry: usize) -> IVec3 {
        let entry = entry as i32;
        let place = IVec3::new(entry >> (2 * self.bits), entry >> self.bits, entry);
        (place & ((1 << self.bits) - 1)) << self.below
    }
}
