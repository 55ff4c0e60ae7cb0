//! Drawing a cloud's particles as copies of meshes.

use std::sync::Arc;

use floe_graph_core::base::limits;
use floe_graph_core::document::Literal;
use floe_graph_core::geometry::Mesh;
use floe_graph_core::io::import::{Clip, Model, Pose};
use glam::{Affine3A, Mat3, Vec3};

use super::particles::{DRAWS, colour, shown};
use crate::geometry::drawn;
use crate::geometry::gait::{Character, Gait, suit};
use crate::prelude::*;
use crate::scene::{Canvas, Look, Shape, Showing};

const MOST_POSES: i32 = 64;
const MOST_MESHES: i32 = 32;
const FORWARD: [&str; 7] = ["auto", "+x", "-x", "+z", "-z", "+y", "-y"];
/// Each of those but the first.
const AXES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::Y, Vec3::NEG_Y];

/// The ports for one of the meshes.
#[derive(Clone, Copy)]
struct Source {
    mesh: Input<kind::PerStep<Shared<Mesh>>>,
    file: Input<kind::Text>,
}

/// The ports that hold for all the meshes.
#[derive(Clone, Copy)]
struct Common {
    clip: Input<kind::Text>,
    poses: Input<kind::Fixed<Int>>,
    forward: Input<kind::Text>,
    match_speed: Input<kind::Fixed<Bool>>,
}

type Poses = dyn Fn(&Canvas) -> Option<Vec<Arc<Mesh>>> + Send + Sync;

/// One of the meshes, ready to be shown.
struct Variant {
    poses: Box<Poses>,
    /// How many its poses are of.
    clips: usize,
    /// Empty unless speeds are to be matched.
    gaits: Vec<Gait>,
}

pub fn draw_instances() -> NodeType {
    let about = "Shows a copy of a mesh on each particle, facing along the particle's +X with +Y \
        up. Copies from a file can each play its clips at their own pace.";
    let aliases = ["Instance Shape", "Instance on Points", "Copy to Points", "Character"];
    let node = &mut NodeType::new("draw_instances", "Draw Instances", about).aliases(&aliases);
    let mesh = Port::geometry("mesh", "The mesh, unless there is a File.").per_step(node);
    let file = Port::path("file", "A mesh file to take poses from, in place of Mesh.").input(node);
    let about = "The file's animation; its first if empty. To blend several, part them with \
        commas: `stand, walk, run`.";
    let clip = Port::text("clip", about).input(node);
    let about = "How many poses of each clip to keep. Copies blend between them.";
    let poses = Port::integer("poses", about).default(8).range(1, 32).fixed(node);
    let about = "How far through the clip, from 0 to 1 and round again. Match Speed adds to it.";
    let phase = Port::scalar("phase", about).range(0, 1).input(node);
    let about = "Which of the clips, from 0. At 1.5, it is half the second and half the third.";
    let blend = Port::scalar("blend", about).range(0, 2).input(node);
    let about = "Blends the clips and plays them so that feet keep pace with the ground. List the \
        clips from slow to fast.";
    let match_speed = Port::bool("match_speed", about).fixed(node);
    let about = "The speed to match. Left alone, that of the velocity.";
    let speed = Port::scalar("speed", about).input(node);
    let about = "What the mesh is scaled by.";
    let size = Port::scalar("size", about).least(0).or_attribute("size").input(node);
    let about = "Multiplies Size forwards, upwards and sideways. A negative part mirrors.";
    let scale = Port::vector("scale", about).default([1, 1, 1]).input(node);
    let about = "The way that the mesh faces in its own axes. With auto: the way that its clip \
        walks; or else +Z for a glTF file, and +X for others.";
    let forward = Port::choice("forward", &FORWARD, about).input(node);
    let colour = colour().input(node);
    let mask = shown().input(node);
    let about = "How many meshes there are to choose among. Type it in.";
    let meshes = Port::integer("meshes", about).default(1).range(1, MOST_MESHES).input(node);
    let about = "Which mesh, from 0 and round again. Left alone, each particle has one by chance.";
    let choice = Port::integer("choice", about).input(node);
    let common = Common { clip, poses, forward, match_speed };
    node.answers(move |cx| Ok(size.read_if_given(cx)?.unwrap_or(1.0.into())));
    Port::runs().output(node);
    node.shaped(move |placed, node| {
        let count = placed.values.get("meshes").and_then(Literal::as_number).unwrap_or(1.0);
        let count = (count as i32).clamp(1, MOST_MESHES);
        let further = (1..count).map(|index| {
            let about = format!("For the choice {index}.");
            let mesh = Port::geometry(&format!("mesh_{index}"), &about).per_step(node);
            Source { mesh, file: Port::path(&format!("file_{index}"), &about).input(node) }
        });
        let sources = Vec::from_iter([Source { mesh, file }].into_iter().chain(further));
        node.lowers(move |cx| {
            if meshes.read(cx)?.0.known() != Some(count) {
                return Err(meshes.fail(cx, format!("type in a number from 1 to {MOST_MESHES}")));
            }
            DRAWS.make(cx);
            let mut showing = Showing::default();
            let variants = sources.iter().enumerate();
            let variants = variants.map(|(at, &it)| common.variant(cx, &mut showing, it, at));
            let variants = variants.collect::<Lowered<Vec<_>>>()?;
            let chosen = match choice.read_if_given(cx)? {
                _ if count == 1 => None,
                Some(choice) => Some(choice.to_scalar().modulo(count as f32).floor_to_int()),
                None => {
                    Some((random::bits(cx, false).hash(0).unit() * count as f32).floor_to_int())
                }
            };
            let mut look = Look {
                size: showing.each(cx, size)?,
                stretch: showing.each(cx, scale)?,
                ..Look::default()
            };
            if match_speed.read(cx)? {
                let own = speed.read_if_given(cx)?;
                let own = own.map_or_else(|| cx.get("velocity").map(Vector::length), Ok)?;
                let length = (size.read(cx)? * scale.read(cx)?.dot([1.0, 0.0, 0.0].into())).abs();
                let (clip, rate) = paces(&variants, chosen, own.abs().over(length));
                let rate = own.less(0.0).select(-rate, rate);
                let start = phase.read_if_given(cx)?;
                let start = start.unwrap_or_else(|| random::bits(cx, false).hash(1).unit());
                let phase = start + Showing::rounds(cx, rate)?;
                look.phase = Some(showing.keep(cx, "phase", phase.into())?);
                look.clip = Some(showing.keep(cx, "blend", clip.into())?);
            } else {
                (look.phase, look.clip) = (showing.each(cx, phase)?, showing.each(cx, blend)?);
            }
            let Look { colour, shown_in, .. } = showing.particles(cx, colour, mask)?;
            let look = Look { colour, shown_in, ..look };
            let chosen = chosen.map(|it| showing.keep(cx, "choice", it.into())).transpose()?;
            showing.show(cx, move |canvas| {
                let shapes = variants.iter().map(|it| (it.poses)(canvas).map(Shape::Mesh));
                let mut shapes = shapes.collect::<Option<Vec<_>>>()?;
                let layers = match &chosen {
                    Some(chosen) => canvas.groups(&look, chosen, shapes),
                    None => vec![canvas.particles(&look, shapes.pop()?)],
                };
                for (index, (mut layer, variant)) in layers.into_iter().zip(&variants).enumerate() {
                    layer.clips = variant.clips;
                    match index {
                        0 => canvas.add(layer),
                        _ => canvas.add_part(&index.to_string(), layer),
                    }
                }
                Some(())
            })
        })
    })
}

/// The blend of clips and the rounds in a second, for whichever mesh is chosen.
fn paces(variants: &[Variant], chosen: Option<Int>, speed: Scalar) -> (Scalar, Scalar) {
    let mut all = (0..).zip(variants).map(|(index, variant)| (index, suit(&variant.gaits, speed)));
    let first = all.next().expect("there is always one mesh").1;
    all.fold(first, |(clip, rate), (index, own)| {
        let holds = chosen.map_or(false.into(), |chosen| chosen.equals(index));
        (holds.select(own.0, clip), holds.select(own.1, rate))
    })
}

impl Common {
    fn variant(
        self,
        cx: &mut NodeContext,
        showing: &mut Showing,
        Source { mesh, file }: Source,
        index: usize,
    ) -> Lowered<Variant> {
        let (path, forward) = (file.read(cx)?, self.forward.read(cx)?);
        let forward = FORWARD[1..].iter().position(|&name| name == forward);
        let name = format!("poses {index}");
        if path.is_empty() {
            if self.match_speed.read(cx)? {
                return Err(file.fail(cx, "Match Speed needs a file with a clip that walks"));
            }
            let (mut mesh, own) = drawn::facing(cx, |cx| mesh.read(cx))?;
            if let Some(axis @ 1..) = forward.or(own.map(axis)) {
                mesh = cx.build(Face(axis), mesh)?;
            }
            let mesh = showing.made(&name, mesh);
            let poses = Box::new(move |canvas: &Canvas| Some(vec![canvas.get(&mesh)?]));
            return Ok(Variant { poses, clips: 1, gaits: Vec::new() });
        }
        let character = cx.load(file, Character::open)?;
        let clips = clips(&character.model, &self.clip.read(cx)?);
        let clips = clips.map_err(|why| self.clip.fail(cx, why))?;
        let forward = forward.unwrap_or_else(|| axis(character.forward(cx, &path, &clips)));
        let mut gaits = Vec::new();
        if self.match_speed.read(cx)? {
            gaits.extend(clips.iter().map(|&clip| Gait {
                stride: character.stride(clip).length(),
                rate: 1.0 / (clip.duration() as f32).max(1e-3),
            }));
            let speeds = Vec::from_iter(gaits.iter().map(|gait| gait.speed()));
            if !speeds.is_sorted_by(|a, b| a < b) || speeds == [0.0] {
                let speeds = Vec::from_iter(speeds.iter().map(|speed| format!("{speed:.3}")));
                let why = format!(
                    "Match Speed needs clips that walk on the spot, listed from slow to fast, but \
                     by their feet these go at {} units a second",
                    speeds.join(", ")
                );
                return Err(self.clip.fail(cx, why));
            }
        }
        let (count, character) = (clips.len(), cx.ready(character)?);
        let bake = BakePoses { clips, count: self.poses.read(cx)?, forward };
        let poses = showing.made(&name, cx.build(bake, character)?);
        let poses = Box::new(move |canvas: &Canvas| Some(canvas.get(&poses)?.to_vec()));
        Ok(Variant { poses, clips: count, gaits })
    }
}

/// A clip's own name may have a comma in it.
fn clips(model: &Model, names: &str) -> Result<Vec<Clip>, impl std::fmt::Display + use<>> {
    let listed = |_| {
        let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
        let clips = names.map(|name| model.clip(name, 1.0)).collect::<Result<Vec<_>, _>>()?;
        if clips.is_empty() { model.clip("", 1.0).map(|first| vec![first]) } else { Ok(clips) }
    };
    model.clip(names, 1.0).map(|clip| vec![clip]).or_else(listed)
}

fn axis(way: Vec3) -> usize {
    AXES.iter().position(|&axis| axis == way).unwrap_or(0)
}

/// Turns one of `AXES` to +X. Up stays up, unless it is that axis.
fn facing(axis: usize) -> Mat3 {
    let forward = AXES[axis];
    let up = if forward.y == 0.0 { Vec3::Y } else { Vec3::NEG_X * forward.y };
    Mat3::from_cols(forward, up, forward.cross(up)).transpose()
}

#[derive(Hash)]
struct Face(usize);

impl Builder for Face {
    type Takes = Shared<Mesh>;
    type Makes = Mesh;

    fn build(&self, mesh: Given<Self::Takes>) -> Built<Self> {
        Ok(mesh.transformed(Affine3A::from_mat3(facing(self.0)))?.into())
    }
}

/// Makes poses that are evenly spaced through each of a model's clips.
#[derive(Hash)]
struct BakePoses {
    clips: Vec<Clip>,
    count: i32,
    forward: usize,
}

#[derive(Debug, thiserror::Error)]
enum NoPoses {
    #[error("it can keep 1 to {most} poses of this mesh, not {count}")]
    Count { most: usize, count: i32 },
    #[error("every file of the sequence must have the same triangles")]
    Triangles,
}

impl Builder for BakePoses {
    type Takes = Shared<Character>;
    type Makes = Vec<Arc<Mesh>>;

    fn build(&self, character: Given<Self::Takes>) -> Built<Self> {
        let (model, turn) = (&character.model, facing(self.forward));
        let most = limits::TRIANGLES / (model.mesh().positions().len() * self.clips.len());
        let most = most.min(MOST_POSES as usize);
        if !(1..=most as i32).contains(&self.count) {
            return Err(NoPoses::Count { most, count: self.count }.into());
        }
        let count = if self.clips.iter().any(|it| it.duration() > 0.0) { self.count } else { 1 };
        let pose = |(clip, at): (Clip, i32)| {
            let seconds = clip.duration() * f64::from(at) / f64::from(count);
            let Pose::Moved(positions) = model.pose(clip, seconds)? else {
                return Err(NoPoses::Triangles.into());
            };
            Ok(Arc::new(model.mesh().deformed(positions.iter().map(|&at| turn * at).collect())?))
        };
        let all = self.clips.iter().flat_map(|&clip| (0..count).map(move |at| (clip, at)));
        all.map(pose).collect::<Result<Vec<_>, Fault>>().map(Made::from)
    }
}
