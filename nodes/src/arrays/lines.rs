//! A curve's unbroken lines one at a time, so that no strand bridges the gap between two.

use floe_graph_core::geometry::curves::Curve;
use glam::Vec3;

use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "A point on one of a curve's unbroken lines, such as one outline of a drawing.";
    let node = &mut NodeType::new("point_on_line", "Point on Line", about).aliases(&["Spline"]);
    let curve = Port::curve("curve", "A curve of one line or many.").input(node);
    let line = Port::integer("line", "Which line, from 0 and round again.").input(node);
    let about = "From 0 at its start to 1 at its end, evenly by length.";
    let fraction = Port::scalar("fraction", about).range(0, 1).input(node);
    let position = Port::vector("position", "The point.").output(node);
    let lines = Port::integer("lines", "How many lines the curve has.").output(node);
    node.gives(position, move |cx| {
        let (curve, line, fraction) = (curve, line, fraction).read(cx)?;
        let measured = cx.make("MeasureLines", curve, |curve| Ok(Lines::of(&curve)))?;
        let count = cx.query("CountLines", measured, |lines| lines.0.len() as i32);
        lines.give(cx, count)?;
        let arguments = (measured, line.modulo(count), fraction.clamp(0.0, 1.0));
        Ok(cx.query("PointOnLine", arguments, |(lines, line, fraction)| lines.at(line, fraction)))
    })
}

/// Each line's points, with their distances along it.
struct Lines(Vec<Vec<(Vec3, f32)>>);

impl Lines {
    fn of(curve: &Curve) -> Self {
        let measure = |points: &[Vec3]| {
            let (mut last, mut distance) = (points.first().copied().unwrap_or_default(), 0.0);
            let measured = points.iter().map(|&point| {
                distance += f64::from(point.distance(std::mem::replace(&mut last, point)));
                (point, distance as f32)
            });
            measured.collect()
        };
        Self(curve.points().map(measure).collect())
    }

    fn at(&self, line: i32, fraction: f32) -> Vec3 {
        let points = self.0.get(line as usize).map_or(&[][..], Vec::as_slice);
        let Some(&(end, length)) = points.last() else { return Vec3::ZERO };
        let distance = fraction * length;
        let next = points.partition_point(|&(_, along)| along <= distance);
        match points.get(next.wrapping_sub(1)..next + 1) {
            Some(&[(a, from), (b, to)]) => a + (b - a) * ((distance - from) / (to - from)),
            _ => end,
        }
    }
}
