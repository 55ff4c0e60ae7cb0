//! Writes full boxes of voxels as sparse grids. Zeros are left out, and a leaf whose voxels are all
//! alike becomes a tile.

use std::io::{self, Write};

use glam::{DVec3, IVec3};

use super::packing::pack;
use super::{BLOSC, LEAF, LEVEL_SET, LOWER, Level, MAGIC, ONLY_ACTIVE, UPPER};
use crate::base::hash::Digest;
use crate::geometry::field::Lattice;

/// The format's version, and that of a library which wrote it.
const VERSIONS: [u32; 3] = [224, 10, 0];

/// What a grid's values mean, which tells other programs how to show and move them.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Amount(&'a [f32]),
    /// From a surface, and negative inside it.
    Distance(&'a [f32]),
    Vector([&'a [f32]; 3]),
    Colour([&'a [f32]; 3]),
}

/// A value for each voxel of a lattice.
pub struct Dense<'a> {
    /// No two in a file may be the same.
    pub name: String,
    pub lattice: &'a Lattice,
    pub content: Content<'a>,
}

pub fn write(mut out: impl Write, grids: &[Dense]) -> io::Result<()> {
    let bodies: Vec<_> = grids.iter().map(body).collect();
    let mut head = Bytes(MAGIC.into());
    head.words(VERSIONS).put([1]).put(uuid(&bodies).bytes());
    head.words([1]).note("creator", "string", b"Floe").words([grids.len() as u32]);
    out.write_all(&head.0)?;
    let mut written = head.0.len();
    for (grid, [shape, leaves]) in grids.iter().zip(&bodies) {
        let kind = if grid.columns().len() == 1 { "float" } else { "vec3s" };
        let mut entry = Bytes::default();
        entry.text(&grid.name).text(format!("Tree_{kind}_5_4_3")).text("");
        let start = written + entry.0.len() + 3 * size_of::<u64>();
        written = start + shape.len() + leaves.len();
        for offset in [start, start + shape.len(), written] {
            entry.put((offset as u64).to_le_bytes());
        }
        [&entry.0, shape, leaves].into_iter().try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}

/// Readers tell a file from its last version by this. It follows from the contents, so that equal
/// runs give equal bytes.
fn uuid(bodies: &[[Vec<u8>; 2]]) -> String {
    let mut digest = Digest::default();
    bodies.as_flattened().iter().for_each(|bytes| digest.bytes(bytes));
    let high = digest.finish();
    digest.word(high);
    let hex = format!("{high:016x}{:016x}", digest.finish());
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

impl Dense<'_> {
    fn columns(&self) -> &[&[f32]] {
        match &self.content {
            Content::Amount(values) | Content::Distance(values) => std::slice::from_ref(values),
            Content::Vector(parts) | Content::Colour(parts) => parts,
        }
    }
}

/// All of a grid that comes before its leaves' values, and those.
fn body(grid: &Dense) -> [Vec<u8>; 2] {
    let (class, turns) = match grid.content {
        Content::Distance(_) => (LEVEL_SET, None),
        Content::Amount(values) if values.iter().all(|&it| it >= 0.0) => ("fog volume", None),
        Content::Amount(_) => ("unknown", None),
        Content::Vector(_) => ("unknown", Some("contravariant relative")),
        Content::Colour(_) => ("unknown", Some("invariant")),
    };
    let mut tree = Writer::new(grid);
    let topology = tree.root();
    let corner = |voxel: IVec3| voxel.to_array().map(i32::to_le_bytes).concat();
    let mut out = Bytes::default();
    out.words([BLOSC | ONLY_ACTIVE, 7 + u32::from(turns.is_some())])
        .note("class", "string", class)
        .note("file_bbox_max", "vec3i", corner(tree.active[1]))
        .note("file_bbox_min", "vec3i", corner(tree.active[0]))
        .note("file_compression", "string", "blosc + active values")
        .note("file_voxel_count", "int64", tree.count.to_le_bytes())
        .note("is_local_space", "bool", [0])
        .note("name", "string", &grid.name);
    if let Some(turns) = turns {
        out.note("vector_type", "string", turns);
    }
    let voxel = f64::from(grid.lattice.voxel);
    let scales = [voxel, voxel, 1.0 / voxel, 1.0 / (voxel * voxel), 0.5 / voxel].map(DVec3::splat);
    out.text("UniformScaleTranslateMap");
    for vector in [grid.lattice.centre([0; 3]).as_dvec3()].into_iter().chain(scales) {
        out.put(vector.to_array().map(f64::to_le_bytes).concat());
    }
    out.put(topology.0);
    [out.0, tree.leaves.0]
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn put(&mut self, bytes: impl IntoIterator<Item = u8>) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    fn words(&mut self, words: impl IntoIterator<Item = u32>) -> &mut Self {
        self.put(words.into_iter().flat_map(u32::to_le_bytes))
    }

    fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.words([text.as_ref().len() as u32]).put(text.as_ref().iter().copied())
    }

    /// One item of metadata.
    fn note(&mut self, name: &str, kind: &str, value: impl AsRef<[u8]>) -> &mut Self {
        self.text(name).text(kind).text(value)
    }

    /// A node's mask and active values. All its others are the background.
    fn table(&mut self, active: &[u8], values: &[f32]) {
        pack(values, &mut self.put(active.iter().copied()).put([0]).0);
    }
}

/// What an entry of a node turns out to be.
enum Part {
    Empty,
    /// Its value is the first of [`Writer::values`].
    Tile,
    Child,
}

struct Writer<'a> {
    grid: &'a Dense<'a>,
    size: IVec3,
    /// The active values of the last leaf.
    values: Vec<f32>,
    leaves: Bytes,
    /// The least and greatest active voxel, and how many there are.
    active: [IVec3; 2],
    count: u64,
}

impl<'a> Writer<'a> {
    fn new(grid: &'a Dense<'a>) -> Self {
        let size = grid.lattice.size.map(|side| side as i32).into();
        let (values, leaves, count) = Default::default();
        Self { grid, size, values, leaves, active: [IVec3::MAX, IVec3::MIN], count }
    }

    fn root(&mut self) -> Bytes {
        let starts = |side: i32| (0..side).step_by(UPPER.width() as usize);
        let (mut children, mut count) = (Bytes::default(), 0);
        for x in starts(self.size.x) {
            for y in starts(self.size.y) {
                for z in starts(self.size.z) {
                    let mut child = Bytes::default();
                    if let Part::Child = self.branch(IVec3::new(x, y, z), UPPER, &mut child) {
                        children.words([x, y, z].map(|at| at as u32)).put(child.0);
                        count += 1;
                    }
                }
            }
        }
        // Beyond a level set's voxels lies the outside, at least as far away as any of them.
        let background = match self.grid.content {
            Content::Distance(values) => {
                let finite = values.iter().filter(|value| value.is_finite());
                finite.fold(3.0 * self.grid.lattice.voxel, |far, value| far.max(value.abs()))
            }
            _ => 0.0,
        };
        let mut out = Bytes::default();
        out.words([1]).words(self.grid.columns().iter().map(|_| background.to_bits()));
        out.words([0, count]).put(children.0);
        out
    }

    fn branch(&mut self, origin: IVec3, level: Level, out: &mut Bytes) -> Part {
        let [mut has_child, mut active] = [(); 2].map(|()| vec![0; level.entries() / 8]);
        let (mut tiles, mut children, size) = (Vec::new(), Bytes::default(), self.size);
        let entries = (0..level.entries()).map(|entry| (entry, origin + level.offset(entry)));
        for (entry, origin) in entries.filter(|(_, origin)| origin.cmplt(size).all()) {
            let part = match level.below == LOWER.below {
                true => self.leaf(origin, &mut children),
                false => self.branch(origin, LOWER, &mut children),
            };
            match part {
                Part::Empty => {}
                Part::Child => has_child[entry / 8] |= 1 << (entry % 8),
                Part::Tile => {
                    active[entry / 8] |= 1 << (entry % 8);
                    tiles.extend_from_slice(&self.values[..self.grid.columns().len()]);
                }
            }
        }
        if tiles.is_empty() && children.0.is_empty() {
            return Part::Empty;
        }
        out.put(has_child).table(&active, &tiles);
        out.put(children.0);
        Part::Child
    }

    fn leaf(&mut self, origin: IVec3, out: &mut Bytes) -> Part {
        let (columns, mut active) = (self.grid.columns(), [0; LEAF.entries() / 8]);
        let keeps_zeros = matches!(self.grid.content, Content::Distance(_));
        self.values.clear();
        for entry in 0..LEAF.entries() {
            let voxel = origin + LEAF.offset(entry);
            if voxel.cmpge(self.size).any() {
                continue;
            }
            let row = self.grid.lattice.row(voxel.to_array().map(|at| at as usize));
            if keeps_zeros || columns.iter().any(|column| column[row] != 0.0) {
                self.values.extend(columns.iter().map(|column| column[row]));
                active[entry / 8] |= 1 << (entry % 8);
                self.active = [self.active[0].min(voxel), self.active[1].max(voxel)];
                self.count += 1;
            }
        }
        let (values, parts) = (&self.values, columns.len());
        if values.is_empty() {
            return Part::Empty;
        }
        // A level set's tiles must be inactive, so it has none.
        let is_full = values.len() == LEAF.entries() * parts && !keeps_zeros;
        if is_full && values[parts..] == values[..values.len() - parts] {
            return Part::Tile;
        }
        out.put(active);
        self.leaves.table(&active, values);
        Part::Child
    }
}
