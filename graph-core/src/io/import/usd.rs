//! The meshes of a USD file as one, with their animation.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::polygon::Triangulator;
use super::{Contents, Pose};
use crate::base::extras;
use crate::geometry::Mesh;
use crate::io::error::{ReadError, Result};
use crate::io::sequence::snapped;
use crate::io::usd::{Faces, Meshes, Shape, Stage};
use crate::io::{AssetError, AssetFile};

pub struct Scene {
    meshes: Meshes,
    /// Of the first frame: its shapes' topologies, and [`Contents::copies`].
    topologies: Vec<u64>,
    copies: Vec<u32>,
}

impl Scene {
    /// With its first frame. An empty `prim` stands for all that shows.
    pub fn open(file: &AssetFile, prim: &str) -> Result<(Contents, Self), AssetError> {
        let open = || {
            let meshes = Meshes::new(Stage::open(file)?, prim)?;
            let shapes = meshes.at(0.0)?;
            let first = contents(&meshes, &shapes)?;
            let topologies = shapes.iter().map(|shape| shape.topology).collect();
            let copies = first.copies.clone();
            Ok((first, Self { meshes, topologies, copies }))
        };
        open().map_err(|cause| file.blame(cause))
    }

    /// Frames in a second.
    pub fn rate(&self) -> f64 {
        self.meshes.stage.rate()
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.meshes.span() / self.rate()
    }

    pub fn pose(&self, file: &AssetFile, seconds: f64) -> Result<Pose, AssetError> {
        let blame = |cause| file.blame(cause);
        extras::need("USD").map_err(|why| file.error(why))?;
        let shapes = self.meshes.at(snapped(seconds * self.rate())).map_err(blame)?;
        let with_copies = |mut all: Vec<Vec3>, copies: &[u32]| {
            copies.iter().for_each(|&original| all.push(all[original as usize]));
            all
        };
        let positions = Vec::from_iter(shapes.iter().flat_map(|it| &it.positions).copied());
        let like_first = shapes.iter().map(|shape| &shape.topology).eq(&self.topologies);
        if like_first && !self.meshes.is_repainted() && !positions.is_empty() {
            return Ok(Pose::Moved(with_copies(positions, &self.copies)));
        }
        let contents = contents(&self.meshes, &shapes).map_err(blame)?;
        let copies = contents.copies.clone();
        let mesh = contents.into_mesh(file)?;
        // Where faces change, only the file can say how they move.
        let before = shapes.iter().flat_map(|shape| {
            let velocities = shape.velocities.iter().chain(std::iter::repeat(&Vec3::ZERO));
            shape.positions.iter().zip(velocities).map(|(&now, &velocity)| now - velocity)
        });
        let before = with_copies(before.collect(), &copies);
        let moves = before.len() == mesh.positions().len() && before != mesh.positions();
        let mesh = if moves { mesh.moving_from(&before, 1.0) } else { Ok(mesh) };
        mesh.map(Arc::new).map(Pose::Replaced).map_err(|cause| file.error(cause))
    }
}

/// What a corner has beside its position.
type Look = (Vec3, Vec2, Vec4);

fn contents(meshes: &Meshes, shapes: &[Shape]) -> Result<Contents> {
    let all = shapes.iter().map(|shape| meshes.faces(shape)).collect::<Result<Vec<_>>>()?;
    let positions = Vec::from_iter(shapes.iter().flat_map(|shape| &shape.positions).copied());
    let corners = all.iter().map(|faces| faces.corners.len()).sum::<usize>();
    Mesh::check_size(corners / 3, positions.len()).map_err(ReadError::new)?;
    let has = |look: usize| all.iter().any(|faces| faces.looks[look].is_some());
    let (has_normals, has_uvs, has_colours) = (has(0), has(1), has(2) || has(3));

    // A point takes the look of its first corner, and is copied for each other look.
    let mut looks: Vec<Option<Look>> = vec![None; positions.len()];
    let mut contents = Contents { positions, ..Contents::default() };
    let (mut copies, mut triangulator) = (FxHashMap::default(), Triangulator::default());
    let (mut first, mut vertices) = (0, Vec::new());
    for (shape, faces) in shapes.iter().zip(&all) {
        for (face, range) in &faces.faces {
            let corners = &faces.corners[range.clone()];
            let flat = if has_normals { flat_normal(shape, corners) } else { Vec3::ZERO };
            vertices.clear();
            vertices.extend(corners.iter().map(|&corner| {
                let (point, look) = (first + corner.1, look_of(faces, *face, corner, flat));
                if *looks[point as usize].get_or_insert(look) == look {
                    return point;
                }
                let parts = (look.0.to_array(), look.1.to_array(), look.2.to_array());
                let bits = (
                    parts.0.map(f32::to_bits),
                    parts.1.map(f32::to_bits),
                    parts.2.map(f32::to_bits),
                );
                *copies.entry((point, bits)).or_insert_with(|| {
                    contents.positions.push(contents.positions[point as usize]);
                    contents.copies.push(point);
                    looks.push(Some(look));
                    looks.len() as u32 - 1
                })
            }));
            contents.note_face(corners.iter().map(|corner| (first + corner.1) as usize));
            triangulator.cut(&vertices, &mut contents)?;
        }
        first += shape.positions.len() as u32;
    }
    if contents.triangles.is_empty() {
        return Ok(Contents::nothing());
    }
    let looks = |has: bool| looks.iter().filter(move |_| has).map(|look| look.unwrap_or_default());
    contents.normals = looks(has_normals).map(|look| look.0).collect();
    contents.uvs = looks(has_uvs).map(|look| look.1).collect();
    contents.colours = looks(has_colours).map(|look| look.2).collect();
    Ok(contents)
}

fn look_of(faces: &Faces, face: usize, corner: (usize, u32), flat: Vec3) -> Look {
    let [normal, uv, colour, opacity] = faces.looks.each_ref().map(|look| {
        let parts = look.as_ref()?.at(face, corner);
        Some(Vec4::from([0, 1, 2, 3].map(|at| parts.get(at).map_or(1.0, |&part| part as f32))))
    });
    let colour = colour.unwrap_or(Vec4::ONE);
    let colour = opacity.map_or(colour, |opacity| colour.with_w(opacity.x));
    (normal.map_or(flat, Vec4::truncate), uv.unwrap_or_default().truncate().truncate(), colour)
}

/// For a shape with no normals among others that have them.
fn flat_normal(shape: &Shape, corners: &[(usize, u32)]) -> Vec3 {
    let at = |corner: (usize, u32)| shape.positions[corner.1 as usize];
    let area =
        |pair: &[(usize, u32)]| (at(pair[0]) - at(corners[0])).cross(at(pair[1]) - at(corners[0]));
    corners.windows(2).map(area).sum::<Vec3>().normalize_or_zero()
}
