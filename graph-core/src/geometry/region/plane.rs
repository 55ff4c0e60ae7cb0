//! The plane that a curve lies in, and a grid of whole numbers on it.

use glam::{DMat3, DVec2, DVec3, Vec2, Vec3};
use i_triangle::i_overlay::i_float::int::point::IntPoint;

use crate::geometry::Bounds;
use crate::geometry::curves::Curve;

/// The grid has at most this many steps across the curve, so that an `f32` holds each exactly.
const STEPS: f64 = (1 << 23) as f64;

pub struct Plane {
    origin: DVec3,
    /// Right, up and out. The last is nearer to +Z, +Y or +X than to their opposites.
    axes: DMat3,
    /// Of the grid: a power of two.
    step: f64,
}

impl Plane {
    /// Through three of the curve's points that lie far apart. `None` if all are in line.
    pub fn of(curve: &Curve) -> Option<Self> {
        let points = || curve.points().flatten().map(|point| point.as_dvec3());
        let furthest = |measure: &dyn Fn(DVec3) -> f64| {
            points().max_by(|a, b| measure(*a).total_cmp(&measure(*b)))
        };
        let first = points().next()?;
        let along = furthest(&|point| point.distance_squared(first))? - first;
        let across = furthest(&|point| (point - first).cross(along).length_squared())? - first;
        let out = along.cross(across).try_normalize()?;
        let out = out * out[out.abs().max_position()].signum();
        let right = if out.x.abs() > 0.999 { DVec3::NEG_Z } else { DVec3::X };
        let right = right.reject_from_normalized(out).normalize();

        let bounds = Bounds::of(curve.points().flatten().copied());
        let size = bounds.size().as_dvec3().length();
        let step = libm::exp2(libm::log2(size / STEPS).ceil());
        let centre = (bounds.centre().as_dvec3() / step).round() * step;
        let origin = centre + out * (first - centre).dot(out);
        Some(Self { origin, axes: DMat3::from_cols(right, out.cross(right), out), step })
    }

    pub fn flatten(&self, point: Vec3) -> DVec2 {
        let offset = point.as_dvec3() - self.origin;
        DVec2::new(offset.dot(self.axes.x_axis), offset.dot(self.axes.y_axis))
    }

    /// From the plane's coordinates, with a height above it.
    pub fn lift(&self, point: Vec3) -> Vec3 {
        (self.origin + self.axes * point.as_dvec3()).as_vec3()
    }

    /// The same for a direction.
    pub fn turn(&self, direction: Vec3) -> Vec3 {
        (self.axes * direction.as_dvec3()).as_vec3()
    }

    pub fn on_grid(&self, point: DVec2) -> IntPoint<i32> {
        let DVec2 { x, y } = (point / self.step).round();
        IntPoint::new(x as i32, y as i32)
    }

    pub fn off_grid(&self, IntPoint { x, y }: IntPoint<i32>) -> Vec2 {
        (DVec2::new(x.into(), y.into()) * self.step).as_vec2()
    }
}
