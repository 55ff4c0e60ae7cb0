//! Paths through space, measured by arc length, and the gates that crowds follow along them.
//!
//! Whatever a curve is made from, it is kept as short straight segments with a tangent at each
//! end, so every query has one implementation.

mod closest;
mod gates;
mod spline;

use closest::Tree;
pub use gates::Gate;
use glam::{Quat, Vec3};
pub use spline::{Fill, Strand};

/// Straight segments in one curve.
const MOST_SEGMENTS: usize = 4_000_000;

/// One or more strands. Distance runs through them in order; the gaps have no length.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Not empty.
    segments: Vec<Segment>,
    strands: Vec<Vec<Vec3>>,
    /// One for each strand.
    fills: Vec<Fill>,
    tree: Tree,
    length: f32,
    /// Whether it is one strand that ends where it starts.
    closed: bool,
    /// Not empty.
    gates: Vec<Gate>,
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    ends: [Vec3; 2],
    tangents: [Vec3; 2],
    /// Along the curve, to its start.
    distance: f32,
    length: f32,
}

/// A place on a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub position: Vec3,
    /// Of length 1.
    pub tangent: Vec3,
    /// Along the curve from its start.
    pub distance: f32,
}

impl Segment {
    fn sample(&self, share: f32) -> Sample {
        let ([start, end], [from, to]) = (self.ends, self.tangents);
        Sample {
            position: start + (end - start) * share,
            tangent: (from + (to - from) * share).normalize_or(from),
            distance: self.distance + self.length * share,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CurveError {
    #[error("a curve needs at least two different points")]
    NoLength,
    #[error("the curve needs more than {MOST_SEGMENTS} segments; simplify it")]
    TooLong,
    #[error("a point of the curve is not finite, or is too far away")]
    OutOfReach,
    #[error("a curve's scale must be above 0, but it is {0}")]
    Scale(f32),
    #[error("a route takes 2 to {most} gates, not {0}", most = gates::MOST_GATES)]
    GateCount(i32),
    #[error("a gate cannot be {0} wide")]
    GateWidth(f32),
}

impl Curve {
    /// Fails if the strands have no length, too many points, or points that are not finite.
    pub fn new(strands: impl IntoIterator<Item = Strand>) -> Result<Self, CurveError> {
        let (mut segments, mut lines, mut gates) = (Vec::new(), Vec::new(), Vec::new());
        let (mut length, mut fills) = (0.0, Vec::new());
        for strand in strands {
            let first = segments.len();
            for span in strand.spans() {
                let start = segments.len();
                span.flatten(|ends, tangents| {
                    let step = ends[0].as_dvec3().distance(ends[1].as_dvec3());
                    let distance = length as f32;
                    segments.push(Segment { ends, tangents, distance, length: step as f32 });
                    length += step;
                });
                if segments.len() > MOST_SEGMENTS {
                    return Err(CurveError::TooLong);
                }
                let before = (start > first).then(|| &segments[start - 1]);
                gates.extend(segments.get(start).map(|after| Gate::between(before, after)));
            }
            if let Some(last) = segments[first..].last() {
                gates.push(Gate::at(last.sample(1.0)));
                let starts = segments[first..].iter().map(|segment| segment.ends[0]);
                lines.push(starts.chain([last.ends[1]]).collect());
                fills.push(strand.fill);
            }
        }
        check_reach(&segments)?;
        let (Some(first), Some(last)) = (segments.first(), segments.last()) else {
            return Err(CurveError::NoLength);
        };
        let closed = lines.len() == 1 && first.ends[0] == last.ends[1];
        if closed {
            gates[0] = Gate::between(Some(last), first);
            gates.pop();
        }
        let tree = Tree::new(&segments);
        let length = length as f32;
        Ok(Self { segments, strands: lines, fills, tree, length, closed, gates }.spaced())
    }

    /// The curve and its gates, scaled, then turned, then moved.
    pub fn transformed(&self, scale: f32, rotation: Quat, shift: Vec3) -> Result<Self, CurveError> {
        if !(scale > 0.0 && scale.is_finite()) {
            return Err(CurveError::Scale(scale));
        }
        let place = |point: Vec3| rotation * (point * scale) + shift;
        let segment = |old: &Segment| Segment {
            ends: old.ends.map(place),
            tangents: old.tangents.map(|tangent| rotation * tangent),
            distance: old.distance * scale,
            length: old.length * scale,
        };
        let gate = |old: &Gate| Gate {
            centre: place(old.centre),
            forward: rotation * old.forward,
            across: rotation * (old.across * scale),
            distance: old.distance * scale,
            spacing: old.spacing * scale,
            ..*old
        };
        let segments: Vec<Segment> = self.segments.iter().map(segment).collect();
        check_reach(&segments)?;
        Ok(Self {
            tree: Tree::new(&segments),
            segments,
            strands: self.points().map(|line| line.iter().copied().map(place).collect()).collect(),
            fills: self.fills.clone(),
            length: self.length * scale,
            closed: self.closed,
            gates: self.gates.iter().map(gate).collect(),
        })
    }

    pub fn length(&self) -> f32 {
        self.length
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Each strand as a polyline, to draw.
    pub fn points(&self) -> impl Iterator<Item = &[Vec3]> {
        self.strands.iter().map(Vec::as_slice)
    }

    /// One for each of [`Self::points`].
    pub fn fills(&self) -> &[Fill] {
        &self.fills
    }

    /// The place `distance` along. It wraps round a closed curve, and stops at an open one's ends.
    #[inline]
    pub fn at(&self, distance: f32) -> Sample {
        let laps = if self.closed { (distance / self.length).floor() } else { 0.0 };
        let distance = distance - laps * self.length;
        let after = self.segments.partition_point(|segment| segment.distance <= distance);
        let segment = &self.segments[after.max(1) - 1];
        segment.sample(within_unit((distance - segment.distance) / segment.length))
    }

    /// The place nearest to `point`; of several, the one on the earliest segment. A point that is
    /// not finite gets the start.
    pub fn closest(&self, point: Vec3) -> Sample {
        match self.tree.closest(point).map(|index| &self.segments[index]) {
            Some(segment) => segment.sample(closest::project(segment.ends, point).0),
            None => self.segments[0].sample(0.0),
        }
    }
}

/// Squared distances must be finite too.
fn check_reach(segments: &[Segment]) -> Result<(), CurveError> {
    let mut ends = segments.iter().flat_map(|segment| segment.ends);
    let in_reach = ends.all(|end| end.abs().cmple(Vec3::splat(1e18)).all());
    if in_reach { Ok(()) } else { Err(CurveError::OutOfReach) }
}

/// Clamps to 0 to 1, with 0 for NaN.
fn within_unit(share: f32) -> f32 {
    match share {
        1.0.. => 1.0,
        _ if share > 0.0 => share,
        _ => 0.0,
    }
}
