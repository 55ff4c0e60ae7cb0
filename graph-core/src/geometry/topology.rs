//! Which triangle lies across each edge, once the vertices that a file splits are welded.
//!
//! Edge `3t + k` runs from corner `k` of triangle `t` to the next corner.

use glam::{DVec3, I64Vec3, Vec3};
use rustc_hash::FxHashMap;

use super::Bounds;

const OPEN: u32 = u32::MAX;
/// Cracks narrower than this share of the diagonal are rounding, and are closed.
const CRACK: f64 = 1e-6;
/// Where more faces than this meet at one edge, the rest are not considered as ways on.
const FAN: usize = 16;

pub struct Topology {
    /// For each vertex, the one that stands for all those welded to it.
    pub welded: Vec<u32>,
    across: Vec<u32>,
    /// Whether neighbouring faces agree on which side is out.
    pub is_oriented: bool,
}

impl Topology {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let mut first_at = FxHashMap::with_capacity_and_hasher(positions.len(), Default::default());
        // Adding zero turns -0 into 0.
        let bits = |p: &Vec3| (*p + 0.0).to_array().map(f32::to_bits);
        let welded = positions.iter().zip(0..).map(|(p, i)| *first_at.entry(bits(p)).or_insert(i));
        let mut topology = Self { welded: welded.collect(), across: Vec::new(), is_oriented: true };
        topology.link(positions, triangles);
        if topology.close_cracks(positions, triangles) {
            topology.link(positions, triangles);
        }
        topology
    }

    /// The other triangle's edge that this one is joined to, unless it is a border.
    #[inline]
    pub fn across(&self, edge: usize) -> Option<usize> {
        Some(self.across[edge]).filter(|&other| other != OPEN).map(|other| other as usize)
    }

    fn ends(&self, triangles: &[[u32; 3]], edge: usize) -> [u32; 2] {
        [edge % 3, (edge + 1) % 3].map(|corner| self.welded[triangles[edge / 3][corner] as usize])
    }

    fn link(&mut self, positions: &[Vec3], triangles: &[[u32; 3]]) {
        // A triangle with two corners in one is left out, so that its neighbours meet directly.
        let mut edges = Vec::with_capacity(3 * triangles.len());
        for (triangle, corners) in triangles.iter().enumerate() {
            let [a, b, c] = corners.map(|vertex| self.welded[vertex as usize]);
            if a != b && b != c && c != a {
                for (from, to, edge) in [(a, b, 0), (b, c, 1), (c, a, 2)] {
                    let line = u64::from(from.min(to)) << 32 | u64::from(from.max(to));
                    edges.push((line, (3 * triangle + edge) as u32, from < to));
                }
            }
        }
        edges.sort_unstable_by_key(|&(line, edge, _)| (line, edge));
        let normal = |edge: u32| {
            let [a, b, c] = triangles[edge as usize / 3].map(|i| positions[i as usize].as_dvec3());
            (b - a).cross(c - a).normalize_or_zero()
        };
        self.across = vec![OPEN; 3 * triangles.len()];
        self.is_oriented = true;
        for fan in edges.chunk_by(|a, b| a.0 == b.0) {
            if let [(_, a, a_rises), (_, b, b_rises)] = *fan {
                (self.across[a as usize], self.across[b as usize]) = (b, a);
                self.is_oriented &= a_rises != b_rises;
                continue;
            }
            // Of several ways on, take one that keeps the same side up, and then the straightest.
            // Faces with no area come last, or they could lead to one another in a ring.
            for &(_, edge, rises) in fan {
                let merit = |&(_, other, other_rises): &(u64, u32, bool)| {
                    let straightness = normal(edge).dot(normal(other));
                    let merit =
                        if rises == other_rises { -4.0 - straightness } else { straightness };
                    (other, if normal(other) == DVec3::ZERO { merit - 1.5 } else { merit })
                };
                let others = fan.iter().take(FAN).filter(|other| other.1 != edge).map(merit);
                let best = others.max_by(|a, b| a.1.total_cmp(&b.1));
                self.across[edge as usize] = best.map_or(OPEN, |(other, _)| other);
            }
        }
    }

    /// Welds border vertices that all but coincide. Returns whether there were any.
    fn close_cracks(&mut self, positions: &[Vec3], triangles: &[[u32; 3]]) -> bool {
        let open = (0..self.across.len()).filter(|&edge| self.across[edge] == OPEN);
        let mut border: Vec<u32> = open.flat_map(|edge| self.ends(triangles, edge)).collect();
        border.sort_unstable();
        border.dedup();
        let bounds = Bounds::of(triangles.as_flattened().iter().map(|&i| positions[i as usize]));
        let width = f64::from(bounds.diagonal()) * CRACK;
        if width == 0.0 {
            return false;
        }
        let place =
            |vertex: u32| (positions[vertex as usize].as_dvec3() - bounds.min.as_dvec3()) / width;
        let cell = |place: DVec3| (place / 2.0).floor().as_i64vec3();
        let mut kept: FxHashMap<I64Vec3, u32> = FxHashMap::default();
        let mut moved = FxHashMap::default();
        for vertex in border {
            let here = place(vertex);
            let cells = (0..8).map(|i| cell(here - 1.0) + I64Vec3::new(i & 1, i >> 1 & 1, i >> 2));
            let mut near = cells.filter_map(|cell| kept.get(&cell).copied());
            match near.find(|&other| place(other).distance_squared(here) <= 1.0) {
                Some(other) => _ = moved.insert(vertex, other),
                None => _ = kept.entry(cell(here)).or_insert(vertex),
            }
        }
        for vertex in &mut self.welded {
            *vertex = moved.get(vertex).copied().unwrap_or(*vertex);
        }
        !moved.is_empty()
    }
}
