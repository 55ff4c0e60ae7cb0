//! Meshes, poses and pictures from a host's memory, which stand in for files.

use std::sync::Arc;

use floe_graph_core::base::Resource;
use floe_graph_core::base::hash::Digest;
use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::base::types::Type;
use floe_graph_core::document::Literal;
use floe_graph_core::geometry::image::Image;
use floe_graph_core::geometry::{Mesh, MeshData, MeshError};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Effect, Error};

/// A mesh as a host has it. Of the last three lists, each is empty or has a row for each position.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeshArrays<'a> {
    /// Of the vertices.
    pub positions: &'a [[f32; 3]],
    /// Anticlockwise, seen from outside.
    pub triangles: &'a [[u32; 3]],
    /// Without them, each face is shaded flat.
    pub normals: &'a [[f32; 3]],
    /// (0, 0) is a picture's bottom left corner.
    pub uvs: &'a [[f32; 2]],
    /// Linear light, with a straight alpha.
    pub colours: &'a [[f32; 4]],
}

/// What stands in for the file of one parameter.
#[derive(Clone)]
pub(super) struct Given {
    /// Of what was given, apart from any pose.
    pub digest: u64,
    /// A mesh as it was in the last frame, and as it is to be in the next.
    poses: Option<[Arc<Mesh>; 2]>,
}

/// The same in a saved state. Only a pose is saved whole.
#[derive(Deserialize, Serialize)]
pub(super) struct Noted {
    pub digest: u64,
    poses: Option<[Option<Vec<[f32; 3]>>; 2]>,
}

/// The path that a parameter has meanwhile.
pub(super) fn path_of(parameter: &str) -> String {
    format!("<{parameter}>")
}

impl Given {
    pub fn noted(&self) -> Noted {
        let posed = |mesh: &Arc<Mesh>| {
            let is_posed = !std::ptr::eq(mesh.positions(), mesh.rest_pose().positions());
            is_posed.then(|| bytemuck::cast_slice(mesh.positions()).to_vec())
        };
        Noted { digest: self.digest, poses: self.poses.as_ref().map(|it| it.each_ref().map(posed)) }
    }

    /// `None` unless the notes are of the same thing.
    pub fn as_noted(&self, Noted { digest, poses }: &Noted) -> Option<Self> {
        (*digest == self.digest).then_some(())?;
        let Some(([mesh, _], [last, next])) = self.poses.as_ref().zip(poses.as_ref()) else {
            return Some(self.clone());
        };
        let pose = |positions: &Option<Vec<[f32; 3]>>| match positions {
            Some(all) => mesh.deformed(vectors(all)).ok().map(Arc::new),
            None => Some(Arc::new(mesh.rest_pose())),
        };
        let shown = pose(last)?;
        let coming = if last == next { shown.clone() } else { pose(next)? };
        Some(Self { digest: *digest, poses: Some([shown, coming]) })
    }
}

fn vectors(rows: &[[f32; 3]]) -> Vec<Vec3> {
    bytemuck::cast_slice(rows).to_vec()
}

fn refusal(parameter: &str, why: impl std::fmt::Display) -> Error {
    Error::new(format!("parameter `{parameter}`: {why}"))
}

impl Effect {
    /// Uses a mesh in place of the file that a path parameter names. It is copied, and the graph is
    /// compiled again. On an error, nothing changes.
    pub fn set_mesh(&mut self, parameter: &str, mesh: MeshArrays) -> Result<(), Error> {
        let MeshArrays { positions, triangles, normals, uvs, colours } = mesh;
        let shading = [normals.as_flattened(), uvs.as_flattened(), colours.as_flattened()];
        if !shading.iter().all(|all| all.iter().all(|number| number.is_finite())) {
            return Err(refusal(parameter, "a normal, a UV or a colour is not a finite number"));
        }
        let mut digest = Digest::default();
        digest.bytes(bytemuck::cast_slice(triangles));
        for all in shading.into_iter().chain([positions.as_flattened()]) {
            digest.bytes(bytemuck::cast_slice(all));
        }
        let mesh = Mesh::new(MeshData {
            positions: vectors(positions),
            triangles: triangles.to_vec(),
            normals: vectors(normals),
            uvs: uvs.iter().map(|&uv| uv.into()).collect(),
            colours: colours.iter().map(|&rgba| rgba.into()).collect(),
        });
        let mesh = Arc::new(mesh.map_err(|why| refusal(parameter, why))?);
        let given = Given { digest: digest.finish(), poses: Some([mesh.clone(), mesh.clone()]) };
        self.stand_in(parameter, Resource::shared(mesh), given)
    }

    /// The same for a picture: four bytes to a pixel, sRGB with a straight alpha, top row first.
    pub fn set_image(&mut self, parameter: &str, size: [u32; 2], rgba: &[u8]) -> Result<(), Error> {
        let image = Image::from_srgb8(size, rgba).map_err(|why| refusal(parameter, why))?;
        let mut digest = Digest::default();
        digest.word(size[0].into());
        digest.bytes(rgba);
        let given = Given { digest: digest.finish(), poses: None };
        self.stand_in(parameter, Resource::new(image), given)
    }

    /// Moves the vertices of a mesh of [`Self::set_mesh`], as a game's skinning does. They go there
    /// during the next frame, so they push and carry particles. Nothing is compiled.
    pub fn set_pose(&mut self, parameter: &str, positions: &[[f32; 3]]) -> Result<(), Error> {
        let poses = self.given.get_mut(parameter).and_then(|given| given.poses.as_mut());
        let [_, next] = poses.ok_or_else(|| refusal(parameter, "give it a mesh before a pose"))?;
        let posed = next.deformed(vectors(positions)).map_err(|why| refusal(parameter, why))?;
        *next = Arc::new(posed);
        Ok(())
    }

    fn stand_in(&mut self, name: &str, thing: Resource, given: Given) -> Result<(), Error> {
        let all = &self.document.parameters;
        let ty = all.get(name).map(|parameter| parameter.ty).ok_or_else(|| {
            let hint = did_you_mean(name, all.keys().map(String::as_str));
            Error::new(format!("there is no parameter `{name}`{hint}"))
        })?;
        if ty != Type::Path {
            return Err(refusal(name, format!("it is {ty}, and only a path can be stood in for")));
        }
        let (path, was_given) = (path_of(name), self.given.contains_key(name));
        let assets = self.assets.with_stand_in(&path, thing);
        let assets = std::mem::replace(&mut self.assets, assets);
        let outcome = if was_given { self.compile() } else { self.set(name, Literal::from(path)) };
        match outcome {
            Ok(()) => drop(self.given.insert(name.into(), given)),
            Err(_) => self.assets = assets,
        }
        outcome
    }

    /// Hands the simulation each mesh as it is to be at the end of the next frame.
    pub(super) fn pose_meshes(&mut self) {
        let (seconds, is_first) = ((1.0 / self.fps()) as f32, self.frame() == 0);
        for (name, given) in &mut self.given {
            let Some([last, next]) = &mut given.poses else { continue };
            let moving = || -> Result<Mesh, MeshError> {
                next.deformed(next.positions().to_vec())?.moving_from(last.positions(), seconds)
            };
            let moving =
                (!is_first && next.has_moved_since(last)).then(moving).and_then(Result::ok);
            self.simulation.supply(&path_of(name), moving.map_or_else(|| next.clone(), Arc::new));
            *last = next.clone();
        }
    }
}
