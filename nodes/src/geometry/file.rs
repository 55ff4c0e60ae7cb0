//! Mesh from File.

use floe_graph_core::base::Resource;
use floe_graph_core::io::import::{Clip, Model, Pose};
use floe_graph_core::program::{Arguments, Builder};
use glam::Vec3;

use super::moving::tracked;
use crate::prelude::*;
use crate::time::progress;

pub fn mesh_from_file() -> NodeType {
    NodeType::new(
        "mesh_from_file",
        "Mesh from File",
        "Reads an OBJ, STL, PLY, glTF or GLB file, and plays any animation in it.",
    )
    .aliases(&["Import", "File", "Get Geometry", "Object Info", "Mesh Sequence"])
    .duty(Duty::Opens(&["obj", "stl", "ply", "gltf", "glb"]))
    .input(Port::path("path", "The file. #### in its name stands for the numbers of a sequence."))
    .input(Port::geometry("fallback", "Stands in while the path is empty.").deferred())
    .input(Port::scalar("scale", "Multiplies the file's units.").default(1).range(0.001, 10))
    .input(Port::choice("up", &["y", "z"], "The axis that is up in the file."))
    .input(Port::choice(
        "play",
        &["loop", "once", "rest", "still"],
        "Repeat the clip, hold its last pose, stand in the pose that the file has with no clip, or take the vertices as they are stored.",
    ))
    .input(Port::text("clip", "A glTF animation's name; empty for the first."))
    .input(Port::scalar("speed", "How fast the clip plays.").default(1).range(0, 4))
    .input(
        Port::scalar(
            "start",
            "How far into the clip it is at time 0. With Speed at 0, wire your own time here.",
        )
        .unit("s"),
    )
    .input(
        Port::scalar("files_per_second", "The rate of a sequence; 0 for one file in each frame.")
            .label("Files per Second")
            .range(0, 120),
    )
    .output(Port::geometry("mesh", "The mesh as it is at the end of this step."))
    .lower(lower)
}

fn lower(cx: &mut NodeContext) -> Lowered {
    if cx.text("path")?.is_empty() && cx.is_given("fallback") {
        let fallback = cx.value("fallback")?;
        return cx.result(fallback);
    }
    let model = cx.load("path", Model::open)?;
    let playing = playing(cx, model.get().expect("a model was loaded"))?;
    let is_moving = playing.is_some();
    let mut arguments = cx.ready(Type::Geometry, model)?.vars().to_vec();
    arguments.extend(cx.per_step_vars(&["scale"])?);
    if is_moving {
        arguments.push(cx.step().0);
        arguments.extend(cx.per_step_vars(&["speed", "start"])?);
        arguments.extend(progress(cx, None, |cx| cx.scalar("speed"))?.offset);
        arguments.push(cx.is_cut().0);
        arguments.extend(cx.at_step_start(|cx| cx.per_step_vars(&["start"]))?);
    }
    let builder = FromModel {
        is_z_up: cx.text("up")? == "z",
        is_stored: cx.text("play")? == "still",
        playing,
    };
    let mesh = cx.build(Type::Geometry, builder, &arguments)?;
    let mesh = if is_moving { tracked(cx, mesh)? } else { mesh };
    cx.result(mesh)
}

/// `None` if the mesh stands still.
fn playing(cx: &mut NodeContext, model: &Model) -> Lowered<Option<Playing>> {
    let (play, name, settings) = (cx.text("play")?, cx.text("clip")?, cx.settings());
    let rate = f64::from(cx.fixed::<f32>("files_per_second")?);
    let rate = if rate == 0.0 { settings.fps } else { rate };
    let clip = model.clip(&name, rate).map_err(|error| cx.fail_at("clip", error))?;
    let is_sequence = model.clip_names().is_empty();
    if play == "still" || play == "rest" || (is_sequence && clip.duration() == 0.0) {
        return Ok(None);
    }
    cx.prevents_loop("a mesh's animation need not fit the loop");
    // A sequence shows its first file in frame 1, and its last file has a turn of its own.
    let (delay, last_turn) =
        if is_sequence { (1.0 / settings.fps, 1.0 / rate) } else { (0.0, 0.0) };
    let period = Some(clip.duration() + last_turn).filter(|&period| play == "loop" && period > 0.0);
    Ok(Some(Playing { clip, steps_per_second: settings.steps_per_second(), delay, period }))
}

/// A [`Model`] and a scale, then the arguments of any [`Playing`] → its mesh.
#[derive(Debug)]
struct FromModel {
    is_z_up: bool,
    /// Whether to leave out skins and morph targets.
    is_stored: bool,
    playing: Option<Playing>,
}

/// Its arguments are the step's number, the clip's speed, the time to start at, the whole seconds
/// and the part that changes of speed have added, whether the step is a cut, and the time to start
/// at as it was a step ago.
#[derive(Debug)]
struct Playing {
    clip: Clip,
    steps_per_second: f64,
    /// Seconds that pass before it starts.
    delay: f64,
    /// Seconds after which it starts again, if it does.
    period: Option<f64>,
}

impl Playing {
    fn seconds(&self, step: i32, speed: f32, start: f64) -> f64 {
        let time = f64::from(step) / self.steps_per_second;
        let time = if time > 0.0 { (time - self.delay).max(0.0) } else { time };
        let seconds = start + time * f64::from(speed);
        // Rounding must not leave a moment that should be the start at the very end instead.
        self.period.map_or(seconds, |period| seconds - (seconds / period + 1e-9).floor() * period)
    }
}

impl Builder for FromModel {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        let (model, scale) = (arguments.resource::<Model>(0), arguments.value::<f32>(1));
        if scale <= 0.0 {
            return Err(format!("the scale is {scale}; it must be above 0"));
        }
        let is_placed = scale == 1.0 && !self.is_z_up;
        let upright = |p: Vec3| if self.is_z_up { Vec3::new(p.x, p.z, -p.y) } else { p };
        let place = |positions: &[Vec3]| positions.iter().map(|&p| upright(p) * scale).collect();
        let pose_at = |steps_ago: i32, start: usize| {
            let playing = self.playing.as_ref()?;
            let [start, part] = [start, 6].map(|at| f64::from(arguments.value::<f32>(at)));
            let start = start + f64::from(arguments.value::<i32>(5)) + part;
            let step = arguments.value::<i32>(2).wrapping_sub(steps_ago);
            let seconds = playing.seconds(step, arguments.value(3), start);
            Some(model.pose(playing.clip, seconds).map_err(|error| error.to_string()))
        };
        let at_rest = || (!self.is_stored).then(|| model.at_rest()).flatten().map(Pose::Moved);
        let mut mesh = match pose_at(0, 4).transpose()?.or_else(at_rest) {
            None if is_placed => Ok(model.mesh().rest_pose()),
            None => model.mesh().deformed(place(model.mesh().positions())),
            Some(Pose::Moved(positions)) => model.mesh().deformed(place(&positions)),
            Some(Pose::Replaced(mesh)) => mesh.deformed(place(mesh.positions())),
        };
        // In other steps, the mesh of the step before is at hand.
        if let Some(playing) = self.playing.as_ref().filter(|_| arguments.value(7))
            && let Some(Pose::Moved(before)) = pose_at(1, 8).transpose()?
        {
            let (before, seconds): (Vec<Vec3>, _) =
                (place(&before), (1.0 / playing.steps_per_second) as f32);
            mesh = mesh.and_then(|now| {
                match before.len() == now.positions().len() && before != now.positions() {
                    true => now.moving_from(&before, seconds),
                    false => Ok(now),
                }
            });
        }
        mesh.map(Resource::new).map_err(|error| error.to_string())
    }
}
