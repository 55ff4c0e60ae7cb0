//! Scenes in, time-sampled USD text out: a prim for each layer, and the camera.

mod attributes;
mod camera;
mod lights;
mod material;
mod meshes;
mod points;
mod prim;
mod take;
mod text;
mod textured;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use floe_graph_core::base::disk::write_atomically_with;
use floe_graph_core::cpu::State;
use floe_graph_core::program::Cloud;
use floe_nodes::scene::{Layer, Shape};

use self::camera::CAMERAS;
use self::material::{BINDS, Material};
use self::meshes::Prototypes;
use self::prim::{Prim, Sampler, Spool};
pub(super) use self::take::{Take, Takes};
use self::text::{Identifiers, quoted};
use self::textured::Textured;

pub(super) struct Usd {
    path: PathBuf,
    fps: f64,
    /// The first and last so far.
    frames: Option<[u32; 2]>,
    spool: Spool,
    cameras: [Prim; 2],
    is_orthographic: bool,
    /// By their type, and which of that type they are.
    lights: BTreeMap<(&'static str, usize), Prim>,
    /// In the order in which they first showed.
    parts: Vec<Part>,
    /// Where each is in `parts`. The number tells apart the layers of a node that runs many times.
    index: BTreeMap<(Identity, usize), usize>,
}

/// What a layer becomes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Points,
    /// The ways that streaks came.
    Tails,
    Instances,
    /// Blender drops a PointInstancer's primvars, so ids and colours go on plain points too.
    Guide,
    Mesh {
        painted: bool,
    },
    Curves,
    /// Strands and links.
    Strands,
    /// Lines with a real width, which are flat where USD's curves are round.
    Bands,
}

/// What stays the same about a prim from frame to frame.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    cloud: Option<String>,
    layer: String,
    role: Role,
    material: Material,
}

struct Part {
    identity: Identity,
    prim: Prim,
    prototypes: Prototypes,
    textured: Textured,
}

fn roles(layer: &Layer) -> Vec<Role> {
    let is_scenery = layer.particles.is_none();
    if is_scenery && (0..layer.count).all(|row| layer.colour(row).w == 0.0) {
        return Vec::new();
    }
    match &layer.shape {
        Shape::Slice(_) | Shape::Volume(_) => Vec::new(),
        Shape::Mesh(_) if !is_scenery => vec![Role::Instances, Role::Guide],
        Shape::Mesh(poses) if layer.is_one_mesh() => {
            vec![Role::Mesh { painted: poses[0].colours().is_some() }]
        }
        Shape::Mesh(_) => vec![Role::Instances],
        Shape::Line if layer.width(0) > 0.0 => vec![Role::Bands],
        Shape::Line => vec![Role::Curves],
        Shape::Strands(_) => vec![Role::Strands],
        Shape::Streak(_) => vec![Role::Points, Role::Tails],
        _ => vec![Role::Points],
    }
}

/// Warnings of what the file will lack, for a run that has come to a state.
pub(super) fn left_out(state: &State) -> Vec<String> {
    let fields = state.clouds().iter().filter(|cloud| cloud.is_field());
    let warning = |field: &Cloud| {
        format!(
            "USD leaves out the voxels of the field `{}`, and any smoke, fire or slice that shows \
             them; write them to a .vdb file",
            field.name()
        )
    };
    fields.map(warning).collect()
}

impl Usd {
    pub fn new(path: &Path, fps: f64) -> io::Result<Self> {
        let (spool, path) = (Spool::beside(path)?, path.into());
        let (cameras, is_orthographic, lights, parts, index) = Default::default();
        Ok(Self { path, fps, frames: None, spool, cameras, is_orthographic, lights, parts, index })
    }

    /// Writes a file of one frame.
    pub fn write_one(path: &Path, take: &Take) -> io::Result<()> {
        let mut usd = Self::new(path, take.fps())?;
        usd.frame(take)?;
        usd.finish()
    }

    /// Frames must follow one another.
    pub fn frame(&mut self, take: &Take) -> io::Result<()> {
        let frame = take.number();
        self.frames.get_or_insert([frame; 2])[1] = frame;
        self.is_orthographic |= !take.view().camera.sight().perspective;
        for (prim, (_, steps)) in self.cameras.iter_mut().zip(CAMERAS) {
            camera::sample(Sampler::new(&mut self.spool, prim, frame), take, steps)?;
        }

        let all = &take.scene().lights;
        for (index, light) in all.iter().enumerate() {
            let kind = lights::kind(light);
            let nth = all[..index].iter().filter(|other| lights::kind(other) == kind).count();
            let prim = self.lights.entry((kind, nth)).or_default();
            lights::sample(Sampler::new(&mut self.spool, prim, frame), light)?;
        }

        let mut seen = BTreeMap::new();
        for layer in &take.scene().layers {
            for role in roles(layer) {
                let identity = Identity {
                    cloud: layer.particles.as_ref().map(|members| members.cloud.clone()),
                    layer: layer.name.clone(),
                    role,
                    material: Material::of(layer),
                };
                let nth = *seen.entry(identity.clone()).and_modify(|nth| *nth += 1).or_default();
                let index = *self.index.entry((identity.clone(), nth)).or_insert(self.parts.len());
                if index == self.parts.len() {
                    let (prim, prototypes, textured) = Default::default();
                    self.parts.push(Part { identity, prim, prototypes, textured });
                }
                let Part { prim, prototypes, textured, .. } = &mut self.parts[index];
                let mut out = Sampler::new(&mut self.spool, prim, frame).of(layer, take);
                if role != Role::Guide {
                    textured.sample(&mut out, layer)?;
                }
                match role {
                    Role::Points => points::points(out, layer, take),
                    Role::Guide => points::guide(out, layer, take),
                    Role::Tails | Role::Curves => points::curves(out, layer, take),
                    Role::Strands => points::strands(out, layer, take),
                    Role::Bands => meshes::bands(out, layer),
                    Role::Mesh { .. } => meshes::mesh(out, layer, take),
                    Role::Instances => prototypes.instances(out, layer, take),
                }?;
            }
        }
        Ok(())
    }

    /// A cloud's only layer has the cloud's name, and each of several has its node's after that.
    fn name(&self, Identity { cloud, layer, role, .. }: &Identity) -> String {
        let mut others = self.parts.iter().map(|part| &part.identity);
        let name = match cloud {
            None => layer.clone(),
            Some(name) if others.any(|other| other.cloud == *cloud && other.layer != *layer) => {
                format!("{name} {layer}")
            }
            Some(name) => name.clone(),
        };
        match role {
            Role::Tails => name + " tails",
            Role::Guide => name + " points",
            _ => name,
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        let (fps, [first, last]) = (self.fps, self.frames.unwrap_or([1, 1]));
        let names: Vec<_> = self.parts.iter().map(|part| self.name(&part.identity)).collect();
        let mut spool = self.spool.finish(first..=last)?;
        write_atomically_with(&self.path, |mut out| {
            writeln!(out, "#usda 1.0\n(\n    defaultPrim = \"Floe\"\n    upAxis = \"Y\"")?;
            writeln!(out, "    metersPerUnit = 1")?;
            writeln!(out, "    startTimeCode = {first}\n    endTimeCode = {last}")?;
            writeln!(out, "    framesPerSecond = {fps}\n    timeCodesPerSecond = {fps}\n)")?;
            writeln!(out, "\ndef Xform \"Floe\"\n{{")?;
            let cameras = self.cameras.iter().zip(CAMERAS);
            for (prim, (name, _)) in cameras.take(1 + usize::from(self.is_orthographic)) {
                writeln!(out, "    def Camera \"{name}\"\n    {{")?;
                spool.write(&mut out, prim)?;
                writeln!(out, "    }}")?;
            }
            material::define(&mut out)?;
            if !self.lights.is_empty() {
                writeln!(out, "    def Scope \"Lights\"\n    {{")?;
                for ((kind, nth), prim) in &self.lights {
                    let shadows = "prepend apiSchemas = [\"ShadowAPI\"]";
                    writeln!(out, "    def {kind} \"{kind}{nth}\" ({shadows})\n    {{")?;
                    spool.write(&mut out, prim)?;
                    writeln!(out, "    }}")?;
                }
                writeln!(out, "    }}")?;
            }

            let mut identifiers = Identifiers::reserving(&[
                CAMERAS[0].0,
                CAMERAS[1].0,
                "Materials",
                "Lights",
                "Textured",
            ]);
            let mut materials = Vec::new();
            for (part, shown) in self.parts.iter_mut().zip(&names) {
                let Identity { role, material, .. } = part.identity;
                let kind = match role {
                    Role::Points | Role::Guide => "Points",
                    Role::Tails | Role::Curves | Role::Strands => "BasisCurves",
                    Role::Mesh { .. } | Role::Bands => "Mesh",
                    Role::Instances => "PointInstancer",
                };
                let (name, shown) = (identifiers.make(shown), quoted(shown));
                let bound = if role == Role::Instances { "" } else { BINDS };
                writeln!(out, "    def {kind} \"{name}\" (displayName = {shown}; {bound})")?;
                writeln!(out, "    {{")?;
                match role {
                    Role::Instances => part.prototypes.write(
                        &mut out,
                        &mut spool,
                        &mut part.prim,
                        &part.textured,
                        &name,
                    )?,
                    _ if !part.textured.is_empty() => {
                        part.textured.bind(&mut out, &mut spool, &name)?
                    }
                    _ => material.bind(&mut out)?,
                }
                spool.write(&mut out, &part.prim)?;
                writeln!(out, "    }}")?;
                part.textured.define(&mut materials, &name, &self.path)?;
            }
            if !materials.is_empty() {
                writeln!(out, "    def Scope \"Textured\"\n    {{")?;
                out.write_all(&materials)?;
                writeln!(out, "    }}")?;
            }
            out.write_all(b"}\n")
        })
    }
}
