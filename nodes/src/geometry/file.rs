//! Mesh from File.

use std::hash::{Hash, Hasher};

use floe_graph_core::geometry::Mesh;
use floe_graph_core::io::import::{Clip, Model, Pose};
use glam::Vec3;

use super::drawn;
use super::gait::Character;
use super::moving::tracked;
use crate::prelude::*;
use crate::time::progress;

pub fn mesh_from_file() -> NodeType {
    let about = "Reads an OBJ, STL, PLY, glTF, GLB or USD file, and plays any animation in it.";
    let aliases = ["Import", "File", "Get Geometry", "Object Info", "Mesh Sequence"];
    let node = NodeType::new("mesh_from_file", "Mesh from File", about).aliases(&aliases);
    let node = &mut node.duty(Duty::Opens(&["obj", "stl", "ply", "gltf", "glb"]));
    let about = "The file. #### in its name stands for the numbers of a sequence.";
    let path = Port::path("path", about).input(node);
    let about = "Stands in while the path is empty.";
    let fallback = Port::geometry("fallback", about).deferred().input(node);
    let about = "Multiplies the file's units.";
    let scale = Port::scalar("scale", about).default(1).range(0.001, 10).per_step(node);
    let up = Port::choice("up", &["y", "z"], "The axis that is up in the file. USD says its own.")
        .input(node);
    let about = "Repeat the clip, hold its last pose, stand in the pose that the file has with no \
        clip, or take the vertices as they are stored.";
    let play = Port::choice("play", &["loop", "once", "rest", "still"], about).input(node);
    let clip = Port::text("clip", "A glTF animation's name; empty for the first.").input(node);
    let about = "How fast the clip plays.";
    let speed = Port::scalar("speed", about).default(1).range(0, 4).per_step(node);
    let about = "How far into the clip it is at time 0. With Speed at 0, wire your own time here.";
    let start = Port::scalar("start", about).unit("s").per_step(node);
    let about = "The rate of a sequence; 0 for one file in each frame.";
    let rate = Port::scalar("files_per_second", about).label("Files per Second");
    let rate = rate.range(0, 120).fixed(node);
    let about = "Of a USD file: a path or a name. Empty for every mesh that shows.";
    let prim = Port::text("prim", about).input(node);
    let mesh = Port::geometry("mesh", "The mesh as it is at the end of this step.").output(node);
    node.gives(mesh, move |cx| {
        if path.read(cx)?.is_empty() && fallback.is_given(cx) {
            return fallback.read(cx);
        }
        if let Some(mesh) = cx.stand_in(path)? {
            let is_z_up = up.read(cx)? == "z";
            return scale.read(cx).and_then(|scale| from_host(cx, mesh, scale, is_z_up));
        }
        let prim = prim.read(cx)?;
        let model = cx.load_part(path, &prim, |file| Model::open_prim(file, &prim))?;
        let (play, name, rate) = (play, clip, rate).read(cx)?;
        let rate = if rate == 0.0 { cx.settings().fps } else { rate.into() };
        let rate = model.own_rate().unwrap_or(rate);
        let is_z_up = up.read(cx)? == "z" && !model.is_upright();
        let clip = model.clip(&name, rate).map_err(|error| clip.fail(cx, error))?;
        let playing = Playing::of(cx, &model, clip, &play, rate);
        let (model, scale) = (cx.ready(model)?, scale.read(cx)?);
        let moment = match playing {
            Some(_) => Some(Moment {
                step: time::step(),
                speed: speed.read(cx)?,
                start: start.read(cx)?,
                added: progress(cx, None, |cx| speed.read(cx))?.offset,
                is_cut: moments::is_cut(),
                start_before: moments::at_step_start(cx, |cx| start.read(cx))?,
            }),
            None => None,
        };
        let builder = FromModel { is_z_up, is_stored: play == "still", playing };
        let mesh = cx.build(builder, (model, scale, moment))?;
        let mesh = if moment.is_some() { tracked(cx, mesh)? } else { mesh };
        if up.read(cx)? == "y" {
            drawn::faces(cx, mesh, |cx| {
                let (character, path) = (cx.load(path, Character::open)?, path.read(cx)?);
                Ok(character.forward(cx, &path, &[]))
            })?;
        }
        Ok(mesh)
    })
}

/// A host's mesh, which has the pose of the frame's end and the velocities that take it there.
fn from_host(
    cx: &mut NodeContext,
    mesh: Shared<Mesh>,
    scale: Scalar,
    is_z_up: bool,
) -> Lowered<Shared<Mesh>> {
    let (substeps, length) = (cx.settings().substeps as i32, cx.settings().step_length());
    let step = if substeps > 1 { time::plain_step() } else { 0.into() };
    let arguments = (mesh, scale, Bool::from(is_z_up), (step, Int::from(substeps), length.into()));
    cx.make::<(Shared<Mesh>, Scalar, Bool, (Int, Int, Scalar)), _>("FromHost", arguments, |given| {
        let (mesh, scale, is_z_up, (step, substeps, length)) = given;
        let place = placing(scale, is_z_up)?;
        let at =
            |steps: i32| Vec::from_iter(mesh.positions_before(steps as f32 * length).map(&place));
        let steps_left = step.wrapping_neg().rem_euclid(substeps);
        let now = mesh.deformed(at(steps_left))?;
        Ok(match mesh.velocities() {
            Some(_) => now.moving_from(&at(steps_left + 1), length)?,
            None => now,
        })
    })
}

/// From a file's units and axes to the graph's.
fn placing(scale: f32, is_z_up: bool) -> Result<impl Fn(Vec3) -> Vec3, NoScale> {
    if scale <= 0.0 {
        return Err(NoScale(scale));
    }
    Ok(move |p: Vec3| scale * if is_z_up { Vec3::new(p.x, p.z, -p.y) } else { p })
}

signature! {
    /// How far a clip has got.
    struct Moment {
        step: Int,
        speed: Scalar,
        start: Scalar,
        /// The whole seconds and the part that changes of speed have added.
        added: (Int, Scalar),
        is_cut: Bool,
        start_before: Scalar,
    }
}

#[derive(Hash)]
struct FromModel {
    is_z_up: bool,
    /// Whether to leave out skins and morph targets.
    is_stored: bool,
    playing: Option<Playing>,
}

struct Playing {
    clip: Clip,
    steps_per_second: f64,
    /// Seconds that pass before it starts.
    delay: f64,
    /// Seconds after which it starts again, if it does.
    period: Option<f64>,
}

impl Hash for Playing {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let &Self { clip, steps_per_second, delay, period } = self;
        (clip, [steps_per_second, delay].map(f64::to_bits), period.map(f64::to_bits)).hash(state);
    }
}

impl Playing {
    /// `None` if the mesh stands still.
    fn of(cx: &mut NodeContext, model: &Model, clip: Clip, play: &str, rate: f64) -> Option<Self> {
        let (settings, is_sequence) = (cx.settings(), model.clip_names().is_empty());
        if play == "still" || play == "rest" || (is_sequence && clip.duration() == 0.0) {
            return None;
        }
        time::prevents_loop(cx, "a mesh's animation need not fit the loop");
        // A sequence shows its first file in frame 1, and its last file has a turn of its own.
        let (delay, last_turn) =
            if is_sequence { (1.0 / settings.fps, 1.0 / rate) } else { (0.0, 0.0) };
        let period =
            Some(clip.duration() + last_turn).filter(|&period| play == "loop" && period > 0.0);
        Some(Self { clip, steps_per_second: settings.steps_per_second(), delay, period })
    }

    /// The seconds of the clip that pass in a step: none once it has ended.
    fn moved(&self, moment: &Given<Moment>) -> f64 {
        let &Moment { step, speed, start, added, start_before, .. } = moment;
        let now = self.seconds(step, speed, f64::from(start + added.1) + f64::from(added.0));
        let is_held = self.period.is_none() && !(-1e-6..self.clip.duration() + 1e-6).contains(&now);
        let moved = f64::from(speed) / self.steps_per_second + f64::from(start - start_before);
        if is_held { 0.0 } else { moved }
    }

    fn seconds(&self, step: i32, speed: f32, start: f64) -> f64 {
        let time = f64::from(step) / self.steps_per_second;
        let time = if time > 0.0 { (time - self.delay).max(0.0) } else { time };
        let seconds = start + time * f64::from(speed);
        // Rounding must not leave a moment that should be the start at the very end instead.
        self.period.map_or(seconds, |period| seconds - (seconds / period + 1e-9).floor() * period)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the scale is {0}; it must be above 0")]
struct NoScale(f32);

impl Builder for FromModel {
    type Takes = (Shared<Model>, Scalar, Option<Moment>);
    type Makes = Mesh;

    fn build(&self, (model, scale, moment): Given<Self::Takes>) -> Built<Self> {
        let (placing, is_placed) = (placing(scale, self.is_z_up)?, scale == 1.0 && !self.is_z_up);
        let place = |all: &[Vec3]| Vec::from_iter(all.iter().copied().map(&placing));
        let playing = self.playing.as_ref().zip(moment);
        let pose_at = |steps_ago: i32| {
            let (playing, Moment { step, speed, start, added, start_before, .. }) = playing?;
            let start = f64::from(if steps_ago == 0 { start } else { start_before });
            let start = start + f64::from(added.0) + f64::from(added.1);
            let seconds = playing.seconds(step.wrapping_sub(steps_ago), speed, start);
            Some(model.pose(playing.clip, seconds))
        };
        let at_rest = || (!self.is_stored).then(|| model.at_rest()).flatten().map(Pose::Moved);
        let mesh = match pose_at(0).transpose()?.or_else(at_rest) {
            None if is_placed => model.mesh().rest_pose(),
            None => model.mesh().deformed(place(model.mesh().positions()))?,
            Some(Pose::Moved(positions)) => model.mesh().deformed(place(&positions))?,
            Some(Pose::Replaced(mesh)) => {
                let placed = mesh.deformed(place(mesh.positions()))?;
                match playing.filter(|_| mesh.velocities().is_some()) {
                    Some((playing, moment)) => {
                        let seconds = (1.0 / playing.steps_per_second) as f32;
                        let played = playing.moved(&moment) as f32;
                        let before = Vec::from_iter(mesh.positions_before(played));
                        placed.moving_from(&place(&before), seconds)?
                    }
                    None => placed,
                }
            }
        };
        // In other steps, the mesh of the step before is at hand.
        if let Some((playing, Moment { is_cut: true, .. })) = playing
            && let Some(Pose::Moved(before)) = pose_at(1).transpose()?
            && let before = place(&before)
            && before.len() == mesh.positions().len()
            && before != mesh.positions()
        {
            return Ok(mesh.moving_from(&before, (1.0 / playing.steps_per_second) as f32)?.into());
        }
        Ok(mesh.into())
    }
}
