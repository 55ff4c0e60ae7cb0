//! Refuses a mesh or line that lies so far out, as a survey's does, that 32 bits would deform it.

use glam::Vec3;

use super::words::{coordinate, number};
use crate::geometry::Bounds;
use crate::io::error::{Result, refuse};
use crate::io::points::{DETAIL, is_single, remainder};

/// Nearer to 0, rounding moves a number by less than [`DETAIL`].
const NEAR: f32 = 16_384.0;

/// The most that rounding has moved a coordinate, where that is more than [`DETAIL`].
#[derive(Default)]
pub struct Rounding(f64);

impl Rounding {
    pub fn note(&mut self, value: f64) {
        let error = remainder(value).abs();
        if error > self.0.max(DETAIL) && !is_single(value) {
            self.0 = error;
        }
    }

    pub fn coordinate(&mut self, word: &str) -> Result<f32> {
        let rounded = coordinate(word)?;
        if rounded.abs() >= NEAR {
            self.note(number(word).unwrap_or(0.0));
        }
        Ok(rounded)
    }

    /// Passes a shape that is merely large, since it would be no more exact at the origin.
    pub fn check(&self, positions: &[Vec3]) -> Result<()> {
        let Self(error) = *self;
        if error == 0.0 {
            return Ok(());
        }
        let bounds = Bounds::of(positions.iter().copied());
        let middle = bounds.centre().round();
        if middle.abs().max_element() > 4.0 * bounds.size().max_element() {
            refuse!(
                "it lies around {middle}, where 32 bits would move its vertices by up to \
                 {error:.3}; export it again with that taken from every vertex"
            );
        }
        Ok(())
    }
}
