//! A mesh whose triangles are the particles of one cloud, and whose vertices are those of another.

use floe_graph_core::geometry::{Mesh, MeshData, MeshError};
use floe_graph_core::program::Words;
use glam::{Vec3, Vec4};

use super::drawn;
use crate::prelude::*;

/// A mesh needs a triangle. With no faces it has one of no size here, where nothing meets it.
const NOWHERE: Vec3 = Vec3::splat(-1e8);

pub fn node() -> NodeType {
    let about = "A mesh with a triangle for each particle of a cloud, between the three particles \
        that it names. They give it their motion, `colour` and `uv`. Faces that have lost a corner \
        are left out.";
    let aliases = ["Cloth Mesh", "Particles to Mesh", "Triangles", "Draw Faces", "Create Topo"];
    let node = &mut NodeType::new("mesh_from_faces", "Mesh from Faces", about).aliases(&aliases);
    let cloud = Port::cloud("cloud", "The faces; empty for this cloud.").input(node);
    let about = "Read for each face: whether it is part of the mesh.";
    let mask = Port::bool("where", about).default(true).deferred().input(node);
    let corners = ["a", "b", "c"].map(|id| {
        let about = "Read for each face: a corner. They go anticlockwise, seen from outside.";
        Port::reference(id, about).or_attribute(id).deferred().input(node)
    });
    let mesh = Port::geometry("mesh", "The mesh, as the particles now stand.").output(node);
    node.gives(mesh, move |cx| {
        let faces = cloud.read(cx).map(|cloud| elements::particles_of(cx, cloud))?;
        let found = elements::among(cx, faces, |cx| {
            let named = corners.read(cx)?;
            let [Some(a), Some(b), Some(c)] = named.map(Reference::cloud) else { return Ok(None) };
            if a != b || b != c {
                return Err(cx.fail("the three corners of a face must be in one cloud"));
            }
            let (mut whole, mut rows) = (mask.read(cx)? & !attributes::dead(cx), Vec::new());
            for corner in named {
                let (row, is_alive) = corner.read(cx, |cx| Ok(elements::row(cx).into()))?;
                whole = whole & is_alive;
                rows.push(Each(Int(row.vars()[0])));
            }
            Ok(Some((a, (Each(elements::row(cx)), Each(whole), rows))))
        })?;
        let Some((vertices, faces)) = found else {
            return cx.make("NoFaces", (), |()| Ok(no_faces()?));
        };

        drawn::made_of(cx, vertices);
        let clock = (time::plain_step(), moments::is_cut(), cx.settings().step_length().into());
        let (motion, colour, uv) =
            elements::among(cx, elements::particles_of(cx, vertices), |cx| {
                let (id, position, velocity) =
                    (elements::id(cx), cx.get("position")?, cx.get("velocity")?);
                let is_painted = attributes::names(cx).any(|name| name == "colour");
                let colour = is_painted.then(|| cx.get("colour")).transpose()?;
                let uv = attributes::find(cx, "uv").filter(|uv| uv.ty == Type::Vector);
                let uv = uv.map(|uv| Each(Vector::from_vars(uv.vars())));
                Ok(((Each(id), Each(position), Each(velocity)), colour.map(Each), uv))
            })?;
        let places = cx.build(Follow, (clock, motion))?;
        cx.build(Sew, (places, faces, colour, uv))
    })
}

pub fn no_faces() -> Result<Mesh, MeshError> {
    let (positions, triangles) = (vec![NOWHERE], vec![[0; 3]]);
    Mesh::new(MeshData { positions, triangles, ..MeshData::default() })
}

/// The words of an argument that is different for every particle.
fn column(words: Words<'_>) -> &[u32] {
    if let Words::Each(words) = words { words } else { &[] }
}

/// Where each particle of a cloud is, and where it was a step ago.
#[derive(serde::Deserialize, serde::Serialize)]
struct Places {
    step: i32,
    seconds: f32,
    ids: Vec<u32>,
    #[serde(with = "floe_graph_core::base::packed")]
    now: Vec<Vec3>,
    #[serde(with = "floe_graph_core::base::packed")]
    before: Vec<Vec3>,
}

/// Goes by where the particles really were, so that what collides with the mesh sees all its motion.
/// Only for a newborn does it trust the velocity.
#[derive(Hash)]
struct Follow;

impl Follow {
    fn places(given: Given<<Self as Builder>::Takes>, old: Option<&Places>) -> Places {
        let ((step, is_cut, seconds), (ids, position, velocity)) = given;
        let ids = column(ids.0[0]).to_vec();
        let now = Vec::from_iter((0..ids.len()).map(|row| position.at(row)));
        let (old_ids, then) = match old.filter(|_| !is_cut) {
            Some(old) if old.step == step => (&old.ids[..], &old.before[..]),
            Some(old) if old.step.wrapping_add(1) == step => (&old.ids[..], &old.now[..]),
            _ => Default::default(),
        };
        // The survivors come first, in their old order.
        let mut survivors = old_ids.iter().zip(then);
        let before = ids.iter().enumerate().map(|(row, id)| {
            let known = survivors.find(|(old, _)| *old == id);
            known.map_or_else(|| now[row] - velocity.at(row) * seconds, |(_, &place)| place)
        });
        Places { step, seconds, before: before.collect(), ids, now }
    }
}

impl Builder for Follow {
    /// The step, whether it follows a cut, and its length; the ids, positions and velocities.
    type Takes = ((Int, Bool, Scalar), (Each<Int>, Each<Vector>, Each<Vector>));
    type Makes = Places;
    const REMEMBERS: Remembers<Self::Makes> = Remembers::AS_STATE;

    fn build(&self, given: Given<Self::Takes>) -> Built<Self> {
        Ok(Self::places(given, None).into())
    }

    fn rebuild(&self, given: Given<Self::Takes>, old: Held<Places>) -> Built<Self> {
        Ok(Self::places(given, Some(&old)).into())
    }
}

/// While the triangles, colours and UVs stay, each mesh is a pose of the last, and shares all that
/// was built for that.
#[derive(Hash)]
struct Sew;

/// Each face's row, whether it is whole, and the rows of its corners.
type Faces = (Each<Int>, Each<Bool>, Vec<Each<Int>>);

impl Sew {
    fn mesh(given: Given<<Self as Builder>::Takes>, old: Option<Held<Mesh>>) -> Built<Self> {
        let (places, (faces, is_whole, corners), colour, uv) = given;
        let whole = (0..column(faces.0[0]).len()).filter(|&face| is_whole.at(face));
        let mut triangles: Vec<[u32; 3]> = whole
            .map(|face| std::array::from_fn(|corner| corners[corner].at(face) as u32))
            .filter(|rows| rows.iter().all(|&row| places.now[row as usize].is_finite()))
            .collect();
        if triangles.is_empty() {
            return Ok(no_faces()?.into());
        }

        // Particles that no face names are no vertices.
        let mut vertex_of = vec![None; places.now.len()];
        triangles.as_flattened().iter().for_each(|&row| vertex_of[row as usize] = Some(0));
        let used = Vec::from_iter((0..vertex_of.len()).filter(|&row| vertex_of[row].is_some()));
        used.iter().zip(0..).for_each(|(&row, vertex)| vertex_of[row] = Some(vertex));
        triangles
            .as_flattened_mut()
            .iter_mut()
            .for_each(|at| *at = vertex_of[*at as usize].unwrap_or(0));

        let pick = |all: &[Vec3]| Vec::from_iter(used.iter().map(|&row| all[row]));
        let (positions, before) = (pick(&places.now), pick(&places.before));
        let colours = colour
            .map_or(Vec::new(), |all| used.iter().map(|&row| Vec4::from(all.at(row))).collect());
        let uvs =
            uv.map_or(Vec::new(), |all| used.iter().map(|&row| all.at(row).truncate()).collect());
        let is_still = positions == before;
        let fits = |old: &Held<Mesh>| {
            (old.triangles(), old.positions().len()) == (&triangles[..], positions.len())
                && old.colours().unwrap_or_default() == colours
                && old.uvs().unwrap_or_default() == uvs
        };
        let pose = match old.filter(fits) {
            Some(old) if is_still && old.velocities().is_none() && old.positions() == positions => {
                return Ok(old.keep());
            }
            Some(old) => old.deformed(positions)?,
            None => {
                // A pose works out its own normals when it is drawn, smooth wherever these agree.
                let normals = vec![Vec3::Y; positions.len()];
                let rest =
                    MeshData { positions: positions.clone(), triangles, normals, uvs, colours };
                Mesh::new(rest)?.deformed(positions)?
            }
        };
        Ok(if is_still { pose } else { pose.moving_from(&before, places.seconds)? }.into())
    }
}

impl Builder for Sew {
    type Takes = (Shared<Places>, Faces, Option<Each<Colour>>, Option<Each<Vector>>);
    type Makes = Mesh;
    const REMEMBERS: Remembers<Self::Makes> = Remembers::AS_STATE;

    fn build(&self, given: Given<Self::Takes>) -> Built<Self> {
        Self::mesh(given, None)
    }

    fn rebuild(&self, given: Given<Self::Takes>, old: Held<Mesh>) -> Built<Self> {
        Self::mesh(given, Some(old))
    }
}
