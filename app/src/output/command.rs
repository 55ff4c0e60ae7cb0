//! `floe render`.

use std::path::PathBuf;

use clap::value_parser;
use floe_graph_core::limits::FRAMES;
use floe_graph_core::runtime::Datum;
use floe_graph_core::types::Type;
use glam::Vec4;
use serde_json::json;

use super::Progress;
use super::export::{Export, Report, pictures};
use crate::run::{self, Failure, Options};

#[derive(clap::Args, Clone, Debug)]
pub struct RenderOptions {
    #[command(flatten)]
    run: Options,
    /// A .png (the last frame, or with #### in its name each frame) or a .gif
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Pixels in each frame [default: 1280x720, or 256x256 on a sheet]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// Write one PNG of all frames, and a JSON file of the same stem that describes it
    #[arg(long)]
    sheet: bool,
    /// Write N frames that loop without a seam
    #[arg(long = "loop", value_name = "N", value_parser = value_parser!(u32).range(2..=i64::from(FRAMES / 8)))]
    loop_frames: Option<u32>,
    /// `transparent`, `#rrggbb`, or R,G,B in linear light, in place of the graph's
    #[arg(long, value_name = "COLOUR", value_parser = parse_background)]
    background: Option<Vec4>,
    /// Look through the first camera of a glTF file
    #[arg(long, value_name = "FILE")]
    camera: Option<PathBuf>,
    /// No anti-aliasing and no smoothing, for pixel art
    #[arg(long)]
    crisp: bool,
}

pub fn render(options: &RenderOptions) -> Result<(), Failure> {
    let job = options.run.open()?;
    let camera = options.camera.as_deref().map(floe_graph_core::import::read_camera);
    let export = Export {
        size: options.size.unwrap_or(if options.sheet { Export::SHEET_SIZE } else { Export::SIZE }),
        sheet: options.sheet,
        loop_frames: options.loop_frames,
        background: options.background,
        camera: camera.transpose().map_err(Failure::new)?.map(Into::into),
        crisp: options.crisp,
        ..Export::new(&options.out)
    };
    let Report { summary, looped, warnings } = pictures(&job, &export, &Progress::on_terminal())?;
    warnings.into_iter().for_each(run::warn);
    if !options.run.json {
        run::print(summary)?;
        return looped.map_or(Ok(()), run::print);
    }
    let mut json = summary.json();
    if let Some(looped) = looped {
        json["loop"] = looped.method.name().into();
        json["loop_start"] = looped.start.into();
        json["seam"] = json!({ "change": looped.seam, "largest_other": looped.largest_other });
    }
    run::print(json)
}

/// The limit is checked later, where the editor meets it too.
pub(super) fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or_default();
    side(width).zip(side(height)).map(Into::into).ok_or("give a width and a height, as in 640x360")
}

fn parse_background(text: &str) -> Result<Vec4, String> {
    if text.eq_ignore_ascii_case("transparent") {
        return Ok(Vec4::ZERO);
    }
    let advice = |wanted| format!("give `transparent`, or {wanted}");
    let colour = run::parse_value(Type::Colour, text).map_err(advice)?;
    Ok(Datum::from_literal(&colour, Type::Colour)?.words().map(f32::from_bits).into())
}
