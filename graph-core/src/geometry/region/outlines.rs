//! From strands that may cross and overlap to the outlines of what they cover.

use glam::DVec2;
use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::core::overlay::IntOverlayOptions;
use i_triangle::i_overlay::core::simplify::Simplify;
use i_triangle::i_overlay::i_shape::int::shape::{IntContour, IntShapes};

use super::RegionError;
use super::plane::Plane;
use crate::geometry::curves::{Curve, Fill};

/// Time and memory follow the crossings, of which there can be the square of the segments.
const MOST_CROSSINGS: f64 = 2e6;

/// Which parts are filled where strands cross or lie within one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Each letter or SVG shape by its own rule, and then all that any of them covers.
    AsDrawn,
    /// Those that the strands together wind round at all.
    NonZero,
    /// Those within an odd number of strands.
    EvenOdd,
}

/// Each shape's outer loop, anticlockwise, and then its holes.
pub fn merged(
    curve: &Curve,
    plane: &Plane,
    rule: Rule,
    tolerance: f32,
) -> Result<IntShapes<i32>, RegionError> {
    let mut shapes: Vec<(Fill, Vec<IntContour<i32>>)> = Vec::new();
    for (points, &fill) in curve.points().zip(curve.fills()) {
        let flat = Vec::from_iter(points.iter().map(|&point| plane.flatten(point)));
        let kept = thinned(&flat, tolerance.into());
        let mut contour: IntContour<i32> = kept.map(|point| plane.on_grid(point)).collect();
        contour.dedup();
        contour.truncate(contour.len() - usize::from(contour.first() == contour.last()));
        let fill = match rule {
            Rule::AsDrawn => fill,
            _ => Fill { shape: 0, is_even_odd: rule == Rule::EvenOdd },
        };
        match shapes.last_mut() {
            _ if contour.len() < 3 => {}
            Some((last, contours)) if *last == fill => contours.push(contour),
            _ => shapes.push((fill, vec![contour])),
        }
    }
    if likely_crossings(shapes.iter().flat_map(|shape| &shape.1)) > MOST_CROSSINGS {
        return Err(RegionError::Tangled);
    }
    // A corner of one loop may lie on the side of another, which then needs it too.
    let options = IntOverlayOptions::keep_output_points();
    let filled = shapes.iter().flat_map(|(fill, contours)| {
        let rule = if fill.is_even_odd { FillRule::EvenOdd } else { FillRule::NonZero };
        contours.simplify(rule, options)
    });
    Ok(filled.collect::<IntShapes<i32>>().simplify(FillRule::NonZero, options))
}

/// Judged by how many of a sample of the sides cross one another.
fn likely_crossings<'a>(contours: impl Iterator<Item = &'a IntContour<i32>>) -> f64 {
    const SAMPLES: usize = 1000;
    let sides = contours.flat_map(|contour| contour.windows(2));
    let sides = Vec::from_iter(
        sides.map(|ends| [0, 1].map(|at| DVec2::new(ends[at].x.into(), ends[at].y.into()))),
    );
    if sides.len() <= SAMPLES {
        return 0.0;
    }
    let sample = Vec::from_iter((0..SAMPLES).map(|at| sides[at * sides.len() / SAMPLES]));
    let parts = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
    };
    let pairs = (0..SAMPLES).flat_map(|first| (0..first).map(move |second| (first, second)));
    let found = pairs.filter(|&(a, b)| parts(sample[a], sample[b]) && parts(sample[b], sample[a]));
    // A few may be chance.
    let each = sides.len() as f64 / SAMPLES as f64;
    found.count().saturating_sub(4) as f64 * each * each
}

/// Douglas and Peucker's choice of the points that keep a line within `tolerance` times its size.
fn thinned(points: &[DVec2], tolerance: f64) -> impl Iterator<Item = DVec2> {
    /// It can take the square of a stretch's length.
    const LONGEST: usize = 4096;
    let corner = |pick: fn(DVec2, DVec2) -> DVec2| points.iter().copied().fold(points[0], pick);
    let allowed = corner(DVec2::min).distance(corner(DVec2::max)) * tolerance;
    let (last, mut is_kept) = (points.len() - 1, vec![false; points.len()]);
    let mut stretches =
        Vec::from_iter((0..last).step_by(LONGEST).map(|at| (at, last.min(at + LONGEST))));
    while let Some((from, to)) = stretches.pop() {
        (is_kept[from], is_kept[to]) = (true, true);
        let (start, line) = (points[from], points[to] - points[from]);
        let gap = |at: usize| {
            let offset = points[at] - start;
            let share = offset.dot(line) / line.length_squared().max(f64::MIN_POSITIVE);
            offset.distance(line * share.clamp(0.0, 1.0))
        };
        let furthest = (from + 1..to).map(|at| (gap(at), at)).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, at)) = furthest.filter(|&(gap, _)| gap > allowed) {
            stretches.extend([(from, at), (at, to)]);
        }
    }
    points.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(&point, _)| point)
}
