//! Reads a glTF or GLB file's default scene as one mesh, and poses it.

mod animation;
mod buffers;
mod camera;
mod data;
mod draco;
mod file;
mod hierarchy;
mod instances;
mod keys;
mod material;
mod meshopt;
mod primitive;
mod textures;

use std::sync::Arc;

pub use animation::Animation;
use buffers::Buffers;
pub use camera::{Camera, CameraTrack, Lens};
use data::Data;
use file::{File, item};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use gltf::json;
use hierarchy::Hierarchy;
use instances::Instance;
use material::Material;
use primitive::Primitive;
use rustc_hash::FxHashMap;
use textures::Textures;

use super::Contents;
use super::palette::Palette;
use crate::geometry::Mesh;
use crate::io::AssetFile;
use crate::io::error::{ReadError, Result, refuse};

/// A scene, with all that can move it.
pub struct Rig {
    hierarchy: Hierarchy,
    parts: Vec<Part>,
    /// For each skin, its joints' nodes and inverse bind matrices.
    skins: Vec<Vec<(usize, Affine3A)>>,
    pub animations: Vec<Animation>,
    palette: Palette,
}

/// One use of a primitive.
struct Part {
    primitive: Arc<Primitive>,
    node: usize,
    skin: Option<usize>,
    instance: Option<Instance>,
}

impl Part {
    /// From the primitive to the world, given where the nodes lie.
    fn transform(&self, world: &[Affine3A]) -> Affine3A {
        self.instance.map_or(world[self.node], |instance| world[self.node] * instance.transform)
    }
}

impl Rig {
    /// Any buffers and pictures that the file keeps apart lie beside `origin`.
    pub fn read(bytes: &[u8], origin: &AssetFile) -> Result<Self> {
        let mut file = file::parse(bytes)?;
        let mut buffers = Buffers::load(&mut file, origin)?;
        meshopt::unpack(&mut file, &mut buffers).map_err(ReadError::new)?;
        draco::unpack(&mut file, &mut buffers).map_err(ReadError::new)?;
        let (root, hierarchy) = (&file.root, Hierarchy::new(&file)?);
        let data = Data::new(&file, buffers);
        let skins = root.skins.iter().map(|skin| read_skin(skin, &data));
        let skins = skins.collect::<Result<Vec<_>, _>>()?;
        let parts = read_parts(&hierarchy, &data)?;
        let animations = root.animations.iter().enumerate();
        let animations = animations.map(|(index, clip)| Animation::read(clip, index, &data));
        let animations = animations.collect::<Result<_, _>>()?;
        let palette = read_palette(&parts, &data, origin);
        Ok(Self { hierarchy, parts, skins, animations, palette })
    }

    /// The stored vertices with the nodes' transforms: no skin, morph or animation.
    pub fn contents(&self) -> Contents {
        let world = self.hierarchy.place(&self.hierarchy.rest);
        let any_uvs = self.parts.iter().any(|part| !part.primitive.mesh.uvs.is_empty());
        let any_colours = self.parts.iter().any(|part| {
            !part.primitive.mesh.colours.is_empty()
                || part.instance.is_some_and(|instance| instance.tint != Vec4::ONE)
        });
        let all_normals = self.parts.iter().all(|part| !part.primitive.mesh.normals.is_empty());
        let mut all = Contents { palette: self.palette.clone(), ..Contents::default() };
        for part @ Part { primitive, instance, .. } in &self.parts {
            let mesh = &primitive.mesh;
            let (first, world) = (all.positions.len() as u32, part.transform(&world));
            all.positions.extend(mesh.positions.iter().map(|&p| world.transform_point3(p)));
            let mirrored = world.matrix3.determinant() < 0.0;
            let facing = |&[a, b, c]: &[u32; 3]| if mirrored { [a, c, b] } else { [a, b, c] };
            all.triangles.extend(mesh.triangles.iter().map(|t| facing(t).map(|i| first + i)));
            if all_normals {
                let turn = world.matrix3.inverse().transpose();
                all.normals.extend(mesh.normals.iter().map(|&normal| turn * normal));
            }
            if any_uvs {
                all.uvs.extend(&mesh.uvs);
                all.uvs.resize(all.positions.len(), Vec2::ZERO);
            }
            if any_colours {
                all.colours.extend(&mesh.colours);
                all.colours.resize(all.positions.len(), Vec4::ONE);
                let tint = instance.map_or(Vec4::ONE, |instance| instance.tint);
                all.colours[first as usize..].iter_mut().for_each(|colour| *colour *= tint);
            }
        }
        all.faces.bytes(bytemuck::cast_slice(&all.triangles));
        all
    }

    /// Whether a skin or a morph target moves the stored vertices even with no animation.
    pub fn deforms_at_rest(&self) -> bool {
        let is_morphed = |node: usize| self.hierarchy.rest[node].weights.iter().any(|&w| w != 0.0);
        self.parts.iter().any(|part| part.skin.is_some() || is_morphed(part.node))
    }

    /// The vertices of [`Self::contents`], morphed and skinned, at a time in an animation or
    /// with the nodes at rest.
    pub fn pose(&self, animation: Option<&Animation>, seconds: f32) -> Vec<Vec3> {
        let mut states = self.hierarchy.rest.clone();
        if let Some(animation) = animation {
            animation.apply(seconds, &mut states);
        }
        let world = self.hierarchy.place(&states);
        let bind = |&(node, inverse_bind): &(usize, Affine3A)| world[node] * inverse_bind;
        let joints: Vec<Vec<_>> =
            self.skins.iter().map(|skin| skin.iter().map(bind).collect()).collect();
        let count = self.parts.iter().map(|part| part.primitive.mesh.positions.len()).sum();
        let mut all = Vec::with_capacity(count);
        for part @ Part { primitive, node, skin, .. } in &self.parts {
            let first = all.len();
            all.extend(&primitive.mesh.positions);
            let (positions, world) = (&mut all[first..], part.transform(&world));
            primitive.morph(&states[*node].weights, positions);
            match skin {
                Some(skin) => primitive.skin(&joints[*skin], world, positions),
                None => positions.iter_mut().for_each(|p| *p = world.transform_point3(*p)),
            }
        }
        all
    }
}

fn read_skin(skin: &json::Skin, data: &Data) -> Result<Vec<(usize, Affine3A)>> {
    let matrices = skin.inverse_bind_matrices.map(|matrices| data.vectors::<16>(matrices));
    let matrices = matrices.transpose()?.unwrap_or_default();
    let joint = |(index, &node): (usize, &json::Index<json::Node>)| {
        item(&data.file.root.nodes, node, "node")?;
        let matrix = matrices.get(index).map_or(Mat4::IDENTITY, Mat4::from_cols_array);
        Ok((node.value(), Affine3A::from_mat4(matrix)))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// The materials that the parts use, in that order.
fn read_palette(parts: &[Part], data: &Data, origin: &AssetFile) -> Palette {
    let mut palette = Palette::default();
    if parts.iter().all(|part| part.primitive.material.is_none()) {
        return palette;
    }
    let (mut textures, mut numbers) = (Textures::new(data, origin), FxHashMap::default());
    let mut indices = Vec::new();
    for Primitive { material, mesh, .. } in parts.iter().map(|part| &*part.primitive) {
        let number = *numbers.entry(material).or_insert_with(|| {
            let material = Material::of(*material, data.file);
            palette.recipes.push(material.recipe(&mut textures, origin));
            palette.recipes.len() as u32 - 1
        });
        indices.extend(std::iter::repeat_n(number, mesh.triangles.len()));
    }
    Palette { indices: indices.into(), ..palette }
}

/// Reads each mesh once, however many nodes show it.
fn read_parts(hierarchy: &Hierarchy, data: &Data) -> Result<Vec<Part>> {
    let File { root, json, .. } = data.file;
    let mut meshes: Vec<Option<Vec<Arc<Primitive>>>> = vec![None; root.meshes.len()];
    let (mut parts, mut vertices, mut triangles) = (Vec::new(), 0, 0);
    for &node in hierarchy.shown.iter().filter(|&&node| !hierarchy.is_hidden[node]) {
        let json::Node { mesh: Some(index), skin, .. } = root.nodes[node] else { continue };
        let mesh = item(&root.meshes, index, "mesh")?;
        let name = mesh.name.as_ref().map_or(index.value().to_string(), |name| format!("`{name}`"));
        let in_mesh = |cause: ReadError| cause.after(format_args!("in mesh {name},"));
        if meshes[index.value()].is_none() {
            let mut primitives = Vec::new();
            for primitive in &mesh.primitives {
                let read = Primitive::read(primitive, data).map_err(in_mesh)?;
                primitives.extend(read.filter(|it| !it.mesh.triangles.is_empty()).map(Arc::new));
            }
            meshes[index.value()] = Some(primitives);
        }
        let instances = instances::read(&json["nodes"][node], data).map_err(in_mesh)?;
        let joints = skin.map(|skin| item(&root.skins, skin, "skin")).transpose()?;
        let count = joints.map_or(usize::MAX, |skin| skin.joints.len());
        for primitive in meshes[index.value()].iter().flatten() {
            if let Some(last) = primitive.last_joint.filter(|&last| last as usize >= count) {
                refuse!("in mesh {name}, joint {last} is used, but there are {count}");
            }
            let add =
                |sum: usize, each: usize| sum.saturating_add(each.saturating_mul(instances.len()));
            vertices = add(vertices, primitive.mesh.positions.len());
            triangles = add(triangles, primitive.mesh.triangles.len());
            Mesh::check_size(triangles, vertices).map_err(ReadError::new)?;
            let skin = skin.map(|skin| skin.value());
            let part = |&instance| Part { primitive: primitive.clone(), node, skin, instance };
            parts.extend(instances.iter().map(part));
        }
    }
    Ok(parts)
}
