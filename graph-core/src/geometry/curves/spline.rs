//! Strands of lines and cubic Bézier spans, and how they are cut into straight segments.

use glam::{DVec3, Vec3};

/// A span is halved until its control polygon turns by less than this, in radians. The length
/// is then short by about one part in 100,000.
const FLAT_TURN: f64 = 0.015;
/// Halvings of one span. Only a cusp needs them all.
const DEEPEST: u32 = 10;

/// An unbroken run of spans.
#[derive(Clone, Debug)]
pub struct Strand {
    spans: Vec<Span>,
    end: DVec3,
    pub(super) fill: Fill,
}

/// What a strand has to do with others when they are filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fill {
    /// Strands that follow one another and share this are one shape, with holes.
    pub shape: u32,
    /// Or else all is filled that the shape's strands wind round.
    pub is_even_odd: bool,
}

/// The four control points of a cubic Bézier.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span([DVec3; 4]);

impl Strand {
    pub fn starting_at(point: DVec3) -> Self {
        // Lines that are only drawn run either way round, so nesting alone can make a hole.
        Self { spans: Vec::new(), end: point, fill: Fill { shape: 0, is_even_odd: true } }
    }

    pub fn filled(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    pub fn line_to(&mut self, end: DVec3) {
        self.cubic_to(self.end, end, end);
    }

    pub fn quadratic_to(&mut self, control: DVec3, end: DVec3) {
        self.cubic_to(self.end.lerp(control, 2.0 / 3.0), end.lerp(control, 2.0 / 3.0), end);
    }

    pub fn cubic_to(&mut self, first: DVec3, second: DVec3, end: DVec3) {
        self.spans.push(Span([self.end, first, second, end]));
        self.end = end;
    }

    /// Passes through every point. A `smoothness` of 0 gives straight lines, and 1 a centripetal
    /// Catmull-Rom spline, which forms no loop or cusp however unevenly the points are spaced.
    pub fn through(points: &[Vec3], smoothness: f32, closed: bool) -> Self {
        let mut points: Vec<DVec3> = points.iter().map(|point| point.as_dvec3()).collect();
        points.dedup();
        let returns = points.len() > 2 && points.first() == points.last();
        points.truncate(points.len() - usize::from(returns));
        let (count, closed) = (points.len(), closed || returns);
        let mut strand = Self::starting_at(points.first().copied().unwrap_or_default());
        if count < 2 {
            return strand;
        }
        // The handle at `point` of the span to `toward`. An open end has no point `behind`.
        let handle = |behind: Option<DVec3>, point: DVec3, toward: DVec3| {
            let (ahead, behind) = (toward - point, behind.map_or(toward - point, |b| point - b));
            let (after, before) = (ahead.length().sqrt(), behind.length().sqrt());
            let slope = (behind * (after / before) + ahead * (before / after)) / (before + after);
            point + slope * (after * f64::from(smoothness) / 3.0)
        };
        for index in 0..count - usize::from(!closed) {
            let (from, to) = (points[index], points[(index + 1) % count]);
            let before = (closed || index > 0).then(|| points[(index + count - 1) % count]);
            let after = (closed || index + 2 < count).then(|| points[(index + 2) % count]);
            strand.cubic_to(handle(before, from, to), handle(after, to, from), to);
        }
        strand
    }

    pub(super) fn spans(&self) -> &[Span] {
        &self.spans
    }
}

impl Span {
    /// Gives the ends and the tangents of each segment that has any length.
    pub(super) fn flatten(self, mut segment: impl FnMut([Vec3; 2], [Vec3; 2])) {
        self.halve_until_flat(DEEPEST, &mut segment);
    }

    fn halve_until_flat(self, depth: u32, segment: &mut impl FnMut([Vec3; 2], [Vec3; 2])) {
        let [a, b, c, d] = self.0;
        let legs = [b - a, c - b, d - c].map(DVec3::try_normalize);
        let legs = || legs.iter().flatten();
        let turn: f64 = legs().zip(legs().skip(1)).map(|(from, to)| from.distance(*to)).sum();
        let ends = [a.as_vec3(), d.as_vec3()];
        if turn > FLAT_TURN && depth > 0 {
            let [ab, bc, cd] = [a.midpoint(b), b.midpoint(c), c.midpoint(d)];
            let [abc, bcd] = [ab.midpoint(bc), bc.midpoint(cd)];
            let middle = abc.midpoint(bcd);
            Self([a, ab, abc, middle]).halve_until_flat(depth - 1, segment);
            Self([middle, bcd, cd, d]).halve_until_flat(depth - 1, segment);
        } else if ends[0] != ends[1] {
            let tangents = [legs().next(), legs().next_back()];
            segment(ends, tangents.map(|tangent| tangent.map_or(Vec3::X, |t| t.as_vec3())));
        }
    }
}
