//! A glTF file's clips: keys that move, turn, scale and morph its nodes.

use glam::Vec3;
use gltf::json;
use gltf::json::animation::Property;
use gltf::json::validation::Checked::Valid;

use super::data::Data;
use super::file::item;
use super::hierarchy::{NodeState, unit};
use super::keys::{Keys, Kind};
use crate::io::error::Result;

pub struct Animation {
    pub name: String,
    /// The time of the last key, in seconds.
    pub duration: f32,
    channels: Vec<Channel>,
}

pub struct Channel {
    node: usize,
    property: Property,
    keys: Keys,
}

impl Animation {
    pub fn read(animation: &json::Animation, index: usize, data: &Data) -> Result<Self> {
        let name = animation.name.clone().filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("clip {}", index + 1));
        let channels = animation.channels.iter().map(|c| Channel::read(c, animation, data));
        let channels: Result<Vec<_>> = channels.filter_map(Result::transpose).collect();
        let channels =
            channels.map_err(|cause| cause.after(format_args!("in the clip `{name}`,")))?;
        let ends = channels.iter().map(|channel| channel.keys.end());
        let duration = ends.fold(0.0, |latest, end| if end > latest { end } else { latest });
        Ok(Self { name, duration, channels })
    }

    pub fn apply(&self, time: f32, states: &mut [NodeState]) {
        let mut value = Vec::new();
        self.channels.iter().for_each(|channel| channel.apply(time, states, &mut value));
    }
}

impl Channel {
    /// `None` for a channel without keys, or one that only an extension understands.
    pub fn read(
        channel: &json::animation::Channel,
        clip: &json::Animation,
        data: &Data,
    ) -> Result<Option<Self>> {
        let sampler = item(&clip.samplers, channel.sampler, "sampler")?;
        item(&data.file.root.nodes, channel.target.node, "node")?;
        let Valid(property) = channel.target.path else { return Ok(None) };
        let kind = match property {
            Property::Translation | Property::Scale => Kind::Vector,
            Property::Rotation => Kind::Rotation,
            Property::MorphTargetWeights => Kind::Weights,
        };
        let node = channel.target.node.value();
        Ok(Keys::read(sampler, kind, data)?.map(|keys| Self { node, property, keys }))
    }

    /// `value` is room to work in.
    pub fn apply(&self, time: f32, states: &mut [NodeState], value: &mut Vec<f32>) {
        self.keys.sample(time, value);
        let state = &mut states[self.node];
        match self.property {
            Property::Translation => state.translation = Vec3::from_slice(value),
            Property::Rotation => state.rotation = unit([0, 1, 2, 3].map(|i| value[i])),
            Property::Scale => state.scale = Vec3::from_slice(value),
            Property::MorphTargetWeights => state.weights.clone_from(value),
        }
    }
}
