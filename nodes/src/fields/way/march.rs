//! Speeds in, times to the goals out, by fast marching (Sethian, 1996), to second order.
//!
//! Voxels are settled from the goals outwards, each from those that share a face with it. So
//! nothing passes a wall, however thin or slanted, and each has a neighbour with a lower time:
//! going downhill always ends at a goal. Unlike sweeping, it costs the same in a maze as in a hall.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use floe_graph_core::geometry::field::{Edge, Lattice};
use glam::DVec3;

/// In place of a speed.
pub const GOAL: f32 = -1.0;
/// The memory that a voxel needs, results included.
pub const BYTES_EACH: usize = 48;
/// The longest that crossing one voxel may take, so that any sum of them fits in an `f32`.
const LONGEST: f64 = 1e24;

pub struct Ways {
    pub time: Vec<f32>,
    pub direction: [Vec<f32>; 3],
    /// 1 or 0.
    pub reachable: Vec<f32>,
}

/// `ground` has a speed for each voxel, or 0 for a wall, or [`GOAL`].
pub fn ways(lattice: &Lattice, ground: &[f32]) -> Ways {
    let links = Links::new(lattice);
    let times = match lattice.flat {
        true => march::<2>(&links, ground, lattice.voxel.into()),
        false => march::<3>(&links, ground, lattice.voxel.into()),
    };
    let longest = times.iter().copied().filter(|time| time.is_finite()).fold(0.0, f64::max);
    let mut ways = Ways {
        time: times.iter().map(|time| time.min(longest) as f32).collect(),
        direction: [(); 3].map(|()| vec![0.0; times.len()]),
        reachable: times.iter().map(|time| time.is_finite().into()).collect(),
    };
    for row in (0..times.len()).filter(|&row| times[row].is_finite()) {
        let way = links.downhill(row, &times).normalize_or_zero().as_vec3().to_array();
        ways.direction.iter_mut().zip(way).for_each(|(column, part)| column[row] = part);
    }
    ways.fill_walls(&links, ground, times, lattice.voxel);
    ways
}

/// Which voxels share a face.
struct Links {
    axes: usize,
    /// For each voxel, a bit for each side at which it lies at the field's edge.
    edges: Vec<u8>,
    /// For each side, the step in rows, and the one across a wrapped edge.
    steps: [(isize, Option<isize>); 6],
}

impl Links {
    fn new(lattice: &Lattice) -> Self {
        let [columns, lines, layers] = lattice.size;
        let bits = |index, count| u8::from(index == 0) | u8::from(index + 1 == count) << 1;
        let mut edges = Vec::with_capacity(lattice.len());
        for line in 0..lines * layers {
            let outer = bits(line % lines, lines) << 2 | bits(line / lines, layers) << 4;
            edges.extend((0..columns).map(|column| bits(column, columns) | outer));
        }
        let steps = std::array::from_fn(|side| {
            let (axis, count) = (side / 2, lattice.size[side / 2] as isize);
            let step = [1, columns, columns * lines][axis] as isize * [-1, 1][side % 2];
            let wraps = lattice.edges[axis][0] == Edge::Wrapped && count > 1;
            (step, wraps.then_some(step * (1 - count)))
        });
        Self { axes: lattice.axes(), edges, steps }
    }

    /// Sides count from the low one along X to the high one along Z.
    #[inline(always)]
    fn next(&self, row: usize, side: usize) -> Option<usize> {
        let (step, across) = self.steps[side];
        let step = if self.edges[row] >> side & 1 == 0 { step } else { across? };
        Some(row.wrapping_add_signed(step))
    }

    #[inline(always)]
    fn around(&self, row: usize) -> impl Iterator<Item = usize> {
        (0..2 * self.axes).filter_map(move |side| self.next(row, side))
    }

    /// The side with the lower neighbour along an axis, and its time. On a ridge it takes one
    /// side, where a central difference would leave an agent standing.
    #[inline(always)]
    fn lower(&self, row: usize, axis: usize, times: &[f64]) -> (usize, f64) {
        let at = |side| self.next(row, side).map_or(f64::INFINITY, |next| times[next]);
        let (low, high) = (at(2 * axis), at(2 * axis + 1));
        if high < low { (2 * axis + 1, high) } else { (2 * axis, low) }
    }

    #[inline(always)]
    fn downhill(&self, row: usize, times: &[f64]) -> DVec3 {
        let (own, mut fall) = (times[row], DVec3::ZERO);
        for axis in 0..self.axes {
            let (side, lower) = self.lower(row, axis, times);
            if lower < own {
                fall[axis] = if side % 2 == 0 { lower - own } else { own - lower };
            }
        }
        fall
    }
}

/// The times, which are infinite where no way leads.
fn march<const AXES: usize>(links: &Links, ground: &[f32], voxel: f64) -> Vec<f64> {
    let start = |&ground: &f32| if ground == GOAL { 0.0 } else { f64::INFINITY };
    let mut settled = Vec::from_iter(ground.iter().map(start));
    let mut offered = vec![f64::INFINITY; ground.len()];
    // A time's high bits above its row, so that ties fall the same way everywhere.
    let mut front = BinaryHeap::new();
    let mut goals = (0..ground.len()).filter(|&row| ground[row] == GOAL);
    while let Some(row) = goals.next().or_else(|| {
        let rows = std::iter::from_fn(|| front.pop()).map(|Reverse(key): Reverse<u64>| key as u32);
        let row = rows.map(|row| row as usize).find(|&row| settled[row].is_infinite())?;
        settled[row] = offered[row];
        Some(row)
    }) {
        for next in (0..2 * AXES).filter_map(|side| links.next(row, side)) {
            if ground[next] > 0.0 && settled[next].is_infinite() {
                let crossing = (voxel / f64::from(ground[next])).clamp(1.0 / LONGEST, LONGEST);
                let time = arrival::<AXES>(links, &settled, next, crossing);
                if time < offered[next] {
                    offered[next] = time;
                    front.push(Reverse(u64::from((time as f32).to_bits()) << 32 | next as u64));
                }
            }
        }
    }
    settled
}

/// When the front reaches a voxel: the time at which the slope from its settled neighbours is
/// `crossing` for each voxel's width.
#[inline(always)]
fn arrival<const AXES: usize>(links: &Links, times: &[f64], row: usize, crossing: f64) -> f64 {
    // Along each axis, the slope is `√weight × (time − base)`.
    let mut slopes = [(f64::INFINITY, 1.0); AXES];
    for axis in 0..AXES {
        let (side, near) = links.lower(row, axis, times);
        if near.is_infinite() {
            continue;
        }
        let far = links.next(row, side).and_then(|next| links.next(next, side));
        // After much slower ground, the last slope says nothing about this one.
        slopes[axis] = match far.map(|far| near - times[far]) {
            Some(rise) if rise > 0.0 && rise < 2.0 * crossing => (near + rise / 3.0, 9.0 / 4.0),
            _ => (near, 1.0),
        };
        for at in (1..=axis).rev() {
            if slopes[at].0 < slopes[at - 1].0 {
                slopes.swap(at, at - 1);
            }
        }
    }
    let (first, mut later) = (slopes[0].0, f64::INFINITY);
    let (mut a, mut b, mut c) = (0.0, 0.0, -crossing * crossing);
    for (base, weight) in slopes.map(|(base, weight)| (base - first, weight)) {
        if base >= later {
            break;
        }
        (a, b, c) = (a + weight, b + weight * base, c + weight * base * base);
        later = (b + (b * b - a * c).max(0.0).sqrt()) / a;
    }
    (first + later).max(first.next_up())
}

impl Ways {
    /// Goes into the walls layer by layer. A voxel points to the layer before, on the side that is
    /// nearer to a goal. Its time passes that of every side, so that no blend slopes into a wall.
    fn fill_walls(&mut self, links: &Links, ground: &[f32], mut exits: Vec<f64>, voxel: f32) {
        const UNSEEN: u32 = u32::MAX;
        let fastest = ground.iter().copied().fold(0.0, f32::max);
        let crossing = if fastest > 0.0 { voxel / fastest } else { voxel }.min(LONGEST as f32);
        let mut depths =
            Vec::from_iter(ground.iter().map(|&it| if it == 0.0 { UNSEEN } else { 0 }));
        let is_surface = |row| depths[row] > 0 && links.around(row).any(|next| depths[next] == 0);
        let mut layer = Vec::from_iter((0..ground.len()).filter(|&row| is_surface(row)));
        layer.iter().for_each(|&row| depths[row] = 1);
        while !layer.is_empty() {
            let mut deeper = Vec::new();
            for &row in &layer {
                let (depth, mut latest, mut best) = (depths[row], 0f32, None);
                for side in 0..2 * links.axes {
                    let Some(next) = links.next(row, side) else { continue };
                    if depths[next] == UNSEEN {
                        depths[next] = depth + 1;
                        deeper.push(next);
                    } else if depths[next] < depth {
                        latest = latest.max(self.time[next]);
                        if best.is_none() || exits[next] < exits[row] {
                            (best, exits[row]) = (Some(side), exits[next]);
                        }
                    }
                }
                self.time[row] = latest + crossing;
                if let Some(side) = best {
                    self.direction[side / 2][row] = [-1.0, 1.0][side % 2];
                }
            }
            layer = deeper;
        }
    }
}
