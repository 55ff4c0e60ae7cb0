//! Which way each face of a mesh should turn, whatever its file says.
//!
//! Faces that are joined edge to edge make a patch, and turn as most of its area does. Then what is
//! inside out is turned, unless it lies within another patch and so is a hollow. Each hole gets a
//! cap.

use floe_graph_core::base::hash::Digest;
use floe_graph_core::geometry::{Bounds, Mesh};
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::halves::{Half, halve};
use crate::geometry::groups::Groups;

/// A hollow is looked for in this many of the largest patches.
const HOSTS: usize = 64;

/// What the poses of a mesh share.
#[derive(serde::Deserialize, serde::Serialize)]
pub struct Facing {
    /// By what it holds, since an id means nothing to a run that goes on from a saved state.
    rest: u64,
    /// For each vertex, the first that is at the same place.
    welded: Vec<u32>,
    /// Anticlockwise, seen from outside.
    pub faces: Vec<[u32; 3]>,
    /// Triangles that would close the mesh. The first edge of each is part of a hole's rim.
    pub caps: Vec<[u32; 3]>,
    pub tree_of_caps: Vec<Half>,
}

/// An edge's two vertices, its face, and whether that runs from the lower to the higher.
type Edge = (u64, u32, bool);

impl Facing {
    pub fn of(mesh: &Mesh) -> Self {
        let (positions, triangles) = (mesh.positions(), mesh.triangles());
        let welded = weld(positions);
        let edges = edges(&welded, triangles);
        let fans = || edges.chunk_by(|a, b| a.0 == b.0);
        let corners = |face: usize| mesh.corners(face).map(Vec3::as_dvec3);

        let mut joins = vec![([(0, false); 3], 0); triangles.len()];
        for fan in fans() {
            if let [(_, a, a_rises), (_, b, b_rises)] = *fan {
                for (from, to) in [(a, b), (b, a)] {
                    let (list, count) = &mut joins[from as usize];
                    list[*count] = (to, a_rises == b_rises);
                    *count += 1;
                }
            }
        }
        let (mut turned, patches) = patches(&joins, corners);
        let whole = patches.iter().fold(Patch::EMPTY, |all, patch| all.and(&patch.0));
        let is_inside_out = whole.is_inside_out();
        let mut hosts = Vec::from_iter(patches.iter().map(|patch| patch.0.bounds));
        hosts.sort_by(|a, b| b.diagonal().total_cmp(&a.diagonal()));
        for (patch, faces) in &patches {
            let Bounds { min, max } = patch.bounds;
            let encloses = |host: &Bounds| host.min.cmplt(min).all() && host.max.cmpgt(max).all();
            let is_stray = faces.iter().all(|&face| joins[face].1 == 3)
                && patch.is_inside_out() != is_inside_out
                && !hosts.iter().take(HOSTS).any(encloses);
            faces.iter().for_each(|&face| turned[face] ^= is_inside_out != is_stray);
        }

        let (mut caps, mut holes) = (Vec::new(), Groups::apart(positions.len()));
        for fan in fans() {
            let rises = |edge: &&Edge| edge.2 != turned[edge.1 as usize];
            let (rising, low, high) = (fan.iter().filter(rises).count(), fan[0].0 >> 32, fan[0].0);
            let cap = if 2 * rising > fan.len() { [high, low, 0] } else { [low, high, 0] };
            for _ in 0..fan.len().abs_diff(2 * rising) {
                holes.join(low as u32, high as u32);
                caps.push(cap.map(|vertex| vertex as u32));
            }
        }
        caps.iter_mut().for_each(|cap| cap[2] = holes.of(cap[0]));
        let tree_of_caps = halve(&mut caps, |cap| positions[cap[0] as usize]);
        let face = |(&[a, b, c], is_turned): (&[u32; 3], bool)| {
            if is_turned { [a, c, b] } else { [a, b, c] }
        };
        let faces = triangles.iter().zip(turned).map(face).collect();
        Self { rest: rest_of(mesh), welded, faces, caps, tree_of_caps }
    }

    /// Whether this is a pose of the same mesh, in which no seam has opened.
    pub fn fits(&self, mesh: &Mesh) -> bool {
        let positions = mesh.positions();
        self.rest == rest_of(mesh)
            && positions
                .iter()
                .zip(&self.welded)
                .all(|(&at, &first)| at == positions[first as usize])
    }
}

fn rest_of(mesh: &Mesh) -> u64 {
    let mut digest = Digest::default();
    digest.bytes(bytemuck::cast_slice(mesh.rest_pose().positions()));
    digest.bytes(bytemuck::cast_slice(mesh.triangles()));
    digest.finish()
}

fn weld(positions: &[Vec3]) -> Vec<u32> {
    let mut first_at = FxHashMap::default();
    // Adding zero turns -0 into 0.
    let bits = |at: &Vec3| (*at + 0.0).to_array().map(f32::to_bits);
    positions
        .iter()
        .zip(0..)
        .map(|(at, vertex)| *first_at.entry(bits(at)).or_insert(vertex))
        .collect()
}

fn edges(welded: &[u32], triangles: &[[u32; 3]]) -> Vec<Edge> {
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for (corners, face) in triangles.iter().zip(0..) {
        let [a, b, c] = corners.map(|vertex| u64::from(welded[vertex as usize]));
        if a != b && b != c && c != a {
            let edge =
                |(from, to): (u64, u64)| (from.min(to) << 32 | from.max(to), face, from < to);
            edges.extend([(a, b), (b, c), (c, a)].map(edge));
        }
    }
    edges.sort_unstable();
    edges
}

/// Which faces disagree with most of their patch, and each patch with its faces. `joins` has each
/// face's neighbours, whether each turns the other way, and how many there are.
fn patches(
    joins: &[([(u32, bool); 3], usize)],
    corners: impl Fn(usize) -> [DVec3; 3],
) -> (Vec<bool>, Vec<(Patch, Vec<usize>)>) {
    let (mut turned, mut seen) = (vec![false; joins.len()], vec![false; joins.len()]);
    let mut patches = Vec::new();
    for seed in 0..joins.len() {
        if std::mem::replace(&mut seen[seed], true) {
            continue;
        }
        let (mut faces, mut next, mut vote) = (vec![seed], 0, 0.0);
        while let Some(&face) = faces.get(next) {
            for &(other, differs) in &joins[face].0[..joins[face].1] {
                if !std::mem::replace(&mut seen[other as usize], true) {
                    turned[other as usize] = turned[face] != differs;
                    faces.push(other as usize);
                }
            }
            vote += Patch::of(corners(face)).area * if turned[face] { 1.0 } else { -1.0 };
            next += 1;
        }
        let mut patch = Patch::EMPTY;
        for &face in &faces {
            turned[face] ^= vote > 0.0;
            let [a, b, c] = corners(face);
            patch = patch.and(&Patch::of(if turned[face] { [a, c, b] } else { [a, b, c] }));
        }
        patches.push((patch, faces));
    }
    (turned, patches)
}

/// Sums over some faces.
struct Patch {
    bounds: Bounds,
    area: f64,
    /// Of their areas as vectors, which cancel out round a solid.
    opening: DVec3,
    /// Of the cones from the origin to them.
    volume: f64,
}

impl Patch {
    const EMPTY: Self =
        Self { bounds: Bounds::EMPTY, area: 0.0, opening: DVec3::ZERO, volume: 0.0 };

    fn of([a, b, c]: [DVec3; 3]) -> Self {
        let (bounds, opening) = ([a, b, c].map(DVec3::as_vec3), (b - a).cross(c - a) / 2.0);
        let (area, volume) = (opening.length(), opening.dot(a) / 3.0);
        Self { bounds: Bounds::of(bounds), area, opening, volume }
    }

    fn and(self, other: &Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            area: self.area + other.area,
            opening: self.opening + other.opening,
            volume: self.volume + other.volume,
        }
    }

    /// Never for what is as open as a bowl or a landscape.
    fn is_inside_out(&self) -> bool {
        let volume = self.volume - self.opening.dot(self.bounds.centre().as_dvec3()) / 3.0;
        volume < 0.0 && self.opening.length() < 0.4 * self.area
    }
}
