//! Reads meshes, their animation, curves and cameras from files, in the files' own units and axes.
//!
//! Memory follows the bytes that a file holds, never the counts that it claims. Nothing is fetched.

mod contents;
mod formats;
mod gltf;
mod mtl;
mod obj;
mod palette;
mod ply;
mod polygon;
mod rounding;
mod sequence;
mod stl;
mod svg;
mod usd;
mod words;

use std::borrow::Cow;
use std::sync::Arc;

use contents::Contents;
use formats::other_format;
use glam::Vec3;
use sequence::Sequence;

use self::gltf::Rig;
pub use self::gltf::{Camera, CameraTrack, Lens};
use super::usd::is_usd;
use super::{AssetError, AssetFile};
use crate::base::disk::{decode_text, extension};
use crate::base::extras::{self, Lacking};
use crate::base::problem::did_you_mean;
use crate::geometry::Mesh;
use crate::geometry::curves::{Curve, Strand};

/// A mesh, and whatever moves it.
pub struct Model {
    file: AssetFile,
    mesh: Mesh,
    motion: Motion,
}

enum Motion {
    None,
    Rig(Rig),
    Sequence(Sequence),
    Usd(Box<usd::Scene>),
}

/// One of a model's animations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    /// Among a rig's animations.
    index: usize,
    duration: f64,
    files_per_second: f64,
}

impl std::hash::Hash for Clip {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.index, [self.duration, self.files_per_second].map(f64::to_bits)).hash(state);
    }
}

impl Clip {
    /// In seconds; 0 for a model that does not move.
    pub fn duration(self) -> f64 {
        self.duration
    }
}

/// A model at one moment.
pub enum Pose {
    /// New positions for the vertices of [`Model::mesh`].
    Moved(Vec<Vec3>),
    /// A frame whose faces are not those of the first. Any velocities that it has are for each
    /// second of the clip.
    Replaced(Arc<Mesh>),
}

impl Model {
    /// Reads an OBJ, STL, PLY, glTF, GLB or USD file. A run of `#` in the name stands for the numbers
    /// of a sequence of files.
    pub fn open(file: impl Into<AssetFile>) -> Result<Self, AssetError> {
        Self::open_prim(file.into(), "")
    }

    /// The same for what lies at or below one prim of a USD file, unless that is empty.
    pub fn open_prim(file: AssetFile, prim: &str) -> Result<Self, AssetError> {
        if let Some(mesh) = file.stand_in().map(Mesh::rest_pose) {
            return Ok(Self { file, mesh, motion: Motion::None });
        }
        let (contents, motion) = match Sequence::find(&file, prim)? {
            Some(sequence) => (Contents::clone(&sequence.first), Motion::Sequence(sequence)),
            None if is_usd(&file) => {
                let (contents, scene) = usd::Scene::open(&file, prim)?;
                (contents, Motion::Usd(scene.into()))
            }
            None => {
                let (contents, rig) = formats::read_mesh(&file)?;
                (contents, rig.map_or(Motion::None, Motion::Rig))
            }
        };
        Ok(Self { mesh: contents.into_mesh(&file)?, file, motion })
    }

    /// Of materials and textures that the mesh does without.
    pub fn warnings(&self) -> Vec<AssetError> {
        self.file.warnings()
    }

    /// The stored vertices, with a glTF file's node transforms but no skin, morph or animation.
    /// For a sequence, its first file.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The vertices as a glTF file's skins and default morph weights put them while no clip
    /// plays. `None` if those of [`Self::mesh`] stay where they are.
    pub fn at_rest(&self) -> Option<Vec<Vec3>> {
        match &self.motion {
            Motion::Rig(rig) if rig.deforms_at_rest() => Some(rig.pose(None, 0.0)),
            _ => None,
        }
    }

    /// Whether it was in a format that says which axis is up, and so is upright already.
    pub fn is_upright(&self) -> bool {
        is_usd(&self.file)
    }

    /// Frames in a second, if it says.
    pub fn own_rate(&self) -> Option<f64> {
        if let Motion::Usd(scene) = &self.motion { Some(scene.rate()) } else { None }
    }

    pub fn clip_names(&self) -> Vec<&str> {
        match &self.motion {
            Motion::Rig(rig) => rig.animations.iter().map(|clip| clip.name.as_str()).collect(),
            Motion::None | Motion::Sequence(_) | Motion::Usd(_) => Vec::new(),
        }
    }

    /// The clip of this name, in any letter case. An empty name means the first clip, a
    /// sequence's only one, or standing still. Only a sequence heeds `files_per_second`.
    pub fn clip(&self, name: &str, files_per_second: f64) -> Result<Clip, AssetError> {
        let names = self.clip_names();
        let index = (name.is_empty().then_some(0))
            .or_else(|| names.iter().position(|&known| known == name))
            .or_else(|| names.iter().position(|known| known.eq_ignore_ascii_case(name)));
        let Some(index) = index else {
            let known = match names.as_slice() {
                [] => "it has no named clips, so leave the name empty".into(),
                names => format!("its clips are `{}`", names.join("`, `")),
            };
            let hint = did_you_mean(name, names.iter().copied());
            return Err(self.file.error(format!("it has no clip `{name}`: {known}{hint}")));
        };
        let duration = match &self.motion {
            Motion::None => 0.0,
            Motion::Rig(rig) => rig.animations.get(index).map_or(0.0, |clip| clip.duration.into()),
            Motion::Sequence(_) if !(files_per_second > 0.0 && files_per_second.is_finite()) => {
                let cause = format!("a sequence cannot play at {files_per_second} files a second");
                return Err(self.file.error(cause));
            }
            Motion::Sequence(sequence) => sequence.span() / files_per_second,
            Motion::Usd(scene) => scene.duration(),
        };
        Ok(Clip { index, duration, files_per_second })
    }

    /// The model `seconds` into a clip. Before its start and after its end it stands still.
    pub fn pose(&self, clip: Clip, seconds: f64) -> Result<Pose, AssetError> {
        let seconds = if seconds > 0.0 { seconds.min(clip.duration) } else { 0.0 };
        match &self.motion {
            Motion::None => Ok(Pose::Moved(self.mesh.positions().to_vec())),
            Motion::Rig(rig) => {
                Ok(Pose::Moved(rig.pose(rig.animations.get(clip.index), seconds as f32)))
            }
            Motion::Sequence(sequence) => sequence.pose(seconds * clip.files_per_second),
            Motion::Usd(scene) => scene.pose(&self.file, seconds),
        }
    }
}

/// The lines of an OBJ file or the outlines of an SVG file, in the file's order.
pub fn read_strands(file: impl Into<AssetFile>) -> Result<Vec<Strand>, AssetError> {
    let file = file.into();
    file.read(|bytes| {
        let strands = match extension(&file.path).as_str() {
            "obj" => strands_of(obj::read(&decode_text(bytes), obj::Wanted::Lines)?.lines),
            "svg" => svg::read(&svg_text(bytes)?)?,
            _ => return Err(other_format("curves from .obj and .svg")),
        };
        if strands.is_empty() { Err("it has no lines or paths".into()) } else { Ok(strands) }
    })
}

fn svg_text(bytes: &[u8]) -> Result<Cow<'_, str>, Lacking> {
    extras::need("SVG").map(|()| decode_text(bytes))
}

/// Whether a file shows text, whose letters [`read_strands`] leaves out.
pub struct ShowsText(pub bool);

pub fn shows_text(file: impl Into<AssetFile>) -> Result<ShowsText, AssetError> {
    let file = file.into();
    match extension(&file.path).as_str() {
        "svg" => file.read(|bytes| Ok(ShowsText(svg::shows_text(&svg_text(bytes)?)?))),
        _ => Ok(ShowsText(false)),
    }
}

/// Every strand of a file as one curve.
pub fn read_curve(file: impl Into<AssetFile>) -> Result<Curve, AssetError> {
    let file = file.into();
    Curve::new(read_strands(file.clone())?).map_err(|cause| file.error(cause))
}

/// Joins each line to the one before if it carries on from there: Blender writes a curve as one
/// line for each edge.
fn strands_of(lines: Vec<Vec<Vec3>>) -> Vec<Strand> {
    let mut joined: Vec<Vec<Vec3>> = Vec::new();
    for mut line in lines {
        match joined.last_mut() {
            Some(run) if run.last() == line.first() => run.append(&mut line),
            Some(run) if run.last() == line.last() => run.extend(line.iter().rev()),
            _ => joined.push(line),
        }
    }
    joined.iter().map(|points| Strand::through(points, 0.0, false)).collect()
}
