//! Waylines: gates across a curve, which an agent passes one after another.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4};
use glam::Vec3;

use super::{Curve, CurveError, Sample, Segment};
use crate::base::simd::vectorised;

/// Gates on one route.
pub(super) const MOST_GATES: i32 = 20_000;

/// A line across the route. It is three vectors of four numbers, to be read for four agents at once.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Gate {
    pub centre: Vec3,
    /// Along the curve.
    pub distance: f32,
    /// The way through it, of length 1.
    pub forward: Vec3,
    /// How far its centre is from the one before.
    pub spacing: f32,
    /// From the centre to the left end. Zero for a plain waypoint.
    pub across: Vec3,
    pub(super) padding: f32,
}

impl Gate {
    pub(super) fn at(sample: Sample) -> Self {
        let Sample { position, tangent, distance } = sample;
        Self { centre: position, forward: tangent, distance, ..Self::zeroed() }
    }

    /// The waypoint where two segments meet. At a corner it faces between them.
    pub(super) fn between(before: Option<&Segment>, after: &Segment) -> Self {
        let gate = Self::at(after.sample(0.0));
        let arriving = before.map_or(gate.forward, |before| before.tangents[1]);
        Self { forward: (arriving + gate.forward).normalize_or(arriving), ..gate }
    }
}

impl Curve {
    /// The gates that [`Self::with_gates`] laid, or else the points that the curve was made
    /// from, as waypoints. Never empty.
    #[inline]
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The same curve with `count` gates evenly spaced from end to end, each `width` wide and
    /// at right angles to `up`. Gates are dropped from stretches that stray less than
    /// `straight_within` from a straight line.
    pub fn with_gates(
        &self,
        count: i32,
        width: f32,
        up: Vec3,
        straight_within: f32,
    ) -> Result<Self, CurveError> {
        if !(2..=MOST_GATES).contains(&count) {
            return Err(CurveError::GateCount(count));
        }
        if !width.is_finite() {
            return Err(CurveError::GateWidth(width));
        }
        let spacing = f64::from(self.length) / f64::from(count - i32::from(!self.closed));
        let mut left = Vec3::ZERO;
        let gate = |index| {
            let gate = Gate::at(self.at((f64::from(index) * spacing) as f32));
            // Where the route runs straight up, a gate lies as the one before it did.
            left = (up.cross(gate.forward).try_normalize())
                .or(left.reject_from_normalized(gate.forward).try_normalize())
                .unwrap_or_else(|| gate.forward.any_orthonormal_vector());
            Gate { across: left * (0.5 * width), ..gate }
        };
        let mut gates: Vec<Gate> = (0..count).map(gate).collect();
        if straight_within > 0.0 {
            gates = without_straights(&gates, straight_within);
        }
        Ok(Self { gates, ..self.clone() }.spaced())
    }

    /// Measures the spacing of gates that have just been laid.
    pub(super) fn spaced(mut self) -> Self {
        for index in 0..self.gates.len() {
            let before = self.gate(index as i32 - 1).centre;
            self.gates[index].spacing = self.gates[index].centre.distance(before);
        }
        self
    }

    /// The gate with this number. Numbers wrap round a closed curve, and stop at an open one's ends.
    #[inline]
    pub fn gate(&self, number: i32) -> &Gate {
        let count = self.gates.len() as i32;
        let index = match number {
            _ if (0..count).contains(&number) => number,
            _ if self.closed => number.rem_euclid(count),
            _ => number.clamp(0, count - 1),
        };
        &self.gates[index as usize]
    }

    /// The first gate from `number` on that still lies more than `depth` ahead of `position`.
    ///
    /// A gate counts as passed once the agent is beyond its plane, however far to the side, so
    /// nobody turns back for one. Past the end of an open curve the answer is the number of
    /// gates; round a closed one it goes on counting.
    #[inline]
    pub fn next_gate(&self, number: i32, position: Vec3, depth: f32) -> i32 {
        let count = self.gates.len() as i32;
        let (first, end) = match self.closed {
            true => (number, number.saturating_add(count - 1)),
            false => (number.clamp(0, count), count),
        };
        let passed = |gate: &Gate| (gate.centre - position).dot(gate.forward) <= depth;
        (first..end).find(|&number| !passed(self.gate(number))).unwrap_or(end)
    }

    /// The gates with some numbers, as a column for each number of a [`Gate`], in its order.
    pub fn read_gates(&self, numbers: &[u32], columns: [&mut [u32]; 11]) {
        let mut columns = columns.map(|column| &mut column[..numbers.len()]);
        let (groups, rest) = numbers.as_chunks::<4>();
        vectorised!(simd => {
            let mut at = 0;
            for numbers in groups {
                let gates = self.four_gates(numbers);
                let parts = [part(simd, gates, 0), part(simd, gates, 1), part(simd, gates, 2)];
                let parts = parts.as_flattened();
                for index in 0..columns.len() {
                    let to = bytemuck::cast_slice_mut(&mut columns[index][at..at + 4]);
                    parts[index].store_slice(to);
                }
                at += 4;
            }
        });
        for (at, &number) in (4 * groups.len()..).zip(rest) {
            let words: &[u32; 12] = bytemuck::cast_ref(self.gate(number as i32));
            columns.iter_mut().zip(words).for_each(|(column, &word)| column[at] = word);
        }
    }

    /// [`Self::next_gate`] for the lanes of some columns that are `live`. It is quick for agents
    /// that pass no gate.
    pub fn next_gates(
        &self,
        (numbers, live): (&[u32], &[u32]),
        [x, y, z, depths]: [&[f32]; 4],
        next: &mut [u32],
    ) {
        let len = numbers.len();
        let (x, y, z, depths) = (&x[..len], &y[..len], &z[..len], &depths[..len]);
        next.copy_from_slice(numbers);
        let mut look = |at: usize| {
            if live[at] != 0 {
                let position = Vec3::new(x[at], y[at], z[at]);
                next[at] = self.next_gate(numbers[at] as i32, position, depths[at]) as u32;
            }
        };
        let last = if self.closed { u32::MAX } else { self.gates.len() as u32 - 1 };
        vectorised!(simd => {
            let mut at = 0;
            for numbers in numbers.as_chunks::<4>().0 {
                let gates = self.four_gates(numbers);
                let (centre, way) = (part(simd, gates, 0), part(simd, gates, 1));
                let ahead = (centre[0] - f32x4::from_slice(simd, &x[at..at + 4])) * way[0]
                    + (centre[1] - f32x4::from_slice(simd, &y[at..at + 4])) * way[1]
                    + (centre[2] - f32x4::from_slice(simd, &z[at..at + 4])) * way[2];
                let is_passed = ahead.simd_le(f32x4::from_slice(simd, &depths[at..at + 4]));
                let is_outside = u32x4::load_array_ref(simd, numbers).simd_gt(last);
                let mut lanes = (is_passed | is_outside).to_bitmask();
                while lanes != 0 {
                    look(at + lanes.trailing_zeros() as usize);
                    lanes &= lanes - 1;
                }
                at += 4;
            }
        });
        (len - len % 4..len).for_each(look);
    }

    #[inline(always)]
    fn four_gates(&self, &[a, b, c, d]: &[u32; 4]) -> [&Gate; 4] {
        [self.gate(a as i32), self.gate(b as i32), self.gate(c as i32), self.gate(d as i32)]
    }
}

/// One of the three vectors of four gates, turned so that each gate is a lane.
#[inline(always)]
fn part<S: Simd>(simd: S, [a, b, c, d]: [&Gate; 4], index: usize) -> [f32x4<S>; 4] {
    #[inline(always)]
    fn load<S: Simd>(simd: S, gate: &Gate, index: usize) -> f32x4<S> {
        f32x4::load_array_ref(simd, &bytemuck::cast_ref::<_, [[f32; 4]; 3]>(gate)[index])
    }
    let (ac_low, ac_high) = load(simd, a, index).interleave(load(simd, c, index));
    let (bd_low, bd_high) = load(simd, b, index).interleave(load(simd, d, index));
    let ((x, y), (z, w)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [x, y, z, w]
}

/// Douglas-Peucker on both ends of the gates, so that the outer lanes are held to it too.
fn without_straights(gates: &[Gate], tolerance: f32) -> Vec<Gate> {
    let mut kept = vec![gates[0]];
    let mut stretches = vec![(0, gates.len() - 1)];
    while let Some((first, last)) = stretches.pop() {
        let stray = |index: usize, side: f32| {
            let [start, end, post] =
                [first, last, index].map(|i| gates[i].centre + gates[i].across * side);
            super::closest::project([start, end], post).1
        };
        let strays = (first + 1..last).map(|i| (stray(i, -1.0).max(stray(i, 1.0)), i));
        match strays.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((squared, middle)) if squared > tolerance * tolerance => {
                stretches.extend([(middle, last), (first, middle)]);
            }
            _ => kept.push(gates[last]),
        }
    }
    kept
}
