//! Waylines: gates across a curve, which an agent passes one after another.

use glam::Vec3;

use super::{Curve, CurveError, Sample, Segment};

/// Gates on one route.
pub(super) const MOST_GATES: i32 = 20_000;

/// A line across the route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    pub centre: Vec3,
    /// The way through it, of length 1.
    pub forward: Vec3,
    /// From the centre to the left end. Zero for a plain waypoint.
    pub across: Vec3,
    /// Along the curve.
    pub distance: f32,
}

impl Gate {
    pub(super) fn at(sample: Sample) -> Self {
        let Sample { position, tangent, distance } = sample;
        Self { centre: position, forward: tangent, across: Vec3::ZERO, distance }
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
        Ok(Self { gates, ..self.clone() })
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
