//! How a character walks, measured from its clips: a foot on the ground moves backwards at the speed
//! at which the character is meant to go.

use std::sync::OnceLock;

use floe_graph_core::base::disk::extension;
use floe_graph_core::geometry::Bounds;
use floe_graph_core::io::import::{Clip, Model, Pose};
use floe_graph_core::io::{AssetError, AssetFile};
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::prelude::*;

/// The moments of a clip that are looked at.
const MOMENTS: u32 = 48;
/// A vertex is on the ground within this share of the character's height.
const SOLE: f32 = 0.015;
/// A stride shorter than this share of its size is a shuffle on the spot.
const SHUFFLE: f32 = 0.05;

/// A model, and what has been measured of its clips.
pub struct Character {
    pub model: Model,
    strides: Vec<OnceLock<Vec2>>,
}

impl Character {
    pub fn open(file: AssetFile) -> Result<Self, AssetError> {
        let model = Model::open(file)?;
        Ok(Self { strides: vec![OnceLock::new(); model.clip_names().len()], model })
    }

    /// The way along X and Z that one round of a named clip is meant to take it, or 0.
    pub fn stride(&self, clip: Clip) -> Vec2 {
        let same = |name: &&str| self.model.clip(name, 1.0).is_ok_and(|other| other == clip);
        let index = self.model.clip_names().iter().position(same);
        let measure = || self.measure(clip).unwrap_or_default();
        index.map_or(Vec2::ZERO, |index| *self.strides[index].get_or_init(measure))
    }

    /// The axis along which it goes in the first clip that goes anywhere, of `played` or else of its
    /// others. Failing that a glTF file faces +Z, if the cloud has an orientation to follow.
    pub fn forward(&self, cx: &NodeContext, path: &str, played: &[Clip]) -> Vec3 {
        let others =
            self.model.clip_names().into_iter().filter_map(|it| self.model.clip(it, 1.0).ok());
        let mut strides = played.iter().copied().chain(others).map(|clip| self.stride(clip));
        let is_gltf = ["gltf", "glb"].contains(&extension(path.as_ref()).as_str());
        match strides.find(|&way| way != Vec2::ZERO) {
            Some(way) if way.x.abs() > way.y.abs() => Vec3::X * way.x.signum(),
            Some(way) => Vec3::Z * way.y.signum(),
            None if is_gltf && attributes::names(cx).any(|name| name == "orientation") => Vec3::Z,
            None => Vec3::X,
        }
    }

    /// The median is not misled by a foot that is just landing or lifting, or by a dragging tail.
    fn measure(&self, clip: Clip) -> Option<Vec2> {
        let pose = |at: u32| match self
            .model
            .pose(clip, clip.duration() * f64::from(at) / f64::from(MOMENTS))
        {
            Ok(Pose::Moved(positions)) => Some(positions),
            _ => None,
        };
        let boxes = (0..MOMENTS).map(|at| pose(at).map(Bounds::of));
        let bounds = boxes.collect::<Option<Vec<_>>>()?.into_iter().reduce(Bounds::union)?;
        let ground = bounds.min.y + SOLE * bounds.size().y;
        let (mut before, mut steps) = (pose(0)?, Vec::new());
        for at in 1..=MOMENTS {
            let now = pose(at)?;
            let planted = before.iter().zip(&now).filter(|(a, b)| a.y.max(b.y) <= ground);
            steps.extend(median(planted.map(|(&before, &now)| (before - now).xz()).collect()));
            before = now;
        }
        let stride = median(steps)? * MOMENTS as f32;
        Some(stride).filter(|it| it.length() > SHUFFLE * bounds.size().max_element())
    }
}

fn median(mut all: Vec<Vec2>) -> Option<Vec2> {
    let middle = all.len().checked_sub(1)? / 2;
    let mut along = |axis: usize| {
        all.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
    };
    Some(Vec2::new(along(0), along(1)))
}

/// One clip of a character of size 1.
#[derive(Clone, Copy)]
pub struct Gait {
    pub stride: f32,
    /// Rounds in a second.
    pub rate: f32,
}

impl Gait {
    pub fn speed(self) -> f32 {
        self.stride * self.rate
    }
}

/// Of gaits that go ever faster: the blend that suits a speed, and the rounds in a second that
/// keep its feet from sliding.
pub fn suit(gaits: &[Gait], speed: Scalar) -> (Scalar, Scalar) {
    let (mut blend, mut stride) = (Scalar::from(0.0), Scalar::from(gaits[0].stride));
    for pair in gaits.windows(2) {
        let (slow, fast) = (pair[0].speed(), pair[1].speed());
        let share = ((speed - slow) / (fast - slow)).clamp(0.0, 1.0);
        // From standing, steps grow longer and quicker alike.
        let share = if slow == 0.0 { share.sqrt() } else { share };
        blend = blend + share;
        stride = stride + share * (pair[1].stride - pair[0].stride);
    }
    let at_rest = if gaits[0].stride == 0.0 { gaits[0].rate } else { 0.0 };
    (blend, speed.over(stride).max((1.0 - blend.min(1.0)) * at_rest))
}
