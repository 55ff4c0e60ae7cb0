//! The keys of one animated value of a glTF file, and what lies between them.

use gltf::json::animation::{Interpolation, Sampler};
use gltf::json::validation::Checked::Valid;

use super::data::Data;
use super::hierarchy::unit;
use crate::base::rotations;
use crate::io::error::{Result, refuse};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Vector,
    Rotation,
    /// As many numbers as there are.
    Weights,
}

pub struct Keys {
    kind: Kind,
    interpolation: Interpolation,
    /// Rising, and not empty.
    times: Vec<f32>,
    /// `width` numbers a key; for a spline three times that: slope in, value, slope out.
    values: Vec<f32>,
    width: usize,
}

impl Keys {
    /// `None` if there are none, or only an extension understands them.
    pub fn read(sampler: &Sampler, kind: Kind, data: &Data) -> Result<Option<Self>> {
        let Valid(interpolation) = sampler.interpolation else { return Ok(None) };
        let times = data.flat::<1>(sampler.input)?;
        if times.is_empty() {
            return Ok(None);
        }
        if !times.is_sorted() {
            return Err("the keys are not in order of time".into());
        }
        let rows = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let (values, width) = match kind {
            Kind::Number => (data.flat::<1>(sampler.output)?, Some(1)),
            Kind::Vector => (data.flat::<3>(sampler.output)?, Some(3)),
            Kind::Rotation => (data.flat::<4>(sampler.output)?, Some(4)),
            Kind::Weights => (data.flat::<1>(sampler.output)?, None),
        };
        let width = width.unwrap_or(values.len() / rows);
        if values.len() != rows * width {
            refuse!("{} key times do not match {} numbers", times.len(), values.len());
        }
        Ok(Some(Self { kind, interpolation, times, values, width }))
    }

    /// The time of the last.
    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// The first holds before it, and the last after it.
    pub fn sample(&self, time: f32, value: &mut Vec<f32>) {
        let row = |row: usize| &self.values[row * self.width..][..self.width];
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        let key = |key: usize| row(if is_spline { 3 * key + 1 } else { key });
        let next = self.times.partition_point(|&key_time| key_time <= time);
        value.clear();
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value.extend(key(next.max(1) - 1));
        }
        let span = self.times[next] - self.times[next - 1];
        let t = (time - self.times[next - 1]) / span;
        let (from, to) = (key(next - 1), key(next));
        if is_spline {
            let (slope_out, slope_in) = (row(3 * next - 1), row(3 * next));
            let (blend, rest) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
            value.extend((0..self.width).map(|i| {
                let slopes = slope_out[i] * rest - slope_in[i] * t;
                from[i] + (to[i] - from[i]) * blend + slopes * span * t * rest
            }));
        } else if self.kind == Kind::Rotation {
            let [from, to] = [from, to].map(|key| unit([0, 1, 2, 3].map(|i| key[i])));
            value.extend(rotations::between(from, to, t).to_array());
        } else {
            value.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * t));
        }
    }
}
