//! `floe render`: simulates a graph and draws it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use floe_graph_core::base::disk::path_to_text;
use floe_graph_core::base::limits::FRAMES;
use floe_graph_core::base::types::Type;
use floe_graph_core::io::import::CameraTrack;
use floe_nodes::scene::Film;
use glam::{DVec4, Vec4};
use serde_json::json;

use crate::export::run::{
    Failure, Job, Options, Result, States, count, parse_size, parse_value, print, warn,
};
use crate::export::{Export, OtherFrames, Progress, Report, export_pictures};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// A .png or .exr (the last frame, or with a run of # in its name each frame), a .gif or an .mp4
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Leave the other frames of an earlier export in the sequence, with no warning
    #[arg(long)]
    keep_frames: bool,
    #[command(flatten)]
    states: States,
    /// Pixels in each frame [default: 1280x720, or 256x256 on a sheet]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// Write one PNG of all frames, and a JSON file of the same stem that describes it
    #[arg(long)]
    sheet: bool,
    /// With --sheet: also write sheets of motion vectors and of normals
    #[arg(long, requires = "sheet")]
    maps: bool,
    /// Blur motion over S frames, such as 0.5, in place of the graph's shutter
    #[arg(long, value_name = "S", value_parser = parse_shutter, allow_negative_numbers = true)]
    shutter: Option<f32>,
    /// Write N frames that loop without a seam
    #[arg(long = "loop", value_name = "N", value_parser = count(2, FRAMES / 8))]
    loop_frames: Option<u32>,
    /// `transparent`, `#rrggbb`, or R,G,B in linear light, in place of the graph's
    #[arg(long, value_name = "COLOUR", value_parser = parse_background)]
    background: Option<Vec4>,
    /// Look through the first camera of a glTF file, as it moves
    #[arg(long, value_name = "FILE")]
    camera: Option<PathBuf>,
    /// No anti-aliasing and no smoothing, for pixel art
    #[arg(long)]
    crisp: bool,
}

pub fn run(arguments: &Arguments) -> Result {
    let mut job = arguments.options.open()?;
    arguments.states.give_to(&mut job)?;
    let camera = arguments.camera.as_deref().map(|path| camera(&job, path));
    let is_whole = arguments.loop_frames.is_some() || arguments.options.runs_every_frame(&job);
    let usual_size = if arguments.sheet { Export::SHEET_SIZE } else { Export::SIZE };
    let export = Export {
        size: arguments.size.unwrap_or(usual_size),
        sheet: arguments.sheet,
        loop_frames: arguments.loop_frames,
        background: arguments.background,
        maps: arguments.maps,
        shutter: arguments.shutter,
        camera_track: camera.transpose()?,
        other_frames: OtherFrames::unasked(arguments.keep_frames, is_whole),
        crisp: arguments.crisp,
        ..Export::new(&arguments.out)
    };
    let Report { summary, looped, warnings } =
        export_pictures(&job, &export, &Progress::on_terminal())?;
    warnings.into_iter().for_each(warn);
    if !arguments.options.json {
        print(summary)?;
        return looped.map_or(Ok(()), print);
    }
    let mut json = summary.json();
    if let Some(looped) = looped {
        json["loop"] = looped.method.name().into();
        json["loop_start"] = looped.start.into();
        json["seam"] = json!({ "change": looped.seam, "largest_other": looped.largest_other });
    }
    print(json)
}

/// Read as one of the job's assets, so that no output replaces it or its buffers.
fn camera(job: &Job, path: &Path) -> Result<Arc<CameraTrack>> {
    let path = std::path::absolute(path).map_err(|error| Failure::at(path, error))?;
    let track = job.assets.load(&path_to_text(path), CameraTrack::open).map_err(Failure::new)?;
    let track: Arc<CameraTrack> = track.get_shared().expect("it was loaded as one");
    track.at("", 0.0).map_err(Failure::new)?;
    Ok(track)
}

fn parse_shutter(text: &str) -> Result<f32> {
    let frames = text.trim().parse().ok().filter(|frames| (0.0..=Film::SHUTTER).contains(frames));
    let advice = format!("give a number of frames from 0 to {}; 180° is 0.5", Film::SHUTTER);
    frames.ok_or_else(|| Failure::usage(advice))
}

fn parse_background(text: &str) -> Result<Vec4> {
    if text.eq_ignore_ascii_case("transparent") {
        return Ok(Vec4::ZERO);
    }
    let advice = |wanted| Failure::usage(format!("give `transparent`, or {wanted}"));
    let colour = parse_value(Type::Colour, text).map_err(advice)?;
    Ok(DVec4::from(colour.as_numbers().unwrap_or_default()).as_vec4())
}
