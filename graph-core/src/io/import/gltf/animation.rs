//! A glTF file's clips: keys that move, turn, scale and morph its nodes.

use glam::Vec3;
use gltf::json;
use gltf::json::animation::{Interpolation, Property};
use gltf::json::validation::Checked::Valid;

use super::data::Data;
use super::file::item;
use super::hierarchy::{NodeState, unit};
use crate::io::error::{Result, refuse};

pub struct Animation {
    pub name: String,
    /// The time of the last key, in seconds.
    pub duration: f32,
    channels: Vec<Channel>,
}

struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    /// Rising, and not empty.
    times: Vec<f32>,
    /// `width` numbers a key; for a spline three times that: slope in, value, slope out.
    values: Vec<f32>,
    width: usize,
}

impl Animation {
    pub fn read(animation: &json::Animation, index: usize, data: &Data) -> Result<Self> {
        let name = animation.name.clone().filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("clip {}", index + 1));
        let channels = animation.channels.iter().map(|c| Channel::read(c, animation, data));
        let channels: Result<Vec<_>> = channels.filter_map(Result::transpose).collect();
        let channels =
            channels.map_err(|cause| cause.after(format_args!("in the clip `{name}`,")))?;
        let ends = channels.iter().map(|channel| channel.times[channel.times.len() - 1]);
        let duration = ends.fold(0.0, |latest, end| if end > latest { end } else { latest });
        Ok(Self { name, duration, channels })
    }

    pub fn apply(&self, time: f32, states: &mut [NodeState]) {
        let mut value = Vec::new();
        for channel in &self.channels {
            channel.sample(time, &mut value);
            let state = &mut states[channel.node];
            match channel.property {
                Property::Translation => state.translation = Vec3::from_slice(&value),
                Property::Rotation => state.rotation = unit([0, 1, 2, 3].map(|i| value[i])),
                Property::Scale => state.scale = Vec3::from_slice(&value),
                Property::MorphTargetWeights => state.weights.clone_from(&value),
            }
        }
    }
}

impl Channel {
    /// `None` for a channel without keys, or one that only an extension understands.
    fn read(
        channel: &json::animation::Channel,
        clip: &json::Animation,
        data: &Data,
    ) -> Result<Option<Self>> {
        let sampler = item(&clip.samplers, channel.sampler, "sampler")?;
        item(&data.file.root.nodes, channel.target.node, "node")?;
        let (Valid(property), Valid(interpolation)) = (channel.target.path, sampler.interpolation)
        else {
            return Ok(None);
        };
        let times = data.flat::<1>(sampler.input)?;
        if times.is_empty() {
            return Ok(None);
        }
        if !times.is_sorted() {
            return Err("the keys are not in order of time".into());
        }
        let rows = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let (values, width) = match property {
            Property::Translation | Property::Scale => (data.flat::<3>(sampler.output)?, Some(3)),
            Property::Rotation => (data.flat::<4>(sampler.output)?, Some(4)),
            Property::MorphTargetWeights => (data.flat::<1>(sampler.output)?, None),
        };
        let width = width.unwrap_or(values.len() / rows);
        if values.len() != rows * width {
            refuse!("{} key times do not match {} numbers", times.len(), values.len());
        }
        let node = channel.target.node.value();
        Ok(Some(Self { node, property, interpolation, times, values, width }))
    }

    fn sample(&self, time: f32, value: &mut Vec<f32>) {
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
        } else if self.property == Property::Rotation {
            let [from, to] = [from, to].map(|key| unit([0, 1, 2, 3].map(|i| key[i])));
            value.extend(from.slerp(to, t).to_array());
        } else {
            value.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * t));
        }
    }
}
