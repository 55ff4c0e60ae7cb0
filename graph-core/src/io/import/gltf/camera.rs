//! A glTF file's cameras, and what moves them.

use glam::{Affine3A, Mat3, Quat, Vec3};
use gltf::json::{self, Index};
use serde::Deserialize;

use super::animation::Channel;
use super::buffers::Buffers;
use super::data::Data;
use super::file::{File, item, parse, pointer};
use super::hierarchy::Hierarchy;
use super::keys::{Keys, Kind};
use super::meshopt;
use crate::base::problem::hint;
use crate::io::error::{ReadError, Result, refuse};
use crate::io::{AssetError, AssetFile};

/// Where a file's camera stands at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    /// The camera looks down its own -Z, with +Y up.
    pub rotation: Quat,
    pub lens: Lens,
    /// It sees nothing nearer than this along its -Z. At least 0.
    pub near: f32,
    /// Nor anything further than this, which is above `near` and may be infinite.
    pub far: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// In radians.
    Perspective { vertical_fov: f32 },
    /// In the scene's units.
    Orthographic { height: f32 },
}

/// The cameras of a glTF or GLB file's default scene, at any time.
///
/// All of the file's animations play at once, since Blender writes one for each object. Where two
/// key the same thing, the first wins.
pub struct CameraTrack {
    file: AssetFile,
    hierarchy: Hierarchy,
    /// Not empty.
    mounts: Vec<Mount>,
    /// Those that move a camera or a node above one, from the last to the first.
    channels: Vec<Channel>,
    /// Likewise, those of a part of a lens, with its index.
    zooms: Vec<(usize, Setting, Keys)>,
}

/// A node that has a camera.
struct Mount {
    name: String,
    node: usize,
    /// Among the file's cameras.
    index: usize,
    camera: json::Camera,
}

#[derive(Clone, Copy)]
enum Setting {
    /// The field of view, or half the height.
    Extent,
    Near,
    Far,
}

impl CameraTrack {
    pub fn open(file: impl Into<AssetFile>) -> Result<Self, AssetError> {
        let file = file.into();
        file.read(|bytes| Self::read(parse(bytes)?, &file))
    }

    fn read(mut file: File, origin: &AssetFile) -> Result<Self> {
        let (root, hierarchy) = (&file.root, Hierarchy::new(&file)?);
        let mut mounts = Vec::new();
        for &node in &hierarchy.shown {
            let Some(index) = root.nodes[node].camera else { continue };
            let camera = item(&root.cameras, index, "camera")?.clone();
            let names = [root.nodes[node].name.clone(), camera.name.clone()];
            let name = names.into_iter().flatten().find(|name| !name.is_empty());
            let name = name.unwrap_or_else(|| format!("camera {}", mounts.len() + 1));
            mounts.push(Mount { name, node, index: index.value(), camera });
        }
        if mounts.is_empty() {
            refuse!("it has no camera; export it with cameras included");
        }
        let carries = hierarchy.above(mounts.iter().map(|mount| mount.node));
        let (mut moves, mut zooms) = (Vec::new(), Vec::new());
        for (at, clip) in root.animations.iter().enumerate().rev() {
            let is_wanted =
                |it: &&json::animation::Channel| carries.get(it.target.node.value()) == Some(&true);
            moves.extend(clip.channels.iter().filter(is_wanted).map(|it| (at, it.clone())));
            let others = file.json["animations"][at]["others"].as_array().into_iter().flatten();
            zooms.extend(others.filter_map(|channel| {
                let sampler = Index::deserialize(&channel["sampler"]).ok()?;
                Some((at, sampler, lens_part(pointer(channel)?)?))
            }));
        }
        let mut track = Self {
            file: origin.clone(),
            hierarchy,
            mounts,
            channels: Vec::new(),
            zooms: Vec::new(),
        };
        // A camera that stands still needs none of the file's buffers.
        if moves.is_empty() && zooms.is_empty() {
            return Ok(track);
        }
        let mut buffers = Buffers::load(&mut file, origin)?;
        meshopt::unpack(&mut file, &mut buffers).map_err(ReadError::new)?;
        let (clips, data) = (&file.root.animations, Data::new(&file, buffers));
        let named = |cause: ReadError| cause.after("in a camera's animation,");
        for (at, channel) in moves {
            track.channels.extend(Channel::read(&channel, &clips[at], &data).map_err(named)?);
        }
        for (at, sampler, (index, setting)) in zooms {
            let sampler = item(&clips[at].samplers, sampler, "sampler");
            let keys = sampler.and_then(|it| Keys::read(it, Kind::Number, &data)).map_err(named)?;
            track.zooms.extend(keys.map(|keys| (index, setting, keys)));
        }
        Ok(track)
    }

    /// Those of the cameras' nodes, which Blender calls objects. There is at least one.
    pub fn names(&self) -> Vec<&str> {
        self.mounts.iter().map(|mount| mount.name.as_str()).collect()
    }

    /// Whether any camera's place or lens has keys.
    pub fn is_animated(&self) -> bool {
        !self.channels.is_empty() || !self.zooms.is_empty()
    }

    /// The camera of this name, in any letter case; an empty name means the first. It stands still
    /// before its first key and after its last.
    pub fn at(&self, name: &str, seconds: f64) -> Result<Camera, AssetError> {
        let mount = self.mount(name)?;
        let (mut states, mut value) = (self.hierarchy.rest.clone(), Vec::new());
        for channel in &self.channels {
            channel.apply(seconds as f32, &mut states, &mut value);
        }
        let mut keyed = [None; 3];
        for (_, setting, keys) in self.zooms.iter().filter(|zoom| zoom.0 == mount.index) {
            keys.sample(seconds as f32, &mut value);
            keyed[*setting as usize] = Some(value[0]);
        }
        let when = if self.is_animated() { format!(" at {seconds:.3} s") } else { String::new() };
        placed(&mount.camera, keyed, self.hierarchy.place(&states)[mount.node])
            .map_err(|cause| self.file.error(format_args!("{cause}{when}")))
    }

    fn mount(&self, name: &str) -> Result<&Mount, AssetError> {
        let find = |is_it: &dyn Fn(&Mount) -> bool| self.mounts.iter().find(|mount| is_it(mount));
        let found = find(&|mount| name.is_empty() || mount.name == name)
            .or_else(|| find(&|mount| mount.name.eq_ignore_ascii_case(name)))
            .or_else(|| find(&|mount| mount.camera.name.as_deref() == Some(name)));
        found.ok_or_else(|| {
            let hint = hint(name, "its cameras are", self.names().into_iter());
            self.file.error(format_args!("it has no camera `{name}`{hint}"))
        })
    }
}

/// The camera, and the part of it, that an animation's pointer names.
fn lens_part(pointer: &str) -> Option<(usize, Setting)> {
    let (index, part) = pointer.strip_prefix("/cameras/")?.split_once('/')?;
    let setting = match part.split_once('/')?.1 {
        "yfov" | "ymag" => Setting::Extent,
        "znear" => Setting::Near,
        "zfar" => Setting::Far,
        _ => return None,
    };
    Some((index.parse().ok()?, setting))
}

/// `keyed` has each [`Setting`] that an animation gives.
fn placed(camera: &json::Camera, keyed: [Option<f32>; 3], world: Affine3A) -> Result<Camera> {
    let [extent, near, far] = keyed;
    let (lens, own_near, own_far) = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _)
            if let vertical_fov = extent.unwrap_or(lens.yfov)
                && vertical_fov > 0.0
                && vertical_fov < std::f32::consts::PI =>
        {
            (Lens::Perspective { vertical_fov }, lens.znear, lens.zfar.unwrap_or(f32::INFINITY))
        }
        (_, Some(lens))
            if let half = extent.unwrap_or(lens.ymag)
                && half.is_normal() =>
        {
            (Lens::Orthographic { height: 2.0 * half.abs() }, lens.znear, lens.zfar)
        }
        _ => return Err("its camera has no usable lens".into()),
    };
    let (near, far) = (near.unwrap_or(own_near), far.unwrap_or(own_far));
    if !(0.0..far).contains(&near) {
        refuse!("its camera sees from {near} to {far}, which leaves nothing in view");
    }
    // A parent may scale or shear the camera, which glTF says to ignore.
    let back = world.transform_vector3(Vec3::Z).normalize();
    let right = world.transform_vector3(Vec3::Y).cross(back).normalize();
    let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
    let position = Vec3::from(world.translation);
    if !rotation.is_finite() || !position.is_finite() {
        return Err("its camera is scaled to nothing, or is infinitely far away".into());
    }
    Ok(Camera { position, rotation, lens, near, far })
}
