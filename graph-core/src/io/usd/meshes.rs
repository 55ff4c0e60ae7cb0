//! The meshes that show at or below a prim, at any time.

use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3};

use super::Stage;
use super::prim::Attribute;
use super::primvar::{Each, Primvar};
use super::transform::{Transform, for_normals, upright};
use super::types::Numbers;
use crate::base::hash::Digest;
use crate::io::error::{ReadError, Result, refuse};

/// Prims with a surface that is not made of faces.
const OTHERS: [&str; 10] = [
    "PointInstancer",
    "Cube",
    "Sphere",
    "Cylinder",
    "Cylinder_1",
    "Cone",
    "Capsule",
    "Capsule_1",
    "Plane",
    "NurbsPatch",
];
const TOPOLOGY: [&str; 3] = ["faceVertexCounts", "faceVertexIndices", "holeIndices"];

pub struct Meshes {
    pub stage: Stage,
    parts: Vec<Part>,
    /// The first and last time codes.
    range: [f64; 2],
}

struct Part {
    prim: usize,
    transform: Transform,
    is_left_handed: bool,
    points: Primvar,
    velocities: Option<Primvar>,
    /// Normals, UVs, colours and opacities.
    looks: [Option<Primvar>; 4],
}

/// One mesh at one time, in metres with Y up.
pub struct Shape {
    pub positions: Vec<Vec3>,
    /// Empty, or one for each position.
    pub velocities: Vec<Vec3>,
    /// The same at any two times at which its faces are.
    pub topology: u64,
    part: usize,
    time: f64,
    matrix: DAffine3,
    may_blend: bool,
}

/// The rest of a [`Shape`].
pub struct Faces {
    /// For each face that is no hole, its number and where its corners are.
    pub faces: Vec<(usize, Range<usize>)>,
    /// Anticlockwise. Each has its number and its point.
    pub corners: Vec<(usize, u32)>,
    /// As in [`Part`].
    pub looks: [Option<Look>; 4],
}

pub struct Look {
    each: Each,
    width: usize,
    values: Vec<f64>,
}

impl Look {
    pub fn at(&self, face: usize, (corner, point): (usize, u32)) -> &[f64] {
        let index = match self.each {
            Each::Prim => 0,
            Each::Face => face,
            Each::Point => point as usize,
            Each::Corner => corner,
        };
        &self.values[index * self.width..][..self.width]
    }
}

impl Meshes {
    pub fn new(stage: Stage, wanted: &str) -> Result<Self> {
        let top = stage.find(wanted)??;
        let mut parts = Vec::new();
        for prim in stage.shown(top)? {
            stage.check_plain(prim)?;
            let kind = &*stage.prim(prim).kind;
            if OTHERS.contains(&kind) {
                let advice = "export it as a mesh, or choose a part without it in Prim";
                refuse!("`{}` is a {kind}, which has no faces; {advice}", stage.path(prim));
            }
            if kind == "Mesh" {
                parts.extend(Part::of(&stage, prim).map_err(|cause| stage.within(prim, cause))?);
            }
        }
        if parts.is_empty() {
            return Err(stage.lack(top, "Mesh with faces"));
        }
        let all = || parts.iter().flat_map(|part| part.attributes(&stage));
        let [start, end] = stage.range(all())?;
        let range = [start, if all().any(Attribute::varies) { end } else { start }];
        Ok(Self { stage, parts, range })
    }

    /// Frames from the first to the last.
    pub fn span(&self) -> f64 {
        (self.range[1] - self.range[0]) / self.stage.codes_per_frame
    }

    /// Whether UVs or colours are animated.
    pub fn is_repainted(&self) -> bool {
        let looks = self.parts.iter().flat_map(|part| &part.looks[1..]).flatten();
        looks.flat_map(Primvar::attributes).any(Attribute::varies)
    }

    /// Those that show so many frames after the first.
    pub fn at(&self, frames: f64) -> Result<Vec<Shape>> {
        let time = self.range[0] + frames * self.stage.codes_per_frame;
        let shape = |part| self.shape(part, time).map_err(|cause| self.blame(part, time, cause));
        (0..self.parts.len()).filter_map(|part| shape(part).transpose()).collect()
    }

    fn blame(&self, part: usize, time: f64, cause: ReadError) -> ReadError {
        self.stage.within(self.parts[part].prim, cause.after(format!("at the time code {time},")))
    }

    fn shape(&self, index: usize, time: f64) -> Result<Option<Shape>> {
        let (stage, part) = (&self.stage, &self.parts[index]);
        if stage.is_hidden(part.prim, time)? {
            return Ok(None);
        }
        let mut topology = part.topology(stage, time)?;
        let (since, may_blend) = match *part.points.around(time) {
            [(start, _), (end, _)] if time > start => {
                (time - start, part.topology(stage, end)?.finish() == topology.finish())
            }
            _ => (0.0, true),
        };
        let mut points = part.points.vectors(stage, time, may_blend)?;
        let velocities = part.velocities.as_ref().map(|all| all.vectors(stage, time, may_blend));
        let velocities = velocities.transpose()?.filter(|all| all.len() == points.len());
        let velocities = velocities.unwrap_or_default();
        for (point, velocity) in points.iter_mut().zip(&velocities).filter(|_| !may_blend) {
            *point += *velocity * (since / (stage.codes_per_frame * stage.rate()));
        }
        let matrix = part.transform.at(stage, time)?;
        let drift = part.transform.drift(stage, time, time == self.range[0])?;
        let placed = |vector: DVec3| Vec3::from(upright(vector.as_vec3().into(), stage.is_z_up));
        let velocity = |(&point, &own): (&DVec3, &DVec3)| {
            placed(
                matrix.matrix3 * own + drift.map_or(DVec3::ZERO, |it| it.transform_point3(point)),
            )
        };
        let is_mirrored = matrix.matrix3.determinant() < 0.0;
        [index, points.len(), is_mirrored.into()]
            .into_iter()
            .for_each(|it| topology.word(it as u64));
        Ok(Some(Shape {
            positions: points.iter().map(|&point| placed(matrix.transform_point3(point))).collect(),
            velocities: points.iter().zip(&velocities).map(velocity).collect(),
            topology: topology.finish(),
            part: index,
            time,
            matrix,
            may_blend,
        }))
    }

    pub fn faces(&self, shape: &Shape) -> Result<Faces> {
        let faces = self.parts[shape.part].faces(&self.stage, shape);
        faces.map_err(|cause| self.blame(shape.part, shape.time, cause))
    }
}

impl Part {
    /// `None` if it never has a face.
    fn of(stage: &Stage, prim: usize) -> Result<Option<Self>> {
        let find = |names: &[&str]| Primvar::find(stage, prim, names);
        let counts = stage.attribute(prim, TOPOLOGY[0]);
        let has_faces =
            counts.is_some_and(Attribute::varies) || stage.layer.held(counts, 0.0)?.len() > 0;
        let Some(points) = find(&["points"])?.filter(|_| has_faces) else { return Ok(None) };
        check_unskinned(stage, prim)?;
        // Failing the usual names, the first primvar of the type.
        let first = |usual: &[&str], fits: fn(Numbers) -> bool| {
            let attributes = &stage.prim(prim).attributes;
            let others =
                attributes.keys().map(|name| &**name).filter(|it| it.starts_with("primvars:"));
            let has_type =
                |name: &&str| attributes.get(*name).and_then(|it| it.numbers).is_some_and(fits);
            find(&Vec::from_iter(usual.iter().copied().chain(others).filter(has_type)))
        };
        let looks = [
            find(&["primvars:normals", "normals"])?.filter(|it| it.numbers.width == 3),
            first(&["primvars:st", "primvars:st0", "primvars:UVMap", "primvars:uv"], |it| {
                it.width == 2
            })?,
            first(&["primvars:displayColor"], |it| it.is_colour && it.width >= 3)?,
            find(&["primvars:displayOpacity"])?,
        ];
        let handed = stage.layer.held(stage.attribute(prim, "orientation"), 0.0)?.words();
        Ok(Some(Self {
            prim,
            transform: Transform::of(stage, prim)?,
            is_left_handed: handed.iter().any(|word| &**word == "leftHanded"),
            points,
            velocities: find(&["velocities"])?,
            looks,
        }))
    }

    fn attributes<'a>(&'a self, stage: &'a Stage) -> impl Iterator<Item = &'a Attribute> {
        let primvars = self.looks.iter().flatten().chain([&self.points]);
        let topology = TOPOLOGY.into_iter().filter_map(|name| stage.attribute(self.prim, name));
        let moves = self.transform.attributes().chain(stage.visibilities(self.prim));
        primvars.flat_map(Primvar::attributes).chain(topology).chain(moves)
    }

    /// Of those lists that may change.
    fn topology(&self, stage: &Stage, time: f64) -> Result<Digest> {
        let mut digest = Digest::default();
        for name in TOPOLOGY {
            let varying = stage.attribute(self.prim, name).filter(|list| list.varies());
            digest.bytes(bytemuck::cast_slice(&stage.layer.held(varying, time)?.integers()));
        }
        Ok(digest)
    }

    fn faces(&self, stage: &Stage, shape: &Shape) -> Result<Faces> {
        let list = |name| stage.layer.held(stage.attribute(self.prim, name), shape.time);
        let [counts, indices, holes] = TOPOLOGY.map(|name| list(name).map(|it| it.integers()));
        let (counts, indices, mut holes, points) =
            (counts?, indices?, holes?, shape.positions.len());
        let add = |sum: usize, &count: &i64| sum.checked_add(count.try_into().ok()?);
        if counts.iter().try_fold(0, add) != Some(indices.len()) {
            refuse!("its faces' counts do not add up to its {} corners", indices.len());
        }
        if let Some(index) = indices.iter().find(|&&at| !(0..points as i64).contains(&at)) {
            refuse!("a face uses point {index}, but there are only {points} points");
        }
        holes.sort_unstable();
        let mut corners = Vec::from_iter(indices.iter().map(|&at| at as u32).enumerate());
        let (mut faces, mut start) = (Vec::new(), 0);
        for (face, &count) in counts.iter().enumerate() {
            let range = start..start + count as usize;
            start = range.end;
            if self.is_left_handed != (shape.matrix.matrix3.determinant() < 0.0) {
                corners[range.clone()].reverse();
            }
            faces.extend(holes.binary_search(&(face as i64)).is_err().then_some((face, range)));
        }

        let sizes = [(Each::Point, points), (Each::Corner, corners.len())];
        let sizes = [sizes, [(Each::Face, counts.len()), (Each::Prim, 1)]].concat();
        let look = |primvar: &Primvar| {
            let values = primvar.at(stage, shape.time, shape.may_blend)?.floats();
            let (width, name) = (primvar.numbers.width, &primvar.name);
            let count = values.len() / width;
            let mut fitting = sizes.iter().filter(|size| size.1 == count).map(|size| size.0);
            match fitting.clone().find(|&each| Some(each) == primvar.each).or(fitting.next()) {
                _ if count == 0 || faces.is_empty() => Ok(None),
                Some(each) => Ok(Some(Look { each, width, values })),
                None if primvar.is_outside(shape.time) => Ok(None),
                None => {
                    refuse!("`{name}` has {count} values, which fit no points, corners or faces")
                }
            }
        };
        let [normals, uvs, colours, opacities] =
            self.looks.each_ref().map(|primvar| primvar.as_ref().map_or(Ok(None), look));
        let (mut normals, turn) = (normals?, for_normals(shape.matrix.matrix3));
        for normal in normals.iter_mut().flat_map(|it: &mut Look| it.values.as_chunks_mut().0) {
            let turned = (turn * DVec3::from(*normal)).normalize_or_zero().as_vec3();
            *normal = upright(turned.into(), stage.is_z_up).map(f64::from);
        }
        Ok(Faces { faces, corners, looks: [normals, uvs?, colours?, opacities?] })
    }
}

/// A mesh that a skeleton or blend shapes animate would stand still.
fn check_unskinned(stage: &Stage, prim: usize) -> Result<()> {
    let is_bound = |at: usize| stage.prim(at).attributes.keys().any(|name| name.contains("skel:"));
    let mut clips = stage.layer.prims.iter().filter(|it| &*it.kind == "SkelAnimation");
    if stage.line(prim).any(is_bound)
        && clips.any(|it| it.attributes.values().any(Attribute::varies))
    {
        refuse!(
            "a skeleton or blend shapes animate it, which Floe reads only from glTF; export it \
             as that, or with its points baked (in Blender, turn off Armatures and Shape Keys)"
        );
    }
    Ok(())
}
