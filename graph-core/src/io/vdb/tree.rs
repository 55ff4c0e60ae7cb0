//! A grid's values, kept as sparse as its file has them.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Mask, damaged};
use super::packing::unpack;
use super::{LEAF, LOWER, Level, ONLY_ACTIVE, UPPER};
use crate::base::memory;
use crate::io::error::Result;

/// How a file stores one component.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Half,
    Float,
    Double,
    Int,
    Long,
    Bool,
    /// A bool whose leaves are true where they are active.
    Mask,
}

impl Number {
    fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::Mask => 1,
            Self::Half => 2,
            Self::Float | Self::Int => 4,
            Self::Double | Self::Long => 8,
        }
    }

    fn decode(self, bytes: &[u8], out: &mut Vec<f32>) {
        fn each<const N: usize>(bytes: &[u8], out: &mut Vec<f32>, to: impl Fn([u8; N]) -> f32) {
            out.extend(bytes.as_chunks().0.iter().map(|&number| to(number)));
        }
        match self {
            Self::Half => each(bytes, out, |it| widened(u16::from_le_bytes(it))),
            Self::Float => each(bytes, out, f32::from_le_bytes),
            Self::Double => each(bytes, out, |it| f64::from_le_bytes(it) as f32),
            Self::Int => each(bytes, out, |it| i32::from_le_bytes(it) as f32),
            Self::Long => each(bytes, out, |it| i64::from_le_bytes(it) as f32),
            Self::Bool | Self::Mask => each(bytes, out, |[it]| f32::from(it != 0)),
        }
    }
}

fn widened(half: u16) -> f32 {
    let (sign, size) = (u32::from(half & 0x8000) << 16, u32::from(half & 0x7fff) << 13);
    // Multiplying by 2¹¹² moves the exponent to its new bias, and normalises a tiny number.
    let finite = (f32::from_bits(size) * f32::from_bits((127 + 112) << 23)).to_bits();
    f32::from_bits(sign | if half & 0x7c00 == 0x7c00 { size | 0x7f80_0000 } else { finite })
}

#[derive(Clone, Copy)]
pub struct Kind {
    pub number: Number,
    /// 1 or 3.
    pub parts: usize,
    /// Whether tables of values are stored as halves. Single values never are.
    pub is_halved: bool,
}

impl Kind {
    /// From a name such as `Tree_vec3s_5_4_3_HalfFloat`.
    pub fn named(name: &str) -> Option<Self> {
        let plain = name.strip_suffix("_HalfFloat");
        let value = plain.unwrap_or(name).strip_prefix("Tree_")?.strip_suffix("_5_4_3")?;
        let number = match value {
            "half" => Number::Half,
            "float" | "vec3s" => Number::Float,
            "double" | "vec3d" => Number::Double,
            "int32" | "vec3i" => Number::Int,
            "int64" => Number::Long,
            "bool" => Number::Bool,
            "mask" => Number::Mask,
            _ => return None,
        };
        let is_halved = plain.is_some() && matches!(number, Number::Float | Number::Double);
        Some(Self { number, parts: if value.starts_with("vec3") { 3 } else { 1 }, is_halved })
    }
}

const NO_CHILD: u32 = u32::MAX;

/// A node above the leaves.
struct Branch {
    tiles: Vec<f32>,
    children: Vec<u32>,
}

enum Root {
    Tile([f32; 3]),
    Child(u32),
}

pub struct Tree {
    pub parts: usize,
    /// A scalar's is its first part.
    background: [f32; 3],
    root: FxHashMap<IVec3, Root>,
    branches: Vec<Branch>,
    leaves: Vec<f32>,
    /// The least and greatest active voxel. The least is the greater if there is none.
    pub active: [IVec3; 2],
}

impl Tree {
    pub fn read(from: &mut Cursor, kind: Kind, flags: u32) -> Result<Self> {
        if from.word()? != 1 {
            return Err(damaged("a grid does not start as it should"));
        }
        let (root, branches, leaves, bytes, stored) = Default::default();
        let (parts, active) = (kind.parts, [IVec3::MAX, IVec3::MIN]);
        let tree = Self { parts, background: [0.0; 3], root, branches, leaves, active };
        let mut reader = Reader { from: *from, kind, flags, tree, leaves: 0, bytes, stored };
        reader.root()?;
        reader.leaves()?;
        *from = reader.from;
        Ok(reader.tree)
    }

    /// The values of the leaf that holds a voxel, or else the one value of its tile.
    #[inline]
    fn find(&self, voxel: IVec3) -> &[f32] {
        let parts = self.parts;
        let mut index = match self.root.get(&(voxel & -UPPER.width())) {
            None => return &self.background[..parts],
            Some(Root::Tile(value)) => return &value[..parts],
            Some(&Root::Child(index)) => index,
        };
        for level in [UPPER, LOWER] {
            let (branch, entry) = (&self.branches[index as usize], level.entry(voxel));
            index = branch.children[entry];
            if index == NO_CHILD {
                return &branch.tiles[entry * parts..][..parts];
            }
        }
        &self.leaves[index as usize * LEAF.entries() * parts..][..LEAF.entries() * parts]
    }

    /// A blend of `first` and the seven voxels after it, `share` of the way to them.
    #[inline]
    pub fn blend(&self, first: IVec3, share: Vec3) -> Vec3 {
        let (own, last) = (self.find(first), LEAF.width() - 1);
        let is_within = (first & last).cmplt(IVec3::splat(last)).all();
        let at = |x, y, z| {
            let voxel = first.wrapping_add(IVec3::new(x, y, z));
            let values = if is_within { own } else { self.find(voxel) };
            let entry = if values.len() > self.parts { LEAF.entry(voxel) } else { 0 };
            match self.parts {
                1 => Vec3::new(values[entry], 0.0, 0.0),
                _ => Vec3::from_slice(&values[3 * entry..]),
            }
        };
        // Exact where both ends are the same, and at a voxel's centre whatever lies beside it.
        let mix = |a: Vec3, b: Vec3, share: f32| if share == 0.0 { a } else { a + (b - a) * share };
        let line = |x, y| mix(at(x, y, 0), at(x, y, 1), share.z);
        let face = |x| mix(line(x, 0), line(x, 1), share.y);
        mix(face(0), face(1), share.x)
    }
}

struct Reader<'a> {
    from: Cursor<'a>,
    kind: Kind,
    flags: u32,
    tree: Tree,
    /// How many the branches so far have.
    leaves: u32,
    /// Room for one node's values, as bytes and as numbers.
    bytes: Vec<u8>,
    stored: Vec<f32>,
}

impl Reader<'_> {
    fn value(&mut self) -> Result<[f32; 3]> {
        let Kind { number, parts, .. } = self.kind;
        self.stored.clear();
        number.decode(self.from.take(parts * number.bytes())?, &mut self.stored);
        Ok(std::array::from_fn(|part| self.stored.get(part).copied().unwrap_or_default()))
    }

    fn note_active(&mut self, first: IVec3, width: i32) {
        let [least, greatest] = self.tree.active;
        self.tree.active = [least.min(first), greatest.max(first + (width - 1))];
    }

    fn root(&mut self) -> Result<()> {
        self.tree.background = self.value()?;
        let (tiles, children) = (self.from.word()?, self.from.word()?);
        for is_tile in (0..tiles).map(|_| true).chain((0..children).map(|_| false)) {
            let origin = self.from.voxel()?;
            if origin & (UPPER.width() - 1) != IVec3::ZERO {
                return Err(damaged("a part of a grid is out of place"));
            }
            let entry = match is_tile {
                true => Root::Tile(self.value()?),
                false => Root::Child(self.branch(origin, UPPER)?),
            };
            if is_tile && self.from.byte()? != 0 {
                self.note_active(origin, UPPER.width());
            }
            self.tree.root.insert(origin, entry);
        }
        Ok(())
    }

    /// Reads a node and all below it, but for the leaves' values, and gives its index.
    fn branch(&mut self, origin: IVec3, level: Level) -> Result<u32> {
        let entries = level.entries();
        let (has_child, active) = (self.from.mask(entries)?, self.from.mask(entries)?);
        memory::ask(entries, 64)?;
        let (mut tiles, mut children) = (Vec::new(), vec![NO_CHILD; entries]);
        self.table(entries, active, &mut tiles)?;
        for entry in active.entries().filter(|&entry| !has_child.has(entry)) {
            self.note_active(origin + level.offset(entry), 1 << level.below);
        }
        for entry in has_child.entries() {
            let origin = origin + level.offset(entry);
            children[entry] = match level.below == LOWER.below {
                true => self.leaf(origin)?,
                false => self.branch(origin, LOWER)?,
            };
        }
        self.tree.branches.push(Branch { tiles, children });
        Ok(self.tree.branches.len() as u32 - 1)
    }

    fn leaf(&mut self, origin: IVec3) -> Result<u32> {
        let (active, [least, greatest]) = (self.from.mask(LEAF.entries())?, self.tree.active);
        if origin.cmplt(least).any() || (origin + (LEAF.width() - 1)).cmpgt(greatest).any() {
            active.entries().for_each(|entry| self.note_active(origin + LEAF.offset(entry), 1));
        }
        self.leaves += 1;
        Ok(self.leaves - 1)
    }

    fn leaves(&mut self) -> Result<()> {
        let (count, entries) = (self.leaves as usize, LEAF.entries());
        // Each has at least its mask again, so a file that is cut short asks for no memory.
        Cursor(self.from.0).take(count * (entries / 8))?;
        memory::ask(count, entries * self.kind.parts * size_of::<f32>())?;
        let mut values = Vec::with_capacity(count * entries * self.kind.parts);
        for _ in 0..count {
            let active = self.from.mask(entries)?;
            let bits = match self.kind.number {
                Number::Bool => self.from.voxel().and_then(|_| self.from.mask(entries))?,
                Number::Mask => self.from.voxel().map(|_| active)?,
                _ => {
                    self.table(entries, active, &mut values)?;
                    continue;
                }
            };
            values.extend((0..entries).map(|entry| f32::from(bits.has(entry))));
        }
        self.tree.leaves = values;
        Ok(())
    }

    /// Appends a node's values. Inactive ones may be left out, if they are of at most two kinds.
    fn table(&mut self, entries: usize, active: Mask, out: &mut Vec<f32>) -> Result<()> {
        let (Kind { number, parts, is_halved }, background) = (self.kind, self.tree.background);
        let opposite = match number {
            Number::Bool | Number::Mask => background.map(|part| 1.0 - part),
            _ => background.map(|part| -part),
        };
        let layout = self.from.byte()?;
        let inactive = match layout {
            0 | 6 => [background; 2],
            1 | 3 => [opposite, background],
            2 | 4 => [self.value()?, background],
            5 => [self.value()?, self.value()?],
            _ => return Err(damaged("a table of values does not start as it should")),
        };
        let second = (3..=5).contains(&layout).then(|| self.from.mask(entries)).transpose()?;
        let is_whole = layout == 6 || self.flags & ONLY_ACTIVE == 0;
        let count = if is_whole { entries } else { active.count() };
        let number = if is_halved { Number::Half } else { number };
        self.bytes.resize(count * parts * number.bytes(), 0);
        if count > 0 || !is_halved {
            unpack(&mut self.from, self.flags, &mut self.bytes)?;
        }
        if count == entries {
            number.decode(&self.bytes, out);
            return Ok(());
        }
        self.stored.clear();
        number.decode(&self.bytes, &mut self.stored);
        let mut stored = self.stored.chunks_exact(parts);
        out.reserve(entries * parts);
        for entry in 0..entries {
            let inactive = &inactive[usize::from(second.is_some_and(|mask| mask.has(entry)))];
            let own = if active.has(entry) { stored.next() } else { None };
            out.extend(own.unwrap_or(&inactive[..parts]).iter().copied());
        }
        Ok(())
    }
}
