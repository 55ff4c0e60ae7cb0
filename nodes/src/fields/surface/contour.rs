//! Values on blocks of a lattice go in, and the closed surface on which they are 0 comes out.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use floe_graph_core::base::{limits, threads};
use floe_graph_core::geometry::MeshError;
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::cubes::TRIANGLES;

/// Nodes along a block's side. The last is also the first of the next block.
pub const NODES: usize = 8;
pub const CELLS: i32 = NODES as i32 - 1;
/// A vertex stays this share of an edge away from its ends, so that no triangle is without area.
const MARGIN: f32 = 1.0 / 64.0;

/// By Z, Y and X. Above 0 is inside.
pub type Values = [[[f32; NODES]; NODES]; NODES];

/// The part of a lattice that holds a shape.
#[derive(Default)]
pub struct Blocks {
    /// Of each one's first node.
    pub origins: Vec<IVec3>,
    indices: FxHashMap<IVec3, u32>,
}

impl Blocks {
    /// Adds a block unless it is there, and gives its index.
    pub fn add(&mut self, place: IVec3) -> u32 {
        *self.indices.entry(place * CELLS).or_insert_with(|| {
            self.origins.push(place * CELLS);
            self.origins.len() as u32 - 1
        })
    }

    /// What `work` gives for each block. Each thread has its own `W`.
    pub fn map<W: Default + Send, R: Default + Send>(
        &self,
        work: impl Fn(&mut W, usize) -> R + Sync,
    ) -> Vec<R> {
        const AT_ONCE: usize = 16;
        let mut results = Vec::from_iter(self.origins.iter().map(|_| R::default()));
        let mut workspaces = Vec::from_iter((0..threads::allowed()).map(|_| W::default()));
        let tasks = results.chunks_mut(AT_ONCE).enumerate();
        threads::share_out(&mut workspaces, tasks, |workspace, (task, results)| {
            for (result, block) in results.iter_mut().zip(task * AT_ONCE..) {
                *result = work(workspace, block);
            }
        });
        results
    }
}

/// A vertex: where the surface crosses an edge of the lattice.
#[derive(Clone, Copy)]
pub struct Crossing {
    /// The edge's lower end.
    pub node: IVec3,
    pub axis: u8,
    /// Whether that end is the one inside.
    pub leaves: bool,
    pub share: f32,
}

impl Crossing {
    pub fn place(self) -> DVec3 {
        self.node.as_dvec3() + DVec3::AXES[self.axis as usize] * f64::from(self.share)
    }
}

pub struct Contour {
    pub crossings: Vec<Crossing>,
    pub triangles: Vec<[u32; 3]>,
    /// Each block's crossings.
    pub stretches: Vec<Range<usize>>,
}

/// What one block finds. An edge goes by a key, which packs its lower node and its axis.
#[derive(Default)]
struct Piece {
    /// In rising order, for the edges that are not the next blocks'.
    keys: Vec<u16>,
    crossings: Vec<Crossing>,
    triangles: Vec<[u16; 3]>,
}

fn key([x, y, z]: [usize; 3], axis: usize) -> u16 {
    (z << 8 | y << 5 | x << 2 | axis) as u16
}

impl Contour {
    /// `fill` must give a node the same bits in each block that has it, and every node that is
    /// inside must be in all its blocks.
    pub fn of(blocks: &Blocks, fill: impl Fn(usize) -> Values + Sync) -> Result<Self, MeshError> {
        let count = AtomicUsize::new(0);
        let pieces = blocks.map(|(), block| {
            if count.load(Ordering::Relaxed) > limits::TRIANGLES {
                return Piece::default();
            }
            let piece = Piece::of(blocks.origins[block], &fill(block));
            count.fetch_add(piece.triangles.len(), Ordering::Relaxed);
            piece
        });
        let count = count.into_inner();
        if count > limits::TRIANGLES {
            return Err(MeshError::TooLarge(count));
        }
        let (mut crossings, mut stretches) = (Vec::with_capacity(count / 2 + 64), Vec::new());
        for piece in &pieces {
            stretches.push(crossings.len()..crossings.len() + piece.crossings.len());
            crossings.extend(&piece.crossings);
        }
        let triangles = blocks.map(|(), block| {
            let mut owners = [None; 8];
            let mut vertex = |key: u16| {
                let beyond = [2, 5, 8].map(|shift| u16::from(key >> shift & 7 == 7));
                let owner = owners[usize::from(beyond[0] + 2 * beyond[1] + 4 * beyond[2])]
                    .get_or_insert_with(|| {
                        let origin =
                            blocks.origins[block] + IVec3::from(beyond.map(i32::from)) * CELLS;
                        blocks.indices[&origin] as usize
                    });
                let key = key - 7 * (beyond[0] << 2 | beyond[1] << 5 | beyond[2] << 8);
                (stretches[*owner].start + pieces[*owner].keys.partition_point(|&own| own < key))
                    as u32
            };
            Vec::from_iter(pieces[block].triangles.iter().map(|keys| keys.map(&mut vertex)))
        });
        Ok(Self { crossings, triangles: triangles.concat(), stretches })
    }
}

impl Piece {
    fn of(origin: IVec3, values: &Values) -> Self {
        let (mut piece, mut inside) = (Self::default(), [[0u8; NODES]; NODES]);
        for (bits, line) in inside.as_flattened_mut().iter_mut().zip(values.as_flattened()) {
            for (x, &value) in line.iter().enumerate() {
                *bits |= u8::from(value > 0.0) << x;
            }
        }
        let table = &*TRIANGLES;
        for (z, y) in (0..NODES - 1).flat_map(|z| (0..NODES - 1).map(move |y| (z, y))) {
            let lines = [inside[z][y], inside[z][y + 1], inside[z + 1][y], inside[z + 1][y + 1]];
            if lines == [0; 4] || lines == [u8::MAX; 4] {
                continue;
            }
            for x in 0..NODES - 1 {
                let case =
                    lines.iter().rev().fold(0, |case, line| case << 2 | usize::from(line >> x & 3));
                let node =
                    |corner: usize| [x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2)];
                let keys =
                    table[case].iter().map(|edges| edges.map(|(low, axis)| key(node(low), axis)));
                piece.triangles.extend(keys);
                for axis in (0..3).filter(|axis| (case ^ case >> (1 << axis)) & 1 == 1) {
                    let [low, high] = [0, 1 << axis].map(node).map(|[x, y, z]| values[z][y][x]);
                    piece.keys.push(key([x, y, z], axis));
                    piece.crossings.push(Crossing {
                        node: origin + IVec3::new(x as i32, y as i32, z as i32),
                        axis: axis as u8,
                        leaves: low > 0.0,
                        share: (low / (low - high)).clamp(MARGIN, 1.0 - MARGIN),
                    });
                }
            }
        }
        piece
    }
}
